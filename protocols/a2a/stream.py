"""The pipeline's events as a task's updates, and as the artifact that the task ends with.

Text goes out in `working` updates, since Agent Stack would show an artifact as a card beside the answer. All the
citations follow in one update without text, once their links open. Offsets count the UTF-16 code units of the text
as it was streamed, warning marks included.
"""

from collections.abc import Callable, Iterator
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
from protocols.a2a.positions import Positions
from protocols.a2a.ranges import citable_range

# What a `working` update carries: the next piece of the answer, or metadata.
Update = str | Metadata


class AnswerStream:
    def __init__(self, record: Record, send: Callable[[Update], None]) -> None:
        self._record = record
        self._send = send
        self._answer: list[str] = []
        self._shown: list[str] = []
        # What is marked and cited, with the index of its claim.
        self._marked: list[tuple[int, Claim]] = []
        self._positions = Positions()
        self._entries: list[dict[str, Any]] = []
        self._metadata: Metadata = {}
        self.notices: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._shown)

    @property
    def is_empty(self) -> bool:
        return not self._shown

    @property
    def metadata(self) -> Metadata:
        """The citations and claims of the whole answer. Empty until it is cited."""
        return self._metadata

    def add_text(self, text: str) -> None:
        self._answer.append(text)
        self._positions.add_text(text)
        self._show(text)

    def add_step(self, step: Step) -> None:
        if step.warning:
            self.notices.append(step.message)
        self._send(trajectory_metadata(step))

    def add_mark(self, about: Claim) -> None:
        self._marked.append((len(self._entries), about))
        self._positions.add_mark(words := mark(about))
        self._show(words)

    def add_claim(self, claim: Claim) -> None:
        entry = {
            "index": len(self._entries),
            **claim_json(claim),
            "text": self._positions.with_marks(claim.text, claim.start),
            **self._positions.indexes(claim.start, claim.end),
            "url": self._record.link(len(self._entries)),
        }
        for figure in entry.get("figures", ()):
            figure |= self._positions.indexes(figure["start"], figure["end"])
        self._entries.append(entry)
        self._send({CLAIMS: {"claims": [entry]}})

    def close(self, report: Report) -> None:
        """Ends the text with its warnings and notices, so that a caller who reads nothing else has them too."""
        ending = closing(report, report.notices)
        self._show(ending if self._shown else ending.lstrip())

    def cite(self, report: Report) -> None:
        """To be called once the record is saved."""
        summary = {**({"url": self._record.url} if self._entries else {}), "notices": list(report.notices)}
        citations = citation_metadata(list(self._citations()))
        self._metadata = {**citations, CLAIMS: {**summary, "claims": self._entries}}
        self._send({**citations, CLAIMS: summary})

    def artifact(self, task_id: str, report: Report, *, complete: bool) -> Artifact:
        return Artifact(
            artifact_id=f"{task_id}-answer",
            name="Answer" if complete else "Incomplete answer",
            parts=[Part(TextPart(text=self.text)), Part(DataPart(data=report.as_json(task_id)))],
            metadata=self._metadata,
            extensions=list(self._metadata),
        )

    def _show(self, text: str) -> None:
        if text:
            self._shown.append(text)
            self._send(text)

    def _citations(self) -> Iterator[Citation]:
        answer = "".join(self._answer)
        for index, about in self._marked:
            # A cancel may fall between a claim's marks and the claim.
            if index == len(self._entries):
                return
            before = answer[max(about.start - 1, 0) : about.start]
            start, end = citable_range(about.text, before)
            for source, evidence in cited(about).items():
                yield Citation(
                    url=self._record.link(index, source),
                    title=source_title(source.origin),
                    description=description(about, source.origin, evidence),
                    **self._positions.indexes(about.start + start, about.start + end),
                )


def replay(artifact: Artifact) -> Iterator[Update]:
    """The updates that bring a finished answer to a caller who could not follow it live."""
    yield from (part.root.text for part in artifact.parts if isinstance(part.root, TextPart))
    if artifact.metadata:
        yield artifact.metadata
