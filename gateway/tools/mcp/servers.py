"""The MCP servers whose tools the gateway runs itself, and the widgets that match those tools.

Configured servers and backends are read in the background, so a question never waits for one that is down.
"""

import asyncio
from collections.abc import Sequence
from difflib import get_close_matches

import structlog

from gateway.domain.calls import ClientTool
from gateway.domain.errors import ToolError
from gateway.domain.question import Endpoint
from gateway.domain.source import Match
from gateway.settings import Remote, Settings
from gateway.sources.fetch import Fetcher
from gateway.tools.mcp.backends import Matches, match_key, read_matches
from gateway.tools.mcp.server import LISTING_SECONDS, Server
from gateway.tools.tool import Tool

log = structlog.get_logger()
REFRESH_SECONDS = 60
RETRY_SECONDS = 3
# Reading a thousand tools holds up every answer for a third of a second.
LONG_LISTING, LONG_REFRESH_SECONDS = 200, 3600
# How many of a server's tools a message names.
NAMED = 8


class McpServers:
    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._backends = settings.widget_backends
        self._fetcher = fetcher
        self._matches: dict[str, Matches] = {backend.name: {} for backend in self._backends}
        self._refreshed = asyncio.Event()
        self._watching: asyncio.Task[None] | None = None
        self._logged: set[str] = set()
        self.configured = [Server(each, fetcher, self._match) for each in settings.mcp_servers]
        # Why a backend cannot be used, by its name.
        self.backends_down: dict[str, str] = {}

    def start(self) -> None:
        if self.configured:
            self._watching = asyncio.create_task(self._watch())

    async def aclose(self) -> None:
        if self._watching:
            self._watching.cancel()
            await asyncio.wait([self._watching])
        await asyncio.gather(*(server.aclose() for server in self.configured))

    async def tools(
        self, connectors: Sequence[Endpoint], theirs: Sequence[ClientTool] = ()
    ) -> tuple[list[Tool], list[str]]:
        """The tools of the configured servers and of a request's own, and a sentence for each server that is down.

        A tool that the client offers too is left to the client.
        """
        if self._watching:
            await self._refreshed.wait()
        connected = [Server(each, self._fetcher, self._match) for each in connectors]
        await asyncio.gather(*(server.refresh() for server in connected))
        tools = []
        for server in self.configured:
            shared = _shared(theirs, server)
            tools += [tool for name, tool in server.tools.items() if name.strip().lower() not in shared]
        tools += [tool for server in connected for tool in server.tools.values()]
        down = [server for server in (*self.configured, *connected) if server.down]
        return tools, [f"The tools of {server.name} are not available: {server.down}." for server in down]

    async def refresh(self) -> None:
        await asyncio.gather(*(each.refresh() for each in self.configured), *map(self._read_backend, self._backends))

    def misnamed(self) -> list[str]:
        """A sentence for each widget or `tools` entry that names a connected server but none of its tools."""
        problems = []
        for server in self.configured:
            if server.down or not server.listed:
                continue
            known = {match_key(server.name, name) for name in server.listed}
            problems += [f"mcp_servers.tools names {name}, {_lacks(server, name)}." for name in server.unmatched()]
            problems += [
                f"The widget {match.name} of {backend} names the tool {key[1]}, {_lacks(server, key[1])}."
                for backend, matches in self._matches.items()
                for key, match in matches.items()
                if key == match_key(server.name, key[1]) and key not in known
            ]
        return problems

    async def _watch(self) -> None:
        try:
            await self.refresh()
        finally:
            self._refreshed.set()
        await self._log_problems()
        async with asyncio.TaskGroup() as group:
            for server in self.configured:
                group.create_task(self._watch_server(server))
            for backend in self._backends:
                group.create_task(self._watch_backend(backend))

    async def _watch_server(self, server: Server) -> None:
        while True:
            pause = LONG_REFRESH_SECONDS if len(server.listed) > LONG_LISTING else REFRESH_SECONDS
            await asyncio.sleep(RETRY_SECONDS if server.down else pause)
            await server.refresh()
            await self._log_problems()

    async def _watch_backend(self, backend: Remote) -> None:
        while True:
            await asyncio.sleep(RETRY_SECONDS if backend.name in self.backends_down else REFRESH_SECONDS)
            await self._read_backend(backend)
            await self._log_problems()

    async def _log_problems(self) -> None:
        down = [*((each.name, each.down) for each in self.configured if each.down), *self.backends_down.items()]
        problems = {*await asyncio.to_thread(self.misnamed), *(f"{name}: {cause}." for name, cause in down)}
        for problem in sorted(problems - self._logged):
            log.warning("tools need attention", problem=problem)
        self._logged = problems

    async def _read_backend(self, backend: Remote) -> None:
        """A backend that is down keeps the widgets that it last had."""
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                self._matches[backend.name] = await read_matches(backend)
            self.backends_down.pop(backend.name, None)
        except (ToolError, TimeoutError) as error:
            self.backends_down[backend.name] = str(error) or "the backend does not answer"

    def _match(self, server: str, tool: str) -> Match | None:
        key = match_key(server, tool)
        return next((matches[key] for matches in self._matches.values() if key in matches), None)


def _shared(theirs: Sequence[ClientTool], server: Server) -> set[str]:
    """The server's tools that the client has too. A user names a server as they like, so its address counts as well."""
    keys = ((*match_key(*tool.name.partition("_")[::2]), tool.url.rstrip("/")) for tool in theirs)
    name, url = server.name.strip().lower(), server.url.rstrip("/")
    return {tool for their_name, tool, their_url in keys if their_name == name or (url and their_url == url)}


def _lacks(server: Server, name: str) -> str:
    if len(server.listed) <= NAMED:
        return f"which {server.name} does not have (it has: {', '.join(server.listed)})"
    nearest = ", ".join(get_close_matches(name, server.listed, cutoff=0.3)) or "none"
    return f"which {server.name} does not have (the nearest of its {len(server.listed):,} tools: {nearest})"
