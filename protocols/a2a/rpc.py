"""JSON-RPC over HTTP and SSE. The SDK's own layer logs requests and echoes them in errors, credentials included."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from itertools import count
from typing import Any

import orjson
import structlog
from a2a import types
from a2a.utils.errors import ServerError
from pydantic import BaseModel, ValidationError

from gateway.domain.errors import Refused, StorageUnavailable
from protocols.a2a.handler import Handler, Stream
from protocols.a2a.request import invalid
from protocols.a2a.run import BROKE
from protocols.a2a.stream import Update

RequestId = str | int | None

# Each method's parameters, and the handler's method that serves it.
METHODS: dict[str, tuple[type[BaseModel], str]] = {
    "message/send": (types.MessageSendParams, "on_message_send"),
    "message/stream": (types.MessageSendParams, "on_message_send_stream"),
    "tasks/get": (types.TaskQueryParams, "on_get_task"),
    "tasks/cancel": (types.TaskIdParams, "on_cancel_task"),
    "tasks/resubscribe": (types.TaskIdParams, "on_resubscribe_to_task"),
    "tasks/pushNotificationConfig/set": (types.TaskPushNotificationConfig, "on_set_task_push_notification_config"),
    "tasks/pushNotificationConfig/get": (types.TaskIdParams, "on_get_task_push_notification_config"),
    "tasks/pushNotificationConfig/list": (types.TaskIdParams, "on_list_task_push_notification_config"),
    "tasks/pushNotificationConfig/delete": (types.TaskIdParams, "on_delete_task_push_notification_config"),
}
EXTENDED_CARD = "agent/getAuthenticatedExtendedCard"
KEEP_ALIVE = b": keep-alive\n\n"

_PART_TYPES = {"text": "TextPart", "file": "FilePart", "data": "DataPart"}

log = structlog.get_logger()


def decode(body: bytes) -> dict[str, Any]:
    try:
        request = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise ServerError(types.JSONParseError(message=f"The body is not JSON, at character {error.pos}.")) from None
    if not isinstance(request, dict):
        raise _malformed("The body must be one JSON-RPC request object.")
    if type(request.get("id")) not in (str, int, type(None)):
        raise _malformed("id: must be a string or a whole number")
    return request


def dispatch(request: dict[str, Any], handler: Handler) -> Any:
    """What the handler's method returns: a coroutine, or a stream."""
    if request.get("jsonrpc") != "2.0":
        raise _malformed('jsonrpc: must be "2.0"')
    if not isinstance(method := request.get("method"), str):
        raise _malformed("method: must be a string")
    if method == EXTENDED_CARD:
        raise ServerError(types.AuthenticatedExtendedCardNotConfiguredError())
    if method not in METHODS:
        raise ServerError(types.MethodNotFoundError(message=f"method: A2A 0.3 is served, with {', '.join(METHODS)}"))
    shape, name = METHODS[method]
    try:
        params = shape.model_validate(request.get("params"))
    except ValidationError as error:
        raise invalid(_problem(error, request)) from None
    return getattr(handler, name)(params)


def result_body(request_id: RequestId, result: BaseModel) -> bytes:
    return _body(request_id, "result", orjson.Fragment(result.model_dump_json(exclude_none=True)))


def error_body(request_id: RequestId, error: Exception) -> bytes:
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
    return _body(request_id, "error", reply.model_dump(exclude_none=True))


def event(body: bytes) -> bytes:
    # JSON allows these line separators in a string, but Python's clients end a line of SSE at them.
    if not body.isascii():
        for separator in "\x85\u2028\u2029":
            body = body.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return b"data: %b\n\n" % body


async def events(request_id: RequestId, stream: Stream) -> AsyncIterator[bytes]:
    """A stream as SSE. Its last event is a final status or an error."""
    ids: dict[str, str] = {}
    numbers = count(1)
    try:
        async with aclosing(stream):
            async for item in stream:
                if isinstance(item, list):
                    # One write for all that are ready, since a write costs more than an event.
                    bodies = (_body(request_id, "result", _working(ids, next(numbers), each)) for each in item if each)
                    yield b"".join(map(event, bodies)) or KEEP_ALIVE
                elif isinstance(item, types.Task):
                    ids = {"taskId": item.id, "contextId": item.context_id}
                    yield event(result_body(request_id, item))
                else:
                    yield event(result_body(request_id, types.TaskStatusUpdateEvent(status=item, final=True, **ids)))
    except Exception as error:
        yield event(error_body(request_id, error))


def _working(ids: dict[str, str], number: int, update: Update) -> dict[str, Any]:
    content = {"parts": [{"kind": "text", "text": update}]} if isinstance(update, str) else {"metadata": update}
    message = {"kind": "message", "role": "agent", "messageId": f"{ids['taskId']}-{number}", "parts": [], **ids}
    status = {"state": "working", "message": message | content}
    return {"kind": "status-update", **ids, "status": status, "final": False}


def _body(request_id: RequestId, outcome: str, value: object) -> bytes:
    return orjson.dumps({"jsonrpc": "2.0", "id": request_id, outcome: value})


def _malformed(problem: str) -> ServerError:
    return ServerError(types.InvalidRequestError(message=problem))


def _problem(error: ValidationError, request: dict[str, Any]) -> str:
    """The first field at fault and its rule, without its value. Of a part, only its own kind's rules are told."""
    for problem in error.errors(include_input=False):
        path = problem["loc"]
        if path[:2] == ("message", "parts") and len(path) > 3:
            part = request["params"]["message"]["parts"][path[2]]
            kind = part.get("kind") if isinstance(part, dict) else None
            if not isinstance(kind, str) or kind not in _PART_TYPES:
                return f'params.message.parts.{path[2]}.kind: must be "text", "file" or "data"'
            if path[3] != _PART_TYPES[kind]:
                continue
        # Pydantic puts the names of a union's classes in the path.
        fields = [str(step) for step in path if not str(step)[:1].isupper()]
        return f"{'.'.join(['params', *fields])}: {problem['msg']}"
    return "params: not valid"
