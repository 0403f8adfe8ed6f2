"""The part of a claim that Agent Stack can highlight.

Its UI wraps a citation's range in link syntax before it parses the Markdown. So a range must be fit to be a link's
text: no link in it, no bracket, emphasis or code span that is only half in it, and no "!" right before it.
"""

import re

# Pairing marks takes quadratic time at worst, so of a longer claim only the end is highlighted.
LONGEST = 2000

_SPECIAL = re.compile(r"[\[\]*_~`\\<]")
_LITERAL = re.compile(r"\\[^\w\s]|\\_|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
_LINK = re.compile(r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\((?:[^()]|\([^()]*\))*\)|<[A-Za-z][^\s<>]*[:@][^\s<>]*>")
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_EMPHASISED = re.compile(r"(?<![^\W_])(\*\*|__|~~|[*_])(?![\s*_])([^*_]*?)(?<!\s)\1")
# A sign between spaces, and an underscore within a word, are not emphasis.
_PLAIN_SIGN = re.compile(r"(?<=\s)[*_](?=\s)|(?<=[^\W_])_(?=[^\W_])")
_HAZARD = re.compile(r"\0+|[\[\]*_`]+|~~+|\\$")


def citable_range(text: str, before: str) -> tuple[int, int]:
    """The longest safe stretch of a claim, given the character before it. Failing that, the empty one at its end."""
    start, end = max(len(text) - LONGEST, 0), len(text)
    while start < end:
        if (text[start - 1] if start else before) in ("!", "\\") or text[start].isspace():
            start += 1
        elif text[end - 1].isspace():
            end -= 1
        elif (piece := _longest_piece(text[start:end])) == (0, end - start):
            return start, end
        else:
            # Cutting may have parted a pair of emphasis marks, so the piece is looked at again.
            start, end = start + piece[0], start + piece[1]
    return len(text), len(text)


def _longest_piece(text: str) -> tuple[int, int]:
    if not _SPECIAL.search(text):
        return 0, len(text)
    masked = _LITERAL.sub(lambda found: "." * len(found[0]), text)
    masked = _LINK.sub(lambda found: "\0" * len(found[0]), masked)
    masked = _PLAIN_SIGN.sub(".", masked)
    pairs = 1
    while pairs:
        masked, brackets = _BRACKETED.subn(r"(\1)", masked)
        masked, emphases = _EMPHASISED.subn(lambda found: found[2].center(len(found[0]), "."), masked)
        pairs = brackets + emphases
    cuts = [0, *(edge for hazard in _HAZARD.finditer(masked) for edge in hazard.span()), len(text)]
    return max(zip(cuts[::2], cuts[1::2], strict=True), key=lambda piece: piece[1] - piece[0])
