"""The comparison that a question such as "What is new in the risk factors?" calls for, made before any tool call."""

from collections.abc import Sequence
from dataclasses import replace

from gateway.attribution.prose.editions import Editions
from gateway.domain.source import Source
from gateway.facts.comparisons import asks_for_changes, starts_from_a_year
from gateway.facts.sections import section_called, section_in
from gateway.tools.comparing import compare
from gateway.tools.tool import Result


def changes_asked(question: str, sources: Sequence[Source], budget_tokens: int) -> Result:
    """Empty unless the question names an Item that two of one company's documents have, and asks what differs."""
    if not asks_for_changes(question, names_a_section=True) or sum(bool(each.content.text) for each in sources) < 2:
        return Result()
    editions = Editions(sources)
    among = editions.of_company(question)
    # A note's title is often a measure, and "How did income taxes change?" asks for figures.
    items = {each: found for each in among if (found := section_in(each.content, question)) and found.kind == "item"}
    ordered = editions.in_order(list(items))
    years = editions.years(question, among)
    named = [source for source in ordered if any(source in each.sources for each in years)]
    if len(named) > 1:
        pair = [named[0], named[-1]]
    elif not named:
        pair = ordered[-2:]
    elif starts_from_a_year(question):
        pair = list(dict.fromkeys([named[0], ordered[-1]]))
    else:
        pair = ordered[: ordered.index(named[0]) + 1][-2:]
    if len(pair) < 2 or not section_called(pair[0].content, items[pair[1]].title):
        return Result()
    result = compare(pair[0], pair[1], items[pair[1]].name, 1, budget_tokens)
    return replace(result, reply=f"This is what compare_documents gives. {result.reply}")
