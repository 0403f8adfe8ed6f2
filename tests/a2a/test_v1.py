"""A2A 1.0 on the wire. test_clients.py has the real clients, which parse it strictly."""

import asyncio
import base64
import json
import uuid
from contextlib import asynccontextmanager

import httpx
import pytest

from protocols.a2a import listing
from tests.a2a.samples import CSV, QUESTION, REVENUE, RIGHT
from tests.support.a2a_client import CLAIMS, connect
from tests.support.model_server import Reply
from tests.support.platform import NAMES

SECRET = "a-secret-token"
FILE = {"raw": base64.b64encode(CSV).decode(), "filename": "revenue.csv", "mediaType": "text/csv"}
ROWS = [{"quarter": "2025-Q1", "revenue_musd": 388.2}, {"quarter": "2025-Q2", "revenue_musd": 412.5}]


def message(*parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": parts, **fields}


class Client:
    def __init__(self, http):
        self.http = http

    async def post(self, method, params, **options):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return await self.http.post("/a2a", json=body, **options)

    async def replies(self, method, **params):
        response = await self.post(method, params)
        if response.headers["content-type"].startswith("application/json"):
            return [response.json()]
        return [json.loads(line[5:]) for line in response.text.splitlines() if line.startswith("data:")]

    async def call(self, method, **params):
        [reply] = await self.replies(method, **params)
        return reply.get("result") or reply["error"]

    async def send(self, *parts, configuration=None, **fields):
        reply = await self.call("SendMessage", message=message(*parts, **fields), configuration=configuration)
        return reply.get("task", reply)


@asynccontextmanager
async def speaking(url, **headers):
    async with httpx.AsyncClient(
        base_url=url, headers={"A2A-Version": "1.0", **headers}, timeout=60, trust_env=False
    ) as http:
        yield Client(http)


@pytest.fixture
async def client(gateway, model):
    model.script(RIGHT)
    async with speaking(await gateway()) as connected:
        yield connected


async def test_a_stream_is_the_task_its_updates_the_artifact_and_the_ending(client):
    replies = await client.replies("SendStreamingMessage", message=message(QUESTION, FILE))
    opening, *updates, whole, ending = (reply["result"] for reply in replies)
    task = opening["task"]
    assert (task["status"]["state"], task["status"]["timestamp"][-1]) == ("TASK_STATE_SUBMITTED", "Z")
    messages = [update["statusUpdate"]["status"]["message"] for update in updates]
    assert "".join(part["text"] for each in messages for part in each["parts"]) == RIGHT
    assert ending["statusUpdate"]["status"]["state"] == "TASK_STATE_COMPLETED"
    assert [whole["artifactUpdate"]["artifact"]] == (await client.call("GetTask", id=task["id"]))["artifacts"]
    assert '"kind"' not in json.dumps(replies)
    assert '"final"' not in json.dumps(replies)


async def test_half_an_answer_is_not_streamed_as_an_artifact(client, model):
    model.script(Reply(f"{RIGHT} Costs were", end="early"))
    replies = await client.replies("SendStreamingMessage", message=message(QUESTION, FILE))
    status = replies[-1]["result"]["statusUpdate"]["status"]
    assert (status["state"], status["message"]["role"]) == ("TASK_STATE_FAILED", "ROLE_AGENT")
    assert not any("artifactUpdate" in reply["result"] for reply in replies)


@pytest.mark.parametrize(
    ("part", "name"),
    [
        (FILE, "revenue.csv"),
        (
            {"raw": base64.urlsafe_b64encode(b"\xef\xbb\xbf" + CSV + b"\n").decode().rstrip("="), "filename": "a.csv"},
            "a.csv",
        ),
        ({"text": CSV.decode(), "filename": "b.csv", "media_type": "text/csv", "url": None}, "b.csv"),
        ({"text": RIGHT, "metadata": {"name": "Note"}}, "Note"),
        ({"data": {"rows": ROWS}, "metadata": {"name": "Rows"}}, "Rows"),
        ({"data": ROWS, "unknownField": 1}, "data"),
    ],
)
async def test_each_kind_of_part_is_a_source(client, part, name):
    [claim] = (await client.send(QUESTION, part))["artifacts"][0]["parts"][1]["data"]["claims"]
    assert (claim["verdict"], claim["evidence"][0]["source"]) == ("supported", name)


async def test_one_task_and_conversation_serve_both_versions(client):
    async with connect(str(client.http.base_url)) as older:
        first = await older.send(QUESTION, REVENUE)
        params = {"message": message("Again.") | {"role": 1, "context_id": first.context_id}}
        second = (await client.call("SendMessage", **params, configuration={"history_length": "0"}))["task"]
        assert (await older.get(second["id"])).artifacts[0].metadata == second["artifacts"][0]["metadata"]
    assert second["artifacts"][0]["metadata"][CLAIMS]["claims"][0]["verdict"] == "supported"
    assert "history" not in second
    assert (await client.call("GetTask", id=first.id))["history"][0]["role"] == "ROLE_USER"


async def test_a_running_task_is_followed_and_canceled_and_an_ended_one_is_not(client, model):
    model.script(Reply([f"{RIGHT} Costs ", "were", asyncio.Event()]))
    task = await client.send(QUESTION, FILE, configuration={"returnImmediately": True})
    body = {"jsonrpc": "2.0", "id": 1, "method": "SubscribeToTask", "params": {"id": task["id"]}}
    async with client.http.stream("POST", "/a2a", json=body) as response:
        lines = response.aiter_lines()
        assert json.loads((await anext(lines))[5:])["result"]["task"]["status"]["state"] == "TASK_STATE_WORKING"
        assert (await client.call("CancelTask", id=task["id"]))["status"]["state"] == "TASK_STATE_CANCELED"
        assert "TASK_STATE_CANCELED" in [line async for line in lines if line][-1]
    refusals = [
        await client.call("SubscribeToTask", id=task["id"]),
        await client.send("More.", taskId=task["id"]),
        await client.call("CancelTask", id=task["id"]),
    ]
    assert [(each["code"], each["data"][0]["reason"]) for each in refusals] == [
        (-32004, "UNSUPPORTED_OPERATION"),
        (-32004, "UNSUPPORTED_OPERATION"),
        (-32002, "TASK_NOT_CANCELABLE"),
    ]


BAD_REQUESTS = [
    ("Dance", {}, -32601, "SendMessage"),
    ("SendMessage", {}, -32602, "params.message: Field required"),
    ("SendMessage", SECRET, -32602, "params:"),
    ("SendMessage", {"message": message()}, -32602, "params.message.parts:"),
    ("SendMessage", {"message": message("x", role="user")}, -32602, "params.message.role: must be one of ROLE_USER"),
    ("SendMessage", {"message": message("x", role=[SECRET])}, -32602, "params.message.role:"),
    ("SendMessage", {"message": message("x", role="ROLE_UNSPECIFIED")}, -32602, "params.message.role:"),
    ("SendMessage", {"message": message({"text": "x", "url": SECRET})}, -32602, "parts.0: must have exactly one of"),
    ("SendMessage", {"message": message({"kind": "file", "file": {}})}, -32602, "parts.0: must have exactly one of"),
    ("SendMessage", {"message": message({"raw": 7})}, -32602, "params.message.parts.0.raw:"),
    ("SendMessage", {"message": message({"raw": "AAAA", "mediaType": "image/png"})}, -32005, "not read"),
    ("SendMessage", {"message": message("x", taskId="none")}, -32001, "not found"),
    (
        "SendMessage",
        {"message": message("x"), "configuration": {"taskPushNotificationConfig": {"token": SECRET}}},
        -32003,
        "",
    ),
    ("SendStreamingMessage", {"message": message("  ")}, -32602, "the text is empty"),
    ("GetTask", {"id": "x", "historyLength": -1}, -32602, "params.historyLength:"),
    ("SubscribeToTask", {"id": "x"}, -32001, "not found"),
    ("ListTasks", {"pageSize": 101}, -32602, "params.pageSize:"),
    ("ListTasks", {"pageToken": SECRET}, -32602, "params.pageToken:"),
    ("ListTasks", {"status": "completed"}, -32602, "params.status:"),
    ("ListTasks", {"statusTimestampAfter": "2026-01-01"}, -32602, "params.statusTimestampAfter:"),
    ("ListTaskPushNotificationConfigs", {"taskId": "x"}, -32003, "not supported"),
    ("GetExtendedAgentCard", None, -32004, "no extended card"),
]


async def test_a_bad_request_gets_an_error_that_names_the_field_and_echoes_nothing(client):
    for method, params, code, words in BAD_REQUESTS:
        text = (await client.post(method, params, headers={"Accept": "text/event-stream"})).text
        error = json.loads(text)["error"]
        assert (error["code"], words in error["message"], SECRET in text) == (code, True, False), (params, error)


@pytest.mark.parametrize(("version", "code"), [("", -32001), ("0.3", -32001), ("1.0.1", -32001), ("2.0", -32009)])
async def test_any_version_that_is_served_may_be_named(client, version, code):
    for method in ("GetTask", "tasks/get"):
        response = await client.post(method, {"id": "x"}, headers={"A2A-Version": version})
        assert response.json()["error"]["code"] == code


async def test_kagentis_proxy_is_refused_within_its_stream_since_it_reads_nothing_else(client):
    asking = message("  ", metadata={NAMES["adk"][0] + "services/platform_api/v1": {}})
    response = await client.post("SendStreamingMessage", {"message": asking}, headers={"Accept": "text/event-stream"})
    assert json.loads(response.text.removeprefix("data:"))["error"]["code"] == -32602


@pytest.mark.parametrize(("media_type", "code"), [("application/json", -32700), ("text/plain", -32005)])
async def test_a_body_that_is_not_json_is_refused_with_or_without_a_last_slash(client, media_type, code):
    for path in ("/a2a", "/a2a/"):
        response = await client.http.post(path, content="{'id': 1}", headers={"Content-Type": media_type})
        assert response.json()["error"]["code"] == code


async def test_extensions_are_confirmed_and_the_card_can_be_revalidated(client):
    response = await client.post("ListTasks", {}, headers={"A2A-Extensions": f"urn:other, {CLAIMS}"})
    assert response.headers["A2A-Extensions"] == CLAIMS
    tag = (await client.http.get("/.well-known/agent-card.json")).headers["ETag"]
    assert (await client.http.get("/.well-known/agent-card.json", headers={"If-None-Match": tag})).status_code == 304


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
async def test_a_callers_own_tasks_are_listed_by_their_last_change(gateway, model, request, database, monkeypatch):
    storage = {"url": request.getfixturevalue("postgres").new_database()} if database == "postgres" else {}
    url = await gateway(auth={"keys": {"ann": "ann-key", "bob": "bob-key"}}, storage=storage)
    gate = asyncio.Event()
    model.script(lambda asked: Reply([gate, RIGHT]) if "Slowly" in str(asked) else RIGHT)
    async with (
        speaking(url, Authorization="Bearer ann-key") as ann,
        speaking(url, Authorization="Bearer bob-key") as bob,
    ):

        async def listed(**params):
            return [task["id"] for task in (await ann.call("ListTasks", **params))["tasks"]]

        slow = await ann.send("Slowly.", contextId='é "a"', configuration={"returnImmediately": True})
        first, second = [await ann.send('"contextId":"b"', FILE, contextId=name) for name in ('é "a"', "b")]
        await bob.send(QUESTION, contextId="b")
        assert await listed() == [second["id"], first["id"], slow["id"]]
        assert await listed(status="TASK_STATE_WORKING") == [slow["id"]]
        assert await listed(contextId="b") == [second["id"]]
        assert await listed(contextId='é "a"', status=3) == [first["id"]]
        assert await listed(statusTimestampAfter=first["status"]["timestamp"]) == [second["id"], first["id"]]

        await ann.call("CancelTask", id=slow["id"])
        page = await ann.call("ListTasks", pageSize=2, historyLength=0)
        assert ([task["id"] for task in page["tasks"]], page["totalSize"]) == ([slow["id"], second["id"]], 3)
        assert page["tasks"][1].keys() == {"id", "contextId", "status"}
        last = await ann.call("ListTasks", pageToken=page["nextPageToken"], includeArtifacts=True)
        assert (last["tasks"], last["nextPageToken"]) == ([first], "")

        monkeypatch.setattr(listing, "LISTED", 1)
        assert await listed() == [slow["id"]]
