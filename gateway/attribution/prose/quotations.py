"""Quotations, which must stand in a source word for word. Letter case, punctuation and line breaks may differ."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from gateway.attribution.prose.passages import Passages, cell_evidence, span_evidence, worded_cells
from gateway.attribution.prose.terms import UNSPACED, terms
from gateway.domain.claim import Evidence
from gateway.domain.content import Content
from gateway.domain.source import Source

_QUOTED = re.compile(
    r"(?<![\w\"])\"([^\s\"][^\"]*)\"|[“„]([^“”]+)[”“]|«([^«»]+)»|「([^「」]+)」|(?<![\w'’])['‘]((?:[^'‘’]|['’](?=\w))+)['’](?!\w)"
)
_SPEECH = re.compile(r"\b(?:said|says|called|calls|described|describes|wrote|stated|states|termed)\b[^\"“]{0,40}\Z")
# What a writer leaves out or puts in.
_OMISSION = re.compile(r"\.\.\.|…|\. \. \.|\[[^\]]*\]")
_TOKEN = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]+")
# Fewer words than this in quotation marks, or Words in Capitals, are a name or a title, unless someone spoke them.
_SHORTEST = 3
_ORDINARY_WORD = re.compile(r"\b(?!(?:from|with|into|over)\b)[a-z]{4}|[^\0-\u024f\W]")
_LONGEST_OMISSION = 1000
_MOST_TRIES = 50
_LONG_CELL = 300


def quotations(text: str) -> Iterator[str]:
    for found in _QUOTED.finditer(text):
        words = found[found.lastindex or 0].strip()
        count = len(_TOKEN.findall(words))
        is_name = count < _SHORTEST or not _ORDINARY_WORD.search(words)
        if count and (not is_name or _SPEECH.search(text, max(found.start() - 60, 0), found.start())):
            yield words


def masked(text: str) -> str:
    """`text` with blanks for its quotations, so that all else keeps its place."""
    for words in quotations(text):
        text = text.replace(words, "\0" * len(words))
    return text


def unquoted(text: str) -> str:
    return _QUOTED.sub(" ", text)


class Wording:
    """A text's words run together, so that one search finds them however they were spaced or hyphenated."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = array("q")
        words = []
        for token in _TOKEN.finditer(text):
            self._starts.append(token.start())
            words.append(_fold(token[0]))
        self._joined = "".join(words)
        self._edges = array("q", accumulate(map(len, words), initial=0))

    def find(self, quotation: str, near: int = 0) -> tuple[int, int] | None:
        """Where `quotation` stands, from `near` on if it does there, with its parts in order and close together."""
        parts = [part for piece in _OMISSION.split(quotation) if (part := "".join(map(_fold, _TOKEN.findall(piece))))]
        for origin in dict.fromkeys((self._edges[bisect_left(self._starts, near)], 0)) if parts else ():
            for first, last in self._places(parts[0], origin, len(self._joined)):
                if (end := self._rest(parts[1:], last)) is not None:
                    word = _TOKEN.match(self._text, self._starts[end - 1])
                    assert word
                    return self._starts[first], word.end()
        return None

    def _rest(self, parts: Sequence[str], word: int) -> int | None:
        for part in parts:
            at = self._edges[word]
            if not (place := next(self._places(part, at, at + _LONGEST_OMISSION + len(part)), None)):
                return None
            word = place[1]
        return word

    def _places(self, part: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The ranges of whole words that spell `part`."""
        for _ in range(_MOST_TRIES):
            if (at := self._joined.find(part, start, end)) < 0:
                return
            first, last = bisect_left(self._edges, at), bisect_left(self._edges, at + len(part))
            if (self._edges[first], self._edges[last]) == (at, at + len(part)):
                yield first, last
            start = at + 1


def wording(content: Content) -> Wording:
    return Wording(content.text)


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


def places(quotation: str, sources: Sequence[Source]) -> Iterator[list[Evidence]]:
    """Where the sources have `quotation`, the likeliest first. Empty where it only names a source or a column."""
    is_found = False
    for source in sources:
        content = source.content
        passages = content.derive(Passages)
        likely = [passages.all[index] for index in passages.search(terms(quotation), 5)]
        starts = [passage.start for passage in likely if passage.table is None] or [0]
        for span in filter(None, (content.derive(wording).find(quotation, near) for near in starts)):
            is_found = True
            yield list(span_evidence(source, *span))
        for passage in likely:
            for column, cell in (
                worded_cells(content.tables[passage.table], passage.start) if passage.table is not None else ()
            ):
                if within := Wording(cell).find(quotation):
                    is_found = True
                    whole = cell_evidence(source, passage, column)
                    yield [whole if len(cell) < _LONG_CELL else replace(whole, quote=cell[slice(*within)])]
    if not is_found and any(Wording(labels(source)).find(quotation) for source in sources):
        yield []


def labels(source: Source) -> str:
    """What a source and its tables and columns are called."""
    origin, tables = source.origin, source.content.tables
    names = (f"{table.title} {table.sheet or ''} {' '.join(table.labels)}" for table in tables if table.extent is None)
    return " ".join((origin.name, origin.filename or "", origin.description, *map(str, origin.params.values()), *names))
