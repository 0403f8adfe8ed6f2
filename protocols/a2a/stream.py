"""The pipeline's events as a task's updates, and as the artifact that the task ends with.

Text goes out in `working` updates, since Agent Stack would show an artifact as a card beside the answer. All the
citations follow in one update without text, once their links open. Offsets count the UTF-16 code units of the text
as it was streamed, warning marks included.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from a2a.types import Artifact, DataPart, Part, TextPart

from gateway.domain.claim import Claim
from gateway.domain.events import Step
from gateway.domain.report import Report, claim_json
from gateway.rendering import cited, closing, mark, source_title
from gateway.storage.evidence import Record
from protocols.a2a.citations import description
from protocols.a2a.dialects import CLAIMS
from protocols.a2a.extensions import Citation, Metadata, citation_metadata, trajectory_metadata
from protocols.a2a.ranges import citable_range

# What a `working` update carries: the next piece of the answer, or metadata.
Update = str | Metadata


@dataclass(frozen=True, slots=True)
class _Placed:
    claim: Claim
    start_index: int
    # The character that precedes it.
    before: str


class AnswerStream:
    def __init__(self, record: Record, send: Callable[[Update], None]) -> None:
        self._record = record
        self._send = send
        self._answer = ""
        self._shown = ""
        self._units = 0
        self._placed: list[_Placed] = []
        self._entries: list[dict[str, Any]] = []
        self._metadata: Metadata = {}
        self.notices: list[str] = []

    @property
    def text(self) -> str:
        return self._shown

    @property
    def metadata(self) -> Metadata:
        """The citations and claims of the whole answer. Empty until it is cited."""
        return self._metadata

    def add_text(self, text: str) -> None:
        self._answer += text
        self._show(text)

    def add_step(self, step: Step) -> None:
        if step.warning:
            self.notices.append(step.message)
        self._send(trajectory_metadata(step))

    def add_claim(self, claim: Claim) -> None:
        length = claim.end - claim.start
        start = len(self._shown) - length
        placed = _Placed(claim, self._units - _units(self._shown[start:]), self._shown[max(start - 1, 0) : start])
        entry = {
            "index": len(self._placed),
            **claim_json(claim),
            "text": self._shown[start:],
            "start_index": placed.start_index,
            "end_index": self._units,
            "url": self._record.link(len(self._placed)),
        }
        self._placed.append(placed)
        self._entries.append(entry)
        self._show(mark(claim))
        self._send({CLAIMS: {"claims": [entry]}})

    def report_so_far(self) -> Report:
        """Stands in for the pipeline's report when the answer was stopped from outside."""
        claims = tuple(placed.claim for placed in self._placed)
        sources = dict.fromkeys(evidence.source for claim in claims for evidence in claim.evidence)
        return Report(self._answer, claims, tuple(sources))

    def close(self, report: Report) -> None:
        """Ends the text with its warnings and notices, so that a caller who reads nothing else has them too."""
        ending = closing(report, report.notices)
        self._show(ending if self._shown else ending.lstrip())

    def cite(self, report: Report) -> None:
        """To be called once the record is saved."""
        summary = {**({"url": self._record.url} if self._placed else {}), "notices": list(report.notices)}
        citations = citation_metadata(list(self._citations()))
        self._metadata = {**citations, CLAIMS: {**summary, "claims": self._entries}}
        self._send({**citations, CLAIMS: summary})

    def artifact(self, task_id: str, report: Report, *, complete: bool) -> Artifact:
        return Artifact(
            artifact_id=f"{task_id}-answer",
            name="Answer" if complete else "Incomplete answer",
            parts=[Part(TextPart(text=self._shown)), Part(DataPart(data=report.as_json(task_id)))],
            metadata=self._metadata,
            extensions=list(self._metadata),
        )

    def _show(self, text: str) -> None:
        if text:
            self._shown += text
            self._units += _units(text)
            self._send(text)

    def _citations(self) -> Iterator[Citation]:
        for index, (placed, entry) in enumerate(zip(self._placed, self._entries, strict=True)):
            text = entry["text"]
            start, end = (placed.start_index + _units(text[:edge]) for edge in citable_range(text, placed.before))
            for source, evidence in cited(placed.claim).items():
                yield Citation(
                    url=self._record.link(index, source),
                    title=source_title(source.origin),
                    description=description(placed.claim, source.origin, evidence),
                    start_index=start,
                    end_index=end,
                )


def replay(artifact: Artifact) -> Iterator[Update]:
    """The updates that bring a finished answer to a caller who could not follow it live."""
    yield from (part.root.text for part in artifact.parts if isinstance(part.root, TextPart))
    if artifact.metadata:
        yield artifact.metadata


def _units(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
