"""A draft in plain text or Markdown, which is checked exactly as it is."""

import re

from gateway.domain.draft import Draft
from gateway.sources import limits
from gateway.sources.formats.decoding import decode

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")


def read_lines(data: bytes) -> Draft:
    text = decode(data)
    limits.check_count(len(text), limits.CHARACTERS, "characters")
    lines = enumerate(_LINE.finditer(text), 1)
    return Draft(text, tuple((line.start(), f"line {number}") for number, line in lines if line[0].strip()))
