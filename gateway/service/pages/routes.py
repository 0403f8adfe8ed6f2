"""The home page, the evidence pages and their assets.

Every link is relative, so the pages work under any path prefix.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

import gateway
from gateway.domain.errors import StorageUnavailable, Unreadable
from gateway.service.exports.formats import NotExported
from gateway.service.pages import downloads
from gateway.service.pages.drawing import Drawing
from gateway.service.pages.views import audit_record, render
from gateway.settings import EXTRACTIVE, MEGABYTE, Settings
from gateway.sources.reader import Reader
from gateway.storage.evidence import DAY, EvidenceStore, Expired, NotFound, NotKept
from gateway.storage.evidence_format import Exhibit, NewerFormat
from protocols.a2a.request import MOST_PARTS

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow, noarchive",
}
PROBLEMS: dict[type[Exception], tuple[str, int]] = {
    NotFound: ("missing", 404),
    NotKept: ("off", 200),
    Expired: ("expired", 410),
    StorageUnavailable: ("unavailable", 503),
    NewerFormat: ("newer", 503),
    Unreadable: ("unreadable", 500),
    NotExported: ("unwritten", 500),
}

Endpoint = Callable[[Request], Awaitable[Response]]


def routes(settings: Settings, evidence: EvidenceStore, reader: Reader) -> list[BaseRoute]:
    async def home(request: Request) -> Response:
        return await _page(
            "home.html",
            root="./",
            model=settings.model.name,
            looker=(settings.second_look.model or settings.model).name if settings.looks_at_drafts else None,
            extractive=settings.model.name == EXTRACTIVE,
            base_url=request.state.base_url,
            # The page is open to all, so it tells of no library that is not.
            has_library=any(each.callers is None for each in settings.libraries),
            keyed=bool(settings.auth.keys),
            on_platform=bool(settings.agentstack.platform_url),
            # Files travel as base64.
            upload_bytes=int(settings.limits.body_megabytes * MEGABYTE * 3 / 4),
            stores_evidence=settings.storage.evidence,
            most_files=MOST_PARTS - 1,
            conversation_seconds=settings.storage.conversation_days * DAY,
        )

    pages = EvidencePages(evidence)
    download = _explained(downloads.Downloads(evidence, reader, HEADERS).respond)
    return [
        Route("/", home),
        Route("/draw", Drawing(HEADERS).respond, methods=["POST"]),
        Route("/evidence/{key}", _explained(pages.answer)),
        Route("/evidence/{key}/", _explained(pages.answer)),
        Route("/evidence/{key}/audit.json", _explained(pages.audit)),
        *(Route(f"/evidence/{{key}}/{name}", download) for name in downloads.NAMES),
        Route("/evidence/{key}/source/{source}/page/{page}.png", _explained(pages.picture)),
        Route("/evidence/{key}/{claim:path}", _explained(pages.claim)),
        Mount("/static/sample", Assets(directory=Path(gateway.__file__).with_name("sample"))),
        Mount("/static", Assets(directory=Path(__file__).with_name("static"))),
    ]


class EvidencePages:
    def __init__(self, store: EvidenceStore) -> None:
        self._store = store

    async def answer(self, request: Request) -> Response:
        key = request.path_params["key"]
        return await _page("answer.html", root=_root(request), key=key, saved=await self._store.open(key))

    async def claim(self, request: Request) -> Response:
        key = request.path_params["key"]
        saved = await self._store.open(key)
        number = _number(request.path_params["claim"])
        if number > len(saved["exhibits"]):
            raise NotFound
        first = request.query_params.get("source")
        exhibits = sorted(saved["exhibits"][number - 1], key=lambda shown: str(shown["source"] + 1) != first)
        sizes = await self._page_sizes(key, exhibits)
        values: dict[str, Any] = {"root": _root(request), "key": key, "saved": saved, "number": number, "sizes": sizes}
        if (enlarged := request.query_params.get("page")) is None:
            return await _page("claim.html", exhibits=exhibits, **values)
        for shown in exhibits[:1]:
            for page in shown["pages"]:
                if str(page["number"]) == enlarged and (shown["source"], page["number"]) in sizes:
                    return await _page("enlarged.html", shown=shown, page=page, **values)
        raise NotFound

    async def picture(self, request: Request) -> Response:
        path = request.path_params
        picture = await self._store.picture(path["key"], _number(path["source"]) - 1, _number(path["page"]))
        return Response(picture.png, media_type="image/png", headers=HEADERS)

    async def audit(self, request: Request) -> Response:
        saved = await self._store.open(request.path_params["key"])
        download = {"Content-Disposition": f'attachment; filename="audit-{saved["report"]["id"]}.json"'}
        body = json.dumps(audit_record(saved), indent=2, ensure_ascii=False).encode(errors="backslashreplace")
        return Response(body, media_type="application/json", headers=HEADERS | download)

    async def _page_sizes(self, key: str, exhibits: list[Exhibit]) -> dict[tuple[int, int], tuple[float, float]]:
        """The size in points of each cited page that can be drawn, by its source and number."""
        sizes = {}
        for shown in exhibits:
            for page in shown["pages"]:
                try:
                    picture = await self._store.picture(key, shown["source"], page["number"])
                except (NotFound, Unreadable):
                    continue
                sizes[shown["source"], page["number"]] = picture.width, picture.height
        return sizes


class Assets(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        """Browsers must ask again each time, or an upgraded page would run with an old script."""
        response = super().file_response(*args, **kwargs)
        response.headers.update(HEADERS | {"Cache-Control": "no-cache"})
        return response


def _explained(endpoint: Endpoint) -> Endpoint:
    """Answers with a page that says why there is no evidence to show, whenever there is none."""

    async def respond(request: Request) -> Response:
        try:
            return await endpoint(request)
        except tuple(PROBLEMS) as error:
            problem, status = next(found for kind, found in PROBLEMS.items() if isinstance(error, kind))
            return await _page("problem.html", status, root=_root(request), problem=problem, error=error)

    return respond


async def _page(template: str, status: int = 200, **values: Any) -> Response:
    html = await asyncio.to_thread(render, template, **values)
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    return Response(html.encode(errors="replace"), status, HEADERS, "text/html")


def _root(request: Request) -> str:
    """The way from an evidence address back up to the home page."""
    path: str = request.scope["path"]
    return "../" * (path.partition("/evidence/")[2].count("/") + 1)


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise NotFound
    return int(text)
