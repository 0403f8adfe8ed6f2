"""What the tools for documents share: finding a document and a section by name, and giving a result in parts."""

from collections.abc import Sequence

from gateway.domain.errors import ToolError
from gateway.domain.source import Excerpt, Source
from gateway.facts.outline import Section, outline
from gateway.facts.sections import section_called
from gateway.rendering import shorten, source_title
from gateway.sources.selection.contents import listing
from gateway.sources.selection.passages import passages
from gateway.sources.selection.tabulation import table_name
from gateway.sources.selection.tokens import cost

PART = {"type": "integer", "minimum": 1}
_HELP_TOKENS = 500


def documents(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if source.content.derive(passages)]


def title(source: Source) -> str:
    return table_name(source, None)


def named(sources: Sequence[Source], name: str) -> list[Source]:
    """The documents of that name or, if there is none, those that have it in theirs."""
    every, wanted = documents(sources), name.strip().casefold()
    found = [each for each in every if wanted in (title(each).casefold(), source_title(each.origin).casefold())]
    if not (found := found or [each for each in every if wanted in title(each).casefold()]):
        raise ToolError(f"There is no such document. The documents are: {_titles(every)}")
    return found


def one_named(sources: Sequence[Source], name: str) -> Source:
    first, *others = found = named(sources, name)
    if others:
        raise ToolError(f"Name one document of these: {_titles(found)}")
    return first


def section_of(source: Source, name: str) -> Section:
    content = source.content
    if section := section_called(content, name):
        return section
    sections, _ = listing(content, content.derive(outline), _HELP_TOKENS)
    advice = f"Its sections are:\n{sections}" if sections else "Search it instead."
    raise ToolError(f"{title(source)} has no section called “{shorten(name, 100)}”. {advice}")


def part_of(groups: Sequence[Sequence[Excerpt]], number: int, budget_tokens: int) -> tuple[tuple[Excerpt, ...], str]:
    """One part of a result whose groups stay together, and what the model is told of the other parts."""
    parts: list[list[Excerpt]] = [[]]
    left = budget_tokens
    for group in groups:
        if cost(group) > left and parts[-1]:
            parts.append([])
            left = budget_tokens
        parts[-1] += group
        left -= cost(group)
    if number > len(parts):
        raise ToolError(f"The last part is {len(parts)}.")
    rest = f"For the next, call again with part={number + 1}." if number < len(parts) else "It is the last."
    return tuple(parts[number - 1]), f"This is part {number} of {len(parts)}. {rest}" if len(parts) > 1 else ""


def _titles(sources: Sequence[Source]) -> str:
    return shorten("; ".join(map(title, sources)), 1000)
