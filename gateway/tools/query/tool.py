"""The tool with which a model queries a whole table. A result is a source that knows the cells behind it."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gateway.domain.calls import ToolSpec
from gateway.domain.content import Content, Table
from gateway.domain.derivation import Derivation
from gateway.domain.events import Step
from gateway.domain.source import Arguments, Excerpt, Source
from gateway.rendering import shorten, source_title
from gateway.sources.selection import tabulation
from gateway.threads import compute
from gateway.tools.query.tables import COLUMNS, ROW_PROPERTIES, TABLE, NamedTable, find_table, named_tables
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


class TableQueries:
    def __init__(self) -> None:
        self._answered: dict[str, Source] = {}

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
            made = Derivation(target.source, target.index, naming, outcome.rows, outcome.scope)
            self._answered[source_id] = Source(source_id, derived, Content(digest, tables=(table,)), derivation=made)
        return self._answered[source_id]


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
