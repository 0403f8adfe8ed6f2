"""The tables of one sheet or grid, stacked or side by side. Each keeps its cells' rows and columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from gateway.domain.content import Table
from gateway.sources.formats.grid import Row, figure_columns, filled, has_header, rectangle, table_from, words
from gateway.sources.formats.notation import SCALE, is_blank, is_empty, is_figure, is_period, scale_line

_MOST_TABLES = 40
# How many rows show whether tables stand side by side, and how long a table may be to have a header within it.
_SAMPLE_ROWS = 60
_STATEMENT_ROWS = 600


def tables_in(rows: Sequence[Row], *, title: str = "", sheet: str | None = None) -> list[Table]:
    """`title` is what stands before the grid."""
    rows = rectangle(rows)
    if all(is_empty(cell) for row in rows for cell in row):
        return []
    return [replace(table, sheet=sheet) for table in _tables(rows, 0, title, _MOST_TABLES)]


def _tables(rows: Sequence[Row], top: int, title: str, room: int) -> Iterator[Table]:
    empty = (None,) * len(rows[0])
    whole = table_from(rows, top, title)
    starts = _starts(whole, top, room)
    scale = ""
    for start, end in pairwise([*starts, len(rows)]):
        block = rows if len(starts) == 1 else [*[empty] * start, *rows[start:end]]
        table = whole if block is rows else table_from(block, start, title if start == top else _undated(title))
        # A scale line holds for the tables below that have none.
        if scale and not SCALE.search(table.title):
            table = replace(table, title=f"{scale}\n{table.title}".strip())
        scale = scale or scale_line(table.title)
        if room > 1 and (column := _second_stub(table, start)):
            own = table_from(block, start, "").title.splitlines()
            before = "\n".join(line for line in table.title.splitlines() if line not in own)
            yield from _tables([row[:column] for row in block], start, before, room // 2)
            right = [(*empty[:column], *row[column:]) for row in block]
            yield from _tables(
                right, start, "\n".join(filter(None, [before, *_shared(block, start, column)])), room // 2
            )
        else:
            yield table


def _starts(table: Table, top: int, room: int) -> list[int]:
    """A table starts at a header after an empty row, or at one that repeats the last or gives other periods."""
    rows, starts = table.rows, [top]
    is_short = len(rows) - top <= _STATEMENT_ROWS
    for at in range(top, len(rows) - 1) if is_short else (at for at, row in enumerate(rows[:-1]) if is_empty(row[0])):
        if at <= table.body or len(starts) >= room:
            continue
        if all(map(is_empty, rows[at])):
            if not filled(rows[at + 1]) or not has_header(rows, at):
                continue
            start = at
        elif not is_short or (start := _new_header(rows, at, table)) < 0:
            continue
        following = table_from(rows, start, "")
        # A period alone heads a block of rows, under the columns that were named before.
        if _names(following) > 1 or _names(table) < 2 or not any(map(is_period, following.labels)):
            table = following
            starts.append(start)
    return starts


def _new_header(rows: Sequence[Row], at: int, table: Table) -> int:
    """Where the lines above a header at row `at` begin, or -1 if that row is none."""
    row = rows[at]
    if any(is_figure(cell) for cell in row if cell):
        return -1
    stub = next(filter(None, map(filled, rows[table.body : at])), [0])[0]
    heads = {column: words(row[column]) for column in filled(row) if column > stub and not is_blank(row[column])}
    if not heads or not any(map(figure_columns, rows[table.body : at])):
        return -1
    start = at
    while filled(rows[start - 1]) in ([], [stub]):
        start -= 1
    corner, old = words(row[stub]), words(rows[table.body - 1][stub])
    if all(head in table.labels[column] for column, head in heads.items()) and not (corner and len(heads) < 2):
        # The same header with nothing new is that of an export's next page.
        is_header = start < at or corner != old or any(head != table.labels[column] for column, head in heads.items())
    else:
        is_header = any(map(is_period, heads.values())) and (corner in ("", old) or bool(SCALE.search(corner)))
    return start if is_header and has_header(rows, start) else -1


def _names(table: Table) -> int:
    """How many different labels stand above its figures."""
    rows = table.rows[table.body : table.body + 8]
    return len({table.labels[column] for row in rows for column in figure_columns(row)})


def _second_stub(table: Table, start: int) -> int | None:
    """A column of row labels that has figures on both sides, after an empty column or before the same headings."""
    top = table.rows[start : table.body + _SAMPLE_ROWS]
    body = top[table.body - start :]
    figured = [figure_columns(row) for row in body[:12]]
    values = sorted({column for columns in figured for column in columns})
    for before, after in pairwise(values):
        for column in (at for at in range(before + 1, after) if any(row[at] for row in body)):
            names = [
                words(row[column]) for row in body if not is_blank(row[column]) and any(map(is_figure, row[after:]))
            ]
            if len(names) < 2 or len(set(names)) < 0.8 * len(names) or all(len(name) < 3 for name in names):
                continue
            first = min(filled(row)[0] for row in body if filled(row))
            gaps = [at for at in range(first, column) if all(is_empty(row[at]) for row in top)]
            left, right = ({table.labels[at] for at in values if (at > column) == side} for side in (False, True))
            if (gaps and gaps == list(range(gaps[0], column))) or (left == right and "" not in left):
                return column
    return None


def _shared(rows: Sequence[Row], start: int, column: int) -> Iterator[str]:
    """The lines of title that stand above both tables, and a scale line that only the left one has."""
    is_above = True
    for row in rows[start : start + _SAMPLE_ROWS]:
        left = filled(row[:column])
        is_above = is_above and not filled(row[column:])
        if len(left) > 1:
            return
        if left and (is_above or not filled(row[column:])):
            yield words(row[left[0]]) if is_above else scale_line(words(row[left[0]]))


def _undated(title: str) -> str:
    """What the lines before a grid say of a later table in it, which has a period of its own."""
    return "\n".join(filter(None, (scale_line(line) if is_period(line) else line for line in title.splitlines())))
