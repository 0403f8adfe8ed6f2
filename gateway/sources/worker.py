"""A worker process: runs the pickled calls on its standard input, and ends when its parent does."""

import gc
import marshal
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any, cast

from gateway.domain.content import Table
from gateway.domain.errors import Unreadable

Call = tuple[str, tuple[Any, ...]]
OUT_OF_MEMORY = "it is damaged, or reading it needs more memory than the limit allows"
_BLOCK_ROWS = 2_000


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Sends a long table's rows in blocks. Pickle would keep a note of every cell, on both sides."""
        if not isinstance(value, Table) or len(value.rows) <= _BLOCK_ROWS:
            return NotImplemented
        rows = cast(list[Any], value.rows)
        blocks = [marshal.dumps(rows[at : at + _BLOCK_ROWS]) for at in range(0, len(rows), _BLOCK_ROWS)]
        return _with_rows, (replace(value, rows=()), blocks)


def _with_rows(table: Table, blocks: list[bytes]) -> Table:
    return replace(table, rows=[row for block in blocks for row in marshal.loads(block)])


def main(memory_bytes: int, module: str) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Fails only where a stricter limit is in force already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    # Whatever a library prints must not mix with the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: SimpleQueue[Call] = SimpleQueue()
    Thread(target=_listen, args=(calls,), daemon=True).start()
    import_module(module)
    while True:
        call = calls.get()
        # Collecting while millions of rows are made would walk them again and again.
        gc.disable()
        _Pickler(replies, pickle.HIGHEST_PROTOCOL).dump(_run(*call))
        replies.flush()
        del call
        gc.enable()


def _listen(calls: SimpleQueue[Call]) -> None:
    """Reads on while a call runs, so that a busy worker too notices that its parent has gone."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _run(name: str, arguments: tuple[Any, ...]) -> Any:
    module, _, function = name.partition(":")
    try:
        return getattr(import_module(module), function)(*arguments)
    except Unreadable as error:
        return error
    except MemoryError:
        return Unreadable(OUT_OF_MEMORY)
    except Exception as error:
        # A library's message may quote the file.
        return Unreadable(f"it is damaged ({type(error).__name__})")
