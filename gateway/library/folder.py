"""The files of a folder. No link is followed, so nothing outside the folder is read."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gateway.domain.errors import GatewayError, Unreadable
from gateway.sources import limits

SUFFIXES = frozenset(
    ".pdf .docx .pptx .xlsx .xlsm .xls .csv .tsv .json .jsonl .ndjson .html .htm .xhtml .md .markdown .txt "
    ".png .jpg .jpeg .tif .tiff".split()
)
# Hidden files, and the locks that Office leaves beside an open one.
_UNSEEN = (".", "~$")
_LINK = "it is a symbolic link"


class Listed(NamedTuple):
    # From the folder, with forward slashes.
    path: str
    # Differs once the file has been written, whatever was done to its date.
    stamp: str = ""
    size: int = 0
    # Finishes the sentence "NAME could not be read: ".
    fault: str = ""


def listing(folder: Path, without: Path | None = None) -> list[Listed]:
    """Everything in the folder and those below it, but for the folder `without`."""
    try:
        return sorted(_walk(folder.resolve(), "", str(without.resolve()) if without else None))
    except OSError as error:
        raise GatewayError(f"the folder {folder} could not be read: {error.strerror}") from None


def read(folder: Path, path: str) -> bytes:
    """Raises Unreadable, and so if the file or a folder above it has become a link since it was listed."""
    *folders, name = PurePosixPath(path).parts
    if PurePosixPath(path).is_absolute() or ".." in folders:
        raise Unreadable("it is outside the folder")
    try:
        with ExitStack() as opened:
            opened.callback(os.close, at := os.open(folder, os.O_RDONLY | os.O_DIRECTORY))
            for part in (*folders, name):
                if stat.S_ISLNK(os.stat(part, dir_fd=at, follow_symlinks=False).st_mode):
                    raise Unreadable(_LINK)
                opened.callback(os.close, at := os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=at))
            if not stat.S_ISREG((status := os.fstat(at)).st_mode):
                raise Unreadable("it is not a file")
            limits.check_bytes(status.st_size)
            with os.fdopen(at, "rb", closefd=False) as file:
                return file.read()
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from None


def _walk(folder: Path, prefix: str, without: str | None) -> Iterator[Listed]:
    with os.scandir(folder) as scanned:
        entries = [each for each in scanned if not each.name.startswith(_UNSEEN) and each.path != without]
    for entry in entries:
        path = prefix + entry.name
        try:
            if (printable := path.encode(errors="replace").decode()) != path:
                yield Listed(printable, fault="its name is not UTF-8")
            elif entry.is_symlink():
                yield Listed(path, fault=_LINK)
            elif entry.is_dir():
                yield from _walk(Path(entry.path), f"{path}/", without)
            elif PurePosixPath(entry.name).suffix.lower() not in SUFFIXES:
                yield Listed(path, fault="its name does not end in that of a format that is read, such as .pdf")
            else:
                status = entry.stat(follow_symlinks=False)
                yield Listed(path, f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}", status.st_size)
        except OSError as error:
            yield Listed(path, fault=str(error.strerror).lower())
