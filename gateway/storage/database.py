"""The database. It outlives the server going away, knows whether it can be written to, and sweeps out what has expired.

Transactions run on a thread with an event loop of its own, each from start to end. However busy the service's loop is,
it then holds no connection, runs down no time limit and delays no lease.
"""

import asyncio
import math
import os
import time
import uuid
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import Context
from functools import partial
from threading import Thread
from typing import Any, TypeVar

import structlog
from sqlalchemy import Connection, Table, delete, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from gateway.domain.errors import StorageUnavailable
from gateway.settings import StorageSettings
from gateway.storage.engines import CONNECT_SECONDS, Postgresql, Sqlite
from gateway.storage.migrations import migrate
from gateway.storage.schema import EXPIRING, probes

UNAVAILABLE = "The gateway's database is not available. Try again shortly."
UPKEEP_SECONDS = 15
SWEPT_AT_ONCE = 100
# A full disk may still take a few bytes, so after a failure only a write of this size shows that all is well.
PROBE_BYTES = 512 * 1024

T = TypeVar("T")
Work = Callable[[Connection], T]

log = structlog.get_logger()


class Database:
    def __init__(self, settings: StorageSettings, on_failure: Callable[[], None] = lambda: None) -> None:
        url = settings.url.get_secret_value()
        self.is_sqlite = url.startswith("sqlite")
        self.upsert = sqlite.insert if self.is_sqlite else postgresql.insert
        # None until the first probe, and False from any failure until a probe succeeds.
        self.is_writable: bool | None = None
        self._recovered_at = -math.inf
        self._engine = Sqlite(url) if self.is_sqlite else Postgresql(url)
        self._faults: tuple[type[Exception], ...] = (SQLAlchemyError, OSError, *self._engine.faults)
        self._on_failure = on_failure
        self._name = uuid.uuid4().hex
        self._migrated = False
        self._failing = False
        self._probing: Future[None] | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closing = asyncio.Event()

    async def start(self) -> None:
        """Migrates. If the database is down, the first transaction that reaches it does so instead."""
        with suppress(StorageUnavailable):
            await self.ping()
        self.repeat(self._keep_up, UPKEEP_SECONDS)

    async def aclose(self) -> None:
        if self._loop and not self._closing.is_set():
            await asyncio.wrap_future(self._submit(self._close()))
            self._loop.call_soon_threadsafe(self._loop.stop)
            await asyncio.to_thread(self._thread.join)

    async def run(self, work: Work[T]) -> T:
        """One transaction, which goes through even if its caller leaves. Keep it short: on SQLite, all others wait."""
        return await _outcome(self._submit(self._transact(work, time.monotonic())))

    def repeat(self, job: Callable[[], Awaitable[None]], seconds: float) -> None:
        """Runs `job` on the storage thread, with this pause before each time, until the database is closed."""
        # In a context of its own, so that it does not log under a request's trace id.
        Context().run(self._submit, self._repeat(job, seconds))

    async def ping(self) -> None:
        """Raises StorageUnavailable unless the database takes a write. Those who ask at once share one."""
        if self._probing is None or self._probing.done():
            self._probing = self._submit(self._probe())
        await _outcome(self._probing)

    def has_been_well_for(self, seconds: float) -> bool:
        return self.is_writable is not False and time.monotonic() - self._recovered_at > seconds

    async def sweep(self) -> None:
        for table in EXPIRING:
            while await self.run(partial(_delete_expired, table)) and not self._closing.is_set():
                pass

    def _submit(self, job: Coroutine[Any, Any, T]) -> Future[T]:
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            self._thread = Thread(target=_serve, args=(self._loop,), name="storage", daemon=True)
            self._thread.start()
        if self._loop.is_closed():
            job.close()
            raise StorageUnavailable(UNAVAILABLE)
        return asyncio.run_coroutine_threadsafe(job, self._loop)

    async def _transact(self, work: Work[T], asked_at: float) -> T:
        try:
            async with self._engine.turns:
                # A queue is no fault, but nobody waits out the time limits of all who are ahead.
                if self._failing and time.monotonic() - asked_at > CONNECT_SECONDS:
                    raise TimeoutError
                if not self._migrated:
                    await self._engine.transact(migrate)
                    self._migrated = True
                result = await self._engine.transact(work)
        except self._faults as error:
            if self.is_writable is not False:
                log.error("storage unavailable", cause=type(getattr(error, "orig", error)).__name__)
            self.is_writable, self._failing = False, True
            self._on_failure()
            raise StorageUnavailable(UNAVAILABLE) from error
        self._failing = False
        return result

    async def _probe(self) -> None:
        proving = not self.is_writable
        row = {"body": os.urandom(PROBE_BYTES if proving else 8), "expires_at": time.time() + 2 * UPKEEP_SECONDS}
        write = self.upsert(probes).values(key=self._name, **row)
        write = write.on_conflict_do_update(index_elements=["key"], set_=row)
        await self.run(lambda connection: connection.execute(write).close())
        if proving:
            if self.is_writable is False:
                log.info("storage recovered")
                self._recovered_at = time.monotonic()
            self.is_writable = True

    async def _keep_up(self) -> None:
        # The sweep comes first, since it may free a disk that is full.
        await self.sweep()
        await self.ping()

    async def _repeat(self, job: Callable[[], Awaitable[None]], seconds: float) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), seconds)
            if self._closing.is_set():
                return
            with suppress(StorageUnavailable):
                await job()

    async def _close(self) -> None:
        self._closing.set()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others)
        await self._engine.disconnect()


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()


async def _outcome(future: Future[T]) -> T:
    return await asyncio.shield(asyncio.wrap_future(future))


def _delete_expired(table: Table, connection: Connection) -> bool:
    """Whether more may be left."""
    key = table.primary_key.columns[0]
    expired = select(key).where(table.c.expires_at < time.time()).limit(SWEPT_AT_ONCE)
    return connection.execute(delete(table).where(key.in_(expired))).rowcount >= SWEPT_AT_ONCE
