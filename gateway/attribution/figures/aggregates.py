"""Totals, averages and extremes over the cells that the words pick, in time linear in their number."""

import math
import statistics
from dataclasses import replace

from gateway.attribution.claims.query import Query, When
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.expr import Expr, aggregate
from gateway.language.periods import Period
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary
from gateway.language.wording import units_of
from gateway.language.words import is_span

# An aggregate over more cells than this names their range, and cites the two ends of it.
MOST_CITED = 20
_FUNCTIONS = {
    "median": "median",
    "average": "average",
    "midpoint": "average",
    "highest": "highest",
    "lowest": "lowest",
    "sum": "sum",
    "total": "sum",
}


def function_of(query: Query) -> str | None:
    return next((function for word_class, function in _FUNCTIONS.items() if query.own.has(word_class)), None)


def trailing(query: Query) -> tuple[int, Terms] | None:
    """How many quarters "the last four quarters" or "trailing twelve months" are, and the words that say so."""
    local = NO_TERMS.union(*(layer.terms for layer in query.layers[: query.local]))
    spans = frozenset(term for term in local if is_span(term) and (term[-1] == "q" or term == "12m")) | (
        local & vocabulary()["trailing"]
    )
    counts = [int(term[:-1]) for term in spans if is_span(term) and term[-1] == "q"]
    return (min(counts, default=4), spans) if spans else None


def spans(query: Query) -> list[When | None]:
    """The stretches of time that an aggregate may cover. None is the latest period, for one across other members."""
    if len(periods := each_period(query)) > 1:
        return [When(tuple(each.periods[0] for each in periods), is_stated=True)]
    if query.since and query.since.periods:
        return [When(query.since.periods + query.when.periods[-1:], is_stated=True, is_range=True)]
    if query.when.periods:
        return [query.when] if query.when.is_stated else [query.when, When()]
    return [When(), None]


def each_period(query: Query) -> list[When]:
    """The years from one to another, or else the periods that are listed."""
    periods = [*(query.since.periods if query.since and query.since.is_stated else ()), *query.when.periods]
    is_range = len(periods) == 2 and (query.since or query.when.is_range)
    if is_range and all(each == Period(each.year, fiscal=each.fiscal) for each in periods):
        first, last = sorted(each.year for each in periods)
        periods = [periods[0]._replace(year=year) for year in range(first, min(last, first + 50) + 1)]
    elif is_range:
        return []
    return [When((each,), is_stated=True) for each in dict.fromkeys(periods)]


def whole(cells: Cells, query: Query, when: When) -> Expr | None:
    """The sum of one column's rows for one period, if they are parts of something and their measure adds up."""
    chosen = cells.at(query, when)
    if not chosen.agree or len(chosen.columns) > 1 or not (first := chosen.expr(chosen.rows[0], chosen.columns[0])):
        return None
    label = first.facts()[0].label
    adds_up = label.has("part_of_whole") or not (first.is_rate or units_of(label) - {"money", "count"})
    is_one_measure = all(not each.has_measures or each in cells.names for each in cells.grid.down)
    return over(chosen, "sum") if adds_up and is_one_measure else None


def over(cells: Cells, function: str) -> Expr | None:
    """None unless the cells are several values of one measure, or of measures that the words list."""
    grid = cells.grid
    stub = next((each for each in grid.down[:1] if each.bare and len(each.bare) < len(each.keys)), None)
    # A row of totals is no member.
    rows = [row for row in cells.rows if stub.of[row] not in stub.bare] if stub and len(cells.rows) > 1 else cells.rows
    if any(found.are_alike and dimension.has_measures for dimension, found in cells.names.items()):
        return None
    if len(rows) * len(cells.columns) <= MOST_CITED:
        values = [value for place in replace(cells, rows=rows).filled(MOST_CITED) if (value := cells.expr(*place))]
        return aggregate(function, values) if len(values) > 1 else None
    if len(cells.columns) > 1 and len(rows) > 1:
        return None
    if len(rows) == 1:
        places = [(rows[0], column) for column in cells.columns]
        numbers = [grid.numbers(column)[row] for row, column in places]
    else:
        numbers = list(map(grid.numbers(cells.columns[0]).__getitem__, rows))

    def at(index: int) -> Expr | None:
        return cells.expr(*places[index]) if len(rows) == 1 else cells.expr(rows[index], cells.columns[0])

    present = [each for each in numbers if each == each]
    if len(present) < 2:
        return None
    if function in ("highest", "lowest"):
        return at(numbers.index(max(present) if function == "highest" else min(present)))
    first, last = (
        at(numbers.index(present[0])),
        at(next(each for each in reversed(range(len(numbers))) if numbers[each] == numbers[each])),
    )
    if not (first and last and first.fact):
        return None
    factor = 0.01 if first.is_rate else first.scale or 1
    whole = math.fsum(present) * factor
    result = statistics.median(present) * factor if function == "median" else whole
    result /= len(present) if function == "average" else 1
    return replace(
        first, value=result, source=None, fact=None, symbol=function, parts=(first, last), extent=(len(present), whole)
    )
