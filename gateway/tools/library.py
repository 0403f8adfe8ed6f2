"""The tool with which a model opens further documents of the library."""

from typing import TYPE_CHECKING

from gateway.domain.calls import ToolSpec
from gateway.domain.source import Arguments
from gateway.gathering.gathered import Gathered
from gateway.tools.tool import Result, Tool

if TYPE_CHECKING:
    from gateway.library.libraries import Shelf

_COMPANIES_NAMED = 30
_SCHEMA = {
    "type": "object",
    "properties": {
        "query": {"type": "string", "maxLength": 500, "description": "The company, period and subject, and any form."}
    },
    "required": ["query"],
    "additionalProperties": False,
}


def library_tool(shelf: "Shelf", gathered: Gathered) -> Tool:
    async def run(arguments: Arguments) -> Result:
        materials, remarks = await shelf.find(arguments["query"], at_hand=gathered.sources)
        reply = " ".join(remarks) or ("" if materials else "The library's documents for that are among the sources.")
        return Result(reply, materials=tuple(materials))

    names = sorted(company.name for company in shelf.catalogue.by_company if company)
    whose = ", ".join(names) if len(names) <= _COMPANIES_NAMED else f"{len(names):,} companies"
    description = (
        "Open documents of the user's library that are not among the sources, such as another company's or year's."
    )
    return Tool(ToolSpec("open_library", description + (f" It covers: {whose}." if names else ""), _SCHEMA), run)
