"""An A2A message as a question: its text, its sources, and what may be kept of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from a2a.types import (
    DataPart,
    FilePart,
    FileWithBytes,
    FileWithUri,
    InvalidParamsError,
    Message,
    MessageSendParams,
    Part,
    TextPart,
)
from a2a.utils.errors import ServerError

from gateway.bulk import decode_base64
from gateway.domain.material import Data, File, Link, Material, Missing, Payload, Prose
from gateway.domain.question import Caller, Question, check_length
from gateway.domain.source import Origin
from gateway.domain.web import link_name, links_in, web_material, without_signatures
from gateway.rendering import shorten
from protocols.a2a.card import ANSWER, CHECK, SECOND_LOOK
from protocols.a2a.dialects import upload_id

MOST_PARTS = 100
MOST_LINKS = 5
LONGEST_ID = 256
LONGEST_NAME = 200
UNASKED = "Summarise the sources."

CHECK_COMMAND = re.compile(r"\s*/(?:check|(?P<looks>second-look))\b:?\s*", re.IGNORECASE)
_DRAFT_NAME = re.compile(r"\s*\S+\.(?:docx|pptx|pdf|html?|md|txt)\s*", re.IGNORECASE)
_DATA_NAME = re.compile(r".*\.(?:[ct]sv|xls[xmb]?|jsonl?)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Call:
    """What the HTTP request says beside its body."""

    caller: Caller
    base_url: str
    # The platform's JWT, if that is how the caller got in.
    platform_token: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Ask:
    # As the message alone gives it. An upload is still a Link to its platform URI.
    question: Question
    # None for a conversation that starts here.
    context_id: str | None
    # Holds credentials.
    metadata: Mapping[str, Any] = field(repr=False)
    # The message without metadata, file contents or addresses.
    keepable: Message


def invalid(problem: str) -> ServerError:
    return ServerError(InvalidParamsError(message=problem))


def read_ask(params: MessageSendParams, caller: Caller) -> Ask:
    message = params.message
    if not 0 < len(message.parts) <= MOST_PARTS:
        raise invalid(f"params.message.parts: must hold between 1 and {MOST_PARTS} parts")
    for name, value in (("contextId", message.context_id), ("messageId", message.message_id)):
        if value and len(value) > LONGEST_ID:
            raise invalid(f"params.message.{name}: must be at most {LONGEST_ID} characters long")
    metadata = {**(params.metadata or {}), **(message.metadata or {})}
    if (skill := metadata.get("skill", ANSWER.id)) not in (ANSWER.id, CHECK.id, SECOND_LOOK.id):
        raise invalid(f'params.message.metadata.skill: must be "{ANSWER.id}" or "{CHECK.id}"')

    parts = [part.root for part in message.parts if not isinstance(part.root, TextPart) or part.root.text.strip()]
    if not parts:
        raise invalid("params.message.parts: the text is empty")
    asking = _asking_part(parts, checking=skill != ANSWER.id)
    materials = [_material(part) for part in parts if part is not asking]
    text = asking.text if asking else ""
    check_length(text)
    if (command := CHECK_COMMAND.match(text)) or skill != ANSWER.id:
        draft = text[command.end() :] if command else text
        file = draft_among(draft, materials)
        if not file and (not draft or _DRAFT_NAME.fullmatch(draft)):
            raise invalid("params.message.parts: there is no draft to check: put its text or its file in this message")
        # Kept as the command, so that a later turn does not take the draft's figures for the user's own.
        text = f"/check {file.id if file else draft}"
        sources = distinctly_named([each for each in materials if each is not file])
        looks = skill == SECOND_LOOK.id or bool(command and command["looks"])
        question = Question("", sources, caller=caller, draft=file or draft, second_look=looks)
    else:
        question = Question(text or UNASKED, distinctly_named([*materials, *_linked(text)]), caller=caller)
    said = TextPart(text=without_signatures(text))
    kept = [said if part is asking else _mention(part) for part in parts]
    kept = [said, *kept] if text and not asking else kept
    keepable = Message(message_id=message.message_id, role=message.role, parts=[Part(part) for part in kept])
    return Ask(question, message.context_id or None, metadata, keepable)


def draft_among(words: str, materials: Sequence[Material]) -> Material | None:
    """The file that `words` name as the draft: without words, the first that is no table of data."""
    name = " ".join(words.split()).strip("\"“”'`").casefold()
    files = (each for each in materials if not isinstance(each.payload, Prose | Data))
    if name:
        return next((each for each in files if each.id.casefold() == name), None)
    return next((each for each in files if not _DATA_NAME.fullmatch(each.id)), None)


def distinctly_named(materials: Sequence[Material]) -> tuple[Material, ...]:
    """The first of a name keeps it. The next is "name (2)" or "name (earlier)", in reports and citations alike."""
    named: dict[str, Material] = {}
    for material in materials:
        renamed, origin = material, material.origin
        suffixes = chain(["earlier"] if material.earlier else [], count(2))
        while renamed.id in named:
            suffix = f" ({next(suffixes)})"
            if origin.kind == "file":
                origin = replace(origin, name=material.origin.name + suffix)
            renamed = replace(material, id=material.id + suffix, origin=origin)
        named[renamed.id] = renamed
    return tuple(named.values())


def file_material(file: FileWithBytes | FileWithUri) -> Material:
    payload: Payload
    if isinstance(file, FileWithUri):
        payload = Link(file.uri, file.name, file.mime_type)
    else:
        try:
            payload = File(decode_base64(file.bytes), file.name, file.mime_type)
        except ValueError:
            payload = Missing("its bytes are not valid base64")
    name = _file_name(file)
    return Material(name, Origin("file", name), payload)


def _asking_part(parts: Sequence[TextPart | FilePart | DataPart], *, checking: bool) -> TextPart | None:
    """Of the text parts without a name, the first that is a command or a question, or else simply the first."""
    unnamed = [part for part in parts if isinstance(part, TextPart) and not _given_name(part)]
    commands = [part for part in unnamed if CHECK_COMMAND.match(part.text)]
    questions = [] if checking else [part for part in unnamed if part.text.rstrip().endswith(("?", "？"))]
    return next(iter(commands or questions or unnamed), None)


def _material(part: TextPart | FilePart | DataPart) -> Material:
    if isinstance(part, FilePart):
        return file_material(part.file)
    name = _name(part)
    return Material(name, Origin("file", name), Prose(part.text) if isinstance(part, TextPart) else Data(part.data))


def _mention(part: TextPart | FilePart | DataPart) -> FilePart | DataPart:
    """What stands for a source in a task's history. A platform's upload can be named, since its URI opens nothing."""
    if isinstance(part, FilePart) and isinstance(part.file, FileWithUri) and upload_id(part.file.uri):
        return FilePart(file=part.file)
    return DataPart(data={"source": _name(part)})


def _name(part: TextPart | FilePart | DataPart) -> str:
    return _file_name(part.file) if isinstance(part, FilePart) else _given_name(part) or part.kind


def _given_name(part: TextPart | DataPart) -> str:
    name = (part.metadata or {}).get("name")
    return shorten(name, LONGEST_NAME) if isinstance(name, str) else ""


def _file_name(file: FileWithBytes | FileWithUri) -> str:
    name = file.name or ""
    if not name and isinstance(file, FileWithUri):
        name = unquote(PurePosixPath(link_name(file.uri)).name)
    return shorten(name, LONGEST_NAME) or "file"


def _linked(text: str) -> list[Material]:
    materials = [web_material(link_name(url), url) for url in links_in(text)[: MOST_LINKS + 1]]
    unread = Missing(f"only a question's first {MOST_LINKS} links are read")
    return materials[:MOST_LINKS] + [replace(material, payload=unread) for material in materials[MOST_LINKS:]]
