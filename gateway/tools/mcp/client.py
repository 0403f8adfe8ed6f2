"""Listing and calling the tools of an MCP server, however it is reached."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, TypeVar

import anyio
import httpx
from mcp import ClientSession, McpError, types

from gateway.domain.errors import GatewayError, ToolError
from gateway.domain.material import Missing, Payload
from gateway.domain.source import Arguments
from gateway.gathering.screening import reported
from gateway.tools.mcp.results import read_result

T = TypeVar("T")
MOST_TOOLS = 5000


class Connection(Protocol):
    async def use(self, act: Callable[[ClientSession], Awaitable[T]]) -> T: ...


class McpClient:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def list_tools(self) -> list[types.Tool]:
        """Raises ToolError with a cause that names no address and no header."""

        async def pages(session: ClientSession) -> list[types.Tool]:
            tools: list[types.Tool] = []
            cursor = None
            while True:
                # `ClientSession.list_tools` would keep every output schema for as long as the session lasts.
                params = types.PaginatedRequestParams(cursor=cursor) if cursor else None
                request = types.ClientRequest(types.ListToolsRequest(params=params))
                page = await session.send_request(request, types.ListToolsResult)
                tools += page.tools
                if len(tools) > MOST_TOOLS:
                    raise ToolError(f"it lists more than {MOST_TOOLS:,} tools")
                if not (page.tools and (cursor := page.nextCursor)):
                    return tools

        return await self._use(pages)

    async def call(self, name: str, arguments: Arguments) -> Sequence[Payload]:
        # `ClientSession.call_tool` would list the tools again, and apply the server's own patterns to the result.
        request = types.CallToolRequest(params=types.CallToolRequestParams(name=name, arguments=dict(arguments)))

        async def called(session: ClientSession) -> Sequence[Payload]:
            result = await session.send_request(types.ClientRequest(request), types.CallToolResult)
            return await read_result(result, session)

        try:
            return await self._use(called)
        except ToolError as error:
            return [Missing(str(error))]

    async def _use(self, act: Callable[[ClientSession], Awaitable[T]]) -> T:
        try:
            return await self._connection.use(act)
        except Exception as error:
            raise ToolError(_cause(error)) from None


def _cause(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _cause(error.exceptions[0])
        case GatewayError():
            return str(error)
        case httpx.HTTPStatusError():
            return f"the server answered with HTTP {error.response.status_code}"
        case httpx.TransportError() | anyio.ClosedResourceError() | anyio.BrokenResourceError():
            return "the server cannot be reached"
        case McpError():
            return reported(error.error.message)
        case _:
            return "the server's reply is not valid MCP"
