"""Liveness, readiness and metrics."""

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway.domain.errors import StorageUnavailable
from gateway.service.admission import Admission
from gateway.service.metrics import Metrics
from gateway.storage.database import Database


def routes(admission: Admission, database: Database, metrics: Metrics) -> list[Route]:
    async def live(_: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def ready(_: Request) -> Response:
        if admission.draining:
            return JSONResponse({"status": "shutting down"}, 503)
        try:
            await database.ping()
        except StorageUnavailable:
            return JSONResponse({"status": "storage unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    async def measured(_: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", live), Route("/readyz", ready), Route("/metrics", measured)]
