"""The statements and other tables of figures on a page, found by where their figures stand.

A figure under the wrong heading would be vouched for wrongly. So a table without headings, and a row whose figures
do not fall into the columns, are left as running text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from gateway.domain.content import Table
from gateway.domain.locator import Span
from gateway.sources.formats.notation import SCALE, scale_line
from gateway.sources.formats.pdf.content import headed
from gateway.sources.formats.pdf.headings import NOTES, Column, headings, title_of
from gateway.sources.formats.pdf.lines import Line, Phrase, run_on
from gateway.sources.formats.pdf.panels import Panel

_LABEL_LINES = 4
_MOST_COLUMNS = 40
# In points: further than a column is wide.
_FAR = 100
_UNFINISHED = re.compile(r"(?:[,;&]|\w-|\b(?:and|or|of|to|for|from|in|on|by|with|before|the))$|\([^)]*$", re.IGNORECASE)
# A heading further than this from the figures in the text is drawn out of order, and is no part of their extent.
_NEAR = 800


def tables(panels: Sequence[Panel]) -> list[Table]:
    """The first has no labels if it may go on from the page before."""
    found: list[Table] = []
    for panel in panels:
        for table in _tables(panel):
            extent = table.extent
            assert extent
            others = (each.extent for each in found if each.extent)
            is_apart = all(each.end <= extent.start or extent.end <= each.start for each in others)
            if is_apart and (table.labels or panel is panels[0]):
                found.append(table)
    return found


def _tables(panel: Panel) -> Iterator[Table]:
    every = panel.lines
    previous: Table | None = None
    before: list[Column] = []
    done = 0
    for first, last in _blocks(every):
        columns = _columns(every[first:last])
        if not 0 < len(columns) <= _MOST_COLUMNS:
            continue
        if head := headings(every[done:first], columns):
            header = every[done + head.lines.start : done + head.lines.stop]
            table = _table(every[done + head.lines.stop : last], columns, header)
            # Only a caption parts it from what stands above, so the title or scale given there holds for it too.
            shared = ""
            if head.lines.start < 3 and not done:
                shared = title_of(panel.above or ())
            elif head.lines.start < 3 and previous and _line_up(columns, before) and not SCALE.search(head.title):
                shared = "" if "%" in str(table.rows[-1]) else scale_line(previous.title)
            previous = headed(table, ("", *head.labels), f"{shared}\n{head.title}".strip())
            yield _without_notes(previous)
        elif previous and _line_up(columns, before):
            table = _table(every[max(done, first - _LABEL_LINES + 1) : last], columns)
            yield _without_notes(headed(table, previous.labels, previous.title))
        elif not done and first < 2 * _LABEL_LINES:
            yield _table(every[first:last], columns)
        else:
            previous = None
        done, before = last, columns


def _without_notes(table: Table) -> Table:
    """A column of references to the notes holds no amounts."""
    if len(table.labels) < 3 or not NOTES.fullmatch(table.labels[1]):
        return table
    rows, spans = [[row[0], *row[2:]] for row in table.rows], [[row[0], *row[2:]] for row in table.spans or ()]
    return replace(table, rows=rows, spans=spans, labels=("", *table.labels[2:]))


def _blocks(every: Sequence[Line]) -> Iterator[tuple[int, int]]:
    """Runs of lines that end in figures, with the lines of labels between them. A heading or a sentence ends one."""
    first = last = 0
    left = 0.0
    for at, line in enumerate(every):
        if line.values and (line.label or len(line.values) > 1):
            # A line without a label may open with the figure that ends one.
            start = line.values[not line.label and line.values[0].left < left - _FAR].left
            first, left = (first, min(left, start)) if last > first else (at, line.values[0].left)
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
    # A column may hold nothing but dashes.
    for line in block:
        for value in line.values if len(line.values) > len(columns) > 0 else ():
            if len(columns) < len(line.values) and not any(value.left < b and a < value.right for a, b in columns):
                columns.append((value.left, value.right))
    columns.sort()
    # A figure within a long label makes no column: other labels run through where it stands.
    while len(columns) > 1:
        left, right = columns[0]
        labels = (line.label[0] for line in block if line.values and line.label)
        through = sum(label.left < right and left < label.right for label in labels)
        if through <= sum(line.values[0].left < right for line in block if line.values):
            break
        del columns[0]
    return columns


def _line_up(columns: Sequence[Column], others: Sequence[Column]) -> bool:
    return len(columns) == len(others) and all(
        a[0] < b[1] and b[0] < a[1] for a, b in zip(columns, others, strict=True)
    )


def _table(body: Sequence[Line], columns: Sequence[Column], header: Sequence[Line] = ()) -> Table:
    """Its first row is kept for the labels."""
    rows: list[list[Phrase | None]] = [[None] * (len(columns) + 1)]
    steps = sorted(b.values[0].top - a.values[0].top for a, b in pairwise(body) if a.values and b.values)
    step = steps[len(steps) // 4] if len(steps) > 2 else 0
    for line, following in zip(body, [*body[1:], None], strict=True):
        within = [value for value in line.values if value.right <= columns[0][0] and not value.is_nil]
        label, values = _joined([*line.label, *within]), [value for value in line.values if value not in within]
        wrapped = rows[-1][0] if not any(rows[-1][1:]) else None
        if wrapped and (
            not label
            or _goes_on(wrapped, label)
            or (values and _is_wrapped(wrapped, label, following, columns[0][0], step))
        ):
            rows.pop()
            label = _joined([wrapped, label]) if label else wrapped
        elif label and not values and (above := rows[-1][0]) and _hangs_from(above, label, rows[-1]):
            rows[-1][0] = _joined([above, label])
            continue
        if len(rows) == 1 and label and not values and label.left > columns[0][0] and SCALE.search(label.text):
            continue
        if (cells := _placed(values, columns)) is not None:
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
    """It has the span of the first, and ends where the last does."""
    if len(phrases) < 2:
        return phrases[0] if phrases else None
    text, last = reduce(run_on, (phrase.text for phrase in phrases)), phrases[-1]
    return replace(phrases[0], text=text, right=last.right, top=last.top, bottom=last.bottom)


def _goes_on(before: Phrase, label: Phrase) -> bool:
    """Whether the words of a line without figures lead into the next line's."""
    is_lower = label.text.lstrip("(")[:1].islower()
    return not before.text.endswith(":") and (is_lower or bool(_UNFINISHED.search(before.text)))


def _is_wrapped(before: Phrase, label: Phrase, following: Line | None, limit: float, step: float) -> bool:
    """Whether a line without figures is full, or close above the next, and heads no rows that are indented alike.

    `limit` is where the figures begin, and `step` how far apart rows are.
    """
    is_section = following and abs(following.phrases[0].left - label.left) < 1 < label.left - before.left
    if is_section or before.left > limit or ":" in before.text[-6:] or SCALE.search(before.text):
        return False
    return before.right - before.left > 0.85 * (limit - before.left) or 0 < label.top - before.top < 0.85 * step


def _hangs_from(above: Phrase, label: Phrase, row: Sequence[Phrase | None]) -> bool:
    """Whether a line without figures ends the label of the row above, whose figures stand higher."""
    figure = next((cell for cell in row[1:] if cell), None)
    if figure is None or label.text.endswith(":"):
        return False
    is_unfinished = bool(_UNFINISHED.search(above.text)) or label.text[:1].islower()
    return label.top - figure.top < 0.6 * figure.height or (
        is_unfinished and label.top - above.top < 1.5 * label.height
    )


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
