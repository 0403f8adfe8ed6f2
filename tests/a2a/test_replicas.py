"""Real processes on one PostgreSQL."""

import asyncio
import signal

import pytest
from a2a.client.errors import A2AClientHTTPError, A2AClientJSONRPCError

from gateway.storage.tasks import LEASE_SECONDS
from protocols.a2a import run
from tests.a2a.samples import QUESTION, REVENUE, RIGHT
from tests.support.a2a_client import connect, read_until, report_of, rest_of
from tests.support.model_server import Reply
from tests.support.service import Replica


def paused(model):
    gate = asyncio.Event()
    model.script(Reply([f"{RIGHT} Costs ", "were ", gate, "$322.9 million in 2025-Q2."]))
    return gate


@pytest.fixture
async def replicas(tmp_path, configured, postgres, model):
    sections = configured(storage={"url": postgres.new_database()}, log={"level": "debug"})
    pair = await asyncio.gather(Replica(tmp_path, **sections).start(), Replica(tmp_path, **sections).start())
    yield pair
    await asyncio.gather(*(replica.stop(signal.SIGKILL) for replica in pair))


async def test_a_task_is_followed_canceled_and_read_on_another_replica_even_after_its_own_is_killed(replicas, model):
    async with connect(replicas[0].url) as first, connect(replicas[1].url) as second:
        gate = paused(model)
        task = await first.send(QUESTION, REVENUE, configuration={"blocking": False})
        async with second.follow(task.id) as events:
            snapshot = await anext(events)
            gate.set()
            followed = await rest_of(events, [snapshot])
        assert (followed.state, len(followed.citations)) == ("completed", 2)
        assert (await second.http.get(followed.citations[0].url.removeprefix(replicas[0].url))).status_code == 200

        paused(model)
        async with first.stream("Once more.", contextId=task.context_id) as events:
            seen = await read_until(events, "Costs")
            assert (await second.cancel(seen[0].id)).status.state == "canceled"
            canceled = await rest_of(events, seen)
        await model.hung_up.wait()
        assert (canceled.state, len(canceled.citations)) == ("canceled", 1)

        unwanted = await first.send(QUESTION, configuration={"blocking": False})
        async with first.stream(QUESTION, REVENUE) as events:
            orphan = (await read_until(events, "Costs"))[0]
            await replicas[0].stop(signal.SIGKILL)
            with pytest.raises(A2AClientHTTPError):
                await rest_of(events)
        assert (await second.cancel(unwanted.id)).status.state == "canceled"
        async with second.follow(orphan.id) as events:
            abandoned = await rest_of(events)
        assert (abandoned.state, "stopped before it finished" in abandoned.error) == ("failed", True)

        assert report_of(await second.get(task.id))["answer"] == followed.text
        states = [(await second.get(each.id)).status.state for each in (canceled.task, unwanted, orphan)]
        assert states == ["canceled", "canceled", "failed"]

    logged = str([replica.logs() for replica in replicas])
    assert QUESTION not in logged
    assert "412.5 million" not in logged


async def test_a_replica_that_stands_still_for_longer_than_a_lease_loses_no_answer(replicas, model):
    gate = paused(model)
    async with connect(replicas[0].url) as first, connect(replicas[1].url) as second:
        async with first.stream(QUESTION, REVENUE) as events:
            seen = await read_until(events, "Costs")
            replicas[0].process.send_signal(signal.SIGSTOP)
            await asyncio.sleep(LEASE_SECONDS + 1)
            assert (await second.get(seen[0].id)).status.state == "working"
            replicas[0].process.send_signal(signal.SIGCONT)
            gate.set()
            answer = await rest_of(events, seen)
        assert (answer.state, report_of(await second.get(answer.task.id))["answer"]) == ("completed", answer.text)


async def test_a_database_that_is_down_is_a_clear_error_and_an_answer_waits_for_its_return(gateway, postgres, model):
    gate = paused(model)
    async with connect(await gateway(storage={"url": postgres.new_database()})) as agent:
        async with agent.stream(QUESTION, REVENUE) as events:
            seen = await read_until(events, "Costs")
            async with postgres.down():
                for attempt in (agent.ask(QUESTION), agent.send(QUESTION), agent.get(seen[0].id)):
                    with pytest.raises(A2AClientJSONRPCError, match="database is not available"):
                        await attempt
                gate.set()
                seen += [await anext(events)]
            answer = await rest_of(events, seen)

        assert (answer.state, (await agent.get(answer.task.id)).status.state) == ("completed", "completed")
        assert (await agent.http.get(answer.citations[0].url)).status_code == 200


async def test_an_answer_that_cannot_be_stored_fails_without_dead_citations(gateway, postgres, model, monkeypatch):
    monkeypatch.setattr(run, "PATIENCE_SECONDS", 0)
    gate = paused(model)
    url = await gateway(storage={"url": postgres.new_database()})
    async with connect(url) as agent, agent.stream(QUESTION, REVENUE) as events:
        seen = await read_until(events, "Costs")
        async with postgres.down():
            gate.set()
            answer = await rest_of(events, seen)
    assert (answer.state, answer.citations) == ("failed", [])
    assert "could not be stored" in answer.error
