"""The tool with which a model reads a document by its outline: a section, or a range of pages."""

import re
from collections.abc import Sequence

from gateway.domain.calls import ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.events import Step
from gateway.domain.locator import Span
from gateway.domain.source import Arguments, Source
from gateway.facts.outline import outline, pages_of
from gateway.sources.selection.contents import entry, listing
from gateway.sources.selection.passages import excerpts_within, stands_alone
from gateway.sources.selection.tabulation import table_name
from gateway.threads import compute
from gateway.tools.documents import PART, one_named, part_of, section_of, title
from gateway.tools.tool import Result, Tool

READING = ToolSpec(
    "read_document",
    "Read a whole section of a document, or a range of pages. With neither, get its outline.",
    {
        "type": "object",
        "properties": {
            "document": {"type": "string"},
            "section": {"type": "string", "maxLength": 200, "description": "Such as Risk Factors or Note 7."},
            "pages": {"type": "string", "maxLength": 30, "description": "Such as 10-17."},
            "part": PART,
        },
        "additionalProperties": False,
    },
)
_RANGE = re.compile(r"\s*(\d{1,6})(?:\s*(?:[-–—]|to)\s*(\d{1,6}))?\s*")


def reading_tool(sources: Sequence[Source], budget_tokens: int) -> Tool:
    async def run(arguments: Arguments) -> Result:
        source = one_named(sources, arguments.get("document", ""))
        section, pages = arguments.get("section", "").strip(), arguments.get("pages", "").strip()
        return await compute(read, source, section, pages, int(arguments.get("part", 1)), budget_tokens)

    return Tool(READING, run)


def read(source: Source, name: str, pages: str, part: int, budget_tokens: int) -> Result:
    content, sections = source.content, source.content.derive(outline)
    after = ""
    if pages:
        span = page_span(source, pages)
        what = pages_of(content, span)
    elif name:
        section = section_of(source, name)
        span, what = section.span, entry(content, section)
        following = next((each for each in sections if each.span.start >= span.end), None)
        after = f"The next section is {entry(content, following)}." if following else ""
    elif sections and part == 1 and (listed := listing(content, sections, budget_tokens // 2))[0]:
        rest = "" if listed[1] else "\nLower headings are left out, but can be read by name."
        return Result(
            f"Outline of {title(source)}:\n{listed[0]}{rest}", (Step(f"Read the outline of {title(source)}"),)
        )
    else:
        span, what = Span(0, len(content.text)), "the text"
    found, parts = part_of([[each] for each in excerpts_within(source, span, budget_tokens)], part, budget_tokens)
    long = [
        f"{table_name(source, index)} is too long to show here: use query_table."
        for index, table in enumerate(content.tables)
        if stands_alone(content, table) and span.start <= table.start < span.end
    ]
    told = [
        f"{title(source)}: {what}.",
        parts,
        *long,
        "" if parts else after,
        "" if found else "There is no text there.",
    ]
    step = Step(f"Read {what} of {title(source)}" + (f", part {part}" if parts else ""))
    return Result(" ".join(filter(None, told)), (step,), excerpts=found)


def page_span(source: Source, pages: str) -> Span:
    starts = source.content.pages
    if not starts:
        raise ToolError(f"{title(source)} has no pages. Give a section or a query.")
    if not (found := _RANGE.fullmatch(pages)) or not 0 < (first := int(found[1])) <= (last := int(found[2] or first)):
        raise ToolError("Give one page, or one range such as 10-17.")
    if first > len(starts):
        raise ToolError(f"The last page is {len(starts)}.")
    return Span(starts[first - 1], starts[last] if last < len(starts) else len(source.content.text))
