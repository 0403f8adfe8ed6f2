import io

import pytest
from docx.shared import Inches
from PIL import Image

from gateway.drafts.jobs import read_file
from gateway.drafts.manuscript import UNREAD_PICTURES
from gateway.sources.formats.dispatch import Format
from tests.support.drafts import where
from tests.support.word import (
    BOLD,
    CHANGE,
    add_chart,
    cell,
    deleted,
    footnote_mark,
    inserted,
    paragraph,
    run,
    table,
    text_box,
    word_file,
)

RAISED = '<w:vertAlign w:val="superscript"/>'


def read(*blocks, **options):
    return read_file(Format.OFFICE, word_file(*blocks, **options))


def test_paragraphs_are_counted_under_their_heading():
    draft = read("It was 1%.", paragraph("Margins", style="Heading2"), "", "It was 2%.", "It was 3%.")
    assert draft.text == "It was 1%.\n\n## Margins\n\nIt was 2%.\n\nIt was 3%.\n"
    assert [where(draft, each) for each in ("1%", "Margins", "3%")] == [
        "paragraph 1",
        "heading “Margins”",
        "paragraph 2 under “Margins”",
    ]


def test_a_house_style_or_a_short_line_in_bold_is_a_heading():
    def house(file):
        file.styles.add_style("House", 1).base_style = file.styles["Heading 2"]

    blocks = paragraph("Q2", style="House"), paragraph(run("Costs", BOLD)), paragraph(run("Costs fell.", BOLD))
    assert read(*blocks, change=house).text == "## Q2\n\n###### Costs\n\nCosts fell.\n"


def test_tracked_changes_are_read_as_accepted():
    gone = f"<w:rPr><w:del {CHANGE}/></w:rPr>"
    draft = read(
        paragraph("Margin was ", deleted("42.3"), inserted("43.2"), "%", run(" (old: 9%)", "<w:strike/>"), "."),
        paragraph("Revenue was ", f"<w:moveFrom {CHANGE}>{run('$1 million')}</w:moveFrom>", properties=gone),
        paragraph(f"<w:moveTo {CHANGE}>{run('$2 million')}</w:moveTo>", run(" or 7", "<w:vanish/>"), "."),
        table(["", "2025"], ["Sales", "5.0"], [f"<w:trPr><w:del {CHANGE}/></w:trPr>", "Costs", "4.0"], ["Tax", "1.0"]),
    )
    assert draft.text == (
        "Margin was 43.2%.\n\nRevenue was $2 million.\n\n|  | 2025 |\n|---|---|\n| Sales | 5.0 |\n| Tax | 1.0 |\n"
    )


def test_lists_keep_their_depth_and_a_dash_before_a_figure_stays_its_sign():
    deep = '<w:numPr><w:ilvl w:val="5"/><w:numId w:val="1"/></w:numPr>'
    draft = read(
        "In Q2:",
        paragraph("Europe", style="ListNumber"),
        paragraph("Sales rose 4%.", style="ListBullet2"),
        paragraph("Deep.", properties=deep),
        "•\tTyped.",
        "- 5% in Asia.",
    )
    assert draft.text == "In Q2:\n\n- Europe\n  - Sales rose 4%.\n    - Deep.\n- Typed.\n\n\\- 5% in Asia.\n"


def test_notes_close_their_section_and_boxes_are_read_once():
    draft = read(
        paragraph("2024", style="Heading1"),
        paragraph("Sales were $412.5", run("1", RAISED), " on 90 m", run("2", RAISED), ".", footnote_mark(2)),
        paragraph(text_box(paragraph("At a glance", style="Heading1"), paragraph("Debt was $3 million."))),
        paragraph("2025", style="Heading1"),
        footnotes=["Never referred to: 1%.", "Of which 20% were exports."],
    )
    assert draft.text == (
        "# 2024\n\nSales were $412.5 on 90 m².\n\nAt a glance\n\nDebt was $3 million.\n\n"
        "Of which 20% were exports.\n\n# 2025\n"
    )
    assert (where(draft, "$3"), where(draft, "20%")) == ("text box under “2024”", "footnote 1")


def test_a_table_of_contents_is_passed_over():
    contents = paragraph("Margins", "<w:r><w:tab/></w:r>", "14", style="toc1")
    assert read(contents, "Text.", change=lambda file: file.styles.add_style("toc 1", 1)).text == "Text.\n"


def test_merged_headers_label_every_column_that_they_span():
    draft = read(
        table(
            [cell("Segment results", span=4)],
            [cell("Segment", merge="restart"), cell("Line", merge="restart"), cell("2025", span=2)],
            [cell(merge="continue"), cell(merge="continue"), "Q1", "Q2"],
            [cell("Ferries", merge="restart"), "Sales", "388.2", "412.5"],
            [cell(merge="continue"), "Costs", "(58.3)", "(66.9)"],
        )
    )
    assert draft.text == (
        "Segment results\n\n| Segment | Line | 2025 Q1 | 2025 Q2 |\n|---|---|---|---|\n"
        "| Ferries | Sales | 388.2 | 412.5 |\n| Ferries | Costs | (58.3) | (66.9) |\n"
    )
    assert where(draft, "(66.9)") == "table 1, row 5, column “2025 Q2”"


@pytest.mark.parametrize(
    "rows",
    [
        [["Revenue", "$412.5 million"], ["Margin", "42.3%"]],
        [["$412.5 million", "42.3%"], ["Revenue", "Margin"]],
    ],
)
def test_no_amount_becomes_a_header_where_it_would_go_unchecked(rows):
    assert read(table(*rows)).text == "|  |  |\n|---|---|\n| Revenue | $412.5 million |\n| Margin | 42.3% |\n"


def test_a_table_that_lays_out_the_page_is_read_as_its_paragraphs():
    sidebar = cell(table(["", "2025"], ["EPS", "1.20"]), "")
    draft = read(table([cell(paragraph("Results", style="Heading1"), "Sales rose 4%."), sidebar]))
    assert draft.text == "# Results\n\nSales rose 4%.\n\n|  | 2025 |\n|---|---|\n| EPS | 1.20 |\n"


def test_a_charts_data_is_read_as_a_table():
    draft = read(change=lambda file: add_chart(file, "Revenue", {"Q1 2025": 388.2, "Q2 2025": 412.5}))
    assert (draft.text, draft.notes) == ("|  | Revenue |\n|---|---|\n| Q1 2025 | 388.2 |\n| Q2 2025 | 412.5 |\n", ())
    assert where(draft, "412.5") == "chart 1, row “Q2 2025”, column “Revenue”"


@pytest.mark.parametrize(("inches", "notes"), [(0.8, ()), (4, (UNREAD_PICTURES,))])
def test_the_writer_is_told_of_a_picture_but_not_of_a_logo(inches, notes):
    picture = io.BytesIO()
    Image.new("RGB", (4, 3)).save(picture, "PNG")
    assert read("Text.", change=lambda file: file.add_picture(picture, Inches(inches))).notes == notes
