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
from gateway.attribution.figures import fit, operations
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding, vouched
from gateway.attribution.figures.fit import Agreement, Fit
from gateway.attribution.figures.operations import Result
from gateway.attribution.figures.places import Place, is_of_kind, places
from gateway.attribution.figures.search import Search
from gateway.attribution.figures.values import has_sign, has_size, in_units, is_comparable, is_one_out
from gateway.attribution.figures.working import instead
from gateway.domain.claim import Verdict

_MOST_CANDIDATES = 3
# A value that is further off than this, and has other digits, is more likely of something else than a mistake.
_PLAUSIBLE = 3


def verdict(search: Search, query: Query, established: Iterable[Result]) -> Finding:
    """`established` is what follows from the answer's earlier figures."""
    printed = query.as_printed()
    looked_up = [Result(each.value, each.cells) for each in search.printed(printed) if is_of_kind(query, each.value)]
    seen: list[Place] = []
    for place in places(search, printed):
        if place.agreement is Agreement.AGREES and has_sign(query, place.expr):
            if not (better := _outranking(place, looked_up, query)):
                return vouched(query, place.expr, fit.reasons(place.fits), _rival(place, looked_up, query))
            other = f"one that the words fit better gives {instead(query, better)}"
            place = replace(place, fits=[Fit("the place", Agreement.SILENT, other)])
        seen.append(place)
    tried = []
    for result in chain(
        looked_up,
        operations.results(search, query, is_printed=any(is_comparable(query, each.expr) for each in looked_up)),
        established,
    ):
        if has_size(query, result.expr) and (result.is_unsigned or has_sign(query, result.expr)):
            return vouched(query, result.expr, ["the words pick these cells, and name any operation on them"])
        tried.append(result)

    open_places = sorted((each for each in seen if _is_candidate(each, query)), key=Place.likelihood, reverse=True)
    if wrong := _contradicting(query, tried, open_places):
        return Finding(query, Verdict.CONTRADICTED, wrong, ["every word agrees with a place that gives another value"])
    reasons = [str(each) for each in (open_places or seen)[:1]] or ["no place holds this value"]
    return Finding(query, Verdict.UNSUPPORTED, None, reasons, [each.expr for each in open_places[:_MOST_CANDIDATES]])


def _is_candidate(place: Place, query: Query) -> bool:
    is_chance = place.holding.is_long and not place.shared and query.amount.digits < 3
    is_other_sign = not has_sign(query, place.expr) and (
        query.amount.sign or query.direction or place.agreement is Agreement.AGREES
    )
    return not (place.agreement is Agreement.CONFLICTS or is_chance or is_other_sign)


def _differing(results: Sequence[Result], query: Query) -> list[Result]:
    return [each for each in results if is_comparable(query, each.expr) and not has_size(query, each.expr)]


def _outranking(place: Place, looked_up: Sequence[Result], query: Query) -> Expr | None:
    """Another value that the words fit better: in a table that has more of them, or in the company's own statements."""
    same_source = [each for each in looked_up if each.cells and each.cells.holding is place.holding]
    if len(rivals := _differing(same_source, query)) < len(same_source):
        return None
    for expr, cells, _ in rivals:
        assert cells is not None
        is_hidden = place.cells is not None and place.cells.grid.table.hidden and not cells.grid.table.hidden
        is_first = is_hidden or (cells.grid.title.is_statement and not place.expr.facts()[0].is_in_statement)
        is_first = is_first or (cells.recalls > place.recalls and not place.expr.facts()[0].is_in_statement)
        if cells.explains > place.explains or (is_first and cells.explains >= place.explains):
            return expr
    return None


def _rival(place: Place, looked_up: Sequence[Result], query: Query) -> Expr | None:
    others = [
        each for each in looked_up if each.cells and each.cells.holding is not place.holding and each.cells.explains_all
    ]
    return next((each.expr for each in _differing(others, query)), None)


def _contradicting(query: Query, tried: Sequence[Result], open_places: Sequence[Place]) -> Expr | None:
    """The value of the one place that every word agrees with."""
    firm = [(expr, cells) for expr, cells, _ in tried if cells and cells.is_firm(query)]
    firm = [(expr, cells) for expr, cells in firm if is_comparable(query, expr)]
    if not firm or len({abs(expr.value) for expr, _ in firm}) > 1 or query.amount.bound or query.says("supposing"):
        return None
    expr, cells = firm[0]
    is_elsewhere = any(
        each.shared and (each.cells is None or each.cells.grid is not cells.grid) for each in open_places
    )
    size, sizes = query.amount.size, [abs(each) for each in in_units(query, expr)]
    is_plausible = any(size / _PLAUSIBLE <= each <= size * _PLAUSIBLE for each in sizes)
    is_misscaled = (
        query.amount.scale
        and (expr.scale or abs(expr.value) > 1e5)
        and any(query.amount.shows(each * factor) for each in sizes for factor in (1e3, 1e-3))
    )
    is_sibling = any(
        each.cells is cells
        and query.when.is_stated
        and each.expr.facts()[0].label.telling == expr.facts()[0].label.telling
        for each in open_places
    )
    if has_size(query, expr) and not (
        query.amount.sign or query.direction or query.own.sign or query.own.has("positive")
    ):
        return None
    return (
        expr if (is_plausible or is_misscaled or is_sibling) and not (is_elsewhere or is_one_out(query, expr)) else None
    )
