"""Printing what others wrote."""

import re
import sys

# A source or a model could otherwise move the cursor, or reverse the text, and so hide a warning.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write(text: str) -> None:
    print(CONTROLS.sub("", text), end="", flush=True)


def progress(line: str) -> None:
    print(CONTROLS.sub("", line), file=sys.stderr, flush=True)
