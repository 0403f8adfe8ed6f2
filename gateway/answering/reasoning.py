"""A model's reasoning, which providers want back with its tool calls. No reader sees it.

Each provider has fields of its own for it. They are gathered from the stream, and returned under the same names.
"""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ValidationError


class _Thinking(BaseModel):
    type: Literal["thinking", "redacted_thinking"]
    thinking: str | None = None
    signature: str | None = None
    data: str | None = None


class _Item(BaseModel):
    type: Literal["reasoning"]
    id: str
    summary: list[dict[str, str]] | None = []
    encrypted_content: str | None = None


class _Signatures(BaseModel):
    thought_signature: str | None = None
    thought_signatures: list[str] | None = None


class _Google(BaseModel):
    google: _Signatures | None = None


class _CallFields(BaseModel):
    # Gemini's signature, as litellm and as Google's own OpenAI-compatible endpoint carry it.
    provider_specific_fields: _Signatures | None = None
    extra_content: _Google | None = None


class _Fields(_CallFields):
    # DeepSeek; Ollama and vLLM; OpenRouter.
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[dict[str, str | int | None]] | None = None
    # Anthropic.
    thinking_blocks: list[_Thinking] | None = None
    layout: list[tuple[str, int]] | None = None
    # OpenAI.
    reasoning_items: list[_Item] | None = None
    phase: str | None = None
    # By the call's id.
    calls: dict[str, _CallFields] | None = None


FIELDS = frozenset(_Fields.model_fields) - {"calls"}


class Reasoning:
    def __init__(self) -> None:
        self._fields: dict[str, Any] = {}

    def add(self, delta: dict[str, Any]) -> None:
        for name in FIELDS.intersection(delta):
            match name, delta[name]:
                case "reasoning_content" | "reasoning", str(text):
                    self._fields.setdefault(name, []).append(text)
                case "thinking_blocks" | "reasoning_details" | "reasoning_items", list(pieces):
                    for piece in pieces:
                        _extend(self._fields.setdefault(name, []), piece)
                case "provider_specific_fields", dict(fields) if "thought_signatures" not in fields:
                    pass
                case _, value if value:
                    self._fields[name] = value

    def add_call(self, call_id: str, piece: dict[str, Any]) -> None:
        for name in _CallFields.model_fields:
            if piece.get(name):
                self._fields.setdefault("calls", {}).setdefault(call_id, {})[name] = piece[name]

    def whole(self) -> dict[str, Any]:
        fields = dict(self._fields)
        # Beside a signed form, the plain text is only a copy for display.
        signed = fields.keys() & {"thinking_blocks", "reasoning_details", "reasoning_items"}
        for name in ("reasoning_content", "reasoning"):
            if (pieces := fields.pop(name, None)) and not signed:
                fields[name] = "".join(pieces)
        return checked(fields)


def checked(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Only the known fields, in their known shapes: they may have come back from a client."""
    try:
        return _Fields.model_validate(fields).model_dump(mode="json", exclude_none=True)
    except ValidationError:
        return {}


def _extend(blocks: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """A block's text comes in pieces, and its signature closes it."""
    name = {"thinking": "thinking", "reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
    last = blocks[-1] if blocks else {}
    if name is None or last.get("signature") or any(last.get(key) != piece.get(key) for key in ("type", "index")):
        blocks.append({name: "", **{k: v for k, v in piece.items() if v is not None}} if name else piece)
        return
    text = piece.get(name) or ""
    # litellm may give the whole text again with the signature.
    whole = text if piece.get("signature") and text == last[name] else last[name] + text
    last.update({key: value for key, value in piece.items() if value}, **{name: whole})
