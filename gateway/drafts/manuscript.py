"""A document written out as Markdown, in reading order, with a note of where each part came from."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from gateway.domain.content import Cell
from gateway.domain.draft import Draft
from gateway.drafts import escaping
from gateway.drafts.tables import cell_names, flatten, quoted
from gateway.sources import limits
from gateway.sources.formats.document import Document, Field, placed, tidy

# A dash before a figure may be its sign.
_TYPED_BULLET = re.compile(r"\s*(?:[•◦▪■●○‣·➢►✓\uf0a7\uf0b7\uf0d8]\s*|[-–*]\s+(?=[^\W\d]))")

UNREAD_PICTURES = "Figures in its pictures, diagrams and embedded objects were not checked."


class Part(NamedTuple):
    start: int
    end: int
    where: str
    # What holds it in the file, if the file's reader says.
    elements: tuple[Any, ...]


class Manuscript(Document):
    """Stands in for the `Document` that a source's reader fills."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[Part] = []
        self.notes: list[str] = []
        self._pieces: list[str] = []
        self._sheet = ""
        self._paragraph_count = 0
        self._counts: Counter[str] = Counter()
        # How deep the last block stood in a list, if it was an item.
        self._depth: int | None = None

    def draft(self) -> Draft:
        places = tuple((part.start, part.where) for part in self.parts)
        return Draft("".join(self._pieces) + "\n" * bool(self._pieces), places, tuple(self.notes))

    def turn_to(self, sheet: str) -> None:
        """What follows is on this page or slide."""
        self._sheet, self._counts = sheet, Counter()

    def paragraph(self, text: str, level: int = 0, *, where: str = "", elements: tuple[Any, ...] = ()) -> None:
        if not tidy(text := escaping.unmarked(text)):
            return
        if level:
            self._heading, self._paragraph_count = tidy(text), 0
            self._open_block("#" * level + " ")
            self._write(escaping.inline(text), where or self._sheet or f"heading {quoted(text)}", elements)
        elif bullet := _TYPED_BULLET.match(text):
            self.item(text[bullet.end() :], 0, where=where, elements=elements)
        else:
            self._open_block("")
            self._write("\n".join(escaping.lines(text)), where or self._next_paragraph(), elements)

    def item(self, text: str, depth: int, *, where: str = "", elements: tuple[Any, ...] = ()) -> None:
        if not escaping.inline(text):
            return
        # An item that is indented further than this would be code.
        depth = 0 if self._depth is None else min(depth, self._depth + 1)
        indent = "  " * depth
        self._open_block(f"{indent}- ", depth)
        self._write(f"\n{indent}  ".join(escaping.lines(text)), where or self._next_paragraph(), elements)

    def run_on(self, text: str, where: str) -> None:
        """More of the last paragraph, from the top of the next page."""
        self._add(" ")
        self._write(escaping.inline(text), where, ())

    def table(self, fields: Sequence[Sequence[Field]], title: str = "") -> None:
        self.paragraph(title)
        if is_table(fields):
            self.graphic("table", fields, "")
            return
        for row in fields:
            self.paragraph(
                " ".join(field.text for field in row), elements=tuple(each.element for each in row if each.text)
            )

    def graphic(self, kind: str, fields: Sequence[Sequence[Field]], title: str) -> None:
        cells = self._rows([[each._replace(text=escaping.unmarked(each.text)) for each in row] for row in fields])
        self.grid(cells, {(top, left): field.element for top, left, field in placed(fields)}, kind, title)

    def grid(
        self,
        cells: Sequence[Sequence[Cell]],
        elements: dict[tuple[int, int], Any],
        kind: str = "table",
        title: str = "",
    ) -> None:
        if not any(map(any, cells)):
            return
        flat = flatten(cells)
        self._counts[kind] += 1
        name = ", ".join(filter(None, (self._sheet, f"{kind} {self._counts[kind]}")))
        # A title, or a label that is repeated down the rows that it spans, is found by its words.
        by_words = {
            cells[top][left]: (element,) for (top, left), element in reversed(elements.items()) if cells[top][left]
        }
        corner = next(((element,) for (top, left), element in elements.items() if cells[top][left]), ())
        # A title of tiles repeats words that are on their slide.
        for line in (*([] if kind == "tiles" else title.splitlines()), *flat.titles):
            self.paragraph(line, where=name, elements=by_words.get(line, corner))
        self._open_block("")
        header = "".join(f"| {escaping.inline(label)} " for label in flat.labels)
        self._write(f"{header}|\n{'|---' * len(flat.labels)}|", name, corner)
        for row, names in zip(flat.rows, cell_names(flat), strict=True):
            self._add("\n|")
            for entry, cell_name in zip(row, names, strict=True):
                self._add(" ")
                own = elements.get((entry.row, entry.column))
                where = self._sheet if kind == "tiles" else f"{name}, {cell_name}"
                self._write(
                    escaping.inline(entry.text), where, by_words.get(entry.text, corner) if own is None else (own,)
                )
                self._add(" |")

    def under_heading(self, place: str) -> str:
        return f"{place} under {quoted(self._heading)}" if self._heading else place

    def _next_paragraph(self) -> str:
        self._paragraph_count += 1
        return self._sheet or self.under_heading(f"paragraph {self._paragraph_count}")

    def _open_block(self, marker: str, depth: int | None = None) -> None:
        if self._pieces:
            self._add("\n" if depth is not None and self._depth is not None else "\n\n")
        self._depth = depth
        self._add(marker)

    def _write(self, markdown: str, where: str, elements: tuple[Any, ...]) -> None:
        if markdown:
            self.parts.append(Part(self._length, self._length + len(markdown), where, elements))
            self._add(markdown)

    def _add(self, markdown: str) -> None:
        self._pieces.append(markdown)
        self._length += len(markdown)
        limits.check_count(self._length, limits.CHARACTERS, "characters")


def is_table(fields: Sequence[Sequence[Field]]) -> bool:
    """False for one that only lays text out, such as a bullet beside its sentence."""
    filled = [[bool(tidy(field.text)) for field in row] for row in fields]
    has_corner = any(filled[0][1:]) and not filled[0][0] if filled else False
    return sum(sum(row) > 1 for row in filled[1:]) > 0 and (has_corner or sum(sum(row) > 1 for row in filled) > 1)
