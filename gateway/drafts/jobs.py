"""The reading of drafts that is done in worker processes. Each library is imported when its format turns up."""

from dataclasses import replace

from gateway.domain.content import Content
from gateway.domain.draft import Draft
from gateway.domain.errors import Unreadable
from gateway.drafts.manuscript import Manuscript
from gateway.drafts.plain import read_lines
from gateway.sources.formats.decoding import decode
from gateway.sources.formats.dispatch import Format
from gateway.sources.formats.office import Kind, kind_of, unpacking


def read_file(found: Format, data: bytes) -> Draft:
    if found not in (Format.OFFICE, Format.HTML):
        return read_lines(data)
    draft = _read_office(data) if found is Format.OFFICE else _read_page(data)
    if not draft.text:
        raise Unreadable("it has no text")
    return draft


def read_pdf(content: Content) -> Draft:
    from gateway.drafts import pdf

    return pdf.read_pdf(content)


@unpacking()
def _read_office(data: bytes) -> Draft:
    match kind_of(data):
        case Kind.WORD:
            from gateway.drafts.word import WordDraft
            from gateway.sources.formats.word import open_word

            return replace(WordDraft(*open_word(data)).manuscript.draft(), word_file=data)
        case Kind.SLIDES:
            from gateway.drafts.slides import read_slides

            return read_slides(data)
        case Kind.WORKBOOK:
            raise Unreadable("it is a workbook, which can be a source but not the draft")


def _read_page(data: bytes) -> Draft:
    from gateway.sources.formats.html import walk_html

    manuscript = Manuscript()
    walk_html(decode(data), manuscript)
    return manuscript.draft()
