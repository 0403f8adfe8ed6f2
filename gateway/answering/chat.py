"""A language model behind the chat completions protocol, however its chunks are fetched."""

import time
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import structlog

from gateway.answering.completion import Chunk, Completion
from gateway.answering.concessions import MOST_TOOLS, Concessions, takes_no_tools
from gateway.answering.failures import CallFailed
from gateway.answering.messages import marked_for_caching, messages
from gateway.answering.model import Notice, Output, Prompt
from gateway.domain.calls import ToolSpec
from gateway.settings import ModelSettings

# Sends a request and yields its chunks, in batches as they arrive. Raises CallFailed; closing it ends the call.
Transport = Callable[[dict[str, Any]], AsyncGenerator[list[Chunk], None]]

# A server that said it takes no tools is offered them again after this long.
TOOLLESS_SECONDS = 600

log = structlog.get_logger()


class ChatModel:
    def __init__(self, name: str, transport: Transport, settings: ModelSettings, params: Iterable[str] = ()) -> None:
        self.name = name
        self._transport = transport
        self._settings = settings
        self._params = tuple(params)
        self._learned = Concessions()
        # A server that has taken tools once is never marked, so one user's faulty tool costs the others nothing.
        self._took_tools = False
        self._toolless_until = 0.0

    @property
    def calls_tools(self) -> bool:
        return self._settings.tools and time.monotonic() >= self._toolless_until

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        # In the last round tools stay in the request only so that the calls before it stand as they were.
        toolless = not self.calls_tools or (prompt.tool_choice == "none" and not prompt.uses)
        given, refusal = replace(self._learned, no_tools=toolless), None
        while True:
            request, completion = self._request(prompt, given), Completion(self.name)
            notices = self._losses(prompt, given)
            try:
                async with aclosing(self._transport(request)) as batches:
                    async for chunks in batches:
                        completion.add(chunks)
                        if text := completion.take_text():
                            while notices:
                                yield notices.pop()
                            yield text
            except CallFailed as failure:
                if text := completion.take_text():
                    yield text
                if not completion.has_spoken and (further := given.after(failure, request)):
                    changed = [name for name in given.__slots__ if getattr(given, name) != getattr(further, name)]
                    log.warning("model refused a request", model=self.name, asking_again_with=changed[0])
                    given, refusal = further, None if "tool_choice" in request else failure
                    continue
                # After the finish reason, only the token count can be lost.
                if completion.finish_reason is None:
                    raise failure.naming(self._params) from None
            self._learn(given, request, refusal)
            if completion.usage:
                yield completion.usage
            calls = completion.finish(needs_words=prompt.needs_words, anew=given.retold)
            if not (calls and "tool_choice" in request):
                break
            # Some servers ignore `tool_choice`.
            given, refusal = replace(given, no_tools=True), None
            if completion.has_spoken:
                yield "\n\n"
        for notice in notices:
            yield notice
        for call in calls:
            yield call

    def _request(self, prompt: Prompt, given: Concessions) -> dict[str, Any]:
        offered = given.offered(prompt.tools)
        chat = messages(prompt, self._settings.instructions, tools=bool(offered), retold=given.retold, model=self.name)
        if given.blank_reasoning:
            for message in chat:
                if message["role"] == "assistant" and not message.get("reasoning_content"):
                    message["reasoning_content"] = " "
        # Claude caches only what is marked, and charges for it. Without tools there is no next round to gain by it.
        if offered and "claude" in self.name.lower() and not given.no_cache_marks:
            chat = marked_for_caching(chat)
        request = {"messages": chat, "stream": True}
        if offered:
            request["tools"] = [_function(spec) for spec in offered]
            if prompt.tool_choice == "none":
                request["tool_choice"] = "none"
        if not given.no_usage:
            request["stream_options"] = {"include_usage": True}
        return request

    def _learn(self, given: Concessions, request: dict[str, Any], refusal: CallFailed | None) -> None:
        self._learned = given.lasting()
        self._took_tools |= "tools" in request
        if given.no_tools and refusal and takes_no_tools(refusal) and not self._took_tools and self.calls_tools:
            self._toolless_until = time.monotonic() + TOOLLESS_SECONDS

    def _losses(self, prompt: Prompt, given: Concessions) -> list[Notice]:
        """What the reader is told of tools that the model would have had."""
        if not self._settings.tools or prompt.tool_choice == "none" or not (prompt.tools or prompt.excerpts):
            return []
        if given.no_tools:
            advice = "If it has none, set model.tools = false."
            return [Notice(f"The model {self.name} refused tools, so it could not search or fetch anything. {advice}")]
        titles = [spec.title or spec.name for spec in prompt.tools if spec.name in given.faulty_tools]
        lost = [f"refused the definition of {', '.join(titles)}, and went on without it"] if titles else []
        if given.few_tools and (over := len(prompt.tools) - len(titles) - MOST_TOOLS) > 0:
            lost.append(f"takes at most {MOST_TOOLS} tools, so it was not offered the last {over}")
        return [Notice(f"The model {self.name} {loss}.") for loss in lost]


def _function(spec: ToolSpec) -> dict[str, Any]:
    parameters = {"type": "object", "properties": {}, **spec.schema}
    return {
        "type": "function",
        "function": {"name": spec.name, "description": spec.description, "parameters": parameters},
    }
