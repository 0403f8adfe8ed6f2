"""The clients' real requests, damaged at random and sent to both doors. Each must get a clean ending."""

import copy
import json
import random
import re
from pathlib import Path

import aiohttp
import pytest
from structlog.testing import capture_logs

from tests.a2a.samples import QUESTION, REVENUE, RIGHT
from tests.support.a2a_client import message
from tests.support.questions import REVENUE as RECORDS

FIXTURES = Path(__file__).with_name("fixtures")
ROUNDS = 200
JUNK = [
    *(None, True, 0, -1, 1.5, 2**63, 10**30, 1e308),
    *("", " ", "\0", "\ud83d", "\u2028", "x" * 5000, "/check", "{", "[[]]", "file", "data", "http://", "http://["),
    *([], [None], [[]], [{}], [[1, "a"], [None]], {}, {"": None}, {"\0": "\0"}, {"kind": "file"}, {"items": [1]}),
]
INTERNAL_ERROR = -32603


def saved(folder):
    """Their links get a scheme that is never fetched."""
    texts = (path.read_text() for path in sorted((FIXTURES / folder).glob("*.json")))
    return [json.loads(re.sub(r"https(?=://[\w.]+\.example)", "nowhere", text)) for text in texts]


def call(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def places(value):
    """Every (holder, key) within a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places(value[key])]]


def damaged(requests):
    chance = random.Random(8)
    for _ in range(ROUNDS):
        request = copy.deepcopy(chance.choice(requests))
        for holder, key in chance.sample(places(request), chance.randint(1, 2)):
            holder[key] = copy.deepcopy(chance.choice(JUNK))
        body = json.dumps(request).encode()
        cut = chance.randrange(len(body))
        yield body if chance.random() < 0.9 else body[:cut] + chance.randbytes(1) + body[cut + 1 :]


@pytest.fixture
async def send(gateway):
    """Gives the JSON values of a reply. Leaving fails if the service logged an exception."""
    url = await gateway()

    async def post(path, body):
        async with http.post(url + path, data=body, headers={"Content-Type": "application/json"}) as response:
            assert response.status == 200, body
            text = await response.text()
        assert "internal error" not in text, body
        if response.content_type == "application/json":
            return [json.loads(text)]
        return [json.loads(line[5:]) for line in text.split("\n") if line.startswith("data:")]

    async with aiohttp.ClientSession() as http:
        with capture_logs() as logs:
            yield post
    assert [line for line in logs if line.get("exc_info")] == []


async def test_workspace_gets_an_answer_or_a_reason(send):
    endings = set()
    for body in damaged(saved("workspace")):
        events = await send("/v1/query", body)
        assert events, body
        endings.add(any(event.get("eventType") == "ERROR" for event in events))
    assert endings == {True, False}


async def test_an_a2a_caller_gets_an_ended_task_or_a_reason(send):
    table = {"kind": "data", "data": {"results": RECORDS}, "metadata": {"name": "table"}}
    requests = [
        *saved("agentstack"),
        call("message/send", message=message(QUESTION, REVENUE, messageId="m"), configuration={"historyLength": 1}),
        call("message/stream", message=message(QUESTION, table, messageId="m", contextId="c")),
        call("message/stream", message=message(RIGHT, REVENUE, messageId="m", metadata={"skill": "check"})),
        call("message/send", message=message(QUESTION, messageId="m", taskId="t", contextId="c")),
        call("tasks/get", id="t", historyLength=1),
        call("tasks/resubscribe", id="t"),
    ]
    endings = set()
    for body in damaged(requests):
        *_, last = await send("/a2a", body)
        ending = last["error"]["code"] if "error" in last else last["result"]["status"]["state"]
        assert ending not in (INTERNAL_ERROR, "submitted", "working"), body
        endings.add(ending)
    assert {"completed", -32600, -32602, -32700} <= endings


async def test_an_a2a_1_0_caller_gets_a_result_or_a_reason(send):
    parts = [{"text": QUESTION}, {"data": RECORDS, "metadata": {"name": "table"}}, {"raw": "YSxi", "filename": "a.csv"}]
    asking = {"messageId": "m", "role": "ROLE_USER", "contextId": "c", "parts": parts, "metadata": {"skill": "answer"}}
    requests = [
        call("SendMessage", message=asking, configuration={"historyLength": 1}),
        call("SendStreamingMessage", message=asking),
        call("ListTasks", contextId="c", status=3, pageSize=1, statusTimestampAfter="2026-01-01T00:00:00Z"),
        call("ListTasks", pageToken="WzEuNSwidCJd", includeArtifacts=True, historyLength=1),
        call("SubscribeToTask", id="t"),
    ]
    codes = {(await send("/a2a", body))[-1].get("error", {}).get("code") for body in damaged(requests)}
    assert INTERNAL_ERROR not in codes
    assert {None, -32001, -32602} <= codes
