"""A page's text as the lines that a reader sees, each cut into phrases at its wide gaps.

PDFium's own lines follow the order of drawing: they run several rows together, and stack a heading's words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gateway.sources.formats.pdf.page import Page

_NUMBER = r"[-−–+]?[$€£¥]?\(?[-−–]?[$€£¥]?(?:\d+(?:[,.]\d+)*|\.\d+)[%x]?\)?%?"
_FIGURE = re.compile(rf"{_NUMBER}\**")
_NIL = re.compile(r"[$€£¥]?(?:[-−–—]+|\*+|N/?[AM]|n[/.]?[am]\.?)%?")
_YEAR = re.compile(r"(?:19|20)\d\d")
# A figure that another figure or the end of its line follows, as in a table and seldom in a sentence.
_TABULAR = re.compile(r"\d[ )%]*(?:\n|\Z| [ $€£¥(]*[\d—–])")
_WORD = re.compile(r"[^\s.]\S*|\.\d\S*")
_SIGNS = frozenset("$€£¥(") | {"$(", "US$"}
_UNITS = frozenset(("%", ")", ")%", "%)", "x", "pts", "bps"))
_RUNNING_LINE = 100
# In heights of the text: words stand closer than this, and columns further apart.
_GAP = 0.55


@dataclass(slots=True)
class Phrase:
    text: str
    # In the page's text. A figure's span leaves out a currency sign that stands apart.
    start: int
    end: int
    left: float
    right: float
    top: float
    bottom: float
    is_value: bool = False

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def is_nil(self) -> bool:
        return self.is_value and not any(map(str.isdigit, self.text))

    def extend(self, word: "Phrase", separator: str) -> None:
        self.text, self.right = self.text + separator + word.text, word.right
        if 0 <= word.start - self.end < 4:
            self.end = word.end


@dataclass(frozen=True, slots=True)
class Line:
    phrases: list[Phrase]
    # The figures that end it. A row of years is a heading, and has none.
    values: list[Phrase]

    @property
    def words(self) -> list[Phrase]:
        return self.phrases[: len(self.phrases) - len(self.values)]


def lines(page: Page) -> list[Line]:
    """From the top down. Measuring words is slow, so a page that shows no sign of a table has none."""
    if len(_TABULAR.findall(page.text)) < 3:
        return []
    rows: list[list[Phrase]] = []
    for word in sorted(_words(page), key=lambda word: word.middle):
        if rows and word.middle - rows[-1][0].middle < max(rows[-1][0].height, word.height) / 2:
            rows[-1].append(word)
        else:
            rows.append([word])
    return [_line(_phrases(sorted(row, key=lambda word: word.left))) for row in rows]


def _words(page: Page) -> Iterator[Phrase]:
    for line in re.finditer(r"\S.*\S|\S", page.text):
        is_running = len(line[0]) > _RUNNING_LINE and line[0].count(" the ") and not _TABULAR.search(line[0])
        for word in [line] if is_running else _WORD.finditer(page.text, *line.span()):
            left, top, right, bottom = page.edges(word.start())
            right = max(right, page.edges(word.end() - 1)[2])
            yield Phrase(
                word[0].rstrip(".") if word[0].endswith("..") else word[0], *word.span(), left, right, top, bottom
            )


def _phrases(words: list[Phrase]) -> list[Phrase]:
    phrases: list[Phrase] = []
    signs = ""
    for word in words:
        last = phrases[-1] if phrases else None
        is_close = last is not None and word.left - last.right < _GAP * last.height
        is_value = bool(_FIGURE.fullmatch(word.text) or _NIL.fullmatch(word.text))
        if last and last.is_value and word.text in _UNITS and not _YEAR.fullmatch(last.text):
            last.extend(word, " " * (len(word.text) > 2))
        elif word.text in _SIGNS and not (last and is_close and not last.is_value):
            signs += word.text
        elif last and is_close and not signs and not (last.is_value and is_value):
            last.extend(word, " ")
            last.is_value = False
        elif not (last and is_close and is_value and word.height < 0.85 * last.height):
            # What that passes over is a footnote's mark.
            word.text, word.is_value, signs = signs + " " * (signs == "$" and not is_value) + word.text, is_value, ""
            phrases.append(word)
    return phrases


def _line(phrases: list[Phrase]) -> Line:
    first = len(phrases)
    while first and phrases[first - 1].is_value:
        first -= 1
    values = phrases[first:]
    if all(_YEAR.fullmatch(value.text) for value in values):
        return Line(phrases, [])
    # A year at the start of a row is its label.
    return Line(phrases, values[1:] if first == 0 and _YEAR.fullmatch(values[0].text) else values)
