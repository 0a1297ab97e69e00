"""The words of the English model: those of the corpus, widened by a frequency list."""

from dataclasses import dataclass

import lemminflect
import polars as pl
import wordfreq

CLASSES = {"VERB": "verb", "NOUN": "noun", "ADJ": "adjective"}
LIST_LENGTH = 80_000
LONG_LIST_LENGTH = 115_000
# Names seldom have a plural this common beside their singular.
MIN_PLURAL_SHARE = 0.04
MAX_LEMMAS = {"verb": 5_500, "noun": 20_000, "adjective": 6_500}


@dataclass(frozen=True)
class Vocabulary:
    """forms: `class`, `form`, `lemma`, and the `share` of the form's uses that this reading has.

    lemmas: `class`, `lemma` and `frequency`, the most frequent first.
    """

    forms: pl.DataFrame
    lemmas: pl.DataFrame

    def of(self, word_class: str) -> pl.DataFrame:
        return self.lemmas.filter(pl.col("class") == word_class)


def build_vocabulary(corpus_forms: pl.DataFrame) -> Vocabulary:
    """wordfreq says how common a form is, LemmInflect what it can be, and the corpus which reading is usual."""
    readings = [
        (CLASSES[tag], form, lemmas[0], wordfreq.word_frequency(form, "en"))
        for form in wordfreq.top_n_list("en", LIST_LENGTH)
        if form.isalpha() and len(form) > 1
        for tag, lemmas in lemminflect.getAllLemmas(form).items()
        if tag in CLASSES
    ]
    key, uses = ["class", "form", "lemma"], pl.col("count").fill_null(0) + 0.3
    forms = (
        pl.DataFrame(readings, schema=[*key, "frequency"], orient="row")
        .join(corpus_forms, on=key, how="left")
        .sort(key)
        .with_columns(share=uses / uses.sum().over("form"))
    )
    lemmas = (
        forms.group_by("class", "lemma")
        .agg((pl.col("frequency") * pl.col("share")).sum())
        .sort("frequency", "class", "lemma", descending=True)
        .filter(pl.int_range(pl.len()).over("class") < pl.col("class").replace_strict(MAX_LEMMAS))
    )
    return Vocabulary(forms.sort("share", descending=True, maintain_order=True), lemmas)


def widened(vocabulary: Vocabulary) -> Vocabulary:
    """With the nouns that the dictionary lacks, which the frequency list betrays by their plurals."""
    frequency, known = wordfreq.get_frequency_dict("en"), set(vocabulary.forms["form"])
    plurals = {
        word: word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
        for word in wordfreq.top_n_list("en", LONG_LIST_LENGTH)
        if word.isalpha() and len(word) > 2 and word not in known
    }
    rows = [
        ("noun", plural, word, frequency[word])
        for word, plural in plurals.items()
        if frequency.get(plural, 0) > MIN_PLURAL_SHARE * frequency[word]
    ]
    nouns = pl.DataFrame(rows, schema=["class", "form", "lemma", "frequency"], orient="row")
    return Vocabulary(
        pl.concat([vocabulary.forms, nouns], how="diagonal"), pl.concat([vocabulary.lemmas, nouns.drop("form")])
    )


def inflections(lemmas: pl.DataFrame) -> pl.DataFrame:
    """Every inflected form of some lemmas (`class`, `lemma`), however rare."""
    tags = {name: tag for tag, name in CLASSES.items()}
    rows = [
        (word_class, form, lemma)
        for word_class, lemma in lemmas.select("class", "lemma").iter_rows()
        for forms in lemminflect.getAllInflections(lemma, tags[word_class]).values()
        for form in forms
    ]
    return pl.DataFrame(rows, schema=["class", "form", "lemma"], orient="row")
