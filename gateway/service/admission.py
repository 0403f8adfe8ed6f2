"""What stands between a door and the pipeline: the limits on answers, their accounting, and the drain at shutdown."""

import asyncio
import math
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

from gateway.domain.errors import Refused
from gateway.domain.events import Answerer, Event, Failure
from gateway.domain.question import Caller, Question
from gateway.pipeline import Pipeline
from gateway.rendering import SHUT_DOWN
from gateway.service.metrics import Metrics
from gateway.settings import Settings

QUESTIONS_PER_MINUTE = 600
# After the deadline, the time that a door has to tell its client.
FAREWELL_SECONDS = 3


class Admission:
    def __init__(self, settings: Settings, pipeline: Pipeline, metrics: Metrics) -> None:
        self._settings = settings
        self._pipeline = pipeline
        self._metrics = metrics
        self._rate = settings.limits.questions_per_minute or (None if settings.local_only else QUESTIONS_PER_MINUTE)
        # For each caller, the time at which the whole allowance is back; the caller who asked last comes last.
        self._restored: dict[Caller, float] = {}
        self._running = 0
        self._closes_at: float | None = None

    @property
    def draining(self) -> bool:
        return self._closes_at is not None

    def door(self, name: str) -> Answerer:
        return partial(self._answer, name)

    def drain(self) -> float:
        """Give running answers until the shutdown deadline. Returns the seconds until all of them will have ended."""
        if self._closes_at is None:
            seconds = self._settings.server.shutdown_seconds
            self._closes_at = time.monotonic() + seconds
            asyncio.get_running_loop().call_later(seconds, self._pipeline.interrupt, SHUT_DOWN)
        return max(self._closes_at - time.monotonic(), 0) + FAREWELL_SECONDS

    async def _answer(self, door: str, question: Question) -> AsyncGenerator[Event, None]:
        with self._metrics.meter(door) as meter:
            if problem := self._refusal(question.caller):
                meter.note(failure := Failure(problem, cause=Refused.cause))
                yield failure
                return
            self._running += 1
            try:
                async with aclosing(self._pipeline.answer(question)) as events:
                    async for event in events:
                        meter.note(event)
                        yield event
            finally:
                self._running -= 1

    def _refusal(self, caller: Caller) -> str | None:
        now = time.monotonic()
        if self._closes_at is not None and now >= self._closes_at:
            return "The service is shutting down. Please ask again."
        if self._running >= (most := self._settings.limits.concurrent_answers):
            return f"The service is busy: it is at its limit of {most} answers at once. Please try again shortly."
        if self._rate is None:
            return None
        while self._restored and self._restored[idlest := next(iter(self._restored))] <= now:
            del self._restored[idlest]
        owed = max(self._restored.get(caller, now) - now, 0) + 60 / self._rate
        if owed > 60:
            return f"You are past the limit of {self._rate} questions a minute. Try again in {math.ceil(owed - 60)} s."
        self._restored.pop(caller, None)
        self._restored[caller] = now + owed
        return None
