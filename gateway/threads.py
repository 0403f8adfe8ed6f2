"""Computing beside the event loop, and stopping when nobody wants the result.

Python has one way to stop a thread from outside, which is to raise an exception in it between two of its steps. So what
runs here must do no I/O, and must share nothing that it has not finished building, as `Content.derive` sees to.
"""

import asyncio
import ctypes
import gc
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from types import CodeType
from typing import Generic, ParamSpec, TypeVar

_RETRY_SECONDS = 0.05

P = ParamSpec("P")
T = TypeVar("T")


class _Unwanted(BaseException):
    pass


class Lane:
    """Threads apart from the loop's own, in which long work would hold up name lookups."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, "compute")

    async def run(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """As `asyncio.to_thread`, but a cancel stops the function too."""
        job = _Job(partial(copy_context().run, function, *arguments, **options))
        try:
            await asyncio.get_running_loop().run_in_executor(self._pool, job.run)
        except asyncio.CancelledError:
            job.stop()
            raise
        return job.result


compute = Lane(32).run


async def compute_if(is_long: bool, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """Short work is done in place, since it costs less than a thread would."""
    return await compute(function, *arguments, **options) if is_long else function(*arguments, **options)


class _Job(Generic[T]):
    result: T

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._is_wanted = True
        self._thread: int | None = None

    def run(self) -> None:
        with suppress(_Unwanted):
            try:
                self._be_in(threading.get_ident())
                if self._is_wanted:
                    self.result = self._work()
            finally:
                self._be_in(None)

    def stop(self) -> None:
        with self._lock:
            self._is_wanted = False
            if self._thread is None:
                return
            stack = traceback.walk_stack(sys._current_frames()[self._thread])
            if any(_must_finish(frame.f_code) for frame, _ in stack):
                asyncio.get_running_loop().call_later(_RETRY_SECONDS, self.stop)
            else:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(_Unwanted))

    def _be_in(self, thread: int | None) -> None:
        with self._lock:
            self._thread = thread


def _must_finish(code: CodeType) -> bool:
    """A library that was half imported may never import again, and a finaliser would swallow the exception."""
    callbacks = (getattr(each, "__code__", None) for each in gc.callbacks)
    is_finaliser = code.co_name == "__del__" or code.co_filename.endswith(("weakref.py", "_weakrefset.py"))
    return "importlib" in code.co_filename or is_finaliser or code in callbacks
