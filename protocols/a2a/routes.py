"""The A2A door: the agent card and the JSON-RPC endpoint."""

import asyncio
import hashlib
from collections.abc import AsyncGenerator, Callable
from typing import Any

import orjson
from a2a.extensions.common import HTTP_EXTENSION_HEADER, get_requested_extensions
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, PREV_AGENT_CARD_WELL_KNOWN_PATH
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from gateway.bulk import dump_json, is_large
from gateway.domain.admission import Admit
from gateway.domain.question import Caller
from gateway.settings import MEGABYTE, Settings
from gateway.sources.fetch import Fetcher
from gateway.storage.conversations import Conversations
from gateway.storage.database import Database
from gateway.storage.evidence import DAY, EvidenceStore
from gateway.storage.tasks import Tasks
from gateway.threads import compute_if
from protocols.a2a import rpc
from protocols.a2a.card import RPC_PATH, Card
from protocols.a2a.context import Contexts
from protocols.a2a.dialects import Dialect, dialect_of
from protocols.a2a.executor import Executor
from protocols.a2a.handler import Handler
from protocols.a2a.identity import CALLER_PREFIX, Verifier, issuing_dialect
from protocols.a2a.platform import Platform
from protocols.a2a.request import Call
from protocols.a2a.run import Stores
from protocols.a2a.services import Services
from protocols.a2a.tasks import TaskStore

JSON = "application/json"
SSE = "text/event-stream"
VERSION = "A2A-Version"
# In 0.3 and in 1.0.
EXTENSION_HEADERS = (HTTP_EXTENSION_HEADER, "A2A-Extensions")
CARD_SECONDS = 60
UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}


class A2ADoor:
    def __init__(
        self,
        settings: Settings,
        admit: Admit,
        count_task: Callable[[str], None],
        database: Database,
        evidence: EvidenceStore,
        fetcher: Fetcher,
    ) -> None:
        keep_seconds = settings.storage.conversation_days * DAY
        most_bytes = int(settings.limits.body_megabytes * MEGABYTE)
        url = settings.agentstack.platform_url
        self._platform = platform = Platform(url, settings.fetch.timeout_seconds) if url else None
        self._verifier = Verifier(platform) if platform else None
        self._store = TaskStore(Tasks(database, keep_seconds), count_task)
        conversations = Conversations(database, keep_seconds, most_bytes)
        contexts = Contexts(conversations, Services(settings.agentstack, platform, fetcher), platform, most_bytes)
        self._executor = Executor(admit, Stores(contexts, evidence, self._store))
        self._card = Card(settings)
        self._blocking_by_default = settings.a2a.blocking_by_default
        self.routes = [
            Route(AGENT_CARD_WELL_KNOWN_PATH, self._serve_card),
            Route(PREV_AGENT_CARD_WELL_KNOWN_PATH, self._serve_card),
            Route(RPC_PATH, self._serve_rpc, methods=["POST"]),
            # Some clients take the card's address for a folder, and follow no redirect.
            Route(f"{RPC_PATH}/", self._serve_rpc, methods=["POST"]),
        ]

    async def start(self) -> None:
        if self._platform:
            await self._platform.start()

    def drain(self, deadline_seconds: float) -> None:
        """Sees to it that every open stream has had its last event soon after the deadline."""
        asyncio.get_running_loop().call_later(deadline_seconds, self._executor.stop)

    async def aclose(self, deadline_seconds: float) -> None:
        """Lets running tasks finish until the deadline, then ends the rest as failed."""
        await self._executor.aclose(deadline_seconds)
        if self._platform:
            await self._platform.aclose()

    async def identify(self, token: str, base_url: str) -> Caller | None:
        """The platform's user, if the token is the platform's JWT for this gateway."""
        return await self._verifier.identify(token, base_url) if self._verifier else None

    async def _serve_card(self, request: Request) -> Response:
        card = orjson.dumps(self._card.at(request.state.base_url))
        headers = {"Cache-Control": f"max-age={CARD_SECONDS}", "ETag": f'"{hashlib.sha256(card).hexdigest()[:32]}"'}
        if headers["ETag"] in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(card, headers=headers, media_type=JSON)

    async def _serve_rpc(self, request: Request) -> Response:
        call = _call(request)
        handler = Handler(self._executor, self._store, call, blocking_by_default=self._blocking_by_default)
        headers = dict(UNBUFFERED)
        for name in EXTENSION_HEADERS:
            if asked := get_requested_extensions(request.headers.getlist(name)) & self._card.extension_uris:
                headers[name] = ", ".join(sorted(asked))
        version = rpc.version_named(request.headers.get(VERSION) or request.query_params.get(VERSION, ""))
        said_type = request.headers.get("content-type", JSON) if version == "1.0" else JSON
        request_id, wire, platform = None, rpc.wire_of({}, version), _platform_of(call, {})
        try:
            # Not `request.body()`, which would hold on to the bytes for as long as the answer streams.
            decoded = await rpc.decode([chunk async for chunk in request.stream()], said_type)
            request_id, wire, platform = decoded.get("id"), rpc.wire_of(decoded, version), _platform_of(call, decoded)
            reply = rpc.dispatch(decoded, version, handler)
            if isinstance(reply, AsyncGenerator):
                stream = await rpc.begun(reply) if _is_refused_in_json(version, platform) else reply
                events = rpc.events(request_id, stream, wire, platform)
                return StreamingResponse(events, headers=headers, media_type=SSE)
            result = await reply
            body = await compute_if(is_large(result), rpc.result_body, request_id, result, dump_json)
            return Response(body, headers=headers, media_type=JSON)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            body = rpc.error_body(request_id, error, wire)
        accepted = ",".join(request.headers.getlist("accept"))
        if SSE in accepted and JSON not in accepted and not _is_refused_in_json(version, platform):
            return Response(rpc.event(body), headers=headers, media_type=SSE)
        return Response(body, headers=headers, media_type=JSON)


def _is_refused_in_json(version: str, platform: Dialect | None) -> bool:
    """Whether a stream that cannot start gets a plain reply, as 1.0 clients expect.

    Older clients would hide its message, and so would Kagenti ADK's proxy, which has an early 1.0 client.
    """
    return version == "1.0" and platform is None


def _call(request: Request) -> Call:
    caller: Caller = request.state.caller
    # Any other credential is the gateway's own key, which the platform must not be sent.
    token = request.headers["authorization"].split()[-1] if caller.id.startswith(CALLER_PREFIX) else None
    return Call(caller, request.state.base_url, token)


def _platform_of(call: Call, request: dict[str, Any]) -> Dialect | None:
    """The platform that a request comes from. Its chat sends metadata even to an agent that checks no token."""
    if call.platform_token:
        return issuing_dialect(call.platform_token)
    match request:
        case {"params": {"message": {"metadata": dict(metadata)}}}:
            return dialect_of(metadata)
    return None
