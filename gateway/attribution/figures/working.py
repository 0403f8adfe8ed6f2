"""Arithmetic and values in words, such that a reader can redo the one and compare the other."""

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.values import in_units
from gateway.domain.locator import CellAt
from gateway.language.amounts import Currency, Unit
from gateway.language.spelling import CURRENCY_SIGNS, SCALE_WORDS

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_SCALES = {scale: f" {word}" for word, scale in SCALE_WORDS.items()} | {0.01: " cents"}
_SIGNS = {frozenset(codes.split()): sign for sign, codes in reversed(CURRENCY_SIGNS.items()) if len(sign) == 1} | {
    frozenset(["USD"]): "$"
}


def working(query: Query, expr: Expr) -> str | None:
    if not expr.parts:
        return None
    scales = {leaf.scale for leaf in expr.leaves() if not leaf.is_rate}
    amount = query.amount
    if amount.is_rate and (expr.is_rate or expr.percents):
        unit = "%" if amount.unit is Unit.PERCENT else " points"
        result = _number(100 * expr.as_rate().value, max(2, amount.decimals + 1)) + unit
    else:
        result = _plain(expr, scaled=True, decimals=max(2, amount.decimals + 1))
    return f"{_written(expr, len(scales) > 1, amount.is_rate and not _has_ratio(expr))} = {result}"


def instead(query: Query, expr: Expr) -> str:
    """The value as the figure would have to be written."""
    amount = query.amount
    value = next(in_units(query, expr), None)
    if (
        value is None
        or not amount.size
        or (expr.scale and not (amount.scale or amount.is_rate))
        or (not 0.05 <= abs(value) < 1e4 and amount.scale)
    ):
        return currency_sign(expr.currency) + _plain(expr, scaled=True)
    is_short = len(f"{abs(value):.{amount.decimals}f}".replace(".", "").lstrip("0")) < 3
    digits = _number(abs(value), amount.decimals + (is_short or not amount.decimals), least=amount.decimals)
    # Where only the sign is at fault, it is written out.
    sign = "-" if value < 0 else "+" * amount.shows(value)
    currency = "" if amount.is_rate else currency_sign(expr.currency or amount.currency)
    return f"{sign}{currency}{digits}{_SCALES.get(amount.scale or 1, '')}{amount.unit.value}"


def _has_ratio(expr: Expr) -> bool:
    return (expr.symbol == "/" and not expr.parts[1].is_constant) or any(map(_has_ratio, expr.parts))


def _written(expr: Expr, scaled: bool, as_rate: bool) -> str:
    """Where the operands are in several scales, each is written with its own."""
    if expr.extent:
        return _over_range(expr, *expr.extent)
    if not expr.parts:
        return (
            _plain(expr.as_rate() if as_rate else expr, scaled=scaled, decimals=6)
            + " (your assumption)" * expr.is_assumed
        )
    if expr.symbol not in _PRECEDENCE:
        return f"{expr.symbol} of {'; '.join(_written(part, scaled, as_rate) for part in expr.parts)}"
    sides = []
    for at, part in enumerate(expr.parts):
        inner = _PRECEDENCE.get(part.symbol, 9 if not part.parts else 0)
        outer = _PRECEDENCE[expr.symbol]
        is_loose = (
            inner < outer
            or (at and inner == outer and expr.symbol in "-/")
            or (at and not part.parts and part.value < 0)
        )
        text = _written(part, scaled, as_rate)
        sides.append(f"({text})" if is_loose else text)
    return f" {expr.symbol} ".join(sides)


def _over_range(expr: Expr, count: int, whole: float) -> str:
    first, last = (fact.place for fact in expr.facts())
    assert isinstance(first, CellAt) and isinstance(last, CellAt), "an aggregate is over cells"
    lines = (
        f"rows {first.row + 1:,} to {last.row + 1:,}"
        if first.row != last.row
        else f"columns {first.column + 1} to {last.column + 1}"
    )
    name = expr.facts()[0].column_label if first.row != last.row else expr.facts()[0].row_label
    total = _plain(Expr(whole, expr.scale, is_rate=expr.is_rate), scaled=False, decimals=6)
    text = f"{expr.symbol} of {name} over {lines} ({count:,} cells"
    return (
        f"{text})"
        if expr.symbol == "sum"
        else f"{text}, sum {total})" + (f": {total} / {count:,}" if expr.symbol == "average" else "")
    )


def _plain(expr: Expr, *, scaled: bool, decimals: int = 2) -> str:
    if expr.is_rate:
        return f"{_number(100 * expr.value, decimals)}%"
    return _number(expr.value / (expr.scale or 1), decimals) + (_SCALES.get(expr.scale or 1, "") if scaled else "")


def _number(value: float, decimals: int, least: int = 0) -> str:
    whole, _, fraction = f"{value:,.{decimals + 2 * (0 < abs(value) < 0.1)}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(least, "0")
    return f"{whole}.{fraction}" if fraction else whole


def currency_sign(currency: Currency) -> str:
    return _SIGNS.get(currency) or (f"{min(currency)} " if currency else "")
