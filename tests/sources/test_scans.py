"""Scans and images, read by the real engine."""

import io
from dataclasses import astuple

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from gateway.domain.claim import Evidence
from gateway.domain.errors import Unreadable
from gateway.domain.events import Step
from gateway.domain.material import File, Material
from gateway.domain.question import Question
from gateway.domain.report import evidence_json
from gateway.domain.source import Origin
from gateway.rendering import place
from gateway.sources import limits
from gateway.sources.formats.pdf.jobs import render_page
from tests.support.large_sources import read
from tests.support.pdfs import drawn

ROWS = [["Net sales", "1,250.5", "1,100.0"], ["Cost of sales", "(700.2)", "(650.1)"], ["Net income", "90.3", "80.4"]]
SIZE = (600, 200)


def statement(canvas):
    canvas.setFont("Helvetica", 10)
    canvas.drawString(40, 170, "Statement of income (in millions)")
    for line, (label, *cells) in enumerate([["", "2025", "2024"], *ROWS]):
        canvas.drawString(40, 145 - 15 * line, label)
        for column, cell in enumerate(cells):
            canvas.drawRightString(450 + 90 * column, 145 - 15 * line, cell)


def picture(degrees=0):
    page = Image.open(io.BytesIO(render_page(drawn(statement, pagesize=SIZE), 1).png))
    return page.rotate(degrees, Image.Resampling.BICUBIC, expand=degrees % 90 == 0, fillcolor="white")


def scan(image):
    def page(canvas):
        canvas.setPageSize((image.width / 2, image.height / 2))
        canvas.drawImage(ImageReader(image), 0, 0, image.width / 2, image.height / 2)

    return page


@pytest.mark.parametrize(("degrees", "middle"), [(1.2, (433, 64)), (90, (66, 167))])
async def test_a_scanned_statement_is_a_table_with_boxes_even_askew_or_on_its_side(degrees, middle):
    source = await read(drawn(scan(picture(degrees))), "scan.pdf")
    [table] = source.content.tables
    assert (table.title, table.labels[1:], table.rows[1:]) == (
        "Statement of income (in millions)",
        ("2025", "2024"),
        ROWS,
    )
    evidence = Evidence(source, source.content.locate_cell(0, 1, 1), "1,250.5")
    [(x0, top, x1, bottom)] = map(astuple, evidence.locator.boxes)
    assert ((x0 + x1) / 2, (top + bottom) / 2) == pytest.approx(middle, abs=4)
    assert (place(evidence), evidence_json(evidence)["ocr"]) == ("page 1 (read by OCR)", True)


async def test_a_photo_is_turned_as_its_camera_says_and_read_as_a_page():
    file, tags = io.BytesIO(), Image.Exif()
    tags[0x0112] = 6
    picture(90).save(file, "JPEG", exif=tags)
    content = (await read(file.getvalue(), "photo.jpg")).content
    assert content.tables[0].rows[1:] == ROWS
    assert render_page(content.pdf, 1).width == pytest.approx(792)


async def test_progress_is_told_and_pages_past_the_limit_are_named(answer, monkeypatch):
    monkeypatch.setattr(limits, "SCANNED_PAGES", 2)
    data = drawn(scan(picture()), scan(Image.new("L", (400, 100), 200)), scan(picture()))
    material = Material("scan", Origin("file", "scan.pdf"), File(data, "scan.pdf"))
    steps = [
        each.message
        for each in await answer(Question("What were net sales?", materials=(material,)))
        if isinstance(each, Step)
    ]
    assert steps[1:7] == [
        *(f"Reading scan.pdf by OCR: {done} of 2 pages" for done in range(3)),
        "scan.pdf: Page 1 is read by OCR, which can mistake a digit.",
        "scan.pdf: Page 2 is scanned, and OCR found no legible text.",
        "scan.pdf: Page 3 is scanned, and only the first 2 scanned pages of a file are read.",
    ]


async def test_an_image_that_is_cut_short_is_refused():
    file = io.BytesIO()
    picture().save(file, "PNG")
    with pytest.raises(Unreadable, match="damaged image"):
        await read(file.getvalue()[:2000], "page.png")
