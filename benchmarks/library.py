"""How often a library brings the model the page that answers a question, and how fast a large one is.

    python -m benchmarks.library DATA_FOLDER

The folder is that of benchmarks.selection. All of its pdfs/ is one library, and only the question is given. The large
library is generated. Needs Linux, and exits with status 1 if a target is missed.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.selection import questions, reached
from gateway.answering.model import Output, Prompt
from gateway.domain.question import ANONYMOUS, Question
from gateway.language.vocabulary import vocabulary
from gateway.pipeline import Pipeline
from gateway.settings import Settings, load_settings

COMMAND = str(Path(sys.executable).with_name("citation-gateway"))
YEARS = range(2016, 2026)
PAGES = 20
SEARCHES = 200
SUBJECTS = "revenue, net income, total assets, litigation, pension obligations, supply chain risk, capex".split(", ")
WORDS = (
    "the company reported that demand for products in each segment and region rose or fell with prices costs customers "
    "suppliers rates currency competition regulation during year compared prior quarter management expects operations"
).split()

Figure = tuple[str, float, float | None]


class Recorder:
    """A model with tools, for whose results the prompt leaves room, and which calls none."""

    name, calls_tools = "recorder", True

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        self.excerpts = prompt.excerpts
        yield "The sources do not say."


def configure(work: Path, name: str, folder: Path) -> Path:
    config = work / f"{name}.toml"
    config.write_text(f'[[libraries]]\nname = "{name}"\npath = {json.dumps(str(folder.resolve()))}\n')
    return config


def index(config: Path) -> float:
    started = time.perf_counter()
    subprocess.run([COMMAND, "index", "--config", config], check=True, capture_output=True)
    return time.perf_counter() - started


def names_its_company(question: str, path: str) -> bool:
    """By the file's name, which starts with the company's, and not by the library's own rules."""
    name, known = Path(path).name.upper(), vocabulary()
    own = set(known.terms(name.replace("_", " ").title())) & known.companies
    words = [word.upper() for word in re.findall(r"\b[A-Z\d]\w+", question)]
    return any(name.startswith(word) or own.intersection(known.terms(word)) for word in words)


async def recall(folder: Path, settings: Settings, show_misses: bool) -> list[Figure]:
    halves: list[list[tuple[bool, bool]]] = [[], []]
    async with aclosing(Pipeline(settings)) as pipeline:
        pipeline.models.configured = model = Recorder()
        # Those of one filing together, so that it is read once.
        for number, ((question, path), pages) in sorted(enumerate(questions(folder)), key=lambda each: each[1][0][1]):
            if not names_its_company(question, path):
                continue
            async for _ in pipeline.answer(Question(question)):
                pass
            own = [each for each in model.excerpts if each.source.id == Path(path).name]
            is_reached = bool(own) and any(reached(own[0].source, page, own) for page in pages)
            halves[number % 2].append((bool(own), is_reached))
            if show_misses and not is_reached and number % 2 == 0:
                print(f"Missed {path} {pages}, given {sorted({each.source.id for each in model.excerpts})}: {question}")
    figures: list[Figure] = []
    for name, group in {"development": halves[0], "held-back": halves[1], "all": halves[0] + halves[1]}.items():
        files, pages_reached = (100 * statistics.mean(each) for each in zip(*group, strict=True))
        figures.append((f"The marked filing is read, % of {len(group)} {name}", files, None))
        figures.append(
            (f"A marked page is shown, % of {len(group)} {name}", pages_reached, -80 if name == "all" else None)
        )
    return figures


def generate(folder: Path, count: int) -> list[str]:
    """Annual reports of invented companies, in Markdown. Returns the companies."""
    chance = random.Random(1)
    starts = "Ald Bren Cor Dun Elm Fen Gar Hol Ives Jar Kel Lor Mar Nor Oak Pen Quil Ros Sel Tor".split()
    ends = "wick combe ford holt mere stead thorpe wold by ley".split()
    trades = "Foods Energy Labs Freight Mining".split()
    names = [f"{start}{end} {trade}" for trade, start, end in product(trades, starts, ends)][: -(-count // len(YEARS))]
    rare = ["".join(chance.choices("bcdfghlmnprstvaeiou", k=7)) for _ in range(20_000)]
    folder.mkdir()
    for name, year in list(product(names, YEARS))[:count]:
        pages = [
            f"## {chance.choice(SUBJECTS)}\n\n{' '.join(chance.choices(WORDS, k=450) + chance.choices(rare, k=50))}."
            for _ in range(PAGES)
        ]
        cover = f"# {name} Inc.\n\nForm 10-K for the fiscal year ended December 31, {year}"
        table = f"| $ millions | {year} |\n|---|---|\n| Revenue | {chance.randint(1000, 9999):,} |"
        (folder / f"{name} {year}.md").write_text("\n\n".join([cover, table, *pages]))
    return names


async def searches(settings: Settings, names: list[str]) -> list[Figure]:
    """From the question to the bytes of its files: of one company, of four, and of none."""
    chance, seconds = random.Random(2), []
    async with aclosing(Pipeline(settings)) as pipeline:
        assert pipeline.libraries
        for number in range(SEARCHES + 1):
            named, year = chance.sample(names, (1, 4, 0)[number % 3]), chance.choice(YEARS)
            question = f"What did {', '.join(named) or 'companies'} report about {chance.choice(SUBJECTS)} in {year}?"
            started = time.perf_counter()
            libraries = await pipeline.libraries.open(ANONYMOUS)
            assert libraries
            found = {each.id for each in (await libraries.find(question)).materials}
            seconds.append(time.perf_counter() - started)
            assert found == {f"{name} {year}.md" for name in named} if named else found, question
    return [
        ("First search, which opens the index, ms", 1000 * seconds.pop(0), None),
        ("Search, median, ms", 1000 * statistics.median(seconds), 200),
        (f"Search, slowest of {SEARCHES}, ms", 1000 * max(seconds), 200),
    ]


def start_up(config: Path) -> Iterator[Figure]:
    started = time.perf_counter()
    command = [COMMAND, "serve", "--port", "0", "--config", str(config)]
    with subprocess.Popen(command, cwd=config.parent, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            port = int(server.stdout.readline().rpartition(b":")[2])
            urllib.request.urlopen(f"http://127.0.0.1:{port}/readyz").close()
            yield "Start to ready, s", time.perf_counter() - started, 5
            time.sleep(2)
            status = Path(f"/proc/{server.pid}/status").read_text()
            yield "Idle memory, MB", int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) / 1024, 200
        finally:
            server.terminate()


def speed(work: Path, count: int) -> Iterator[Figure]:
    folder = work / f"generated-{count}"
    names, config = generate(folder, count), configure(work, folder.name, folder)
    yield f"First index of {count:,} documents, s", index(config), None
    yield "Update with nothing changed, median of 3, s", statistics.median(index(config) for _ in range(3)), 2
    yield from asyncio.run(searches(load_settings(config), names))
    yield from start_up(config)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("recall", "speed"))
    parser.add_argument("--documents", type=int, default=2000)
    parser.add_argument("--misses", action="store_true", help="list those of the development half")
    parser.add_argument("--index-in", type=Path, help="a folder that keeps the filings' index for the next run")
    arguments = parser.parse_args()
    figures: list[Figure] = []
    with TemporaryDirectory() as work:
        if arguments.only != "speed":
            config = configure(arguments.index_in or Path(work), "filings", arguments.folder / "pdfs")
            figures.append(("Index of the filings, s", index(config), None))
            figures += asyncio.run(recall(arguments.folder, load_settings(config), arguments.misses))
        if arguments.only != "recall":
            figures += speed(Path(work), arguments.documents)
    all_met = True
    for name, value, target in figures:
        # A negative target is a least value.
        is_met = target is None or (value <= target if target > 0 else value >= -target)
        all_met &= is_met
        print(
            f"{name:<52}{value:>8.1f}" + (f"  target {abs(target)}: {'met' if is_met else 'MISSED'}" if target else "")
        )
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
