"""The fewest passages of a source that hold a claim's words."""

import math
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from gateway.attribution.prose.passages import Passages
from gateway.attribution.prose.quotations import labels
from gateway.attribution.prose.reading import CAUSE, Kind, Role, Word, read, terms_of
from gateway.attribution.prose.terms import terms
from gateway.domain.claim import Evidence
from gateway.domain.locator import OnPage, Span
from gateway.domain.source import Excerpt, Source
from gateway.language.sentences import STOPS

# Other words get paraphrased. Names and numbers do not, so they weigh more.
_EMPHASIS = {Kind.FILLER: 0.3, Kind.WORD: 1.0, Kind.NAME: 3.0, Kind.MONTH: 3.0, Kind.YEAR: 4.5, Kind.NUMBER: 4.5}
# What even the commonest word weighs.
_FLOOR = 0.3
_CANDIDATES = 30
_MOST_PASSAGES = 3
# A passage is worth the share of the claim that it adds. Beside that count the share that it repeats, the share that
# the sentences around it hold, and, against it, what it adds only by naming the source's subject.
_AGAIN, _AROUND, _SUBJECT = 0.45, 0.29, -0.4
# What a further one must be worth. It is less the more of the claim is left, and the longer the claim is.
_LEAST, _LEFT, _LONGER = 0.555, 0.17, 0.073
# The same on a second try, for a claim that the first passages fall short of supporting.
_LEAST_TO_SUPPORT = 0.4
# Between passages of like worth: being pointed to, each word of the claim's context, and each word of length.
_POINTED, _CONTEXT, _LENGTH = 0.05, 0.015, -0.001
# What a sentence must add to the place that it stands by.
_WIDENS = 0.1
# How many places in a long text are read closely, and how many sentences to either side may belong to one.
_PLACES, _REACH = 5, 4
# So many terms do not come together by chance, and may retell a paragraph.
_RETELLS = 12
_LABEL = re.compile(r"([^:]{1,80})(?::| -) (?:\S+ ){5}")
_REFERS_BACK = re.compile(
    r"(?:This|That|These|Those|It|Its|They|Their|He|She|His|Her|Such"
    r"|The (?:increase|decrease|decline|change|growth)s?)\b"
)


@dataclass(frozen=True, slots=True)
class Sought:
    text: str
    # The terms of the question and of the headings above.
    context: Set[str]
    pointed: Sequence[Excerpt]
    # What is cited already, for the claim's figures or quotations.
    given: Sequence[Evidence]
    # Whether the figures have established the rest, so that only the cause needs passages.
    only_cause: bool


@dataclass(frozen=True, slots=True)
class Cover:
    search: "Search"
    # Into `Passages.all`, in order.
    chosen: Sequence[int]
    # The claim's terms that they hold.
    found: frozenset[str]

    def share(self) -> float:
        return self.search.share(self.found)


class Search:
    """One claim's words, weighed for one source."""

    def __init__(self, sought: Sought, source: Source) -> None:
        self.sought, self.source = sought, source
        self.index = index = source.content.derive(Passages)
        self.said = [word for word in self.read(sought.text) if word.kind is not Kind.NUMBER or not sought.only_cause]
        self.labels = frozenset(terms(labels(source)))
        names = terms_of(self.said, Kind.NAME)
        # The names for which the source says "we", and those that it is about and does not repeat in every sentence.
        self.owners = names & (self._owners(self.said) | self.labels - index.ordinary)
        self.subjects = self.owners.union(() if index.is_long else filter(index.is_subject, names))
        # The words that need a passage.
        self.words = [
            word
            for word in self.said
            if not (sought.only_cause and word.role is Role.EFFECT)
            and not (word.term in self.owners and (index.is_long or index.owner))
        ]
        self.weights = {word.term: (index.weight(word.term) + _FLOOR) * _EMPHASIS[word.kind] for word in self.words}
        self.total = sum(self.weights.values())
        self.is_retelling = len(self.weights) >= _RETELLS
        self._context = sought.context | (terms_of(self.said) - self.weights.keys() - self.subjects)
        self._spans = [excerpt.span for excerpt in sought.pointed if excerpt.source is source and excerpt.span]
        given = dict.fromkeys(self._sentences_of(sought.given))
        self._given = [at for at in given if not sought.only_cause or re.search(CAUSE, self.text(at))]
        # Whether a figure or a quotation has shown which place is meant.
        self.is_anchored = bool(self._given) and not sought.only_cause

    def weigh(self, held: Set[str]) -> float:
        return sum(weight for term, weight in self.weights.items() if term in held)

    def covers(self) -> list[Cover]:
        """The likeliest first. A long text gives single places: sentences from all over it would hold any claim."""
        if not self.weights:
            return []
        # Where a figure's own sentence gives its cause, another sentence's cause is of something else.
        if self.sought.only_cause and self._given:
            return [self._cover(self._given)]
        candidates = self.index.search(self.weights.keys() | terms_of(self.said) - self.owners, _CANDIDATES)
        merits = {at: self._merit(at) for at in candidates if self._held(at)}
        if not self.index.is_long:
            tries = dict.fromkeys(tuple(self._gather(merits, least)) for least in (_LEAST, _LEAST_TO_SUPPORT))
            return [self._cover(chosen) for chosen in tries if chosen]
        best = sorted(merits, key=lambda at: -self.share(self._held(at)) - merits[at])[:_PLACES]
        places = sorted((self._widened([at]) for at in best), key=lambda place: len(place.chosen) > 1)
        return [self._widened(self._given), *places] if self._given else places

    def around(self, chosen: Sequence[int], before: int, after: int = 0) -> frozenset[str]:
        """The terms of the sentences from `before` the first of `chosen` to `after` the last."""
        near = self.index.all[max(chosen[0] - before, 0) : chosen[-1] + after + 1]
        return frozenset().union(*(passage.terms for passage in near))

    def text(self, at: int) -> str:
        return self.source.content.text[self.index.all[at].start : self.index.all[at].end]

    def read(self, text: str) -> list[Word]:
        """A first word or a label ("Key Risks: ...") has capitals anyway, so the source decides what is a name."""
        words = read(text)
        label = _LABEL.match(text)
        owners = self._owners(words)
        for at, word in enumerate(words[: len(terms(label[1])) if label else 1]):
            if word.term in owners:
                words[at] = word._replace(kind=Kind.NAME)
            elif word.kind is Kind.NAME and word.term in self.index.ordinary:
                words[at] = word._replace(kind=Kind.WORD)
        return words

    def _owners(self, words: Sequence[Word]) -> set[str]:
        """Of "Best Buy" or "General Mills", one ordinary word alone is not the owner's name."""
        own = self.index.owner
        pairs = (pair for pair in pairwise(words) if pair[1].kind is Kind.NAME and own >= terms_of(pair))
        return (terms_of(words) & own - self.index.ordinary).union(*map(terms_of, pairs))

    def _widened(self, start: Sequence[int]) -> Cover:
        """A place, with those of the sentences that read as one with it that add to it."""
        cover, run = self._cover(start), list(self._run(start[0]))
        while run:
            best = max(run, key=lambda at: self.weigh(self._held(at) - cover.found))
            if self.share(self._held(best) - cover.found) < _WIDENS:
                break
            cover = self._cover([*cover.chosen, best])
        return self._cover(self._needed(cover.chosen, self._given))

    def _cover(self, chosen: Sequence[int]) -> Cover:
        return Cover(self, sorted(chosen), frozenset().union(*map(self._held, chosen)))

    def _held(self, at: int) -> frozenset[str]:
        return self.index.all[at].terms.intersection(self.weights)

    def share(self, held: Set[str]) -> float:
        return self.weigh(held) / self.total

    def _merit(self, at: int) -> float:
        passage = self.index.all[at]
        is_pointed = passage.table is None and any(span.start <= passage.start < span.end for span in self._spans)
        return _POINTED * is_pointed + _CONTEXT * len(passage.terms & self._context) + _LENGTH * len(passage.terms)

    def _gather(self, merits: dict[int, float], bar: float) -> list[int]:
        """Chooses passages one at a time, each for what it adds, after those that are cited already."""
        chosen = list(self._given)
        held = {at: self._held(at) for at in merits}
        beside = {at: self.share(self.around([at], 2, 2) - held[at]) for at in held if at < self.index.sentence_count}
        found = self._cover(chosen).found

        def worth(at: int) -> float:
            new = held[at] - found
            own = self.share(new) + _SUBJECT * self.share(new & self.subjects)
            return own + _AGAIN * self.share(held[at] & found) + _AROUND * beside.get(at, 0)

        while len(chosen) < _MOST_PASSAGES and not (chosen and self.weights.keys() <= found | self.subjects):
            best = max((at for at in held if held[at] - found), key=lambda at: worth(at) + merits[at], default=None)
            least = bar - _LEFT * (1 - self.share(found)) - _LONGER * math.log(self.total)
            if best is None or (chosen and best < self.index.sentence_count and worth(best) < least):
                break
            chosen.append(best)
            found |= held[best]
        return self._needed(chosen, self._given)

    def _needed(self, chosen: Sequence[int], kept: Sequence[int]) -> list[int]:
        """Without the passages whose words the others have too."""
        needed = list(chosen)
        for at in chosen:
            if at not in kept and self._held(at) <= self._cover([other for other in needed if other != at]).found:
                needed.remove(at)
        return needed

    def _run(self, at: int) -> Iterator[int]:
        """The sentences that read as one with a sentence: its heading, its list, and those that refer back."""
        for step in (-1, 1):
            for other in range(at + step, at + step * (_REACH + 1), step):
                first = min(other, other - step)
                if first < 0 or first + 1 >= self.index.sentence_count:
                    break
                is_ended = self.text(first).rstrip('"”)')[-1:] in STOPS
                if is_ended and not self.is_retelling and not _REFERS_BACK.match(self.text(first + 1)):
                    break
                yield other

    def _sentences_of(self, evidence: Sequence[Evidence]) -> Iterator[int]:
        for each in evidence:
            if each.source is self.source and isinstance(each.locator, Span | OnPage):
                yield from range(self.index.at(each.locator.start), self.index.at(each.locator.end - 1) + 1)
