"""An MCP server that the gateway starts, and talks to over its standard input and output.

Only the configuration can name one. Starting may take long, so one process serves every caller until it ends.
"""

import asyncio
import subprocess
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextvars import Context
from typing import Any, TextIO, TypeVar, cast

import anyio
from mcp import ClientSession, StdioServerParameters, stdio_client

from gateway.domain.errors import ToolError

T = TypeVar("T")
# What the program logs may hold its keys, and is not in the format of the gateway's log.
NOWHERE = cast(TextIO, subprocess.DEVNULL)


class Program:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        # The program gets PATH, HOME and the like too, but none of the gateway's own secrets.
        self._parameters = StdioServerParameters(
            command=command[0], args=list(command[1:]), env=dict(environment), encoding_error_handler="replace"
        )
        self._run: _Run | None = None

    async def use(self, act: Callable[[ClientSession], Awaitable[T]]) -> T:
        if self._run and self._run.ended:
            await asyncio.wait([self._run.life])
        if self._run is None or self._run.life.done():
            self._run = _Run(self._parameters)
        return await self._run.use(act)

    async def aclose(self) -> None:
        if self._run:
            self._run.end()
            await asyncio.wait([self._run.life])


class _Run:
    """One process. Its session is opened and closed in a task of its own, as the mcp package requires."""

    def __init__(self, parameters: StdioServerParameters) -> None:
        self._session: asyncio.Future[ClientSession] = asyncio.get_running_loop().create_future()
        self._cause = "its program ended, and running its command by hand may show why"
        self._listening = anyio.CancelScope()
        self._users: set[anyio.CancelScope] = set()
        self.ended = False
        self.life = asyncio.create_task(self._live(parameters), context=Context())

    async def use(self, act: Callable[[ClientSession], Awaitable[T]]) -> T:
        with anyio.CancelScope() as scope:
            self._users.add(scope)
            try:
                if not self.ended:
                    return await act(await asyncio.shield(self._session))
            finally:
                self._users.discard(scope)
        raise ToolError(self._cause)

    def end(self) -> None:
        self.ended = True
        for scope in (self._listening, *self._users):
            scope.cancel()

    async def _live(self, parameters: StdioServerParameters) -> None:
        async def greet(session: ClientSession) -> None:
            await session.initialize()
            self._session.set_result(session)

        # The program's output is relayed, since the session does not tell when that ends.
        relay, relayed = anyio.create_memory_object_stream[Any]()
        try:
            async with (
                relay,
                relayed,
                stdio_client(parameters, NOWHERE) as (reading, writing),
                ClientSession(relayed, writing) as session,
                anyio.create_task_group() as greeting,
            ):
                greeting.start_soon(greet, session)
                with self._listening:
                    async for message in reading:
                        await relay.send(message)
                self.end()
                greeting.cancel_scope.cancel()
        except OSError as error:
            self._cause = f"its command cannot be started ({error.strerror})"
        except ExceptionGroup:
            # Its pipes broke, or it refused the greeting.
            pass
        finally:
            self.end()
