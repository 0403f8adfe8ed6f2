"""The tool with which a model reads further in documents that were too long to show."""

from collections.abc import Sequence

from gateway.domain.calls import ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.events import Step
from gateway.domain.source import Arguments, Excerpt, Source
from gateway.rendering import shorten
from gateway.sources.selection.passages import excerpts, excerpts_within, numbers_within
from gateway.threads import compute
from gateway.tools.documents import named, part_of
from gateway.tools.reading import page_span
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


def search_tool(sources: Sequence[Source], shown: Sequence[Excerpt], budget_tokens: int, page_tokens: int) -> Tool:
    async def run(arguments: Arguments) -> Result:
        query, page = arguments.get("query", "").strip(), int(arguments.get("page", 0))
        if not query and not page:
            raise ToolError("Give a query or a page.")
        documents = named(sources, arguments.get("document", ""))
        if page:
            return await compute(_page, page, documents, page_tokens)
        return await compute(_search, query, documents, shown, budget_tokens)

    return Tool(_SPEC, run)


def _page(page: int, documents: Sequence[Source], budget_tokens: int) -> Result:
    longest = max(len(source.content.pages) for source in documents)
    if page > longest:
        raise ToolError(f"The last page is {longest}." if longest else "Only a PDF has pages. Give a query.")
    whole = [
        excerpt
        for source in documents
        if page <= len(source.content.pages)
        for excerpt in excerpts_within(source, page_span(source, str(page)), budget_tokens)
    ]
    found, parts = part_of([[excerpt] for excerpt in whole], 1, budget_tokens)
    reply = "This is only some of it. Get the rest with read_document." if parts else ""
    return Result(reply if found else "That page has no text.", (Step(f"Read page {page}"),), excerpts=found)


def _search(query: str, documents: Sequence[Source], shown: Sequence[Excerpt], budget_tokens: int) -> Result:
    from gateway.sources.selection.ranking import fitting, hits

    ranked = [(source, hit) for source in documents for hit in hits(query, source.content, budget_tokens)]
    ranked.sort(key=lambda each: -each[1].score)
    seen = {source: numbers_within(source, shown) for source in documents}
    unseen = [(source, [number for number in hit.numbers if number not in seen[source]]) for source, hit in ranked]
    chosen = fitting(unseen, budget_tokens)
    found = tuple(each for source, numbers in chosen.items() for each in excerpts(source, numbers))
    more = len({(source, at) for source, group in unseen for at in group if at not in chosen.get(source, ())})
    if more and found:
        reply = f"These match best. {more:,} more passages have some of the words: search again for the next."
    elif more:
        reply = "What matches is too long to show here. Read it by its section or page with read_document."
    else:
        reply = "" if found else "Nothing was found beyond what you have been shown."
    return Result(reply, (Step(f"Searched for “{shorten(query, 100)}”"),), excerpts=found)
