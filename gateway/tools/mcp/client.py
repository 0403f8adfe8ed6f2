"""Talking to an MCP server over streamable HTTP.

Each listing and each call has a session of its own, so a server that restarts needs no reconnecting, and no state is
shared between callers.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TypeVar, cast

import anyio
import httpx
from mcp import ClientSession, McpError, types
from mcp.client.streamable_http import streamable_http_client

from gateway.domain.errors import ToolError, Unreadable
from gateway.domain.material import Data, Missing, Payload
from gateway.domain.question import Endpoint
from gateway.domain.source import Arguments
from gateway.gathering.screening import reported
from gateway.settings import MEGABYTE
from gateway.sources.fetch import Fetcher
from gateway.tools.mcp.blocks import read_blocks

T = TypeVar("T")
REPLY_BYTES = 32 * MEGABYTE
MOST_TOOLS = 500
CONNECT_SECONDS = 5


class McpClient:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        # Loading certificates is slow, so it is done once.
        self._tls = httpx.create_ssl_context()

    async def list_tools(self, server: Endpoint) -> list[types.Tool]:
        async def pages(session: ClientSession) -> list[types.Tool]:
            page = await session.list_tools()
            tools = list(page.tools)
            while page.nextCursor and page.tools and len(tools) < MOST_TOOLS:
                page = await session.list_tools(params=types.PaginatedRequestParams(cursor=page.nextCursor))
                tools += page.tools
            return tools[:MOST_TOOLS]

        return await self._in_session(server, pages)

    async def call(self, server: Endpoint, name: str, arguments: Arguments) -> Sequence[Payload]:
        # `ClientSession.call_tool` would list the tools again, and apply the server's own patterns to the result.
        request = types.CallToolRequest(params=types.CallToolRequestParams(name=name, arguments=dict(arguments)))
        try:
            result = await self._in_session(
                server, lambda session: session.send_request(types.ClientRequest(request), types.CallToolResult)
            )
        except ToolError as error:
            return [Missing(str(error))]
        return _payloads(result)

    async def _in_session(self, server: Endpoint, act: Callable[[ClientSession], Awaitable[T]]) -> T:
        """Raises ToolError with a cause that names no address and no header."""
        try:
            address = None if server.trusted else await self._fetcher.address(server.url)
            with anyio.CancelScope() as scope:
                transport = _Transport(httpx.AsyncHTTPTransport(verify=self._tls), address, scope.cancel)
                timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
                headers = {**server.headers, "Accept-Encoding": "identity"}
                async with (
                    httpx.AsyncClient(transport=transport, headers=headers, timeout=timeout) as http,
                    streamable_http_client(server.url, http_client=http) as (reading, writing, _),
                    ClientSession(reading, writing) as session,
                ):
                    await session.initialize()
                    return await act(session)
        except Exception as error:
            raise ToolError(_cause(error)) from None
        raise ToolError(f"its reply is larger than {REPLY_BYTES // MEGABYTE} MB")


class _Transport(httpx.AsyncBaseTransport):
    """Connects to `address`, if there is one, whatever the host's name resolves to now, and bounds each reply."""

    def __init__(self, inner: httpx.AsyncHTTPTransport, address: str | None, overflow: Callable[[], None]) -> None:
        self._inner = inner
        self._address = address
        self._overflow = overflow

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            # A session this short has no use for the server's own stream, and Python servers log its end as an error.
            return httpx.Response(405)
        # Saying goodbye to a server that has stopped answering must not hold up the answer.
        waits = {"timeout": httpx.Timeout(2).as_dict()} if request.method == "DELETE" else {}
        sent = httpx.Request(
            request.method,
            request.url.copy_with(host=self._address or request.url.host),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, **waits, "sni_hostname": request.url.host},
        )
        response = await self._inner.handle_async_request(sent)
        # What is counted is what is read: the reply was asked for uncompressed, and is never unpacked.
        response.headers.pop("Content-Encoding", None)
        response.stream = _Bounded(cast(httpx.AsyncByteStream, response.stream), self._overflow)
        return response

    async def aclose(self) -> None:
        await self._inner.aclose()


class _Bounded(httpx.AsyncByteStream):
    def __init__(self, inner: httpx.AsyncByteStream, overflow: Callable[[], None]) -> None:
        self._inner = inner
        self._overflow = overflow

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._inner:
            if (size := size + len(chunk)) > REPLY_BYTES:
                self._overflow()
            yield chunk

    async def aclose(self) -> None:
        await self._inner.aclose()


def _cause(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _cause(error.exceptions[0])
        case Unreadable():
            return str(error)
        case httpx.HTTPStatusError():
            return f"the server answered with HTTP {error.response.status_code}"
        case httpx.TransportError():
            return "the server cannot be reached"
        case McpError():
            return reported(error.error.message)
        case _:
            return "the server's reply is not valid MCP"


def _payloads(result: types.CallToolResult) -> Sequence[Payload]:
    blocks = (block.resource if isinstance(block, types.EmbeddedResource) else block for block in result.content)
    texts = [block.text for block in blocks if isinstance(block, types.TextContent | types.TextResourceContents)]
    if result.isError:
        return [Missing(reported(" ".join(texts)))]
    if structured := result.structuredContent:
        # Python servers wrap whatever is not an object like this.
        value = structured["result"] if structured.keys() == {"result"} else structured
        if not isinstance(value, str):
            return [Data(value)]
        texts = [value]
    return read_blocks(texts) or [Missing("it returned no data")]
