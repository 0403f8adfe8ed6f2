"""Cuts from a source the little that a reviewer needs: rows around cited cells, and passages in their context."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gateway.domain.claim import Evidence
from gateway.domain.content import Cell, Content, Table, cell_text
from gateway.domain.locator import CellAt, JsonPointer, OnPage, Span
from gateway.rendering import place, shorten
from gateway.storage.evidence_format import BoxMark, CellMark, Exhibit, Grid, Passage, Role, Run

NEIGHBOURS = 2
ALL_COLUMNS_UP_TO = 8
LABEL_COLUMNS = 2
CELL_LENGTH = 300
CONTEXT_LENGTH = 280


class Stretch(NamedTuple):
    """Cited text, and the page or string that its context may not leave."""

    start: int
    end: int
    within: tuple[int, int]
    role: Role


def exhibit(source_index: int, cited: Sequence[Evidence]) -> Exhibit:
    """The excerpts for one claim's evidence in one source."""
    content = cited[0].source.content
    cells: dict[int, list[CellMark]] = defaultdict(list)
    boxes: dict[int, list[BoxMark]] = defaultdict(list)
    stretches: list[Stretch] = []
    for evidence in cited:
        locator, role = evidence.locator, evidence.role
        if isinstance(locator, OnPage) and content.pdf:
            boxes[locator.page] += [
                {"x0": box.x0, "top": box.top, "x1": box.x1, "bottom": box.bottom, "role": role}
                for box in locator.boxes
            ]
        if cell := locator if isinstance(locator, CellAt) else evidence.cell:
            cells[cell.table].append({"row": cell.row + 1, "column": cell.column + 1, "role": role})
        elif stretch := _stretch(content, evidence):
            stretches.append(stretch)
    return {
        "source": source_index,
        "quotes": [{"text": each.quote, "place": place(each), "role": each.role} for each in cited],
        "grids": [_grid(content.tables[table], marks, cited) for table, marks in cells.items()],
        "passages": [_passage(content.text, group) for group in _nearby(stretches)],
        "pages": [{"number": page, "boxes": marks} for page, marks in sorted(boxes.items())],
    }


def _grid(table: Table, marks: list[CellMark], cited: Sequence[Evidence]) -> Grid:
    height = len(table.rows)
    rows = sorted(_around((mark["row"] - 1 for mark in marks), table.body, height))
    width = max(len(table.rows[row]) for row in rows)
    columns: Sequence[int] = range(width)
    if width > ALL_COLUMNS_UP_TO:
        near = _around((mark["column"] - 1 for mark in marks), 0, width)
        columns = sorted(near | _naming_columns(table, marks, cited))
    return {
        "title": shorten(table.title, CELL_LENGTH),
        "sheet": table.sheet,
        "columns": [
            {"number": column + 1, "label": label}
            for column, label in zip(columns, _texts(table.labels, columns), strict=True)
        ],
        "rows": [{"number": row + 1, "cells": _texts(table.rows[row], columns)} for row in rows],
        "marks": marks,
        "whole": len(rows) >= height - table.body and len(columns) == width,
    }


def _around(indexes: Iterable[int], first: int, stop: int) -> set[int]:
    near: set[int] = set()
    for index in indexes:
        near.add(index)
        near.update(range(max(first, index - NEIGHBOURS), min(stop, index + NEIGHBOURS + 1)))
    return near


def _naming_columns(table: Table, marks: list[CellMark], cited: Sequence[Evidence]) -> set[int]:
    """The columns that say which row is which: the first ones, and any whose cell is in a cited row's label."""
    labels = " ".join(evidence.row_label for evidence in cited)
    cells = enumerate(table.rows[marks[0]["row"] - 1])
    named = {column for column, cell in cells if isinstance(cell, str) and len(cell) > 1 and cell in labels}
    return named.union(range(LABEL_COLUMNS))


def _texts(cells: Sequence[Cell], columns: Sequence[int]) -> list[str]:
    texts = [cell_text(cells[column]) if column < len(cells) else "" for column in columns]
    return [text if len(text) <= CELL_LENGTH else shorten(text, CELL_LENGTH) for text in texts]


def _stretch(content: Content, evidence: Evidence) -> Stretch | None:
    length = len(content.text)
    match evidence.locator:
        case Span(start, end):
            return Stretch(start, end, (0, length), evidence.role)
        case OnPage(page, start, end):
            edges = (*content.pages, length)
            return Stretch(start, end, (edges[page - 1], edges[page]), evidence.role)
        case JsonPointer(pointer):
            stops = [start for start, _ in content.strings[1:]] + [length]
            for (first, name), stop in zip(content.strings, stops, strict=False):
                if name == pointer and (start := content.text.find(evidence.quote, first, stop)) >= 0:
                    return Stretch(start, start + len(evidence.quote), (first, stop), evidence.role)
    return None


def _nearby(stretches: list[Stretch]) -> Iterator[list[Stretch]]:
    """Groups of stretches whose contexts would overlap."""
    group: list[Stretch] = []
    for stretch in sorted(stretches):
        if group and (stretch.within != group[-1].within or stretch.start - group[-1].end > 2 * CONTEXT_LENGTH):
            yield group
            group = []
        group.append(stretch)
    if group:
        yield group


def _passage(text: str, group: list[Stretch]) -> Passage:
    first, stop = group[0].within
    position = group[0].start
    before = text[max(first, position - CONTEXT_LENGTH) : position]
    if position - CONTEXT_LENGTH > first:
        before = "… " + re.sub(r"^\S{0,40}\s+", "", before)
    runs: list[Run] = [{"text": before.lstrip(), "role": None}]
    for stretch in group:
        start, end = max(position, stretch.start), max(position, stretch.end)
        runs += [{"text": text[position:start], "role": None}, {"text": text[start:end], "role": stretch.role}]
        position = end
    after = text[position : min(stop, position + CONTEXT_LENGTH)]
    if position + CONTEXT_LENGTH < stop:
        after = re.sub(r"\s+\S{0,40}\Z", "", after) + " …"
    runs.append({"text": after.rstrip(), "role": None})
    return {"runs": [run for run in runs if run["text"]]}
