"""An OpenAI-compatible endpoint, read without an SDK: a token costs one split and one JSON parse."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import aiohttp
import orjson
from yarl import URL

from gateway.answering.completion import Chunk
from gateway.answering.failures import CallFailed, Cause, refusal
from gateway.domain.errors import Unreadable

CONNECT_SECONDS = 10
LONGEST_LINE = 4 * 1024 * 1024
LONGEST_ERROR = 16 * 1024
# Waking up for a token costs more than checking it. So once an answer is under way, what arrives this soon after the
# last read is read together. The text of a slower model never waits.
BEAT_SECONDS = 0.1
EAGER_READS = 5


def open_session() -> aiohttp.ClientSession:
    # limits.concurrent_answers bounds the connections. Idle ones are dropped before the 5 s that most servers allow.
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


@dataclass(frozen=True, slots=True)
class Direct:
    name: str
    session: aiohttp.ClientSession
    api_base: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    # Sent with every request: the server's own name for the model, and the operator's parameters.
    fields: Mapping[str, Any] = field(repr=False)
    stall_seconds: float

    async def __call__(self, request: dict[str, Any]) -> AsyncGenerator[list[Chunk], None]:
        async with await self._post(request) as response:
            if response.status != 200:
                raise await self._refusal(response)
            rest, is_stream = b"", False
            for reads in count(1):
                data = await self._read(response)
                *lines, rest = (rest + (data or b"\n")).split(b"\n")
                chunks, last = _chunks(lines)
                if chunks:
                    is_stream = True
                    yield chunks
                if last == b"[DONE]":
                    await _drain(response)
                    return
                if (last and data) or len(rest) > LONGEST_LINE or not (data or is_stream):
                    raise CallFailed(self.name, Cause.GARBAGE)
                if not data:
                    return
                if reads >= EAGER_READS:
                    await _rest(response)

    async def _post(self, request: dict[str, Any]) -> aiohttp.ClientResponse:
        try:
            base = URL(self.api_base)
            async with asyncio.timeout(self.stall_seconds):
                return await self.session.post(
                    base.with_path(base.path.rstrip("/") + "/chat/completions", keep_query=True),
                    data=aiohttp.JsonPayload({**self.fields, **request}, dumps=_dumps),
                    headers={"Accept-Encoding": "identity", **self.headers},
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=self.stall_seconds),
                )
        except Unreadable:
            cause = Cause.FORBIDDEN_ADDRESS
        except aiohttp.ClientConnectorCertificateError:
            cause = Cause.CERTIFICATE
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            cause = Cause.UNREACHABLE
        except TimeoutError:
            cause = Cause.STALLED
        except ValueError:
            cause = Cause.MALFORMED
        except aiohttp.ClientResponseError:
            cause = Cause.GARBAGE
        except (aiohttp.ClientError, OSError):
            cause = Cause.CUT_OFF
        raise CallFailed(self.name, cause)

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        """All that has arrived, so that deltas which came together go on together."""
        try:
            return await response.content.readany()
        except TimeoutError:
            raise CallFailed(self.name, Cause.STALLED) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            raise CallFailed(self.name, Cause.CUT_OFF) from None

    async def _refusal(self, response: aiohttp.ClientResponse) -> CallFailed:
        body = b""
        with suppress(CallFailed):
            while len(body) < LONGEST_ERROR and (data := await self._read(response)):
                body += data
        text = body[:LONGEST_ERROR].decode(errors="replace")
        return refusal(self.name, response.status, text, response.headers.get("Retry-After", ""))


def _chunks(lines: list[bytes]) -> tuple[list[Chunk], bytes]:
    """The chunks up to the first data line that is not JSON, and that line's data if there is one."""
    chunks: list[Chunk] = []
    for line in lines:
        if line.startswith(b"data:"):
            try:
                chunks.append(orjson.loads(line[5:]))
            except orjson.JSONDecodeError:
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
