"""The report: an answer with its judged claims, and the JSON that users rely on."""

from dataclasses import asdict, dataclass
from typing import Any

from gateway.domain.claim import Claim, Evidence, Figure
from gateway.domain.locator import CellAt, JsonPointer, OnPage, Span
from gateway.domain.source import Source


@dataclass(frozen=True, slots=True)
class Report:
    answer: str = ""
    claims: tuple[Claim, ...] = ()
    # Every source that was read, cited or not.
    sources: tuple[Source, ...] = ()
    # What the reader must know beside the claims: sources that failed, parts left out.
    notices: tuple[str, ...] = ()
    # None for a draft that someone else wrote.
    model: str | None = None
    # As the model's server counted them; 0 where it did not say.
    input_tokens: int = 0
    output_tokens: int = 0

    def as_json(self, report_id: str) -> dict[str, Any]:
        return {
            "id": report_id,
            "answer": self.answer,
            "claims": [claim_json(claim) for claim in self.claims],
            "notices": list(self.notices),
        }


def claim_json(claim: Claim) -> dict[str, Any]:
    optional = {
        "working": claim.working,
        "note": claim.note,
        "faults": [{"stated": fault.stated, "instead": fault.instead} for fault in claim.faults],
        "withheld": claim.withheld,
        "figures": [_figure_json(figure, claim) for figure in claim.figures],
    }
    return {
        "start": claim.start,
        "end": claim.end,
        "verdict": claim.verdict.value,
        **{key: value for key, value in optional.items() if value},
        "evidence": [evidence_json(evidence) for evidence in claim.evidence],
    }


def _figure_json(figure: Figure, claim: Claim) -> dict[str, Any]:
    places = [(each.source, each.locator) for each in claim.evidence]
    return {
        "start": figure.start,
        "end": figure.end,
        "verdict": figure.verdict.value,
        "evidence": list(dict.fromkeys(places.index((each.source, each.locator)) for each in figure.evidence)),
        "by": "second_look" if figure.located_by else "rules",
        **({"working": figure.working} if figure.working else {}),
    }


def evidence_json(evidence: Evidence) -> dict[str, Any]:
    place: dict[str, Any]
    match evidence.locator:
        case CellAt(table, row, column):
            tables = evidence.source.content.tables
            place = {"row": row, "column": column}
            if tables[table].sheet is not None:
                place["sheet"] = tables[table].sheet
            elif len(tables) > 1:
                place["table"] = table
        case Span(start, end):
            place = {"start": start, "end": end}
        case OnPage(page=page, boxes=boxes):
            place = {"page": page, "boxes": [asdict(box) for box in boxes]}
        case JsonPointer(pointer):
            place = {"pointer": pointer}
    return {"source": evidence.source.id, **place, "quote": evidence.quote, "role": evidence.role}
