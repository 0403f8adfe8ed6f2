import asyncio
from contextlib import AsyncExitStack

import pytest
from a2a.client.errors import A2AClientJSONRPCError
from sqlalchemy import Engine, event

from protocols.a2a import run
from tests.a2a.samples import QUESTION, REVENUE, RIGHT
from tests.support.a2a_client import connect, message, read_until, report_of, rest_of, text_of
from tests.support.model_server import Reply
from tests.support.service import serving, until

WHOLE = f"{RIGHT} Costs were $322.9 million in 2025-Q2."


@pytest.fixture
def gate(model):
    """The model stops in its second sentence until this is set."""
    gate = asyncio.Event()
    model.script(Reply([f"{RIGHT} Costs ", "were ", gate, "$322.9 million in 2025-Q2."]))
    return gate


@pytest.fixture(params=["same replica", "another replica"])
async def agents(request, gateway, gate):
    url = await gateway()
    async with connect(url) as first, connect(url if request.param == "same replica" else await gateway()) as second:
        yield first, second


async def ended(agent, task_id):
    async def look():
        task = await agent.get(task_id)
        return task.status.state != "working" and task

    return await until(look)


async def test_a_task_that_is_not_waited_for_can_be_read_until_it_ends(agents, gate):
    first, second = agents
    task = await first.send(QUESTION, REVENUE, configuration={"blocking": False})
    assert (task.status.state, (await second.get(task.id)).status.state) == ("submitted", "working")
    gate.set()
    assert report_of(await ended(second, task.id))["answer"] == WHOLE


async def test_a_cancel_stops_the_model_and_ends_the_stream(agents, model):
    first, second = agents
    async with first.stream(QUESTION, REVENUE) as events:
        seen = await read_until(events, "Costs")
        canceled = await second.cancel(seen[0].id)
        answer = await rest_of(events, seen)

    await model.hung_up.wait()
    assert (canceled.status.state, answer.state, answer.ending) == ("canceled", "canceled", None)
    assert [answer.cited(citation) for citation in answer.citations] == [RIGHT]
    assert (await first.get(canceled.id)).status == canceled.status
    with pytest.raises(A2AClientJSONRPCError, match="ended already"):
        await second.cancel(canceled.id)

    model.script(RIGHT)
    assert (await second.ask(QUESTION, contextId=canceled.context_id)).citations


async def test_a_task_outlives_its_client_and_a_resubscriber_gets_the_whole_answer(agents, gate):
    first, second = agents
    async with first.stream(QUESTION, REVENUE) as events:
        task = (await read_until(events, "Costs"))[0]
    async with second.follow(task.id) as events:
        snapshot = await anext(events)
        gate.set()
        answer = await rest_of(events, [snapshot])

    assert (snapshot.status.state, answer.state, answer.text) == ("working", "completed", WHOLE)
    assert (len(answer.citations), len(answer.claims)) == (2, 2)
    async with second.follow(task.id) as events:
        late = await rest_of(events)
    assert (late.state, late.text, report_of(late.task)["answer"]) == ("completed", "", WHOLE)
    assert len(late.task.history) == 1


async def test_a_message_to_a_running_task_is_kept_and_said_to_be_too_late(agents, gate):
    first, second = agents
    task = await first.send(QUESTION, REVENUE, configuration={"blocking": False})
    await second.send("In euros, please.", taskId=task.id, configuration={"blocking": False})
    gate.set()

    history = (await ended(first, task.id)).history
    assert [text_of(each) for each in history[:2]] == [QUESTION, "In euros, please."]
    assert "does not take it into account" in text_of(history[2])
    assert (await first.get(task.id, history_length=1)).history == history[2:]
    assert (await first.get(task.id, history_length=0)).history == []
    with pytest.raises(A2AClientJSONRPCError, match="no more messages"):
        await second.send("And now?", taskId=task.id)


async def test_send_can_be_set_to_return_at_once(gateway, gate):
    async with connect(await gateway(a2a={"blocking_by_default": False})) as agent:
        assert (await agent.send(QUESTION)).status.state == "submitted"
        gate.set()
        assert (await agent.send(QUESTION, configuration={"blocking": True})).status.state == "completed"


async def test_tasks_and_conversations_belong_to_their_caller(gateway, gate, model):
    url = await gateway(auth={"keys": {"ann": "key-1", "bob": "key-2"}})
    async with connect(url, {"Authorization": "Bearer key-1"}) as ann:
        task = await ann.send(QUESTION, REVENUE, contextId="chat", configuration={"blocking": False})
        async with connect(url, {"Authorization": "Bearer key-2"}) as bob, bob.follow(task.id) as events:
            for attempt in (bob.get(task.id), bob.cancel(task.id), bob.send("Hi", taskId=task.id), anext(events)):
                with pytest.raises(A2AClientJSONRPCError, match="not found"):
                    await attempt
            gate.set()
            assert (await ended(ann, task.id)).status.state == "completed"
            assert (await bob.ask("What did I ask?", contextId="chat")).citations == []
    assert QUESTION not in str(model.requests[-1])


async def test_tasks_and_conversations_expire(gateway, model):
    model.script(RIGHT)
    async with connect(await gateway(storage={"conversation_days": 1e-9})) as agent:
        task = await agent.send(QUESTION, REVENUE)
        with pytest.raises(A2AClientJSONRPCError, match="not found"):
            await agent.get(task.id)
        assert (await agent.ask(QUESTION, contextId=task.context_id)).citations == []


async def test_shutting_down_fails_what_cannot_finish_in_time(configured, gateway, gate, model):
    async with serving(**configured(server={"shutdown_seconds": 0.1})) as url, connect(url) as agent:
        task = await agent.send(QUESTION, REVENUE, configuration={"blocking": False})
        await until(lambda: model.active)
    async with connect(await gateway()) as agent:
        status = (await agent.get(task.id)).status
    assert status.state == "failed"
    assert "shut down" in text_of(status.message)


async def test_a_silent_model_is_covered_by_keep_alive_comments(gateway, gate, monkeypatch):
    monkeypatch.setattr(run, "KEEP_ALIVE_SECONDS", 0.01)
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/stream", "params": {"message": message(QUESTION)}}
    async with connect(await gateway()) as agent, agent.http.stream("POST", "/a2a", json=body) as response:
        lines = []
        async for line in response.aiter_lines():
            lines.append(line)
            if line.startswith(":"):
                gate.set()
    assert '"completed"' in lines[-2]


async def test_a_task_is_written_twice_however_long_its_answer(gateway, model):
    model.script(Reply(f"{RIGHT} " * 20, pace=0.001))
    writes = []

    def note(_connection, _cursor, statement, *_):
        if statement.startswith(("INSERT INTO tasks", "UPDATE tasks")) and "body" in statement:
            writes.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        async with connect(await gateway()) as agent:
            assert len((await agent.ask(QUESTION, REVENUE)).citations) == 20
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert len(writes) == 2


async def test_a_replica_that_shuts_down_tells_those_who_follow_another_ones_task(configured, gateway, gate):
    async with connect(await gateway()) as first, AsyncExitStack() as stack:
        task = await first.send(QUESTION, REVENUE, configuration={"blocking": False})
        async with serving(**configured(server={"shutdown_seconds": 0.1})) as url:
            second = await stack.enter_async_context(connect(url))
            events = await stack.enter_async_context(second.follow(task.id))
            await anext(events)
        with pytest.raises(A2AClientJSONRPCError, match="resubscribe"):
            await anext(events)
        gate.set()
        assert (await ended(first, task.id)).status.state == "completed"
