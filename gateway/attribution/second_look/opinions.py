"""A model's judgement of a claim's words. It is not blind and nothing recomputes it, so it is shown as a model's."""

from collections.abc import Iterator
from dataclasses import replace

from gateway.attribution.judge import Judgement
from gateway.attribution.prose.passages import Passage, cell_evidence, span_evidence
from gateway.attribution.prose.terms import terms
from gateway.attribution.prose.verdicts import Support
from gateway.attribution.second_look.exhibit import Spot
from gateway.attribution.second_look.reply import Opinion
from gateway.attribution.second_look.request import Request
from gateway.domain.claim import Evidence, Fault, Verdict
from gateway.domain.locator import CellAt

_MOST_PLACES = 8
# Words in common without which a passage is not taken to contradict a claim.
_FEWEST_SHARED = 2
_LONGEST_QUOTE = 200


def judged(judgement: Judgement, opinion: Opinion, request: Request, model: str, *, is_poor: bool) -> Support:
    """The rules' own verdict, unless the model names places that it was shown. `is_poor` if it missed most figures."""
    old, statement = judgement.words, judgement.statement
    spots = [request.spots[address] for address in opinion.addresses if address in request.spots]
    if not spots or len(spots) < len(opinion.addresses) or is_poor:
        return old
    evidence = tuple(each for spot in spots[:_MOST_PLACES] for each in _evidence(spot))
    is_prose = any(each.cell is None for each in evidence)
    if opinion.verdict == "none" or (old.verdict is Verdict.SUPPORTED and opinion.verdict == "supported"):
        return old
    if judgement.findings and not is_prose:
        return old
    if opinion.verdict != "contradicted" or old.verdict is Verdict.SUPPORTED:
        # Where the rules and the model disagree outright, the claim is neither vouched for nor warned of.
        return Support(Verdict.SUPPORTED if opinion.verdict == "supported" else Verdict.PARTIAL, evidence, (), model)
    said = " ".join(f"{each.quote} {each.row_label} {each.column_label}" for each in evidence)
    if not is_prose or len(set(terms(statement.plain)) & set(terms(said))) < _FEWEST_SHARED:
        return old
    against = tuple(replace(each, role="conflict") for each in evidence)
    quote = " ".join(against[0].quote.split())
    instead = f"“{quote[:_LONGEST_QUOTE]}{'…' * (len(quote) > _LONGEST_QUOTE)}”"
    return Support(Verdict.CONTRADICTED, against, (Fault(statement.plain, instead, against),), model)


def _evidence(spot: Spot) -> Iterator[Evidence]:
    source, place = spot.volume.holding.source, spot.place
    if isinstance(place, CellAt):
        yield cell_evidence(source, Passage(place.row, place.row + 1, frozenset(), place.table), place.column)
    else:
        yield from span_evidence(source, place.start, place.end)
