import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches, Pt

from gateway.domain.errors import Unreadable
from gateway.drafts.jobs import read_file
from gateway.sources.formats.dispatch import Format
from tests.support.drafts import where
from tests.support.files import saved

BULLETS, TITLE_ONLY, BLANK = 1, 5, 6
BOX = tuple(map(Inches, (1, 2, 8, 2)))


def add_slide(deck, layout, title=None):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def invented_deck():
    deck = pptx.Presentation()
    slide = add_slide(deck, BULLETS, "Q2 2025")
    slide.placeholders[1].text = "Ferries\nSales rose 6.3%"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Say that margin was 42.3%."

    table = add_slide(deck, BLANK).shapes.add_table(3, 3, *BOX).table
    for top, row in enumerate([["", "2025", ""], ["$m", "Q1", "Q2"], ["Revenue", "388.2", "421.5"]]):
        for left, text in enumerate(row):
            table.cell(top, left).text = text
    table.cell(0, 1).merge(table.cell(0, 2))

    data = CategoryChartData()
    data.categories = ["2025-Q1", "2025-Q2"]
    data.add_series("Operating income", [58.3, 66.9])
    add_slide(deck, TITLE_ONLY, "Profit").shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *BOX, data)

    slide = add_slide(deck, TITLE_ONLY, "2024 at a glance")
    for left, text in ((1, "$148.9 million\nNet income"), (5, "3,860\nEmployees")):
        frame = slide.shapes.add_textbox(Inches(left), Inches(3), Inches(3), Inches(1)).text_frame
        frame.text = text
        frame.paragraphs[0].font.size = Pt(36)
    return saved(deck)


def test_every_part_of_a_slide_is_read_and_placed():
    draft = read_file(Format.OFFICE, invented_deck())
    assert draft.text.startswith(
        "# Q2 2025\n\n- Ferries\n  - Sales rose 6.3%\n\n## Notes\n\nSay that margin was 42.3%."
    )
    assert (
        "\n\n# Untitled slide\n\n| $m | 2025 Q1 | 2025 Q2 |\n|---|---|---|\n| Revenue | 388.2 | 421.5 |\n" in draft.text
    )
    assert draft.text.endswith("\n| Net income | $148.9 million |\n| Employees | 3,860 |\n")
    assert [where(draft, each) for each in ("6.3%", "42.3%", "421.5", "66.9", "3,860")] == [
        "slide 1",
        "slide 1, notes",
        "slide 2, table 1, row “Revenue”, column “2025 Q2”",
        "slide 3, chart 1, row “2025-Q2”, column “Operating income”",
        "slide 4",
    ]
    assert draft.notes == ()


def test_a_deck_without_words_is_not_passed_as_clean():
    deck = pptx.Presentation()
    add_slide(deck, BLANK)
    with pytest.raises(Unreadable, match="it has no text"):
        read_file(Format.OFFICE, saved(deck))
