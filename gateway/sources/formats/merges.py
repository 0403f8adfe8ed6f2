"""Merged cells. A label holds for all that it spans; an amount stays in one cell, so that it is counted once."""

from collections.abc import Sequence
from typing import NamedTuple

from gateway.domain.content import Cell
from gateway.sources.formats.notation import SCALE, is_blank, is_empty, is_figure, is_period


class Merge(NamedTuple):
    """Rows and columns from 0, ends included."""

    top: int
    left: int
    bottom: int
    right: int


def fill_merges(rows: Sequence[list[Cell]], merges: Sequence[Merge]) -> None:
    """Repeats labels in a rectangle of cells: headers over their columns, and group names down their rows."""
    if not merges:
        return
    stub = min(next((at for at, cell in enumerate(row) if not is_empty(cell)), len(row)) for row in rows)
    for top, left, bottom, right in merges:
        label = rows[top][left] if top < len(rows) and left < len(rows[top]) else None
        if is_blank(label) or is_figure(label):
            continue
        # What starts at the left edge is a title or a row's label, and a scale line heads no column of its own.
        if left > stub and (is_period(label) or not SCALE.search(str(label))):
            for column in range(left, min(right + 1, len(rows[top]))):
                rows[top][column] = label
        for row in rows[top + 1 : bottom + 1]:
            if any(map(is_figure, row)):
                row[left] = label
