"""A table's heading or row label, taken apart into a name, a period and a unit."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from gateway.answering.extractive.query import without_periods
from gateway.answering.extractive.words import of_class, terms
from gateway.language.periods import UNDATED, Period, length_in
from gateway.language.spelling import CURRENCY_CODES, SCALE_LETTERS, SCALE_WORDS
from gateway.language.vocabulary import Terms

_SCALE_NAMES = {size: word for word, size in SCALE_WORDS.items()}
_SCALES = {spelling: _SCALE_NAMES[size] for spelling, size in (SCALE_WORDS | SCALE_LETTERS).items()}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_CURRENCY = "|".join([*CURRENCY_CODES, "[$€£¥]"])
_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}
# The unit that ends a label, as in "revenue musd", "Revenue ($m)", "Sales, EUR million" and "Margin %".
_UNIT = re.compile(
    rf"(?:^|[\s,]+\(?|\()(?:in )?(?:(?P<percent>pct|percent|%)"
    rf"|(?P<currency>{_CURRENCY})(?: ?(?:in )?(?P<scale>{_SCALE})s?)?"
    rf"|(?P<first_scale>{_SCALE})s? ?(?:of )?(?P<then_currency>{_CURRENCY})"
    rf"|(?P<lone_scale>{'|'.join(scale for scale in _SCALES if len(scale) > 1)})s?)\)?$",
    re.IGNORECASE,
)
_SCALE_LINE = re.compile(r"(?:\bin|[($€£]|\bUSD|\bEUR|\bGBP) ?(thousand|million|billion)s?\b", re.IGNORECASE)
_CURRENCY_LINE = re.compile(
    r"\b(?:USD|EUR|GBP)\b|(?<![A-Z])[$€£]|(?P<dollars>(?i:(?<=U\.S\. )|(?<=US )|^|(?<=\())(?i:dollars))"
)
_PERIOD_WORDS = re.compile(
    r"\b(?:for the |as )?(?:(?:fiscal )?(?:years?|\w+ (?:months|weeks)|quarters?) end\w+|at|of)\W*$", re.I
)
_SPAN_LINE = re.compile(r"(?:for the )?(?:fiscal )?(?:\w+ (?:months|quarter)|years?)(?: ended)?", re.IGNORECASE)
_ACRONYM = re.compile(r"\b(pe|pb|ev|eps|dps|ebitda|ebit|fcf|roe|roa|nav|aum|pnl|gdp|cpi|ytd|ttm)\b")
# As in "Other expense (income)", which is not about income.
_ALTERNATIVE = re.compile(r"\((?:income|loss|expense|benefit|gain)e?s?\)", re.IGNORECASE)
_OWNER = re.compile(r"attributable to (?!non|minority)[^—–:-]*", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)")


@dataclass(frozen=True, slots=True)
class Unit:
    currency: str = ""
    scale: str = ""
    percent: bool = False


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    words: Terms
    # The words that a question has to use in order to mean it.
    essential: Terms
    period: Period = UNDATED
    # The period as it is to be written.
    when: str = ""
    unit: Unit | None = None


@lru_cache(maxsize=10_000)
def read_label(text: str, day_first: bool | None = None) -> Label:
    text = " ".join(re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])" if " " not in text else "_", " ", text).split())
    rest, periods = without_periods(text, day_first)
    # "2.5% notes due March 2026" is a name, whatever date it holds.
    if re.search(r"\b(due|maturing|expiring)\b", rest, re.IGNORECASE):
        rest, periods = text, []
    period = UNDATED
    for _, each in periods:
        period = period.in_year(each.year) if period.month and each.year else period.filled(each)
    if periods:
        rest = _PERIOD_WORDS.sub("", rest)
    rest, unit = " ".join(rest.split()).strip(" ,:;"), None
    if found := _UNIT.search(rest):
        currency = (found["currency"] or found["then_currency"] or "").upper()
        scale = (found["scale"] or found["first_scale"] or found["lone_scale"] or "").lower()
        rest = rest[: found.start()]
        unit = Unit(_SIGNS.get(currency, currency), _SCALES.get(scale, ""), bool(found["percent"]))
    when = " ".join(re.sub(r"[T ]00:00.*", "", written) for written, _ in periods)
    if period.month and (months := length_in(text)):
        period = period._replace(months=months)
        when = f"the {'year' if months == 12 else f'{months} months'} ended {when}"
    essential = frozenset(terms(_ASIDE.sub(" ", _OWNER.sub("", rest)))) - of_class("minor")
    name = _ACRONYM.sub(lambda word: word[0].upper(), rest)
    return Label(name, frozenset(terms(_ALTERNATIVE.sub(" ", rest))), essential, period, when, unit)


def under(heading: str, label: Label) -> Label:
    """A column's label, with the length of period that a line over all columns gives, such as "Second Quarter"."""
    if not (label.when and _SPAN_LINE.fullmatch(heading)) or label.period.months or label.period.quarter:
        return label
    whole = read_label(f"{heading} {label.when}")
    if whole.name or not whole.period.is_dated:
        return replace(label, when=f"the {heading.lower()} of {label.when}")
    return replace(label, period=whole.period, when=whole.when)


def unit_in(title: str) -> Unit:
    """The unit that a table's title gives to all of its amounts."""
    scale, currency = _SCALE_LINE.search(title), _CURRENCY_LINE.search(title)
    sign = "" if not currency else "$" if currency["dollars"] else _SIGNS.get(currency[0], currency[0])
    return Unit(sign, scale[1].lower() if scale else "")
