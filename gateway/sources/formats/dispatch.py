"""Which format a file has, and the function that reads it. Each library is imported when its format turns up."""

import re
from contextlib import suppress
from enum import Enum, auto
from pathlib import PurePosixPath

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.domain.material import File
from gateway.sources.formats import ocr
from gateway.sources.formats.decoding import decode
from gateway.sources.formats.delimited import is_delimited, read_delimited
from gateway.sources.formats.markdown import read_markdown
from gateway.sources.formats.records import InvalidJson, read_json


class Format(Enum):
    PDF = auto()
    IMAGE = auto()
    OFFICE = auto()
    HTML = auto()
    JSON = auto()
    DELIMITED = auto()
    TEXT = auto()
    # Text whose content has to say what it is.
    UNTYPED = auto()


_TEXT_FORMATS = {
    Format.HTML: (".html", ".htm", ".xhtml", "text/html", "application/xhtml+xml"),
    Format.JSON: (".json", ".jsonl", ".ndjson", "application/json", "application/x-ndjson"),
    Format.DELIMITED: (".csv", ".tsv", ".tab", "text/csv", "application/csv", "text/tab-separated-values"),
    Format.TEXT: (".md", ".markdown", ".txt", "text/markdown"),
}
_BINARY_NAMES = {
    ".pdf": "PDF",
    "application/pdf": "PDF",
    ".docx": "Word document",
    ".xlsx": "Excel workbook",
    ".pptx": "presentation",
}
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|....ftyp(?:hei|avif)", re.DOTALL
)
# Text that Word and Excel save, often named .doc or .xls, in which figures are lost among the markup.
_SAVED_MARKUP = {
    b"{\\rtf1": "it is in RTF format; save it as DOCX",
    b'<?mso-application progid="Excel': "it is in Excel's 2003 XML format; save it as XLSX",
}
_MARKUP = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*>\s*+)?<(?:!doctype html|!--|html|head|body|table|div|p|h1|meta)\b",
    re.IGNORECASE,
)
_JSON = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[-\d"\[\]{]|null\s*$)')
_FENCED = re.compile(r"\s*```\w*[ \t]*\r?\n(.*\n)```\s*", re.DOTALL)


def recognise(file: File) -> Format:
    """A file's first bytes count for more than its name, and its name for more than its media type."""
    head = file.data[:1024]
    hints = (PurePosixPath(file.name or "").suffix.lower(), (file.media_type or "").partition(";")[0].strip().lower())
    if not head:
        raise Unreadable("it is empty")
    if head.startswith(_OFFICE):
        return Format.OFFICE
    if head.lstrip().startswith(b"%PDF-") or (b"%PDF-" in head and b"%%EOF" in file.data[-1024:]):
        return Format.PDF
    if _IMAGE.match(head) or hints[1].startswith("image/"):
        if not ocr.is_installed():
            raise Unreadable(f"it is an image, and {ocr.MISSING}")
        return Format.IMAGE
    for mark, cause in _SAVED_MARKUP.items():
        if mark in head[:120]:
            raise Unreadable(cause)
    for hint in hints:
        if hint in _BINARY_NAMES:
            raise Unreadable(f"it is damaged, or is not the {_BINARY_NAMES[hint]} that it claims to be")
        for found, names in _TEXT_FORMATS.items():
            if hint in names:
                may_be_page = found is not Format.TEXT or hints[1] == "text/html"
                return Format.HTML if may_be_page and _MARKUP.match(head) else found
    return Format.HTML if _MARKUP.match(head) else Format.UNTYPED


def parse(found: Format, data: bytes, digest: str) -> Content:
    """Any format but PDF and images, whose pages are shared out between workers."""
    if found is Format.OFFICE:
        from gateway.sources.formats.office import read_office

        return read_office(data, digest)
    text = decode(data)
    if found is Format.HTML:
        from gateway.sources.formats.html import read_html

        return read_html(text, digest)
    if found in (Format.JSON, Format.DELIMITED):
        text = fenced[1] if (fenced := _FENCED.fullmatch(text)) else text
        return read_json(text, digest) if found is Format.JSON else read_delimited(text, digest)
    if found is Format.UNTYPED and _JSON.match(text):
        with suppress(InvalidJson):
            return read_json(text, digest)
    # Excel saves tab-separated tables as .txt.
    elif (found is Format.UNTYPED or "\t" in text[:1024]) and is_delimited(text):
        return read_delimited(text, digest)
    return read_markdown(text, digest)
