"""The tool with which a model opens further documents of the library."""

from typing import TYPE_CHECKING

from gateway.domain.calls import ToolSpec
from gateway.domain.source import Arguments
from gateway.gathering.gathered import Gathered
from gateway.rendering import shorten
from gateway.tools.tool import Result, Tool

if TYPE_CHECKING:
    from gateway.library.libraries import OpenLibraries

_LIST_CHARACTERS = 1500
_SPEC = ToolSpec(
    "open_library",
    "Open documents of the user's library that are not among the sources, such as another company's or year's. "
    "Without a query, lists its companies.",
    {
        "type": "object",
        "properties": {
            "query": {"type": "string", "maxLength": 500, "description": "The company, period, subject and any form."}
        },
        "additionalProperties": False,
    },
)


def library_tool(libraries: "OpenLibraries", gathered: Gathered) -> Tool:
    async def run(arguments: Arguments) -> Result:
        if not (query := arguments.get("query", "").strip()):
            names = sorted(company.name for company in libraries.catalogue.by_company if company)
            return Result(f"It has {len(names):,} companies: {shorten('; '.join(names), _LIST_CHARACTERS)}")
        materials, remarks = await libraries.find(query, at_hand=gathered.sources)
        reply = " ".join(remarks) or ("" if materials else "The library's documents for that are among the sources.")
        return Result(reply, materials=tuple(materials))

    return Tool(_SPEC, run)
