"""A2A tasks in the store that all replicas share."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from uuid import uuid4

from a2a.types import Message, Part, Role, Task, TaskNotFoundError, TaskState, TaskStatus, TextPart
from a2a.utils.errors import ServerError

from gateway.domain.question import Caller
from gateway.storage.tasks import Tasks
from gateway.threads import compute_if
from protocols.a2a.encoding import decode_task, encode, is_long
from protocols.a2a.extensions import Metadata, error_metadata

ERROR_TITLES = {TaskState.failed: "The answer is incomplete", TaskState.rejected: "The question was refused"}
ABANDONED = "The gateway stopped before it finished this answer. Ask again."
TOO_LATE = (
    "The answer was already under way when that message came, and does not take it into account. "
    "To have it answered, send it with the same contextId and no taskId."
)

_TASK_ID = re.compile(r"[0-9a-f-]{36}")


class TaskStore:
    """A task's body is its A2A 0.3 JSON."""

    def __init__(self, tasks: Tasks, count: Callable[[str], None]) -> None:
        """`count` is told each final state that this replica gives a task."""
        self._tasks = tasks
        self._count = count
        self.received = tasks.received
        self.release = tasks.release
        self.latest = tasks.latest

    async def open(self, task: Task, caller: Caller, receipt: str, stop: Callable[[], object]) -> str:
        """As `Tasks.open`."""
        working = task.model_copy(update={"status": status(task, TaskState.working)})
        return await self._tasks.open(task.id, caller.id, encode(working), receipt, stop)

    def reject(self, task: Task, problem: str) -> Task:
        """The task as its caller is told of it. Nothing is stored."""
        self._count(TaskState.rejected.value)
        return task.model_copy(update={"status": status(task, TaskState.rejected, problem), "history": []})

    async def get(self, task_id: str, caller: Caller) -> Task:
        """Another caller's task is not found. One whose replica has gone is ended here, as failed."""
        stored = await self._tasks.read(task_id, caller.id) if _TASK_ID.fullmatch(task_id) else None
        if stored is None:
            raise ServerError(TaskNotFoundError())
        task = await decode_task(stored.body)
        if stored.abandoned:
            failed = task.model_copy(update={"status": status(task, TaskState.failed, ABANDONED)})
            if await self._tasks.give_up(task_id, caller.id, _ending(failed)):
                self._count(TaskState.failed.value)
            return await self.get(task_id, caller)
        task.history = task.history or []
        for late in map(Message.model_validate_json, stored.inbox):
            task.history += [late, agent_message(task, TOO_LATE, message_id=f"{late.message_id}-reply")]
        return task

    async def end(self, task: Task, caller: Caller) -> bool:
        """False if the task had ended already."""
        if ended := await self._tasks.end(task.id, caller.id, await compute_if(is_long(task), _ending, task)):
            self._count(task.status.state.value)
        return ended

    def end_later(self, task: Task, caller: Caller) -> None:
        self._tasks.end_later(task.id, caller.id, _ending(task))
        self._count(task.status.state.value)

    async def add_late_message(self, task: Task, message: Message, caller: Caller) -> bool:
        return await self._tasks.post(task.id, caller.id, encode(within(task, message)).decode())

    async def request_stop(self, task_id: str, caller: Caller) -> None:
        await self._tasks.request_stop(task_id, caller.id)


def new_task(context_id: str | None, message: Message) -> Task:
    submitted = TaskStatus(state=TaskState.submitted, timestamp=_now())
    task = Task(id=str(uuid4()), context_id=context_id or str(uuid4()), status=submitted)
    task.history = [within(task, message)]
    return task


def has_ended(task: Task) -> bool:
    return task.status.state not in (TaskState.submitted, TaskState.working)


def status(task: Task, state: TaskState, error: str | None = None) -> TaskStatus:
    """Only an error has text, since Agent Stack adds the text of any other status to the answer."""
    message = agent_message(task, error, error_metadata(ERROR_TITLES[state], error)) if error else None
    return TaskStatus(state=state, message=message, timestamp=_now())


def agent_message(task: Task, text: str, metadata: Metadata | None = None, message_id: str | None = None) -> Message:
    return Message(
        message_id=message_id or str(uuid4()),
        role=Role.agent,
        parts=[Part(TextPart(text=text))],
        metadata=metadata,
        task_id=task.id,
        context_id=task.context_id,
    )


def within(task: Task, message: Message) -> Message:
    return message.model_copy(update={"task_id": task.id, "context_id": task.context_id})


def _ending(task: Task) -> bytes:
    """Of its history, only the question is part of a task's body."""
    return encode(task.model_copy(update={"history": (task.history or [])[:1]}))


def _now() -> str:
    return datetime.now(UTC).isoformat()
