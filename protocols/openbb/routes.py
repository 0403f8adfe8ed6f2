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
from gateway.storage.evidence import EvidenceStore
from protocols.openbb import sse
from protocols.openbb.discovery import QUERY_PATH, agents
from protocols.openbb.request import Malformed, parse
from protocols.openbb.stream import frames, refusal

# A larger request is parsed in a thread, so that other answers keep streaming.
LIGHT_BYTES = 200_000


def routes(settings: Settings, answer: Answerer, evidence: EvidenceStore) -> list[Route]:
    async def discover(request: Request) -> Response:
        return JSONResponse(agents(settings))

    async def keep(question: Question, base_url: str, report: Report) -> str:
        record = evidence.begin(question, base_url)
        await record.save(report)
        return record.url

    async def ask(request: Request) -> Response:
        try:
            body = await request.body()
            caller = request.state.caller
            query = await asyncio.to_thread(parse, body, caller) if len(body) > LIGHT_BYTES else parse(body, caller)
        except (Malformed, Refused) as error:
            # Workspace shows the body of no response but a 200 stream.
            return Response(refusal(str(error)), headers=sse.HEADERS, media_type=sse.MEDIA_TYPE)
        except ClientDisconnect:
            return Response(status_code=400)
        keeper = partial(keep, query.question, request.state.base_url) if query.wants_evidence else None
        return sse.EventStream(frames(query, answer(query.question), keeper))

    return [Route("/agents.json", discover), Route(QUERY_PATH, ask, methods=["POST"])]
