"""Everyday tuples, which an encyclopaedia lacks, drawn from a masked language model.

The questions start from the frequency list alone. Each round fills one more slot of the tuples
that the round before gave.
"""

from functools import cache

import lemminflect
import numpy as np
import polars as pl
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
from vocabulary import Vocabulary

from caseframe.models.preferences.slots import CLASSES, TUPLE_SLOTS
from caseframe.progress import progress

MODEL = "FacebookAI/roberta-base"
BATCH = 256
PREPOSITIONS = {"in": 0.3, "at": 0.2, "on": 0.18, "with": 0.12, "from": 0.06, "into": 0.05, "to": 0.05, "for": 0.04}
# A copula fits any two nouns, so it teaches nothing.
NEVER_DRAWN = ("be",)

OBJECT_OF_VERB = [
    "They {verb} the _.",
    "She {verb} a _.",
    "He {verb} his _.",
    "People often {base} _.",
    "I {base} the _.",
]
SUBJECT_OF_VERB = ["The _ {verb}.", "The _ {verb} it.", "Then a _ {verb} them.", "Many _ {base} every day."]
VERB_OF_SUBJECT = ["The {subject} _ the", "At work, the {subject} _ a", "The {subject} _."]
VERB_OF_OBJECT = ["She _ the {object}.", "He had to _ the {object}."]
OBJECT = ["The {subject} {verb} the _."]
SUBJECT = ["The _ {verb} the {object}."]
OBLIQUE = [
    "The {subject} {verb} the {object} {preposition} the _.",
    "The {subject} {verb} the {object} {preposition} a _.",
]
# "With" has many senses, and the teacher seldom means a tool by it.
INSTRUMENT = ["The {subject} used a _ to {base} the {object}.", "The {subject} {verb} the {object} using a _."]


@cache
def past_tense(verb: str) -> str:
    return next(iter(lemminflect.getInflection(verb, "VBD")), verb)


class Teacher:
    def __init__(self, vocabulary: Vocabulary, seed: int) -> None:
        self.vocabulary, self.random = vocabulary, np.random.default_rng(seed)
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        # In this tokenizer, Ġ marks the start of a word.
        self.tokens = {piece[1:]: n for piece, n in self.tokenizer.get_vocab().items() if piece.startswith("Ġ")}
        self.model = AutoModelForMaskedLM.from_pretrained(MODEL).eval().to(torch.bfloat16)

    @torch.inference_mode()
    def logits(self, sentences: list[str], tokens: list[int]):
        """For batches of sentences of one length: their places in the list, and the logits of `tokens` at the mask."""
        encoded = self.tokenizer([s.replace("_", self.tokenizer.mask_token) for s in sentences])["input_ids"]
        lengths, head = np.array(list(map(len, encoded))), self.model.lm_head
        weights, bias = head.decoder.weight[tokens].float(), head.decoder.bias[tokens].float()
        with progress("Asking the teacher", "sentences", len(sentences)) as bar:
            for length in np.unique(lengths):
                alike = np.flatnonzero(lengths == length)
                for rows in np.array_split(alike, 1 + len(alike) // BATCH):
                    ids = torch.tensor([encoded[row] for row in rows])
                    hidden = self.model.base_model(ids).last_hidden_state[ids == self.tokenizer.mask_token_id]
                    yield rows, head.layer_norm(torch.nn.functional.gelu(head.dense(hidden))).float() @ weights.T + bias
                    bar.update(len(rows))

    def fill(self, given: pl.DataFrame, slot: str, templates: list[str], *, every: bool = True) -> pl.DataFrame:
        """Draw `given["draws"]` words for `slot`, from every template or from one chosen at random."""
        forms = self.vocabulary.forms.filter(pl.col("class") == CLASSES[slot], ~pl.col("lemma").is_in(NEVER_DRAWN))
        forms = forms.with_columns(token=pl.Series([self.tokens.get(form) for form in forms["form"]])).drop_nulls(
            "token"
        )
        if every:
            given = given.join(pl.DataFrame({"template": templates}), how="cross", maintain_order="left_right")
        else:
            given = given.with_columns(template=self.random.choice(templates, given.height))
        sentences = [
            row["template"].format(
                **row | ({"base": row["verb"], "verb": past_tense(row["verb"])} if "verb" in row else {})
            )
            for row in given.iter_rows(named=True)
        ]
        shares, draws = torch.tensor(forms["share"].to_numpy()).float().log(), given["draws"].to_numpy()
        asked, answers = [], []
        for rows, logits in self.logits(sentences, forms["token"].to_list()):
            for row, bounds in zip(rows, torch.softmax(logits + shares, -1).cumsum(-1).numpy(), strict=True):
                points = (np.arange(draws[row]) + self.random.random()) / draws[row] * bounds[-1]
                answers.append(np.searchsorted(bounds, points).clip(max=len(bounds) - 1))
                asked.append(np.full(draws[row], row))
        filled = given[np.concatenate(asked)].with_columns(forms["lemma"].gather(np.concatenate(answers)).alias(slot))
        slots = [name for name in TUPLE_SLOTS if name in filled]
        # A language model likes to repeat a word that it has just read.
        repeats = [pl.col(slot) == pl.col(name) for name in slots if name != slot]
        return filled.filter(~pl.any_horizontal(repeats)).group_by(slots).len("count").sort(slots)

    def words(self, slot: str, count: int, draws: int) -> pl.DataFrame:
        """The most frequent words for a slot, with `draws` each on average and more for the frequent."""
        lemmas = self.vocabulary.of(CLASSES[slot]).filter(~pl.col("lemma").is_in(NEVER_DRAWN)).head(count)
        weight = pl.col("frequency") ** 0.4
        return lemmas.select(pl.col("lemma").alias(slot), draws=(draws * weight / weight.mean()).ceil().cast(pl.Int64))

    def people(self, nouns: pl.DataFrame) -> pl.DataFrame:
        """The subjects that the teacher would follow with "who" rather than "which"."""
        sentences = [f"I saw the {noun} _ was there." for noun in nouns["subject"]]
        human = np.zeros(nouns.height, bool)
        for rows, logits in self.logits(sentences, [self.tokens["who"], self.tokens["which"]]):
            human[rows] = (logits[:, 0] > logits[:, 1] + 2).numpy()
        return nouns.filter(human)

    def sample(self, tuples: pl.DataFrame, count: int, draws: int) -> pl.DataFrame:
        """Distinct rows, the likelier the higher their count."""
        order = np.argsort(self.random.exponential(size=tuples.height) / tuples["count"].to_numpy())
        return tuples[order[:count]].drop("count").with_columns(draws=draws)

    def teach(self) -> dict[str, pl.DataFrame]:
        """Tables of tuples with counts, by the kind of question."""
        found = {
            "verb > object": self.fill(self.words("verb", 4_000, 25), "object", OBJECT_OF_VERB),
            "verb > subject": self.fill(self.words("verb", 4_000, 25), "subject", SUBJECT_OF_VERB),
            "object > verb": self.fill(self.words("object", 12_000, 12), "verb", VERB_OF_OBJECT),
        }
        people = self.people(self.words("subject", 12_000, 40))
        acts = found["person > verb"] = self.fill(people, "verb", VERB_OF_SUBJECT)
        found["subject, verb > object"] = self.fill(
            pl.concat([self.sample(acts, 90_000, 10), self.sample(found["verb > subject"], 30_000, 10)]),
            "object",
            OBJECT,
        )
        events = pl.concat([self.sample(found[name], 35_000, 8) for name in ("object > verb", "verb > object")])
        found["verb, object > subject"] = self.fill(events, "subject", SUBJECT)
        triples = pl.concat([found["subject, verb > object"], found["verb, object > subject"]])
        deeds = triples.join(people, on="subject", how="semi", maintain_order="left")
        scenes = self.sample(deeds, 65_000, 6)
        prepositions = self.random.choice(list(PREPOSITIONS), scenes.height, p=list(PREPOSITIONS.values()))
        scenes = scenes.with_columns(preposition=prepositions)
        found["event > oblique"] = self.fill(scenes, "oblique", OBLIQUE, every=False)
        scenes = self.sample(deeds, 45_000, 6).with_columns(preposition=pl.lit("with"))
        found["event > instrument"] = self.fill(scenes, "oblique", INSTRUMENT, every=False)
        return found
