"""A content's sentences and table rows, indexed by their terms."""

import heapq
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from gateway.attribution.sentences import sentences
from gateway.attribution.terms import terms
from gateway.domain.content import Content, Table

# A term that is in more passages than this finds none by itself, which bounds the cost of a search.
_COMMON = 600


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

    def count(self, term: str) -> int:
        return len(self._holders.get(term, ()))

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
        for row in range(table.body, len(table.rows)) if table.extent is None else ():
            if (cells := tuple(worded_cells(table, row))) and cells not in seen:
                seen.add(cells)
                words = " ".join(f"{column_label(table, column)} {cell}" for column, cell in cells)
                yield Passage(row, row + 1, frozenset(terms(words)), index)


def worded_cells(table: Table, row: int) -> Iterator[tuple[int, str]]:
    for column, cell in enumerate(table.rows[row]):
        if isinstance(cell, str) and cell.strip("0123456789.,%$€£()+- "):
            yield column, cell


def column_label(table: Table, column: int) -> str:
    return table.labels[column] if column < len(table.labels) else ""
