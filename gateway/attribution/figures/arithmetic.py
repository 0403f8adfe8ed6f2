"""Works out an expression whose operands have been traced, and refuses one that means nothing.

Only like is added to like, and a plain number may enter only as a unit, a count of terms or a part of a year. So no
figure can be made to come out by adding or multiplying by whatever it takes.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.expressions import Node, Operator
from gateway.attribution.figures.quantity import Quantity, constant

_UNITS = (1e3, 1e6, 1e9)
_PARTS_OF_A_YEAR = (2, 3, 4, 12, 52, 90, 91, 92, 252, 360, 365, 366)
_LARGEST_COUNT = 30
_FUNCTIONS: dict[str, Callable[[float, float], float]] = {
    "+": lambda left, right: left + right,
    "-": lambda left, right: left - right,
    "*": lambda left, right: left * right,
    "/": lambda left, right: left / right,
    "^": math.pow,
}


class Term(NamedTuple):
    kind: Literal["amount", "ratio", "constant"]
    # In ones, a rate as a fraction: by the sources' values, and by the rounded ones that the answer shows.
    exact: float
    shown: float
    quantity: Quantity
    # How many terms were added to make it.
    addends: int = 1


class Allowed(NamedTuple):
    """What the words around an expression call for."""

    averaging: bool = False
    periodic: bool = False


def may_be_constant(amount: Amount) -> bool:
    whole = not amount.decimals and not amount.currency and not amount.sign
    if amount.unit is Unit.PERCENT:
        return whole and amount.size == 100
    usual = amount.size * (amount.scale or 1) in (100, 10_000, *_UNITS, *_PARTS_OF_A_YEAR)
    return whole and amount.unit is Unit.PLAIN and (usual or (not amount.scale and 0 < amount.size <= _LARGEST_COUNT))


def operand(amount: Amount, source: Quantity, value: float) -> Term:
    """`value` is the source's, in the units in which `amount` writes it. The sign is the answer's to choose."""
    if amount.is_rate:
        factor = 1e-4 if amount.unit is Unit.BASIS_POINTS else 1e-2
    elif source.percent:
        factor = abs(source.value * source.percent / value) / 100 if value else 1
    else:
        factor = abs(source.value * source.scale / value) if value else source.scale
    size = math.copysign(value, amount.signed or 1)
    shown = replace(source, value=math.copysign(source.value, size))
    is_rate = amount.is_rate or source.unit in (Unit.PERCENT, Unit.POINTS) or (source.percent == 100)
    if source.percent and not is_rate:
        factor = 1
    return Term("ratio" if is_rate else "amount", size * factor, amount.signed * factor, shown)


def work_out(node: Node, operands: Mapping[Amount, Term], allowed: Allowed, steps: list[Term]) -> Term | None:
    """Adds each intermediate result to `steps`."""
    if isinstance(node, Amount):
        size = node.size * (node.scale or 1)
        return operands.get(node) or Term("constant", size, size, constant(size))
    left, right = (work_out(side, operands, allowed, steps) for side in (node.left, node.right))
    if not (left and right):
        return None
    if node.symbol == "*" and left.kind == "constant":
        left, right = right, left
    if converted := _converted(node, left, right):
        return converted
    if not (kind := _kind(node.symbol, left, right, allowed)):
        return None
    try:
        exact, shown = (
            _FUNCTIONS[node.symbol](*pair) for pair in ((left.exact, right.exact), (left.shown, right.shown))
        )
    except (ZeroDivisionError, OverflowError, ValueError):
        return None
    if not (math.isfinite(exact) and math.isfinite(shown)):
        return None
    addends = left.addends + right.addends if node.symbol == "+" else 1
    steps.append(Term(kind, exact, shown, _quantity(node.symbol, kind, exact, left, right), addends))
    return steps[-1]


def _converted(node: Operator, left: Term, right: Term) -> Term | None:
    """Times 100 for per cent, or by 1,000 for billions, changes how a quantity is written and not what it is."""
    if right.kind != "constant" or node.symbol not in "*/":
        return None
    if left.kind == "ratio" and node.symbol == "*" and right.exact in (100, 10_000):
        unit = Unit.POINTS if left.quantity.unit is Unit.POINTS or right.exact > 100 else Unit.PERCENT
        return left._replace(quantity=replace(left.quantity, value=100 * left.exact, percent=1, unit=unit))
    if left.kind == "amount" and right.exact in _UNITS:
        scale = left.quantity.scale * (right.exact if node.symbol == "/" else 1 / right.exact)
        return left._replace(quantity=replace(left.quantity, value=left.exact / scale, scale=scale))
    return None


def _kind(symbol: str, left: Term, right: Term, allowed: Allowed) -> Literal["amount", "ratio", "constant"] | None:
    kinds = (left.kind, right.kind)
    if symbol in "+-":
        if "constant" in kinds:
            return "ratio" if "ratio" in kinds and 1 in (left.exact, right.exact) else None
        currencies = left.quantity.currency, right.quantity.currency
        return left.kind if left.kind == right.kind and (not all(currencies) or currencies[0] & currencies[1]) else None
    if symbol == "^":
        return "ratio" if kinds == ("ratio", "constant") else None
    if kinds == ("constant", "constant"):
        return "constant" if symbol == "/" else None
    if left.kind == "constant":
        return "ratio" if left.exact == 1 or (allowed.periodic and left.exact in _PARTS_OF_A_YEAR) else None
    if right.kind == "constant":
        by_count = symbol == "/" and (
            right.exact == left.addends > 1 or (allowed.averaging and left.addends == 1 and left.quantity.is_computed)
        )
        return left.kind if by_count or (allowed.periodic and right.exact in _PARTS_OF_A_YEAR) else None
    if symbol == "/":
        return "amount" if kinds == ("amount", "ratio") else "ratio"
    return "amount" if "amount" in kinds else "ratio"


def _quantity(symbol: str, kind: str, value: float, left: Term, right: Term) -> Quantity:
    parts = (left.quantity, right.quantity)
    like = next((term.quantity for term in (left, right) if term.kind == "amount"), parts[0])
    made = Quantity(
        value, terms=parts[0].terms | parts[1].terms, period=like.period, formula=f"{{}} {symbol} {{}}", parts=parts
    )
    if kind == "amount":
        scale = max(part.scale for part in parts) if symbol == "*" else like.scale
        return replace(
            made,
            value=value / scale,
            scale=scale,
            currency=parts[0].currency or parts[1].currency,
            borrowed=like.borrowed,
        )
    if kind == "ratio" and left.kind == right.kind == "ratio" and symbol == "-":
        return replace(made, value=100 * value, percent=1, unit=Unit.POINTS)
    if (
        kind == "ratio"
        and symbol in "+/"
        and parts[0].unit is Unit.PERCENT
        and (symbol == "+") == (right.kind == "ratio")
    ):
        return replace(made, value=100 * value, percent=1, unit=Unit.PERCENT)
    if symbol == "/" and left.kind == right.kind == "amount":
        # An amount per share or per head is still money.
        made.currency = parts[0].currency if not parts[1].currency else made.currency
    return replace(made, percent=100)


def results(term: Term) -> list[Quantity]:
    """The result by the sources' values and, since an answer may work with what it shows, by its rounded ones."""
    if not term.exact or term.shown == term.exact:
        return [term.quantity]
    return [term.quantity, replace(term.quantity, value=term.quantity.value * term.shown / term.exact)]
