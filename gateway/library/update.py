"""Bringing a library's index up to date with its folder."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import Literal

import structlog

from gateway.domain.errors import Unreadable
from gateway.domain.material import File, Material
from gateway.domain.source import Origin
from gateway.library import folder
from gateway.library.folder import Listed
from gateway.library.identity import identify
from gateway.library.store import Entry, Snapshot, pages_of, writing
from gateway.settings import LibrarySettings
from gateway.sources.reader import Reader
from gateway.threads import compute

log = structlog.get_logger()

Outcome = Literal["added", "changed", "removed", "unchanged", "skipped"]

READS_AT_ONCE = 2
# A kill loses no more work than either, and the files that were being read.
COMMIT_SECONDS, COMMIT_FILES = 2, 100


async def update(library: LibrarySettings, reader: Reader, tell: Callable[[str], None]) -> Counter[Outcome]:
    """Tells of each file that it reads, removes or skips."""
    files = await asyncio.to_thread(folder.listing, library.path, library.index)
    outcomes = Counter[Outcome]()
    with writing(library.place) as writer:
        known = {entry.path: entry for entry in Snapshot(library.place).entries}
        gone = sorted(known.keys() - {each.path for each in files if not each.fault})
        for path in gone:
            writer.remove(path)
            if not known[path].fault:
                outcomes["removed"] += 1
                tell(f"Removed {path}")
        due = stale(files, list(known.values()))
        for file in sorted(set(files) - set(due)):
            fault = file.fault or known[file.path].fault
            outcomes["skipped" if fault else "unchanged"] += 1
            if fault:
                tell(f"Skipped {file.path}: {fault}")

        reads: deque[asyncio.Task[tuple[Entry, list[str] | None]]] = deque()
        committed = time.monotonic()
        try:
            for number, file in enumerate(due):
                for ahead in due[number + len(reads) : number + READS_AT_ONCE]:
                    reads.append(asyncio.create_task(_read(library, reader, ahead, known.get(ahead.path))))
                entry, pages = await reads.popleft()
                writer.put(entry, pages)
                if not reads or (number + 1) % COMMIT_FILES == 0 or time.monotonic() - committed > COMMIT_SECONDS:
                    writer.commit()
                    committed = time.monotonic()
                is_new = file.path not in known or known[file.path].fault
                outcomes[
                    "skipped" if entry.fault else "unchanged" if pages is None else "added" if is_new else "changed"
                ] += 1
                tell(f"[{number + 1}/{len(due)}] {_in_words(entry)}")
        finally:
            for read in reads:
                read.cancel()
        if gone and not due:
            writer.commit()
    return outcomes


def stale(files: Sequence[Listed], entries: Sequence[Entry]) -> list[Listed]:
    """The files that are new, or have been written since they were indexed."""
    stamps = {entry.path: entry.stamp for entry in entries}
    return [each for each in files if not each.fault and stamps.get(each.path) != each.stamp]


async def _read(
    library: LibrarySettings, reader: Reader, file: Listed, old: Entry | None
) -> tuple[Entry, list[str] | None]:
    """With its pages, or None if they are as they were."""
    try:
        data = await asyncio.to_thread(folder.read, library.path, file.path)
        digest = sha256(data).hexdigest()
        if old and old.digest == digest:
            return old._replace(stamp=file.stamp), None
        content = (await reader.read(Material(file.path, Origin("file", file.path), File(data, file.path)))).content
        identity = await compute(identify, content, file.path)
        return Entry(file.path, file.stamp, digest, identity), await compute(pages_of, content, file.path)
    except Unreadable as error:
        return Entry(file.path, file.stamp, fault=str(error)), []
    except Exception:
        # One odd file must not keep all that come after it out of the index.
        log.exception("a file could not be indexed")
        return Entry(file.path, file.stamp, fault="the gateway met an internal error"), []


def _in_words(entry: Entry) -> str:
    if entry.fault:
        return f"Skipped {entry.path}: {entry.fault}"
    known = (entry.identity.company or entry.identity.filed_under or "no one company", entry.identity.description)
    return f"{entry.path}: {', '.join(filter(None, known))}"
