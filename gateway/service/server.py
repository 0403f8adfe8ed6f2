"""Running the application on uvicorn."""

import gc
import socket

import uvicorn
from starlette.applications import Starlette

from gateway.service.access import exposure
from gateway.service.admission import FAREWELL_SECONDS, Admission
from gateway.service.app import build_app
from gateway.settings import ConfigError, Settings


class Server(uvicorn.Server):
    def __init__(self, app: Starlette, settings: Settings) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                server_header=False,
                ws="none",
                lifespan="on",
                timeout_keep_alive=75,
                timeout_graceful_shutdown=round(settings.server.shutdown_seconds + FAREWELL_SECONDS),
            )
        )
        self._admission: Admission = app.state.admission

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._admission.drain()
        await super().shutdown(sockets)


def bind(settings: Settings) -> socket.socket:
    host, port = settings.server.host, settings.server.port
    if problem := exposure(settings):
        raise ConfigError(problem)
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConfigError(f"server.host, server.port: cannot listen on {host}:{port}: {error.strerror}") from None


def serve(settings: Settings) -> bool:
    """Serve until a signal says to stop. Returns whether the service started."""
    with bind(settings) as listener:
        server = Server(build_app(settings), settings)
        # What was imported lives for good, so the collector need not walk it again and again.
        gc.freeze()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.server.host, settings.server.host)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Citation Gateway is at {address}", flush=True)
        server.run([listener])
    return server.started
