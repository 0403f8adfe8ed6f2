"""The column that a table's marks and chips go into.

Workspace's "Copy table" and "Create widget from table" take all that a cell holds, so nothing may join a value there.
"""

import re

from openbb_ai.models import Citation

from gateway.domain.claim import Claim
from gateway.domain.events import RowEnd
from gateway.rendering import mark
from protocols.openbb.chips import Chips

HEADING = "Source check"

_PIPE = re.compile(r"(?<!\\)\|")
_OPENING = re.compile(r"^[\s>]*\|")
_TABLE = re.compile(rf"^.* \| {HEADING}[ \t|]*$(?:\n.*\|.*)*", re.MULTILINE)
_LAST_CELL = re.compile(r" ?\|(?:\\\||[^|\n])*?( ?\|[ \t]*)?$", re.MULTILINE)


class CheckColumn:
    def __init__(self, chips: Chips) -> None:
        self._chips = chips
        self._line = ""
        self._header: list[str] = []
        # What is to be said of the open row, with the heading of each cell.
        self._row: list[tuple[str, Claim]] = []

    def follow(self, text: str) -> None:
        """To be given all of the answer's text."""
        self._line = text.rpartition("\n")[2] if "\n" in text else self._line + text

    def add(self, about: Claim) -> None:
        column = len(self._cells()) - 1
        self._row.append((self._header[column] if column < len(self._header) else "", about))

    def end(self, row: RowEnd) -> list[str | list[Citation]]:
        """The row's last cell, as text and chips in order."""
        if row.kind == "header":
            self._header = self._cells()
            return [f" | {HEADING}"]
        if row.kind == "rule":
            return [" | ---"]
        said, self._row = self._row, []
        cell: list[str | list[Citation]] = [" |" * max(len(self._header) - len(self._cells()) + 1, 1)]
        if chips := self._chips.for_claims(about for _, about in said if not about.warns):
            cell += [" From ", chips]
        for heading, about in said:
            if about.warns:
                cell += [f" {heading} {mark(about).lstrip()}", self._chips.for_claims([about])]
        return cell

    def break_off(self) -> list[str | list[Citation]]:
        return self.end(RowEnd()) if self._row else []

    def _cells(self) -> list[str]:
        return [cell.strip() for cell in _PIPE.split(_OPENING.sub("", self._line))]


def without_check_column(answer: str) -> str:
    """An earlier answer as the model wrote it."""
    if HEADING not in answer:
        return answer
    return _TABLE.sub(lambda table: _LAST_CELL.sub(lambda cell: cell[1] or "", table[0]), answer)
