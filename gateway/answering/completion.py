"""The chunks of one streamed chat completion, put back together."""

import json
import re
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from gateway.answering.failures import CallFailed, Cause, refusal
from gateway.answering.model import Usage
from gateway.answering.reasoning import Reasoning
from gateway.domain.calls import Lead, ToolCall

Chunk = dict[str, Any]

# The finish reasons that are no finish, in the words of all providers. Some set one inside a longer phrase.
_UNFINISHED = {
    Cause.BAD_CALL: "malformed_function_call|unexpected_tool_call|too_many_tool_calls",
    Cause.FILTERED: "content_filter|refusal|safety|recitation|blocklist|prohibited|spii|sensitive|guardrail|toxic",
    Cause.OUT_OF_TOKENS: "length|max_tokens|context_window|continuation|pause_turn|compaction",
    Cause.SERVER_ERROR: "error|malformed|insufficient_system_resource|missing_thought_signature|unspecified",
    Cause.CUT_OFF: "abort",
}


def unfinished(reason: str) -> Cause | None:
    return next((cause for cause, words in _UNFINISHED.items() if re.search(words, reason, re.IGNORECASE)), None)


def delta(finish_reason: str | None = None, **fields: Any) -> Chunk:
    return {"choices": [{"delta": fields, "finish_reason": finish_reason}]}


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
        self._sent: list[str] = []
        self._unsent = ""
        self._reasoning = Reasoning()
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
        self._sent.append(text)
        return text

    def finish(self, *, needs_words: bool = True, anew: bool = False) -> list[ToolCall]:
        """The tool calls of a stream that has ended. Raises unless it ended with a whole answer."""
        if cause := unfinished(self.finish_reason) if self.finish_reason else Cause.CUT_OFF:
            raise CallFailed(self._model, cause)
        if not self._calls:
            if needs_words and not self.has_spoken:
                raise CallFailed(self._model, Cause.EMPTY)
            return []
        lead = Lead(self._model, "".join(self._sent), self._reasoning.whole(), anew)
        return [
            ToolCall(call.id, call.name, "".join(call.arguments) or "{}", None if number else lead, bool(number))
            for number, call in enumerate(self._calls)
        ]

    def _add_choice(self, choice: Chunk) -> None:
        if choice.get("index"):
            return
        if fields := choice.get("delta"):
            content = fields.get("content") or fields.get("refusal")
            if isinstance(content, list):
                content = "".join(part["text"] for part in content if part["type"] == "text")
            if content:
                self._unsent += content
            if len(fields) > 1 or not content:
                self._reasoning.add(fields)
                for piece in fields.get("tool_calls") or ():
                    self._add_to_call(piece)
        if reason := choice.get("finish_reason"):
            # A router may say "stop" for a failure, and give the provider's own reason beside it.
            native = (choice.get("provider_specific_fields") or choice).get("native_finish_reason")
            self.finish_reason = f"{self.finish_reason or ''} {reason} {native or ''}"

    def _add_to_call(self, piece: Chunk) -> None:
        function, index, given_id = piece.get("function") or {}, piece.get("index"), piece.get("id")
        call = self._open_calls.get(index)
        # Some servers give every call the same index, or none. A new id with a name starts a new call all the same.
        if call is None or (function.get("name") and given_id and given_id != call.id):
            call = self._open_calls[index] = _Call(str(given_id or f"call_{token_hex(8)}"))
            self._calls.append(call)
        call.name = call.name or str(function.get("name") or "")
        self._reasoning.add_call(call.id, piece)
        if arguments := function.get("arguments"):
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
