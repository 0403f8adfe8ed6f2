import asyncio
import re
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.attribution.figures.derived import originals
from gateway.domain.claim import Evidence, Verdict
from gateway.domain.content import Content, Table, cell_text
from gateway.domain.errors import ToolError
from gateway.domain.events import Finished
from gateway.domain.locator import CellAt
from gateway.domain.material import Data, Material
from gateway.domain.question import Question
from gateway.domain.source import Origin, Source
from gateway.tools.query.tables import OPERATORS
from gateway.tools.query.tool import TableQueries
from tests.attribution.figures import checking
from tests.support.large_sources import prices, read
from tests.support.model_server import Call, Reply, pointer_to, prompt_text

WORST_DAY = {"change": {"column": "close"}, "sort_by": "change", "limit": 1}
SALES = b"""Sales by region (in thousands)

Date,Region,Sales,Margin
2024-01-31,NA,"1,200",10%
2024-01-31,EU,(200),20%

2024-04-30,NA,"1,500",12%
2024-04-30,EU,300,n/a
2025-01-31,NA,900,14%
2025-01-31,EU,600,30%
Total,,"4,300",
Source: ledger,,,
"""


async def query(source, **arguments):
    queries = TableQueries()
    return queries, await queries.tool([source]).run(arguments)


async def records(data, **arguments):
    _, result = await query(await read(data), **arguments)
    table = result.sources[0].content.tables[0]
    return [dict(zip(table.labels, row, strict=True)) for row in table.rows]


async def judged(source, text, **arguments):
    """The claim, against the query's result alone."""
    _, result = await query(source, **arguments)
    return checking.claim(text, *result.sources)


def cells(claim):
    return [(each.locator.row, each.locator.column, each.quote, each.role) for each in claim.evidence]


def where(column, op, value):
    return [{"column": column, "op": op, "value": value}]


def of(function, column):
    return [{"function": function, "column": column}]


async def test_a_sum_reads_cells_as_saved_and_leaves_out_the_total_row():
    assert await records(SALES, aggregate=of("sum", "sales")) == [{"total Sales": 4300}]
    assert await records(SALES, aggregate=[{"function": "count"}]) == [{"count of rows": 6}]


async def test_cells_that_are_no_numbers_are_said_to_be_left_out():
    data = [{"sales": cell} for cell in ("１０", "2*", "3", "4", "5", "n/a", "about 7")]
    claim = await judged(await read(data), "Total sales were 24.", aggregate=of("sum", "sales"))
    assert claim.working.endswith("= 24")
    assert "1 of the cells in sales could not be read as numbers" in claim.note


async def test_a_subtotal_is_left_out_but_a_company_called_total_is_not():
    data = b"Name,Sales\nTotal SA,50\nShell,30\nTotal Europe,80\nExxon,40\n"
    assert await records(data, aggregate=of("sum", "Sales")) == [{"total Sales": 120}]


async def test_groups_are_sorted_by_their_aggregate():
    found = await records(
        SALES, group_by=["Region"], aggregate=of("average", "Margin"), sort_by="margin", descending=True
    )
    assert found == [{"Region": "EU", "average Margin": "25%"}, {"Region": "NA", "average Margin": "12%"}]


async def test_rows_group_by_period():
    found = await records(SALES, group_by=["quarter"], aggregate=of("sum", "Sales"))
    assert [tuple(row.values()) for row in found] == [("2024-Q1", 1000), ("2024-Q2", 1800), ("2025-Q1", 1500)]


async def test_an_aggregate_is_labelled_with_whose_it_is_and_its_period():
    conditions = where("Region", "=", "na") + where("Date", "=", 2024)
    assert await records(SALES, where=conditions, aggregate=of("sum", "Sales")) == [
        {"Region": "NA", "year": "2024", "total Sales": 2700}
    ]
    assert await records(SALES, where=where("Date", ">", "2024-01"), aggregate=of("sum", "Sales")) == [
        {"first Date": "2024-04-30", "last Date": "2025-01-31", "total Sales": 3300}
    ]


@pytest.mark.parametrize(
    ("conditions", "sales"),
    [
        (where("Sales", "<", 0), ["(200)"]),
        (where("Margin", ">=", "20%"), ["(200)", "600"]),
        (where("Date", "<=", "Q1 2024"), ["1,200", "(200)"]),
        (where("Date", "=", ["2024-04-30", "2026"]) + where("Region", "!=", "EU"), ["1,500"]),
        (where("Region", "contains", "u"), ["(200)", "300", "600"]),
    ],
)
async def test_conditions(conditions, sales):
    assert [row["Sales"] for row in await records(SALES, where=conditions)] == sales


async def test_a_change_is_taken_within_each_series_of_a_long_table_and_before_the_conditions():
    found = await records(SALES, change={"column": "Sales", "as": "difference"}, where=where("Date", "=", "2025"))
    assert [(row["Region"], row["Sales change"]) for row in found] == [("NA", -600), ("EU", 300)]


@pytest.mark.parametrize(
    "data",
    [
        b"date,close\n2024-01-12,100\n2024-01-13,80.5\n2024-02-01,120\n",
        b"Date,Close\n02/01/2024,$120\n01/13/2024,$80.50\n01/12/2024,$100\n",
        b"DATE;CLOSE\n13.01.2024;80,5\n01.02.2024;120\n12.01.2024;100\n",
        b'date,close\n"Feb 1, 2024",120\n"Jan 14, 2024",-\n"Jan 13, 2024",80.5\n"Jan 12, 2024",100\n',
        b"timestamp,close\n1706745600000,120\n1705104000000,80.5\n1705017600000,100\n",
    ],
)
async def test_a_change_follows_time_however_the_file_is_saved(data):
    [row] = await records(data, **WORST_DAY)
    assert list(row.values())[-1] in ("-19.5%", "-19,5%")


async def test_a_change_cites_both_cells_and_shows_its_working_and_the_query():
    source = await read(b"date,close\n2024-01-03,80\n2024-01-02,100\n2024-01-01,99\n")
    claim = await judged(source, "The close fell 20% on 2024-01-03.", **WORST_DAY)
    assert cells(claim) == [(1, 1, "80", "operand"), (2, 1, "100", "operand")]
    assert {each.source for each in claim.evidence} == {source}
    assert (claim.verdict, claim.working) == (Verdict.COMPUTED, "80 / 100 - 1 = -20%")
    assert claim.note == (
        "Query: percentage change in close from the previous row by date; "
        "sorted by close change %, lowest first; first row."
    )


async def test_a_highest_cites_the_winning_cell():
    claim = await judged(await read(SALES), "The highest sales were 1,500.", aggregate=of("max", "Sales"))
    assert (claim.verdict, cells(claim)) == (Verdict.SUPPORTED, [(6, 2, "1,500", "value")])
    assert (claim.evidence[0].row_label, claim.evidence[0].column_label) == ("2024-04-30, NA", "Sales")


async def test_a_small_aggregate_cites_every_cell_and_a_large_one_names_its_range():
    source = await read([{"sales": number} for number in range(1, 101)])
    small = await judged(source, "Total sales were 210.", where=where("sales", "<=", 20), aggregate=of("sum", "sales"))
    large = await judged(source, "Average sales were 50.5.", aggregate=of("average", "sales"))
    assert [each.locator.row for each in small.evidence] == list(range(20))
    assert small.faults[0].is_doubt
    assert small.figures[0].reasons == ("the query covers only rows where sales is at most 20",)
    assert large.working == "average sales over rows 1 to 100 (100 cells, sum 5050) = 50.5"
    assert cells(large) == [(0, 0, "1", "operand"), (99, 0, "100", "operand")]


@pytest.mark.parametrize(
    ("arguments", "text", "verdict"),
    [
        ({"where": where("Sales", "<", 1000)}, "Total sales were 1,600.", Verdict.UNSUPPORTED),
        ({"where": where("Sales", "<", 1000)}, "Sales below 1,000 came to 1,600.", Verdict.COMPUTED),
        ({"where": where("Date", ">", "2024-01")}, "Total sales were 3,300.", Verdict.UNSUPPORTED),
        ({"where": where("Date", ">", "2024-01")}, "Sales since February 2024 were 3,300.", Verdict.COMPUTED),
        ({"where": where("Date", ">", "2024-01"), "group_by": ["year"]}, "2024 sales were 1,800.", Verdict.UNSUPPORTED),
        ({"where": where("Date", ">", "2024"), "group_by": ["year"]}, "2025 sales were 1,500.", Verdict.COMPUTED),
        ({"where": where("Sales", "<", 1000)}, "Sales below 500 came to 1,600.", Verdict.UNSUPPORTED),
        ({"where": where("Date", ">", "2024-01")}, "Sales since June 2023 were 3,300.", Verdict.UNSUPPORTED),
        ({}, "EU sales were 4,300.", Verdict.UNSUPPORTED),
        ({}, "Sales in 2024 were 4,300.", Verdict.UNSUPPORTED),
        ({}, "Total sales were 4,300.", Verdict.COMPUTED),
        ({"group_by": ["Region"]}, "EU sales were 700.", Verdict.COMPUTED),
        ({"where": where("Region", "=", "EU")}, "EU sales were 700.", Verdict.COMPUTED),
    ],
)
async def test_an_aggregate_vouches_only_for_a_claim_about_the_same_rows(arguments, text, verdict):
    claim = await judged(await read(SALES), text, aggregate=of("sum", "Sales"), **arguments)
    assert claim.figures[-1].verdict is verdict


async def test_a_contradiction_cites_the_original_cell():
    claim = await judged(await read(SALES), "Sales for NA were 950 on 2024-04-30.", sort_by="Sales")
    assert (claim.verdict, cells(claim)) == (Verdict.CONTRADICTED, [(6, 2, "1,500", "conflict")])
    assert claim.faults[0].evidence == claim.evidence


async def test_a_result_keeps_the_arguments_and_scale_and_has_the_same_id_when_repeated():
    source = await read(SALES, params={"symbol": "ACME"})
    first, again, other = [(await query(source, limit=limit))[1].sources[0] for limit in (1, 1, 2)]
    assert first.id == again.id != other.id
    assert (first.origin.kind, first.origin.params) == ("query", {"symbol": "ACME"})
    assert "(in thousands)" in first.content.tables[0].title


async def test_nothing_that_the_model_typed_is_in_a_result():
    conditions = where("sales", "<", 777777) + where("DATE", ">", "1777-01-01")
    _, result = await query(await read(SALES), where=conditions, aggregate=of("sum", "SALES"), limit=777)
    table = result.sources[0].content.tables[0]
    assert "777" not in repr((table.rows, table.labels, table.title, result.sources[0].origin.name))
    assert table.labels[-1] == "total Sales"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sort_by": "Profit 999"}, "The columns are: Date; Region; Sales; Margin"),
        ({"aggregate": of("sum", "Region")}, "The columns that do are: Sales, Margin"),
        ({"aggregate": [{"function": "sum"}]}, "sum needs a column"),
        ({"where": where("Region", "!=", "Sales were 999")}, "Its values include: NA; EU"),
        ({"where": where("Region", ">", "A")}, "Region holds text"),
        ({"where": where("Sales", ">", "much")}, '"much" is not one'),
        ({"where": where("Sales", ">", "5%")}, "written without %"),
        ({"where": where("Date", "=", "last week")}, "Write a date as"),
        ({"table": "other.csv"}, 'There is no such table: "table.csv"'),
    ],
)
async def test_a_bad_query_tells_the_model_what_to_do(arguments, message):
    with pytest.raises(ToolError, match=re.escape(message)):
        await query(await read(SALES), **arguments)


async def test_currencies_are_not_added_to_each_other():
    with pytest.raises(ToolError, match=r"mixes \$ and €"):
        await records([{"Price": "$5"}, {"Price": "€7"}], aggregate=of("sum", "Price"))


async def test_dates_that_read_two_ways_are_not_filtered():
    with pytest.raises(ToolError, match="day or the month first"):
        await records(b"date,n\n01/02/2024,1\n01/03/2024,2\n", where=where("date", "=", "2024-02"))


async def test_no_rows_give_no_source():
    _, result = await query(await read(SALES), where=where("Sales", ">", 9000), aggregate=of("average", "Sales"))
    assert (result.sources, result.reply) == ((), "No row meets the conditions.")


async def test_tables_of_one_name_are_told_apart_by_their_arguments():
    acme = await read([{"n": 1}], "Prices", params={"symbol": "ACME"})
    bolt = await read([{"n": 2}], "Prices", params={"symbol": "BOLT"})
    tool = TableQueries().tool([acme, replace(bolt, id="bolt")])
    assert (await tool.run({"table": "prices bolt"})).sources[0].content.tables[0].rows == [(2,)]
    with pytest.raises(ToolError, match="Say which table"):
        await tool.run({"table": "Prices"})


LABELS = ("date", "name", "n")
names = st.sampled_from([*LABELS, "n", "change", "year", "count"])
days = st.sampled_from(["2024-01-02", "2024-05-06", "2023-12-31", "1/2/2024", "Total", None])
texts = st.sampled_from(["A", "a", "B", "Total", "Total B", "", None])
numbers = st.one_of(st.floats(), st.integers(-3, 3), st.sampled_from(["$5", "5%", "(1)", "n/a", None]))
values = st.sampled_from(["a", 0, 2024, "9999", [], ["B", 1]])
condition = st.fixed_dictionaries({"column": names, "op": st.sampled_from(list(OPERATORS)), "value": values})
functions = st.sampled_from(["sum", "average", "median", "min", "max", "count"])
any_query = st.fixed_dictionaries(
    {},
    optional={
        "where": st.lists(condition, max_size=1),
        "change": st.fixed_dictionaries({"column": st.just("n")}, optional={"per": names, "as": st.just("difference")}),
        "group_by": st.lists(names, max_size=2),
        "aggregate": st.lists(st.fixed_dictionaries({"function": functions, "column": names}), max_size=2),
        "sort_by": names,
    },
)


@settings(max_examples=60)
@given(st.lists(st.tuples(days, texts, numbers), min_size=1, max_size=6), any_query)
def test_any_query_is_refused_or_gives_values_that_lead_back_to_the_table(rows, arguments):
    source = Source("t", Origin("file", "t"), Content("", tables=(Table(rows, LABELS, LABELS),)))
    with suppress(ToolError):
        _, result = asyncio.run(query(source, **arguments))
        for answer in result.sources:
            for column, cell in enumerate(answer.content.tables[0].rows[0]):
                evidence = (Evidence(answer, CellAt(0, 0, column), ""),)
                cited = originals(evidence)
                assert cited or cell is None
                assert all(each.quote == cell_text(rows[each.locator.row][each.locator.column]) for each in cited)


async def report_on(answer, question, data, **sections):
    events = await answer(Question(question, (Material("prices", Origin("widget", "Prices"), Data(data)),)), **sections)
    assert isinstance(events[-1], Finished), events[-1]
    return events[-1].report


async def test_the_worst_day_of_100_000_is_found_and_vouched_for(model, answer):
    data = prices(100_000, crash=61_803)

    def reply(body):
        day, fall = re.search(r"([\d-]+)\|[\d.]+\|\d+\|-([\d.]+)%", prompt_text(body)).groups()
        return (
            f"The worst day was {day}, when the close fell {float(fall):.1f}% {pointer_to(body, 'close change %')}. "
            f"On {day} the close fell 31.4% {pointer_to(body, 'close change %')}."
        )

    model.script(Reply(calls=[Call("query_table", WORST_DAY)]), reply)
    right, wrong = (await report_on(answer, "What was the worst day?", data)).claims
    assert data[61_803]["date"] in right.text
    assert right.verdict is Verdict.COMPUTED
    assert {(each.source.id, each.locator) for each in right.evidence} == {
        ("prices", CellAt(0, row, 1)) for row in (61_802, 61_803)
    }
    assert "percentage change in close" in right.note
    assert wrong.warns


async def test_a_number_in_a_condition_cannot_be_cited(model, answer):
    call = Call("query_table", {"where": where("close", "<", 987.65), "aggregate": of("max", "close")})
    model.script(Reply(calls=[call]), lambda body: f"The highest close was 987.65 {pointer_to(body, 'highest close')}.")
    [claim] = (await report_on(answer, "What was the highest close?", prices(3000))).claims
    assert claim.warns


async def test_a_model_without_tools_gets_the_relevant_rows_and_the_user_is_told(model, answer):
    data = prices(3000, crash=1500)
    report = await report_on(answer, "What was the worst day?", data, model={"tools": False})
    assert "tools" not in model.requests[0]
    assert data[1500]["date"] in prompt_text(model.requests[0])
    assert any("saw only part of Prices" in notice for notice in report.notices)


async def test_the_total_of_the_first_rows_is_not_the_tables():
    source = await read([{"city": name, "sales": 100 + at} for at, name in enumerate(["Oslo", "Rome", "Bern"])])
    assert (await judged(source, "Total sales were 303.", sort_by="sales")).vouched
    assert (await judged(source, "Total sales were 201.", sort_by="sales", limit=2)).faults[0].is_doubt
