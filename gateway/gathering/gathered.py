"""The sources that have been gathered for one question, and the judge that knows them."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from gateway.attribution.judge import Judge, prepare
from gateway.domain.claim import Claim
from gateway.domain.errors import Unreadable
from gateway.domain.events import Step
from gateway.domain.material import File, Link, Material
from gateway.domain.question import Question
from gateway.domain.source import Source
from gateway.gathering import screening
from gateway.rendering import source_title
from gateway.sources.reader import Reader
from gateway.threads import compute

# Work on content of more characters or cells than this is done in a thread, so that other answers keep streaming.
LIGHT_CHARACTERS = 20_000
LIGHT_CELLS = 5_000
READS_AT_ONCE = 4


class Gathered:
    def __init__(self, question: Question, reader: Reader, sources: list[Source]) -> None:
        self._reader = reader
        self._reads = asyncio.Semaphore(READS_AT_ONCE)
        self.sources = sources
        # Why a material gave no source, by its id.
        self.failures: dict[str, str] = {}
        self.judge = Judge(question.text, (), question.history)

    async def read(self, materials: Sequence[Material]) -> AsyncIterator[Step]:
        """Add what can be read, and tell of the rest."""
        files = [each for each in materials if isinstance(each.payload, File | Link)]
        if files:
            yield Step("Reading " + ", ".join(source_title(each.origin) for each in files))
        for material, outcome in zip(materials, await asyncio.gather(*map(self._read, materials)), strict=True):
            # It is the tool that failed, not the widget that matches it.
            title = material.origin.filename or material.origin.name
            if isinstance(outcome, Source):
                await self.add(outcome)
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

    async def add(self, source: Source) -> None:
        if any(known.id == source.id for known in self.sources):
            return
        if is_heavy([source]):
            await compute(prepare, source.content)
        self.sources.append(source)
        self.judge.add(source)

    async def place(self, claim: Claim) -> Claim:
        """The claim with its evidence in boxes, where it is on a page."""
        return await self._reader.measure(claim)

    async def _read(self, material: Material) -> Source | str:
        try:
            screening.refuse_error(material)
            async with self._reads:
                source = await self._reader.read(material)
            screening.refuse_mismatch(source)
        except Unreadable as error:
            return str(error)
        return source


def is_heavy(sources: Sequence[Source]) -> bool:
    characters = sum(len(source.content.text) for source in sources)
    tables = (table for source in sources for table in source.content.tables if table.rows)
    return characters > LIGHT_CHARACTERS or sum(len(table.rows) * len(table.rows[0]) for table in tables) > LIGHT_CELLS
