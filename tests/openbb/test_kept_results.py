import pytest
from mcp.server.fastmcp import FastMCP

from gateway.domain.errors import StorageUnavailable
from gateway.storage.conversations import Conversations
from tests.support.mcp_server import calling, serving_mcp
from tests.support.model_server import prompt_text
from tests.support.workspace_client import McpTool, Workspace

CLAIM = "Revenue was $412.5 million in Q2 2025."
NOTE = McpTool("Desk", "note", lambda _: "All is well.")
KEYS = {"ann": "ann-key-0123456789", "bob": "bob-key-0123456789"}


@pytest.fixture
def calls():
    return []


@pytest.fixture
async def ledger(calls):
    """Its tool does not say that it is read-only, and its figure moves with each call, as a quote does."""
    mcp = FastMCP("Ledger", stateless_http=True, json_response=True)

    @mcp.tool()
    def revenue() -> list[dict]:
        calls.append("revenue")
        return [{"quarter": "2025-Q2", "revenue_musd": 411.5 + len(calls)}]

    async with serving_mcp(mcp) as url:
        yield {"name": "Ledger", "url": f"{url}/mcp"}


def supports(answer):
    return [chip.name for chip in answer.chips if chip.details[0].get("Verdict") == "Supported"]


async def test_a_result_outlasts_a_round_trip_and_follow_ups_on_any_replica(gateway, model, ledger, calls):
    model.script(calling("Ledger_revenue"), calling("Desk_note"), CLAIM)
    workspace = Workspace(await gateway(mcp_servers=[ledger]), tools=[NOTE])
    answers = [await workspace.ask("Revenue?")]
    workspace.url = await gateway(mcp_servers=[ledger])
    answers += [await workspace.ask("Shorter."), await workspace.ask("Once more.")]
    assert [supports(answer) for answer in answers] == [["Ledger revenue"]] * 3
    assert calls == ["revenue"]
    assert "412.5" not in str(workspace.posted[1])


async def test_only_the_latest_result_of_a_call_is_recalled(gateway, model, ledger):
    model.script(calling("Ledger_revenue"), "Done.", calling("Ledger_revenue"), "Done.")
    workspace = Workspace(await gateway(mcp_servers=[ledger]))
    for question in ("Revenue?", "And now?", "Say it again."):
        await workspace.ask(question)
    prompt = prompt_text(model.requests[-1])
    assert ("412.5" in prompt, "413.5" in prompt) == (False, True)


@pytest.mark.parametrize("other", ["chat", "caller", "opening", "branch"])
async def test_a_result_belongs_to_its_own_chat(gateway, model, ledger, other):
    model.script("Hello.", calling("Ledger_revenue"), "Done.")
    url = await gateway(mcp_servers=[ledger], auth={"keys": KEYS})
    workspace = Workspace(url, headers={"Authorization": f"Bearer {KEYS['ann']}"})
    await workspace.ask("Hello.")
    await workspace.ask("Revenue?")
    assert "412.5" in prompt_text(model.requests[-1])
    match other:
        case "chat":
            workspace.headers["X-Trace-Id"] = "another-chat"
        case "caller":
            workspace.headers["Authorization"] = f"Bearer {KEYS['bob']}"
        case "opening":
            workspace.messages[0]["content"] = "Good morning."
        case "branch":
            del workspace.messages[2:]
    await workspace.ask("And costs?")
    assert "412.5" not in prompt_text(model.requests[-1])


@pytest.mark.parametrize(("read_only", "made"), [(True, 2), (False, 1)])
async def test_without_storage_a_tool_declared_read_only_is_called_again(
    gateway, model, ledger, calls, monkeypatch, read_only, made
):
    async def down(*_):
        raise StorageUnavailable

    monkeypatch.setattr(Conversations, "add", down)
    monkeypatch.setattr(Conversations, "recall", down)
    model.script(calling("Ledger_revenue"), calling("Desk_note"), "Revenue was $413.5 million in Q2 2025.")
    url = await gateway(mcp_servers=[ledger | {"read_only": read_only}])
    answer = await Workspace(url, tools=[NOTE]).ask("Revenue?")
    assert (len(calls), bool(supports(answer))) == (made, read_only)
