import pytest

from tests.attribution.figures.accounts import RELEASE, SEGMENTS
from tests.attribution.figures.checking import assert_twins, claim, filing, quotes, records, source

INTERIM = source(
    [
        ["", "Three months ended June 30,", "", "Six months ended June 30,", ""],
        ["(in thousands of dollars)", "2025", "2024", "2025", "2024"],
        ["Revenue", "412,537", "356,914", "800,741", "698,622"],
        ["Net income", "47,218", "31,604", "86,633", "59,947"],
    ]
)
PLAN = source(
    [
        ["$m", "2024", "2024", "2023", "2023"],
        ["", "Actual", "Budget", "Actual", "Budget"],
        ["North", "84.2", "91.5", "77.3", "72.6"],
        ["South", "46.8", "43.1", "51.9", "55.4"],
    ],
    "Sales by region",
)


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was $412.5 million in the <three|six|nine> months ended June 30, 2025.",
        "Revenue was $800.7 million in the six months ended <June 30, 2025|June 30, 2024|March 31, 2025>.",
        "Revenue was <$412.5|$800.7|$356.9> million in Q2 2025.",
        "Revenue was <$800.7|$412.5> million in the first half of 2025.",
        "Revenue was $698.6 million in <H1 2024|full-year 2024|H2 2024>.",
        "Revenue grew <15.6%|14.6%> year over year in Q2 2025.",
    ],
)
def test_a_header_of_two_rows_gives_the_length_and_the_end_of_a_period(twins):
    assert_twins(twins, INTERIM)


@pytest.mark.parametrize(
    "twins",
    [
        "Actual sales in the North were <$84.2|$91.5|$77.3|$46.8> million in 2024.",
        "The 2023 budget for the South was <$55.4|$51.9|$43.1> million.",
        "Sales in the North were <$84.2|$91.5> million in 2024.",
        "Actual sales in the North were $7.3 million <below|above> budget in 2024.",
        "Actual sales in the <North|West> were $84.2 million in 2024.",
    ],
)
def test_a_header_of_two_rows_parts_actual_from_budget(twins):
    assert_twins(twins, PLAN)


@pytest.mark.parametrize(
    "twins",
    [
        "Cloud revenue was <$812.4|$148.2|$603.9|$1,842.6> million in 2024.",
        "Cloud operating income was <$148.2|$812.4|$263.1> million in 2024.",
        "Revenue was <$1,842.6|$812.4> million in 2024.",
        "Total revenue was <$1,842.6|$812.4|$3,685.2|$263.1> million in 2024.",
        "Devices had an operating <loss|profit> of $19.6 million in 2024.",
        "Cloud <operating income|capex> was $148.2 million in 2024.",
        "<Cloud|Advertising> revenue was $812.4 million in 2024.",
        "Cloud <operating income|net income> was $148.2 million in 2024.",
        "<Cloud|Non-cloud> revenue was $812.4 million in 2024.",
    ],
)
def test_a_section_row_labels_the_rows_below_it(twins):
    assert_twins(twins, SEGMENTS, verdict="supported")


WIDGETS = [
    source(records("revenue net_income", (revenue, income)), "Key figures", symbol=symbol, year=year)
    for symbol, year, revenue, income in [
        ("TSLV", 2024, 412_500_000, 61_200_000),
        ("TSLV", 2023, 377_400_000, 52_800_000),
        ("ODRN", 2024, 958_100_000, 24_300_000),
    ]
]


@pytest.mark.parametrize(
    "twins",
    [
        "<TSLV|ODRN|QLMR> had revenue of $412.5 million in 2024.",
        "TSLV had revenue of $377.4 million in <2023|2024|2022>.",
        "ODRN had revenue of $958.1 million in <2024|2023>.",
        "ODRN's net margin was <2.5%|6.4%|14.8%> in 2024.",
    ],
)
def test_a_widgets_parameters_label_all_of_it(twins):
    assert_twins(twins, *WIDGETS)


FILING = filing(
    [
        "Norvane Corporation",
        "Annual report for the year ended December 31, 2024",
        "Backlog was $733.9 million at December 31, 2024, compared with $612.2 million at December 31, 2023.",
    ],
    [
        "Consolidated Statements of Operations",
        "(in millions, except per share amounts)",
        ("", "2024", "2023", "2022"),
        ("Net sales", "$ 1,842.6", "$ 1,655.3", "$ 1,710.9"),
        ("Cost of sales", "1,063.2", "988.7", "1,041.4"),
        ("Operating income (loss)", "263.1", "146.6", "(45.3)"),
        ("Net income (loss)", "187.9", "92.4", "(61.7)"),
        "Earnings per share:",
        ("Basic", "$ 2.53", "$ 1.22", "$ (0.84)"),
        ("Diluted", "$ 2.47", "$ 1.19", "$ (0.83)"),
    ],
    [
        "Consolidated Balance Sheets",
        "(in millions)",
        ("", "2024", "2023"),
        ("Cash and cash equivalents", "$ 318.7", "$ 244.1"),
        ("Inventories", "96.4", "103.9"),
        ("Total current assets", "702.5", "611.8"),
        ("Total assets", "2,914.3", "2,688.0"),
        ("Total current liabilities", "438.6", "455.2"),
        ("Long-term debt", "615.0", "689.5"),
        ("Total liabilities", "1,377.2", "1,402.9"),
        ("Total equity", "1,537.1", "1,285.1"),
    ],
)


@pytest.mark.parametrize(
    ("twins", "page"),
    [
        ("Revenue was <$1,842.6|$1,655.3|$1,063.2> million in FY2024.", 2),
        ("Net sales were <$1.84 billion|$1.84 million|€1.84 billion> in 2024.", 2),
        ("Net sales were $1,842.6 million in <2024|2021>.", 2),
        ("The net <loss|income> was $61.7 million in 2022.", 2),
        ("Net <income|loss> was $187.9 million in 2024.", 2),
        ("<Diluted|Basic> EPS was $2.47 in 2024.", 2),
        ("Net sales <rose|fell> 11.3% in 2024.", 2),
        ("Net sales grew <11.3% [= 1842.6 / 1655.3 - 1]|7.7% [= 1842.6 / 1710.9 - 1]> in 2024.", 2),
        ("Total assets were <$2,914.3|$702.5|$1,377.2> million in 2024.", 3),
        ("Total <current|non-current> liabilities were $438.6 million in 2024.", 3),
        ("<Long-term|Short-term> debt was $615.0 million in 2024.", 3),
        ("The current ratio was <1.60|2.12|1.34> in 2024.", 3),
        ("Backlog was <$733.9|$612.2> million at the end of 2024.", 1),
        ("<Norvane|Zephyrix>'s net sales were $1,842.6 million in 2024.", 2),
        ("Net sales were $1,842.6 million in <2024|Q4 2024>.", 2),
        ("Operating margin was <14.3% [= 263.1 / 1842.6]|10.2% [= 187.9 / 1842.6]> in 2024.", 2),
        ("<Long-term|Net> debt was $615.0 million in 2024.", 3),
        ("The current ratio was <1.60 [= 702.5 / 438.6]|2.12 [= 2914.3 / 1377.2]> in 2024.", 3),
    ],
)
def test_a_statement_in_a_pdf_is_read_by_its_lines_and_columns(twins, page):
    assert {each.locator.page for each in assert_twins(twins, FILING).evidence} == {page}


@pytest.mark.parametrize(
    "answer",
    [
        "Inventories were $415.1 million [= 96.4 + 318.7] in 2024.",
        "Inventories in 2024 were 96.4 + 318.7 = $415.1 million.",
    ],
)
def test_no_arithmetic_overrides_a_line_of_the_filings_own_statements(answer):
    judged = claim(answer, FILING, question="What were inventories and cash in 2024?")
    assert judged.figures[-1].fault.stated == "$415.1 million"


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was <$1,842.6|$1,655.3|$187.9> million in 2024.",
        "Revenue was <$1,655.3|$1,842.6> million in 2023.",
        "Net income was <$92.4|$187.9> million in 2023.",
        "Revenue <rose|fell> 11.3% in 2024.",
        "<Revenue|Net income> rose 11.3% in 2024.",
        "Inventory <fell|rose> 7.2%.",
        "Inventory fell <to|by> $96.4 million.",
        "<Cloud|Devices> revenue was $812.4 million.",
        "Operating margin was 14.3% in <2024|2023>.",
        "<Operating|Gross|Net> margin was 14.3% in 2024.",
        "?Operating margin rose <5.4 points|540%|5.4 basis points> in 2024.",
        "?<Oderan|Norvane|Zephyrix> had a backlog of $958 million.",
        "<Norvane|Zephyrix> had net income of $187.9 million in 2024.",
        "Capex was <$151.2|$133.7> million in 2023.",
        "<Adjusted EBITDA|EBITDA|Adjusted net income> was $341.8 million in 2024.",
        "Norvane <expects|reported> revenue of $1.95 billion to $2.05 billion in 2025.",
        "?Norvane <approved a buyback of up to|paid dividends of> $250 million.",
        "?Norvane had 5,466 <employees|customers> at the end of 2024.",
        "?Net income grew <103%|51%> in 2024.",
        "<Revenue|Cloud revenue> rose 11.3% in 2024.",
        "<Cloud|Licensing> revenue was $812.4 million.",
        "Operating margin was 14.3% in <2024|Q4 2024>.",
        "<Norvane|Oderan> had net income of $187.9 million in 2024.",
        "?Norvane had 5,466 <employees|stores> at the end of 2024.",
    ],
)
def test_a_sentence_labels_its_figures(twins):
    assert_twins(twins, RELEASE)


def test_a_figure_in_a_text_is_cited_to_its_place():
    (evidence,) = claim("Norvane's adjusted EBITDA was $341.8M in 2024.", RELEASE).evidence
    assert "$341.8 million" in evidence.quote
    assert RELEASE.content.text[evidence.locator.start : evidence.locator.end] == evidence.quote


def test_of_equal_cells_the_one_named_is_cited():
    grid = source([["$m", "2024", "2023"], ["Revenue", "75.5", "75.5"], ["Backlog", "75.5", "75.5"]])
    judged = claim("Backlog was $75.5 million in 2023.", grid)
    assert [(each.locator.row, each.locator.column) for each in judged.evidence] == [(2, 2)]
    assert quotes(judged, "value") == ["75.5"]


def test_a_segments_total_is_not_the_companys():
    report = filing(
        [
            "Consolidated Statements of Operations",
            "(in millions)",
            ("", "2024", "2023"),
            ("Total revenue", "$ 1,842.6", "$ 1,655.3"),
            ("Cost of sales", "1,063.2", "988.7"),
            ("Gross profit", "779.4", "666.6"),
            ("Research and development", "214.8", "197.1"),
            ("Selling, general and administrative", "301.5", "322.9"),
            ("Operating income", "263.1", "146.6"),
            ("Interest expense", "27.4", "31.8"),
            ("Income taxes", "47.8", "22.4"),
            ("Net income", "187.9", "92.4"),
        ],
        [
            "Marine segment",
            "(in millions)",
            ("", "2024", "2023"),
            ("Products", "$ 471.6", "$ 512.3"),
            ("Services", "132.3", "129.4"),
            ("Total revenue", "603.9", "641.7"),
        ],
    )
    judged = claim("Total revenue was $603.9 million in 2024.", report)
    assert judged.verdict == "contradicted"
    assert [fault.instead for fault in judged.faults] == ["$1,842.6 million"]
    assert {each.locator.page for each in judged.evidence} == {1}
    assert claim("Total revenue was $1,842.6 million in 2024.", report).vouched
    assert claim("The Marine segment's total revenue was $603.9 million in 2024.", report).vouched


@pytest.mark.parametrize(
    "twins",
    [
        "Marine Systems had sales of $603.9 million in 2024, and <$71.3|$248.6> million of operating income.",
        "Costco U.S. had sales of <$912.4|$1,516.3> million in 2024.",
    ],
)
def test_a_part_that_the_sentence_names_keeps_its_own_figures(twins):
    years = ("", "2024", "2023")
    whole = [("Net sales", "$ 1,516.3", "$ 1,402.8"), ("Operating income", "248.6", "231.9")]
    marine = [("Net sales", "$ 603.9", "$ 641.7"), ("Operating income", "71.3", "80.2")]
    home = [("Net sales", "$ 912.4", "$ 761.1"), ("Operating income", "177.3", "151.7")]
    report = filing(
        ["Costco Inc.", "Annual report", "(in millions)", years, *whole],
        ["Marine Systems segment", "(in millions)", years, *marine],
        ["Costco U.S. segment", "(in millions)", years, *home],
    )
    assert_twins(twins, report)
