"""A time limit for an async generator.

`asyncio.timeout` around a `yield` would cancel whatever the consumer happens to be doing. A deadline interrupts only
the waits that are handed to it, and sets one timer in all.
"""

import asyncio
from collections.abc import Awaitable
from typing import Self, TypeVar

from gateway.domain.errors import Interrupted

T = TypeVar("T")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._message: str | None = None
        self._waiting: asyncio.Timeout | None = None

    def __enter__(self) -> Self:
        message = f"The answer was stopped at its time limit of {self._seconds:g} seconds, and is incomplete."
        self._timer = asyncio.get_running_loop().call_later(self._seconds, self.expire, message)
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()

    def expire(self, message: str) -> None:
        if self._message is None:
            self._message = message
            if self._waiting:
                self._waiting.reschedule(0)

    async def wait(self, awaitable: Awaitable[T]) -> T:
        """Raises Interrupted if the deadline has passed by the time that `awaitable` has to wait."""
        try:
            async with asyncio.timeout(None if self._message is None else 0) as self._waiting:
                return await awaitable
        except TimeoutError:
            if self._message is None:
                raise
            raise Interrupted(self._message) from None
        finally:
            self._waiting = None
