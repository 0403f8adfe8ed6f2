"""Bytes to text."""

from gateway.domain.errors import Unreadable

# Left to choose among all code pages, a short table with a euro or pound sign is taken for Japanese or Polish.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Tables are full of the digits and signs that count as noise in prose.
_NOISE = 10


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=_NOISE, preemptive_behaviour=False)
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    # Fixed-width exports pad with a few NULs, and binary files are full of them.
    if match is None or 10 * str(match).count("\0") > len(str(match)):
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252, nor a PDF, DOCX, XLSX or XLS file")
    return str(match).replace("\0", " ")
