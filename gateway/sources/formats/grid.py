"""Grids as people save them: where the title ends, which rows are the header, and what labels each column."""

from collections.abc import Sequence
from itertools import pairwise

from gateway.domain.content import Cell, Table, cell_text
from gateway.sources import limits
from gateway.sources.formats.notation import SCALE, is_blank, is_date, is_empty, is_figure, is_period, is_year

Row = Sequence[Cell]

# How far down a header is looked for, and how tall it may be.
_TOP_ROWS = 60
_HEADER_ROWS = 6
_NOTHING = (None, "")


def grid(rows: Sequence[Row], *, title: str = "") -> Table:
    """One table that keeps every row in its place. `title` is what stands before the grid."""
    return table_from(rectangle(rows), 0, title)


def rectangle(rows: Sequence[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    limits.check_cells(width * len(rows))
    return [tuple(row) + (None,) * (width - len(row)) for row in rows]


def has_header(rows: Sequence[Row], start: int) -> bool:
    """Whether the rows from `start` open with words or periods that stand above figures."""
    top = [row for row in rows[start : start + _HEADER_ROWS + 2] if len(filled(row)) > 1 or filled(row) > [0]]
    if not top or any(map(is_figure, top[0])):
        return False
    figures = next((columns for row in top if (columns := figure_columns(row))), [])
    return bool(figures) and not any(is_blank(top[0][column]) for column in figures[-1:]) and _may_head(top[0])


def _may_head(row: Row) -> bool:
    years = sorted(int(cell_text(cell).strip()[:4]) for cell in row if is_year(cell))
    return all(later - earlier <= 5 for earlier, later in pairwise(years)) and not is_date(row[0])


def table_from(rows: Sequence[Row], start: int, title: str) -> Table:
    """The table whose title and header begin at row `start`."""
    start = next((index for index in range(start, len(rows)) if filled(rows[index])), start)
    top = rows[start : start + _TOP_ROWS]
    width = len(rows[0]) if rows else 0
    stub = next((at for at in range(width) if not all(is_empty(row[at]) for row in top)), 0)
    first = _title_rows(top, stub)
    body = first + _header_rows(top[first:], stub)
    shown = [row for row in top[first : first + 4] if filled(row)]
    if (
        len(shown) == 2
        and figure_columns(shown[0]) == filled(shown[0]) == filled(shown[1])
        and not figure_columns(shown[1])
    ):
        # Tiles: a row of figures, each with its label below it.
        above = (words(cell) for row in top[:first] for cell in row if not is_empty(cell))
        return Table(
            rows, labels=tuple(map(words, shown[1])), body=start + first, title="\n".join([title, *above]).strip()
        )
    titles = [title, *(" ".join(words(cell) for cell in row if not is_empty(cell)) for row in top[:first])]
    labels = [""] * width
    for row in reversed(top[first:body]):
        texts = [words(cell) for cell in row]
        used = filled(row)
        if used and SCALE.search(texts[used[0]]) and (used[0] == stub or len(used) == 1 < body - first):
            titles.append(texts[used[0]])
        elif used == [stub]:
            titles.append(texts[stub])
        if any(labels[stub + 1 :]):
            texts = _spread(texts, labels, stub)
        labels = [
            f"{above} {below}".strip() if above != below else below for above, below in zip(texts, labels, strict=True)
        ]
    is_dated = first + 2 < body < len(top) and (is_date(top[body][stub]) or _names_dates(top[body - 1], stub))
    if is_dated and filled(top[body - 1]) == [stub]:
        labels[stub] = titles.pop()
    title = "\n".join(dict.fromkeys(filter(None, titles)))
    return Table(rows, labels=tuple(labels), body=start + body, title=title)


def _title_rows(top: Sequence[Row], stub: int) -> int:
    """How many rows of title and export details, such as "Account:, 1042", stand above the header."""
    used = [filled(row) for row in top]
    widest = max(map(len, used), default=0)
    if widest < 2:
        return 0
    count = 0
    while count < len(top) - 1 and (
        used[count] in ([], [stub]) or (used[count] == [stub, stub + 1] and words(top[count][stub]).endswith(":"))
    ):
        count += 1
    for index in range(count, min(len(top) - 1, 20)):
        if len(used[index]) > 2 or (len(used[index]) == 2 and used[index][0] != stub):
            details = all(stub in columns for columns in used[count:index] if columns)
            return index if details and index > count and has_header(top, index) else count
        if not used[index] and widest == 2 and has_header(top, index) and not has_header(top[:index], count):
            return index + 1
    return count


def _header_rows(rows: Sequence[Row], stub: int) -> int:
    if not rows:
        return 0
    if figure_columns(rows[0]):
        # Figures can head columns too, as tenors and strikes do, if the corner is empty or they are the odd ones out.
        texts = [cell for cell in rows[0][stub + 1 :] if not is_blank(cell) and not is_figure(cell)]
        below = rows[1][stub + 1 :] if len(rows) > 1 else ()
        odd = len(texts) > sum(not is_blank(cell) and not is_figure(cell) for cell in below)
        return int(is_empty(rows[0][stub]) or (odd and bool(below)))
    data = next((index for index, row in enumerate(rows[: _HEADER_ROWS + 2]) if figure_columns(row)), None)
    if data is None:
        return 1
    # pandas writes a row for each level of its columns, such as Price and Ticker, and then the name of its dates.
    levels = [row for row in rows[:data] if not any(map(is_blank, row[stub:]))]
    if len(levels) > 1 and is_date(rows[data][stub]) and not any(is_period(row[stub]) for row in rows[:data]):
        return data
    if data > 2 and _names_dates(rows[data - 1], stub):
        return data
    figures = {column for row in rows[data : data + 5] for column in figure_columns(row)}
    count = 1
    for index in range(1, data):
        cells = [rows[index][column] for column in figures if words(rows[index][column])]
        if all(is_blank(cell) and words(cell) not in ("$", "%") for cell in cells):
            continue
        above = rows[count - 1]
        complete = not any(is_empty(above[column]) for column in (stub, *figures))
        corner = words(rows[index][stub])
        periods = all(map(is_period, cells)) and not any(map(is_period, above))
        units = all(SCALE.search(words(cell)) or len(words(cell).strip("()")) <= 3 for cell in cells)
        repeated = len({above[column] for column in figures}) < len(figures)
        if corner and not corner.startswith("(") and not _may_head(rows[index]):
            break
        if complete and corner and not (corner.startswith("(") or periods or units or repeated):
            break
        count = index + 1
    return count


def _names_dates(row: Row, stub: int) -> bool:
    return filled(row) == [stub] and words(row[stub]).lower() in ("date", "datetime")


def _spread(texts: list[str], below: Sequence[str], stub: int) -> list[str]:
    """A header row whose group names are repeated over the columns that they span."""
    columns = [column for column in range(stub + 1, len(texts)) if below[column]]
    groups = [column for column in range(stub + 1, len(texts)) if texts[column]]
    if not groups or len(groups) >= len(columns):
        return texts
    repeats = len({below[column] for column in columns}) < len(columns)
    spread = list(texts)
    size, rest = divmod(len(columns), len(groups))
    shares = [columns[index * size : (index + 1) * size] for index in range(len(groups))]
    if repeats and not rest and all(share[0] <= at <= share[-1] for at, share in zip(groups, shares, strict=True)):
        for group, share in zip(groups, shares, strict=True):
            for column in share:
                spread[column] = texts[group]
        return spread
    for column in columns:
        group = max((group for group in groups if group <= column), default=groups[0])
        dated = is_period(below[column]) and is_period(below[group] or below[column])
        if dated or (group <= column and (repeats or is_period(texts[group]))):
            spread[column] = texts[group]
    return spread


def filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell not in _NOTHING and not is_empty(cell)]


def figure_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell not in _NOTHING and is_figure(cell)]


def words(cell: Cell) -> str:
    return "" if cell in _NOTHING else " ".join(cell_text(cell).split())
