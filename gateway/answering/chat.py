"""A language model behind the chat completions protocol, however its chunks are fetched."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

import structlog

from gateway.answering.completion import Chunk, Completion
from gateway.answering.failures import CallFailed
from gateway.answering.messages import messages
from gateway.answering.model import Output, Prompt
from gateway.domain.calls import ToolSpec
from gateway.settings import ModelSettings

# Sends a request and yields its chunks, in batches as they arrive. Raises CallFailed; closing it ends the call.
Transport = Callable[[dict[str, Any]], AsyncGenerator[list[Chunk], None]]

log = structlog.get_logger()


class ChatModel:
    def __init__(self, name: str, transport: Transport, settings: ModelSettings) -> None:
        self.name = name
        self._transport = transport
        self._instructions = settings.instructions
        # Whether the server takes an optional field, once that is known. What it has taken once is never given up,
        # so one user's faulty tool cannot switch tools off for the others.
        self._takes: dict[str, bool] = {} if settings.tools else {"tools": False}

    @property
    def calls_tools(self) -> bool:
        return self._takes.get("tools", True)

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        dropped = {field: True for field, taken in self._takes.items() if not taken}
        while True:
            request, completion = self._request(prompt, dropped), Completion(self.name)
            try:
                async with aclosing(self._transport(request)) as batches:
                    async for chunks in batches:
                        completion.add(chunks)
                        if text := completion.take_text():
                            yield text
            except CallFailed as failure:
                objections = [field for field in failure.objections if field in request]
                if text := completion.take_text():
                    yield text
                if objections and not completion.has_spoken:
                    log.warning("model refused a field", model=self.name, field=objections[0])
                    dropped[objections[0]] = failure.unsupported
                    continue
                # After the finish reason, only the token count can be lost.
                if completion.finish_reason is None:
                    raise
            break
        self._takes = {
            **{field: False for field, for_good in dropped.items() if for_good},
            **dict.fromkeys(request, True),
            **self._takes,
        }
        if completion.usage:
            yield completion.usage
        for call in completion.finish(needs_words=prompt.needs_words):
            yield call

    def _request(self, prompt: Prompt, dropped: dict[str, bool]) -> dict[str, Any]:
        # Servers ignore or refuse `tool_choice: "none"`, so the last round is offered no tools at all.
        offered = prompt.tools if prompt.tool_choice == "auto" and "tools" not in dropped else ()
        request = {"messages": messages(prompt, self._instructions, tools=bool(offered)), "stream": True}
        if offered:
            request["tools"] = [_function(spec) for spec in offered]
        if "stream_options" not in dropped:
            request["stream_options"] = {"include_usage": True}
        return request


def _function(spec: ToolSpec) -> dict[str, Any]:
    parameters = {"type": "object", "properties": {}, **spec.schema}
    return {
        "type": "function",
        "function": {"name": spec.name, "description": spec.description, "parameters": parameters},
    }
