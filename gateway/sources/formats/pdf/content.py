"""What workers send back about a PDF, and the Content that its pages add up to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Literal

from gateway.domain.content import Content, Table
from gateway.domain.errors import Unreadable
from gateway.domain.locator import Box, Span
from gateway.sources import limits
from gateway.sources.formats import ocr
from gateway.sources.formats.marks import with_marks

Fault = Literal["scanned", "illegible", "damaged"]

_BREAK = "\n\n"
_FOOTER = 150


@dataclass(frozen=True, slots=True)
class PageText:
    text: str
    # Their extents and spans count from the start of the page.
    tables: tuple[Table, ...] = ()
    fault: Fault | None = None
    # For a page that was read by OCR: each word's span and box.
    words: Sequence[tuple[int, int, Box]] = ()


@dataclass(frozen=True, slots=True)
class PageImage:
    png: bytes
    # In points, as the page is displayed.
    width: float
    height: float


def in_order(shares: Sequence[Sequence[PageText]]) -> list[PageText]:
    """`shares` hold the pages as they were dealt out, in turn."""
    return [shares[index % len(shares)][index // len(shares)] for index in range(sum(map(len, shares)))]


def assemble(shares: Sequence[Sequence[PageText]], data: bytes, digest: str) -> Content:
    pages = in_order(shares)
    if not any(page.text.strip() and not page.fault for page in pages):
        fault = next((page.fault for page in pages if page.fault), None)
        raise Unreadable(f"its pages are {_cause(fault)}" if fault else "it has no text")
    starts = list(accumulate((len(page.text) + len(_BREAK) for page in pages), initial=0))
    limits.check_count(starts.pop(), limits.CHARACTERS, "characters")
    tables = tuple(_tables(pages, starts))
    scans = {
        number: [(start + first, start + last, box) for first, last, box in page.words]
        for number, (page, start) in enumerate(zip(pages, starts, strict=True), 1)
        if page.words
    }
    notes = [_note(list(scans), "read by OCR, which can mistake a digit")] if scans else []
    for fault in dict.fromkeys(page.fault for page in pages if page.fault):
        notes.append(_note([number for number, page in enumerate(pages, 1) if page.fault == fault], _cause(fault)))
    text = _BREAK.join(page.text for page in pages)
    return with_marks(Content(digest, text, tables, tuple(starts), data, scans=scans, notes=tuple(notes)))


def _cause(fault: Fault) -> str:
    if fault != "scanned":
        return "damaged" if fault == "damaged" else "scanned, and OCR found no legible text"
    limit = f"only the first {limits.SCANNED_PAGES} scanned pages of a file are read"
    return f"scanned, and {limit if ocr.is_installed() else ocr.MISSING}"


def _note(numbers: Sequence[int], state: str) -> str:
    return f"Page {numbers[0]} is {state}." if len(numbers) == 1 else f"Pages {_ranges(numbers)} are {state}."


def headed(table: Table, labels: tuple[str, ...], title: str) -> Table:
    return replace(table, rows=[labels, *table.rows[1:]], labels=labels, title=title)


def _tables(pages: Sequence[PageText], starts: Sequence[int]) -> Iterator[Table]:
    """A table without headings at the top of a page goes on from one as wide at the foot of the page before."""
    open_table = None
    for page, start in zip(pages, starts, strict=True):
        last = None
        for table in page.tables:
            if table.labels:
                last = table
            elif open_table and len(open_table.labels) == len(table.rows[0]):
                last = headed(table, open_table.labels, open_table.title)
            else:
                continue
            yield _shifted(last, start)
        open_table = last if last and last.extent and len(page.text) - last.extent.end < _FOOTER else None


def _shifted(table: Table, by: int) -> Table:
    spans = [[span and (span[0] + by, span[1] + by) for span in row] for row in table.spans or ()]
    return replace(table, extent=table.extent and Span(table.extent.start + by, table.extent.end + by), spans=spans)


def _ranges(numbers: Sequence[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(named[:12]) + (" and more" if len(named) > 12 else "")
