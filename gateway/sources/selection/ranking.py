"""The passages of a long document that bear most on a query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gateway.domain.content import Content
from gateway.domain.source import Source
from gateway.facts.sections import section_in
from gateway.sources.selection import financials
from gateway.sources.selection.index import Phrase, page_index, passage_index, stems
from gateway.sources.selection.passages import leaves, numbers_over, passages
from gateway.sources.selection.tokens import overhead, tokens

# With this many tokens to spend, a passage is shown with the rest of its page.
_ROOM_FOR_PAGES = 5000
_NEIGHBOUR_WEIGHT = 0.25
_COVER_LENGTH = 1500
_COVER_WEIGHT = 0.2
_SMALLEST_PASSAGE = 60


@dataclass(frozen=True, slots=True)
class Hit:
    # The numbers of passages that are shown together or not at all.
    numbers: Sequence[int]
    score: float


def hits(query: str, content: Content, budget_tokens: int) -> list[Hit]:
    """Best first: the financial statements that the query needs, a section that it names, and what shares its words."""
    phrases = _phrases(query, content)
    every = content.derive(leaves)
    scores = content.derive(passage_index).scores(phrases)
    found = [Hit([number], score) for number, score in scores.items()]
    if content.pages and budget_tokens >= _ROOM_FOR_PAGES:
        own = {
            at: score + max(scores.get(number, 0) for number in every[at].numbers)
            for at, score in content.derive(page_index).scores(phrases).items()
        }
        # A section runs over several pages, and often names its subject only on one of them.
        pages = [
            Hit(every[at].numbers, score + _NEIGHBOUR_WEIGHT * max(own.get(at - 1, 0), own.get(at + 1, 0)))
            for at, score in own.items()
        ]
        found = sorted(pages, key=_best_first) + found
    if section := section_in(content, query):
        found = _section_first(found, numbers_over(content, section.span))
    best = max((hit.score for hit in found), default=1)
    statements = []
    for statement in financials.statements_for(query):
        places = content.derive(financials.statement_leaves)[statement]
        numbers = [number for at in places for number in every[at].numbers]
        # If its page does not fit, its table alone may.
        tables = [[number] for number in numbers if content.derive(passages)[number].table is not None]
        statements += [Hit(group, best) for group in (numbers, *tables) if group]
    return statements + found


def fitting(groups: Iterable[tuple[Source, Sequence[int]]], budget_tokens: int) -> dict[Source, set[int]]:
    """The passages of each group in turn that the budget still allows."""
    chosen: dict[Source, set[int]] = {}
    for source, group in groups:
        every, costs = source.content.derive(passages), source.content.derive(_costs)
        fresh = [number for number in group if number not in chosen.get(source, ())]
        frames = len({every[number].page or -number for number in fresh})
        cost = sum(costs[number] for number in fresh) + frames * overhead(source)
        if fresh and cost <= budget_tokens:
            chosen.setdefault(source, set()).update(fresh)
            budget_tokens -= cost
        if budget_tokens < _SMALLEST_PASSAGE:
            break
    return chosen


def _section_first(found: list[Hit], numbers: Sequence[int]) -> list[Hit]:
    """Its passages that share the query's words, then the rest of it in order, then the other hits."""
    within, best = set(numbers), max((hit.score for hit in found), default=1)
    matching = [Hit(own, best + hit.score) for hit in found if (own := [at for at in hit.numbers if at in within])]
    return [*matching, *(Hit([number], best) for number in numbers), *found]


def _phrases(query: str, content: Content) -> dict[Phrase, float]:
    """A name on a document's cover, such as the filer's, says which document is meant and not which page."""
    phrases = financials.search_phrases(query)
    names = set(stems(" ".join(word for word in query.split()[1:] if word[0].isupper() and word[-1].isalpha())))
    names &= set(stems(content.text[:_COVER_LENGTH])) if content.pages else set()
    return {phrase: weight * (_COVER_WEIGHT if names.issuperset(phrase) else 1) for phrase, weight in phrases.items()}


def _best_first(hit: Hit) -> tuple[float, int]:
    return -hit.score, hit.numbers[0]


def _costs(content: Content) -> list[int]:
    return [tokens(passage.text(content)) + 1 for passage in content.derive(passages)]
