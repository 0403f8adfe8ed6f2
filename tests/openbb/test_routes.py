"""Discovery, refusals, and the connection itself."""

import asyncio
import json

import aiohttp

from protocols.openbb import sse
from tests.support.model_server import Reply
from tests.support.service import until
from tests.support.workspace_client import Widget, Workspace, parse_events

HELLO = {"messages": [{"role": "human", "content": "Hello"}]}


async def agent(url):
    async with aiohttp.request("GET", f"{url}/agents.json") as response:
        body = await response.text()
    assert "null" not in body
    return json.loads(body)["citation-gateway"]


async def test_discovery_offers_every_feature_with_both_toggles_off(gateway):
    described = await agent(await gateway())
    features = described["features"]
    assert described["endpoints"] == {"query": "/v1/query"}
    assert {name for name, value in features.items() if value is True} == {
        "streaming",
        "widget-dashboard-select",
        "widget-dashboard-search",
        "widget-global-search",
        "file-upload",
        "mcp-tools",
    }
    assert (features["check-draft"]["default"], features["evidence-link"]["default"]) == (False, False)


async def test_no_evidence_toggle_is_offered_when_storing_is_off(gateway):
    assert "evidence-link" not in (await agent(await gateway(storage={"evidence": False})))["features"]


async def test_a_malformed_request_is_explained_inside_a_stream(gateway):
    answer = await Workspace(await gateway()).send({"messages": [{"role": "human", "content": 7}]})
    assert answer.statuses == [("ERROR", "The request is not valid: messages[0].content must be a string.")]


async def test_a_result_that_is_too_large_is_refused_and_the_chat_goes_on(gateway, model, revenue):
    workspace = Workspace(await gateway(limits={"body_megabytes": 0.1}), pinned=[Widget("Ticks", "x" * 2_000_000)])
    level, message = (await workspace.ask("What happened?")).statuses[-1]
    assert (level, "0.1" in message) == ("ERROR", True)
    model.script("Revenue was $412.5 million in 2025-Q2.")
    workspace.pinned = [revenue]
    assert len((await workspace.ask("What was revenue?")).chips) == 1


async def test_a_caller_past_the_rate_limit_is_told_so(gateway, model):
    workspace = Workspace(await gateway(limits={"questions_per_minute": 1}))
    await workspace.ask("Hello")
    refused = await workspace.ask("Hello again")
    assert refused.statuses[-1][0] == "ERROR"
    assert "minute" in refused.text
    assert len(model.requests) == 1


async def test_comments_keep_the_stream_alive_while_the_model_thinks(gateway, model, monkeypatch):
    monkeypatch.setattr(sse, "KEEP_ALIVE_SECONDS", 0.02)
    model.script(Reply([thought := asyncio.Event(), "Hello."]))
    async with aiohttp.request("POST", f"{await gateway()}/v1/query", json=HELLO) as response:
        assert response.headers["X-Accel-Buffering"] == "no"
        stream = await response.content.readuntil(b": keep-alive\n\n")
        thought.set()
        stream += await response.read()
    text = "".join(data["delta"] for name, data in parse_events(stream) if name == "copilotMessageChunk")
    assert text.startswith("Hello.")


async def test_text_arrives_as_it_is_written_and_leaving_stops_the_model(gateway, model):
    model.script(Reply("The first words come", end="stall"))
    url = await gateway(limits={"concurrent_answers": 1})
    async with aiohttp.request("POST", f"{url}/v1/query", json=HELLO) as response:
        await response.content.readuntil(b"first")
    await until(model.hung_up.is_set)
    model.script("Hello.")
    assert (await Workspace(url).ask("Hello")).warnings == []


async def test_a_client_that_stops_reading_stops_the_model(gateway, model, monkeypatch):
    monkeypatch.setattr(sse, "KEEP_ALIVE_SECONDS", 0.05)
    monkeypatch.setattr(sse, "UNREAD_SECONDS", 0.05)
    model.script(Reply(["```\n", *["x" * 20_000 + "\n"] * 1000], end="stall"))
    async with aiohttp.request("POST", f"{await gateway()}/v1/query", json=HELLO):
        await until(model.hung_up.is_set)
    assert model.active == 0
