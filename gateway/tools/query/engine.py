"""Running a query: change, conditions, groups and aggregates, sort, limit. Importing this module imports Polars."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from gateway.domain.derivation import Scope, Value
from gateway.domain.source import Arguments
from gateway.sources.frame import frame_of
from gateway.tools.query.groups import Groups, Output
from gateway.tools.query.rows import Rows, unknown_column
from gateway.tools.query.tables import NamedTable, column_key

# Of a wider table, a result has only the columns that name its rows and those that the query names.
_MOST_COLUMNS = 15


@dataclass(frozen=True, slots=True)
class Outcome:
    labels: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    words: str
    # How many rows there were before the limit.
    found: int
    # For a change: the row before each of the result's.
    previous: tuple[int, ...] = ()
    scope: Scope = field(default_factory=Scope)


def run_query(target: NamedTable, arguments: Arguments, limit: int) -> Outcome:
    rows = Rows(frame_of(target.source.content, target.index), arguments)
    grouped = bool(arguments.get("group_by") or arguments.get("aggregate"))
    sort_by, descending = arguments.get("sort_by"), bool(arguments.get("descending"))
    if grouped or (sort_by and rows.column(sort_by).kind == "number"):
        rows.drop_totals()
    data, words = rows.data, rows.words
    if data.is_empty():
        return Outcome((), (), "; ".join(words), 0)
    if grouped:
        groups = Groups(rows, arguments)
        data, outputs = groups.data, groups.outputs
        words.append(groups.words)
        scope = groups.scope()
    else:
        outputs, scope = _listed(rows, arguments), Scope(rows.cuts({each.column for each in rows.conditions}))
    if sort_by:
        label, order = _sort_key(outputs, sort_by if grouped else rows.column(sort_by).name)
        data = data.filter(order.is_not_null()).sort(order, descending=descending, maintain_order=True)
        words.append(f"sorted by {label}, {'highest' if descending else 'lowest'} first")
    if data.height > limit:
        words.append("first row" if limit == 1 else f"first {limit:,} rows")
    kept = data.head(limit)
    return Outcome(
        tuple(output.label for output in outputs),
        tuple(tuple(output.value(row) for output in outputs) for row in kept.iter_rows(named=True)),
        "; ".join([*words, *rows.caveats.values()]) or "all rows",
        data.height,
        tuple(kept["previous row"]) if rows.change and not grouped else (),
        replace(scope, is_limited=data.height > limit),
    )


def _listed(rows: Rows, arguments: Arguments) -> list[Output]:
    frame = rows.frame
    asked = [rows.column(name) for name in arguments.get("columns", ())]
    columns = list(frame.columns)
    if asked or len(columns) > _MOST_COLUMNS:
        used = [*asked, *(each.column for each in rows.conditions), *filter(None, [rows.changing])]
        used += [rows.column(arguments["sort_by"])] if arguments.get("sort_by") else []
        columns = [*frame.naming, *used, *([] if asked else columns[:_MOST_COLUMNS])]
    columns = list(dict.fromkeys([*columns, *filter(None, [rows.change])]))
    return [Output(column.name, partial(rows.value, column), column.value) for column in columns]


def _sort_key(outputs: Sequence[Output], name: str) -> tuple[str, pl.Expr]:
    sortable = [(output, output.order) for output in outputs if output.order is not None]
    for found in (
        [each for each in sortable if each[0].label == name],
        [each for each in sortable if column_key(each[0].label) == column_key(name)],
        [each for each in sortable if column_key(name) in map(column_key, each[0].aliases)],
    ):
        if len(found) == 1:
            return found[0][0].label, found[0][1]
    raise unknown_column(name, (output.label for output, _ in sortable))
