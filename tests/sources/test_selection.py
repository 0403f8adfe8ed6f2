import asyncio
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from gateway.domain.content import Content, Table
from gateway.domain.locator import Span
from gateway.domain.source import Origin, Source
from gateway.sources.selection.choice import select
from gateway.sources.selection.tokens import tokens
from tests.support.large_sources import FILLER, filing, prices, read


@pytest.fixture(scope="module")
def report():
    said = {12: "A class action was filed against us in Delaware.", 30: "Our Tromsø smelter reopened in March."}
    return asyncio.run(read(filing(60, said), "report.pdf"))


def shown(selection):
    return "\n".join(excerpt.text for excerpt in selection.excerpts)


def pages(selection):
    return {excerpt.source.content.page_at(excerpt.span.start) for excerpt in selection.excerpts}


async def test_a_table_that_fits_is_shown_whole_with_its_title_and_labels():
    source = await read(b'Sales (in millions)\n\nRegion,2024\n"North | East",1200\n\nSouth,800\n')
    selection = select("anything", [source], 1000)
    assert shown(selection) == "Sales (in millions)\nRegion|2024\nNorth \\| East|1200\nSouth|800"
    assert (selection.excerpts[0].table, selection.excerpts[0].rows) == (0, None)
    assert selection.omissions == selection.partial == ()


async def test_a_text_that_fits_is_shown_to_the_last_word():
    text = "\n\n".join(f"# Part {number}\n\n{FILLER * 20}" for number in range(5)) + " The end."
    selection = select("anything", [await read(text, "note.md")], 10_000)
    assert "".join(text[each.span.start : each.span.end] for each in selection.excerpts) == text
    assert not selection.partial


def test_what_fits_loads_neither_search_nor_polars():
    script = """
import sys
from gateway.domain.content import Content, Table
from gateway.domain.locator import Span
from gateway.domain.source import Origin, Source
from gateway.sources.selection.choice import select
from gateway.tools import artifacts
from gateway.tools.query import tool as query
from gateway.tools import search
table = Table([(1, 2.5, "x")] * 250, labels=("a", "b", "c"))
sources = [Source("a", Origin("file", "a"), Content("", "Text.", (table,)))]
assert not select("question", sources, 15000).partial
artifacts.artifact_tool(sources)
print({"polars", "tantivy"} & sys.modules.keys())
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [("The board met as planned.", 6, 8), ("2024-01-02|185.64|82488700\n", 15, 17), ("公司营业收入同比增长", 10, 20)],
)
def test_tokens_are_not_undercounted(text, least, most):
    assert least <= tokens(text) <= most


def test_a_long_filing_gives_the_page_that_answers_and_the_user_is_told_which_pages(report):
    selection = select("When did the Tromso smelter reopen?", [report], 6000)
    assert 30 in pages(selection)
    assert selection.partial == (report,)
    assert (
        f"only part of report.pdf, which is too long for it: text from {len(pages(selection))} of its 60"
        in (selection.omissions[0])
    )


def test_a_subject_is_found_under_the_words_that_filings_use(report):
    assert "class action" in shown(select("Are there any lawsuits?", [report], 500))


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("What was FY24 capex?", {60}),
        ("Work out the quick ratio.", {59}),
        ("ROA?", {58, 59}),
        ("Go by the P&L.", {58}),
    ],
)
def test_a_measure_or_ratio_brings_the_statements_that_hold_it(report, question, needed):
    assert needed <= pages(select(question, [report], 600))


def test_a_statement_keeps_its_heading_scale_periods_and_last_line(report):
    [statement] = [each.text for each in select("inventory", [report], 600).excerpts if "Inventories" in each.text]
    for part in ("Consolidated Balance Sheets", "(In millions)", "2024 2023", "Total equity"):
        assert part in statement


async def test_a_passage_comes_with_the_heading_that_it_stands_under():
    text = f"# Europe\n\n{FILLER * 200}\n\n# Asia\n\n{FILLER * 100} Typhoons closed two plants. {FILLER * 100}"
    [excerpt] = select("typhoon", [await read(text, "note.md")], 350).excerpts
    assert excerpt.text.startswith("# Asia\n")
    assert "Typhoons closed two plants." in excerpt.text


async def test_a_table_within_a_text_stays_whole_with_its_heading_and_scale_line():
    rows = "".join(f"| Plant {number} | {number * 7} |\n" for number in range(80))
    table = f"## Output\n\n(in thousands)\n\n| Site | 2024 |\n|---|---|\n| Narvik | 5 |\n{rows}"
    source = await read(f"{FILLER * 200}\n\n{table}\n{FILLER * 200}", "note.md")
    [excerpt] = [each for each in select("Narvik", [source], 1000).excerpts if each.table is not None]
    assert excerpt.text == table.strip()


async def test_text_without_spaces_is_searched():
    text = "董事会按计划召开会议。" * 900 + "研发费用增长了百分之十二。" + "董事会按计划召开会议。" * 900
    assert "研发费用增长" in shown(select("研发费用是多少？", [await read(text, "note.txt")], 2500))


async def test_a_small_source_is_whole_beside_large_ones(report):
    note, table = await read("The dividend is unchanged.", "note.txt"), await read(prices(3000), "prices")
    selection = select("Tromsø smelter", [report, table, note], 3000)
    assert selection.partial == (report, table)
    assert {excerpt.source for excerpt in selection.excerpts} == {report, table, note}
    assert "smelter reopened" in shown(selection)


async def test_of_many_large_sources_the_one_that_is_asked_about_is_shown():
    content = (await read(prices(400))).content
    sources = [Source(str(n), Origin("widget", "Prices", params={"symbol": "X" * n}), content) for n in range(1, 30)]
    selection = select("Latest close of XXXXXXXXXXXXXXXXXXXX?", sources, 2000)
    assert sources[19] in {excerpt.source for excerpt in selection.excerpts}
    assert len(selection.omissions) == len(selection.partial) == len(sources)
    assert selection.omissions[-1].startswith("There was no room to show the model any of Prices (symbol: XXX")


async def test_a_large_table_is_described_and_shows_its_extremes_and_latest_rows():
    records = prices(5000, crash=1234)
    selection = select("What was the worst day?", [await read(records, "prices")], 1000)
    [excerpt] = selection.excerpts
    highest = max(range(5000), key=lambda row: records[row]["close"])
    assert {1233, 1234, highest, 4999} <= set(excerpt.rows)
    assert f"date: dates from 1750-01-01 to {records[-1]['date']}" in excerpt.text
    assert "…\n" + "|".join(map(str, records[1233].values())) in excerpt.text
    assert f"a description of the columns and {len(excerpt.rows)} of the 5,000 rows" in selection.omissions[0]


@pytest.mark.parametrize("day", ["1752-03-09", "9 March 1752", "Mar 9th, 1752"])
async def test_a_large_table_shows_the_row_that_the_question_names(day):
    records = [{"symbol": symbol} | record for record in prices(1500) for symbol in ("ACME", "ALL", "BOLT")]
    [excerpt] = select(f"Where did Bolt close on {day}, all in all?", [await read(records)], 250).excerpts
    assert ("BOLT", "1752-03-09") in {(records[row]["symbol"], records[row]["date"]) for row in excerpt.rows}


async def test_a_large_table_of_text_shows_the_rows_with_the_question_s_words():
    records = [{"ref": f"N{row}", "note": "Routine payment"} for row in range(4000)]
    records[2500]["note"] = "Refund of customs duties"
    assert 2500 in select("Was any duty refunded?", [await read(records)], 400).excerpts[0].rows


async def test_a_long_table_within_a_text_is_cut_by_rows_and_the_text_is_kept():
    rows = "".join(f"| {each['date']} | {each['close']} |\n" for each in prices(2000))
    source = await read(f"Prices are in euros.\n\n| date | close |\n|---|---|\n{rows}\nThat is all.", "note.md")
    text = shown(select("close on 1752-03-09", [source], 900))
    assert all(part in text for part in ("Prices are in euros.", "That is all.", "1752-03-09|"))


cells = st.one_of(
    st.none(), st.floats(), st.integers(), st.text(max_size=12), st.sampled_from(["Total", "1/2/24", "(5)"])
)


@hypothesis_settings(max_examples=40)
@given(st.text(max_size=40), st.text(max_size=60), st.lists(st.tuples(cells, cells), max_size=4), st.integers(-5, 900))
def test_the_budget_is_never_exceeded(query, text, rows, budget):
    contents = [Content("", text * 200), Content("", tables=(Table(rows * 200, labels=("date", "")),))]
    sources = [Source(str(at), Origin("file", "name"), content) for at, content in enumerate(contents)]
    selection = select(query, sources, budget)
    assert sum(tokens(excerpt.text) for excerpt in selection.excerpts) <= max(budget, 0)
    assert len(selection.omissions) == len(selection.partial)


async def test_a_very_wide_table_shows_the_columns_that_are_asked_about():
    records = [{"name": f"Fund {row}"} | {f"week {week}": row * week for week in range(300)} for row in range(40)]
    selection = select("Which fund led in week 250?", [await read(records)], 1000)
    assert "|week 250" in shown(selection)
    assert f"|{39 * 250}" in shown(selection)
    assert selection.omissions[0].endswith("in some columns only.")


async def test_a_transcript_in_one_cell_is_searched_like_a_document():
    call = f"{FILLER * 300} We will open a plant in Gdansk. {FILLER * 300}"
    records = [{"quarter": "Q1", "content": FILLER * 600}, {"quarter": "Q2", "content": call}]
    selection = select("Any new plant?", [await read(records)], 400)
    [excerpt] = [each for each in selection.excerpts if "a plant in Gdansk" in each.text]
    assert (excerpt.table, excerpt.rows) == (0, (1,))
    assert excerpt.text.startswith("quarter: Q2\n")
    assert "the passages nearest to the question" in selection.omissions[0]


def test_a_table_on_a_page_is_not_cut_and_takes_its_title_along():
    rows = [("", "2024"), *((f"Plant {number}", str(number * 7)) for number in range(150))]
    lines = "\n".join(" ".join(row).strip() for row in rows)
    before = f"{FILLER}\n" * 100 + "Output by site\n(In thousands)\n"
    extent = Span(len(before), len(before) + len(lines))
    table = Table(rows, labels=rows[0], body=1, title="Output by site\n(In thousands)", extent=extent)
    content = Content("", f"{before}{lines}\n{FILLER * 100}", (table,), pages=(0, 5000))
    [excerpt] = select("Plant 149", [Source("a", Origin("file", "a.pdf"), content)], 1000).excerpts
    assert excerpt.text == f"Output by site\n(In thousands)\n{lines}"
