import asyncio

import pytest

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.sources.cache import Cache, weight


async def parse(characters=100):
    return Content("", "x" * characters)


async def test_what_was_used_longest_ago_makes_room():
    cache = Cache(2 * weight(await parse()))
    first, second = await cache.get("a", parse), await cache.get("b", parse)
    await cache.get("a", parse)
    await cache.get("c", parse)
    assert await cache.get("a", parse) is first
    assert await cache.get("b", parse) is not second


async def test_content_larger_than_the_cache_evicts_nothing():
    cache = Cache(weight(await parse()))
    small = await cache.get("a", parse)
    await cache.get("b", lambda: parse(101))
    assert await cache.get("a", parse) is small


async def test_a_shared_parse_goes_on_until_its_last_caller_leaves():
    cache, parses, started = Cache(), [], asyncio.Event()

    async def endless():
        parses.append(asyncio.current_task())
        started.set()
        await asyncio.Event().wait()

    callers = [asyncio.create_task(cache.get("a", endless)) for _ in range(2)]
    await started.wait()
    [shared] = parses
    for caller in callers:
        assert not shared.cancelling()
        caller.cancel()
        await asyncio.wait([caller])
    await asyncio.wait([shared])
    assert shared.cancelled()


async def test_a_failure_is_not_kept():
    async def fail():
        raise Unreadable("it took too long")

    cache = Cache()
    with pytest.raises(Unreadable):
        await cache.get("a", fail)
    assert (await cache.get("a", parse)).text
