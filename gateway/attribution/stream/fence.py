"""Fenced code, in which nothing is a claim and nothing is a pointer."""

from dataclasses import dataclass

import regex

from gateway.language.window import Window

OPENING = r"(?P<fence>`{3,}|~{3,})[^`\n]*\n"
_LINE = regex.compile(r"\n(?P<margin>[ \t>]*)(?:(?P<marks>`{3,}|~{3,})[ \t\r]*(?P<alone>\n|\Z)|(?P<text>[^\s>]))?")


@dataclass(frozen=True, slots=True)
class Fence:
    marks: str
    # How far in it opened. Inside a list or a quotation, a line that starts further out ends the code.
    column: int

    def end(self, window: Window, newline: int) -> int | None:
        """Where the code ends, if it does so with the line after `newline`."""
        line = window.match(_LINE, newline)
        assert line
        margin = len(line["margin"])
        if line["marks"] and line["marks"].startswith(self.marks) and margin < self.column + 4:
            return line.start("alone")
        return newline if line["text"] and margin < 2 <= self.column else None
