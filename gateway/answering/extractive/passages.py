"""Choosing the sentences that answer a question."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway.answering.extractive.entries import LONGEST_NAME, rows_of, tables_of
from gateway.answering.extractive.query import Query, is_of_the_time
from gateway.answering.extractive.words import implied, measures, source_words, term_set, terms, without_periods
from gateway.attribution.prose.terms import terms as plain_terms
from gateway.domain.source import Excerpt
from gateway.facts.document import Document
from gateway.language.amounts import find_amounts
from gateway.language.periods import Overlap, Period, find_periods, overlap
from gateway.language.sentences import STOPS, sentences
from gateway.language.vocabulary import Terms

_GIST_SENTENCES = 4
# The share of a question's weight that a sentence must bear, and of the best sentence's score that others must reach.
_ENOUGH, _NEARLY_BEST = 0.45, 0.75
_REASON = re.compile(r"\b(because|due to|driven by|as a result|owing to|reflect\w+|thanks to|came mainly)\b", re.I)
_COUNT = re.compile(r"(?<![$€£\d,.])(?!(?:19|20)\d\d\b)\d[\d,]*\d (?![mb]illion|percent)([a-z]\S{3,}(?: \S+)?)")
_MARKDOWN = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)|\*\*|`")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_ENDS = re.compile(rf"[{STOPS}][\"”’)]*$")


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    excerpt: int
    text: str
    words: Terms
    # The words of the heading above it.
    heading: Terms
    # Those of its source's name and arguments.
    source: Terms
    # When its source is of.
    period: Period

    def bearing(self, word: str) -> float:
        if word in self.words:
            return 1
        return 0.8 if word in self.heading else 0.6 * any(word in implied(own) for own in self.words)

    @property
    def has_amount(self) -> bool:
        return any(not amount.is_bare for amount in find_amounts(without_periods(self.text)[0]))


def passages(excerpts: Sequence[tuple[int, Excerpt]]) -> list[Passage]:
    found: dict[str, Passage] = {}
    for index, excerpt in excerpts:
        heading: Terms = frozenset()
        source = source_words(excerpt.source.origin)
        period = excerpt.source.content.derive(Document).period
        for stretch in _prose(excerpt):
            for start, end in sentences(stretch):
                text = " ".join(_MARKDOWN.sub(lambda link: link[1] or "", stretch[start:end]).split())
                words = frozenset(terms(text)) | _character_pairs(text)
                if not _ENDS.search(text) and len(text.split()) <= 8 and not re.search(r":\s*\S|\d[%.,]|[$€£]", text):
                    heading = words
                if words is not heading or len(stretch) <= LONGEST_NAME:
                    found.setdefault(text, Passage(index, text, words, heading, source, period))
    return list(found.values())


def best_passages(query: Query, candidates: Sequence[Passage], count: int) -> list[Passage]:
    holders = Counter(word for passage in candidates for word in passage.words | passage.heading)
    wanted = query.topics or query.keywords
    # Most pairs of characters in a script without spaces are no words, so those that no sentence has do not count.
    wanted = frozenset(term for word in wanted for term in _character_pairs(word) & holders.keys() or [word])
    weights = {word: math.log(2 + len(candidates) / max(holders[word], 2)) for word in wanted}
    names, total = term_set(query.names), sum(weights.values())
    scores = {}
    for passage in candidates:
        borne = sum(weights[word] * passage.bearing(word) for word in wanted)
        if not borne or borne < total * _ENOUGH / (2 if query.broad else 1):
            continue
        periods = [held for _, _, held in find_periods(passage.text) if held.named_year] if query.periods else []
        fits = [overlap(asked, held) for asked in query.periods for held in periods]
        if not (any(fits) if fits else is_of_the_time(query, passage.period)):
            continue
        if query.counted and not _COUNT.search(passage.text):
            continue
        scores[passage] = (
            borne / total
            + 0.2 * bool(names & (passage.words | passage.source))
            # A sentence that opens with the subject is about it. Others may only mention it.
            + 0.3 * len(wanted.intersection(terms(passage.text)[: len(wanted) + 1])) / len(wanted)
            + 0.05 * len((query.words - wanted - names) & passage.words)
            + 0.25 * (Overlap.YES in fits)
            + 0.4 * (query.wants_reasons and bool(_REASON.search(passage.text)))
            + 0.2 * (bool(measures(wanted)) and passage.has_amount)
            + 0.8 * bool(query.counted and query.counted & term_set(_COUNT.findall(passage.text)))
            - 0.2 * (not _ENDS.search(passage.text))
            # A heading or a cross-reference has the question's words and little else.
            - 0.5 * (len(passage.words - wanted) < 3 and not passage.has_amount)
            - len(passage.text) / 2000
        )
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
    return [
        passage for passage in ranked if passage is ranked[0] or scores[passage] >= _NEARLY_BEST * scores[ranked[0]]
    ]


def gist_passages(candidates: Sequence[Passage], *, fragments: bool) -> list[Passage]:
    """The first sentences of one source that give figures or, failing that, its first sentences."""
    candidates = [passage for passage in candidates if _ENDS.search(passage.text)] or (candidates if fragments else [])

    def merit(passage: Passage) -> tuple[bool, bool]:
        has_amount = passage.has_amount
        return has_amount and bool(measures(passage.words)), has_amount

    best = sorted(candidates, key=merit, reverse=True)[:_GIST_SENTENCES]
    return sorted(best, key=candidates.index)


def _prose(excerpt: Excerpt) -> Iterator[str]:
    """The text around an excerpt's tables, and the cells that hold sentences."""
    tables = tables_of(excerpt)
    if span := excerpt.span:
        text, done = excerpt.source.content.text, span.start
        for extent in (table.extent for table in tables if table.extent):
            yield text[done : max(done, extent.start)]
            done = max(done, extent.end)
        yield text[done : span.end]
    for table in tables:
        if table.extent is None:
            for row in rows_of(excerpt, table):
                yield from (cell for cell in table.rows[row] if isinstance(cell, str) and cell.count(" ") > 4)


def _character_pairs(text: str) -> Terms:
    return frozenset(term for run in _UNSPACED.findall(text) for term in plain_terms(run))
