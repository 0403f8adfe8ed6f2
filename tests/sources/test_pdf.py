import io
from contextlib import aclosing
from dataclasses import astuple

import pytest
from PIL import Image, ImageChops
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from gateway.domain.claim import Claim, Evidence, Verdict
from gateway.domain.errors import Unreadable
from gateway.domain.locator import OnPage
from gateway.domain.material import File, Material
from gateway.domain.source import Origin
from gateway.settings import FetchSettings
from gateway.sources import limits
from gateway.sources.fetch import Fetcher
from gateway.sources.formats import ocr
from gateway.sources.formats.pdf import jobs as pdf
from gateway.sources.reader import Reader
from tests.support.large_sources import read
from tests.support.pdfs import drawn


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


def sentence(canvas):
    """Just the figure is red, so that a picture of the page shows where its box belongs."""
    text = canvas.beginText(120, 300)
    text.textLine("Results for the year")
    text.textOut("Revenue was ")
    text.setFillColor("red")
    text.textOut("4,125.7")
    text.setFillColor("black")
    text.textLine(" million, and demand was")
    text.textLine("firm in every region.")
    canvas.drawText(text)


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 595, 842)
    canvas.drawString(300, 20, "Page 2")


def assert_fits_the_red_ink(box, image):
    red, green, _ = Image.open(io.BytesIO(image.png)).convert("RGB").split()
    ink = [edge * image.width / red.width for edge in ImageChops.subtract(red, green).getbbox()]
    margins = ink[0] - box.x0, ink[1] - box.top, box.x1 - ink[2], box.bottom - ink[3]
    assert all(-1 < margin < 4 for margin in margins), (astuple(box), ink)


def boxes(data, words):
    start = pdf.read_pages(data, 0, 1)[0].text.index(words)
    return pdf.measure(str(hash(data)), data, [OnPage(1, start, start + len(words))])[0]


@pytest.mark.parametrize("crop", [None, (60, 90, 500, 560)])
@pytest.mark.parametrize("text_rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_covers_just_the_figure_however_the_page_is_turned_and_cropped(rotation, text_rotation, crop):
    def page(canvas):
        canvas.setPageRotation(rotation)
        canvas.translate(290, 310)
        canvas.rotate(text_rotation)
        canvas.translate(-240, -290)
        sentence(canvas)

    data = drawn(page, cropBox=crop)
    [box] = boxes(data, "4,125.7")
    assert_fits_the_red_ink(box, pdf.render_page(data, 1))
    assert len(boxes(data, "Revenue was 4,125.7 million")) == 1


def test_words_that_wrap_get_a_box_on_each_line():
    first, second = boxes(drawn(sentence), "demand was\nfirm")
    assert first.top < second.top
    assert second.x0 == pytest.approx(120, abs=1)
    assert second.x1 < 145 < first.x0


def test_a_box_stays_on_its_figure_after_hyphens_and_unusual_characters():
    def page(canvas):
        for line, words in enumerate(["A well-", "known\xa0and soft\xadly spoken ﬁrm", "took €5 “net”"]):
            canvas.drawString(120, 400 - 14 * line, words)
        sentence(canvas)

    data = drawn(page)
    [box] = boxes(data, "4,125.7")
    assert_fits_the_red_ink(box, pdf.render_page(data, 1))


def test_a_box_stays_on_a_figure_within_a_scaled_form():
    def page(canvas):
        canvas.beginForm("inset")
        sentence(canvas)
        canvas.endForm()
        canvas.translate(70, 200)
        canvas.scale(0.7, 0.7)
        canvas.doForm("inset")

    data = drawn(page)
    [box] = boxes(data, "4,125.7")
    assert_fits_the_red_ink(box, pdf.render_page(data, 1))


def test_words_that_are_cropped_away_get_no_box():
    assert boxes(drawn(sentence, cropBox=(0, 0, 150, 800)), "4,125.7") == ()


async def test_a_cited_figure_is_boxed_on_its_page_and_on_that_page_cut_out():
    data = drawn(lambda canvas: canvas.drawString(72, 700, "Annual report"), sentence)
    async with aclosing(Fetcher(FetchSettings())) as fetcher, aclosing(Reader(fetcher)) as reader:
        source = await reader.read(Material("report", Origin("file", "report.pdf"), File(data, "report.pdf")))
        start = source.content.text.index("4,125.7")
        evidence = Evidence(source, source.content.locate_span(start, start + 7), "4,125.7")
        claim = await reader.measure(Claim(0, 7, "4,125.7", Verdict.SUPPORTED, (evidence,)))
        image = await reader.render_page(await reader.extract_page(source.content, 2), 1)
    locator = claim.evidence[0].locator
    [box] = locator.boxes
    assert locator.page == 2
    assert_fits_the_red_ink(box, image)


async def test_scanned_pages_are_named_and_the_others_are_read(without_ocr):
    content = (await read(drawn(sentence, scan, scan, lambda canvas: None, scan), "report.pdf")).content
    assert content.notes == (f"Pages 2-3, 5 are scanned, and {ocr.MISSING}.",)
    assert "Revenue was 4,125.7 million" in content.text


async def test_a_damaged_page_is_named_and_the_others_are_read():
    head, _, tail = drawn(sentence, sentence).rpartition(b"/Type /Page\n")
    content = (await read(head + b"/Type /Lost\n" + tail, "report.pdf")).content
    assert content.notes == ("Page 2 is damaged.",)
    assert content.text.count("4,125.7") == 1


async def test_a_file_that_only_restricts_editing_is_read():
    data = drawn(sentence, encrypt=StandardEncryption("", "owner", canModify=0))
    assert "4,125.7" in (await read(data, "report.pdf")).content.text


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: drawn(scan, scan), "its pages are scanned"),
        (lambda: drawn(sentence, encrypt="secret"), "encrypted, and needs a password"),
        (lambda: drawn(sentence)[:400], "damaged PDF"),
        (lambda: drawn(lambda canvas: None), "no text"),
    ],
)
async def test_an_unreadable_file_is_named_with_its_cause(make, cause, without_ocr):
    with pytest.raises(Unreadable, match=cause):
        await read(make(), "report.pdf")


async def test_without_the_extra_an_image_is_refused_with_how_to_get_it(without_ocr):
    with pytest.raises(Unreadable, match=r"pip install .*\[ocr\]"):
        await read(b"\x89PNG\r\n\x1a\n", "page.png")


def test_too_many_pages_are_refused_before_any_is_read(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    monkeypatch.setattr(pdf, "Page", lambda *_: pytest.fail("A page was read."))
    with pytest.raises(Unreadable, match="more than the limit of 2 pages"):
        pdf.read_pages(drawn(sentence, sentence, sentence), 0, 1)
