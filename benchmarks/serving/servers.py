"""The processes that are measured, and how each is asked. CPU time and memory are read from Linux's /proc."""

import asyncio
import os
import socket
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from benchmarks.serving.model import OPENAI
from benchmarks.serving.workload import Case

PEERS = {"baseline": "baseline_agent", "openbb-pydantic-ai": "pydantic_agent"}
MODELS = {
    "direct": "openai/m",
    # The same without a second look.
    "rules-alone": "openai/m",
    "anthropic": "anthropic/claude-sonnet-5-5",
    "openai": f"openai/{OPENAI}",
    "gemini": "gemini/gemini-3.8-flash",
    # One of the providers whose streams litellm reads itself.
    "litellm-reader": "litellm_proxy/m",
}
# The protocol that each is asked in: with tools, as through Workspace, and without.
HOSTED = {
    "anthropic": ("messages", "messages"),
    "openai": ("responses", "completions"),
    "gemini": ("streamGenerateContent", "streamGenerateContent"),
}


@dataclass(frozen=True)
class Process:
    pid: int
    url: str
    start_seconds: float

    def cpu_seconds(self) -> float:
        """Of all its threads, and of its workers."""
        stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self._family()]
        return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _family(self) -> list[str]:
        lists = Path(f"/proc/{self.pid}/task").glob("*/children")
        return [str(self.pid), *(child for each in lists for child in each.read_text().split())]


@dataclass(frozen=True)
class Target:
    server: str
    door: str
    process: Process | None
    url: str
    body: Callable[[Case], dict]
    # What the stream's first text and its citations are known by.
    first_text: bytes
    citation: bytes
    protocol: str = "completions"

    @property
    def name(self) -> str:
        return self.server if self.server in (*PEERS, "model") else f"{self.door}, {self.server}"


def launch(name: str, folder: Path, model_url: str, peers_python: Path):
    # Each gateway has a database of its own.
    folder = Path(tempfile.mkdtemp(dir=folder))
    if name in PEERS:
        command = [str(peers_python), "-m", "uvicorn", f"{PEERS[name]}:app", "--app-dir", str(Path(__file__).parent)]
        return _running([*command, "--port"], folder, {"OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "none"})
    command = [str(Path(sys.executable).with_name("citation-gateway")), "serve", "--port"]
    base = model_url.removesuffix("/v1") if name == "anthropic" else model_url
    model = {"NAME": MODELS[name], "API_BASE": base, "API_KEY": "none", "DIRECT": str(MODELS[name] == MODELS["direct"])}
    looks = {"GATEWAY_SECOND_LOOK__ANSWERS": "off"} if name == "rules-alone" else {}
    return _running(command, folder, {f"GATEWAY_MODEL__{key}": value for key, value in model.items()} | looks)


@asynccontextmanager
async def _running(command: list[str], folder: Path, variables: dict[str, str]) -> AsyncIterator[Process]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    began = time.perf_counter()
    with (folder / f"{port}.log").open("wb") as log:
        process = await asyncio.create_subprocess_exec(
            *command, str(port), cwd=folder, env=os.environ | variables, stdout=log, stderr=log
        )
    try:
        while process.returncode is None:
            with suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", f"http://127.0.0.1:{port}/readyz"):
                    break
            await asyncio.sleep(0.02)
        else:
            sys.exit((folder / f"{port}.log").read_text())
        yield Process(process.pid, f"http://127.0.0.1:{port}", time.perf_counter() - began)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
