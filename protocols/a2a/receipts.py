"""What tells that a message has been sent before: a hash of its caller, its id and all that it says."""

import asyncio
import secrets
from hashlib import sha256
from typing import Any

from gateway.bulk import dump_json, is_large
from gateway.domain.material import Data, File, Link, Material, Missing, Payload, Prose
from protocols.a2a.request import Ask


async def receipt_of(ask: Ask) -> str:
    question, draft = ask.question, ask.question.draft
    materials = [*question.materials, *([draft] if isinstance(draft, Material) else [])]
    names = [(material.id, type(material.payload).__name__) for material in materials]
    about = [question.caller.id, ask.keepable.message_id, ask.context_id, question.text, dict(ask.metadata), names]
    parts = [about, draft if isinstance(draft, str) else None, *(_content(material.payload) for material in materials)]
    return await asyncio.to_thread(_hash, parts) if any(map(is_large, parts)) else _hash(parts)


def _hash(parts: list[Any]) -> str:
    try:
        digests = [sha256(part if isinstance(part, bytes) else dump_json(part)).digest() for part in parts]
    except TypeError:
        # Deeper nesting can be read than written. Such a message is never taken for an earlier one.
        return secrets.token_hex()
    return sha256(b"".join(digests)).hexdigest()


def _content(payload: Payload) -> Any:
    match payload:
        case File(value) | Prose(value) | Data(value) | Link(value) | Missing(value):
            return value
