"""Gemini's streamGenerateContent, as chat completion chunks."""

from itertools import count
from typing import Any

from gateway.answering.completion import Chunk, delta, unfinished


class GeminiStream:
    def __init__(self) -> None:
        self._calls = count()

    def __call__(self, event: dict[str, Any]) -> Chunk:
        if "error" in event:
            return event
        if event.get("promptFeedback", {}).get("blockReason"):
            return delta("content_filter")
        candidate = (event.get("candidates") or [{}])[0]
        if candidate.get("index"):
            return {}
        reason = candidate.get("finishReason")
        # New reasons keep being added, and only one means that the answer is whole.
        if reason not in (None, "STOP") and not unfinished(reason):
            reason = "error"
        chunk = delta(reason, **self._fields(candidate.get("content", {}).get("parts", ())))
        if reason and (usage := event.get("usageMetadata")):
            written = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
            chunk["usage"] = {"prompt_tokens": usage.get("promptTokenCount"), "completion_tokens": written}
        return chunk

    def _fields(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {"content": ""}
        for part in parts:
            signature = part.get("thoughtSignature")
            if call := part.get("functionCall"):
                piece = {"index": next(self._calls), "id": call.get("id")}
                piece["function"] = {"name": call["name"], "arguments": call.get("args")}
                piece["provider_specific_fields"] = {"thought_signature": signature} if signature else None
                fields.setdefault("tool_calls", []).append(piece)
                continue
            if signature:
                fields["provider_specific_fields"] = {"thought_signatures": [signature]}
            if not part.get("thought"):
                fields["content"] += part.get("text", "")
        return fields
