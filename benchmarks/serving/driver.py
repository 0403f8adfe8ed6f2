"""Asks a server its questions, and times the answers."""

import asyncio
import itertools
import time
from dataclasses import dataclass

import aiohttp
import orjson

from benchmarks.serving import workload
from benchmarks.serving.model import Model, Pace
from benchmarks.serving.servers import Target

FAILURES = (b'"failed"', b'"ERROR"', b"answer is incomplete")


@dataclass(frozen=True)
class Timing:
    first_text: float
    whole: float
    # It ran to the model's last word without a failure, and cited something.
    complete: bool
    citations: int


class Driver:
    def __init__(self, http: aiohttp.ClientSession, model: Model) -> None:
        self._http, self._model, self._numbers = http, model, itertools.count()

    async def run(self, target: Target, answers: int, at_once: int, pace: Pace, *, free: bool = True) -> list[Timing]:
        self._model.pace = pace
        bodies = []
        for number in itertools.islice(self._numbers, answers):
            case = workload.free_case(number) if free else workload.case(number)
            self._model.expect(case, target.protocol)
            bodies.append(orjson.dumps(target.body(case)))

        async def stream() -> list[Timing]:
            timings = []
            while bodies:
                timings.append(await self._ask(target, bodies.pop()))
            return timings

        return [timing for timings in await asyncio.gather(*(stream() for _ in range(at_once))) for timing in timings]

    async def cpu_ms(self, target: Target, answers: int, at_once: int, pace: Pace, *, free: bool = True) -> float:
        before = target.process.cpu_seconds()
        timings = await self.run(target, answers, at_once, pace, free=free)
        assert all(timing.complete for timing in timings), f"{target.name} gave an incomplete answer"
        return (target.process.cpu_seconds() - before) * 1000 / answers

    async def _ask(self, target: Target, body: bytes) -> Timing:
        began, first, received = time.perf_counter(), 0.0, bytearray()
        try:
            async with self._http.post(target.url, data=body) as response:
                async for data in response.content.iter_any():
                    received += data
                    if not first and target.first_text in received:
                        first = time.perf_counter() - began
        except (aiohttp.ClientError, TimeoutError):
            received.clear()
        whole, citations = time.perf_counter() - began, received.count(target.citation)
        ended = workload.ENDING in received and not any(each in received for each in FAILURES)
        return Timing(first, whole, ended and citations > 0, citations)
