"""The sources that have been gathered for one question, and the judge that knows them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from typing import TYPE_CHECKING

from gateway.attribution.judge import Judge, prepare
from gateway.domain.claim import Claim
from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.domain.events import Step
from gateway.domain.material import File, Link, Material
from gateway.domain.question import Question
from gateway.domain.source import Source
from gateway.gathering import screening
from gateway.rendering import source_title
from gateway.sources import limits
from gateway.sources.reader import Reader
from gateway.threads import compute_if

if TYPE_CHECKING:
    from gateway.library.libraries import OpenLibraries

READS_AT_ONCE = 4


class Gathered:
    def __init__(self, question: Question, reader: Reader, sources: list[Source]) -> None:
        self._reader = reader
        self._reads = asyncio.Semaphore(READS_AT_ONCE)
        # The way to release each content that this question holds in the cache.
        self._held: dict[Content, Callable[[], None]] = {}
        self.sources = sources
        # Why a material gave no source, by its id.
        self.failures: dict[str, str] = {}
        self.judge = Judge(question.text, (), question.history)
        # The libraries that the caller may use.
        self.libraries: OpenLibraries | None = None

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1]()

    async def read(self, materials: Sequence[Material]) -> AsyncIterator[Step]:
        """Add what can be read, and tell of the rest."""
        files = [each for each in materials if isinstance(each.payload, File | Link)]
        if files:
            yield Step("Reading " + ", ".join(source_title(each.origin) for each in files))
        # Tells of progress, and by None that a read has ended.
        steps: asyncio.Queue[Step | None] = asyncio.Queue()
        reads = [asyncio.create_task(self._read(material, steps.put_nowait)) for material in materials]
        try:
            for read in reads:
                read.add_done_callback(lambda _: steps.put_nowait(None))
                while step := await steps.get():
                    yield step
            outcomes = await asyncio.gather(*reads)
        finally:
            for read in reads:
                read.cancel()
        for material, outcome in zip(materials, outcomes, strict=True):
            # It is the tool that failed, not the widget that matches it.
            title = material.origin.filename or material.origin.name
            if isinstance(outcome, Source):
                try:
                    await self.add(outcome)
                except Unreadable as error:
                    outcome = str(error)
            if isinstance(outcome, Source):
                warnings = [f"{title}: {note}" for note in outcome.content.notes]
            else:
                self.failures[material.id] = f"{title} could not be read: {outcome.rstrip('.')}."
                warnings = [self.failures[material.id]]
            for warning in warnings:
                yield Step(warning, warning=True)

    async def recall(self, materials: Sequence[Material]) -> None:
        """Add what earlier turns brought. What there is to say of it was said then."""
        async for _ in self.read(materials):
            pass

    async def consult(self, question: Question) -> AsyncIterator[Step]:
        """Add the library's documents for the question, after the sources that the user brought."""
        if self.libraries is None:
            return
        # The library does not stand in for a file that could not be read.
        has_own = bool(question.materials or question.exchanges)
        materials, remarks = await self.libraries.find(question.text, question.history, self.sources, beside=has_own)
        for remark in (*self.libraries.faults, *remarks):
            yield Step(remark, warning=True)
        async for step in self.read(materials):
            yield step

    async def add(self, source: Source) -> None:
        """Raises Unreadable if there is no memory for a source that was read from a file."""
        if any(known.id == source.id for known in self.sources):
            return
        self._hold(source.content)
        if is_heavy([*self.sources, source]):
            await self._reader.cache.prepare(source.content, prepare)
        self.sources.append(source)
        self.judge.add(source)

    async def place(self, claim: Claim) -> Claim:
        """The claim with its evidence in boxes, where it is on a page."""
        return await self._reader.measure(claim)

    def _hold(self, content: Content) -> None:
        if content not in self._held:
            self._held[content] = self._reader.cache.hold(content)

    async def _read(self, material: Material, tell: Callable[[Step], None]) -> Source | str:
        def progress(done: int, pages: int) -> None:
            tell(Step(f"Reading {source_title(material.origin)} by OCR: {done} of {pages} pages"))

        try:
            screening.refuse_error(material)
            async with self._reads:
                source = await self._reader.read(material, progress)
                self._hold(source.content)
                # Small files are parsed without a pause, and a hundred of them must not be in one go.
                await asyncio.sleep(0)
            await compute_if(bool(source.origin.params) and is_heavy([source]), screening.refuse_mismatch, source)
        except Unreadable as error:
            return str(error)
        return source


def is_heavy(sources: Sequence[Source]) -> bool:
    return limits.is_heavy(*(source.content for source in sources))
