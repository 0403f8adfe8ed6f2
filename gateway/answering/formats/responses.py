"""OpenAI's Responses protocol, which its newer models require for tools, to and from chat completions."""

from collections.abc import Iterator
from typing import Any

from gateway.answering.completion import Chunk, delta

_RENAMED = {"max_tokens": "max_output_tokens", "max_completion_tokens": "max_output_tokens"}


def responses_request(chat: dict[str, Any]) -> dict[str, Any]:
    # Unlike a chat completion, a response is stored by the provider unless the request says otherwise.
    request: dict[str, Any] = {"store": False, "include": ["reasoning.encrypted_content"]}
    for name, value in chat.items():
        match name:
            case "messages":
                request["input"] = [item for message in value for item in _items(message)]
            case "tools":
                # Here a schema is strict by default, which would make every optional argument a required one.
                request["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in value]
            case "reasoning_effort":
                request["reasoning"] = {"effort": value}
            case "verbosity":
                request.setdefault("text", {})["verbosity"] = value
            case _ if name != "stream_options":
                request[_RENAMED.get(name, name)] = value
    return request


def _items(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    yield from message.get("reasoning_items", ())
    if message.get("content"):
        yield {name: message[name] for name in ("role", "content", "phase") if name in message}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def responses_chunk(event: dict[str, Any]) -> Chunk:
    match event["type"]:
        case "response.output_text.delta" | "response.refusal.delta":
            return delta(content=event["delta"])
        case "response.output_item.done":
            return _item(event["output_index"], event["item"])
        case "response.completed":
            return _end("stop", event["response"])
        case "response.incomplete":
            filtered = (event["response"].get("incomplete_details") or {}).get("reason") == "content_filter"
            return _end("content_filter" if filtered else "length", event["response"])
        case "response.failed":
            return {"error": event["response"].get("error") or "failed"}
        case "error":
            return {"error": event}
    return {}


def _item(index: int, item: dict[str, Any]) -> Chunk:
    match item["type"]:
        case "reasoning":
            return delta(reasoning_items=[item])
        case "function_call":
            return delta(tool_calls=[{"index": index, "id": item["call_id"], "function": item}])
    return delta(phase=item.get("phase"))


def _end(reason: str, response: dict[str, Any]) -> Chunk:
    usage = response.get("usage") or {}
    counts = {"prompt_tokens": usage.get("input_tokens"), "completion_tokens": usage.get("output_tokens")}
    return delta(reason) | {"usage": counts}
