"""What a file or a result says, whatever its format was and whoever supplied it."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar, cast

from gateway.domain.locator import Box, CellAt, JsonPointer, Locator, OnPage, Span, by_line

Cell = str | int | float | bool | None
T = TypeVar("T")
_ABSENT = object()


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """A rectangle of cells, as saved: text files give strings, JSON and workbooks give numbers too.

    Records have `keys`, and their `rows` hold data alone. A grid has no keys, and its `rows` include its title,
    header and empty rows. Dates that a workbook holds as dates are ISO strings.
    """

    rows: Sequence[Sequence[Cell]]
    keys: tuple[str, ...] | None = None
    # One label for each column: the keys, or a grid's header rows joined from the top down.
    labels: tuple[str, ...] = ()
    # The index of the first row below the title and header rows.
    body: int = 0
    # What stands above the header, inside the grid or before it: caption, heading, scale line.
    title: str = ""
    sheet: str | None = None
    # Whether the sheet is one that a spreadsheet does not show.
    hidden: bool = False
    decimal_comma: bool = False
    # Whether 01/02/2024 is the first of February; None where the table does not settle it.
    day_first: bool | None = None
    # For a table set within running text (PDF, Markdown): its extent, and each cell's (start, end), in `Content.text`.
    extent: Span | None = None
    spans: Sequence[Sequence[tuple[int, int] | None]] | None = None
    # For a table found within nested JSON: each cell's JSON Pointer, or "" where its row and column will do.
    pointers: Sequence[Sequence[str]] | None = None
    # For the figures that a filing tags: where each row's is printed. Such a table only repeats, and is not shown.
    printed: Sequence[CellAt | Span] | None = None
    # For a table that stands between paragraphs (DOCX, HTML): the last code point of `Content.text` before it.
    follows: int = -1

    @property
    def start(self) -> int:
        """Where it stands in `Content.text`; -1 if nowhere."""
        return self.extent.start if self.extent else self.follows


@dataclass(frozen=True, slots=True, eq=False)
class Content:
    """Running text and tables. One object serves every request that brings the same bytes."""

    # SHA-256 of what was supplied, in hex.
    digest: str
    text: str = ""
    tables: tuple[Table, ...] = ()
    # For a PDF: where each page starts in `text`, and the file, from which boxes and pictures are made.
    pages: tuple[int, ...] = ()
    pdf: bytes | None = field(default=None, repr=False)
    # Whether the pages are a presentation's slides, of which there is no picture.
    slides: bool = False
    # For each page that was read by OCR: its words' spans in `text`, in order, with their boxes.
    scans: Mapping[int, Sequence[tuple[int, int, Box]]] = field(default_factory=dict, repr=False)
    # For nested JSON: where each long string starts in `text`, with its JSON Pointer, in order.
    strings: tuple[tuple[int, str], ...] = ()
    # What the user should know about the reading, such as pages that are scans.
    notes: tuple[str, ...] = ()
    # Whether `text` writes 1.234,5. Each table says so for its own cells.
    decimal_comma: bool = False
    # What a filing's data says of the filer's calendar, such as "Q2 fiscal 2025 ended 2025-03-29".
    fiscal_period: str = ""
    _derived: dict[Callable[..., Any], Any] = field(default_factory=dict, init=False, repr=False)
    _building: dict[Callable[..., Any], Lock] = field(default_factory=dict, init=False, repr=False)

    def derive(self, build: Callable[["Content"], T]) -> T:
        """`build(self)`, kept for as long as this content is. `build` is a module-level function or class.

        Threads that ask at once wait for the first.
        """
        derived = self._derived.get(build, _ABSENT)
        if derived is _ABSENT:
            with self._building.setdefault(build, Lock()):
                if (derived := self._derived.get(build, _ABSENT)) is _ABSENT:
                    derived = self._derived[build] = build(self)
            self._building.pop(build, None)
        return cast(T, derived)

    def forget(self) -> list[object]:
        """Lets go of what has been derived, and returns it. Some of that refers back to this content."""
        derived = list(self._derived.values())
        self._derived.clear()
        return derived

    def page_at(self, offset: int) -> int:
        return bisect_right(self.pages, offset)

    def page_name(self, page: int) -> str:
        return f"slide {page}" if self.slides else f"page {page}" + " (read by OCR)" * (page in self.scans)

    def locate_span(self, start: int, end: int) -> Locator:
        if self.pages:
            page = self.page_at(start)
            words = (box for first, last, box in self.scans.get(page, ()) if first < end and start < last)
            return OnPage(page, start, end, by_line(words))
        if self.strings:
            return JsonPointer(self.strings[bisect_right(self.strings, start, key=lambda entry: entry[0]) - 1][1])
        return Span(start, end)

    def printed_at(self, place: Locator) -> str:
        if isinstance(place, CellAt):
            return cell_text(self.tables[place.table].rows[place.row][place.column])
        return self.text[place.start : place.end] if isinstance(place, Span) else ""

    def locate_cell(self, table: int, row: int, column: int) -> Locator:
        holder = self.tables[table]
        if holder.printed is not None:
            return holder.printed[row]
        if holder.pointers is not None and (pointer := holder.pointers[row][column]):
            return JsonPointer(pointer)
        if holder.spans is not None and (span := holder.spans[row][column]):
            return self.locate_span(*span)
        return CellAt(table, row, column)


def cell_text(cell: Cell) -> str:
    """A cell as it is quoted: 412537000.0 is 412537000, and an empty cell is ''."""
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None else str(cell)
