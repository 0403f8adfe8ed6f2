"""Bytes to text."""

import logging

from gateway.domain.errors import Unreadable

# Left to guess among all code pages, it takes a short table with a euro or pound sign for Japanese or Polish.
_UNMARKED = ["utf-8", "windows-1252"]

# It warns of bytes that it cannot decode, which the error below tells the user about.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=_UNMARKED)
    text = decoded.unicode_markup or ""
    is_guessed = decoded.original_encoding not in (*_UNMARKED, decoded.detector.sniffed_encoding)
    # Fixed-width exports pad with a few NULs, and binary files are full of them.
    if text and (is_guessed or decoded.contains_replacement_characters or 10 * text.count("\0") > len(text)):
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252, nor a PDF, DOCX, PPTX, XLSX or XLS file")
    return text.replace("\0", " ")
