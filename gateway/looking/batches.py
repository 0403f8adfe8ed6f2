"""The stage between the judge and the reader in which doubts wait for a second look.

Events pass straight through until the first doubt, and from there keep their order behind it. The writer is read on
meanwhile. Doubts gather into a batch, which is sent when it has waited or grown enough, or when the writer stops.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field

from gateway.attribution.judge import Judgement
from gateway.attribution.second_look.doubts import Doubts, Entry
from gateway.attribution.stream.attributor import Judged, Opened
from gateway.domain.errors import ModelError
from gateway.domain.events import Event, RowEnd, Step, Text
from gateway.looking.look import Look

Written = Event | Judged

GATHERING_SECONDS = 1.0
FULL_BATCH = 40
# While the writer goes on, the second call waits for so many words, and each further one for so many more.
SECOND_CALL_WORDS, WORDS_A_CALL = 200, 500
# So many claims before a batch may be shown as its context.
RECALLED = 200


@dataclass(slots=True)
class _Batch:
    opened: float
    earlier: list[Entry]
    entries: list[Entry] = field(default_factory=list)
    # The events from its first doubt on, with a place in `entries` for each judgement.
    events: list[Written | int] = field(default_factory=list)
    size: int = 0
    call: asyncio.Task[list[Judgement]] | None = None


class Batches:
    """With `patient`, as for a draft, no batch is sent for having waited."""

    def __init__(self, look: Look, *, patient: bool) -> None:
        self._look, self._patient = look, patient
        self._doubts = Doubts(everything=look.terms.everything)
        self._texts: list[str] = []
        self._entries: deque[Entry] = deque(maxlen=RECALLED)
        self._waiting: deque[_Batch] = deque()
        self._words = self._calls = 0
        self._has_told = False

    async def over(self, writing: AsyncGenerator[Written, None]) -> AsyncGenerator[Written, None]:
        try:
            async with aclosing(writing):
                async for event in writing:
                    is_answer = isinstance(event, Text | Judgement | RowEnd | Opened)
                    if is_answer and self._hold(event):
                        for ready in self._ready():
                            yield ready
                        continue
                    # Tools come next, which may take long, or something that has its place in the text.
                    while self._waiting:
                        for ready in await self._next():
                            yield ready
                    yield event
            while self._waiting:
                for ready in await self._next():
                    yield ready
        except ModelError:
            # What was written before the writer failed is still the reader's.
            for batch in self._waiting:
                for ready in self._released(batch):
                    yield ready
            raise
        finally:
            calls = [batch.call for batch in self._waiting if batch.call]
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)

    def _hold(self, event: Written) -> bool:
        """Whether the event has to wait."""
        entry = None
        if isinstance(event, Text):
            self._texts.append(event.text)
            self._words += event.text.count(" ") + event.text.count("\n")
        elif isinstance(event, Judgement):
            entry = self._doubts.entry(event, has_prose=any(each.content.text for each in self._look.gathered.sources))
            if entry.is_doubt and not self._look.tally.failure and (not self._waiting or self._waiting[-1].call):
                self._waiting.append(_Batch(time.monotonic(), list(self._entries)))
            self._entries.append(entry)
        if not self._waiting:
            return False
        batch = self._waiting[-1]
        if entry and not batch.call:
            batch.events.append(len(batch.entries))
            batch.entries.append(entry)
            batch.size += len(entry.asked) + entry.asks_words
        else:
            batch.events.append(event)
        is_due = batch.size >= FULL_BATCH or (
            not self._patient and time.monotonic() - batch.opened >= GATHERING_SECONDS
        )
        if is_due and self._words >= SECOND_CALL_WORDS + (self._calls - 1) * WORDS_A_CALL:
            self._send(batch)
        return True

    def _send(self, batch: _Batch) -> asyncio.Task[list[Judgement]]:
        if not batch.call:
            self._calls += 1
            batch.call = asyncio.create_task(self._look.settle("".join(self._texts), batch.earlier, batch.entries))
        return batch.call

    async def _next(self) -> list[Written]:
        """The events of the first batch, once it is settled. The last is sent at once, so that both run together."""
        self._send(self._waiting[-1])
        await self._send(self._waiting[0])
        return list(self._ready())

    def _ready(self) -> Iterator[Written]:
        while self._waiting and (call := self._waiting[0].call) and call.done():
            yield from self._released(self._waiting.popleft())

    def _released(self, batch: _Batch) -> Iterator[Written]:
        is_settled = batch.call and batch.call.done()
        judgements = batch.call.result() if batch.call and is_settled else [each.judgement for each in batch.entries]
        if (failure := self._look.tally.failure) and not self._has_told:
            self._has_told = True
            yield Step(f"The second look failed, so the rules' own verdicts stand. {failure}", warning=True)
        yield from (judgements[each] if isinstance(each, int) else each for each in batch.events)
