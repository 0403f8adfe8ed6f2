"""The libraries that a caller may use, and their documents as materials of a question.

An index only says which files to read. They are read as they are now, so nothing is cited from old content.
"""

import asyncio
from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

import structlog

from gateway.answering.extractive.query import LONGEST_QUESTION
from gateway.domain.errors import GatewayError, Unreadable
from gateway.domain.material import File, Material
from gateway.domain.question import OPERATOR, Caller, Turn
from gateway.domain.source import Origin, Source
from gateway.library import folder
from gateway.library.choice import Catalogue
from gateway.library.identity import Identity, identify
from gateway.library.picking import Document
from gateway.library.store import Snapshot, version
from gateway.settings import LibrarySettings
from gateway.sources.reader import Reader
from gateway.sources.selection.index import Phrase
from gateway.threads import compute

log = structlog.get_logger()

NOTHING_FITS = "No document in the library fits the question."


class Found(NamedTuple):
    materials: list[Material]
    # What the user should know.
    remarks: list[str]


class OpenLibraries:
    """What some libraries held when they were last indexed."""

    def __init__(self, opened: Mapping[LibrarySettings, Snapshot], faults: Sequence[str], reader: Reader) -> None:
        self.opened, self.faults = opened, faults
        self._reader = reader
        self._folders = {library.name: library.path for library in opened}
        self._documents = {
            library.name: {
                each.path: Document(library.name, each.path, each.digest, each.identity)
                for each in snapshot.entries
                if not each.fault
            }
            for library, snapshot in opened.items()
        }
        self.catalogue = Catalogue([each for own in self._documents.values() for each in own.values()], self._search)

    async def find(
        self, question: str, history: Sequence[Turn] = (), at_hand: Sequence[Source] = (), *, beside: bool = False
    ) -> Found:
        """The documents for a question. `beside` the user's own sources, only those that it names and they lack."""
        attached = None
        if beside:
            if not await compute(any, self.catalogue.companies.named_in(question[:LONGEST_QUESTION])):
                return Found([], [])
            files = [each for each in at_hand if each.origin.kind in ("file", "web") or each.origin.filename]
            attached = [
                await compute(identify, each.content, each.origin.filename or each.origin.name) for each in files
            ]
        documents, remarks = await asyncio.to_thread(self.catalogue.choose, question, history, attached)
        digests, ids = {each.content.digest for each in at_hand}, {each.id for each in at_hand}
        read = {(each.origin.library, each.id) for each in at_hand}
        materials = []
        for document in (
            each for each in documents if each.digest not in digests and (each.library, each.path) not in read
        ):
            name = f"{document.library}/{document.path}" if document.path in ids else document.path
            try:
                file, identity = await self._read(document)
            except Unreadable as error:
                remarks.append(f"{document.path} is in the library's index, but could not be read: {error}.")
                continue
            if self._owner(identity) != self._owner(document.identity) or identity.period != document.identity.period:
                remarks.append(f"{document.path} is now of another company or period: run citation-gateway index.")
            params = {"company": owner} if (owner := self._owner(identity)) else {}
            materials.append(
                Material(name, Origin("file", name, identity.description, params, library=document.library), file)
            )
            ids.add(name)
        return Found(materials, remarks if documents or remarks or beside or not self.opened else [NOTHING_FITS])

    async def _read(self, document: Document) -> tuple[File, Identity]:
        file = File(await asyncio.to_thread(folder.read, self._folders[document.library], document.path), document.path)
        if (await asyncio.to_thread(sha256, file.data)).hexdigest() == document.digest:
            return file, document.identity
        source = await self._reader.read(Material(document.path, Origin("file", document.path), file))
        return file, await compute(identify, source.content, document.path)

    def _owner(self, identity: Identity) -> str:
        company = self.catalogue.companies.of(identity)
        return company.name if company else identity.company or identity.filed_under

    def _search(
        self, phrases: Mapping[Phrase, float], among: Sequence[Document], naming: Sequence[Phrase] = ()
    ) -> dict[Document, float]:
        found: dict[Document, float] = {}
        for library, snapshot in self.opened.items():
            paths = [each.path for each in among if each.library == library.name]
            scores = snapshot.scores(phrases, paths, naming)
            found |= {self._documents[library.name][path]: score for path, score in scores.items()}
        return found


class Libraries:
    def __init__(self, libraries: Sequence[LibrarySettings], reader: Reader) -> None:
        self._libraries, self._reader = libraries, reader
        self._snapshots: dict[LibrarySettings, tuple[object, Snapshot]] = {}
        self._opened: dict[tuple[LibrarySettings, ...], OpenLibraries] = {}
        self._opening = asyncio.Lock()

    async def open(self, caller: Caller) -> OpenLibraries | None:
        """As of the latest commit of each index. None if there is no library for this caller."""
        allowed = tuple(each for each in self._libraries if _admits(each, caller))
        if not allowed:
            return None
        async with self._opening:
            return await asyncio.to_thread(self._open, allowed)

    def _open(self, allowed: tuple[LibrarySettings, ...]) -> OpenLibraries:
        opened, faults = {}, []
        for library in allowed:
            try:
                if snapshot := self._snapshot(library):
                    opened[library] = snapshot
                else:
                    faults.append(f"The library {library.name} has no index yet: run citation-gateway index.")
            except GatewayError as error:
                log.error("library not opened", library=library.name, cause=str(error))
                faults.append(f"The library {library.name} could not be opened: run citation-gateway doctor.")
        libraries = self._opened.get(allowed)
        if libraries is None or (libraries.opened, libraries.faults) != (opened, faults):
            libraries = self._opened[allowed] = OpenLibraries(opened, faults, self._reader)
        return libraries

    def _snapshot(self, library: LibrarySettings) -> Snapshot | None:
        if (now := version(library.place)) is None:
            return None
        if library not in self._snapshots or self._snapshots[library][0] != now:
            self._snapshots[library] = now, Snapshot(library.place)
        return self._snapshots[library][1]


def _admits(library: LibrarySettings, caller: Caller) -> bool:
    if library.callers is None or caller == OPERATOR:
        return True
    return any(caller.id == (name if name.startswith("platform:") else f"key:{name}") for name in library.callers)
