"""What reading a filing costs beside bare text extraction: python -m benchmarks.reading_pdf FILING.pdf

A filing is ready when its text and tables are back from the workers, which share its pages. So the wait is measured
on the clock, on a quiet machine. CPU and memory are those of the service and its workers together. Linux only.
"""

import asyncio
import io
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing, closing
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from benchmarks.reading import MOST_GROWTH, ROUNDS, cost, medians, megabytes, processes
from gateway.domain.material import File
from gateway.settings import FetchSettings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader

MOST_WAIT = 1.5
MOST_REPEAT = 0.05


class Cost(NamedTuple):
    wait: float
    cpu: float
    memory: float
    repeat: float


def bare(data):
    started, cpu = time.perf_counter(), time.process_time()
    with closing(pypdfium2.PdfDocument(data)) as document:
        for page in document:
            page.get_textpage().get_text_range()
            page.close()
    return time.perf_counter() - started, time.process_time() - cpu


def every(step, data):
    with closing(pypdfium2.PdfDocument(data)) as document, closing(pypdfium2.PdfDocument.new()) as part:
        part.import_pages(document, list(range(0, len(document), step)))
        part.save(saved := io.BytesIO())
        return saved.getvalue()


async def reading(data, start):
    async with aclosing(Reader(Fetcher(FetchSettings()))) as reader:
        await cost(reader, File(start))
        # The worker that measures boxes starts after the first reading.
        await asyncio.sleep(0.5)
        for process in processes():
            (process / "clear_refs").write_text("5")
        idle, started = megabytes("VmRSS"), time.perf_counter()
        cpu = await cost(reader, File(data))
        ready = time.perf_counter()
        await cost(reader, File(data))
        repeat = time.perf_counter() - ready
        return Cost(ready - started, cpu, megabytes("VmHWM") - idle, repeat)


def measure(data, start):
    return asyncio.run(reading(data, start))


def main(path):
    data = Path(path).read_bytes()
    pages = len(pypdfium2.PdfDocument(data))
    # One page, padded so that it starts every worker that a filing uses.
    start = every(pages, data) + b"\n" * 200_000
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        # The sides take turns, so that whatever else the machine does weighs on each alike.
        turns = ((bare, data), (measure, data, start), (measure, every(10, data), start))
        rounds = [[fresh.submit(*turn).result() for turn in turns] for _ in range(ROUNDS)]
    (plain, plain_cpu), whole, tenth = (medians(side) for side in zip(*rounds, strict=True))
    whole, tenth = Cost(*whole), Cost(*tenth)
    wait, repeat = whole.wait / plain, whole.repeat / whole.wait
    slower, larger = whole.cpu / tenth.cpu, whole.memory / tenth.memory
    print(f"{pages} pages, bare pypdfium2 text: {plain:.2f} s, {plain_cpu:.2f} s of CPU")
    print(f"ready: {whole.wait:.2f} s ({wait:.2f} times), {whole.cpu:.2f} s of CPU ({whole.cpu / plain_cpu:.2f} times)")
    print(f"repeat: {1000 * whole.repeat:.1f} ms ({repeat:.1%}); memory: {whole.memory:.0f} MB")
    print(f"against every tenth page: {slower:.1f} times the CPU time, {larger:.1f} times the memory")
    return int(wait > MOST_WAIT or repeat > MOST_REPEAT or max(slower, larger) > MOST_GROWTH)


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
