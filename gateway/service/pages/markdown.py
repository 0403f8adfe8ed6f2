"""An answer's Markdown as HTML, with its claims marked. Raw HTML stays text, and no link or image is made.

Claims are ranges of the Markdown, so their edges are carried through the parser by markers. A marker holds a secret,
which stops text from forging one, and it begins and ends with punctuation, which leaves emphasis beside it working.
"""

import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from gateway.rendering import WITHHELD
from gateway.storage.evidence_excerpts import is_aligned

EDGE = f"§{secrets.token_hex(8)}"
MARKER = re.compile(rf"{EDGE}f?\d+§")
MARKED = re.compile(rf"{EDGE}(\d+)§(.*?){EDGE}\1§", re.DOTALL)
FIGURE = re.compile(rf"{EDGE}f(\d+)§(.*?){EDGE}f\1§", re.DOTALL)
# A tag, or else an amount or date that has a place where a line could break.
BREAKABLE = re.compile(
    r"<[^<>]*>|(?P<amount>(?:(?<![\w%])[-−+])?(?:[$€£¥] ?)?(?<![\w#])\d[\d,.]{0,24}+(?:(?: \d{3}|-\d\d|-Q\d)\b){0,4}"
    r"(?: ?%| (?:thousand|[mb]illion|trillion|bn|bps)\b)?)"
)
# The page's own headings come first.
HEADING_TAGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h4": "h5", "h5": "h6"}

ClaimJson = Mapping[str, Any]
# Given a claim's number, from 1, and its HTML in pieces. A piece that is a figure comes with its index, and others
# with None.
Wrap = Callable[[int, list[tuple[Markup, int | None]]], str]

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def answer_html(answer: str, claims: Sequence[ClaimJson], wrap: Wrap) -> Markup:
    return _wrapped(_marked(answer, claims), wrap)


def claim_html(answer: str, claim: ClaimJson) -> Markup:
    """One claim. A table's cell comes with its row and header, and a list's item with its lead-in."""
    text = _marked(answer, [claim])
    lines = re.split(r"\r\n?|\n", text)
    line = next(index for index, written in enumerate(lines) if EDGE in written)
    tokens = _parser.parse(text)
    for token in tokens:
        if token.type == "table_open" and token.map and line in range(*token.map):
            head = token.map[0]
            shown = "\n".join(lines[index].lstrip("> \t") for index in sorted({head, head + 1, line}))
            return _wrapped(shown, lambda _, pieces: f"<mark>{''.join(words for words, _ in pieces)}</mark>")
    lead_ins = "".join(f'<p class="lead-in">{_inline(words)}</p>' for words in _lead_ins(tokens))
    return unbroken(Markup(f"{lead_ins}<p>{_inline(_words(answer, claim))}</p>"))


def unbroken(text: str) -> Markup:
    """Text or HTML, as HTML in which no line breaks within an amount."""

    def kept_whole(found: re.Match[str]) -> str:
        breaks = found["amount"] and re.search(r"[-−+ ]", found[0])
        return f'<span class="amount">{found[0]}</span>' if breaks else found[0]

    return Markup(BREAKABLE.sub(kept_whole, str(escape(text))))


def _lead_ins(tokens: list[Token]) -> list[str]:
    """What stands right before each list that the marked claim is in, outermost first."""
    leads: list[str] = []
    before = ""
    for token in tokens:
        if token.type.endswith("_list_open"):
            introduces = leads or not before.rstrip("*_").endswith((".", "!", "?"))
            leads.append(before if introduces else "")
        elif token.type.endswith("_list_close"):
            before = leads.pop()
        elif token.type == "inline" and EDGE in token.content:
            return [lead for lead in leads if lead]
        elif token.type == "inline":
            before = token.content
        elif token.type in ("list_item_open", "table_close", "fence", "hr"):
            before = ""
    return []


def _inline(words: str) -> str:
    return _html(_parser.parseInline(words))


def _words(answer: str, claim: ClaimJson) -> str:
    return WITHHELD if claim.get("withheld") else answer[claim["start"] : claim["end"]]


def _with_figures(answer: str, claim: ClaimJson) -> str:
    """Figures are marked one by one only where the claim draws a warning."""
    if not (claim.get("faults") and claim.get("figures")):
        return _words(answer, claim)
    pieces, position = [], claim["start"]
    for index, figure in enumerate(claim["figures"]):
        marker = f"{EDGE}f{index}§"
        pieces += [answer[position : figure["start"]], marker, answer[figure["start"] : figure["end"]], marker]
        position = figure["end"]
    return "".join(pieces) + answer[position : claim["end"]]


def _pieces(html: str) -> list[tuple[Markup, int | None]]:
    first, *rest = FIGURE.split(html)
    pieces: list[tuple[str, int | None]] = [(first, None)]
    for index, figure, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        # An element could not be put around a figure that emphasis begins or ends in.
        pieces += [(figure, None), ("", int(index))] if "<" in figure else [(figure, int(index))]
        pieces.append((after, None))
    return [(Markup(words), index) for words, index in pieces]


def _marked(answer: str, claims: Sequence[ClaimJson]) -> str:
    pieces, position = [], 0
    for number, claim in enumerate(claims, 1):
        marker = f"{EDGE}{number}§"
        pieces += [answer[position : claim["start"]], marker, _with_figures(answer, claim), marker]
        position = claim["end"]
    return "".join(pieces) + answer[position:]


def _wrapped(marked: str, wrap: Wrap) -> Markup:
    html = MARKED.sub(lambda found: wrap(int(found[1]), _pieces(found[2])), _html(_parser.parse(marked)))
    return unbroken(Markup(MARKER.sub("", html)))


def _html(tokens: list[Token]) -> str:
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.type == "paragraph_open" and is_aligned(following.content):
            token.attrs["class"] = "aligned scroll"
        token.tag = HEADING_TAGS.get(token.tag, token.tag)
        token.info = ""
        if alignment := token.attrs.pop("style", None):
            token.attrs["class"] = str(alignment).removeprefix("text-align:")
        if token.children:
            token.children = [child for child in token.children if child.tag not in ("a", "img")]
    html: str = _parser.renderer.render(tokens, _parser.options, {})
    # The text is escaped by now, so these can only be the renderer's own tags.
    return html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
