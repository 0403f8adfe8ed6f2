"""A draft as a request supplies it, turned into the text to check. Files are parsed where and as sources are."""

import re
from dataclasses import replace
from itertools import islice
from typing import cast

from gateway.domain.draft import Draft
from gateway.domain.errors import GatewayError, Refused, Unreadable
from gateway.domain.material import File, Material
from gateway.drafts.plain import read_lines
from gateway.sources import limits
from gateway.sources.formats.dispatch import Format, recognise
from gateway.sources.reader import Reader

# Each figure takes memory until the report is stored. An annual report of 150 pages has some 6,000.
MOST_NUMBERS = 50_000
_NUMBER = re.compile(r"\d+(?:,\d{3}){0,4}(?:\.\d+)?")
_JOBS = "gateway.drafts.jobs"


async def read_draft(supplied: str | Material, reader: Reader) -> Draft:
    draft = await _as_text(supplied, reader)
    if next(islice(_NUMBER.finditer(draft.text), MOST_NUMBERS, None), None):
        raise Refused(f"The draft has more than the limit of {MOST_NUMBERS:,} numbers. Check it in parts.")
    return draft


async def _as_text(supplied: str | Material, reader: Reader) -> Draft:
    if isinstance(supplied, str):
        return Draft(supplied)
    name = supplied.origin.name
    try:
        file = await reader.original(supplied.payload)
        assert isinstance(file, File), "a draft is a text, a file or a link"
        draft = await _read(replace(supplied, payload=file), file, reader) if file.data else Draft("")
    except Unreadable as error:
        raise GatewayError(f"{name} could not be read: {str(error).rstrip('.')}.") from None
    return replace(draft, name=name, notes=tuple(f"{name}: {note}" for note in draft.notes))


async def _read(material: Material, file: File, reader: Reader) -> Draft:
    limits.check_bytes(len(file.data))
    if (found := recognise(file)) in (Format.PDF, Format.IMAGE):
        # Without what has been derived from it, if it has been a source too.
        content = replace((await reader.read(material)).content)
        return cast(Draft, await reader.work(f"{_JOBS}:read_pdf", content))
    if found not in (Format.OFFICE, Format.HTML) and len(file.data) <= limits.IN_PLACE_BYTES:
        return read_lines(file.data)
    return cast(Draft, await reader.work(f"{_JOBS}:read_file", found, file.data))
