"""Places in a source."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class CellAt:
    """A cell of `Content.tables[table]`. All three count from 0."""

    table: int
    row: int
    column: int


@dataclass(frozen=True, slots=True)
class Span:
    """Code points of `Content.text`, end exclusive."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Box:
    """Points from the top left of a PDF page as it is displayed."""

    x0: float
    top: float
    x1: float
    bottom: float


@dataclass(frozen=True, slots=True)
class OnPage:
    """A span of a PDF's text within one page, counted from 1. Boxes are measured only once it is cited."""

    page: int
    start: int
    end: int
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True, slots=True)
class JsonPointer:
    pointer: str


Locator = CellAt | Span | OnPage | JsonPointer
