"""Claims, their verdicts and their evidence."""

from dataclasses import dataclass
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
    role: Literal["value", "operand", "conflict"] = "value"
    # A cell's row and column in words, such as "2025-Q2" and "revenue_musd".
    row_label: str = ""
    column_label: str = ""
    # The cell behind a locator of another kind, as in a PDF's statement.
    cell: CellAt | None = None


@dataclass(frozen=True, slots=True)
class Fault:
    """A figure or quotation that draws a warning."""

    # As the claim writes it.
    stated: str
    # What the sources give instead, in the claim's own units where it can be; None if nothing was traced.
    instead: str | None = None
    evidence: tuple[Evidence, ...] = ()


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

    @property
    def warns(self) -> bool:
        return bool(self.faults)

    @property
    def vouched(self) -> bool:
        return self.verdict in (Verdict.SUPPORTED, Verdict.COMPUTED)
