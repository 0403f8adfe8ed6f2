"""Whether a figure shows a value: by its digits, scale, unit, currency and sign."""

from collections.abc import Iterator

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.expr import Expr
from gateway.facts.document import Range
from gateway.language.amounts import Amount, Unit
from gateway.language.mentions import Role
from gateway.language.vocabulary import vocabulary

_SCALES = (1, 1e3, 1e6, 1e9, 1e7, 1e5)


def printed_ranges(amount: Amount, query: Query) -> list[Range]:
    """The numbers that a source might print for an amount."""
    if amount.is_rate or (amount.is_bare and query.notation.unit is not Unit.PLAIN):
        factors = [1, 0.01, 1e-4] if amount.unit is Unit.BASIS_POINTS else [1, 0.01]
    else:
        scale = amount.scale or query.notation.scale or 1
        factors = list(dict.fromkeys([1, *(scale / each for each in _SCALES[: 6 if "INR" in amount.currency else 4])]))
    low, high = amount.size - amount.tolerance, amount.size + amount.tolerance
    low, high = (low, high * 1.2) if amount.bound > 0 else (low * 0.8, high) if amount.bound else (low, high)
    return [(low * factor, high * factor) for factor in factors]


def in_units(query: Query, expr: Expr) -> Iterator[float]:
    """The value as the figure's unit and scale would write it. Nothing if it cannot be written so."""
    amount = query.amount
    unit = query.notation.unit if amount.is_bare and (expr.is_rate or expr.percents) else amount.unit
    if unit in (Unit.PERCENT, Unit.POINTS, Unit.BASIS_POINTS):
        factor = 100 if unit is Unit.BASIS_POINTS else 1
        percents = (
            (100,) if expr.is_rate else expr.percents or ((1,) if unit is Unit.POINTS and not expr.currency else ())
        )
        yield from (expr.value / (expr.scale or 1) * each * factor for each in percents)
        if not amount.is_bare:
            return
    if expr.is_rate:
        # 0.423 for 42.3%, and a table's 42.3 under a heading that leaves out its sign.
        yield from (expr.value, 100 * expr.value) if amount.is_bare else ()
        return
    currency = amount.currency or query.notation.currency
    if currency and expr.currency and not currency & expr.currency:
        return
    if amount.unit is Unit.TIMES and expr.currency and expr.scale:
        return
    if amount.scale:
        yield expr.value / amount.scale
        # A source may give cents as bare numbers, but never millions.
        yield from (expr.value,) if amount.scale < 1 and not (expr.scale or expr.currency) else ()
        return
    if query.notation.scale:
        yield expr.value / query.notation.scale
    yield expr.value
    if expr.scale and not amount.currency and not query.notation.scale:
        yield expr.value / expr.scale


def is_comparable(query: Query, expr: Expr) -> bool:
    """Whether the value is of the figure's kind: a rate beside a rate, millions beside millions."""
    is_unlike = (query.amount.scale or 0) > 1 and abs(expr.value) < 1000
    return not is_unlike and any(True for _ in in_units(query, expr))


def has_size(query: Query, expr: Expr) -> bool:
    return any(query.amount.shows(abs(value)) for value in in_units(query, expr))


def has_sign(query: Query, expr: Expr) -> bool:
    """Whether the figure's sign, or the words that stand for one, are the value's."""
    amount, value, own = query.amount, expr.value, query.own
    if not value:
        return True
    labels = [fact.label for fact in expr.facts()]
    is_cost = bool(labels) and all(each.is_outflow for each in labels)
    if query.role is Role.CHANGE:
        if amount.sign or query.direction:
            return (amount.sign or query.direction) * value > 0 and amount.sign * query.direction >= 0
        if own.has("either_way"):
            return (value < 0) == (is_cost and all(leaf.value > 0 for leaf in expr.leaves()))
        return (value < 0) == (own.sign < 0 and all(each.sign == 0 for each in labels)) or own.has("gap")
    if amount.sign:
        return amount.sign * value > 0 or (amount.sign < 0 and any(each.sign < 0 for each in labels))
    is_negative = _says_negative(query)
    if value < 0:
        return is_negative or (is_cost and not own.has("positive"))
    # A line that is called a loss gives it as a positive number.
    return not is_negative or is_cost or any(each.sign < 0 for each in labels)


def _says_negative(query: Query) -> bool:
    moves = vocabulary()["move"] | vocabulary()["per_share"]
    return next((layer.sign < 0 for layer in query.layers[: query.local] if layer.terms - moves), False)


def matches(query: Query, expr: Expr) -> bool:
    return has_size(query, expr) and has_sign(query, expr)


def is_one_out(query: Query, expr: Expr) -> bool:
    """One out in the last digit is a matter of rounding, and no contradiction."""
    amount = query.amount
    return any(
        amount.tolerance < abs(abs(each) - amount.size) <= 3 * amount.tolerance for each in in_units(query, expr)
    )
