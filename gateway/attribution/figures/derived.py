"""Figures found in a query's result: their original cells, and whether they are of the rows that are meant."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.aggregates import function_of
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding
from gateway.domain.claim import Evidence, Verdict
from gateway.domain.content import cell_text
from gateway.domain.derivation import Cut, Derivation, Scope, Value
from gateway.domain.locator import CellAt
from gateway.language.amounts import Amount
from gateway.language.periods import Period, overlap, read_period
from gateway.language.wording import label

_MOST_NAMES = 2000
_LONGEST_LABEL = 120


def scoped(finding: Finding, amounts: Sequence[Amount]) -> Finding:
    """A part's total that is given as the whole's, or the reverse, is a doubt. `amounts` are all that were said."""
    if not (expr := finding.expr) or not (used := list(_values(expr))):
        return finding
    for derivation, _ in used:
        if doubt := _doubt(finding.query, expr, derivation.scope, amounts):
            candidates = [expr] if finding.is_vouched else []
            return Finding(finding.query, Verdict.UNSUPPORTED, None, [doubt], candidates)
    is_computed = finding.is_vouched and any(value.working for _, value in used)
    return replace(finding, verdict=Verdict.COMPUTED) if is_computed else finding


def workings(expr: Expr) -> list[str]:
    return list(dict.fromkeys(value.working for _, value in _values(expr) if value.working))


def queries(findings: Iterable[Finding], beside: Iterable[Evidence]) -> list[str]:
    """In words, each query whose result the findings, or the evidence beside them, stand on."""
    exprs = (expr for each in findings for expr in (each.expr, *each.candidates) if expr)
    sources = [*(leaf.source for expr in exprs for leaf in expr.leaves()), *(each.source for each in beside)]
    return [f"Query: {each.origin.description}." for each in sources if each and each.derivation]


def originals(pieces: Iterable[Evidence]) -> tuple[Evidence, ...]:
    """With each cell of a result replaced by the cells that gave it."""
    found: list[Evidence] = []
    for piece in pieces:
        if (derivation := piece.source.derivation) and isinstance(at := piece.locator, CellAt):
            value = derivation.values[at.row][at.column]
            role = "operand" if value.working and piece.role == "value" else piece.role
            found += [replace(_cell(derivation, *origin), role=role) for origin in value.origins]
        else:
            found.append(piece)
    return tuple(dict.fromkeys(found))


def _values(expr: Expr) -> Iterator[tuple[Derivation, Value]]:
    for leaf in expr.leaves():
        if leaf.source and leaf.fact and (made := leaf.source.derivation) and isinstance(at := leaf.fact.place, CellAt):
            yield made, made.values[at.row][at.column]


def _doubt(query: Query, expr: Expr, scope: Scope, amounts: Sequence[Amount]) -> str | None:
    function = function_of(query)
    if not (scope.is_grouped or function):
        return None
    if scope.is_limited and function and expr.parts and not query.says("partial"):
        return "the query's result has only the first of the rows"
    periods = [*query.when.periods, *(query.since.periods if query.since else ())]
    is_stretch = query.when.is_range or len(periods) > 1 or bool(query.since) or any(each.half for each in periods)
    for cut in scope.cuts:
        if not (is_stretch and _has_ends(cut, periods) if cut.is_time else _is_said(cut, query, amounts)):
            return f"the query covers only rows where {cut.words}"
    if len(scope.years) > 1 and not is_stretch and query.when.is_stated and periods:
        return "the query puts several years together"
    names = (label(name).terms for name in sorted(scope.names)[:_MOST_NAMES])
    if len(scope.names) > 1 and sum(bool(terms) and terms <= query.near_terms for terms in names) == 1:
        return "the query puts several names together"
    return None


def _has_ends(cut: Cut, periods: Sequence[Period]) -> bool:
    """Whether each period that is named is at an end of the stretch that was kept, or just after a bound."""
    ends = [end for value in cut.values if (end := read_period(cell_text(value)))]
    return all(
        any(overlap(each, end) or (cut.operator == ">" and each.last_month == end.last_month + 1) for end in ends)
        for each in periods
    )


def _is_said(cut: Cut, query: Query, amounts: Sequence[Amount]) -> bool:
    def is_said(value: str | float) -> bool:
        if isinstance(value, str):
            return label(value).terms <= query.near_terms
        if not value:
            return any(map(query.says, ("rise", "positive") if ">" in cut.operator else ("fall", "negative")))
        return any(abs(value) in (each.size, each.size * (each.scale or 1)) for each in amounts if each != query.amount)

    return all(map(is_said, cut.values)) and (cut.operator != "!=" or query.says("excluding"))


def _cell(derivation: Derivation, row: int, column: int) -> Evidence:
    content, at = derivation.original.content, CellAt(derivation.table, row, column)
    table, locator = content.tables[at.table], content.locate_cell(at.table, row, column)
    names = (cell_text(table.rows[row][index]).strip() for index in derivation.naming if index != column)
    return Evidence(
        derivation.original,
        locator,
        cell_text(table.rows[row][column]),
        row_label=", ".join(filter(None, names))[:_LONGEST_LABEL],
        column_label=table.labels[column] if table.labels else "",
        cell=None if locator == at else at,
    )
