"""The attributor as an answer uses it: within a budget of time, and without holding up other answers."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial

from gateway.attribution.stream.attributor import Attributor, Judged
from gateway.domain.events import Step
from gateway.gathering.gathered import Gathered
from gateway.sources.weight import guess
from gateway.threads import Lane, compute

# A delta of more characters may end many claims. It is judged in a thread, a piece at a time.
PIECE = 500
# Against sources of more bytes in memory, so is any delta.
LARGE_BYTES = 2_000_000
# The longest that an answer should keep the event loop to itself.
TURN_SECONDS = 0.01
OUT_OF_TIME = "Checking reached its limit of {:g} seconds, so any text after that point is not checked."

# More threads would get no more done, and would leave less of the interpreter to the event loop.
_PIECES = Lane(3)


class Judging:
    def __init__(self, attributor: Attributor, gathered: Gathered, seconds: float) -> None:
        self.show = attributor.show
        self._attributor = attributor
        self._gathered = gathered
        self._seconds = seconds
        self._spent = self._turn_began = 0.0
        self._sources = 0
        self._is_slow = False

    async def feed(self, delta: str) -> Sequence[Judged | Step]:
        if len(delta) < PIECE:
            return await self._run(partial(self._attributor.feed, delta))
        events: list[Judged | Step] = []
        for start in range(0, len(delta), PIECE):
            step = partial(self._attributor.feed, delta[start : start + PIECE])
            events += self._counted(*await _PIECES.run(_timed, step))
        return events

    async def finish(self) -> Sequence[Judged | Step]:
        return await self._run(self._attributor.finish)

    async def abort(self) -> Sequence[Judged | Step]:
        return await self._run(self._attributor.abort)

    async def _run(self, step: Callable[[], list[Judged]]) -> Sequence[Judged | Step]:
        if self._sources != len(sources := self._gathered.sources):
            self._sources = len(sources)
            self._is_slow |= sum(guess(source.content) for source in sources) > LARGE_BYTES
        if self._is_slow:
            return self._counted(*await compute(_timed, step))
        if self._spent - self._turn_began > TURN_SECONDS:
            self._turn_began = self._spent
            await asyncio.sleep(0)
        began = time.perf_counter()
        events = step()
        seconds = time.perf_counter() - began
        self._is_slow = seconds > 10 * TURN_SECONDS
        return self._counted(events, seconds)

    def _counted(self, events: list[Judged], seconds: float) -> Sequence[Judged | Step]:
        judge = self._gathered.judge
        self._spent += seconds
        if not judge.has_time or self._spent <= self._seconds:
            return events
        judge.has_time = False
        return [*events, Step(OUT_OF_TIME.format(self._seconds), warning=True)]


def _timed(step: Callable[[], list[Judged]]) -> tuple[list[Judged], float]:
    """By the thread's own work, so that a busy machine does not use up the budget."""
    began = time.thread_time()
    return step(), time.thread_time() - began
