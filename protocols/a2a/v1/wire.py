"""A2A 1.0 at the edge: its methods and stream events, over the handler that serves 0.3."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any, NoReturn

from a2a import types
from a2a.utils.errors import ServerError
from pydantic import BaseModel

from protocols.a2a.handler import Handler, Stream, with_history
from protocols.a2a.stream import Update
from protocols.a2a.tasks import has_ended
from protocols.a2a.v1 import params, results
from protocols.a2a.v1.results import Json

# Files of these kinds alone ask nothing. Any other type may be a mislabelled one that is read, so its content decides.
UNREAD_TYPES = ("image/", "audio/", "video/")

error = results.error


async def _send(handler: Handler, request: params.SendMessage) -> Json:
    return {"task": results.task(await handler.on_message_send(await _accepted(handler, request)))}


async def _stream(handler: Handler, request: params.SendMessage) -> Stream:
    async with aclosing(handler.on_message_send_stream(await _accepted(handler, request))) as items:
        async for item in items:
            yield item


async def _accepted(handler: Handler, request: params.SendMessage) -> types.MessageSendParams:
    message = request.message
    if request.configuration.task_push_notification_config:
        raise ServerError(types.PushNotificationNotSupportedError())
    if message.parts and all(part.media_type.lower().startswith(UNREAD_TYPES) for part in message.parts):
        raise ServerError(types.ContentTypeNotSupportedError(message="Images, sound and video are not read."))
    if message.task_id:
        task = await handler.on_get_task(types.TaskQueryParams(id=message.task_id))
        if has_ended(task) and message.context_id in ("", task.context_id):
            raise _unsupported("The task has ended, and takes no more messages. Send its contextId alone.")
    return request.as_0_3()


async def _get(handler: Handler, request: params.OneTask) -> Json:
    query = types.TaskQueryParams(id=request.id, history_length=request.history_length)
    return results.task(await handler.on_get_task(query))


async def _list(handler: Handler, request: params.ListTasks) -> Json:
    page = await handler.on_list_tasks(
        request.context_id, request.status, request.status_timestamp_after, request.page_token, request.page_size
    )
    bare = {} if request.include_artifacts else {"artifacts": None}
    tasks = [results.task(with_history(task, request.history_length).model_copy(update=bare)) for task in page.tasks]
    return {"tasks": tasks, "nextPageToken": page.next_token, "pageSize": request.page_size, "totalSize": page.total}


async def _cancel(handler: Handler, request: params.OneTask) -> Json:
    return results.task(await handler.on_cancel_task(types.TaskIdParams(id=request.id)))


async def _subscribe(handler: Handler, request: params.OneTask) -> Stream:
    async with aclosing(handler.on_resubscribe_to_task(types.TaskIdParams(id=request.id))) as items:
        async for item in items:
            if isinstance(item, types.Task) and has_ended(item):
                raise _unsupported("The task has ended. GetTask gives its answer.")
            yield item


def _no_push(handler: Handler, request: params.Shape) -> NoReturn:
    raise ServerError(types.PushNotificationNotSupportedError())


def _no_extended_card(handler: Handler, request: params.Shape) -> NoReturn:
    raise _unsupported("There is no extended card.")


def _unsupported(problem: str) -> ServerError:
    return ServerError(types.UnsupportedOperationError(message=problem))


METHODS: dict[str, tuple[type[BaseModel], Callable[[Handler, Any], Awaitable[object] | Stream]]] = {
    "SendMessage": (params.SendMessage, _send),
    "SendStreamingMessage": (params.SendMessage, _stream),
    "GetTask": (params.OneTask, _get),
    "ListTasks": (params.ListTasks, _list),
    "CancelTask": (params.OneTask, _cancel),
    "SubscribeToTask": (params.OneTask, _subscribe),
    "CreateTaskPushNotificationConfig": (params.Shape, _no_push),
    "GetTaskPushNotificationConfig": (params.Shape, _no_push),
    "ListTaskPushNotificationConfigs": (params.Shape, _no_push),
    "DeleteTaskPushNotificationConfig": (params.Shape, _no_push),
    "GetExtendedAgentCard": (params.Shape, _no_extended_card),
}


def opening(task: types.Task) -> object:
    return {"task": results.task(task)}


def working(ids: dict[str, str], message_id: str, update: Update) -> object:
    content = {"parts": [{"text": update}]} if isinstance(update, str) else {"metadata": update}
    message = {"role": "ROLE_AGENT", "messageId": message_id, "parts": [], **ids, **content}
    return {"statusUpdate": {**ids, "status": {"state": "TASK_STATE_WORKING", "message": message}}}


def whole(ids: dict[str, str], artifact: types.Artifact) -> object:
    return {"artifactUpdate": {**ids, "artifact": results.artifact(artifact), "lastChunk": True}}


def ending(ids: dict[str, str], status: types.TaskStatus) -> object:
    return {"statusUpdate": {**ids, "status": results.status(status)}}
