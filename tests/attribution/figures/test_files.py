"""Files in the shapes that filers, agencies and analysts use. All are invented; cases.jsonl is model-labelled."""

import json
from pathlib import Path

import pytest

from gateway.domain.material import File
from gateway.domain.source import Origin, Source
from gateway.rendering import place
from gateway.sources.formats.dispatch import Format, parse, recognise
from gateway.sources.formats.pdf.content import assemble
from gateway.sources.formats.pdf.jobs import read_pages
from tests.attribution.figures.checking import assert_twins, assert_warns, claim, filing, source
from tests.support.files import as_csv, as_html, as_xlsx, xlsx
from tests.support.filings import FILING, company_facts
from tests.support.pdfs import drawn
from tests.support.slides import deck

FILES = Path(__file__).parents[2] / "fixtures" / "files"
CASES = [json.loads(line) for line in (FILES / "cases.jsonl").read_text("utf-8").splitlines()]
YEARS = ["", "2025", "2024"]


def opened(file):
    found = recognise(file)
    content = (
        assemble([read_pages(file.data, 0, 1)], file.data, "") if found is Format.PDF else parse(found, file.data, "")
    )
    return Source("file", Origin("file", file.name or "file"), content)


@pytest.fixture(params=[as_csv, as_xlsx, as_html, filing])
def saved_as(request):
    return filing if request.param is filing else lambda rows: opened(request.param(rows))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"].partition("/")[0])
def test_right_claims_are_vouched_for_and_wrong_ones_draw_a_warning(case):
    path = FILES / case["file"]
    file = opened(File(path.read_bytes(), path.name))
    assert [answer for answer in case["right"] if not claim(answer, file).vouched] == [], case["why"]
    for answer in case["wrong"]:
        assert_warns(answer, file)


def test_a_period_above_each_block_rules_out_the_other(saved_as):
    header = ["", "Sales", "EBIT"]
    first = [["Six months ended 30 June 2025"], header, ["Marine", "912", "101"], ["Energy", "455", "38"]]
    second = [["Six months ended 30 June 2024"], header, ["Marine", "874", "96"], ["Energy", "470", "44"]]
    file = saved_as([["Orlan, by division (EUR million)"], *first, *second])
    assert_twins("Energy EBIT was <€44|€38> million in the first half of 2024.", file)
    assert_twins("Marine sales were €912 million in <the six months to June 2025|2025|Q2 2025>.", file)


@pytest.mark.parametrize("unit", ["T€", "kEUR", "€'000", "Tsd. €"])
def test_thousands_of_euros_are_no_millions(saved_as, unit):
    file = saved_as(
        [["Income statement"], [unit, "2025", "2024"], ["Revenue", "6,418", "5,977"], ["EBIT", "812", "745"]]
    )
    assert_twins("Revenue was €6.4 <million|billion> in 2025.", file)


@pytest.mark.parametrize("row", [["EPS", "31.4p", "28.9p"], ["EPS (p)", "31.4", "28.9"]])
def test_pence_are_hundredths_of_a_pound(saved_as, row):
    file = saved_as([["£m", "2025", "2024"], ["Revenue", "412.5", "388.0"], row])
    assert_twins("EPS was <31.4p|28.9p|£31.40> in 2025.", file)


@pytest.mark.parametrize("mark", "Eef")
def test_a_year_that_is_marked_as_an_estimate_is_no_actual(saved_as, mark):
    file = saved_as([["EUR m", "2024", f"2025{mark}"], ["Sales", "548.9", "590.4"], ["EBIT", "66.8", "74.1"]])
    assert_twins("EBIT <is expected to be|was> €74.1 million in 2025.", file)


def test_a_files_name_does_not_rename_its_only_column():
    file = source([["quarter", "net income ($m)"], ["2025-Q2", 184]], "revenue.csv")
    assert_twins("<Net income|Revenue> was $184 million in Q2 2025.", file)


@pytest.mark.parametrize("mark", " .")
def test_a_space_or_a_point_groups_thousands(saved_as, mark):
    file = saved_as(
        [["MSEK", "2025", "2024"], ["Net sales", f"12{mark}486", "730"], ["EBIT", f"1{mark}812,5", "745,2"]]
    )
    assert_twins("Net sales were SEK <12,486|486|12.5> million in 2025.", file)


@pytest.mark.parametrize(
    ("text", "twins"),
    [
        ("Revenue rose by 5,3 % to EUR 348.912 thousand.", "Revenue was €348.9 <million|thousand>."),
        ("Revenue in 2025 was £412.5m (2024: £388.0m).", "Revenue was <£388.0m|£412.5m> in 2024."),
        ("EPS was $2.18 on a GAAP basis and $2.64 on an adjusted basis.", "Adjusted EPS was <$2.64|$2.18>."),
        ("EPS was 31.4p on a statutory basis and 36.8p on an adjusted basis.", "Adjusted EPS was <36.8p|31.4p>."),
        ("The dividend was 12.5 pence per share.", "The dividend was <12.5p|£12.50|15.2p> per share."),
        ("The desk expects 6% growth in 2026.", "<The desk expects|Revenue showed> 6% growth in 2026."),
        ("In Marine, demand was weak. Sales were $233 million.", "<Marine|Total> sales were $233 million."),
        (
            "It was a good year. Freight revenue was $604\nmillion, a record.",
            "Freight revenue was $604 <million|thousand>.",
        ),
    ],
)
def test_a_figure_in_prose_keeps_its_scale_period_basis_and_subject(text, twins):
    assert_twins(twins, source(text))


@pytest.mark.parametrize(
    "title", ["Parent company income statement", "Standalone results", "Company statement of income"]
)
def test_a_statement_of_the_parent_alone_is_not_the_groups(title):
    group = ["Consolidated income statement", "SEK million", YEARS, ["Revenue", "9,120", "8,534"], ["Tax", "40", "37"]]
    file = filing(group, [title, "SEK million", YEARS, ["Revenue", "2,846", "2,611"], ["Tax", "8", "7"]])
    assert_twins("Revenue was SEK <9,120|2,846> million in 2025.", file)
    assert_twins("The parent company's revenue was SEK <2,846|9,120> million in 2025.", file)


def test_a_tagged_figure_has_the_scale_sign_and_segment_of_its_tag_and_is_quoted_as_printed():
    file = opened(File(FILING.encode(), "10k.htm"))
    [cited] = assert_twins("Revenue was $815.3 <million|thousand> in 2025.", file).evidence
    assert (cited.quote, cited.locator.table) == ("$815.3", 0)
    assert_twins("Wexcombe had a net <loss|profit> of $42.9 million in 2025.", file)
    assert_twins("<Diagnostics|Total> revenue was $204 million in 2025.", file)


def test_company_facts_name_quarters_as_their_filer_does():
    facts = company_facts()
    quarter = {
        "start": "2026-02-01",
        "end": "2026-04-30",
        "val": -7_400_000,
        "fy": 2027,
        "fp": "Q1",
        "filed": "2026-06-02",
    }
    loss = {"label": "Net Income (Loss) Attributable to Parent", "units": {"USD": [quarter]}}
    facts["facts"]["us-gaap"] = {"NetIncomeLoss": loss}
    assert_twins("The net loss was $7.4 million in <Q1 fiscal 2027|Q2 fiscal 2026>.", source(facts))


def test_the_secs_workbook_gives_the_fiscal_quarter_on_its_cover_and_segments_above_their_rows():
    cover = [["Cover Page", "6 Months Ended"], ["Document Period End Date", "Mar. 29,  2025"]]
    cover += [["Document Fiscal Year Focus", "2025"], ["Document Fiscal Period Focus", "Q2"]]
    items = ["Segment Reporting [Line Items]"]
    sales = [["Segments (Details) - USD ($) $ in Millions", "3 Months Ended"], [None, "Mar. 29, 2025"]]
    sales += [items, ["Net sales", 953], ["Alpine"], items, ["Net sales", 403], ["Coastal"], items, ["Net sales", 550]]
    file = opened(File(xlsx({"Cover Page": cover, "Segments": sales})))
    assert_twins("Net sales were $953 million in <Q2|Q1> fiscal 2025.", file)
    assert_twins("<Alpine|Coastal|Total> net sales were $403 million in Q2 fiscal 2025.", file)


def test_a_ticker_in_the_header_is_the_only_one_that_its_prices_are_of():
    prices = opened(File((FILES / "yfinance-ticker-row-a" / "history.csv").read_bytes(), "history.csv"))
    assert_twins("BRVN opened at $40.90 on June 2, 2025. <BRVN|TOLK> closed at $42.63 on June 3, 2025.", prices)


def test_freds_json_is_dated_by_its_observations():
    rows = [("2025-05-01", "4.2"), ("2025-06-01", "4.1"), ("2025-07-01", ".")]
    seen = {"realtime_start": "2025-08-01", "realtime_end": "2025-08-01"}
    series = source({"observations": [seen | {"date": day, "value": value} for day, value in rows]}, series_id="UNRATE")
    assert_twins("The unemployment rate was <4.1%|4.2%> in June 2025.", series)


@pytest.mark.parametrize(
    ("twins", "slide"),
    [
        ("Revenue was <$184|$47> million in Q3 2025.", 1),
        ("Backlog was <$912|$921> million.", 1),
        ("Cloud revenue was <$412.5|$388.2> million in 2025.", 3),
        ("Gross margin was <64.5%|61.2%|18.7%> in FY2025.", 4),
    ],
)
def test_a_decks_tiles_notes_tables_and_charts_are_cited_by_slide(twins, slide):
    assert place(assert_twins(twins, opened(File(deck()))).evidence[0]).startswith(f"slide {slide}")


@pytest.mark.parametrize("repeats_headings", [False, True])
def test_a_segments_lines_below_a_statement_are_not_the_companys(repeats_headings):
    def lines(revenue, cost):
        rows = [["Revenues [Abstract]"], ["Total revenues", revenue], ["Costs [Abstract]"], ["Cost of revenues", cost]]
        return rows if repeats_headings else rows[1:2]

    head = [["Statements of Operations - USD ($) $ in Millions", "12 Months Ended"], [None, "Dec. 31, 2025"]]
    rows = [*head, ["Income Statement [Abstract]"], *lines(4187, 2310), ["Services [Member]"], *lines(1130, 472)]
    file = opened(File(xlsx({"Operations": rows})))
    assert_twins("Total revenues were <$4,187|$1,130> million in 2025.", file)
    assert_twins("Services revenue was <$1,130|$4,187> million in 2025.", file)
    if repeats_headings:
        assert_twins("Cost of revenues was <$2,310|$472> million in 2025.", file)


def test_no_section_is_meant_for_having_the_shorter_heading():
    rows = [YEARS, ["Marine"], ["Revenue", "912", "874"], ["Power and grid services"], ["Revenue", "455", "470"]]
    assert_twins("<Marine revenue|Revenue> was 912 in 2025.", source(rows))


def test_shares_used_for_earnings_per_share_are_a_count():
    rows = [["shares in Thousands, $ in Millions", "2025"], ["Earnings per share:", ""], ["Diluted", "6.12"]]
    rows += [["Shares used in computing earnings per share:", ""], ["Basic", "1,231,008"], ["Diluted", "1,247,220"]]
    assert_twins("Diluted shares were <1,247|1,231> million in 2025.", source(rows))
    assert_twins("Diluted EPS was <$6.12|$1,247,220> in 2025.", source(rows))


def test_a_retailers_weeks_are_spelled_out_and_its_years_defined_by_reference():
    said = 'References to "fiscal 2025" are to the 52 weeks ending January 31, 2026.'
    head = ["$ million", "Thirteen Weeks Ended November 1, 2025", "Thirty-Nine Weeks Ended November 1, 2025"]
    file = opened(File(f"<p>{said}</p>".encode() + as_html([head, ["Net sales", "684", "1,938"]]).data, "10q.htm"))
    assert_twins("Net sales were $684 million in the <third|fourth> quarter of fiscal 2025.", file)
    assert_twins("Net sales were <$1,938|$684> million in the first nine months of fiscal 2025.", file)


def test_group_and_parent_each_head_the_columns_that_they_are_centred_over():
    def page(canvas):
        canvas.setFont("Helvetica", 9)
        canvas.drawCentredString(320, 740, "Group")
        canvas.drawCentredString(470, 740, "Parent Company")
        rows = [["SEK m", *YEARS[1:] * 2], ["Net sales", "23 718", "21 964", "4 382", "4 051"]]
        for line, (label, *cells) in enumerate([*rows, ["Tax", "746", "689", "112", "138"]]):
            canvas.drawString(50, 725 - 14 * line, label)
            for x, cell in zip((300, 365, 450, 515), cells, strict=True):
                canvas.drawRightString(x, 725 - 14 * line, cell)

    file = opened(File(drawn(page)))
    assert_twins("Net sales were SEK <23,718|4,382> million in 2025.", file)
    assert_twins("Group net sales were SEK <21,964|4,051> million in 2024.", file)
    assert_twins("The parent company's net sales were SEK <4,382|23,718> million in 2025.", file)


@pytest.mark.parametrize(
    ("text", "twins"),
    [
        ("Orders were TEUR 455,920 in 2025.", "Orders were €455.9 <million|thousand> in 2025."),
        ("Orders were 455,920 T€ in 2025.", "Orders were €455.9 <million|thousand> in 2025."),
        ("In 2025 sales were 120 MSEK (110).", "Sales were SEK <120|110> million in 2025."),
        ("In 2025 sales were SEK 4,382 (4,051) million.", "Sales were SEK <4,382|4,051> million in 2025."),
        ("In 2025 gross margin was 12.3% (11.1%).", "Gross margin was <12.3%|11.1%> in 2025."),
        ("Headcount was 11 342 (10 876) in 2025.", "Headcount was <11,342|10,876> in 2025."),
        ("The Marine division did well. Revenue rose to £486m.", "<Marine|Total> revenue was £486 million."),
        (
            "Q3 2025 Earnings Call\n\nOctober 28, 2025\n\nGross margin was 43.8%.",
            "Gross margin was 43.8% in <Q3|Q4> 2025.",
        ),
    ],
)
def test_prose_has_scales_before_currencies_last_year_in_brackets_and_datelines(text, twins):
    assert_twins(twins, source(text))
