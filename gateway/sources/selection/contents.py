"""A document's outline as the model reads it."""

from collections.abc import Sequence

from gateway.domain.content import Content
from gateway.domain.source import Source
from gateway.facts.outline import Section, outline, pages_of
from gateway.sources.selection.tabulation import table_name
from gateway.sources.selection.tokens import tokens

_TITLE_LENGTH = 60


def entry(content: Content, section: Section) -> str:
    pages = pages_of(content, section.span)
    name = section.name
    name = name if len(name) <= _TITLE_LENGTH else name[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"
    return name + (f" ({pages})" if pages else "")


def listing(content: Content, sections: Sequence[Section], budget_tokens: int) -> tuple[str, bool]:
    """A line for each section, down to the deepest level that fits, and whether that is all of them."""
    levels = sorted({section.level for section in sections})
    lines = [(each.level, "-" * levels.index(each.level) + entry(content, each)) for each in sections]
    for deepest in reversed(levels):
        if tokens(text := "\n".join(line for level, line in lines if level <= deepest)) <= budget_tokens:
            return text, deepest == levels[-1]
    return "", not levels


def brief(source: Source, budget_tokens: int) -> str:
    """For the opening prompt. Where not even the top level fits, its longest sections. Empty if there is no outline."""
    content = source.content
    sections = content.derive(outline)
    # An exhibit's headings and a cover's lines would crowd out the Items.
    sections = tuple(each for each in sections if each.label) or sections
    text, _ = listing(content, sections, budget_tokens)
    longest = sorted(sections, key=lambda each: each.span.start - each.span.end)
    for count in (12, 6, 3):
        text = text or listing(content, sorted(longest[:count], key=sections.index), budget_tokens)[0]
    return text and f"Main sections of {table_name(source, None)}:\n{text}"
