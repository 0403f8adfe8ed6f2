"""SQLite and PostgreSQL, each as a way to run one transaction. Both are used on the storage thread alone."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, StaticPool, create_engine, event, make_url
from sqlalchemy.ext.asyncio import create_async_engine

POSTGRESQL_CONNECTIONS = 10
CONNECT_SECONDS = 5
STATEMENT_SECONDS = 20

T = TypeVar("T")


class Sqlite:
    """SQLite takes one writer at a time. Queueing for a single connection is fairer and cheaper than its busy loop."""

    def __init__(self, url: str) -> None:
        self.faults: tuple[type[Exception], ...] = (sqlite3.Error,)
        self.turns = asyncio.Semaphore(1)
        self._engine = create_engine(
            url,
            connect_args={"timeout": STATEMENT_SECONDS},
            poolclass=StaticPool,
            pool_reset_on_return=None,
            hide_parameters=True,
        )
        self._file = file = sqlite_file(url)
        if file:
            event.listen(self._engine, "do_connect", lambda *_: _create_privately(file))
        event.listen(self._engine, "connect", _configure)

    async def transact(self, work: Callable[[Connection], T]) -> T:
        try:
            with self._engine.begin() as connection:
                return work(connection)
        except Exception:
            # A connection that was opened while the file was read-only stays so.
            if self._file:
                self._engine.dispose()
            raise

    async def disconnect(self) -> None:
        self._engine.dispose()


class Postgresql:
    def __init__(self, url: str) -> None:
        import asyncpg

        self.faults: tuple[type[Exception], ...] = (
            asyncpg.PostgresError,
            asyncpg.InterfaceError,
            asyncpg.InternalClientError,
        )
        # The pool has a queue of its own, but leaves it waiting when a connection cannot be made.
        self.turns = asyncio.Semaphore(POSTGRESQL_CONNECTIONS)
        # asyncpg reads the URL itself, so that libpq's options, such as sslmode, work.
        self._engine = create_async_engine(
            "postgresql+asyncpg://",
            connect_args={"dsn": url, "timeout": CONNECT_SECONDS, "command_timeout": STATEMENT_SECONDS},
            pool_size=POSTGRESQL_CONNECTIONS,
            pool_pre_ping=True,
            hide_parameters=True,
        )

    async def transact(self, work: Callable[[Connection], T]) -> T:
        async with self._engine.connect() as connection:
            try:
                async with connection.begin():
                    return await connection.run_sync(work)
            except Exception:
                # A session that began while the database was read-only stays so.
                await connection.invalidate()
                raise

    async def disconnect(self) -> None:
        await self._engine.dispose()


def sqlite_file(url: str) -> Path | None:
    """None for PostgreSQL, and for a database in memory."""
    name = make_url(url).database if url.startswith("sqlite") else None
    return Path(name) if name and not name.startswith((":memory:", "file:")) else None


def _create_privately(file: Path) -> None:
    """SQLite gives its journal files the same mode. If the file cannot be made, SQLite will say why."""
    with suppress(OSError):
        file.touch(0o600, exist_ok=False)


def _configure(connection: Any, _record: object) -> None:
    with closing(connection.cursor()) as cursor:
        # The journal mode is kept in the file. Of processes that set it at the same moment, all but one are refused.
        with suppress(sqlite3.OperationalError):
            cursor.execute("PRAGMA journal_mode = WAL")
        cursor.execute("PRAGMA synchronous = NORMAL")
        cursor.execute("PRAGMA foreign_keys = ON")
