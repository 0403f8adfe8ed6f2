"""How late the event loop runs. Every stream of this replica waits as long."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

SAMPLE_SECONDS = 0.1
# One long stall is over by the time that it is seen. Overload is this much lag, several times in a row.
OVERLOAD_SECONDS = 1
OVERLOAD_SAMPLES = 3


class Lag:
    def __init__(self, observe: Callable[[float], None]) -> None:
        self._observe = observe
        self._latest = deque([0.0], OVERLOAD_SAMPLES)

    @property
    def is_overloaded(self) -> bool:
        return min(self._latest) > OVERLOAD_SECONDS

    def start(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(SAMPLE_SECONDS, self._sample, time.monotonic())

    def stop(self) -> None:
        self._timer.cancel()

    def _sample(self, since: float) -> None:
        self._latest.append(late := max(time.monotonic() - since - SAMPLE_SECONDS, 0))
        self._observe(late)
        self.start()
