import io
from datetime import date

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from gateway.domain.claim import Evidence
from gateway.domain.errors import Unreadable
from gateway.domain.report import evidence_json
from gateway.rendering import place
from gateway.sources.formats.html import read_html
from gateway.sources.formats.markdown import read_markdown
from gateway.sources.formats.office import read_office
from gateway.storage.evidence_excerpts import exhibit
from tests.support.files import saved
from tests.support.large_sources import read
from tests.support.slides import TILES, deck, slide, text_box


def body(table):
    return [tuple(row) for row in table.rows[table.body :]]


def test_tiles_tables_and_charts_are_tables_on_their_slides():
    content = read_office(deck(), "")
    tiles, segments, chart = content.tables
    assert (tiles.title, body(tiles)) == ("Q3 2025 highlights", TILES)
    assert (segments.title, segments.labels) == ("Segments\n$ in millions", ("", "Revenue 2025", "Revenue 2024"))
    assert (chart.title, chart.labels) == ("Trends\nMargins", ("", "Gross margin", "Operating margin"))
    assert body(chart) == [("FY2024", "61.2%", ""), ("FY2025", "64.5%", "18.7%")]
    assert [content.page_at(table.extent.start) for table in content.tables] == [1, 3, 4]
    for table in content.tables:
        written = [[content.text[slice(*span)] if span else "" for span in row] for row in table.spans]
        assert written == [list(row) for row in table.rows]


async def test_a_citation_names_the_slide_and_asks_for_no_picture():
    source = await read(deck(), "deck.pptx")
    start = source.content.text.index("Backlog was")
    note = Evidence(source, source.content.locate_span(start, start + 11), "Backlog was")
    cell = Evidence(source, source.content.locate_cell(1, 2, 1), "412.5", row_label="Cloud")
    assert (place(note), place(cell), evidence_json(cell)["slide"]) == ("slide 1", "slide 3, Cloud", 3)
    assert exhibit(0, [note, cell])["pages"] == []


@pytest.mark.parametrize("pattern", ["{label}\n{figure}", "{figure}\n{label}", "{figure}\v{label}"])
@pytest.mark.parametrize("stacked", [False, True])
def test_a_tile_in_one_box_of_a_group_is_read(pattern, stacked):
    file = pptx.Presentation()
    group = slide(file, "Highlights").shapes.add_group_shape()
    for at, (label, figure) in enumerate(TILES):
        corner = (30, 150 + 70 * at) if stacked else (30 + 220 * at, 150)
        text_box(group.shapes, pattern.format(label=label, figure=figure), *corner, 60)
    group.left, group.width = 0, group.width // 2
    assert [body(table) for table in read_office(saved(file), "").tables] == [TILES]


def test_a_chart_gives_its_dates_and_its_levels_of_categories():
    file, dated, nested = pptx.Presentation(), CategoryChartData(), CategoryChartData()
    dated.categories = [date(2025, 3, 31), date(2025, 6, 30)]
    year = nested.add_category("2025")
    for quarter in ("Q1", "Q2"):
        year.add_sub_category(quarter)
    for data in (dated, nested):
        data.add_series("Sales", [10, 12.5])
        slide(file, "Sales").shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 100, 100, data)
    assert [body(table)[1] for table in read_office(saved(file), "").tables] == [
        ("2025-06-30", "12.5"),
        ("2025 Q2", "12.5"),
    ]


def test_a_hidden_slide_is_named():
    file = pptx.Presentation(io.BytesIO(deck()))
    file.slides[2].element.set("show", "0")
    assert read_office(saved(file), "").notes == ("Slide 3 is hidden, and was read too.",)


def test_a_deck_without_text_is_refused():
    with pytest.raises(Unreadable, match="slides have no text"):
        read_office(saved(pptx.Presentation()), "")


@pytest.mark.parametrize("pattern", ["<b>{figure}</b><span>{label}</span>", "<dt>{label}</dt> <dd>{figure}</dd>"])
def test_the_tiles_of_a_web_page_are_a_table(pattern):
    boxes = "".join(f"<div>{pattern.format(label=label, figure=figure)}</div>" for label, figure in TILES)
    content = read_html(f"<h2>Q3 2025</h2><section>{boxes}</section><p>Demand was firm.", "")
    assert [(table.title, body(table)) for table in content.tables] == [("Q3 2025", TILES)]
    assert content.text == "## Q3 2025\n\nDemand was firm."


@pytest.mark.parametrize("pattern", ["{label}\n{figure}\n\n", "**{figure}**\n{label}\n\n", "{figure}\n\n{label}\n\n"])
def test_figures_that_take_turns_with_their_labels_in_a_text_are_a_table(pattern):
    text = "# Q3 2025\n\n" + "".join(pattern.format(label=label, figure=figure) for label, figure in TILES)
    [table] = read_markdown(text, "").tables
    assert (table.title, body(table), text[slice(*table.spans[2][1])]) == ("Q3 2025", TILES, "$29M")


def test_lines_of_a_text_that_fit_either_figure_are_no_labels():
    assert read_markdown("Highlights\nBookings\n$184M\nRevenue\n$47M\nBacklog", "").tables == ()
