"""What a citation says. Agent Stack shows it as plain text and cuts it after a few lines, so the verdict leads."""

from collections.abc import Sequence

from gateway.domain.claim import Claim, Evidence
from gateway.domain.source import Origin
from gateway.rendering import arguments_in_words, doubts, figure_verdicts, located, place, shorten, verdict_of

PLACES_NAMED = 4
QUOTE_LENGTH = 300


def description(claim: Claim, origin: Origin, evidence: Sequence[Evidence]) -> str:
    """For one source of a claim, and the evidence that is in it."""
    differences = [
        f"{fault.stated or 'Withheld'}: the sources give {fault.instead}" for fault in claim.faults if fault.instead
    ]
    places = list(dict.fromkeys(f"{place(each)}: “{shorten(each.quote, QUOTE_LENGTH)}”" for each in evidence))
    if len(places) > PLACES_NAMED:
        places[PLACES_NAMED:] = [f"and {len(places) - PLACES_NAMED} more"]
    parts = (
        verdict_of(claim, evidence),
        *differences,
        *doubts(claim),
        figure_verdicts(claim),
        *located(claim),
        claim.working,
        "; ".join(places),
        claim.note,
        arguments_in_words(origin.params),
        shorten(origin.match.description if origin.match else origin.description, QUOTE_LENGTH),
    )
    return " · ".join(part for part in parts if part)
