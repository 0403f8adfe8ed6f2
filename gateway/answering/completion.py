"""The chunks of one streamed chat completion, put back together."""

import json
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from gateway.answering.failures import CallFailed, Cause, refusal
from gateway.answering.model import Usage
from gateway.domain.calls import ToolCall

Chunk = dict[str, Any]

_UNFINISHED = {
    None: Cause.CUT_OFF,
    "abort": Cause.CUT_OFF,
    "error": Cause.SERVER_ERROR,
    "insufficient_system_resource": Cause.SERVER_ERROR,
    "length": Cause.OUT_OF_TOKENS,
    "max_tokens": Cause.OUT_OF_TOKENS,
    "model_length": Cause.OUT_OF_TOKENS,
    "content_filter": Cause.FILTERED,
}


@dataclass(slots=True)
class _Call:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)


class Completion:
    def __init__(self, model: str) -> None:
        self.finish_reason: str | None = None
        self.usage: Usage | None = None
        self.has_spoken = False
        self._model = model
        self._unsent = ""
        self._calls: list[_Call] = []
        self._open_calls: dict[int | None, _Call] = {}

    def add(self, chunks: list[Chunk]) -> None:
        try:
            for chunk in chunks:
                if choices := chunk.get("choices"):
                    self._add_choice(choices[0])
                if usage := chunk.get("usage"):
                    self.usage = Usage(int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0))
                if chunk.get("error"):
                    raise refusal(self._model, None, str(chunk["error"]))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise CallFailed(self._model, Cause.GARBAGE) from None

    def take_text(self) -> str:
        """The text added since the last call. Opening white space waits for a word: it is no first token."""
        if not self.has_spoken and not self._unsent.strip():
            return ""
        text, self._unsent, self.has_spoken = self._unsent, "", True
        return text

    def finish(self, *, needs_words: bool = True) -> list[ToolCall]:
        """The tool calls of a stream that has ended. Raises unless it ended with a whole answer."""
        if cause := _UNFINISHED.get(self.finish_reason):
            raise CallFailed(self._model, cause)
        if needs_words and not self.has_spoken and not self._calls:
            raise CallFailed(self._model, Cause.EMPTY)
        return [ToolCall(call.id, call.name, "".join(call.arguments) or "{}") for call in self._calls]

    def _add_choice(self, choice: Chunk) -> None:
        if choice.get("index"):
            return
        if delta := choice.get("delta"):
            content = delta.get("content") or delta.get("refusal")
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            if content:
                self._unsent += content
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)
        if reason := choice.get("finish_reason"):
            self.finish_reason = str(reason)

    def _add_to_call(self, piece: Chunk) -> None:
        function, index, given_id = piece.get("function") or {}, piece.get("index"), piece.get("id")
        call = self._open_calls.get(index)
        # Some servers give every call the same index, or none. A new id with a name starts a new call all the same.
        if call is None or (function.get("name") and given_id and given_id != call.id):
            call = self._open_calls[index] = _Call(str(given_id or f"call_{token_hex(8)}"))
            self._calls.append(call)
        call.name = call.name or str(function.get("name") or "")
        if arguments := function.get("arguments"):
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
