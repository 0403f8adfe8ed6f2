import asyncio
import os
import signal
import sys
from contextlib import aclosing
from types import SimpleNamespace

import pytest
from mcp.server.auth.settings import AuthSettings
from mcp.server.fastmcp import FastMCP
from starlette.responses import HTMLResponse, Response

from gateway.domain.question import Endpoint, Question
from gateway.service.doctor import examine
from gateway.settings import Settings
from gateway.sources.fetch import Fetcher
from gateway.tools.mcp.servers import McpServers
from tests.support.mcp_server import calling, serving_mcp
from tests.support.questions import REVENUE, verdicts_of, warnings_of

CLAIM = "Revenue was $412.5 million in Q2 2025."
PROGRAM = f"""
import os
from mcp.server.fastmcp import FastMCP

print("A banner that is not MCP.", flush=True)
mcp = FastMCP("Ledger")
mcp.tool(name="revenue")(lambda: {REVENUE!r})
mcp.tool(name="about")(lambda: {{"pid": os.getpid(), "environment": dict(os.environ)}})
mcp.tool(name="crash")(lambda: os._exit(1))
mcp.run()
"""


def serving(app):
    return serving_mcp(SimpleNamespace(streamable_http_app=lambda: app))


def ledger(**options):
    mcp = FastMCP("Ledger", **options)
    mcp.tool(name="revenue")(lambda: REVENUE)
    return mcp


async def why_down(**entry):
    settings = Settings(mcp_servers=[{"name": "Ledger", **entry}])
    async with aclosing(Fetcher(settings.fetch)) as fetcher, aclosing(McpServers(settings, fetcher)) as servers:
        await servers.refresh()
        return servers.configured[0].down


@pytest.mark.parametrize("named_by", ["configuration", "request"])
async def test_a_server_that_speaks_sse_is_recognised(answer, model, named_by):
    model.script(calling("Ledger_revenue"), CLAIM)
    async with serving(ledger().sse_app()) as url:
        if named_by == "request":
            question = Question("Revenue?", mcp_servers=(Endpoint("Ledger", f"{url}/sse"),))
            events = await answer(question, fetch={"allow": ["127.0.0.1"]})
        else:
            events = await answer(Question("Revenue?"), mcp_servers=[{"name": "Ledger", "url": f"{url}/sse"}])
    assert (verdicts_of(events), warnings_of(events)) == (["supported"], [])


async def test_a_redirect_within_the_server_is_followed():
    async with serving_mcp(ledger()) as url:
        assert await why_down(url=f"{url}/mcp/") is None


async def test_a_wrong_address_is_called_that():
    async with serving_mcp(ledger()) as url:
        assert (await why_down(url=f"{url}/api")).startswith("there is no MCP server at that address (HTTP 404)")


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (HTMLResponse("<h1>Welcome</h1>"), "there is no MCP server at that address (it serves something else)"),
        (Response(status_code=401), "the server wants a key or token in its headers (HTTP 401)"),
        (Response(status_code=503), "the server answered with HTTP 503"),
    ],
)
async def test_a_refusal_is_told_plainly(response, cause):
    async def app(scope, receive, send):
        if scope["type"] == "http":
            await response(scope, receive, send)

    async with serving(app) as url:
        assert (await why_down(url=url)).startswith(cause)


@pytest.mark.parametrize(
    ("headers", "advice"), [({}, "needs an access token"), ({"Authorization": "Bearer x"}, "refused")]
)
async def test_a_server_that_wants_oauth_is_said_to(headers, advice):
    async def verify_token(token):
        return None

    auth = AuthSettings(
        issuer_url="https://login.example",
        resource_server_url="https://ledger.example/mcp",
        validate_token_resource=True,
    )
    async with serving_mcp(ledger(auth=auth, token_verifier=SimpleNamespace(verify_token=verify_token))) as url:
        cause = await why_down(url=f"{url}/mcp", headers=headers)
    assert cause.startswith("the server wants an OAuth sign-in, which the gateway cannot do")
    assert advice in cause


def program(**entry):
    return [{"name": "Ledger", "command": [sys.executable, "-c", PROGRAM], **entry}]


async def test_a_program_is_started_and_its_result_cited(answer, model):
    model.script(calling("Ledger_revenue"), CLAIM)
    assert verdicts_of(await answer(Question("Revenue?"), mcp_servers=program())) == ["supported"]


async def test_one_process_serves_until_it_ends_and_gets_only_its_own_secrets(monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "s3cret")
    settings = Settings(mcp_servers=program(env={"LEDGER_KEY": "mine"}))
    async with aclosing(Fetcher(settings.fetch)) as fetcher, aclosing(McpServers(settings, fetcher)) as servers:
        await servers.refresh()

        async def call(name):
            return (await servers.configured[0].tools[name].run({})).materials[0].payload

        first, second = (each.value for each in await asyncio.gather(call("about"), call("about")))
        assert first["pid"] == second["pid"]
        assert (first["environment"]["LEDGER_KEY"], "MODEL_KEY" in first["environment"]) == ("mine", False)
        assert (await call("crash")).cause.startswith("its program ended")
        restarted = (await call("about")).value["pid"]
        assert restarted != first["pid"]
    with pytest.raises(ProcessLookupError):
        os.kill(restarted, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["/nowhere/ledger"], "its command cannot be started (No such file or directory)"),
        ([sys.executable, "-c", "raise SystemExit('s3cret')"], "its program ended"),
    ],
)
async def test_a_program_that_does_not_run_is_reported(command, cause, capfd):
    assert (await why_down(command=command)).startswith(cause)
    assert "s3cret" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        (
            {},
            "read-only, and the model calls them without asking: revenue, about, crash.",
        ),
        ({"tools": ["re*", "cash"]}, "names cash, which Ledger does not have (it has: revenue, about, crash)"),
        ({"tools": ["re*"], "read_only": True}, "Ledger answers. Tools on offer: 1 of 3, all read-only."),
    ],
)
async def test_doctor_names_the_tools_that_may_change_things(configured, capsys, entry, said):
    await examine(Settings(**configured(mcp_servers=program(**entry))))
    printed = capsys.readouterr().out
    assert said in printed
    assert ("without asking" in printed) != ("read_only" in entry)
