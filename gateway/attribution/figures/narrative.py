"""Figures that stand in sentences: those of running text, and those of cells that hold words.

Indexing finds each sentence's numbers and words. A sentence is read in full only when a figure may be in it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from gateway.attribution.figures import words
from gateway.attribution.figures.amounts import Amount, read_cell
from gateway.attribution.figures.catalogue import printed_ranges
from gateway.attribution.figures.mentions import Mention, Sentence
from gateway.attribution.figures.periods import Period, find_periods
from gateway.attribution.figures.words import Terms
from gateway.attribution.sentences import sentences
from gateway.domain.content import Content, cell_text
from gateway.domain.locator import CellAt, Span

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_MOST_ROWS = 5000
_MOST_HITS = 600


@dataclass(eq=False)
class Passage:
    text: str
    place: Span | CellAt
    terms: Terms
    # The sentence before, or the rest of the row.
    before: str
    # The period of the nearest heading above that has one.
    period: Period | None = None
    # The text before `start` is the cell's labels.
    start: int = 0

    @cached_property
    def mentions(self) -> list[Mention]:
        return [each for each in Sentence(self.text).mentions() if each.amount.start >= self.start]

    @cached_property
    def around(self) -> Terms:
        return self.terms.union(words.terms(self.before))


class Narrative:
    def __init__(self, content: Content) -> None:
        self.passages = [*_of_text(content), *_of_cells(content)]
        numbers = sorted(
            (amount.size, index)
            for index, passage in enumerate(self.passages)
            for digits in set(_NUMBER.findall(passage.text, passage.start))
            if (amount := read_cell(digits))
        )
        self._sizes = [size for size, _ in numbers]
        self._holders = [index for _, index in numbers]
        self._by_term: dict[str, list[Passage]] = {}
        for passage in self.passages:
            for term in passage.terms:
                self._by_term.setdefault(term, []).append(passage)

    def holding(self, amount: Amount) -> list[Passage]:
        found: dict[int, None] = {}
        for low, high in printed_ranges(amount):
            start = bisect_left(self._sizes, low)
            found |= dict.fromkeys(self._holders[start : min(bisect_right(self._sizes, high), start + _MOST_HITS)])
        return [self.passages[index] for index in found]

    def saying(self, terms: Terms) -> list[Passage]:
        rarest = min((self._by_term.get(term, []) for term in terms), key=len, default=[])
        return [passage for passage in rarest[:_MOST_HITS] if terms <= passage.terms]


def _of_text(content: Content) -> Iterator[Passage]:
    text = content.text
    tables = sorted((table.extent.start, table.extent.end) for table in content.tables if table.extent)
    before, period = "", None
    for start, end in sentences(text):
        at = bisect_right(tables, (start, len(text) + 1)) - 1
        sentence = text[start:end]
        if _NUMBER.search(sentence) and not (at >= 0 and start < tables[at][1] >= end):
            yield Passage(sentence, Span(start, end), frozenset(words.terms(sentence)), before, period)
        is_heading = len(sentence) < 100 and sentence[-1] not in ".!?" and not re.search(r"[$€£%]", sentence)
        if is_heading and not content.pages:
            period = next((found for _, _, found in find_periods(sentence[:80])), period)
        before = sentence


def _of_cells(content: Content) -> Iterator[Passage]:
    for number, table in enumerate(content.tables):
        for row, cells in enumerate(table.rows[table.body : _MOST_ROWS], table.body):
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and _may_hold_figures(cell) and not read_cell(cell, table.decimal_comma):
                    short = [text for each in cells[:8] if each is not cell and len(text := cell_text(each)) < 60]
                    stub = "" if column == 0 or read_cell(cells[0]) else cell_text(cells[0])[:60]
                    labels = f"{stub} {''.join(table.labels[column : column + 1])}: "
                    text = labels + cell[:2000]
                    yield Passage(
                        text,
                        CellAt(number, row, column),
                        frozenset(words.terms(text)),
                        " ".join(short),
                        None,
                        len(labels),
                    )


def _may_hold_figures(cell: str) -> bool:
    return (" " in cell or "%" in cell) and bool(re.search(r"[$€£¥] ?\d|\d ?%|\d[.,]\d|\d [a-z]{4}", cell))
