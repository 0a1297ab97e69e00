"""Relations in raw text: groups of the phrases that link entities.

*Born in* and *died in* take the same entities, so similarity of entities alone would make false facts.
Two phrases join only if something else says that they mean the same.
"""

import numpy as np
import polars as pl

from caseframe.learning.arrays import unit_rows
from caseframe.learning.counting import commonest
from caseframe.learning.features import is_frequent
from caseframe.learning.linalg import indicators
from caseframe.learning.vectors import pretrained_vectors
from caseframe.models.relations.features import Fields
from caseframe.models.relations.mixture import field_vocabulary, presence
from caseframe.syntax.languages import LANGUAGES

# A phrase with a date says another thing than the same phrase with a name.
PATTERN = ["link", "dated"]
MAX_PATTERNS = 2_000
MIN_SIMILARITY = 0.6
PROFILE = ("head.type", "tail.type", "types")
# Phrases that share this many pairs of entities, and this share of the rarer one's, say the same.
MIN_SHARED, MIN_SHARE = 3, 0.25
MIN_COSINE = 0.85
STEM = 5
LOCATIVES = [word for language in LANGUAGES.values() for word in language.locatives.split()]
GENITIVES = [word for language in LANGUAGES.values() for word in language.name_links.split()]


def min_count(pairs: int) -> int:
    """2 for a few pages, 8 for 2M tokens rich in names."""
    return max(1 + (pairs > 20), round(np.sqrt(pairs) / 20))


def wording(patterns: pl.DataFrame) -> np.ndarray:
    """Which phrases are forms of one: *found* and *founder of*, or *born in* and *born at*."""
    words = [[LOCATIVES[0] if word in LOCATIVES else word for word in link.split()] for link in patterns["link"]]
    whole, first = (np.array([" ".join(own[:end]) for own in words]) for end in (None, 1))
    doer = np.array([len(own) == 2 and own[1] in GENITIVES for own in words])
    verb = (whole == first) & (np.strings.str_len(first) >= STEM)
    derived = doer[:, None] & verb & np.strings.startswith(first[:, None], first) & (first[:, None] != first)
    return derived | derived.T | (whole[:, None] == whole)


def group_phrases(pairs: pl.DataFrame, fields: Fields, pretrained: str | None, *, merging: bool) -> np.ndarray:
    """A cluster for each pair, the largest first, or -1 if its phrase is too rare to be a relation."""
    patterns = commonest(pairs.drop_nulls("link"), *PATTERN).filter(is_frequent(min_count(pairs.height), MAX_PATTERNS))
    patterns = patterns.with_row_index("pattern")
    table = pairs.join(patterns, on=PATTERN, how="left", maintain_order="left").with_row_index("pair")
    known, pattern = table.drop_nulls("pattern"), table["pattern"].cast(pl.Int64).fill_null(-1).to_numpy()
    if not merging or patterns.is_empty():
        return pattern
    members = indicators(known["pattern"].to_numpy(), known["pair"].to_numpy(), (patterns.height, pairs.height))
    profiles = unit_rows((members @ presence(field_vocabulary(fields, PROFILE), fields, pairs.height)).toarray())
    facts = known.select("pattern", fact=pl.struct("head", "tail").rank("dense")).unique()
    stated = indicators(facts["pattern"].to_numpy(), facts["fact"].to_numpy(), (patterns.height, facts.height + 1))
    shared, sizes, dated = (stated @ stated.T).toarray(), stated.sum(1), patterns["dated"].to_numpy()
    same = wording(patterns) | (shared >= np.maximum(MIN_SHARED, MIN_SHARE * np.minimum(sizes[:, None], sizes)))
    if pretrained:
        vectors = unit_rows(pretrained_vectors(pretrained, patterns["link"].to_list(), needed=False))
        # Vectors confuse "to" with "from", and "west of" with "east of".
        rests = np.array([link.partition(" ")[2] for link in patterns["link"]])
        same |= (vectors @ vectors.T >= MIN_COSINE) & (rests[:, None] == rests) & ~np.isin(rests, GENITIVES)
    same &= (profiles @ profiles.T >= MIN_SIMILARITY) & (dated[:, None] == dated)
    # Each joins a commoner phrase that leads a group, so that no chain drifts away from its name.
    leader = np.arange(patterns.height)
    for n in range(patterns.height):
        leader[n] = next(iter(np.flatnonzero(same[n, :n] & (leader[:n] == np.arange(n)))), n)
    order = np.argsort(np.argsort(-np.bincount(leader, patterns["count"].to_numpy(), len(leader)), kind="stable"))
    return np.append(order[leader], -1)[pattern]
