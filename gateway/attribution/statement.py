"""A piece of the answer that may be a claim, with what came before it."""

import re
from dataclasses import dataclass
from typing import Literal

from gateway.domain.source import Excerpt


@dataclass(frozen=True, slots=True)
class Formula:
    # What stood in "[= ...]", such as "412.5 / 388.2 - 1".
    text: str
    # Where it stood in `Statement.plain`: it is meant for the nearest figure before.
    at: int


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Literal["sentence", "heading", "cell"]
    start: int
    end: int
    # answer[start:end]
    text: str
    # The same without inline Markdown: no emphasis marks, backticks, escapes or link targets.
    plain: str
    # All that follows is plain too. The headings above, outermost first.
    headings: tuple[str, ...] = ()
    # The lines that introduce it, outermost first: a sentence that ends in a colon, a parent list item.
    lead_ins: tuple[str, ...] = ()
    # The sentence before, wherever it stands.
    previous: str = ""
    # True for the first sentence of a paragraph or list item.
    opens_block: bool = False
    in_list: bool = False
    # For a cell: the table's header row, and the cells before it in its own row.
    header: tuple[str, ...] = ()
    row: tuple[str, ...] = ()
    # False where tabs part the cells, and a door can add no column to the row.
    in_markdown_row: bool = False
    # The model's hints, which prove nothing.
    pointed: tuple[Excerpt, ...] = ()
    formulas: tuple[Formula, ...] = ()

    @property
    def without_code(self) -> str:
        """`plain` with blanks where the text has inline code, in which nothing is an amount."""
        plain, at = self.plain, 0
        for code in re.findall(r"`+([^`]+)`", self.text):
            if (start := plain.find(code.strip(), at)) >= 0:
                at = start + len(code.strip())
                plain = plain[:start] + " " * (at - start) + plain[at:]
        return plain
