"""What DOCX and HTML have in common: paragraphs under headings, with tables between them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gateway.domain.content import Cell, Content, Table
from gateway.sources import limits
from gateway.sources.formats.grid import grid
from gateway.sources.formats.markdown import caption
from gateway.sources.formats.marks import with_marks
from gateway.sources.formats.merges import Merge, fill_merges

# Stands for a line break within a paragraph.
LINE_BREAK = "\u2028"
# Stands on both sides of a footnote's number, until the text is tidied.
RAISED = "\u2063"
# Filings set these in columns of their own, so that digits line up.
_OPENING = re.compile(r"[A-Z]{0,2}[$€£¥]\(?|\(")
_CLOSING = re.compile(r"\)\s?%?|%\s?\)?")
_AMOUNT = re.compile(r"[^A-Za-z]*\d[^A-Za-z]*")


class Field(NamedTuple):
    """A table's cell as a document gives it."""

    text: str
    columns: int = 1
    rows: int = 1
    # What holds it in the file.
    element: Any = None


def raised(text: str) -> str:
    """Superscript text. A footnote's number must not become a digit of the figure before it."""
    return f"{RAISED} ({text.strip()}){RAISED}" if text.strip()[:1].isdigit() else text


def placed(fields: Sequence[Sequence[Field]]) -> Iterator[tuple[int, int, Field]]:
    """Each field with the row and column in which it begins."""
    # For each column, the last row that a cell above reaches down to.
    taken: dict[int, int] = {}
    for top, line in enumerate(fields):
        left = 0
        for field in line:
            while taken.get(left, -1) >= top:
                left += 1
            yield top, left, field
            if field.rows > 1:
                taken |= dict.fromkeys(range(left, left + field.columns), top + field.rows - 1)
            left += field.columns


class Document:
    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._tables: list[Table] = []
        # How many paragraphs stand before the last table.
        self._titled = 0
        self._heading = ""
        self._characters = self._cells = 0

    def paragraph(self, text: str, level: int = 0) -> None:
        """A heading has a level from 1, and is written as in Markdown."""
        if text := tidy(text):
            self._characters += len(text)
            limits.check_count(self._characters, limits.CHARACTERS, "characters")
            self._heading = text if level else self._heading
            self._paragraphs.append(f"{'#' * level} {text}".lstrip())

    def item(self, text: str, depth: int) -> None:
        """A list's item, `depth` lists below the outermost."""
        self.paragraph(text)

    def table(self, fields: Sequence[Sequence[Field]], title: str = "") -> None:
        """One that only lays text out, such as a bullet beside its sentence, is read as paragraphs."""
        if sum(sum(len(field.text.strip()) > 0 for field in row) > 1 for row in fields) < 2:
            for text in (title, *(" ".join(field.text for field in row) for row in fields)):
                self.paragraph(text)
            return
        before = caption("\n".join(self._paragraphs[max(self._titled, len(self._paragraphs) - 3) :]))
        titles = dict.fromkeys(filter(None, (self._heading, *before.splitlines(), tidy(title))))
        self._tables.append(grid(self._rows(fields), title="\n".join(titles)))
        self._titled = len(self._paragraphs)

    def content(self, digest: str) -> Content:
        return with_marks(Content(digest, "\n\n".join(self._paragraphs), tuple(self._tables)))

    def _rows(self, fields: Sequence[Sequence[Field]]) -> list[list[Cell]]:
        rows: list[list[str]] = [[] for _ in fields]
        merges = []
        width = 0
        for top, left, field in placed(fields):
            if field.columns > 1 or field.rows > 1:
                merges.append(Merge(top, left, top + field.rows - 1, left + field.columns - 1))
            rows[top] += [*[""] * (left - len(rows[top])), tidy(field.text), *[""] * (field.columns - 1)]
            width = max(width, len(rows[top]))
            limits.check_cells(self._cells + width * len(fields))
        self._cells += width * len(rows)
        cells: list[list[Cell]] = [[*_rejoin(row), *[""] * (width - len(row))] for row in rows]
        fill_merges(cells, merges)
        return cells


def _rejoin(row: list[str]) -> list[str]:
    """The row with each amount's currency sign, brackets and percent sign in the amount's own cell."""
    for at, text in enumerate(row):
        if at + 1 < len(row) and _OPENING.fullmatch(text) and _AMOUNT.fullmatch(row[at + 1]):
            row[at], row[at + 1] = "", text + row[at + 1]
        elif at and _CLOSING.fullmatch(text):
            amount = at - 1 if row[at - 1] or at == 1 else at - 2
            if _AMOUNT.fullmatch(row[amount]):
                row[amount], row[at] = row[amount] + text, ""
    return row


def tidy(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("\xad", "").replace(RAISED, "").split())
