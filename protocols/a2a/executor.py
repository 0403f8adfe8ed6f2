"""The tasks that this replica runs. One statement keeps them all alive in the store, and learns which must stop."""

import asyncio
from contextlib import suppress
from contextvars import Context

from a2a.types import TaskState

from gateway.domain.errors import StorageUnavailable
from gateway.domain.question import Caller
from gateway.rendering import SHUT_DOWN
from protocols.a2a.request import Ask, Call
from protocols.a2a.run import Means, Outcome, Run
from protocols.a2a.tasks import new_task

HEARTBEAT_SECONDS = 0.5


class Executor:
    def __init__(self, means: Means) -> None:
        self._means = means
        self._runs: dict[str, Run] = {}
        self._heartbeat: asyncio.Task[None] | None = None
        self.stopped = asyncio.Event()

    async def execute(self, ask: Ask, call: Call) -> Run:
        task = new_task(ask.context_id, ask.keepable)
        await self._means.store.open(task, call.caller)
        run = self._runs[task.id] = Run(task, ask, call, self._means)
        run.life.add_done_callback(lambda _: self._runs.pop(task.id))
        if self.stopped.is_set():
            run.stop(Outcome(TaskState.failed, SHUT_DOWN))
        elif self._heartbeat is None or self._heartbeat.done():
            # In a context of its own, so that it does not log under this request's trace id.
            self._heartbeat = asyncio.create_task(self._beat(), context=Context())
        return run

    def running(self, task_id: str, caller: Caller) -> Run | None:
        run = self._runs.get(task_id)
        return run if run and run.caller == caller else None

    def stop(self) -> None:
        self.stopped.set()
        for run in self._runs.values():
            run.stop(Outcome(TaskState.failed, SHUT_DOWN))

    async def aclose(self, deadline_seconds: float) -> None:
        if self._runs:
            await asyncio.wait([run.life for run in self._runs.values()], timeout=deadline_seconds)
        self.stop()
        await asyncio.gather(*(run.life for run in self._runs.values()))
        if self._heartbeat:
            await self._heartbeat

    async def _beat(self) -> None:
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopped.wait(), HEARTBEAT_SECONDS)
            if self.stopped.is_set() or not self._runs:
                return
            with suppress(StorageUnavailable):
                for task_id in await self._means.store.renew(list(self._runs)):
                    if run := self._runs.get(task_id):
                        run.stop(Outcome(TaskState.canceled))
