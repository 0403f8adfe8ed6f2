"""An answer's Markdown as HTML, with its claims marked. Raw HTML stays text, and no link or image is made.

Claims are ranges of the Markdown, so each edge is carried through the parser by a marker character. The markers are
punctuation, which leaves emphasis beside them working.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

CLAIM_WITHHELD = "(claim withheld)"
OPEN, NUMBERED, CLOSE = "\u2e00", "\u2e01", "\u2e06"
MARKERS = re.compile(f"[{OPEN}{NUMBERED}{CLOSE}]")
MARKED = re.compile(f"{OPEN}([0-9]{{1,9}}){NUMBERED}([^{OPEN}{CLOSE}]*){CLOSE}")
# The page's own headings come first.
HEADING_TAGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6", "h6": "h6"}

ClaimJson = Mapping[str, Any]

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def answer_html(answer: str, claims: Sequence[ClaimJson], wrap: Callable[[int, Markup], str]) -> Markup:
    """`wrap` is given each claim's number, from 1, and its HTML."""

    def wrapped(found: re.Match[str]) -> str:
        return wrap(int(found[1]), Markup(found[2])) if 0 < int(found[1]) <= len(claims) else found[2]

    html = MARKED.sub(wrapped, _html(_parser.parse(_marked(answer, claims))))
    return Markup(MARKERS.sub("", html))


def claim_html(answer: str, claim: ClaimJson) -> Markup:
    """One claim. A table's cell says little alone, so it comes with its row and the table's header."""
    text = _marked(answer, [claim])
    lines = re.split(r"\r\n?|\n", text)
    line = next(index for index, written in enumerate(lines) if OPEN in written)
    for token in _parser.parse(text):
        if token.type == "table_open" and token.map and line in range(*token.map):
            head = token.map[0]
            shown = [lines[index].lstrip("> \t") for index in sorted({head, head + 1, line})]
            return Markup(MARKED.sub(r"<mark>\2</mark>", _html(_parser.parse("\n".join(shown)))))
    words = text[text.index(NUMBERED) + 1 : text.index(CLOSE)]
    return Markup(f"<p>{_html(_parser.parseInline(words))}</p>")


def _marked(answer: str, claims: Sequence[ClaimJson]) -> str:
    text = MARKERS.sub("\ufffd", answer)
    pieces, position = [], 0
    for number, claim in enumerate(claims, 1):
        start, end = claim["start"], claim["end"]
        words = CLAIM_WITHHELD if claim.get("withheld") else text[start:end]
        pieces += [text[position:start], f"{OPEN}{number}{NUMBERED}{words}{CLOSE}"]
        position = end
    return "".join(pieces) + text[position:]


def _html(tokens: list[Token]) -> str:
    for token in tokens:
        token.tag = HEADING_TAGS.get(token.tag, token.tag)
        token.info = ""
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).removeprefix("text-align:")
        if token.children:
            token.children = [child for child in token.children if child.tag not in ("a", "img")]
    html: str = _parser.renderer.render(tokens, _parser.options, {})
    # The text is escaped by now, so these can only be the renderer's own tags.
    return html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
