"""Has the scanned pages of a PDF read by OCR, in workers of their own, where the `ocr` extra is installed."""

import asyncio
from collections.abc import Callable, Sequence
from typing import cast

from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.formats import ocr
from gateway.sources.formats.pdf.content import PageText
from gateway.sources.workers import Workers

# Is told how many of a file's scanned pages have been read, and how many will be.
Progress = Callable[[int, int], None]

_SCANS = "gateway.sources.formats.pdf.scans"
_WORKERS = 2


class Scanner:
    def __init__(self) -> None:
        self._workers = Workers(_WORKERS, limits.PARSE_SECONDS, "gateway.sources.worker")

    async def as_pdf(self, image: bytes) -> bytes:
        return cast(bytes, await self._workers.call(f"{_SCANS}:as_pdf", image))

    async def read(self, data: bytes, pages: Sequence[PageText], progress: Progress | None) -> list[PageText]:
        """The pages, with the first scanned ones read."""
        done = list(pages)
        scanned = [index for index, page in enumerate(pages) if page.fault == "scanned"]
        wanted = scanned[: limits.SCANNED_PAGES] if scanned and ocr.is_installed() else []
        waiting, finished = iter(wanted), 0

        async def work() -> None:
            nonlocal finished
            # One page at a time, so that other files take turns with this one.
            for index in waiting:
                try:
                    done[index] = await self._workers.call(f"{_SCANS}:read_scan", data, index)
                except Unreadable:
                    done[index] = PageText("", fault="illegible")
                finished += 1
                if progress:
                    progress(finished, len(wanted))

        if wanted and progress:
            progress(0, len(wanted))
        await asyncio.gather(*(work() for _ in wanted[:_WORKERS]))
        return done

    async def aclose(self) -> None:
        await self._workers.aclose()
