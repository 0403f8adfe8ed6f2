"""A session with an MCP server over streamable HTTP or, if it turns that down, the older HTTP with SSE.

Each listing and each call has a session of its own, so a server that restarts needs no reconnecting, and no state is
shared between callers.
"""

import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cache
from typing import TypeVar, cast

import anyio
import httpx
from mcp import ClientSession
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from gateway.domain.errors import ToolError
from gateway.domain.question import Endpoint
from gateway.settings import MEGABYTE
from gateway.sources.fetch import Fetcher

T = TypeVar("T")
REPLY_BYTES = 32 * MEGABYTE
CONNECT_SECONDS = 5
NO_SERVER = "there is no MCP server at that address ({}), and most have one that ends in /mcp or /sse"


class WrongTransport(ToolError):
    """A session was turned down in the way that a server of the other transport would."""


class Remote:
    def __init__(self, server: Endpoint, fetcher: Fetcher) -> None:
        self._server = server
        self._fetcher = fetcher
        self._sse = False

    async def use(self, act: Callable[[ClientSession], Awaitable[T]]) -> T:
        address = None if self._server.trusted else await self._fetcher.address(self._server.url)
        sse = self._sse
        try:
            return await self._in_session(act, address, sse=sse)
        except WrongTransport as first:
            try:
                result = await self._in_session(act, address, sse=not sse)
            except WrongTransport:
                raise first from None
            self._sse = not sse
            return result

    async def _in_session(self, act: Callable[[ClientSession], Awaitable[T]], address: str | None, *, sse: bool) -> T:
        transport = _Transport(address, sse=sse)
        http = httpx.AsyncClient(
            transport=transport,
            headers={**self._server.headers, "Accept-Encoding": "identity"},
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        )
        with transport.scope:
            async with AsyncExitStack() as stack:
                if sse:
                    opening = sse_client(self._server.url, httpx_client_factory=lambda *_, **__: http)
                    reading, writing = await stack.enter_async_context(opening)
                else:
                    await stack.enter_async_context(http)
                    streams = streamable_http_client(self._server.url, http_client=http)
                    reading, writing, _ = await stack.enter_async_context(streams)
                session = await stack.enter_async_context(ClientSession(reading, writing))
                await session.initialize()
                transport.established = True
                return await act(session)
        raise transport.failure


class _Transport(httpx.AsyncBaseTransport):
    """Connects to `address`, if there is one, whatever the host's name resolves to now, and bounds each reply.

    The mcp package waits for ever after some refusals, and renames others. So they end the session from here.
    """

    def __init__(self, address: str | None, *, sse: bool) -> None:
        self._inner = httpx.AsyncHTTPTransport(verify=_tls())
        self._address = address
        self._sse = sse
        self._answered = False
        self.scope = anyio.CancelScope()
        self.established = False
        self.failure = ToolError()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        if request.method == "GET" and not self._sse and "last-event-id" not in request.headers:
            # A session this short has no use for the server's own stream, and Python servers log its end as an error.
            return httpx.Response(405)
        leaving = request.method == "DELETE"
        # Saying goodbye to a server that has stopped answering must not hold up the answer.
        waits = {"timeout": httpx.Timeout(2).as_dict()} if leaving else {}
        sent = httpx.Request(
            request.method,
            request.url.copy_with(host=self._address or request.url.host),
            headers=request.headers,
            stream=request.stream,
            extensions={**request.extensions, **waits, "sni_hostname": request.url.host},
        )
        response = await self._inner.handle_async_request(sent)
        if not leaving and (refusal := self._refusal(request, response)):
            await response.aclose()
            await self._end(refusal)
        # What is counted is what is read: the reply was asked for uncompressed, and is never unpacked.
        response.headers.pop("Content-Encoding", None)
        response.stream = _Bounded(cast(httpx.AsyncByteStream, response.stream), self._end)
        return response

    async def aclose(self) -> None:
        with anyio.CancelScope(shield=True):
            await self._inner.aclose()

    async def _end(self, failure: ToolError) -> None:
        self.failure = failure
        self.scope.cancel()
        await anyio.lowlevel.checkpoint()

    def _refusal(self, request: httpx.Request, response: httpx.Response) -> ToolError | None:
        status, kind = response.status_code, response.headers.get("content-type", "").lower()
        if status == 401:
            return ToolError(_unauthorised(request, response))
        if not self.established:
            if status in (404, 405):
                return WrongTransport(NO_SERVER.format(f"HTTP {status}"))
            if status == 400:
                return WrongTransport("the server answered with HTTP 400")
            expected = ("text/event-stream",) if self._sse else ("text/event-stream", "application/json")
            first, self._answered = not self._answered, self._answered or not response.is_redirect
            if status == 200 and first and not kind.startswith(expected):
                return WrongTransport(NO_SERVER.format("it serves something else"))
        return ToolError(f"the server answered with HTTP {status}") if status >= 400 else None


class _Bounded(httpx.AsyncByteStream):
    def __init__(self, inner: httpx.AsyncByteStream, end: Callable[[ToolError], Awaitable[None]]) -> None:
        self._inner = inner
        self._end = end

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._inner:
            if (size := size + len(chunk)) > REPLY_BYTES:
                await self._end(ToolError(f"its reply is larger than {REPLY_BYTES // MEGABYTE} MB"))
            yield chunk

    async def aclose(self) -> None:
        await self._inner.aclose()


def _unauthorised(request: httpx.Request, response: httpx.Response) -> str:
    """A server that uses OAuth names its metadata in the challenge."""
    sent = "authorization" in request.headers
    if "resource_metadata" in response.headers.get("www-authenticate", "").lower():
        advice = "it refused the token that it was sent" if sent else "it needs an access token in its headers"
        return f"the server wants an OAuth sign-in, which the gateway cannot do, and {advice}"
    return f"the server {'refused the credentials' if sent else 'wants a key or token'} in its headers (HTTP 401)"


@cache
def _tls() -> ssl.SSLContext:
    # Loading certificates is slow, so it is done once.
    return httpx.create_ssl_context()
