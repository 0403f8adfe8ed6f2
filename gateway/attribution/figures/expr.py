"""A value with its provenance: a fact, an assumption, a constant, or an operation on those.

Only like is added to like, so an operation that means nothing gives None.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.domain.source import Source
from gateway.facts.fact import Fact
from gateway.language.amounts import NO_CURRENCY, Amount, Currency, Unit


@dataclass(frozen=True, slots=True, eq=False)
class Expr:
    # In ones. A rate is a fraction.
    value: float
    # The scale that it is written in. None where the source gives none.
    scale: float | None = None
    currency: Currency = NO_CURRENCY
    is_rate: bool = False
    # For a plain number that may be a rate: what makes per cent of it, the likelier first.
    percents: tuple[float, ...] = ()
    # A leaf is a fact of a source, the user's assumption, or a constant.
    source: Source | None = None
    fact: Fact | None = None
    is_assumed: bool = False
    # An operator, or a function such as "average".
    symbol: str = ""
    parts: tuple["Expr", ...] = ()
    # For an aggregate over many cells, of which `parts` has the first and last: their count and sum.
    extent: tuple[int, float] | None = None

    @property
    def is_constant(self) -> bool:
        return not (self.fact or self.is_assumed) and all(part.is_constant for part in self.parts)

    def leaves(self) -> Iterator["Expr"]:
        for part in self.parts:
            yield from part.leaves()
        if self.fact:
            yield self

    def facts(self) -> list[Fact]:
        return [leaf.fact for leaf in self.leaves() if leaf.fact]

    def as_rate(self) -> "Expr":
        """A plain number that may be a rate, taken as one."""
        if self.is_rate or not self.percents:
            return self
        value = self.value / (self.scale or 1) * self.percents[0] / 100
        return replace(self, value=value, scale=None, currency=NO_CURRENCY, is_rate=True, percents=())

    def magnitude(self) -> "Expr":
        return replace(self, value=abs(self.value)) if self.value < 0 else self


_RATES = {Unit.PERCENT: 1e-2, Unit.POINTS: 1e-2, Unit.BASIS_POINTS: 1e-4}


def stated(source: Source, fact: Fact) -> Expr:
    value = fact.value
    if value.unit in _RATES:
        return Expr(value.number * _RATES[value.unit], is_rate=True, source=source, fact=fact)
    return Expr(value.number * (value.scale or 1), value.scale, value.currency, False, value.percents, source, fact)


def constant(value: float) -> Expr:
    return Expr(value)


def assumed(amount: Amount) -> Expr:
    value = amount.signed * _RATES.get(amount.unit, amount.scale or 1)
    return Expr(value, amount.scale, amount.currency, amount.is_rate, is_assumed=True)


def operate(symbol: str, left: Expr | None, right: Expr | None) -> Expr | None:
    if left is None or right is None:
        return None
    if left.is_rate != right.is_rate and symbol in "+-":
        left, right = left.as_rate(), right.as_rate()
    try:
        value = _apply(symbol, left.value, right.value)
    except (ZeroDivisionError, OverflowError, ValueError):
        return None
    if not math.isfinite(value) or (left.currency and right.currency and not left.currency & right.currency):
        return None
    made = Expr(value, symbol=symbol, parts=(left, right))
    like = right if left.is_constant else left
    if symbol in "+-" and not (left.is_constant or right.is_constant):
        if left.is_rate != right.is_rate:
            return None
        percents = tuple(each for each in left.percents if each in right.percents)
        return replace(
            made,
            scale=left.scale or right.scale,
            currency=left.currency or right.currency,
            is_rate=left.is_rate,
            percents=percents,
        )
    if left.is_constant or right.is_constant:
        if symbol == "/" and left.is_constant:
            return made
        return replace(made, scale=like.scale, currency=like.currency, is_rate=like.is_rate, percents=like.percents)
    if symbol == "*" or (right.is_rate and not left.is_rate):
        return replace(
            made,
            scale=left.scale or right.scale,
            currency=left.currency or right.currency,
            is_rate=left.is_rate and right.is_rate,
        )
    # An amount for each share or head is still money.
    return replace(made, currency=NO_CURRENCY if right.currency else left.currency, percents=(100,))


def _apply(symbol: str, left: float, right: float) -> float:
    match symbol:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "/":
            return left / right
    return math.pow(left, right)


def growth(new: Expr, old: Expr, steps: float = 1) -> Expr | None:
    """Compounded, if over several steps. From a base below zero it is the change over the base's size."""
    if old.value < 0 and steps == 1:
        return operate("/", operate("-", new, old), old.magnitude())
    ratio = operate("/", new, old)
    return operate(
        "-", ratio if steps == 1 else operate("^", ratio, operate("/", constant(1), constant(steps))), constant(1)
    )


def total(parts: Sequence[Expr]) -> Expr | None:
    result: Expr | None = parts[0]
    for part in parts[1:]:
        result = operate("+", result, part)
    return result


def aggregate(function: str, parts: Sequence[Expr]) -> Expr | None:
    """`function` is sum, average, median, highest or lowest."""
    if not parts or (whole := total(parts)) is None:
        return None
    ordered = sorted(parts, key=lambda part: part.value)
    match function:
        case "sum":
            return whole
        case "average":
            return operate("/", whole, constant(len(parts)))
        case "median":
            middle = (ordered[len(parts) // 2].value + ordered[(len(parts) - 1) // 2].value) / 2
            return replace(whole, value=middle, source=None, fact=None, symbol="median", parts=tuple(parts))
    return ordered[-1] if function == "highest" else ordered[0]
