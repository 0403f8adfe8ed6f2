"""What the reader is told of a claim that draws a warning: of each figure apart, and where a doubt was found."""

import re
from dataclasses import replace

from gateway.domain.claim import Claim, Evidence, Fault, Verdict

PLACES_NAMED = 3
QUOTE_LENGTH = 120
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}|\d\d?,? (?:\w+ )?\d{4}")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def parts(claim: Claim) -> list[Claim]:
    """The claim whole if it stands. Otherwise each figure as a claim of its own, and then any other faults."""
    if not claim.warns or not claim.figures:
        return [claim]
    found = [
        replace(
            claim,
            start=figure.start,
            end=figure.end,
            text=claim.text[figure.start - claim.start : figure.end - claim.start],
            verdict=figure.verdict,
            evidence=tuple(dict.fromkeys((*figure.evidence, *(figure.fault.evidence if figure.fault else ())))),
            working=figure.working,
            faults=(figure.fault,) if figure.fault else (),
            figures=(figure,),
        )
        for figure in claim.figures
    ]
    if others := tuple(fault for fault in claim.faults if all(fault != each.fault for each in claim.figures)):
        verdict = Verdict.UNSUPPORTED if all(fault.instead is None for fault in others) else claim.verdict
        evidence = tuple(each for fault in others for each in fault.evidence)
        found.append(replace(claim, verdict=verdict, evidence=evidence, working=None, faults=others, figures=()))
    return found


def found_as(claim: Claim, fault: Fault) -> str:
    """What completes "3.72% is" for a doubt, such as "year_2 on 2025-06-30"."""
    if working := next((each.working for each in claim.figures if each.fault == fault), None):
        return f"the result of {working}"
    places = dict.fromkeys(_named(each) for each in fault.evidence if each.role == "candidate")
    return " or ".join(list(places)[:PLACES_NAMED])


def _named(evidence: Evidence) -> str:
    if evidence.speaker:
        return f"what {evidence.speaker} said" + (f" on the {evidence.call}" if evidence.call else "")
    what, which = evidence.column_label, evidence.row_label
    if not (what and which):
        quote = " ".join(evidence.quote.split())
        quote = quote if len(quote) <= QUOTE_LENGTH else quote[: QUOTE_LENGTH - 1] + "…"
        return f"under {what or which}" if what or which else f"in “{quote}”"
    if _YEAR.search(what) and not _YEAR.search(which):
        what, which = which, what
    return f"{what} {'on' if _DATE.fullmatch(which) else 'for'} {which}"
