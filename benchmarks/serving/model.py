"""A model on loopback that streams the answer of whichever case it is asked, in any of four protocols."""

import asyncio
import re
import time
from enum import Enum

from aiohttp import web

from benchmarks.serving.workload import Case
from tests.support import hosted_streams

PROTOCOLS = {
    "completions": hosted_streams.chat,
    "messages": hosted_streams.anthropic,
    "responses": hosted_streams.responses,
    "streamGenerateContent": hosted_streams.gemini,
}
OPENAI = "gpt-5.6"
REFERRAL = "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses."


class Pace(Enum):
    AT_ONCE = "every token at once"
    STEADY = "50 tokens a second"
    FIRST_ALONE = "the first token, and after 0.1 s the rest"


class Model:
    def __init__(self) -> None:
        self.pace = Pace.AT_ONCE
        self._answers: dict[int, tuple[Case, list[bytes]]] = {}

    def expect(self, case: Case, protocol: str) -> None:
        """The events are written beforehand, so that the model takes little of the machine while it is timed."""
        events = [hosted_streams.sse(each) for each in PROTOCOLS[protocol](hosted_streams.Turn(case.tokens))]
        start = next(at for at, event in enumerate(events) if f'"{case.tokens[0]}"'.encode() in event) + 1
        end = start + len(case.tokens) - 2
        self._answers[case.number] = case, [b"".join(events[:start]), *events[start:end], b"".join(events[end:])]

    async def start(self) -> str:
        app = web.Application()
        app.router.add_post("/v1/{path:.*}", self._complete)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def aclose(self) -> None:
        await self._runner.cleanup()

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        prompt = await request.text()
        if request.path.endswith("completions") and OPENAI in prompt and '"tools"' in prompt:
            raise web.HTTPBadRequest(text=REFERRAL)
        if doubts := re.search(r"# (?:Figures|Claims) asked.*", prompt):
            return _declined(request, re.findall(r"(?:\\n|, )([FC]\d+)", doubts[0]))
        asked, writes = self._answers.pop(int(re.search(r"trade\? \(case (\d+)\)", prompt)[1]))
        if not all(str(record["volume"]) in prompt for record in asked.records[::50]):
            raise web.HTTPBadRequest(text="The prompt lacks part of the table.")
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        began = time.perf_counter()
        for number, data in enumerate(writes):
            if self.pace is Pace.STEADY and number:
                await asyncio.sleep(began + number / 50 - time.perf_counter())
            elif self.pace is Pace.FIRST_ALONE and number == 1:
                await asyncio.sleep(0.1)
            await response.write(data)
        await response.write_eof()
        return response


def _declined(request: web.Request, items: list[str]) -> web.Response:
    """A second look that settles nothing, at once."""
    protocol = next(write for name, write in PROTOCOLS.items() if request.path.endswith(name))
    events = protocol(hosted_streams.Turn([f"{name}: none\n" for name in items]))
    return web.Response(body=b"".join(map(hosted_streams.sse, events)), content_type="text/event-stream")
