"""The real service on a loopback socket: inside the test's event loop, or as a process of its own."""

import asyncio
import json
import os
import re
import signal
import socket
import sys
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

import aiohttp

from gateway.service.app import build_app
from gateway.service.server import Server, bind
from gateway.settings import Settings

COMMAND = str(Path(sys.executable).with_name("citation-gateway"))


async def until(condition, seconds=30):
    """Wait for a plain or async function to give something true, and return that."""
    async with asyncio.timeout(seconds):
        while not (result := await value if asyncio.iscoroutine(value := condition()) else value):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return result


async def metric(url, name):
    """`name` includes the labels, as /metrics writes them."""
    async with aiohttp.request("GET", f"{url}/metrics") as response:
        return float(re.search(rf"^{re.escape(name)} (.*)", await response.text(), re.MULTILINE)[1])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@asynccontextmanager
async def serving(**sections):
    """Yields the base URL."""
    settings = Settings(**sections | {"server": {"port": 0, "shutdown_seconds": 1} | sections.get("server", {})})
    with bind(settings) as listener:
        server = Server(build_app(settings), settings)
        server.capture_signals = nullcontext
        running = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started or running.done())
        assert server.started
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running


def environment(**sections):
    """This process's environment, with settings as GATEWAY_ variables."""
    return os.environ | {f"GATEWAY_{name.upper()}": json.dumps(values) for name, values in sections.items()}


class Replica:
    """`citation-gateway serve` in `folder`. It has `url`, `port`, `process` and, as JSON objects, `logs()`."""

    def __init__(self, folder, port=0, **sections):
        self.folder, self.port, self.sections = folder, port, sections

    async def start(self):
        self._log = self.folder / f"replica-{id(self)}.log"
        with self._log.open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(COMMAND, "serve", "--port", str(self.port)),
                cwd=self.folder,
                env=environment(**self.sections),
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        banner = (await self.process.stdout.readline()).decode()
        assert banner, self._log.read_text()
        self.port = self.port or int(banner.rpartition(":")[2])
        self.url = f"http://127.0.0.1:{self.port}"
        async with aiohttp.request("GET", f"{self.url}/healthz") as response:
            assert response.status == 200
        return self

    async def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
        await self.process.communicate()

    def logs(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    __aenter__ = start

    async def __aexit__(self, *_):
        await self.stop()


async def run_command(*arguments, cwd=None, **sections):
    """Returns the exit status, standard output and standard error."""
    process = await asyncio.create_subprocess_exec(
        COMMAND,
        *map(str, arguments),
        cwd=cwd,
        env=environment(**sections),
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()
