"""A model's event stream, read without an SDK: a token costs one split and one JSON parse."""

import asyncio
import json
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing, suppress
from itertools import count
from typing import Any

import aiohttp
import orjson
from yarl import URL

from gateway.answering.completion import Chunk
from gateway.answering.failures import CallFailed, Cause, refusal
from gateway.answering.formats.responses import responses_chunk, responses_request
from gateway.domain.errors import Unreadable

CONNECT_SECONDS = 10
LONGEST_LINE = 4 * 1024 * 1024
LONGEST_ERROR = 16 * 1024
# Waking up for a token costs more than checking it. So once an answer is under way, what arrives this soon after the
# last read is read together. The text of a slower model never waits.
BEAT_SECONDS = 0.1
EAGER_READS = 5

Headers = Mapping[str, str]
Batches = AsyncGenerator[list[Chunk], None]
# Turns an event of another protocol into a chat completion chunk.
Translator = Callable[[dict[str, Any]], Chunk]


def open_session() -> aiohttp.ClientSession:
    # limits.concurrent_answers bounds the connections. Idle ones are dropped before the 5 s that most servers allow.
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


class Connection:
    def __init__(self, name: str, session: aiohttp.ClientSession, stall_seconds: float) -> None:
        self._name = name
        self._session = session
        self._stall_seconds = stall_seconds
        # The kinds of request, with tools or without, that the server takes only at /responses.
        self._moved: set[bool] = set()

    async def chat(self, url: URL, headers: Headers, body: dict[str, Any], **options: Any) -> Batches:
        """A chat completion. If the server says that this needs OpenAI's Responses protocol, it is sent in that."""
        kind, referral = "tools" in body, None
        if kind not in self._moved and not any("reasoning_items" in message for message in body["messages"]):
            try:
                async with aclosing(self.stream(url, headers, body, None, **options)) as batches:
                    async for chunks in batches:
                        yield chunks
                return
            except CallFailed as failure:
                if not (failure.status and "v1/responses" in failure.said):
                    raise
                referral = failure
        url = url.with_path(url.path.removesuffix("chat/completions") + "responses", keep_query=True)
        try:
            async with aclosing(
                self.stream(url, headers, responses_request(body), responses_chunk, **options)
            ) as moved:
                async for chunks in moved:
                    self._moved.add(kind)
                    yield chunks
        except CallFailed as failure:
            raise referral if referral and failure.reason is Cause.NOT_FOUND else failure from None

    async def stream(
        self, url: URL, headers: Headers, body: dict[str, Any], translate: Translator | None, **options: Any
    ) -> Batches:
        """`options` are aiohttp's."""
        async with await self._post(url, headers, body, options) as response:
            if response.status != 200:
                raise await self._refusal(response)
            rest, is_stream = b"", False
            for reads in count(1):
                data = await self._read(response)
                *lines, rest = (rest + (data or b"\n")).split(b"\n")
                chunks, last = _chunks(lines, translate)
                if chunks:
                    is_stream = True
                    yield chunks
                if last == b"[DONE]":
                    await _drain(response)
                    return
                if (last and data) or len(rest) > LONGEST_LINE or not (data or is_stream):
                    raise CallFailed(self._name, Cause.GARBAGE)
                if not data:
                    return
                if reads >= EAGER_READS:
                    await _rest(response)

    async def _post(
        self, url: URL, headers: Headers, body: dict[str, Any], options: dict[str, Any]
    ) -> aiohttp.ClientResponse:
        try:
            async with asyncio.timeout(self._stall_seconds):
                return await self._session.post(
                    url,
                    data=aiohttp.JsonPayload(body, dumps=_dumps),
                    headers={"Accept-Encoding": "identity", **headers},
                    timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=self._stall_seconds),
                    allow_redirects=False,
                    **options,
                )
        except Unreadable:
            cause = Cause.FORBIDDEN_ADDRESS
        except aiohttp.ClientConnectorCertificateError:
            cause = Cause.CERTIFICATE
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            cause = Cause.UNREACHABLE
        except TimeoutError:
            cause = Cause.STALLED
        except ValueError:
            cause = Cause.MALFORMED
        except aiohttp.ClientResponseError:
            cause = Cause.GARBAGE
        except (aiohttp.ClientError, OSError):
            cause = Cause.CUT_OFF
        raise CallFailed(self._name, cause)

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        """All that has arrived, so that deltas which came together go on together."""
        try:
            return await response.content.readany()
        except TimeoutError:
            raise CallFailed(self._name, Cause.STALLED) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise CallFailed(self._name, Cause.CUT_OFF) from None

    async def _refusal(self, response: aiohttp.ClientResponse) -> CallFailed:
        body = b""
        with suppress(CallFailed):
            while len(body) < LONGEST_ERROR and (data := await self._read(response)):
                body += data
        text = body[:LONGEST_ERROR].decode(errors="replace")
        return refusal(self._name, response.status, text, response.headers.get("Retry-After", ""))


def _chunks(lines: list[bytes], translate: Translator | None) -> tuple[list[Chunk], bytes]:
    """The chunks up to the first data line that is not an event, and that line's data if there is one."""
    chunks: list[Chunk] = []
    for line in lines:
        if line.startswith(b"data:"):
            try:
                event = orjson.loads(line[5:])
                chunks.append(translate(event) if translate else event)
            except (AttributeError, LookupError, TypeError, ValueError):
                if data := line[5:].strip():
                    return chunks, data
    return chunks, b""


async def _rest(response: aiohttp.ClientResponse) -> None:
    if response.connection and (transport := response.connection.transport) and transport.is_reading():
        transport.pause_reading()
        try:
            await asyncio.sleep(BEAT_SECONDS)
        finally:
            transport.resume_reading()


async def _drain(response: aiohttp.ClientResponse) -> None:
    """Waits a moment for the end of the response, so that its connection can be used again."""
    if not response.content.is_eof():
        with suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(0.05):
                await response.content.wait_eof()


def _dumps(body: Any) -> str:
    return json.dumps(body, default=str)
