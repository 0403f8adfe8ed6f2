"""A page as it is read. Where the order of drawing would mislead, its text is written anew from its words."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from gateway.domain.content import Table
from gateway.domain.locator import Span
from gateway.sources.formats.pdf.lines import Line, Phrase, Word, lines, words_of
from gateway.sources.formats.pdf.panels import Panel, panels
from gateway.sources.formats.pdf.tables import tables
from gateway.sources.formats.tiles import Tile, is_amount, tiles

# How much taller than most text a figure is that is set to catch the eye.
_LARGE = 1.45
_SLIDE_PIECES = 60


class Layout:
    def __init__(self, text: str, words: Sequence[Word]) -> None:
        """`words` stand in `text`. If that is empty, as a scan's is, it is written from them."""
        every = lines(words)
        groups = _tiles(every)
        if groups:
            taken = {word for _, group in groups for tile in group for word in words_of(tile.pieces)}
            every = lines(word for word in words if word not in taken)
        self.text = text
        self._panels = [panel for panel in panels(every) if panel.lines]
        self._tiled: list[Table] = []
        # If the text is written anew: each word's start in it, with the word as it was drawn.
        self._placed: list[tuple[int, Word]] = []
        if groups or not text or _misleads(self._panels):
            self.text = ""
            self._panels = [replace(panel, lines=self._write_lines(panel.lines)) for panel in self._panels]
            self._tiled = [self._write_tiles(title, group) for title, group in groups]
            self.text = self.text.rstrip()

    def tables(self) -> tuple[Table, ...]:
        return (*tables(self._panels), *self._tiled)

    def placed(self) -> Sequence[tuple[int, Word]]:
        return self._placed

    def drawn(self, start: int, end: int) -> Iterator[int]:
        """The offsets, in the text as it was drawn, of the characters from `start` to `end`."""
        if not self._placed:
            yield from range(start, end)
        first = max(bisect_right(self._placed, start, key=lambda entry: entry[0]) - 1, 0)
        for at, word in self._placed[first:]:
            yield from range(word.start + max(start - at, 0), word.start + min(end - at, len(word.text)))

    def _write_lines(self, every: Sequence[Line]) -> list[Line]:
        written = []
        for before, line in pairwise([every[0], *every]):
            # A heading or a gap ends a paragraph.
            one, other = before.phrases[0], line.phrases[0]
            self.text += "\n" * (other.top - one.bottom > min(one.height, other.height))
            phrases = [self._write([phrase], "  ") for phrase in line.phrases]
            self.text = self.text.rstrip(" ") + "\n"
            written.append(Line(phrases, phrases[len(line.label) :]))
        self.text += "\n"
        return written

    def _write_tiles(self, title: str, group: Sequence[Tile[Phrase]]) -> Table:
        pairs = [(self._write(tile.label, ": "), self._write([tile.figure], "\n")) for tile in group]
        self.text += "\n"
        for tile in group:
            if tile.remarks:
                self._write([*tile.label, *tile.remarks], "\n\n")
        return Table(
            [(label.text, figure.text) for label, figure in pairs],
            labels=("", ""),
            title=title,
            extent=Span(pairs[0][0].start, pairs[-1][1].end),
            spans=[[(cell.start, cell.end) for cell in pair] for pair in pairs],
        )

    def _write(self, phrases: Sequence[Phrase], after: str) -> Phrase:
        """Adds phrases to the text, and gives them as one that stands there."""
        start = end = len(self.text)
        for word in words_of(phrases):
            start = len(self.text) if word.left == phrases[0].left and word.top == phrases[0].top else start
            end = len(self.text) + len(word.text) if word.right <= phrases[-1].right else end
            self._placed.append((len(self.text), word))
            self.text += word.text + " "
        self.text = self.text[:-1] + after
        return replace(phrases[0], text=" ".join(phrase.text for phrase in phrases), start=start, end=end)


def _tiles(every: Sequence[Line]) -> list[tuple[str, list[Tile[Phrase]]]]:
    """Beside a table or prose, only a figure in large type is a tile's: any other may be a total, or end a sentence."""
    pieces = [phrase for line in every for phrase in line.phrases]
    if not pieces:
        return []
    worded = sorted(piece.height for piece in pieces if not piece.is_value) or [0]
    large = _LARGE * worded[len(worded) // 2]
    is_plain = len(pieces) < _SLIDE_PIECES and sum(len(piece.text) > 80 for piece in pieces) < 3
    is_plain = is_plain and not any(_is_row(line) and len(line.values) > 1 for line in every)
    figures = [
        phrase
        for line in every
        for phrase in line.phrases
        if (phrase.height > large or (is_plain and not _is_row(line))) and is_amount(phrase.text)
    ]
    # In ordinary type, a bare number is more often a page's or a section's, unless it stands on a chart's bar.
    bare = [each for each in figures if each.height <= large and each.text.replace(".", "").isdigit()]
    return tiles(pieces, figures, bare)


def _is_row(line: Line) -> bool:
    return len(line.label) == 1 and bool(line.values) and not is_amount(line.label[0].text)


def _misleads(found: Sequence[Panel]) -> bool:
    """Whether the text runs panels into each other, or leaves open which spaces part figures and which thousands."""
    if any(value.is_spaced for panel in found for line in panel.lines for value in line.values):
        return True
    if len(found) < 2:
        return False
    owners = sorted(
        (phrase.start, at) for at, panel in enumerate(found) for line in panel.lines for phrase in line.phrases
    )
    return sum(one != other for (_, one), (_, other) in pairwise(owners)) > len(found)
