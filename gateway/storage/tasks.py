"""Work that one replica runs and any replica can read or stop. What a task's body says is up to its door.

A task is written twice: when it opens and when it ends. Only the first ending counts. In between, its replica says
that it is alive, and a task that has not been heard of for LEASE_SECONDS is abandoned.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Double, and_, bindparam, func, insert, literal_column, select, update

from gateway.storage.database import Database
from gateway.storage.schema import tasks

LEASE_SECONDS = 10
INBOX_CHARACTERS = 200_000

_OWNED = and_(tasks.c.id == bindparam("task"), tasks.c.caller == bindparam("owner"))
_OPEN = ~tasks.c.ended


@dataclass(frozen=True, slots=True)
class StoredTask:
    body: bytes
    inbox: tuple[str, ...]
    ended: bool
    abandoned: bool


class Tasks:
    def __init__(self, database: Database, keep_seconds: float) -> None:
        self._database = database
        self._keep_seconds = keep_seconds
        # Leases run on the database's clock, since replicas' clocks may differ. No replica could renew one while
        # PostgreSQL was down, so each runs afresh from its start.
        if database.is_sqlite:
            now = literal_column("(julianday('now') - 2440587.5) * 86400", Double)
            heard = literal_column("alive_at", Double)
        else:
            now = literal_column("date_part('epoch', clock_timestamp())", Double)
            heard = literal_column("greatest(alive_at, date_part('epoch', pg_postmaster_start_time()))", Double)
        self._open = insert(tasks).values(ended=False, stop_requested=False, inbox="", alive_at=now)
        self._read = select(tasks.c.body, tasks.c.inbox, tasks.c.ended, now - heard).where(
            _OWNED, ~tasks.c.ended | (tasks.c.expires_at > bindparam("now"))
        )
        self._end = update(tasks).where(_OWNED, _OPEN).values(ended=True)
        self._renew = (
            update(tasks)
            .where(tasks.c.id.in_(bindparam("ids", expanding=True)), _OPEN, ~tasks.c.stop_requested)
            .values(alive_at=now)
            .returning(tasks.c.id)
        )

    async def open(self, task_id: str, caller: str, body: bytes) -> None:
        # However soon tasks expire, one that is running must not be swept.
        expires_at = time.time() + max(self._keep_seconds, 86_400)
        async with self._database.transaction() as connection:
            await connection.execute(
                self._open, {"id": task_id, "caller": caller, "body": body, "expires_at": expires_at}
            )

    async def read(self, task_id: str, caller: str) -> StoredTask | None:
        async with self._database.transaction() as connection:
            found = await connection.execute(self._read, {"task": task_id, "owner": caller, "now": time.time()})
        if (row := found.first()) is None:
            return None
        body, inbox, ended, silent_seconds = row
        return StoredTask(body, tuple(inbox.split("\n")[:-1]), ended, not ended and silent_seconds > LEASE_SECONDS)

    async def end(self, task_id: str, caller: str, body: bytes) -> bool:
        """False if the task had ended already, in which case it is left as it was."""
        values = {"task": task_id, "owner": caller, "body": body, "expires_at": time.time() + self._keep_seconds}
        async with self._database.transaction() as connection:
            return (await connection.execute(self._end, values)).rowcount == 1

    async def post(self, task_id: str, caller: str, line: str) -> bool:
        """Adds a line to the inbox. False if the task has ended or its inbox is full."""
        has_room = func.length(tasks.c.inbox) + len(line) < INBOX_CHARACTERS
        statement = update(tasks).where(_OWNED, _OPEN, has_room).values(inbox=tasks.c.inbox + f"{line}\n")
        async with self._database.transaction() as connection:
            return (await connection.execute(statement, {"task": task_id, "owner": caller})).rowcount == 1

    async def request_stop(self, task_id: str, caller: str) -> None:
        statement = update(tasks).where(_OWNED, _OPEN).values(stop_requested=True)
        async with self._database.transaction() as connection:
            await connection.execute(statement, {"task": task_id, "owner": caller})

    async def renew(self, task_ids: Collection[str]) -> set[str]:
        """Says that these tasks are alive, and returns those of them that should stop."""
        async with self._database.transaction() as connection:
            renewed = await connection.scalars(self._renew, {"ids": list(task_ids)})
            return set(task_ids) - set(renewed)
