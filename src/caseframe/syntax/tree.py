"""Many dependency trees as arrays, brought to one shape whatever their scheme.

In that shape content words are the heads, as in UD, except that a copula heads its clause.
Every array has one place more than there are tokens. That place, `Tree.none`, stands for "no
token", so a look-up such as `head[head]` needs no special case for a root.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from caseframe.io import lexicon
from caseframe.syntax.languages import Language
from caseframe.syntax.schemes import SPACY_ENGLISH, VERBS, Scheme
from caseframe.syntax.schemes import Relation as R

Mask = NDArray[np.bool_]
Tokens = NDArray[np.intp]
MAX_COMPARED = 12
KINDS = ("", "person", "group", "time", "quantity")


def coded(strings: pl.Series) -> tuple[NDArray[np.uint32], pl.Series]:
    """Each string's place among the distinct ones, with one more place for no token, and those."""
    rows = strings.rename("value").to_frame().with_row_index()
    first = rows.select(pl.col("index").first().over("value")).to_series().to_numpy()
    distinct = np.flatnonzero(first == rows["index"].to_numpy())
    places = np.empty(len(first), np.uint32)
    places[distinct] = np.arange(len(distinct))
    return np.append(places.take(first), np.uint32(len(distinct))), strings.gather(distinct)


class Column:
    """A column of strings, stored as codes so that each test runs once for each distinct value."""

    def __init__(self, strings: pl.Series, *, lower: bool = False) -> None:
        codes, self.values = coded(strings)
        if lower:
            merged, self.values = coded(self.values.str.to_lowercase())
            codes = merged.take(codes)
        self.codes, self.short = codes.astype(np.intp), codes.astype(np.min_scalar_type(len(self.values)))
        self.places: dict[str, int] = {}

    def having(self, places: Collection[int]) -> Mask:
        """Comparing short codes a few times is far quicker than looking each one up."""
        if len(places) > MAX_COMPARED:
            by_value = np.zeros(len(self.values) + 1, bool)
            by_value[list(places)] = True
            return by_value.take(self.codes)
        mask = np.zeros(len(self.codes), bool)
        for place in places:
            mask |= self.short == place
        return mask

    def among(self, words: str) -> Mask:
        self.places = self.places or dict(zip(self.values.to_list(), range(len(self.values)), strict=True))
        return self.having({self.places[word] for word in words.split() if word in self.places})

    def look_up(self, keys: pl.Series, values: pl.Series, default: Any) -> np.ndarray:
        found = self.values.replace_strict(keys, values, default=default).to_numpy()
        return np.append(found, [default]).take(self.codes)

    def matches(self, pattern: str) -> Mask:
        return self.having(self.values.str.contains(pattern).arg_true().to_list())


def follow(pointer: Tokens) -> Tokens:
    """Where each chain of pointers ends. An end points to itself."""
    while not np.array_equal(further := pointer[pointer], pointer):
        pointer = further
    return pointer


def head_rows(tokens: pl.DataFrame) -> Tokens:
    """The row of each token's head. A root's is one past the last, and so is the head of that place."""
    token, head = (tokens[name].to_numpy() for name in ("token", "head"))
    return np.append(np.where(head == 0, len(token), np.arange(len(token)) + head - token), len(token))


class Tree:
    """is_automatic: whether spaCy's English parser made it, whose usual mistakes are known.

    cleft: the *be* of *it was*. caused: the verb under a causative. not_modal: *'d* for *had*.
    commanded: a verb that follows the name of whoever is to do it.
    transitivity, kind, animate: what the lexicon says of each word.
    """

    def __init__(self, tokens: pl.DataFrame, scheme: Scheme, language: Language) -> None:
        self.tokens, self.language = tokens, language
        self.none = tokens.height
        self.index = np.arange(self.none + 1)
        self.head = head_rows(tokens)
        self.original_head = self.head.copy()
        self.upos, self.xpos, self.feats = (Column(tokens[name]) for name in ("upos", "xpos", "feats"))
        self.lemma, self.form = (Column(tokens[name], lower=True) for name in ("lemma", "form"))
        self.starts = np.append(tokens["token"].to_numpy() == 1, True)
        self.ends = np.roll(self.starts, -1)
        self.is_automatic = scheme is SPACY_ENGLISH and language.lexicon
        self.caused, self.not_modal, self.commanded = np.zeros((3, self.none + 1), bool)
        self.verb = self.upos.among(VERBS)
        self.relation = self.read_labels(scheme)
        self.promote(R.UNDER_PREPOSITION, R.PREPOSITION)
        self.promote(R.UNDER_AUXILIARY, R.AUXILIARY)
        self.promote(R.UNDER_COORDINATOR, R.COORDINATOR)
        self.promote_copulas()
        self.promote_causatives()
        self.preposition = self.first_child(self.having(R.PREPOSITION))
        self.cleft = self.upos.among("AUX") & self.parents(self.lemma.among(language.clefts) & self.having(R.SUBJECT))
        rows = slice(None if language.lexicon else 0)
        verbs, kinds = (lexicon.table(name)[rows] for name in ("transitivity", "noun_kinds"))
        self.transitivity = self.lemma.look_up(verbs["verb"], verbs["without_clause"], 0.0)
        self.kinds = self.lemma.look_up(kinds["noun"], kinds["kind"].cast(pl.Enum(KINDS)).to_physical(), 0)
        personal = self.xpos.among("PRP PRP$") & ~self.lemma.among("it its")
        self.animate = self.kind("person") | self.kind("group") | personal | self.upos.among("PROPN")

    def kind(self, name: str) -> Mask:
        return self.kinds == KINDS.index(name)

    def get(self, column: str, rows: Tokens) -> pl.Series:
        return self.tokens[column].gather(rows)

    def tagged(self, tags: str) -> Mask:
        return self.upos.among(tags) | self.xpos.among(tags)

    def having(self, *relations: R) -> Mask:
        """The tokens that depend on their heads in one of these ways."""
        mask = self.relation == relations[0].value
        for relation in relations[1:]:
            mask |= self.relation == relation.value
        return mask

    def first_child(self, children: Mask) -> Tokens:
        """For each token, the first of its children that is in the mask."""
        first = np.full_like(self.head, self.none)
        chosen = np.flatnonzero(children)
        np.minimum.at(first, self.head[chosen], chosen)
        first[self.none] = self.none
        return first

    def parents(self, children: Mask) -> Mask:
        """The tokens with a child in the mask."""
        mask = np.zeros(self.none + 1, bool)
        mask[self.head[children]] = True
        mask[self.none] = False
        return mask

    def governs(self, *relations: R) -> Mask:
        return self.parents(self.having(*relations))

    def climb(self, upward: Mask, head: Tokens | None = None) -> Tokens:
        """From each token, go to the head for as long as the token is in the mask."""
        pointer, moving = self.index.copy(), np.flatnonzero(upward)
        pointer[moving] = (self.head if head is None else head)[moving]
        while len(moving):
            further = pointer.take(reached := pointer.take(moving))
            pointer[moving] = further
            moving = moving.compress(further != reached)
        return pointer

    def in_sentence(self, mask: Mask) -> Mask:
        """The tokens whose sentence has one that is in the mask."""
        sentence = np.cumsum(self.starts)
        return np.bincount(sentence[mask], minlength=sentence[-1] + 1).astype(bool)[sentence]

    def following(self, candidates: Mask) -> Tokens:
        """The nearest token to the right that is in the mask."""
        found = np.flatnonzero(candidates[:-1])
        return np.repeat(np.append(found, self.none), np.diff(found, prepend=0, append=self.none + 1))

    def previous(self, candidates: Mask) -> Tokens:
        """The nearest token to the left that is in the mask."""
        found = np.flatnonzero(candidates[:-1])
        return np.repeat(np.append(self.none, found), np.diff(found, prepend=-1, append=self.none))

    def read_labels(self, scheme: Scheme) -> NDArray[np.int8]:
        label = Column(self.tokens["deprel"], lower=True)
        meanings = [scheme.relation(name) or R.OTHER for name in label.values]
        relation = np.array([*meanings, R.OTHER], np.int8)[label.codes]
        for special in scheme.specials:
            fits = label.among(special.labels)
            if special.tags:
                fits &= self.tagged(special.tags)
            if special.head_tags:
                fits &= self.tagged(special.head_tags)[self.head]
            if special.head_labels:
                fits &= label.among(special.head_labels)[self.head]
            relation[fits] = special.relation
        return relation

    def promote(self, content: R, function: R) -> None:
        """A content word takes the place, and the other children, of the function words above it."""
        below = self.having(content)
        if not below.any():
            return
        best = self.first_child(below & ~self.upos.among("NUM ADP"))
        down = np.where(best != self.none, best, self.first_child(below))
        demoted = down != self.none
        chosen = down[self.head] == self.index
        chosen[self.none] = False
        bottom, top = follow(np.where(demoted, down, self.index)), self.climb(chosen)
        # In "from X to Y", "to" hangs from "from" beside X. It starts a phrase of the same kind.
        top = np.where((below & demoted)[top], top[self.head[top]], top)
        head = bottom[self.head[top]]
        self.relation = self.relation[top]
        self.relation[demoted] = function
        self.relation[self.having(content) & self.upos.among("ADP")] = function  # "of" in "because of"
        self.head = np.where(demoted, bottom, head)

    def promote_copulas(self) -> None:
        """A copula takes the place of its complement, and the children that belong to the clause."""
        copula = self.first_child(self.having(R.COPULA) & ~self.governs(R.COPULA))
        complements = np.flatnonzero(copula != self.none)
        if not len(complements):
            return
        clausal = self.verb | self.governs(R.COPULA, R.SUBJECT)
        moves = (
            self.having(R.SUBJECT, R.AUXILIARY, R.MARKER, R.EXPLETIVE, R.ADVERBIAL_CLAUSE, R.NEGATION, R.ADVERB)
            | (self.having(R.OBLIQUE) & (~self.upos.among("ADJ")[self.head] | (self.index < self.head)))
            | (self.having(R.CONJUNCT) & clausal)
        )
        self.head = np.where(moves & (copula[self.head] != self.none), copula[self.head], self.head)
        copulas = copula[complements]
        relation = self.relation[complements]
        self.head[copulas] = self.head[complements]
        self.relation[copulas] = np.where(relation == R.COMPLEMENT, R.OPEN_CLAUSE, relation)
        self.relation[complements] = np.where(self.governs(R.PREPOSITION)[complements], R.OBLIQUE, R.COMPLEMENT)
        self.head[complements] = copulas
        self.verb[copulas] = True

    def promote_causatives(self) -> None:
        """In *Paul fait rire Marie*, Paul makes something happen, and Marie laughs."""
        unlabelled = self.lemma.among(self.language.causatives) & self.having(R.AUXILIARY, R.OTHER)
        unlabelled &= (self.head == self.index + 1) & self.feats.matches("VerbForm=Inf")[self.head]
        self.relation[self.having(R.SUBJECT) & self.parents(unlabelled)[self.head]] = R.CAUSER
        causatives = self.having(R.CAUSATIVE) | unlabelled
        causative = self.first_child(causatives & ~self.parents(causatives))
        self.caused = causative != self.none
        verbs = np.flatnonzero(self.caused)
        moves = self.having(R.CAUSER, R.AUXILIARY, R.MARKER, R.ADVERB, R.NEGATION) & self.caused[self.head]
        moves &= self.index < self.head
        self.head[moves] = causative[self.head[moves]]
        self.relation[self.having(R.CAUSER)] = R.SUBJECT
        self.head[causative[verbs]], self.relation[causative[verbs]] = self.head[verbs], self.relation[verbs]
        self.head[verbs], self.relation[verbs] = causative[verbs], R.OPEN_CLAUSE
