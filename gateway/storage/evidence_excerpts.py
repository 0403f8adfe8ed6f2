"""Cuts from a source the little that a reviewer needs: rows around cited cells, and passages in their context."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gateway.domain.claim import Evidence
from gateway.domain.content import Content
from gateway.domain.locator import CellAt, JsonPointer, OnPage, Span
from gateway.rendering import place
from gateway.storage.evidence_format import BoxMark, Exhibit, Passage, Role, Run
from gateway.storage.evidence_grids import grid

CONTEXT_LENGTH = 280

_COLUMN_GAP = re.compile(r"^.*?[^\s](?:\t| {3}|(?<![.!?:])  )[ \t]*+\S", re.MULTILINE)


class Stretch(NamedTuple):
    """Cited text, and the page or string that its context may not leave."""

    start: int
    end: int
    within: tuple[int, int]
    role: Role


def exhibit(source_index: int, cited: Sequence[Evidence]) -> Exhibit:
    """The excerpts for one claim's evidence in one source."""
    content = cited[0].source.content
    cells: dict[int, list[tuple[CellAt, Evidence]]] = defaultdict(list)
    boxes: dict[int, list[BoxMark]] = defaultdict(list)
    stretches: list[Stretch] = []
    for evidence in cited:
        locator, role = evidence.locator, evidence.role
        if isinstance(locator, OnPage) and content.pdf:
            boxes[locator.page] += [
                {"x0": box.x0, "top": box.top, "x1": box.x1, "bottom": box.bottom, "role": role}
                for box in locator.boxes
            ]
        if cell := locator if isinstance(locator, CellAt) else evidence.cell:
            cells[cell.table].append((cell, evidence))
        elif stretch := _stretch(content, evidence):
            stretches.append(stretch)
    return {
        "source": source_index,
        "quotes": [{"text": each.quote, "place": place(each), "role": each.role} for each in cited],
        "grids": [grid(content.tables[table], marked) for table, marked in cells.items()],
        "passages": [_passage(content.text, group) for group in _nearby(stretches)],
        "pages": [{"number": page, "boxes": marks} for page, marks in sorted(boxes.items())],
    }


def is_aligned(text: str) -> bool:
    """Whether spaces or tabs set the text in columns."""
    return len(_COLUMN_GAP.findall(text)) > 1


def _stretch(content: Content, evidence: Evidence) -> Stretch | None:
    length = len(content.text)
    match evidence.locator:
        case Span(start, end):
            return Stretch(start, end, (0, length), evidence.role)
        case OnPage(page, start, end):
            edges = (*content.pages, length)
            return Stretch(start, end, (edges[page - 1], edges[page]), evidence.role)
        case JsonPointer(pointer):
            stops = [start for start, _ in content.strings[1:]] + [length]
            for (first, name), stop in zip(content.strings, stops, strict=False):
                if name == pointer and (start := content.text.find(evidence.quote, first, stop)) >= 0:
                    return Stretch(start, start + len(evidence.quote), (first, stop), evidence.role)
    return None


def _nearby(stretches: list[Stretch]) -> Iterator[list[Stretch]]:
    """Groups of stretches whose contexts would overlap."""
    group: list[Stretch] = []
    for stretch in sorted(stretches):
        if group and (stretch.within != group[-1].within or stretch.start - group[-1].end > 2 * CONTEXT_LENGTH):
            yield group
            group = []
        group.append(stretch)
    if group:
        yield group


def _passage(text: str, group: list[Stretch]) -> Passage:
    first, stop = group[0].within
    position = group[0].start
    before = text[max(first, position - CONTEXT_LENGTH) : position]
    aligned = is_aligned(before + text[position : min(stop, group[-1].end + CONTEXT_LENGTH)])
    if position - CONTEXT_LENGTH > first and aligned and "\n" in before:
        before = "…" + before[before.index("\n") :]
    elif position - CONTEXT_LENGTH > first:
        before = "… " + re.sub(r"^\S{0,40}\s+", "", before)
    runs: list[Run] = [{"text": before.lstrip("\r\n" if aligned else None), "role": None}]
    for stretch in group:
        start, end = max(position, stretch.start), max(position, stretch.end)
        runs += [{"text": text[position:start], "role": None}, {"text": text[start:end], "role": stretch.role}]
        position = end
    after = text[position : min(stop, position + CONTEXT_LENGTH)]
    if position + CONTEXT_LENGTH < stop:
        after = re.sub(r"\s+\S{0,40}\Z", "", after) + " …"
    runs.append({"text": after.rstrip(), "role": None})
    return {"runs": [run for run in runs if run["text"]]}
