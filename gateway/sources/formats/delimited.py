"""CSV and TSV, with whichever separator they were saved with."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.formats.notation import settle
from gateway.sources.formats.sheets import tables_in

# In order of preference: a comma is the likeliest to stand inside a value.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[ \t,;]*(?:\r\n?|\n)', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*+"')
_SAMPLE_CHARACTERS = 64_000

csv.field_size_limit(limits.CHARACTERS)


def read_delimited(text: str, digest: str) -> Content:
    declared = _DECLARED.match(text)
    separator = declared[1] if declared and declared[1] in _SEPARATORS else _separator(text)
    if text.count(separator) + text.count("\n") > limits.CELLS:
        bare = _QUOTED.sub("", text)
        limits.check_count(bare.count(separator) + bare.count("\n"), limits.CELLS, "cells")
    rows: list[tuple[str, ...]] = []
    cells = 0
    try:
        for row in _rows(text, separator):
            rows.append(tuple(row))
            cells += len(row) or 1
            limits.check_cells(cells)
    except csv.Error as error:
        raise Unreadable(f"row {len(rows) + 1} is not valid CSV ({error})") from None
    if declared:
        rows[0] = ()
    tables, notes = settle(tables_in(rows), semicolons=separator == ";")
    return Content(digest, tables=tables, notes=(*notes, *_misfits(rows, tables[0].body if len(tables) == 1 else 0)))


def is_delimited(text: str) -> bool:
    """Whether text that came without a type is a table: nearly all of its lines have as many short fields."""
    rows = _sample(text, _separator(text))
    fields = [field for row in rows for field in row]
    if len(rows) < 2 or text.lstrip().startswith(("|", "#")) or any(set(row[0]) == {"-"} for row in rows[:3]):
        return False
    wordy = sum(len(field.split()) > 5 or field.rstrip().endswith(".") for field in fields)
    return _agreement(rows) >= max(2, 0.7 * len(rows)) and wordy < 0.25 * len(fields)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _sample(text: str, separator: str) -> list[list[str]]:
    return list(islice(filter(None, _rows(text[:_SAMPLE_CHARACTERS], separator)), 100))


def _separator(text: str) -> str:
    # csv.Sniffer takes decimal commas for separators, and gives up on a title above the header.
    scores = {separator: _agreement(_sample(text, separator)) for separator in _SEPARATORS}
    best = max(scores.values())
    return next(separator for separator in _SEPARATORS if scores[separator] >= 0.8 * best) if best else ","


def _agreement(rows: list[list[str]]) -> int:
    """How many rows have the commonest number of fields, other than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _misfits(rows: list[tuple[str, ...]], body: int) -> Iterator[str]:
    if not body:
        return
    width = max(map(len, rows[:body]))
    for number, row in enumerate(rows[body:], body + 1):
        if len(row) > width and any(field.strip() for field in row[width:]):
            yield (
                f"Row {number} has {len(row)} fields and the header has {width}, so its values may be under the wrong "
                "columns. Put quotes round values that hold the separator."
            )
            return
    if any(field.count("\n") > 1 and field.endswith("\n") for field in rows[-1]):
        yield f"A quote that opens in row {len(rows)} is never closed, so the rows below it were read as one value."
