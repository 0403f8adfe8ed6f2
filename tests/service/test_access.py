import asyncio
import json
from uuid import uuid4

import aiohttp
import pytest

from tests.support.model_server import Reply
from tests.support.platform import Platform
from tests.support.service import run_command, until
from tests.support.workspace_client import Workspace

KEYS = {"keys": {"research": "key-one", "risk": "key-two"}}
WORKSPACE = "https://pro.openbb.co"
BODIES = {
    "/v1/query": {"messages": [{"role": "human", "content": "Hello?"}]},
    "/a2a": {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "message/send",
        "params": {"message": {"role": "user", "messageId": "MESSAGE", "parts": [{"kind": "text", "text": "Hello?"}]}},
    },
}
both_doors = pytest.mark.parametrize("path", BODIES)


async def post(url, path, key=None, data=None, **headers):
    headers |= {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    data = data or json.dumps(BODIES[path]).replace("MESSAGE", str(uuid4()))
    async with aiohttp.request("POST", url + path, data=data, headers=headers) as response:
        return response.status, await response.text(), response.headers


@both_doors
async def test_a_missing_or_wrong_key_gets_401_that_workspace_can_read(gateway, model, path):
    url = await gateway(auth=KEYS)
    for key in (None, "key-on", "a.b.c"):
        status, _, headers = await post(url, path, key, Origin=WORKSPACE)
        assert (status, headers["WWW-Authenticate"], headers["Access-Control-Allow-Origin"]) == (
            401,
            "Bearer",
            WORKSPACE,
        )
    assert model.requests == []
    assert "Hello." in (await post(url, path, "key-two"))[1]


async def test_a_token_for_another_agent_is_not_let_in_by_a_host_header(gateway):
    async with Platform() as platform:
        url = await gateway(agentstack={"platform_url": platform.url})
        for host, status in (("other.example", 401), ("localhost:1", 401), (url.removeprefix("http://"), 200)):
            token = platform.chat().sign(f"http://{host}/a2a")
            assert (await post(url, "/v1/query", token, Host=host))[0] == status


async def test_discovery_and_health_stay_open(gateway):
    url = await gateway(auth=KEYS)
    for path in ("/agents.json", "/.well-known/agent-card.json", "/healthz", "/readyz", "/"):
        async with aiohttp.request("GET", url + path) as response:
            assert response.status == 200, path


@pytest.mark.parametrize(("origin", "status"), [(WORKSPACE, 200), ("https://other.example", 400)])
async def test_preflights_work_for_the_configured_origins_only(gateway, origin, status):
    headers = {
        "Origin": origin,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,x-trace-id,content-type",
        "Access-Control-Request-Private-Network": "true",
    }
    async with aiohttp.request("OPTIONS", await gateway(auth=KEYS) + "/v1/query", headers=headers) as response:
        assert response.status == status
        assert response.headers.get("Access-Control-Allow-Origin") == (origin if status == 200 else None)


@both_doors
async def test_without_auth_another_sites_page_cannot_drive_the_service(gateway, model, path):
    url = await gateway()
    rebound = {"Host": "other.example", "Origin": "http://other.example"}
    for headers in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}, rebound):
        assert (await post(url, path, **headers))[0] == 403
    assert model.requests == []
    assert [(await post(url, path, Origin=origin))[0] for origin in (url, WORKSPACE)] == [200, 200]


async def test_without_auth_other_machines_are_served_only_if_the_operator_says_so(gateway):
    forwarded = {"X-Forwarded-For": "203.0.113.9"}
    assert (await post(await gateway(), "/v1/query", **forwarded))[0] == 403
    assert (await post(await gateway(server={"allow_unauthenticated": True}), "/v1/query", **forwarded))[0] == 200


async def test_without_auth_the_service_does_not_listen_beyond_loopback(tmp_path):
    status, _, error = await run_command("serve", "--host", "0.0.0.0", cwd=tmp_path)
    assert status == 2
    assert "server.host" in error
    assert "auth.keys" in error


@both_doors
@pytest.mark.parametrize("announced", [True, False])
async def test_a_large_body_is_refused_in_a_form_that_the_client_shows(gateway, path, announced):
    async def chunks():
        for _ in range(40):
            yield b" " * 1000

    url = await gateway(limits={"body_megabytes": 0.01})
    status, text, _ = await post(url, path, data=b" " * 40_000 if announced else chunks())
    assert "limit of 0.01 MB" in text
    assert status == 200 or path == "/a2a"


@both_doors
async def test_each_caller_has_a_rate_of_their_own(gateway, model, path):
    url = await gateway(auth=KEYS, limits={"questions_per_minute": 2})
    replies = [await post(url, path, key) for key in ("key-one", "key-one", "key-one", "key-two")]
    assert [("questions a minute" in text, status) for status, text, _ in replies] == [
        (False, 200),
        (False, 200),
        (True, 200),
        (False, 200),
    ]


async def test_answers_past_the_limit_are_refused_until_one_ends(gateway, model):
    model.script(Reply(["Hello", gate := asyncio.Event(), "."]))
    url = await gateway(limits={"concurrent_answers": 1})
    first = asyncio.create_task(Workspace(url).ask("Hello?"))
    await until(lambda: model.active)
    for path in BODIES:
        assert "The service is busy" in (await post(url, path))[1]
    gate.set()
    await first
    assert (await Workspace(url).ask("Hello?")).text.startswith("Hello.")
