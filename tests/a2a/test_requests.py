import json
from pathlib import Path

import pytest
from a2a.client.errors import A2AClientJSONRPCError

from tests.a2a.samples import QUESTION
from tests.support.a2a_client import CLAIMS, connect, extensions, file_part, message

FIXTURES = Path(__file__).parents[1] / "fixtures/agentstack"
SECRET = "a-secret-token"


def call(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def send(*parts, configuration=None, **fields):
    return call("message/send", message=message(*parts, **fields), configuration=configuration)


BAD_REQUESTS = [
    (b'{"token": "a-secret-token', -32700, "not JSON"),
    (b"\xff", -32700, "not JSON"),
    ([], -32600, "one JSON-RPC request"),
    ({"jsonrpc": "1.0", "id": 1, "method": "tasks/get"}, -32600, "jsonrpc:"),
    ({"jsonrpc": "2.0", "id": {}, "method": "tasks/get"}, -32600, "id:"),
    ({"jsonrpc": "2.0", "id": 1}, -32600, "method:"),
    (call("tasks/list"), -32601, "message/send"),
    (call("message/send"), -32602, "params.message: Field required"),
    (call("message/send") | {"params": SECRET}, -32602, "params:"),
    (send(), -32602, "params.message.parts:"),
    (send("  "), -32602, "the text is empty"),
    (send(*["x"] * 101), -32602, "100 parts"),
    (send("x", role=SECRET), -32602, "params.message.role:"),
    (send("x", {"kind": "file", "file": {"name": SECRET}}), -32602, "params.message.parts.1.file.bytes:"),
    (send({"kind": "data", "data": [SECRET]}), -32602, "params.message.parts.0.data:"),
    (send({"kind": "video"}), -32602, "params.message.parts.0.kind:"),
    (send(7), -32602, "params.message.parts.0.kind:"),
    (send("x", contextId="c" * 300), -32602, "params.message.contextId:"),
    (send("x", metadata={"skill": "sing"}), -32602, "metadata.skill:"),
    (send("/check "), -32602, "no draft"),
    (send("x", configuration={"historyLength": -1}), -32602, "historyLength:"),
    (send("x", taskId="no such task"), -32001, "not found"),
    (send("x", configuration={"pushNotificationConfig": {"url": "http://127.0.0.1"}}), -32003, "not supported"),
    (call("tasks/get", id="x", historyLength=-1), -32602, "params.historyLength:"),
    (call("tasks/get", id="\0"), -32001, "not found"),
    (json.loads((FIXTURES / "cancel.json").read_text()), -32001, "not found"),
    (call("tasks/pushNotificationConfig/list", id="x"), -32003, "not supported"),
    (call("agent/getAuthenticatedExtendedCard"), -32007, "not configured"),
]


async def test_a_bad_request_gets_an_error_that_names_the_field_and_echoes_nothing(gateway):
    async with connect(await gateway()) as agent:
        for body, code, words in BAD_REQUESTS:
            reply = await agent.http.post("/a2a", content=body if isinstance(body, bytes) else json.dumps(body))
            error = reply.json()["error"]
            assert (error["code"], words in error["message"]) == (code, True), (body, error)
            assert SECRET not in reply.text


async def test_a_streaming_client_is_told_that_its_body_is_too_large(gateway):
    async with connect(await gateway(limits={"body_megabytes": 0.01})) as agent:
        with pytest.raises(A2AClientJSONRPCError, match="MB"):
            await agent.ask(QUESTION, file_part("big.csv", b"1,2\n" * 10_000))


@pytest.mark.parametrize("name", ["stream_text", "stream_file_llm", "stream_settings_mcp"])
async def test_the_requests_of_the_platforms_ui_end_cleanly_without_a_platform(gateway, name):
    body = json.loads((FIXTURES / f"{name}.json").read_text())
    async with connect(await gateway()) as agent:
        answer = await agent.ask(**body["params"]["message"])
    assert (answer.state, answer.task.context_id) == ("completed", body["params"]["message"]["contextId"])
    assert ("agentstack.platform_url is not set" in answer.text) == (name == "stream_file_llm")


async def test_the_card_advertises_only_what_is_served(gateway):
    url = await gateway()
    async with connect(url) as agent:
        card, raw = agent.card, (await agent.http.get("/.well-known/agent.json")).json()

    assert card.url == f"{url}/a2a"
    assert raw["supportedInterfaces"] == [
        {"url": card.url, "protocolBinding": "JSONRPC", "protocolVersion": each} for each in ("1.0", "0.3.0")
    ]
    assert [skill.id for skill in card.skills] == ["answer", "check"]
    assert "application/pdf" in card.default_input_modes
    assert (card.security, card.security_schemes, card.capabilities.push_notifications) == (None, None, False)
    assert CLAIMS in [extension.uri for extension in card.capabilities.extensions]
    assert extensions.CitationExtensionSpec.from_agent_card(card)
    assert extensions.AgentDetailExtensionSpec.from_agent_card(card).params.interaction_mode == "multi-turn"
    assert extensions.LLMServiceExtensionSpec.from_agent_card(card) is None
    assert extensions.MCPServiceExtensionSpec.from_agent_card(card) is None
    assert extensions.PlatformApiExtensionSpec.from_agent_card(card) is None


async def test_the_card_declares_auth_and_demands_once_they_are_configured(gateway):
    platform = {"platform_url": "http://127.0.0.1:1", "platform_model": True, "connectors": ["Financial Data"]}
    async with connect(await gateway(agentstack=platform, server={"public_url": "https://gateway.test"})) as agent:
        card = agent.card

    assert card.url == "https://gateway.test/a2a"
    assert (card.security, card.security_schemes["bearer"].root.scheme) == ([{"bearer": []}], "bearer")
    assert list(extensions.LLMServiceExtensionSpec.from_agent_card(card).params.llm_demands) == ["default"]
    [demand] = extensions.MCPServiceExtensionSpec.from_agent_card(card).params.mcp_demands.values()
    assert (demand.suggested, demand.allowed_transports) == (("Financial Data",), ["streamable_http"])


async def test_the_extensions_that_a_client_asks_for_are_confirmed(gateway):
    async with connect(await gateway()) as agent:
        reply = await agent.http.post("/a2a", json=send("Hi"), headers={"X-A2A-Extensions": f"urn:other, {CLAIMS}"})
    assert reply.headers["X-A2A-Extensions"] == CLAIMS
