"""Who may ask: API keys and the platform's tokens or, without either, only this machine and its own pages."""

import hashlib
import ipaddress
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

import structlog
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gateway.domain.question import ANONYMOUS, Caller
from gateway.settings import Settings
from protocols.a2a.identity import CONTAINER_HOST

# Discovery, health and pages are read with these. An evidence page is guarded by its unguessable address.
OPEN_METHODS = ("GET", "HEAD", "OPTIONS")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def exposure(settings: Settings) -> str | None:
    """Why the service must not listen where it is told to."""
    if settings.local_only and not is_loopback(settings.server.host):
        return (
            f"server.host: anyone who can reach {settings.server.host} could use the service, since it has no auth. "
            "Set auth.keys or agentstack.platform_url, or else server.allow_unauthenticated = true."
        )
    return None


class AccessMiddleware:
    """Sets `request.state.base_url` and, where a request may ask a question, `request.state.caller`."""

    def __init__(
        self, app: ASGIApp, settings: Settings, identify: Callable[[str, str], Awaitable[Caller | None]]
    ) -> None:
        self._app = app
        self._settings = settings
        self._identify = identify
        # Looking up a digest takes the same time however much of a guess is right.
        self._callers = {
            _digest(key.get_secret_value()): Caller(f"key:{name}") for name, key in settings.auth.keys.items()
        }
        self._public = urlsplit(settings.server.public_url or "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        request.state.base_url = self._settings.server.public_url or str(request.base_url).rstrip("/")
        request.state.caller = ANONYMOUS
        if request.method in OPEN_METHODS:
            return None
        if not self._settings.authenticates:
            problem = self._stranger(request)
            return JSONResponse({"error": problem}, 403) if problem else None

        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        caller = None
        if scheme.lower() == "bearer" and (token := token.strip()):
            caller = self._callers.get(_digest(token))
            if caller is None and self._names_this_service(request):
                caller = await self._identify(token, request.state.base_url)
        if caller is None:
            problem = "A valid key is needed, sent as the header Authorization: Bearer KEY."
            return JSONResponse({"error": problem}, 401, {"WWW-Authenticate": "Bearer"})
        request.state.caller = caller
        structlog.contextvars.bind_contextvars(caller=caller.id)
        return None

    def _names_this_service(self, request: Request) -> bool:
        """A token's audience is held to the base URL, so a Host header must not pass off another agent's as ours."""
        host, port = request.scope.get("server") or ("", None)
        named = request.url.hostname or ""
        local = is_loopback(named) or named in (host, CONTAINER_HOST)
        return self._settings.server.public_url is not None or (local and request.url.port == port)

    def _stranger(self, request: Request) -> str | None:
        """Why a request must not drive a service that asks for no key."""
        if self._settings.local_only:
            if request.client and not is_loopback(request.client.host):
                return "This service has no keys, so it answers its own machine only. Set auth.keys."
            # Another site can point its own name at this machine, and its pages then count as of the same origin.
            host = request.url.hostname or ""
            if not is_loopback(host) and host != self._public.hostname:
                return "This service has no keys, so it answers only as localhost or as server.public_url."
        # Some browser extensions remove Origin. Sec-Fetch-Site then still tells another site's page.
        cross_site = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        origin = request.headers.get("origin", "null" if cross_site else None)
        own = (f"{request.url.scheme}://{request.url.netloc}", f"{self._public.scheme}://{self._public.netloc}")
        if origin is not None and origin not in (*own, *self._settings.server.cors_origins):
            return "Pages of this origin may not use the service. List it in server.cors_origins."
        return None


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
