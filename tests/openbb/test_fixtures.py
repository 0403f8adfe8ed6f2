"""The twelve request fixtures, sent to the running service."""

import json
import re

import pytest
from openbb_ai.models import Citation

from tests.support.model_server import Call, Reply, prompt_text, tool_named
from tests.support.workspace_client import FIXTURES, Workspace

Q2 = "Revenue was $412.5 million in 2025-Q2."


@pytest.fixture
async def send(gateway, site):
    workspace = Workspace(await gateway(fetch={"allow": ["127.0.0.1"]}))

    async def send_fixture(number):
        body = re.sub(r"https://[\w.]+\.example", site, FIXTURES[number])
        assert ".example" not in body
        answer = await workspace.send(json.loads(body))
        for chip in answer.chips:
            Citation.model_validate(json.loads(json.dumps(chip.citation)))
        return answer

    return send_fixture


def requested(answer):
    [call] = answer.calls
    assert call["extra_state"]
    return [(source["id"], source["input_args"]) for source in call["input_arguments"]["data_sources"]]


async def test_every_fixture_gets_an_answer_or_a_call_with_no_model_at_all(send):
    for number in sorted(FIXTURES):
        answer = await send(number)
        assert answer.events[-1][0] != "copilotStatusUpdate", (number, answer.statuses)
        assert answer.calls or answer.text, number


async def test_01_pinned_widgets_are_fetched_before_the_model_is_asked(send, model):
    answer = await send("01")
    assert answer.calls[0]["input_arguments"] == json.loads(FIXTURES["02"])["messages"][-1]["input_arguments"]
    assert answer.calls[0]["extra_state"]["timezone"] == "Europe/Lisbon"
    assert model.requests == []


async def test_02_each_claim_is_followed_by_the_chip_of_its_widget(send, model):
    second = "Quillon Marine won a ferry contract in May 2025."
    model.script(f"{Q2} {second}")
    answer = await send("02")
    table, note = answer.chips
    assert (answer.text, table.after, note.after) == (f"{Q2} {second}", Q2, answer.text)
    uuid = "000000a1-5c1e-4b7a-9d42-7e0f3a6b00a1"
    assert table.info == {
        "type": "widget",
        "origin": "Larkspur Research",
        "widget_id": "quarterly_revenue",
        "uuid": uuid,
        "name": "Quarterly Revenue",
        "description": "Revenue and gross margin by quarter.",
        "metadata": {"input_args": {"symbol": "QLMR", "year": 2025}, "widget_uuid": uuid},
        "citable": True,
    }
    assert table.words == (
        "Arguments: symbol: QLMR, year: 2025\nVerdict: Supported\nPlace: 2025-Q2, revenue_musd\nQuote: 412.5"
    )
    assert (note.name, note.details[-1]["Quote"]) == ("Analyst Note", second)


async def test_03_failed_and_empty_fetches_are_reported_and_never_cited(send, model):
    model.script(f"{Q2} Debt is $503 million.")
    answer = await send("03")
    assert [level for level, _ in answer.statuses if level != "INFO"] == ["WARNING", "WARNING"]
    assert "Debt Schedule" in answer.warnings[0]
    assert "HTTP 503" in answer.warnings[0]
    assert "Insider Trades" in answer.warnings[1]
    assert [chip.name for chip in answer.chips] == ["Quarterly Revenue"]
    assert "$503 million ⚠ (not traced)." in answer.text
    assert answer.text.count("could not be read") == 2


async def test_04_a_pdf_chip_opens_its_file_at_the_cited_words(send, model):
    model.script("The order backlog reached 918 million dollars.")
    answer = await send("04")
    [chip] = answer.chips
    assert (chip.details[0]["Filename"], chip.details[0]["Page"]) == ("qlmr_2025_annual.pdf", 2)
    assert chip.info["metadata"]["input_args"] == {"files": ["qlmr_2025_annual.pdf"]}
    assert chip.boxes
    for box in chip.boxes:
        assert box["page"] == 2
        assert 70 <= box["x0"] < box["x1"] <= 321
        assert 59 <= box["top"] < box["bottom"] <= 78
    assert "**Verdict:** Supported" in chip.citation["artifacts"][0]["content"]
    [warning] = answer.warnings
    assert "tessaly_memo.pdf" in warning
    assert "X-Amz" not in json.dumps(answer.events)


async def test_05_the_users_tool_is_called_by_its_own_name(send, model):
    model.script(lambda body: Reply(calls=[Call(tool_named(body, "segment_revenue"), {"ticker": "QLMR"})]))
    [call] = (await send("05")).calls
    assert call["function"] == "execute_agent_tool"
    assert call["input_arguments"] == {
        "server_id": "1772440000000",
        "tool_name": "Ledger Data_get_segment_revenue",
        "parameters": {"ticker": "QLMR"},
    }


async def test_06_a_tools_chip_names_the_matched_widget_without_the_star(send, model):
    model.script("Ferries revenue was $940.1 million.")
    answer = await send("06")
    [chip] = answer.chips
    assert (chip.name, chip.info["widget_id"]) == ("Segment Revenue", "segment_revenue")
    assert chip.info["metadata"] == {"input_args": {"ticker": "QLMR", "category": "annual"}}
    assert "Tool: Ledger Data_get_segment_revenue" in chip.words
    assert "category: annual" in chip.words
    assert answer.events[-1][0] != "copilotStatusUpdate"


async def test_07_tool_errors_are_never_evidence(send, model):
    model.script("Unknown ticker QLMRX. The request timed out.")
    answer = await send("07")
    assert answer.chips == []
    assert "Unknown ticker QLMRX" in answer.warnings[0]
    assert "timed out" in answer.warnings[1]


async def test_08_a_follow_up_fetches_only_the_newly_pinned_widget(send, model):
    answer = await send("08")
    assert requested(answer) == [("analyst_note", {"symbol": "QLMR"})]
    assert answer.warnings == []


async def test_09_an_artifact_and_a_link_are_cited(send, model, site):
    model.script(f"{Q2} Quillon Marine delivered 14 ferries in the second quarter.")
    artifact, page = (await send("09")).chips
    assert (artifact.info["type"], artifact.name) == ("artifact", "revenue_table")
    assert (page.info["type"], page.details[0]["Link"]) == ("web", f"{site}/quillon-q2")
    assert "14 ferries" in page.details[1]["Quote"]
    assert "<|" not in prompt_text(model.requests[0])


async def test_10_the_model_picks_a_widget_from_the_catalogue(send, model):
    model.script(Reply(calls=[Call("get_widget_data", {"widget": "peer_table", "arguments": {"symbol": "QLMR"}})]))
    answer = await send("10")
    assert requested(answer) == [("peer_table", {"sector": "marine", "symbol": "QLMR"})]
    assert "widget_uuid" not in answer.calls[0]["input_arguments"]["data_sources"][0]


async def test_11_widgets_that_the_sdk_rejects_spoil_nothing(send, model):
    assert requested(await send("11")) == [("quarterly_revenue", {"symbol": "QLMR", "year": 2025})]


async def test_12_results_that_the_sdk_rejects_spoil_nothing(send, model):
    model.script(f"The desk expects 6% growth in 2026. {Q2} The desk expects 6% growth in 2026.")
    answer = await send("12")
    assert [chip.name for chip in answer.chips] == ["Desk Memo", "Desk memo", "Quarterly Revenue", "Desk Memo"]
    assert answer.chips[1].details == [{"Filename": "memo.pdf", "Page": 3}]
    assert [warning.split(" could not")[0] for warning in answer.warnings] == ["qlmr_2023_annual.pdf", "Investor Deck"]
