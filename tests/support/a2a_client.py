"""The official A2A client, and what Agent Stack's UI would make of its stream.

async with connect(url, headers={"Authorization": "Bearer KEY"}) as agent:
    answer = await agent.ask("What was revenue?", file_part("revenue.csv", b"..."), contextId=...)
    answer.text, answer.state, answer.citations, answer.cited(answer.citations[0]), answer.claims, answer.steps
    report_of(await agent.get(answer.task.id))
"""

import base64
import uuid
import warnings
from contextlib import aclosing, asynccontextmanager

import httpx
from a2a.client import A2ACardResolver
from a2a.client.transports import JsonRpcTransport
from a2a.types import Message, MessageSendParams, TaskIdParams, TaskQueryParams

# Authlib, which the SDK imports, warns whatever the filters say.
with warnings.catch_warnings(record=True):
    from agentstack_sdk.a2a import extensions

CLAIMS = "urn:citation-gateway:claims:v1"


def file_part(name, data, media_type=None):
    return {"kind": "file", "file": {"name": name, "mimeType": media_type, "bytes": base64.b64encode(data).decode()}}


def message(*parts, **fields):
    """As JSON. A string is a text part."""
    parts = [{"kind": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"kind": "message", "role": "user", "messageId": str(uuid.uuid4()), "parts": parts, **fields}


def report_of(task):
    [artifact] = task.artifacts
    return artifact.parts[1].root.data


def text_of(message):
    return "".join(part.root.text for part in message.parts if part.root.kind == "text")


class Answer:
    """A whole stream: the task, its updates, any artifact, and a final status."""

    def __init__(self, events):
        self.task, *updates, last = events
        assert self.task.kind == "task"
        assert last.final
        self.artifact = updates.pop().artifact if updates and updates[-1].kind == "artifact-update" else None
        assert all(update.status.state == "working" and not update.final for update in updates)
        assert all((event.task_id, event.context_id) == (self.task.id, self.task.context_id) for event in events[1:])
        self.state = last.status.state.value
        self.ending = last.status.message
        self.error = text_of(self.ending) if self.ending else None
        self.messages = [update.status.message for update in updates]
        assert all(each.task_id == self.task.id for each in self.messages)
        self.text = "".join(map(text_of, self.messages))
        cited = self._read(extensions.CitationExtensionClient(extensions.CitationExtensionSpec()))
        self.citations = [citation for each in cited for citation in each.citations]
        self.steps = self._read(extensions.TrajectoryExtensionClient(extensions.TrajectoryExtensionSpec()))
        own = [each.metadata[CLAIMS] for each in self.messages if CLAIMS in (each.metadata or {})]
        self.claims = [claim for each in own for claim in each.get("claims", ())]
        self.notices = [notice for each in own for notice in each.get("notices", ())]

    def cited(self, citation):
        return self.between(citation.start_index, citation.end_index)

    def between(self, start, end):
        """As JavaScript would slice the text."""
        return self.text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")

    def _read(self, extension):
        return [found for each in self.messages if (found := extension.parse_server_metadata(each))]


class Agent:
    def __init__(self, http, card):
        self.http, self.card = http, card
        self._transport = JsonRpcTransport(http, card)

    def stream(self, *parts, **fields):
        params = MessageSendParams(message=Message.model_validate(message(*parts, **fields)))
        return aclosing(self._transport.send_message_streaming(params))

    def follow(self, task_id):
        return aclosing(self._transport.resubscribe(TaskIdParams(id=task_id)))

    async def ask(self, *parts, **fields):
        async with self.stream(*parts, **fields) as events:
            return await rest_of(events)

    async def send(self, *parts, configuration=None, **fields):
        params = {"message": message(*parts, **fields), "configuration": configuration}
        return await self._transport.send_message(MessageSendParams.model_validate(params))

    async def get(self, task_id, history_length=None):
        return await self._transport.get_task(TaskQueryParams(id=task_id, history_length=history_length))

    async def cancel(self, task_id):
        return await self._transport.cancel_task(TaskIdParams(id=task_id))


async def read_until(events, words):
    """The events up to the one that completes these words of the answer."""
    seen, text = [await anext(events)], ""
    while words not in text:
        seen.append(await anext(events))
        text += text_of(seen[-1].status.message)
    return seen


async def rest_of(events, seen=()):
    return Answer([*seen, *[event async for event in events]])


@asynccontextmanager
async def connect(url, headers=None):
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, trust_env=False, verify=False) as http:
        yield Agent(http, await A2ACardResolver(http, url).get_agent_card())
