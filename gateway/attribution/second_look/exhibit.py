"""The parts of the sources that the model is shown, in their own order, and what each address there stands for."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain

from gateway.attribution.second_look.addresses import Number, Volume
from gateway.attribution.second_look.masking import unmarked
from gateway.domain.content import cell_text
from gateway.domain.locator import CellAt, Span, column_letters
from gateway.domain.source import Source

_LONGEST_CELL = 1500
_LONGEST_TITLE = 400
_CELL = re.compile(r"T(\d+)\.[A-Z]+(\d+)")
# Without these, a cell holds no sentence and nothing to escape.
_WORDED = re.compile(r"[\s{}|]")
_letters = cache(column_letters)


@dataclass(frozen=True)
class Line:
    """A row of a table or, without one, a passage."""

    volume: Volume
    table: int | None
    index: int

    @property
    def position(self) -> tuple[int, int, int]:
        if self.table is None:
            return self.volume.layout.passages[self.index].start, -1, 0
        extent = self.volume.table(self.table).extent
        return extent.start if extent else len(self.volume.content.text), self.table, self.index

    @property
    def size(self) -> int:
        """About how many characters it takes to show."""
        if self.table is None:
            span = self.volume.layout.passages[self.index]
            return span.end - span.start + 10
        return 6 + sum(map(len, self.texts)) + 5 * (len(self.texts) - self.texts.count(""))

    @cached_property
    def texts(self) -> Sequence[str]:
        """A row's cells."""
        assert self.table is not None
        return [cell_text(cell)[:_LONGEST_CELL] for cell in self.volume.table(self.table).rows[self.index]]


@dataclass(frozen=True, slots=True)
class Spot:
    """What an address stands for."""

    volume: Volume
    place: CellAt | Span
    number: Number | None = None


class Spots(Mapping[str, Spot]):
    """By address, in capitals. What was not shown has none.

    A reply names a few of thousands of cells, so a row without words is entered whole, and its cells found on demand.
    """

    def __init__(self) -> None:
        self.named: dict[str, Spot] = {}
        # By the numbers of the table and the row in an address.
        self.rows: dict[tuple[str, str], tuple[Volume, int, int]] = {}

    def __getitem__(self, address: str) -> Spot:
        if (found := _CELL.fullmatch(address)) and (row := self.rows.get((found[1], found[2]))):
            return dict(_cells(*row))[address]
        return self.named[address]

    def __iter__(self) -> Iterator[str]:
        return chain(self.named, (address for row in self.rows.values() for address, _ in _cells(*row)))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def in_rows(self, rows: Set[tuple[Source | None, int, int]]) -> Iterator[str]:
        """The addresses in these rows, each given by its source, table and index."""
        plain = (_cells(*row) for row in self.rows.values() if (row[0].holding.source, *row[1:]) in rows)
        for address, spot in chain(self.named.items(), *plain):
            if isinstance(at := spot.place, CellAt) and (spot.volume.holding.source, at.table, at.row) in rows:
                yield address


def _cells(volume: Volume, table: int, row: int) -> Iterator[tuple[str, Spot]]:
    for column, cell in enumerate(volume.table(table).rows[row]):
        if cell_text(cell)[:_LONGEST_CELL].strip():
            address = f"T{volume.first_table + table}.{_letters(column)}{row + 1}"
            yield address, Spot(volume, CellAt(table, row, column))


class Exhibit:
    def __init__(self, volumes: Sequence[Volume], lines: Iterable[Line]) -> None:
        self.spots = Spots()
        ordered = sorted(lines, key=lambda line: line.position)
        self.text = "\n\n".join(
            "\n".join(self._source(volume, [line for line in ordered if line.volume is volume])) for volume in volumes
        )

    def _source(self, volume: Volume, lines: Sequence[Line]) -> Iterator[str]:
        origin, content = volume.holding.source.origin, volume.content
        params = json.dumps(dict(origin.params), ensure_ascii=False, default=str)[1:-1]
        about = (origin.name, origin.filename, origin.description, params)
        yield "Source: " + "; ".join(_flat(each[:_LONGEST_TITLE]) for each in about if each)
        page, last = 0, None
        for line in lines:
            if content.pages and page != (page := content.page_at(line.position[0])):
                yield f"Page {page}"
            if line.table is not None and (last is None or last.table != line.table):
                yield from _head(volume, line.table)
            elif last and last.table == line.table and last.index + 1 < line.index:
                yield "..."
            if text := self._passage(line) if line.table is None else self._row(line, line.table):
                yield text
            last = line

    def _passage(self, line: Line) -> str:
        volume, span = line.volume, line.volume.layout.passages[line.index]
        address = f"P{volume.first_passage + line.index}"
        return f"{address}: {self._entered(address, Spot(volume, span), volume.content.text[span.start : span.end])}"

    def _row(self, line: Line, table: int) -> str:
        volume, row = line.volume, line.index
        texts = list(line.texts)
        if _WORDED.search("".join(texts)):
            for address, spot in _cells(volume, table, row):
                assert isinstance(spot.place, CellAt)
                texts[spot.place.column] = self._entered(address, spot, texts[spot.place.column])
        else:
            self.spots.rows[str(volume.first_table + table), str(row + 1)] = volume, table, row
        return " | ".join([f"{_letters(column)}{row + 1}={text}" for column, text in enumerate(texts) if text.strip()])

    def _entered(self, address: str, spot: Spot, text: str) -> str:
        """The text, with a letter after each number that stands within words."""
        self.spots.named[address] = spot
        pieces, at = [], 0
        for number in spot.volume.layout.numbers(spot.place):
            if at < number.end <= len(text):
                self.spots.named[address + number.letter.upper()] = Spot(spot.volume, spot.place, number)
                pieces += [unmarked(text[at : number.end]), f"{{{number.letter}}}"]
                at = number.end
        return " ".join("".join([*pieces, unmarked(text[at:])]).replace("|", "/").split())


def _head(volume: Volume, number: int) -> Iterator[str]:
    table = volume.table(number)
    titles = (table.sheet, "hidden sheet" * table.hidden, table.title[-_LONGEST_TITLE:])
    yield " ".join(
        [f"Table T{volume.first_table + number}, {len(table.rows)} rows.", *map(_flat, filter(None, titles))]
    )
    if table.keys:
        yield "Columns: " + " | ".join(f"{column_letters(at)}={_flat(key[:80])}" for at, key in enumerate(table.keys))


def _flat(text: str) -> str:
    return " ".join(unmarked(text).split())
