"""Recognising the scheme and the language of parsed text, and reading its trees by those."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import polars as pl

from caseframe.errors import CaseframeError
from caseframe.io.sentences import Parsed
from caseframe.syntax.languages import ANY_LANGUAGE, LANGUAGES, NO_WORDS, Language
from caseframe.syntax.schemes import SCHEMES, SPACY_ENGLISH, UNIVERSAL_TAGS, Scheme
from caseframe.syntax.tree import Tree

# A treebank may have a few labels of its own; a look-alike scheme, such as Stanford's, has more.
MIN_KNOWN_SHARE = 0.98
# A language's prose has over 20% of its common words, and most other languages a few.
MIN_COMMON_SHARE = 0.08
# Tags that only English has, for a file too short to be known otherwise.
PENN_VERBS = "VB VBD VBZ VBP VBN VBG".split()
PENN_COMMON = [*PENN_VERBS, *"MD NN NNS NNP PRP DT IN TO JJ RB CC CD . ,".split()]
# The languages in which each word is common.
COMMON = {
    word: [code for code, other in LANGUAGES.items() if word in other.common.split()]
    for language in LANGUAGES.values()
    for word in language.common.split()
}


def recognise_scheme(tokens: pl.DataFrame, source: str) -> Scheme:
    """The scheme that knows most of the labels."""
    labels = dict(tokens["deprel"].value_counts().iter_rows())
    unknown = [[label for label in labels if scheme.relation(label) is None] for scheme in SCHEMES]
    # A few sentences of spaCy's English may have only labels that UD has too, but UD's root is in lower case.
    likely = SPACY_ENGLISH if "ROOT" in labels and has_penn_tags(tokens) else None
    best = min(range(len(SCHEMES)), key=lambda n: (sum(map(labels.__getitem__, unknown[n])), SCHEMES[n] is not likely))
    schemes = "; ".join(scheme.name for scheme in SCHEMES)
    check_known(labels, unknown[best], f"{source}: unknown scheme of dependency labels", f"Known: {schemes}.")
    tags = dict(tokens["upos"].value_counts().iter_rows())
    strange = [tag for tag in tags if tag not in UNIVERSAL_TAGS.split()]
    check_known(tags, strange, f"{source}: unknown word classes", "The UPOS column needs tags such as NOUN and VERB.")
    return SCHEMES[best]


def has_penn_tags(tokens: pl.DataFrame) -> bool:
    tags = tokens["xpos"].head(1_000)
    return tags.is_in(PENN_VERBS).any() and 2 * tags.is_in(PENN_COMMON).sum() > len(tags)


def check_known(counts: dict[str, int], unknown: Collection[str], cause: str, expected: str) -> None:
    if sum(counts[name] for name in unknown) > (1 - MIN_KNOWN_SHARE) * sum(counts.values()):
        examples = ", ".join(sorted(unknown, key=lambda name: (-counts[name], name))[:6])
        raise CaseframeError(f"{cause} ({examples}). {expected} Convert the file, or give its plain text.")


def recognise_language(tokens: pl.DataFrame, code: str | None) -> Language:
    if code is not None:
        return LANGUAGES.get(code, ANY_LANGUAGE)
    sample = tokens.select("form", "lemma", "xpos").gather_every(1 + tokens.height // 5_000)
    if has_penn_tags(sample):
        return LANGUAGES["en"]
    counts = sample.select(pl.col("form", "lemma").str.to_lowercase()).group_by(pl.all()).len()
    hits = Counter[str]()
    for form, lemma, count in counts.filter(pl.any_horizontal(pl.col("form", "lemma").is_in(list(COMMON)))).rows():
        hits.update(dict.fromkeys({*COMMON.get(form, ()), *COMMON.get(lemma, ())}, count))
    best = max(LANGUAGES, key=hits.__getitem__)
    return LANGUAGES[best] if hits[best] >= MIN_COMMON_SHARE * sample.height else ANY_LANGUAGE


def find_trees(parsed: Parsed, language: str | None, *, neutral: bool = False) -> list[Tree]:
    """Each file may have its own scheme and language, and marks or none. `neutral` trees know no list of words."""
    alike: dict[tuple[str, Language, bool], tuple[Scheme, list[pl.DataFrame]]] = {}
    files = parsed.sentences.filter(pl.col("source").ne_missing(pl.col("source").shift()))
    starts = [*np.searchsorted(parsed.tokens["sentence"].to_numpy(), files["sentence"]), parsed.tokens.height]
    for source, start, end in zip(files["source"], starts, starts[1:], strict=False):
        tokens = parsed.tokens[start:end]
        scheme = recognise_scheme(tokens, source)
        words = NO_WORDS if neutral else recognise_language(tokens, scheme.language or language)
        alike.setdefault((scheme.name, words, tokens["marks"][0] is None), (scheme, []))[1].append(tokens)
    return [Tree(pl.concat(tables, rechunk=True), scheme, key[1]) for key, (scheme, tables) in alike.items()]
