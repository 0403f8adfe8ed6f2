"""What a sentence says went up, went down or stayed level. "Sales rose on lower prices" says two such things."""

from collections.abc import Iterator, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from gateway.attribution.prose.reading import Kind, Role, Word, terms_of
from gateway.attribution.prose.terms import FALLS, LISTS, RISES, term_set

SIGNS = {
    term: sign
    for sign, words in ((1, RISES | LISTS["better"]), (-1, FALLS | LISTS["worse"]), (0, LISTS["level"]))
    for term in term_set(words)
}
_SCALES = term_set(LISTS["sizes"])
_NAME_WEIGHT = 3


class Move(NamedTuple):
    sign: int
    # What moved, with the weight of each term.
    topic: dict[str, int]
    # The latest that it names, since "in 2022 compared with 2021" is of 2022.
    year: str


def goes_another_way(said: Sequence[Word], sentences: Sequence[Sequence[Word]], owners: Set[str]) -> bool:
    """Whether the closest match for one of the claim's moves has another direction, name or year."""
    theirs = [move for sentence in sentences for move in _moves(sentence)]
    present = {word.term for sentence in sentences for word in sentence} - owners
    for ours in _moves(said):
        likeness = [sum(ours.topic[term] for term in (ours.topic.keys() & move.topic) - owners) for move in theirs]
        best = max(likeness, default=0)
        closest = [move for move, like in zip(theirs, likeness, strict=True) if like == best]
        # The sentences speak of the claim's topic, but what moves in them is mostly something else.
        is_else = 2 * best < sum(ours.topic[term] for term in ours.topic.keys() & present) and all(
            move.topic.keys() - ours.topic.keys() for move in closest
        )
        if closest and (is_else or not any(_agree(ours, move, owners) for move in closest)):
            return True
    return False


def _agree(one: Move, other: Move, owners: Set[str]) -> bool:
    ours, theirs = ({term for term, weight in move.topic.items() if weight > 1} - owners for move in (one, other))
    is_anothers = ours and theirs and ours.isdisjoint(theirs)
    return one.sign == other.sign and not is_anothers and (one.year == other.year or not one.year or not other.year)


def _moves(words: Sequence[Word]) -> list[Move]:
    moves: list[Move] = []
    for part in _parts(words):
        keywords = [word for word in part if word.kind in (Kind.WORD, Kind.NAME) and word.term not in _SCALES]
        topic = {
            word.term: _NAME_WEIGHT if word.kind is Kind.NAME else 1 for word in keywords if word.term not in SIGNS
        }
        year = max(terms_of(part, Kind.YEAR), default=moves[-1].year if moves else "")
        # "Costs fell in 2022 and rose in 2021."
        topic = topic or (moves[0].topic if moves else {})
        moves += [Move(sign, topic, year) for sign in {SIGNS[word.term] for word in part if word.term in SIGNS}]
    return moves


def _parts(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Each phrase with a direction, and the phrases that it governs.

    "Higher" governs the rest of its list, and "rose" the list before it.
    """
    for _, clause in groupby(words, key=lambda word: word.clause):
        parts: list[list[Word]] = []
        waiting: list[Word] = []
        for phrase in (list(each) for _, each in groupby(clause, key=lambda word: word.phrase)):
            if any(word.term in SIGNS for word in phrase):
                is_list_item = phrase[0].term in SIGNS and phrase[0].role is not Role.EFFECT
                parts.append(phrase if is_list_item else waiting + phrase)
                waiting = []
            elif parts and parts[-1][0].term in SIGNS:
                parts[-1] += phrase
            else:
                waiting += phrase
        if parts:
            parts[-1] += waiting
        yield from parts
