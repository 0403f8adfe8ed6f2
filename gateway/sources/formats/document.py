"""What DOCX and HTML have in common: paragraphs under headings, with tables between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gateway.domain.content import Cell, Content, Table
from gateway.sources import limits
from gateway.sources.formats.lone_figures import lone_figures
from gateway.sources.formats.markdown import TITLE_LINES, caption, carried
from gateway.sources.formats.marks import with_marks
from gateway.sources.formats.merges import Merge, fill_merges
from gateway.sources.formats.notation import is_blank, is_figure
from gateway.sources.formats.sheets import tables_in
from gateway.sources.formats.tiles import is_amount, is_label

# Stands for a line break within a paragraph.
LINE_BREAK = "\u2028"
# Stands on both sides of a footnote's number, until the text is tidied.
RAISED = "\u2063"
# Filings set these in columns of their own, so that digits line up.
_OPENING = re.compile(r"(?:[A-Z]{0,2}\$|[€£¥])\(?|\(")
_CLOSING = re.compile(r"\)\s?%?|%\s?\)?")
_DIGIT = re.compile(r"\d")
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
        self._above: Table | None = None
        self._length = self._cells = 0

    def paragraph(self, text: str, level: int = 0) -> None:
        """A heading has a level from 1, and is written as in Markdown."""
        if text := tidy(text):
            self._heading = text if level else self._heading
            self._append(f"{'#' * level} {text}".lstrip())

    def item(self, text: str, depth: int) -> None:
        """A list's item, `depth` lists below the outermost."""
        self.paragraph(text)

    def table(self, fields: Sequence[Sequence[Field]], title: str = "") -> None:
        """One that only lays text out, such as a bullet beside its sentence, is read as paragraphs."""
        texts = [[text for field in row if (text := tidy(field.text))] for row in fields]
        if sum(len(row) > 1 for row in texts) < 2:
            self.paragraph(title)
            for row in texts:
                # Cells that each have a figure among their words are tiles, and must not run into each other.
                are_tiles = all(" " in text and _DIGIT.search(text) for text in row)
                for text in row if are_tiles else [" ".join(row)]:
                    self.paragraph(text)
        else:
            self._keep(self._grids(_lined_up(self._rows(fields), fields), self._title(title)))

    def graphic(self, kind: str, fields: Sequence[Sequence[Field]], title: str) -> None:
        """The figures of a chart or of tiles, as a table."""
        self.table(fields, title)

    def page_break(self) -> None:
        """What stands above it, such as a running footer, is no title of a table below."""
        self._titled = len(self._paragraphs)

    def content(self, digest: str) -> Content:
        text = "\n\n".join(self._paragraphs)
        return with_marks(Content(digest, text, (*self._tables, *lone_figures(text))))

    def _title(self, own: str) -> str:
        before = caption("\n".join(self._paragraphs[self._titled :][-TITLE_LINES:]))
        return "\n".join(dict.fromkeys(filter(None, (self._heading, *before.splitlines(), tidy(own)))))

    def _grids(self, rows: Sequence[Sequence[Cell]], title: str) -> list[Table]:
        if all(len(row) == 2 and is_label(str(row[0])) and is_amount(str(row[1])) for row in rows):
            return [Table(rows, labels=("", ""), title=title)]
        first, *others = tables_in(rows, title=title)
        self._above = carried(self._above, first, "\n".join(self._paragraphs[self._titled :][-TITLE_LINES:]))
        return list(map(_without_spacers, [self._above, *others]))

    def _keep(self, tables: Sequence[Table]) -> None:
        self._tables += (replace(table, follows=max(self._length - 1, 0)) for table in tables)
        self._titled = len(self._paragraphs)

    def _append(self, block: str) -> None:
        self._length += len(block) + 2 * bool(self._paragraphs)
        limits.check_count(self._length, limits.CHARACTERS, "characters")
        self._paragraphs.append(block)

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
        if not 0 < len(text) < 5:
            continue
        if at + 1 < len(row) and _OPENING.fullmatch(text) and _AMOUNT.fullmatch(row[at + 1]):
            row[at], row[at + 1] = "", text + row[at + 1]
        elif at and _CLOSING.fullmatch(text):
            amount = at - 1 if row[at - 1] or at == 1 else at - 2
            if _AMOUNT.fullmatch(row[amount]):
                row[amount], row[at] = row[amount] + text, ""
    return row


def _lined_up(cells: list[list[Cell]], fields: Sequence[Sequence[Field]]) -> list[list[Cell]]:
    """With each amount that spans the column of the currency signs too in the column of the amounts that have one."""
    filled = [(cells[top], left, field.columns) for top, left, field in placed(fields) if field.text]
    signs = {
        left for row, left, _ in filled if not row[left] and left + 1 < len(row) and _OPENING.match(str(row[left + 1]))
    }
    for row, left, columns in filled:
        if columns > 1 and left in signs and row[left] and (is_figure(row[left]) or is_blank(row[left])):
            row[left], row[left + 1] = "", row[left]
    return cells


def _without_spacers(table: Table) -> Table:
    """Filings spread each column over several. Words that span those are given once, and an empty one has no label."""
    labels = table.labels
    if len(set(labels)) == len(labels):
        return table
    alike = [at for at in range(len(labels) - 1, 0, -1) if labels[at] == labels[at - 1]]
    body = [list(row) for row in table.rows[table.body :]]
    for row in body:
        for at in alike:
            if row[at] and row[at] == row[at - 1] and not is_figure(row[at]):
                row[at] = ""
    used = [any(column) for column in zip(*body, strict=True)] or [True] * len(labels)
    labels = tuple(label * is_used for label, is_used in zip(labels, used, strict=True))
    return replace(table, rows=[*table.rows[: table.body], *map(tuple, body)], labels=labels)


def tidy(text: str) -> str:
    return text and " ".join(text.replace("\u200b", "").replace("\xad", "").replace(RAISED, "").split())
