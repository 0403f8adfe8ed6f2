"""The rows that a query works on: its change from the previous row, and then its conditions."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

import polars as pl

from gateway.domain.derivation import Cut, Value
from gateway.domain.errors import ToolError
from gateway.domain.source import Arguments
from gateway.rendering import shorten
from gateway.sources.frame import Column, Frame
from gateway.tools.query import values as query_values
from gateway.tools.query.filters import condition
from gateway.tools.query.tables import column_key

Row = Mapping[str, Any]


class Rows:
    """A change is worked out before the conditions apply, so that a period's first day has a day before it."""

    def __init__(self, frame: Frame, arguments: Arguments) -> None:
        self.frame = frame
        self.data = frame.data
        self.words: list[str] = []
        self.caveats: dict[Column, str] = {}
        # The column that the query adds, and the one whose change it is.
        self.change: Column | None = None
        self.changing: Column | None = None
        self._percent = False
        if "change" in arguments:
            self._add_change(arguments["change"])
        self.conditions = [
            condition(frame, self.column(each["column"]), each["op"], each["value"])
            for each in arguments.get("where", ())
        ]
        if self.conditions:
            self.data = self.data.filter(each.holds for each in self.conditions)
            self.words.append("rows where " + " and ".join(each.words for each in self.conditions))

    def cuts(self, columns: Container[Column]) -> tuple[Cut, ...]:
        """The conditions on these columns."""
        time = self.frame.time
        kept = self.data[time.key].drop_nulls() if time else pl.Series()
        ends = () if kept.is_empty() else (_named(kept.min()), _named(kept.max()))
        return tuple(
            Cut(each.words, each.operator, each.values + ends * (each.column is time), each.column is time)
            for each in self.conditions
            if each.column in columns
        )

    def column(self, name: str) -> Column:
        column = self._find(name)
        if column is not self.change and (count := self.frame.data.filter(column.unread, ~pl.col("total")).height):
            self.caveats[column] = f"{count:,} of the cells in {column.name} could not be read as {column.kind}s"
        return column

    def numeric(self, name: str) -> Column:
        column = self.column(name)
        if column.kind != "number":
            numbers = ", ".join(each.name for each in self.frame.of_kind("number")) or "none"
            raise ToolError(f"{column.name} does not hold numbers. The columns that do are: {shorten(numbers, 1000)}")
        return column

    def drop_totals(self) -> None:
        """Rows that sum others would be counted twice, or rank first. They stay only if nothing else was asked for."""
        if self.data["total"].any() and not self.data["total"].all():
            self.data = self.data.filter(~pl.col("total"))
            self.words.append("without total rows")

    def value(self, column: Column, row: Row) -> Value:
        table = self.frame.table
        if column is not self.change or self.changing is None:
            return query_values.copied(table, row["row"], column.index)
        result = query_values.written(table, row[column.key], self.unit(column, row))
        rows = row["row"], row["previous row"]
        below_zero = row["previous"] < 0
        return query_values.change(
            table, self.changing.index, rows, result, percent=self._percent, below_zero=below_zero
        )

    def unit(self, column: Column, row: Row) -> str:
        if column is not self.change or self.changing is None:
            return row.get(column.unit_key) or ""
        unit = "%" if self._percent else self.unit(self.changing, row)
        return "pp" if unit == "%" and not self._percent else unit

    def _find(self, name: str) -> Column:
        columns = [*self.frame.columns, *filter(None, [self.change])]
        if self.change and column_key(name) in ("change", column_key(self.change.name)):
            return self.change
        for found in (
            [column for column in columns if column.name == name],
            [column for column in columns if column_key(column.name) == column_key(name)],
            [column for column in columns if column_key(column.name.partition("(")[0]) == column_key(name)],
        ):
            if len(found) == 1:
                return found[0]
        raise unknown_column(name, (column.name for column in columns))

    def _add_change(self, change: Arguments) -> None:
        frame, column = self.frame, self.numeric(change["column"])
        per = [self.column(change["per"])] if change.get("per") else list(frame.entities)
        if frame.time in per or column in per:
            raise ToolError('"per" names a column such as symbol, within each of whose values rows follow one another.')
        self._percent = change.get("as") != "difference"
        name = f"{column.name} change" + " %" * self._percent
        if any(each.name == name for each in frame.columns):
            name += " from previous row"
        self.change, self.changing = Column(len(frame.columns), name, "number"), column
        difference = column.value - pl.col("previous")
        amount = 100 * difference / pl.col("previous").abs() if self._percent else difference
        rows = frame.with_previous(column, per).with_columns(amount.round(10).alias(self.change.key))
        self.data = rows.filter(self.change.value.is_finite())
        self.words.append(
            f"{'percentage ' * self._percent}change in {column.name} from the previous row"
            + (f" by {frame.time.name}" if frame.time else "")
            + (f" of the same {' and '.join(each.name for each in per)}" if per else "")
        )


def unknown_column(name: str, known: Iterable[str]) -> ToolError:
    return ToolError(f'There is no column "{shorten(name, 60)}". The columns are: {shorten("; ".join(known), 2000)}')


def _named(moment: object) -> str | float:
    """A date without its time, or a year."""
    return moment if isinstance(moment, float) else str(moment)[:10]
