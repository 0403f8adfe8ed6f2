"""Grids as people save them: where the title ends, which rows are the header, and what labels each column."""

from collections.abc import Sequence
from itertools import pairwise

from gateway.domain.content import Cell, Table, cell_text
from gateway.sources import limits
from gateway.sources.formats.notation import SCALE, is_blank, is_date, is_empty, is_figure, is_period, is_year

Row = Sequence[Cell]

# How far down a header is looked for, how tall it may be, and how many tables one sheet is split into.
_TOP_ROWS = 60
_HEADER_ROWS = 6
_STACKED_TABLES = 40


def grid(rows: Sequence[Row], *, title: str = "", sheet: str | None = None) -> Table:
    """One table that keeps every row in its place. `title` is what stands before the grid."""
    return _table(_rectangle(rows), 0, title, sheet)


def stacked_grids(rows: Sequence[Row], *, sheet: str | None = None) -> list[Table]:
    """The tables of a sheet, where an empty row and a new header start another. Each keeps the sheet's row numbers."""
    rows = _rectangle(rows)
    if all(is_empty(cell) for row in rows for cell in row):
        return []
    tables = [_table(rows, 0, "", sheet)]
    starts = [0]
    gaps = [index for index, row in enumerate(rows) if is_empty(row[0]) and all(map(is_empty, row))]
    for gap, following in pairwise([*gaps, len(rows)]):
        if gap + 1 < following and gap > tables[-1].body and len(tables) < _STACKED_TABLES and _has_header(rows, gap):
            tables.append(_table(rows, gap, "", sheet))
            starts.append(gap)
    if len(tables) == 1:
        return tables
    empty = (None,) * len(rows[0])
    # A scale line at the top of a sheet holds for the tables below that have none.
    shared = tables[0].title if SCALE.search(tables[0].title) else ""
    return [
        _table(
            [*[empty] * start, *rows[start:end]], start, shared * (start > 0 and not SCALE.search(table.title)), sheet
        )
        for table, (start, end) in zip(tables, pairwise([*starts, len(rows)]), strict=True)
    ]


def _rectangle(rows: Sequence[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    limits.check_cells(width * len(rows))
    return [tuple(row) + (None,) * (width - len(row)) for row in rows]


def _has_header(rows: Sequence[Row], start: int) -> bool:
    """Whether the rows from `start` open with words or periods that stand above figures."""
    top = [row for row in rows[start : start + _HEADER_ROWS + 2] if len(_filled(row)) > 1 or _filled(row) > [0]]
    if not top or any(map(is_figure, top[0])):
        return False
    figures = next((columns for row in top if (columns := _figure_columns(row))), [])
    return bool(figures) and not any(is_blank(top[0][column]) for column in figures[-1:]) and _may_head(top[0])


def _may_head(row: Row) -> bool:
    years = sorted(int(cell_text(cell).strip()[:4]) for cell in row if is_year(cell))
    return all(later - earlier <= 5 for earlier, later in pairwise(years)) and not is_date(row[0])


def _table(rows: Sequence[Row], start: int, title: str, sheet: str | None) -> Table:
    start = next((index for index in range(start, len(rows)) if _filled(rows[index])), start)
    top = rows[start : start + _TOP_ROWS]
    width = len(rows[0]) if rows else 0
    stub = min((filled[0] for row in top if (filled := _filled(row))), default=0)
    first = _title_rows(top, stub)
    body = first + _header_rows(top[first:], stub)
    titles = [title, *(" ".join(_words(cell) for cell in row if not is_empty(cell)) for row in top[:first])]
    labels = [""] * width
    for row in reversed(top[first:body]):
        words = [_words(cell) for cell in row]
        filled = _filled(row)
        if filled and SCALE.search(words[filled[0]]) and (filled[0] == stub or len(filled) == 1 < body - first):
            titles.append(words[filled[0]])
        elif filled == [stub]:
            titles.append(words[stub])
        if any(labels[stub + 1 :]):
            words = _spread(words, labels, stub)
        labels = [
            f"{above} {below}".strip() if above != below else below for above, below in zip(words, labels, strict=True)
        ]
    title = "\n".join(dict.fromkeys(filter(None, titles)))
    return Table(rows, labels=tuple(labels), body=start + body, title=title, sheet=sheet)


def _title_rows(top: Sequence[Row], stub: int) -> int:
    """How many rows of title and export details, such as "Account:, 1042", stand above the header."""
    filled = [_filled(row) for row in top]
    widest = max(map(len, filled), default=0)
    if widest < 2:
        return 0
    count = 0
    while count < len(top) - 1 and (
        filled[count] in ([], [stub]) or (filled[count] == [stub, stub + 1] and _words(top[count][stub]).endswith(":"))
    ):
        count += 1
    for index in range(count, min(len(top) - 1, 20)):
        if len(filled[index]) > 2 or (len(filled[index]) == 2 and filled[index][0] != stub):
            details = all(stub in columns for columns in filled[count:index] if columns)
            return index if details and index > count and _has_header(top, index) else count
        if not filled[index] and widest == 2 and _has_header(top, index) and not _has_header(top[:index], count):
            return index + 1
    return count


def _header_rows(rows: Sequence[Row], stub: int) -> int:
    if not rows:
        return 0
    if _figure_columns(rows[0]):
        # Figures can head columns too, as tenors and strikes do, if the corner is empty or they are the odd ones out.
        words = [cell for cell in rows[0][stub + 1 :] if not is_blank(cell) and not is_figure(cell)]
        below = rows[1][stub + 1 :] if len(rows) > 1 else ()
        odd = len(words) > sum(not is_blank(cell) and not is_figure(cell) for cell in below)
        return int(is_empty(rows[0][stub]) or (odd and bool(below)))
    data = next((index for index, row in enumerate(rows[: _HEADER_ROWS + 2]) if _figure_columns(row)), None)
    if data is None:
        return 1
    figures = {column for row in rows[data : data + 5] for column in _figure_columns(row)}
    count = 1
    for index in range(1, data):
        cells = [rows[index][column] for column in figures if _words(rows[index][column])]
        if all(is_blank(cell) and _words(cell) not in ("$", "%") for cell in cells):
            continue
        above = rows[count - 1]
        complete = not any(is_empty(above[column]) for column in (stub, *figures))
        corner = _words(rows[index][stub])
        periods = all(map(is_period, cells)) and not any(map(is_period, above))
        units = all(SCALE.search(_words(cell)) or len(_words(cell).strip("()")) <= 3 for cell in cells)
        repeated = len({above[column] for column in figures}) < len(figures)
        if corner and not corner.startswith("(") and not _may_head(rows[index]):
            break
        if complete and corner and not (corner.startswith("(") or periods or units or repeated):
            break
        count = index + 1
    return count


def _spread(words: list[str], below: Sequence[str], stub: int) -> list[str]:
    """A header row whose group names are repeated over the columns that they span."""
    columns = [column for column in range(stub + 1, len(words)) if below[column]]
    groups = [column for column in range(stub + 1, len(words)) if words[column]]
    if not groups or len(groups) >= len(columns):
        return words
    repeats = len({below[column] for column in columns}) < len(columns)
    spread = list(words)
    size, rest = divmod(len(columns), len(groups))
    shares = [columns[index * size : (index + 1) * size] for index in range(len(groups))]
    if repeats and not rest and all(share[0] <= at <= share[-1] for at, share in zip(groups, shares, strict=True)):
        for group, share in zip(groups, shares, strict=True):
            for column in share:
                spread[column] = words[group]
        return spread
    for column in columns:
        group = max((group for group in groups if group <= column), default=groups[0])
        dated = is_period(below[column]) and is_period(below[group] or below[column])
        if dated or (group <= column and (repeats or is_period(words[group]))):
            spread[column] = words[group]
    return spread


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if not is_empty(cell)]


def _figure_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if not is_empty(cell) and is_figure(cell)]


def _words(cell: Cell) -> str:
    return " ".join(cell_text(cell).split())
