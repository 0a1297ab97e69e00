"""How often the first answer is right, on each half of questions.tsv, beside two baselines.

python benchmarks/ask.py

The questions and their answers were written by a language model. An empty answer means that the passage has none.
"""

import re
from pathlib import Path

import polars as pl

import caseframe


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def holds(sentence, answer):
    """A baseline gets the point if its sentence has the answer anywhere. It never abstains."""
    return answer is not None and answer.lower() in words(sentence)


def main():
    english = caseframe.load()
    untaught = caseframe.Model.of({}, frames=english.frames, preferences=english.preferences)
    cases, rows = pl.read_csv(Path(__file__).with_name("questions.tsv"), separator="\t"), []
    for half, question, passage, answer in cases.rows():
        sentences, row = passage.split(". "), {"half": half}
        for name, model in (("english", english), ("frames alone", untaught)):
            found = next(iter(model.ask(question, passage)["answer"]), None)
            row[name] = answer is None if found is None else holds(found, answer) and len(found.split()) <= 4
        row["word overlap"] = holds(max(sentences, key=lambda s: len(words(s) & words(question))), answer)
        rows.append(row | {"last sentence": holds(sentences[-1], answer)})
    print(pl.DataFrame(rows).group_by("half", maintain_order=True).mean())


if __name__ == "__main__":
    main()
