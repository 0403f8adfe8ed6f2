import asyncio
import os
import signal
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from gateway.domain.errors import Unreadable
from gateway.sources.limits import MEGABYTE
from gateway.sources.workers import Workers
from tests.support.service import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and only Linux has the memory cap")

PARENT = """
import asyncio
from gateway.sources.workers import Workers

async def main():
    workers = Workers(1, 600, "os")
    pid = await workers.call("os:getpid")
    asyncio.get_running_loop().call_later(0.1, lambda: print(pid, flush=True))
    await workers.call("time:sleep", 600)

asyncio.run(main())
"""


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


async def test_a_worker_is_reused_and_ends_with_its_pool():
    async with aclosing(Workers(2, 60, "os")) as workers:
        pid = await workers.call("os:getpid")
        await workers.call("builtins:print", "noise on standard output")
        assert await workers.call("os:getpid") == pid != os.getpid()
    assert has_ended(pid)


async def test_a_call_past_the_time_cap_is_refused():
    async with aclosing(Workers(1, 0.2, "os")) as workers:
        with pytest.raises(Unreadable, match=r"longer than the limit of 0\.2 seconds"):
            await workers.call("time:sleep", 600)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (("builtins:bytearray", 600 * MEGABYTE), "more memory than the limit"),
        (("os:abort",), "damaged"),
        (("builtins:int", "the file's own words"), r"^it is damaged \(ValueError\)$"),
    ],
)
async def test_the_pool_outlives_a_call_that_fails(call, cause):
    async with aclosing(Workers(1, 60, "os", 512 * MEGABYTE)) as workers:
        with pytest.raises(Unreadable, match=cause):
            await workers.call(*call)
        assert await workers.call("math:sqrt", 9) == 3


async def test_a_call_whose_worker_is_killed_is_tried_once_more():
    async with aclosing(Workers(1, 60, "os")) as workers:
        pid = await workers.call("os:getpid")
        os.kill(pid, signal.SIGSTOP)
        call = asyncio.create_task(workers.call("os:getpid"))
        await asyncio.sleep(0)
        os.kill(pid, signal.SIGKILL)
        assert await call != pid


async def test_a_slow_call_stalls_no_other_and_is_killed_when_its_caller_leaves():
    async with aclosing(Workers(2, 600, "os")) as workers:
        pid = await workers.call("os:getpid")
        slow = asyncio.create_task(workers.call("time:sleep", 600))
        await asyncio.sleep(0)
        assert await workers.call("os:getpid") != pid
        assert not slow.done()
        slow.cancel()
        await until(lambda: has_ended(pid))


async def test_a_busy_worker_ends_when_its_parent_is_killed():
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, stdout=asyncio.subprocess.PIPE)
    pid = int(await parent.stdout.readline())
    assert not has_ended(pid)
    parent.kill()
    await parent.communicate()
    await until(lambda: has_ended(pid))
