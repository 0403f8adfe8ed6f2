"""Every place that holds a figure's value, each with how well the words fit it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway.attribution.claims.query import Query
from gateway.attribution.figures import fit, told
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.expr import Expr, stated
from gateway.attribution.figures.fit import Agreement, Fit
from gateway.attribution.figures.holdings import Holding
from gateway.attribution.figures.naming import meanings
from gateway.attribution.figures.search import Search
from gateway.attribution.figures.values import has_size, is_comparable, printed_ranges
from gateway.domain.locator import CellAt
from gateway.facts.document import Cell, Range
from gateway.facts.grid import Grid
from gateway.language.amounts import Unit
from gateway.language.mentions import Role
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary
from gateway.language.wording import units_of

# A short figure stands in many places of a filing. This many of those with most of its words are read.
_MOST_CELLS = 16
_MOST_SENTENCES = 8


@dataclass(frozen=True, slots=True)
class Place:
    expr: Expr
    fits: Sequence[Fit]
    # The nearby words that it accounts for.
    explains: Terms
    # How many of the words, near or far, its labels have.
    shared: int
    holding: Holding
    cells: Cells | None = None

    @property
    def agreement(self) -> Agreement:
        return fit.worst(self.fits)

    @property
    def recalls(self) -> Terms:
        return self.cells.recalls if self.cells else NO_TERMS

    def likelihood(self) -> tuple[int, int, bool]:
        open_points = sum(each.agreement is Agreement.SILENT for each in self.fits)
        return self.shared, -open_points, self.expr.facts()[0].is_in_statement

    def __str__(self) -> str:
        fact = self.expr.facts()[0]
        where = ", ".join(filter(None, (fact.row_label, fact.column_label))) or "a sentence"
        faults = "; ".join(str(each) for each in self.fits if each.agreement is not Agreement.AGREES)
        return f"found at {where}, but {faults or 'with the other sign'}"


def places(search: Search, query: Query) -> Iterator[Place]:
    """Cells first. The figure's sign is not looked at."""
    holdings = list(search.holdings.bearing_on(query))
    ranges = printed_ranges(query.amount, query)
    known = vocabulary()
    near, far = (
        frozenset(
            term
            for layer in layers
            for term in layer.derive(meanings)
            if term not in known.known or term in known.measures
        )
        for layers in (query.layers[: query.local], query.layers)
    )

    def shared(terms: Terms) -> int:
        return 2 * len(terms & near) + len(terms & far)

    for holding in holdings:
        cells = [
            *holding.document.cells_holding(ranges),
            *(each for grid in holding.document.large for each in _scan(search, holding, grid, query, ranges)),
        ]
        scores = {each: shared(each[0].terms_at(each[1], each[2])) for each in cells}
        for cell in sorted(cells, key=lambda each: (-scores[each], not each[0].title.is_statement))[:_MOST_CELLS]:
            grid, row, column = cell
            fact = grid.fact(row, column, holding.notation)
            value = stated(holding.source, fact) if fact else None
            if (
                value
                and not (value.scale or value.is_rate)
                and query.amount.scale
                and query.amount.shows(abs(value.value))
            ):
                yield Place(
                    value, [Fit("scale", Agreement.SILENT, "the source gives none")], NO_TERMS, scores[cell], holding
                )
            elif value and has_size(query, value):
                picked = search.pick(holding, grid, query)
                kind = [] if is_of_kind(query, value) else [Fit("the kind of figure", Agreement.SILENT)]
                yield Place(
                    value,
                    [*fits_cell(picked, query, row, column), *kind],
                    picked.explains,
                    scores[cell],
                    holding,
                    picked,
                )
    for holding in holdings:
        sentences = holding.document.sentences_holding(ranges)
        for sentence in sorted(
            sentences, key=lambda each: -shared(each.terms) if len(sentences) > _MOST_SENTENCES else 0
        )[:_MOST_SENTENCES]:
            for each in sentence.figures:
                if has_size(query, value := stated(holding.source, each.fact)):
                    fits, explains = told.fits(search.holdings, holding, each, query)
                    fits += [] if is_of_kind(query, value) else [Fit("the kind of figure", Agreement.SILENT)]
                    yield Place(
                        value,
                        fits,
                        explains,
                        shared(each.fact.label.terms),
                        holding,
                    )


def fits_cell(picked: Cells, query: Query, row: int, column: int) -> Sequence[Fit]:
    if conflict := picked.rules_out(query, row, column):
        return [conflict]
    timed = picked.at(query)
    if row not in timed.rows or column not in timed.columns:
        return [
            fit.ELSEWHERE,
            *(each for each in timed.fits if each.agreement is Agreement.SILENT),
        ]
    others = (value for place in timed.filled(_MOST_CELLS) if (value := timed.expr(*place)))
    is_open = any(
        is_comparable(query, each) and is_of_kind(query, each) and not has_size(query, each) for each in others
    )
    return (
        [*timed.fits, Fit(fit.PLACE, Agreement.SILENT, "the words fit other cells as well")] if is_open else timed.fits
    )


def _scan(search: Search, holding: Holding, grid: Grid, query: Query, ranges: Sequence[Range]) -> Iterator[Cell]:
    """In a large table, only the cells that the words leave open are looked through."""
    picked = search.pick(holding, grid, query)
    timed = picked.at(query)
    for rows in (timed.rows, picked.rows) if len(timed.rows) < len(picked.rows) else (picked.rows,):
        for column in picked.columns[:4]:
            numbers = grid.numbers(column)
            for low, high in ranges if len(rows) < 2000 else ranges[:1]:
                yield from [(grid, row, column) for row in rows if low <= abs(numbers[row]) <= high][:_MOST_CELLS]


def is_of_kind(query: Query, expr: Expr) -> bool:
    """Whether a printed value is a change, an average, a quarter's or one per share, if that is what the figure is."""
    fact = expr.facts()[0]
    label, known = fact.label, vocabulary()
    is_flow = any(known.measures[term].over_time == "sum" for term in label.measures)
    is_month = any(each.month and not (each.day or each.months) for each in query.when.periods)
    is_year = fact.period.months == 12 or (fact.period.year and not (fact.period.month or fact.period.months))
    if is_flow and is_year and not expr.parts and (query.own.has("in_part") or is_month) and not label.has("in_part"):
        return False
    if query.amount.is_rate and label.has("number") and not (expr.is_rate or label.has("change")):
        return False
    is_per_share = query.own.has("per_share") or "per share" in query.own.derive(units_of)
    if is_per_share and (expr.scale or 1) * abs(fact.value.number) > 1e5:
        return False
    if query.role is Role.CHANGE and isinstance(fact.place, CellAt) and not expr.parts:
        units = {known.measures[term].unit for term in label.measures - known["returns"]}
        is_rate = (
            expr.is_rate or (bool(expr.percents) and not units and not label.has("number"))
        ) and query.amount.unit is Unit.PERCENT
        is_change = label.has("change") or fact.around.has("change") or label.has("year_on_year")
        return is_change or (is_rate and "percent" not in units and not label.has("share"))
    return all(not query.own.has(each) or label.has(each) or fact.around.has(each) for each in ("average", "median"))
