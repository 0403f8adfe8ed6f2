"""A scripted OpenAI-compatible model on a loopback socket.

    async with ModelServer() as model:
        model.script("Revenue was $412.5M [S1].")
        settings = Settings(model={"name": "openai/scripted", "api_base": model.url})
        ...
        model.requests[0]["messages"]   # each request's decoded body; model.headers has its headers
        await model.hung_up.wait()      # set once a client leaves in the middle of a reply

Replies are used in order, and the last one repeats. Each is a string, a `Reply`, or a function (plain or async) from
the request's body to either:

    Reply(["Revenue ", "rose."], pace=0.02)         these very chunks, each after a pause
    Reply(["Revenue ", gate, "rose."])              waits at the asyncio.Event until the test sets it
    Reply(calls=[Call("search", {"query": "x"})])   tool calls, their arguments sent in pieces
    Reply(status=429)                               an HTTP error
    Reply("Revenue was 41", end="stall")            or "early", "drop", "garbage", "error", "length"
    lambda body: Reply(calls=[Call(tool_named(body, "revenue"), {"ticker": "AAPL"})])

`prompt_text(body)` is all that the model was told, and `pointer_to(body, "412.5")` is the pointer, such as "[S2]", of
the first excerpt that holds those characters.
"""

import asyncio
import inspect
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from aiohttp import web


@dataclass(frozen=True)
class Call:
    name: str
    # A string is sent as it is, so it can be malformed.
    arguments: Mapping[str, Any] | str = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    # A string is sent word by word. In a list, a string is one chunk, a dict is a raw delta, bytes are written to the
    # stream as they are, and an Event is waited for.
    text: str | Sequence[str | dict[str, Any] | bytes | asyncio.Event] = ""
    calls: Sequence[Call] = ()
    pace: float = 0
    # "stop", "length" and "content_filter" are finish reasons. "early" ends the response cleanly without one, "drop"
    # cuts the connection, "stall" says nothing more, "garbage" sends what is not JSON, and "error" an error event.
    end: Literal["stop", "length", "content_filter", "early", "drop", "stall", "garbage", "error"] = "stop"
    # Input and output tokens, sent after the finish reason in a chunk without choices.
    usage: tuple[int, int] | None = (100, 20)
    status: int = 200
    error: str = "scripted failure"
    headers: Mapping[str, str] = field(default_factory=dict)


class ModelServer:
    def __init__(self, *replies):
        self.requests = []
        self.headers = []
        self.hung_up = asyncio.Event()
        self.url = ""
        # The loaded models, if it is to list them as Ollama does.
        self.ollama = None
        self._replying = set()
        self.script(*replies or ["Hello."])

    def script(self, *replies):
        self._replies = list(replies)

    @property
    def active(self):
        """How many replies are under way."""
        return len(self._replying)

    async def __aenter__(self):
        app = web.Application(client_max_size=2**28)
        app.router.add_post("/{base:.*}chat/completions", self._complete)
        app.router.add_get("/api/ps", self._loaded)
        self._runner = web.AppRunner(app, handler_cancellation=True, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        for task in self._replying:
            task.cancel()
        await self._runner.cleanup()

    async def _loaded(self, _):
        return web.json_response({"models": self.ollama}, status=404 if self.ollama is None else 200)

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        self.headers.append(request.headers)
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        self._replying.add(task := asyncio.current_task())
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        try:
            if callable(reply):
                reply = reply(body)
            if inspect.isawaitable(reply):
                reply = await reply
            if isinstance(reply, str):
                reply = Reply(reply)
            if reply.status != 200:
                return web.json_response(_error(reply), status=reply.status, headers=reply.headers)
            await response.prepare(request)
            await self._send(reply, response)
            if reply.end == "drop":
                request.transport.close()
        except ConnectionError:
            self.hung_up.set()
        except asyncio.CancelledError:
            self.hung_up.set()
            raise
        finally:
            self._replying.discard(task)
        return response

    async def _send(self, reply, response):
        await response.write(_chunk({"role": "assistant", "content": ""}))
        pieces = re.findall(r"\s*\S+|\s+", reply.text) if isinstance(reply.text, str) else reply.text
        for piece in [*pieces, *_call_deltas(reply.calls, len(self.requests))]:
            if reply.pace:
                await asyncio.sleep(reply.pace)
            match piece:
                case asyncio.Event():
                    await piece.wait()
                case bytes():
                    await response.write(piece)
                case str():
                    await response.write(_chunk({"content": piece}))
                case _:
                    await response.write(_chunk(piece))
        match reply.end:
            case "stall":
                await asyncio.Event().wait()
            case "garbage":
                await response.write(b"data: {<html>\xff not JSON\n\n")
            case "error":
                await response.write(_event(_error(reply)))
            case "stop" | "length" | "content_filter":
                ending = _chunk({}, "tool_calls" if reply.calls and reply.end == "stop" else reply.end)
                if reply.usage:
                    read, written = reply.usage
                    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
                    ending += _event({**_ENVELOPE, "choices": [], "usage": usage})
                await response.write(ending + b"data: [DONE]\n\n")


def prompt_text(body):
    return "\n\n".join(message.get("content") or "" for message in body["messages"])


def pointer_to(body, needle):
    excerpts = re.findall(r"^<source (\[S\d+\])(.*?)^</source>", prompt_text(body), re.MULTILINE | re.DOTALL)
    return next(pointer for pointer, text in excerpts if needle in text)


def tool_named(body, part):
    """The name of the first tool on offer that has `part` in its name."""
    return next(name for tool in body["tools"] if part in (name := tool["function"]["name"]))


_ENVELOPE = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}


def _event(value):
    return b"data: " + json.dumps(value, ensure_ascii=False).encode() + b"\n\n"


def _chunk(delta, finish_reason=None):
    return _event({**_ENVELOPE, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})


def _error(reply):
    return {"error": {"message": reply.error, "type": "scripted", "code": None}}


def _call_deltas(calls, request_number):
    for index, call in enumerate(calls):
        opening = {"id": f"call_{request_number}_{index}", "type": "function"}
        yield {"tool_calls": [{"index": index, **opening, "function": {"name": call.name, "arguments": ""}}]}
        arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
        for start in range(0, len(arguments), 7):
            yield {"tool_calls": [{"index": index, "function": {"arguments": arguments[start : start + 7]}}]}
