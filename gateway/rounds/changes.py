"""The comparison that a question such as "What is new in the risk factors?" calls for, made before any tool call."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gateway.attribution.prose.editions import Editions
from gateway.domain.source import Source
from gateway.facts.sections import section_called, section_in
from gateway.facts.statements import FILINGS
from gateway.language.spelling import any_of, listed
from gateway.tools.comparing import compare
from gateway.tools.tool import Result

_COMPARES = re.compile(rf"\b(?:{any_of(listed(FILINGS['comparing']))})\b", re.IGNORECASE)


def changes_asked(question: str, sources: Sequence[Source], budget_tokens: int) -> Result:
    """Empty unless the question names an Item that two of one company's documents have, and asks what differs."""
    asked = question.replace("’", "'").partition(" about ")[0]
    if not _COMPARES.search(asked) or sum(bool(source.content.text) for source in sources) < 2:
        return Result()
    editions = Editions(sources)
    among = editions.of_company(question)
    named = list(dict.fromkeys(source for each in editions.years(question, among) for source in each.sources))
    if len(ordered := editions.in_order(named if len(named) > 1 else among)) < 2:
        return Result()
    earlier, later = ordered[0 if len(named) > 1 else -2], ordered[-1]
    # A note's title is often a measure, and "How did income taxes change?" asks for figures.
    section = section_in(later.content, question)
    if not (section and section.kind == "item" and section_called(earlier.content, section.title)):
        return Result()
    result = compare(earlier, later, section.name, 1, budget_tokens)
    return replace(result, reply=f"This is what compare_documents gives. {result.reply}")
