"""A caller's tasks, a page at a time, the last to change first."""

import base64
import re
from dataclasses import dataclass
from datetime import datetime

import orjson
from a2a.types import Task, TaskNotFoundError, TaskState
from a2a.utils.errors import ServerError

from gateway.domain.question import Caller
from protocols.a2a.request import invalid
from protocols.a2a.tasks import TaskStore

# A listing covers this many of a caller's latest tasks.
LISTED = 2000
# A task's body ends with its status, and the status with these two fields.
_STATUS = re.compile(rb'"state":"([a-z-]+)","timestamp":"([^"]+)"\}\}$')
_STATUS_BYTES = 100


@dataclass(frozen=True, slots=True)
class Page:
    tasks: list[Task]
    # Empty on the last page.
    next_token: str
    total: int


async def list_tasks(
    store: TaskStore,
    caller: Caller,
    context_id: str,
    state: TaskState | None,
    since: datetime | None,
    token: str,
    size: int,
) -> Page:
    """Only the end of each body is read, and whole tasks for the page alone."""
    field = b'"contextId":' + orjson.dumps(context_id) if context_id else b""
    matching = []
    for task_id, tail, abandoned in await store.latest(caller.id, LISTED, field, _STATUS_BYTES):
        if abandoned:
            # Reading it ends it.
            status = (await store.get(task_id, caller)).status
            its_state, stamp = status.state.value, status.timestamp or ""
        elif found := _STATUS.search(tail):
            its_state, stamp = found[1].decode(), found[2].decode()
        else:
            continue
        changed = datetime.fromisoformat(stamp)
        if (state is None or its_state == state.value) and (since is None or changed >= since):
            matching.append((changed.timestamp(), task_id))

    last = _place(token) if token else None
    rest = sorted((each for each in matching if last is None or each < last), reverse=True)
    tasks = []
    for _, task_id in rest[:size]:
        try:
            tasks.append(await store.get(task_id, caller))
        except ServerError as error:
            # It has expired meanwhile.
            if not isinstance(error.error, TaskNotFoundError):
                raise
    following = base64.urlsafe_b64encode(orjson.dumps(rest[size - 1])).decode() if len(rest) > size else ""
    return Page(tasks, following, len(matching))


def _place(token: str) -> tuple[float, str]:
    try:
        match orjson.loads(base64.urlsafe_b64decode(token)):
            case [float(changed), str(task_id)]:
                return changed, task_id
    except ValueError:
        pass
    raise invalid("params.pageToken: is not one that ListTasks gave")
