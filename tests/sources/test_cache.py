import asyncio
import gc
import threading
import tracemalloc
from contextlib import aclosing

import pytest

from gateway.attribution.judge import prepare
from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.domain.material import File
from gateway.sources.cache import Cache
from gateway.sources.formats import dispatch
from gateway.sources.weight import guess, weigh
from tests.support.service import until

ROOMY = 10**9


async def parse(characters=100_000):
    return Content("", "x" * characters)


def read(data):
    return dispatch.parse(dispatch.recognise(File(data, "a.csv")), data, "")


def index(_):
    return [bytes(1000) for _ in range(1000)]


async def test_what_was_used_longest_ago_makes_room():
    cache = Cache(2 * guess(await parse()))
    first, second = await cache.get("a", parse), await cache.get("b", parse)
    await cache.get("a", parse)
    await cache.get("c", parse)
    assert await cache.get("a", parse) is first
    assert await cache.get("b", parse) is not second


async def test_content_larger_than_the_cache_can_be_used_alone_and_is_not_kept():
    cache = Cache(1000)
    release = cache.hold(large := await cache.get("a", parse))
    await cache.prepare(large, lambda content: content.derive(index))
    release()
    assert cache.size == 0


async def test_indexes_count_and_what_is_in_use_turns_a_large_source_away_but_not_a_small_one():
    async with aclosing(Cache(1_500_000)) as cache:
        release = cache.hold(first := await cache.get("a", parse))
        await cache.prepare(first, lambda content: content.derive(index))
        assert 1_200_000 < cache.size < 1_500_000
        with pytest.raises(Unreadable, match="no memory left"):
            cache.hold(await cache.get("b", parse))
        cache.hold(await cache.get("c", lambda: parse(100)))
        release()
        cache.hold(await cache.get("b", parse))
        assert await cache.get("a", parse) is not first


async def test_an_index_that_an_answer_leaves_behind_is_counted():
    async with aclosing(Cache(ROOMY)) as cache:
        release = cache.hold(content := await cache.get("a", parse))
        content.derive(index)
        release()
        await until(lambda: cache.size > 1_100_000)


async def test_a_content_is_prepared_once_for_all_and_no_longer_than_anyone_waits():
    cache, builds, stopped = Cache(ROOMY), [], threading.Event()
    content = await cache.get("a", parse)

    def endless(_):
        builds.append("endless")
        try:
            while True:
                pass
        finally:
            stopped.set()

    waiting = asyncio.gather(*(cache.prepare(content, endless) for _ in range(4)))
    await until(lambda: builds)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert isinstance(waiting.exception(), asyncio.CancelledError)
    await until(stopped.is_set)
    for _ in range(2):
        await asyncio.gather(*(cache.prepare(content, builds.append) for _ in range(4)))
    assert builds == ["endless", content]


def test_the_weight_of_a_table_and_its_indexes_is_near_what_they_took():
    rows = "".join(f"Firm {number},{'NSEW'[number % 4]},{number * 7.25}\n" for number in range(5000))
    warm, data = read(b"name,region,revenue\nFirm,N,1\n"), f"name,region,revenue\n{rows}".encode()
    prepare(warm)
    tracemalloc.start()
    try:
        prepare(content := read(data))
        weight = weigh(content)
        gc.collect()
        with_it = tracemalloc.get_traced_memory()[0]
        del content
        gc.collect()
        freed = with_it - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert 0.9 < weight / freed < 1.5


async def test_a_shared_parse_goes_on_until_its_last_caller_leaves():
    cache, parses, started = Cache(ROOMY), [], asyncio.Event()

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

    cache = Cache(ROOMY)
    with pytest.raises(Unreadable):
        await cache.get("a", fail)
    assert (await cache.get("a", parse)).text
