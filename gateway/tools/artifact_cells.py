"""A table's cells laid out as a table or chart. Importing this module imports Polars."""

from collections.abc import Sequence
from datetime import datetime, time

from gateway.domain.content import Cell, cell_text
from gateway.domain.errors import ToolError
from gateway.domain.events import Artifact
from gateway.domain.source import Arguments
from gateway.rendering import shorten
from gateway.sources.frame import Column, frame_of
from gateway.tools.query.rows import Row, Rows
from gateway.tools.query.tables import NamedTable

MOST_ROWS = 5000
MOST_SERIES = 20
Grid = tuple[list[str], list[list[Cell]]]


def artifact(target: NamedTable, arguments: Arguments) -> Artifact:
    kind, transposed = arguments["kind"], bool(arguments.get("transpose"))
    rows = Rows(frame_of(target.source.content, target.index), arguments)
    columns = list(dict.fromkeys(rows.column(name) for name in arguments.get("columns", ())))
    if kind == "table":
        columns = columns or list(rows.frame.columns)
        data = _picked(rows, arguments, None)
        grid: Grid = [each.name for each in columns], [[rows.value(each, row).cell for each in columns] for row in data]
    else:
        x, split, columns = _axes(rows, kind, columns)
        grid = _series(rows, _picked(rows, arguments, x), x, split, columns)
    labels, cells = _transposed(grid) if transposed else grid
    if kind != "table":
        _check_chart(kind, labels, cells)
    origin = target.source.origin
    steps = [origin.description] * (origin.kind == "query") + rows.words + list(rows.caveats.values())
    title = target.name if kind == "table" else f"{', '.join(labels[1:])} by {labels[0]}"
    description = "; ".join([f"From {target.name}", *filter(None, [shorten(target.table.title, 200)]), *steps]) + "."
    return Artifact(kind, shorten(title, 100), description, tuple(labels), tuple(map(tuple, cells)), target.source)


def _picked(rows: Rows, arguments: Arguments, x: Column | None) -> list[Row]:
    """A limit keeps the first rows of the order asked for. A chart over time then runs from the earliest."""
    order = rows.column(arguments["sort_by"]) if arguments.get("sort_by") else None
    if x or (order and order.kind == "number"):
        rows.drop_totals()
    data = rows.data
    if order:
        descending = bool(arguments.get("descending"))
        data = data.sort(order.value, descending=descending, nulls_last=True, maintain_order=True)
        rows.words.append(f"sorted by {order.name}, {'highest' if descending else 'lowest'} first")
    if (limit := int(arguments.get("limit", data.height))) < data.height:
        data = data.head(limit)
        rows.words.append(f"first {limit:,} rows")
    if data.height > MOST_ROWS:
        raise ToolError(
            f"That is {data.height:,} rows, and at most {MOST_ROWS:,} can be shown. "
            "Add conditions, or group the rows with a query and show its result."
        )
    if x and x is rows.frame.time and (order in (None, x) or arguments["kind"] == "line"):
        data = data.filter(x.value.is_not_null()).sort(x.value, maintain_order=True)
    if data.is_empty():
        raise ToolError("No row meets the conditions.")
    return list(data.iter_rows(named=True))


def _axes(rows: Rows, kind: str, columns: Sequence[Column]) -> tuple[Column, list[Column], list[Column]]:
    """The x axis, the columns whose values split the series, such as a symbol, and the columns of numbers."""
    frame = rows.frame
    labels = [each for each in columns if each.kind != "number" or each is frame.time]
    if kind == "scatter":
        x = rows.numeric(columns[0].name) if columns and frame.time is not columns[0] else frame.time
    else:
        x = next(iter(labels or ([frame.time] if frame.time else frame.naming) or columns), None)
    numbers = [each for each in columns or frame.columns if each.kind == "number" and each not in (x, frame.time)]
    if x is None or not numbers:
        names = ", ".join(each.name for each in frame.of_kind("number")) or "none"
        raise ToolError(f"A chart needs a column for its x axis and one of numbers. These hold numbers: {names}")
    if kind in ("scatter", "pie"):
        return x, [], numbers
    split = [each for each in labels if each is not x] or [each for each in frame.entities if x is frame.time]
    return x, [each for each in split if rows.data.select(each.value.n_unique()).item() > 1], numbers


def _series(rows: Rows, data: Sequence[Row], x: Column, split: Sequence[Column], numbers: Sequence[Column]) -> Grid:
    def label(column: Column, row: Row) -> Cell:
        value = row[column.key]
        if not isinstance(value, datetime) or column.ambiguous:
            return value if column.kind == "number" and column is not rows.frame.time else text(column, row)
        saved = text(column, row)
        return value.date().isoformat() if saved.endswith(f"{time()}") else saved

    def text(column: Column, row: Row) -> str:
        return cell_text(rows.value(column, row).cell).strip()

    names = {column: _with_unit(column, data) for column in numbers}
    if not split:
        plotted = [row for row in data if any(row[column.key] is not None for column in numbers)]
        return [x.name, *names.values()], [[label(x, row), *(row[each.key] for each in numbers)] for row in plotted]
    points: dict[Cell, dict[str, Cell]] = {}
    for row in data:
        point, owner = points.setdefault(label(x, row), {}), " ".join(text(each, row) for each in split)
        for column in numbers:
            if (name := f"{owner} {names[column]}") in point:
                raise ToolError(f"{owner} has several rows for one {x.name}. Group them with a query first.")
            point[name] = row[column.key]
    series = list(dict.fromkeys(name for point in points.values() for name in point))[: MOST_SERIES + 1]
    return [x.name, *series], [[at, *map(point.get, series)] for at, point in points.items()]


def _with_unit(column: Column, data: Sequence[Row]) -> str:
    """A chart holds bare numbers, so the unit that they were written with moves to the series' name."""
    units = sorted({unit for row in data if (unit := row.get(column.unit_key))})
    if len(units) > 1:
        raise ToolError(f"{column.name} mixes {' and '.join(units[:5])}. Add conditions so that it has one unit.")
    return f"{column.name} ({units[0]})" if units and units[0] not in column.name else column.name


def _transposed(grid: Grid) -> Grid:
    labels, cells = grid
    names = [cell_text(row[0]) for row in cells]
    if len(set(names)) < len(names) or len(names) > MOST_SERIES:
        raise ToolError(f"To transpose, pick at most {MOST_SERIES} rows, each with its own {labels[0]}.")
    return ["column", *names], [[label, *(row[at] for row in cells)] for at, label in enumerate(labels) if at]


def _check_chart(kind: str, labels: Sequence[str], cells: Sequence[Sequence[Cell]]) -> None:
    if not cells:
        raise ToolError("The rows that meet the conditions have no numbers in these columns.")
    if len(labels) - 1 > MOST_SERIES:
        raise ToolError(f"A chart has at most {MOST_SERIES} series. Name fewer columns, or add conditions.")
    if kind != "scatter" and len({row[0] for row in cells}) < len(cells):
        raise ToolError(f"Several rows have the same {labels[0]}. Add conditions, or group them with a query first.")
    if kind == "pie" and (len(labels) != 2 or any(isinstance(row[1], float) and row[1] < 0 for row in cells)):
        raise ToolError("A pie needs one column of labels and one of numbers, none of them negative.")
