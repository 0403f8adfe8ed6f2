"""The sources under addresses: T2.B7 is a cell, P14 a passage, and P14b or T2.B7a a number within their words.

An address depends on the sources alone, and not on how much of them is shown.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from gateway.attribution.figures.holdings import Holding
from gateway.attribution.prose.passages import Passages
from gateway.domain.content import Content, Table, cell_text
from gateway.domain.locator import CellAt, Span
from gateway.facts.document import Document
from gateway.facts.grid import Grid
from gateway.facts.sentences import Sentence, Told, read_sentences


@dataclass(frozen=True, slots=True)
class Number:
    """A number within words. `end` counts in its passage or cell."""

    letter: str
    end: int
    told: Told


class Layout:
    """A content's passages and tables, and the numbers within words. Built once, as `content.derive(Layout)`."""

    def __init__(self, content: Content) -> None:
        self._content = content
        document, index = content.derive(Document), content.derive(Passages)
        self.grids: dict[int, Grid] = {grid.number: grid for grid in document.grids}
        self.passages = [Span(each.start, each.end) for each in index.all[: index.sentence_count]]
        # A table within the text that gives no values is shown as the text that it is.
        self.tables = [
            number
            for number, table in enumerate(content.tables)
            if table.rows and table.printed is None and (number in self.grids or not table.extent)
        ]
        extents = ((content.tables[number].extent, number) for number in self.tables)
        self._extents = sorted((extent.start, extent.end, number) for extent, number in extents if extent)
        self._in_text: list[tuple[Span, Sentence]] = []
        self._in_cells: defaultdict[CellAt, list[Sentence]] = defaultdict(list)
        for sentence in read_sentences(content, document.calendar):
            if isinstance(sentence.place, Span):
                self._in_text.append((sentence.place, sentence))
            else:
                self._in_cells[sentence.place].append(sentence)

    def table_at(self, passage: int) -> int | None:
        """The table of which a passage is a line."""
        span = self.passages[passage]
        at = bisect_right(self._extents, span.start, key=lambda extent: extent[0]) - 1
        return self._extents[at][2] if at >= 0 and span.end <= self._extents[at][1] else None

    def numbers(self, place: Span | CellAt) -> list[Number]:
        found = [
            (start + told.mention.amount.end, told)
            for start, sentence in self._sentences(place)
            for told in sentence.figures
        ]
        within = (each for each in found if isinstance(place, CellAt) or 0 < each[0] <= place.end - place.start)
        return [Number(letter, *each) for letter, each in zip(ascii_lowercase, within, strict=False)]

    def _sentences(self, place: Span | CellAt) -> Iterator[tuple[int, Sentence]]:
        if isinstance(place, CellAt):
            text = cell_text(self._content.tables[place.table].rows[place.row][place.column])
            yield from ((text.find(each.text), each) for each in self._in_cells.get(place, ()))
            return
        at = bisect_right(self._in_text, place.start, key=lambda each: each[0].end)
        while at < len(self._in_text) and (span := self._in_text[at][0]).start < place.end:
            yield span.start - place.start, self._in_text[at][1]
            at += 1


@dataclass(frozen=True, slots=True, eq=False)
class Volume:
    """One source, whose tables and passages are numbered on from those of the sources before it."""

    holding: Holding
    layout: Layout
    first_table: int
    first_passage: int

    @property
    def content(self) -> Content:
        return self.holding.source.content

    def table(self, number: int) -> Table:
        return self.content.tables[number]


def volumes(holdings: Sequence[Holding]) -> list[Volume]:
    found, tables, passages = [], 1, 1
    for holding in holdings:
        layout = holding.source.content.derive(Layout)
        found.append(Volume(holding, layout, tables, passages))
        tables, passages = tables + len(holding.source.content.tables), passages + len(layout.passages)
    return found
