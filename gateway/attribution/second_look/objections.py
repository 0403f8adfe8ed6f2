"""What the rules have against a place that a model named.

They read a free or foreign sentence poorly, so only a firm conflict puts a place out. A weaker objection keeps it from
contradicting anything.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from gateway.attribution.claims.query import Back, Query
from gateway.attribution.figures import fit, told
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.fit import Agreement, Fit
from gateway.attribution.figures.holdings import Holding
from gateway.attribution.figures.places import fits_cell
from gateway.attribution.figures.search import Search
from gateway.attribution.second_look.exhibit import Spot
from gateway.attribution.statement import Statement
from gateway.domain.locator import CellAt
from gateway.language.mentions import Role
from gateway.language.periods import Overlap, find_periods, overlap


class Standing(IntEnum):
    RULED_OUT = 0
    # The words seem to point elsewhere.
    DISPUTED = 1
    # The rules cannot tell.
    OPEN = 2
    AGREED = 3


class Objection(NamedTuple):
    standing: Standing
    reason: str = ""
    dimension: str = ""


def objection(
    search: Search, statement: Statement, query: Query, expr: Expr, spots: Mapping[object, Spot]
) -> Objection:
    """A formula reaches to other periods and lines by its nature, so its best operand decides."""
    found = max(_of_leaf(search, statement, query, leaf, spots.get(leaf.fact)) for leaf in expr.leaves())
    if expr.parts and found.standing is Standing.RULED_OUT and found.dimension == fit.LABEL:
        # Revenue less costs is profit, though the table has a line for a profit of another kind.
        return Objection(Standing.DISPUTED, found.reason)
    return found


def _of_leaf(search: Search, statement: Statement, query: Query, leaf: Expr, spot: Spot | None) -> Objection:
    assert leaf.fact, "a leaf is a fact of a source"
    holding = next((each for each in search.holdings.bearing_on(query) if each.source is leaf.source), None)
    if holding is None:
        is_firm = bool(search.holdings.known_by(query.own.names))
        return Objection(Standing.RULED_OUT if is_firm else Standing.DISPUTED, "the source is another company's")
    place, printed = leaf.fact.place, query.as_printed()
    if spot and spot.number:
        fits, _ = told.fits(search.holdings, holding, spot.number.told, printed)
    else:
        assert isinstance(place, CellAt), "a number within words has its spot"
        grid = next(each for each in holding.document.grids if each.number == place.table)
        fits = list(fits_cell(search.pick(holding, grid, printed), printed, place.row, place.column))
    if holding.source.origin.library and _is_anothers(holding, query, leaf):
        return Objection(Standing.RULED_OUT, "the source is another company's")
    conflicts = [each for each in fits if each.agreement is Agreement.CONFLICTS]
    if firm := next((each for each in conflicts if _is_firm(each, statement, query, leaf, spot)), None):
        return Objection(Standing.RULED_OUT, str(firm), firm.dimension)
    if weak := next((each for each in fits if each in conflicts or each.dimension == fit.PLACE), None):
        return Objection(Standing.DISPUTED if weak in conflicts or weak == fit.ELSEWHERE else Standing.OPEN, str(weak))
    return Objection(Standing.AGREED if fit.worst(fits) is Agreement.AGREES else Standing.OPEN)


def _is_anothers(holding: Holding, query: Query, leaf: Expr) -> bool:
    """Whether the words give the figure to someone whom neither the document's company nor its labels are."""
    assert leaf.fact
    owners = next((each.owners for each in query.layers if each.names), query.own.owners)
    others = (each for each in owners - leaf.fact.label.terms - leaf.fact.around.terms if not holding.is_called(each))
    return bool(holding.owners) and any(others)


def _is_firm(conflict: Fit, statement: Statement, query: Query, leaf: Expr, spot: Spot | None) -> bool:
    if conflict.dimension != "period":
        return conflict.dimension != "measure"
    # A sentence's period is firm only where it names one, and does not reach back from it.
    assert leaf.fact
    named = {period for _, _, period in find_periods(statement.plain)}
    is_plain = query.role is not Role.BASE and query.when.back is Back.NOT and not query.says("sometime")
    if spot and spot.number and len({period for _, _, period in find_periods(leaf.fact.quote)}) != 1:
        return False
    # In "the notes due 2028" the year names a row.
    held = [leaf.fact.period, *(period for _, _, period in find_periods(leaf.fact.row_label))]
    return is_plain and all(overlap(each, other) is Overlap.NO for each in named for other in held)
