"""How a query's result was made from a table: the cells behind each of its values, and the rows that it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gateway.domain.content import Cell

if TYPE_CHECKING:
    from gateway.domain.source import Source


@dataclass(frozen=True, slots=True)
class Value:
    cell: Cell
    # (row, column) in the table that was queried.
    origins: tuple[tuple[int, int], ...]
    # None for a value that is copied from its cell.
    working: str | None = None


@dataclass(frozen=True, slots=True)
class Cut:
    """A condition that left out rows, in a way that no label of the result shows."""

    # As the reader is told it.
    words: str
    operator: str
    # The names or numbers that it compares with. For time, also the first and last of the rows that it kept.
    values: tuple[str | float, ...]
    is_time: bool = False


@dataclass(frozen=True, slots=True)
class Scope:
    cuts: tuple[Cut, ...] = ()
    # What was put together in one value: the names, such as symbols, and the years.
    names: frozenset[str] = frozenset()
    years: frozenset[int] = frozenset()
    # Whether its rows are groups, and whether a limit left some of them out.
    is_grouped: bool = False
    is_limited: bool = False


@dataclass(frozen=True, slots=True)
class Derivation:
    original: "Source"
    table: int
    # The columns of that table that name its rows.
    naming: tuple[int, ...]
    # One for each cell of the result.
    values: Sequence[Sequence[Value]]
    scope: Scope
