"""JSON and base64 of any size, without any one long call.

A library's call holds the interpreter until it returns, so that even in a thread it would stop every stream. These take
small values in one call, and large ones in many.
"""

import asyncio
import base64
import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any, cast

import orjson

from gateway.domain.errors import Refused

# What a single call deals with in a few milliseconds.
PIECE_BYTES = 1024 * 1024
# Reading more than this at once would take longer than a process takes to start.
_APART_BYTES = 4 * PIECE_BYTES
_FEW = 16
_DEEPEST = 8

_READ_APART = """
import gc, pickle, sys
sys.path[:] = sys.argv[1:]
import orjson
gc.disable()
sys.setrecursionlimit(5000)
try:
    outcome = orjson.loads(sys.stdin.buffer.read()), None
except orjson.JSONDecodeError as error:
    outcome = None, (error.msg, error.pos)
pickle.dump(outcome, sys.stdout.buffer)
"""


def load_json(document: bytes) -> Any:
    """As `orjson.loads`. A large document is read by a process of its own, whose result comes in many small pieces."""
    if len(document) <= _APART_BYTES:
        return orjson.loads(document)
    command, pipe = [sys.executable, "-I", "-S", "-c", _READ_APART, *sys.path], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True) as child:
        try:
            with cast(IO[bytes], child.stdin) as requests:
                requests.write(document)
            value, fault = pickle.load(cast(IO[bytes], child.stdout))
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Refused("The service ran out of memory for so much JSON. Send fewer or smaller sources.") from None
    if fault:
        raise orjson.JSONDecodeError(fault[0], "", fault[1])
    return value


def dump_json(value: Any) -> bytes:
    """As `orjson.dumps`."""
    return b"".join(_pieces(value, _DEEPEST))


def dump_any_json(value: Any) -> bytes:
    """Takes very long integers, lone surrogates and deep nesting too, which JSON allows and orjson does not."""
    try:
        return dump_json(value)
    except orjson.JSONEncodeError:
        return json.dumps(value, default=str).encode()


async def load_any_json(document: bytes) -> Any:
    """Reads what `dump_any_json` wrote."""
    if len(document) > _APART_BYTES:
        with suppress(orjson.JSONDecodeError):
            return await asyncio.to_thread(load_json, document)
    return json.loads(document)


def is_large(value: Any) -> bool:
    """Whether a JSON value is worth a thread."""
    return _size(value, _DEEPEST) > PIECE_BYTES


def decode_base64(text: str) -> bytes:
    """White space is passed over. Raises ValueError."""
    pieces, rest = [], ""
    for start in range(0, len(text), PIECE_BYTES):
        rest += "".join(text[start : start + PIECE_BYTES].split())
        # The last group waits, since only the very last may have padding.
        whole = max(len(rest) - 4, 0) // 4 * 4
        if rest.endswith("=", 0, whole):
            raise ValueError("padding before the end")
        pieces.append(base64.b64decode(rest[:whole], validate=True))
        rest = rest[whole:]
    return b"".join([*pieces, base64.b64decode(rest, validate=True)])


def _size(value: Any, depth: int) -> int:
    """Roughly, as JSON. A long list or object is judged by its first, middle or last members."""
    if isinstance(value, str | bytes):
        return len(value)
    if not (depth and value and isinstance(value, list | tuple | dict)):
        return 16
    if isinstance(value, dict):
        sample = list(islice(value.values(), _FEW))
    else:
        sample = list(value) if len(value) <= _FEW else [value[0], value[len(value) // 2], value[-1]]
    return sum(_size(each, depth - 1) + 8 for each in sample) * len(value) // len(sample)


def _pieces(value: Any, depth: int) -> Iterator[bytes]:
    size = _size(value, depth)
    if size <= PIECE_BYTES or isinstance(value, str):
        yield orjson.dumps(value)
        return
    is_object = isinstance(value, dict)
    members = iter(value.items() if is_object else value)
    step = len(value) * PIECE_BYTES // size if len(value) > _FEW else 0
    yield b"{" if is_object else b"["
    for number, group in enumerate(iter(lambda: list(islice(members, step or 1)), [])):
        yield b"," if number else b""
        if step:
            yield orjson.dumps(dict(group) if is_object else group)[1:-1]
        elif is_object:
            yield orjson.dumps({group[0][0]: 0})[1:-2]
            yield from _pieces(group[0][1], depth - 1)
        else:
            yield from _pieces(group[0], depth - 1)
    yield b"}" if is_object else b"]"
