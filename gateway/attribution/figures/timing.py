"""What a phrase says about time: the periods that it is about, and those that it compares them with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from gateway.attribution.figures.periods import Period, find_periods
from gateway.attribution.figures.vocabulary import NUMBER_WORDS

# Stand in a phrase's text for a period and for an amount.
PERIOD, FIGURE = "◷", "¤"
Step = Literal["year", "quarter", "month", "week", "entry", "start of year"]


@dataclass(frozen=True, slots=True)
class When:
    periods: tuple[Period, ...] = ()
    # "From Q1", "than in 2023".
    bases: tuple[Period, ...] = ()
    # Whether two periods stand for all between them. None for "between", which may mean either.
    ranged: bool | None = False
    # How far back a comparison reaches: "year over year", "from the prior quarter".
    step: Step | None = None
    # Where a step leads to the period meant, and not to one it is compared with: -1 for "a year earlier", 1 for
    # "the next day".
    shift: int = 0
    latest: bool = False
    # "The last four quarters": how many of the latest, and of what.
    last: tuple[int, str] | None = None
    # "Full-year", of the year that was last spoken of.
    whole_year: bool = False
    # "The end of 2024".
    at_end: bool = False
    # How many steps: 2 for "than two years earlier".
    steps: int = 1

    @property
    def named(self) -> tuple[Period, ...]:
        return self.bases + self.periods


NEVER = When()
_UNIT = r"(?:fiscal |trading )?(?P<unit>year|quarter|month|week|day|session|close|period|friday|morning)"
_BASE = re.compile(
    r"\b(?:from|than|versus|vs\.?|compared (?:with|to)|since|(?<!year )(?<!quarter )(?<!month )(?<!-)over|against"
    r"|on top of|relative to|above|below|ahead of|behind|off|that of)"
    r"(?: (?:the|its|their|in|an?|of|on|at|for|(?:year-|quarter-)?end|ended|fiscal|years?|period|quarter|month|same"
    rf"|comparable|corresponding|was|it|about|{FIGURE}))* $"
)
_COMPARING = re.compile(
    r"\b(?:from|than|versus|vs|compared|since|over|against|above|below|times|on the (?:prior|previous))\b"
)
_THROUGH = re.compile(rf"{PERIOD} ?(?:[-–—]|to|through|thru|until) ?(?:the end of |year ended )?{PERIOD}")
_SAME_DATE = re.compile(rf"{PERIOD}(?:,|,? and| to) {PERIOD}")
_BETWEEN = re.compile(rf"between [^{PERIOD}]{{0,30}}{PERIOD} and [^{PERIOD}]{{0,20}}{PERIOD}")
_EARLIER = re.compile(
    rf"(?<!\w)(?:(?:prior|previous|preceding)[ -]|(?:from|than|versus|vs\.?|with|on|{FIGURE}) last |"
    r"(?=\w+[ -](?:earlier|ago|before)\b))"
    rf"{_UNIT}"
)
_LATER = re.compile(rf"\b(?:(?:next|following) |(?=\w+ (?:later|after)\b)){_UNIT}")
_STEPS: tuple[tuple[Step, re.Pattern[str]], ...] = (
    (
        "year",
        re.compile(
            r"\byoy\b|\by/y\b|year[ -](?:over|on)[ -]year|on the year|the (?:past|last) year|same \w+ last|\bannual"
            r"(?:ly)? (?:growth|increase|decline|change)"
        ),
    ),
    ("quarter", re.compile(r"\bqoq\b|\bq/q\b|quarter[ -](?:over|on)[ -]quarter|on the quarter")),
    ("month", re.compile(r"\bmom\b|\bm/m\b|month[ -](?:over|on)[ -]month|on the month")),
    ("week", re.compile(r"\bwow\b|week[ -](?:over|on)[ -]week|on the week")),
    ("entry", re.compile(r"sequential|day[ -](?:over|on)[ -]day|on the day|daily|one[ -]day")),
    ("start of year", re.compile(r"\bytd\b|year[ -]to[ -]date|so far|this year|(?:start|beginning) of the year")),
)
_UNIT_STEPS: dict[str, Step] = {
    "year": "year",
    "quarter": "quarter",
    "month": "month",
    "week": "week",
    "friday": "week",
}
_AT_END = re.compile(
    rf"(?:end of|(?<!year )\bend(?:ed)?|finish(?:ed)?|closed?) (?:{PERIOD}|the (?:year|quarter))|year-end"
)
_OPENS_WITH_OVER = re.compile(r"\W*over (?:the )?")
_UP_ON = re.compile(rf"\b(?:(?:up|down) {FIGURE}|growth) on (?:the )?$|times (?:its|the) $")
_WHOLE_YEAR = re.compile(r"full[ -]year|for the (?:whole |entire )?year\b(?! end)")
_LATEST = re.compile(
    r"\b(?:latest|most recent|currently|now|today|ha(?:s|ve) since|(?:last|final|current) "
    r"(?:year|quarter|month|session|day|close))\b"
)
_COUNT = rf"(\d+|{'|'.join(NUMBER_WORDS)})"
_LAST = re.compile(rf"\b(?:last|past|trailing|latest|recent|final|those|these)[ -]{_COUNT}[ -]{_UNIT}|\b(?:ttm|ltm)\b")
_STRETCH = re.compile(rf"\b(?:in|over|the|all|first) {_COUNT} {_UNIT}s\b|\b(?:nine|six)-month\b|\bthe half\b")
_SEVERAL = re.compile(rf"\b{_COUNT} (?:year|quarter|month)s (?:earlier|ago|before|later)")
_CLUE = re.compile(
    r"year|quarter|month|week|day|session|close|period|oy|oq|mom|wow|/|sequ|dail|ytd|far|lat|rec|cur|now|tm|since|half"
)


def blank_periods(text: str) -> tuple[str, list[tuple[int, Period]]]:
    """The text, as long as before, with a mark for each period; and the periods with their offsets."""
    pieces, periods, at = [], [], 0
    for start, end, period in find_periods(text):
        pieces += [text[at:start], PERIOD.ljust(end - start, "\0")]
        periods.append((start, period))
        at = end
    return "".join([*pieces, text[at:]]), periods


def read_when(text: str, periods: Sequence[Period]) -> When:
    """`text` is in lower case, with one mark for each of `periods`."""
    mains, bases = _roles(text, like_dated(periods) if _SAME_DATE.search(text) else periods)
    ranged = True if _THROUGH.search(text) else None if _BETWEEN.search(text) else False
    if len(mains) == 1 and f"week of {PERIOD}" in text and (week := _week(mains[0])):
        mains, ranged = week, True
    at_end = len(periods) < 2 and bool(_AT_END.search(text))
    if not _CLUE.search(text):
        return When(tuple(mains), tuple(bases), ranged, at_end=at_end) if periods else NEVER
    text = text.replace("three months earlier", "a quarter earlier").replace("three months ago", "a quarter ago")
    step = next((step for step, pattern in _STEPS if pattern.search(text)), None)
    moved = (earlier := _EARLIER.search(text)) or _LATER.search(text)
    if moved:
        step = _UNIT_STEPS.get(moved["unit"], "entry")
    last = None
    if recent := _LAST.search(text):
        last = (_count(recent[1]), recent["unit"]) if recent[1] else (12, "month")
    elif not moved and (recent := _STRETCH.search(text)):
        last = (_count(recent[1]), recent["unit"]) if recent[1] else (9 if "nine" in recent[0] else 6, "month")
    is_level = earlier and text.startswith((f"'s {FIGURE}", f"’s {FIGURE}"), earlier.end())
    is_compared = earlier and not is_level and _COMPARING.search(text, 0, earlier.end())
    shift = 0 if is_compared or periods else -1 if earlier else 1 if moved else 0
    steps = _count(several[1]) if moved and (several := _SEVERAL.search(text)) else 1
    return When(
        tuple(mains),
        tuple(bases),
        ranged,
        step,
        shift * steps,
        # "Last year" may be the latest as well as the one before.
        bool(_LATEST.search(text)) and (not moved or (shift < 0 and "last" in moved[0])),
        last,
        bool(_WHOLE_YEAR.search(text)),
        at_end,
        steps,
    )


def _count(written: str) -> int:
    return NUMBER_WORDS.get(written) or int(written[:6])


def _roles(text: str, periods: Sequence[Period]) -> tuple[list[Period], list[Period]]:
    mains: list[Period] = []
    bases: list[Period] = []
    for mark, period in zip(re.finditer(PERIOD, text), periods, strict=False):
        before = text[max(0, mark.start() - 50) : mark.start()]
        is_base = _BASE.search(before) or (_UP_ON.search(before) and not (period.day and "on" in before[-8:]))
        if _OPENS_WITH_OVER.fullmatch(text, 0, mark.start()):
            is_base = False
        (bases if is_base else mains).append(period)
        if period.year and not period.quarter and before.endswith(("beginning of ", "start of ")):
            mains.append(period._replace(year=period.year - 1))
    years = [period for period in mains if period.year and not (period.quarter or period.half)]
    parts = [period for period in mains if not period.named_year]
    if len(years) == 1 and parts and not _THROUGH.search(text):
        mains = [each if each.named_year else each.in_year(years[0].year) for each in mains if each != years[0]]
    return mains, bases


def like_dated(periods: Sequence[Period]) -> list[Period]:
    """The periods of "June 30, 2024 and 2023", which are both in June."""
    first = periods[0]
    return [
        first.in_year(each.year) if first.day and first.date_year and each == Period(each.year) else each
        for each in periods
    ]


def _week(first: Period) -> list[Period]:
    try:
        last = date(first.date_year or 2001, first.month, first.day) + timedelta(days=6)
    except ValueError:
        return []
    return [first, Period(date_year=first.date_year and last.year, month=last.month, day=last.day)]
