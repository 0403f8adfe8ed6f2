"""The finding on one figure: its verdict, the value and places behind it, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.expr import Expr
from gateway.domain.claim import Evidence, Verdict
from gateway.domain.locator import CellAt

Role = Literal["value", "operand", "conflict", "candidate"]


@dataclass(frozen=True, slots=True)
class Finding:
    query: Query
    verdict: Verdict
    # What was vouched for, or what the sources give instead.
    expr: Expr | None = None
    reasons: Sequence[str] = ()
    # For a doubt, the places that hold the value.
    candidates: Sequence[Expr] = ()
    # What another source gives for the very same words.
    rival: Expr | None = None
    # Where the figure is right and the words around it are not, as "rose" for a fall: what the sources show.
    correction: str | None = None
    # The model that said where the figure should be, if one did.
    located_by: str | None = None
    unchecked: bool = False

    @property
    def is_vouched(self) -> bool:
        return self.verdict in (Verdict.SUPPORTED, Verdict.COMPUTED)


def vouched(query: Query, expr: Expr, reasons: Sequence[str], rival: Expr | None = None) -> Finding:
    return Finding(query, Verdict.COMPUTED if expr.parts else Verdict.SUPPORTED, expr, reasons, rival=rival)


def evidence(expr: Expr, role: Role | None = None) -> list[Evidence]:
    found = []
    for leaf in expr.leaves():
        assert leaf.fact and leaf.source, "a leaf is a fact of a source"
        fact, content = leaf.fact, leaf.source.content
        place = fact.place
        if isinstance(place, CellAt):
            locator = content.locate_cell(place.table, place.row, place.column)
        else:
            locator = content.locate_span(place.start, place.end)
        cell = place if isinstance(place, CellAt) and locator != place else None
        its_role = role or ("operand" if expr.parts else "value")
        said = fact.quote, its_role, fact.row_label, fact.column_label
        if cell and content.tables[cell.table].printed:
            said, cell = (content.printed_at(locator), its_role, *said[2:]), None
        found.append(Evidence(leaf.source, locator, *said, cell))
    return list(dict.fromkeys(found))
