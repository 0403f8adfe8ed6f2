"""An OpenAI-compatible model on loopback that streams the answer of whichever case it is asked."""

import asyncio
import re
import time
from enum import Enum

import orjson
from aiohttp import web

from benchmarks.serving.workload import Case


class Pace(Enum):
    AT_ONCE = "every token at once"
    STEADY = "50 tokens a second"
    FIRST_ALONE = "the first token, and after 0.1 s the rest"


class Model:
    def __init__(self) -> None:
        self.pace = Pace.AT_ONCE
        self.cases: dict[str, Case] = {}

    async def start(self) -> str:
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def aclose(self) -> None:
        await self._runner.cleanup()

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        prompt = await request.text()
        asked = self.cases.pop(re.search(r"How did QLMR trade\? \(case \d+\)", prompt)[0])
        if not all(str(record["volume"]) in prompt for record in asked.records[::50]):
            raise web.HTTPBadRequest(text="The prompt lacks part of the table.")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        began = time.perf_counter()
        for number, token in enumerate(asked.tokens):
            if self.pace is Pace.STEADY and number:
                await asyncio.sleep(began + number / 50 - time.perf_counter())
            elif self.pace is Pace.FIRST_ALONE and number == 1:
                await asyncio.sleep(0.1)
            await response.write(_chunk({"content": token}, None))
        await response.write_eof(_chunk({}, "stop") + b"data: [DONE]\n\n")
        return response


def _chunk(delta: dict, finish: str | None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    chunk = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    return b"data: " + orjson.dumps(chunk) + b"\n\n"
