"""What an export says of how and from what it was made."""

from gateway.rendering import moment
from gateway.service.exports.findings import source_name
from gateway.storage.evidence_format import Saved, SavedSource

SOURCE_NOTES_TITLE = "Source notes"
SOURCES_TITLE = "Sources"


def origin_of(saved: Saved) -> str:
    checked = f"checked by Citation Gateway on {moment(saved['created_at'])}."
    if saved["model"]:
        return f"Written by {saved['model']}, and {checked}"
    return f"{saved['report'].get('draft') or ('An answer' if saved['question'] else 'A draft')}, {checked}"


def described(source: SavedSource) -> str:
    read = f"read on {moment(source['read_at'])}" if source["read_at"] else ""
    return ", ".join(filter(None, (source_name(source), source["url"], read, f"SHA-256 {source['sha256']}")))
