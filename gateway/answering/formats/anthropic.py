"""Anthropic's Messages stream, as chat completion chunks."""

from typing import Any

from gateway.answering.completion import Chunk, delta

_READ = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_THINKING = ("thinking", "redacted_thinking")


class AnthropicStream:
    def __init__(self) -> None:
        self._usage: dict[str, Any] = {}
        # Each content block's type, and its length if it is text.
        self._layout: list[list[Any]] = []

    def __call__(self, event: dict[str, Any]) -> Chunk:
        match event["type"]:
            case "content_block_delta":
                return self._grow(event["index"], event["delta"])
            case "content_block_start":
                return self._open(event["index"], event["content_block"])
            case "message_start":
                self._usage = event["message"].get("usage") or {}
            case "message_delta":
                usage = self._usage | {name: n for name, n in (event.get("usage") or {}).items() if n is not None}
                read = sum(usage.get(name) or 0 for name in _READ)
                counts = {"prompt_tokens": read, "completion_tokens": usage.get("output_tokens")}
                return delta(event["delta"].get("stop_reason"), layout=self._layout) | {"usage": counts}
            case "error":
                return event
        return {}

    def _open(self, index: int, block: dict[str, Any]) -> Chunk:
        self._layout.append([block["type"], len(block.get("text", ""))])
        if block["type"] in _THINKING:
            return delta(thinking_blocks=[block])
        if block["type"] == "tool_use":
            return delta(tool_calls=[{"index": index, "id": block["id"], "function": {"name": block["name"]}}])
        return delta(content=block.get("text"))

    def _grow(self, index: int, piece: dict[str, Any]) -> Chunk:
        match piece["type"]:
            case "text_delta":
                self._layout[-1][1] += len(piece["text"])
                return delta(content=piece["text"])
            case "input_json_delta" if self._layout[-1][0] == "tool_use":
                return delta(tool_calls=[{"index": index, "function": {"arguments": piece["partial_json"]}}])
            case "thinking_delta" | "signature_delta":
                return delta(thinking_blocks=[piece | {"type": "thinking"}])
        return {}


def restore_layout(written: list[dict[str, Any]], messages: list[dict[str, Any]]) -> None:
    """litellm writes a turn as its thinking, its text and then its calls. Anthropic wants the order that it gave."""
    turns = (reversed([each for each in chat if each["role"] == "assistant"]) for chat in (written, messages))
    for turn, message in zip(*turns, strict=False):
        blocks, text, ordered = list(turn["content"]), message.get("content") or "", []
        for kind, length in message.get("layout", ()):
            if kind == "text":
                ordered += [{"type": "text", "text": text[:length]}] if text[:length].strip() else []
                text = text[length:]
            elif block := next((each for each in blocks if each["type"] == kind), None):
                blocks.remove(block)
                ordered.append(block)
        if ordered and not text and all(each["type"] == "text" for each in blocks):
            turn["content"] = ordered
