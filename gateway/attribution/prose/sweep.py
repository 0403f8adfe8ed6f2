"""A search of a whole document, or of one of its sections, for the words of a topic."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from gateway.attribution.prose.passages import Passage, Passages, cell_evidence, span_evidence, worded_cells
from gateway.attribution.prose.quotations import Wording, quotations, wording
from gateway.attribution.prose.terms import LISTS, WORD, term_set, terms, word_terms
from gateway.domain.claim import Evidence
from gateway.domain.source import Source
from gateway.facts.outline import Section, pages_of
from gateway.language.spelling import stem
from gateway.rendering import source_title

# The words of a topic of more terms may be spread over a sentence and the next.
_SHORT_TOPIC = 3
_MOST_PLACES = 8
_SLACK = 0.1
# Sentences that share so much of their terms are one sentence, reworded.
ALIKE = 0.6
_SENTENCE = re.compile(r"\b(?:[Ww]e|including|is|are|was|were|has|have|could|may|might|can|will|would)\b")
_FRAMING = term_set(LISTS["fillers"] | LISTS["passages"] | LISTS["framing"])


class Topic:
    """What a claim says is lacking, without the words that only frame it and those in `known`."""

    def __init__(self, text: str, known: Set[str], *, is_quoted: bool = False) -> None:
        self.quotation = text if is_quoted else ""
        idle = _FRAMING | known
        words = [word for word in re.findall(r"\S+", text) if self.quotation or set(terms(word)) - idle]
        # From the first word that tells: to the end, and to the last such word.
        self.said = text[text.find(words[0]) :] if words else ""
        self.name = self.said[: self.said.rfind(words[-1]) + len(words[-1])].strip(".,;:") if words else ""
        self.terms = frozenset(terms(" ".join(words)))
        self._stems = _stems(" ".join(words))

    def is_phrase_of(self, text: str) -> bool:
        """Whether a text has these very words together, and not just their synonyms."""
        return bool(Wording(text).find(self.quotation)) if self.quotation else self._stems in _stems(text)


@dataclass(frozen=True, slots=True)
class Place:
    source: Source
    passage: Passage
    # The topic's terms that it holds, with the sentence beside it if the topic is long.
    held: frozenset[str]
    is_phrase: bool

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        if (table := self.passage.table) is None:
            return tuple(span_evidence(self.source, self.passage.start, self.passage.end))
        cells = worded_cells(self.source.content.tables[table], self.passage.start)
        column = max(cells, key=lambda cell: len(self.held.intersection(terms(cell[1]))))[0]
        return (cell_evidence(self.source, self.passage, column),)

    def likeness(self, other: Passage) -> float:
        own = self.passage.terms
        return 2 * len(own & other.terms) / max(len(own) + len(other.terms), 1)


class Sweep:
    def __init__(self, source: Source, section: Section | None = None) -> None:
        self.source, self.section = source, section
        self._index = source.content.derive(Passages)

    def __str__(self) -> str:
        content, title = self.source.content, source_title(self.source.origin)
        if self.section:
            pages = pages_of(content, self.section.span)
            return f"{self.section.name}{f' ({pages})' if pages else ''} of {title}"
        unread = ", as far as it could be read" if content.pages and content.notes else ""
        return f"all {len(content.pages):,} pages of {title}{unread}" if len(content.pages) > 1 else f"all of {title}"

    def places(self, topic: Topic) -> list[Place]:
        """Those that hold most of the topic, the best first. For a quotation, only where it stands."""
        if topic.quotation:
            return list(self._quoting(topic))
        every, scored = self._index.all, []
        for at, passage in enumerate(every):
            if (own := passage.terms & topic.terms) and self._covers(passage):
                beside = every[max(at - 1, 0) : at + 2] if len(topic.terms) > _SHORT_TOPIC else [passage]
                held = max((own | (each.terms & topic.terms) for each in beside), key=self.weigh)
                scored.append((self.weigh(held), self.weigh(own), at, held))
        found = [
            Place(self.source, every[at], held, held == topic.terms and topic.is_phrase_of(self._text(every[at])))
            for *_, at, held in sorted(scored, key=lambda each: (-each[0], -each[1], each[2]))[: _MOST_PLACES**2]
        ]
        # A sentence says more than a heading or a line of the table of contents.
        found.sort(key=lambda each: (not each.is_phrase, -self.weigh(each.held), self._text(each.passage)[-1:] != "."))
        return found[:_MOST_PLACES]

    def counterpart(self, place: Place) -> Passage | None:
        """The sentence here that another document's repeats or rewords."""
        likely = (self._index.all[at] for at in self._index.search(place.passage.terms, _MOST_PLACES))
        return next((each for each in likely if self._covers(each) and place.likeness(each) >= ALIKE), None)

    def matches(self, place: Place, held: Set[str], topic: Topic) -> bool:
        """Whether a place here has about as much of the topic as `held`, none of which is unknown here."""
        shortfall = self.weigh(held) - self.weigh(place.held)
        return all(map(self._index.count, held)) and shortfall <= _SLACK * self.weigh(topic.terms)

    def weigh(self, held: Set[str]) -> float:
        return sum(map(self._index.weight, sorted(held)))

    def _quoting(self, topic: Topic) -> Iterator[Place]:
        near = self.section.span.start if self.section else 0
        if span := self.source.content.derive(wording).find(topic.quotation, near):
            passage = replace(self._index.all[self._index.at(span[0])], start=span[0], end=span[1])
            if self._covers(passage):
                yield Place(self.source, passage, topic.terms, is_phrase=True)

    def _covers(self, passage: Passage) -> bool:
        at = passage.start if passage.table is None else self.source.content.tables[passage.table].start
        return not self.section or self.section.span.start <= at < self.section.span.end

    def _text(self, passage: Passage) -> str:
        content = self.source.content
        if passage.table is None:
            return content.text[passage.start : passage.end]
        return " ".join(cell for _, cell in worded_cells(content.tables[passage.table], passage.start))


def listed_topics(text: str, known: Set[str]) -> Sequence[Topic]:
    """The items of "tariffs, Brexit or LIBOR". In "revenue or profit for Spain" they share words, and are one."""
    if quoted := list(quotations(text)):
        return [Topic(each, known, is_quoted=True) for each in quoted]
    parts = re.split(r",|\b(?:or|nor|and)\b", text)
    items, whole = [each for part in parts if (each := Topic(part, known)).terms], Topic(text, known)
    if len(items) < 2 or _SENTENCE.search(text) or any(len(each.terms) > _SHORT_TOPIC for each in items):
        return [whole] if whole.terms else []
    shares_words = len(items[0].terms) == 1 < len(items[-1].terms) and items[0].name.islower() and "," not in text
    return [whole] if shares_words else items


def _stems(text: str) -> str:
    return f" {' '.join(stem(word) for word in WORD.findall(text) if word_terms(word))} "
