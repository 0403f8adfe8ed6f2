"""The statements and other tables of figures on a page, found by where their figures stand.

A figure under the wrong heading would be vouched for wrongly. So a table without headings, and a row whose figures
do not fall into the columns, are left as running text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.domain.content import Table
from gateway.domain.locator import Span
from gateway.sources.formats.pdf.content import headed
from gateway.sources.formats.pdf.headings import Column, headings
from gateway.sources.formats.pdf.lines import Line, Phrase, lines
from gateway.sources.formats.pdf.page import Page

_LABEL_LINES = 4
_MOST_COLUMNS = 40
_UNFINISHED = re.compile(r"(?:[,;&]|\b(?:and|or|of|to|for|from|in|on|by|with|before|the))$|\([^)]*$", re.IGNORECASE)
# A heading further than this from the figures in the text is drawn out of order, and is no part of their extent.
_NEAR = 800


def tables(page: Page) -> tuple[Table, ...]:
    """The first has no labels if it may go on from the page before."""
    every = [line for line in lines(page) if line.phrases]
    found: list[Table] = []
    before: list[Column] = []
    done = 0
    for first, last in _blocks(every):
        columns = _columns(every[first:last])
        if not 0 < len(columns) <= _MOST_COLUMNS:
            continue
        if head := headings(every[done:first], columns):
            header = every[done + head.lines.start : done + head.lines.stop]
            table = _table(every[done + head.lines.stop : last], columns, header)
            table = headed(table, ("", *head.labels), head.title)
        elif found and _line_up(columns, before):
            table = headed(_table(every[max(done, first - 1) : last], columns), found[-1].labels, found[-1].title)
        else:
            table = _table(every[first:last], columns)
        assert table.extent
        is_apart = all(each.extent and each.extent.end <= table.extent.start for each in found)
        if is_apart and (table.labels or (not done and first < 2 * _LABEL_LINES)):
            found.append(table)
        done, before = last, columns
    return tuple(found)


def _blocks(every: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Runs of lines that end in figures, with the lines of labels between them. A heading or a sentence ends one."""
    first = last = 0
    left = 0.0
    for at, line in enumerate(every):
        if line.values and (line.words or len(line.values) > 1):
            first, left = (first, min(left, line.values[0].left)) if last > first else (at, line.values[0].left)
            last = at + 1
        elif last > first and (at - last >= _LABEL_LINES or (line.phrases[-1].right > left and not line.values)):
            yield first, last
            first = last
    if last > first:
        yield first, last


def _columns(block: Sequence[Line]) -> list[Column]:
    """Figures that stand above each other, in the fullest rows first, so that a stray one joins no two columns."""
    columns: list[Column] = []
    for line in sorted(block, key=lambda line: -len(line.values)):
        for value in line.values:
            met = [at for at, (left, right) in enumerate(columns) if value.left < right and left < value.right]
            if len(met) == 1:
                left, right = columns[met[0]]
                columns[met[0]] = min(left, value.left), max(right, value.right)
            elif not met and not value.is_nil and len(columns) <= _MOST_COLUMNS:
                columns.append((value.left, value.right))
    return sorted(columns)


def _line_up(columns: Sequence[Column], others: Sequence[Column]) -> bool:
    return len(columns) == len(others) and all(
        a[0] < b[1] and b[0] < a[1] for a, b in zip(columns, others, strict=True)
    )


def _table(body: Sequence[Line], columns: Sequence[Column], header: Sequence[Line] = ()) -> Table:
    """Its first row is kept for the labels."""
    rows: list[list[Phrase | None]] = [[None] * (len(columns) + 1)]
    for line in body:
        label = _joined(line.words)
        wrapped = rows[-1][0] if not any(rows[-1][1:]) else None
        if label and wrapped and _goes_on(wrapped.text, label.text):
            rows.pop()
            label = _joined([wrapped, label])
        if (cells := _placed(line.values, columns)) is not None:
            rows.append([label, *cells])
    start = min(phrase.start for line in body for phrase in line.phrases)
    start = min([start, *(each.start for line in header for each in line.phrases if each.start > start - _NEAR)])
    return Table(
        [[cell.text if cell else "" for cell in row] for row in rows],
        body=1,
        extent=Span(start, max(phrase.end for line in body for phrase in line.phrases)),
        spans=[[(cell.start, cell.end) if cell else None for cell in row] for row in rows],
    )


def _joined(phrases: Sequence[Phrase]) -> Phrase | None:
    return replace(phrases[0], text=" ".join(phrase.text for phrase in phrases)) if phrases else None


def _goes_on(before: str, label: str) -> bool:
    return not before.endswith(":") and (label.lstrip("(")[:1].islower() or bool(_UNFINISHED.search(before)))


def _placed(values: Sequence[Phrase], columns: Sequence[Column]) -> list[Phrase | None] | None:
    """None if two figures fall into one column. A dash that falls into none is left out."""
    cells: list[Phrase | None] = [None] * len(columns)
    for value in values:
        met = [at for at, (left, right) in enumerate(columns) if value.left < right and left < value.right]
        if len(met) == 1 and cells[met[0]] is None:
            cells[met[0]] = value
        elif not value.is_nil:
            return None
    return cells
