"""Several tables in one grid, and what stands above each, in every format that has grids."""

import pytest

from gateway.sources.formats.dispatch import parse, recognise
from gateway.sources.formats.markdown import read_markdown
from tests.support.files import as_csv, as_docx, as_html, as_xls, as_xlsx

every_format = pytest.mark.parametrize("write", [as_csv, as_xlsx, as_xls, as_html, as_docx])


def tables(file):
    return parse(recognise(file), file.data, "").tables


def facts(table):
    """(row label, column label, row, column) by figure."""
    return {
        cell: (next(filter(None, row)), table.labels[column], number, column)
        for number, row in enumerate(table.rows)
        for column, cell in enumerate(row)
        if number >= table.body and cell and cell.replace(".", "").isdigit()
    }


@every_format
@pytest.mark.parametrize("gap", [[], [""], ["", ""]])
def test_tables_side_by_side_keep_their_own_labels_and_addresses(write, gap):
    rows = [
        ["Ferrand SA, in millions"],
        ["Assets", "2025", "2024", *gap, "Liabilities", "2025", "2024"],
        ["Cash", "318", "276", *gap, "Payables", "431", "402"],
        ["Stock", "742", "695", *gap, "Loans", "126", "131"],
        ["Land", "55", "54"],
    ]
    left, right = tables(write(rows))
    assert (facts(left)["742"], len(facts(left))) == (("Stock", "2025", 3, 1), 6)
    assert (facts(right)["131"], len(facts(right))) == (("Loans", "2024", 3, 5 + len(gap)), 4)
    assert left.title == right.title == "Ferrand SA, in millions"


def test_unlike_tables_side_by_side_have_their_own_titles_and_heights():
    rows = [
        ["Sales ($m)", "", "", "Headcount"],
        ["Region", "2025", "", "Site", "Staff"],
        ["North", "412", "", "Leeds", "40"],
        ["South", "388", "", "York", "31"],
        ["", "", "", "Hull", "12"],
        ["Product", "2024", "", "Bath", "9"],
        ["Pumps", "77"],
    ]
    found = tables(as_csv(rows))
    assert [facts(each).keys() for each in found] == [{"412", "388"}, {"77"}, {"40", "31", "12", "9"}]
    assert (found[0].title, found[2].title) == ("Sales ($m)", "Headcount")


def test_price_series_side_by_side_keep_their_own_dates():
    rows = [
        ["Date", "BRVN", "", "Date", "TOLK"],
        *([f"2025-06-0{day}", f"4{day}", "", f"2025-07-0{day}", f"9{day}"] for day in (2, 3)),
    ]
    assert facts(tables(as_csv(rows))[1])["93"] == ("2025-07-03", "TOLK", 2, 4)


@pytest.mark.parametrize("gap", [[], [""]])
def test_a_column_of_words_among_figures_starts_no_table(gap):
    rows = [["Fund", "Size", "Manager", "Return"], ["Alder", "12", "Okafor", "5.5"], ["Birch", "30", "Lund", "6.1"]]
    assert len(tables(as_csv([[part for cell in row for part in (cell, *gap)] for row in rows]))) == 1


@every_format
@pytest.mark.parametrize("gap", [[], [[""]]])
def test_each_block_has_the_period_above_it_and_the_scale_of_the_first(write, gap):
    header = ["", "Revenue", "Profit"]
    first = [["Segments (in millions) for the half of 2025"], header, ["Alpine", "431", "68"]]
    _, second = tables(write([*first, *gap, ["First half of 2024"], header, ["Alpine", "410", "64"]]))
    assert second.title == "(in millions)\nFirst half of 2024"
    assert facts(second)["64"] == ("Alpine", "Profit", 5 + len(gap), 2)


@every_format
def test_a_header_with_other_periods_starts_a_table_and_a_row_of_years_does_not(write):
    rows = [["", "Q1 2025", "Q2 2025"], ["Sales", "10", "11"], ["Due", "2026", "2027"], ["Costs", "6", "7"]]
    first, second = tables(write([*rows, ["", "Q1 2024", "Q2 2024"], ["Sales", "8", "9"]]))
    assert (facts(first)["7"][1], facts(second)["9"][1]) == ("Q2 2025", "Q2 2024")


def test_a_header_that_an_export_repeats_starts_no_table():
    assert len(tables(as_csv([["Item", "Sales", "Costs"], ["A", "10", "11"]] * 2))) == 1


@pytest.mark.parametrize("write", [as_csv, as_xlsx])
@pytest.mark.parametrize("by_ticker", [False, True])
def test_the_header_rows_of_yfinance_name_the_price_and_the_ticker(write, by_ticker):
    levels = [["Price", "Close", "Close", "Open"], ["Ticker", "BRVN", "TOLK", "BRVN"]]
    [table] = tables(write([*levels[:: -1 if by_ticker else 1], ["Date"], ["2025-06-02", "41.27", "9.5", "40.9"]]))
    assert (table.body, table.title, table.labels[0]) == (3, "", "Date")
    assert set(table.labels[2].split()) == {"Close", "TOLK"}


@every_format
@pytest.mark.parametrize("day", ["2025-06-02", "Jun 2, 2025"])
def test_the_header_rows_of_yfinance_may_name_each_ticker_once(write, day):
    levels = [["Ticker", "BRVN", "", "TOLK", ""], ["Price", "Open", "Close", "Open", "Close"], ["Date"]]
    [table] = tables(write([*levels, [day, "40.9", "41.27", "9.4", "9.5"]]))
    assert (table.body, table.labels) == (3, ("Date", "BRVN Open", "BRVN Close", "TOLK Open", "TOLK Close"))


@every_format
def test_a_row_of_figures_takes_the_labels_below_it(write):
    [table] = tables(write([["184", "47"], ["Revenue", "EBITDA"]]))
    assert (facts(table)["47"][1:], table.body) == (("EBITDA", 0, 1), 0)


def test_a_title_reaches_back_to_the_paragraph_before_and_a_like_table_shares_its_scale():
    table = "| | Sales |\n|---|---|\n| North | 412 |"
    title = ["Marrick Inc.", "Segment results", "(in millions)", "(Unaudited)", "Second quarter of 2025"]
    text = "\n\n".join(["We sold a plant in the first quarter of 2023 for cash.", *title, table, "2024", table])
    assert [each.title.splitlines() for each in read_markdown(text, "").tables] == [title, ["(in millions)", "2024"]]
