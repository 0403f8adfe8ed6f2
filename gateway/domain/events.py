"""What the pipeline says, in order. A stream ends with exactly one of ToolRequest, Finished and Failure.

The `Text` events add up to the report's answer. A `Claim` comes when the text sent so far ends where the claim
ends. Before it comes a `Mark` for each place in it where a door puts a warning or a citation.
"""

from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from gateway.domain.calls import ClientCall, Progress
from gateway.domain.claim import Claim
from gateway.domain.content import Cell
from gateway.domain.errors import Refused
from gateway.domain.question import Question
from gateway.domain.report import Report
from gateway.domain.source import Source


@dataclass(frozen=True, slots=True)
class Begun:
    """The sources have been read. `so_far` gives the report to a door that stops the answer before it ends."""

    so_far: Callable[[], Report]


@dataclass(frozen=True, slots=True)
class Text:
    text: str


@dataclass(frozen=True, slots=True)
class Mark:
    """The text sent so far ends where `about` is marked and cited. It is a claim, or one of its `parts`."""

    about: Claim


@dataclass(frozen=True, slots=True)
class RowEnd:
    """The text sent so far ends with the last cell of a table row, before any closing pipe."""

    # The rule is the row of dashes under the header.
    kind: Literal["header", "rule", "body"] = "body"


@dataclass(frozen=True, slots=True)
class Step:
    """Progress, in plain text. A warning is among the report's notices too."""

    message: str
    details: Mapping[str, str] = field(default_factory=dict)
    warning: bool = False


@dataclass(frozen=True, slots=True)
class Artifact:
    """A table or chart whose every value is a source's cell or a query's result."""

    kind: Literal["table", "line", "bar", "scatter", "pie"]
    title: str
    description: str
    # A chart's first column is its x axis or its labels, and the others are its series.
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    source: Source


@dataclass(frozen=True, slots=True)
class ToolRequest:
    call: ClientCall
    progress: Progress


@dataclass(frozen=True, slots=True)
class Finished:
    report: Report


@dataclass(frozen=True, slots=True)
class Failure:
    """The answer is incomplete. The message is plain text, fit to show to the user."""

    message: str
    # What had been said and judged until then.
    report: Report = field(default_factory=Report)
    # As `GatewayError.cause`.
    cause: str = "error"

    @property
    def refused(self) -> bool:
        """Whether a limit turned the question away before any of it was answered."""
        return self.cause == Refused.cause


Event = Begun | Text | Mark | Claim | RowEnd | Step | Artifact | ToolRequest | Finished | Failure

# The pipeline as a door sees it. Closing the generator, or cancelling its reader, stops the model.
Answerer = Callable[[Question], AsyncGenerator[Event, None]]
