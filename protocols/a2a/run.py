"""One task on the replica that runs it. It goes on whether or not anyone listens, and it always ends."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import structlog
from a2a.types import Task, TaskState

from gateway.domain.admission import Seat
from gateway.domain.claim import Claim
from gateway.domain.errors import GatewayError, Refused, StorageUnavailable
from gateway.domain.events import Begun, Failure, Finished, Mark, Step, Text
from gateway.domain.report import Report
from gateway.rendering import fence_closer, markdown_text
from gateway.storage.evidence import EvidenceStore
from gateway.threads import compute_if
from protocols.a2a.context import Contexts
from protocols.a2a.request import Ask, Call
from protocols.a2a.stream import AnswerStream, Update
from protocols.a2a.tasks import TaskStore, agent_message, status

KEEP_ALIVE_SECONDS = 3
# For a listener who is far behind, so that other streams get their turn.
UPDATES_AT_ONCE = 1000
# How long a finished answer waits for a database that is restarting.
PATIENCE_SECONDS = 10
RETRY_SECONDS = 0.5

CANCELED = "It was stopped at the caller's request."
BROKE = "The gateway met an internal error."
UNSAVED = "The answer could not be stored, because the gateway's database is not available. Ask again shortly."

T = TypeVar("T")

log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class Stores:
    contexts: Contexts
    evidence: EvidenceStore
    tasks: TaskStore


@dataclass(frozen=True, slots=True)
class Outcome:
    state: TaskState
    error: str | None = None
    report: Report | None = None


class Run:
    def __init__(self, submitted: Task, ask: Ask, call: Call, seat: Seat, stores: Stores) -> None:
        self.submitted = submitted
        # The task as it ended, once `life` is done.
        self.task = submitted
        self.caller = call.caller
        self._ask = ask
        self._call = call
        self._seat = seat
        self._stores = stores
        self._updates: list[Update] = []
        self._listeners: set[asyncio.Event] = set()
        self._is_muted = False
        self._record = stores.evidence.begin(ask.question, call.base_url)
        self._stream = AnswerStream(self._record, self._send)
        self._stopped = Outcome(TaskState.canceled)
        self._report_so_far: Callable[[], Report] = Report
        self._answering = asyncio.create_task(self._answer())
        self.life = asyncio.create_task(self._live())
        self.life.add_done_callback(self._wake)

    def stop(self, outcome: Outcome) -> None:
        """Stops the model. An answer that is already complete stays so."""
        if not self._answering.cancelling():
            self._stopped = outcome
            self._answering.cancel()

    async def follow(self) -> AsyncIterator[list[Update]]:
        """Every update from the first on, those that are waiting together. An empty list means that nothing is new."""
        news = asyncio.Event()
        self._listeners.add(news)
        try:
            position = 0
            while position < len(self._updates) or not self.life.done():
                if position < len(self._updates):
                    waiting = self._updates[position : position + UPDATES_AT_ONCE]
                    position += len(waiting)
                    yield _joined(waiting)
                    if len(waiting) == UPDATES_AT_ONCE:
                        await asyncio.sleep(0)
                    continue
                news.clear()
                reminder = asyncio.get_running_loop().call_later(KEEP_ALIVE_SECONDS, news.set)
                await news.wait()
                reminder.cancel()
                if position == len(self._updates) and not self.life.done():
                    yield []
        finally:
            self._listeners.discard(news)

    def _send(self, update: Update) -> None:
        self._updates.append(update)
        if not self._is_muted:
            self._wake()

    def _wake(self, _: object = None) -> None:
        for listener in self._listeners:
            listener.set()

    def _warn(self, message: str) -> None:
        self._stream.add_step(Step(message, warning=True))

    async def _answer(self) -> Outcome:
        try:
            question = await self._stores.contexts.question(self._ask, self._call, self._warn)
        except (Refused, StorageUnavailable) as error:
            self._seat.note(Failure(str(error), cause=error.cause))
            return Outcome(TaskState.rejected if isinstance(error, Refused) else TaskState.failed, str(error))
        async with aclosing(self._seat.answer(question)) as events:
            async for event in events:
                self._seat.note(event)
                match event:
                    case Begun(so_far):
                        self._report_so_far = so_far
                    case Text(text):
                        first = self._stream.is_empty
                        self._stream.add_text(text)
                        if first:
                            # A model that sends everything at once must not hold up the first words.
                            await asyncio.sleep(0)
                    case Mark(about):
                        self._stream.add_mark(about)
                    case Claim():
                        self._stream.add_claim(event)
                    case Step():
                        self._stream.add_step(event)
                    case Finished(report):
                        return Outcome(TaskState.completed, report=report)
                    case Failure(message, report):
                        return Outcome(TaskState.rejected if event.refused else TaskState.failed, message, report)
        raise RuntimeError("the pipeline ended without an outcome")

    async def _live(self) -> None:
        await asyncio.wait([self._answering])
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            outcome = self._stopped if self._answering.cancelled() else self._answering.result()
            await self._end(await self._conclude(outcome, deadline), deadline)
        except StorageUnavailable:
            self._fail(UNSAVED, StorageUnavailable.cause)
        except Exception:
            log.exception("task failed")
            self._fail(BROKE, GatewayError.cause)
        finally:
            self._stores.tasks.release(self.task.id)
            self._seat.leave()
            # It refers back to this run, and the cycle would keep the sources in memory.
            del self._stream

    async def _conclude(self, outcome: Outcome, deadline: float) -> Task:
        """Stores all that the answer leaves behind, and returns the task as it should end."""
        task, stream, contexts = self.task, self._stream, self._stores.contexts
        ending = {"status": status(task, outcome.state, outcome.error)}
        if outcome.state is TaskState.rejected:
            return task.model_copy(update=ending)
        complete = outcome.state is TaskState.completed
        cause = None if complete else outcome.error or CANCELED
        report = _with_notices(outcome.report or self._report_so_far(), *stream.notices)
        await self._write(report, stream.close)
        if report.claims:
            await _patiently(lambda: self._record.save(report, cause), deadline)
        await self._write(report, stream.cite)
        await _patiently(lambda: contexts.remember(self._ask, task.context_id, report, complete=complete), deadline)

        incomplete = [f"This answer is incomplete. {cause}"] if cause else []
        text = stream.text
        for notice in incomplete:
            text = f"{text}{fence_closer(text)}\n\n⚠ {markdown_text(notice)}".lstrip()
        messages = [*(task.history or ()), agent_message(task, text, stream.metadata)]
        await contexts.write_history(self._ask, self._call, messages, self._warn)

        report = _with_notices(report, *stream.notices, *incomplete)
        artifact = await compute_if(report.is_long, stream.artifact, task.id, report, complete=complete)
        return task.model_copy(update={**ending, "artifacts": [artifact] if complete or report.answer else None})

    async def _write(self, report: Report, step: Callable[[Report], None]) -> None:
        """A step that may run in a thread, from which the listeners cannot be woken."""
        self._is_muted = True
        try:
            await compute_if(report.is_long, step, report)
        finally:
            self._is_muted = False
            self._wake()

    async def _end(self, ended: Task, deadline: float) -> None:
        store = self._stores.tasks
        if not await _patiently(lambda: store.end(ended, self.caller), deadline):
            # Another replica has canceled it, and what that one wrote stands.
            ended = await _patiently(lambda: store.get(ended.id, self.caller), deadline)
        self.task = ended

    def _fail(self, error: str, cause: str) -> None:
        self._seat.note(Failure(error, cause=cause))
        self.task = self.task.model_copy(update={"status": status(self.task, TaskState.failed, error)})
        self._stores.tasks.end_later(self.task, self.caller)


def _joined(updates: list[Update]) -> list[Update]:
    """The same updates, with each run of text as one."""
    joined: list[Update] = []
    for update in updates:
        if joined and isinstance(update, str) and isinstance(joined[-1], str):
            joined[-1] += update
        else:
            joined.append(update)
    return joined


def _with_notices(report: Report, *notices: str) -> Report:
    return replace(report, notices=tuple(dict.fromkeys((*report.notices, *notices))))


async def _patiently(store: Callable[[], Awaitable[T]], deadline: float) -> T:
    while time.monotonic() < deadline:
        with suppress(StorageUnavailable):
            return await store()
        await asyncio.sleep(RETRY_SECONDS)
    return await store()
