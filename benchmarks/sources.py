"""Sources, read as the service reads them."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing

from gateway.domain.material import Material
from gateway.domain.source import Source
from gateway.settings import FetchSettings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader


def read_all(materials: Sequence[Material]) -> list[Source]:
    async def read() -> list[Source]:
        async with aclosing(Fetcher(FetchSettings())) as fetcher, aclosing(Reader(fetcher)) as reader:
            return [await reader.read(material) for material in materials]

    return asyncio.run(read())
