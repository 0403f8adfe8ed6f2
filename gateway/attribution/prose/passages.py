"""A content's sentences and table rows, indexed by their terms."""

import heapq
import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from gateway.attribution.prose.terms import terms
from gateway.domain.claim import Evidence
from gateway.domain.content import Content, Table, cell_text
from gateway.domain.locator import CellAt
from gateway.domain.source import Source
from gateway.language.sentences import sentences

# A term that is in more passages than this finds none by itself, which bounds the cost of a search.
_COMMON = 600
_OFTEN = 5
_LONGEST_LABEL = 80
# A text of more sentences than this has the words of almost any claim somewhere.
# A PDF or a company's report is there sooner, since it keeps to few words.
_LONG, _LONG_REPORT = 1000, 100
# Whose document it is, by its opening: the name above "(Exact name of registrant", or one that introduces itself.
_OPENING = 5000
_NAME = r"(?:(?:\d?[A-Z][\w&'’-]{0,20}|&),? ){1,4}"
_OWNERS = (
    re.compile(r"([^\n]{2,80})\s{1,9}\(Exact name of", re.IGNORECASE),
    re.compile(rf"({_NAME})\((?i:NYSE|Nasdaq) ?:"),
    re.compile(rf"({_NAME})(?i:Inc|Corp|Corporation|Company|plc|Ltd)\b(?=[.,]? ?[(,]| today| and its)"),
    re.compile(rf"^({_NAME})(?:INC\.|CORPORATION|COMPANY)", re.MULTILINE),
)
_FILE_NUMBER = re.compile(r"^.*\d-\d+")
_LOWER_CASE = re.compile(r"(?<!\S)[a-z]+")
# A number, a date or a time.
_NO_WORDS = re.compile(r"[\W\d]*(?:(?<=\d)T[\W\d]+Z?)?")


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence of `Content.text` or, if `table` is set, its row `start`."""

    start: int
    end: int
    terms: frozenset[str]
    table: int | None = None


class Passages:
    def __init__(self, content: Content) -> None:
        self.all = [*_sentences(content), *_rows(content)]
        self._starts = [passage.start for passage in self.all if passage.table is None]
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for index, passage in enumerate(self.all):
            for term in passage.terms:
                holders[term].append(index)
        self._holders = dict(holders)
        self.sentence_count = len(self._starts)
        # The terms that it writes without a capital.
        self.ordinary = frozenset(terms(" ".join(set(_LOWER_CASE.findall(content.text)))))
        self.owner = _introduced(content.text[:_OPENING])
        self.is_long = self.sentence_count > (_LONG_REPORT if self.owner or content.pages else _LONG)

    def count(self, term: str) -> int:
        return len(self._holders.get(term, ()))

    def is_subject(self, term: str) -> bool:
        """Whether the content is about `term`: it opens with it, or keeps coming back to it."""
        holders = self._holders.get(term, [])
        return (
            bool(holders)
            and not self.owner
            and self.all[holders[0]].table is None
            and (holders[0] == 0 or len(holders) >= max(_OFTEN, len(self.all) / 100))
        )

    def weight(self, term: str) -> float:
        """From 1 for a term that is in one passage or none, down towards 0 for one that is in all."""
        size = len(self.all) + 20
        return math.log(size / max(self.count(term), 1)) / math.log(size)

    def search(self, wanted: Iterable[str], limit: int) -> list[int]:
        """The passages that hold most of `wanted`, the best first."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in sorted(wanted, key=lambda term: (self.count(term), term)):
            if scores and self.count(term) > _COMMON:
                break
            weight = self.weight(term)
            for index in self._holders.get(term, [])[:_COMMON]:
                scores[index] += weight
        return heapq.nlargest(limit, scores, key=scores.__getitem__)

    def at(self, offset: int) -> int:
        """The sentence that holds `offset`."""
        return max(bisect_left(self._starts, offset + 1) - 1, 0)


def _introduced(opening: str) -> frozenset[str]:
    names = (_FILE_NUMBER.sub("", found[1]) for pattern in _OWNERS if (found := pattern.search(opening)))
    return frozenset(next(filter(None, map(terms, names)), ()))


def _sentences(content: Content) -> Iterator[Passage]:
    edges = sorted({0, *content.pages, *(start for start, _ in content.strings), len(content.text)})
    for first, last in pairwise(edges):
        part = content.text[first:last]
        for start, end in sentences(part):
            yield Passage(first + start, first + end, frozenset(terms(part[start:end])))


def _rows(content: Content) -> Iterator[Passage]:
    """The rows that hold words, of tables that are not part of the text. Of rows with the same words, the first."""
    for index, table in enumerate(content.tables):
        seen: set[tuple[tuple[int, str], ...]] = set()
        for row in range(table.body, len(table.rows)) if table.extent is None and table.printed is None else ():
            if (cells := tuple(worded_cells(table, row))) and cells not in seen:
                seen.add(cells)
                words = " ".join(f"{_column_label(table, column)} {cell}" for column, cell in cells)
                yield Passage(row, row + 1, frozenset(terms(words)), index)


def worded_cells(table: Table, row: int) -> Iterator[tuple[int, str]]:
    for column, cell in enumerate(table.rows[row]):
        if isinstance(cell, str) and not _NO_WORDS.fullmatch(cell):
            yield column, cell


def _column_label(table: Table, column: int) -> str:
    return table.labels[column] if column < len(table.labels) else ""


def cell_evidence(source: Source, row: Passage, column: int) -> Evidence:
    assert row.table is not None
    table = source.content.tables[row.table]
    cells = table.rows[row.start]
    name = next((cell for at, cell in worded_cells(table, row.start) if at != column), "")
    return Evidence(
        source,
        source.content.locate_cell(row.table, row.start, column),
        cell_text(cells[column]),
        row_label=name[:_LONGEST_LABEL],
        column_label=_column_label(table, column),
        cell=CellAt(row.table, row.start, column),
    )


def span_evidence(source: Source, start: int, end: int) -> Iterator[Evidence]:
    """A stretch of text as evidence: one piece for each page that it is on."""
    content = source.content
    turns = content.pages[content.page_at(start) : content.page_at(end - 1)]
    for first, last in pairwise((start, *turns, end)):
        if quote := content.text[first:last].rstrip():
            yield Evidence(source, content.locate_span(first, first + len(quote)), quote)
