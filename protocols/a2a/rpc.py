"""JSON-RPC over HTTP and SSE. The SDK's own layer logs requests and echoes them in errors, credentials included.

No method has the same name in A2A 0.3 and 1.0, so the name says which is spoken. The A2A-Version header could not:
Kagenti ADK's proxy speaks 1.0, but passes on whatever header its own caller sent.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from itertools import count
from typing import Any, Protocol

import orjson
import structlog
from a2a import types
from a2a.utils.errors import ServerError
from pydantic import BaseModel, ValidationError

from gateway.bulk import PIECE_BYTES, dump_json, load_json
from gateway.domain.errors import Refused, StorageUnavailable
from gateway.threads import compute
from protocols.a2a import v03
from protocols.a2a.dialects import Dialect
from protocols.a2a.encoding import is_long
from protocols.a2a.extensions import one_citation_each
from protocols.a2a.handler import Handler, Stream
from protocols.a2a.request import invalid
from protocols.a2a.run import BROKE
from protocols.a2a.stream import Update
from protocols.a2a.v1 import wire as v1

RequestId = str | int | None
KEEP_ALIVE = b": keep-alive\n\n"
VERSION_NOT_SUPPORTED = -32009

_PART_TYPES = {"text": "TextPart", "file": "FilePart", "data": "DataPart"}

log = structlog.get_logger()


class Wire(Protocol):
    """One version of the protocol."""

    # Each method's parameters, and what serves it: with the result's JSON, or a stream.
    METHODS: dict[str, tuple[type[BaseModel], Callable[[Handler, Any], Awaitable[object] | Stream]]]

    def opening(self, task: types.Task) -> object: ...
    def working(self, ids: dict[str, str], message_id: str, update: Update) -> object: ...
    def whole(self, ids: dict[str, str], artifact: types.Artifact) -> object: ...
    def ending(self, ids: dict[str, str], status: types.TaskStatus) -> object: ...
    def error(self, fields: dict[str, Any]) -> dict[str, Any]: ...


WIRES: dict[str, Wire] = {"0.3": v03, "1.0": v1}


def version_named(header: str) -> str:
    """Without its patch number."""
    return re.sub(r"^(\d+\.\d+)\.\d+$", r"\1", header.strip()) or "0.3"


async def decode(chunks: list[bytes], media_type: str) -> dict[str, Any]:
    """JSON is read whatever its type is said to be, as curl sends it."""

    def load() -> Any:
        return load_json(b"".join(chunks))

    try:
        request = await asyncio.to_thread(load) if sum(map(len, chunks)) > PIECE_BYTES else load()
    except orjson.JSONDecodeError as error:
        kind = types.JSONParseError if "json" in media_type.lower() else types.ContentTypeNotSupportedError
        raise ServerError(kind(message=f"The body is not JSON, at character {error.pos}.")) from None
    if not isinstance(request, dict):
        raise _malformed("The body must be one JSON-RPC request object.")
    if type(request.get("id")) not in (str, int, type(None)):
        raise _malformed("id: must be a string or a whole number")
    return request


def wire_of(request: dict[str, Any], version: str) -> Wire:
    method = request.get("method")
    by_method = (wire for wire in WIRES.values() if isinstance(method, str) and method in wire.METHODS)
    return next(by_method, WIRES.get(version, v1))


def dispatch(request: dict[str, Any], version: str, handler: Handler) -> Awaitable[object] | Stream:
    if request.get("jsonrpc") != "2.0":
        raise _malformed('jsonrpc: must be "2.0"')
    if not isinstance(method := request.get("method"), str):
        raise _malformed("method: must be a string")
    if version not in WIRES:
        served = f"A2A-Version: must be {' or '.join(WIRES)}"
        raise ServerError(types.JSONRPCError(code=VERSION_NOT_SUPPORTED, message=served))
    methods = wire_of(request, version).METHODS
    if method not in methods:
        raise ServerError(types.MethodNotFoundError(message=f"method: A2A {version} has {', '.join(methods)}"))
    shape, serve = methods[method]
    given = request.get("params")
    try:
        params = shape.model_validate({} if given is None else given)
    except ValidationError as error:
        raise invalid(_problem(error, request if methods is v03.METHODS else None)) from None
    return serve(handler, params)


def result_body(request_id: RequestId, result: object, dump: Callable[[object], bytes] = orjson.dumps) -> bytes:
    return dump({"jsonrpc": "2.0", "id": request_id, "result": result})


def error_body(request_id: RequestId, error: Exception, wire: Wire) -> bytes:
    reply: BaseModel
    match error:
        case ServerError(error=BaseModel() as reply):
            pass
        case Refused():
            reply = types.InvalidRequestError(message=str(error))
        case StorageUnavailable():
            reply = types.InternalError(message=str(error))
        case _:
            log.error("request failed", exc_info=error)
            reply = types.InternalError(message=BROKE)
    return orjson.dumps({"jsonrpc": "2.0", "id": request_id, "error": wire.error(reply.model_dump(exclude_none=True))})


def event(body: bytes) -> bytes:
    # JSON allows these line separators in a string, but Python's clients end a line of SSE at them.
    if not body.isascii():
        for separator in "\x85\u2028\u2029":
            body = body.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return b"data: %b\n\n" % body


async def begun(stream: Stream) -> Stream:
    """The same stream, once it has its first item. Raises what would have kept it from starting."""
    first = await anext(stream)

    async def whole() -> Stream:
        async with aclosing(stream):
            yield first
            async for item in stream:
                yield item

    return whole()


async def events(request_id: RequestId, stream: Stream, wire: Wire, platform: Dialect | None) -> AsyncIterator[bytes]:
    """A stream as SSE. Its last event is a final status or an error.

    A platform's chat shows the text of the updates, and would show the artifact as a second copy beside it. Other
    callers, such as Google ADK, take that text for thought and the artifact for the answer.
    """

    ids: dict[str, str] = {}
    numbers = count(1)

    def results(item: list[Update] | types.Task | types.Artifact | types.TaskStatus) -> list[object]:
        if isinstance(item, list):
            if platform and platform.draws_one_part:
                item = [each for update in item for each in one_citation_each(update, platform)]
            return [wire.working(ids, f"{ids['taskId']}-{next(numbers)}", each) for each in item if each]
        if isinstance(item, types.Task):
            ids.update(taskId=item.id, contextId=item.context_id)
            return [wire.opening(item)]
        if isinstance(item, types.TaskStatus):
            return [wire.ending(ids, item)]
        return [] if platform else [wire.whole(ids, item)]

    def framed(item: Any, dump: Callable[[object], bytes]) -> bytes:
        # One write for all that are ready, since a write costs more than an event.
        return b"".join(event(result_body(request_id, each, dump)) for each in results(item))

    try:
        async with aclosing(stream):
            async for item in stream:
                if written := await compute(framed, item, dump_json) if is_long(item) else framed(item, orjson.dumps):
                    yield written
                elif isinstance(item, list):
                    yield KEEP_ALIVE
    except Exception as error:
        yield event(error_body(request_id, error, wire))


def _malformed(problem: str) -> ServerError:
    return ServerError(types.InvalidRequestError(message=problem))


def _problem(error: ValidationError, in_0_3: dict[str, Any] | None) -> str:
    """The first field at fault and its rule, without its value. Of a 0.3 part, only its own kind's rules are told."""
    for problem in error.errors(include_input=False):
        path = problem["loc"]
        if in_0_3 and path[:2] == ("message", "parts") and len(path) > 3:
            part = in_0_3["params"]["message"]["parts"][path[2]]
            kind = part.get("kind") if isinstance(part, dict) else None
            if not isinstance(kind, str) or kind not in _PART_TYPES:
                return f'params.message.parts.{path[2]}.kind: must be "text", "file" or "data"'
            if path[3] != _PART_TYPES[kind]:
                continue
        # Pydantic puts the names of a union's classes in the path.
        fields = [str(step) for step in path if not str(step)[:1].isupper()]
        return f"{'.'.join(['params', *fields])}: {problem['msg'].removeprefix('Value error, ')}"
    return "params: not valid"
