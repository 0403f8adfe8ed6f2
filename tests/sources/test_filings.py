"""What the SEC serves: inline XBRL and companyfacts."""

import json

import pytest

from gateway.domain.locator import CellAt, JsonPointer
from gateway.sources.formats.html import read_html
from gateway.sources.formats.records import read_json
from gateway.sources.selection.choice import select
from tests.support.filings import FILING, company_facts
from tests.support.large_sources import read


def test_tagged_figures_have_their_concept_period_segment_scale_and_sign():
    *_, facts = read_html(FILING, "").tables
    assert (facts.title, facts.keys) == ("Wexcombe Labs Inc.", ("concept", "start", "end", "segment", "unit", "value"))
    year = ("2025-01-01", "2025-12-31")
    assert facts.rows == [
        ("Revenues", *year, "", "USD", 815_300_000),
        ("NetIncomeLoss", *year, "", "USD", -42_900_000),
        ("EarningsPerShareDiluted", *year, "", "USD/shares", -0.74),
        ("GoodwillImpairmentLoss", *year, "", "USD", 0),
        ("Revenues", *year, "Diagnostics", "USD", 204_000_000),
        ("EffectiveIncomeTaxRateContinuingOperations", *year, "", "%", 21.5),
        ("Assets", None, "2025-12-31", "", "USD", 1_400_000_000),
    ]


def test_a_tagged_figure_is_cited_where_it_is_printed():
    content = read_html(FILING, "")
    places = [content.locate_cell(1, row, 5) for row in range(7)]
    printed = [
        content.tables[at.table].rows[at.row][at.column] if isinstance(at, CellAt) else content.text[at.start : at.end]
        for at in places
    ]
    assert printed == ["$815.3", "(42.9)", "$(0.74)", "—", "204", "21.5", "1.4"]
    assert len({at.column for at in places[:4]}) == 1
    assert content.text.endswith("The unit sold $204 million, tax was 21.5% and it owned $1.4 billion.")


def test_a_european_filing_tags_its_decimal_commas():
    page = FILING.replace('"ixt:num-dot-decimal">815.3', '"ixt:num-comma-decimal">1.815,3')
    assert read_html(page, "").tables[-1].rows[0][-1] == 1_815_300_000


async def test_the_model_is_shown_each_figure_once():
    shown = select("revenue", [await read(FILING.encode(), "10k.htm")], 10_000)
    text = "\n".join(excerpt.text for excerpt in shown.excerpts)
    assert (text.count("815"), "NetIncomeLoss" in text, shown.omissions) == (1, False, ())


@pytest.mark.parametrize(
    ("opening", "corner", "notices"),
    [
        ("SECURITIES AND EXCHANGE COMMISSION", "Debt", 0),
        ("Exhibit 99.1", "Debt", 0),
        ("", "Debt (Details) - USD ($)", 0),
        ("Our debts", "Debt", 2),
    ],
)
def test_a_filing_draws_no_notice_about_how_it_is_written(opening, corner, notices):
    rows = "<tr><td>Notes<td>01/02/2031<td>1,2<td>4.25<tr><td>Bonds<td>03/04/2032<td>3<td>5.5"
    content = read_html(f"<p>{opening}</p><table><tr><td>{corner}<td>Due<td>See<td>Rate{rows}</table>", "")
    assert len(content.notes) == notices


def test_a_table_without_a_header_goes_on_under_that_of_the_one_before():
    first = "<p>In millions<table><tr><td><td>2025<td>2024<tr><td>Products<td>$412<td>$388</table>"
    second = "<table><tr><td>Products<td>35.3%<td>35.4%<tr><td>Services<td>74.0%<td>70.5%</table>"
    _, margins = read_html(f"{first}<p>Gross margin:{second}", "").tables
    assert (margins.title, margins.labels) == ("Gross margin:", ("", "2025", "2024"))


def test_the_footer_of_the_page_before_is_no_part_of_a_title():
    table = "<table><tr><td>Asset<td colspan=2>Life<tr><td>Plant<td colspan=2>5 to 40 years</table>"
    [found] = read_html(f'<p>Q3 2025 Form 10-Q</p><hr style="page-break-after:always"><p>Lives{table}', "").tables
    assert (found.title, found.labels, found.rows[1]) == (
        "Lives",
        ("Asset", "Life", ""),
        ("Plant", "5 to 40 years", ""),
    )


def test_company_facts_are_one_table_without_the_repeats_of_later_filings():
    content = read_json(json.dumps(company_facts()), "")
    [table] = content.tables
    assert (table.title, table.keys) == ("Wexcombe Labs Inc.", ("concept", "label", "unit", "start", "end", "val"))
    assert table.rows == [
        ("Revenues", "Revenues", "USD", "2024-01-01", "2024-12-31", 702_900_000),
        ("Revenues", "Revenues", "USD", "2025-01-01", "2025-12-31", 815_300_000),
        ("EarningsPerShareDiluted", None, "USD/shares", "2025-01-01", "2025-12-31", 2.18),
        ("Assets", "Assets", "USD", None, "2025-12-31", 1_377_000_000),
    ]
    assert content.locate_cell(0, 1, 5) == JsonPointer("/facts/us-gaap/Revenues/units/USD/2/val")
    assert content.locate_cell(0, 2, 5) == JsonPointer("/facts/us-gaap/EarningsPerShareDiluted/units/USD~1shares/0/val")


def test_one_concept_is_read_as_the_whole_company_is():
    concept = {"cik": 3, "tag": "Assets", **company_facts()["facts"]["us-gaap"]["Assets"]}
    assert read_json(json.dumps(concept), "").locate_cell(0, 0, 5) == JsonPointer("/units/USD/0/val")


def test_other_json_about_a_filer_is_read_as_any_is():
    value = {"cik": 3, "facts": {"staff": {"sites": {"units": {"north": [{"count": 40}]}}}}}
    assert read_json(json.dumps(value), "").tables[-1].rows == [(40,)]
