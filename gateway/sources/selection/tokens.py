"""How many tokens a text takes, estimated without a tokenizer."""

import string
from collections.abc import Iterable
from math import ceil

from gateway.domain.source import Excerpt, Source

# Each byte of UTF-8 as its class: a small letter, a capital, a digit, a space, a sign, or part of another character.
_CLASSES = bytes(
    ord(
        "a"
        if chr(byte) in string.ascii_lowercase
        else "A"
        if chr(byte) in string.ascii_uppercase
        else "0"
        if chr(byte) in string.digits
        else " "
        if chr(byte) == " "
        else "."
        if byte < 0x80
        else "x"
    )
    for byte in range(256)
)
# The pointer, page and markup that the prompt sets around an excerpt.
_FRAME = 20
# And the mark of one that comes from a comparison.
_CHANGE = 8


def tokens(text: str) -> int:
    """A token for each short word, sign and group of three digits, and for two bytes of any other script."""
    classes = text.encode(errors="replace").translate(_CLASSES)
    numbers = classes.replace(b"000", b"1").replace(b"00", b"1").replace(b"0", b"1")
    words = classes.replace(b"AAA", b"W").replace(b"AA", b"W").replace(b"A", b"W").replace(b"Wa", b"Wb")
    return (
        numbers.count(b"1")
        + sum(words.count(start) for start in (b"W", b" a", b".a", b"0a", b"xa"))
        + classes.startswith(b"a")
        + classes.count(b"a" * 9)
        + classes.count(b".")
        + classes.count(b" 0")
        + classes.count(b"    ")
        + ceil(classes.count(b"x") / 2)
    )


def overhead(source: Source) -> int:
    """What the prompt spends on introducing one excerpt of a source."""
    origin = source.origin
    return _FRAME + tokens(f"{origin.name} {origin.filename or ''} {origin.description[:300]} {origin.params or ''}")


def cost(excerpts: Iterable[Excerpt]) -> int:
    return sum(tokens(each.text) + overhead(each.source) + _CHANGE * bool(each.change) for each in excerpts)
