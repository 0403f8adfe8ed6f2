"""The work on PDFs that is done in worker processes: reading pages, measuring boxes, cutting out and drawing a page."""

import io
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from gateway.domain.errors import Unreadable
from gateway.domain.locator import Box, OnPage
from gateway.sources import limits
from gateway.sources.formats.pdf.content import PageImage, PageText
from gateway.sources.formats.pdf.layout import Layout
from gateway.sources.formats.pdf.page import Page
from gateway.sources.formats.pdf.words import words

_PIXELS_A_POINT = 2
_LONGEST_SIDE = 2400
_OPEN_DOCUMENTS = 4
# A scan often carries a line of real text, such as a stamp or a page number.
_SCAN_CHARACTERS = 25

_documents: OrderedDict[str, pypdfium2.PdfDocument] = OrderedDict()


def read_pages(data: bytes, share: int, shares: int) -> list[PageText]:
    """Every `shares`-th page, from the one at index `share`."""
    with closing(_open(data)) as document:
        limits.check_count(len(document), limits.PAGES, "pages")
        pages, characters = [], 0
        for index in range(share, len(document), shares):
            pages.append(_read_page(document, index))
            characters += len(pages[-1].text)
            limits.check_count(characters, limits.CHARACTERS, "characters")
        return pages


def measure(digest: str, data: bytes | None, spans: Sequence[OnPage]) -> list[tuple[Box, ...]] | None:
    """The boxes of spans that count from the start of their page; None if the file is not open here and not given."""
    if digest not in _documents:
        if data is None:
            return None
        _documents[digest] = _open(data)
        if len(_documents) > _OPEN_DOCUMENTS:
            _documents.popitem(last=False)[1].close()
    _documents.move_to_end(digest)
    boxes: dict[OnPage, tuple[Box, ...]] = {}
    for number in {span.page for span in spans}:
        with closing(Page(_documents[digest], number - 1)) as page:
            layout = Layout(page.text, words(page))
            boxes |= {span: page.boxes(layout.drawn(span.start, span.end)) for span in spans if span.page == number}
    return [boxes[span] for span in spans]


def extract_page(data: bytes, number: int) -> bytes:
    with closing(_open(data)) as document, closing(pypdfium2.PdfDocument.new()) as single:
        single.import_pages(document, [number - 1])
        saved = io.BytesIO()
        single.save(saved)
        return saved.getvalue()


def render_page(data: bytes, number: int) -> PageImage:
    with closing(_open(data)) as document:
        page = document[number - 1]
        width, height = page.get_size()
        png = io.BytesIO()
        page.render(scale=min(_PIXELS_A_POINT, _LONGEST_SIDE / max(width, height))).to_pil().save(png, "PNG")
        return PageImage(png.getvalue(), width, height)


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("it is encrypted, and needs a password") from None
        raise Unreadable("it is a damaged PDF") from None


def _read_page(document: pypdfium2.PdfDocument, index: int) -> PageText:
    try:
        page = Page(document, index)
    except pypdfium2.PdfiumError:
        return PageText("", fault="damaged")
    with closing(page):
        if len(page.text.strip()) < _SCAN_CHARACTERS and page.has_picture():
            return PageText(page.text, fault="scanned")
        layout = Layout(page.text, words(page))
        return PageText(layout.text, layout.tables())
