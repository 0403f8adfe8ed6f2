"""The value of an address, or of a formula over addresses. The gateway reads every cell and does the sum itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.attribution.claims.query import Query
from gateway.attribution.figures import aggregates
from gateway.attribution.figures.cells import Cells
from gateway.attribution.figures.constants import work_out
from gateway.attribution.figures.expr import Expr, assumed, stated
from gateway.attribution.figures.formulas import is_periodic
from gateway.attribution.second_look.exhibit import Spot
from gateway.attribution.second_look.request import Request
from gateway.domain.locator import CellAt, Span
from gateway.domain.source import Source
from gateway.language.amounts import Amount
from gateway.language.arithmetic import Call, Node, Operator, parse_definition

_RANGE = re.compile(r"(?P<table>T\d+\.)(?P<first>[A-Z]+\d+) ?: ?(?:(?P=table))?(?P<last>[A-Z]+\d+)")
_OVER_RANGES = {"sum": "sum", "average": "average", "median": "median", "max": "highest", "min": "lowest"}


class Sums:
    def __init__(self, request: Request, query: Query) -> None:
        self._request, self._query = request, query
        # The values that stand in the formula under names of the gateway's own.
        self._made: dict[str, Expr | None] = {}
        # Where each leaf was read.
        self.spots: dict[object, Spot] = {}

    def value(self, place: str) -> Expr | None:
        """None unless it is well formed, rests on a source, and names only what was shown."""
        node = parse_definition(re.sub(" ?[-−] ?", " - ", place.replace("×", "*")), str)
        if not node:
            return None
        node, periodic = self._resolved(node), is_periodic(self._query)
        expr = work_out(node, self._leaf, is_periodic=periodic)
        if expr and expr.symbol in ("+", "-") and self._query.amount.is_rate and _mixes_notations(expr):
            expr = work_out(node, lambda name: (leaf := self._leaf(name)) and leaf.as_rate(), is_periodic=periodic)
        return expr if expr and expr.facts() else None

    def beside(self, places: Sequence[tuple[Source | None, CellAt | Span]]) -> Iterator[Expr]:
        """The values that were shown in the same rows as these places."""
        rows = {(source, place.table, place.row) for source, place in places if isinstance(place, CellAt)}
        return filter(None, map(self._leaf, self._request.spots.in_rows(rows)))

    def _resolved(self, node: Node) -> Node:
        """Without ranges and `neg`, which the rules' arithmetic does not have."""
        if isinstance(node, Operator):
            return Operator(node.symbol, self._resolved(node.left), self._resolved(node.right))
        if not isinstance(node, Call):
            return node
        first, is_alone = node.arguments[0], len(node.arguments) == 1
        if node.name == "neg" and is_alone and isinstance(first, str):
            return self._named(self._negative(first))
        cells = self._range(first) if is_alone and node.name in _OVER_RANGES else None
        if cells and len(cells.rows) * len(cells.columns) > aggregates.MOST_CITED:
            return self._named(aggregates.over(cells, _OVER_RANGES[node.name]))
        return Call(node.name, tuple(each for argument in node.arguments for each in self._spread(argument)))

    def _spread(self, node: Node) -> list[Node]:
        cells = self._range(node)
        places = cells.filled(aggregates.MOST_CITED) if cells else []
        if not cells or not 0 < len(places) <= aggregates.MOST_CITED:
            return [self._resolved(node)]
        return [self._named(cells.expr(*place)) for place in places]

    def _range(self, node: Node) -> Cells | None:
        if not (isinstance(node, str) and (found := _RANGE.fullmatch(node))):
            return None
        first, last = (self._request.spots.get(found["table"] + found[end]) for end in ("first", "last"))
        if not (first and last and isinstance(first.place, CellAt) and isinstance(last.place, CellAt)):
            return None
        if not (grid := first.volume.layout.grids.get(first.place.table)):
            return None
        rows = [row for row in grid.rows if first.place.row <= row <= last.place.row]
        columns = [column for column in grid.columns if first.place.column <= column <= last.place.column]
        return Cells(first.volume.holding, grid, rows, columns) if rows and columns else None

    def _negative(self, address: str) -> Expr | None:
        """Not where the rules read the source's words as a rise or a gain."""
        value, spot = self._leaf(address), self._request.spots.get(address)
        if not (value and value.fact and spot):
            return None
        is_gain = spot.number.told.mention.direction > 0 if spot.number else value.fact.label.sign > 0
        return None if is_gain and value.value > 0 else replace(value, value=-abs(value.value))

    def _named(self, value: Expr | None) -> str:
        self._made[name := f"made {len(self._made)}"] = value
        return name

    def _leaf(self, name: Amount | str) -> Expr | None:
        if isinstance(name, Amount) or name in self._made:
            return None if isinstance(name, Amount) else self._made[name]
        if amount := self._request.supplied.get(name):
            return assumed(amount)
        spots = self._request.spots
        # Words that hold one number need no letter.
        spot = spots.get(f"{name}A") if f"{name}B" not in spots else None
        if not (spot := spot or spots.get(name)):
            return None
        holding, place, fact = spot.volume.holding, spot.place, spot.number.told.fact if spot.number else None
        if not fact and isinstance(place, CellAt) and (grid := spot.volume.layout.grids.get(place.table)):
            is_value = place.column in grid.columns and place.row in grid.rows
            fact = grid.fact(place.row, place.column, holding.notation) if is_value else None
        if not fact:
            return None
        self.spots[fact] = spot
        return stated(holding.source, fact)


def _mixes_notations(expr: Expr) -> bool:
    """Whether one table gives a rate as 4.42 and another as 0.0442."""
    return all(part.fact for part in expr.parts) and len({part.percents[:1] for part in expr.parts}) > 1
