import io
import re

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from gateway.domain.content import Content
from gateway.domain.locator import Box
from gateway.drafts.pdf import read_pdf
from gateway.sources.formats.pdf.content import assemble
from gateway.sources.formats.pdf.jobs import read_pages
from tests.support.drafts import where

STYLES = getSampleStyleSheet()
LONG = (
    "The company, which has been building out its yard since the spring, said that revenue in the second quarter of "
    "2025 was $412.5 million, and that the year-on-year growth of its service contracts had been faster than planned."
)


def read(*flowables):
    def margins(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, 810, "Equity research, 14 July 2025")
        canvas.drawString(72, 30, f"Page {document.page} of 2")

    file = io.BytesIO()
    story = [Paragraph(each, STYLES["BodyText"]) if isinstance(each, str) else each for each in flowables]
    SimpleDocTemplate(file).build(story, onFirstPage=margins, onLaterPages=margins)
    data = file.getvalue()
    return read_pdf(assemble([read_pages(data, 0, 1)], data, str(hash(data))))


def test_lines_are_joined_into_what_was_written():
    draft = read(
        Paragraph("Results", STYLES["Heading2"]),
        LONG,
        "Margin was 42.3<super>1</super> per cent.",
        Paragraph("Sales rose 4%", STYLES["BodyText"], bulletText="-"),
        Paragraph("Costs fell 2%", STYLES["BodyText"], bulletText="-"),
        PageBreak(),
        "Revenue: $412.5 million<br/>Margin: 42.3%",
    )
    assert draft.text == (
        f"Equity research, 14 July 2025\n\n## Results\n\n{LONG}\n\nMargin was 42.3 per cent.\n\n"
        "- Sales rose 4%\n- Costs fell 2%\n\nRevenue: $412.5 million\n\nMargin: 42.3%\n"
    )
    assert (where(draft, LONG), where(draft, "Margin: ")) == ("page 1", "page 2")


def test_a_sentence_runs_on_over_the_page():
    draft = read("Opening.", Spacer(1, 615), f"{LONG} {LONG.replace('The company', 'Its rival')}")
    assert where(draft, LONG.replace("The company", "Its rival")) == "page 1 to page 2"


def test_a_table_keeps_its_labels():
    rows = [
        ["", "2024", "2025"],
        ["Revenue", "1,440.0", "1,650.0"],
        ["Costs", "870.2", "905.5"],
        ["Tax", "37.2", "40.1"],
    ]
    draft = read(LONG, Spacer(1, 30), Table(rows, 90), Spacer(1, 30), LONG)
    assert "\n\n|  | 2024 | 2025 |\n|---|---|---|\n| Revenue | 1,440.0 | 1,650.0 |\n" in draft.text
    assert where(draft, "905.5") == "page 1, table 1, row “Costs”, column “2025”"
    assert draft.text.count("905.5") == 1


def test_a_scanned_page_is_laid_out_by_the_boxes_of_its_words():
    lines = ["Revenue in the second quarter of the year was", "$412.5 million.", "Costs fell 2%."]
    text, words = "\n".join(lines), []
    for line, top, ink in zip(lines, (100, 112, 150), (10, 12, 8), strict=True):
        at = text.index(line)
        spans = (word.span() for word in re.finditer(r"\S+", line))
        words += [(at + a, at + b, Box(72 + 5 * a, top, 72 + 5 * b, top + ink)) for a, b in spans]
    draft = read_pdf(Content("scan", text, pages=(0,), scans={1: words}))
    assert draft.text == f"{lines[0]} {lines[1]}\n\n{lines[2]}\n"
    assert where(draft, "2%") == "page 1 (read by OCR)"
