import asyncio
import json
import re
import signal
import socket
from contextlib import asynccontextmanager

import aiohttp
import asyncpg
import pytest
import pytest_asyncio
from a2a.client.errors import A2AClientError

from tests.support.a2a_client import connect, message, read_until, report_of, rest_of
from tests.support.model_server import Reply
from tests.support.questions import REVENUE
from tests.support.service import metric, until
from tests.support.workspace_client import Widget, Workspace, attachment

pytestmark = pytest.mark.asyncio(loop_scope="module")
KEY = {"Authorization": "Bearer s3cret"}
CLAIM = "Revenue was $412.5 million in Q2 2025."
TABLE = {"kind": "data", "data": {"results": REVENUE}}
QUERY = {"messages": [{"role": "human", "content": "Revenue?"}]}


def workspace(cluster, *widgets):
    return Workspace(cluster.url, pinned=widgets or [Widget("Revenue", REVENUE)], headers=KEY, ssl=cluster.tls)


@asynccontextmanager
async def requesting(cluster, method, url, **options):
    async with aiohttp.ClientSession() as http, http.request(method, url, ssl=cluster.tls, **options) as response:
        yield response


async def busy_replica(cluster):
    [busy] = [replica for replica in cluster.replicas if await metric(replica.url, "gateway_answers_running")]
    return busy


@pytest_asyncio.fixture(autouse=True, loop_scope="module")
async def nothing_is_left_behind(cluster):
    cluster.model.script(CLAIM)
    cluster.model.hung_up.clear()
    yield

    async def idle():
        database = await asyncpg.connect(cluster.replicas[0].sections["storage"]["url"])
        try:
            open_tasks = await database.fetchval("select count(*) from tasks where not ended")
        finally:
            await database.close()
        running = [await metric(replica.url, "gateway_answers_running") for replica in cluster.replicas]
        return not (open_tasks or any(running) or cluster.model.active)

    await until(idle)
    assert [line for replica in cluster.replicas for line in replica.logs() if "exception" in line] == []


async def test_text_streams_through_the_proxy_and_links_use_the_public_address(cluster):
    cluster.model.script(Reply([CLAIM, " More", gate := asyncio.Event(), " follows."]))
    async with connect(cluster.url, KEY) as agent, agent.stream("Revenue?", TABLE) as events:
        seen = await read_until(events, CLAIM)
        gate.set()
        link = (await rest_of(events, seen)).citations[0].url
    assert agent.card.url == f"{cluster.url}/a2a"
    assert link.startswith(f"{cluster.url}/evidence/")
    for _ in cluster.replicas:
        async with requesting(cluster, "GET", link) as response:
            assert "412.5" in await response.text()
    await until(lambda: "/evidence/-" in (cluster.folder / "access.log").read_text())
    logs = "".join(path.read_text() for path in cluster.folder.glob("*.log"))
    assert link.split("/")[4] not in logs
    assert "s3cret" not in logs


async def test_the_proxy_asks_for_tls_hides_metrics_and_leaves_auth_to_the_gateway(cluster):
    async with requesting(cluster, "GET", f"{cluster.plain_url}/agents.json", allow_redirects=False) as response:
        assert response.headers["Location"] == "https://127.0.0.1/agents.json"
    async with requesting(cluster, "GET", f"{cluster.url}/metrics") as response:
        assert response.status == 404
    async with requesting(cluster, "POST", f"{cluster.url}/v1/query", json=QUERY) as response:
        assert response.status == 401


async def test_the_gateways_own_refusal_of_a_large_upload_reaches_workspace(cluster):
    answer = await workspace(cluster, attachment("big.txt", b"x" * 24_000_000)).ask("Revenue?")
    assert "limit of 20 MB" in str(answer.statuses)


@pytest.mark.parametrize(
    "fault",
    [
        Reply(status=429),
        Reply(status=500),
        *(Reply("Revenue in Q2 2025 was $412", end=end, pace=0.01) for end in ("stall", "early", "drop", "garbage")),
    ],
    ids=["429", "500", "stall", "early", "drop", "garbage"],
)
async def test_a_model_fault_ends_both_streams_honestly(cluster, fault):
    cluster.model.script(fault)
    async with connect(cluster.url, KEY) as agent:
        shown, streamed = await asyncio.gather(workspace(cluster).ask("Revenue?"), agent.ask("Revenue?", TABLE))
        stored = await agent.get(streamed.task.id)
    assert (streamed.state, stored.status.state, streamed.citations, shown.chips) == ("failed", "failed", [], [])
    assert "model" in streamed.error
    assert streamed.error in shown.text + " ".join(shown.warnings)


async def test_a_passing_model_fault_is_not_seen(cluster):
    cluster.model.script(Reply(status=429), CLAIM)
    answer = await workspace(cluster).ask("Revenue?")
    assert (answer.text, answer.warnings, len(answer.chips)) == (CLAIM, [], 1)


async def test_workspace_clients_that_vanish_stop_the_model_and_leave_no_connection(cluster):
    async def open_files():
        return sum([await metric(replica.url, "process_open_fds") for replica in cluster.replicas])

    async def vanish():
        async with requesting(cluster, "POST", f"{cluster.url}/v1/query", json=QUERY, headers=KEY) as response:
            await response.content.readuntil(b"Revenue")
            response.close()

    cluster.model.script(Reply(["Revenue"] + [" and more"] * 10_000, pace=0.05))
    before = await open_files()
    await asyncio.gather(*(vanish() for _ in range(40)))
    await until(lambda: not cluster.model.active)

    async def closed():
        return await open_files() <= before + 2

    await until(closed)


async def test_a_task_whose_client_vanished_is_finished_and_can_be_read(cluster):
    cluster.model.script(Reply(["Well. ", gate := asyncio.Event(), CLAIM]))
    async with connect(cluster.url, KEY) as agent:
        async with agent.stream("Revenue?", TABLE) as events:
            task, *_ = await read_until(events, "Well")
        gate.set()

        async def report():
            stored = await agent.get(task.id)
            return stored.status.state == "completed" and report_of(stored)

        assert CLAIM in (await until(report))["answer"]


@pytest.mark.parametrize("door", ["/v1/query", "/a2a"])
async def test_a_client_that_does_not_read_holds_up_nobody_and_loses_nothing(cluster, door):
    def narrow(address):
        opened = socket.socket(*address[:3])
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        return opened

    lines = ["```\n", *(f"{number:x>999}\n" for number in range(500)), "```\n\nThe end."]
    cluster.model.script(Reply(lines), CLAIM)
    call = {"jsonrpc": "2.0", "id": 1, "method": "message/stream", "params": {"message": message("Go.")}}
    asked = len(cluster.model.requests)
    async with (
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(socket_factory=narrow), read_bufsize=1024) as http,
        http.post(cluster.url + door, json=call if door == "/a2a" else QUERY, headers=KEY, ssl=cluster.tls) as slow,
    ):
        await until(lambda: len(cluster.model.requests) > asked)
        others = await asyncio.gather(*(workspace(cluster).ask("Revenue?") for _ in range(4)))
        whole = await slow.text()
    assert [other.text for other in others] == [CLAIM] * 4
    pieces = re.findall(r'"(?:delta|text)":("[^"]*")', whole.partition("artifact-update")[0])
    assert "".join(lines) in "".join(map(json.loads, pieces))


async def test_a_rolling_restart_under_load_loses_no_answer(cluster):
    cluster.model.script(Reply(CLAIM, pace=0.05))
    restarted, texts = asyncio.Event(), []

    async def keep_asking(ask):
        while not restarted.is_set():
            texts.append((await ask()).text)

    async with connect(cluster.url, KEY) as agent, asyncio.TaskGroup() as load:
        for _ in range(4):
            load.create_task(keep_asking(lambda: workspace(cluster).ask("Revenue?")))
            load.create_task(keep_asking(lambda: agent.ask("Revenue?", TABLE)))
        for replica in cluster.replicas:
            await until(lambda replica=replica: metric(replica.url, "gateway_answers_running"))
            await replica.stop()
            await replica.start()
        restarted.set()
    assert len(texts) > 8
    assert set(texts) == {CLAIM}


async def test_a_killed_replica_breaks_its_streams_visibly_and_its_task_ends_as_failed(cluster):
    cluster.model.script(Reply(["Revenue"] + [" and more"] * 10_000, pace=0.05), CLAIM)
    async with connect(cluster.url, KEY) as agent:
        async with agent.stream("Revenue?", TABLE) as events:
            seen = await read_until(events, "Revenue")
            victim = await busy_replica(cluster)
            await victim.stop(signal.SIGKILL)
            with pytest.raises(A2AClientError):
                await rest_of(events, seen)
        assert (await workspace(cluster).ask("Revenue?")).text == CLAIM

        async def failed():
            return (await agent.get(seen[0].id)).status.state == "failed"

        await until(failed)
    await victim.start()


async def test_a_send_that_the_proxy_replays_for_a_killed_replica_is_not_answered_again(cluster):
    cluster.model.script(Reply(["Revenue"] + [" and more"] * 10_000, pace=0.05))
    asked = len(cluster.model.requests)
    async with connect(cluster.url, KEY) as agent:
        sending = asyncio.create_task(agent.send("Revenue?", TABLE))
        await until(lambda: cluster.model.active)
        victim = await busy_replica(cluster)
        await victim.stop(signal.SIGKILL)
        assert ((await sending).status.state, len(cluster.model.requests)) == ("failed", asked + 1)
    await victim.start()


async def test_the_service_outlasts_a_restart_of_its_database(cluster, postgres):
    cluster.model.script(Reply(["Well. ", gate := asyncio.Event(), CLAIM]), CLAIM)
    async with connect(cluster.url, KEY) as agent, agent.stream("Revenue?", TABLE) as events:
        seen = await read_until(events, "Well")
        async with postgres.down():
            gate.set()
            assert (await workspace(cluster).ask("Revenue?")).text == CLAIM
            with pytest.raises(A2AClientError, match=r"(?i)database|storage"):
                await agent.get(seen[0].id)
        outlasted = await rest_of(events, seen)
        after = [await agent.ask("Revenue?", TABLE) for _ in range(4)]
        assert (outlasted.state, (await agent.get(seen[0].id)).status.state) == ("completed", "completed")
    assert [(answer.state, len(answer.citations)) for answer in after] == [("completed", 1)] * 4
