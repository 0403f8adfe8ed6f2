"""Parsed content, kept by what was supplied and bounded in bytes."""

from collections import OrderedDict
from collections.abc import Callable, Coroutine, Hashable
from typing import Any

from gateway.domain.content import Content
from gateway.sources import limits
from gateway.sources.shared import SharedWork

# Rough costs in memory, with the search and figure indexes that are later derived from the content.
_BYTES_A_CHARACTER = 24
_BYTES_A_CELL = 200


class Cache:
    def __init__(self, capacity: int = limits.CACHE_BYTES) -> None:
        self._capacity = capacity
        self._kept: OrderedDict[Hashable, tuple[Content, int]] = OrderedDict()
        self._parsing = SharedWork[Content]()

    async def get(self, key: Hashable, parse: Callable[[], Coroutine[Any, Any, Content]]) -> Content:
        """Those who ask for the same key at once share one parse, which stops when the last of them leaves."""
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key][0]
        content = await self._parsing.join(key, parse)
        self._keep(key, content)
        return content

    def _keep(self, key: Hashable, content: Content) -> None:
        size = weight(content)
        if size > self._capacity:
            return
        self._kept[key] = content, size
        while len(self._kept) > limits.CACHE_ENTRIES or sum(size for _, size in self._kept.values()) > self._capacity:
            self._kept.popitem(last=False)


def weight(content: Content) -> int:
    cells = characters = 0
    for table in content.tables:
        cells += len(table.rows) * len(table.labels)
        step = len(table.rows) // 50 + 1
        characters += step * sum(len(cell) for row in table.rows[::step] for cell in row if isinstance(cell, str))
    return len(content.pdf or b"") + _BYTES_A_CHARACTER * len(content.text) + _BYTES_A_CELL * cells + 4 * characters
