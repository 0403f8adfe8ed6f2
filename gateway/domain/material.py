"""What a request supplies to be read."""

from dataclasses import dataclass, field
from typing import Any

from gateway.domain.source import Origin


@dataclass(frozen=True, slots=True)
class File:
    """Bytes in any format that is read. The name and media type, where known, say which."""

    data: bytes = field(repr=False)
    name: str | None = None
    media_type: str | None = None


@dataclass(frozen=True, slots=True)
class Link:
    """A file to fetch. The address may be signed, so it is never logged or shown."""

    url: str = field(repr=False)
    name: str | None = None
    media_type: str | None = None


@dataclass(frozen=True, slots=True)
class Prose:
    """Plain text or Markdown. Locators count its code points as supplied."""

    text: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Data:
    """A decoded JSON value: records, wrapped records, a grid (a list of lists) or anything nested."""

    value: Any = field(repr=False)


@dataclass(frozen=True, slots=True)
class Missing:
    """What a client or tool failed to supply. It is reported, and never evidence."""

    # Finishes the sentence "NAME could not be read: ".
    cause: str


Payload = File | Link | Prose | Data | Missing


@dataclass(frozen=True, slots=True)
class Material:
    # Becomes the id of its source.
    id: str
    origin: Origin
    payload: Payload
    # From an earlier turn: still citable, but a failure to read it is not reported again.
    earlier: bool = False
