"""The values that the words ask for: looked up in the table that fits them best, or worked out by a definition."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from gateway.attribution.claims.query import Back, Query, When
from gateway.attribution.figures import aggregates
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.expr import Expr, aggregate, constant, operate
from gateway.attribution.figures.holdings import Holding, Holdings
from gateway.attribution.figures.naming import meanings
from gateway.attribution.figures.picking import pick
from gateway.facts.grid import Grid
from gateway.language.amounts import Amount
from gateway.language.arithmetic import Call, Node, Operator
from gateway.language.vocabulary import NO_TERMS, vocabulary

# Of a filing's hundreds of tables, this many of those with most of the words are read for one figure.
_MOST_GRIDS = 5
_DEEPEST_DEFINITION = 3


@dataclass(frozen=True, slots=True)
class Series:
    """One thing's value in the period asked for, and the way to its values in others."""

    value: Expr
    at: Callable[[When], Expr | None]
    # None for a measure that is worked out.
    cells: Cells | None = None

    def before(self, back: Back) -> Expr | None:
        period = max((fact.period for fact in self.value.facts()), key=lambda each: each.end)
        return self.at(When((period,), back, True)) if period.is_dated else self.at(When((), back))


class Search:
    def __init__(self, holdings: Holdings) -> None:
        self.holdings = holdings
        self._picked: dict[tuple[object, ...], Cells] = {}
        self._tables: dict[tuple[object, ...], list[Cells]] = {}

    def forget(self) -> None:
        self._picked.clear()
        self._tables.clear()

    def pick(self, holding: Holding, grid: Grid, query: Query) -> Cells:
        if (key := (holding, grid, query.layers, query.misfits)) not in self._picked:
            self._picked[key] = pick(self.holdings, holding, grid, query)
        return self._picked[key]

    def tables(self, query: Query) -> list[Cells]:
        """The places that the words agree with, of any period; first those that account for most of them."""
        if (key := (query.layers, query.misfits)) not in self._tables:
            found = (
                self.pick(each, grid, query)
                for each in self.holdings.bearing_on(query)
                for grid in _naming(each, query)
            )
            self._tables[key] = sorted((each for each in found if each.agree), key=rank, reverse=True)
        return self._tables[key]

    def printed(self, query: Query) -> list[Series]:
        """What the tables that the words fit best, in each source, give for them."""
        found: list[Series] = []
        for cells in self.tables(query):
            # A segment that was named earlier may be meant, and so may the whole company.
            best = next((each.cells for each in found if each.cells and each.cells.holding is cells.holding), None)
            if (
                best
                and rank(cells) < rank(best)
                and not (cells.grid.title.is_statement and cells.explains == best.explains)
            ):
                continue
            if value := _value(cells, query, query.when):
                found.append(Series(value, partial(self._again, cells, query), cells))
        return found

    def series(self, query: Query, depth: int = 0) -> Iterator[Series]:
        """What the sources print, or else what the measure's definitions give."""
        defined = self.defined(query, depth) if depth < _DEEPEST_DEFINITION else ()
        yield from self.printed(query) or chain(defined, self.wholes(query))

    def wholes(self, query: Query) -> Iterator[Series]:
        """Words that name no one holding, segment or region speak of them all: "the book lost $5,000"."""
        for cells in self.tables(query)[:1]:
            at = partial(aggregates.whole, cells, query)
            if not cells.holding.is_long and (value := at(query.when)):
                yield Series(value, at)

    def defined(self, query: Query, depth: int = 0) -> Iterator[Series]:
        measures = next((layer.measures for layer in query.layers if layer.keywords - layer.names - layer.bases), ())
        # "Operating margin on total revenue" names one measure, and what it is made of.
        inputs = NO_TERMS.union(*map(vocabulary().inputs, measures)) & set(measures) if len(measures) > 1 else NO_TERMS
        for term in whole if len(whole := set(measures) - inputs) == 1 else ():
            for node in vocabulary().definitions.get(term, ()):
                at = partial(self._work_out, node, term, query.dropping(inputs), depth)
                if value := at(query.when):
                    yield Series(value, at)

    def _again(self, cells: Cells, query: Query, when: When) -> Expr | None:
        """Another period's value may stand in another table under the same labels."""
        like = (
            each
            for each in self.tables(query)
            if each.explains == cells.explains and each.grid.title.is_statement == cells.grid.title.is_statement
        )
        return _value(cells, query, when) or next(
            filter(None, (_value(each, query, when) for each in like if when.back is Back.NOT)), None
        )

    def _work_out(self, node: Node, term: str, query: Query, depth: int, when: When) -> Expr | None:
        if isinstance(node, Amount):
            return constant(node.size)
        if isinstance(node, Operator):
            left = self._work_out(node.left, term, query, depth, when)
            return left and operate(node.symbol, left, self._work_out(node.right, term, query, depth, when))
        if isinstance(node, Call):
            at = partial(self._work_out, node.arguments[0], term, query, depth)
            now = at(when)
            before = now and Series(now, at).before(Back.STEP)
            return before if node.name == "previous" or not (now and before) else aggregate("average", [before, now])
        inner = replace(query.swapping(term, node), when=when)
        value = next((each.value for each in self.series(inner, depth + 1)), None)
        return value and (
            value.magnitude()
            if node in vocabulary()["outflow"] or all(fact.label.is_outflow for fact in value.facts())
            else value
        )


def rank(cells: Cells) -> tuple[int, int, bool, bool]:
    return len(cells.explains), len(cells.recalls), cells.grid.title.is_statement, not cells.grid.table.hidden


def _value(cells: Cells, query: Query, when: When) -> Expr | None:
    timed = cells.at(query, when)
    if timed.agree and (value := timed.only()):
        return value
    if not (timed.rows and when.periods):
        return None
    # The parts of a period: a balance is the last of them, and a flow their sum if they fill it.
    parts = cells.at(query, when, every=True)
    values = [value for place in parts.filled(12) if (value := parts.expr(*place))] if parts.agree else []
    periods = [fact.period for value in values for fact in value.facts()]
    if not values or len(set(periods)) < len(periods) or len(periods) > 12:
        return None
    kinds = {vocabulary().measures[term].over_time for value in values[:1] for term in value.facts()[0].label.measures}
    asked, last = when.periods[0], max(zip(periods, values, strict=True), key=lambda each: each[0].end)
    if kinds == {"last"} or query.says("at_end"):
        return last[1] if last[0].last_month == asked.last_month or last[0].quarter == 4 else None
    return (
        aggregate("sum", values)
        if kinds == {"sum"} and sum(each.months for each in periods) == (asked.months or 12)
        else None
    )


def _naming(holding: Holding, query: Query) -> Sequence[Grid]:
    document = holding.document
    if not holding.is_long:
        return document.grids
    layer = next((each for each in query.layers if each.measures), query.own)
    counts: Counter[Grid] = Counter()
    for words in (layer.measures, query.own.keywords - layer.measures):
        meant = [term for term, word in (layer.derive(meanings) | query.own.derive(meanings)).items() if word in words]
        counts.update({grid for term in meant for grid in document.grids_naming(term)})
    names = NO_TERMS.union(*(each.names for each in query.layers))
    scores = {
        grid: count + len(names & grid.title.words.names) + grid.title.is_statement for grid, count in counts.items()
    }
    for term in names - query.own.keywords:
        scores |= {grid: scores[grid] + 1 for grid in document.grids_naming(term) if grid in scores}
    return sorted(scores, key=lambda grid: (-scores[grid], grid.number))[:_MOST_GRIDS]
