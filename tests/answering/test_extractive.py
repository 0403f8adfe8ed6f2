"""The default model, through the whole pipeline: what it quotes has to pass the checker."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from gateway.answering.extractive.model import NO_SOURCES, NOT_FOR_THE_PERIOD, NOTHING_FITS, OPENING, Extractive
from gateway.answering.model import Prompt, ToolUse
from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.material import Data, File, Material, Prose
from gateway.domain.question import Question, Turn
from gateway.domain.source import Origin
from tests.support import editions
from tests.support.pdfs import drawn


def file(name, text=None):
    data = text.encode() if text else (Path(__file__).parents[2] / "gateway/sample" / name).read_bytes()
    return Material(name, Origin("file", name), File(data, name))


ROWS = [
    {"quarter": "2025-Q1", "revenue_musd": 388.2, "gross_margin_pct": 40.8},
    {"quarter": "2025-Q2", "revenue_musd": 412.5, "gross_margin_pct": 42.3},
]
CONTRACT, TARGET = "Quillon Marine won a ferry contract in May 2025.", "We raise our price target to $64."
WIDGETS = (
    Material("revenue", Origin("widget", "Quarterly Revenue", params={"symbol": "QLMR"}), Data(ROWS)),
    Material("note", Origin("widget", "Analyst Note", params={"symbol": "QLMR"}), Prose(f"{CONTRACT} {TARGET}")),
)
Q1, Q2 = "Revenue for QLMR in 2025-Q1: $388.2 million.", "Revenue for QLMR in 2025-Q2: $412.5 million."
MARGIN = "Gross margin for QLMR in 2025-Q2: 42.3%."
PEERS = file("peers.csv", "symbol,price,market_cap_busd\nAAPL,231.5,3510\nMSFT,415.1,3090\nXOM,118.2,520\n")
PRICES = file("prices.csv", "date,close\n2025-03-03,100\n2025-03-04,104\n2025-03-05,91\n2025-03-06,90\n")


@pytest.fixture
def ask(answer):
    async def run(question, *materials, after=()):
        history = tuple(Turn("user", text) for text in after)
        report = (await answer(Question(question, materials, history)))[-1].report
        assert [claim.text for claim in report.claims if not claim.vouched] == []
        return report

    return run


def claims(report):
    return [claim.text for claim in report.claims]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What were sales in the second quarter?", [Q2]),
        ("Revenue and gross margin in Q2 2025?", [Q2, MARGIN]),
        ("How much did revenue grow in Q2 2025?", [Q1, Q2]),
        ("What is the latest revenue?", [Q2]),
        ("What is the price target?", [TARGET]),
        ("How did Quillon Marine do in the second quarter?", [Q2, MARGIN, CONTRACT, TARGET]),
    ],
)
async def test_it_quotes_what_is_asked_for_and_says_that_it_quotes(ask, question, expected):
    report = await ask(question, *WIDGETS)
    assert claims(report) == expected
    assert report.answer.startswith(OPENING)


@pytest.mark.parametrize(
    ("question", "expected"),
    [("And in Q1?", [Q1]), ("And gross margin?", [MARGIN]), ("Make that three bullets", [Q2])],
)
async def test_a_follow_up_takes_the_rest_from_the_question_before(ask, question, expected):
    assert claims(await ask(question, *WIDGETS, after=["What was revenue in Q2?"])) == expected


async def test_a_source_can_be_asked_about_by_name(ask):
    report = await ask("And what does @Analyst Note say?", *WIDGETS, after=["Summarise revenue and debt."])
    assert claims(report) == [CONTRACT, TARGET]


@pytest.mark.parametrize(
    ("question", "remark"),
    [
        ("Summarise revenue, debt and insider activity.", "do not mention debt or insider activity"),
        ("What was Tesla's revenue?", "do not mention Tesla"),
    ],
)
async def test_it_says_which_part_it_cannot_answer(ask, question, remark):
    report = await ask(question, *WIDGETS)
    assert remark in report.answer
    assert claims(report) == [Q1, Q2]


@pytest.mark.parametrize("question", ["What is the capital of France?", "What was net income?"])
async def test_it_says_when_nothing_fits(ask, question):
    assert (await ask(question, file("revenue.csv"))).answer == NOTHING_FITS


async def test_it_asks_for_sources_when_there_are_none(ask):
    assert (await ask("What was revenue?")).answer == NO_SOURCES


@pytest.mark.parametrize(
    ("question", "source", "expected"),
    [
        ("Which has the highest market cap?", PEERS, ["Market cap for AAPL: $3,510 billion."]),
        ("Compare the price of AAPL and XOM", PEERS, ["Price for AAPL: $231.5.", "Price for XOM: $118.2."]),
        ("What was the price on March 4, 2025?", PRICES, ["Close on 2025-03-04: 104."]),
        ("What was the worst day?", PRICES, ["Close on 2025-03-05 fell 12.50% to 91, from 104 on 2025-03-04."]),
        (
            "What was capex in FY24?",
            file("cash.csv", "Cash flow (EUR millions)\n\n;2023;2024\nCapital expenditure;1.040,5;1.200,2\nTax;3;4\n"),
            ["Capital expenditure in 2024: €1,200.2 million."],
        ),
        ("What was net income in 2024?", file("annual-report.pdf"), ["Net income in 2024: $148.9 million."]),
        ("总部在哪里？", file("a.txt", "公司成立于1999年。总部位于上海。"), ["总部位于上海。"]),
    ],
)
async def test_files_are_answered_with_measure_period_and_unit(ask, question, source, expected):
    assert claims(await ask(question, source)) == expected


async def test_a_why_question_gets_the_reason_first(ask):
    report = await ask("Why did gross margin improve?", file("revenue.csv"), file("note.md"))
    assert claims(report)[0].startswith("Gross margin improved because battery packs")


async def test_quoted_text_stays_text(answer):
    source = file("a.txt", "The backlog [S2] is <b>large</b> | *firm* and ![growing](http://127.0.0.1/a.png).")
    report = (await answer(Question("Backlog?", (source,))))[-1].report
    assert report.answer.endswith(r"- The backlog ‹S2› is &lt;b>large&lt;/b> \| \*firm\* and growing.")


def tool(title, required=("ticker",), **properties):
    schema = {"properties": {"ticker": {"type": "string"}, **properties}, "required": list(required)}
    return ToolSpec(title.replace(" ", "_"), "", schema, title, read_only=False)


TOOLS = (
    tool("Financial Data get_company_revenue_data", year={"anyOf": [{"type": "integer"}, {"type": "null"}]}),
    tool("Ledger Data get_segment_revenue", category={"enum": ["annual", "quarterly"]}),
    tool("Ledger Data delete_segment_revenue"),
)
REVENUE_TOOL, SEGMENT_TOOL = TOOLS[0].name, TOOLS[1].name


async def first_output(prompt):
    outputs = [output async for output in Extractive().stream(prompt)]
    return outputs[0]


@pytest.mark.parametrize(
    ("question", "name", "arguments"),
    [
        ("use the financial data tool to get company revenue data for AAPL", REVENUE_TOOL, {"ticker": "AAPL"}),
        ("Use Ledger Data to get segment revenue for QLMR.", SEGMENT_TOOL, {"ticker": "QLMR"}),
        ("Ledger Data: annual segment revenue for COST", SEGMENT_TOOL, {"ticker": "COST", "category": "annual"}),
        ("Call get_company_revenue_data, ticker=brk.b, for 2024", REVENUE_TOOL, {"ticker": "brk.b", "year": 2024}),
    ],
)
async def test_it_calls_a_tool_that_is_plainly_named(question, name, arguments):
    call = await first_output(Prompt(question, tools=TOOLS))
    assert (call.name, json.loads(call.arguments)) == (name, arguments)


@pytest.mark.parametrize(
    "question",
    ["What is segment revenue for QLMR?", "Don't use Ledger Data for segment revenue of QLMR", "Use Ledger Data, QLMR"],
)
async def test_it_calls_no_tool_on_a_guess(question):
    assert await first_output(Prompt(question, tools=TOOLS)) == NO_SOURCES


async def test_with_no_sources_it_says_which_tools_can_be_named():
    outputs = [output async for output in Extractive().stream(Prompt("What is revenue?", tools=TOOLS[:1]))]
    assert outputs[-1].endswith("name it: Financial Data get_company_revenue_data.")


@pytest.mark.parametrize(
    ("question", "ticker"),
    [("Now the same for MSFT", "MSFT"), ("And XOM?", "XOM"), ("And why?", None), ("Is that above MSFT?", None)],
)
async def test_a_follow_up_with_other_arguments_calls_the_tool_again(question, ticker):
    history = (Turn("user", "Use the Financial Data tool to get revenue for AAPL"), Turn("user", "And QLMR?"))
    expected = ToolCall("call00000", REVENUE_TOOL, json.dumps({"ticker": ticker})) if ticker else NO_SOURCES
    assert await first_output(Prompt(question, history, tools=TOOLS)) == expected


@pytest.mark.parametrize("read_only", [True, False])
async def test_a_follow_up_without_the_result_repeats_only_a_read_only_call(read_only):
    asked = ("Use the Financial Data tool to get revenue for AAPL", "And QLMR?", "Which quarter was highest?")
    history, tools = tuple(Turn("user", text) for text in asked), (replace(TOOLS[0], read_only=read_only),)
    expected = ToolCall("call00000", REVENUE_TOOL, '{"ticker": "QLMR"}') if read_only else NO_SOURCES
    assert await first_output(Prompt("Make that three bullets.", history, tools=tools)) == expected


async def test_it_names_an_argument_that_is_not_evident():
    assert "ticker=" in await first_output(Prompt("Use Ledger Data to get segment revenue.", tools=TOOLS))


async def test_it_does_not_call_again_after_a_failure():
    prompt = Prompt("Use Ledger Data to get segment revenue for QLMR and AAPL.", tools=TOOLS)
    failed = ToolUse(ToolCall("1", SEGMENT_TOOL, '{"ticker": "QLMR"}'), "Error: no such ticker")
    assert "could not get a result" in await first_output(replace(prompt, uses=(failed,)))


STATEMENT = """Statement of income (in millions of US dollars)
,2018,2017
Net sales,"32,765","31,657"
Cost of sales,"16,682","16,055"
"Other expense (income), net",207,144
Net income attributable to Acme,"5,349","4,858"
Cash,"2,853","3,053"
"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Net income in 2018?", ["Net income attributable to Acme in 2018: $5,349 million."]),
        ("Gross margin in 2018?", ["Net sales in 2018: $32,765 million.", "Cost of sales in 2018: $16,682 million."]),
        ("Operating cash flow in 2018?", []),
    ],
)
async def test_a_line_that_only_shares_words_with_the_measure_is_not_quoted(ask, question, expected):
    assert claims(await ask(question, file("income.csv", STATEMENT))) == expected


FILING = """\
# Contents

| Item | Page |
|---|---|
| Report of the auditor | 55 |

# Segments

Income from this segment's operations is discussed in the statement below, in millions of dollars:

| | 2024 | 2023 |
|---|---|---|
| Operating income | $20 | $18 |

We operated 12 yards at the end of 2024. Our yards are large. Net of tax, little else changed.

{filler}

# Consolidated Statement of Income (in millions)

| | 2024 | 2023 |
|---|---|---|
| Revenue | $900 | $800 |
| Cost of sales | 500 | 450 |
| Yard expense | 50 | 45 |
| Operating income | 150 | 120 |
| Net income | $110 | $90 |
| Diluted earnings per share | $2.20 | $1.80 |
"""
REVENUE_2024, OPERATING = "Revenue in 2024: $900 million.", "Operating income in 2024: $150 million."
EPS = "Diluted earnings per share in 2024: $2.20."


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What was operating income in 2024?", [OPERATING]),
        ("What was diluted EPS in 2024?", [EPS]),
        ("How many yards does it operate?", ["We operated 12 yards at the end of 2024."]),
    ],
)
async def test_a_filing_is_answered_from_its_statement_and_with_nothing_beside_the_point(ask, question, expected):
    assert claims(await ask(question, file("filing.md", FILING.format(filler="")))) == expected


async def test_a_summary_of_a_long_filing_gives_its_headline_figures(ask):
    filler = "\n\n".join(f"This report is the {count}th report to summarise a report." for count in range(4000))
    report = await ask("Summarise this report.", file("filing.md", FILING.format(filler=filler)))
    assert claims(report)[:4] == [REVENUE_2024, OPERATING, "Net income in 2024: $110 million.", EPS]


async def test_a_line_over_all_columns_gives_their_period_and_a_share_is_no_amount(ask):
    table = "Statement of earnings ($ millions)\nSecond Quarter\n,2023,2023 Percent to Sales\nGross profit,170,68.0\n"
    report = await ask("What was gross profit?", file("earnings.csv", table))
    assert claims(report) == ["Gross profit in Q2 2023: $170 million."]


def table_page(title, lines):
    def draw(canvas):
        canvas.drawString(72, 780, title)
        canvas.drawString(72, 760, "(Dollars in millions)")
        for number, (label, *cells) in enumerate([("", "2024", "2023"), *lines]):
            canvas.drawString(72, 740 - 16 * number, label)
            for column, cell in enumerate(cells):
                canvas.drawRightString(420 + 70 * column, 740 - 16 * number, cell)

    return draw


async def test_a_total_is_the_line_of_the_statement_and_not_the_total_of_a_segment(ask):
    segment = [("Ferries", "210", "200"), ("Tugs", "130", "110"), ("Total revenues", "340", "310")]
    labels = (
        "Revenues;Cost of sales;Gross profit;Administrative;Operating income;Interest;Income before tax;Tax;Net income"
    )
    statement = [(label, f"{900 - 70 * at}", f"{800 - 60 * at}") for at, label in enumerate(labels.split(";"))]
    pdf = drawn(table_page("Baltic", segment), table_page("Consolidated Statements of Income", statement))
    filing = Material("filing.pdf", Origin("file", "filing.pdf"), File(pdf, "filing.pdf"))
    assert claims(await ask("What were total revenues in 2024?", filing)) == ["Revenues in 2024: $900 million."]
    assert "340" in (await ask("What were total Baltic revenues in 2024?", filing)).answer


async def test_a_line_per_share_says_so_and_a_note_on_the_scale_is_no_heading(ask, answer):
    lines = ["Statement of income ($ in millions)", ",2024", "(In millions except per share data),", "Revenue,900"]
    table = file("income.csv", "\n".join([*lines, "Tax,40", "Earnings per share:,", "Net income,2.20"]))
    assert claims(await ask("What was revenue?", table)) == [REVENUE_2024]
    assert claims(await ask("What were earnings per share?", table)) == ["Earnings per share in 2024: $2.20."]
    assert claims((await answer(Question("What was net income?", (table,))))[-1].report) == []


ANNUAL = file(
    "annual.md",
    "# Norvane Inc.\n\nAnnual report for the year ended December 31, 2024\n\n"
    "We had 3,120 employees at the end of 2024. Our employees build turbines.\n\n"
    "| | 2024 | 2023 |\n|-|-|-|\n| Revenue | $900 | $800 |\n\nHedges\n\n| | Gain |\n|-|-|\n| Revenue | $25 |\n",
)
STAFF = file("staff.csv", "office,employees\nLeeds,41\nPorto,77\n")


async def test_a_company_is_not_answered_for_from_a_table_that_does_not_name_it(ask):
    report = await ask("How many employees does Norvane have?", STAFF, ANNUAL)
    assert claims(report) == ["We had 3,120 employees at the end of 2024."]
    assert claims(await ask("How many employees are in Porto?", STAFF, ANNUAL))[0] == "Employees for Porto: 77."


@pytest.mark.parametrize("question", ["What was revenue in 2019?", "How many employees did it have in 2019?"])
async def test_nothing_is_quoted_for_a_year_that_the_source_lacks(ask, question):
    assert (await ask(question, ANNUAL)).answer == NOT_FOR_THE_PERIOD


async def test_a_table_of_words_is_quoted_too(ask):
    ratings = file("ratings.csv", "company,sector,rating\nOderan,Energy,Hold\nTessilva,Technology,Buy\n")
    assert claims(await ask("What is the sector of Oderan?", ratings)) == ["Sector for Oderan: Energy."]


async def test_a_measure_in_capitals_is_no_name_that_the_sources_lack(ask):
    report = await ask("What were Revenue and Gross Margin in 2025-Q2?", file("revenue.csv"))
    assert report.answer.startswith(OPENING)


async def test_it_quotes_what_a_section_gained_and_lost(ask):
    years = [file(f"{year}.md", editions.as_markdown(editions.sections(year))) for year in (2021, 2024)]
    report = await ask("What is new in the risk factors?", *years)
    added, removed = report.answer.split("Removed since 2021.md:")
    assert editions.RANSOMWARE in added
    assert editions.LIBOR in removed
    assert editions.STRIKES not in report.answer
    assert all(claim.note.startswith("Searched") and not claim.warns for claim in report.claims)
