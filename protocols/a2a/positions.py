"""From code points of the answer to UTF-16 code units of the text as streamed, which has marks in it."""

import re
from bisect import bisect_left, bisect_right

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


class Positions:
    def __init__(self) -> None:
        self._length = 0
        self._wide: list[int] = []
        # Where each mark stands in the answer, and the length of all the marks before each.
        self._marks: list[int] = []
        self._added = [0]
        self._words: list[str] = []

    def add_text(self, text: str) -> None:
        if not text.isascii():
            self._wide += (self._length + found.start() for found in _TWO_UNITS.finditer(text))
        self._length += len(text)

    def add_mark(self, mark: str) -> None:
        if mark:
            self._marks.append(self._length)
            self._words.append(mark)
            self._added.append(self._added[-1] + len(mark))

    def with_marks(self, text: str, start: int) -> str:
        """The words of the answer from `start` on, with the marks that were put among them."""
        for index in reversed(range(bisect_right(self._marks, start), bisect_left(self._marks, start + len(text)))):
            at = self._marks[index] - start
            text = text[:at] + self._words[index] + text[at:]
        return text

    def indexes(self, start: int, end: int) -> dict[str, int]:
        """A range takes in the marks within it, and none at its edges."""
        last = end + bisect_left(self._wide, end) + self._added[bisect_left(self._marks, end)]
        first = start + bisect_left(self._wide, start) + self._added[bisect_right(self._marks, start)]
        return {"start_index": min(first, last), "end_index": last}
