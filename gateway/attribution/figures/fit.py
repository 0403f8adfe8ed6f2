"""The one comparison: for each dimension of a place, whether the words agree with it, are silent or conflict."""

from collections.abc import Iterable, Mapping, Sequence, Set
from enum import IntEnum
from typing import NamedTuple

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.holdings import Holding, Holdings
from gateway.language.periods import Overlap, Period
from gateway.language.vocabulary import BASIS, ENTITY, MEASURE, NO_TERMS, Terms, vocabulary
from gateway.language.wording import NOTHING, Wording
from gateway.language.words import is_span


class Agreement(IntEnum):
    CONFLICTS = 0
    SILENT = 1
    AGREES = 2


class Fit(NamedTuple):
    dimension: str
    agreement: Agreement
    # The label, or the words at issue.
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.dimension} {_WORDS[self.agreement]}" + (f" ({self.detail})" if self.detail else "")


_WORDS = {Agreement.CONFLICTS: "conflicts", Agreement.SILENT: "is not confirmed", Agreement.AGREES: "agrees"}
# The second look treats these apart.
LABEL, PLACE = "the label", "the place"
ELSEWHERE = Fit(PLACE, Agreement.SILENT, "the words point elsewhere")


def worst(fits: Iterable[Fit]) -> Agreement:
    return min((each.agreement for each in fits), default=Agreement.AGREES)


def shown(terms: Iterable[str], words: Wording = NOTHING) -> str:
    return ", ".join(sorted(words.spelled.get(term) or term.lstrip(MEASURE + ENTITY + BASIS) for term in terms))


def of_period(query: Query, found: Overlap, held: Period) -> Fit:
    if found is Overlap.NO:
        return Fit(
            "period",
            Agreement.CONFLICTS if query.when.is_stated and query.when.periods else Agreement.SILENT,
            str(held),
        )
    is_open = found is not Overlap.YES and (held.is_dated or query.when.is_stated)
    return Fit("period", Agreement.SILENT if is_open or query.when.is_vague else Agreement.AGREES, str(held))


def of_basis(query: Query, label: Terms, around: Terms) -> Fit:
    """GAAP or adjusted, actual or estimated, and so on. Where neither side says, it is the usual one."""
    known = vocabulary()
    # Beyond its own words, a basis holds for a figure only from words that name no other measure.
    layers = [each for each in query.layers if each is query.own or each.bases]
    binding = [
        each for each in query.layers[: query.near] if each.measures <= query.own.measures or not query.own.measures
    ]
    for group in known.basis_groups:
        has = label & group
        layer = next((each for each in layers if each.terms & group), None)
        said = layer.terms & group if layer else NO_TERMS
        is_usual = has <= known.usual and (layer not in binding or bool(said & known.usual) or len(said) > 1)
        if not (has & said or is_usual or (not has and said & around)):
            return Fit(
                "basis", Agreement.CONFLICTS if layer is query.own and has else Agreement.SILENT, shown(has or said)
            )
    return Fit("basis", Agreement.AGREES)


class Account(NamedTuple):
    """What a place makes of the words."""

    # The terms of its labels, and those with the terms of its title too.
    named: Terms
    explained: Terms
    # The layer that names its measure.
    depth: int
    # For the names of siblings, the layer beyond which they are beside the point.
    settled: Mapping[str, int] = {}


def left_over(query: Query, account: Account, holding: Holding, holdings: Holdings) -> tuple[Fit, bool]:
    """The fit of the words that a place does not account for, and whether there are none.

    Another measure, another name or a word that narrows the measure leaves a doubt. Other words do too, unless the
    same layer names the measure: in "breakages came to 5" nothing says that sales are meant.
    """
    is_none, is_named, depth = True, False, account.depth
    for at, layer in enumerate(query.layers[: max(depth + 1, query.near)]):
        left = {
            term
            for term in layer.keywords - account.explained - layer.bases
            if account.settled.get(term, at) >= at and not _is_excused(term, layer, account, holding, holdings)
        }
        is_none = is_none and not (left if at <= depth else at < query.local and left - layer.measures)
        strangers = {
            term
            for term in left & layer.names
            if term[0] == ENTITY or term not in layer.openers or holding.document.grids_naming(term)
        }
        narrowing = {word for word, head in layer.narrowing if word in left and (head in account.named or not head)}
        if at > depth:
            is_subject = at < query.local and layer.keywords - layer.measures <= layer.names and not is_named
            doubted = strangers if is_subject else strangers & layer.owners
        elif at >= query.local:
            doubted = left & layer.measures if at < depth else strangers & layer.owners | narrowing & layer.names
        else:
            doubted = left if at < depth else strangers | narrowing | left & layer.measures
        is_named = is_named or (bool(layer.measures) and not layer.names.isdisjoint(account.explained))
        # "Over the four quarters" is no single period's figure.
        doubted |= {term for term in left if at < query.local and (is_span(term) or term in vocabulary()["shifting"])}
        if doubted:
            is_rival = at == 0 < depth and _are_rivals(left & layer.measures, account.named)
            return Fit(
                "the wording", Agreement.CONFLICTS if is_rival else Agreement.SILENT, shown(doubted, layer)
            ), False
    # With no name of its own, a figure is of the company that was last spoken of.
    naming = (each for each in query.layers if each.names or any(map(is_span, each.terms & holding.owners)))
    layer = next(naming, query.own)
    is_known = (
        each in account.explained or _is_excused(each, layer, account, holding, holdings) for each in layer.owners
    )
    if layer.owners and not any(is_known):
        return Fit("the company", Agreement.SILENT, shown(layer.owners, layer)), False
    is_excluding = query.own.has("excluding") and account.explained.isdisjoint(vocabulary()["excluding"])
    is_denying = query.own.has("denial") and account.named.isdisjoint(vocabulary()["denial"])
    if (is_excluding and not query.direction) or is_denying:
        return Fit("the wording", Agreement.SILENT, "an exclusion or a denial"), False
    return Fit("the wording", Agreement.AGREES), is_none


def _are_rivals(said: Set[str], held: Terms) -> bool:
    """Whether the place is of a known measure that the words cannot mean, even loosely."""
    known = vocabulary()
    measures = held & known.measures.keys()
    is_loose = not known.loose.keys().isdisjoint(measures | said)
    return bool(measures and said) and not is_loose and not any(measures & known.inputs(term) for term in said)


def _is_excused(term: str, layer: Wording, account: Account, holding: Holding, holdings: Holdings) -> bool:
    """A loose word for the place's measure, or a name of the source's own company.

    Any company's name will do if the user brought the source, and neither it nor another says whose it is.
    """
    known = vocabulary()
    if not account.explained.isdisjoint(known.loose.get(term, ())):
        return True
    if account.named.isdisjoint(known.measures) and any(term in known.loose.get(each, ()) for each in account.named):
        return term in known["worth"]
    if term not in layer.names:
        return term in holding.owners
    before = (word for word, head in layer.narrowing if head == term and word in layer.names)
    # "Walmart Stores" is Walmart, but "Walmart U.S." is a part of it.
    may_continue = not holding.is_named_in_full and term[0] != ENTITY
    if holding.is_called(term) or (may_continue and any(map(holding.is_called, before))):
        return True
    is_company = term in layer.owners or term in known.companies
    is_open = not (holding.owners or holding.source.origin.library)
    return is_company and is_open and holding.is_of_one and not holdings.known_by(frozenset([term]))


def reasons(fits: Sequence[Fit]) -> list[str]:
    return [str(each) for each in fits if each.detail or each.agreement is not Agreement.AGREES]
