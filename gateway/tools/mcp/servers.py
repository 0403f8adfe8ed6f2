"""The MCP servers whose tools the gateway runs itself, and the widgets that match those tools.

Configured servers and backends are read in the background, so a question never waits for one that is down.
"""

import asyncio
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

import orjson
import structlog

from gateway.domain.calls import ClientTool, ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.events import Step
from gateway.domain.material import Material
from gateway.domain.question import Endpoint
from gateway.domain.source import Arguments, Match, Origin
from gateway.rendering import arguments_in_words
from gateway.settings import McpServerSettings, Remote, Settings
from gateway.sources.fetch import Fetcher
from gateway.tools.mcp.backends import Matches, match_key, read_matches
from gateway.tools.tool import Result, Tool

if TYPE_CHECKING:
    from mcp import types

    from gateway.tools.mcp.client import McpClient

log = structlog.get_logger()
REFRESH_SECONDS = 60
RETRY_SECONDS = 3
LISTING_SECONDS = 8


class McpServers:
    def __init__(self, settings: Settings, fetcher: Fetcher) -> None:
        self._settings = settings
        self._fetcher = fetcher
        self._listings: dict[str, list[types.Tool]] = {}
        self._matches: dict[str, Matches] = {backend.name: {} for backend in settings.widget_backends}
        self._refreshed = asyncio.Event()
        self._watching: asyncio.Task[None] | None = None
        # Why a server or a backend cannot be used, by its name.
        self.servers_down: dict[str, str] = {}
        self.backends_down: dict[str, str] = {}

    def start(self) -> None:
        if self._settings.mcp_servers:
            self._watching = asyncio.create_task(self._watch())

    async def aclose(self) -> None:
        if self._watching:
            self._watching.cancel()
            await asyncio.wait([self._watching])

    async def tools(
        self, connectors: Sequence[Endpoint], theirs: Sequence[ClientTool] = ()
    ) -> tuple[list[Tool], list[str]]:
        """The tools of the configured servers and of a request's own, and a sentence for each server that is down.

        A tool that the client offers too is left to the client.
        """
        if self._watching:
            await self._refreshed.wait()
        down = dict(self.servers_down)
        tools = [
            self._tool(_endpoint(server), tool)
            for server in self._settings.mcp_servers
            for tool in self._listings.get(server.name, ())
            if server.tools is None or tool.name in server.tools
            if not any(_is_same(each, server, tool.name) for each in theirs)
        ]
        for connector, listing in zip(connectors, await asyncio.gather(*map(self._list, connectors)), strict=True):
            if isinstance(listing, str):
                down[connector.name] = listing
            else:
                tools += [self._tool(connector, tool) for tool in listing]
        return tools, [f"The tools of {name} are not available: {cause}." for name, cause in down.items()]

    async def refresh(self) -> None:
        settings = self._settings
        await asyncio.gather(
            *map(self._read_server, settings.mcp_servers), *map(self._read_backend, settings.widget_backends)
        )

    def misnamed(self) -> list[str]:
        """A sentence for each widget or `tools` entry that names a connected server but none of its tools."""
        problems = []
        for server in self._settings.mcp_servers:
            if server.name not in self._listings:
                continue
            names = [tool.name for tool in self._listings[server.name]]
            known = {match_key(server.name, name) for name in names}
            has = f"which {server.name} does not have (it has: {', '.join(names) or 'none'})"
            problems += [f"mcp_servers.tools names {name}, {has}." for name in server.tools or () if name not in names]
            problems += [
                f"The widget {match.name} of {backend} names the tool {key[1]}, {has}."
                for backend, matches in self._matches.items()
                for key, match in matches.items()
                if key == match_key(server.name, key[1]) and key not in known
            ]
        return problems

    async def _watch(self) -> None:
        logged: set[str] = set()
        while True:
            await self.refresh()
            self._refreshed.set()
            down = [*self.servers_down.items(), *self.backends_down.items()]
            problems = {*self.misnamed(), *(f"{name}: {cause}." for name, cause in down)}
            for problem in sorted(problems - logged):
                log.warning("tools need attention", problem=problem)
            logged = problems
            await asyncio.sleep(RETRY_SECONDS if down else REFRESH_SECONDS)

    async def _read_server(self, server: McpServerSettings) -> None:
        listing = await self._list(_endpoint(server))
        if isinstance(listing, str):
            self.servers_down[server.name] = listing
            self._listings.pop(server.name, None)
        else:
            self._listings[server.name] = listing
            self.servers_down.pop(server.name, None)

    async def _read_backend(self, backend: Remote) -> None:
        """A backend that is down keeps the widgets that it last had."""
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                self._matches[backend.name] = await read_matches(backend)
            self.backends_down.pop(backend.name, None)
        except (ToolError, TimeoutError) as error:
            self.backends_down[backend.name] = str(error) or "the backend does not answer"

    async def _list(self, server: Endpoint) -> "list[types.Tool] | str":
        client = self._client
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                return await client.list_tools(server)
        except (ToolError, TimeoutError) as error:
            return str(error) or "the server does not answer"

    @cached_property
    def _client(self) -> "McpClient":
        # The mcp package takes a second to import, and many deployments have no use for it.
        from gateway.tools.mcp.client import McpClient

        return McpClient(self._fetcher)

    def _match(self, server: str, tool: str) -> Match | None:
        key = match_key(server, tool)
        return next((matches[key] for matches in self._matches.values() if key in matches), None)

    def _tool(self, server: Endpoint, tool: "types.Tool") -> Tool:
        title = f"{server.name} {tool.name}"

        async def run(arguments: Arguments) -> Result:
            payloads = await self._client.call(server, tool.name, arguments)
            match = self._match(server.name, tool.name)
            origin = Origin("tool", title, tool.description or "", arguments, match=match, read_at=datetime.now(UTC))
            digest = hashlib.sha256(orjson.dumps([title, arguments], option=orjson.OPT_SORT_KEYS)).hexdigest()
            materials = tuple(
                Material(f"{tool.name}-{digest[:8]}-{number}", origin, payload)
                for number, payload in enumerate(payloads)
            )
            if match is None:
                return Result(materials=materials)
            details = {
                "Widget": match.name,
                "Backend": match.widget.backend,
                "Arguments": arguments_in_words(arguments),
            }
            return Result(steps=(Step(f"Found a matching widget: {match.name}", details),), materials=materials)

        read_only = bool(tool.annotations and tool.annotations.readOnlyHint)
        spec = ToolSpec(f"{server.name}_{tool.name}", tool.description or "", tool.inputSchema, title, read_only)
        return Tool(spec, run, checked=server.trusted)


def _is_same(theirs: ClientTool, server: McpServerSettings, tool: str) -> bool:
    """A user names a server as they like, so its address counts as much as its name."""
    name, tool_id = match_key(*theirs.name.partition("_")[::2])
    if theirs.url.rstrip("/") == server.url.rstrip("/"):
        return tool_id == tool.lower()
    return (name, tool_id) == match_key(server.name, tool)


def _endpoint(server: McpServerSettings) -> Endpoint:
    return Endpoint(server.name, server.url, server.plain_headers, trusted=True)
