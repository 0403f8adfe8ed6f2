"""The operation that a figure's own words name, over the cells that its own words pick. No other is ever tried."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from gateway.attribution.claims.query import Back, Query, When
from gateway.attribution.figures import aggregates
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.expr import Expr, aggregate, growth, operate
from gateway.attribution.figures.search import Search, Series, rank
from gateway.attribution.figures.timing import steps_between
from gateway.language.amounts import Unit
from gateway.language.mentions import Role
from gateway.language.vocabulary import NO_TERMS, vocabulary
from gateway.language.wording import NOTHING, Wording, joined, of_terms


class Result(NamedTuple):
    expr: Expr
    # The cells of a value that the words leave no doubt about, so that another value is wrong.
    cells: Cells | None = None
    # For a gap, which has no direction.
    is_unsigned: bool = False


def results(search: Search, query: Query, *, is_printed: bool) -> Iterator[Result]:
    """A value that the source prints outranks a built-in definition."""
    function = aggregates.function_of(query)
    if query.role is Role.CHANGE:
        yield from _comparisons(search, query)
    elif query.role is Role.SHARE:
        yield from _shares(search, query)
    elif query.own.has("between") and not is_printed:
        yield from _gaps(search, query.dropping(vocabulary()["between"]).without_moves())
    elif query.own.has("margin") and not query.own.measures and query.amount.is_rate and not is_printed:
        yield from _shares(search, replace(query.dropping(vocabulary()["margin"]), other=of_terms("=revenue")))
    elif function in (None, "sum") and not is_printed:
        yield from (Result(each.value) for each in chain(search.defined(query), search.wholes(query)))
    if query.role is not Role.CHANGE and (trailing := aggregates.trailing(query)):
        yield from _last_quarters(search, query.dropping(trailing[1]), trailing[0])
    elif function and query.role is not Role.CHANGE:
        yield from aggregates_of(search, query, function)
        # A company that the question names does not make "the median" that company's.
        names = [each.names for each in query.layers]
        if further := NO_TERMS.union(*names[query.near :]).difference(*names[: query.near]):
            yield from (
                aggregates_of(search, query.dropping(further), function) if function in ("average", "median") else ()
            )


def aggregates_of(search: Search, query: Query, function: str) -> Iterator[Result]:
    tables = search.tables(query)
    for cells in (each for each in tables[:3] if rank(each) == rank(tables[0])):
        for when in aggregates.spans(query):
            chosen = cells.at(query, when, every=True) if when else cells.at(query)
            if chosen.agree and (value := aggregates.over(chosen, function)):
                yield Result(value)
    if function == "average" and not tables and len(periods := aggregates.each_period(query)) > 1:
        for series in search.defined(replace(query, when=periods[-1])):
            values = [series.at(when) for when in periods]
            if all(values) and (value := aggregate(function, [each for each in values if each])):
                yield Result(value)


def _last_quarters(search: Search, query: Query, count: int) -> Iterator[Result]:
    for series in search.printed(query)[:1]:
        values = [series.value]
        while len(values) < count and (value := replace(series, value=values[-1]).before(Back.STEP)):
            values.append(value)
        if len(values) == count and all(fact.period.months == 3 for each in values for fact in each.facts()):
            yield from (
                Result(each) for each in [aggregate(aggregates.function_of(query) or "sum", values[::-1])] if each
            )


def differences(query: Query, new: Expr, old: Expr) -> Iterator[Expr]:
    """How much `new` is above `old`, in the way that the figure's unit asks for."""
    unit = query.amount.unit if not query.amount.is_bare else query.notation.unit
    if new.value < 0 and old.value < 0 and all(fact.label.is_outflow or query.own.sign < 0 for fact in new.facts()):
        yield from differences(query, new.magnitude(), old.magnitude())
        if query.direction:
            return
    found: list[Expr | None] = []
    if unit is Unit.PERCENT and (query.says("compound") or (query.since and query.says("per_period"))):
        periods = [max((fact.period for fact in each.facts()), key=lambda period: period.end) for each in (old, new)]
        found = (
            [growth(new, old, steps)]
            if (steps := steps_between(periods[0], periods[1], 3 if query.says("quarterly") else 12)) > 0
            else []
        )
    elif unit is Unit.PERCENT:
        found = [growth(new, old), operate("-", new, old) if new.is_rate else None]
        # Between two negative values, a change that is not called a rise or a fall may be that of their size.
        found += [growth(new.magnitude(), old.magnitude())] if max(new.value, old.value) < 0 == query.direction else []
    elif unit is Unit.TIMES:
        found = [operate("/", new, old), operate("-", new, old)]
    else:
        found = [operate("-", new, old)]
    yield from filter(None, found)


def _comparisons(search: Search, query: Query) -> Iterator[Result]:
    level = replace(query.without_moves(), role=Role.LEVEL)
    other = query.other if query.other.keywords else of_terms("#estimate") if query.says("surprise") else NOTHING
    if other.keywords:
        own = level.dropping(other.bases)
        if other.measures and not any(layer.measures for layer in own.layers[: own.local]):
            # A security that is "5% below its high" is so by its price.
            own = own.adding(Wording(vocabulary()["price"]))
        for one in search.series(own):
            for two in search.series(beside(own, other)):
                yield from (Result(each) for each in differences(query, one.value, two.value))
        return
    # A security that "rose 5%" did so in price.
    level, since = ordered(replace(level, layers=(*level.layers, Wording(vocabulary()["price"]))))
    for series in search.series(level):
        olds = earlier(series, since)
        if "#estimate" in level.own.terms and olds:
            # Expected growth is over what was reported, where there is that.
            before = When((olds[0].facts()[0].period,), is_stated=True)
            reported = search.printed(replace(level.dropping(frozenset(["#estimate"])), when=before))
            olds = [each.value for each in reported] or olds
        for old in olds:
            is_plain = series.cells and series.cells.explains_all and len(olds) == 1 and (not since or since.is_stated)
            unsigned = query.own.has("gap") and not query.direction
            yield from (
                Result(each, series.cells if is_plain else None, unsigned)
                for each in differences(query, series.value, old)
            )
    yield from _gaps(search, level) if query.own.has("gap") else ()


def _gaps(search: Search, query: Query) -> Iterator[Result]:
    """Between the two values that the words pick."""
    for cells in search.tables(query)[:1]:
        chosen = cells.at(query)
        if chosen.agree and len(pair := [value for place in chosen.filled(2) if (value := chosen.expr(*place))]) == 2:
            pair.sort(key=lambda each: -each.value)
            yield from (Result(each, is_unsigned=True) for each in differences(query, *pair))


def ordered(query: Query) -> tuple[Query, When | None]:
    """The query for the later of a change's two periods, and the earlier one, however the words put them."""
    since = query.since
    periods = [*query.when.periods, *(since.periods if since and since.back is Back.NOT and query.when.periods else ())]
    if len(periods) != 2:
        return query, since
    first, last = sorted(periods, key=lambda each: each.end)
    return replace(query, when=replace(query.when, periods=(last,))), When(
        (first,), is_stated=not since or since.is_stated
    )


def earlier(series: Series, since: When | None) -> Sequence[Expr]:
    """The value that a change is counted from. Where the words do not say, it is the period's before, or a year's."""
    if since and since.back is Back.NOT:
        return (
            [value] if (value := series.at(since)) and value.facts()[0].place != series.value.facts()[0].place else []
        )
    found = (series.before(back) for back in ([since.back] if since else [Back.STEP, Back.YEAR]))
    return list({tuple(fact.place for fact in each.facts()): each for each in found if each}.values())


def _shares(search: Search, query: Query) -> Iterator[Result]:
    level = replace(query, role=Role.LEVEL)
    if len(query.when.periods) == 2 and not query.other.keywords:
        # "The ratio of revenue in 2024 to 2023".
        first, second = (replace(query.when, periods=(each,)) for each in query.when.periods)
        ratios = (operate("/", each.value, each.at(second)) for each in search.series(replace(level, when=first)))
        yield from map(Result, filter(None, ratios))
    if not any(layer.measures for layer in query.layers[: query.local]):
        level = level.adding(of_terms(*query.other.measures))
    parts = [each.value for each in search.series(level)]
    if not parts and (function := aggregates.function_of(query)) in ("sum", None):
        parts = [each.expr for each in aggregates_of(search, level, function or "sum")][:1]
    for part in parts[:2]:
        wholes = [each.value for each in search.series(beside(level, query.other, is_whole=True))]
        if not wholes and not query.other.measures - part.facts()[0].label.terms:
            wholes = [each.expr for each in aggregates_of(search, beside(level, query.other, is_whole=True), "sum")][
                -1:
            ]
        for whole in wholes[:2]:
            if whole.value != part.value and (
                share := operate("/", part.magnitude() if query.amount.sign >= 0 else part, whole)
            ):
                yield Result(share)


def beside(query: Query, other: Wording, *, is_whole: bool = False) -> Query:
    """The other side of a comparison: what `other` names, and the same as the figure in all else."""
    dropped = set[str]()
    for layer in query.layers:
        dropped |= layer.keywords - layer.names - layer.bases if other.keywords - other.names - other.bases else set()
        dropped |= layer.names if other.names or (is_whole and not other.measures) else set()
        dropped |= layer.keywords - layer.measures - layer.bases if is_whole and other.has("total") else set()
    rest = query.dropping(frozenset(dropped) - other.terms)
    return replace(rest, layers=(joined([other, rest.own]), *rest.layers[1:]))
