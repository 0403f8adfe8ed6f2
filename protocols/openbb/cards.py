"""What a chip's hover card says: small tables of keys and values.

Workspace wraps only the last row of a table, so the longest text comes last. It hides some keys and openbb-ai drops
others (`id`, `source`, `category`), so a source's own words are only ever values.
"""

from collections.abc import Sequence

from gateway.domain.claim import Claim, Evidence, Verdict
from gateway.domain.locator import OnPage
from gateway.domain.source import Origin
from gateway.rendering import arguments_in_words, doubts, figure_verdicts, located, place, shorten, verdict_of
from protocols.openbb.fields import Json

QUOTE_LENGTH = 1000
QUOTE_KEYS = {"value": "Quote", "operand": "Operand", "conflict": "Quote", "candidate": "Quote"}

Cited = tuple[Claim, Sequence[Evidence]]


def card(origin: Origin, cited: Sequence[Cited]) -> list[Json]:
    """The card of one source, for one claim or for the cells of one row."""
    tables = [table for claim, evidence in cited for table in _claim_tables(claim, evidence)]
    heading = _heading(origin)
    pages = [each.locator.page for _, evidence in cited for each in evidence if isinstance(each.locator, OnPage)]
    if pages:
        # Workspace opens the integer `Page` of the first table that has a `Filename`.
        heading |= {"Filename": origin.filename or origin.name, "Page": pages[0]}
    first = heading | tables[0] if tables else heading
    link = [{"Link": origin.url, "Title": origin.name}] if origin.kind == "web" and origin.url else []
    return [table for table in (*link, first, *tables[1:]) if table]


def _heading(origin: Origin) -> Json:
    rows = {
        "Tool": origin.name if origin.kind == "tool" else None,
        "Matching widget": origin.match and origin.match.name,
        "Arguments": arguments_in_words(origin.params),
        "Filename": origin.filename,
        "Query": origin.description if origin.kind == "query" else None,
    }
    return {key: value for key, value in rows.items() if value}


def _claim_tables(claim: Claim, evidence: Sequence[Evidence]) -> list[Json]:
    summary: Json = {"Verdict": _verdict(claim, evidence)}
    faults = [fault for fault in claim.faults if fault.instead and any(each in evidence for each in fault.evidence)]
    if faults and not claim.withheld:
        summary["Answer says"] = "; ".join(fault.stated for fault in faults)
    if faults:
        summary["Source says"] = "; ".join(str(fault.instead) for fault in faults)
    quotes = [_quote_table(claim, each) for each in evidence]
    said = {
        "Found": "; ".join(doubts(claim)),
        "Figures": figure_verdicts(claim),
        "Working": claim.working,
        "Second look": "; ".join(located(claim)),
        "Note": claim.note,
    }
    remarks = [{key: value} for key, value in said.items() if value]
    first, *rest = remarks + quotes
    return [summary | first, *rest]


def _verdict(claim: Claim, evidence: Sequence[Evidence]) -> str:
    word = verdict_of(claim, evidence)
    return f"{word} (not full support)" if claim.verdict is Verdict.PARTIAL else word


def _quote_table(claim: Claim, evidence: Evidence) -> Json:
    key = "Disagrees" if evidence.role == "conflict" and not claim.warns else QUOTE_KEYS[evidence.role]
    return {"Place": place(evidence), key: shorten(evidence.quote, QUOTE_LENGTH)}
