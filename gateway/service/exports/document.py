"""A new Word document: the checked text, a numbered source note for each claim, and a comment on each problem."""

import io
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

import docx
from docx.document import Document as WordFile
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph
from docx.text.run import Run as WordRun
from lxml.etree import _Element

from gateway.rendering import CLOSING_TITLE, DOUBT_WORD, shorten
from gateway.service.exports.comments import AUTHOR, add_comment
from gateway.service.exports.findings import Checked, cautions, checked_claims
from gateway.service.exports.layout import Grid, Paragraph, Run, lay_out, words
from gateway.service.exports.provenance import SOURCE_NOTES_TITLE, SOURCES_TITLE, described, origin_of
from gateway.sources.formats.notation import is_figure
from gateway.storage.evidence_format import Saved

_INDENT = Inches(0.3)
_SMALL = Pt(9)
_GREY = RGBColor(0x55, 0x55, 0x55)


def noted(saved: Saved) -> bytes:
    file, claims = _blank(saved), checked_claims(saved)
    if saved["question"]:
        file.add_heading(saved["question"], 1)
    _small(file, origin_of(saved))
    problems = sum(finding.needs_attention for claim in claims for finding in claim.findings)
    warning = [f"To check before you rely on this: {problems} highlighted below."] if problems else []
    for caution in (*cautions(saved), *warning):
        file.add_paragraph().add_run(caution).bold = True
    for block in lay_out(saved["report"]["answer"], claims):
        if isinstance(block, Grid):
            _add_table(file, block)
        else:
            _add_paragraph(file, block)
    _add_notes(file, claims)
    if saved["sources"]:
        file.add_heading(SOURCES_TITLE, 2)
    for source in saved["sources"]:
        _small(file, described(source))
    written = io.BytesIO()
    file.save(written)
    return written.getvalue()


def _blank(saved: Saved) -> WordFile:
    file = docx.Document()
    file.styles["Normal"].font.name = "Calibri"
    for section in file.sections:
        section.left_margin = section.right_margin = Inches(1)
    about = file.core_properties
    about.author = about.last_modified_by = AUTHOR
    about.title, about.comments = shorten(saved["question"], 200), ""
    about.created = about.modified = datetime.fromisoformat(saved["created_at"])
    return file


def _add_paragraph(file: WordFile, block: Paragraph) -> None:
    style = {"heading": f"Heading {block.level}", "quote": "Quote"}.get(block.kind)
    if block.marker == "•" and block.level <= 3:
        paragraph = file.add_paragraph(style=f"List Bullet {block.level}".removesuffix(" 1"))
    elif block.kind != "heading" and block.level:
        # Word's own numbers would run on from one list to the next.
        paragraph = _hanging(file, block.marker, block.level)
    else:
        paragraph = file.add_paragraph(style=style)
    _add_runs(file, paragraph, block.runs)


def _add_table(file: WordFile, grid: Grid) -> None:
    has_header = any(grid.rows[0])
    table = file.add_table(0, len(grid.rows[0]), "Table Grid")
    figures = [any(is_figure(words(cell)) for cell in column[1:]) for column in zip(*grid.rows, strict=True)]
    for index, cells in enumerate(grid.rows if has_header else grid.rows[1:]):
        row = table.add_row()
        for cell, runs, holds_figures in zip(row.cells, cells, figures, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if holds_figures else None
            _add_runs(file, paragraph, runs, bold=has_header and not index)
        if has_header and not index:
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
    file.add_paragraph().paragraph_format.space_after = Pt(0)


def _add_runs(file: WordFile, paragraph: WordParagraph, runs: Sequence[Run], *, bold: bool = False) -> None:
    for finding, group in groupby(runs, key=lambda run: run.finding):
        added = [_add_run(paragraph, run, bold) for run in group]
        if finding and finding.needs_attention:
            for each in added:
                each.font.highlight_color = (
                    WD_COLOR_INDEX.GRAY_25 if finding.verdict == DOUBT_WORD else WD_COLOR_INDEX.YELLOW
                )
            add_comment(file, added[0].element, added[-1].element, finding.lines())


def _add_run(paragraph: WordParagraph, run: Run, bold: bool) -> WordRun:
    if run.is_note:
        # In brackets, so that it never reads as one more digit of the figure before it.
        added = paragraph.add_run(f"[{run.text}]")
        added.font.superscript = True
        link = OxmlElement("w:hyperlink", {qn("w:anchor"): f"note_{run.text}"})
        _element(paragraph).append(link)
        link.append(added.element)
        return added
    added = paragraph.add_run(run.text)
    added.bold = bold or "strong" in run.styles or None
    added.italic = "em" in run.styles or None
    added.font.strike = "s" in run.styles or None
    added.font.name = "Consolas" if "code" in run.styles else None
    return added


def _add_notes(file: WordFile, claims: Sequence[Checked]) -> None:
    problems = [
        (number, each) for number, claim in enumerate(claims, 1) for each in claim.findings if each.needs_attention
    ]
    if problems:
        file.add_heading(CLOSING_TITLE, 2)
    for number, finding in problems:
        file.add_paragraph(f"{finding.lines()[0]} See note {number}.", "List Bullet")
    if claims:
        file.add_heading(SOURCE_NOTES_TITLE, 2)
    for number, claim in enumerate(claims, 1):
        paragraph = _hanging(file, f"[{number}]", 1.5)
        paragraph.add_run("\n".join([*claim.lines(), *([f"In the draft: {claim.where}."] if claim.where else [])]))
        paragraph.paragraph_format.space_after = Pt(4)
        for run in paragraph.runs:
            run.font.size = _SMALL
        name = {qn("w:id"): str(number), qn("w:name"): f"note_{number}"}
        _element(paragraph).insert(1, OxmlElement("w:bookmarkStart", name))
        _element(paragraph).append(OxmlElement("w:bookmarkEnd", {qn("w:id"): str(number)}))


def _hanging(file: WordFile, marker: str, depth: float) -> WordParagraph:
    paragraph = file.add_paragraph(f"{marker}\t" if marker else "")
    paragraph.paragraph_format.left_indent = round(_INDENT * depth)
    paragraph.paragraph_format.first_line_indent = -round(_INDENT * min(depth, 1 + depth % 1)) if marker else None
    return paragraph


def _element(paragraph: WordParagraph) -> _Element:
    """For what the library has no call for."""
    return paragraph._p


def _small(file: WordFile, text: str) -> None:
    font = file.add_paragraph().add_run(text).font
    font.size, font.color.rgb = _SMALL, _GREY
