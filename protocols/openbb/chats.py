"""The results of the gateway's own MCP calls, kept from one request of a chat to the next.

Workspace sends back the results of the calls that it made itself, and has no place for others. Nothing else of a chat
is stored, and an answer goes on without the store: a read-only call is then repeated.
"""

import hashlib
import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

import structlog

from gateway.domain.calls import own_results
from gateway.domain.errors import StorageUnavailable
from gateway.domain.events import Answerer, Event, Failure, Finished, ToolRequest
from gateway.domain.material import Material, Missing
from gateway.domain.question import Question
from gateway.settings import MEGABYTE
from gateway.storage.conversations import Conversations

# Of earlier questions' results, this many of the latest are sources.
RECALLED = 12
RECALLED_BYTES = 32 * MEGABYTE

log = structlog.get_logger()


class Chats:
    def __init__(self, answer: Answerer, conversations: Conversations) -> None:
        self._answer = answer
        self._conversations = conversations

    async def answer(self, question: Question, chat_id: str) -> AsyncGenerator[Event, None]:
        asked = [turn.text for turn in question.history if turn.role == "user"]
        # The opening question tells chats apart even behind a proxy that gives them all one id.
        name = "workspace " + hashlib.sha256(json.dumps([chat_id, [*asked, question.text][0]]).encode()).hexdigest()
        if asked or question.progress.calls:
            question = _with_results(question, await self._recall(question, name), len(asked))
        async with aclosing(self._answer(question)) as events:
            async for event in events:
                match event:
                    case ToolRequest():
                        await self._keep(question, name, event.progress.results, len(asked))
                    case Finished(report) | Failure(report=report):
                        await self._keep(question, name, own_results(report.sources, question.materials), len(asked))
                yield event

    async def _recall(self, question: Question, name: str) -> Sequence[Material]:
        try:
            return (await self._conversations.recall(question.caller.id, name)).materials
        except StorageUnavailable:
            log.warning("tool results not recalled")
            return ()

    async def _keep(self, question: Question, name: str, results: Sequence[Material], number: int) -> None:
        """A result's id is marked with the number of its question."""
        kept = {each.id for each in question.progress.results}
        if new := [replace(each, id=f"{number}/{each.id}") for each in results if each.id not in kept]:
            try:
                await self._conversations.add(question.caller.id, name, "", "", new)
            except StorageUnavailable:
                log.warning("tool results not kept")


def _with_results(question: Question, kept: Sequence[Material], number: int) -> Question:
    """`kept` has the latest first. What a later question brought belongs to a branch that the user has left."""
    current: dict[str, Material] = {}
    earlier: dict[str, Material] = {}
    for material in kept:
        its_number, _, own_id = material.id.partition("/")
        if isinstance(material.payload, Missing) or not its_number.isdecimal():
            continue
        if int(its_number) < number:
            earlier.setdefault(own_id, material)
        elif int(its_number) == number and question.progress.calls:
            current.setdefault(own_id, replace(material, id=own_id, earlier=False))
    return replace(
        question,
        materials=(*reversed(list(earlier.values())[:RECALLED]), *question.materials),
        progress=replace(question.progress, results=tuple(current.values())),
    )
