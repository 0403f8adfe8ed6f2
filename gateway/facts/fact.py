"""A value that a source states, with what it is a value of."""

from dataclasses import dataclass

from gateway.domain.locator import CellAt, Span
from gateway.language.amounts import NO_CURRENCY, Currency, Unit
from gateway.language.periods import UNDATED, Period
from gateway.language.vocabulary import NO_TERMS, Terms
from gateway.language.wording import NOTHING, Wording


@dataclass(frozen=True, slots=True)
class Value:
    # As printed, with its sign.
    number: float
    # None where the source gives none.
    scale: float | None = None
    currency: Currency = NO_CURRENCY
    unit: Unit = Unit.PLAIN
    # What a plain number may be multiplied by to give per cent, the likelier first: 100 for 0.423, 1 for 42.3.
    percents: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    value: Value
    # A cell, or the sentence that holds the figure.
    place: CellAt | Span
    quote: str
    # A cell's row and column labels together, or the words that belong to a sentence's figure.
    label: Wording = NOTHING
    # Its table's title, or the rest of its sentence and the one before.
    around: Wording = NOTHING
    period: Period = UNDATED
    row_label: str = ""
    column_label: str = ""
    # The names in a column of companies.
    entity: Terms = NO_TERMS
    is_in_statement: bool = False
