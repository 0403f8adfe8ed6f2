"""How the sentences of one document stand to those of another: the same, reworded, or without a counterpart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from gateway.domain.content import Content
from gateway.domain.locator import Span
from gateway.facts.furniture import body_text
from gateway.language.sentences import sentences
from gateway.language.spelling import stem

_WORD = re.compile(r"[^\W_]+")
# A sentence rewords another if they share so much of their pairs of words, or if it takes so much of its own from it.
_ALIKE, _TAKEN = 0.4, 0.6
# A shorter line, such as a heading, is the same as another or is nothing like it.
_FEWEST_PAIRS = 4
# A pair of words that more sentences have leads to none of them, which bounds the cost.
_COMMON = 40
_CANDIDATES = 8
_UNMISTAKABLE = 40


@dataclass(frozen=True, slots=True)
class Line:
    """A sentence, or a line that is none, such as a heading or a table's row."""

    span: Span
    letters: str

    @property
    def is_distinct(self) -> bool:
        """Whether it is too long to turn up elsewhere by chance."""
        return len(self.letters) >= _UNMISTAKABLE


class Stretch:
    """Some of a document's text, indexed so that the counterpart of another's sentence can be found in it."""

    def __init__(self, content: Content, span: Span) -> None:
        self.content = content
        text = content.derive(body_text)[span.start : span.end]
        self.lines = [
            Line(Span(span.start + start, span.start + end), key)
            for start, end in sentences(text)
            if (key := letters(text[start:end]))
        ]
        self._letters = "".join(line.letters for line in self.lines)
        self._whole = {line.letters for line in self.lines}
        self._holders: defaultdict[int, list[Line]] = defaultdict(list)
        for line in self.lines:
            for pair in self.pairs(line):
                self._holders[pair].append(line)

    def has(self, line: Line) -> bool:
        """Word for word, even if its sentences end elsewhere."""
        return line.letters in self._whole or (line.is_distinct and line.letters in self._letters)

    def nearest(self, pairs: frozenset[int]) -> tuple[float, Line] | None:
        """The line that one with these `pairs` rewords, and how alike they are, from 0 to 1."""
        holders = (self._holders.get(pair, []) for pair in pairs)
        votes = Counter(line for lines in holders if len(lines) <= _COMMON for line in lines)
        likely = sorted(votes, key=lambda line: (-votes[line], line.span.start))[:_CANDIDATES]
        return max(self._alike(pairs, likely), key=lambda each: each[0], default=None)

    def pairs(self, line: Line) -> frozenset[int]:
        return word_pairs(self.content.derive(body_text)[line.span.start : line.span.end])

    def _alike(self, pairs: frozenset[int], lines: list[Line]) -> Iterator[tuple[float, Line]]:
        for line in lines if len(pairs) >= _FEWEST_PAIRS else ():
            shared = len(pairs & (own := self.pairs(line)))
            likeness = 2 * shared / (len(pairs) + len(own))
            if likeness >= _ALIKE or shared >= _TAKEN * len(pairs):
                yield likeness, line


def word_pairs(text: str) -> frozenset[int]:
    return frozenset(map(hash, pairwise(map(stem, _WORD.findall(text)))))


def letters(text: str) -> str:
    """Without spaces, marks and capitals. Many PDFs lose one letter of "ff", so that counts as one."""
    return re.sub("f+", "f", "".join(_WORD.findall(text.casefold())))


def all_letters(content: Content) -> str:
    return letters(content.derive(body_text))
