"""The SDK's models as JSON. Pydantic would write or read the answer to a long draft in one call of several seconds."""

from typing import Any

from a2a.types import Artifact, Task
from pydantic import BaseModel, RootModel

from gateway.bulk import PIECE_BYTES, dump_json, is_large, load_any_json


def is_long(item: object) -> bool:
    """Whether a task, an artifact or a list of updates holds so many claims or citations that it is worth a thread."""
    match item:
        case list():
            # Most updates are text or a single claim, and need no measuring.
            return any(isinstance(each, dict) and len(each) > 1 and is_large(each) for each in item)
        case Task():
            return any(map(is_long, item.artifacts or ()))
    return isinstance(item, Artifact) and is_large(item.metadata)


def encode(model: BaseModel) -> bytes:
    return dump_json(_plain(model)) if is_long(model) else model.model_dump_json(exclude_none=True).encode()


async def decode_task(body: bytes) -> Task:
    return Task.model_validate(await load_any_json(body)) if len(body) > PIECE_BYTES else Task.model_validate_json(body)


def _plain(value: Any) -> Any:
    """Metadata and data parts are plain already."""
    if isinstance(value, RootModel):
        return _plain(value.root)
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return {fields[name].serialization_alias or name: _plain(each) for name, each in value if each is not None}
    return [_plain(each) for each in value] if isinstance(value, list) else value
