"""A2A 0.3 at the edge: its methods and stream events. The handler works in this version's types."""

from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

import orjson
from a2a import types
from a2a.utils.errors import ServerError
from pydantic import BaseModel

from gateway.threads import compute_if
from protocols.a2a.encoding import encode, is_long
from protocols.a2a.handler import Handler, Stream
from protocols.a2a.stream import Update


class _NoParams(BaseModel):
    pass


def _replying(method: Callable[[Handler, Any], Awaitable[BaseModel]]) -> Callable[[Handler, Any], Awaitable[object]]:
    async def reply(handler: Handler, params: BaseModel) -> object:
        result = await method(handler, params)
        return await compute_if(is_long(result), _json, result)

    return reply


def _no_extended_card(handler: Handler, params: BaseModel) -> NoReturn:
    raise ServerError(types.AuthenticatedExtendedCardNotConfiguredError())


_PUSH = "tasks/pushNotificationConfig/"

METHODS: dict[str, tuple[type[BaseModel], Callable[[Handler, Any], Awaitable[object] | Stream]]] = {
    "message/send": (types.MessageSendParams, _replying(Handler.on_message_send)),
    "message/stream": (types.MessageSendParams, Handler.on_message_send_stream),
    "tasks/get": (types.TaskQueryParams, _replying(Handler.on_get_task)),
    "tasks/cancel": (types.TaskIdParams, _replying(Handler.on_cancel_task)),
    "tasks/resubscribe": (types.TaskIdParams, Handler.on_resubscribe_to_task),
    f"{_PUSH}set": (types.TaskPushNotificationConfig, Handler.on_set_task_push_notification_config),
    f"{_PUSH}get": (types.TaskIdParams, Handler.on_get_task_push_notification_config),
    f"{_PUSH}list": (types.TaskIdParams, Handler.on_list_task_push_notification_config),
    f"{_PUSH}delete": (types.TaskIdParams, Handler.on_delete_task_push_notification_config),
    "agent/getAuthenticatedExtendedCard": (_NoParams, _no_extended_card),
}


def opening(task: types.Task) -> object:
    return _json(task)


def working(ids: dict[str, str], message_id: str, update: Update) -> object:
    content = {"parts": [{"kind": "text", "text": update}]} if isinstance(update, str) else {"metadata": update}
    message = {"kind": "message", "role": "agent", "messageId": message_id, "parts": [], **ids, **content}
    return {"kind": "status-update", **ids, "status": {"state": "working", "message": message}, "final": False}


def whole(ids: dict[str, str], artifact: types.Artifact) -> object:
    return {"kind": "artifact-update", **ids, "artifact": _json(artifact), "append": False, "lastChunk": True}


def ending(ids: dict[str, str], status: types.TaskStatus) -> object:
    return {"kind": "status-update", **ids, "status": _json(status), "final": True}


def error(fields: dict[str, Any]) -> dict[str, Any]:
    return fields


def _json(value: BaseModel) -> orjson.Fragment:
    return orjson.Fragment(encode(value))
