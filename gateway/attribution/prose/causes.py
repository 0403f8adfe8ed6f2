"""Whether sentences give a claim's cause as the cause of the claim's effect."""

from collections.abc import Sequence, Set

from gateway.attribution.prose.directions import SIGNS
from gateway.attribution.prose.reading import Kind, Role, Word, terms_of

# The share of a cause's words that one sentence must have.
_MOST = 0.6


def misplaces_cause(
    said: Sequence[Word], sentences: Sequence[Sequence[Word]], subjects: Set[str], before: Set[str]
) -> bool:
    """Whether no sentence has the claim's cause, or has it only as an offset, as the effect, or of something else.

    `before` are the terms that the first sentence may refer back to.
    """
    effect = _keywords(said, Role.EFFECT) - subjects
    cause = _keywords(said, Role.CAUSE) - subjects - effect
    if not cause:
        return False
    names = effect & terms_of(said, Kind.NAME)
    for at, sentence in enumerate(sentences):
        its_effect, its_cause = _keywords(sentence, Role.EFFECT), _keywords(sentence, Role.CAUSE)
        if len(cause & (its_cause | its_effect)) < _MOST * len(cause):
            continue
        if its_cause and cause.isdisjoint(its_cause) and not effect.isdisjoint(its_cause):
            continue
        if not its_effect and (ours := _signs(said)) and (theirs := _signs(sentence)) and ours.isdisjoint(theirs):
            continue
        # "The increase was due to ..." is about what went before.
        about = terms_of(sentence)
        if its_effect <= terms_of(said):
            about = about.union(before, *map(terms_of, sentences[:at]))
        if names <= about and 2 * len(effect & about) >= len(effect):
            return False
    return True


def _signs(words: Sequence[Word]) -> set[int]:
    return {SIGNS[word.term] for word in words if word.role is Role.EFFECT and word.term in SIGNS}


def _keywords(words: Sequence[Word], role: Role) -> set[str]:
    return terms_of((word for word in words if word.role is role), Kind.WORD, Kind.NAME) - SIGNS.keys()
