"""Choosing the cells that answer a question."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gateway.answering.extractive.entries import Entry, Sheet
from gateway.answering.extractive.query import Query, is_of_the_time
from gateway.answering.extractive.words import LISTS, implied, measures, of_class, term_set
from gateway.language.periods import Overlap, overlap
from gateway.language.vocabulary import Terms, vocabulary

_MEASURES_AN_ANSWER = 6
_CELLS_A_MEASURE = 12
_PERIODS = 4
_GIST_CELLS = 8


@dataclass(frozen=True, slots=True)
class _Match:
    entry: Entry
    # The question's words among the cell's labels, and how many of the labels' own words the question lacks.
    hits: Terms
    strays: int
    score: float


def best_cells(query: Query, entries: Sequence[Entry]) -> tuple[list[Entry], Terms]:
    """The cells for each measure that the question names, and the question's words that they account for."""
    labelled = frozenset().union(*{label.terms for entry in entries for label in entry.labels})
    meanings = {word: implied(word) & labelled for word in query.words - labelled}
    words = query.words.union(*meanings.values())
    if query.extreme and not query.topics:
        words |= of_class("change")
    chosen, covered = _cover(replace(query, words=words), entries)
    covered |= {word for word, meant in meanings.items() if meant & covered}
    for measure in sorted(measures(query.topics) - covered):
        inputs = sorted(vocabulary().inputs(measure))
        parts = [replace(query, words=term_set(query.names) | {each}) for each in inputs]
        found = [cells for part in parts if (cells := _cover(part, entries, exact=True)[0])]
        if len(found) > 1:
            chosen, covered = [*chosen, *(entry for cells in found for entry in cells)], covered | {measure}
    if query.counted and (not query.counted & covered or all(map(_is_money, chosen))):
        return [], frozenset()
    kept = set(chosen)
    return [entry for entry in entries if entry in kept], covered


def gist_cells(query: Query, entries: Sequence[Entry]) -> list[Entry]:
    """The leading figures of one source, for the periods that were asked for or else the latest."""
    figures = [entry for entry in entries if entry.fact and _fit(query, entry)]
    if not figures:
        return []
    stated = [entry for entry in figures if entry.sheet.is_headed]
    if len(stated) > _GIST_CELLS and len(headlines := _headlines(query, stated)) > 1:
        return headlines
    sheet = max(dict.fromkeys(entry.sheet for entry in figures), key=lambda sheet: sheet.is_headed)
    figures = [entry for entry in figures if entry.sheet is sheet]
    figures = [entry for entry in figures if any(measures(label.terms) for label in entry.labels)] or figures
    timely = _timely(query, figures, 2 if len(figures) <= _GIST_CELLS else 1)
    return timely[:_GIST_CELLS]


def _is_money(entry: Entry) -> bool:
    return bool(entry.fact and (entry.fact.value.currency or (entry.sheet.is_headed and entry.fact.value.scale)))


def _headlines(query: Query, entries: Sequence[Entry]) -> list[Entry]:
    headlines = []
    for measure in LISTS["headlines"]:
        words = term_set([measure])
        chosen, covered = _cover(replace(query, words=words, wants_latest=True), entries, exact=True)
        if words - of_class("minor") <= covered:
            headlines += chosen[:1]
    return list(dict.fromkeys(headlines))


def _cover(query: Query, entries: Sequence[Entry], *, exact: bool = False) -> tuple[list[Entry], Terms]:
    """Takes the best match, then the best for the words that are left, and so on."""
    matches = [match for entry in entries if (match := _match(query, entry))]
    chosen: list[Entry] = []
    covered: Terms = frozenset()
    for _ in range(_MEASURES_AN_ANSWER):
        wanted = (query.topics or query.keywords or query.words) - covered
        wanted = wanted - of_class("minor") if covered or wanted - of_class("minor") else wanted
        left = [match for match in matches if match.hits & wanted and not (match.strays and (covered or exact))]
        if not left:
            break
        top = max(match.score for match in left)
        best = _one_table_a_source(query, [match for match in left if match.score == top])
        covered = covered.union(*(match.hits for match in best))
        chosen += _narrowed(query, [match.entry for match in best])
    return chosen, covered


def _match(query: Query, entry: Entry) -> _Match | None:
    named = [label for label in entry.labels if label.terms & query.words]
    if not named or not (entry.fact or entry.column in named):
        return None
    hits = query.words & frozenset().union(*(label.terms for label in named))
    strays = frozenset().union(*(label.keywords for label in named if label.terms & query.topics)) - query.words
    if (strays and _means_another(query, hits, strays)) or not _fit(query, entry):
        return None
    section = entry.section.terms
    # A title may name the measure of its rows, but adds nothing to a row that names its own.
    context = entry.sheet.context - measures(entry.sheet.context) if measures(hits) else entry.sheet.context
    around = query.keywords & (context | section) - hits
    score = len(hits & query.keywords) + 0.4 * len(hits - query.keywords) + 0.6 * len(around) - 0.45 * len(strays)
    # A statement's line is the company's total whether or not it says so. A segment's table has a total of its own.
    is_subtotal = bool(strays and hits & of_class("total"))
    score += 0.5 * (entry.sheet.grid.title.is_statement and bool(query.words & of_class("total")) and not is_subtotal)
    # A column or row that the question did not ask for, such as a segment or a change, is second to a plain one.
    unasked = any(label.keywords and label not in named for label in entry.labels[:2])
    unasked = unasked or (
        bool(entry.column.terms & of_class("share", "shares")) and not query.words & of_class("shares")
    )
    return _Match(entry, hits | (around & section), len(strays), round(score - 0.1 * unasked, 2))


def _means_another(query: Query, hits: Terms, strays: Terms) -> bool:
    """Whether a label's own words make it something else: an income tax is no answer to income."""
    return bool(
        len(strays) > len(hits)
        or not hits & query.topics - of_class("minor")
        or measures(strays)
        or (strays & of_class("qualifying") and len(hits & query.topics) < 2)
    )


def _fit(query: Query, entry: Entry) -> Overlap:
    period = entry.period
    if not period.named_year and not is_of_the_time(query, entry.sheet.holding.period):
        return Overlap.NO
    if query.wants_change and len(query.periods) == 1 and period.is_dated and period.end < query.periods[0].end:
        return max(overlap(query.periods[0], period), Overlap.MAYBE)
    return max((overlap(asked, period) for asked in query.periods), default=Overlap.YES)


def _one_table_a_source(query: Query, matches: Sequence[_Match]) -> list[_Match]:
    """A filing repeats a line in many tables. The financial statement's own is the one to quote."""

    def merit(match: _Match) -> tuple[Overlap, bool, bool, bool]:
        entry = match.entry
        return _fit(query, entry), entry.period.is_dated, entry.sheet.grid.title.is_statement, entry.sheet.is_headed

    best_fit = max(_fit(query, match.entry) for match in matches)
    sheets: dict[int, Sheet] = {}
    for match in sorted(matches, key=merit, reverse=True):
        if len(query.periods) > 1 or _fit(query, match.entry) == best_fit:
            sheets.setdefault(id(match.entry.sheet.holding), match.entry.sheet)
    return [match for match in matches if match.entry.sheet in sheets.values()]


def _narrowed(query: Query, entries: Sequence[Entry]) -> list[Entry]:
    if not query.extreme or not entries[0].fact:
        return _timely(query, entries, 1 if query.wants_latest else _PERIODS)[:_CELLS_A_MEASURE]
    parts = [
        entry for entry in entries if not any(label.has("total") and not label.keywords for label in entry.names)
    ] or entries
    return [max(parts, key=lambda entry: query.extreme * entry.fact.value.number if entry.fact else -math.inf)]


def _timely(query: Query, entries: Sequence[Entry], count: int) -> list[Entry]:
    """The entries that fit each period asked for best, or those of the `count` latest periods."""
    ends = sorted({entry.period.end for entry in entries})
    if not query.periods:
        return _ending(entries, ends[-max(1, min(count, _CELLS_A_MEASURE * len(ends) // len(entries))) :])
    kept: set[Entry] = set()
    for asked in query.periods:
        fits = {entry: overlap(asked, entry.period) for entry in entries}
        best = max(*fits.values(), Overlap.MAYBE)
        kept.update(entry for entry in entries if fits[entry] == best)
    if query.wants_change and len(query.periods) == 1 and kept:
        first = min(entry.period.end for entry in kept)
        kept.update(_ending(entries, [end for end in ends if end < first][-1:]))
    return [entry for entry in entries if entry in kept]


def _ending(entries: Iterable[Entry], ends: Sequence[tuple[int, int, int]]) -> list[Entry]:
    return [entry for entry in entries if entry.period.end in ends]
