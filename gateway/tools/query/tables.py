"""How a model names tables, columns and conditions in the arguments of a tool."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gateway.domain.content import Table
from gateway.domain.errors import ToolError
from gateway.domain.source import Arguments, Source
from gateway.rendering import shorten
from gateway.sources.selection import tabulation

OPERATORS = {
    "=": "is",
    "!=": "is not",
    ">": "is above",
    ">=": "is at least",
    "<": "is below",
    "<=": "is at most",
    "contains": "contains",
}
COLUMNS = {"type": "array", "maxItems": 50, "items": {"type": "string"}}
_VALUES = [{"type": "string"}, {"type": "number"}]
ROW_PROPERTIES: dict[str, Any] = {
    "where": {
        "type": "array",
        "maxItems": 10,
        "description": "Conditions that must all hold. A date may be 2024, 2024-Q1, 2024-03 or 2024-03-15.",
        "items": {
            "type": "object",
            "properties": {
                "column": {"type": "string"},
                "op": {"type": "string", "enum": list(OPERATORS)},
                "value": {"anyOf": [*_VALUES, {"type": "array", "maxItems": 50, "items": {"anyOf": _VALUES}}]},
            },
            "required": ["column", "op", "value"],
        },
    },
    "sort_by": {"type": "string"},
    "descending": {"type": "boolean"},
    "limit": {"type": "integer", "minimum": 1},
}
# It names no table, so that the schema stays the same as tools bring more of them.
TABLE = {"type": "string", "description": "The source's name, and its argument values, sheet or page if names repeat."}
_MOST_LISTED = 8


@dataclass(frozen=True, slots=True)
class NamedTable:
    name: str
    source: Source
    index: int

    @property
    def table(self) -> Table:
        return self.source.content.tables[self.index]


def named_tables(sources: Sequence[Source]) -> list[NamedTable]:
    """Every table that has rows, the largest first, each under a name of its own."""
    uses: Counter[str] = Counter()
    found = []
    for source in sources:
        for index, table in enumerate(source.content.tables):
            if len(table.rows) > table.body:
                uses[name := tabulation.table_name(source, index)] += 1
                found.append(NamedTable(name if uses[name] == 1 else f"{name} #{uses[name]}", source, index))
    return sorted(found, key=lambda each: (each.source.origin.kind != "query", -tabulation.cell_count(each.table)))


def find_table(tables: Sequence[NamedTable], arguments: Arguments) -> NamedTable:
    """By its name or a part of it. Of several, the one that has the columns which the arguments name."""
    wanted = _words(arguments.get("table", ""))
    named = [each for each in tables if _words(each.name) == wanted and not _has_twin(each, tables)]
    named = named or [each for each in tables if set(wanted) <= set(_words(each.name))]
    if len(named) > 1:
        asked = {column_key(name) for name in _columns_named(arguments)}
        shared = [len(asked.intersection(map(column_key, tabulation.column_names(each.table)))) for each in named]
        best = [each for each, count in zip(named, shared, strict=True) if count == max(shared)]
        named = [each for each in best if _words(each.name) == wanted] or best
    if not tables:
        raise ToolError("There is no table among the sources.")
    if len(named) != 1:
        raise ToolError(f"{'Say which table' if named else 'There is no such table'}: {_listed(named or tables)}")
    return named[0]


def column_key(name: str) -> str:
    """What two spellings of a column's name share."""
    return re.sub(r"[\W_]", "", name.casefold().replace("%", "percent")) or name


def _has_twin(table: NamedTable, tables: Sequence[NamedTable]) -> bool:
    """Tables on one page of a PDF look alike in name to a model, which is told only the page."""
    return bool(table.source.content.pages) and any(each.name == f"{table.name} #2" for each in tables)


def _columns_named(arguments: Arguments) -> list[str]:
    parts = [*arguments.get("where", ()), *arguments.get("aggregate", ()), arguments.get("change", {})]
    names = [*arguments.get("columns", ()), *arguments.get("group_by", ()), arguments.get("sort_by")]
    return [name for name in (*names, *(part.get("column") for part in parts)) if name]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _listed(tables: Sequence[NamedTable]) -> str:
    names = "; ".join(f'"{shorten(each.name, 150)}"' for each in tables[:_MOST_LISTED])
    return names + (", or another source's name with its sheet or page." if len(tables) > _MOST_LISTED else ".")
