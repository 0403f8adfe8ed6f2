"""What the model is shown of its sources: all of them if they fit, and otherwise what bears most on the query.

Search and Polars are imported only once something does not fit.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from math import inf

from gateway.domain.source import Excerpt, Source
from gateway.sources.selection import tabulation
from gateway.sources.selection.passages import excerpts, holds_articles, passages, stands_alone
from gateway.sources.selection.tokens import overhead, tokens

__all__ = ["Selection", "select", "tokens"]

# A smaller share shows too little to be of use, so the least relevant parts get nothing instead.
_SMALLEST_SHARE = 600
# The part that fits the query best gets this many times the share of one that does not fit it at all.
_FAVOUR = 6
_OPENING_LENGTH = 4000
_OPENING_ROWS = 40
_MOST_CHARACTERS_A_TOKEN = 12
_MOST_NAMED = 5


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
    costs = {part: _cost(whole) if whole else inf for part, whole in wholes.items()}
    cuts = _cuts(query, costs, budget_tokens - spare_tokens) if sum(costs.values()) > budget_tokens else {}
    partial: dict[Source, dict[_Part, list[Excerpt]]] = {}
    for part in filter(cuts.__contains__, parts):
        partial.setdefault(part.source, {})[part] = cuts[part]
    return Selection(
        tuple(chain.from_iterable((wholes | cuts).values())),
        tuple(_omission(source, portions) for source, portions in partial.items()),
        tuple(partial),
    )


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
        left, weight_left = left - (_cost(cuts[part]) if part in cuts else costs[part]), weight_left - waiting[part]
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


def _cost(shown: Sequence[Excerpt]) -> int:
    return sum(tokens(excerpt.text) + overhead(excerpt.source) for excerpt in shown)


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
    best = max(3, *scores.values())
    # The model asked for a query's result, so that comes before all else.
    return {
        part: _FAVOUR * len(parts) if part.source.origin.kind == "query" else 1 + (_FAVOUR - 1) * score / best
        for part, score in scores.items()
    }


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


def _omission(source: Source, cut: dict[_Part, list[Excerpt]]) -> str:
    name = tabulation.table_name(source, None)
    if len(cut) == len(_parts(source)) and not any(cut.values()):
        return f"There was no room to show the model any of {name}."
    portions = [
        _portion(part, shown) + (f" in {place}" if (place := part.name.removeprefix(name).lstrip(", ")) else "")
        for part, shown in cut.items()
    ]
    more = f"; and so for {len(portions) - _MOST_NAMED:,} more tables" if len(portions) > _MOST_NAMED else ""
    return f"The model saw only part of {name}, which is too long for it: {'; '.join(portions[:_MOST_NAMED])}{more}."


def _portion(part: _Part, shown: Sequence[Excerpt]) -> str:
    content = part.source.content
    if not shown:
        return "none of the text" if part.table is None else "none of the rows"
    if (rows := shown[0].rows) is not None and not holds_articles(table := content.tables[shown[0].table or 0]):
        which = " of one table" if part.table is None else ""
        which += "" if tabulation.line(tabulation.column_names(table)) in shown[0].text else ", in some columns only"
        return f"a description of the columns and {len(rows):,} of the {len(table.rows) - table.body:,} rows{which}"
    if content.pages:
        pages = sorted({content.page_at(excerpt.span.start) for excerpt in shown if excerpt.span})
        runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda each: each[1] - each[0])]
        named = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        return f"text from {len(pages):,} of its {len(content.pages):,} pages ({named})"
    length = sum(len(passage.text(content)) for passage in content.derive(passages))
    share = min(99, round(100 * sum(len(excerpt.text) for excerpt in shown) / length))
    return f"the passages nearest to the question, {f'about {share}%' if share else 'under 1%'} of the whole"
