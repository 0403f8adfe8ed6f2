"""Turns what a request supplies into sources, and measures and draws the PDF pages that are cited."""

import asyncio
import json
import os
import re
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import PurePosixPath
from typing import Any, cast

import orjson
import structlog

from gateway.bulk import dump_json, is_large
from gateway.domain.claim import Claim, Evidence
from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.domain.locator import OnPage
from gateway.domain.material import Data, File, Link, Material, Missing, Payload, Prose
from gateway.domain.source import Source
from gateway.settings import LimitSettings
from gateway.sources import limits
from gateway.sources.cache import Cache
from gateway.sources.fetch import Fetcher
from gateway.sources.formats.dispatch import Format, parse, recognise
from gateway.sources.formats.markdown import read_markdown
from gateway.sources.formats.pdf.content import PageImage, assemble, in_order
from gateway.sources.formats.records import read_value, too_deep
from gateway.sources.scanning import Progress, Scanner
from gateway.sources.workers import Workers
from gateway.threads import compute, compute_if

__all__ = ["PageImage", "Reader"]

log = structlog.get_logger()

_PDF = "gateway.sources.formats.pdf.jobs"
_FORMATS = "gateway.sources.formats.dispatch"
# One PDF takes at most half of the parsers, so that others are read meanwhile.
_PDF_SHARES = min(os.cpu_count() or 1, 4)
_PARSERS = max(4, 2 * _PDF_SHARES)
_SHARED_PDF_BYTES = 100_000
_CACHE_MEGABYTES = LimitSettings().cache_megabytes
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Reader:
    def __init__(self, fetcher: Fetcher, cache_megabytes: float = _CACHE_MEGABYTES) -> None:
        self._fetcher = fetcher
        self.cache = Cache(cache_megabytes * limits.MEGABYTE)
        self._parsers = Workers(_PARSERS, limits.PARSE_SECONDS, "gateway.sources.worker")
        # Apart from the parsers and from each other, since an answer that is streaming waits for its boxes.
        self._measurers = Workers(2, limits.PAGE_SECONDS, _PDF)
        self._painters = Workers(2, limits.PAGE_SECONDS, _PDF)
        self._scanner = Scanner()

    async def read(self, material: Material, progress: Progress | None = None) -> Source:
        """Raises Unreadable, for an empty result too."""
        original = await self.original(material.payload)
        content = await self._content(original, progress)
        if not content.tables and (not content.text or content.text.isspace()):
            raise Unreadable("it returned no data" if isinstance(material.payload, Data) else "it is empty")
        if content.pdf is not None:
            self._measurers.warm()
        origin = replace(material.origin, read_at=material.origin.read_at or datetime.now(UTC))
        return Source(material.id, origin, content, original)

    async def measure(self, claim: Claim) -> Claim:
        """The claim with boxes for its evidence in PDFs, as far as they can be measured."""
        wanted: dict[Content, dict[OnPage, None]] = {}
        for evidence in (*claim.evidence, *(each for fault in claim.faults for each in fault.evidence)):
            if isinstance(evidence.locator, OnPage) and not evidence.locator.boxes and evidence.source.content.pdf:
                wanted.setdefault(evidence.source.content, {})[evidence.locator] = None
        if not wanted:
            return claim
        measured = {content: await self._boxes(content, list(spans)) for content, spans in wanted.items()}

        def boxed(evidence: Evidence) -> Evidence:
            if not isinstance(evidence.locator, OnPage):
                return evidence
            locator = measured.get(evidence.source.content, {}).get(evidence.locator, evidence.locator)
            return replace(evidence, locator=locator)

        return claim.with_evidence(boxed)

    async def extract_page(self, content: Content, page: int) -> bytes:
        """A PDF of just this page, counted from 1."""
        return cast(bytes, await self._painters.call(f"{_PDF}:extract_page", content.pdf, page))

    async def render_page(self, pdf: bytes, page: int) -> PageImage:
        return cast(PageImage, await self._painters.call(f"{_PDF}:render_page", pdf, page))

    async def work(self, function: str, *arguments: Any) -> Any:
        """Runs "module:function" in a parser's process, under its limits. Raises Unreadable."""
        return await self._parsers.call(function, *arguments)

    async def aclose(self) -> None:
        for part in (self.cache, self._parsers, self._measurers, self._painters, self._scanner):
            await part.aclose()

    async def original(self, payload: Payload) -> File | Prose | Data:
        """What there is to read: for a link, the file behind it."""
        match payload:
            case Missing(cause):
                raise Unreadable(cause)
            case Link(url, name, media_type):
                file = await self._fetcher.get(url)
                named = name if name and PurePosixPath(name).suffix and "://" not in name else file.name
                return File(file.data, named, media_type or file.media_type)
            case Prose(text) | Data(str(text)):
                limits.check_count(len(text), limits.CHARACTERS, "characters")
                return Prose(text if text.isascii() else _SURROGATE.sub("\ufffd", text))
            case _:
                return payload

    async def _content(self, original: File | Prose | Data, progress: Progress | None) -> Content:
        match original:
            case Prose(text):
                return await self._prose(text)
            case Data(value):
                return await self._data(value)
            case File():
                return await self._file(original, progress)

    async def _data(self, value: Any) -> Content:
        try:
            data = await compute_if(is_large(value), dump_json, value)
        except orjson.JSONEncodeError:
            # It refuses very long integers, lone surrogates and deep nesting, which JSON allows.
            data = await compute(_encode, value)
        else:
            if len(data) <= limits.IN_PLACE_BYTES:
                with limits.in_place():
                    return self._shared(Data, read_value(value, sha256(data).hexdigest()))
        return await self._file(File(data, media_type="application/json"))

    async def _prose(self, text: str) -> Content:
        digest = await _digest(text.encode())
        if len(text) <= limits.IN_PLACE_BYTES:
            with limits.in_place():
                return self._shared(Prose, read_markdown(text, digest))
        return await self.cache.get(
            (digest, Prose), lambda: self._parsers.call(f"{_FORMATS}:read_markdown", text, digest)
        )

    async def _file(self, file: File, progress: Progress | None = None) -> Content:
        limits.check_bytes(len(file.data))
        found, digest = recognise(file), await _digest(file.data)
        if found is Format.PDF:
            return await self.cache.get((digest, found), lambda: self._pdf(file.data, digest, progress))
        if found is Format.IMAGE:
            return await self.cache.get((digest, found), lambda: self._image(file.data, digest, progress))
        if found not in (Format.OFFICE, Format.HTML) and len(file.data) <= limits.IN_PLACE_BYTES:
            with limits.in_place():
                return self._shared(found, parse(found, file.data, digest))
        return await self.cache.get(
            (digest, found), lambda: self._parsers.call(f"{_FORMATS}:parse", found, file.data, digest)
        )

    def _shared(self, form: object, content: Content) -> Content:
        """What is quick to parse may still be slow to index."""
        return self.cache.keep((content.digest, form), content) if limits.is_heavy(content) else content

    async def _image(self, data: bytes, digest: str, progress: Progress | None) -> Content:
        return await self._pdf(await self._scanner.as_pdf(data), digest, progress)

    async def _pdf(self, data: bytes, digest: str, progress: Progress | None) -> Content:
        count = _PDF_SHARES if len(data) > _SHARED_PDF_BYTES else 1
        calls = [
            asyncio.create_task(self._parsers.call(f"{_PDF}:read_pages", data, share, count)) for share in range(count)
        ]
        try:
            pages = await self._scanner.read(data, in_order(await asyncio.gather(*calls)), progress)
            return await compute(assemble, [pages], data, digest)
        finally:
            for call in calls:
                call.cancel()

    async def _boxes(self, content: Content, spans: list[OnPage]) -> dict[OnPage, OnPage]:
        starts = content.pages
        local = [OnPage(at.page, at.start - starts[at.page - 1], at.end - starts[at.page - 1]) for at in spans]
        try:
            boxes = await self._measurers.call(f"{_PDF}:measure", content.digest, None, local)
            boxes = boxes or await self._measurers.call(f"{_PDF}:measure", content.digest, content.pdf, local)
        except Unreadable as error:
            log.warning("boxes not measured", cause=str(error))
            return {}
        return {span: replace(span, boxes=its) for span, its in zip(spans, boxes, strict=True)}


async def _digest(data: bytes) -> str:
    hashed = sha256(data) if len(data) < 2 * limits.MEGABYTE else await asyncio.to_thread(sha256, data)
    return hashed.hexdigest()


def _encode(value: Any) -> bytes:
    try:
        return json.dumps(value, default=str).encode()
    except RecursionError:
        raise too_deep() from None
