"""Which lines of the sources the model is shown: all of them if they fit.

Otherwise each doubt in turn brings a place that its words pick and a place that holds its value, while there is room.
Nothing tells the two kinds apart, and a line always comes with its neighbours.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding
from gateway.attribution.figures.places import places
from gateway.attribution.figures.search import Search
from gateway.attribution.prose.passages import Passages
from gateway.attribution.prose.terms import terms
from gateway.attribution.second_look.addresses import Volume
from gateway.attribution.second_look.doubts import Entry
from gateway.attribution.second_look.exhibit import Line
from gateway.domain.locator import CellAt, Span
from gateway.language.arithmetic import operands

T = TypeVar("T")
# Lines that are shown together or not at all.
Piece = list[Line]

_WHOLE_TABLE_ROWS = 70
_PICKED_ROWS = 24
_PLACES, _PASSAGES = 4, 6
_OPENING_PASSAGES = 8
_HEADING, _HEADING_REACH = 90, 25
# What the head of a table takes.
_HEAD = 250


def choose(volumes: Sequence[Volume], entries: Sequence[Entry], search: Search, question: str, room: int) -> set[Line]:
    """`room` is in characters."""
    if (everything := _within(chain(*map(_lines, volumes)), room)) is not None:
        return everything
    finder = _Finder(volumes, search, question)
    small = (_within(_lines(volume), room // (2 * len(volumes))) for volume in volumes)
    offers = [finder.for_figure(blank.finding) for entry in entries for blank in entry.asked]
    offers += [finder.for_words(entry) for entry in entries if entry.asks_words or entry.asked]
    offers += [finder.beside(entries), finder.statements()]
    chosen: set[Line] = set()
    tables: set[tuple[Volume, int | None]] = set()
    for piece in chain(map(list, filter(None, small)), map(_opening, volumes), _in_turn(*offers)):
        new = set(piece) - chosen
        heads = {(line.volume, line.table) for line in new} - tables
        if (size := sum(line.size for line in new) + _HEAD * len(heads)) <= room:
            chosen, tables, room = chosen | new, tables | heads, room - size
    return chosen


class _Finder:
    def __init__(self, volumes: Sequence[Volume], search: Search, question: str) -> None:
        self._volumes = {volume.holding.source: volume for volume in volumes}
        self._search, self._question = search, question

    def for_figure(self, finding: Finding) -> Iterator[Piece]:
        query = finding.query
        holding = sorted(places(self._search, query.as_printed()), key=lambda place: -place.shared)
        values = [*filter(None, [finding.expr]), *finding.candidates, *(place.expr for place in holding[:_PLACES])]
        return _in_turn(self._picked(query), chain(*map(self._around, values)), self._operands(query))

    def for_words(self, entry: Entry) -> Iterator[Piece]:
        statement = entry.judgement.statement
        own = terms(" ".join((statement.plain, *statement.header, *statement.row[:1], *statement.lead_ins[-1:])))
        wide = [*own, *terms(" ".join((self._question, *statement.headings[-1:])))]
        return _in_turn(*(_worded(volume, set(wanted)) for volume in self._volumes.values() for wanted in (own, wide)))

    def beside(self, entries: Sequence[Entry]) -> Iterator[Piece]:
        """A figure is often worked out from those around it."""
        for finding in (each for entry in entries for each in entry.judgement.findings):
            yield from self._around(finding.expr) if finding.expr else ()

    def statements(self) -> Iterator[Piece]:
        for volume in self._volumes.values():
            grids = (grid for grid in volume.layout.grids.values() if grid.title.is_statement)
            yield from (_rows(volume, grid.number, ()) for grid in islice(grids, _PLACES + 1))

    def _picked(self, query: Query) -> Iterator[Piece]:
        level = query.without_moves()
        for series in islice(self._search.series(level), 1):
            yield from self._around(series.value)
        large = [
            self._search.pick(volume.holding, grid, level)
            for volume in self._volumes.values()
            for grid in list(volume.layout.grids.values())[:_PLACES]
            if len(grid.rows) > _WHOLE_TABLE_ROWS
        ]
        for cells in (*self._search.tables(level)[:_PLACES], *large):
            spans = [cells.at(query).rows, cells.at(query, query.since).rows, cells.rows]
            ends = [row for rows in spans for row in (rows if len(rows) <= _PICKED_ROWS else (*rows[:3], *rows[-3:]))]
            yield _rows(self._volumes[cells.holding.source], cells.grid.number, ends)

    def _operands(self, query: Query) -> Iterator[Piece]:
        """The writer's formula is not shown, but the places of its numbers are among those that are."""
        for amount in (
            operands(query.formula)[: 2 * _PLACES] if query.formula and not isinstance(query.formula, str) else ()
        ):
            for volume in self._volumes.values() if amount.digits > 2 else ():
                for grid, row, _ in volume.holding.document.cells_holding([(amount.size, amount.size)])[:1]:
                    yield _rows(volume, grid.number, [row])

    def _around(self, expr: Expr) -> Iterator[Piece]:
        for leaf in expr.leaves():
            if leaf.fact and leaf.source in self._volumes:
                yield _piece(self._volumes[leaf.source], leaf.fact.place)


def _worded(volume: Volume, wanted: set[str]) -> Iterator[Piece]:
    index = volume.content.derive(Passages)
    for passage in map(index.all.__getitem__, index.search(wanted, _PASSAGES)):
        is_text = passage.table is None
        yield _piece(
            volume, Span(passage.start, passage.end) if is_text else CellAt(passage.table or 0, passage.start, 0)
        )


def _piece(volume: Volume, place: CellAt | Span) -> Piece:
    if isinstance(place, CellAt):
        return _rows(volume, place.table, [place.row])
    layout, text = volume.layout, volume.content.text
    at = volume.content.derive(Passages).at(place.start)
    if (table := layout.table_at(at)) is not None:
        return _rows(volume, table, ())
    above = ((each, layout.passages[each]) for each in range(at - 1, max(at - _HEADING_REACH, -1), -1))
    headings = (each for each, span in above if span.end - span.start < _HEADING and text[span.end - 1].isalpha())
    return _passages(volume, [*islice(headings, 2), *range(at - 2, at + 2)])


def _rows(volume: Volume, number: int, rows: Iterable[int]) -> Piece:
    """A short table whole. Of a long one its head, its ends, and these rows with their neighbours."""
    table = volume.table(number)
    count = len(table.rows)
    near = (*range(table.body + 2), count - 2, count - 1, *(row + step for row in rows for step in (-1, 0, 1)))
    return [
        Line(volume, number, row) for row in (range(count) if count <= _WHOLE_TABLE_ROWS else near) if 0 <= row < count
    ]


def _passages(volume: Volume, indexes: Iterable[int]) -> Piece:
    layout = volume.layout
    return [Line(volume, None, at) for at in indexes if 0 <= at < len(layout.passages) and layout.table_at(at) is None]


def _opening(volume: Volume) -> Piece:
    return _passages(volume, range(_OPENING_PASSAGES))


def _lines(volume: Volume) -> Iterator[Line]:
    layout = volume.layout
    yield from (Line(volume, None, at) for at in range(len(layout.passages)) if layout.table_at(at) is None)
    yield from (Line(volume, table, row) for table in layout.tables for row in range(len(volume.table(table).rows)))


def _within(lines: Iterable[Line], room: int) -> set[Line] | None:
    found = set()
    for line in lines:
        if (room := room - line.size) < 0:
            return None
        found.add(line)
    return found


def _in_turn(*offers: Iterable[T]) -> Iterator[T]:
    return (each for turn in zip_longest(*offers) for each in turn if each is not None)
