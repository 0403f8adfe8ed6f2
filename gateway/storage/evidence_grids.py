"""The part of a table that is kept: the cited cells, their neighbours, and every label that says which they are."""

import re
from collections.abc import Iterable, Sequence

from gateway.domain.claim import Evidence
from gateway.domain.content import Cell, Table, cell_text
from gateway.domain.locator import CellAt
from gateway.rendering import shorten
from gateway.storage.evidence_format import Grid

NEIGHBOURS = 2
ALL_COLUMNS_UP_TO = 8
LABEL_COLUMNS = 2
MOST_LABELS = 4
LABEL_LENGTH = 60
CELL_LENGTH = 300
CITED_LENGTH = 2000
# How far above a row its section's heading is looked for.
SECTION_ROWS = 200

_PERIOD = re.compile(r"(?:^|[\W_])(?:year|fy|quarter|qtr|month|week|date|period)(?:$|[\W_])", re.IGNORECASE)
_YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d(?:[-/]\S+)?")
_WORD = re.compile(r"[^\W\d]{2}|[QH]\d")


def grid(table: Table, cited: Sequence[tuple[CellAt, Evidence]]) -> Grid:
    rows = _rows(table, cited)
    width = max(len(table.rows[row]) for row in rows)
    columns: Sequence[int] = range(width)
    if width > ALL_COLUMNS_UP_TO:
        naming = (column for at, evidence in cited for column in _naming_columns(table, at, evidence.row_label))
        columns = sorted({*_around((at.column for at, _ in cited), 0, width), *naming})
    quotes = {(at.row, at.column): evidence.quote for at, evidence in cited}
    return {
        "title": shorten(table.title, CELL_LENGTH),
        "sheet": table.sheet,
        "columns": [{"number": column + 1, "label": _cut(_text(table.labels, column))} for column in columns],
        "rows": [
            {
                "number": row + 1,
                "cells": [_cut(_text(table.rows[row], column), quotes.get((row, column))) for column in columns],
            }
            for row in rows
        ],
        "marks": [{"row": at.row + 1, "column": at.column + 1, "role": evidence.role} for at, evidence in cited],
        "whole": len(rows) >= len(table.rows) - table.body and len(columns) == width,
    }


def _rows(table: Table, cited: Sequence[tuple[CellAt, Evidence]]) -> list[int]:
    rows = _around((at.row for at, _ in cited), table.body, len(table.rows))
    for at, evidence in cited:
        above = range(at.row - 1, max(table.body, at.row - SECTION_ROWS) - 1, -1)
        headings = [] if table.keys else [(row, heading) for row in above if (heading := _heading(table.rows[row]))]
        rows.update(row for row, _ in headings[:1])
        # An outer section's heading, at its nearest.
        rows.update({heading: row for row, heading in reversed(headings) if heading in evidence.row_label}.values())
        # A label that is written once for a group of rows.
        if not _text(table.rows[at.row], 0).strip():
            rows.update([row for row in above if _text(table.rows[row], 0).strip()][:1])
    return sorted(rows)


def _heading(row: Sequence[Cell]) -> str:
    """The words of a row that has nothing else, without a closing colon. A merged cell repeats them."""
    texts = filter(None, map(str.strip, map(cell_text, row)))
    text = next(texts, "")
    is_alone = len(row) > 1 and all(other == text for other in texts)
    return text.rstrip(":") if is_alone and _is_label(text, CELL_LENGTH) else ""


def _around(indexes: Iterable[int], first: int, stop: int) -> set[int]:
    near: set[int] = set()
    for index in indexes:
        near.add(index)
        near.update(range(max(first, index - NEIGHBOURS), min(stop, index + NEIGHBOURS + 1)))
    return near


def _naming_columns(table: Table, at: CellAt, row_label: str) -> list[int]:
    """The first columns, the first few with a name or a period in this row, and any that the row's label has."""
    texts = dict(enumerate(cell_text(cell).strip() for cell in table.rows[at.row]))
    periods = [
        column
        for column, text in texts.items()
        if _PERIOD.search(_text(table.labels, column)) and (len(text) <= 2 or _YEAR_OR_DATE.fullmatch(text))
    ]
    names = [column for column, text in texts.items() if _is_label(text, LABEL_LENGTH)]
    labelled = [
        column
        for column, text in texts.items()
        if text and text in row_label and re.search(rf"(?<![\w-]){re.escape(text)}(?![\w-])", row_label)
    ]
    return [*range(LABEL_COLUMNS), *periods[:MOST_LABELS], *names[:MOST_LABELS], *labelled]


def _is_label(text: str, longest: int) -> bool:
    return len(text) <= longest and bool(_WORD.search(text) or _YEAR_OR_DATE.fullmatch(text))


def _text(cells: Sequence[Cell], column: int) -> str:
    return cell_text(cells[column]) if column < len(cells) else ""


def _cut(text: str, quote: str | None = None) -> str:
    """A long cell from its start or, if it is cited, around the cited words."""
    if len(text) <= CELL_LENGTH:
        return text
    if quote is None:
        return shorten(text, CELL_LENGTH)
    start = max(text.find(quote) - CELL_LENGTH // 2, 0)
    return ("… " if start else "") + shorten(text[start:], min(len(quote) + CELL_LENGTH, CITED_LENGTH))
