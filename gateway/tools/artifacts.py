"""The tool that shows the user a table or chart. The model picks the cells, and writes none of what is shown."""

from collections.abc import Sequence

from gateway.domain.calls import ToolSpec
from gateway.domain.events import Artifact
from gateway.domain.source import Arguments, Source
from gateway.threads import compute
from gateway.tools.query.tables import COLUMNS, ROW_PROPERTIES, TABLE, NamedTable, find_table, named_tables
from gateway.tools.tool import Result, Tool

_DESCRIPTION = "Show the user a table or chart of a table's cells or a query's result. Use it only if asked for one."


def artifact_tool(sources: Sequence[Source]) -> Tool:
    tables = named_tables(sources)
    properties = {
        "kind": {"type": "string", "enum": ["table", "line", "bar", "scatter", "pie"]},
        "table": TABLE,
        "columns": COLUMNS | {"description": "For a chart: the x axis or labels, then the columns of numbers."},
        **ROW_PROPERTIES,
        "transpose": {"type": "boolean", "description": "Make each row a series, as when the columns are years."},
    }
    schema = {"type": "object", "properties": properties, "required": ["kind"], "additionalProperties": False}

    async def run(arguments: Arguments) -> Result:
        artifact = await compute(_build, find_table(tables, arguments), arguments)
        return Result(f'The user is now shown "{artifact.title}". {artifact.description}', artifact=artifact)

    return Tool(ToolSpec("show_table_or_chart", _DESCRIPTION, schema), run)


def _build(target: NamedTable, arguments: Arguments) -> Artifact:
    from gateway.tools.artifact_cells import artifact

    return artifact(target, arguments)
