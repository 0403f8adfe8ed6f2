"""Claims, their verdicts and their evidence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from gateway.domain.locator import CellAt, Locator
from gateway.domain.source import Source


class Verdict(StrEnum):
    SUPPORTED = "supported"
    COMPUTED = "computed"
    PARTIAL = "partial"
    UNSUPPORTED = "unsupported"
    CONTRADICTED = "contradicted"


@dataclass(frozen=True, slots=True)
class Evidence:
    source: Source
    locator: Locator
    quote: str
    # `conflict` is the value that contradicts a claim or, in a claim that stands, a source that disagrees.
    # `candidate` holds the value of a figure in doubt, under labels that could not be confirmed.
    role: Literal["value", "operand", "conflict", "candidate"] = "value"
    # A cell's row and column in words, such as "2025-Q2" and "revenue_musd".
    row_label: str = ""
    column_label: str = ""
    # The cell behind a locator of another kind, as in a PDF's statement.
    cell: CellAt | None = None
    # In a transcript, as far as it tells: who said it, and on which call.
    speaker: str = ""
    call: str = ""


@dataclass(frozen=True, slots=True)
class Fault:
    """A figure or quotation that draws a warning."""

    # As the claim writes it.
    stated: str
    # What the sources give instead, in the claim's own units where it can be; None if nothing was traced.
    instead: str | None = None
    evidence: tuple[Evidence, ...] = ()
    # Whether it was never looked for.
    unchecked: bool = False
    # What is wrong, for the closing list, where that is not a matter of another value.
    why: str = ""

    @property
    def is_doubt(self) -> bool:
        """Whether the value was found, in a place that could not be confirmed as the one meant."""
        return self.instead is None and any(each.role == "candidate" for each in self.evidence)


@dataclass(frozen=True, slots=True)
class Figure:
    """One amount of a claim, with a verdict of its own."""

    # Code points of the answer, end exclusive: the amount with its sign, currency, scale and unit.
    start: int
    end: int
    verdict: Verdict
    # All of it is among the claim's evidence too.
    evidence: tuple[Evidence, ...] = ()
    working: str | None = None
    # Set if the figure draws a warning. It is among the claim's faults too.
    fault: Fault | None = None
    # The model that said where the figure should be. None where the rules found the place.
    located_by: str | None = None
    # Why it got its verdict, a line for each reason.
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Claim:
    # Code points of the answer, end exclusive. A withheld claim takes up none of it.
    start: int
    end: int
    # As the answer has it, inline Markdown included.
    text: str
    verdict: Verdict
    # Includes the evidence of each fault.
    evidence: tuple[Evidence, ...] = ()
    working: str | None = None
    faults: tuple[Fault, ...] = ()
    # Anything else that the citation must say, such as that two sources disagree.
    note: str | None = None
    # True for a cell of a table in the answer.
    in_row: bool = False
    withheld: bool = False
    # In the order of the text. A figure that the user supplied is not among them.
    figures: tuple[Figure, ...] = ()
    # Its place in a draft's file, such as "slide 3".
    where: str | None = None
    # The model whose judgement of its words this is. None where the rules judged them.
    judged_by: str | None = None

    @property
    def warns(self) -> bool:
        return bool(self.faults)

    @property
    def vouched(self) -> bool:
        return self.verdict in (Verdict.SUPPORTED, Verdict.COMPUTED)

    def with_evidence(self, change: Callable[[Evidence], Evidence]) -> "Claim":
        """The claim with each piece of evidence changed, wherever it is held."""

        def changed(fault: Fault) -> Fault:
            return replace(fault, evidence=tuple(map(change, fault.evidence)))

        figures = tuple(
            replace(each, evidence=tuple(map(change, each.evidence)), fault=each.fault and changed(each.fault))
            for each in self.figures
        )
        evidence = tuple(map(change, self.evidence))
        return replace(self, evidence=evidence, faults=tuple(map(changed, self.faults)), figures=figures)
