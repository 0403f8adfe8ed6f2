"""The database, tasks and conversations, on SQLite and on PostgreSQL."""

import asyncio
import json
import random
import sys
import threading
import time
from contextlib import aclosing
from functools import partial

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, insert, select, text, update

from gateway.domain.errors import StorageUnavailable
from gateway.domain.material import Data, File, Link, Material, Missing, Prose
from gateway.domain.question import Turn
from gateway.domain.source import Match, Origin, WidgetId
from gateway.settings import StorageSettings
from gateway.storage import schema
from gateway.storage.conversations import PIECE_BYTES, Conversation, Conversations
from gateway.storage.database import Database
from gateway.storage.tasks import INBOX_CHARACTERS, LEASE_SECONDS, Tasks
from tests.support.service import until

# Says that it has done its imports, and migrates when it is told to.
STARTING_REPLICA = """
import asyncio, sys, alembic.command
from gateway.settings import StorageSettings
from gateway.storage.database import Database
async def main():
    database = Database(StorageSettings(url=sys.argv[1]))
    input("ready\\n")
    try:
        await database.ping()
    finally:
        await database.aclose()
asyncio.run(main())
"""


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/gateway.db"
    return request.getfixturevalue("postgres").new_database() + "?sslmode=disable"


@pytest.fixture
async def database(url):
    async with aclosing(Database(StorageSettings(url=url))) as database:
        yield database


async def execute(database, statement):
    await database.run(lambda connection: connection.execute(statement).close())


async def scalar(database, query):
    return await database.run(lambda connection: connection.scalar(query))


async def opened(database, name="t", seconds=60, stop=lambda: None):
    tasks = Tasks(database, seconds)
    assert await tasks.open(name, "ann", b"open", f"receipt of {name}", stop) == name
    return tasks


async def silence(database, seconds):
    await execute(database, update(schema.tasks).values(alive_at=schema.tasks.c.alive_at - seconds))


async def count(database, table):
    return await scalar(database, select(func.count()).select_from(table))


def material(name, payload):
    return Material(name, Origin("file", name), payload, earlier=True)


async def test_the_migrations_build_the_schema_that_the_code_uses(database):
    def differences(connection):
        context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
        return context.get_current_revision(), compare_metadata(context, schema.metadata)

    assert await database.run(differences) == (schema.REVISION, [])


async def test_replicas_that_start_together_all_migrate(url):
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    replicas = [
        await asyncio.create_subprocess_exec(sys.executable, "-c", STARTING_REPLICA, url, **pipes) for _ in "abc"
    ]
    await asyncio.gather(*(replica.stdout.readline() for replica in replicas))
    await asyncio.gather(*(replica.communicate(b"\n") for replica in replicas))
    assert [replica.returncode for replica in replicas] == [0, 0, 0]


async def test_the_database_of_a_later_release_is_left_alone(database, url):
    await execute(database, text(f"UPDATE {schema.VERSION_TABLE} SET version_num = '9999'"))
    async with aclosing(Database(StorageSettings(url=url))) as older:
        with pytest.raises(StorageUnavailable, match="later release"):
            await older.ping()


async def test_a_database_that_is_down_at_the_start_is_migrated_when_it_comes(postgres):
    async with aclosing(Database(StorageSettings(url=postgres.new_database()))) as database:
        async with postgres.down():
            await database.start()
            outcomes = await asyncio.gather(*(database.ping() for _ in range(30)), return_exceptions=True)
        assert {type(outcome) for outcome in outcomes} == {StorageUnavailable}
        assert await count(database, schema.tasks) == 0


async def test_only_what_has_expired_is_swept(database):
    for name, seconds in (("old", -1), ("new", 60)):
        await Conversations(database, seconds, 100).add("ann", name, "Q", "A", [material("a", Prose("text"))])
        await (await opened(database, name, seconds)).end(name, "ann", b"")
        row = {"key": name, "part": "record", "expires_at": seconds * 1e9, "body": b""}
        await execute(database, insert(schema.evidence).values(row))
        await execute(database, insert(schema.probes).values(key=name, expires_at=seconds * 1e9, body=b""))
    await database.sweep()
    assert [await count(database, table) for table in schema.metadata.sorted_tables] == [1] * 7


async def test_of_two_endings_only_one_counts(database):
    tasks = await opened(database)
    assert not await tasks.end("t", "bob", b"stolen")
    won = await asyncio.gather(tasks.end("t", "ann", b"first"), tasks.end("t", "ann", b"second"))

    assert sorted(won) == [False, True]
    assert (await tasks.read("t", "ann")).body == (b"first" if won[0] else b"second")
    assert await tasks.read("t", "bob") is None


async def test_a_replica_is_told_which_of_its_tasks_must_stop(database):
    tasks, stopped = Tasks(database, 60), set()
    for name in ("running", "asked", "ended"):
        await tasks.open(name, "ann", b"", name, partial(stopped.add, name))
    await tasks.request_stop("running", "bob")
    await tasks.request_stop("asked", "ann")
    await tasks.end("ended", "ann", b"")
    await until(lambda: len(stopped) > 1)
    assert stopped == {"asked", "ended"}


async def test_transactions_and_leases_go_on_while_the_loop_is_blocked(database):
    beats = threading.Semaphore(0)
    tasks = await opened(database, stop=beats.release)
    await silence(database, 3600)
    stopping = asyncio.create_task(tasks.request_stop("t", "ann"))
    await asyncio.sleep(0)
    assert beats.acquire(timeout=30)
    await stopping
    assert await scalar(database, select(schema.tasks.c.alive_at)) > time.time() - 600


async def test_a_task_that_is_not_heard_of_is_given_up_until_its_own_ending_comes(tmp_path):
    async with aclosing(Database(StorageSettings(url=f"sqlite:///{tmp_path}/gateway.db"))) as database:
        tasks = await opened(database)
        assert not await tasks.give_up("t", "ann", b"too soon")
        tasks.release("t")
        await silence(database, LEASE_SECONDS + 1)
        assert (await tasks.read("t", "ann")).abandoned
        assert await tasks.give_up("t", "ann", b"failed")
        assert [await tasks.end("t", "ann", body) for body in (b"answer", b"another")] == [True, False]
        assert (await tasks.read("t", "ann")).body == b"answer"


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
async def test_after_a_failure_other_replicas_get_time_to_renew_their_leases(database):
    tasks = await opened(database)
    tasks.release("t")
    await silence(database, 3600)
    with pytest.raises(StorageUnavailable):
        await execute(database, text("DELETE FROM nowhere"))
    assert not (await tasks.read("t", "ann")).abandoned
    await database.ping()
    assert not (await tasks.read("t", "ann")).abandoned

    async def is_abandoned():
        return (await tasks.read("t", "ann")).abandoned

    await until(is_abandoned)


async def test_the_time_that_postgresql_was_down_is_not_held_against_a_task(postgres):
    async with aclosing(Database(StorageSettings(url=postgres.new_database()))) as database:
        tasks = await opened(database)
        tasks.release("t")
        await silence(database, 3600)
        async with postgres.down():
            pass
        assert not (await tasks.read("t", "ann")).abandoned


async def test_a_new_sqlite_database_and_its_journal_are_their_owners_alone(tmp_path):
    async with aclosing(Database(StorageSettings(url=f"sqlite:///{tmp_path}/gateway.db"))) as database:
        await database.ping()
        assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 3


async def test_a_database_in_memory_keeps_its_rows_after_a_failure():
    async with aclosing(Database(StorageSettings(url="sqlite:///:memory:"))) as database:
        await opened(database)
        with pytest.raises(StorageUnavailable):
            await execute(database, text("no such statement"))
        assert await count(database, schema.tasks) == 1


async def test_a_large_source_is_kept_in_pieces_and_comes_back_whole(database):
    conversations = Conversations(database, 60, 10 * PIECE_BYTES)
    sources = material("a", File(random.Random(1).randbytes(2 * PIECE_BYTES + 1))), material("b", Prose("text"))
    await conversations.add("ann", "chat", "Q", "A", sources)
    assert (await conversations.recall("ann", "chat")).materials == sources
    assert await count(database, schema.contents) == 4


async def test_an_inbox_keeps_its_order_and_has_a_limit(database):
    tasks = await opened(database)
    assert [await tasks.post("t", "ann", line) for line in ("a", "b", "c" * INBOX_CHARACTERS)] == [True, True, False]
    assert (await tasks.read("t", "ann")).inbox == ("a", "b")


async def test_a_conversation_comes_back_as_it_was_with_each_content_kept_once(database):
    conversations = Conversations(database, 60, 1000)
    tool = Origin("tool", "revenue", params={"year": 2025}, match=Match(WidgetId("backend", "id"), "Revenue"))
    file = material("a.csv", File(b"\0\xff", "a.csv", "text/csv"))
    others = [material("note", Prose("Café \0")), Material("t", tool, Data([{"a": 10**30}]), earlier=True)]
    await conversations.add("ann", "chat\0", "Q1", "A1", [file, material("signed", Link("http://a.test/?key=1"))])
    await conversations.add("ann", "chat\0", "Q2", "", [*others, file])

    turns = (Turn("user", "Q1"), Turn("assistant", "A1"), Turn("user", "Q2"))
    assert await conversations.recall("ann", "chat\0") == Conversation(turns, (*others, file))
    assert await count(database, schema.contents) == 3
    assert await conversations.recall("bob", "chat\0") == Conversation()


async def test_a_source_that_no_longer_fits_is_reported(database):
    conversations = Conversations(database, 60, 10)
    for name in ("old", "new"):
        await conversations.add("ann", "chat", "Q", "A", [material(name, Prose(name * 3))])
    new, old = (await conversations.recall("ann", "chat")).materials
    assert (new.payload, type(old.payload), old.earlier) == (Prose("newnewnew"), Missing, False)


async def test_a_new_turn_does_not_revive_an_expired_conversation(database):
    await Conversations(database, -1, 100).add("ann", "chat", "Old", "", [material("a", Prose("text"))])
    conversations = Conversations(database, 60, 100)
    await conversations.add("ann", "chat", "New", "", [])
    assert await conversations.recall("ann", "chat") == Conversation((Turn("user", "New"),))


async def test_a_round_that_the_first_release_stored_is_still_read(database):
    conversations = Conversations(database, 60, 100)
    await conversations.add("ann", "chat", "", "", [material("note", Prose("text"))])
    digest = await scalar(database, select(schema.contents.c.digest))
    source = {"id": "n", "origin": {"kind": "file", "name": "n"}, "digest": digest, "size": 4, "form": "prose"}
    stored = {"version": 1, "question": "Q", "answer": "A", "sources": [source]}
    await execute(database, update(schema.turns).values(body=json.dumps(stored).encode()))

    turns = (Turn("user", "Q"), Turn("assistant", "A"))
    assert await conversations.recall("ann", "chat") == Conversation(turns, (material("n", Prose("text")),))
