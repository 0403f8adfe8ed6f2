"""The gateway as a2a-tck needs it, on port 7777. docs/a2a.md has the results.

The kit for 0.3 sends without `blocking` and expects a task to stay open for some seconds, so the model is slow:

    python -m tests.a2a.conformance 0.3
    python run_tck.py --sut-url http://127.0.0.1:7777/a2a --transports jsonrpc --category mandatory

Run the second command in the kit's folder and environment, once for each category. For 1.0:

    python -m tests.a2a.conformance 1.0
    python run_tck.py --sut-host http://127.0.0.1:7777 --transport jsonrpc

That kit skips 13 tests that need a task which asks for input. Given a running task in its place, 11 of them pass and 2
are skipped.
"""

import argparse
import asyncio
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.model_server import ModelServer, Reply
from tests.support.service import Replica


async def serve(folder, version):
    async with ModelServer(Reply("This answer takes the model about five seconds to write.", pace=0.5)) as slow:
        model = {"name": "openai/slow", "api_base": slow.url}
        async with Replica(folder, port=7777, model=model, a2a={"blocking_by_default": version == "1.0"}):
            await asyncio.Event().wait()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("version", choices=("0.3", "1.0"))
    with TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        asyncio.run(serve(Path(folder), parser.parse_args().version))
