import io
import random

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from gateway.sources.formats.pdf.content import assemble
from gateway.sources.formats.pdf.jobs import read_pages

TITLE = [["Consolidated Statements of Income"], ["(In millions)"]]
YEARS = ["", "2024", "2023"]
ROWS = [
    ["Net sales", "$ 1,250.5", "$ 1,100.0"],
    ["Cost of sales", "(700.2)", "(650.1)"],
    ["Net income", "90.3", "80.4"],
]


def pdf(*pages, shuffled=False, turned=False):
    """A row is a label and right-aligned cells. A cell (x, text) is centred on x."""
    file = io.BytesIO()
    canvas = Canvas(file, (600, 600), invariant=True)
    for rows in pages:
        canvas.setFont("Helvetica", 9)
        if turned:
            canvas.transform(0, 1, -1, 0, 600, 0)
        cells = [(560 - 13 * line, column, cell) for line, row in enumerate(rows) for column, cell in enumerate(row)]
        for y, column, cell in random.Random(1).sample(cells, len(cells)) if shuffled else cells:
            if isinstance(cell, tuple):
                canvas.drawCentredString(cell[0], y, cell[1])
            elif column:
                canvas.drawRightString(250 + 80 * column, y, cell)
            else:
                canvas.drawString(30, y, cell)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def read(*pages, **how):
    data = pdf(*pages, **how)
    return assemble([read_pages(data, 0, 1)], data, "digest")


@pytest.mark.parametrize("how", [{}, {"shuffled": True}, {"turned": True}], ids=str)
def test_a_statement_keeps_its_labels_periods_and_scale_however_it_was_drawn(how):
    content = read([*TITLE, YEARS, *ROWS], **how)
    [table] = content.tables
    assert table.title == "Consolidated Statements of Income\n(In millions)"
    assert [list(row) for row in table.rows] == [YEARS, ["Net sales", "$1,250.5", "$1,100.0"], *ROWS[1:]]
    assert [content.text[slice(*row[1])] for row in table.spans[table.body :]] == ["1,250.5", "(700.2)", "90.3"]


def test_a_period_heads_the_columns_under_it():
    spans = [(350, "Three months ended"), (510, "Six months ended")]
    header = [spans, ["", *["June 30,"] * 4], ["", "2024", "2023", "2024", "2023"]]
    [table] = read([*header, *([name, "10", "11", "20", "22"] for name in ("Sales", "Costs"))]).tables
    assert table.labels[1:] == tuple(
        f"{length} months ended June 30, {year}" for length in ("Three", "Six") for year in (2024, 2023)
    )


def test_a_lone_figure_stands_in_its_own_column_and_a_figure_in_a_label_in_none():
    rows = [["Impairment", "", "12.5"], ["Receivables, net of allowances of $33", "—", "4.1"]]
    [table] = read([YEARS, *ROWS, *rows]).tables
    assert table.rows[-2:] == rows


def test_a_wrapped_label_is_whole_and_a_section_is_a_row_of_its_own():
    rows = [["Other items:"], ["Income before interest and"], ["income taxes", "5.5", "6.6"]]
    [table] = read([YEARS, *ROWS, *rows]).tables
    assert table.rows[-2:] == [["Other items:", "", ""], ["Income before interest and income taxes", "5.5", "6.6"]]


@pytest.mark.parametrize(
    ("lines", "label"),
    [
        ([["Net income from operations"], ["", "5.5", "6.6"]], "Net income from operations"),
        ([["Proceeds from sales of", "5.5", "6.6"], ["equipment"], ROWS[0]], "Proceeds from sales of equipment"),
        ([["Stock-"], ["Based Awards", "5.5", "6.6"]], "Stock-Based Awards"),
        ([["Gains, net of tax of $3 and"], ["($7)", "5.5", "6.6"]], "Gains, net of tax of $3 and ($7)"),
        (
            [["INCOME FROM CONTINUING OPERATIONS BEFORE INCOME"], ["TAXES", "5.5", "6.6"]],
            "INCOME FROM CONTINUING OPERATIONS BEFORE INCOME TAXES",
        ),
    ],
)
def test_a_label_is_whole_on_whichever_of_its_lines_the_figures_stand(lines, label):
    [table] = read([YEARS, *ROWS, *lines]).tables
    assert table.rows[4] == [label, "5.5", "6.6"]


def test_a_column_of_dashes_keeps_its_heading_from_its_neighbours():
    [table] = read([["", "Level 1", "Level 2", "Level 3"], ["Cash", "12", "—", "7"], ["Bonds", "30", "—", "9"]]).tables
    assert (table.labels[1:], table.rows[1]) == (("Level 1", "Level 2", "Level 3"), ["Cash", "12", "—", "7"])


def test_a_day_does_not_spread_to_a_column_that_has_its_own():
    [table] = read([["", "July 2,"], ["", "2023", "Dec. 31, 2022"], *ROWS]).tables
    assert table.labels[1:] == ("July 2, 2023", "Dec. 31, 2022")


def test_two_tables_on_a_page_keep_their_own_headings_and_share_a_scale():
    first, second = read([*TITLE, YEARS, *ROWS, ["Earlier years"], ["", "2022", "2021"], *ROWS]).tables
    assert (first.labels[1:], second.labels[1:]) == (("2024", "2023"), ("2022", "2021"))
    assert second.title == "(In millions)\nEarlier years"


def test_a_table_that_goes_on_overleaf_keeps_its_headings():
    content = read([*TITLE, YEARS, *ROWS], ROWS)
    first, second = content.tables
    assert (second.labels, second.title, content.page_at(second.extent.start)) == (first.labels, first.title, 2)


@pytest.mark.parametrize("page", [ROWS, [["", "Page"], ["Business", "3"], ["Risks", "14"], ["Properties", "27"]]])
def test_figures_without_headings_and_a_table_of_contents_stay_text(page):
    assert read(page).tables == ()


CELLS = st.sampled_from(
    ["", "", "2024", "1,250", "(3)", "$", "%", "—", "Year ended", "Sales and", "of 5 units", "x" * 30]
)


@hypothesis_settings(max_examples=60)
@given(st.lists(st.lists(CELLS | st.tuples(st.integers(0, 600), CELLS), max_size=5), max_size=14))
def test_any_page_gives_rectangles_whose_figures_stand_in_the_text(rows):
    content = read([["Figures"], *rows])
    for table in content.tables:
        assert {len(row) for row in table.rows} == {len(table.labels)}
        for row, spans in zip(table.rows[1:], table.spans[1:], strict=True):
            assert all(content.text[slice(*span)][:1] in cell for cell, span in zip(row, spans, strict=True) if span)
