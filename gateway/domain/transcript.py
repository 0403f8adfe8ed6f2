"""The report of an answer, as it accumulates."""

from dataclasses import dataclass, field

from gateway.domain.claim import Claim
from gateway.domain.draft import Draft
from gateway.domain.events import Artifact, Event, Step, Text
from gateway.domain.looks import Looks
from gateway.domain.report import Report
from gateway.domain.source import Source


@dataclass(slots=True)
class Transcript:
    texts: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # What the model has not seen of its sources. Each round says it anew.
    omissions: list[str] = field(default_factory=list)
    artifacts: int = 0
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    prompt_version: str | None = None
    draft: Draft | None = None
    looks: Looks = field(default_factory=Looks)

    @property
    def has_content(self) -> bool:
        return bool(self.claims or self.artifacts or any(text.strip() for text in self.texts))

    def note(self, event: Event) -> None:
        match event:
            case Text(text):
                self.texts.append(text)
            case Claim():
                self.claims.append(event)
            case Step(message, warning=True):
                self.notices.append(message)
            case Artifact():
                self.artifacts += 1

    def count(self, input_tokens: int, output_tokens: int) -> None:
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens

    def report(self) -> Report:
        return Report(
            "".join(self.texts),
            tuple(self.claims),
            tuple(self.sources),
            tuple(dict.fromkeys((*self.notices, *self.omissions))),
            self.model,
            self.input_tokens,
            self.output_tokens,
            self.prompt_version,
            self.draft,
            self.looks,
        )
