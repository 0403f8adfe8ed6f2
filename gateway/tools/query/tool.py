"""The tool with which a model queries a whole table, and the way back from its results to the table's own cells."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gateway.domain.calls import ToolSpec
from gateway.domain.claim import Claim, Evidence, Fault, Figure, Verdict
from gateway.domain.content import Content, Table, cell_text
from gateway.domain.events import Step
from gateway.domain.locator import CellAt
from gateway.domain.source import Arguments, Excerpt, Source
from gateway.rendering import shorten, source_title
from gateway.sources.selection import tabulation
from gateway.threads import compute
from gateway.tools.query.tables import COLUMNS, ROW_PROPERTIES, TABLE, NamedTable, find_table, named_tables
from gateway.tools.query.values import Value
from gateway.tools.tool import Result, Tool

if TYPE_CHECKING:
    from gateway.tools.query.engine import Outcome

DEFAULT_ROWS = 20
MOST_ROWS = 200
_DESCRIPTION = (
    "Query all rows of a table, including those not shown. Use it for any highest, lowest, total, average or count. "
    'The worst day is {"change": {"column": "close"}, "sort_by": "change", "limit": 1}.'
)
_PROPERTIES = {
    "change": {
        "type": "object",
        "description": 'Adds the column "change": the change from the previous row in time.',
        "properties": {
            "column": {"type": "string"},
            "as": {"type": "string", "enum": ["percent", "difference"]},
            "per": {"type": "string", "description": "A column such as symbol."},
        },
        "required": ["column"],
        "additionalProperties": False,
    },
    "group_by": COLUMNS | {"maxItems": 4, "description": "Columns, or year, quarter, month or day."},
    "aggregate": {
        "type": "array",
        "maxItems": 8,
        "items": {
            "type": "object",
            "properties": {
                "function": {"type": "string", "enum": ["sum", "average", "median", "min", "max", "count"]},
                "column": {"type": "string"},
            },
            "required": ["function"],
            "additionalProperties": False,
        },
    },
    "columns": COLUMNS,
}


def queryable(partial: Sequence[Source]) -> bool:
    """A PDF's tables are a page long at most, and are found by search."""
    return any(each.content.tables and not each.content.pages and each.origin.kind != "query" for each in partial)


@dataclass(frozen=True, slots=True)
class _Answered:
    source: Source
    target: NamedTable
    outcome: "Outcome"
    # The columns of the queried table that name its rows.
    naming: tuple[int, ...]


class TableQueries:
    def __init__(self) -> None:
        self._answered: dict[str, _Answered] = {}

    def tool(self, sources: Sequence[Source]) -> Tool:
        tables = named_tables([source for source in sources if source.origin.kind != "query"])
        properties = {"table": TABLE, **ROW_PROPERTIES, **_PROPERTIES}
        schema = {"type": "object", "properties": properties, "additionalProperties": False}

        async def run(arguments: Arguments) -> Result:
            target = find_table(tables, arguments)
            outcome, naming = await compute(_run, target, arguments)
            step = Step(f"Queried all rows of {target.name}", {"Query": outcome.words})
            if not outcome.rows:
                return Result("No row meets the conditions.", (step,))
            source = self._keep(target, outcome, naming)
            reply = f'The result is "{source.origin.name}", with {len(outcome.rows):,} of {outcome.found:,} rows.'
            return Result(reply, (step,), sources=(source,), excerpts=_rows_before(target, outcome))

        return Tool(ToolSpec("query_table", _DESCRIPTION, schema), run)

    def trace(self, claim: Claim) -> Claim:
        """The claim with each piece of evidence in a result replaced by the cells that gave it."""
        if not any(evidence.source.id in self._answered for evidence in claim.evidence):
            return claim
        used = [(self._answered[each.source.id], each) for each in claim.evidence if each.source.id in self._answered]
        values = [(each.role, _value(answered, each)) for answered, each in used]
        workings = [value.working for _, value in values]
        queries = [f"Query: {answered.outcome.words}." for answered, _ in used]
        verdict = claim.verdict
        if claim.vouched and not all(answered.outcome.scope.fits(claim.text) for answered, _ in used):
            verdict = Verdict.PARTIAL
        elif claim.vouched and any(value.working for role, value in values if role != "conflict"):
            verdict = Verdict.COMPUTED
        return replace(
            claim,
            verdict=verdict,
            evidence=self._originals(claim.evidence),
            faults=tuple(map(self._traced_fault, claim.faults)),
            figures=tuple(self._traced_figure(figure, claim.text) for figure in claim.figures),
            working="; ".join(dict.fromkeys(filter(None, [*workings, claim.working]))) or None,
            note=" ".join(dict.fromkeys(filter(None, [*queries, claim.note]))),
        )

    def _traced_fault(self, fault: Fault) -> Fault:
        return replace(fault, evidence=self._originals(fault.evidence))

    def _traced_figure(self, figure: Figure, text: str) -> Figure:
        alone = self.trace(Claim(figure.start, figure.end, text, figure.verdict, figure.evidence, figure.working))
        fault = figure.fault and self._traced_fault(figure.fault)
        working = figure.working if fault else alone.working
        return replace(figure, verdict=alone.verdict, evidence=alone.evidence, working=working, fault=fault)

    def _keep(self, target: NamedTable, outcome: "Outcome", naming: tuple[int, ...]) -> Source:
        original, origin = target.table, target.source.origin
        identity = (target.source.id, target.source.content.digest, target.index, outcome.words, outcome.labels)
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()
        source_id = f"query-{digest[:12]}"
        if source_id not in self._answered:
            table = Table(
                [tuple(value.cell for value in row) for row in outcome.rows],
                keys=outcome.labels,
                labels=outcome.labels,
                title="\n".join(filter(None, (original.sheet, original.title, shorten(origin.description, 300)))),
                decimal_comma=original.decimal_comma,
                day_first=original.day_first,
            )
            name = f"Query {len(self._answered) + 1} of {source_title(origin)}"
            derived = replace(origin, kind="query", name=name, description=outcome.words, filename=None, match=None)
            source = Source(source_id, derived, Content(digest, tables=(table,)))
            self._answered[source_id] = _Answered(source, target, outcome, naming)
        return self._answered[source_id].source

    def _originals(self, pieces: Iterable[Evidence]) -> tuple[Evidence, ...]:
        found: dict[object, Evidence] = {}
        for piece in pieces:
            cited = [piece]
            if answered := self._answered.get(piece.source.id):
                value = _value(answered, piece)
                role = "operand" if value.working and piece.role == "value" else piece.role
                cited = [replace(_cell(answered, row, column), role=role) for row, column in value.origins]
            for each in cited:
                found.setdefault((each.source, each.locator, each.role == "conflict"), each)
        return tuple(found.values())


def _run(target: NamedTable, arguments: Arguments) -> tuple["Outcome", tuple[int, ...]]:
    from gateway.sources.frame import frame_of
    from gateway.tools.query.engine import run_query

    outcome = run_query(target, arguments, min(int(arguments.get("limit", DEFAULT_ROWS)), MOST_ROWS))
    return outcome, tuple(column.index for column in frame_of(target.source.content, target.index).naming)


def _rows_before(target: NamedTable, outcome: "Outcome") -> tuple[Excerpt, ...]:
    """What each change started from, as rows of the table itself, where every value stands beside its own date."""
    if not 0 < len(outcome.previous) <= DEFAULT_ROWS:
        return ()
    table = target.table
    lines = ["The row before each change:", tabulation.caption(table), *tabulation.lines(table, outcome.previous)]
    return (Excerpt(target.source, "\n".join(lines), table=target.index, rows=outcome.previous),)


def _value(answered: _Answered, evidence: Evidence) -> Value:
    at = evidence.locator
    return answered.outcome.rows[at.row][at.column] if isinstance(at, CellAt) else Value(None, ())


def _cell(answered: _Answered, row: int, column: int) -> Evidence:
    target = answered.target
    table, at = target.table, CellAt(target.index, row, column)
    locator = target.source.content.locate_cell(target.index, row, column)
    names = (cell_text(table.rows[row][index]).strip() for index in answered.naming if index != column)
    return Evidence(
        target.source,
        locator,
        cell_text(table.rows[row][column]),
        row_label=shorten(", ".join(filter(None, names)), 120),
        column_label=table.labels[column] if table.labels else "",
        cell=None if locator == at else at,
    )
