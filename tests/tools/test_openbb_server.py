"""The real openbb-mcp-server, which cannot be installed beside agentstack-sdk. Only its provider's reply is canned."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from gateway.domain.question import Question
from gateway.sources.selection.tokens import tokens
from tests.support.mcp_server import calling, offered
from tests.support.model_server import prompt_text
from tests.support.questions import verdicts_of, warnings_of
from tests.support.service import free_port
from tests.support.workspace_client import McpTool, Workspace

PYTHON = os.environ.get("OPENBB_MCP_PYTHON")
CANNED = str(Path(__file__).with_name("openbb_canned.py"))
INCOME = "OpenBB_nasdaq_equity_fundamental_income"
QUESTION = "What was QLMR's revenue in 2025?"
CLAIM = "QLMR's revenue was $1,642.3 million in 2025."

pytestmark = pytest.mark.skipif(not PYTHON, reason="set OPENBB_MCP_PYTHON to an interpreter with openbb-mcp-server")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The server writes its settings there."""
    return {"HOME": str(tmp_path_factory.mktemp("openbb"))}


@pytest.fixture(scope="module", params=[("streamable-http", "mcp"), ("sse", "sse")], ids=["http", "sse"])
def openbb(request, home):
    (transport, path), port, log = request.param, free_port(), Path(home["HOME"], "log")
    command = (PYTHON, CANNED, "--transport", transport, "--port", str(port))
    with log.open("w") as output, subprocess.Popen(command, env=home, stdout=output, stderr=output) as server:
        try:
            while "Uvicorn running" not in log.read_text():
                assert server.poll() is None, log.read_text()
                time.sleep(0.2)
            yield [{"name": "OpenBB", "url": f"http://127.0.0.1:{port}/{path}"}]
        finally:
            server.kill()


async def test_the_tool_that_fits_is_offered_and_cited_through_a_whole_chat(gateway, model, openbb):
    model.script(calling(INCOME, {"symbol": "QLMR"}), calling("Desk_note"), CLAIM)
    workspace = Workspace(await gateway(mcp_servers=openbb), tools=[McpTool("Desk", "note", lambda _: "All is well.")])
    for answer in (await workspace.ask(QUESTION), await workspace.ask("Once more.")):
        [chip] = answer.chips
        assert (chip.name, chip.details[0]["Verdict"]) == ("OpenBB nasdaq_equity_fundamental_income", "Supported")
    assert INCOME in offered(model.requests[0])
    assert tokens(json.dumps(model.requests[0]["tools"])) < 6000


async def test_a_tool_is_found_and_its_providers_refusal_is_no_evidence(answer, model, openbb):
    call = calling("call_tool", {"name": INCOME, "arguments": {"symbol": "NONE"}})
    model.script(calling("search_tools", {"query": "income statement"}), call, CLAIM)
    events = await answer(Question("How is NONE doing?"), mcp_servers=openbb)
    assert f"- {INCOME}: Income statement" in prompt_text(model.requests[1])
    assert warnings_of(events)[0].startswith("OpenBB nasdaq_equity_fundamental_income could not be read")
    assert events[-1].report.sources == ()


async def test_the_gateway_can_start_it(answer, model, home):
    model.script(calling(INCOME, {"symbol": "QLMR"}), CLAIM)
    entry = {"name": "OpenBB", "command": [PYTHON, CANNED, "--transport", "stdio"], "env": home}
    events = await answer(Question(QUESTION), mcp_servers=[entry])
    assert (verdicts_of(events), warnings_of(events)) == (["supported"], [])
