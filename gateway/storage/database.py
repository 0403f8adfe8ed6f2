"""The connection to SQLite or PostgreSQL. It outlives the database going away, and sweeps out what has expired."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import structlog
from sqlalchemy import delete, event, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from gateway.domain.errors import StorageUnavailable
from gateway.settings import StorageSettings
from gateway.storage.migrations import migrate
from gateway.storage.schema import EXPIRING

POSTGRESQL_CONNECTIONS = 10
CONNECT_SECONDS = 5
WAIT_SECONDS = 20
SWEEP_SECONDS = 60

log = structlog.get_logger()


class Database:
    def __init__(self, settings: StorageSettings) -> None:
        url = settings.url.get_secret_value()
        self.is_sqlite = url.startswith("sqlite")
        self._engine, driver_faults = _sqlite(url) if self.is_sqlite else _postgresql(url)
        self._faults: tuple[type[Exception], ...] = (SQLAlchemyError, OSError, *driver_faults)
        self._turns = asyncio.Semaphore(1 if self.is_sqlite else POSTGRESQL_CONNECTIONS)
        self._migrated = False
        self._available = True
        self._closing = asyncio.Event()
        self._sweeper: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Migrates. If the database is down, the first transaction that reaches it does so instead."""
        with suppress(StorageUnavailable):
            await self.ping()
        self._sweeper = asyncio.create_task(self._keep_sweeping())

    async def aclose(self) -> None:
        self._closing.set()
        if self._sweeper:
            await self._sweeper
        await self._engine.dispose()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        """SQLite has one connection for the whole process, so keep a transaction short, and never nest two."""
        try:
            async with self._turn():
                if not self._migrated:
                    async with self._engine.begin() as connection:
                        await connection.run_sync(migrate)
                    self._migrated = True
                async with self._engine.begin() as connection:
                    yield connection
        except self._faults as error:
            if self._available:
                log.error("storage unavailable", cause=type(getattr(error, "orig", error)).__name__)
            self._available = False
            raise StorageUnavailable("The gateway's database is not available. Try again shortly.") from error
        if not self._available:
            log.info("storage recovered")
        self._available = True

    async def ping(self) -> None:
        async with self.transaction() as connection:
            await connection.execute(select(1))

    async def sweep(self) -> None:
        for table in EXPIRING:
            async with self.transaction() as connection:
                await connection.execute(delete(table).where(table.c.expires_at < time.time()))

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        # The pool has a queue of its own, but leaves it waiting when a connection cannot be made.
        async with asyncio.timeout(WAIT_SECONDS):
            await self._turns.acquire()
        try:
            yield
        finally:
            self._turns.release()

    async def _keep_sweeping(self) -> None:
        while not self._closing.is_set():
            with suppress(StorageUnavailable):
                await self.sweep()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), SWEEP_SECONDS)


def _sqlite(url: str) -> tuple[AsyncEngine, tuple[type[Exception], ...]]:
    # SQLite takes one writer at a time. Queueing for a single connection is fairer and cheaper than its busy loop.
    engine = create_async_engine(
        url.replace("sqlite", "sqlite+aiosqlite", 1),
        connect_args={"timeout": WAIT_SECONDS},
        hide_parameters=True,
    )
    event.listen(engine.sync_engine, "connect", _configure_sqlite)
    return engine, (sqlite3.Error,)


def _configure_sqlite(connection: Any, _record: object) -> None:
    with closing(connection.cursor()) as cursor:
        # The journal mode is kept in the file. Of processes that set it at the same moment, all but one are refused.
        with suppress(sqlite3.OperationalError):
            cursor.execute("PRAGMA journal_mode = WAL")
        cursor.execute("PRAGMA synchronous = NORMAL")
        cursor.execute("PRAGMA foreign_keys = ON")


def _postgresql(url: str) -> tuple[AsyncEngine, tuple[type[Exception], ...]]:
    import asyncpg

    # asyncpg reads the URL itself, so that libpq's options, such as sslmode, work.
    engine = create_async_engine(
        "postgresql+asyncpg://",
        connect_args={"dsn": url, "timeout": CONNECT_SECONDS, "command_timeout": WAIT_SECONDS},
        pool_size=POSTGRESQL_CONNECTIONS,
        pool_pre_ping=True,
        hide_parameters=True,
    )
    return engine, (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
