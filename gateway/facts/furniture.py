"""What a printed document repeats at the head and foot of its pages, and is no part of what it says."""

import re
from collections import Counter
from itertools import pairwise

from gateway.domain.content import Content

_LINE = re.compile(r"[^\n]*\S[^\n]*")
# So many lines at either end of a page may be furniture, if so many pages have them there.
_MARGIN, _FEWEST_PAGES = 3, 3
_LONGEST = 100
# All that is left of the pages in a filing's HTML.
_PAGE_TURN = re.compile(r"^(?:\d{1,3}|Table of Contents)$", re.MULTILINE | re.IGNORECASE)


def body_text(content: Content) -> str:
    """The text with blanks for its running heads, feet and page numbers, so that a sentence runs on over a page."""
    text = content.text
    if not content.pages or content.slides:
        return _PAGE_TURN.sub(lambda found: " " * len(found[0]), text)
    pages = [list(_LINE.finditer(text, start, end)) for start, end in pairwise((*content.pages, len(text)))]
    counts = Counter(shape for lines in pages for shape in {*map(_shape, lines[:_MARGIN] + lines[-_MARGIN:])})

    def is_furniture(line: re.Match[str]) -> bool:
        return len(line[0]) <= _LONGEST and counts[_shape(line)] >= _FEWEST_PAGES and not _is_sentence(line[0])

    pieces, done = [], 0
    for lines in pages:
        own = [at for at, line in enumerate(lines) if _MARGIN <= at < len(lines) - _MARGIN or not is_furniture(line)]
        if own:
            start, end = lines[own[0]].start(), lines[own[-1]].end()
            pieces += ["\n"[: start - done].ljust(start - done), text[start:end]]
            done = end
    return "".join(pieces).ljust(len(text))


def _shape(line: re.Match[str]) -> str:
    return re.sub(r"\d+", "0", line[0].strip())


def _is_sentence(line: str) -> bool:
    return re.search(r"\b[a-z]+\.\s*$", line) is not None
