"""The two routes that Workspace calls."""

import asyncio
from functools import partial

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.domain.errors import Refused
from gateway.domain.events import Answerer
from gateway.domain.question import Question
from gateway.domain.report import Report
from gateway.settings import Settings
from gateway.storage.conversations import Conversations
from gateway.storage.database import Database
from gateway.storage.evidence import DAY, EvidenceStore
from protocols.openbb import sse
from protocols.openbb.chats import RECALLED_BYTES, Chats
from protocols.openbb.discovery import QUERY_PATH, agents
from protocols.openbb.request import Malformed, Query, parse
from protocols.openbb.stream import frames, refusal

# A larger request is parsed in a thread, so that other answers keep streaming.
LIGHT_BYTES = 200_000


def routes(settings: Settings, answer: Answerer, evidence: EvidenceStore, database: Database) -> list[Route]:
    chats = Chats(answer, Conversations(database, settings.storage.conversation_days * DAY, RECALLED_BYTES))

    async def discover(request: Request) -> Response:
        return JSONResponse(agents(settings))

    async def keep(question: Question, base_url: str, report: Report) -> str:
        record = evidence.begin(question, base_url)
        await record.save(report)
        return record.url

    async def ask(request: Request) -> Response:
        try:
            query = await _read(request)
        except (Malformed, Refused) as error:
            # Workspace shows the body of no response but a 200 stream.
            return Response(refusal(str(error)), headers=sse.HEADERS, media_type=sse.MEDIA_TYPE)
        except ClientDisconnect:
            return Response(status_code=400)
        keeper = partial(keep, query.question, request.state.base_url) if query.wants_evidence else None
        # Workspace's trace id is that of the chat.
        chat_id = request.headers.get("x-trace-id") if settings.mcp_servers else None
        events = chats.answer(query.question, chat_id) if chat_id else answer(query.question)
        return sse.EventStream(frames(query, events, keeper))

    return [Route("/agents.json", discover), Route(QUERY_PATH, ask, methods=["POST"])]


async def _read(request: Request) -> Query:
    # Not `request.body()`, which would hold on to the bytes for as long as the answer streams.
    chunks = [chunk async for chunk in request.stream()]

    def read() -> Query:
        return parse(b"".join(chunks), request.state.caller)

    return await asyncio.to_thread(read) if sum(map(len, chunks)) > LIGHT_BYTES else read()
