"""Files that a command names."""

import os
import sys
from pathlib import Path

from gateway.domain.errors import Unreadable
from gateway.domain.material import File, Material
from gateway.domain.source import Origin


def read_bytes(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except (OSError, ValueError) as error:
        raise Unreadable(getattr(error, "strerror", None) or str(error)) from None


def is_folder(argument: str) -> bool:
    # Path.is_dir raises for a link that is too long to be a file's name.
    return os.path.isdir(argument)  # noqa: PTH112


def file_material(material_id: str, path: str) -> Material:
    return Material(material_id, Origin("file", material_id), File(read_bytes(path), Path(path).name))


def piped_material() -> Material:
    return Material("-", Origin("file", "standard input"), File(sys.stdin.buffer.read()))
