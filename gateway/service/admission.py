"""What stands between a door and the pipeline: the limits on answers, their accounting, and the drain at shutdown."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator
from contextlib import ExitStack, aclosing
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from gateway.domain.admission import Seat
from gateway.domain.errors import Refused
from gateway.domain.events import Answerer, Event, Failure
from gateway.domain.question import Caller, Question
from gateway.pipeline import Pipeline
from gateway.rendering import SHUT_DOWN
from gateway.service.lag import Lag
from gateway.service.metrics import Metrics
from gateway.service.shares import Shares
from gateway.settings import MEGABYTE, Settings

QUESTIONS_PER_MINUTE = 600
# After the deadline, the time that a door has to tell its client.
FAREWELL_SECONDS = 3
# A request in memory, as a multiple of its bytes.
DECODED = 6
BUSY = "The service is busy: {}. Please try again shortly."


@dataclass(slots=True)
class Upload:
    """A large request's bytes. They count until both its response and its answer have ended."""

    caller: Caller
    size: int = 0
    holders: int = 1


# That of the request which is being served.
current_upload: ContextVar[Upload | None] = ContextVar("upload", default=None)


class Admission:
    def __init__(self, settings: Settings, pipeline: Pipeline, metrics: Metrics, lag: Lag) -> None:
        self._settings = settings
        self._pipeline = pipeline
        self._metrics = metrics
        self._lag = lag
        limits = settings.limits
        self._rate = limits.questions_per_minute or (None if settings.local_only else QUESTIONS_PER_MINUTE)
        # For each caller, the time at which the whole allowance is back; the caller who asked last comes last.
        self._restored: dict[Caller, float] = {}
        is_shared = len(settings.auth.keys) > 1 or settings.agentstack.platform_url is not None
        self._seats = Shares(limits.concurrent_answers, is_shared=is_shared)
        self._bytes = Shares(limits.upload_megabytes * MEGABYTE, is_shared=is_shared)
        metrics.upload_bytes.set_function(lambda: self._bytes.taken)
        metrics.cache_bytes.set_function(lambda: pipeline.reader.cache.size)
        self._closes_at: float | None = None

    @property
    def draining(self) -> bool:
        return self._closes_at is not None

    def accounted_bytes(self) -> float | None:
        """The memory that sources and requests are known to take. None while a source is being read."""
        cache = self._pipeline.reader.cache
        return None if cache.is_growing else cache.size + DECODED * self._bytes.taken

    def door(self, name: str) -> Answerer:
        """For a door that stores nothing before it answers. A refusal is the answer's only event."""
        return partial(self._answer, name)

    def drain(self) -> float:
        """Give running answers until the shutdown deadline. Returns the seconds until all of them will have ended."""
        if self._closes_at is None:
            seconds = self._settings.server.shutdown_seconds
            self._closes_at = time.monotonic() + seconds
            asyncio.get_running_loop().call_later(seconds, self._pipeline.interrupt, SHUT_DOWN)
        return max(self._closes_at - time.monotonic(), 0) + FAREWELL_SECONDS

    def admit(self, door: str, caller: Caller) -> Seat:
        """Raises Refused."""
        meter = self._metrics.meter(door)
        try:
            self._check(caller)
        except Refused as error:
            meter.note(Failure(str(error), cause=error.cause))
            meter.record()
            raise
        if self._rate:
            self._restored[caller] = max(self._restored.pop(caller, 0), time.monotonic()) + 60 / self._rate
        held = ExitStack()
        self._seats.take(caller, 1)
        held.callback(self._seats.give_back, caller, 1)
        held.enter_context(self._metrics.running.track_inprogress())
        if upload := current_upload.get():
            upload.holders += 1
            held.callback(self.drop, upload)

        def leave() -> None:
            held.close()
            meter.record()

        return Seat(self._pipeline.answer, meter.note, leave, held.close)

    def reserve(self, upload: Upload, size: int) -> None:
        """Makes room for this much of a large request, or raises Refused. So does a question that would be refused."""
        if not upload.size:
            self._check(upload.caller)
        more = size - upload.size
        if not self._bytes.has_room(more, held_for_this=upload.size):
            raise self.refusal("uploads", BUSY.format("it holds as many uploads as it can"))
        if not self._bytes.is_fair(upload.caller, more, held_for_this=upload.size):
            raise self.refusal("share", "You have as many uploads under way as one caller may. Wait for one to end.")
        self._bytes.take(upload.caller, more)
        upload.size = size

    def drop(self, upload: Upload) -> None:
        upload.holders -= 1
        if not upload.holders:
            self._bytes.give_back(upload.caller, upload.size)

    def refusal(self, limit: str, message: str) -> Refused:
        self._metrics.refusals.labels(limit).inc()
        return Refused(message)

    async def _answer(self, door: str, question: Question) -> AsyncGenerator[Event, None]:
        try:
            seat = self.admit(door, question.caller)
        except Refused as error:
            yield Failure(str(error), cause=error.cause)
            return
        try:
            async with aclosing(seat.answer(question)) as events:
                async for event in events:
                    seat.note(event)
                    yield event
        finally:
            seat.leave()

    def _check(self, caller: Caller) -> None:
        now = time.monotonic()
        if self._closes_at is not None and now >= self._closes_at:
            raise self.refusal("shutdown", "The service is shutting down. Please ask again.")
        if not self._seats.has_room(1):
            raise self.refusal("answers", BUSY.format(f"it is at its limit of {self._seats.capacity} answers at once"))
        if not self._seats.is_fair(caller, 1):
            raise self.refusal("share", "You have as many answers under way as one caller may. Wait for one to end.")
        if self._lag.is_overloaded:
            raise self.refusal("overload", BUSY.format("it can barely keep up with the answers under way"))
        if self._rate is None:
            return
        while self._restored and self._restored[idlest := next(iter(self._restored))] <= now:
            del self._restored[idlest]
        if (owed := max(self._restored.get(caller, now) - now, 0) + 60 / self._rate) > 60:
            wait = f"Try again in {math.ceil(owed - 60)} s."
            raise self.refusal("rate", f"You are past the limit of {self._rate} questions a minute. {wait}")
