"""The forms in which a checked text is handed back."""

from typing import cast

from gateway.domain.errors import GatewayError, Unreadable
from gateway.sources.reader import Reader
from gateway.storage.evidence_format import Saved

WORD, EXCEL, CLIPBOARD = ".docx", ".xlsx", ".json"
MEDIA_TYPES = {
    WORD: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    EXCEL: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    CLIPBOARD: "application/json",
}


class NotExported(GatewayError):
    pass


async def export(reader: Reader, suffix: str, saved: Saved, word_file: bytes | None) -> bytes:
    """`word_file` is the draft, if that was a Word document."""
    try:
        return cast(bytes, await reader.work("gateway.service.exports.jobs:write", suffix, saved, word_file))
    except Unreadable as error:
        raise NotExported(str(error)) from None
