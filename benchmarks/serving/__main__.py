"""What an answer costs the server, against an agent that checks nothing. docs/performance.md has the method.

python -m benchmarks.serving PEERS_PYTHON [--only cost,first,load,memory] [--servers direct,anthropic,...]

It ends with a table of the targets, and exits with status 1 if one is missed.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import mean, median

import aiohttp
import uvloop

from benchmarks.serving import servers, workload
from benchmarks.serving.driver import Driver
from benchmarks.serving.model import Model, Pace
from benchmarks.serving.servers import HOSTED, Target

CHUNK, CHIP = b"copilotMessageChunk", b"copilotCitationCollection"
WORDINGS = {"fixed": False, "free": True}


@dataclass(frozen=True)
class Result:
    measure: str
    target: Target
    value: float
    limit: float


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


async def cost(driver: Driver, targets: list[Target], rounds: int) -> list[Result]:
    """Medians of interleaved rounds, since a machine's speed drifts."""
    columns = list(product(("at once", "paced"), WORDINGS))
    times: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for _, (wording, free) in product(range(rounds), WORDINGS.items()):
        for target in targets * 2:
            times[target.name, "at once", wording].append(await driver.cpu_ms(target, 12, 1, Pace.AT_ONCE, free=free))
        # A paced answer takes six seconds, and one A2A door shows what that door adds.
        for target in (each for each in targets if each.door == "Workspace" or (free and each.server == "direct")):
            times[target.name, "paced", wording].append(await driver.cpu_ms(target, 4, 4, Pace.STEADY, free=free))
    table("CPU in ms, and times the baseline", *(f"{pace}, {wording}" for pace, wording in columns))
    results = []
    for target in targets:
        cells = []
        for column in columns:
            if (target.name, *column) not in times:
                cells.append("")
                continue
            ratio = (milliseconds := median(times[target.name, *column])) / median(times[targets[0].name, *column])
            cells.append(f"{milliseconds:.0f}, {ratio:.2f}")
            if target.door == "Workspace" and target.server in ("direct", *HOSTED):
                limit = 0.5 if target.server == "direct" else 1
                results.append(Result("CPU {}, {} wording, times the baseline".format(*column), target, ratio, limit))
        print(f"| {target.name} | {' | '.join(cells)} |", flush=True)
    return results


async def first_token(driver: Driver, targets: list[Target], rounds: int) -> list[Result]:
    firsts: dict[str, list[float]] = defaultdict(list)
    for _, target in product(range(2 * rounds), targets):
        firsts[target.name] += [each.first_text * 1000 for each in await driver.run(target, 10, 1, Pace.FIRST_ALONE)]
    table("Server", "Added to first token, ms")
    results = []
    for target in targets[1:]:
        added = median(firsts[target.name]) - median(firsts[targets[0].name])
        print(f"| {target.name} | {added:.1f} |", flush=True)
        if target.server in ("direct", *HOSTED):
            results.append(Result("Added to first token, ms", target, added, 15))
    return results


async def load(driver: Driver, targets: list[Target]) -> list[Result]:
    table("Server", "Paced streams", "Failed", "Median answer, s", "Times the model alone")
    results = []
    for streams, limit, judged in ((100, 1.3, ("direct", *HOSTED)), (200, 1.5, ("direct",))):
        alone = 0.0
        for target in (
            each for each in targets if streams == 100 or each.server in ("model", "baseline", "direct", "rules-alone")
        ):
            timings = await driver.run(target, streams, streams, Pace.STEADY)
            whole, failed = median(each.whole for each in timings), sum(not each.complete for each in timings)
            alone = alone or whole
            print(f"| {target.name} | {streams} | {failed} | {whole:.1f} | {whole / alone:.2f} |", flush=True)
            if target.server in judged:
                results.append(Result(f"{streams} paced streams, failed", target, failed, 0))
                results.append(Result(f"{streams} paced streams, times the model alone", target, whole / alone, limit))
    return results


async def memory(driver: Driver, target: Target) -> None:
    sizes = []
    for _ in range(10):
        await driver.cpu_ms(target, 500, 4, Pace.AT_ONCE)
        sizes.append(target.process.megabytes())
    growth = sizes[-1] / sizes[0] - 1
    print(f"{target.name}: {sizes[0]:.0f} MB at answer 500, {sizes[-1]:.0f} MB at 5,000 ({growth:+.1%})", flush=True)


def doors(name: str, process: servers.Process) -> list[Target]:
    with_tools, without = HOSTED.get(name, ("completions", "completions"))
    query, a2a = f"{process.url}/v1/query", f"{process.url}/a2a"
    return [
        Target(name, "Workspace", process, query, workload.workspace_body, CHUNK, CHIP, with_tools),
        Target(name, "A2A", process, a2a, workload.a2a_body, b'"text":"Th', b'"verdict"', without),
    ][: 1 if name in servers.PEERS else 2]


def verdicts(results: list[Result]) -> bool:
    """Prints the worst figure for each target, and says whether all are met."""
    table("Measure", "Target", "Worst", "Where", "Met")
    groups: dict[tuple[str, float], list[Result]] = defaultdict(list)
    for result in results:
        groups[result.measure, result.limit].append(result)
    for (measure, limit), group in groups.items():
        worst, met = max(group, key=lambda each: each.value), sum(each.value <= limit for each in group)
        print(f"| {measure} | {limit:g} | {round(worst.value, 2):g} | {worst.target.name} | {met} of {len(group)} |")
    return all(result.value <= result.limit for result in results)


async def main(options: argparse.Namespace, folder: Path) -> bool:
    async with AsyncExitStack() as stack:
        model_url = await (model := Model()).start()
        stack.push_async_callback(model.aclose)
        http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True), headers={"Content-Type": "application/json"}
        )
        driver = Driver(await stack.enter_async_context(http), model)
        alone = Target("model", "", None, f"{model_url}/chat/completions", workload.model_body, b"Th", b"[DONE]")
        targets = []
        table("Process", "Start to ready, s", "Idle memory, MB")
        for name in ("baseline", *options.servers):
            process = await stack.enter_async_context(servers.launch(name, folder, model_url, options.python))
            print(f"| {name} | {process.start_seconds:.1f} | {process.megabytes():.0f} |", flush=True)
            targets += doors(name, process)
        table("Server", *(f"Chips for {workload.CLAIMS} claims, {wording} wording" for wording in WORDINGS))
        for target in targets:
            runs = [await driver.run(target, 4, 1, Pace.AT_ONCE, free=free) for free in WORDINGS.values()]
            if target.door == "Workspace":
                print(f"| {target.name} |", *(f"{mean(each.citations for each in run):.1f} |" for run in runs))

        results = await cost(driver, targets, options.rounds) if "cost" in options.only else []
        results += await first_token(driver, [alone, *targets], options.rounds) if "first" in options.only else []
        results += await load(driver, [alone, *targets]) if "load" in options.only else []
        for name, door in product(options.servers, range(2)) if "memory" in options.only else ():
            async with servers.launch(name, folder, model_url, options.python) as process:
                await memory(driver, doors(name, process)[door])
        return verdicts(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", type=lambda path: Path(path).absolute(), help="of an environment with peers.txt")
    parser.add_argument("--only", default="cost,first,load")
    parser.add_argument("--rounds", type=int, default=1)
    others = "also litellm-reader and openbb-pydantic-ai"
    parser.add_argument(
        "--servers", type=lambda text: text.split(","), default=["direct", "rules-alone", *HOSTED], help=others
    )
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not uvloop.run(main(parser.parse_args(), Path(scratch))))
