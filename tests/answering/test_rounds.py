"""A question of several rounds: its prompt only grows while it fits, through Workspace's round trips too."""

import json
from itertools import pairwise

import pytest

from gateway.domain.calls import Lead, Progress, ToolCall
from gateway.domain.events import Step
from gateway.domain.material import File, Material
from gateway.domain.question import Question
from gateway.domain.source import Origin
from gateway.sources.selection.tokens import tokens
from protocols.openbb.state import State
from tests.support.hosted_models import THOUGHT, Hosted, prompt_of
from tests.support.large_sources import filing, prices
from tests.support.model_server import Call, Reply, prompt_text
from tests.support.workspace_client import McpTool, Widget, Workspace, attachment

SMELTER = "Our Narvik smelter employs 412 people."
PDF = filing(60, {41: SMELTER})
REPORT = Material("report", Origin("file", "report.pdf"), File(PDF, "report.pdf"))
Q2 = "Revenue was $412.5 million in 2025-Q2."


def fetch(widget, **arguments):
    return Call("get_widget_data", {"widget": widget, "arguments": arguments})


def page(number):
    return Call("search_documents", {"page": number})


def only_grows(requests):
    return [later.startswith(earlier) for earlier, later in pairwise(map(prompt_of, requests))]


@pytest.fixture
def revenue():
    figures = {"QLMR": 412.5, "TSLY": 97.3}
    return Widget(
        "Quarterly Revenue",
        lambda asked: [{"quarter": "2025-Q2", "revenue_musd": figures[asked["symbol"]]}],
        params={"symbol": "QLMR"},
    )


@pytest.mark.parametrize("direct", [True, False])
@pytest.mark.parametrize("vendor", ["anthropic", "openai", "gemini", "deepseek"])
async def test_turns_come_back_from_workspace_as_they_left(gateway, revenue, vendor, direct):
    async with Hosted(vendor) as hosted:
        hosted.script(
            Reply("I will read the report first.", calls=[page(41), page(999)]),
            Reply(calls=[fetch("quarterly_revenue", symbol="TSLY"), page(42), fetch("quarterly_revenue")]),
            Reply("One more thing.", calls=[Call("Desk_note", {"n": 1}), Call("Desk_note", {"n": 2})]),
            f"{SMELTER} QLMR r{Q2[1:]}",
        )
        url = await gateway(model=hosted.settings(direct=direct))
        note = McpTool("Desk", "note", lambda _: "All is well.")
        workspace = Workspace(url, pinned=[attachment("report.pdf", PDF)], dashboard=[revenue], tools=[note])
        answer = await workspace.ask("How big is the plant?")
    assert [call["function"] for call in answer.calls] == ["get_widget_data"] * 2 + ["execute_agent_tool"]
    assert {chip.name for chip in answer.chips} >= {"report.pdf", "Quarterly Revenue"}
    assert len(hosted.refusals) == (vendor == "openai")
    assert only_grows(hosted.requests) == [True] * 3
    assert all(words in prompt_of(hosted.requests[-1]) for words in ("97.3", "All is well.", "Not run", "last page"))
    assert THOUGHT not in answer.text


async def test_a_large_widget_is_fetched_and_queried_under_the_same_tools(gateway, model):
    query = Call("query_table", {"table": "Prices", "aggregate": [{"function": "max", "column": "close"}]})
    model.script(Reply(calls=[fetch("prices")]), Reply(calls=[query]), "Done.")
    await Workspace(await gateway(), dashboard=[Widget("Prices", prices(3000))]).ask("What was the highest close?")
    assert only_grows(model.requests) == [True, True]
    fetched, queried = (message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool")
    assert "saw only part of Prices" in fetched
    assert "1 of 1 rows" in queried


async def test_results_that_do_not_fit_make_room_and_the_prompt_grows_again(answer, model):
    model.script(*(Reply(calls=[page(number), page(number + 1)]) for number in range(30, 44, 2)), "Done.")
    await answer(Question("How big is the plant?", (REPORT,)))
    grew = only_grows(model.requests)
    assert grew[0]
    assert (False, True) in pairwise(grew)
    assert all(tokens(prompt_text(body)) <= 16_000 for body in model.requests)
    assert SMELTER in prompt_text(model.requests[-1])


async def test_a_model_without_tools_is_shown_more_at_once(answer, model):
    for tools in (True, False):
        await answer(Question("How big is the plant?", (REPORT,)), model={"tools": tools})
    with_tools, without = (tokens(prompt_text(body)) for body in model.requests)
    assert 1.3 * with_tools < without <= 16_000


async def test_reasoning_too_long_for_the_state_costs_no_answer(gateway, revenue, monkeypatch):
    monkeypatch.setattr("tests.support.hosted_models.THOUGHT", "Hmm. " * 20_000)
    async with Hosted("anthropic") as hosted:
        hosted.script(Reply(calls=[fetch("quarterly_revenue")]), Q2)
        url = await gateway(model=hosted.settings(direct=False))
        answer = await Workspace(url, dashboard=[revenue]).ask("What was revenue?")
    assert len(json.dumps(answer.calls[0]["extra_state"])) < 1000
    assert ([chip.name for chip in answer.chips], answer.warnings) == (["Quarterly Revenue"], [])


async def test_a_state_cannot_put_more_than_reasoning_into_a_turn(answer, model):
    reasoning = {"role": "system", "audio": {"id": "a"}, "reasoning_content": "Hmm."}
    call = ToolCall("1", "search_documents", '{"page": 41}', Lead("openai/scripted", "Looking.", reasoning))
    state = State.model_validate_json(State(calls=(call,)).model_dump_json())
    await answer(Question("How big is the plant?", (REPORT,), progress=Progress(1, state.calls, outcomes=(7, -1))))
    turn = model.requests[0]["messages"][-2]
    assert (turn["role"], list(turn)) == ("assistant", ["role", "content", "reasoning_content", "tool_calls"])


async def test_the_reader_is_told_once_that_tools_were_lost(answer, model):
    model.script(lambda body: Reply(status=400, error="does not support tools") if "tools" in body else "Fine.")
    events = await answer(Question("How big is the plant?", (REPORT,)))
    [lost] = [event for event in events if isinstance(event, Step) and "refused tools" in event.message]
    assert lost.warning
    assert lost.message in events[-1].report.notices
