"""The pipeline's events -> Workspace's stream.

Workspace puts a chip wherever the text has got to, so a claim or figure is followed at once by its mark and chips. A
status update ends the current message, and one at the very end loses the chip that Workspace adds for an MCP tool. So a
step that comes after text waits for more to be said. Workspace shows a warning like any other step once the agent goes
on, so every warning is in the closing list too.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Literal

import structlog
from openbb_ai.models import Citation

from gateway.domain.claim import Claim
from gateway.domain.errors import StorageUnavailable
from gateway.domain.events import Artifact, Begun, Event, Failure, Finished, Mark, RowEnd, Step, Text, ToolRequest
from gateway.domain.report import Report
from gateway.rendering import closing, fence_closer, mark, markdown_text
from gateway.threads import compute_if
from protocols.openbb import sse
from protocols.openbb.artifacts import client_artifact
from protocols.openbb.calls import write_call
from protocols.openbb.chips import Chips
from protocols.openbb.fields import decode_text
from protocols.openbb.messages import EVIDENCE_LABEL
from protocols.openbb.request import Query
from protocols.openbb.tables import CheckColumn

ZERO_WIDTH_SPACE = "\u200b"

# Stores an answer's evidence and gives its address. Raises StorageUnavailable.
Keeper = Callable[[Report], Awaitable[str]]

log = structlog.get_logger()


async def frames(query: Query, events: AsyncGenerator[Event, None], keep: Keeper | None) -> AsyncGenerator[bytes, None]:
    reply = Reply(query)
    try:
        async with aclosing(events):
            async for event in events:
                frame = await reply.finish(event.report, keep) if isinstance(event, Finished) else reply.show(event)
                if frame:
                    yield frame
    except Exception as error:
        # On a broken connection Workspace throws away the text so far, and gives no reason.
        log.error("workspace stream failed", error=type(error).__name__)
        yield reply.show(Failure("The gateway could not show the rest of this answer."))


def refusal(message: str) -> bytes:
    """A whole stream for a request that was not taken up. If a result made it too large, Workspace now drops that."""
    return sse.chunk(f"⚠ {markdown_text(message)}") + _status("ERROR", Step(message))


class Reply:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._chips = Chips(query.provenance)
        # The current message, with "\0" for each chip and artifact, and the white space that may yet open it.
        self._message: list[str] = []
        self._blank = ""
        self._column = CheckColumn(self._chips)
        self._warned: list[Claim] = []
        self._waiting: list[Step] = []

    def show(self, event: Begun | Text | Mark | Claim | RowEnd | Step | Artifact | ToolRequest | Failure) -> bytes:
        match event:
            case Text(text):
                self._column.follow(text)
                return self._say(text)
            case Mark(about) if about.in_row:
                self._column.add(about)
                return b""
            case Mark(about):
                return self._say(mark(about)) + self._cite(self._chips.for_claims([about]))
            case Claim():
                self._warned += [event] if event.warns else []
                return b""
            case Begun():
                return b""
            case RowEnd():
                return self._fill(self._column.end(event))
            case Step():
                self._waiting.append(event)
                return b"" if self._message else self._steps()
            case Artifact():
                return self._place(event)
            case ToolRequest():
                return self._hand_over(event)
            case Failure():
                return self._fail(event)

    async def finish(self, report: Report, keep: Keeper | None) -> bytes:
        self._waiting.clear()
        notices, link = list(report.notices), ""
        if keep:
            try:
                link = f"\n\n[{EVIDENCE_LABEL}]({await keep(report)})"
            except StorageUnavailable:
                notices.append("The evidence could not be stored, so this answer has no link to it.")
        lists = await compute_if(report.is_long, closing, report, notices)
        ending = (lists or (link and fence_closer(report.answer))) + link
        starred = any(material.origin.match and not material.earlier for material in self._query.question.materials)
        if starred and not ending and report.answer.rstrip().endswith(("|", "```")):
            # Workspace appends a chip of its own, which would vanish after a table and break a code fence.
            ending = "\n\n"
        frame = b"" if self._message else self._say("The model gave no answer.")
        return frame + self._say(ending) + self._end_message()

    def _place(self, artifact: Artifact) -> bytes:
        frame = self._steps() + self._say("\n\n") + sse.event("copilotMessageArtifact", client_artifact(artifact))
        self._message.append("\0")
        return frame + self._cite(self._chips.for_source(artifact.source)) + self._say("\n\n")

    def _hand_over(self, request: ToolRequest) -> bytes:
        call = write_call(request.call) | {"extra_state": self._query.state_after(request)}
        # The request that resumes the answer will not know of the claims made so far.
        warnings = self._append(closing(Report(claims=tuple(self._warned))))
        return warnings + self._end_message() + self._steps() + sse.event("copilotFunctionCall", call)

    def _fail(self, failure: Failure) -> bytes:
        self._waiting.clear()
        ending = closing(failure.report, failure.report.notices) or fence_closer(failure.report.answer)
        lead = "**This answer is incomplete.** " if self._message else ""
        words = f"{ending}\n\n⚠ {lead}{markdown_text(failure.message)}"
        frame = self._fill(self._column.break_off()) + self._say(words if self._message else words.lstrip())
        # Workspace deletes the chat's newest function result when it sees an error.
        return frame + _status("WARNING" if self._query.keeps_result else "ERROR", Step(failure.message))

    def _say(self, text: str) -> bytes:
        if self._message and not self._waiting:
            return self._append(text)
        if not text.strip():
            self._blank += text
            return b""
        text, self._blank = self._blank + text, ""
        return self._steps() + self._append(text)

    def _append(self, text: str) -> bytes:
        if not text:
            return b""
        self._message.append(text)
        return sse.chunk(text)

    def _cite(self, citations: list[Citation]) -> bytes:
        if not citations:
            return b""
        self._message.append("\0")
        return sse.event("copilotCitationCollection", {"citations": citations})

    def _fill(self, cell: list[str | list[Citation]]) -> bytes:
        return b"".join(self._say(each) if isinstance(each, str) else self._cite(each) for each in cell)

    def _steps(self) -> bytes:
        steps, self._waiting = self._waiting, []
        if not steps:
            return b""
        return self._end_message() + b"".join(_status("WARNING" if step.warning else "INFO", step) for step in steps)

    def _end_message(self) -> bytes:
        """Workspace takes a message that is all JSON, such as 42, for a function call, and deletes it."""
        message = "".join(self._message)
        self._message.clear()
        return b"" if "\0" in message or decode_text(message) is message else sse.chunk(ZERO_WIDTH_SPACE)


def _status(level: Literal["INFO", "WARNING", "ERROR"], step: Step) -> bytes:
    details = {"details": [dict(step.details)]} if step.details else {}
    return sse.event(
        "copilotStatusUpdate", {"eventType": level, "message": step.message, "group": "reasoning", **details}
    )
