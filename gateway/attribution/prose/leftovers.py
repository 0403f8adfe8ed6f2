"""The words of a claim that its passages leave unexplained, and whether they may be only a paraphrase."""

from itertools import groupby, pairwise

from gateway.attribution.prose.cover import Cover
from gateway.attribution.prose.reading import Kind, terms_of
from gateway.attribution.prose.terms import EVERYDAY

# With no more terms in common than this, the sentences may be of another matter, and one must hold every word.
_FEW = 5
# Otherwise a paraphrase may have one word of its own for so many that it shares, and fewer than so many in a row.
_SHARED_A_WORD, _IN_A_ROW = 3, 3
# How many sentences from the cited ones a name or a year may stand.
_NEAR = 4
_DAY = {Kind.MONTH, Kind.NUMBER}


def says_more(cover: Cover) -> bool:
    """Whether the claim has words that the source does not bear out."""
    search = cover.search
    granted = cover.found | search.subjects | search.labels
    near = granted.union(*(search.around([at], _NEAR, _NEAR) for at in cover.chosen))
    if not terms_of(search.words, Kind.NAME, Kind.YEAR) <= near or _lacks_day(cover):
        return True
    content = terms_of(search.words, Kind.WORD) - search.labels - EVERYDAY
    if len(cover.found) <= _FEW:
        return not any(content <= search.index.all[at].terms for at in cover.chosen)
    left = content - cover.found
    keywords = [word for word in search.words if word.kind is not Kind.FILLER]
    foreign = {word.term for word in keywords if not search.index.count(word.term)}
    runs = (list(run) for is_foreign, run in groupby(keywords, key=lambda word: word.term in foreign) if is_foreign)
    phrases = (terms_of(phrase) for at, phrase in groupby(keywords, key=lambda word: word.phrase) if at)
    return (
        _SHARED_A_WORD * len(left & foreign) > len(cover.found)
        or any(len(run) >= _IN_A_ROW for run in runs)
        or any(phrase & left and phrase <= foreign for phrase in phrases)
    )


def _lacks_day(cover: Cover) -> bool:
    """Whether the claim has a day, such as "19 May", that no sentence has. A month and a number apart are no date."""
    days = (terms_of(pair) for pair in pairwise(cover.search.words) if {each.kind for each in pair} == _DAY)
    return any(not any(day <= passage.terms for passage in cover.search.index.all) for day in days)
