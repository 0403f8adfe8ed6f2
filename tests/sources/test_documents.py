import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from gateway.domain.errors import Unreadable
from gateway.domain.locator import CellAt
from gateway.sources.formats.html import read_html
from gateway.sources.formats.markdown import read_markdown
from gateway.sources.formats.word import read_word
from tests.support.files import saved
from tests.support.large_sources import read

SALES = [["Region", "Sales", ""], ["", "2024", "2023"], ["North", "412.5", "388.2"], ["", "7.5", "6.1"]]


async def test_a_word_document_gives_its_text_and_its_tables_under_their_headings():
    file = docx.Document()
    file.add_heading("Results", 2)
    file.add_paragraph("In millions")
    table = file.add_table(4, 3)
    table.cell(0, 1).merge(table.cell(0, 2))
    table.cell(2, 0).merge(table.cell(3, 0))
    for row, cells in enumerate(SALES):
        for column, text in enumerate(cells):
            table.cell(row, column).paragraphs[0].add_run(text)
    file.add_paragraph("Demand was firm.")
    content = (await read(saved(file), "report.docx")).content
    [table] = content.tables
    assert content.text == "## Results\n\nIn millions\n\nDemand was firm."
    assert (table.title, table.labels) == ("Results\nIn millions", ("Region", "Sales 2024", "Sales 2023"))
    assert table.rows[3] == ("North", "7.5", "6.1")
    assert content.locate_cell(0, 2, 1) == CellAt(0, 2, 1)


def test_word_text_is_read_as_shown_with_changes_accepted():
    file = docx.Document()
    paragraph = file.add_paragraph("Sales were ")
    for change in (
        "<w:del {}><w:r><w:delText>9</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>412</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" or so").font.hidden = True
    assert read_word(saved(file), "").text == "Sales were 412 (1)"


async def test_a_page_is_read_without_scripts_navigation_or_hidden_text():
    page = """<!doctype html><title>Quillmere</title><style>p {}</style>
        <header><a href="/">Home</a></header><nav>Menu</nav><script>let revenue = 9</script>
        <main><h2>Results</h2><p>Rev<b>enue</b> was <del>9</del> &euro;412<sup>1</sup>.<br>It rose.<!-- 9 -->
        <div style="display: none">9</div><ul><li>One<li>Two</ul></main>"""
    content = (await read(page.encode(), "page")).content
    assert content.text == "# Quillmere\n\n## Results\n\nRevenue was €412 (1). It rose.\n\nOne\n\nTwo"


def test_an_html_table_has_its_heading_caption_and_merged_cells():
    page = """<h2>Results</h2><table><caption>In millions</caption>
        <tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>2024<th>2023
        <tr><td rowspan=2>North<td>412.5<td>388.2<tr><td colspan=2>7.5</table>After."""
    content = read_html(page, "")
    [table] = content.tables
    assert (table.title, table.labels) == ("Results\nIn millions", ("Region", "Sales 2024", "Sales 2023"))
    assert table.rows[3] == ("North", "7.5", "")
    assert content.text == "## Results\n\nAfter."


def test_signs_that_a_filing_sets_in_columns_of_their_own_join_their_amounts():
    page = """<table><tr><td><td colspan=3>2024<td colspan=3>2023
        <tr><td>Net income<td>$<td>(1,234<td>)<td>$<td>987<td>
        <tr><td>Margin<td colspan=2>4.5<td>%<td><td>3.9<td>%</table>"""
    [table] = read_html(page, "").tables
    found = [(table.labels[at], cell) for row in table.rows[table.body :] for at, cell in enumerate(row) if at and cell]
    assert found == [("2024", "$(1,234)"), ("2023", "$987"), ("2024", "4.5%"), ("2023", "3.9%")]


def test_tables_that_lay_out_a_page_are_text():
    inner = "<table><tr><td>Item<td>2024<tr><td>Sales<td>5</table>"
    content = read_html(f"<table><tr><td>Intro<td>{inner}</table><table><tr><td>•<td>Demand rose.</table>", "")
    assert (content.text, len(content.tables)) == ("Intro\n\n• Demand rose.", 1)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("<div id=app></div><script>start()</script>", "until its scripts run"),
        ("<div>" * 5000 + "Sales were 5.", "nested too deeply"),
        ("<table><tr>" + "<td colspan=1000>1" * 30 + "<tr><td>1<td>2" * 1000, "20,000,000 cells"),
    ],
    ids=["scripts", "nesting", "cells"],
)
def test_an_unreadable_page_names_its_cause(page, cause):
    with pytest.raises(Unreadable, match=cause):
        read_html(page, "")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_markdown_keeps_its_text_and_cites_cells_by_their_place_in_it(end):
    text = end.join(["# Results", "", "| Item | 2024 |", "|---|--:|", "| Sales | **412.5** |", "", "Done."])
    content = read_markdown(text, "")
    span = content.locate_cell(0, 1, 1)
    assert (content.text, text[span.start : span.end]) == (text, "412.5")
    assert (content.tables[0].title, content.tables[0].labels) == ("Results", ("Item", "2024"))


@pytest.mark.parametrize(
    ("header", "rule", "tables"),
    [("| Item | 2024 | 2023 |", "|---|---|", 1), ("| 2024 | 2023 |", "|---|---|---|", 0)],
)
def test_a_pipe_table_whose_header_fits_neither_its_rule_nor_its_rows_is_left_as_text(header, rule, tables):
    assert len(read_markdown(f"{header}\n{rule}\n| Sales | 412.5 | 388.2 |\n", "").tables) == tables
