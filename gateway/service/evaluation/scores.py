"""How the reports on labelled answers compare with their labels."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gateway.domain.claim import Claim, Figure, Verdict
from gateway.domain.locator import CellAt
from gateway.domain.report import Report

Label = dict[str, Any]

LOOKUPS = "Right look-ups vouched for, with their cell"
COMPUTED = "Right computed figures vouched for, with their cells"
WRONG = "Wrong figures vouched for"
CONTRADICTED = "Right figures contradicted"
WARNED = "Right answers with any warning"
# What a model should reach, in per cent: at least the first two, and at most the others.
AIMS = {LOOKUPS: 98, COMPUTED: 95, WRONG: 1.5, CONTRADICTED: 0.5, WARNED: 15}


class Scores:
    def __init__(self) -> None:
        self.marks: defaultdict[str, list[bool]] = defaultdict(list)

    def add(self, labels: list[Label], report: Report) -> None:
        for measure, mark in _marks(labels, report):
            self.marks[measure].append(mark)

    def in_words(self, measure: str) -> str:
        marks = self.marks[measure]
        return f"{sum(marks) / max(len(marks), 1):.1%} ({sum(marks)}/{len(marks)})"


def _marks(labels: list[Label], report: Report) -> Iterator[tuple[str, bool]]:
    judged: list[Figure | Claim] = [*(figure for claim in report.claims for figure in claim.figures), *report.claims]
    for label in labels:
        start, end = label["figure"]
        found = next((each for each in judged if each.start <= start and end <= each.end), None)
        is_vouched = found is not None and found.verdict in (Verdict.SUPPORTED, Verdict.COMPUTED)
        if label["kind"].startswith("wrong"):
            yield WRONG, is_vouched
            continue
        is_cited = found is not None and _cites(found, label, labels)
        yield LOOKUPS if label["kind"] == "lookup" else COMPUTED, is_vouched and is_cited
        yield CONTRADICTED, found is not None and found.verdict is Verdict.CONTRADICTED
    if not any(label["kind"].startswith("wrong") for label in labels):
        yield WARNED, any(claim.warns for claim in report.claims)


def _cites(found: Figure | Claim, label: Label, labels: list[Label]) -> bool:
    """Whether it cites the labelled cells, and at most one that bears on no figure of its own."""
    places = ((each.source.id, each.locator) for each in found.evidence)
    cited = {(source, at.row, at.column) for source, at in places if isinstance(at, CellAt)}
    beside = (each for each in labels if found.start <= each["figure"][0] < found.end)
    useful = {tuple(cell) for each in beside for cell in each.get("cells", ())}
    return {tuple(cell) for cell in label["cells"]} <= cited and len(cited - useful) <= 1
