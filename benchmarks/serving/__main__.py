"""What an answer costs the server, against two agents that check nothing. docs/performance.md has the method.

python -m benchmarks.serving PEERS_PYTHON [--only cost,load,memory] [--skip NAME]
"""

import argparse
import asyncio
import itertools
import tempfile
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import aiohttp
import orjson
import uvloop

from benchmarks.serving import servers, workload
from benchmarks.serving.model import Model, Pace
from benchmarks.serving.servers import Target

ROUNDS = 3
CHUNK, CHIP = b"copilotMessageChunk", b"copilotCitationCollection"
PEERS = ("baseline", "openbb-pydantic-ai")


@dataclass(frozen=True)
class Timing:
    first_text: float
    whole: float
    complete: bool


class Driver:
    def __init__(self, http: aiohttp.ClientSession, model: Model) -> None:
        self._http, self._model, self._numbers = http, model, itertools.count()

    async def run(self, target: Target, answers: int, at_once: int, pace: Pace) -> list[Timing]:
        self._model.pace = pace
        cases = [workload.case(next(self._numbers)) for _ in range(answers)]
        self._model.cases = {case.question: case for case in cases}
        bodies = [orjson.dumps(target.body(case)) for case in cases]

        async def stream() -> list[Timing]:
            timings = []
            while bodies:
                timings.append(await self._ask(target, bodies.pop()))
            return timings

        return [timing for timings in await asyncio.gather(*(stream() for _ in range(at_once))) for timing in timings]

    async def cpu_ms(self, target: Target, answers: int, at_once: int, pace: Pace) -> float:
        before = target.process.cpu_seconds() if target.process else 0
        timings = await self.run(target, answers, at_once, pace)
        assert all(timing.complete for timing in timings), f"{target.name} gave an incomplete answer"
        return (target.process.cpu_seconds() - before) * 1000 / answers if target.process else 0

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
        complete = received.count(target.proof) >= target.times and b'"failed"' not in received
        return Timing(first, time.perf_counter() - began, complete)


async def cost(driver: Driver, targets: list[Target]) -> None:
    """Medians of interleaved rounds, since a machine's speed drifts."""
    rounds: dict[str, list[tuple[float, ...]]] = {target.name: [] for target in targets}
    for _ in range(ROUNDS):
        for target in targets:
            burst = await driver.cpu_ms(target, 40, 1, Pace.AT_ONCE)
            paced = await driver.cpu_ms(target, 4, 4, Pace.STEADY)
            firsts = [timing.first_text for timing in await driver.run(target, 15, 1, Pace.FIRST_ALONE)]
            rounds[target.name].append((burst, paced, median(firsts) * 1000))
    figures = {name: [median(column) for column in zip(*rows, strict=True)] for name, rows in rounds.items()}
    cheapest = [min(figures[name][pace] for name in PEERS if name in figures) for pace in (0, 1)]
    alone = figures.pop("model alone")[2]
    print("\n| Server | CPU at once, ms | x cheaper peer | CPU paced, ms | x cheaper peer | Added to first token, ms |")
    for name, (burst, paced, first) in figures.items():
        ratios = burst / cheapest[0], paced / cheapest[1]
        print(f"| {name} | {burst:.0f} | {ratios[0]:.2f} | {paced:.0f} | {ratios[1]:.2f} | {first - alone:.1f} |")


async def load(driver: Driver, targets: list[Target]) -> None:
    print("\n| Server | Paced streams | Failed | Median answer, s | x the model alone |")
    for streams in (100, 200):
        alone = 0.0
        for target in targets:
            timings = await driver.run(target, streams, streams, Pace.STEADY)
            whole, failed = median(each.whole for each in timings), sum(not each.complete for each in timings)
            alone = alone or whole
            print(f"| {target.name} | {streams} | {failed} | {whole:.1f} | {whole / alone:.2f} |", flush=True)


async def memory(driver: Driver, target: Target) -> None:
    sizes = []
    for _ in range(10):
        await driver.cpu_ms(target, 500, 4, Pace.AT_ONCE)
        sizes.append(target.process.megabytes())
    growth = sizes[-1] / sizes[0] - 1
    print(f"{target.name}: {sizes[0]:.0f} MB at answer 500, {sizes[-1]:.0f} MB at 5,000 ({growth:+.1%})", flush=True)


def doors(path: str, process: servers.Process) -> list[Target]:
    """An answer is complete only if each of its claims was cited."""
    query, a2a = f"{process.url}/v1/query", f"{process.url}/a2a"
    return [
        Target(f"Workspace, {path}", process, query, workload.workspace_body, CHUNK, CHIP, workload.CLAIMS),
        Target(f"A2A, {path}", process, a2a, workload.a2a_body, b'"text":"Th', b'"verdict"', workload.CLAIMS),
    ]


async def main(options: argparse.Namespace, folder: Path) -> None:
    async with AsyncExitStack() as stack:
        model_url = await (model := Model()).start()
        stack.push_async_callback(model.aclose)
        http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True), headers={"Content-Type": "application/json"}
        )
        driver = Driver(await stack.enter_async_context(http), model)
        alone = Target("model alone", None, f"{model_url}/chat/completions", workload.model_body, b"content", b"[DONE]")
        targets = [alone]
        launches = {
            "baseline": servers.peer(folder, model_url, options.python, "baseline_agent"),
            "openbb-pydantic-ai": servers.peer(folder, model_url, options.python, "pydantic_agent"),
            "direct": servers.gateway(folder, model_url, direct=True),
            "litellm": servers.gateway(folder, model_url, direct=False),
        }
        print("| Process | Start to ready, s | Idle memory, MB |")
        for name in (name for name in launches if name not in options.skip):
            process = await stack.enter_async_context(launches[name])
            print(f"| {name} | {process.start_seconds:.1f} | {process.megabytes():.0f} |", flush=True)
            peer = Target(name, process, f"{process.url}/v1/query", workload.workspace_body, CHUNK, CHIP)
            targets += [peer] if name in PEERS else doors(name, process)
        for target in targets:
            await driver.cpu_ms(target, 5, 1, Pace.AT_ONCE)

        if "cost" in options.only:
            await cost(driver, targets)
        if "load" in options.only:
            await load(driver, targets)
        for door in range(2) if "memory" in options.only else ():
            async with servers.gateway(folder, model_url, direct=True) as process:
                await memory(driver, doors("direct", process)[door])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=lambda path: Path(path).absolute(), help="of an environment with peers.txt")
    parser.add_argument("--only", default="cost,load,memory")
    parser.add_argument("--skip", action="append", default=[], choices=["openbb-pydantic-ai", "litellm"])
    with tempfile.TemporaryDirectory() as scratch:
        uvloop.run(main(parser.parse_args(), Path(scratch)))
