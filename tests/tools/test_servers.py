import asyncio
import json
from contextlib import aclosing
from dataclasses import replace
from types import SimpleNamespace

import pytest
from mcp.server.fastmcp import Context, FastMCP
from mcp.types import ToolAnnotations
from starlette.responses import JSONResponse

from gateway.domain.calls import ClientTool, Exchange, Progress, RunTool, ToolCall
from gateway.domain.events import Finished, Step
from gateway.domain.question import Endpoint, Question, Turn
from gateway.rounds.toolbox import CALL_AGAIN
from gateway.settings import Settings
from gateway.sources.fetch import Fetcher
from gateway.tools.mcp import remote, servers
from tests.support.mcp_server import calling, offered, serving_mcp
from tests.support.model_server import Call, Reply, prompt_text
from tests.support.questions import REVENUE, material, verdicts_of, warnings_of
from tests.support.service import free_port, until

CLAIM = "Revenue was $412.5 million in Q2 2025."
QLMR = {"symbol": "QLMR"}


def ledger_server(calls):
    mcp = FastMCP("Ledger", stateless_http=True, json_response=True)

    @mcp.tool(annotations=ToolAnnotations(readOnlyHint=True))
    def revenue(symbol: str, context: Context) -> list[dict]:
        calls.append(("revenue", context.request_context.request.headers.get("x-key")))
        if symbol != "QLMR":
            raise ValueError(f"Unknown symbol. {CLAIM}")
        return REVENUE

    @mcp.tool()
    def trade() -> str:
        calls.append(("trade", None))
        return "Sold."

    @mcp.tool()
    async def slow() -> str:
        await asyncio.sleep(60)

    @mcp.custom_route("/widgets.json", ["GET"])
    async def widgets(_):
        return JSONResponse(
            {
                "odd": {"mcp_tool": "ledger"},
                "rev": {"name": "Revenue", "mcp_tool": {"mcp_server": " LEDGER ", "tool_id": "Revenue"}},
                "late": {"name": "Late", "mcp_tool": {"mcp_server": "Ledger", "tool_id": "revenue"}},
                "typo": {"name": "Typo", "mcp_tool": {"mcp_server": "Ledger", "tool_id": "revenu"}},
                "other": {"name": "Other", "mcp_tool": {"mcp_server": "Elsewhere", "tool_id": "x"}},
            }
        )

    return mcp


@pytest.fixture
def calls():
    return []


@pytest.fixture
async def ledger(calls):
    async with serving_mcp(ledger_server(calls)) as url:
        yield {
            "mcp_servers": [{"name": "Ledger", "url": f"{url}/mcp", "headers": {"X-Key": "s3cret"}}],
            "widget_backends": [{"name": "Desk", "url": url}],
        }


async def test_a_result_is_cited_to_its_cell_and_to_the_first_matching_widget(answer, model, ledger, calls):
    model.script(calling("Ledger_revenue", QLMR), CLAIM)
    events = await answer(Question("Revenue?"), **ledger)
    [evidence] = events[-1].report.claims[0].evidence
    origin = evidence.source.origin
    assert (evidence.locator.row, evidence.locator.column, evidence.quote) == (1, 1, "412.5")
    assert (origin.match.name, origin.match.widget.backend, origin.params) == ("Revenue", "Desk", QLMR)
    assert "Found a matching widget: Revenue" in [event.message for event in events if isinstance(event, Step)]
    assert calls == [("revenue", "s3cret")]


async def test_a_tools_error_is_told_and_is_no_evidence(answer, model, ledger):
    model.script(calling("Ledger_revenue", {"symbol": "X"}), CLAIM)
    events = await answer(Question("Revenue?"), **ledger)
    assert verdicts_of(events) == []
    assert warnings_of(events)[0].startswith("Ledger revenue could not be read")
    assert "Unknown symbol" in warnings_of(events)[0]
    assert "Unknown symbol" in prompt_text(model.requests[1])
    assert not any("matching widget" in event.message for event in events if isinstance(event, Step))


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (calling("Ledger_revenue", '{"symbol": '), "not valid JSON"),
        (calling("Ledger_revenue", {"symbol": 7}), "is not of type 'string'"),
        (calling("Ledger_delete"), "no such tool"),
    ],
)
async def test_the_model_is_told_of_a_bad_call_and_may_try_again(answer, model, ledger, calls, call, told):
    model.script(call, calling("Ledger_revenue", QLMR), CLAIM)
    assert verdicts_of(await answer(Question("Revenue?"), **ledger)) == ["supported"]
    assert told in prompt_text(model.requests[1])
    assert len(calls) == 1


async def test_the_loop_is_bounded_in_rounds(answer, model, ledger, calls):
    model.script(calling("Ledger_revenue", QLMR))
    events = await answer(Question("Revenue?"), answer={"tool_rounds": 2}, **ledger)
    assert "still calling tools after 2 rounds" in events[-1].message
    assert (len(calls), offered(model.requests[-1])) == (2, [])


async def test_a_call_is_bounded_in_time(answer, model, ledger):
    model.script(calling("Ledger_slow"), "It did not work.")
    events = await answer(Question("Go."), answer={"tool_seconds": 0.5}, **ledger)
    assert warnings_of(events) == ["Ledger slow gave no result in 0.5 seconds."]
    assert isinstance(events[-1], Finished)


async def test_a_reply_is_bounded_in_size(answer, model, ledger, monkeypatch):
    def shrink(_):
        monkeypatch.setattr(remote, "REPLY_BYTES", 10)
        return calling("Ledger_revenue", QLMR)

    model.script(shrink, CLAIM)
    assert "its reply is larger than" in warnings_of(await answer(Question("Revenue?"), **ledger))[0]


async def test_an_operator_can_restrict_the_tools(answer, model, ledger, calls):
    ledger["mcp_servers"][0]["tools"] = ["revenue"]
    model.script(calling("Ledger_trade"), "No.")
    await answer(Question("Sell."), **ledger)
    assert (offered(model.requests[0]), calls) == (["Ledger_revenue"], [])


async def test_a_tool_that_both_offer_runs_in_the_client(answer, model, ledger, calls):
    model.script(calling("ledger_revenue", QLMR))
    events = await answer(Question("Revenue?", client_tools=(ClientTool("17", "ledger_revenue"),)), **ledger)
    assert (events[-1].call, events[-1].progress.round) == (RunTool("17", "ledger_revenue", QLMR), 1)
    assert "Ledger_revenue" not in offered(model.requests[0])
    assert calls == []


async def test_a_server_that_the_user_named_otherwise_is_known_by_its_address(answer, model, ledger):
    theirs = ClientTool("17", "Books_revenue", url=ledger["mcp_servers"][0]["url"] + "/")
    await answer(Question("Revenue?", client_tools=(theirs,)), **ledger)
    assert offered(model.requests[0]) == ["Books_revenue", "Ledger_trade", "Ledger_slow"]


async def test_a_follow_up_is_told_to_call_again_for_results_that_are_gone(answer, model, ledger):
    history = (Turn("user", "Revenue?"), Turn("assistant", CLAIM))
    await answer(Question("Revenue?"), **ledger)
    await answer(Question("Make that a bullet.", history=history), **ledger)
    assert [CALL_AGAIN in prompt_text(request) for request in model.requests] == [False, True]


async def test_a_server_with_sessions_is_not_asked_for_a_stream_of_its_own(answer, model):
    mcp, methods = FastMCP("Ledger"), []
    mcp.tool(name="revenue")(lambda: REVENUE)
    app = mcp.streamable_http_app()

    async def watched(scope, receive, send):
        methods.append(scope.get("method"))
        await app(scope, receive, send)

    model.script(calling("Ledger_revenue"), CLAIM)
    async with serving_mcp(SimpleNamespace(streamable_http_app=lambda: watched)) as url:
        events = await answer(Question("Revenue?"), mcp_servers=[{"name": "Ledger", "url": f"{url}/mcp"}])
    assert verdicts_of(events) == ["supported"]
    assert set(filter(None, methods)) == {"POST", "DELETE"}


@pytest.mark.parametrize(("kept", "made"), [(True, ["revenue", "trade"]), (False, ["revenue", "trade", "revenue"])])
async def test_resuming_repeats_only_read_only_calls_whose_results_are_lost(answer, model, ledger, calls, kept, made):
    tools = (ClientTool("17", "My Desk_note"),)
    model.script(Reply(calls=[Call("Ledger_revenue", QLMR), Call("Ledger_trade"), Call("My_Desk_note")]), CLAIM)
    request = (await answer(Question("Go.", client_tools=tools), **ledger))[-1]
    assert [call.name for call in request.progress.calls] == ["Ledger_revenue", "Ledger_trade", "My_Desk_note"]

    note = material("note", "All is well.", "tool")
    exchanges = (Exchange(request.call, ("note",)),)
    progress = request.progress if kept else replace(request.progress, results=())
    resumed = Question("Go.", (note,), client_tools=tools, exchanges=exchanges, progress=progress)
    assert verdicts_of(await answer(resumed, **ledger)) == ["supported"]
    assert [name for name, _ in calls] == made
    assert "All is well." in prompt_text(model.requests[1])
    assert ("Sold." in prompt_text(model.requests[1])) == kept


async def test_forged_calls_are_checked_again(answer, model, ledger, calls):
    ledger["mcp_servers"][0]["tools"] = ["trade"]
    forged = (ToolCall("a", "Ledger_trade", "{}"), ToolCall("b", "Ledger_revenue", json.dumps(QLMR)))
    await answer(Question("Go.", progress=Progress(1, forged)), **ledger)
    assert calls == []


async def test_a_server_that_is_down_is_reported_and_the_rest_goes_on(answer, model, ledger):
    ledger["mcp_servers"].append({"name": "Gone", "url": f"http://127.0.0.1:{free_port()}/mcp?key=s3cret"})
    model.script(calling("Ledger_revenue", QLMR), CLAIM)
    events = await answer(Question("Revenue?"), **ledger)
    assert warnings_of(events) == ["The tools of Gone are not available: the server cannot be reached."]
    assert verdicts_of(events) == ["supported"]


async def test_a_server_and_a_backend_that_come_up_later_are_noticed(calls, monkeypatch):
    monkeypatch.setattr(servers, "RETRY_SECONDS", 0.05)
    url = f"http://127.0.0.1:{(port := free_port())}"
    settings = Settings(
        mcp_servers=[{"name": "Ledger", "url": f"{url}/mcp"}], widget_backends=[{"name": "D", "url": url}]
    )
    async with aclosing(Fetcher(settings.fetch)) as fetcher, aclosing(servers.McpServers(settings, fetcher)) as watched:
        watched.start()
        assert (await watched.tools(()))[0] == []
        async with serving_mcp(ledger_server(calls), port):
            [problem] = await until(watched.misnamed)
            assert len((await watched.tools(()))[0]) == 3
    assert problem.startswith("The widget Typo of D names the tool revenu, which Ledger does not have")


@pytest.mark.parametrize(("allow", "verdicts"), [([], []), (["127.0.0.1"], ["supported"])])
async def test_a_server_that_the_request_names_is_held_to_the_fetch_rules(answer, model, ledger, allow, verdicts):
    model.script(calling("Mine_revenue", QLMR), CLAIM)
    question = Question("Revenue?", mcp_servers=(Endpoint("Mine", ledger["mcp_servers"][0]["url"]),))
    assert verdicts_of(await answer(question, fetch={"allow": allow})) == verdicts
