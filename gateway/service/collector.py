"""Keeps Python's garbage collector from stopping every stream.

A full collection holds the interpreter while it visits each object, which takes seconds once large sources are indexed.
So whatever survives a slow one is frozen: set aside from all later ones. A frozen object is still freed with its last
reference, but not if it is part of a cycle. Only when memory stays above what is accounted for is everything
visited again.
"""

import ctypes
import gc
import mmap
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SLOW_SECONDS = 0.02
# The share of the cache's bound that garbage may take.
SLACK = 0.15
# The claims of a long draft are not accounted for either, but they go with its answer.
PATIENCE_SECONDS = 60

_M_ARENA_MAX = -8
_MEMORY = Path("/proc/self/statm")
# Most of what an answer makes is freed by the time that it ends. Of the rest, little piles up unvisited.
THRESHOLDS = (5000, 10, 2)


class Collector:
    def __init__(self, accounted: Callable[[], float | None], bound_bytes: float) -> None:
        """`accounted` gives the bytes that sources and requests are known to take, or None while that is changing."""
        self._accounted = accounted
        self._slack = SLACK * bound_bytes
        self._began = 0.0
        self._has_frozen = False
        self._excess_since: float | None = None

    def start(self) -> None:
        # What was imported lives for good.
        gc.freeze()
        gc.set_threshold(*THRESHOLDS)
        if _MEMORY.exists():
            self._idle = self._swept = _resident()
            gc.callbacks.append(self._note)
            # Otherwise glibc keeps what each thread has freed for that thread alone.
            with suppress(AttributeError):
                ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)

    def look(self) -> None:
        """To be called a few times a second."""
        if not self._has_frozen or (accounted := self._accounted()) is None:
            return
        if _resident() <= max(self._swept, self._idle + accounted) + self._slack:
            self._excess_since = None
        elif self._excess_since is None:
            self._excess_since = time.monotonic()
        elif time.monotonic() - self._excess_since >= PATIENCE_SECONDS:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            # This one finds nothing, and so tells Python not to wait for as many new objects before the next.
            gc.collect()
            self._has_frozen, self._excess_since, self._swept = False, None, _resident()

    def _note(self, phase: str, info: dict[str, int]) -> None:
        if info["generation"] == 2:
            if phase == "start":
                self._began = time.thread_time()
            elif time.thread_time() - self._began > SLOW_SECONDS:
                gc.freeze()
                self._has_frozen = True


def _resident() -> int:
    return int(_MEMORY.read_text().split()[1]) * mmap.PAGESIZE
