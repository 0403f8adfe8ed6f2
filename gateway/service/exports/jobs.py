"""The exports, as worker processes run them. A writer's own file is untrusted, and a long answer takes a while."""

import json

from gateway.service.exports.clipboard import with_sources
from gateway.service.exports.comments import commented
from gateway.service.exports.document import noted
from gateway.service.exports.findings import writable
from gateway.service.exports.tie_out import tie_out
from gateway.storage.evidence_format import Saved


def write(suffix: str, saved: Saved, word_file: bytes | None) -> bytes:
    saved = writable(saved)
    if suffix == ".docx":
        return (word_file and commented(saved, word_file)) or noted(saved)
    return tie_out(saved) if suffix == ".xlsx" else json.dumps(with_sources(saved)).encode()
