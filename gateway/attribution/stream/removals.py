"""All that is taken out of a model's text, and the order in which it is looked for."""

import re
from dataclasses import dataclass
from functools import cache

import regex

from gateway.attribution.stream import markup, pointers
from gateway.language.window import Undecided, Window

_BRACKETS = "[({<【［〔〖⟦（⟨〈《«"
# Each rule's name, the characters that it can start with, and its pattern. The first that matches wins. What a
# pattern has in its group `rest` is only looked at.
_RULES = (
    ("block", "<[◁", markup.BLOCK),
    ("token", "<[◁\ue200", markup.TOKEN),
    ("tag", "<", markup.TAG),
    ("address", "![", markup.IMAGE),
    ("exclamation", "!", f"!{pointers.HINTS}"),
    ("image_by_name", "!", markup.IMAGE_BY_NAME),
    # Whatever else starts as an image might be one. Without its mark it cannot be.
    ("token", "!", r"!(?P<rest>\[)"),
    ("address", "(", markup.FORGED_LINK),
    ("definition", ":", markup.FORGED_DEFINITION),
    ("hints", "SsRrCc#-*_", pointers.SOURCE_LINE),
    ("hints", "[", pointers.FOOTNOTE),
    ("lead", "A", pointers.LEAD),
    ("hints", _BRACKETS + "*_^\\", pointers.HINTS),
    ("round", "(（*,;", pointers.ROUND),
    ("bare", "[", pointers.BARE),
)
# Where markup may start. This only saves time: it lets by what the next character or two rule out.
START = re.compile(
    r"[!<{^`~\\【［〔〖⟦（⟨〈《«◁\ue200]|\[|\((?![\d$-])|[*_](?=[*_]?(?:\Z|[^\w\s*:.,]|[SsRrCc]))|(?<=\]):"
    r"|(?<=\n)[-#](?=#* ?[*_]*(?:\Z|[SsRrCc]))|(?:(?<=\n)|(?<=[-*.!?。] ))[SsRrCcA](?![^oeics])"
    r"|[,;](?= ?S?\Z| ?S\d)"
)
# Where markup may start that a removal, or the end of the text, has cut in two.
OPENER = re.compile(r"[<\[{【［〔〖⟦（⟨〈《«◁\ue200!]|\((?![^()]*\))|(?<=\]):")
_USUAL_POINTER = re.compile(r"\[(?:S\d{0,4}|S\d{1,4}\])?")


@dataclass(frozen=True, slots=True)
class Removal:
    rule: str
    match: regex.Match[str]
    end: int


def find(window: Window, start: int) -> Removal | None:
    if not window.closed and _USUAL_POINTER.fullmatch(window.text, start):
        raise Undecided
    for rule, pattern in _rules(window.text[start]):
        if found := window.match(pattern, start):
            return Removal(rule, found, found.end() if found.groupdict().get("rest") is None else found.start("rest"))
    return None


@cache
def _rules(first: str) -> list[tuple[str, regex.Pattern[str]]]:
    return [
        (name, regex.compile(rule + pointers.GRAMMAR * ("(?&" in rule), regex.IGNORECASE))
        for name, starts, rule in _RULES
        if first in starts
    ]
