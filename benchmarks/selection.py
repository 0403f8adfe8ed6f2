"""How often the pages that answer a question about a filing reach the model, with no tool call.

    python -m benchmarks.selection DATA_FOLDER

The folder holds filings.jsonl and the PDFs that it names. A line has `question`, `sources[0].path` and `gold.pages`.
"""

import argparse
import json
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.sources import read_all
from gateway.domain.material import File, Material
from gateway.domain.source import Excerpt, Origin, Source
from gateway.sources.selection.choice import select

INSTRUCTION_TOKENS = 1000
# A page has reached the model if this much of its text has.
WHOLE_PAGE = 0.95


def questions(folder: Path) -> list[tuple[tuple[str, str], list[int]]]:
    cases = map(json.loads, (folder / "filings.jsonl").read_text().splitlines())
    marked = {(c["question"], c["sources"][0]["path"]): c["gold"]["pages"] for c in cases if c["gold"].get("pages")}
    return sorted(marked.items())


def read(folder: Path, paths: Sequence[str]) -> dict[str, Source]:
    files = {path: File((folder / path).read_bytes(), Path(path).name) for path in paths}
    materials = [Material(path, Origin("file", Path(path).name), file) for path, file in files.items()]
    return dict(zip(paths, read_all(materials), strict=True))


def reached(source: Source, page: int, excerpts: Sequence[Excerpt]) -> bool:
    content = source.content
    start, end = [*content.pages, len(content.text)][page - 1 : page + 1]
    spans = [excerpt.span for excerpt in excerpts if excerpt.span]
    return sum(max(0, min(end, span.end) - max(start, span.start)) for span in spans) >= WHOLE_PAGE * (end - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--context-tokens", type=int, default=16_000)
    arguments = parser.parse_args()
    cases = questions(arguments.folder)
    sources = read(arguments.folder, sorted({path for (_, path), _ in cases}))
    outcomes, seconds = [], {}
    for (question, path), pages in cases:
        started = time.process_time()
        selection = select(question, [sources[path]], arguments.context_tokens - INSTRUCTION_TOKENS)
        seconds.setdefault(path, []).append(time.process_time() - started)
        outcomes.append([reached(sources[path], page, selection.excerpts) for page in pages])
    groups = {
        "development": [outcome for number, outcome in enumerate(outcomes) if number % 3 != 2],
        "held back": outcomes[2::3],
        "all": outcomes,
    }
    print(f"{'questions':<20}{'every marked page':<20}at least one")
    for name, group in groups.items():
        every, some = (f"{count} ({count / len(group):.0%})" for count in (sum(map(all, group)), sum(map(any, group))))
        print(f"{f'{len(group)} {name}':<20}{every:<20}{some}")
    first = statistics.median(each[0] for each in seconds.values())
    later = statistics.median([later for each in seconds.values() for later in each[1:]] or [0])
    print(f"Median CPU: {first * 1000:.0f} ms for a filing's first question, {later * 1000:.0f} ms for a later one")


if __name__ == "__main__":
    main()
