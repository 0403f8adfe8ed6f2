"""Files that a command names."""

import sys
from pathlib import Path

from charset_normalizer import from_bytes

from gateway.domain.errors import GatewayError, Unreadable
from gateway.domain.material import File, Material
from gateway.domain.source import Origin


def read_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


def file_material(material_id: str, path: str) -> Material:
    return Material(material_id, Origin("file", material_id), File(read_bytes(path), Path(path).name))


def read_text(path: str) -> str:
    try:
        text = from_bytes(sys.stdin.buffer.read() if path == "-" else read_bytes(path)).best()
    except Unreadable as error:
        raise GatewayError(f"{path} could not be read: {error}") from None
    if text is None:
        raise GatewayError(f"{path} could not be read: it is not text")
    return str(text)
