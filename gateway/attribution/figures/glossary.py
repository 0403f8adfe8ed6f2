"""Puts an answer's words in the spelling of its tables' labels, where one is the other cut short.

"Net revenue retention" becomes NRR for a table that has NRR, and "CEO" is spelled out for one that spells it out.
"""

import re
from collections.abc import Iterable, Iterator

from gateway.attribution.figures import words
from gateway.attribution.figures.layout import Sheet
from gateway.attribution.figures.notation import without_notation

_WORD = re.compile(r"[^\W\d_]+")
_JOINERS = frozenset(("of", "to", "and", "on", "for", "the"))
_MOST_LABELS = 80
_SHARED_LETTERS, _FEWEST_LETTERS = 5, 3


class Glossary:
    def __init__(self, sheets: Iterable[Sheet]) -> None:
        self._terms: set[str] = set()
        self._acronyms: set[str] = set()
        self._spelled_out: dict[str, str] = {}
        self._by_start: dict[str, set[str]] = {}
        for sheet in sheets:
            self._terms.update(sheet.columns.index, sheet.rows.index if len(sheet.rows.lines) <= _MOST_LABELS else ())
            for label, is_measure in _labels(sheet):
                self._learn(_WORD.findall(without_notation(label).lower()), is_measure)

    def _learn(self, label: list[str], is_measure: bool) -> None:
        for initials in _initials(label) if 1 < len(label) < 6 else ():
            self._spelled_out.setdefault(initials.upper(), " ".join(label))
        for word in label if is_measure else ():
            if len(word) >= _FEWEST_LETTERS and _is_unknown(word):
                self._by_start.setdefault(word[:_FEWEST_LETTERS], set()).add(word)
                self._acronyms.update([word] if len(word) < 6 else [])

    def respell(self, text: str) -> str:
        return _WORD.sub(self._word, self._shortened(text) if self._acronyms else text)

    def _shortened(self, text: str) -> str:
        initials = "".join([word[0] for word in _WORD.findall(text)]).lower()
        for acronym in sorted(self._acronyms):
            if (at := initials.find(acronym)) < 0:
                continue
            run = list(_WORD.finditer(text))[at : at + len(acronym)]
            start, end = run[0].start(), run[-1].end()
            said = text[start:end].lower()
            is_phrase = re.fullmatch(r"[a-z -]+", said) and len(words.terms(said)) >= len(acronym) - 1
            if is_phrase and words.terms(run[0][0]) and not self._terms.issuperset(words.terms(said)):
                return self._shortened(text[:start] + acronym + text[end:])
        return text

    def _word(self, match: re.Match[str]) -> str:
        written, word = match[0], match[0].lower()
        long = self._spelled_out.get(written)
        if not long and word[:_FEWEST_LETTERS] not in self._by_start:
            return written
        alike = [
            each
            for each in self._by_start.get(word[:_FEWEST_LETTERS], ())
            if _are_akin(word, each) and not written.isupper()
        ]
        if not (long or len(alike) == 1) or words.stem(word) in self._terms or not _is_unknown(word):
            return written
        return long or alike[0]


def _labels(sheet: Sheet) -> Iterator[tuple[str, bool]]:
    """Each label, and whether it may name a measure, as against a company."""
    yield from ((line.label, True) for line in sheet.columns.lines[:_MOST_LABELS])
    for line in sheet.rows.lines if len(sheet.rows.lines) <= _MOST_LABELS else ():
        yield from ((text, not sheet.lists_entities) for text in sheet.texts(line))


def _initials(label: list[str]) -> set[str]:
    return {"".join(word[0] for word in label if word not in left_out) for left_out in ((), _JOINERS)}


def _is_unknown(word: str) -> bool:
    return not words.KNOWN.issuperset(words.terms(word))


def _are_akin(said: str, label: str) -> bool:
    """As "vol" and "volatility" are, or "occupied" and "occupancy"."""
    is_cut = label.startswith(said) or said.startswith(label)
    return is_cut or (min(len(said), len(label)) > 6 and said[:_SHARED_LETTERS] == label[:_SHARED_LETTERS])
