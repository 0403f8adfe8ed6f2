"""The tool with which a model reads further in documents that were too long to show."""

from collections.abc import Sequence

from gateway.domain.calls import ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.events import Step
from gateway.domain.source import Arguments, Excerpt, Source
from gateway.rendering import shorten
from gateway.sources.selection.passages import excerpts, numbers_within, passages
from gateway.sources.selection.tabulation import table_name
from gateway.threads import compute
from gateway.tools.tool import Result, Tool

_SPEC = ToolSpec(
    "search_documents",
    "Read parts of the documents that you have not been shown. Give words to search for, or a page to read.",
    {
        "type": "object",
        "properties": {
            "query": {"type": "string", "maxLength": 500, "description": "Words that the passage would contain."},
            "page": {"type": "integer", "minimum": 1, "description": "A page of a PDF."},
            "document": {"type": "string", "description": "A document's name. Leave it out to search all."},
        },
        "additionalProperties": False,
    },
)


def searchable(partial: Sequence[Source]) -> bool:
    return any(source.content.derive(passages) for source in partial)


def search_tool(sources: Sequence[Source], shown: Sequence[Excerpt], budget_tokens: int) -> Tool:
    async def run(arguments: Arguments) -> Result:
        query, page = arguments.get("query", "").strip(), int(arguments.get("page", 0))
        if not query and not page:
            raise ToolError("Give a query or a page.")
        documents = _named(sources, arguments.get("document", ""))
        found = await compute(_search, query, page, documents, shown, budget_tokens)
        step = Step(f"Read page {page}" if page else f"Searched for “{shorten(query, 100)}”")
        return Result("" if found else "Nothing was found beyond what you have been shown.", (step,), excerpts=found)

    return Tool(_SPEC, run)


def _named(sources: Sequence[Source], name: str) -> list[Source]:
    documents = {source: table_name(source, None) for source in sources if searchable([source])}
    named = [source for source, title in documents.items() if name.strip().casefold() in title.casefold()]
    if not named:
        raise ToolError(f"There is no such document. The documents are: {shorten('; '.join(documents.values()), 1000)}")
    return named


def _search(
    query: str, page: int, documents: Sequence[Source], shown: Sequence[Excerpt], budget_tokens: int
) -> tuple[Excerpt, ...]:
    from gateway.sources.selection.ranking import fitting, hits

    if page:
        longest = max(len(source.content.pages) for source in documents)
        if page > longest:
            raise ToolError(f"The last page is {longest}." if longest else "Only a PDF has pages. Give a query.")
        groups = [
            (source, [number])
            for source in documents
            for number, passage in enumerate(source.content.derive(passages))
            if passage.page == page
        ]
    else:
        found = [(source, hit) for source in documents for hit in hits(query, source.content, budget_tokens)]
        found.sort(key=lambda each: -each[1].score)
        groups = [(source, list(hit.numbers)) for source, hit in found]
    seen = {source: numbers_within(source, shown) for source in documents}
    unseen = ((source, [number for number in group if number not in seen[source]]) for source, group in groups)
    return tuple(
        each for source, numbers in fitting(unseen, budget_tokens).items() for each in excerpts(source, numbers)
    )
