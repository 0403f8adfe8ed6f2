import json
from itertools import pairwise

import pytest
from mcp.server.fastmcp import FastMCP

from gateway.domain.calls import ClientTool, RunTool
from gateway.domain.events import Step
from gateway.domain.question import Question, Turn
from tests.support.mcp_server import calling, offered, serving_mcp
from tests.support.model_server import prompt_text
from tests.support.questions import REVENUE, verdicts_of
from tests.support.workspace_client import McpTool, Workspace

CLAIM = "Revenue was $412.5 million in Q2 2025."
FILLER = {f"crop_{number}": f"Harvests in district {number}." for number in range(140)}
WANTED = {
    "income_statement": "Get the income statement of a company.",
    "getYieldCurve": "Government rates by maturity.",
}


@pytest.fixture
async def market():
    mcp = FastMCP("Market", stateless_http=True, json_response=True)

    def rows(symbol: str) -> list[dict]:
        return REVENUE

    for name, description in (FILLER | WANTED).items():
        mcp.add_tool(rows, name, description=description)
    async with serving_mcp(mcp) as url:
        yield {"mcp_servers": [{"name": "Market", "url": f"{url}/mcp"}]}


@pytest.mark.parametrize(
    ("question", "fitting"),
    [
        (Question("What was QLMR's net income?"), ["Market_income_statement"]),
        (Question("What were its revenues?"), ["Market_income_statement"]),
        (Question("Show the yield curve."), ["Market_getYieldCurve"]),
        (Question("And in May?", history=(Turn("user", "Show the yield curve."),)), ["Market_getYieldCurve"]),
        (Question("Hello."), []),
    ],
)
async def test_of_many_tools_only_those_that_fit_are_offered(answer, model, market, question, fitting):
    await answer(question, **market)
    assert offered(model.requests[0]) == [*fitting, "search_tools", "call_tool"]


@pytest.mark.parametrize(
    "call",
    [
        calling("call_tool", {"name": "Market_income_statement", "arguments": {"symbol": "QLMR"}}),
        calling("call_tool", {"name": "Market_income_statement", "arguments": '{"symbol": "QLMR"}'}),
        calling("call_tool", {"name": "Market_income_statement", "symbol": "QLMR"}),
        calling("Market_income_statement", {"symbol": "QLMR"}),
    ],
)
async def test_a_tool_that_was_found_is_called_while_the_offer_stays_the_same(answer, model, market, call):
    model.script(calling("search_tools", {"query": "income statement"}), call, CLAIM)
    events = await answer(Question("How is QLMR doing?"), **market)
    found = prompt_text(model.requests[1])
    assert "Market_income_statement: Get the income statement" in found
    assert '"required":["symbol"]' in found
    assert verdicts_of(events) == ["supported"]
    assert events[-1].report.sources[0].origin.params == {"symbol": "QLMR"}
    assert "Calling Market income_statement" in [event.message for event in events if isinstance(event, Step)]
    assert len({json.dumps(request["tools"]) for request in model.requests}) == 1


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"name": "income_statements"}, "The nearest are: Market_income_statement"),
        ({"name": "Market_income_statement", "arguments": {"symbol": 7}}, "is not of type 'string'"),
        ({"arguments": {}}, "'name' is a required property"),
        ('{"name": ', "not valid JSON"),
    ],
)
async def test_the_model_is_told_what_is_wrong_with_such_a_call(answer, model, market, arguments, told):
    model.script(calling("call_tool", arguments), "I cannot.")
    await answer(Question("Go."), **market)
    assert told in prompt_text(model.requests[1])


async def test_a_tool_that_the_operator_left_out_is_neither_found_nor_called(answer, model, market):
    market["mcp_servers"][0]["tools"] = list(FILLER)
    call = calling("call_tool", {"name": "Market_income_statement", "arguments": {"symbol": "QLMR"}})
    model.script(calling("search_tools", {"query": "income statement"}), call, "I cannot.")
    events = await answer(Question("Revenue?"), **market)
    assert "No tool matches" in prompt_text(model.requests[1])
    assert events[-1].report.sources == ()


async def test_the_extractive_model_finds_the_tool_that_is_named_and_again_for_a_follow_up(answer, market):
    market["mcp_servers"][0]["read_only"] = True
    named = "Use the market income statement tool for QLMR."
    for question in (Question(named), Question("Which revenue was highest?", history=(Turn("user", named),))):
        events = await answer(question, **market)
        assert [source.origin.name for source in events[-1].report.sources] == ["Market income_statement"]


def workspace_tools(**schema):
    return tuple(ClientTool("17", f"Market_{name}", about, schema) for name, about in (FILLER | WANTED).items())


async def test_the_clients_own_tools_are_searched_too_and_run_there(answer, model):
    model.script(calling("call_tool", {"name": "Market_crop_7", "arguments": {"year": 2024}}))
    events = await answer(Question("Show the yield curve.", client_tools=workspace_tools()))
    assert offered(model.requests[0]) == ["Market_getYieldCurve", "search_tools", "call_tool"]
    assert events[-1].call == RunTool("17", "Market_crop_7", {"year": 2024})


async def test_a_long_list_of_values_is_given_whole_only_when_the_tool_is_named(answer, model):
    tools = workspace_tools(properties={"title": {"title": "Title", "enum": [f"series{n}" for n in range(200)]}})
    searches = [calling("search_tools", {"query": query}) for query in ("yield", "Market_getYieldCurve")]
    model.script(*searches, "Done.")
    await answer(Question("Go.", client_tools=tools))
    assert '"properties":{"title":{"examples":["series0",' in prompt_text(model.requests[1])
    assert ["series199" in prompt_text(request) for request in model.requests] == [False, False, True]


async def test_searching_and_calling_only_add_to_the_prompt_even_across_a_round_trip(gateway, model, market):
    def through(name, **arguments):
        return calling("call_tool", {"name": name, "arguments": arguments})

    search = calling("search_tools", {"query": "income statement"})
    model.script(search, through("Market_income_statement", symbol="QLMR"), through("Desk_note"), CLAIM)
    workspace = Workspace(await gateway(**market), tools=[McpTool("Desk", "note", lambda _: "All is well.")])
    assert [chip.name for chip in (await workspace.ask("How is QLMR doing?")).chips] == ["Market income_statement"]
    assert (len(workspace.posted), len(model.requests)) == (2, 4)
    for earlier, later in pairwise(model.requests):
        assert later["tools"] == earlier["tools"]
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
