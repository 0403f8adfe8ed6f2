"""One MCP server: the tools that it last listed, as tools that a model can call."""

import asyncio
import hashlib
from collections.abc import Callable
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

import orjson

from gateway.domain.calls import ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.events import Step
from gateway.domain.material import File, Link, Material
from gateway.domain.question import Endpoint
from gateway.domain.source import Arguments, Match, Origin
from gateway.rendering import arguments_in_words
from gateway.settings import McpServerSettings
from gateway.sources.fetch import Fetcher
from gateway.tools.tool import Result, Tool

if TYPE_CHECKING:
    from mcp import types

    from gateway.tools.mcp.client import McpClient
    from gateway.tools.mcp.program import Program

# For a server that a question waits for, for a configured one, and for a program, which may have to start first.
LISTING_SECONDS, CONFIGURED_SECONDS, PROGRAM_SECONDS = 8, 20, 60

# The widget that matches a server's tool.
Matcher = Callable[[str, str], Match | None]


class Server:
    """`named` is an entry of the configuration, or an address from a request."""

    def __init__(self, named: McpServerSettings | Endpoint, fetcher: Fetcher, match: Matcher) -> None:
        self.name = named.name
        self.url = named.url or ""
        self._named = named
        self._configured = named if isinstance(named, McpServerSettings) else None
        self._fetcher = fetcher
        self._match = match
        self._program: Program | None = None
        # The names of all its tools, the tools on offer by those names, and why there are none if it is down.
        self.listed: list[str] = []
        self.tools: dict[str, Tool] = {}
        self.down: str | None = None

    async def refresh(self) -> None:
        client = self._client
        seconds = PROGRAM_SECONDS if self._program else CONFIGURED_SECONDS if self._configured else LISTING_SECONDS
        try:
            async with asyncio.timeout(seconds):
                listing, self.down = await client.list_tools(), None
        except (ToolError, TimeoutError) as error:
            listing, self.down = [], str(error) or "the server does not answer"
        patterns = self._configured.tools if self._configured else None
        self.listed = [tool.name for tool in listing]
        self.tools = {
            tool.name: self._tool(tool)
            for tool in listing
            if patterns is None or tool.name in patterns or any(fnmatchcase(tool.name, each) for each in patterns)
        }

    def unmatched(self) -> list[str]:
        """The entries of `tools` that stand for none of its tools."""
        patterns = (self._configured and self._configured.tools) or ()
        return [each for each in patterns if not any(name == each or fnmatchcase(name, each) for name in self.listed)]

    async def aclose(self) -> None:
        if self._program:
            await self._program.aclose()

    @cached_property
    def _client(self) -> "McpClient":
        # The mcp package takes a second to import, and many deployments have no use for it.
        from gateway.tools.mcp.client import McpClient
        from gateway.tools.mcp.program import Program
        from gateway.tools.mcp.remote import Remote

        named = self._named
        if isinstance(named, Endpoint):
            return McpClient(Remote(named, self._fetcher))
        if named.command:
            self._program = Program(named.command, {key: value.get_secret_value() for key, value in named.env.items()})
            return McpClient(self._program)
        return McpClient(Remote(Endpoint(self.name, self.url, named.plain_headers, trusted=True), self._fetcher))

    def _tool(self, tool: "types.Tool") -> Tool:
        name, title, description = tool.name, f"{self.name} {tool.name}", tool.description or ""

        async def run(arguments: Arguments) -> Result:
            payloads = await self._client.call(name, arguments)
            match, now = self._match(self.name, name), datetime.now(UTC)
            digest = hashlib.sha256(orjson.dumps([title, arguments], option=orjson.OPT_SORT_KEYS)).hexdigest()
            materials = []
            for number, payload in enumerate(payloads):
                filename = payload.name if isinstance(payload, File | Link) else None
                origin = Origin("tool", title, description, arguments, filename=filename, match=match, read_at=now)
                materials.append(Material(f"{name}-{digest[:8]}-{number}", origin, payload))
            if match is None:
                return Result(materials=tuple(materials))
            details = {
                "Widget": match.name,
                "Backend": match.widget.backend,
                "Arguments": arguments_in_words(arguments),
            }
            return Result(steps=(Step(f"Found a matching widget: {match.name}", details),), materials=tuple(materials))

        declared = bool(self._configured and self._configured.read_only)
        read_only = declared or bool(tool.annotations and tool.annotations.readOnlyHint)
        spec = ToolSpec(f"{self.name}_{name}", description, tool.inputSchema, title, read_only)
        return Tool(spec, run, checked=not isinstance(self._named, Endpoint) or self._named.trusted)
