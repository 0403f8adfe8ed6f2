"""How long one claim takes to judge, and how that grows. docs/performance.md has the method.

    python -m benchmarks.judging [--data DATA_FOLDER]

The folder holds filings.jsonl and its PDFs. The exit status is 1 if a target is missed.
"""

import argparse
import gc
import random
import re
import sys
import time
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from statistics import median, quantiles

from pypdfium2 import PdfDocument

from benchmarks import score
from benchmarks.serving import workload
from benchmarks.sources import read_all
from gateway.attribution.judge import Judge, prepare
from gateway.attribution.statement import Statement
from gateway.attribution.stream.attributor import Attributor
from gateway.domain.claim import Claim
from gateway.domain.source import Source
from gateway.service.batch import CaseSource
from gateway.service.collector import THRESHOLDS

# A question, its answer and its source.
Case = tuple[str, str, Source]

TABLES = 40
PAGES = range(170, 231)
# Ten times the work may take this many times as long: linear, with room for noise.
LINEAR = 13


class TimedJudge(Judge):
    def __init__(self, question: str, source: Source) -> None:
        super().__init__(question, [source])
        self.milliseconds: list[float] = []

    def judge(self, statement: Statement) -> Claim | None:
        began = time.thread_time()
        claim = super().judge(statement)
        if claim:
            self.milliseconds.append((time.thread_time() - began) * 1000)
        return claim


def judged(question: str, answer: str, source: Source) -> list[float]:
    attributor = Attributor(judge := TimedJudge(question, source))
    attributor.feed(answer)
    attributor.finish()
    return judge.milliseconds


def table_case(number: int, rows: int = workload.ROWS, claims: int = workload.CLAIMS) -> Case:
    """The serving benchmark's table and answer, with a wrong digit in every fourth figure."""
    case, chance = workload.case(number, rows, claims), random.Random(number)
    answer = re.sub(
        r"(?<=\.)\d",
        lambda digit: str((int(digit[0]) + 3) % 10) if chance.random() < 0.25 else digit[0],
        "".join(case.tokens),
    )
    given = CaseSource(id="prices", name="Prices", params={"symbol": "QLMR"}, records=case.records)
    return case.question, answer, read_all([given.material()])[0]


def list_case(number: int) -> Case:
    """250 companies, and wrong claims about all of them together: every row must be read, in several ways."""
    chance = random.Random(number)
    records = [
        {
            "name": "".join(chance.choices("bdfglmnprstv", k=7)).title() + " Holdings",
            "sector": chance.choice(("Tech", "Energy")),
            "revenue": chance.randrange(10**7, 10**9),
            "margin": chance.random(),
        }
        for _ in range(workload.ROWS)
    ]
    answer = (
        "Total revenue was $3.3 billion. The highest margin was 55%. "
        f"Tech holdings, excluding {records[3]['name']}, averaged a margin of 41%."
    )
    return "How are they doing?", answer, read_all([CaseSource(id="companies", records=records).material()])[0]


def long_table_case() -> Case:
    """100,000 rows, indexed beforehand as the service does, and right claims about all of them together."""
    chance = random.Random(0)
    days = [str(date(1990, 1, 1) + timedelta(day)) for day in range(10_000)]
    records = [
        {"date": day, "store": f"Store {n}", "sales": chance.randrange(10**5)} for day in days for n in range(10)
    ]
    sales = [record["sales"] for record in records]
    answer = (
        f"Total sales were {sum(sales):,}. Average sales were {sum(sales) / len(sales):,.1f}. "
        f"The highest sales were {max(sales):,}. "
    )
    (source,) = read_all([CaseSource(id="sales", records=records).material()])
    prepare(source.content)
    return "How were sales?", answer * 5, source


def filing_cases(folder: Path) -> list[Case]:
    """Real answers and their twins with a planted error, about each filing of some 200 pages."""
    cases = score.load("filings", folder)
    paths = {case["sources"][0]["path"] for case in cases}
    chosen = [path for path in sorted(paths) if len(PdfDocument(folder / path)) in PAGES]
    if not chosen:
        sys.exit(f"{folder} has no filing of {PAGES[0]} to {PAGES[-1]} pages")
    read = read_all([CaseSource(id="filing", path=str(folder / path)).material() for path in chosen])
    sources = dict(zip(chosen, read, strict=True))
    for source in read:
        prepare(source.content)
    return [
        (case["question"], case["answer"], sources[path])
        for case in cases
        if (path := case["sources"][0]["path"]) in sources
    ]


def is_quick(name: str, cases: Sequence[Case], target: float) -> bool:
    times = [each for case in cases for each in judged(*case)]
    middle, slow = median(times), quantiles(times, n=100)[-1]
    print(f"{name}, {len(times)} claims: median {middle:.2f} ms (target {target}), ", end="")
    print(f"99th percentile {slow:.1f} ms (target {10 * target}), slowest {max(times):.1f} ms", flush=True)
    return middle <= target and slow <= 10 * target


def is_linear(what: str, size: int) -> bool:
    """Whole answers on new tables, so indexing, cutting and judging all count."""
    totals: dict[int, list[float]] = {size: [], 10 * size: []}
    for number in range(5):
        for count, times in totals.items():
            case = table_case(TABLES + number, **{what: count})
            began = time.thread_time()
            judged(*case)
            times.append((time.thread_time() - began) * 1000)
    small, large = map(median, totals.values())
    print(f"{size} to {10 * size} {what}: {small:.0f} to {large:.0f} ms, {large / small:.1f} times (target {LINEAR})")
    return large / small <= LINEAR


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path)
    folder = parser.parse_args().data
    # As in a running service, the code is warm and the collector leaves it alone.
    judged(*table_case(-1))
    gc.freeze()
    gc.set_threshold(*THRESHOLDS)
    met = [is_quick("250-row table", [table_case(number) for number in range(TABLES)], 1)]
    met.append(is_quick("250-row list, taken whole", [list_case(number) for number in range(TABLES)], 1))
    met.append(is_quick("100,000 rows, taken whole", [long_table_case()], 50))
    met += [is_linear("claims", 15), is_linear("claims", 150), is_linear("rows", 250), is_linear("rows", 2500)]
    if folder:
        met.append(is_quick("200-page filing", filing_cases(folder), 5))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
