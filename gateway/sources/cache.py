"""Parsed content with its indexes, kept by what was supplied and bounded in bytes.

What a running answer holds cannot make room, so past the bound a further large source is turned away.
"""

import asyncio
import gc
import sys
from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.shared import SharedWork
from gateway.sources.weight import guess, weigh
from gateway.threads import Lane, compute

NO_ROOM = "the service has no memory left for it. Send fewer or smaller sources, or try again shortly"
# A content below this share of the bound is never turned away, so that a huge one does not shut out all others.
_SMALL = 1 / 100
_SLOW_TO_BUILD = 20 * limits.MEGABYTE
_SLOW_TO_FREE = 50 * limits.MEGABYTE
# More at once would get no more done, and would leave less of the interpreter to the event loop.
_LONG_BUILDS = Lane(2)


@dataclass(slots=True)
class _Entry:
    key: Hashable
    size: int
    is_prepared: bool = False
    holders: int = 0
    uses: int = 0


class Cache:
    def __init__(self, capacity: float) -> None:
        self._capacity = capacity
        self._contents: dict[Hashable, Content] = {}
        # What was used longest ago comes first.
        self._entries: OrderedDict[Content, _Entry] = OrderedDict()
        self._growth = 1.0
        self._parsing = SharedWork[Content]()
        self._preparing = SharedWork[None]()
        self._weighing: dict[Content, asyncio.Task[None]] = {}

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self._entries.values())

    @property
    def is_growing(self) -> bool:
        """Whether memory is being filled that has not been weighed yet."""
        return bool(self._parsing or self._preparing or self._weighing)

    async def get(self, key: Hashable, parse: Callable[[], Coroutine[Any, Any, Content]]) -> Content:
        """Those who ask for the same key at once share one parse, which stops when the last of them leaves."""
        return self.keep(key, self._contents.get(key) or await self._parsing.join(key, parse))

    def keep(self, key: Hashable, content: Content) -> Content:
        """Returns what is kept under that key already, if anything is."""
        content = self._contents.setdefault(key, content)
        if content not in self._entries:
            self._entries[content] = _Entry(key, guess(content))
        self._entries.move_to_end(content)
        self._make_room(spared=content)
        return content

    def hold(self, content: Content) -> Callable[[], None]:
        """Counts the content as in use until the function that is returned is called. Raises Unreadable."""
        if (entry := self._entries.get(content)) is None:
            return lambda: None
        if not entry.holders:
            self._check_room(entry)
        entry.holders += 1
        return partial(self._release, content)

    async def prepare(self, content: Content, build: Callable[[Content], object]) -> None:
        """Builds the indexes of a content that is held: once, and only while someone waits. Raises Unreadable."""
        if (entry := self._entries.get(content)) is None:
            await compute(build, content)
        elif not entry.is_prepared:
            await self._preparing.join(content, partial(self._prepare, content, build))

    async def aclose(self) -> None:
        for task in self._weighing.values():
            task.cancel()
        await asyncio.gather(*self._weighing.values(), return_exceptions=True)

    async def _prepare(self, content: Content, build: Callable[[Content], object]) -> None:
        entry, guessed = self._entries[content], guess(content)
        self._check_room(entry)
        # Room is made before it is filled, for as much as the last indexes would suggest.
        entry.size = round(max(entry.size, min(guessed * self._growth, self._capacity / 2)))
        self._make_room()
        await (_LONG_BUILDS.run if guessed > _SLOW_TO_BUILD else compute)(build, content)
        entry.size, entry.is_prepared = await compute(weigh, content), True
        self._growth = entry.size / max(guessed, 1)
        self._make_room()

    def _release(self, content: Content) -> None:
        entry = self._entries[content]
        entry.holders -= 1
        entry.uses += 1
        self._make_room()
        # Answers leave more behind, such as the indexes of their searches, though less and less.
        if entry.uses.bit_count() == 1 and content in self._entries and content not in self._weighing:
            self._weighing[content] = asyncio.create_task(self._weigh_again(content))

    async def _weigh_again(self, content: Content) -> None:
        try:
            size = await compute(weigh, content)
        finally:
            del self._weighing[content]
        if entry := self._entries.get(content):
            entry.size = size
            self._make_room()

    def _check_room(self, entry: _Entry) -> None:
        others = sum(each.size for each in self._entries.values() if each.holders and each is not entry)
        if others and others + entry.size > self._capacity and entry.size > _SMALL * self._capacity:
            raise Unreadable(NO_ROOM)

    def _make_room(self, spared: Content | None = None) -> None:
        idle = [each for each, entry in self._entries.items() if not entry.holders and each is not spared]
        # What is larger than the whole goes first, or it would push out all the rest before it.
        for content in sorted(idle, key=lambda each: self._entries[each].size <= self._capacity):
            if self.size <= self._capacity and len(self._entries) <= limits.CACHE_ENTRIES:
                return
            entry = self._entries.pop(content)
            del self._contents[entry.key]
            remains = [content, *content.forget()]
            if entry.size > _SLOW_TO_FREE:
                asyncio.get_running_loop().call_soon(Thread(target=_free, args=(remains,), daemon=True).start)


def _free(remains: list[object]) -> None:
    """An object at a time. Dropping the last reference to millions of them would hold the interpreter throughout."""
    while remains:
        last = remains.pop()
        # `last` and the argument are two references.
        if gc.is_tracked(last) and sys.getrefcount(last) == 2:
            remains += gc.get_referents(last)
