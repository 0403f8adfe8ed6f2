"""Hosted models on a loopback socket, which refuse what their providers are documented or reported to refuse.

    async with Hosted("anthropic") as hosted:
        hosted.script(Reply("Looking.", calls=[Call("search", {"query": "x"})]), "It rose.")
        settings = Settings(model=hosted.settings(direct=False))

Each thinks before it speaks, and wants its turns back as it gave them. Beside its own protocol, each speaks chat
completions as its compatible endpoint does; for Claude, that is a LiteLLM proxy's. `requests` has the bodies that were
accepted, and `refusals` the messages for the others.
"""

import base64
import hashlib
import json
import re
from dataclasses import replace

from aiohttp import web

from tests.support import hosted_streams as streams
from tests.support.hosted_streams import Turn
from tests.support.model_server import Reply

MODELS = {
    "anthropic": "claude-sonnet-5-5",
    "openai": "gpt-5.6",
    "gemini": "gemini-3.8-flash",
    "deepseek": "deepseek-v4-pro",
    "openrouter": "google/gemini-3.8-flash",
}
KEY = "sk-hosted-4711"
THOUGHT = "The figure may be 999, so I had better look."
SKIP_SIGNATURE = base64.b64encode(b"skip_thought_signature_validator").decode()
NO_SIGNATURE = "Function call is missing a thought_signature in functionCall parts: function call `default_api:search`."


class Refusal(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Refusal(message)


def unmarked(value):
    """Without cache marks, which are no part of a prompt."""
    if isinstance(value, dict):
        return {name: unmarked(inner) for name, inner in value.items() if name != "cache_control"}
    return [unmarked(each) for each in value] if isinstance(value, list) else value


def sign(*context):
    return base64.b64encode(hashlib.sha256(json.dumps(unmarked([*context])).encode()).digest()).decode()


def prompt_of(body):
    """A request in the order in which a provider caches it."""
    head = [body.get(name) for name in ("tools", "system", "system_instruction", "instructions")]
    turns = body.get("messages") or body.get("contents") or body["input"]
    return "".join(json.dumps(unmarked(part), ensure_ascii=False) for part in (head, *turns))


class Hosted:
    def __init__(self, vendor):
        self.vendor = vendor
        self.requests, self.refusals, self.paths = [], [], []
        self.interleaved = False
        self.has_responses = True
        self._given = {}
        self.script("Hello.")

    def script(self, *replies):
        self._replies = list(replies)

    def settings(self, *, direct, **more):
        base = self.url if self.vendor == "anthropic" and not direct else f"{self.url}/v1"
        name = f"{'openai' if direct else self.vendor}/{MODELS[self.vendor]}"
        return {"name": name, "api_base": base, "api_key": KEY, "direct": direct, "retries": 0, **more}

    async def __aenter__(self):
        app = web.Application(client_max_size=2**28)
        app.router.add_post("/v1/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _answer(self, request):
        body, path = await request.json(), request.match_info["path"]
        routes = {
            "messages": (self._anthropic, "x-api-key"),
            f"models/{MODELS['gemini']}:streamGenerateContent": (self._gemini, "x-goog-api-key"),
            "chat/completions": (self._chat, "Authorization"),
        } | ({"responses": (self._responses, "Authorization")} if self.has_responses else {})
        if path not in routes:
            raise web.HTTPNotFound
        protocol, header = routes[path]
        if request.headers.get(header, "").removeprefix("Bearer ") != KEY:
            raise web.HTTPUnauthorized
        try:
            events = protocol(body)
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            error = {"type": "invalid_request_error", "message": str(refusal), "code": 400}
            return web.json_response({"type": "error", "error": error}, status=400)
        self.requests.append(body)
        self.paths.append(path)
        return web.Response(body=b"".join(map(streams.sse, events)), content_type="text/event-stream")

    def _turn(self, body, signature):
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        reply = reply(body) if callable(reply) else reply
        reply = Reply(reply) if isinstance(reply, str) else reply
        calls = [(f"call_{len(self.requests)}_{n}", each.name, each.arguments) for n, each in enumerate(reply.calls)]
        end = None if reply.end == "stop" else reply.end
        turn = Turn(re.findall(r"\s*\S+", reply.text), calls, THOUGHT, signature, end, self.interleaved)
        self._given |= {call_id: turn for call_id, *_ in calls}
        return turn

    def _as_given(self, call_ids, text, answered, signature_message):
        """The turn that made these calls."""
        require(call_ids == answered, "Each tool call must have its result in the messages right after it.")
        turn = self._given.get(call_ids[0])
        require(turn and [call[0] for call in turn.calls] == call_ids, signature_message)
        require((text or "") == "".join(turn.text), signature_message)
        return turn

    def _anthropic(self, body):
        chat = body["messages"]
        self._claude(body)
        require(body.get("max_tokens"), "max_tokens: Field required")
        for number, message in enumerate(chat):
            blocks = unmarked(message["content"])
            require(all(each.get("text", "x").strip() for each in blocks), "text content blocks must be non-empty")
            if ids := [each["id"] for each in blocks if each["type"] == "tool_use"]:
                changed = "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
                answered = [each.get("tool_use_id") for each in chat[number + 1]["content"]]
                turn = self._as_given(ids, "".join(each.get("text", "") for each in blocks), answered, changed)
                require(blocks == streams.anthropic_blocks(turn), changed)
                self._bound(turn, body, chat[:number])
        return streams.anthropic(self._turn(body, sign(body.get("system"), body.get("tools"), chat)))

    def _claude(self, body):
        require("temperature" not in body, "`temperature` is deprecated for this model.")
        require(
            json.dumps(body).count('"cache_control"') <= 4, "A maximum of 4 blocks with cache_control may be given."
        )
        for number, tool in enumerate(body.get("tools", ())):
            schema = tool.get("input_schema") or tool["function"]["parameters"]
            require("faulty" not in json.dumps(schema), f"tools.{number}.custom.input_schema: JSON schema is invalid.")

    def _bound(self, turn, body, before):
        message = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
        require(turn.signature == sign(body.get("system"), body.get("tools"), before), message)

    def _gemini(self, body):
        chat = body["contents"]
        for number, tool in enumerate(body.get("tools", [{}])[0].get("function_declarations", ())):
            place = f"GenerateContentRequest.tools[0].function_declarations[{number}].parameters"
            require("faulty" not in json.dumps(tool), f"* {place}.properties: missing field.")
        for number, content in enumerate(chat):
            parts = [part for part in content["parts"] if not part.get("thought")]
            if calls := [part for part in parts if "function_call" in part]:
                answered = [part["function_response"]["id"] for part in chat[number + 1]["parts"]]
                if calls[0].get("thoughtSignature") != SKIP_SIGNATURE:
                    ids, text = [part["function_call"]["id"] for part in calls], parts[0].get("text")
                    turn = self._as_given(ids, text, answered, NO_SIGNATURE)
                    require(calls[0].get("thoughtSignature") == turn.signature, "Corrupted thought signature.")
        return streams.gemini(self._turn(body, sign(chat)))

    def _responses(self, body):
        known = {"model", "input", "instructions", "tools", "tool_choice", "stream", "store", "include", "reasoning"}
        for name in body.keys() - known - {"max_output_tokens", "text"}:
            raise Refusal(f"Unsupported parameter: '{name}' is not supported with this model.")
        self._functions(body.get("tools", ()))
        items = body["input"]
        for number, item in enumerate(items):
            if item.get("type") == "function_call" and items[number - 1].get("type") != "function_call":
                lost = f"Item '{item['call_id']}' was provided without its required 'reasoning' item."
                require(turn := self._given.get(item["call_id"]), lost)
                reasoning, *rest = streams.response_items(turn)
                require(items[number - 1 - bool(turn.text)] == reasoning, lost)
                following = [each.get("call_id") for each in items[number : number + 2 * len(turn.calls)]]
                require(following == [each["call_id"] for each in rest if "call_id" in each] * 2, "No tool output.")
        return streams.responses(self._turn(body, sign(items)))

    def _functions(self, functions):
        too_long = f"Invalid 'tools': array too long. Expected an array with maximum length 128, got {len(functions)}."
        require(len(functions) <= 128, too_long)
        for each in functions:
            require("faulty" not in json.dumps(each), f"Invalid schema for function '{each['name']}': missing items.")

    def _chat(self, body):
        chat, functions = body["messages"], [tool["function"] for tool in body.get("tools", ())]
        if self.vendor == "anthropic":
            self._claude(body)
        else:
            require("cache_control" not in json.dumps(body), "Unknown parameter: 'cache_control'.")
            self._functions(functions)
        if self.vendor == "openai":
            require("temperature" not in body, "Unsupported value: 'temperature' does not support 0 with this model.")
            moved = "are not supported for gpt-5.6 in /v1/chat/completions. Please use /v1/responses instead."
            require(not functions, f"Function tools with reasoning_effort {moved}")
        lost = "The `reasoning_content` in the thinking mode must be passed back to the API."
        for number, message in enumerate(chat):
            if self.vendor == "deepseek" and functions and message["role"] == "assistant":
                require(message.get("reasoning_content"), lost)
            if calls := message.get("tool_calls"):
                answered = [each.get("tool_call_id") for each in chat[number + 1 : number + 1 + len(calls)]]
                turn = self._as_given([call["id"] for call in calls], message.get("content"), answered, NO_SIGNATURE)
                _, whole, call_fields = self._dialect(turn)
                require(all(message.get(name) == value for name, value in whole.items()), f"Invalid {[*whole]}.")
                require(all(calls[0].get(name) == value for name, value in call_fields.items()), NO_SIGNATURE)
                if self.vendor == "anthropic":
                    self._bound(turn, body, chat[:number])
        turn = self._turn(body, sign(None, body.get("tools"), chat))
        deltas, _, call_fields = self._dialect(turn)
        return streams.chat(replace(turn, deltas=deltas, call_fields=call_fields))

    def _dialect(self, turn):
        """The deltas that carry a turn's reasoning, the fields of a message that return it, and those of its call."""
        halves, signed = streams.halves(turn.thought), {"signature": turn.signature}
        match self.vendor:
            case "deepseek":
                return [{"reasoning_content": half} for half in halves], {"reasoning_content": turn.thought}, {}
            case "gemini":
                return [], {}, {"extra_content": {"google": {"thought_signature": turn.signature}}}
            case "anthropic":
                block = {"type": "thinking", "thinking": "", "signature": ""}
                deltas = [
                    {"reasoning_content": each, "thinking_blocks": [block | {"thinking": each}]} for each in halves
                ]
                whole = {"thinking_blocks": [block | {"thinking": turn.thought} | signed]}
                return [*deltas, {"thinking_blocks": [block | signed]}], whole, {}
            case "openrouter":
                text = {"type": "reasoning.text", "format": "google-gemini-v1", "index": 0}
                hidden = {"type": "reasoning.encrypted", "data": turn.signature, "index": 1}
                deltas = [{"reasoning": half, "reasoning_details": [text | {"text": half}]} for half in halves]
                whole = {"reasoning_details": [text | {"text": turn.thought}, hidden]}
                return [*deltas, {"reasoning_details": [hidden]}], whole, {}
        return [], {}, {}
