"""A chat as the platform keeps it. A reopened chat is drawn from this alone, and the agent must write it."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from a2a.types import FileWithUri, Message, Role
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from gateway.domain.material import Material
from gateway.domain.question import Turn
from gateway.rendering import earlier_answer
from gateway.storage.conversations import Conversation
from protocols.a2a.dialects import CITATION, Dialect, upload_id
from protocols.a2a.request import CHECK_COMMAND, draft_among, file_material
from protocols.a2a.v1 import results as v1


def _spelt(*paths: str) -> Any:
    return Field(None, validation_alias=AliasChoices(*(AliasPath(*path.split(".")) for path in paths)))


class _Part(BaseModel):
    """A part in the JSON of A2A 0.3 or 1.0."""

    text: str = ""
    uri: str | None = _spelt("file.uri", "url")
    name: str | None = _spelt("file.name", "filename")
    media_type: str | None = _spelt("file.mimeType", "file.mime_type", "mediaType", "media_type")


class _Message(BaseModel):
    role: str
    parts: list[_Part] = []


def read_history(items: Iterable[Any]) -> Conversation:
    """The turns without the gateway's own marks, and the user's uploads as links. Artifacts are passed over."""
    turns = []
    uploads: dict[str, Material] = {}
    for item in items:
        try:
            message = _Message.model_validate(item)
        except ValidationError:
            continue
        text = "".join(part.text for part in message.parts)
        if message.role not in (Role.user, v1.ROLES[Role.user]):
            turns.append(earlier_answer(text))
            continue
        files = {
            part.uri: file_material(FileWithUri(uri=part.uri, name=part.name, mime_type=part.media_type))
            for part in message.parts
            if part.uri and upload_id(part.uri)
        }
        if not (command := CHECK_COMMAND.match(text)):
            turns.append(Turn("user", text))
        # A draft is no source, or its figures would bear out those of its next version.
        draft = draft_among(text[command.end() :], list(files.values())) if command else None
        uploads |= {uri: file for uri, file in files.items() if file is not draft}
    return Conversation(tuple(turn for turn in turns if turn.text), tuple(reversed(uploads.values())))


def history_items(message: Message, dialect: Dialect) -> list[dict[str, Any]]:
    items = _one_part_each(message, dialect) if dialect.draws_one_part else [message]
    if dialect.history_version == "0.3":
        return [item.model_dump(mode="json", exclude_none=True) for item in items]
    shown = (
        item.model_copy(update={"parts": [each for each in item.parts if each.root.kind != "data"]}) for item in items
    )
    return [v1.message(item) for item in shown]


def _one_part_each(message: Message, dialect: Dialect) -> list[Message]:
    """A message for each citation, then the text. The chat joins a task's messages, and loads the latest first.

    It applies their citations in the order that they were written, and garbles a range that it has linked already. So a
    further source of one range is cited just after it.
    """
    key, metadata = dialect.extension_prefix + CITATION, dict(message.metadata or {})
    messages, linked = [], 0
    for number, citation in enumerate(sorted(metadata.pop(key, ()), key=itemgetter("start_index")), 1):
        if citation["start_index"] < linked:
            citation = citation | {"start_index": linked, "end_index": linked}
        linked = citation["end_index"]
        alone = {"message_id": f"{message.message_id}-{number}", "parts": [], "metadata": {key: [citation]}}
        messages.append(message.model_copy(update=alone))
    return [*messages, message.model_copy(update={"metadata": metadata or None})]
