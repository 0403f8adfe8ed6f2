"""A document's words as Markdown that says the same.

Only what would be taken for markup is escaped, since the terminal shows the text as it is. No letter or digit is
added or dropped but a footnote's number, which is how a figure is found in its file again.
"""

import re

from gateway.sources.formats.document import LINE_BREAK, RAISED, tidy

_LINE_BREAKS = re.compile(f"[\v{LINE_BREAK}]")
_POWER = re.compile(rf"(?:(?<=\b[ck]m)|(?<=\bm)|(?<=\bft)){RAISED} \(([23])\){RAISED}")
_NOTE_MARK = re.compile(f"{RAISED}[^{RAISED}]*{RAISED}")
POWERS = {"2": "²", "3": "³"}
_ALWAYS = re.compile(r"\\(?=[^\w\s]|_|$)|\||<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=\$)\$")
# These are markup only in pairs.
_PAIRED = tuple(map(re.compile, (r"\*", "`", "~", r"(?<![^\W_])_|_(?![^\W_])")))
# An escaped bracket would open a formula, so a link is spoilt with a space.
_LINK = re.compile(r"(?<=\])(?=[(:])")
_BLOCK_MARK = re.compile(r"^(?=#{1,6}(?: |$)|>|[-+*](?: |$)|[-=][-= ]*$)")


def unmarked(text: str) -> str:
    """Without footnotes' numbers, which would be checked as figures."""
    return _NOTE_MARK.sub("", _POWER.sub(lambda power: POWERS[power[1]], text))


def inline(text: str) -> str:
    """For a heading or a cell, which cannot hold a line break."""
    return _escaped(tidy(unmarked(text)))


def lines(text: str) -> list[str]:
    """For a paragraph."""
    escaped = _escaped("\n".join(filter(None, map(tidy, _LINE_BREAKS.split(unmarked(text))))))
    return [_BLOCK_MARK.sub(r"\\", line) for line in escaped.split("\n") if line]


def _escaped(text: str) -> str:
    text = _LINK.sub(" ", _ALWAYS.sub(r"\\\g<0>", text))
    for mark in _PAIRED:
        marked, count = mark.subn(r"\\\g<0>", text)
        text = marked if count > 1 else text
    return text
