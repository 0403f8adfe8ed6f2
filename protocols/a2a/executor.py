"""The tasks that this replica runs. A question is admitted before anything of it is stored."""

import asyncio
from functools import partial

from a2a.types import Task, TaskState

from gateway.domain.admission import Admit
from gateway.domain.errors import GatewayError, Refused
from gateway.domain.events import Failure
from gateway.domain.question import Caller
from gateway.rendering import SHUT_DOWN
from protocols.a2a.receipts import receipt_of
from protocols.a2a.request import Ask, Call
from protocols.a2a.run import Outcome, Run, Stores
from protocols.a2a.tasks import new_task


class Executor:
    def __init__(self, admit: Admit, stores: Stores) -> None:
        self._admit = admit
        self._stores = stores
        self._runs: dict[str, Run] = {}
        self.stopped = asyncio.Event()

    async def execute(self, ask: Ask, call: Call) -> Run | Task:
        """The message's run, if it has one here. Otherwise its task: one that was rejected, or that it had before."""
        store, caller = self._stores.tasks, call.caller
        task, receipt = new_task(ask.context_id, ask.keepable), await receipt_of(ask)
        try:
            seat = self._admit(caller)
        except Refused as error:
            earlier = await store.received(receipt)
            return await self._find(earlier, caller) if earlier else store.reject(task, str(error))
        try:
            cancel = partial(asyncio.get_running_loop().call_soon_threadsafe, self._cancel, task.id)
            task_id = await store.open(task, caller, receipt, cancel)
        except GatewayError as error:
            seat.note(Failure(str(error), cause=error.cause))
            seat.leave()
            raise
        except BaseException:
            seat.give_back()
            raise
        if task_id != task.id:
            seat.give_back()
            return await self._find(task_id, caller)
        run = self._runs[task.id] = Run(task, ask, call, seat, self._stores)
        run.life.add_done_callback(lambda _: self._runs.pop(task_id))
        if self.stopped.is_set():
            run.stop(Outcome(TaskState.failed, SHUT_DOWN))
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

    async def _find(self, task_id: str, caller: Caller) -> Run | Task:
        return self.running(task_id, caller) or await self._stores.tasks.get(task_id, caller)

    def _cancel(self, task_id: str) -> None:
        if run := self._runs.get(task_id):
            run.stop(Outcome(TaskState.canceled))
