"""The verdict on one figure.

| The value | The words                     | Verdict                        |
|-----------|-------------------------------|--------------------------------|
| matches   | agree on every dimension      | supported or computed          |
| matches   | are silent on some            | a doubt, which cites the place |
| matches   | conflict on some              | that place is out              |
| differs   | agree, with no word left over | contradicted                   |
| otherwise |                               | unsupported                    |
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from gateway.attribution.claims.query import Query
from gateway.attribution.figures import fit, operations, told
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding, vouched
from gateway.attribution.figures.fit import Agreement, Fit
from gateway.attribution.figures.operations import Result
from gateway.attribution.figures.places import Place, is_of_kind, places
from gateway.attribution.figures.search import Search
from gateway.attribution.figures.values import has_sign, has_size, in_units, is_comparable, is_one_out
from gateway.attribution.figures.working import instead
from gateway.domain.claim import Verdict
from gateway.facts.fact import Fact
from gateway.language.mentions import Role

_MOST_CANDIDATES = 3
# A value that is further off than this, and has other digits, is more likely of something else than a mistake.
_PLAUSIBLE = 3


def verdict(search: Search, query: Query, established: Iterable[Result]) -> Finding:
    """`established` is what follows from the answer's earlier figures."""
    printed = query.as_printed()
    looked_up: list[Result] = []
    seen: list[Place] = []
    for place in places(search, printed):
        if place.agreement is Agreement.AGREES and has_sign(query, place.expr):
            is_only_table = place.cells and len(search.holdings.all) == len(place.holding.document.grids) == 1
            looked_up = [] if is_only_table else looked_up or _looked_up(search, query, printed)
            if not (better := _outranking(place, looked_up, query)):
                return vouched(query, place.expr, fit.reasons(place.fits), _rival(search, place, looked_up, query))
            other = f"one that the words fit better gives {instead(query, better)}"
            place = replace(place, fits=[Fit(fit.PLACE, Agreement.SILENT, other)])
        seen.append(place)
    tried, looked_up = [], looked_up or _looked_up(search, query, printed)
    is_printed = any(is_comparable(query, each.expr) for each in looked_up)
    for result in chain(looked_up, operations.results(search, query, is_printed=is_printed), established):
        if has_size(query, result.expr) and (result.is_unsigned or has_sign(query, result.expr)):
            return vouched(query, result.expr, ["the words pick these cells, and name any operation on them"])
        tried.append(result)

    open_places = sorted((each for each in seen if _is_candidate(each, query)), key=Place.likelihood, reverse=True)
    firm = [each.expr for each in tried if each.cells and each.cells.is_firm(query)]
    if wrong := _contradicting(query, firm or told.firm(search.holdings, printed), open_places):
        return Finding(query, Verdict.CONTRADICTED, wrong, ["every word agrees with a place that gives another value"])
    reasons = [str(each) for each in (open_places or seen)[:1]] or ["no place holds this value"]
    return Finding(query, Verdict.UNSUPPORTED, None, reasons, [each.expr for each in open_places[:_MOST_CANDIDATES]])


def _looked_up(search: Search, query: Query, printed: Query) -> list[Result]:
    return [Result(each.value, each.cells) for each in search.printed(printed) if is_of_kind(query, each.value)]


def _is_candidate(place: Place, query: Query) -> bool:
    is_chance = place.holding.is_long and not place.shared and query.amount.digits < 3
    is_other_sign = not has_sign(query, place.expr) and (
        query.amount.sign or query.direction or place.agreement is Agreement.AGREES
    )
    return not (place.agreement is Agreement.CONFLICTS or is_chance or is_other_sign)


def _differs(query: Query, expr: Expr) -> bool:
    return is_comparable(query, expr) and not has_size(query, expr)


def _outranking(place: Place, looked_up: Sequence[Result], query: Query) -> Expr | None:
    """Another value that the words fit better: in a table that has more of them, or in the company's own statements."""
    rivals = [(expr, cells) for expr, cells, _ in looked_up if cells and cells.holding is place.holding]
    is_lesser = not place.expr.facts()[0].is_in_statement
    for expr, cells in rivals if all(_differs(query, expr) for expr, _ in rivals) else ():
        is_hidden = place.cells is not None and place.cells.grid.table.hidden and not cells.grid.table.hidden
        is_first = is_hidden or (is_lesser and (cells.grid.title.is_statement or cells.recalls > place.recalls))
        if cells.explains > place.explains or (is_first and cells.explains >= place.explains):
            return expr
    return None


def _rival(search: Search, place: Place, looked_up: Sequence[Result], query: Query) -> Expr | None:
    """What another source gives for the very same words, unless it is the same value with fewer digits."""
    if len(search.holdings.all) < 2:
        return None
    tabled = [each.expr for each in looked_up if each.cells and each.cells.explains_all]
    for expr in (*tabled, *told.firm(search.holdings, query.as_printed())):
        is_rounder = abs(abs(expr.value) - abs(place.expr.value)) <= _half_digit(expr.facts()[0])
        if expr.source is not place.expr.source and _differs(query, expr) and not is_rounder:
            return expr
    return None


def _half_digit(fact: Fact) -> float:
    decimals = len(f"{fact.value.number:.10g}".partition(".")[2])
    return 0.5 * 10.0**-decimals * (fact.value.scale or 1) * (0.01 if fact.value.unit.value else 1)


def _is_same_line(one: Fact, other: Fact) -> bool:
    is_same_row = one.row_label == other.row_label and one.period == other.period
    is_beside = is_same_row and one.column_label != other.column_label
    return one.label.measures == other.label.measures and not is_beside


def _contradicting(query: Query, firm: Sequence[Expr], open_places: Sequence[Place]) -> Expr | None:
    """The one value that every word agrees with, unless the figure may yet be right."""
    amount = query.amount
    firm = [each for each in firm if is_comparable(query, each) or (each.currency and amount.currency)]
    if len({abs(each.value) for each in firm}) != 1 or amount.bound or query.says("supposing"):
        return None
    expr, fact = firm[0], firm[0].facts()[0]
    if has_size(query, expr):
        return (
            None
            if query.own.is_outflow or (query.role is Role.CHANGE and not (amount.sign or query.direction))
            else expr
        )
    # The same line of another period or company is the likely mistake. Another line may be what was meant.
    siblings = [each for each in open_places if _is_same_line(each.expr.facts()[0], fact)]
    if is_one_out(query, expr) or any(
        each.shared and (each not in siblings or each.holding.is_long) for each in open_places
    ):
        return None
    sizes = [abs(each) for each in in_units(replace(query, amount=replace(amount, currency=expr.currency)), expr)]
    factors = (1e3, 1e-3) if amount.scale and (expr.scale or abs(expr.value) > 1e5) else ()
    is_misscaled = any(amount.shows(size * factor) for size in sizes for factor in factors)
    return (
        expr
        if is_misscaled
        or siblings
        or any(amount.size / _PLAUSIBLE <= size <= amount.size * _PLAUSIBLE for size in sizes)
        else None
    )
