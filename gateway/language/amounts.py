"""Amounts as answers and sources write them, each with the precision that its digits show."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache

from gateway.domain.content import Cell
from gateway.language.spelling import (
    CURRENCY_CODES,
    CURRENCY_SIGNS,
    CURRENCY_WORDS,
    LISTS,
    NUMBER_WORDS,
    SCALE_LETTERS,
    SCALES,
    any_of,
)

# The currencies that an amount may be in. Empty where it does not say.
Currency = frozenset[str]
NO_CURRENCY: Currency = frozenset()


class Unit(Enum):
    PLAIN = ""
    PERCENT = "%"
    POINTS = " points"
    BASIS_POINTS = " bps"
    TIMES = "x"


@dataclass(frozen=True, slots=True)
class Amount:
    # The digits as written, without sign or scale.
    size: float
    decimals: int = 0
    # 1 or -1 where a sign or brackets are written, else 0.
    sign: int = 0
    # None where no scale is written.
    scale: float | None = None
    unit: Unit = Unit.PLAIN
    currency: Currency = NO_CURRENCY
    start: int = 0
    end: int = 0
    # "About".
    hedged: bool = False
    # 1 for "more than", -1 for "less than".
    bound: int = 0

    @property
    def signed(self) -> float:
        return -self.size if self.sign < 0 else self.size

    @property
    def is_rate(self) -> bool:
        return self.unit in (Unit.PERCENT, Unit.POINTS, Unit.BASIS_POINTS)

    @property
    def is_bare(self) -> bool:
        return self.unit is Unit.PLAIN and self.scale is None and not self.currency

    @property
    def is_plain_whole(self) -> bool:
        return self.is_bare and not (self.decimals or self.sign)

    @property
    def digits(self) -> int:
        """How many significant digits it shows."""
        return len(f"{self.size:.{self.decimals}f}".replace(".", "").strip("0"))

    @property
    def tolerance(self) -> float:
        """Half of the last digit shown. Final zeros are rounding after "about", or after three other digits."""
        half = 0.5 * 10.0**-self.decimals
        if not self.decimals and self.size >= 10:
            length = len(f"{self.size:.0f}")
            rounded = 0.5 * 10.0 ** (length - max(self.digits, 1 if self.hedged else 3))
            half = max(half, min(rounded, 0.05 * self.size))
        return half + self.size * 1e-12

    def shows(self, size: float) -> bool:
        """Whether these digits are a fair way to write `size`, which is in the same scale and unit."""
        if abs(size - self.size) <= self.tolerance and self.bound * (size - self.size) >= 0:
            return True
        return self.bound * (size - self.size) > 0 and abs(size - self.size) <= self.size / 5


_CURRENCIES = {
    **{name.lower(): frozenset(codes.split()) for name, codes in (CURRENCY_SIGNS | CURRENCY_WORDS).items()},
    **{code.lower(): frozenset([code]) for code in CURRENCY_CODES},
}
_SIGNS = any_of(CURRENCY_SIGNS)
_CODES = "|".join(CURRENCY_CODES)
_SCALE_WORDS = any_of(SCALES.keys() - SCALE_LETTERS.keys())
_LONG_LETTERS = "|".join(letters for letters in SCALE_LETTERS if len(letters) > 1)
_UNITS = {
    Unit.BASIS_POINTS: f"(?:{any_of(LISTS['basis_points'])})s?",
    Unit.POINTS: f"(?:{any_of(LISTS['points'])})s?",
    Unit.PERCENT: f"%|{any_of(LISTS['percent'])}",
    Unit.TIMES: r"(?<! )[x×](?! ?[\d($])|times(?! [\d($])",
}
_UNIT = "|".join(f"(?P<{unit.name}>{pattern})" for unit, pattern in _UNITS.items())
_DIGITS = (
    r"\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,6}|\d{1,3}(?:,\d\d){1,6},\d{3}(?:\.\d+)?"
    r"|\d{1,3}(?:[,'’\u202f\u2009]\d{3}){1,7}(?!\d)(?:\.\d+|(?<=\u202f\d{3}),\d+)?|\d+,(?:\d{1,2}|\d{4})(?![\d]|,\d)|\d+(?:\.\d+)?(?:e[+-]\d\d?)?|\.\d+"
)
# Chinese, Japanese and Korean set no space around a figure.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The scale in TEUR, k€ and MSEK.
_PREFIX = rf"(?-i:[TKkM](?=€|{_CODES}))"
_AMOUNT = re.compile(
    rf"(?<![^\W{_UNSPACED}])(?<!\.)(?=[-−–+(.\d$€£¥₹₩a-z])(?P<open>\( ?)?(?P<sign>(?<![%)])[-−–+])?"
    rf"(?:(?P<prefix>{_PREFIX})?(?P<currency>{_SIGNS}|(?:{_CODES})(?: ?\$)?)(?:(?<=s)\.)? {{0,3}})?"
    rf"(?P<inner>\( ?)?(?P<late_sign>(?<![%)])[-−–])?"
    rf"(?P<digits>{_DIGITS}|(?:{'|'.join(NUMBER_WORDS)})(?= (?:{_SCALE_WORDS}|per ?cent|basis)))"
    rf"(?P<close> ?\))?(?:[ -]?(?P<scale>(?:{_SCALE_WORDS})s?|{_LONG_LETTERS}|(?<![ -])[kmbt]|(?<!-)(?-i:[KMB]))"
    r"(?![\w&])(?:\.(?= ?(?:€|eur|usd)))?)?"
    rf"(?:[ \xa0\u202f-]?(?:{_UNIT})(?![^\W\d{_UNSPACED}]))?"
    rf"(?: ?(?P<late_prefix>{_PREFIX})?"
    rf"(?P<after>(?:{_CODES}|(?:US )?(?:{'|'.join(CURRENCY_WORDS)})s?|cents?)\b|[€¢$])"
    r"(?! ?\d)(?(late_prefix)|(?! ?\())"
    r"|(?P<pence> ?pence|(?-i:p)(?!\.m\b))\b)?"
    r"(?P<late_close>\))?",
    re.IGNORECASE,
)
_QUALIFIER = re.compile(
    "(?<![a-z])(?:"
    + "|".join(f"(?P<{name}>{any_of(LISTS[name])})" for name in ("hedges", "floors", "ceilings"))
    + ") ?$",
    re.IGNORECASE,
)
_RANGE = re.compile(r" ?[-–—] ?| to | and ")
_IS_BETWEEN = re.compile(r"\b(?:is|was|were|are) between $")
_FROM = re.compile(r",? (?:from|versus|vs\.?|against) ")
_NAME_AFTER = re.compile(
    rf"\w|-[^\W\d]|:\d|\(k\)|\.[A-Z]{{1,2}}\b| ?[ap]\.m\.| (?:{any_of(LISTS['numbering'])})\b| [A-Z]{{3,}}\b"
)
_NAME_BEFORE = re.compile(r"(?:[^\W\d][-/]|\d:|#|\b(?P<word>[^\W\d_][\w&]*)\.? )$")
_DURATION = re.compile(
    r"(?:[-–]\d+)? (?:fiscal |trading |consecutive |straight )?(?:year|quarter|month|week|day|session|decimal)", re.I
)
# "The $70 put" names an option.
_STRUCK = re.compile(rf"[ -](?:{any_of(LISTS['struck'])})s?\b(?! premium)")
_DETERMINER = re.compile(r"\b(?:the|these|those|all|your|last|first) $", re.IGNORECASE)
# "The 747 was retired": a number that is itself the noun.
_NOUN = re.compile(r"\b[Tt]he \d{3}s?(?:[,.;](?!\d)|$| (?:was|is|has|\w*[^\Ws])\b(?<!people))")
_ALWAYS = re.compile(r"\b24/7(?:/365)?(?![\d/])")
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?:[ \xa0]\d{3})+(?![\d%]|,\d{3})")
_LINK = re.compile(r"(?:\b(?:is|was|were|at|to|on|about|approximately|now|only|just)|[=:≈]) $")
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,15})?")
_LONGEST_DIGITS = 30
# A claim reads the same cells many times over, so those shorter than this are remembered.
_SHORT_CELL = 40


def find_amounts(text: str, decimal_comma: bool = False, is_known: Callable[[str], bool] | None = None) -> list[Amount]:
    """The amounts in a text from which dates have been blanked out.

    Given a test for words that are no proper names, it leaves out the numbers that are parts of names.
    """
    amounts: list[Amount] = []
    grouped = _SPACED.sub(lambda found: re.sub(r"\s", "\u202f", found[0]), text)
    for amount in _candidates(grouped, decimal_comma):
        if amounts and (joint := _RANGE.fullmatch(text, amounts[-1].end, amount.start)):
            amounts[-1] = _range_start(amounts[-1], amount, joint[0], text)
            if _IS_BETWEEN.search(text, max(0, amounts[-1].start - 16), amounts[-1].start):
                amounts[-1], amount = replace(amounts[-1], bound=1), replace(amount, bound=-1)
        if amounts and amount.is_bare and _FROM.fullmatch(text, amounts[-1].end, amount.start):
            amount = _range_start(amount, amounts[-1], " to ", text)
        if qualifier := _QUALIFIER.search(text, max(0, amount.start - 16), amount.start):
            bound = 1 if qualifier["floors"] else -1 if qualifier["ceilings"] else 0
            amount = replace(amount, hedged=not bound, bound=bound)
        amounts.append(amount)
    return [amount for amount in amounts if not (is_known and _is_name(amount, text, is_known))]


def read_cell(cell: Cell, decimal_comma: bool = False) -> Amount | None:
    """The amount that a cell holds, if it holds nothing else but a footnote mark."""
    if isinstance(cell, str):
        return (_read_short if len(cell) < _SHORT_CELL else _read_text)(cell, decimal_comma)
    if cell is None or isinstance(cell, bool) or not abs(cell) < 10.0**_LONGEST_DIGITS:
        return None
    return Amount(abs(cell), len(f"{cell:.10g}".partition(".")[2]), -1 if cell < 0 else 0)


def read_number(cell: Cell, decimal_comma: bool = False) -> float:
    """A cell's number as printed, with its sign. NaN if it holds none."""
    if type(cell) is float or (type(cell) is str and not decimal_comma and _PLAIN.fullmatch(cell)):
        return float(cell)
    if type(cell) is int and abs(cell) < 10**_LONGEST_DIGITS:
        return float(cell)
    return amount.signed if (amount := read_cell(cell, decimal_comma)) else math.nan


def _read_text(cell: str, decimal_comma: bool) -> Amount | None:
    text = " ".join((cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).split())
    # Accounting systems print the minus sign last.
    text = f"-{text[:-1]}" if text.endswith("-") else text
    text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text)
    match = _AMOUNT.match(re.sub(r"^([-−–+]) ", r"\1", text))
    if not match or not re.fullmatch(r" ?(?:\(\w\)|\*+|†)*", match.string[match.end() :]):
        return None
    return _amount(match, decimal_comma, in_cell=True)


_read_short = lru_cache(maxsize=4096)(_read_text)


def currency_named(text: str) -> Currency:
    name = text.lower().removeprefix("us ")
    return _CURRENCIES.get(name) or _CURRENCIES.get(name.rstrip("s$ ")) or NO_CURRENCY


def _candidates(text: str, decimal_comma: bool) -> Iterator[Amount]:
    for match in _AMOUNT.finditer(text):
        if amount := _amount(match, decimal_comma):
            yield amount


def _amount(match: re.Match[str], decimal_comma: bool, in_cell: bool = False) -> Amount | None:
    if len(match["digits"]) > _LONGEST_DIGITS:
        return None
    size, decimals = _number(match["digits"], decimal_comma)
    start, end = match.span()
    closed = match["close"] or match["late_close"]
    # In running text "($5 million)" is as likely an aside as a negative; "$(5) million" and "(5)%" are not.
    tight = match["close"] and match.end("close") < end
    bracketed = closed and (match["inner"] or (match["open"] and (in_cell or tight)))
    if not bracketed:
        start = match.end("open") if match["open"] else start
        end = match.start("close") if match["close"] else end - bool(match["late_close"])
    elif match["close"] and match["late_close"]:
        end -= 1
    if bracketed and match["inner"] and match["open"]:
        start = match.end("open")
    written = match["sign"] or match["late_sign"]
    sign = -1 if bracketed or written in ("-", "−", "–") else 1 if written else 0
    if match["close"] and not bracketed:
        currency = currency_named(match["currency"] or "")
        return Amount(size, decimals, sign, _prefixed(match["prefix"]), Unit.PLAIN, currency, start, end)
    scale = _scale(match["scale"]) if match["scale"] else _prefixed(match["prefix"] or match["late_prefix"])
    unit = next((unit for unit in _UNITS if match[unit.name]), Unit.PLAIN)
    after = (match["after"] or "").lower()
    if after.startswith(("cent", "¢")) or match["pence"]:
        scale = 0.01
    currency = currency_named("GBP" if match["pence"] else after) or currency_named(match["currency"] or "")
    return Amount(size, decimals, sign, scale, unit, currency, start, end) if math.isfinite(size) else None


def _prefixed(letter: str | None) -> float | None:
    return (1e6 if letter == "M" else 1e3) if letter else None


def _scale(written: str) -> float:
    name = written.lower().replace("-", " ")
    return SCALES.get(name) or SCALES[name.removesuffix("s")]


def _number(digits: str, decimal_comma: bool) -> tuple[float, int]:
    if digits.lower() in NUMBER_WORDS:
        return NUMBER_WORDS[digits.lower()], 0
    if decimal_comma:
        comma_is_point = digits.count(",") == 1 or bool(re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+", digits))
    else:
        comma_is_point = digits.count(".") > 1 or bool(re.search(r"[.\u202f]\d+,|^\d+,(?:\d\d?|\d{4})$|^0,", digits))
    plain = digits.replace(".", "").replace(",", ".") if comma_is_point else digits.replace(",", "")
    plain = re.sub(r"['’\s]", "", plain)
    return (float(plain), len(plain.partition(".")[2])) if plain.count(".") < 2 else (math.inf, 0)


def _range_start(first: Amount, second: Amount, joint: str, text: str) -> Amount:
    """In "$410-420 million" and "between 3 and 5%" the first amount takes the scale or unit of the second."""
    is_range = joint != " - " and (joint != " and " or second.is_rate or text.endswith("between ", 0, first.start))
    if is_range and first.scale is None and first.unit is Unit.PLAIN and second.size / 5 < first.size < second.size * 5:
        return first if first.currency and second.is_rate else replace(first, scale=second.scale, unit=second.unit)
    return first


def _is_name(amount: Amount, text: str, is_known: Callable[[str], bool]) -> bool:
    """Whether a number is part of a name or a length of time: 10-K, S&P 500, Note 7, 3M, the last 4 quarters."""
    written = text[amount.start : amount.end]
    if written[0].isalpha() and text.endswith("ty-", 0, amount.start):
        # The end of "twenty-five" is not five.
        return True
    if re.fullmatch(r"\d\d?M|8K|10K", written):
        return not re.match(r" (?:shares|units|jobs|users|subscribers)", text[amount.end : amount.end + 12])
    is_strike = amount.currency and amount.size % 0.5 == 0 and not amount.scale
    if is_strike and _STRUCK.match(text, amount.end):
        return True
    if not amount.is_bare:
        return False
    if amount.decimals or amount.sign or "," in written:
        return bool(re.match(r"\w", text[amount.end : amount.end + 1]))
    if _NAME_AFTER.match(text, amount.end) or (written.startswith("0") and len(written) > 1):
        return True
    window = max(0, amount.start - 24)
    if _DURATION.match(text, amount.end):
        return not _LINK.search(text, window, amount.start)
    if amount.size < 20 and _DETERMINER.search(text, window, amount.start):
        return True
    if amount.size < 20 and text[amount.end : amount.end + 1] == ")" and text.endswith("(", 0, amount.start):
        return True
    if _NOUN.match(text, max(0, amount.start - 4)) or _ALWAYS.search(text, max(0, amount.start - 5), amount.end + 7):
        return True
    if not (before := _NAME_BEFORE.search(text, window, amount.start)):
        return False
    word = before["word"]
    return not word or word.lower() in LISTS["numbered"] or (word[0].isupper() and not is_known(word))
