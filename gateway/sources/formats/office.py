"""Office files, which are ZIP archives or, if they are old or encrypted, compound files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.sources import limits

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin"}
_WORKBOOK_STREAMS = ("Workbook", "Book", "WORKBOOK", "BOOK")
# The names of a compound file's streams, and why a file that has one is not read.
_STREAMS = {
    "EncryptedPackage": "it is encrypted, and needs a password",
    "WordDocument": "it is in Word's old DOC format; save it as DOCX",
    "PowerPoint Document": "it is in PowerPoint's old PPT format; save it as PPTX",
}


class Kind(Enum):
    WORKBOOK = auto()
    WORD = auto()
    SLIDES = auto()


def read_office(data: bytes, digest: str) -> Content:
    with unpacking():
        if (kind := kind_of(data)) is Kind.WORD:
            from gateway.sources.formats.word import read_word

            return read_word(data, digest)
        if kind is Kind.SLIDES:
            from gateway.sources.formats.slides import read_slides

            return read_slides(data, digest)
        from gateway.sources.formats.workbook import read_workbook

        if not data.startswith(b"PK"):
            return read_workbook(data, digest)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return read_workbook(data, digest, archive)


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error):
        raise Unreadable("it is damaged or cut short") from None


def kind_of(data: bytes) -> Kind:
    """Refuses a file that is of no kind that is read, or that unpacks to more than the limits."""
    if not data.startswith(b"PK"):
        if any(_has_stream(data, stream) for stream in _WORKBOOK_STREAMS):
            return Kind.WORKBOOK
        causes = (cause for stream, cause in _STREAMS.items() if _has_stream(data, stream))
        raise Unreadable(next(causes, "it is damaged, or is not an Excel workbook"))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = _parts(archive)
        markup = [part for part in archive.infolist() if re.fullmatch(r"(?:word|ppt)/.*\.xml", part.filename)]
    if names & _WORKBOOK_PARTS:
        return Kind.WORKBOOK
    if markup:
        _check_unpacked(markup, limits.WORD_XML_BYTES, "its text and markup unpack")
        return Kind.SLIDES if "ppt/presentation.xml" in names else Kind.WORD
    raise Unreadable("it is an archive, but not a DOCX, XLSX or PPTX file; unpack it or save it as one of those")


def _has_stream(data: bytes, name: str) -> bool:
    # A directory entry is a name padded to 64 bytes, and then its length.
    encoded = f"{name}\0".encode("utf-16-le")
    at = data.find(encoded)
    while at >= 0 and data[at + 64 : at + 66] != len(encoded).to_bytes(2, "little"):
        at = data.find(encoded, at + 1)
    return at >= 0


def _parts(archive: zipfile.ZipFile) -> set[str]:
    parts = archive.infolist()
    if any(part.flag_bits & 1 for part in parts):
        raise Unreadable(_STREAMS["EncryptedPackage"])
    _check_unpacked(parts, limits.UNPACKED_BYTES, "it unpacks")
    return {part.filename for part in parts}


def _check_unpacked(parts: list[zipfile.ZipInfo], limit: int, what: str) -> None:
    if sum(part.file_size for part in parts) > limit:
        raise Unreadable(f"{what} to more than the limit of {limit // limits.MEGABYTE:,} MB")
