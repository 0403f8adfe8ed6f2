"""Lenient reading of a request's JSON: a value of the wrong type counts as absent."""

import re
from typing import Any

import orjson

from gateway.bulk import load_json

Json = dict[str, Any]

_ESCAPES = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)


def decode(document: bytes) -> Any:
    """Raises ValueError. A browser escapes half of a surrogate pair where text was cut short: that becomes U+FFFD."""
    try:
        return load_json(document)
    except orjson.JSONDecodeError:
        return load_json(_ESCAPES.sub(lambda found: found[1] or rb"\ufffd", document))


def decode_text(content: str) -> Any:
    """The value of a string that holds JSON, else the string."""
    try:
        return decode(content.encode())
    except ValueError:
        return content


def text(holder: Json, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""


def number(holder: Json, key: str) -> float | None:
    value = holder.get(key)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def mapping(holder: Json, key: str) -> Json:
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def array(holder: Json, key: str) -> list[Any]:
    value = holder.get(key)
    return value if isinstance(value, list) else []


def objects(holder: Json, key: str) -> list[Json]:
    return [entry for entry in array(holder, key) if isinstance(entry, dict)]


def strings(holder: Json, key: str) -> tuple[str, ...]:
    return tuple(entry for entry in array(holder, key) if isinstance(entry, str))
