"""What the model is shown of its sources: all of them if they fit, and otherwise what bears most on the query.

Search and Polars are imported only once something does not fit.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from math import inf

from gateway.domain.source import Excerpt, Source
from gateway.facts.sections import section_in
from gateway.sources.selection import tabulation
from gateway.sources.selection.coverage import omission
from gateway.sources.selection.passages import excerpts, passages, stands_alone
from gateway.sources.selection.tokens import cost, overhead

# A smaller share shows too little to be of use, so the least relevant parts get nothing instead.
_SMALLEST_SHARE = 600
# The part that fits the query best gets this many times the share of one that does not fit it at all.
_FAVOUR = 6
_OPENING_LENGTH = 4000
_OPENING_ROWS = 40
_MOST_CHARACTERS_A_TOKEN = 12


@dataclass(frozen=True, slots=True)
class Selection:
    excerpts: tuple[Excerpt, ...] = ()
    # What the user is told of each source in `partial`.
    omissions: tuple[str, ...] = ()
    partial: tuple[Source, ...] = ()


@dataclass(frozen=True, slots=True)
class _Part:
    """What gets a share of the budget: a table that stands alone, or all the passages of a source."""

    source: Source
    table: int | None = None

    @property
    def name(self) -> str:
        return tabulation.table_name(self.source, self.table)


def select(query: str, sources: Sequence[Source], budget_tokens: int, spare_tokens: int = 0) -> Selection:
    """If anything must be cut, `spare_tokens` of the budget are left over."""
    parts = [part for source in sources for part in _parts(source)]
    wholes = {part: _whole(part, budget_tokens) for part in parts}
    costs = {part: cost(whole) if whole else inf for part, whole in wholes.items()}
    cuts = _cuts(query, costs, budget_tokens - spare_tokens) if sum(costs.values()) > budget_tokens else {}
    shown = tuple(chain.from_iterable((wholes | cuts).values()))
    partial = tuple(dict.fromkeys(part.source for part in parts if part in cuts))
    omissions = {source: words for source in partial if (words := omission(source, shown))}
    return Selection(shown, tuple(omissions.values()), tuple(omissions))


def _cuts(query: str, costs: Mapping[_Part, float], budget_tokens: int) -> dict[_Part, list[Excerpt]]:
    """What is shown of each part that cannot be whole. What one part leaves of its share goes to the others."""
    waiting = _weights(query, list(costs))
    left, weight_left = float(budget_tokens), sum(waiting.values())
    for part in sorted(waiting, key=lambda part: costs[part] / waiting[part]):
        small = costs[part] <= min(_SMALLEST_SHARE, left - budget_tokens / 2)
        if small or costs[part] <= left * waiting[part] / weight_left:
            left, weight_left = left - costs[part], weight_left - waiting.pop(part)
    cuts = {}
    # Tables go first among equals, since a document can use whatever they leave.
    for part in sorted(waiting, key=lambda part: (-waiting[part], part.table is None)):
        share = int(min(left, max(_SMALLEST_SHARE, left * waiting[part] / weight_left)))
        if costs[part] > share:
            cuts[part] = _best_of(query, part, share)
        left, weight_left = left - (cost(cuts[part]) if part in cuts else costs[part]), weight_left - waiting[part]
    return cuts


def _parts(source: Source) -> list[_Part]:
    content = source.content
    alone = [_Part(source, index) for index, table in enumerate(content.tables) if stands_alone(content, table)]
    return [_Part(source), *alone] if content.derive(passages) else alone


def _whole(part: _Part, budget_tokens: int) -> list[Excerpt]:
    """Nothing, where the part is plainly too long to be worth writing out."""
    content = part.source.content
    if part.table is None:
        every = content.derive(passages)
        length = sum(each.span.end - each.span.start if each.span else len(each.piece) for each in every)
        return excerpts(part.source, range(len(every))) if length <= budget_tokens * _MOST_CHARACTERS_A_TOKEN else []
    table = content.tables[part.table]
    if tabulation.cell_count(table) > budget_tokens:
        return []
    return [Excerpt(part.source, tabulation.whole(table), table.extent, part.table)]


def _weights(query: str, parts: Sequence[_Part]) -> dict[_Part, float]:
    """A part weighs more if its name or its opening has words of the query that few other parts have."""
    if len(parts) == 1:
        return {parts[0]: 1}
    from gateway.sources.selection.index import keywords, stems

    words = {phrase[0] for phrase in keywords(query)}
    scores = dict.fromkeys(parts, 0.0)
    for worth, text in ((3, lambda part: f"{part.name} {part.source.origin.description}"), (1, _opening)):
        found = {part: words.intersection(stems(text(part))) for part in parts}
        holders = Counter(chain.from_iterable(found.values()))
        for part in parts:
            scores[part] += sum(worth / holders[word] for word in sorted(found[part]) if holders[word] < len(parts))
    # A library chose its documents for the question, so the length of a company's name must not set their shares.
    scores |= {part: 0 for part in parts if part.source.origin.library and part.table is None}
    best = max(3, *scores.values())
    sections = _section_lengths(query, parts)
    # The model asked for a query's result, so that comes before all else.
    return {
        part: _FAVOUR * len(parts)
        if part.source.origin.kind == "query"
        else (1 + (_FAVOUR - 1) * score / best) * (1 + sections.get(part, 0)) * _standing(part)
        for part, score in scores.items()
    }


def _standing(part: _Part) -> float:
    """What the user brought comes before what a library adds."""
    return 0.5 if part.source.origin.library else 1


def _section_lengths(query: str, parts: Sequence[_Part]) -> dict[_Part, float]:
    """For each document that has a section which the query names: its length, as a share of the longest such."""
    found = {part: section_in(part.source.content, query) for part in parts if part.table is None}
    lengths = {part: section.span.end - section.span.start for part, section in found.items() if section}
    return {part: length / max(lengths.values()) for part, length in lengths.items()}


def _opening(part: _Part) -> str:
    content = part.source.content
    if part.table is None:
        return " ".join(passage.text(content) for passage in content.derive(passages)[:10])[:_OPENING_LENGTH]
    table = content.tables[part.table]
    sample = range(table.body, len(table.rows), len(table.rows) // _OPENING_ROWS + 1)
    return " ".join([tabulation.caption(table), *tabulation.lines(table, sample)])[:_OPENING_LENGTH]


def _best_of(query: str, part: _Part, share: int) -> list[Excerpt]:
    source, table = part.source, part.table
    if share <= overhead(source):
        return []
    if table is None:
        from gateway.sources.selection.ranking import fitting, hits

        every = source.content.derive(passages)
        groups = [hit.numbers for hit in hits(query, source.content, share)]
        groups += [[number] for number in range(len(every))]
        best = every[groups[0][0]]
        table = best.table if best.row is None else None
        chosen = fitting(((source, group) for group in groups), share).get(source, set())
        # Where the best passage is a table that is larger than the whole share, its best rows are shown instead.
        if table is None or len(groups[0]) > 1 or groups[0][0] in chosen:
            return excerpts(source, chosen)
    from gateway.sources.selection.overview import overview

    return [excerpt] if (excerpt := overview(query, source, table, share)) else []
