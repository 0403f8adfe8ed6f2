"""The report: an answer with its judged claims, and the JSON that users rely on."""

from dataclasses import asdict, dataclass, field
from typing import Any

from gateway.domain.claim import Claim, Evidence, Fault, Figure
from gateway.domain.draft import Draft
from gateway.domain.locator import CellAt, JsonPointer, OnPage, Span
from gateway.domain.looks import Looks
from gateway.domain.parts import found_as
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
    # None where no prompt was written for a language model.
    prompt_version: str | None = None
    draft: Draft | None = None
    looks: Looks = field(default_factory=Looks)

    @property
    def is_long(self) -> bool:
        """Whether writing it out takes long enough to be worth a thread."""
        return sum(len(claim.figures) or 1 for claim in self.claims) > 100

    def as_json(self, report_id: str, *, explain: bool = False) -> dict[str, Any]:
        return {
            "id": report_id,
            **({"draft": self.draft.name} if self.draft and self.draft.name else {}),
            "answer": self.answer,
            "claims": [claim_json(claim, explain=explain) for claim in self.claims],
            "notices": list(self.notices),
        }


def claim_json(claim: Claim, *, explain: bool = False) -> dict[str, Any]:
    optional = {
        "where": claim.where,
        "working": claim.working,
        "note": claim.note,
        "judged_by": claim.judged_by,
        "faults": [_fault_json(fault, claim) for fault in claim.faults],
        "withheld": claim.withheld,
        "figures": [_figure_json(figure, claim, explain) for figure in claim.figures],
    }
    return {
        "start": claim.start,
        "end": claim.end,
        "verdict": claim.verdict.value,
        **{key: value for key, value in optional.items() if value},
        "evidence": [evidence_json(evidence) for evidence in claim.evidence],
    }


def _fault_json(fault: Fault, claim: Claim) -> dict[str, Any]:
    doubt = {"found": found_as(claim, fault)} if fault.is_doubt else {}
    unchecked = {"unchecked": True} if fault.unchecked else {}
    return {"stated": fault.stated, "instead": fault.instead, **doubt, **unchecked}


def _figure_json(figure: Figure, claim: Claim, explain: bool) -> dict[str, Any]:
    places = [(each.source, each.locator) for each in claim.evidence]
    return {
        "start": figure.start,
        "end": figure.end,
        "verdict": figure.verdict.value,
        "evidence": list(dict.fromkeys(places.index((each.source, each.locator)) for each in figure.evidence)),
        "by": "second_look" if figure.located_by else "rules",
        **({"located_by": figure.located_by} if figure.located_by else {}),
        **({"working": figure.working} if figure.working else {}),
        **({"fault": claim.faults.index(figure.fault)} if figure.fault in claim.faults else {}),
        **({"reasons": list(figure.reasons)} if explain else {}),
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
            content = evidence.source.content
            place |= {"slide": page} if content.slides else {"ocr": True} if page in content.scans else {}
        case JsonPointer(pointer):
            place = {"pointer": pointer}
    place |= {key: words for key, words in (("speaker", evidence.speaker), ("call", evidence.call)) if words}
    return {"source": evidence.source.id, **place, "quote": evidence.quote, "role": evidence.role}
