"""A database that answers but takes no write: readiness, the metrics and `doctor` must all say so."""

import asyncio
import resource
import sqlite3
import sys
from contextlib import closing

import asyncpg
import pytest
from a2a.client.errors import A2AClientJSONRPCError

from protocols.a2a import run
from tests.a2a.samples import QUESTION, REVENUE, RIGHT
from tests.support.a2a_client import connect, read_until, rest_of, text_of
from tests.support.model_server import Reply
from tests.support.service import Replica, metric, run_command, until


async def set_read_only(url, is_read_only):
    database = await asyncpg.connect(url, server_settings={"default_transaction_read_only": "off"})
    name = url.rpartition("/")[2]
    await database.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {is_read_only}")
    if is_read_only:
        others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1 AND pid <> $2"
        await database.execute(others, name, database.get_server_pid())
    await database.close()


async def readiness(agent):
    return (await agent.http.get("/readyz")).status_code


async def test_a_read_only_database_is_told_everywhere_until_it_takes_writes_again(
    gateway, postgres, model, monkeypatch, tmp_path
):
    monkeypatch.setattr(run, "PATIENCE_SECONDS", 0)
    model.script(Reply([f"{RIGHT} That ", "is ", gate := asyncio.Event(), "all."]), RIGHT)
    storage = {"url": postgres.new_database()}
    url = await gateway(storage=storage)
    async with connect(url) as agent:
        async with agent.stream(QUESTION, REVENUE) as events:
            seen = await read_until(events, "That")
            await set_read_only(storage["url"], True)
            assert await readiness(agent) == 503
            gate.set()
            assert (await rest_of(events, seen)).state == "failed"
        assert await metric(url, "gateway_storage_writable") == 0
        assert await metric(url, "gateway_storage_failures_total") >= 2
        assert await metric(url, 'gateway_answers_total{door="a2a",outcome="finished"}') == 0
        assert await metric(url, 'gateway_answers_total{door="a2a",outcome="storage_error"}') == 1
        assert await metric(url, 'gateway_tasks_total{state="failed"}') == 1
        status, out, _ = await run_command("doctor", cwd=tmp_path, storage=storage)
        assert (status, "read-only" in out) == (1, True)

        async def stored_ending():
            return (await agent.get(seen[0].id)).status.message

        async def recovered():
            return await readiness(agent) == 200

        await set_read_only(storage["url"], False)
        await until(recovered)
        assert "could not be stored" in text_of(await until(stored_ending))
        assert (await agent.ask(QUESTION, REVENUE)).state == "completed"
        assert await metric(url, 'gateway_tasks_total{state="completed"}') == 1


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
async def test_a_full_disk_is_not_ready_even_while_a_few_bytes_still_fit(configured, tmp_path):
    async with Replica(tmp_path, **configured()) as replica, connect(replica.url) as agent:
        assert await readiness(agent) == 200
        with closing(sqlite3.connect(tmp_path / "gateway.db")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        before = resource.prlimit(replica.process.pid, resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
        with pytest.raises(A2AClientJSONRPCError, match="database is not available"):
            await agent.send("/check " + "A long draft. " * 100_000)
        assert [await readiness(agent) for _ in range(2)] == [503, 503]
        resource.prlimit(replica.process.pid, resource.RLIMIT_FSIZE, before)
        assert await readiness(agent) == 200
        assert await metric(replica.url, "gateway_storage_writable") == 1
