"""Running the application on uvicorn."""

import signal
import socket
import sys
from contextlib import AsyncExitStack

import uvicorn
from starlette.applications import Starlette

from gateway.service.access import exposure
from gateway.service.admission import FAREWELL_SECONDS
from gateway.service.app import build_app
from gateway.service.collector import Collector
from gateway.settings import MEGABYTE, ConfigError, Settings


class Server(uvicorn.Server):
    """Runs the lifespan itself, since uvicorn would log a failed start as a traceback, with its message."""

    def __init__(self, app: Starlette, settings: Settings, collector: Collector | None = None) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                lifespan="off",
                timeout_keep_alive=75,
                timeout_graceful_shutdown=round(settings.server.shutdown_seconds + FAREWELL_SECONDS),
            )
        )
        self._app = app
        self._collector = collector
        self._lifespan = AsyncExitStack()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await self._lifespan.enter_async_context(self._app.router.lifespan_context(self._app))
        if self._collector:
            self._collector.start()
        await super().startup(sockets)
        if self.should_exit:
            # Told to stop while it was starting, uvicorn would leave without a shutdown.
            await self.shutdown(sockets)
            return
        for listener in sockets or ():
            host, port = listener.getsockname()[:2]
            host = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
            print(f"Citation Gateway is at http://{host}:{port}", flush=True)

    async def on_tick(self, counter: int) -> bool:
        if self._collector:
            self._collector.look()
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.drain()
        await super().shutdown(sockets)
        if not self.force_exit:
            await self._lifespan.aclose()


def bind(settings: Settings) -> socket.socket:
    """A socket that does not listen yet, so that a proxy turns to another replica until this one is ready."""
    host, port = settings.server.host, settings.server.port
    if problem := exposure(settings):
        raise ConfigError(problem)
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise ConfigError(f"server.host, server.port: cannot listen on {host}:{port}: {error.strerror}") from None
    return listener


def serve(settings: Settings) -> None:
    """Serve until a signal says to stop."""
    with bind(settings) as listener:
        app = build_app(settings)
        server = Server(app, settings, Collector(app.state.accounted_bytes, settings.limits.cache_megabytes * MEGABYTE))
        # While a thread computes, the loop waits this long after each of its system calls.
        sys.setswitchinterval(0.001)
        # After its shutdown, uvicorn raises the signal again. With this handler, the exit status is still 0.
        signal.signal(signal.SIGTERM, server.handle_exit)
        server.run([listener])
