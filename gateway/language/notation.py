"""The scale, currency and unit that a label, a title or a parameter gives to the numbers under it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from gateway.language.amounts import NO_CURRENCY, Currency, Unit, currency_named
from gateway.language.spelling import (
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    CURRENCY_WORDS,
    LISTS,
    SCALE_LETTERS,
    SCALE_WORDS,
    SCALES,
)


@dataclass(frozen=True, slots=True)
class Notation:
    scale: float | None = None
    currency: Currency = NO_CURRENCY
    unit: Unit = Unit.PLAIN
    # "In millions, except shares in thousands".
    share_scale: float | None = None

    def under(self, outer: "Notation") -> "Notation":
        """This notation, with what it leaves unsaid taken from a wider one."""
        if outer is UNSAID or self is UNSAID:
            return outer if self is UNSAID else self
        unit = outer.unit if self.unit is Unit.PLAIN and not (self.scale or self.currency) else self.unit
        currency = self.currency & outer.currency or self.currency or outer.currency
        return Notation(self.scale or outer.scale, currency, unit, self.share_scale or outer.share_scale)


UNSAID = Notation()
_WORDS = "|".join(SCALE_WORDS)
_LETTERS = "|".join(SCALE_LETTERS)
_MONEY = "|".join([*map(re.escape, CURRENCY_SIGNS), *CURRENCY_CODES])
_NO_NAME = "".join(rf"(?<!\b{word} )" for word in LISTS["lettered"]) + "(?-i:(?!(?<=[a-z] )[A-Z]$))"
# "(b)" is a footnote's mark, and the letter of "Vessel B" or "class k" is part of a name.
_SCALE = re.compile(
    rf"(?<![\d.] )\b(?P<word>{_WORDS})s?\b|(?:{_MONEY}) ?(?P<after>{_LETTERS})\b"
    rf"|\b(?P<before>[kmb]|mn|bn|mio|mrd|tsd)\.? ?(?:{_MONEY})(?!\w)"
    rf"|(?:\((?-i:(?!b\)))|^(?-i:(?![BT]$))|\bin )(?P<alone>{_LETTERS})(?:\)|$)"
    rf"|(?<=[a-z] ){_NO_NAME}(?P<last>k|m|mm|mn|mio|b|bn)$|"
    r"(?P<zeros>(?<![\d,.])['’]?000['’]?s?\b)",
    re.IGNORECASE,
)
_CURRENCY = re.compile(
    rf"(?:\b[kmb]|(?<![a-z]))(?P<name>{_MONEY}|(?:{'|'.join(CURRENCY_WORDS)})s)(?:(?:{_LETTERS})\b|(?![a-z]))",
    re.IGNORECASE,
)
_THOUSANDS_OF = re.compile(rf"\bT(?=(?:€|{'|'.join(CURRENCY_CODES)})(?!\w))")
_CENTS = re.compile(r"\((?:c|¢|p|cents|pence)\)|\b(?:in )?(?:cents|pence)\b|¢", re.IGNORECASE)
_PAIR = re.compile(rf"\b({'|'.join(CURRENCY_CODES)})/({'|'.join(CURRENCY_CODES)})\b")
_PERCENT = re.compile(r"(?<!\d)(?<!\d )%|\b(?:pct|percent|percentage|per cent)\b", re.IGNORECASE)
_BASIS_POINTS = re.compile(r"(?<!\d )\b(?:bps?|basis points)\b", re.IGNORECASE)
_SHARES = re.compile(rf"\bshares?\b[^()$€£]{{0,40}}?\bin ({_WORDS})s?", re.IGNORECASE)
_EXCEPT = re.compile(r"\bexcept\b[^()]*", re.IGNORECASE)
_SCALE_LINE = re.compile(
    rf"(?:\b\w+ |[$€£] ?)?\bin ({_WORDS})s\b[^().\n]{{0,80}}|\((?:{_MONEY}) ?(?:(?:{_WORDS})s?|{_LETTERS})\)|\("
    rf"(?:{_WORDS})s\)",
    re.IGNORECASE,
)
_FOR_ALL_TABLES = re.compile(rf"\b(?:{'|'.join(LISTS['tabular'])})\b[^.()]{{0,60}}?\bin\s({_WORDS})s\b", re.IGNORECASE)
_LONE_LETTER = re.compile(r"(?<![^ _])[a-z]$", re.IGNORECASE)
_SCALE_CLUE = re.compile(r"in \w+s\b|\(", re.IGNORECASE)


@lru_cache(maxsize=4096)
def read_notation(label: str) -> Notation:
    text = _THOUSANDS_OF.sub("k", " ".join(label.replace("_", " ").split()))
    shares = _SHARES.search(text)
    text = _EXCEPT.sub("", text)
    rest = text.replace(shares[0], " ") if shares else text
    scale = _SCALE.search(rest) or _SCALE.search(text)
    currency = _CURRENCY.search(text)
    unit = Unit.BASIS_POINTS if _BASIS_POINTS.search(text) else Unit.PERCENT if _PERCENT.search(text) else Unit.PLAIN
    notation = Notation(
        (1e3 if scale["zeros"] else SCALES[scale[scale.lastgroup or 0].lower()])
        if scale
        else _CENTS.search(text) and 0.01,
        currency_named(currency["name"]) if currency else NO_CURRENCY,
        Unit.PLAIN if scale else unit,
        shares and SCALE_WORDS[shares[1].lower()],
    )
    return UNSAID if notation == UNSAID else notation


def notation_of_name(name: str) -> Notation:
    """A lone letter in a file's name, as in "project_k", is a scale only beside a currency."""
    whole = read_notation(name)
    return whole if whole.currency else read_notation(_LONE_LETTER.sub("", name))


def without_notation(label: str) -> str:
    label = re.sub(r"(?<=[a-z])_(?=[a-z]*\d|\d)|(?<=\d)_(?=[a-z])", "\x01", label)
    text = _PAIR.sub(r"\1\2", _EXCEPT.sub("", _THOUSANDS_OF.sub("k", label.replace("_", " "))))
    for pattern in (_SCALE, _CURRENCY, _BASIS_POINTS, _CENTS):
        text = pattern.sub(" ", text)
    return text.replace("\x01", "_")


def usual_scale(text: str) -> float | None:
    """A filing may say "in millions" once for all its tables, or for some and hardly ever say anything else."""
    (scale, count), *others = Counter(each.scale for each in scale_lines(text)).most_common() or [(None, 0)]
    if count > 3 * sum(each for _, each in others):
        return scale
    return SCALE_WORDS[said[1].lower()] if (said := _FOR_ALL_TABLES.search(text)) else None


def scale_lines(text: str, start: int = 0, end: int | None = None) -> list[Notation]:
    """Each statement such as "(dollars in millions)" in running text."""
    span = start, len(text) if end is None else end
    lines = _SCALE_LINE.finditer(text, *span) if _SCALE_CLUE.search(text, *span) else ()
    return [read_notation(line[0]) for line in lines]
