"""A stored answer as a Word file, as a tie-out, and as text for the clipboard."""

import asyncio
import re
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response

from gateway.service.exports.formats import CLIPBOARD, EXCEL, MEDIA_TYPES, WORD, export
from gateway.sources.reader import Reader
from gateway.storage.evidence import EvidenceStore
from gateway.storage.evidence_format import Saved

NAMES = (f"checked{WORD}", f"tie-out{EXCEL}", f"with-sources{CLIPBOARD}")
LONGEST_STEM = 100


class Downloads:
    def __init__(self, store: EvidenceStore, reader: Reader, headers: dict[str, str]) -> None:
        self._store = store
        self._reader = reader
        self._headers = headers
        # A link needs no key, so those who hold one never take more than one parser from the questions.
        self._turn = asyncio.Lock()

    async def respond(self, request: Request) -> Response:
        key, name = request.path_params["key"], PurePosixPath(request.scope["path"])
        saved = await self._store.open(key)
        async with self._turn:
            word_file = await self._store.word_file(key) if name.suffix == WORD else None
            body = await export(self._reader, name.suffix, saved, word_file)
        disposition = f"attachment; filename=\"{name.name}\"; filename*=UTF-8''{_file_name(saved, name.name)}"
        return Response(body, 200, self._headers | {"Content-Disposition": disposition}, MEDIA_TYPES[name.suffix])


def _file_name(saved: Saved, ending: str) -> str:
    """After the draft, but never the draft's own, which saving would overwrite."""
    report = saved["report"]
    stem = PurePosixPath(report["draft"]).stem if "draft" in report else f"answer-{report['id']}"
    return quote(re.sub(r"[^\w .,()&+-]", "_", stem)[:LONGEST_STEM] + f"-{ending}", safe="")
