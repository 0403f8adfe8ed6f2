"""Whether a figure's sign and direction are the sources'.

The model says what the words claim, and writes every change the same way round. So the gateway compares the two, in any
language. Where the rules can read the words as well, they must agree.
"""

from gateway.attribution.claims.query import Query
from gateway.attribution.figures import assertions
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.search import Search
from gateway.attribution.figures.values import has_sign
from gateway.attribution.second_look.reply import Located
from gateway.language.mentions import Role
from gateway.language.periods import Overlap, overlap


def has_stated_sign(query: Query, expr: Expr, located: Located) -> bool:
    said, written = 0 if located.other else located.direction, query.amount.sign
    if not expr.value:
        return True
    if written:
        return written * expr.value > 0 or has_sign(query, expr)
    read = query.direction if query.role is Role.CHANGE and (said or _may_be_change(expr)) else 0
    if read * said < 0:
        return False
    if said or read:
        # A line that is called a loss gives it as a positive number.
        is_loss = said < 0 and expr.fact is not None and expr.fact.label.sign < 0
        return ((said or read) * _signed(expr) > 0 or is_loss) and not _runs_backwards(query, expr)
    return has_sign(query, expr) or (_signed(expr) > 0 and query.own.sign >= 0) or _is_size(query, expr)


def has_stated_side(expr: Expr, other: Expr, side: int) -> bool:
    """A cost or a loss rises as it grows more negative, and improves as it grows less so."""
    return side * (expr.value - other.value) > 0 or (
        max(_signed(expr), _signed(other)) < 0 and side * (abs(expr.value) - abs(other.value)) > 0
    )


def is_misworded(search: Search, query: Query, expr: Expr, *, is_compared: bool) -> bool:
    """Whether the rules find that it did not move as said, or is not the extreme that it is said to be.

    `is_compared` says that the model has seen to the direction, so that only a firm finding counts.
    """
    moved = assertions.direction(search, query) if query.direction and query.role is Role.LEVEL else None
    if moved and not moved.holds and _is_of(moved.value, expr) and (moved.is_firm or not is_compared):
        return not query.has_base or not is_compared
    label = expr.fact.label if expr.fact else None
    extreme = label and not (label.has("highest") or label.has("lowest")) and assertions.extreme(search, query)
    return bool(extreme and not extreme.holds and extreme.is_firm and _is_of(extreme.value, expr))


def _may_be_change(expr: Expr) -> bool:
    if expr.fact:
        return expr.is_rate or bool(expr.percents) or expr.value < 0 or expr.fact.label.has("change")
    return expr.symbol == "-" or any(each.symbol == "-" for each in expr.parts)


def _is_of(value: Expr, expr: Expr) -> bool:
    return abs(value.value) == abs(expr.value)


def _signed(expr: Expr) -> float:
    """The value before any `abs` around it, which must not hide the way that it went. A cost keeps its size."""
    if expr.fact:
        is_hidden = expr.fact.value.number < 0 < expr.value and not expr.fact.label.is_outflow
        return -expr.value if is_hidden else expr.value
    if expr.symbol == "-":
        return expr.parts[0].value - expr.parts[1].value
    return _signed(expr.parts[0]) / expr.parts[1].value if expr.symbol == "/" and expr.parts[0].parts else expr.value


def _is_size(query: Query, expr: Expr) -> bool:
    """Whether `abs` may stand: the words do not call it a gain, and its line is not one that has gains and losses."""
    return expr.value > 0 and query.own.sign <= 0 and not (expr.fact and expr.fact.label.sign > 0)


def _runs_backwards(query: Query, expr: Expr) -> bool:
    """Old less new turns a rise into a fall. It stands only if the words are about the earlier period."""
    facts = expr.facts()
    first = facts[0]
    later = next((each for each in facts if each.label.keywords == first.label.keywords and each is not first), None)
    if not (later and first.period.is_dated and later.period.is_dated and first.period.end < later.period.end):
        return False
    if expr.extent or _adds(expr):
        return False
    return not (query.when.is_stated and overlap(query.when.periods[0], first.period) is Overlap.YES and query.since)


def _adds(expr: Expr) -> bool:
    return expr.symbol == "+" or any(map(_adds, expr.parts))
