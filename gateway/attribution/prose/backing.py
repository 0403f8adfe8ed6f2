"""Whether the passages that hold most of a claim's words say what it says, bear on it, or do neither."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from gateway.attribution.prose.causes import misplaces_cause
from gateway.attribution.prose.changes import differs_unspaced, is_changed, substitutes
from gateway.attribution.prose.cover import Cover, Search, Sought
from gateway.attribution.prose.directions import SIGNS
from gateway.attribution.prose.leftovers import says_more
from gateway.attribution.prose.passages import Passage, cell_evidence, span_evidence, worded_cells
from gateway.attribution.prose.reading import Kind, terms_of
from gateway.attribution.prose.terms import LISTS, term_set, terms
from gateway.domain.claim import Evidence, Verdict
from gateway.domain.source import Source

# The share of a claim's weight that passages must hold to support it, and to bear on it.
_SUPPORTS, _BEARS = 0.65, 0.15
# The same in a long text, where the first is a share of the ordinary words alone.
_LONG_SUPPORTS, _LONG_BEARS = 0.75, 0.45
# And for a claim that retells a paragraph there, or whose figure has shown the place.
_RETOLD = 0.6
# The share of a claim's ordinary words that they must hold too, or the right names would carry any statement.
_SAYS = 0.2
# A sentence without a year is of the last one named within so many sentences, or else in the text's opening.
_DATED_WITHIN, _OPENING = 8, 16
# A passage of no more terms than the first is a heading or a dateline. The others are in sentences.
_DATELINE, _BESIDE, _PARAGRAPH = 10, 8, 4
# A claim that has no more words of its own than this is a copy.
_MOST_SWAPPED = 2
_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST_READ = 6
_ABSOLUTES, _ROW_WORDS = term_set(LISTS["absolutes"]), term_set(LISTS["row"])


def backing(sought: Sought, sources: Sequence[Source]) -> tuple[Verdict, tuple[Evidence, ...]]:
    pointed = {excerpt.source for excerpt in sought.pointed}
    found = [covers for source in sources if (covers := Search(sought, source).covers())]
    found.sort(key=lambda covers: (-max(map(Cover.share, covers)), covers[0].search.source not in pointed))
    covers = [cover for each in found for cover in each][:_MOST_READ]
    if supporting := next(filter(_supports, covers), None):
        return Verdict.SUPPORTED, tuple(_evidence(supporting))
    nearest = (max(each, key=Cover.share) if each[0].search.index.is_long else each[0] for each in found)
    if related := next(filter(_bears, nearest), None):
        return Verdict.PARTIAL, tuple(_evidence(related))
    return Verdict.UNSUPPORTED, ()


def _bears(cover: Cover) -> bool:
    """To name whom the claim names is not to bear on it: the passages must share something that is said of them."""
    search = cover.search
    names = groupby(search.words, key=lambda word: word.kind is Kind.NAME and word.phrase + 1)
    named = sum(not cover.found.isdisjoint(terms_of(name)) for is_name, name in names if is_name)
    said = cover.found & terms_of(search.words, Kind.WORD, Kind.YEAR, Kind.MONTH, Kind.NUMBER)
    is_about = named > 1 or len(said) > 1 or 3 * len(said) >= len(terms_of(search.words, Kind.WORD))
    return is_about and named + len(said) > 1 and cover.share() >= (_LONG_BEARS if search.index.is_long else _BEARS)


def _supports(cover: Cover) -> bool:
    search, index = cover.search, cover.search.index
    exact = {word.term for word in search.words if word.kind.is_exact}
    missing = search.weights.keys() - cover.found
    if any(not index.count(term) for term in exact - search.labels) or _ABSOLUTES & (missing - exact):
        return False
    if any(index.all[at].table is not None for at in cover.chosen):
        return _rows_support(cover)
    return (_holds_closely if index.is_long else _holds)(cover, exact) and not _departs(cover)


def _departs(cover: Cover) -> bool:
    """Whether the passages use the claim's words to say something else."""
    search, index = cover.search, cover.search.index
    passages = [search.text(at) for at in cover.chosen]
    sentences = [search.read(passage) for passage in passages]
    is_copy = len(terms_of(search.words, Kind.WORD) - cover.found) <= _MOST_SWAPPED and not search.is_anchored
    before = search.around(cover.chosen[:1], _PARAGRAPH)
    if search.sought.only_cause and not index.is_long:
        # In the notes to a table, "growth was driven by" is of the figures.
        before |= terms_of(search.said)
    return (
        (index.is_long and is_copy and substitutes(search.words, [word for each in sentences for word in each]))
        or misplaces_cause(search.said, sentences, search.subjects, before)
        or differs_unspaced(search.sought.text, passages)
        or is_changed(search.said, sentences, search.owners)
    )


def _holds(cover: Cover, exact: set[str]) -> bool:
    search = cover.search
    ordinary = terms_of(search.words, Kind.WORD)
    granted = search.subjects | (search.labels & exact)
    says_enough = len(ordinary & cover.found) >= _SAYS * len(ordinary)
    return says_enough and search.share(_connected(cover) | granted) >= _SUPPORTS and not says_more(cover)


def _connected(cover: Cover) -> frozenset[str]:
    """The terms of the main passage and of those that go with it: near it, on the same thing, or a dateline."""
    search = cover.search
    held = {at: search.index.all[at].terms & cover.found for at in cover.chosen}
    linked = [max(held, key=lambda at: search.weigh(held[at]))]
    for _ in held:
        linked += [
            at
            for at in held
            if at not in linked
            and (
                len(search.index.all[at].terms) <= _DATELINE
                or any(abs(at - other) <= _BESIDE or held[at] & held[other] - search.subjects for other in linked)
            )
        ]
    return frozenset().union(*(held[at] for at in linked))


def _holds_closely(cover: Cover, exact: set[str]) -> bool:
    """In a long text, the place itself must have every name, number and direction, and most of the other words."""
    search = cover.search
    missing = search.weights.keys() - cover.found - {_year_of(cover)}
    if search.is_anchored:
        missing -= search.around(cover.chosen, _PARAGRAPH, _PARAGRAPH)
    signs = {SIGNS[term] for at in cover.chosen for term in search.index.all[at].terms & SIGNS.keys()}
    missing -= {term for term in missing if SIGNS.get(term) in signs}
    if missing & (exact | SIGNS.keys()):
        return False
    ordinary = terms_of(search.words, Kind.WORD)
    needed = _RETOLD if search.is_anchored or search.is_retelling else _LONG_SUPPORTS
    return search.weigh(missing & ordinary) <= (1 - needed) * search.weigh(ordinary)


def _year_of(cover: Cover) -> str:
    """The latest year of the last sentence that names one or, with none near, of the text's opening."""
    near = range(cover.chosen[-1], max(cover.chosen[0] - _DATED_WITHIN, -1), -1)
    for at in (*near, *range(_OPENING)):
        held = cover.search.index.all[at].terms
        years: list[str] = [term for term in held if _YEAR.fullmatch(term)]
        if years:
            return max(years)
    return ""


def _rows_support(cover: Cover) -> bool:
    """Rows must hold every word, and each in the same columns: one row's name does not go with another's cell."""
    search = cover.search
    columns = {(row.table, *_columns(cover, row)) for row in (search.index.all[at] for at in cover.chosen)}
    missing = search.weights.keys() - cover.found - search.labels - _ROW_WORDS
    return len(columns) == 1 and not missing and not any(word.denied for word in search.words)


def _columns(cover: Cover, row: Passage) -> list[int]:
    if row.table is None:
        return []
    cells = worded_cells(cover.search.source.content.tables[row.table], row.start)
    return [column for column, cell in cells if not cover.found.isdisjoint(terms(cell))]


def _evidence(cover: Cover) -> Iterator[Evidence]:
    source = cover.search.source
    for passage in (cover.search.index.all[at] for at in cover.chosen):
        if passage.table is None:
            yield from span_evidence(source, passage.start, passage.end)
        else:
            yield from (cell_evidence(source, passage, column) for column in _columns(cover, passage))
