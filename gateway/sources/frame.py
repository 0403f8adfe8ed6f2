"""A table as typed columns. Importing this module imports Polars."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import polars as pl

from gateway.domain.content import Content, Table, cell_text
from gateway.sources import series
from gateway.sources.selection import tabulation

# The share of a column's filled cells that must read as numbers, or as dates, for the column to be such.
_MOSTLY = 0.8
_SAMPLE = 500
_ROUNDING = 0.005
_UNIX_TIME = r"^1\d{9}(?:\d{3})?$"
_TIME_LABEL = re.compile(r"date|datum|time|period|(?<![a-z])(?:year|day|fy)(?![a-z])", re.IGNORECASE)
_YEAR_LABEL = re.compile(r"(?:fiscal|calendar)?[ _]?(?:year|fy)", re.IGNORECASE)
_ENTITY_LABEL = re.compile(r"symbol|ticker|isin|cusip|company|security|instrument", re.IGNORECASE)
_TOTAL = r"(?i)^(?:(?:grand |sub-? ?)?totals?|sum|average|gesamt|summe):?$"
_NAMED_TOTAL = r"(?i)^(?:grand |sub-? ?)?total\s|\s(?:sub-?)?total:?$"


@dataclass(frozen=True, slots=True)
class Column:
    index: int
    name: str
    kind: Literal["number", "date", "text"]
    # Whether any cell is written with a currency or a sign such as %.
    has_units: bool = False
    # Dates such as 01/02/2024, in a table that does not show whether the day or the month comes first.
    ambiguous: bool = False

    @property
    def key(self) -> str:
        return f"value {self.index}"

    @property
    def unit_key(self) -> str:
        return f"unit {self.index}"

    @property
    def value(self) -> pl.Expr:
        return pl.col(self.key)

    @property
    def unread(self) -> pl.Expr:
        """Whether a cell holds something other than the number or date that belongs there."""
        return pl.col(f"unread {self.index}")


class Frame:
    """`data` has, for each row with data, its place in the table (`row`), whether it is a `total`, and its values."""

    def __init__(self, table: Table) -> None:
        self.table = table
        names = tabulation.column_names(table)
        body = table.rows[table.body :]
        texts = pl.DataFrame(
            {str(index): [cell_text(row[index]).strip() or None for row in body] for index in range(len(names))},
            schema={str(index): pl.String for index in range(len(names))},
        )
        texts = texts.select(pl.all().str.normalize("NFKC")).with_row_index("row", table.body).filter(_has_data(table))
        typed = [_typed(table, Column(index, name, "text"), texts[str(index)]) for index, name in enumerate(names)]
        self.columns = tuple(column for column, _ in typed)
        data = pl.DataFrame([texts["row"], *(each for _, values in typed for each in values)])
        data = data.with_columns(
            (each.value.is_null() & ~series.is_blank(texts[str(each.index)])).alias(f"unread {each.index}")
            for each in self.columns
        )
        # A row with words and no value in the columns of values, such as a row of units, is no data.
        valued = [column for column in self.columns if column.kind != "text"]
        is_data = pl.any_horizontal(False, *(column.value.is_not_null() for column in valued))
        is_data |= pl.sum_horizontal(0, *(column.unread for column in valued)) < 2
        kept = data.with_columns(kept=is_data)["kept"]
        self.data = data.filter(kept)
        self.data = self.data.with_columns(total=self._totals(texts.filter(kept)))

    def of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.columns if column.kind == kind]

    @cached_property
    def time(self) -> Column | None:
        """The column that puts the rows in order of time."""
        years = [column for column in self.of_kind("number") if _YEAR_LABEL.fullmatch(column.name)]
        return next(iter(self.of_kind("date") + years), None)

    @cached_property
    def entities(self) -> tuple[Column, ...]:
        """The columns that tell apart the series of a long table, such as its symbols."""
        height = self.data.height
        repeating = [each for each in self.of_kind("text") if 1 < self._distinct([each]) <= height / 2]
        repeating.sort(key=lambda each: (not _ENTITY_LABEL.search(each.name), self._distinct([each])))
        keys = [each for each in repeating if _ENTITY_LABEL.search(each.name)][:1]
        if self.time is None:
            return tuple(keys)
        for more in ([], *([each] for each in repeating), repeating):
            if self._distinct(list(dict.fromkeys([self.time, *keys, *more]))) >= 0.95 * height:
                return tuple(dict.fromkeys(keys + more))
        return tuple(keys)

    @cached_property
    def naming(self) -> tuple[Column, ...]:
        """The columns that say which row is which."""
        first = [self.columns[0]] if self.columns[0].kind != "number" else self.of_kind("text")[:1]
        named = {*first, *self.entities, *filter(None, [self.time])}
        return tuple(column for column in self.columns if column in named) or self.columns[:1]

    def with_previous(self, column: Column, per: Sequence[Column]) -> pl.DataFrame:
        """The rows with a value, in order of time, each with the `previous` value and `previous row` of its series."""
        rows = self.data.filter(column.value.is_not_null(), ~pl.col("total"))
        if self.time:
            rows = rows.filter(self.time.value.is_not_null())
            newest_first = rows.select(self.time.value.first() > self.time.value.last()).item()
            rows = rows.sort(self.time.value, "row", descending=[False, bool(newest_first)])
        shifted = {"previous": column.value.shift(), "previous row": pl.col("row").shift()}
        keys = [each.value for each in per]
        return rows.with_columns(**{name: each.over(keys) if keys else each for name, each in shifted.items()})

    def _distinct(self, columns: Sequence[Column]) -> int:
        return self.data.select(column.value for column in columns).n_unique()

    def _totals(self, texts: pl.DataFrame) -> pl.Series:
        """A row called "Total" is one. So is "Total Europe", but not the company Total SA: only the first adds up."""
        labels = [pl.col(str(column.index)) for column in self.columns if column.kind != "number" or not column.index]
        if not labels:
            return pl.Series([False] * texts.height, dtype=pl.Boolean)
        marks = texts.select(
            plain=pl.any_horizontal(label.str.contains(_TOTAL) for label in labels).fill_null(False),
            named=pl.any_horizontal(label.str.contains(_NAMED_TOTAL) for label in labels).fill_null(False),
        )
        totals = marks["plain"]
        for column in self.of_kind("number") if marks["named"].any() else ():
            values = self.data[column.key].fill_null(0)
            totals |= pl.Series(list(_adding_up(values, marks["named"], totals)))
        return totals


def _adding_up(values: pl.Series, candidates: pl.Series, known: pl.Series) -> Iterator[bool]:
    """Whether each row is a total: known to be, or a candidate that sums the rows since the last, or all above."""
    since = above = 0.0
    for value, candidate, total in zip(values, candidates, known, strict=True):
        total = total or (candidate and min(abs(since - value), abs(above - value)) < abs(value) * _ROUNDING)
        since, above = (0.0, above) if total else (since + value, above + value)
        yield total


def frame_of(content: Content, table: int) -> Frame:
    frames = content.derive(_frames)
    if table not in frames:
        frames[table] = Frame(content.tables[table])
    return frames[table]


def _frames(content: Content) -> dict[int, Frame]:
    return {}


def _has_data(table: Table) -> pl.Expr:
    """False for an empty row, a repeated header and a line of words on its own, such as a footnote."""
    cells = [pl.col(str(index)) for index in range(len(tabulation.column_names(table)))]
    filled = pl.sum_horizontal(cell.is_not_null() for cell in cells)
    if table.keys is not None or not any(table.labels):
        return filled > 0
    header = pl.all_horizontal(cell.eq_missing(label) for cell, label in zip(cells, table.labels, strict=True) if label)
    remark = (filled == 1) & cells[0].str.contains(r"\p{L}").fill_null(False) & (len(cells) > 1)
    return (filled > 0) & ~header & ~remark


def _typed(table: Table, column: Column, texts: pl.Series) -> tuple[Column, list[pl.Series]]:
    """A column of text as what it mostly holds, with its values."""
    sample = texts.drop_nulls()
    sample = sample.gather_every(len(sample) // _SAMPLE + 1)
    sample = sample.filter(~series.is_blank(sample) & ~sample.str.contains(_TOTAL))

    def mostly(read: pl.Series) -> bool:
        return read.count() >= _MOSTLY * len(sample) > 0

    numeric = mostly(series.numbers(sample, decimal_comma=table.decimal_comma))
    timely = bool(_TIME_LABEL.search(column.name))
    if timely and mostly(sample.filter(sample.str.contains(_UNIX_TIME))):
        milliseconds = texts.str.pad_end(13, "0").cast(pl.Int64, strict=False)
        return replace(column, kind="date"), [(milliseconds * 1000).cast(pl.Datetime("us")).alias(column.key)]
    if (timely or not numeric) and any(mostly(series.dates(sample, day_first=first)) for first in (False, True)):
        dates, ambiguous = _dates(table, texts)
        return replace(column, kind="date", ambiguous=ambiguous), [dates.alias(column.key)]
    if not numeric:
        return column, [texts.alias(column.key)]
    numbers = series.numbers(texts, decimal_comma=table.decimal_comma).alias(column.key)
    units = series.units(texts).set(numbers.is_null(), None).alias(column.unit_key)
    has_units = units.count() > 0
    return replace(column, kind="number", has_units=has_units), [numbers, units] if has_units else [numbers]


def _dates(table: Table, texts: pl.Series) -> tuple[pl.Series, bool]:
    if table.day_first is not None or not texts.str.contains(r"^\d\d?\D\d\d?\D\d").any():
        return series.dates(texts, day_first=bool(table.day_first)), False
    readings = [series.dates(texts, day_first=first) for first in (False, True)]
    ambiguous = readings[0].count() == readings[1].count() and not readings[0].equals(readings[1])
    # Of two full readings, the one in which the dates move by smaller steps gives the order.
    steps = [each.drop_nulls().diff().dt.total_days().abs().sum() for each in readings]
    return readings[min((0, 1), key=lambda at: (-readings[at].count(), steps[at]))], ambiguous
