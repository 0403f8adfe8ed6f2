"""What reading a table costs as it grows, and again when it is sent a second time: python -m benchmarks.reading

Time is the CPU of the service and its worker. Memory is the sum of their peaks above an idle start. Linux only.
"""

import asyncio
import csv
import io
import json
import multiprocessing
import os
import re
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing
from pathlib import Path

from benchmarks.serving.workload import case
from gateway.domain.material import Data, File, Material
from gateway.domain.source import Origin
from gateway.settings import FetchSettings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader
from tests.support.files import xlsx

SIZES = (10_000, 100_000)
ROUNDS = 5
MOST_GROWTH = 12


def table(kind, count):
    days = case(1).records
    records = [{**days[row % len(days)], "volume": 1_000_000 + row} for row in range(count)]
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    if kind == "csv":
        csv.writer(text := io.StringIO()).writerows(rows)
        return File(text.getvalue().encode(), "prices.csv")
    return File(json.dumps(records).encode() if kind == "json" else xlsx({"Prices": rows}), f"prices.{kind}")


def processes():
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    return [Path("/proc", pid) for pid in ("self", *children)]


def seconds():
    workers = (path.read_text() for process in processes()[1:] for path in process.glob("task/*/schedstat"))
    return time.process_time() + sum(int(line.split()[0]) for line in workers) / 1e9


def megabytes(field):
    return sum(int(re.search(rf"{field}:\s*(\d+)", (at / "status").read_text())[1]) for at in processes()) / 1024


def medians(rounds):
    return [statistics.median(figures) for figures in zip(*rounds, strict=True)]


async def cost(reader, payload):
    started = seconds()
    await reader.read(Material("prices", Origin("file", "prices"), payload))
    return seconds() - started


async def large(file):
    async with aclosing(Reader(Fetcher(FetchSettings()))) as reader:
        # These start a worker and load its libraries, and are too small to leave it memory to reuse.
        await cost(reader, File(b"<p>Start"))
        await cost(reader, File(xlsx({"Start": [[1]]})))
        for process in processes():
            (process / "clear_refs").write_text("5")
        idle = megabytes("VmRSS")
        return await cost(reader, file), megabytes("VmHWM") - idle, await cost(reader, file)


def measure(file):
    return asyncio.run(large(file))


async def small():
    async with aclosing(Reader(Fetcher(FetchSettings()))) as reader:
        await cost(reader, Data(case(0).records))
        idle = megabytes("VmRSS")
        costs = sorted([await cost(reader, Data(case(number).records)) for number in range(5000)])
        growth = megabytes("VmRSS") - idle
        print(f"250 inline rows: {1000 * costs[2500]:.2f} ms; 5,000 such tables add {growth:.1f} MB")


def main():
    asyncio.run(small())
    passed = True
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        for kind in ("csv", "json", "xlsx"):
            files = [table(kind, count) for count in SIZES]
            rounds = [[fresh.submit(measure, file).result() for file in files] for _ in range(ROUNDS)]
            results = [medians(side) for side in zip(*rounds, strict=True)]
            for count, (first, memory, repeat) in zip(SIZES, results, strict=True):
                print(f"{kind} {count:,} rows: {1000 * first:.0f} ms, {memory:.0f} MB, repeat {1000 * repeat:.1f} ms")
            slower, larger, _ = (after / before for before, after in zip(*results, strict=True))
            print(f"{kind} ten times the rows: {slower:.1f} times the time, {larger:.1f} times the memory")
            passed &= max(slower, larger) <= MOST_GROWTH
    return int(not passed)


if __name__ == "__main__":
    raise SystemExit(main())
