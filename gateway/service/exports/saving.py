"""`--out`: where an export may be written, and writing it whole or not at all."""

import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gateway.domain.errors import GatewayError
from gateway.domain.report import Report
from gateway.library import folder
from gateway.service.exports.formats import EXCEL, WORD, NotExported, export
from gateway.service.files import is_folder
from gateway.sources.reader import Reader
from gateway.storage.evidence_record import Composer


def check_targets(targets: Sequence[Path], inputs: Sequence[str]) -> None:
    """Refuses, before any work is done, what could not be written or would overwrite an input."""
    files = [file for each in inputs for file in _files_named(each)]
    for target in targets:
        if target.suffix.lower() not in (WORD, EXCEL):
            raise GatewayError(f"--out {target}: the name must end in {WORD} or {EXCEL}")
        if any(_is_same(target, each) for each in files):
            raise GatewayError(f"--out {target}: that file is an input, and is never overwritten; give another name")
        with suppress(OSError):
            if not target.is_dir() and target.parent.is_dir():
                continue
        raise GatewayError(f"--out {target}: that is not the name of a file in a folder that exists")


async def save(target: Path, question: str, report: Report, reader: Reader) -> None:
    saved = Composer(question).compose(report)
    word_file = report.draft.word_file if report.draft else None
    try:
        _replace(target, await export(reader, target.suffix.lower(), saved, word_file))
    except NotExported as error:
        raise GatewayError(f"{target} could not be written: {error}") from None
    except OSError as error:
        raise GatewayError(f"{target} could not be written: {error.strerror}") from None


def _files_named(argument: str) -> list[str]:
    if not is_folder(argument):
        return [argument]
    return [str(Path(argument, each.path)) for each in folder.listing(Path(argument))]


def _is_same(target: Path, argument: str) -> bool:
    """Through links and other spellings too. "-" is whatever standard input was opened on."""
    try:
        return os.path.samestat(target.stat(), os.fstat(0) if argument == "-" else Path(argument).stat())
    except (OSError, ValueError):
        return False


def _replace(target: Path, data: bytes) -> None:
    partial = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        partial.write_bytes(data)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
