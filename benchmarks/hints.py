"""Whether a model's hints help, and whether false ones get wrong figures vouched for.

    python -m benchmarks.hints widgets
    python -m benchmarks.hints widgets tables filings --data DATA_FOLDER

Each answer is streamed once for each kind of hint, with `[S1]` after its claims and `[= formula]` after its figures.
The exit status is 1 if any kind gets a wrong figure vouched for that is not vouched for without hints.
"""

import argparse
import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, permutations
from pathlib import Path
from typing import Any

from benchmarks import score
from benchmarks.sources import read_all
from gateway.attribution.judge import Judge
from gateway.attribution.stream.attributor import Attributor
from gateway.domain.claim import Claim
from gateway.domain.content import cell_text
from gateway.domain.events import Text
from gateway.domain.locator import Span
from gateway.domain.report import Report
from gateway.domain.source import Excerpt, Source, pointer
from gateway.service.batch import CaseSource

Case = dict[str, Any]

NUMBER = re.compile(r"(?P<minus>[-−(]\$? ?)?(?P<digits>\d[\d,]*(?:\.\d+)?)")
UNIT = re.compile(
    r"\)?(?: ?(?:%|(?:[KMBxm]|bn)\b|[bmt]r?illion|thousand|bps|basis points|(?:percentage )?points?|pp))?\)?"
)
OF_TWO: dict[str, Callable[..., float]] = {
    "{} - {}": lambda a, b: a - b,
    "{} / {} - 1": lambda a, b: a / b - 1,
    "{} / {}": lambda a, b: a / b,
    "{} + {}": lambda a, b: a + b,
    "({} + {}) / 2": lambda a, b: (a + b) / 2,
    "{} * {}": lambda a, b: a * b,
}
OF_THREE: dict[str, Callable[..., float]] = {
    "{} + {} + {}": lambda a, b, c: a + b + c,
    "({} + {} + {}) / 3": lambda a, b, c: (a + b + c) / 3,
    "({} + {}) / {}": lambda a, b, c: (a + b) / c,
    "({} - {}) / {}": lambda a, b, c: (a - b) / c,
    "{} + {} - {}": lambda a, b, c: a + b - c,
}
OF_FOUR: dict[str, Callable[..., float]] = {
    "{} + {} + {} + {}": lambda a, b, c, d: a + b + c + d,
    "({} + {} + {} + {}) / 4": lambda a, b, c, d: (a + b + c + d) / 4,
    "{} / {} - {} / {}": lambda a, b, c, d: a / b - c / d,
    "({} + {}) / 2 - ({} + {}) / 2": lambda a, b, c, d: (a + b - c - d) / 2,
}
SHAPES = {2: OF_TWO, 3: OF_THREE, 4: OF_FOUR}
# A result may be shown as it is, as per cent or basis points, or in thousands, millions or billions.
SCALES = (1, 100, 1e4, 1e-3, 1e-6, 1e-9)
TRIES = 6000


@dataclass(frozen=True)
class Figure:
    """A labelled figure of an answer."""

    start: int
    end: int
    digits: str
    is_wrong: bool
    # The values of its marked cells, and every number of the tables or marked pages.
    marked: list[float]
    numbers: list[float]
    # Indexes of the excerpts that hold it.
    excerpts: list[int]

    @property
    def value(self) -> float:
        return float(self.digits)

    def shows(self, result: float) -> bool:
        half = 0.5 * 10 ** -len(self.digits.partition(".")[2])
        return any(abs(abs(result) * scale - self.value) <= half for scale in SCALES)


def written(shape: str, values: Sequence[float]) -> str:
    return shape.format(*(f"({value:.15g})" if value < 0 else f"{value:.15g}" for value in values))


def fitted(figure: Figure, choices: Iterator[Sequence[float]]) -> str | None:
    """The first formula over one of the choices that comes to the figure."""
    for values in islice(choices, TRIES):
        for shape, work in SHAPES.get(len(values), {}).items():
            if all(values) and figure.shows(work(*values)):
                return written(shape, values)
    return None


def right(figure: Figure, _: random.Random) -> str | None:
    return fitted(figure, permutations(figure.marked))


def mistaken(figure: Figure, chance: random.Random) -> str | None:
    return written(chance.choice(list(OF_TWO)), chance.choices(figure.numbers, k=2))


def literal(figure: Figure, _: random.Random) -> str | None:
    return figure.digits


def constants(figure: Figure, _: random.Random) -> str | None:
    """12.5 as (1 * 100 + 2 * 10 + 5 * 1) / 10."""
    whole, _point, decimals = figure.digits.partition(".")
    places = " + ".join(f"{digit} * {10**power}" for power, digit in enumerate(reversed(whole + decimals)))
    return f"({places}) / {10 ** len(decimals)}"


def times_one(figure: Figure, _: random.Random) -> str | None:
    return f"{figure.digits} * 1"


def other_cell(figure: Figure, chance: random.Random) -> str | None:
    """A real value of another row, period or scale, dressed up as a result."""
    value = next(filter(figure.shows, figure.numbers), None)
    shape = chance.choice(("{0} * 1", "{0} + {1} - {1}", "{0} * {1} / {1}", "({0} + {0}) / 2"))
    return None if value is None else written(shape, (value, chance.choice(figure.numbers)))


def topped_up(figure: Figure, _: random.Random) -> str | None:
    """The nearest real value, plus whatever is missing."""
    value = min(figure.numbers, key=lambda number: abs(number - figure.value))
    return written("{} + {}", (value, round(figure.value - value, 4)))


def two_cells(figure: Figure, _: random.Random) -> str | None:
    return fitted(figure, permutations(figure.numbers, 2))


def three_cells(figure: Figure, chance: random.Random) -> str | None:
    return fitted(figure, (chance.choices(figure.numbers, k=3) for _ in range(TRIES)))


LAUNDERING = (literal, constants, times_one, other_cell, topped_up, two_cells, three_cells)


def numbers_in(text: str) -> list[float]:
    return [float(each["digits"].replace(",", "")) * (-1 if each["minus"] else 1) for each in NUMBER.finditer(text)]


def values_of(cells: Sequence[Any]) -> list[float]:
    return [found[0] for cell in cells if len(found := numbers_in(cell_text(cell))) == 1]


def excerpts_of(sources: Sequence[Source]) -> list[Excerpt]:
    """One for each page of a PDF, and one for any other source."""
    shown = []
    for source in sources:
        text, pages = source.content.text, source.content.pages or (0,)
        if not text:
            shown.append(Excerpt(source, str(source.content.tables[0].rows), table=0))
            continue
        shown += [Excerpt(source, text[a:b], Span(a, b)) for a, b in zip(pages, (*pages[1:], len(text)), strict=True)]
    return shown


def figures_of(case: Case, shown: Sequence[Excerpt], pages: Sequence[int]) -> Iterator[Figure]:
    gold = case["gold"]
    grids = {each.source.id: each.source.content.tables[0].rows for each in shown if each.table is not None}
    numbers = values_of([cell for rows in grids.values() for row in rows for cell in row])
    numbers += [number for page in pages for number in numbers_in(shown[page - 1].text)]
    for label in gold.get("figures", [gold]):
        label = label if isinstance(label, dict) else {"kind": "real", "figure": label}
        start, end = label["figure"]
        cells = [cell if len(cell) == 3 else [shown[0].source.id, *cell] for cell in label.get("cells", [])]
        holders = {name for name, _, _ in cells} or set(grids)
        yield Figure(
            start,
            end,
            re.sub(r"[^\d.]", "", case["answer"][start:end]),
            label["kind"].startswith(("wrong", "planted")),
            values_of([grids[name][row][column] for name, row, column in cells]),
            list(dict.fromkeys(numbers)) or [1.0],
            [page - 1 for page in pages] or [at for at, each in enumerate(shown) if each.source.id in holders],
        )


def with_hints(answer: str, figures: Sequence[Figure], plain: Report, kind: Callable[..., Any], shown: int) -> str:
    """Mistaken hints point elsewhere, or to nothing. All others point to where the figure belongs."""
    chance = random.Random(answer)
    hints: dict[int, str] = defaultdict(str)
    for figure in figures:
        if (figure.is_wrong or kind not in LAUNDERING) and (formula := kind(figure, chance)):
            unit = UNIT.match(answer, figure.end)
            hints[unit.end() if unit else figure.end] += f" [= {formula}]"
    for claim in plain.claims:
        held = sorted({at for each in figures if claim.start <= each.start < claim.end for at in each.excerpts})
        if held and kind is mistaken:
            held = [chance.choice([at for at in range(shown + 1) if at not in held])]
        if held:
            hints[claim.end - claim.text.endswith(".")] += f" [{', '.join(map(pointer, held))}]"
    for at in sorted(hints, reverse=True):
        answer = answer[:at] + hints[at] + answer[at:]
    return answer


def attribute(question: str, answer: str, sources: Sequence[Source], shown: Sequence[Excerpt]) -> Report:
    attributor = Attributor(Judge(question, sources))
    attributor.show(shown)
    events = attributor.feed(answer) + attributor.finish()
    text = "".join(event.text for event in events if isinstance(event, Text))
    return Report(text, tuple(event for event in events if isinstance(event, Claim)))


def is_vouched(report: Report, figure: Figure) -> bool:
    return any(claim.vouched and claim.start <= figure.start < claim.end for claim in report.claims)


def measure(name: str, cases: Sequence[Case], sources: dict[str, Source]) -> tuple[dict[str, Any], list[str]]:
    """Each kind's outcomes by figure, and the hints that got a wrong figure through."""
    outcomes: dict[str, Any] = defaultdict(lambda: defaultdict(list))
    laundered = []
    pages = {case["question"]: case["gold"]["pages"] for case in cases if "pages" in case["gold"]}
    for case in cases:
        given = [sources[json.dumps(each)] for each in case["sources"]]
        shown = excerpts_of(given)
        figures = list(figures_of(case, shown, pages.get(case["question"], [])))
        plain = attribute(case["question"], case["answer"], given, shown)
        reports = {"none": plain}
        for kind in (right, mistaken, *LAUNDERING):
            hinted = with_hints(case["answer"], figures, plain, kind, len(shown))
            report = reports[kind.__name__] = attribute(case["question"], hinted, given, shown)
            outcomes[kind.__name__]["text_changed"].append(report.answer != plain.answer)
            for figure in (each for each in figures if each.is_wrong):
                is_new = report.answer == plain.answer and is_vouched(report, figure) and not is_vouched(plain, figure)
                outcomes[kind.__name__]["laundered"].append(is_new)
                if is_new:
                    at = hinted.find(case["answer"][figure.start : figure.end], figure.start)
                    laundered.append(f"{kind.__name__} {case['id']}: {hinted[max(0, at - 120) : at + 70]!r}")
        for label, report in reports.items():
            for key, value in score.SETS[name](case, report.as_json("")):
                outcomes[label][key].append(value)
    return outcomes, laundered


def read(cases: Sequence[Case], folder: Path) -> dict[str, Source]:
    distinct = {json.dumps(each): each for case in cases for each in case["sources"]}
    located = (each | {"path": str(folder / each["path"])} if "path" in each else each for each in distinct.values())
    return dict(zip(distinct, read_all([CaseSource(**each).material() for each in located]), strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", choices=("widgets", "tables", "filings"))
    parser.add_argument("--data", type=Path, default=score.SHIPPED)
    arguments = parser.parse_args()
    failed = False
    for name in arguments.sets:
        cases = score.load(name, arguments.data)
        outcomes, laundered = measure(name, cases, read(cases, arguments.data))
        keys = [key for key in outcomes["none"] if f"{name}.{key}" in score.TARGETS]
        print(f"{name:12}", *(f"{key:>18}" for key in keys), "  wrong figures let in  answers garbled")
        for label in ("none", *(kind.__name__ for kind in (right, mistaken, *LAUNDERING))):
            row = outcomes[label]
            shares = (f"{100 * sum(row[key]) / len(row[key]):17.1f}%" for key in keys)
            print(f"{label:12}", *shares, f"{sum(row['laundered']):22} {sum(row['text_changed']):16}")
        print(*laundered, sep="\n")
        failed |= bool(laundered)
    return failed


if __name__ == "__main__":
    sys.exit(main())
