"""A message that is sent again, as a proxy or a client that retries would send it."""

import asyncio

import pytest

from gateway.storage import tasks
from tests.a2a.samples import CSV, QUESTION, REVENUE, RIGHT
from tests.support.a2a_client import connect, file_part, read_until, rest_of
from tests.support.model_server import Reply


@pytest.fixture(params=["sqlite", "postgresql"])
async def agents(request, gateway, model):
    model.script(RIGHT)
    storage = {"url": request.getfixturevalue("postgres").new_database()} if request.param == "postgresql" else {}
    async with connect(await gateway(storage=storage)) as first, connect(await gateway(storage=storage)) as second:
        yield first, second


async def test_a_message_sent_at_once_to_two_replicas_is_answered_once(agents, model):
    sent = await asyncio.gather(*(agent.send(QUESTION, REVENUE, messageId="m") for agent in agents * 3))
    assert {(task.id, task.status.state.value) for task in sent} == {(sent[0].id, "completed")}
    assert len(model.requests) == 1


async def test_a_repeated_stream_has_the_whole_answer_during_the_task_and_after_it(agents, model):
    model.script(Reply([f"{RIGHT} That ", "is ", gate := asyncio.Event(), "all."]))
    first, second = agents
    async with first.stream(QUESTION, REVENUE, messageId="m") as events:
        seen = await read_until(events, "That")
        async with (
            first.stream(QUESTION, REVENUE, messageId="m") as here,
            second.stream(QUESTION, REVENUE, messageId="m") as elsewhere,
        ):
            streams = [(events, seen), (here, [await anext(here)]), (elsewhere, [await anext(elsewhere)])]
            gate.set()
            answers = [await rest_of(*stream) for stream in streams]
    answers.append(await second.ask(QUESTION, REVENUE, messageId="m"))
    told = {(each.task.id, each.state, each.text, len(each.citations)) for each in answers}
    assert (told, len(model.requests)) == ({(seen[0].id, "completed", f"{RIGHT} That is all.", 1)}, 1)


async def test_another_id_content_or_caller_makes_another_task(gateway, model):
    url = await gateway(auth={"keys": {"ann": "key-1", "bob": "key-2"}})
    restated = file_part("revenue.csv", CSV.replace(b"412.5", b"412.6"), "text/csv")
    async with connect(url, {"Authorization": "Bearer key-1"}) as ann:
        sent = [
            await ann.send(QUESTION, REVENUE, messageId="m"),
            await ann.send(QUESTION, REVENUE, messageId="n"),
            await ann.send(QUESTION, restated, messageId="m"),
            await ann.send("And costs?", REVENUE, messageId="m"),
            await ann.send(QUESTION, REVENUE, messageId="m", contextId="chat"),
            await ann.send(f"/check {RIGHT}", REVENUE, messageId="m"),
            await ann.send(f"/check {RIGHT}!", REVENUE, messageId="m"),
        ]
    async with connect(url, {"Authorization": "Bearer key-2"}) as bob:
        sent.append(await bob.send(QUESTION, REVENUE, messageId="m"))
    assert len({task.id for task in sent}) == len(sent)


async def test_a_draft_in_a_file_is_checked_once(gateway):
    async with connect(await gateway()) as agent:
        drafts = [file_part("draft.md", text.encode()) for text in (RIGHT, RIGHT, f"{RIGHT} Yes.")]
        first, again, other = [await agent.send("/check draft.md", each, REVENUE, messageId="m") for each in drafts]
    assert first.id == again.id != other.id


async def test_after_its_time_a_message_is_new_again(agents, monkeypatch):
    monkeypatch.setattr(tasks, "RECEIPT_SECONDS", 0)
    first, second = [await agent.send(QUESTION, messageId="m") for agent in agents]
    assert first.id != second.id


async def test_a_repeat_finds_its_task_past_a_limit_and_a_rejected_message_can_be_sent_again(gateway, model):
    model.script(Reply(["Hello", gate := asyncio.Event(), "."]))
    async with connect(await gateway(limits={"concurrent_answers": 1})) as agent:
        task = await agent.send(QUESTION, messageId="m", configuration={"blocking": False})
        assert (await agent.send(QUESTION, messageId="m", configuration={"blocking": False})).id == task.id
        assert (await agent.send(QUESTION, messageId="n")).status.state == "rejected"
        gate.set()
        await agent.send(QUESTION, messageId="m")
        assert (await agent.send(QUESTION, messageId="n")).status.state == "completed"


async def test_a_repeated_message_to_a_running_task_is_kept_once(gateway, model):
    model.script(Reply("Hello", end="stall"))
    async with connect(await gateway()) as agent:
        task = await agent.send(QUESTION, configuration={"blocking": False})
        for _ in range(2):
            late = await agent.send("In euros.", messageId="m", taskId=task.id, configuration={"blocking": False})
        assert len(late.history) == 3
        await agent.cancel(task.id)
