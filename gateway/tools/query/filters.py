"""A query's conditions, as Polars expressions and in words.

Text that the model typed reaches the words only if the table has it too.
"""

import operator
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from gateway.domain.content import cell_text
from gateway.domain.errors import ToolError
from gateway.rendering import shorten
from gateway.sources import series
from gateway.sources.frame import Column, Frame
from gateway.tools.query.tables import OPERATORS

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_DATE_OPERATORS = {">": "is after", ">=": "is from", "<": "is before", "<=": "is up to"}


@dataclass(frozen=True, slots=True)
class Condition:
    column: Column
    holds: pl.Expr
    words: str
    operator: str
    # What it compares with, as read.
    values: tuple[str | float, ...]


def condition(frame: Frame, column: Column, op: str, value: Any) -> Condition:
    values = value if isinstance(value, list) else [value]
    if not values or (len(values) > 1 and op in _COMPARISONS):
        raise ToolError(f"{op} takes one value.")
    if op == "contains" and column.kind != "text":
        raise ToolError(f'"contains" is for text, and {column.name} holds {column.kind}s. Use =, < or >.')
    test = {"number": _number, "date": _date, "text": _text}[column.kind]
    tests = [test(frame, column, "=" if op == "!=" else op, each) for each in values]
    holds = pl.any_horizontal(expression for expression, _ in tests).fill_null(False)
    verb = _DATE_OPERATORS[op] if column.kind == "date" and op in _DATE_OPERATORS else OPERATORS[op]
    words = f"{column.name} {verb} {' or '.join(said for _, said in tests)}"
    read = tuple(float(said) if column.kind == "number" else said for _, said in tests)
    return Condition(column, ~holds if op == "!=" else holds, words, op, read)


def _number(frame: Frame, column: Column, op: str, value: Any) -> tuple[pl.Expr, str]:
    text = cell_text(value)
    number = series.numbers(pl.Series([text]), decimal_comma=frame.table.decimal_comma and "," in text)[0]
    if number is None:
        raise ToolError(f'{column.name} holds numbers, and "{shorten(text, 40)}" is not one.')
    if "%" in text and not column.has_units and "%" not in column.name:
        raise ToolError(f"{column.name} is written without %. Give a plain number, on the scale that its cells use.")
    return _COMPARISONS.get(op, operator.eq)(column.value, number), cell_text(number)


def _date(frame: Frame, column: Column, op: str, value: Any) -> tuple[pl.Expr, str]:
    if column.ambiguous:
        raise ToolError(f"The dates in {column.name} may have the day or the month first, so they cannot be filtered.")
    period = series.period(cell_text(value), day_first=bool(frame.table.day_first))
    if period is None:
        raise ToolError(f"{column.name} holds dates. Write a date as 2024, 2024-Q1, 2024-03 or 2024-03-15.")
    started, ended = column.value >= period.start, column.value >= period.end
    return {"=": started & ~ended, ">": ended, ">=": started, "<": ~started, "<=": ~ended}[op], period.name


def _text(frame: Frame, column: Column, op: str, value: Any) -> tuple[pl.Expr, str]:
    if op in _COMPARISONS:
        raise ToolError(f"{column.name} holds text, which can be compared with =, != and contains.")
    text, lowered = unicodedata.normalize("NFKC", cell_text(value)).strip().lower(), column.value.str.to_lowercase()
    near = lowered.str.contains(text, literal=True)
    holds = near if op == "contains" else lowered == text
    if found := _values(frame, column, holds):
        return holds, f'"{shorten(text, 80)}"' if op == "contains" else shorten(found[0], 80)
    some = "; ".join(shorten(each, 60) for each in _values(frame, column, near) or _values(frame, column, True))
    raise ToolError(f'No {column.name} {OPERATORS[op]} "{shorten(text, 60)}". Its values include: {some}')


def _values(frame: Frame, column: Column, holds: pl.Expr | bool) -> Sequence[str]:
    values = frame.data.filter(holds).select(column.value.drop_nulls().unique(maintain_order=True).head(10))
    return values.to_series().to_list()
