"""Working out a formula whose operands are known, and refusing one that means nothing.

A plain number may enter only as a unit, a count of terms, a part of a year or the 1 of a growth rate. So no figure
can be made to come out by adding or multiplying by whatever it takes.
"""

from collections.abc import Callable

from gateway.attribution.figures.expr import Expr, aggregate, constant, operate
from gateway.language.amounts import Amount
from gateway.language.arithmetic import Call, Node, Operator

_UNITS = (1e3, 1e6, 1e9)
_PARTS_OF_A_YEAR = (2, 3, 4, 12, 52, 90, 91, 92, 252, 360, 365, 366)
_LARGEST_COUNT = 30
_FUNCTIONS = {"sum": "sum", "average": "average", "median": "median", "max": "highest", "min": "lowest"}


def may_be_constant(amount: Amount) -> bool:
    if not amount.is_plain_whole:
        return amount.is_rate and amount.size == 100
    return amount.size in (100, 10_000, *_UNITS, *_PARTS_OF_A_YEAR) or 0 < amount.size <= _LARGEST_COUNT


def work_out(node: Node, leaf: Callable[[Amount | str], Expr | None], *, is_periodic: bool = False) -> Expr | None:
    """`leaf` gives an operand's value, or None for a plain number. `is_periodic` admits the parts of a year."""
    if isinstance(node, Call):
        parts = [work_out(each, leaf, is_periodic=is_periodic) for each in node.arguments]
        known = [each for each in parts if each and not each.is_constant]
        if len(known) < len(parts):
            return None
        if node.name == "abs" and len(known) == 1:
            return known[0].magnitude()
        return aggregate(_FUNCTIONS[node.name], known) if node.name in _FUNCTIONS else None
    if not isinstance(node, Operator):
        return leaf(node) or (constant(node.size) if isinstance(node, Amount) and may_be_constant(node) else None)
    left, right = (work_out(side, leaf, is_periodic=is_periodic) for side in (node.left, node.right))
    if not (left and right):
        return None
    if node.symbol == "*" and left.is_constant:
        left, right = right, left
    # Times 100 for per cent, or by 1,000 for billions, changes how a value is written and not what it is.
    is_unit = (node.symbol == "*" and right.value in (100, 10_000)) if _is_ratio(left) else right.value in _UNITS
    if is_unit and right.is_constant and not left.is_constant and node.symbol in "*/":
        return left.as_rate() if _is_ratio(left) else left
    return operate(node.symbol, left, right) if _is_meaningful(node.symbol, left, right, is_periodic) else None


def _is_ratio(expr: Expr) -> bool:
    return expr.is_rate or bool(expr.percents)


def _is_meaningful(symbol: str, left: Expr, right: Expr, is_periodic: bool) -> bool:
    if left.is_constant and right.is_constant:
        return symbol == "/"
    if not (left.is_constant or right.is_constant):
        return (
            symbol != "^"
            and bool(left.value and right.value)
            and not (
                symbol in "-/"
                and left.fact
                and right.fact
                and left.fact.place == right.fact.place
                and left.source is right.source
                and left.value == right.value
            )
        )
    number, other = (left, right) if left.is_constant else (right, left)
    if symbol in "+-":
        return number.value == 1 and _is_ratio(other)
    if symbol == "^":
        return number is right and _is_ratio(other)
    if symbol == "/" and number is right and number.value == addends(left) > 1:
        return True
    return (is_periodic and number.value in _PARTS_OF_A_YEAR) or (
        symbol == "/" and number is left and number.value == 1
    )


def addends(expr: Expr) -> int:
    if expr.extent:
        return expr.extent[0]
    return sum(map(addends, expr.parts)) if expr.symbol == "+" else 1
