"""The ASGI application: builds the middle, and hands it to the doors."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from gateway.pipeline import Pipeline
from gateway.service import health
from gateway.service.access import AccessMiddleware
from gateway.service.admission import Admission
from gateway.service.body import BodyLimitMiddleware
from gateway.service.lag import Lag
from gateway.service.logs import TRACE_HEADER, TraceMiddleware, configure_logs
from gateway.service.metrics import Metrics
from gateway.service.pages import routes as pages
from gateway.settings import Settings, load_settings
from gateway.storage.database import Database
from gateway.storage.evidence import EvidenceStore
from protocols.a2a.routes import A2ADoor
from protocols.openbb import routes as workspace


def create_app(config: str | os.PathLike[str] | None = None) -> Starlette:
    """The service, configured by the file `config`, else by ./config.toml if there is one, and by the environment."""
    settings = load_settings(None if config is None else Path(config))
    configure_logs(settings.log.level)
    return build_app(settings)


def build_app(settings: Settings) -> Starlette:
    pipeline = Pipeline(settings)
    metrics = Metrics()
    lag = Lag(metrics.lag.observe)
    admission = Admission(settings, pipeline, metrics, lag)
    database = Database(settings.storage, metrics.storage_failures.inc)
    metrics.storage_writable.set_function(lambda: bool(database.is_writable))
    evidence = EvidenceStore(database, settings.storage, pipeline.reader)
    a2a = A2ADoor(settings, partial(admission.admit, "a2a"), metrics.count_task, database, evidence, pipeline.fetcher)

    def drain() -> None:
        admission.drain()
        a2a.drain(settings.server.shutdown_seconds)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(database.aclose)
            stack.push_async_callback(pipeline.aclose)
            await database.start()
            await pipeline.start()
            await a2a.start()
            lag.start()
            stack.callback(lag.stop)
            try:
                yield
            finally:
                # A2A tasks outlive their connections.
                await a2a.aclose(admission.drain())

    app = Starlette(
        routes=[
            *workspace.routes(settings, admission.door("workspace"), evidence, database),
            *a2a.routes,
            *health.routes(admission, database, metrics),
            *pages.routes(settings, evidence, pipeline.reader),
        ],
        middleware=[
            Middleware(TraceMiddleware),
            Middleware(
                CORSMiddleware,
                allow_origins=settings.server.cors_origins,
                allow_methods=("GET", "POST"),
                allow_headers=("*",),
                allow_private_network=True,
                expose_headers=(TRACE_HEADER,),
            ),
            Middleware(AccessMiddleware, settings=settings, identify=a2a.identify),
            Middleware(BodyLimitMiddleware, limits=settings.limits, admission=admission),
        ],
        lifespan=lifespan,
    )
    # For the server to call as soon as it is told to stop, while its connections are still open.
    app.state.drain = drain
    app.state.accounted_bytes = admission.accounted_bytes
    return app
