import asyncio
import sys
import threading
import weakref

import pytest

from gateway.domain.content import Content
from gateway.threads import compute
from tests.support.service import until


def spin(started, ended):
    try:
        started.set()
        while True:
            pass
    finally:
        ended.set()


async def test_results_and_errors_come_back():
    assert await compute(int, "ff", base=16) == 255
    with pytest.raises(ValueError, match="invalid literal"):
        await compute(int, "ff")


async def test_a_cancel_stops_the_work_and_spares_what_the_thread_does_next():
    for _ in range(20):
        started, ended = threading.Event(), threading.Event()
        work = asyncio.create_task(compute(spin, started, ended))
        await until(started.is_set)
        work.cancel()
        await until(ended.is_set)
        assert await compute(sum, range(100)) == 4950


async def test_an_import_is_let_finish(tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text("import sys\nwhile not hasattr(sys, 'go'):\n    pass\nWHOLE = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    ended = threading.Event()
    work = asyncio.create_task(compute(lambda: (__import__("slow_library"), spin(threading.Event(), ended))))
    await until(lambda: "slow_library" in sys.modules)
    work.cancel()
    await asyncio.wait([work])
    monkeypatch.setattr(sys, "go", True, raising=False)
    await until(ended.is_set)
    assert sys.modules.pop("slow_library").WHOLE


@pytest.mark.parametrize("by_weak_reference", [False, True])
async def test_a_cancel_is_not_lost_in_a_finaliser(by_weak_reference):
    entered, gate, ended = threading.Event(), [], threading.Event()

    def linger():
        entered.set()
        while not gate:
            pass

    class Garbage:
        def __del__(self):
            linger()

    def work():
        if by_weak_reference:
            garbage = set()
            weakref.finalize(garbage, linger)
            del garbage
        else:
            Garbage()
        spin(threading.Event(), ended)

    working = asyncio.create_task(compute(work))
    await until(entered.is_set)
    working.cancel()
    await asyncio.wait([working])
    gate.append(True)
    await until(ended.is_set)


async def test_an_index_that_several_threads_want_is_built_once_and_again_only_if_its_builder_was_stopped():
    content, builds, gate = Content(""), [], threading.Event()

    def index(_):
        builds.append(threading.get_ident())
        while not gate.is_set():
            pass
        return object()

    first = asyncio.create_task(compute(content.derive, index))
    await until(lambda: builds)
    others = asyncio.gather(*(compute(content.derive, index) for _ in range(3)))
    await asyncio.sleep(0.1)
    first.cancel()
    await until(lambda: len(builds) > 1)
    gate.set()
    assert (len(set(await others)), len(builds)) == (1, 2)
