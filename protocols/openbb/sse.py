"""Server-sent events as Workspace's parser takes them, and a response that lasts as long as its reader stays."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from json.encoder import encode_basestring_ascii
from typing import Any

from pydantic_core import to_jsonable_python
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

MEDIA_TYPE = "text/event-stream"
HEADERS = {"Cache-Control": "no-cache, no-transform", "X-Accel-Buffering": "no"}
KEEP_ALIVE_SECONDS = 5.0
# How long a client may stay connected without reading.
UNREAD_SECONDS = 60.0
# A write costs more than a frame, so frames that are ready together go in one write, up to this many.
FRAMES_AT_ONCE = 16

_encode = json.JSONEncoder(separators=(",", ":")).encode


def event(name: str, data: Any) -> bytes:
    """ASCII only and without NaN: a raw U+2028 or a NaN fails the whole turn."""
    plain = to_jsonable_python(data, exclude_none=True, inf_nan_mode="null")
    return f"event: {name}\ndata: {_encode(plain)}\n\n".encode()


def chunk(delta: str) -> bytes:
    return f'event: copilotMessageChunk\ndata: {{"delta":{encode_basestring_ascii(delta)}}}\n\n'.encode()


class EventStream(Response):
    """Sends frames as they come, and a comment while none does. It closes `frames` when the client goes."""

    media_type = MEDIA_TYPE

    def __init__(self, frames: AsyncGenerator[bytes, None]) -> None:
        self.status_code = 200
        self.init_headers(HEADERS)
        self._frames = frames
        self._ready: asyncio.Queue[bytes] = asyncio.Queue(FRAMES_AT_ONCE)
        self._quiet = True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        collecting, writing = asyncio.create_task(self._collect()), asyncio.create_task(self._write(send))
        watching = asyncio.create_task(_departure(receive)), asyncio.create_task(self._keep_alive(send))
        tasks = (collecting, writing, *watching)
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        if not writing.cancelled():
            writing.result()
        if not collecting.cancelled():
            collecting.result()
            await send({"type": "http.response.body", "body": b""})

    async def _collect(self) -> None:
        async with aclosing(self._frames) as frames:
            async for frame in frames:
                await self._ready.put(frame)
        await self._ready.join()

    async def _write(self, send: Send) -> None:
        while True:
            frames = [await self._ready.get()]
            frames += (self._ready.get_nowait() for _ in range(self._ready.qsize()))
            await send({"type": "http.response.body", "body": b"".join(frames), "more_body": True})
            self._quiet = False
            for _ in frames:
                self._ready.task_done()

    async def _keep_alive(self, send: Send) -> None:
        """Ends, with TimeoutError, only if the client has stopped reading."""
        while True:
            self._quiet = True
            await asyncio.sleep(KEEP_ALIVE_SECONDS)
            if self._quiet:
                async with asyncio.timeout(UNREAD_SECONDS):
                    await send({"type": "http.response.body", "body": b": keep-alive\n\n", "more_body": True})


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
