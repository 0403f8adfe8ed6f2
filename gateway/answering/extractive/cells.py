"""Choosing the cells that answer a question."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gateway.answering.extractive.facts import Fact, Sheet
from gateway.answering.extractive.query import Query
from gateway.answering.extractive.words import LISTS, implied, measures, of_class, term_set
from gateway.language.periods import Overlap, overlap
from gateway.language.vocabulary import Terms, vocabulary

_MEASURES_AN_ANSWER = 6
_CELLS_A_MEASURE = 12
_PERIODS = 4
_GIST_CELLS = 8


@dataclass(frozen=True, slots=True)
class _Match:
    fact: Fact
    # The question's words among the cell's labels, and how many of the labels' own words the question lacks.
    hits: Terms
    strays: int
    score: float


def best_cells(query: Query, facts: Sequence[Fact]) -> tuple[list[Fact], Terms]:
    """The cells for each measure that the question names, and the question's words that they account for."""
    labelled = frozenset().union(*{label.words for fact in facts for label in fact.labels})
    meanings = {word: implied(word) & labelled for word in query.words - labelled}
    words = query.words.union(*meanings.values())
    if query.extreme and not query.topics:
        words |= of_class("change")
    chosen, covered = _cover(replace(query, words=words), facts)
    covered |= {word for word, meant in meanings.items() if meant & covered}
    for measure in sorted(measures(query.topics) - covered):
        inputs = sorted(vocabulary().inputs(measure))
        parts = [replace(query, words=term_set(query.names) | {each}) for each in inputs]
        found = [cells for part in parts if (cells := _cover(part, facts, exact=True)[0])]
        if len(found) > 1:
            chosen, covered = [*chosen, *(fact for cells in found for fact in cells)], covered | {measure}
    if query.counted and (not query.counted & covered or all(fact.is_money for fact in chosen)):
        return [], frozenset()
    kept = set(chosen)
    return [fact for fact in facts if fact in kept], covered


def gist_cells(query: Query, facts: Sequence[Fact]) -> list[Fact]:
    """The leading figures of one source, for the periods that were asked for or else the latest."""
    figures = [fact for fact in facts if fact.is_figure and _fit(query, fact)]
    if not figures:
        return []
    stated = [fact for fact in figures if fact.sheet.is_statement]
    if len(stated) > _GIST_CELLS and len(headlines := _headlines(query, stated)) > 1:
        return headlines
    sheet = max(dict.fromkeys(fact.sheet for fact in figures), key=lambda sheet: sheet.is_statement)
    figures = [fact for fact in figures if fact.sheet is sheet]
    figures = [fact for fact in figures if any(measures(label.words) for label in fact.labels)] or figures
    timely = _timely(query, figures, 2 if len(figures) <= _GIST_CELLS else 1)
    return timely[:_GIST_CELLS]


def _headlines(query: Query, facts: Sequence[Fact]) -> list[Fact]:
    headlines = []
    for measure in LISTS["headlines"]:
        words = term_set([measure])
        chosen, covered = _cover(replace(query, words=words, wants_latest=True), facts, exact=True)
        if words - of_class("minor") <= covered:
            headlines += chosen[:1]
    return list(dict.fromkeys(headlines))


def _cover(query: Query, facts: Sequence[Fact], *, exact: bool = False) -> tuple[list[Fact], Terms]:
    """Takes the best match, then the best for the words that are left, and so on."""
    matches = [match for fact in facts if (match := _match(query, fact))]
    chosen: list[Fact] = []
    covered: Terms = frozenset()
    for _ in range(_MEASURES_AN_ANSWER):
        wanted = (query.topics or query.telling or query.words) - covered
        wanted = wanted - of_class("minor") if covered or wanted - of_class("minor") else wanted
        left = [match for match in matches if match.hits & wanted and not (match.strays and (covered or exact))]
        if not left:
            break
        top = max(match.score for match in left)
        best = _one_table_a_source(query, [match for match in left if match.score == top])
        covered = covered.union(*(match.hits for match in best))
        chosen += _narrowed(query, [match.fact for match in best])
    return chosen, covered


def _match(query: Query, fact: Fact) -> _Match | None:
    named = [label for label in fact.labels if label.words & query.words]
    if not named or not (fact.is_figure or fact.column in named):
        return None
    hits = query.words & frozenset().union(*(label.words for label in named))
    strays = frozenset().union(*(label.essential for label in named if label.words & query.topics)) - query.words
    if (strays and _means_another(query, hits, strays)) or not _fit(query, fact):
        return None
    section = fact.section.words if fact.section else frozenset()
    # A title may name the measure of its rows, but adds nothing to a row that names its own.
    context = fact.sheet.context - measures(fact.sheet.context) if measures(hits) else fact.sheet.context
    around = query.telling & (context | section) - hits
    score = len(hits & query.telling) + 0.4 * len(hits - query.telling) + 0.6 * len(around) - 0.45 * len(strays)
    # A statement's line is the company's total whether or not it says so. A segment's table has a total of its own.
    is_subtotal = bool(strays and hits >= term_set(["total"]))
    score += 0.5 * (fact.sheet.is_primary and query.words >= term_set(["total"]) and not is_subtotal)
    # A column or row that the question did not ask for, such as a segment or a change, is second to a plain one.
    unasked = any(label.essential and label not in named for label in fact.labels[:2])
    unasked = unasked or (fact.is_share and not query.words & of_class("shares"))
    return _Match(fact, hits | (around & section), len(strays), round(score - 0.1 * unasked, 2))


def _means_another(query: Query, hits: Terms, strays: Terms) -> bool:
    """Whether a label's own words make it something else: an income tax is no answer to income."""
    return bool(
        len(strays) > len(hits)
        or not hits & query.topics - of_class("minor")
        or measures(strays)
        or (strays & of_class("qualifying") and len(hits & query.topics) < 2)
    )


def _fit(query: Query, fact: Fact) -> Overlap:
    period = fact.period
    if query.wants_change and len(query.periods) == 1 and period.is_dated and period.end < query.periods[0].end:
        return max(overlap(query.periods[0], period), Overlap.MAYBE)
    return max((overlap(asked, period) for asked in query.periods), default=Overlap.YES)


def _one_table_a_source(query: Query, matches: Sequence[_Match]) -> list[_Match]:
    """A filing repeats a line in many tables. The financial statement's own is the one to quote."""

    def merit(match: _Match) -> tuple[Overlap, bool, bool, bool]:
        fact = match.fact
        return _fit(query, fact), fact.period.is_dated, fact.sheet.is_primary, fact.sheet.is_statement

    best_fit = max(_fit(query, match.fact) for match in matches)
    sheets: dict[int, Sheet] = {}
    for match in sorted(matches, key=merit, reverse=True):
        if len(query.periods) > 1 or _fit(query, match.fact) == best_fit:
            sheets.setdefault(id(match.fact.sheet.origin), match.fact.sheet)
    return [match for match in matches if match.fact.sheet in sheets.values()]


def _narrowed(query: Query, facts: Sequence[Fact]) -> list[Fact]:
    if not query.extreme or not facts[0].is_figure:
        return _timely(query, facts, 1 if query.wants_latest else _PERIODS)[:_CELLS_A_MEASURE]
    parts = [fact for fact in facts if not any(label.name.lower() == "total" for label in fact.names)] or facts
    return [max(parts, key=lambda fact: query.extreme * fact.amount.signed if fact.amount else -math.inf)]


def _timely(query: Query, facts: Sequence[Fact], count: int) -> list[Fact]:
    """The facts that fit each period asked for best, or those of the `count` latest periods."""
    ends = sorted({fact.period.end for fact in facts})
    if not query.periods:
        return _ending(facts, ends[-max(1, min(count, _CELLS_A_MEASURE * len(ends) // len(facts))) :])
    kept: set[Fact] = set()
    for asked in query.periods:
        fits = {fact: overlap(asked, fact.period) for fact in facts}
        best = max(*fits.values(), Overlap.MAYBE)
        kept.update(fact for fact in facts if fits[fact] == best)
    if query.wants_change and len(query.periods) == 1 and kept:
        first = min(fact.period.end for fact in kept)
        kept.update(_ending(facts, [end for end in ends if end < first][-1:]))
    return [fact for fact in facts if fact in kept]


def _ending(facts: Iterable[Fact], ends: Sequence[tuple[int, int, int]]) -> list[Fact]:
    return [fact for fact in facts if fact.period.end in ends]
