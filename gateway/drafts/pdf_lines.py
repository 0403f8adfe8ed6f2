"""A PDF draft's lines with their sizes and places, without footnotes' numbers, page numbers and running headers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median

from gateway.domain.content import Content
from gateway.domain.locator import Box, OnPage
from gateway.drafts.escaping import unmarked
from gateway.sources.formats.document import raised
from gateway.sources.formats.pdf.jobs import measure

_LINE = re.compile(r"\S[^\n]*")
# The characters that are measured alone: digits, and the first of each word.
_SAMPLES = re.compile(r"\d|\b\w")
# A page's number: alone, after a footer's words, or before a header's.
_FOLIO = r"(?:^[-– ]*|(?<=[.|·•]) +|\bpage )(?:page )?{0}(?: ?(?:of|/) ?\d+)?[-– ]*$|^(?:page )?{0} +[|·•] +"
# How many lines at the top and the foot of a page may be a running header or footer.
_MARGIN_LINES = 2


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    # In the content's text.
    start: int
    end: int
    box: Box

    @property
    def height(self) -> float:
        return _height(self.box)


def page_lines(content: Content) -> list[list[Line]]:
    numbers = range(1, len(content.pages) + 1)
    return _without_margins([(_scanned if number in content.scans else _lines)(content, number) for number in numbers])


def _scanned(content: Content, number: int) -> list[Line]:
    """A scan's boxes hug the ink, and tell nothing of the type's size, so all its lines are given the same."""
    words = content.scans[number]
    height = median([_height(box) for _, _, box in words] or [0])
    lines = []
    for line in _LINE.finditer(content.text, *(*content.pages, len(content.text))[number - 1 : number + 1]):
        boxes = [box for first, _, box in words if line.start() <= first < line.end()] or [Box(0, 0, 0, 0)]
        top = median(box.top + box.bottom - height for box in boxes) / 2
        box = Box(min(each.x0 for each in boxes), top, max(each.x1 for each in boxes), top + height)
        lines.append(Line(line[0].rstrip(), *line.span(), box))
    return lines


def _lines(content: Content, number: int) -> list[Line]:
    start, end = (*content.pages, len(content.text))[number - 1 : number + 1]
    text = content.text[start:end]
    pieces = [OnPage(number, *each.span()) for each in _LINE.finditer(text)]
    samples = [OnPage(number, *each.span()) for each in _SAMPLES.finditer(text)]
    measured = measure(content.digest, content.pdf, [*pieces, *samples]) or []
    characters = {each.start: boxes[0] for each, boxes in zip(samples, measured[len(pieces) :], strict=True) if boxes}
    lines = []
    for first, last, boxes in _rejoined(pieces, measured):
        sizes = sorted([characters[at] for at in range(first, last) if at in characters] or boxes, key=_height)
        usual = sizes[len(sizes) // 2]
        box = Box(min(each.x0 for each in boxes), usual.top, max(each.x1 for each in boxes), usual.bottom)
        if words := _words(text, range(first, last), characters, box):
            lines.append(Line(words, start + first, start + last, box))
    return lines


def _rejoined(pieces: Sequence[OnPage], measured: Sequence[Sequence[Box]]) -> list[tuple[int, int, list[Box]]]:
    """A raised character breaks its line in the page's text."""
    lines: list[tuple[int, int, list[Box]]] = []
    for piece, boxes in zip(pieces, measured, strict=False):
        boxes = boxes or [Box(0, 0, 0, 0)]
        last, box = lines[-1][2][-1] if lines else None, boxes[0]
        if last and box.top < last.bottom and last.top < box.bottom and abs(box.x0 - last.x1) < _height(last):
            lines[-1] = lines[-1][0], piece.end, [*lines[-1][2], *boxes]
        else:
            lines.append((piece.start, piece.end, list(boxes)))
    return lines


def _words(text: str, offsets: range, characters: Mapping[int, Box], line: Box) -> str:
    def is_mark(at: int) -> bool:
        return text[at].isdigit() and at in characters and line.bottom - characters[at].bottom > 0.2 * _height(line)

    runs = ((mark, "".join(text[at] for at in run)) for mark, run in groupby(offsets, is_mark))
    return " ".join(unmarked("".join(raised(run) if mark else run for mark, run in runs)).split())


def _height(box: Box) -> float:
    return box.bottom - box.top


def _without_margins(pages: Sequence[list[Line]]) -> list[list[Line]]:
    """Without page numbers, and with each running header and footer on its first page alone."""
    seen: set[tuple[str, int]] = set()
    kept = []
    for number, lines in enumerate(pages, 1):
        ordered = sorted(lines, key=lambda line: line.box.top)
        margins = {*ordered[:_MARGIN_LINES], *ordered[-_MARGIN_LINES:]}
        folio = re.compile(_FOLIO.format(number), re.IGNORECASE)
        keys = {line: (folio.sub("", line.text), round(line.box.top)) for line in margins}
        trimmed = (
            replace(line, text=keys[line][0]) if line in keys else line for line in lines if keys.get(line) not in seen
        )
        kept.append([line for line in trimmed if line.text])
        seen.update(keys.values())
    return kept
