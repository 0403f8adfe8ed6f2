import pytest

from gateway.domain.errors import ToolError
from gateway.domain.events import Artifact
from gateway.domain.material import Data, Material
from gateway.domain.question import Question
from gateway.domain.source import Origin
from gateway.tools.artifacts import artifact_tool
from tests.support.large_sources import filing, prices, read
from tests.support.model_server import Call, Reply

QUOTES = b"""Date,Symbol,Close
01/16/2024,ACME,"$1,010.50"
01/16/2024,BOLT,$21
12/29/2023,ACME,$990
12/29/2023,BOLT,$20
"""
REGIONS = b"Region,2023,2024\nNorth,10,12\nSouth,(2),8\nTotal,8,20\n"


async def shown(data, name="table.csv", **arguments):
    artifact = (await artifact_tool([await read(data, name)]).run(arguments)).artifact
    return [artifact.columns, *artifact.rows]


async def test_a_table_holds_the_cells_as_saved():
    where = [{"column": "Symbol", "op": "=", "value": "acme"}]
    assert await shown(QUOTES, kind="table", columns=["date", "close"], where=where) == [
        ("Date", "Close"),
        ("01/16/2024", "$1,010.50"),
        ("12/29/2023", "$990"),
    ]


async def test_a_line_runs_forward_in_time_with_a_series_for_each_symbol():
    assert await shown(QUOTES, kind="line", columns=["Date", "Close"]) == [
        ("Date", "ACME Close ($)", "BOLT Close ($)"),
        ("12/29/2023", 990, 20),
        ("01/16/2024", 1010.5, 21),
    ]


async def test_a_pie_leaves_out_the_total():
    assert await shown(REGIONS, kind="pie", columns=["Region", "2024"]) == [
        ("Region", "2024"),
        ("North", 12),
        ("South", 8),
    ]


async def test_rows_become_series_when_transposed():
    assert (await shown(REGIONS, kind="bar", transpose=True))[1:] == [("2023", 10, -2), ("2024", 12, 8)]


async def test_a_scatter_has_numbers_on_both_axes():
    assert (await shown(REGIONS, kind="scatter", columns=["2023", "2024"]))[1:] == [(10, 12), (-2, 8)]


async def test_a_statement_in_a_pdf_is_named_by_its_page():
    rows = await shown(filing(4, {}), "report.pdf", kind="bar", table="report.pdf page 3", columns=["2024"], limit=2)
    assert [row[0] for row in rows[1:]] == ["Cash and cash equivalents", "Accounts receivable"]


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (REGIONS, {"kind": "bar", "columns": ["Region", "412.5"]}, "There is no column"),
        (REGIONS, {"kind": "pie", "columns": ["Region", "2023"]}, "none of them negative"),
        (QUOTES, {"kind": "bar", "columns": ["Symbol", "Close"]}, "Several rows have the same Symbol"),
        (b"Name,City\nA,Oslo\n", {"kind": "line"}, "needs a column"),
        (prices(5001), {"kind": "line"}, "at most 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_chart_that_would_mislead_is_refused(data, arguments, message):
    with pytest.raises(ToolError, match=message):
        await shown(data, **arguments)


async def test_a_query_s_result_is_charted(model, answer):
    data = prices(3000)
    yearly = {"group_by": ["year"], "aggregate": [{"function": "sum", "column": "volume"}]}
    model.script(
        Reply(calls=[Call("query_table", yearly)]),
        Reply(calls=[Call("show_table_or_chart", {"kind": "bar", "table": "Query 1 of Prices"})]),
        "Here is the chart.",
    )
    material = Material("prices", Origin("widget", "Prices"), Data(data))
    events = await answer(Question("Chart the volume by year.", (material,), shows_artifacts=True))
    [chart] = [event for event in events if isinstance(event, Artifact)]
    assert (chart.title, chart.columns) == ("total volume by year", ("year", "total volume"))
    assert chart.rows[0] == ("1750", sum(row["volume"] for row in data[:365]))
