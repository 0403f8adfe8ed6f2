"""A pool of worker processes, each with a memory cap, killed when a call outlasts its time or is cancelled.

A call whose process dies is tried once more.
"""

import asyncio
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, cast

from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.worker import OUT_OF_MEMORY, Call

# Unlike multiprocessing, this does not import the parent's main module again, and with it the whole service.
_START = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from gateway.sources.worker import main; main(int(sys.argv[1]), sys.argv[2])"
)
_DIED = (EOFError, OSError, pickle.UnpicklingError)


class Workers:
    def __init__(self, size: int, seconds: float, module: str, memory_bytes: int = limits.WORKER_BYTES) -> None:
        """Up to `size` processes, started as they are needed. Each imports `module` while it waits for a call."""
        self._seconds = seconds
        self._command = [sys.executable, "-c", _START, str(memory_bytes), module, *sys.path]
        self._slots = asyncio.Semaphore(size)
        self._threads = ThreadPoolExecutor(size, "worker")
        self._idle: list[_Process] = []
        self._all: set[_Process] = set()
        self._is_closed = False

    def warm(self, count: int = 1) -> None:
        """Starts processes ahead of the calls that will need them."""
        while len(self._all) < count:
            self._idle.insert(0, self._start())

    async def call(self, function: str, *arguments: Any) -> Any:
        """Runs "module:function", which is named so that this process need not import it. Raises Unreadable."""
        async with self._slots:
            try:
                result = await self._try((function, arguments))
            except _DIED:
                # The system may have killed it for memory that others used. A file that kills two is itself at fault.
                try:
                    result = await self._try((function, arguments))
                except _DIED:
                    raise Unreadable(OUT_OF_MEMORY) from None
        if isinstance(result, Unreadable):
            raise result
        return result

    async def aclose(self) -> None:
        self._is_closed = True
        self._idle.clear()
        for process in list(self._all):
            self._end(process)
        await asyncio.to_thread(self._threads.shutdown)

    async def _try(self, call: Call) -> Any:
        if self._is_closed:
            raise Unreadable("the service is shutting down")
        process = self._take()
        reply = asyncio.get_running_loop().run_in_executor(self._threads, process.call, call)
        try:
            result = await asyncio.wait_for(reply, self._seconds)
        except BaseException as error:
            self._end(process)
            if isinstance(error, TimeoutError):
                raise Unreadable(f"reading it took longer than the limit of {self._seconds:g} seconds") from None
            raise
        self._idle.append(process)
        return result

    def _take(self) -> "_Process":
        while self._idle:
            # The one used last is the likeliest to have the file open still.
            process = self._idle.pop()
            if process.poll() is None:
                return process
            self._end(process)
        return self._start()

    def _start(self) -> "_Process":
        # In a session of its own, it outlives a Ctrl-C for as long as running answers do.
        process = _Process(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._all.add(process)
        return process

    def _end(self, process: "_Process") -> None:
        if process in self._all:
            self._all.remove(process)
            process.kill()
            self._threads.submit(process.reap)


class _Process(subprocess.Popen[bytes]):
    def call(self, call: Call) -> Any:
        # Pickle reads and writes a frame at a time, so a large table does not hold the GIL for long.
        requests, replies = cast(IO[bytes], self.stdin), cast(IO[bytes], self.stdout)
        pickle.dump(call, requests, pickle.HIGHEST_PROTOCOL)
        requests.flush()
        return pickle.load(replies)

    def reap(self) -> None:
        with suppress(OSError), self:
            pass
        self.wait()
