"""Where a page's words stand. Measuring is slow, so a page with no sign of a table, tile or gutter is spared it."""

import re
from collections.abc import Iterator

from gateway.sources.formats.pdf.lines import Word
from gateway.sources.formats.pdf.page import Page
from gateway.sources.formats.tiles import AMOUNT

# A figure that another figure or the end of its line follows, as in a table and seldom in a sentence.
_TABULAR = re.compile(r"\d[pcx¢]?[ )%]*(?:\n|\Z| [ $€£¥(]*[-−]?[\d—–])")
_ONLY_AMOUNTS = re.compile(rf"^(?=[^\n]{{0,12}}[$€£¥%.,MBKmb])(?>{AMOUNT} ?){{1,8}}$", re.MULTILINE)
_LINE = re.compile(r"\S.*\S|\S")
# A dollar sign that follows a figure opens the next.
_WORD = re.compile(r"(?:[^\s.]|\.\d)[^\s$]*(?:(?<![\d)])\$[^\s$]*)*")
_RUNNING_LINE = 100
_SHORT_PAGE = 600
_SAMPLED_LINES = 5


def words(page: Page) -> list[Word]:
    text = page.text
    has_gutter = _has_gutter(page)
    is_short = len(text) < _SHORT_PAGE
    if not (has_gutter or is_short or len(_TABULAR.findall(text)) >= 3 or len(_ONLY_AMOUNTS.findall(text)) >= 2):
        return []
    found: list[Word] = []
    for line in _LINE.finditer(text):
        if not has_gutter and len(line[0]) > _RUNNING_LINE and " the " in line[0] and not _TABULAR.search(line[0]):
            left, top, right, bottom = page.edges(line.start())
            found.append(Word(line[0], *line.span(), left, max(right, page.edges(line.end() - 1)[2]), top, bottom))
        else:
            found += _measured(page, *line.span())
    return found


def _measured(page: Page, start: int, end: int) -> Iterator[Word]:
    for word in _WORD.finditer(page.text, start, end):
        text, (first, last) = word[0], word.span()
        left, top, right, bottom = page.edges(first)
        if last - first > 1:
            _, lower, right, _ = page.edges(last - 1)
            # PDFium joins a word that ends its line with a hyphen to the first of the next line.
            if lower > (top + bottom) / 2 and (cut := text.rfind("-", 0, -1) + 1) > 0:
                yield from _measured(page, first, first + cut)
                yield from _measured(page, first + cut, last)
                continue
        yield Word(text.rstrip(".") if text.endswith("..") else text, first, last, left, max(left, right), top, bottom)


def _has_gutter(page: Page) -> bool:
    """Whether one of a few lines of prose runs on across a wide gap, as where columns are drawn line by line."""
    prose = [
        line for line in _LINE.finditer(page.text) if len(line[0]) > 50 and not line[0][-2:].strip(".")[-1:].isdigit()
    ]
    for line in prose[len(prose) // (2 * _SAMPLED_LINES) :: len(prose) // _SAMPLED_LINES + 1]:
        start, end = line.span()
        at = page.text.find(" ", start + (end - start) // 4, end)
        while 0 <= at < end - (end - start) // 4:
            _, top, right, bottom = page.edges(at - 1)
            after = at + 1
            while page.text[after] == " ":
                after += 1
            if page.edges(after)[0] - right > 0.8 * (bottom - top):
                return True
            at = page.text.find(" ", after, end)
    return False
