"""A chat as the platform keeps it. A reopened chat is drawn from this alone, and the agent must write it."""

from collections.abc import Iterable
from typing import Any

from a2a.types import FilePart, FileWithUri, Message, Role, TextPart
from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from gateway.domain.material import Material
from gateway.domain.question import Turn
from gateway.rendering import without_additions
from gateway.storage.conversations import Conversation
from protocols.a2a.dialects import Dialect, upload_id
from protocols.a2a.request import CHECK_COMMAND, draft_among, file_material

_ROLES_IN_1_0 = {Role.user: "ROLE_USER", Role.agent: "ROLE_AGENT"}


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
        if message.role not in (Role.user, _ROLES_IN_1_0[Role.user]):
            turns.append(Turn("assistant", without_additions(text)))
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


def history_item(message: Message, dialect: Dialect) -> dict[str, Any]:
    item = message.model_dump(mode="json", exclude_none=True)
    if dialect.history_version == "0.3":
        return item
    parts: list[dict[str, Any]] = []
    for part in message.parts:
        match part.root:
            case TextPart(text=text):
                parts.append({"text": text})
            case FilePart(file=FileWithUri() as file):
                parts.append({"url": file.uri, "filename": file.name or "", "mediaType": file.mime_type or ""})
    del item["kind"]
    return {**item, "role": _ROLES_IN_1_0[message.role], "parts": parts}
