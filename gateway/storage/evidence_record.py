"""A report as the record that is stored, and from which pages and exports are made."""

from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version

from gateway.domain.claim import Claim, Evidence, Fault
from gateway.domain.report import Report
from gateway.domain.source import Source
from gateway.rendering import source_title
from gateway.storage.evidence_excerpts import exhibit
from gateway.storage.evidence_format import VERSION, Exhibit, Saved, SavedSource

GATEWAY_VERSION = version("citation-gateway")


class Composer:
    def __init__(self, question: str, report_id: str = "1", expiry: int = 0) -> None:
        self._question = question
        self._report_id = report_id
        self._expiry = expiry
        self._indexes: dict[Source, int] = {}

    @property
    def sources(self) -> list[Source]:
        return list(self._indexes)

    def index(self, source: Source) -> int:
        return self._indexes.setdefault(source, len(self._indexes))

    def compose(self, report: Report, failure: str | None = None) -> Saved:
        claims = tuple(map(_citable_only, report.claims))
        exhibits = [self._exhibits(claim) for claim in claims]
        for source in report.sources:
            if source.origin.citable:
                self.index(source)
        return {
            "version": VERSION,
            "created_at": _timestamp(datetime.now(UTC)),
            "expires_at": _timestamp(datetime.fromtimestamp(self._expiry, UTC)),
            "question": self._question,
            "model": report.model,
            "gateway_version": GATEWAY_VERSION,
            "prompt_version": report.prompt_version,
            "failure": failure,
            "report": replace(report, claims=claims).as_json(self._report_id),
            "sources": [_describe(source) for source in self._indexes],
            "exhibits": exhibits,
        }

    def _exhibits(self, claim: Claim) -> list[Exhibit]:
        by_source: dict[Source, list[Evidence]] = {}
        for evidence in claim.evidence:
            by_source.setdefault(evidence.source, []).append(evidence)
        return [exhibit(self.index(source), cited) for source, cited in by_source.items()]


def _citable_only(claim: Claim) -> Claim:
    def citable(evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
        return tuple(each for each in evidence if each.source.origin.citable)

    def kept(fault: Fault) -> Fault:
        return replace(fault, evidence=citable(fault.evidence))

    if all(each.source.origin.citable for each in claim.evidence):
        return claim
    figures = tuple(
        replace(each, evidence=citable(each.evidence), fault=each.fault and kept(each.fault)) for each in claim.figures
    )
    return replace(claim, evidence=citable(claim.evidence), faults=tuple(map(kept, claim.faults)), figures=figures)


def _describe(source: Source) -> SavedSource:
    origin = source.origin
    name = source_title(origin)
    return {
        "id": source.id,
        "name": name,
        "kind": origin.kind,
        "arguments": dict(origin.params),
        "via": origin.name if origin.name != name else None,
        "url": origin.url,
        "read_at": _timestamp(origin.read_at) if origin.read_at else None,
        "sha256": source.content.digest,
    }


def _timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
