"""Which members of a dimension the words name: by its terms, by a looser word, or spelled as its label is."""

from collections.abc import Iterable
from typing import NamedTuple

from gateway.attribution.claims.query import Query
from gateway.facts.dimension import Dimension, Kind
from gateway.language.vocabulary import BASIS, ENTITY, MEASURE, NO_TERMS, Terms, vocabulary
from gateway.language.wording import Wording

# A word that more members than this share is not followed to them.
_MOST_MEMBERS = 300
_SHORTEST_ABBREVIATION = 3


class Named(NamedTuple):
    """Several members are named together, as in "A and B", or alike, so that the words do not choose among them."""

    members: tuple[int, ...]
    # The index of the nearest layer of words that names them.
    depth: int
    # Their labels' terms, and the words that stand for those.
    said: Terms
    # Whether all that must be said of them is, and whether by their own names and not loosely.
    is_whole: bool
    is_exact: bool
    are_alike: bool


class _Score(NamedTuple):
    is_whole: bool
    nearness: int
    is_exact: bool
    is_whole_nearby: bool
    # How many of the label's words are said nearby, and anywhere.
    heard: tuple[int, int]
    # Minus the number of the label's words that are not said. A line with no label of its own lacks one more.
    unsaid: int


def meanings(layer: Wording) -> dict[str, str]:
    """Each term that the words may stand for, with the word that does."""
    loose = vocabulary().loose
    found = {measure: term for term in layer.terms & loose.keys() for measure in loose[term]}
    return found | {term: term for term in layer.terms}


def _spellings(layer: Wording) -> dict[str, tuple[str, str]]:
    """Each stem of the words, and each way to cut one short, with the whole stem and the term that it is part of."""
    pairs = [(stem, term) for term in layer.terms for stem in layer.stems.get(term, (term,))]
    short = {stem[:size]: (stem, term) for stem, term in pairs for size in range(_SHORTEST_ABBREVIATION, len(stem))}
    return short | {stem: (stem, term) for stem, term in pairs}


def named(dimension: Dimension, query: Query) -> Named | None:
    index = dimension.index
    depths: dict[str, int] = {}
    sayers: dict[str, str] = {}
    keys = set[str]()
    for depth, layer in enumerate(query.layers):
        meant = layer.derive(meanings)
        keys |= index.keys() & layer.derive(_spellings).keys() if depth < query.near else set()
        for term in (index.keys() & meant.keys()) - depths.keys():
            depths[term], sayers[term] = depth, meant[term]
    scored: dict[int, tuple[_Score, Terms]] = {}
    for member in {each for key in keys | depths.keys() if len(index[key]) <= _MOST_MEMBERS for each in index[key]}:
        label = dimension.label(member)
        if query.may_be_under(label):
            found = filter(None, (_by_terms(dimension, label, query, depths, sayers), _by_spelling(label, query)))
            if (best := max(found, key=lambda each: each[0], default=None)) and (
                dimension.kind is not Kind.NOTE or (best[0].is_whole_nearby and -best[0].nearness < query.local)
            ):
                scored[member] = best
    if not scored:
        return None
    top = max(score for score, _ in scored.values())
    # Of rivals in the same layer, one that has only some of another's words is out.
    groups: dict[Terms, list[int]] = {}
    for member, (score, words) in scored.items():
        if score[:3] == top[:3]:
            heard = (words | dimension.label(member).written) & query.layers[-top.nearness].terms
            groups.setdefault(heard - vocabulary()["total"], []).append(member)
    kept = [
        group
        for words, group in groups.items()
        if not any(words < other or _narrows(other, words, groups[other], dimension, query) for other in groups)
    ]
    tied = [_best({each: scored[each][0] for each in group}, dimension, query) for group in kept]
    members = tuple(sorted(member for group in tied for member in group))
    said = NO_TERMS.union(*groups, *(dimension.label(member).written | scored[member][1] for member in members))
    return Named(members, -top.nearness, said, top.is_whole, top.is_exact, any(len(group) > 1 for group in tied))


def _best(scores: dict[int, _Score], dimension: Dimension, query: Query) -> list[int]:
    """Of lines that differ only in their sections, none is meant for having the shorter heading left unsaid."""
    best = max(scores, key=scores.__getitem__)

    def is_twin(each: int) -> bool:
        is_alike = scores[each][:-1] == scores[best][:-1] and dimension.keys[each][0] == dimension.keys[best][0]
        return is_alike and not dimension.section(best).keywords - query.all_terms <= dimension.section(each).written

    return [each for each, score in scores.items() if score == scores[best] or is_twin(each)]


def _narrows(words: Terms, broader: Terms, members: list[int], dimension: Dimension, query: Query) -> bool:
    """In "wholesale revenue", the line for wholesale is meant and not that for all revenue."""
    is_measure = bool(broader) and all(term[0] == MEASURE for term in broader)
    qualifies = any(word in words and head for layer in query.layers[: query.local] for word, head in layer.narrowing)
    held = NO_TERMS.union(*(dimension.label(each).terms for each in members))
    return is_measure and qualifies and words != broader and all(term[0] != MEASURE for term in held - broader)


def _by_terms(
    dimension: Dimension, label: Wording, query: Query, depths: dict[str, int], sayers: dict[str, str]
) -> tuple[_Score, Terms] | None:
    known = vocabulary()
    if not (hit := label.keywords & depths.keys()):
        return None
    missing = label.keywords - hit
    weighty = [term for term in hit if term not in known.known or term[0] == MEASURE] or hit
    depth = min(depths[term] for term in weighty)
    is_whole = not missing or (not label.measures and _is_short_name(dimension, label, hit, missing))
    # A product's name may be followed by what it is: "Ibrance, for metastatic breast cancer".
    layer = query.layers[depth]
    is_whole = is_whole or (
        len(missing) > 2 and bool(label.openers & (layer.names - layer.openers)) and not label.bases
    )
    is_exact = any(depths[term] == depth and sayers[term] == term for term in hit)
    is_nearby = not missing and all(depths[term] < query.near for term in hit)
    return _score(label, query, is_whole, depth, is_exact, is_nearby), frozenset(sayers[term] for term in hit)


def _needed_stems(label: Wording) -> set[str]:
    return {stem for term in label.keywords for stem in label.stems.get(term, (term,))} - vocabulary()["suffix"]


def _by_spelling(label: Wording, query: Query) -> tuple[_Score, Terms] | None:
    """ "Cost of deposits" is cost_of_dep, however the vocabulary reads either, but "cost of sales" is not sales."""
    known = vocabulary()
    needed = label.derive(_needed_stems)
    for depth, layer in enumerate(query.layers[: query.near]):
        spellings = layer.derive(_spellings)
        if label.acronym in layer.names:
            return _score(label, query, True, depth, False, True), frozenset([label.acronym])
        if needed and needed <= spellings.keys():
            matched = {spellings[stem] for stem in label.written & spellings.keys()}
            words = frozenset(spellings[stem][1] for stem in needed)
            covered = {stem for stem, _ in matched} | known["suffix"]
            is_cut = any(spellings[stem][0] != stem and not label.is_abbreviated for stem in needed)
            if not is_cut and all(covered.issuperset(layer.stems.get(term, (term,))) for term in words):
                return _score(label, query, True, depth, True, True), words
    return None


def _score(label: Wording, query: Query, is_whole: bool, depth: int, is_exact: bool, is_nearby: bool) -> _Score:
    unsaid = label.terms - query.all_terms - vocabulary()["minor"]
    return _Score(
        is_whole,
        -depth,
        is_exact,
        is_nearby,
        (len(label.terms & query.near_terms), len(label.terms & query.all_terms)),
        -len(unsaid) - (not label.text),
    )


def _is_short_name(dimension: Dimension, label: Wording, hit: Terms, missing: Terms) -> bool:
    """ "Harrowgate" will do for "Harrowgate Securities", but not "Class" for "Class A" nor "Pet" for "U.S. Pet"."""
    known = vocabulary()
    places = {term for term in missing if term[0] == ENTITY and dimension.kind is not Kind.ENTITY} - known.companies
    if places or any(
        term[0] == BASIS or term[0].isdigit() or term in known["change"] | known["excluding"] for term in missing
    ):
        return False
    is_proper = all(term in label.names or term[0] == ENTITY or term in known.known for term in missing)
    return bool(hit & label.names) and (is_proper or dimension.kind is Kind.ENTITY)


def lines_of(dimension: Dimension, members: Iterable[int]) -> list[int]:
    parts = [dimension.lines[member] for member in members]
    return parts[0] if len(parts) == 1 else sorted(line for part in parts for line in part)
