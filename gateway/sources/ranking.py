"""The passages of a long document that bear most on a query."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from gateway.domain.content import Content
from gateway.domain.source import Source
from gateway.sources import financials
from gateway.sources.index import Phrase, keywords, page_index, passage_index
from gateway.sources.passages import passages, leaves
from gateway.sources.tokens import overhead, tokens

# With this many tokens to spend, a passage is shown with the rest of its page.
_ROOM_FOR_PAGES = 5000
_SYNONYM_WEIGHT = 0.5
_SMALLEST_PASSAGE = 30


@dataclass(frozen=True, slots=True)
class Hit:
    # The numbers of passages that are shown together or not at all.
    numbers: Sequence[int]
    score: float


def hits(query: str, content: Content, budget_tokens: int) -> list[Hit]:
    """Best first: the financial statements that the query needs, then whatever shares its words."""
    phrases = _phrases(query)
    every = content.derive(leaves)
    scores = content.derive(passage_index).scores(phrases)
    found = [Hit([number], score) for number, score in scores.items()]
    if content.pages and budget_tokens >= _ROOM_FOR_PAGES:
        pages = [
            Hit(every[at].numbers, score + max(scores.get(number, 0) for number in every[at].numbers))
            for at, score in content.derive(page_index).scores(phrases).items()
        ]
        found = sorted(pages, key=_best_first) + found
    best = max((hit.score for hit in found), default=1)
    statements = [
        Hit(
            [number for at in content.derive(financials.statement_leaves)[statement] for number in every[at].numbers],
            best,
        )
        for statement in financials.statements_for(query)
    ]
    return [hit for hit in statements if hit.numbers] + found


def fitting(
    source: Source, groups: Iterable[Sequence[int]], budget_tokens: int, shown: Collection[int] = ()
) -> tuple[set[int], int]:
    """The passages of each group in turn that the budget still allows, and the tokens that they take."""
    content, frame = source.content, overhead(source)
    every, costs = content.derive(passages), content.derive(_costs)
    chosen: set[int] = set()
    spent = 0
    for group in groups:
        fresh = [number for number in group if number not in chosen and number not in shown]
        frames = len({every[number].page or -number for number in fresh})
        cost = sum(costs[number] for number in fresh) + frames * frame
        if spent + cost <= budget_tokens:
            chosen.update(fresh)
            spent += cost
        if budget_tokens - spent < frame + _SMALLEST_PASSAGE:
            break
    return chosen, spent


def _phrases(query: str) -> dict[Phrase, float]:
    synonyms = (phrase for measure in financials.measures_in(query) for phrase in financials.spellings(measure))
    return dict.fromkeys(synonyms, _SYNONYM_WEIGHT) | keywords(query)


def _best_first(hit: Hit) -> tuple[float, int]:
    return -hit.score, hit.numbers[0]


def _costs(content: Content) -> list[int]:
    return [tokens(passage.text(content)) + 1 for passage in content.derive(passages)]
