"""DOCX: the body with its tables, then the footnotes. Tracked changes are read as accepted."""

import io
import re
from collections.abc import Iterator, Mapping

import docx
from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from lxml.etree import XMLSyntaxError, _Element, strip_elements

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.sources.formats.document import LINE_BREAK, Document, Field, raised

PARAGRAPH, TABLE, _ROW, _CELL, RUN, TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:r", "w:t"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): LINE_BREAK, qn("w:cr"): LINE_BREAK, qn("w:noBreakHyphen"): "-"}
# The old place of moved text, and the second copy of a text box.
COPIES = (qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_HEADING = re.compile(r"heading ([1-6])|title", re.IGNORECASE)
_MOST_COLUMNS = 63


def open_word(data: bytes) -> tuple[WordFile, list[_Element]]:
    """The file, and the parts that hold its footnotes and endnotes."""
    try:
        file = docx.Document(io.BytesIO(data))
        notes = [
            parse_xml(link.target_part.blob)
            for link in file.part.rels.values()
            if link.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
        ]
    except (KeyError, ValueError, XMLSyntaxError):
        raise Unreadable("it is a damaged Word document, or not a plain DOCX file") from None
    return file, list(notes)


def heading_levels(file: WordFile) -> dict[str, int]:
    """By the id of each style of heading."""
    return {style.style_id: int(at[1] or 1) for style in file.styles if (at := _HEADING.fullmatch(style.name or ""))}


def read_word(data: bytes, digest: str) -> Content:
    file, notes = open_word(data)
    levels = heading_levels(file)
    document = Document()
    for part in (file.element.body, *notes):
        strip_elements(part, *COPIES)
        _read_blocks(part, document, levels)
    content = document.content(digest)
    if not content.text and not content.tables and len(file.inline_shapes):
        raise Unreadable("it holds only images; save it as PDF to have them read by OCR")
    return content


def _read_blocks(holder: _Element, document: Document, levels: Mapping[str, int]) -> None:
    for block in within(holder, PARAGRAPH, TABLE):
        if block.tag == PARAGRAPH:
            document.paragraph(paragraph_text(block), levels.get(setting(block, "w:pPr", "w:pStyle") or "", 0))
            _read_blocks(block, document, levels)
        elif next(block.iterdescendants(TABLE), None) is None:
            document.table(table_fields(block))
        else:
            # A table that holds tables lays out the page.
            _read_blocks(block, document, levels)


def within(holder: _Element, *tags: str) -> Iterator[_Element]:
    """The outermost elements with these tags, through content controls, links, insertions and text boxes."""
    for child in holder:
        if child.tag in tags:
            yield child
        elif len(child) and child.tag != PARAGRAPH:
            yield from within(child, *tags)


def table_fields(table: _Element) -> list[list[Field]]:
    rows: list[list[Field]] = []
    # For each column, the row and position of the last cell that began in it.
    began: dict[int, tuple[list[Field], int]] = {}
    for line in within(table, _ROW):
        column = _count(line, "w:trPr", "w:gridBefore")
        row = [Field("")] * column
        for cell in within(line, _CELL):
            columns = _count(cell, "w:tcPr", "w:gridSpan") or 1
            if setting(cell, "w:tcPr", "w:vMerge") in ("", "continue") and column in began:
                above, at = began[column]
                above[at] = above[at]._replace(rows=above[at].rows + 1)
            else:
                began[column] = row, len(row)
                row.append(Field(" ".join(map(paragraph_text, cell.iter(PARAGRAPH))), columns, element=cell))
            column += columns
        rows.append(row)
    return rows


def shown_runs(paragraph: _Element) -> list[_Element]:
    return [run for run in within(paragraph, RUN) if not is_on(run, "w:rPr", "w:vanish")]


def paragraph_text(paragraph: _Element) -> str:
    return "".join(map(run_text, shown_runs(paragraph)))


def run_text(run: _Element) -> str:
    text = "".join((part.text or "") if part.tag == TEXT else _CHARACTERS.get(str(part.tag), "") for part in run)
    return raised(text) if setting(run, "w:rPr", "w:vertAlign") == "superscript" else text


def setting(element: _Element, group: str, name: str) -> str | None:
    """A property's value: '' if it is set without one, None if it is not set."""
    found = element.find(f"{qn(group)}/{qn(name)}")
    return None if found is None else found.get(qn("w:val"), "")


def is_on(element: _Element, group: str, name: str) -> bool:
    return setting(element, group, name) in ("", "1", "true", "on")


def _count(element: _Element, group: str, name: str) -> int:
    return min(int(setting(element, group, name) or 0), _MOST_COLUMNS)
