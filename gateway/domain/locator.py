"""Places in a source."""

from collections.abc import Iterable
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


def by_line(words: Iterable[Box]) -> tuple[Box, ...]:
    """One box for each run of words on a line."""
    lines: list[Box] = []
    for word in words:
        if lines and (last := lines[-1]).x0 < word.x0 and last.top < (word.top + word.bottom) / 2 < last.bottom:
            lines[-1] = Box(last.x0, min(last.top, word.top), word.x1, max(last.bottom, word.bottom))
        else:
            lines.append(word)
    return tuple(lines)


@dataclass(frozen=True, slots=True)
class OnPage:
    """A span within one page or slide, counted from 1. A PDF's boxes are measured only once it is cited."""

    page: int
    start: int
    end: int
    boxes: tuple[Box, ...] = ()


@dataclass(frozen=True, slots=True)
class JsonPointer:
    pointer: str


Locator = CellAt | Span | OnPage | JsonPointer


def column_letters(column: int) -> str:
    rest, last = divmod(column, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)
