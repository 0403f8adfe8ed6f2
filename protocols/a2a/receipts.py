"""What tells that a message has been sent before: a hash of its caller, its id and all that it says."""

import asyncio
import os
from collections.abc import Iterable
from hashlib import sha256

import orjson

from gateway.domain.material import Data, File, Link, Missing, Payload, Prose
from protocols.a2a.request import Ask

# Hashing more than this takes long enough to be worth a thread.
LARGE_BYTES = 1_000_000


async def receipt_of(ask: Ask) -> str:
    question = ask.question
    names = [(material.id, type(material.payload).__name__) for material in question.materials]
    about = [question.caller.id, ask.keepable.message_id, ask.context_id, question.text, dict(ask.metadata), names]
    parts = [_json(about), _json(question.draft), *(_content(material.payload) for material in question.materials)]
    return await asyncio.to_thread(_hash, parts) if sum(map(len, parts)) > LARGE_BYTES else _hash(parts)


def _content(payload: Payload) -> bytes:
    match payload:
        case File(data):
            return data
        case Prose(value) | Data(value) | Link(value) | Missing(value):
            return _json(value)


def _json(value: object) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError:
        # It reads deeper nesting than it writes. Such a message is never taken for an earlier one.
        return os.urandom(16)


def _hash(parts: Iterable[bytes]) -> str:
    return sha256(b"".join(sha256(part).digest() for part in parts)).hexdigest()
