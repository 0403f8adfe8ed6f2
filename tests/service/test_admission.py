"""What a limit turns away is neither read nor stored, and no caller can take all there is."""

import asyncio
import sqlite3
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing

import pytest
from a2a.client.errors import A2AClientJSONRPCError

from gateway.domain.question import LONGEST_TEXT, Caller
from gateway.drafts.reading import MOST_NUMBERS
from gateway.service import body, lag
from gateway.service.shares import Shares
from gateway.settings import MEGABYTE
from tests.support.a2a_client import connect, file_part, read_until, rest_of, text_of
from tests.support.model_server import Reply
from tests.support.service import metric, until
from tests.support.workspace_client import Workspace

KEYS = {"keys": {"ann": "ann", "bob": "bob"}}
ANN, BOB = ({"Authorization": f"Bearer {key}"} for key in KEYS["keys"])
AT_ONCE = {"blocking": False}
both_doors = pytest.mark.parametrize("path", ["/v1/query", "/a2a"])


@asynccontextmanager
async def uploading(url, path, size, key="ann"):
    """Announces a body, and sends its first byte."""
    reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\nContent-Length: {size}\r\n\r\n"
    writer.write(head.encode() + b"{")
    with closing(writer):
        yield reader, writer


async def holding(url, size):
    async def holds():
        return await metric(url, "gateway_upload_bytes") == size

    await until(holds)


async def test_a_rejected_question_is_not_stored_and_tasks_can_still_be_read(gateway, model, tmp_path):
    url = await gateway(limits={"questions_per_minute": 1})
    async with connect(url) as agent:
        first = await agent.send("Hello?")
        sent, streamed = await agent.send("/check A draft."), await agent.ask("/check A draft.")
        assert (sent.status.state, streamed.state) == ("rejected", "rejected")
        assert "1 questions a minute" in text_of(sent.status.message)
        with pytest.raises(A2AClientJSONRPCError, match="questions a minute"):
            await agent.send("/check " + "A long draft. " * 10_000)
        assert (await agent.get(first.id)).status.state == "completed"
    with closing(sqlite3.connect(tmp_path / "gateway.db")) as database:
        assert database.execute("SELECT id FROM tasks").fetchall() == [(first.id,)]
    assert await metric(url, 'gateway_tasks_total{state="rejected"}') == 2
    assert await metric(url, 'gateway_refusals_total{limit="rate"}') == 3


@both_doors
async def test_a_large_question_is_refused_before_it_is_read(gateway, model, path):
    url = await gateway(limits={"questions_per_minute": 1})
    await Workspace(url).ask("Hello?")
    async with uploading(url, path, 10 * MEGABYTE) as (reader, _):
        await asyncio.wait_for(reader.readuntil(b"questions a minute"), body.SILENCE_SECONDS - 1)


async def test_a_text_past_its_limit_is_refused_on_both_doors(gateway, model):
    url, text = await gateway(), "/check " + "x" * LONGEST_TEXT
    assert "limit of 2,000,000 characters" in str((await Workspace(url).ask(text)).statuses)
    async with connect(url) as agent:
        with pytest.raises(A2AClientJSONRPCError, match="limit of 2,000,000 characters"):
            await agent.send(text)


async def test_a_draft_of_too_many_numbers_is_refused_on_both_doors(gateway):
    url, text = await gateway(), "1," * (MOST_NUMBERS + 1)
    workspace = Workspace(url)
    workspace.options = {"check-draft": True}
    assert "limit of 50,000 numbers" in (await workspace.ask(text)).text
    async with connect(url) as agent:
        answer = await agent.ask(f"/check {text}")
    assert (answer.state, "limit of 50,000 numbers" in answer.error) == ("rejected", True)


@both_doors
async def test_an_upload_that_stalls_is_told_so_and_dropped(gateway, monkeypatch, path):
    monkeypatch.setattr(body, "SILENCE_SECONDS", 0.1)
    url = await gateway()
    async with uploading(url, path, MEGABYTE) as (reader, _):
        assert b"came too slowly" in await reader.read()
    await holding(url, 0)


async def test_an_upload_that_trickles_has_a_time_limit(gateway):
    async with uploading(await gateway(limits={"upload_seconds": 0.3}), "/a2a", MEGABYTE) as (reader, writer):
        reply = asyncio.create_task(reader.readuntil(b"within 0.3 seconds"))
        while not (await asyncio.wait([reply], timeout=0.05))[0]:
            writer.write(b" ")
        assert reply.result()


async def test_uploads_share_a_limit_of_which_one_caller_cannot_take_all(gateway, model):
    url = await gateway(auth=KEYS, limits={"upload_megabytes": 5})
    async with AsyncExitStack() as stack:
        for count, (key, refusal) in enumerate([("ann", b"as one caller may"), ("bob", b"as many uploads as it can")]):
            for _ in range(1 if count else 4):
                await stack.enter_async_context(uploading(url, "/a2a", MEGABYTE, key))
            await holding(url, (4 + count) * MEGABYTE)
            async with uploading(url, "/a2a", MEGABYTE, key) as (reader, _):
                await reader.readuntil(refusal)
        assert (await Workspace(url, headers=ANN).ask("Hello?")).text.startswith("Hello.")
    await holding(url, 0)


async def test_an_upload_counts_for_as_long_as_its_task_runs_and_one_alone_always_fits(gateway, model):
    model.script(Reply("Hello", end="stall"))
    url = await gateway(limits={"upload_megabytes": 0.01})
    async with connect(url) as agent:
        notes = file_part("notes.txt", b"Some notes. " * 6_000)
        task = await agent.send("Hello?", notes, configuration=AT_ONCE)
        with pytest.raises(A2AClientJSONRPCError, match="as many uploads as it can"):
            await agent.send("Hello?", notes)
        await agent.cancel(task.id)
    await holding(url, 0)


async def test_one_caller_cannot_take_every_place(gateway, model):
    model.script(Reply(["Hello", gate := asyncio.Event(), "."]))
    url = await gateway(auth=KEYS, limits={"concurrent_answers": 5})
    async with connect(url, ANN) as ann, connect(url, BOB) as bob:
        sent = [await agent.send("Hello?", configuration=AT_ONCE) for agent in (*[ann] * 5, bob)]
        assert [task.status.state.value for task in sent] == [*["submitted"] * 4, "rejected", "submitted"]
        assert "as one caller may" in text_of(sent[4].status.message)
        gate.set()


def test_each_greedy_caller_leaves_some_for_the_next():
    shares, got = Shares(256, is_shared=True), []
    for caller in map(Caller, "abcd"):
        before = shares.taken
        while shares.has_room(1) and shares.is_fair(caller, 1):
            shares.take(caller, 1)
        got.append(shares.taken - before)
    assert got == [204, 41, 8, 2]


async def test_a_loop_that_stays_late_refuses_new_questions_and_finishes_the_running_ones(gateway, model, monkeypatch):
    monkeypatch.setattr(lag, "SAMPLE_SECONDS", 0.001)
    model.script(Reply(["Hello ", "there", gate := asyncio.Event(), "."]), "Hello.")
    url = await gateway()

    async def hog():
        while True:
            time.sleep(0.03)  # noqa: ASYNC251
            await asyncio.sleep(0)

    async with connect(url) as agent, agent.stream("Hello?") as events:
        seen = await read_until(events, "Hello")
        with monkeypatch.context() as patch:
            patch.setattr(lag, "OVERLOAD_SECONDS", 0.01)
            hogging = asyncio.create_task(hog())
            await asyncio.sleep(0.5)
            assert "barely keep up" in (await agent.ask("Again?")).error
            gate.set()
            assert (await rest_of(events, seen)).state == "completed"
            hogging.cancel()
        assert (await agent.ask("Again?")).state == "completed"
    assert await metric(url, "gateway_loop_lag_seconds_sum") > 0.3
