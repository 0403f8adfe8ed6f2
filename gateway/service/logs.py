"""JSON logs on standard error, with one trace id for each request and none of its content."""

import logging
import re
import sys
import time
import traceback
import uuid

import structlog
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.typing import EventDict, Processor, WrappedLogger

log = structlog.get_logger()
TRACE_HEADER = "X-Trace-Id"
# Probes would drown the rest, so they are logged only at the debug level.
PROBES = ("/healthz", "/readyz", "/metrics", "/.well-known/agent-card.json")


def configure_logs(level: str) -> None:
    processors: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        _trace_without_message,
    ]
    structlog.configure(
        [*processors, structlog.processors.JSONRenderer()],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=structlog.processors.JSONRenderer(), foreign_pre_chain=[_library_event, *processors]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)


def _library_event(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """Libraries put addresses, headers and bodies in their messages, so only the server's own are kept."""
    record: logging.LogRecord = event["_record"]
    event["logger"] = record.name
    if not record.name.startswith("uvicorn"):
        event["event"] = f"message from {record.module}.{record.funcName}, line {record.lineno}"
    return event


def _trace_without_message(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An exception's message may quote a source or a key. Its type and its frames do not."""
    info = event.pop("exc_info", None)
    error = info[1] if isinstance(info, tuple) else info if isinstance(info, BaseException) else sys.exception()
    if info and error:
        event["exception"] = type(error).__name__
        event["frames"] = [
            f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
    return event


class TraceMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get(TRACE_HEADER, "")
        trace_id = given if re.fullmatch(r"[A-Za-z0-9_-]{8,64}", given) else str(uuid.uuid4())
        began, status = time.perf_counter(), None

        async def traced(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)[TRACE_HEADER] = trace_id
            await send(message)

        structlog.contextvars.clear_contextvars()
        structlog.contextvars.bind_contextvars(trace_id=trace_id)
        try:
            return await self._app(scope, receive, traced)
        finally:
            # The route's pattern stands for its path, since an evidence address is a secret.
            route = getattr(scope.get("route"), "path", None)
            write = log.debug if route in PROBES else log.info
            write(
                "request",
                method=scope["method"],
                route=route,
                status=status,
                seconds=round(time.perf_counter() - began, 3),
            )
