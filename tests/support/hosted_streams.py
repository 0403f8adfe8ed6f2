"""One turn of a model, as the events that each hosted provider streams for it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

# Input and output tokens.
READ, WRITTEN = 100, 20


@dataclass(frozen=True)
class Turn:
    text: Sequence[str] = ()
    # Each is (id, name, arguments).
    calls: Sequence[tuple[str, str, dict]] = ()
    thought: str = ""
    signature: str = ""
    # The provider's own finish reason, if not its usual one.
    end: str | None = None
    # Claude may think again before each call.
    interleaved: bool = False
    # Fields of a chat completion's first deltas, and of its first call.
    deltas: Sequence[dict] = ()
    call_fields: dict = field(default_factory=dict)


def sse(event):
    if event == "[DONE]":
        return b"data: [DONE]\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\r\n\r\n".encode()


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def anthropic_blocks(turn):
    def thinking(suffix=""):
        return [{"type": "thinking", "thinking": turn.thought + suffix, "signature": turn.signature + suffix}]

    blocks = [*thinking(), {"type": "redacted_thinking", "data": turn.signature[::-1]}] if turn.thought else []
    blocks += [{"type": "text", "text": "".join(turn.text)}] if turn.text else []
    for call_id, name, arguments in turn.calls:
        blocks += thinking(call_id) if turn.interleaved else []
        blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
    return blocks


def anthropic(turn):
    usage = {"input_tokens": READ - 90, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "stop_reason": None}
    yield {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}}
    yield {"type": "ping"}
    for index, block in enumerate(anthropic_blocks(turn)):
        match block["type"]:
            case "thinking":
                empty = {"thinking": "", "signature": ""}
                pieces = [{"type": "thinking_delta", "thinking": half} for half in halves(block["thinking"])]
                pieces.append({"type": "signature_delta", "signature": block["signature"]})
            case "text":
                empty, pieces = {"text": ""}, [{"type": "text_delta", "text": text} for text in turn.text]
            case "tool_use":
                written = halves(json.dumps(block["input"])) if block["input"] else [""]
                empty, pieces = {"input": {}}, [{"type": "input_json_delta", "partial_json": each} for each in written]
            case _:
                empty, pieces = {}, []
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": piece} for piece in pieces)
        yield {"type": "content_block_stop", "index": index}
    if turn.end == "overloaded_error":
        yield {"type": "error", "error": {"type": turn.end, "message": "Overloaded"}}
        return
    end = {"stop_reason": turn.end or ("tool_use" if turn.calls else "end_turn"), "stop_sequence": None}
    yield {"type": "message_delta", "delta": end, "usage": {"output_tokens": WRITTEN}}
    yield {"type": "message_stop"}


def gemini(turn):
    def event(parts, **end):
        usage = {"promptTokenCount": READ, "candidatesTokenCount": WRITTEN - 5, "thoughtsTokenCount": 5}
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0, **end}
        usage["totalTokenCount"] = READ + WRITTEN
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "m", "responseId": "r1"}

    if turn.thought:
        yield event([{"text": turn.thought, "thought": True}])
    yield from (event([{"text": text}]) for text in turn.text)
    last = [{"functionCall": {"id": call_id, "name": name, "args": args}} for call_id, name, args in turn.calls]
    last = last or [{"text": ""}]
    if turn.signature:
        last[0]["thoughtSignature"] = turn.signature
    yield event(last, finishReason=turn.end or "STOP")


def response_items(turn):
    items = []
    if turn.thought:
        reasoning = {"type": "reasoning", "id": f"rs_{turn.signature[:8]}", "summary": []}
        items.append(reasoning | {"encrypted_content": turn.signature})
    if turn.text:
        content = [{"type": "output_text", "text": "".join(turn.text), "annotations": []}]
        phase = "commentary" if turn.calls else "final_answer"
        items.append({"type": "message", "id": "msg_1", "role": "assistant", "phase": phase, "content": content})
    for call_id, name, arguments in turn.calls:
        call = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name}
        items.append(call | {"arguments": json.dumps(arguments)})
    return items


def responses(turn):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "output": []}
    yield {"type": "response.created", "response": response | {"status": "in_progress"}}
    for index, item in enumerate(items := response_items(turn)):
        place = {"item_id": item["id"], "output_index": index}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
        yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
        for text in turn.text if item["type"] == "message" else ():
            yield {"type": "response.output_text.delta", **place, "content_index": 0, "delta": text, "logprobs": []}
        for half in halves(item["arguments"]) if item["type"] == "function_call" else ():
            yield {"type": "response.function_call_arguments.delta", **place, "delta": half}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    response |= {"output": items, "usage": {"input_tokens": READ, "output_tokens": WRITTEN, "total_tokens": 120}}
    if turn.end == "server_error":
        error = {"code": turn.end, "message": "Failed."}
        yield {"type": "response.failed", "response": response | {"status": "failed", "error": error}}
    elif turn.end:
        details = {"status": "incomplete", "incomplete_details": {"reason": turn.end}}
        yield {"type": "response.incomplete", "response": response | details}
    else:
        yield {"type": "response.completed", "response": response | {"status": "completed"}}


def chat(turn):
    envelope = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}

    def chunk(delta, end=None, **more):
        return envelope | {"choices": [{"index": 0, "delta": delta, "finish_reason": end, **more}]}

    yield chunk({"role": "assistant", "content": ""})
    yield from map(chunk, turn.deltas)
    yield from (chunk({"content": text}) for text in turn.text)
    for index, (call_id, name, arguments) in enumerate(turn.calls):
        call = {"index": index, "id": call_id, "type": "function", **({} if index else turn.call_fields)}
        yield chunk({"tool_calls": [call | {"function": {"name": name, "arguments": json.dumps(arguments)}}]})
    # OpenRouter gives the provider's reason after its own.
    end, _, native = (turn.end or ("tool_calls" if turn.calls else "stop")).partition("/")
    yield chunk({}, end, **({"native_finish_reason": native} if native else {}))
    usage = {"prompt_tokens": READ, "completion_tokens": WRITTEN, "total_tokens": READ + WRITTEN}
    yield envelope | {"choices": [], "usage": usage}
    yield "[DONE]"
