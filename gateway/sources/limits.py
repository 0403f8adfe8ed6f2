"""How much one source may hold, and what reading it may cost. docs/sources.md lists these for users."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable

MEGABYTE = 1024 * 1024

FILE_BYTES = 110 * MEGABYTE
UNPACKED_BYTES = 1024 * MEGABYTE
# A Word document is held in memory whole, at many times this size.
WORD_XML_BYTES = 128 * MEGABYTE
PAGES = 5_000
SCANNED_PAGES = 30
CELLS = 20_000_000
CHARACTERS = 30_000_000
NESTING = 64
POINTER_CHARACTERS = 2_000

# Text formats up to this size are parsed on the event loop.
IN_PLACE_BYTES = 128 * 1024
IN_PLACE_CELLS = 30_000
IN_PLACE_TABLES = 100
# Content of more characters or cells than this is cached, and worked on in a thread, so that other answers go on.
LIGHT_CHARACTERS = 20_000
LIGHT_CELLS = 5_000
WORKER_BYTES = 3072 * MEGABYTE
PARSE_SECONDS = 120
PAGE_SECONDS = 10
CACHE_ENTRIES = 64

_in_place = ContextVar("in_place", default=False)


class _Heavy(Exception):
    pass


@contextmanager
def in_place() -> Iterator[None]:
    """Leaves its block early if a small file spreads into many cells or tables. That is work for a worker."""
    token = _in_place.set(True)
    with suppress(_Heavy):
        try:
            yield
        finally:
            _in_place.reset(token)


def check_cells(count: int, tables: int = 1) -> None:
    if count > IN_PLACE_CELLS or tables > IN_PLACE_TABLES:
        check_count(count, CELLS, "cells")
        if _in_place.get():
            raise _Heavy


def is_heavy(*contents: Content) -> bool:
    characters = sum(len(content.text) for content in contents)
    tables = (table for content in contents for table in content.tables if table.rows)
    return characters > LIGHT_CHARACTERS or sum(len(table.rows) * len(table.rows[0]) for table in tables) > LIGHT_CELLS


def check_bytes(count: int) -> None:
    if count > FILE_BYTES:
        raise Unreadable(f"it is larger than the limit of {FILE_BYTES // MEGABYTE} MB")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise too_many(limit, things)


def too_many(limit: int, things: str) -> Unreadable:
    return Unreadable(f"it has more than the limit of {limit:,} {things}")
