"""Arithmetic that the writer declares or spells out. It counts only if it is the operation that the words name."""

import math
from collections.abc import Iterator
from dataclasses import replace

from gateway.attribution.claims.query import Back, Query
from gateway.attribution.figures.aggregates import function_of
from gateway.attribution.figures.constants import addends, may_be_constant, work_out
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.holdings import Holdings
from gateway.attribution.figures.ledger import is_timely
from gateway.attribution.figures.naming import meanings
from gateway.attribution.figures.operands import Operands, factor_of
from gateway.attribution.figures.timing import steps_between
from gateway.language.amounts import Amount
from gateway.language.arithmetic import Call, Node, Operator, operands
from gateway.language.mentions import Role
from gateway.language.periods import Overlap, Period, overlap
from gateway.language.vocabulary import BASIS, MEASURE, NO_TERMS, Terms, vocabulary
from gateway.language.wording import Wording


def worked(node: Node, tracer: Operands, query: Query) -> tuple[dict[Amount, Expr | None], list[Expr]]:
    """Each operand's place, or None where it has none, and the results.

    Those are by the sources' values and, since a writer may work with what it shows, by the rounded ones.
    """
    amounts = list(dict.fromkeys(operands(node)))
    traced: dict[Amount | str, Expr] = {}
    exact = None
    # A small whole number is first taken as plain, and then looked for in the sources.
    for wanted in ([each for each in amounts if not may_be_constant(each)], list(filter(may_be_constant, amounts))):
        if exact is None or exact.is_constant:
            traced |= {each: value for each in wanted if (value := tracer.trace(each)) and _shows(each, value)}
            exact = work_out(node, traced.get, is_periodic=is_periodic(query))
    places = {each: traced.get(each) for each in amounts if each in traced or not may_be_constant(each)}
    if exact is None or exact.is_constant:
        return places, []
    shown: dict[Amount | str, Expr] = {
        each: replace(value, value=each.signed * factor_of(each, value)) for each, value in places.items() if value
    }
    rounded = work_out(node, shown.get, is_periodic=is_periodic(query))
    return places, [exact, *([replace(exact, value=rounded.value)] if rounded else [])]


def _shows(amount: Amount, value: Expr) -> bool:
    """Some value rounds to any small whole number, so that stands only for one that it gives exactly."""
    return not may_be_constant(amount) or math.isclose(abs(value.value), amount.size * factor_of(amount, value))


def is_periodic(query: Query) -> bool:
    """Whether the words speak of a rate over time, or of days, so that the parts of a year may enter."""
    measures = vocabulary().measures
    return any(
        layer.has("periodic") or any(measures[term].unit == "days" for term in layer.measures) for layer in query.layers
    )


def doubt_about(expr: Expr, query: Query, holdings: Holdings) -> str | None:
    """Why the rules cannot confirm that this arithmetic means what the words say. None if they can."""
    if not expr.parts:
        return "it is a single value"
    named = _terms(expr)
    subject = next((layer for layer in query.layers if layer.keywords - layer.names - layer.bases), query.own)
    owners = {
        frozenset(each.owners)
        for each in holdings.all
        if each.owners and each.is_of_one and any(leaf.source is each.source for leaf in expr.leaves())
    }
    if (
        (len(owners) > 1 and not frozenset.intersection(*owners))
        or len({fact.entity for fact in expr.facts()} - {NO_TERMS}) > 1
    ) and not (query.other.names or function_of(query) or query.own.has("gap")):
        return "its operands are of different companies"
    strangers = {
        term
        for term in query.own.names - query.own.openers
        | query.own.owners
        | {word for word, head in subject.narrowing if head in subject.measures}
        if term not in named and not (term in query.own.names and any(each.is_called(term) for each in holdings.all))
    }
    if strangers or any(
        term[0] == BASIS and term not in vocabulary().usual and term not in named
        for term in query.own.terms
        if term != "#estimate"
    ):
        return "the words name something that its operands are not"
    if any(part.is_assumed for part in _walk(expr)):
        return None if query.says("supposing") and subject.measures <= named else "it rests on an assumption"
    if query.role is Role.CHANGE:
        return _of_change(expr, query, subject)
    function = function_of(query)
    if function in ("median", "highest", "lowest"):
        return f"a formula does not show a {function}"
    if (
        function == "average"
        and expr.symbol == "/"
        and expr.parts[1].is_constant
        and expr.parts[1].value == addends(expr.parts[0])
    ):
        return None if _is_named(subject, expr, query) else "its operands are not what the words name"
    if not is_timely(query, expr) or not _is_of_one_period(expr):
        return "its operands are not of the period named"
    if query.role is Role.SHARE:
        is_share = (
            expr.symbol == "/"
            and _is_named(subject, expr.parts[0], query)
            and _is_named(query.other, expr.parts[1], query)
        )
        return None if is_share else "it is not the share that the words name"
    return None if _is_named(subject, expr, query) else "it is not a definition of what the words name"


def _is_named(words: Wording, expr: Expr, query: Query) -> bool:
    """Whether the expression is what the words name: its one operand, a definition, or parts that they list."""
    known = vocabulary()
    if expr.symbol == "/" and expr.parts[1].is_constant and expr.parts[1].value == addends(expr.parts[0]):
        return all(_is_named(words, part, query) for part in _addends(expr.parts[0]))
    named = _terms(expr)
    left = {
        term
        for term in words.keywords - named - words.names
        if term[0] != BASIS and named.isdisjoint(known.loose.get(term, ()))
    }
    if not left:
        # Measures that the words list may be added or set against each other, but one measure is no formula.
        is_listed = len({fact.label.keywords for fact in expr.facts()}) > 1 or function_of(query) is not None
        said = query.near_terms.union(*(layer.derive(meanings) for layer in query.layers[: query.near]))
        are_all_said = not words.measures or all(fact.label.measures <= said for fact in expr.facts())
        return not expr.parts or (
            is_listed
            and are_all_said
            and not (expr.symbol == "+" and query.own.has("excluding") and not query.own.has("sum"))
        )
    measures = [term for term in left if term[0] == MEASURE]
    if any(_is_definition(node, expr) for term in measures for node in known.definitions.get(term, ())):
        return True
    # The user may define a measure in the question.
    asked = query.layers[-1]
    return (
        asked.has("defining")
        and left <= asked.terms
        and all(not fact.label.measures.isdisjoint(asked.derive(meanings)) for fact in expr.facts())
    )


def _is_definition(node: Node, expr: Expr, depth: int = 0) -> bool:
    if isinstance(node, Amount):
        return expr.is_constant and expr.value == node.size
    if isinstance(node, Call):
        return all(
            _is_definition(node.arguments[0], part, depth)
            for part in (_addends(expr.parts[0]) if expr.symbol == "/" and expr.parts[1].is_constant else [expr])
        )
    if isinstance(node, Operator):
        orders = [expr.parts, expr.parts[::-1]] if node.symbol in "+*" else [expr.parts]
        return expr.symbol == node.symbol and any(
            _is_definition(node.left, left, depth) and _is_definition(node.right, right, depth)
            for left, right in orders
        )
    if expr.fact:
        return node in expr.fact.label.derive(meanings) or any(
            node in vocabulary().loose.get(term, ()) for term in expr.fact.label.terms
        )
    return depth < 3 and any(_is_definition(each, expr, depth + 1) for each in vocabulary().definitions.get(node, ()))


def _of_change(expr: Expr, query: Query, subject: Wording) -> str | None:
    if not (sides := _compared(expr)):
        return "it is not a change"
    new, old = sides
    if not _is_named(subject, new, query):
        return "its operands are not what the words name"
    ends = [_period(each) for each in sides]
    if {fact.label.keywords for fact in new.facts()} != {fact.label.keywords for fact in old.facts()}:
        adjusted = [("#adjusted" in _terms(each)) for each in sides]
        is_alike = adjusted[0] == adjusted[1] or (adjusted[0] and "#estimate" in _terms(old))
        is_same_time = not all(each.is_dated for each in ends) or overlap(*ends) is not Overlap.NO
        is_other = (
            _is_named(query.other, old, query)
            if query.other.measures
            else _is_named(subject, old, query) and query.other.names <= _terms(old)
        )
        return None if is_alike and is_same_time and is_other and not query.since else "its two sides are not alike"
    since = query.since
    if not is_timely(query, new) or ends[0].months != ends[1].months:
        return "its operands are not of the period named"
    if since and since.back is Back.NOT:
        return None if overlap(since.periods[0], ends[1]) is Overlap.YES else "it is counted from another period"
    months = steps_between(ends[1], ends[0], 1)
    wanted = [12] if since and since.back is Back.YEAR else [ends[0].months or 12] if since else [12, ends[0].months]
    is_listed = len(query.when.periods) > 1 and any(
        overlap(each, ends[1]) is Overlap.YES for each in query.when.periods
    )
    return None if months in wanted or is_listed else "it is counted from another period"


def _compared(expr: Expr) -> tuple[Expr, Expr] | None:
    """The new and the old value of a - b, a / b - 1, (a - b) / b and (a / b) ^ (1 / n) - 1."""
    left, right = expr.parts if len(expr.parts) == 2 else (expr, expr)
    if expr.symbol == "-" and (left.is_constant or right.is_constant):
        ratio = right if left.is_constant else left
        ratio = ratio.parts[0] if ratio.symbol == "^" else ratio
        return (ratio.parts[0], ratio.parts[1]) if ratio.symbol == "/" else None
    if expr.symbol == "/" and left.symbol == "-" and abs(left.parts[1].value) == abs(right.value):
        return left.parts[0], left.parts[1]
    return (left, right) if expr.symbol == "-" else None


def _walk(expr: Expr) -> Iterator[Expr]:
    yield expr
    for part in expr.parts:
        yield from _walk(part)


def _addends(expr: Expr) -> list[Expr]:
    return [each for part in expr.parts for each in _addends(part)] if expr.symbol == "+" else [expr]


def _terms(expr: Expr) -> Terms:
    return NO_TERMS.union(*(fact.label.terms | fact.around.bases | fact.around.names for fact in expr.facts()))


def _period(expr: Expr) -> Period:
    return max((fact.period for fact in expr.facts()), key=lambda each: each.end, default=Period())


def _is_of_one_period(expr: Expr) -> bool:
    """An opening balance may stand beside the closing one, but no two measures are of different periods."""
    latest = _period(expr)
    labels = {
        fact.label.keywords
        for fact in expr.facts()
        if not fact.period.is_dated
        or fact.period.last_month == latest.last_month
        or overlap(latest, fact.period) is Overlap.YES
    }
    return all(fact.label.keywords in labels for fact in expr.facts())
