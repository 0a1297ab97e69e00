"""What a masked language model would put in each verb's place. It is needed for training alone."""

from caseframe.learning.contexts import Passage
from caseframe.models.frames.instances import PredicateInstances

# The teacher reads this many words on each side of the verb.
CONTEXT = 9


def masked_passages(uses: PredicateInstances) -> list[Passage]:
    """A particle is hidden with its verb, or *gave up* would get the substitutes *took* and *picked*."""
    passages = []
    for forms, token, phrase in uses.verbs.select("forms", "predicate_token", "phrase").iter_rows():
        before, after = forms[max(0, token - 1 - CONTEXT) : token - 1], forms[token : token + CONTEXT]
        if (particle := phrase.partition(" ")[2]) in after:
            after.remove(particle)
        passages.append(Passage([*before, None, *after], ((len(before), len(before) + 1),)))
    return passages
