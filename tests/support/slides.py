"""An invented results deck."""

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

from tests.support.files import saved

TILES = [("Revenue", "$184M"), ("Adjusted EBITDA", "$47 million"), ("Free cash flow", "$29M")]


def slide(file, title):
    added = file.slides.add_slide(file.slide_layouts[5])
    added.shapes.title.text = title
    return added


def text_box(shapes, text, left, top, height=30):
    box = shapes.add_textbox(Pt(left), Pt(top), Pt(200), Pt(height))
    box.text_frame.text = text
    return box


def deck():
    file = pptx.Presentation()
    first = slide(file, "Q3 2025 highlights")
    for at, (label, figure) in enumerate(TILES):
        text_box(first.shapes, figure, 30 + 220 * at, 200)
        text_box(first.shapes, label, 30 + 220 * at, 230)
    first.notes_slide.notes_text_frame.text = "Backlog was $912 million."
    file.slides.add_slide(file.slide_layouts[6])

    rows = [["", "Revenue", ""], ["", "2025", "2024"], ["Cloud", "412.5", "388.2"], ["Devices", "", "61.0"]]
    third = slide(file, "Segments")
    table = third.shapes.add_table(4, 3, Pt(30), Pt(200), Pt(600), Pt(160)).table
    text_box(third.shapes, "$ in millions", 30, 150)
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    table.cell(0, 1).merge(table.cell(0, 2))

    data = CategoryChartData(number_format="0.0%")
    data.categories = ["FY2024", "FY2025"]
    data.add_series("Gross margin", [0.612, 0.645])
    data.add_series("Operating margin", [None, 0.187])
    shapes = slide(file, "Trends").shapes
    chart = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Pt(30), Pt(150), Pt(500), Pt(300), data).chart
    chart.chart_title.text_frame.text = "Margins"
    return saved(file)
