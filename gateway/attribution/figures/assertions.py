"""What words assert of values without giving them: that one rose, is above another, or is the highest."""

from dataclasses import replace
from typing import NamedTuple

from gateway.attribution.claims.query import Query, When
from gateway.attribution.figures import aggregates
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding
from gateway.attribution.figures.naming import lines_of
from gateway.attribution.figures.operations import beside, earlier, ordered
from gateway.attribution.figures.search import Search, Series
from gateway.attribution.figures.working import instead
from gateway.domain.claim import Verdict
from gateway.language.mentions import Role

# A move of more than this share is not "flat".
_FLAT = 0.05


class Shown(NamedTuple):
    holds: bool
    # The value that the words are about, and the one that it is set against.
    value: Expr
    other: Expr
    # Whether every word is accounted for, so that a claim that does not hold is wrong.
    is_firm: bool


def direction(search: Search, query: Query) -> Shown | None:
    """Whether it rose or fell as said, or is above or below what it is compared with. None if that cannot be told."""
    level = replace(query.without_moves(), role=Role.LEVEL)
    level, since = ordered(level)
    series = next(search.series(level), None)
    if series is None:
        return None
    if query.other.keywords:
        olds = [each.value for each in search.series(beside(level, query.other))][:1]
    else:
        olds = list(earlier(series, since))
    found = [
        Shown(_sign(series.value, old, query) == query.direction, series.value, old, _is_firm(series, query))
        for old in olds
    ]
    return next((each for each in found if each.holds), found[0] if found else None)


def _sign(new: Expr, old: Expr, query: Query) -> int:
    """A cost or a loss rises as it grows more negative."""
    is_size = (
        new.value <= 0 and old.value <= 0 and (query.own.sign < 0 or all(fact.label.is_outflow for fact in new.facts()))
    )
    change = old.value - new.value if is_size else new.value - old.value
    return (change > 0) - (change < 0)


def _is_firm(series: Series, query: Query) -> bool:
    return bool(series.cells and series.cells.is_firm(query))


def extreme(search: Search, query: Query) -> Shown | None:
    """Whether what the words name is the highest, or lowest, of its siblings or of its periods."""
    # "It has the highest margin, at 12%" says so in the clause before.
    words = next((each for each in query.layers[: min(2, query.local)] if each.terms), query.own)
    function = next((each for each in ("highest", "lowest") if words.has(each)), None)
    series = next(search.series(query), None) if function else None
    if not (series and series.cells and function):
        return None
    cells = series.cells
    groups = [
        _siblings(cells).at(query),
        cells.at(query, When(), every=True),
        _siblings(cells).at(query, When(), every=True),
    ]
    winners = [winner for group in groups if group.rows and (winner := aggregates.over(group, function))]
    found = [
        Shown(
            winner.value == series.value.value,
            series.value,
            winner,
            cells.explains_all and not (words.has("partial") or cells.holding.is_long),
        )
        for winner in winners
    ]
    return next((each for each in found if each.holds), found[0] if found else None)


def _siblings(cells: Cells) -> Cells:
    """The same measure for every member of the dimension that the nearest words name."""
    grid = cells.grid
    named = [
        each
        for each in cells.names
        if not each.has_measures
        and (each is not grid.across or len(cells.names) == 1 or any(other.has_measures for other in cells.names))
    ]
    if not named:
        return cells
    dimension = min(named, key=lambda each: cells.names[each].depth)
    if dimension is grid.across:
        return replace(cells, columns=grid.columns, names={})
    rows = set(grid.rows)
    for other, found in cells.names.items():
        if other not in (dimension, grid.across) and (other.has_measures or len(other.keys) < len(dimension.keys)):
            rows &= set(lines_of(other, found.members))
    return replace(cells, rows=sorted(rows), names={})


def as_worded(search: Search, finding: Finding, beside_it: Expr | None) -> Finding:
    """A right level is still at fault if it is said to have risen where it fell, or to be the highest where it is not.

    `beside_it` is the figure before it in its sentence, which a base is compared with.
    """
    query, expr = finding.query, finding.expr
    if query.role is Role.CHANGE or expr is None:
        return finding
    doubt = replace(finding, verdict=Verdict.UNSUPPORTED, expr=None, candidates=[expr] if expr.fact else [])
    if query.has_odd_verb and not query.has_base:
        return replace(doubt, reasons=["its verb may give a direction, and is not in the vocabulary"])
    if query.direction and beside_it and (query.role is Role.BASE or query.has_base):
        new, old = (beside_it, expr) if query.role is Role.BASE else (expr, beside_it)
        is_alike = new.is_rate == old.is_rate and new.facts()[0].label.measures == old.facts()[0].label.measures
        if is_alike and _sign(new, old, query) == -query.direction:
            return replace(doubt, reasons=["the two figures do not move as the words say"])
    is_move = query.direction and query.role is Role.LEVEL and not query.has_base
    if is_move and (shown := direction(search, query)) and not shown.holds:
        moved = f"no {'rise' if query.direction > 0 else 'fall'} from {instead(query, shown.other)}"
        wrong = replace(doubt, verdict=Verdict.CONTRADICTED, expr=shown.other, correction=moved)
        return replace(wrong if shown.is_firm else doubt, reasons=[f"the sources show {moved}"])
    if query.says("flat") and (series := next(search.series(query), None)):
        olds = earlier(series, query.since)
        if olds and all(abs(expr.value - old.value) > _FLAT * abs(old.value) for old in olds):
            return replace(doubt, reasons=["it is said to be flat, and is not"])
    is_printed = any(fact.label.has("highest") or fact.label.has("lowest") for fact in expr.facts())
    if (
        not is_printed
        and (shown := extreme(search, query))
        and shown.is_firm
        and not shown.holds
        and shown.value.value == expr.value
    ):
        return replace(doubt, reasons=["another value is more extreme"])
    return finding
