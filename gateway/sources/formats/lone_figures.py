"""Tiles in running text: figures on lines of their own, which take turns with their labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from gateway.domain.content import Table
from gateway.domain.locator import Span
from gateway.sources.formats.tiles import AMOUNT, tiles

# One that a sign or a unit shows to be an amount.
_FIGURE = re.compile(rf"\n[*# ]*(?=[^\n]*[$€£¥%MBKmb])({AMOUNT})[* \r]*$", re.MULTILINE)
_LINE = re.compile(r"^[*# ]*([^\n]*?[^\s*])[* \r]*$", re.MULTILINE)
_MOST_FIGURES, _MOST_RUNS = 16, 12
# How far from its figures a run's title and labels are looked for.
_REACH = 400


@dataclass(eq=False)
class _Line:
    text: str
    span: tuple[int, int]
    top: float
    bottom: float
    left: float = 0
    right: float = 1


def lone_figures(text: str) -> Iterator[Table]:
    for run in islice(_runs(text), _MOST_RUNS):
        start, end = max(run[0].start() - _REACH, 0), run[-1].end() + _REACH
        every = [
            _Line(line[1], line.span(1), (row := text.count("\n", start, line.start())), row + 1)
            for line in _LINE.finditer(text, start, end)
        ]
        starts = {figure.start(1) for figure in run}
        numbers = [at for at, line in enumerate(every) if line.span[0] in starts]
        if len(numbers) < len(run):
            continue
        # A heading is the title, even where it stands just above the first figure.
        first = numbers[0] - (1 if text.endswith("# ", 0, every[numbers[0] - 1].span[0]) else 2)
        near = every[max(first, 0) : numbers[-1] + 2]
        for title, group in tiles(near, [every[at] for at in numbers]):
            pairs = [(tile.label[-1], tile.figure) for tile in group if len(tile.label) == 1]
            if len(pairs) == len(run):
                spans = [[cell.span for cell in pair] for pair in pairs]
                extent = Span(min(spans[0])[0], max(spans[-1])[1])
                rows = [(label.text, figure.text) for label, figure in pairs]
                yield Table(rows, labels=("", ""), title=title, extent=extent, spans=spans)


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    """Figures with one line between each and the next."""
    runs: list[list[re.Match[str]]] = []
    for figure in _FIGURE.finditer(text):
        between = text[runs[-1][-1].end() : figure.start()].strip() if runs else ""
        if not between or "\n" in between:
            runs.append([])
        runs[-1].append(figure)
    return (run for run in runs if 1 < len(run) <= _MOST_FIGURES)
