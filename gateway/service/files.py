"""Files that a command names."""

import sys
from pathlib import Path

from gateway.domain.errors import GatewayError, Unreadable
from gateway.domain.material import File, Material
from gateway.domain.source import Origin
from gateway.sources.formats.decoding import decode
from gateway.sources.formats.dispatch import Format, recognise


def read_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


def file_material(material_id: str, path: str) -> Material:
    return Material(material_id, Origin("file", material_id), File(read_bytes(path), Path(path).name))


def read_text(path: str) -> str:
    try:
        data = sys.stdin.buffer.read() if path == "-" else read_bytes(path)
        if data and recognise(File(data)) in (Format.PDF, Format.OFFICE):
            raise Unreadable("the text to check comes first, as plain text or Markdown, and its sources after it")
        return decode(data)
    except Unreadable as error:
        raise GatewayError(f"{path} could not be read: {error}") from None
