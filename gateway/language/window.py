"""Text that is still arriving, and matches in it that no later text can change.

A pattern used here does not look ahead: it consumes what it needs to see. It is then undecided exactly while all
the rest of the text could begin a match, which makes every decision the same wherever the text was cut.
"""

from dataclasses import dataclass

from regex import Match, Pattern

# No match is longer, so no more than this is ever held back for one decision.
REACH = 800


class Undecided(Exception):
    """The answer depends on text that has not arrived."""


@dataclass(slots=True)
class Window:
    text: str = ""
    # Whether the text is complete.
    closed: bool = False

    def match(self, pattern: Pattern[str], at: int) -> Match[str] | None:
        if not self.closed and len(self.text) - at < REACH and pattern.fullmatch(self.text, at, partial=True):
            raise Undecided
        return pattern.match(self.text, at, at + REACH)
