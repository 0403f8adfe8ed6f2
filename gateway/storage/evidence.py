"""Each answer's evidence, kept behind an address that cannot be guessed.

An address's key is its expiry time and 144 random bits. The database holds only the key's hash, so reading the table
gives no link, and a link can say that it has expired after its rows are gone.
"""

import hashlib
import math
import re
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import insert, select

from gateway.domain.errors import GatewayError, Unreadable
from gateway.domain.question import Question
from gateway.domain.report import Report
from gateway.domain.source import Source
from gateway.settings import StorageSettings
from gateway.sources.reader import PageImage, Reader
from gateway.storage import schema
from gateway.storage.database import Database
from gateway.storage.evidence_format import Saved, decode, encode
from gateway.storage.evidence_record import Composer
from gateway.threads import compute_if

DAY = 86_400
KEY = re.compile(r"([0-9a-f]{1,9})-[A-Za-z0-9_-]{24}")
# No link was made before 2020, so an earlier expiry is a damaged link.
FIRST_EXPIRY = 1_577_836_800
LAST_EXPIRY = 16**9 - 1
# The key of every link that is given out while storing is off.
NO_KEY = "off"
RECORD_PART = "record"
DRAFT_PART = "draft"
PICTURES_KEPT = 8


_INSERT = insert(schema.evidence)


class NotKept(GatewayError):
    """Storing is turned off, or was when the link was made."""


class Expired(GatewayError):
    def __init__(self, when: datetime) -> None:
        super().__init__(when)
        self.when = when


class NotFound(GatewayError):
    """The address is wrong, or its answer has not been saved yet."""


class EvidenceStore:
    def __init__(self, database: Database, settings: StorageSettings, reader: Reader) -> None:
        self._database = database
        self._settings = settings
        self._reader = reader
        self._pictures: dict[bytes, PageImage] = {}

    def begin(self, question: Question, base_url: str) -> "Record":
        expiry = min(math.ceil(time.time() + self._settings.evidence_days * DAY), LAST_EXPIRY)
        key = f"{expiry:x}-{secrets.token_urlsafe(18)}" if self._settings.evidence else NO_KEY
        return Record(self._database, self._reader, question.text, base_url, key, expiry)

    async def open(self, key: str) -> Saved:
        return await decode(await self._load(key, RECORD_PART))

    async def word_file(self, key: str) -> bytes | None:
        """The draft that was checked, if it was a Word document."""
        with suppress(NotFound):
            return await self._load(key, DRAFT_PART)
        return None

    async def picture(self, key: str, source_index: int, page: int) -> PageImage:
        """A cited PDF page. A view asks twice, for its size and for its pixels, so the latest few are remembered."""
        pdf = await self._load(key, _page_part(source_index, page))
        if (picture := self._pictures.get(pdf)) is None:
            picture = self._pictures[pdf] = await self._reader.render_page(pdf, 1)
            if len(self._pictures) > PICTURES_KEPT:
                del self._pictures[next(iter(self._pictures))]
        return picture

    async def _load(self, key: str, part: str) -> bytes:
        if key == NO_KEY or not self._settings.evidence:
            raise NotKept
        if not (found := KEY.fullmatch(key)) or (expiry := int(found[1], 16)) < FIRST_EXPIRY:
            raise NotFound
        if expiry <= time.time():
            raise Expired(datetime.fromtimestamp(expiry, UTC))
        table = schema.evidence.c
        query = select(table.body).where(table.key == _digest(key), table.part == part)
        body = await self._database.run(lambda connection: connection.scalar(query))
        if body is None:
            raise NotFound
        return bytes(body)


class Record:
    """One answer's evidence. Its links can be given out while the answer streams, and open once it is saved."""

    def __init__(self, database: Database, reader: Reader, question: str, base_url: str, key: str, expiry: int) -> None:
        self.url = f"{base_url}/evidence/{key}"
        self._database = database
        self._reader = reader
        self._key = key
        self._expiry = expiry
        self._composer = Composer(question, _digest(key)[:12], expiry)

    def link(self, claim_index: int, source: Source | None = None) -> str:
        """The page of one claim, with `source` first among its evidence."""
        page = f"{self.url}/{claim_index + 1}"
        return page if source is None else f"{page}?source={self._composer.index(source) + 1}"

    async def save(self, report: Report, failure: str | None = None) -> None:
        """Stores the answer, once. `failure` says why it is incomplete, if it is."""
        if self._key == NO_KEY:
            return
        saved = await compute_if(report.is_long, self._composer.compose, report, failure)
        parts = {RECORD_PART: await compute_if(report.is_long, encode, saved), **await self._cited_pages(saved)}
        if report.draft and report.draft.word_file:
            parts[DRAFT_PART] = report.draft.word_file
        key = _digest(self._key)
        rows = [{"key": key, "part": part, "expires_at": self._expiry, "body": body} for part, body in parts.items()]
        await self._database.run(lambda connection: connection.execute(_INSERT, rows).close())

    async def _cited_pages(self, saved: Saved) -> dict[str, bytes]:
        sources = self._composer.sources
        cited = {
            (shown["source"], page["number"])
            for exhibits in saved["exhibits"]
            for shown in exhibits
            for page in shown["pages"]
        }
        pages = {}
        for index, page in cited:
            # A page that cannot be copied is still shown by its excerpt.
            with suppress(Unreadable):
                pages[_page_part(index, page)] = await self._reader.extract_page(sources[index].content, page)
        return pages


def _page_part(source_index: int, page: int) -> str:
    return f"page/{source_index}/{page}"


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
