"""A query's groups and aggregates. Every label comes from the table or from this module, never from the model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from gateway.domain.derivation import Scope, Value
from gateway.domain.errors import ToolError
from gateway.domain.source import Arguments
from gateway.sources import series
from gateway.sources.frame import Column
from gateway.tools.query import values as query_values
from gateway.tools.query.rows import Row, Rows
from gateway.tools.query.tables import column_key
from gateway.tools.query.values import MOST_CITED

_WORDS = {
    "sum": "total",
    "average": "average",
    "median": "median",
    "min": "lowest",
    "max": "highest",
    "count": "count of",
}
_DATE_WORDS = {"min": "earliest", "max": "latest"}
_REDUCERS = {"sum": pl.Expr.sum, "average": pl.Expr.mean, "median": pl.Expr.median}
_MOST_LABELS = 3


@dataclass(frozen=True, slots=True)
class Output:
    """A column of the result."""

    label: str
    value: Callable[[Row], Value]
    # What sorts by it, and the other names under which a model may ask for that.
    order: pl.Expr | None = None
    aliases: tuple[str, ...] = ()


class Groups:
    def __init__(self, rows: Rows, arguments: Arguments) -> None:
        self._rows, self._table = rows, rows.frame.table
        self._data = rows.data.with_row_index("place")
        self._keys: dict[str, pl.Expr] = {}
        # The columns whose conditions leave out rows in a way that no label of the result shows.
        self._narrowed = {each.column for each in rows.conditions}
        self._results = {"first": pl.col("place").first()}
        keys = [self._key(name) for name in dict.fromkeys(arguments.get("group_by", ()))]
        asked = arguments.get("aggregate") or [{"function": "count"}]
        self._pools = any(each["function"] not in _DATE_WORDS for each in asked)
        aggregates = [self._aggregate(each["function"], each.get("column"), alone=len(asked) == 1) for each in asked]
        outputs = [*keys, *self._labels(), *(output for each in aggregates for output in each)]
        self.outputs = list({output.label: output for output in reversed(outputs)}.values())[::-1]
        self.words = " and ".join(each[-1].label for each in aggregates)
        self.words += f" for each {' and '.join(key.label for key in keys)}" if keys else ""
        grouping = [key.alias(alias) for alias, key in (self._keys or {"all": pl.lit(True)}).items()]
        self.data = self._data.group_by(grouping).agg(**self._results).sort(list(self._keys) or "all", nulls_last=True)

    def scope(self) -> Scope:
        frame, time = self._rows.frame, self._rows.frame.time
        years = [time.value.dt.year() if time.kind == "date" else time.value.cast(int, strict=False)] if time else []
        return Scope(
            self._rows.cuts(self._narrowed),
            names=frozenset().union(*(self._pooled(column.value) for column in frame.entities)),
            years=frozenset(int(year) for each in years for year in self._pooled(each)),
            is_grouped=True,
        )

    def _pooled(self, value: pl.Expr) -> frozenset[str]:
        """The values of which a group has several. A highest or lowest pools nothing, since it names its row."""
        several = value.n_unique().over(list(self._keys.values()) or pl.lit(True)) > 1
        pooled = self._data.filter(self._pools, several).select(value.drop_nulls().unique().cast(pl.String))
        return frozenset(pooled.to_series())

    def _key(self, name: str) -> Output:
        time, alias = self._rows.frame.time, f"key {len(self._keys)}"
        unit = column_key(name)
        is_column = any(column_key(column.name) == unit for column in self._rows.frame.columns)
        if unit not in series.PERIODS or is_column or time is None or time.kind != "date":
            column = self._rows.column(name)
            self._narrowed.discard(column)
            self._keys[alias] = column.value.str.to_lowercase() if column.kind == "text" else column.value
            return Output(column.name, partial(self._copied, column, "first"), pl.col(alias))
        if time.ambiguous and unit != "year":
            raise ToolError(f"The dates in {time.name} may have the day or the month first. They group only by year.")
        key = self._keys[alias] = time.value.dt.truncate(series.PERIODS[unit])
        admitted = self._admitted(time).select(key).to_series()
        if self._rows.frame.data.filter(key.is_in(admitted.implode())).height == len(admitted):
            self._narrowed.discard(time)
        return Output(unit, partial(self._period, time, unit), pl.col(alias), (time.name,))

    def _labels(self) -> list[Output]:
        """Columns that say whose figures these are, and of which period."""
        frame, data = self._rows.frame, self._data
        same = [column for column in frame.of_kind("text") if data.select(column.value.n_unique()).item() == 1]
        filtered = [each.column for each in self._rows.conditions]
        same.sort(key=lambda column: column not in filtered)
        outputs = [Output(each.name, partial(self._copied, each, "first")) for each in same[:_MOST_LABELS]]
        self._narrowed -= set(same[:_MOST_LABELS])
        if (time := frame.time) is None or time not in filtered:
            return outputs
        if data.select(time.value.n_unique()).item() == 1 and time.kind == "number":
            self._narrowed.discard(time)
            return [*outputs, Output(time.name, partial(self._copied, time, "first"))]
        admitted = self._admitted(time)
        for unit, length in reversed(series.PERIODS.items()) if time.kind == "date" else ():
            start = admitted.select(time.value.dt.truncate(length).min()).item()
            if admitted["row"].equals(frame.data.filter(time.value.dt.truncate(length) == start)["row"]):
                self._narrowed.discard(time)
                return [*outputs, Output(unit, partial(self._period, time, unit))]
        for end, place in (("first", time.value.arg_min()), ("last", time.value.arg_max())):
            self._results[f"{end} time"] = pl.col("place").get(place)
            outputs.append(Output(f"{end} {time.name}", partial(self._copied, time, f"{end} time")))
        return outputs

    def _admitted(self, time: Column) -> pl.DataFrame:
        """The table's rows that the conditions on time alone let through."""
        conditions = [each.holds for each in self._rows.conditions if each.column is time]
        return self._rows.frame.data.filter(True, *conditions)

    def _aggregate(self, function: str, name: str | None, *, alone: bool) -> list[Output]:
        alias = f"result {len(self._results)}"
        if function == "count":
            counted = self._rows.column(name) if name and name != "*" else None
            label = f"count of rows with {counted.name}" if counted else "count of rows"
            filled = counted.value.is_not_null() if counted else pl.col("row").is_not_null()
            column = counted or next((each.column for each in self._rows.conditions), self._rows.frame.columns[0])
            result = filled.sum()
        elif not name:
            raise ToolError(f"{function} needs a column.")
        elif function in _DATE_WORDS:
            return self._extreme(function, name, alias, alone=alone)
        else:
            column = self._rows.numeric(name)
            label, filled = f"{_WORDS[function]} {column.name}", column.value.is_not_null()
            result = _REDUCERS[function](column.value)
            self._count_units(column, alias)
            self._results[f"{alias} sum"] = column.value.sum()
        self._results |= {
            alias: pl.when(filled.any() | (function == "count")).then(result),
            f"{alias} places": pl.col("place").filter(filled).head(MOST_CITED),
            f"{alias} count": filled.sum(),
            f"{alias} from": pl.col("row").filter(filled).min(),
            f"{alias} to": pl.col("row").filter(filled).max(),
        }
        value = partial(self._computed, function, label, column, alias)
        return [Output(label, value, pl.col(alias), (function, f"{function} {name or ''}", name or ""))]

    def _extreme(self, function: str, name: str, alias: str, *, alone: bool) -> list[Output]:
        """The winning value, after what names its row."""
        frame, column = self._rows.frame, self._rows.column(name)
        if column.kind != "date":
            self._count_units(self._rows.numeric(name), alias)
        label = f"{(_DATE_WORDS if column.kind == 'date' else _WORDS)[function]} {column.name}"
        place = column.value.arg_min() if function == "min" else column.value.arg_max()
        self._results |= {
            alias: column.value.min() if function == "min" else column.value.max(),
            f"{alias} place": pl.col("place").get(place),
        }
        naming = [each for each in frame.naming if each is not column]
        return [
            *(
                Output(each.name if alone else f"{each.name} of {label}", partial(self._copied, each, f"{alias} place"))
                for each in naming
            ),
            Output(label, partial(self._winner, column, alias), pl.col(alias), (function, f"{function} {name}", name)),
        ]

    def _count_units(self, column: Column, alias: str) -> None:
        if column.has_units:
            self._results[f"{alias} units"] = pl.col(column.unit_key).drop_nulls().unique().sort()

    def _unit(self, column: Column, alias: str, group: Row) -> str:
        units = group.get(f"{alias} units") or [self._rows.unit(column, self._row(group["first"]))]
        if len(units) > 1:
            raise ToolError(f"{column.name} mixes {' and '.join(units[:5])}. Filter or group so that it has one unit.")
        return str(units[0])

    def _row(self, place: int) -> Row:
        return self._data.row(place, named=True)

    def _copied(self, column: Column, place: str, group: Row) -> Value:
        return Value(None, ()) if group[place] is None else self._rows.value(column, self._row(group[place]))

    def _winner(self, column: Column, alias: str, group: Row) -> Value:
        self._unit(column, alias, group)
        return self._copied(column, f"{alias} place", group)

    def _period(self, time: Column, unit: str, group: Row) -> Value:
        row = self._row(group["first"])
        return Value(row[time.key] and series.period_name(row[time.key], unit), ((row["row"], time.index),))

    def _computed(self, function: str, label: str, column: Column, alias: str, group: Row) -> Value:
        count = group[f"{alias} count"]
        if not count:
            return Value(None, ())
        unit = "" if function == "count" else self._unit(column, alias, group)
        result = query_values.written(self._table, group[alias], unit)
        changing = self._rows.changing if column is self._rows.change else None
        if count * (2 if changing else 1) <= MOST_CITED:
            operands = [self._rows.value(column, self._row(place)) for place in group[f"{alias} places"]]
            return query_values.spelled_out(function, operands, result)
        ends = group[f"{alias} from"], group[f"{alias} to"]
        total = None if function in ("sum", "count") else query_values.written(self._table, group[f"{alias} sum"], unit)
        return query_values.over_range(self._table, label, (changing or column).index, ends, count, total, result)
