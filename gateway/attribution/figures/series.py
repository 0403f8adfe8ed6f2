"""One measure of one thing over time: the cells where a row and a column cross, or what is made of several such."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import cast

from gateway.attribution.figures import words
from gateway.attribution.figures.amounts import NO_CURRENCY, Amount, Unit, read_cell
from gateway.attribution.figures.axis import Line
from gateway.attribution.figures.columns import Kind
from gateway.attribution.figures.layout import Sheet
from gateway.attribution.figures.notation import read_notation
from gateway.attribution.figures.periods import UNDATED
from gateway.attribution.figures.quantity import Quantity, total
from gateway.attribution.figures.shelf import Shelf
from gateway.attribution.figures.timeline import Timeline
from gateway.attribution.figures.words import Terms
from gateway.domain.claim import Evidence
from gateway.domain.content import cell_text
from gateway.domain.locator import CellAt

_NIL = frozenset("-–—")
_SAMPLE = 12
_REACH = 1500
_VALUATIONS = words.term_set(["pe pb ev beta"])
_MULTIPLE = re.compile(
    r"(?i)[a-z][ _-]to[ _-][a-z]|[a-z]/[a-z]|ratio\b|multiple|coverage|turnover|leverage|\bev[ _]|peg"
)


class Series(ABC):
    timeline: Timeline
    terms: Terms

    @abstractmethod
    def at(self, index: int) -> Quantity | None: ...

    @property
    def is_flow(self) -> bool:
        """Whether a year's figure is the sum of its quarters', as for revenue or jobs added and not for cash."""
        return bool(self.terms & words.FLOWS) and self.terms.isdisjoint(words.RATES - {words.CHANGE})

    def over(self, indexes: Sequence[int]) -> Quantity | None:
        """The value for one entry, or for the longer period that several make up."""
        if len(indexes) == 1:
            return self.at(indexes[0])
        return total(parts) if (parts := [value for index in indexes if (value := self.at(index))]) else None


class Cells(Series):
    def __init__(self, shelf: Shelf, sheet: Sheet, row: Line, column: Line) -> None:
        self.shelf, self.sheet, self.row, self.column = shelf, sheet, row, column
        self.timeline, self._points = sheet.timeline(row, column)
        # The year of "the 2028 notes" names the row, and is no period.
        is_term = any(len(term) == 4 and term.isdecimal() for term in row.terms)
        if len(self._points) == 1 and not self.timeline.periods[0].is_dated and shelf.period.is_dated and not is_term:
            self.timeline = Timeline([shelf.period])
        self.terms = row.terms | column.terms | row.section
        # A company's name says nothing of what is measured.
        self._measure = column.terms if sheet.lists_entities else row.terms | column.terms
        self._places: dict[tuple[int, int], Evidence] = {}

    def at(self, index: int) -> Quantity | None:
        if not (amount := self._amount(index)):
            return None
        row, column = self._cell(index)
        above = read_notation(self.sheet.labels[column])
        is_listed = self.sheet.table.keys or Kind.NOTATION in self.sheet.kinds
        own = above if above.unit is not Unit.PLAIN and is_listed else self.row.notation.under(above)
        wide = self.sheet.notation.under(self.shelf.notation)
        unit = amount.unit
        if unit is Unit.PLAIN and not (amount.currency or amount.scale):
            unit = own.unit if own.unit is not Unit.PLAIN or self._measure & words.SIZES else wide.unit
        quantity = Quantity(amount.signed, terms=self.terms, period=self.timeline.periods[index])
        quantity.place = partial(self._evidence, row, column)
        if unit is not Unit.PLAIN or (not amount.currency and self._is_rate):
            return self._as_rate(quantity, unit, amount)
        if self._is_money or amount.currency:
            currency = own.under(wide).currency or self.shelf.currency_of(self.sheet, row)
            quantity.currency = amount.currency & currency or amount.currency or currency
        if scale := amount.scale or self._own_scale(own.scale):
            quantity.scale, quantity.as_printed = scale, not amount.scale and self.sheet.table.keys is None
        elif self._is_scaled and not (above.currency and self.sheet.table.keys and not wide.currency):
            shares = wide.share_scale if words.SHARE in self.terms and not amount.currency else None
            borrowed = self.shelf.borrowed_scale(self.sheet) if not (shares or wide.scale) else None
            quantity.scale, quantity.borrowed = shares or wide.scale or borrowed or 1, bool(borrowed)
            quantity.as_printed = self.sheet.table.keys is None
            quantity.is_unscaled = quantity.as_printed and quantity.scale == 1 and bool(self.sheet.columns.periods)
        if not (
            amount.currency
            or quantity.scale != 1
            or self._measure & (words.MEASURES | words.COUNTS)
            or amount.size >= 1000
        ):
            quantity.percent = self._percent_factor
        return quantity

    @property
    def terms_above(self) -> Terms:
        """The words of the text above a document's table, where the heading of a segment would be."""
        start = self.sheet.table.extent.start if self.sheet.table.extent else 0
        return frozenset(words.terms(self.shelf.source.content.text[max(0, start - _REACH) : start])) | self.sheet.title

    def _own_scale(self, scale: float | None) -> float | None:
        return scale if self.row.notation.scale or self._is_scaled or self.column.terms else None

    def _as_rate(self, quantity: Quantity, unit: Unit, amount: Amount) -> Quantity:
        quantity.currency = NO_CURRENCY
        if unit in (Unit.BASIS_POINTS, Unit.POINTS):
            is_move = unit is Unit.POINTS or amount.unit is unit or words.CHANGE in self.terms
            quantity.unit = Unit.POINTS if is_move else Unit.PERCENT
            quantity.percent = 0.01 if unit is Unit.BASIS_POINTS else 1
        elif unit is Unit.PLAIN or (amount.unit is Unit.PLAIN and self._are_fractions):
            quantity.percent = self._percent_factor
        else:
            quantity.unit, quantity.percent = unit, float(unit is Unit.PERCENT)
        return quantity

    @cached_property
    def _is_rate(self) -> bool:
        """Whether bare numbers here are rates: those of `gross_margin` are, those of "Gross margin 9,912" not."""
        named = self._measure & words.RATES
        if not named or (named == {words.CHANGE} and self.sheet.table.keys is None) or self.row.notation.scale:
            return False
        scaled = self.column.notation.scale or (self.sheet.notation.scale and self.sheet.table.keys is None)
        is_small = max(self._sample, default=0) < (1 if scaled else 200)
        return is_small and not self.column.notation.scale and self._measure.isdisjoint(_VALUATIONS)

    @cached_property
    def _is_money(self) -> bool:
        is_multiple = _MULTIPLE.search(f"{self.row.label} {self.column.label}") and max(self._sample, default=0) < 200
        return self._measure.isdisjoint(words.COUNTS) and self._measure != {words.SHARE} and not is_multiple

    @cached_property
    def _is_scaled(self) -> bool:
        if words.PER_SHARE in self.row.section and words.SHARE not in self.row.terms:
            return False
        return (
            self._measure.isdisjoint(words.UNSCALED)
            or max(self._sample, default=0) >= 1000
            or (self.sheet.table.keys is None and words.PER_SHARE not in self._measure)
        )

    @cached_property
    def _percent_factor(self) -> float:
        """Rates are fractions if most of them are below 1, and are not printed to one decimal as percentages are."""
        sizes = sorted(self._sample)
        is_fine = self._measure & words.RATES or any(round(size, 1) != size for size in sizes)
        return 100 if sizes and sizes[len(sizes) // 2] < 1 and sizes[-1] < 10 and is_fine else 1

    @cached_property
    def _are_fractions(self) -> bool:
        """Some feeds call a column "percent" and fill it with fractions: 0.0031, -0.0058."""
        sizes = sorted(self._sample)
        if sum(round(size, 2) != size for size in sizes) * 2 <= len(sizes):
            return False
        is_small = sizes[len(sizes) // 2] < 0.1 or (words.WEIGHT in self.terms and sum(sizes) < 1.01)
        return is_small and sizes[-1] < 1 and self.shelf.source.origin.kind != "query"

    @cached_property
    def _sample(self) -> list[float]:
        if len(self._points) > 1 or self.sheet.columns.periods or self.column.terms <= words.MINOR:
            amounts = map(self._amount, range(0, len(self._points), len(self._points) // _SAMPLE + 1))
            return [amount.size for amount in amounts if amount]
        if self.column not in self.shelf.samples:
            lines, table, at = self.sheet.rows.lines, self.sheet.table, self.column.members[0]
            cells = (table.rows[line.members[0]][at] for line in lines[:: len(lines) // _SAMPLE + 1])
            sizes = [amount.size for cell in cells if (amount := read_cell(cell, table.decimal_comma))]
            self.shelf.samples[self.column] = sizes
        return self.shelf.samples[self.column]

    def _cell(self, index: int) -> tuple[int, int]:
        row, place = self._points[index]
        return row, self.column.members[place]

    def _amount(self, index: int) -> Amount | None:
        row, column = self._cell(index)
        cell = self.sheet.table.rows[row][column]
        if isinstance(cell, str) and cell.strip(" $€£") in _NIL:
            return Amount(0)
        return read_cell(cell, self.sheet.table.decimal_comma)

    def _evidence(self, row: int, column: int) -> Evidence:
        sheet, source = self.sheet, self.shelf.source
        if (row, column) not in self._places:
            self._places[row, column] = Evidence(
                source,
                source.content.locate_cell(sheet.number, row, column),
                cell_text(sheet.table.rows[row][column]),
                row_label=sheet.row_label(row) or self.row.label,
                column_label=" ".join(sheet.labels[column].split()),
                cell=CellAt(sheet.number, row, column),
            )
        return self._places[row, column]


def cells_at(shelf: Shelf, sheet: Sheet, row: Line, column: Line) -> Cells:
    """The same series each time, so that what is learnt of its notation is learnt once."""
    if (row, column) not in shelf.series:
        shelf.series[row, column] = Cells(shelf, sheet, row, column)
    return cast(Cells, shelf.series[row, column])


class Combined(Series):
    """A sum, a ratio or the like of several series, period by period."""

    def __init__(
        self,
        combine: Callable[[Sequence[Quantity]], Quantity | None],
        parts: Sequence[Series],
        terms: Terms,
        whole: bool = True,
    ) -> None:
        """Unless `whole`, parts that have no value for a period are left out of it."""
        self._combine, self.parts, self._whole = combine, parts, whole
        self.timeline = max((part.timeline for part in parts), key=len)
        if len(self.timeline) == 1 and not whole and len({part.timeline.periods[0] for part in parts}) > 1:
            # Events, such as ratings or trades, each have a date of their own.
            self.timeline = Timeline([UNDATED])
        self.terms = terms

    @property
    def is_flow(self) -> bool:
        return all(part.is_flow for part in self.parts[:2])

    def at(self, index: int) -> Quantity | None:
        return self.over([index])

    def over(self, indexes: Sequence[int]) -> Quantity | None:
        """A year's margin is the year's profit over the year's revenue."""
        periods = [self.timeline.periods[index] for index in indexes]
        values = []
        for part in self.parts:
            same = indexes if part.timeline is self.timeline else [part.timeline.same(each) for each in periods]
            known = [index for index in same if index is not None]
            if len(known) == len(indexes) and (value := part.over(known)):
                values.append(value)
            elif self._whole:
                return None
        return self._combine(values) if len(values) > 1 else None


class Listed(Series):
    """Values that sentences give."""

    def __init__(self, quantities: Sequence[Quantity]) -> None:
        self._quantities = sorted(quantities, key=lambda quantity: Timeline.order(quantity.period))
        self.timeline = Timeline([quantity.period for quantity in self._quantities])
        self.terms = frozenset.intersection(*(quantity.terms for quantity in quantities))

    def at(self, index: int) -> Quantity | None:
        return self._quantities[index]
