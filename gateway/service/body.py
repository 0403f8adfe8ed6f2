"""The limits on a request's body: its size, its time, and whether there is room for it. All apply while it is read."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gateway.domain.errors import Refused
from gateway.service.admission import Admission, Upload, current_upload
from gateway.settings import MEGABYTE, LimitSettings

# A larger body can only be a question. A smaller one is always read, since it may ask after a task or cancel one.
SMALL_BYTES = 64 * 1024
SILENCE_SECONDS = 15
_PAUSE_SECONDS, _DISCARDING_SECONDS = 0.5, 3


class BodyLimitMiddleware:
    """Reading a body past a limit raises Refused, which each door shows in the way that its client can."""

    def __init__(self, app: ASGIApp, limits: LimitSettings, admission: Admission) -> None:
        self._app = app
        self._limits = limits
        self._admission = admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        upload = Upload(scope["state"]["caller"])
        body = _Body(Headers(scope=scope), receive, upload, self._limits, self._admission)

        async def closing(message: Message) -> None:
            if body.timed_out and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"
            await send(message)

        token = current_upload.set(upload)
        try:
            return await self._app(scope, body.receive, closing)
        finally:
            current_upload.reset(token)
            self._admission.drop(upload)


class _Body:
    def __init__(
        self, headers: Headers, receive: Receive, upload: Upload, limits: LimitSettings, admission: Admission
    ) -> None:
        self._receive = receive
        self._upload = upload
        self._limits = limits
        self._admission = admission
        declared = headers.get("content-length", "")
        self._announced = int(declared) if declared.isdecimal() else 0
        self._size = 0
        self._is_coming = "expect" not in headers
        self._is_over = False
        self._due = asyncio.get_running_loop().time() + limits.upload_seconds
        self.timed_out = False

    async def receive(self) -> Message:
        # After the body or its refusal, the door only listens for a disconnect.
        if self._is_over:
            return await self._receive()
        try:
            self._admit(self._announced)
            async with asyncio.timeout_at(min(self._due, asyncio.get_running_loop().time() + SILENCE_SECONDS)):
                message = await self._receive()
            self._is_coming = message.get("more_body", False)
            self._is_over = not self._is_coming
            self._size += len(message.get("body", b""))
            self._admit(self._size)
        except TimeoutError:
            self._is_over = self.timed_out = True
            raise self._admission.refusal(
                "upload_time",
                f"The request came too slowly. It must arrive within {self._limits.upload_seconds:g} seconds, "
                f"and without a pause of {SILENCE_SECONDS:g}.",
            ) from None
        except Refused:
            self._is_over = True
            if self._is_coming:
                await _discard(self._receive)
            raise
        return message

    def _admit(self, size: int) -> None:
        if size > (megabytes := self._limits.body_megabytes) * MEGABYTE:
            raise self._admission.refusal(
                "size",
                f"The request is larger than this service's limit of {megabytes:g} MB. Send fewer or smaller sources.",
            )
        if size > max(SMALL_BYTES, self._upload.size):
            self._admission.reserve(self._upload, size)


async def _discard(receive: Receive) -> None:
    """Closing on a body that is still coming resets the connection, and a proxy then answers 502 in our place."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARDING_SECONDS):
            while (await asyncio.wait_for(receive(), _PAUSE_SECONDS)).get("more_body"):
                pass
