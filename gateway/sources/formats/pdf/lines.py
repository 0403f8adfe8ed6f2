"""A page's words as the lines that a reader sees, each cut into phrases at its wide gaps.

PDFium's own lines follow the order of drawing: they run several rows together, and stack a heading's words.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

_NUMBER = r"[-−–+]?[$€£¥]?\(?[-−–]?[$€£¥]?(?:\d+(?:[,.'’]\d+)*|\.\d+)[%xpc¢]?\)?[%pc]?"
_FIGURE = re.compile(rf"{_NUMBER}\**|[$€£¥]?(?:[-−–—]+|\*+|N/?[AM]|n[/.]?[am]\.?)%?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_SIGNS = frozenset("$€£¥(") | {"$(", "US$"}
_UNITS = frozenset(("%", ")", ")%", "%)", "x", "pts", "bps"))
_THOUSANDS = re.compile(r"[-−–+$€£¥(]*[1-9]\d{0,2}(?: \d{3})* \d{3}(?:[,.]\d+)?[)%*]*")
_FOOTNOTE = re.compile(r"\(?\d(?:,\d)*\)?")
# In heights of the text: words stand closer than this, and columns further apart.
_GAP = 0.55
_SPACE = 0.42


@dataclass(slots=True, eq=False)
class Word:
    text: str
    # In the page's text.
    start: int
    end: int
    left: float
    right: float
    top: float
    bottom: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(slots=True, eq=False)
class Phrase(Word):
    """A figure's span and box leave out a currency sign that stands apart, and a footnote's mark."""

    words: list[Word]
    is_value: bool

    @property
    def is_nil(self) -> bool:
        return self.is_value and not any(map(str.isdigit, self.text))

    @property
    def is_spaced(self) -> bool:
        """Whether it is a figure whose thousands a space sets apart."""
        return self.is_value and " " in self.text and bool(_THOUSANDS.fullmatch(self.text))

    def extend(self, word: Word, separator: str) -> None:
        self.text, self.right = self.text + separator + word.text, word.right
        self.words.append(word)
        if 0 <= word.start - self.end < 4:
            self.end = word.end


@dataclass(frozen=True, slots=True)
class Line:
    phrases: list[Phrase]
    # The figures that end it. A row of years is a heading, and has none.
    values: list[Phrase]

    @property
    def label(self) -> list[Phrase]:
        return self.phrases[: len(self.phrases) - len(self.values)]


def lines(words: Iterable[Word]) -> list[Line]:
    """From the top down."""
    rows: list[list[Word]] = []
    level = height = 0.0
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        if rows and word.top + word.bottom - level < max(height, word.bottom - word.top):
            rows[-1].append(word)
        else:
            rows.append([word])
            level, height = word.top + word.bottom, word.height
    return [line(phrases) for row in rows if (phrases := _phrases(sorted(row, key=attrgetter("left"))))]


def line(phrases: list[Phrase]) -> Line:
    first = len(phrases)
    while first and phrases[first - 1].is_value:
        first -= 1
    values = phrases[first:]
    if all(_YEAR.fullmatch(value.text) for value in values):
        return Line(phrases, [])
    # A year at the start of a row is its label.
    return Line(phrases, values[1:] if first == 0 and _YEAR.fullmatch(values[0].text) else values)


def run_on(first: str, second: str) -> str:
    """Words from two lines, one after the other."""
    return f"{first}{' ' * (not (first[-1:] == '-' and first[-2:-1].isalpha()))}{second}".strip()


def words_of(phrases: Iterable[Phrase]) -> list[Word]:
    return [word for phrase in phrases for word in phrase.words]


def _phrases(words: list[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    signs: list[Word] = []
    last = None
    for word in words:
        text = word.text
        gap = (word.left - last.right) / (last.bottom - last.top or 1) if last else 9
        is_value = bool(_FIGURE.fullmatch(text))
        if last and last.is_value and text in _UNITS and not _YEAR.fullmatch(last.text):
            last.extend(word, " " * (len(text) > 2))
        elif last and last.is_value and text == "years" and "." in last.text and gap < _GAP:
            last.extend(word, " ")
        elif text in _SIGNS and not (last and gap < _GAP and not last.is_value):
            signs.append(word)
        elif last and gap < _GAP and not signs and not (last.is_value and is_value):
            last.extend(word, " ")
            last.is_value = False
        elif last and is_value and word.height < 0.85 * last.height and _is_mark(word, last, gap):
            last.words.append(word)
        elif last and gap < _SPACE and not signs and _THOUSANDS.fullmatch(f"{last.text} {text}"):
            last.extend(word, " ")
        else:
            sign = "".join(each.text for each in signs)
            text = sign + " " * (sign == "$" and not is_value) + text
            last = Phrase(
                text, word.start, word.end, word.left, word.right, word.top, word.bottom, [*signs, word], is_value
            )
            phrases.append(last)
            signs = []
    if last:
        last.words += signs
    return phrases


def _is_mark(small: Word, last: Phrase, gap: float) -> bool:
    """Whether a small figure is a footnote's mark: it is close, or raised and not far."""
    is_raised = last.bottom - small.bottom > 0.2 * last.height and bool(_FOOTNOTE.fullmatch(small.text))
    return gap < _GAP or (is_raised and gap < 2)
