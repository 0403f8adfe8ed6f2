import pytest
from mcp.server.fastmcp import Context, FastMCP

from tests.a2a.samples import QUESTION, RIGHT
from tests.support.a2a_client import connect, extensions
from tests.support.mcp_server import financial_data, serving_mcp
from tests.support.model_server import Call, Reply, tool_named

KEY = {"Authorization": "Bearer key-1"}
MCP, PLATFORM_API = extensions.MCPServiceExtensionSpec.URI, extensions.PlatformApiExtensionSpec.URI


def offer(**transport):
    return {MCP: {"mcp_fulfillments": {"Ledger": {"transport": transport}}}, PLATFORM_API: {"auth_token": "chat-token"}}


def calls_revenue(body):
    return Reply(calls=[Call(tool_named(body, "revenue"), {"ticker": "QLMR"})])


@pytest.fixture
async def ledger():
    """An MCP server's base URL, and the Authorization header of each call."""
    server, seen = FastMCP("Ledger", stateless_http=True, json_response=True), []

    @server.tool()
    def revenue(ticker: str, context: Context) -> list[dict]:
        seen.append(context.request_context.request.headers.get("authorization"))
        return [{"ticker": ticker, "quarter": "2025-Q2", "revenue_musd": 412.5}]

    async with serving_mcp(server) as url:
        yield url, seen


@pytest.fixture
def with_connector(gateway):
    def start(platform_url, **sections):
        agentstack = {"platform_url": platform_url, "connectors": ["Ledger"]}
        return gateway(agentstack=agentstack, auth={"keys": {"ann": "key-1"}}, **sections)

    return start


async def test_the_platforms_connector_is_called_with_the_chats_token(with_connector, ledger, model):
    url, seen = ledger
    model.script(calls_revenue, RIGHT)
    async with connect(await with_connector(url), KEY) as agent:
        metadata = offer(type="streamable_http", url="{platform_url}/mcp")
        answer = await agent.ask(QUESTION, contextId="chat", metadata=metadata)
    assert [citation.title for citation in answer.citations] == ["Ledger revenue"]
    assert seen == ["Bearer chat-token"]


async def test_a_connector_elsewhere_must_pass_the_fetch_rules_and_never_sees_the_token(with_connector, ledger, model):
    url, seen = ledger
    metadata = offer(type="streamable_http", url=f"{url}/mcp", headers={"Authorization": "Bearer own"})
    async with connect(await with_connector(f"{url}/platform"), KEY) as agent:
        refused = await agent.ask(QUESTION, contextId="chat", metadata=metadata)
    assert "The connector Ledger cannot be used" in refused.text

    model.script(calls_revenue, RIGHT)
    async with connect(await with_connector(f"{url}/platform", fetch={"allow": ["127.0.0.1"]}), KEY) as agent:
        assert (await agent.ask(QUESTION, contextId="chat", metadata=metadata)).citations
    assert seen == ["Bearer own"]


async def test_a_callers_command_is_never_run(with_connector, model, tmp_path):
    async with connect(await with_connector(model.url), KEY) as agent:
        answer = await agent.ask(QUESTION, metadata=offer(type="stdio", command="touch", args=[f"{tmp_path}/ran"]))
    assert answer.state == "completed"
    assert "The connector Ledger cannot be used: transport.type" in answer.text
    assert not (tmp_path / "ran").exists()


async def test_a_tool_is_cited_as_its_matching_widget_in_later_turns_too(gateway, model):
    model.script(calls_revenue, RIGHT)
    async with financial_data() as sections, connect(await gateway(**sections)) as agent:
        answers = [await agent.ask(question, contextId="chat") for question in (QUESTION, "Again.", "And again.")]

    for answer in answers:
        [citation] = answer.citations
        assert citation.title == "Company Revenue*"
        assert "ticker: QLMR · Quarterly revenue of one company" in citation.description
