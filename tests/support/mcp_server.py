"""Real MCP servers on loopback sockets: the shipped example, and any that a test builds."""

import asyncio
import socket
import sys
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

import uvicorn

from tests.support.model_server import Call, Reply
from tests.support.service import free_port, listens, until

EXAMPLE = Path(__file__).parents[2] / "examples/financial_data.py"


def calling(name, arguments=None):
    return Reply(calls=[Call(name, {} if arguments is None else arguments)])


def offered(request):
    """Without the tools for long results, which come with any others."""
    names = [tool["function"]["name"] for tool in request.get("tools", [])]
    return [
        name for name in names if name not in ("search_documents", "read_document", "compare_documents", "query_table")
    ]


@asynccontextmanager
async def financial_data():
    """Yields the sections of the configuration that connect to the example."""
    port = free_port()
    process = await asyncio.create_subprocess_exec(sys.executable, EXAMPLE, "--port", str(port))
    try:
        await until(lambda: listens(port), 60)
        yield {
            "mcp_servers": [{"name": "Financial Data", "url": f"http://127.0.0.1:{port}/mcp"}],
            "widget_backends": [{"name": "Financial Data Widgets", "url": f"http://127.0.0.1:{port}"}],
        }
    finally:
        process.kill()
        await process.wait()


@asynccontextmanager
async def serving_mcp(mcp, port=0):
    """Serves a FastMCP server at /mcp, and yields the base URL."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        config = uvicorn.Config(mcp.streamable_http_app(), log_config=None, ws="none", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        server.capture_signals = nullcontext
        running = asyncio.create_task(server.serve([listener]))
        await until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await running
