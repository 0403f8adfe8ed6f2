"""Pages whose order of drawing is not the order of reading, and figures that are not written the American way."""

import pytest

from gateway.domain.locator import OnPage
from gateway.sources.formats.pdf.content import assemble
from gateway.sources.formats.pdf.jobs import measure, read_pages
from tests.support.pdfs import drawn

FREIGHT = [
    "Freight volumes grew in each quarter of",
    "the year. Freight revenue was $604",
    "million, the highest in the long history",
    "of the line.",
]
TICKETS = [
    "Ticket prices were held flat for a full-",
    "year period. Passenger revenue was $257",
    "million, as commuters came back to",
    "their offices.",
]
ASSETS = [["Assets", "2025", "2024"], ["Cash", "318", "276"], ["Stock", "509", "488"], ["Land", "77", "75"]]
DEBTS = [["Liabilities", "2025", "2024"], ["Payables", "431", "402"], ["Loans", "1,260", "1,315"]]


def prose(lines, x, top=700):
    return [(x, top - 13 * line, text) for line, text in enumerate(lines)]


def table(rows, x, top=700, step=50):
    """A negative x is a right edge."""
    return [
        (-(x + 70 + step * column) if column else x, top - 13 * line, text)
        for line, row in enumerate(rows)
        for column, text in enumerate(row)
    ]


def read(*texts, by_line=True):
    """Each text is (x, y, words) or (x, y, words, size)."""

    def page(canvas):
        for x, y, words, *size in sorted(texts, key=lambda text: (-text[1], abs(text[0]))) if by_line else texts:
            canvas.setFont("Helvetica", *size or [9])
            (canvas.drawRightString if x < 0 else canvas.drawString)(abs(x), y, words)

    data = drawn(page)
    return assemble([read_pages(data, 0, 1)], data, str(hash(data)))


def body(table):
    return [list(row) for row in table.rows[table.body :]]


def boxes(content, words):
    start = content.text.index(words)
    return measure(content.digest, content.pdf, [OnPage(1, start, start + len(words))])[0]


@pytest.mark.parametrize("by_line", [True, False])
@pytest.mark.parametrize("drop", [0, 4])
def test_columns_of_prose_are_read_one_after_the_other(by_line, drop):
    heading = (40, 730, "A review of the year on the northern and southern lines, by the chief executive")
    content = read(heading, *prose(FREIGHT, 40), *prose(TICKETS, 220, 700 - drop), by_line=by_line)
    expected = " ".join([heading[2], *FREIGHT, *TICKETS])
    assert "".join(content.text.split()) == "".join(expected.split())
    first, second = boxes(content, "$257\nmillion")
    assert 220 < first.x0 < 400
    assert second.x0 == pytest.approx(220, abs=1)


def test_columns_whose_every_line_is_a_sentence_keep_their_headings():
    sides = [
        [name, f"Revenue was ${sales} million in 2025.", "Demand was firm all year."]
        for name, sales in (("Retail", 412), ("Trade", 233))
    ]
    assert read(*prose(sides[0], 40), *prose(sides[1], 300)).text.split() == " ".join(sides[0] + sides[1]).split()


def test_three_columns_are_read_in_order():
    third = ["Fuel was bought ahead at fixed prices", "for the year. Fuel costs were $88", "million in all."]
    content = read(*prose(FREIGHT, 30), *prose(TICKETS, 210), *prose(third, 400))
    assert content.text.split() == " ".join([*FREIGHT, *TICKETS, *third]).split()


@pytest.mark.parametrize("by_line", [True, False])
def test_tables_side_by_side_have_their_own_labels_and_share_the_title(by_line):
    content = read((40, 720, "Balance sheet (in millions)"), *table(ASSETS, 40), *table(DEBTS, 280), by_line=by_line)
    left, right = content.tables
    assert (body(left), body(right)) == (ASSETS[1:], DEBTS[1:])
    assert (right.title, right.labels) == ("Balance sheet (in millions)\nLiabilities", ("", "2025", "2024"))
    [box] = measure(content.digest, content.pdf, [content.locate_cell(1, 2, 1)])[0]
    assert (box.x0, box.x1) == pytest.approx((377.5, 400), abs=1)


@pytest.mark.parametrize(("prose_x", "table_x"), [(40, 280), (280, 40)])
def test_prose_beside_a_table_is_no_part_of_its_rows(prose_x, table_x):
    content = read(*prose(FREIGHT, prose_x), *table(ASSETS, table_x))
    assert [body(each) for each in content.tables] == [ASSETS[1:]]
    assert "\n".join(FREIGHT) in content.text


def test_a_wide_table_below_two_columns_stays_whole():
    content = read(*prose(FREIGHT, 40), *prose(TICKETS, 220), *table(ASSETS, 40, 620, step=150))
    assert [body(each) for each in content.tables] == [ASSETS[1:]]
    assert "\n".join(FREIGHT) in content.text


def test_a_column_of_words_does_not_cut_a_table_in_two():
    rows = [["Leeds", "120", "Owned", "45"], ["York", "80", "Owned", "31"], ["Hull", "64", "Leased", "12"]]
    [found] = read(*table([["", "Acres", "Tenure", "Staff"], *rows], 40, step=90)).tables
    assert [row[0].split()[0] for row in body(found)] == ["Leeds", "York", "Hull"]


@pytest.mark.parametrize("space", [" ", "\xa0"])
def test_a_space_groups_thousands_and_a_note_is_no_figure(space):
    rows = [
        ["Revenue", "4", "12 486", "1 211 730"],
        ["Costs", "5", "(7 902)", "-515"],
        ["Profit", "", "4 584,5", "215"],
    ]
    spaced = [[cell.replace(" ", space) for cell in row] for row in rows]
    content = read(*table([["SEK million", "Note", "2025", "2024"], *spaced], 40))
    [found] = content.tables
    assert (found.labels, body(found)) == (("", "2025", "2024"), [[row[0], *row[2:]] for row in rows])
    assert content.text[slice(*found.spans[1][2])] == "1 211 730"


@pytest.mark.parametrize(
    ("row", "sentence", "comma", "notice"),
    [
        (["Earnings per share", "2,34", "2,11"], "", True, None),
        (["Total assets", "1.208.344", "1.150.726"], "", True, None),
        (["EBIT", "41.736", "37.905"], "The margin was 11,9 % in the year.", True, None),
        (["EBIT", "41.736", "37.905"], "The margin was 11.9% in the year.", False, None),
        (["EBIT", "41.736", "37.905"], "", False, "as a decimal mark"),
        (["EBIT", "812", "745"], "", True, "as a thousands mark"),
    ],
)
def test_the_rest_of_the_document_says_what_a_point_means(row, sentence, comma, notice):
    content = read(*table([["", "2025", "2024"], ["Revenue", "348.912", "331.207"], row], 40), (40, 600, sentence))
    assert (content.tables[0].decimal_comma, content.decimal_comma) == (comma, comma)
    assert [notice in note and "348.912" in note for note in content.notes] == [True] * bool(notice)


TILES = [("Revenue", "$184M"), ("Adjusted EBITDA", "€47.5 million"), ("Margin", "25.5%"), ("Customers", "1,240")]


@pytest.mark.parametrize("label_above", [True, False])
@pytest.mark.parametrize("across", [1, 2, 4])
def test_a_tile_joins_its_figure_to_its_own_label(label_above, across):
    texts = [(40, 780, "Q3 2025 highlights", 18)]
    for at, (label, figure) in enumerate(TILES):
        x, y = 40 + 140 * (at % across), 700 - 70 * (at // across)
        texts += [(x, y, figure, 20), (x, y + 24 if label_above else y - 16, label)]
    content = read(*texts)
    [found] = content.tables
    assert (found.title, found.rows) == ("Q3 2025 highlights", TILES)
    [box] = measure(content.digest, content.pdf, [content.locate_cell(0, 0, 1)])[0]
    assert box.x0 == pytest.approx(40, abs=1)
    assert box.bottom - box.top > 18


def test_a_tile_keeps_a_label_of_two_lines_and_its_remark():
    texts = [(40, 700, "$184M", 20), (40, 684, "Subscription"), (40, 674, "revenue"), (40, 660, "+12% YoY")]
    content = read((40, 780, "Highlights", 18), *texts, (200, 700, "$29M", 20), (200, 684, "Free cash flow"))
    assert content.tables[0].rows == [("Subscription revenue", "$184M"), ("Free cash flow", "$29M")]
    assert content.text.endswith("Subscription revenue +12% YoY")


def test_a_figure_midway_between_two_labels_is_given_neither():
    lines = ["Highlights", "Bookings", "$184M", "Revenue", "$47M", "Backlog"]
    assert read(*((40, 700 - 20 * at, text) for at, text in enumerate(lines))).tables == ()


def test_each_chart_gives_its_bars_their_years_under_its_own_heading():
    charts = {"Revenue": ["212", "248", "301"], "EBITDA": ["40", "55", "71"]}
    texts = [(40, 780, "Results ($ in millions)", 18)]
    for left, (name, figures) in zip((40, 300), charts.items(), strict=True):
        texts.append((left + 50, 740, name, 12))
        for at, figure in enumerate(figures):
            texts += [(left + 60 * at, 600 + 30 * at, figure), (left + 60 * at, 500, f"FY{23 + at}")]
    assert [(each.title, each.rows) for each in read(*texts).tables] == [
        (f"Results ($ in millions)\n{name}", list(zip(("FY23", "FY24", "FY25"), figures, strict=True)))
        for name, figures in charts.items()
    ]


def test_the_parts_of_a_stacked_bar_are_not_its_years_figure():
    texts = [(40, 650, "$70"), (40, 560, "$140"), (140, 670, "$88"), (140, 570, "$160")]
    assert read((40, 780, "Revenue", 18), *texts, (40, 500, "2024"), (140, 500, "2025")).tables == ()
