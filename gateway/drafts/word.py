"""A Word draft, read as it stands with its tracked changes accepted. The file's own elements are left as they are."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy

from docx.document import Document as WordFile
from docx.oxml.ns import qn
from lxml.etree import _Element, strip_elements

from gateway.drafts.manuscript import UNREAD_PICTURES, Manuscript, is_table
from gateway.sources.formats.charts import chart_grid
from gateway.sources.formats.document import Field
from gateway.sources.formats.word import (
    COPIES,
    PARAGRAPH,
    TABLE,
    TEXT,
    heading_levels,
    is_on,
    paragraph_text,
    setting,
    shown_runs,
    table_fields,
    within,
)

TEXT_BOX, CHART = qn("w:txbxContent"), qn("c:chart")
_NOTES = {qn(f"w:{kind}Reference"): kind for kind in ("footnote", "endnote")}
_DELETED = (qn("w:del"), qn("w:moveFrom"))
_CONTENTS = re.compile(r"toc \d|table of figures", re.IGNORECASE)
_LIST_STYLE = re.compile(r"list (?:bullet|number)(?: (\d))?", re.IGNORECASE)
# A short line in bold serves as a heading below all the others.
_BOLD_LEVEL, _BOLD_LENGTH = 6, 80
# A cell with more paragraphs than this holds a column of the page.
_CELL_PARAGRAPHS = 3
# Two inches, in English metric units: a picture that is both wider and taller than half of this is no logo.
_WIDE = 1_828_800


class WordDraft:
    def __init__(self, file: WordFile, notes: Sequence[_Element]) -> None:
        self.manuscript = Manuscript()
        body = deepcopy(file.element.body)
        # The file's own element for each that is read. A note stands for the run that refers to it.
        self.originals: dict[_Element, _Element] = dict(zip(body.iter(), file.element.body.iter(), strict=True))
        self._related = file.part.related_parts
        self._levels = heading_levels(file)
        self._styles = {style.style_id: style.element for style in file.styles}
        self._notes = {(note.tag, note.get(qn("w:id"))): note for part in notes for note in part}
        self._numbers = dict.fromkeys(_NOTES.values(), 0)
        self._charts: set[_Element] = set()
        self._waiting: list[tuple[str, _Element]] = []
        for part in (body, *notes):
            _accept_changes(part)
        self._read_blocks(body)
        self._read_notes()
        if _has_pictures(body) or not self._charts.issuperset(body.iter(CHART)):
            self.manuscript.notes.append(UNREAD_PICTURES)

    def _read_blocks(self, holder: _Element, where: str = "") -> None:
        for block in within(holder, PARAGRAPH, TABLE):
            if block.tag == PARAGRAPH:
                self._read_paragraph(block, where)
                self._find_notes(block)
                for chart in within(block, CHART):
                    self._read_chart(chart)
                for box in within(block, TEXT_BOX):
                    self._read_blocks(box, where or self.manuscript.under_heading("text box"))
            elif _lays_out_the_page(block):
                self._read_blocks(block, where)
            else:
                self.manuscript.table(table_fields(block))
                for paragraph in block.iter(PARAGRAPH):
                    self._find_notes(paragraph)

    def _read_paragraph(self, paragraph: _Element, where: str) -> None:
        text = paragraph_text(paragraph)
        styles = list(self._styles_of(paragraph))
        names = [name.get(qn("w:val"), "") for style in styles for name in style.findall(qn("w:name"))]
        if any(map(_CONTENTS.fullmatch, names)):
            return
        # A heading in a box or a note does not head the text that follows it.
        level = 0 if where else self._level(paragraph, styles, text)
        depth = _list_depth([paragraph, *styles], names)
        if level and text.strip():
            self._read_notes()
        if level or depth is None:
            self.manuscript.paragraph(text, level, where=where, elements=(paragraph,))
        else:
            self.manuscript.item(text, depth, where=where, elements=(paragraph,))

    def _read_chart(self, chart: _Element) -> None:
        from pptx.oxml import parse_xml

        if chart in self.originals and (part := self._related.get(chart.get(qn("r:id"), ""))):
            title, rows = chart_grid(parse_xml(part.blob))
            self.manuscript.graphic("chart", [[Field(text, element=chart) for text in row] for row in rows], title)
            self._charts.add(chart)

    def _styles_of(self, paragraph: _Element) -> Iterator[_Element]:
        """Its style, and those on which that is based."""
        seen, name = set(), setting(paragraph, "w:pPr", "w:pStyle")
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = next((base.get(qn("w:val")) for base in self._styles[name].findall(qn("w:basedOn"))), None)

    def _level(self, paragraph: _Element, styles: Sequence[_Element], text: str) -> int:
        for holder in (paragraph, *styles):
            if level := self._levels.get(holder.get(qn("w:styleId"), "")):
                return level
            if (outline := setting(holder, "w:pPr", "w:outlineLvl")) in tuple("012345"):
                return int(outline or 0) + 1
        worded = [run for run in shown_runs(paragraph) if (run.findtext(TEXT) or "").strip()]
        is_bold = all(is_on(run, "w:rPr", "w:b") for run in worded) and _list_depth([paragraph, *styles], []) is None
        return _BOLD_LEVEL if is_bold and len(text) < _BOLD_LENGTH and not text.rstrip().endswith((".", ":")) else 0

    def _find_notes(self, paragraph: _Element) -> None:
        for run in shown_runs(paragraph):
            for mark in run.iterchildren(*_NOTES):
                kind = _NOTES[str(mark.tag)]
                if (note := self._notes.pop((qn(f"w:{kind}"), mark.get(qn("w:id"))), None)) is not None:
                    self._numbers[kind] += 1
                    self.originals[note] = self.originals.get(run, run)
                    self._waiting.append((f"{kind} {self._numbers[kind]}", note))

    def _read_notes(self) -> None:
        """Notes close their section, so that they are read under its heading and break no list."""
        waiting, self._waiting = self._waiting, []
        for where, note in waiting:
            self._read_blocks(note, where)


def _accept_changes(part: _Element) -> None:
    """A paragraph whose mark was deleted runs on into the next."""
    for paragraph in list(part.iter(PARAGRAPH)):
        following = paragraph.getnext()
        marks = paragraph.iterfind(f"{qn('w:pPr')}/{qn('w:rPr')}/*")
        if following is not None and following.tag == PARAGRAPH and any(mark.tag in _DELETED for mark in marks):
            following[:0] = [child for child in paragraph if child.tag != qn("w:pPr")]
    for row in list(part.iter(qn("w:tr"))):
        if setting(row, "w:trPr", "w:del") is not None:
            row.tag = _DELETED[0]
    for run in part.iter(qn("w:r")):
        if is_on(run, "w:rPr", "w:strike") or is_on(run, "w:rPr", "w:dstrike"):
            run.tag = _DELETED[0]
    strip_elements(part, *COPIES, *_DELETED)


def _list_depth(holders: Sequence[_Element], style_names: Sequence[str]) -> int | None:
    for holder in holders:
        if (numbering := holder.find(f"{qn('w:pPr')}/{qn('w:numPr')}")) is not None:
            values = {child.tag: child.get(qn("w:val"), "") for child in numbering}
            if values.get(qn("w:numId")) == "0":
                return None
            if (level := values.get(qn("w:ilvl"), "")).isdecimal():
                return int(level)
            return next((int(named[1] or 1) - 1 for named in map(_LIST_STYLE.fullmatch, style_names) if named), 0)
    return None


def _lays_out_the_page(table: _Element) -> bool:
    if next(table.iterdescendants(TABLE), None) is not None:
        return True
    fields = table_fields(table)
    most = 1 if not is_table(fields) else _CELL_PARAGRAPHS
    cells = (field.element.iter(PARAGRAPH) for row in fields for field in row if field.text)
    return any(sum(bool(paragraph_text(each).strip()) for each in cell) > most for cell in cells)


def _has_pictures(body: _Element) -> bool:
    for extent in body.iter(qn("wp:extent")):
        drawing = extent.getparent()
        is_large = int(extent.get("cx", 0)) > _WIDE and int(extent.get("cy", 0)) > _WIDE // 2
        if is_large and drawing is not None and next(drawing.iter(TEXT_BOX, CHART), None) is None:
            return True
    return body.find(f".//{qn('w:object')}") is not None
