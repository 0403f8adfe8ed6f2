"""The A2A methods. Each works on any replica: a task that runs elsewhere is followed and stopped through the store."""

import asyncio
import time
from collections.abc import AsyncGenerator
from datetime import datetime
from functools import partial
from typing import NoReturn

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers.request_handler import RequestHandler
from a2a.types import (
    Artifact,
    FilePart,
    FileWithBytes,
    InternalError,
    MessageSendConfiguration,
    MessageSendParams,
    Part,
    PushNotificationNotSupportedError,
    Task,
    TaskIdParams,
    TaskNotCancelableError,
    TaskQueryParams,
    TaskState,
    TaskStatus,
    TextPart,
)
from a2a.utils.errors import ServerError

from gateway.bulk import PIECE_BYTES
from gateway.domain.errors import StorageUnavailable
from protocols.a2a.executor import Executor
from protocols.a2a.listing import Page, list_tasks
from protocols.a2a.request import Ask, Call, invalid, read_ask
from protocols.a2a.run import KEEP_ALIVE_SECONDS, PATIENCE_SECONDS, Outcome, Run
from protocols.a2a.stream import Update, replay
from protocols.a2a.tasks import TaskStore, has_ended, status, within

POLL_SECONDS = 0.25
# How long the replica that runs a task gets to stop it and keep what was said, before it is canceled without that.
CANCEL_SECONDS = 2

# The task, its updates, its artifact if it is complete, then its final status. The SDK's event types would cost several
# pydantic objects a token.
Stream = AsyncGenerator[Task | list[Update] | Artifact | TaskStatus, None]


class Handler(RequestHandler):
    """Serves one request, whose caller it is made for."""

    def __init__(self, executor: Executor, store: TaskStore, call: Call, *, blocking_by_default: bool) -> None:
        self._executor = executor
        self._store = store
        self._call = call
        self._blocking_by_default = blocking_by_default

    async def on_message_send(self, params: MessageSendParams, context: ServerCallContext | None = None) -> Task:
        wishes = _configuration(params)
        blocking = self._blocking_by_default if wishes.blocking is None else wishes.blocking
        task, run = await self._receive(params)
        if blocking and run:
            await asyncio.wait([run.life])
            task = run.task
        elif blocking and not has_ended(task):
            async for _ in self._follow(task):
                pass
            task = await self._get(task.id)
        return with_history(task, wishes.history_length)

    async def on_message_send_stream(  # type: ignore[override]
        self, params: MessageSendParams, context: ServerCallContext | None = None
    ) -> Stream:
        wishes = _configuration(params)
        task, run = await self._receive(params)
        if has_ended(task):
            # The task was rejected, or the message is a repeat. Either way, its sender has heard nothing yet.
            opening = task.model_copy(update={"status": status(task, TaskState.submitted), "artifacts": None})
            rest = self._follow_elsewhere(task)
        else:
            opening, rest = task, _follow_here(run) if run else self._follow(task)
        yield with_history(opening, wishes.history_length)
        async for item in rest:
            yield item

    async def on_resubscribe_to_task(  # type: ignore[override]
        self, params: TaskIdParams, context: ServerCallContext | None = None
    ) -> Stream:
        task = await self._get(params.id)
        yield task
        async for item in self._follow(task):
            yield item

    async def on_get_task(self, params: TaskQueryParams, context: ServerCallContext | None = None) -> Task:
        if (params.history_length or 0) < 0:
            raise invalid("params.historyLength: must not be negative")
        return with_history(await self._get(params.id), params.history_length)

    async def on_list_tasks(
        self, context_id: str, state: TaskState | None, since: datetime | None, token: str, size: int
    ) -> Page:
        return await list_tasks(self._store, self._call.caller, context_id, state, since, token, size)

    async def on_cancel_task(self, params: TaskIdParams, context: ServerCallContext | None = None) -> Task:
        if run := self._executor.running(params.id, self._call.caller):
            run.stop(Outcome(TaskState.canceled))
            await asyncio.wait([run.life])
            task = await self._get(params.id)
        elif has_ended(task := await self._get(params.id)):
            raise _not_cancelable(task)
        else:
            task = await self._cancel_elsewhere(task)
        if task.status.state is not TaskState.canceled:
            raise _not_cancelable(task)
        return task

    async def _no_push(self, params: object, context: ServerCallContext | None = None) -> NoReturn:
        raise ServerError(PushNotificationNotSupportedError())

    on_set_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_config = on_delete_task_push_notification_config = _no_push

    async def _receive(self, params: MessageSendParams) -> tuple[Task, Run | None]:
        """The message's task, with its run if the message started it here."""
        read = partial(read_ask, params, self._call.caller)
        ask = await asyncio.to_thread(read) if sum(map(_length, params.message.parts)) > PIECE_BYTES else read()
        if params.message.task_id:
            return await self._add_late_message(params.message.task_id, ask), None
        # Shielded, so that a client's leaving never leaves a task open with nobody to run it.
        found = await asyncio.shield(self._executor.execute(ask, self._call))
        return (found.submitted, found) if isinstance(found, Run) else (found, None)

    async def _add_late_message(self, task_id: str, ask: Ask) -> Task:
        task = await self._get(task_id)
        if ask.context_id not in (None, task.context_id):
            raise invalid("params.message.contextId: is not that of the task")
        if within(task, ask.keepable) in (task.history or ()):
            return task
        if not await self._store.add_late_message(task, ask.keepable, self._call.caller):
            raise invalid("params.message.taskId: the task takes no more messages. Send its contextId alone.")
        return await self._get(task_id)

    async def _get(self, task_id: str) -> Task:
        return await self._store.get(task_id, self._call.caller)

    async def _follow(self, task: Task) -> Stream:
        if has_ended(task):
            yield task.status
            return
        run = self._executor.running(task.id, self._call.caller)
        async for item in _follow_here(run) if run else self._follow_elsewhere(task):
            yield item

    async def _follow_elsewhere(self, task: Task) -> Stream:
        """The store is not written to token by token, so the answer comes whole when the task ends."""
        spoken = heard = time.monotonic()
        while not has_ended(task):
            if self._executor.stopped.is_set():
                raise ServerError(
                    InternalError(message="This replica is shutting down. The task goes on: resubscribe.")
                )
            await asyncio.sleep(POLL_SECONDS)
            try:
                task, heard = await self._get(task.id), time.monotonic()
            except StorageUnavailable:
                if time.monotonic() - heard > PATIENCE_SECONDS:
                    raise
            if time.monotonic() - spoken > KEEP_ALIVE_SECONDS:
                spoken = time.monotonic()
                yield []
        for artifact in task.artifacts or ():
            yield list(replay(artifact))
        for item in _ending(task):
            yield item

    async def _cancel_elsewhere(self, task: Task) -> Task:
        await self._store.request_stop(task.id, self._call.caller)
        deadline = time.monotonic() + CANCEL_SECONDS
        while not has_ended(task):
            if time.monotonic() < deadline:
                await asyncio.sleep(POLL_SECONDS)
            else:
                canceled = task.model_copy(update={"status": status(task, TaskState.canceled)})
                await self._store.end(canceled, self._call.caller)
            task = await self._get(task.id)
        return task


async def _follow_here(run: Run) -> Stream:
    async for updates in run.follow():
        yield updates
    for item in _ending(run.task):
        yield item


def _ending(task: Task) -> list[Artifact | TaskStatus]:
    """Half an answer is not streamed as an artifact, since a client would pass it on as the whole."""
    artifacts = task.artifacts if task.status.state is TaskState.completed else None
    return [*(artifacts or ()), task.status]


def _length(part: Part) -> int:
    match part.root:
        case TextPart(text=text) | FilePart(file=FileWithBytes(bytes=text)):
            return len(text)
    return 0


def _configuration(params: MessageSendParams) -> MessageSendConfiguration:
    wishes = params.configuration or MessageSendConfiguration()
    if wishes.push_notification_config:
        raise ServerError(PushNotificationNotSupportedError())
    if (wishes.history_length or 0) < 0:
        raise invalid("params.configuration.historyLength: must not be negative")
    return wishes


def with_history(task: Task, length: int | None) -> Task:
    if length is None:
        return task
    return task.model_copy(update={"history": (task.history or [])[-length:] if length else []})


def _not_cancelable(task: Task) -> ServerError:
    return ServerError(TaskNotCancelableError(message=f"The task has ended already, as {task.status.state.value}."))
