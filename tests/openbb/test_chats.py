"""Chats of several rounds and turns."""

import pytest

from tests.support.mcp_server import financial_data
from tests.support.model_server import Call, Reply, prompt_text, tool_named
from tests.support.workspace_client import McpTool, Slot, Widget, Workspace

Q2 = "Revenue was $412.5 million in 2025-Q2."
OTHER_Q2 = "TSLY revenue was $97.3 million in 2025-Q2."
FERRIES = "Ferries revenue was $940.1 million."
SEGMENTS = [{"segment": "Ferries", "revenue_musd": 940.1}, {"segment": "Repair", "revenue_musd": 611.7}]


def calling(part, text="", **arguments):
    return lambda body: Reply(text, calls=[Call(tool_named(body, part), arguments)])


def symbols(answer):
    return [chip.info["metadata"]["input_args"]["symbol"] for chip in answer.chips]


@pytest.fixture
async def workspace(gateway, model, revenue):
    return Workspace(await gateway(fetch={"allow": ["127.0.0.1"]}), pinned=[revenue])


@pytest.fixture
def segments():
    return McpTool("Ledger Data", "get_segment_revenue", lambda _: SEGMENTS, matches=Widget("Segment Revenue", []))


async def test_a_follow_up_keeps_its_citations_without_a_fetch(workspace, model):
    model.script(f"{Q2} Headcount is 9,140.", f"- {Q2}")
    await workspace.ask("What was revenue?")
    answer = await workspace.ask("Make that a bullet.")
    assert (answer.calls, symbols(answer)) == ([], ["QLMR"])
    earlier = [message["content"] for message in model.requests[1]["messages"] if message["role"] == "assistant"]
    assert earlier == [f"{Q2} Headcount is 9,140."]


async def test_changed_arguments_and_newer_data_are_fetched_again(workspace, model, revenue):
    model.script(Q2, OTHER_Q2)
    await workspace.ask("What was revenue?")
    revenue.params["symbol"] = "TSLY"
    answer = await workspace.ask("And now?")
    assert (len(answer.calls), symbols(answer)) == (1, ["TSLY"])
    assert "388.2" not in prompt_text(model.requests[1])
    revenue.last_updated += 60_000
    assert len((await workspace.ask("And now?")).calls) == 1


async def test_a_dashboard_widget_with_newer_data_can_be_fetched_again(workspace, model, revenue):
    workspace.pinned, workspace.dashboard = [], [revenue]
    fetch = calling("get_widget_data", widget="quarterly_revenue")
    model.script(fetch, Q2, fetch, Q2, fetch, Q2)
    await workspace.ask("What was revenue?")
    assert (await workspace.ask("And now?")).calls == []
    revenue.data = [{"quarter": "2025-Q2", "revenue_musd": 430.0}]
    revenue.last_updated += 60_000
    assert "$412.5 million: the sources give $430" in (await workspace.ask("And now?")).text


async def test_only_the_call_that_workspace_will_run_is_announced(workspace, model, segments):
    workspace.pinned, workspace.tools = [], [segments]
    model.script(
        lambda body: Reply(calls=[Call(tool_named(body, "segment"), {"ticker": each}) for each in "AB"]), FERRIES
    )
    answer = await workspace.ask("Compare A and B.")
    assert [call["input_arguments"]["parameters"] for call in answer.calls] == [{"ticker": "A"}]
    assert answer.statuses == [("INFO", "Calling Ledger Data get_segment_revenue")]


async def test_a_chart_with_no_words_is_a_whole_answer(workspace, model):
    model.script(calling("show_table_or_chart", kind="line"), "")
    answer = await workspace.ask("Chart revenue.")
    assert (len(answer.artifacts), answer.warnings, answer.text.strip()) == (1, [], "")


async def test_the_model_fetches_other_arguments_and_a_follow_up_keeps_both(workspace, model):
    fetch = calling("get_widget_data", widget="quarterly_revenue", arguments={"symbol": "TSLY"})
    model.script(Q2, fetch, OTHER_Q2, f"QLMR revenue was $412.5 million in 2025-Q2. {OTHER_Q2}")
    await workspace.ask("What was revenue?")
    assert symbols(await workspace.ask("Now the same for TSLY.")) == ["TSLY"]
    answer = await workspace.ask("Put them side by side.")
    assert (answer.calls, symbols(answer)) == ([], ["QLMR", "TSLY"])


async def test_a_failed_fetch_is_tried_again_on_the_next_turn(workspace, model, revenue):
    model.script("There is nothing to go on.", Q2)
    working, revenue.data = revenue.data, Slot(error_type="gateway_error", content="HTTP 503")
    assert len((await workspace.ask("What was revenue?")).warnings) == 1
    revenue.data = working
    answer = await workspace.ask("Try again.")
    assert (answer.warnings, symbols(answer)) == ([], ["QLMR"])


async def test_a_large_catalogue_is_searched_and_options_are_looked_up(workspace, model, revenue):
    revenue.params = {"sector": "food", "symbol": None}
    revenue.lookups = {"symbol": lambda needs: {"food": ["TSLY"]}[needs["industry"]]}
    revenue.param_fields = {"symbol": {"options_params": [{"name": "industry", "inherit_value_from": "sector"}]}}
    workspace.pinned = []
    workspace.catalogue = [*(Widget(f"Weather {number}", []) for number in range(3000)), revenue]
    model.script(
        calling("search_widgets", query="revenue by quarter"),
        calling("options", widget="quarterly_revenue", parameter="symbol"),
        calling("get_widget_data", widget="quarterly_revenue", arguments={"symbol": "TSLY"}),
        OTHER_Q2,
    )
    answer = await workspace.ask("How is the food company doing?")
    assert [call["function"] for call in answer.calls] == ["get_params_options", "get_widget_data"]
    assert symbols(answer) == ["TSLY"]
    assert "TSLY" in prompt_text(model.requests[2])
    assert prompt_text(model.requests[-1]).count("Weather") < 50


async def test_a_matched_tool_gets_one_star_from_workspace_itself(workspace, model, segments):
    workspace.tools = [segments]
    model.script(calling("segment_revenue", ticker="QLMR"), f"{FERRIES} Repair revenue was $611.7 million.", FERRIES)
    answer = await workspace.ask("What is revenue by segment?")
    assert [chip.name for chip in answer.chips] == ["Segment Revenue", "Segment Revenue", "Segment Revenue*"]
    answer = await workspace.ask("Only ferries, please.")
    assert (answer.calls, [chip.name for chip in answer.chips]) == ([], ["Segment Revenue"])


async def test_the_star_survives_an_answer_that_ends_in_a_table(workspace, model, segments):
    workspace.tools = [segments]
    model.script(
        calling("segment_revenue", ticker="QLMR"), "| Segment | Revenue ($M) |\n|---|---|\n| Ferries | 940.1 |"
    )
    assert (await workspace.ask("What is revenue by segment?")).chips[-1].after.endswith("|\n\n")


async def test_a_tool_without_a_match_is_cited_under_its_name(workspace, model, segments):
    segments.matches = None
    workspace.tools = [segments]
    model.script(calling("segment_revenue", ticker="QLMR"), FERRIES)
    [chip] = (await workspace.ask("What is revenue by segment?")).chips
    assert (chip.info["type"], chip.name) == ("direct retrieval", "Ledger Data_get_segment_revenue")
    assert "ticker: QLMR" in chip.words


async def test_text_before_a_call_is_a_message_of_its_own_with_its_own_warnings(workspace, model, segments):
    workspace.tools = [segments]
    model.script(calling("segment_revenue", "Headcount is 9,140. Let me look.", ticker="QLMR"), FERRIES)
    answer = await workspace.ask("What is revenue by segment?")
    before, after = answer.messages
    assert "9,140: could not be traced" in before
    assert after.startswith(FERRIES)
    assert answer.events[-1][0] != "copilotStatusUpdate"


async def test_a_link_outlasts_a_round_trip_and_a_turn(workspace, model, site):
    model.script("Quillon Marine delivered 14 ferries in the second quarter.")
    answer = await workspace.ask(f"What does {site}/quillon-q2 add?")
    assert "urls" not in workspace.posted[-1]
    assert [chip.info["type"] for chip in answer.chips] == ["web"]
    assert [chip.info["type"] for chip in (await workspace.ask("Say it again.")).chips] == ["web"]


async def test_a_signed_link_is_cited_without_its_signature(workspace, model, site):
    model.script("Quillon Marine delivered 14 ferries in the second quarter.")
    [chip] = (await workspace.ask(f"Read {site}/quillon-q2?X-Amz-Signature=s3cret")).chips
    assert "s3cret" not in str(chip.citation)


async def test_a_task_from_another_agent_is_answered(workspace, model):
    model.script(Q2)
    workspace.messages.append({"role": "human", "content": "Ask the desk about Quillon."})
    answer = await workspace.ask("Find the second quarter's revenue.", agent_id="openbb-copilot")
    assert symbols(answer) == ["QLMR"]
    assert "Find the second quarter's revenue." in model.requests[0]["messages"][-1]["content"]


async def test_a_model_error_does_not_cost_an_earlier_turn_its_result(workspace, model):
    model.script(Q2, Reply(status=500), Q2)
    await workspace.ask("What was revenue?")
    failed = await workspace.ask("Shorter.")
    assert (failed.statuses[-1][0], failed.text[0]) == ("WARNING", "⚠")
    answer = await workspace.ask("Shorter.")
    assert (answer.calls, symbols(answer)) == ([], ["QLMR"])


async def test_charts_and_tables_hold_source_cells_and_come_back_as_sources(workspace, model):
    columns = ["quarter", "revenue_musd"]
    shown = [calling("chart", kind=kind, columns=columns) for kind in ("bar", "pie", "table", "table")]
    model.script(*shown, "Here they are.", Q2)
    answer = await workspace.ask("Chart revenue.")
    bar, pie, table, again = answer.artifacts
    assert bar["chart_params"] == {"chartType": "bar", "xKey": "quarter", "yKey": ["revenue_musd"]}
    assert pie["chart_params"] == {"chartType": "pie", "calloutLabelKey": "quarter", "angleKey": "revenue_musd"}
    assert (table["type"], table["content"][1]) == ("table", {"quarter": "2025-Q2", "revenue_musd": 412.5})
    assert table["name"] != again["name"]
    assert symbols(answer) == ["QLMR"] * 4

    workspace.pinned, workspace.messages = [], []
    chip = (await workspace.ask("What was revenue in 2025-Q2?")).chips[0]
    assert chip.info["type"] == "artifact"
    assert chip.name in {artifact["name"] for artifact in answer.artifacts}


async def test_a_checked_drafts_figures_do_not_become_the_users_assumptions(workspace, model):
    draft = "Headcount is 9,140."
    workspace.options = {"check-draft": True}
    await workspace.ask(f"@Quarterly Revenue {draft}")
    workspace.options = {}
    model.script(draft)
    assert (await workspace.ask("Polish it.")).text.startswith("Headcount is 9,140 ⚠ (not traced).")
    assert "could not be traced" in prompt_text(model.requests[0])


async def test_a_tool_that_the_gateway_ran_is_cited_as_its_starred_widget(gateway):
    async with financial_data() as servers:
        workspace = Workspace(await gateway(**servers))
        answer = await workspace.ask("Use the financial data tool to get company revenue data for AAPL")
    assert answer.calls == []
    assert any("matching widget" in message.lower() for _, message in answer.statuses)
    assert answer.chips
    for chip in answer.chips:
        assert (chip.info["type"], chip.info["origin"]) == ("widget", "Financial Data Widgets")
        assert chip.info["description"]
        assert chip.name.endswith("*")
        assert "AAPL" in chip.info["metadata"]["input_args"].values()
