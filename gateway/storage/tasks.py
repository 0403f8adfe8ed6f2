"""Work that one replica runs and any replica can read or stop. What a task's body says is up to its door.

A task is written twice: when it opens and when it ends. Only the first ending counts. In between, its replica's storage
thread says that it is alive. A task that is not heard of is abandoned, and whoever reads it gives it up. That ending
alone is not final: should the replica turn out to be alive, its own ending takes the place.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sqlalchemy import (
    Boolean,
    Connection,
    Double,
    LargeBinary,
    Update,
    and_,
    bindparam,
    func,
    insert,
    literal,
    literal_column,
    null,
    select,
    update,
)

from gateway.storage.database import Database
from gateway.storage.schema import receipts, tasks

HEARTBEAT_SECONDS = 0.5
LEASE_SECONDS = 10
# For a replica that is silent but still connected to PostgreSQL, as a paused process is and a killed one is not.
CONNECTED_LEASE_SECONDS = 60
RECEIPT_SECONDS = 600
INBOX_CHARACTERS = 200_000

_OWNED = and_(tasks.c.id == bindparam("task"), tasks.c.caller == bindparam("owner"))
_OPEN = ~tasks.c.ended
_HELD = tasks.c.id.in_(bindparam("ids", expanding=True))
_END = update(tasks).where(_OWNED, _OPEN | tasks.c.given_up).values(ended=True, given_up=False)
_STOPPED = select(tasks.c.id).where(_HELD, tasks.c.stop_requested | (tasks.c.ended & ~tasks.c.given_up))
_RECEIVED = select(receipts.c.task).where(receipts.c.key == bindparam("key"), receipts.c.expires_at > bindparam("now"))


@dataclass(frozen=True, slots=True)
class StoredTask:
    body: bytes
    inbox: tuple[str, ...]
    abandoned: bool


class Tasks:
    def __init__(self, database: Database, keep_seconds: float) -> None:
        self._database = database
        self._keep_seconds = keep_seconds
        # The tasks of this replica, each with the way to stop it, and the endings that could not be written yet.
        self._held: dict[str, Callable[[], object]] = {}
        self._owed: dict[str, tuple[str, bytes]] = {}
        self._beats = False
        # Leases run on the database's clock, since replicas' clocks may differ. No replica could renew one while
        # PostgreSQL was down, so each runs afresh from its start.
        if database.is_sqlite:
            now = "(julianday('now') - 2440587.5) * 86400"
            lapsed = f"({now} - alive_at > {LEASE_SECONDS})"
        else:
            now = "date_part('epoch', clock_timestamp())"
            lapsed = (
                f"({now} - greatest(alive_at, date_part('epoch', pg_postmaster_start_time())) > CASE "
                f"WHEN session IN (SELECT pid FROM pg_stat_activity) THEN {CONNECTED_LEASE_SECONDS} "
                f"ELSE {LEASE_SECONDS} END)"
            )
        self._abandoned = abandoned = and_(_OPEN, literal_column(lapsed, Boolean))
        alive = {
            "alive_at": literal_column(now, Double),
            "session": null() if database.is_sqlite else func.pg_backend_pid(),
        }
        self._open = insert(tasks).values(ended=False, stop_requested=False, inbox="", **alive)
        self._read = select(tasks.c.body, tasks.c.inbox, abandoned).where(
            _OWNED, _OPEN | (tasks.c.expires_at > bindparam("now"))
        )
        self._give_up = update(tasks).where(_OWNED, abandoned).values(ended=True, given_up=True)
        self._renew = update(tasks).where(_HELD, _OPEN).values(alive)
        receive = database.upsert(receipts)
        self._receive = receive.on_conflict_do_update(
            index_elements=["key"],
            set_={"task": receive.excluded.task, "expires_at": receive.excluded.expires_at},
            where=receipts.c.expires_at <= bindparam("now"),
        )

    async def open(self, task_id: str, caller: str, body: bytes, receipt: str, stop: Callable[[], object]) -> str:
        """Opens the task and holds it until `release`, unless `receipt` is another task's. Returns the receipt's task.

        The storage thread calls `stop` when the task has been asked to.
        """
        now = time.time()
        # However soon tasks expire, one that is running must not be swept.
        row = {"id": task_id, "caller": caller, "body": body, "expires_at": now + max(self._keep_seconds, 86_400)}
        lasts = min(RECEIPT_SECONDS, self._keep_seconds)

        def work(connection: Connection) -> str:
            claim = {"key": receipt, "task": task_id, "expires_at": now + lasts, "now": now}
            if not connection.execute(self._receive, claim).rowcount:
                return str(connection.scalar(_RECEIVED, {"key": receipt, "now": now}))
            connection.execute(self._open, row)
            return task_id

        if not self._beats:
            self._beats = True
            self._database.repeat(self._beat, HEARTBEAT_SECONDS)
        self._held[task_id] = stop
        opened = None
        try:
            opened = await self._database.run(work)
        finally:
            if opened != task_id:
                self.release(task_id)
        return opened

    def release(self, task_id: str) -> None:
        del self._held[task_id]

    async def received(self, receipt: str) -> str | None:
        """The task that was opened with this receipt in the last RECEIPT_SECONDS."""
        values = {"key": receipt, "now": time.time()}
        return await self._database.run(lambda connection: connection.execute(_RECEIVED, values).scalar())

    async def read(self, task_id: str, caller: str) -> StoredTask | None:
        values = {"task": task_id, "owner": caller, "now": time.time()}
        if (row := await self._database.run(lambda connection: connection.execute(self._read, values).first())) is None:
            return None
        body, inbox, abandoned = row
        return StoredTask(body, tuple(inbox.split("\n")[:-1]), abandoned and self._may_be_lost(task_id))

    async def latest(self, caller: str, most: int, containing: bytes, tail: int) -> list[tuple[str, bytes, bool]]:
        """Of the caller's `most` latest tasks, those whose body has these bytes: its id, its tail, and if abandoned."""
        mine = select(tasks.c.id).where(tasks.c.caller == caller, tasks.c.expires_at > time.time())
        start = func.length(tasks.c.body) - tail + 1
        statement = select(tasks.c.id, func.substr(tasks.c.body, start), self._abandoned).where(
            tasks.c.id.in_(mine.order_by(tasks.c.expires_at.desc()).limit(most))
        )
        if containing:
            find = func.instr if self._database.is_sqlite else func.pg_catalog.position
            statement = statement.where(find(tasks.c.body, literal(containing, LargeBinary)) > 0)
        rows = await self._database.run(lambda connection: connection.execute(statement).all())
        return [(task_id, bytes(end), bool(lapsed) and self._may_be_lost(task_id)) for task_id, end, lapsed in rows]

    async def end(self, task_id: str, caller: str, body: bytes) -> bool:
        """False if the task had ended already, in which case it is left as it was."""
        return await self._change(_END, task_id, caller, **self._ending(body))

    def end_later(self, task_id: str, caller: str, body: bytes) -> None:
        """Ends the task once the database is back."""
        self._owed[task_id] = caller, body

    async def give_up(self, task_id: str, caller: str, body: bytes) -> bool:
        """False if the task has ended or been heard of meanwhile."""
        return await self._change(self._give_up, task_id, caller, **self._ending(body))

    async def post(self, task_id: str, caller: str, line: str) -> bool:
        """Adds a line to the inbox. False if the task has ended or its inbox is full."""
        has_room = func.length(tasks.c.inbox) + len(line) < INBOX_CHARACTERS
        statement = update(tasks).where(_OWNED, _OPEN, has_room).values(inbox=tasks.c.inbox + f"{line}\n")
        return await self._change(statement, task_id, caller)

    async def request_stop(self, task_id: str, caller: str) -> None:
        await self._change(update(tasks).where(_OWNED, _OPEN).values(stop_requested=True), task_id, caller)

    def _may_be_lost(self, task_id: str) -> bool:
        """A database that takes no write renews no lease, so every replica gets a few beats once it is back."""
        is_ours = task_id in self._held or task_id in self._owed
        return not is_ours and self._database.has_been_well_for(4 * HEARTBEAT_SECONDS)

    def _ending(self, body: bytes) -> dict[str, object]:
        return {"body": body, "expires_at": time.time() + self._keep_seconds}

    async def _change(self, statement: Update, task_id: str, caller: str, **values: object) -> bool:
        values |= {"task": task_id, "owner": caller}
        return await self._database.run(lambda connection: connection.execute(statement, values).rowcount == 1)

    async def _beat(self) -> None:
        if held := self._held.copy():
            for task_id in await self._database.run(partial(self._renew_all, list(held))):
                held[task_id]()
        for task_id, (caller, body) in self._owed.copy().items():
            await self.end(task_id, caller, body)
            del self._owed[task_id]

    def _renew_all(self, task_ids: list[str], connection: Connection) -> list[str]:
        """Returns those that should stop."""
        connection.execute(self._renew, {"ids": task_ids})
        return list(connection.scalars(_STOPPED, {"ids": task_ids}))
