"""What a question needs beyond its own message: earlier turns, their sources, uploads, and a model or connectors."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from a2a.types import Message

from gateway.domain.errors import Refused
from gateway.domain.material import File, Link, Material, Missing, Payload
from gateway.domain.question import Question
from gateway.domain.report import Report
from gateway.rendering import warning_lines
from gateway.storage.conversations import Conversation, Conversations
from protocols.a2a.dialects import upload_id
from protocols.a2a.history import history_items, read_history
from protocols.a2a.platform import Grant, Platform, PlatformError
from protocols.a2a.request import Ask, Call, distinctly_named
from protocols.a2a.services import Services

# Sets the id of an earlier turn's tool result apart from those that this turn's calls are given.
EARLIER = "earlier:"

Warn = Callable[[str], None]


class Contexts:
    """The gateway keeps every conversation. In a platform's chat, the platform's turns and uploads take precedence."""

    def __init__(
        self, conversations: Conversations, services: Services, platform: Platform | None, upload_bytes: int
    ) -> None:
        self._conversations = conversations
        self._services = services
        self._platform = platform
        self._upload_bytes = upload_bytes

    async def question(self, ask: Ask, call: Call, warn: Warn) -> Question:
        """Raises Refused if the request's own model or token cannot be used."""
        grant = self._services.grant(ask, call)
        needs_model = ask.question.draft is None or ask.question.second_look
        model = await self._services.model(ask) if needs_model else None
        earlier = await self._recall(ask, grant, warn)
        new = ask.question.materials
        materials = [*new, *(old for old in earlier.materials if not any(_same(old, each) for each in new))]
        if isinstance(draft := ask.question.draft, Material):
            # An earlier version of the draft would bear out its figures.
            sources = [each for each in materials if not (each.earlier and each.id == draft.id)]
            draft, *materials = await self._with_uploads([draft, *sources], grant)
        else:
            materials = await self._with_uploads(materials, grant)
        return replace(
            ask.question,
            draft=draft,
            materials=distinctly_named(materials),
            history=earlier.turns,
            model=model,
            mcp_servers=await self._services.connectors(ask, grant, warn),
        )

    async def remember(self, ask: Ask, context_id: str, report: Report, *, complete: bool) -> None:
        question = ask.question
        kept = _new_sources(question, report, complete=complete)
        await self._conversations.add(
            question.caller.id, context_id, question.text, report.answer, kept, warning_lines(report.claims)
        )

    async def write_history(self, ask: Ask, call: Call, messages: Sequence[Message], warn: Warn) -> None:
        try:
            if self._platform and (grant := self._services.grant(ask, call)):
                for item in (item for message in messages for item in history_items(message, grant.dialect)):
                    await self._platform.add_to_history(grant, item)
        except (PlatformError, Refused) as error:
            warn(f"This answer will not be there when the chat is reopened: {error}.")

    async def _recall(self, ask: Ask, grant: Grant | None, warn: Warn) -> Conversation:
        if ask.context_id is None:
            return Conversation()
        own = await self._conversations.recall(ask.question.caller.id, ask.context_id)
        if not (self._platform and grant):
            return own
        try:
            chat = read_history(await self._platform.history(grant))
        except PlatformError as error:
            warn(f"The chat's earlier messages and uploads could not be read: {error}.")
            return own
        return Conversation(chat.turns, (*(replace(each, earlier=True) for each in chat.materials), *own.materials))

    async def _with_uploads(self, materials: Sequence[Material], grant: Grant | None) -> list[Material]:
        room = self._upload_bytes
        loaded = []
        for material in materials:
            if isinstance(link := material.payload, Link) and (file_id := upload_id(link.url)) is not None:
                payload = await self._download(link, file_id, grant, room)
                room -= len(payload.data) if isinstance(payload, File) else 0
                # An earlier upload that has gone is news to the user.
                material = replace(material, payload=payload, earlier=material.earlier and isinstance(payload, File))
            loaded.append(material)
        return loaded

    async def _download(self, link: Link, file_id: str, grant: Grant | None, room: int) -> Payload:
        if self._platform is None:
            return Missing("it is held by the platform, and agentstack.platform_url is not set on the gateway")
        if grant is None:
            return Missing("it is held by the platform, and the request has no token and contextId for it")
        try:
            return File(await self._platform.download(grant, file_id, room), link.name, link.media_type)
        except PlatformError as error:
            return Missing(str(error))


def _same(old: Material, new: Material) -> bool:
    """Whether a source was sent again. What is linked again is read afresh."""
    relinked = isinstance(new.payload, Link) and upload_id(new.payload.url) is None and old.id == new.id
    return relinked or old.payload == new.payload


def _new_sources(question: Question, report: Report, *, complete: bool) -> list[Material]:
    """What this turn brought. A link's or a tool's content is kept as it was read, and uploads stay on the platform."""
    read = {source.id: source for source in report.sources}
    kept = []
    for material in question.materials:
        source = read.get(material.id)
        if isinstance(material.payload, Link) and upload_id(material.payload.url) is not None:
            continue
        if source:
            kept.append(Material(source.id, source.origin, source.original or material.payload))
        elif not complete:
            # The answer may have been stopped before this was read.
            kept.append(material)
    for source in report.sources:
        if source.origin.kind == "tool" and source.original and not source.id.startswith(EARLIER):
            kept.append(Material(EARLIER + source.id, source.origin, source.original))
    return kept
