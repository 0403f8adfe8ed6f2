"""The writer's own Word file, with a comment on each figure that needs attention, and nothing else changed."""

import io
from collections.abc import Sequence

from docx.document import Document as WordFile
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from lxml.etree import _Element

from gateway.drafts.word import WordDraft
from gateway.service.exports.anchors import Anchors
from gateway.service.exports.findings import Checked, cautions, checked_claims, writable
from gateway.sources.formats.word import PARAGRAPH, open_word
from gateway.storage.evidence_format import Saved

AUTHOR, INITIALS = "Citation Gateway", "CG"
_ID = qn("w:id")
# A comment on these sits in the body, some way from its figure.
_ELSEWHERE = ("footnote", "endnote", "text box", "chart")


def commented(saved: Saved, data: bytes) -> bytes | None:
    """None if the file no longer reads as the text that was checked, as may happen after an upgrade."""
    file, notes = open_word(data)
    draft = WordDraft(file, notes)
    text = draft.manuscript.draft().text
    if not writable(text).startswith(saved["report"]["answer"]):
        return None
    anchors = Anchors(draft, text)
    remarks = [remark for claim in checked_claims(saved) for remark in _remarks(claim)]
    if lines := cautions(saved):
        opening = draft.manuscript.parts[0]
        remarks.insert(0, (opening.start, opening.end, ["About this check:", *lines]))
    earlier = {str(each.comment_id): each.text for each in file.comments if each.author == AUTHOR} if remarks else {}
    for start, end, lines in remarks:
        first, last = anchors.runs(start, end)
        # A file that is checked again keeps the comments that it has, which others may have answered.
        marks = next(first.iterancestors(PARAGRAPH)).iter(qn("w:commentRangeStart"))
        if not any(earlier.get(mark.get(_ID, "")) == "\n".join(lines) for mark in marks):
            add_comment(file, first, last, lines)
    written = io.BytesIO()
    file.save(written)
    return written.getvalue()


def add_comment(file: WordFile, first: _Element, last: _Element, lines: Sequence[str]) -> None:
    number = str(file.comments.add_comment("\n".join(lines), AUTHOR, INITIALS).comment_id)
    reference = OxmlElement("w:r")
    reference.append(OxmlElement("w:commentReference", {_ID: number}))
    _outside_controls(first).addprevious(OxmlElement("w:commentRangeStart", {_ID: number}))
    last = _outside_controls(last)
    last.addnext(reference)
    last.addnext(OxmlElement("w:commentRangeEnd", {_ID: number}))


def _remarks(claim: Checked) -> list[tuple[int, int, list[str]]]:
    where = [f"In {claim.where}."] if claim.where.startswith(_ELSEWHERE) else []
    # Sources that disagree need attention too, though one of them bears the figure out.
    return [
        (finding.start, finding.end, [*finding.lines(), *where])
        for finding in claim.findings
        if finding.needs_attention or any(each.role == "conflict" for each in finding.citations)
    ]


def _outside_controls(run: _Element) -> _Element:
    """A field, or a content control within a paragraph, may be filled in again, so the comment goes around it."""
    outermost = run
    for ancestor in run.iterancestors():
        if ancestor.tag == PARAGRAPH:
            break
        if ancestor.tag in (qn("w:sdt"), qn("w:fldSimple"), qn("w:hyperlink")):
            outermost = ancestor
    return outermost
