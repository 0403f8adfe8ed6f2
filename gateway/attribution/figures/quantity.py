"""A number that the sources give or that follows from them, and whether an amount is a fair way to write it."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.attribution.figures.amounts import NO_CURRENCY, Amount, Currency, Unit
from gateway.attribution.figures.periods import UNDATED, Period
from gateway.attribution.figures.vocabulary import SCALE_WORDS
from gateway.attribution.figures.words import MEASURES, PER_SHARE, UNSCALED, Terms
from gateway.domain.claim import Evidence

# An aggregate over more cells than this names its range, and cites the two ends.
MOST_CITED = 20
_PRICED = MEASURES | {PER_SHARE}


@dataclass(slots=True, eq=False)
class Quantity:
    # As printed: in units of `scale`.
    value: float
    scale: float = 1
    unit: Unit = Unit.PLAIN
    # What turns the value into per cent: 100 for a fraction, 0 for what cannot be a rate.
    percent: float = 0
    currency: Currency = NO_CURRENCY
    # Whether it may be written without its scale, as a statement prints it.
    as_printed: bool = True
    # Whether the scale comes from a note nearby, which may be about another table.
    borrowed: bool = False
    # Whether it is from a statement that gives no scale at all.
    is_unscaled: bool = False
    # The words of its labels.
    terms: Terms = frozenset()
    period: Period = UNDATED
    # Where a source gives it...
    place: Callable[[], Evidence] | None = None
    # ...or else how it was worked out, with "{}" for each part. With neither, it is a constant or an assumption.
    formula: str = ""
    parts: Sequence["Quantity"] = ()

    @property
    def is_computed(self) -> bool:
        return bool(self.parts)

    def leaves(self) -> Iterator["Quantity"]:
        pending, seen = [self], set()
        while pending:
            if (quantity := pending.pop()) not in seen:
                seen.add(quantity)
                pending += reversed(quantity.parts)
                if not quantity.parts:
                    yield quantity

    def evidence(self) -> list[Evidence]:
        places = [leaf.place() for leaf in self.leaves() if leaf.place]
        return [replace(place, role="operand") for place in places] if self.parts else places

    def working(self, depth: int = 0) -> str:
        if not self.parts or depth > 2:
            return self.formula if self.formula and not self.parts else number(self.value) + self._mark()
        parts = [part.working(depth + 1) for part in self.parts]
        text = self.formula.format(parts[0], *(f"({each})" if each.startswith("-") else each for each in parts[1:]))
        return f"({text})" if depth and self.formula != "{}" else text

    def _mark(self) -> str:
        return "%" if self.unit is Unit.PERCENT and self.percent == 1 else ""

    def written_as(self, amount: Amount) -> list[float]:
        """Its value in an amount's unit and scale, with its sign; nothing if that unit cannot express it."""
        percent = self.value * self.percent
        match amount.unit:
            case Unit.PERCENT:
                return [percent] if self.percent and self.unit is not Unit.POINTS else []
            case Unit.BASIS_POINTS:
                return [percent * 100] if self.percent else []
            case Unit.POINTS if self.percent:
                return [percent] if self.unit is Unit.POINTS else []
            case Unit.POINTS | Unit.TIMES:
                is_money = self.currency and (self.scale != 1 or self.terms & _PRICED)
                return [self.value] if self.unit in (Unit.PLAIN, Unit.TIMES) and not is_money else []
        if self.unit is not Unit.PLAIN:
            return [self.value] if amount.is_bare else []
        scales = [self.scale]
        if self.scale != 1 and (self.borrowed or (amount.scale is None and (self.as_printed or amount.is_bare))):
            scales.append(1)
        values = [self.value * scale / (amount.scale or 1) for scale in scales]
        return [*values, self.value] if amount.inferred and self.scale == 1 and self.terms & UNSCALED else values

    def has_currency_of(self, amount: Amount) -> bool:
        return not (amount.currency and self.currency) or not amount.currency.isdisjoint(self.currency)


def number(value: float, decimals: int | None = None) -> str:
    if decimals is not None:
        return f"{value:,.{decimals}f}"
    text = f"{value:,.6f}" if abs(value) < 1 else f"{value:,.4f}"
    return text.rstrip("0").rstrip(".")


def scale_word(scale: float) -> str:
    return next((f" {word}" for word, size in SCALE_WORDS.items() if size == scale), "")


def constant(value: float, shown: str = "") -> Quantity:
    return Quantity(value, formula=shown or number(value))


def _derived(value: float, formula: str, parts: Sequence[Quantity], like: Quantity) -> Quantity:
    terms = frozenset().union(*(part.terms for part in parts))
    return replace(like, value=value, terms=terms, place=None, formula=formula, parts=parts)


def _aligned(parts: Sequence[Quantity]) -> list[float] | None:
    """The values in the scale of the first, if they can be added at all."""
    first = parts[0]
    if any(first.currency and part.currency and first.currency.isdisjoint(part.currency) for part in parts):
        return None
    if first.percent and all(part.percent for part in parts):
        return [part.value * part.percent / first.percent for part in parts]
    return [part.value * (part.scale / first.scale) for part in parts]


def size(quantity: Quantity) -> Quantity:
    """An expense that is printed in brackets, as the amount spent."""
    return replace(quantity, value=-quantity.value) if quantity.value < 0 else quantity


def difference(first: Quantity, second: Quantity) -> Quantity | None:
    if not (values := _aligned([first, second])):
        return None
    result = _derived(values[0] - values[1], "{} - {}", (first, second), first)
    return replace(result, unit=Unit.POINTS) if first.percent and first.unit is not Unit.PLAIN else result


def ratio(first: Quantity, second: Quantity) -> Quantity | None:
    if not (values := _aligned([first, second])) or not values[1]:
        return None
    return _derived(values[0] / values[1], "{} / {}", (first, second), Quantity(0, percent=100, period=first.period))


def growth(new: Quantity, old: Quantity, years: float = 1) -> Quantity | None:
    if not (relative := ratio(new, old)) or (years != 1 and relative.value <= 0):
        return None
    formula = "{} / {} - 1" if years == 1 else f"({{}} / {{}}) ^ (1 / {number(years)}) - 1"
    value = relative.value ** (1 / years) if years != 1 else relative.value
    return replace(relative, value=100 * (value - 1), unit=Unit.PERCENT, percent=1, formula=formula)


def product(parts: Sequence[Quantity]) -> Quantity | None:
    first, second = parts
    like = replace(first, scale=first.scale * second.scale, currency=first.currency or second.currency)
    return _derived(first.value * second.value, "{} * {}", parts, like)


def total(parts: Sequence[Quantity]) -> Quantity | None:
    values = _aligned(parts)
    return _aggregate(sum(values), "sum", " + ".join(["{}"] * len(parts)), parts) if values else None


def average(parts: Sequence[Quantity]) -> Quantity | None:
    values = _aligned(parts)
    formula = f"({' + '.join(['{}'] * len(parts))}) / {len(parts)}"
    return _aggregate(sum(values) / len(parts), "average", formula, parts) if values else None


def median(parts: Sequence[Quantity]) -> Quantity | None:
    values = _aligned(parts)
    formula = f"median of {', '.join(['{}'] * len(parts))}"
    return _aggregate(statistics.median(values), "median", formula, parts) if values else None


def highest(parts: Sequence[Quantity]) -> Quantity | None:
    values = _aligned(parts)
    return parts[values.index(max(values))] if values else None


def lowest(parts: Sequence[Quantity]) -> Quantity | None:
    values = _aligned(parts)
    return parts[values.index(min(values))] if values else None


def spread(parts: Sequence[Quantity]) -> Quantity | None:
    top, bottom = highest(parts), lowest(parts)
    return difference(top, bottom) if top and bottom else None


def _aggregate(value: float, name: str, formula: str, parts: Sequence[Quantity]) -> Quantity:
    like = replace(parts[0], period=parts[0].period if parts[0].period == parts[-1].period else UNDATED)
    if len(parts) <= MOST_CITED:
        return _derived(value, formula, parts, like)
    first, last = (end.evidence()[0] for end in (parts[0], parts[-1]))
    ends = [
        " ".join(filter(None, (end.row_label, end.column_label * (first.row_label == last.row_label))))
        for end in (first, last)
    ]
    where = f"{first.column_label} from {ends[0] or 'the first row'} to {ends[1] or 'the last row'}".strip()
    formula = f"{name} of {len(parts):,} values of {where}".replace("{", "{{").replace("}", "}}")
    return _derived(value, formula, (parts[0], parts[-1]), like)
