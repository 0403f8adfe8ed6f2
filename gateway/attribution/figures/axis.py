"""The rows or the columns of a table as things with names, and which of them a claim's words pick."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from gateway.attribution.figures import words
from gateway.attribution.figures.notation import UNSAID, Notation, without_notation
from gateway.attribution.figures.periods import Period
from gateway.attribution.figures.phrase import Phrase, weight
from gateway.attribution.figures.words import Terms

_FOOTNOTE = re.compile(
    r"\((?:\d\d?|[a-z]|notes? [\d, ]+)\)|(?<=[a-z]{4})\d(?:,\d)*\b|(?<=[a-z]) \d$|^(?:[a-z]|\d)\. ", re.I
)
_OPTIONAL = re.compile(
    r"\([^)]*\)|\battributable to (?!non|the non).*|(?:,|—| -) (?:net of|less|at cost|including|\$).*|\bnet of .*", re.I
)
# How much a word of the label that the claim leaves out counts against it, and a word of its section for it.
_MISS, _SECTION = 0.35, 0.7
# A line called just "Total" beats one that is named in part, and loses to one that is named in full.
_BARE_TOTAL = 0.55
_COMMON = 0.4
_TIE = 0.12
_LONGEST = 240
_MEASURING = words.MEASURES | words.RATES | words.COUNTS
_BLAND = words.NEUTRAL - words.DISTINCTIVE


class Name(NamedTuple):
    terms: Terms
    # Those that a reader would not leave out.
    needed: Terms
    # For a proper name, the word without which one word of it is a coincidence.
    key: str = ""
    # Whether it counts only where it is written with a capital.
    is_capitalised: bool = False


def label_name(label: str) -> Name:
    text = without_notation(_FOOTNOTE.sub(" ", label[:_LONGEST]))
    terms = frozenset(words.terms(text))
    needed = frozenset(words.terms(_OPTIONAL.sub(" ", text))) if _OPTIONAL.search(text) else terms
    return Name(terms, (needed & terms) - words.MINOR or needed & terms or terms)


def proper_name(label: str) -> Name:
    terms = [term for term in words.terms(label[:_LONGEST]) if term != words.CHANGE]
    return Name(frozenset(terms), frozenset(terms[:1]), terms[0] if terms else "")


def ticker_name(symbol: str) -> Name:
    terms = frozenset([words.ticker_term(re.split(r"[. :]", symbol.strip())[0])])
    return Name(terms, terms)


@dataclass(slots=True, eq=False)
class Line:
    """The rows, or the columns, that bear one label. They differ in their periods."""

    label: str
    names: tuple[Name, ...]
    # The words of its section, or of the header above its own.
    section: Terms = frozenset()
    notation: Notation = UNSAID
    members: list[int] = field(default_factory=list)
    # The words of the table's title, which tell little about one line.
    common: Terms = frozenset()
    terms: Terms = field(init=False)

    def __post_init__(self) -> None:
        self.terms = frozenset().union(*(name.terms for name in self.names))

    @property
    def is_total(self) -> bool:
        return words.TOTAL in self.terms

    @property
    def is_entity(self) -> bool:
        return len(self.names) > 1

    def hits(self, phrase: Phrase) -> Terms:
        """The words by which the phrase names this line; none if they are too slight to name anything."""
        found: set[str] = set()
        for name in self.names:
            shared = name.terms.intersection(phrase.weights)
            if not shared or (name.is_capitalised and not shared <= phrase.capitalised):
                continue
            whole = name.needed <= shared
            if whole or (
                _has_two_of(phrase, name)
                if name.key
                else shared - words.NEUTRAL - words.MINOR or shared & words.MEASURES
            ):
                found |= shared
        in_section = self.section.intersection(phrase.weights)
        if found or in_section - words.NEUTRAL - words.MINOR:
            return self.terms.intersection(phrase.weights) | in_section
        return frozenset()

    def missed(self, said: Iterable[str]) -> Terms:
        """What is left out of the name that comes closest to being said."""
        if len(self.names) == 1:
            return self.names[0].needed.difference(said)
        return min((name.needed.difference(said) for name in self.names), key=len, default=frozenset())

    def score(self, phrase: Phrase, hits: Terms) -> float:
        missed = self.missed(phrase.weights)
        # What a word implies adds nothing to a line that has the word itself.
        spent = (
            frozenset()
            .union(*(words.IMPLIED.get(term, ()) for term in hits.intersection(phrase.terms)))
            .difference(phrase.terms)
        )
        score = -_MISS * min(3, sum(map(weight, missed)))
        for term in hits - spent:
            share = _SECTION if term not in self.terms else _COMMON if missed and term in self.common else 1
            score += share * phrase.weights[term]
        return score + _BARE_TOTAL * (words.TOTAL in hits and self.terms == {words.TOTAL})


class Pick(NamedTuple):
    lines: Sequence[Line]
    # The index of the phrase that named them; None if none did, and these are all that there are.
    depth: int | None


class Axis:
    def __init__(self, lines: Sequence[Line], periods: dict[int, Period]) -> None:
        self.lines = lines
        # By row or column number.
        self.periods = periods
        self.index: dict[str, list[Line]] = {}
        for line in lines:
            for term in line.terms | line.section:
                self.index.setdefault(term, []).append(line)
        for line in lines:
            # The funds of one house share their first word, and go by the one that they do not share.
            shared = (name for name in line.names if name.key and len(self.index[name.key]) > 1)
            own = {term for name in shared for term in name.terms - words.NEUTRAL - words.DISTINCTIVE}
            alone = (frozenset([term]) for term in sorted(own) if len(self.index[term]) == 1)
            line.names += tuple(Name(each, each, is_capitalised=True) for each in alone)

    def pick(self, phrases: Sequence[Phrase], allowed: Callable[[Line], bool] = lambda line: True) -> Pick:
        """The lines that the first phrase to name any names best. Later phrases say what it leaves open."""
        for depth, phrase in enumerate(phrases if self.index else ()):
            if self.index.keys().isdisjoint(phrase.weights):
                continue
            sharing = list(filter(allowed, self.sharing(phrase)))
            if not (best := _best(sharing, phrase)):
                continue
            if (
                best[0].is_total
                and words.TOTAL not in phrase.terms
                and (parts := _parts(sharing, phrases[depth + 1 :]))
            ):
                return Pick([*parts, *best], depth)
            hits = best[0].hits(phrase)
            is_partial = best[0].missed(phrase.weights) & words.MEASURES
            rivals = (
                list(dict.fromkeys([*best, *(line for line in sharing if line.hits(phrase) == hits)]))
                if is_partial
                else best
            )
            narrowed = rivals
            is_one_thing = all(line.hits(phrase) - words.MINOR <= hits for line in rivals)
            for later in phrases[depth + 1 :] if is_one_thing else ():
                if len(narrowed) > 1:
                    narrowed = _most_named(narrowed, later, phrase)
            return Pick(best if len(narrowed) == len(rivals) else _best(narrowed, phrase), depth)
        return Pick(list(filter(allowed, self.lines)), None)

    def best(self, phrase: Phrase) -> list[Line]:
        return _best(self.sharing(phrase), phrase)

    def several(self, phrase: Phrase) -> list[Line]:
        """Each line that the phrase names in its own right, as in "hardware and services", in the phrase's order."""
        named: dict[Terms, list[Line]] = {}
        for line in self.sharing(phrase):
            if (hits := line.hits(phrase)) and len(line.missed(phrase.weights)) * 2 <= len(hits & line.terms):
                named.setdefault(hits - words.MINOR or hits, []).append(line)
        widest = sorted(named, key=len, reverse=True)[:12]
        kept = [hits for hits in widest if hits - frozenset().union(*(each for each in widest if not each <= hits))]
        return [_best(named[hits], phrase)[0] for hits in kept if not any(hits < other for other in widest)]

    def sharing(self, phrase: Phrase) -> Iterable[Line]:
        return dict.fromkeys(line for term in phrase.weights for line in self.index.get(term, ()))


def _has_two_of(phrase: Phrase, name: Name) -> bool:
    """Whether two words of a proper name stand together, as in "the value fund" for "Harbor Value ETF"."""
    return any(
        first in name.terms and (second in name.terms or second == words.FUND)
        for first, second in pairwise(phrase.terms)
    )


def _best(lines: Iterable[Line], phrase: Phrase) -> list[Line]:
    hits = {line: found for line in lines if (found := line.hits(phrase))}
    if len(hits) < 2:
        return list(hits)
    if any(
        (found & words.MEASURES or line.terms == {words.SHARE}) and found & set(phrase.terms)
        for line, found in hits.items()
    ):
        # A measure that is said outranks one that is only implied.
        hits = {line: found for line, found in hits.items() if not found.isdisjoint(phrase.terms) or line.is_entity}
    scores = {line: line.score(phrase, found) for line, found in hits.items()}
    top = max(scores, key=lambda line: scores[line], default=None)
    if top is None:
        return []
    if top.terms & words.MEASURES:
        # "Revenue from Canada" is the line "Canada", and not the line "Total revenue".
        members = [line for line in scores if _is_member(line, phrase) and line.terms - words.MINOR - hits[top]]
        scores = {line: scores[line] for line in members} or scores
    least = max(scores.values()) - _TIE
    return [line for line in sorted(scores, key=lambda line: -scores[line]) if scores[line] >= least]


def _is_member(line: Line, phrase: Phrase) -> bool:
    """Whether a line is a part of something, such as a region or a segment, and the phrase names it in full."""
    is_measure = line.terms & _MEASURING or line.terms - words.MINOR <= _BLAND
    return not is_measure and len(line.names) == 1 and not line.missed(phrase.terms)


def _parts(lines: Sequence[Line], later: Sequence[Phrase]) -> list[Line]:
    """ "Cloud led, with revenue of" may be of the line for Cloud under "Revenue" as well as of the total."""
    return [line for phrase in later[:1] for line in lines if line.section and line.terms and _is_member(line, phrase)]


def _most_named(lines: list[Line], phrase: Phrase, first: Phrase) -> list[Line]:
    counts = {line: len(line.hits(phrase).difference(first.weights, words.MINOR, words.NEUTRAL)) for line in lines}
    top = max(counts.values())
    return [line for line in lines if counts[line] == top]
