"""The limit on a request's body, counted while it is read."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gateway.domain.errors import Refused
from gateway.settings import MEGABYTE

_PAUSE_SECONDS, _DISCARDING_SECONDS = 0.5, 3


class BodyLimitMiddleware:
    """Reading too large a body raises Refused, which each door shows in the way that its client can."""

    def __init__(self, app: ASGIApp, megabytes: float) -> None:
        self._app = app
        self._limit = megabytes * MEGABYTE
        self._message = (
            f"The request is larger than this service's limit of {megabytes:g} MB. Send fewer or smaller sources."
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        declared = headers.get("content-length", "")
        announced, size, refused = int(declared) if declared.isdecimal() else 0, 0, False

        async def counting() -> Message:
            nonlocal size, refused
            # After the refusal, the door only listens for a disconnect.
            if refused:
                return await receive()
            is_coming = "expect" not in headers
            if announced <= self._limit:
                message = await receive()
                if (size := size + len(message.get("body", b""))) <= self._limit:
                    return message
                is_coming = message.get("more_body", False)
            refused = True
            if is_coming:
                await _discard(receive)
            raise Refused(self._message)

        return await self._app(scope, counting, send)


async def _discard(receive: Receive) -> None:
    """Closing on a body that is still coming resets the connection, and a proxy then answers 502 in our place."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_DISCARDING_SECONDS):
            while (await asyncio.wait_for(receive(), _PAUSE_SECONDS)).get("more_body"):
                pass
