"""The runs of a Word file that hold a stretch of its draft's text.

The draft has its file's letters and digits in their order, whatever became of the spaces and signs between them. So
a stretch is found by counting those, and then widened to the signs at its edges.
"""

from bisect import bisect_right
from copy import deepcopy
from typing import NamedTuple

from docx.oxml.ns import qn
from lxml.etree import _Element

from gateway.drafts.escaping import POWERS
from gateway.drafts.manuscript import Part
from gateway.drafts.word import CHART, TEXT_BOX, WordDraft
from gateway.sources.formats.document import RAISED
from gateway.sources.formats.word import PARAGRAPH, RUN, TEXT, run_text, shown_runs

_PROPERTIES = qn("w:rPr")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_NOTES = (qn("w:footnote"), qn("w:endnote"))


class _Character(NamedTuple):
    value: str
    # The element that held it when the file was read, and its offset there.
    holder: _Element
    offset: int


class Anchors:
    def __init__(self, draft: WordDraft, text: str) -> None:
        self._originals = draft.originals
        self._parts = draft.manuscript.parts
        self._text = text
        # For each element of text that has been cut: its pieces, with the offsets at which they start.
        self._pieces: dict[_Element, list[tuple[int, _Element]]] = {}

    def runs(self, start: int, end: int) -> tuple[_Element, _Element]:
        """The first and the last run of the stretch. Runs are cut to fit, and both halves keep their formatting."""
        part = self._parts[max(bisect_right(self._parts, start, key=lambda part: part.start) - 1, 0)]
        if (stand_in := self._stand_in(part.elements[0])) is not None:
            return stand_in, stand_in
        first, last = self._ends(part, start, min(end, part.end))
        if (stand_in := self._stand_in(first.holder)) is not None:
            return stand_in, stand_in
        opening = self._cut(self._originals[first.holder], first.offset)
        self._cut(self._originals[last.holder], last.offset + 1)
        closing = self._piece(self._originals[last.holder], last.offset)[1]
        _split_run(opening)
        if (following := closing.getnext()) is not None:
            _split_run(following)
        return _parent(opening), _parent(closing)

    def _ends(self, part: Part, start: int, end: int) -> tuple[_Character, _Character]:
        paragraphs = (paragraph for element in part.elements for paragraph in element.iter(PARAGRAPH))
        if part.elements[0].tag == PARAGRAPH:
            paragraphs = (element for element in part.elements)
        runs = (run for paragraph in paragraphs for run in shown_runs(paragraph) if RAISED not in run_text(run))
        holders = (holder for run in runs for holder in run.findall(TEXT))
        characters = [_Character(value, each, at) for each in holders for at, value in enumerate(each.text or "")]
        letters = [at for at, character in enumerate(characters) if _counts(character.value)]
        stretch = self._text[start:end].replace("\\", "")
        skipped = sum(map(_counts, self._text[part.start : start]))
        own = [at for at, value in enumerate(stretch) if _counts(value)]
        found = letters[skipped : skipped + len(own)]
        if not own or [characters[at].value for at in found] != [stretch[at] for at in own]:
            return characters[0], characters[-1]
        first, last = found[0], found[-1]
        for sign in reversed(stretch[: own[0]]):
            first -= first > 0 and _alike(characters[first - 1].value, sign)
        for sign in stretch[own[-1] + 1 :]:
            last += last + 1 < len(characters) and _alike(characters[last + 1].value, sign)
        return characters[first], characters[last]

    def _stand_in(self, holder: _Element) -> _Element | None:
        """A note, a text box or a chart may not show a comment, so its mark or its anchor in the body takes it."""
        if (note := next(holder.iterancestors(*_NOTES), None)) is not None:
            return self._originals[note]
        if holder.tag == CHART or next(holder.iterancestors(TEXT_BOX), None) is not None:
            return self._originals[list(holder.iterancestors(RUN))[-1]]
        return None

    def _piece(self, holder: _Element, offset: int) -> tuple[int, _Element]:
        pieces = self._pieces.setdefault(holder, [(0, holder)])
        return pieces[bisect_right(pieces, offset, key=lambda piece: piece[0]) - 1]

    def _cut(self, holder: _Element, offset: int) -> _Element:
        """The piece that starts at `offset`, or the last if the text ends there."""
        start, piece = self._piece(holder, offset)
        text = piece.text or ""
        if not 0 < offset - start < len(text):
            return piece
        piece.set(_SPACE, "preserve")
        rest = deepcopy(piece)
        piece.text, rest.text = text[: offset - start], text[offset - start :]
        piece.addnext(rest)
        self._pieces[holder] = sorted([*self._pieces[holder], (offset, rest)], key=lambda each: each[0])
        return rest


def _split_run(child: _Element) -> None:
    """Makes `child` the first of a run's content."""
    run = _parent(child)
    if any(before.tag != _PROPERTIES for before in child.itersiblings(preceding=True)):
        rest = run.makeelement(RUN, run.attrib)
        rest.extend([*map(deepcopy, run.findall(_PROPERTIES)), child, *child.itersiblings()])
        run.addnext(rest)


def _parent(element: _Element) -> _Element:
    return next(element.iterancestors())


def _counts(character: str) -> bool:
    return character.isalnum() and character not in POWERS.values()


def _alike(written: str, read: str) -> bool:
    return written == read or (written.isspace() and read.isspace())
