"""A filer's own calendar: the fiscal year and quarter that it calls each date."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from gateway.language.periods import Period, find_periods
from gateway.language.spelling import LISTS, any_of

# A filing says what its period is on its cover, and names it most often in its first pages.
_COVER = 4000
_OPENING = 150_000
_ENDED = re.compile(r"\b(?:year|period|quarter|months|weeks)s?[ -]ended\b[^\n]{0,3}\n?[^\n]{8,30}", re.IGNORECASE)
_NAMED = re.compile(
    rf"\b(?:(?:{any_of(LISTS['ordinals'])})[ -]quarter (?:of )?(?:fiscal (?:year )?)?"
    r"|(?:Q[1-4] )?(?:fiscal (?:year )?|FY ?))\d{2,4}\b",
    re.IGNORECASE,
)
_JOINT = re.compile(rf"[ ,(\"“”]*(?:(?:{any_of(LISTS['naming'])}) )*(?:end(?:ed|s|ing) (?:on )?)?[ (\"“]*")


class Calendar(NamedTuple):
    # `Period.last_month` of the end of some fiscal year, and that year's name.
    end: int
    year: int

    def named(self, period: Period) -> Period:
        """A date with the name of the fiscal year and quarter that it ends."""
        if period.year or not (period.date_year and period.month):
            return period
        years, months = divmod(_month(period) - self.end - 1, 12)
        if months % 3 != 2:
            return period
        quarter = months // 3 + 1
        return period._replace(
            year=self.year + years + 1,
            quarter=quarter if period.months <= 3 else 0,
            half=quarter // 2 if period.months == 6 else 0,
            fiscal=True,
        )


def read_calendar(text: str) -> Calendar | None:
    """From a name that stands beside its date, or else from the cover's date and the name that the text uses most."""
    text = text[:_OPENING]
    names: list[Period] = []
    for match in _NAMED.finditer(text):
        if found := _defined(" ".join(text[max(0, match.start() - 60) : match.end() + 90].split())):
            return found
        names += [period for _, _, period in find_periods(match[0])]
    cover = _ENDED.search(text, 0, _COVER)
    date = (
        next((each for _, _, each in find_periods(" ".join(cover[0].split())) if each.date_year), None)
        if cover
        else None
    )
    if not date:
        return None
    is_annual = date.months == 12
    near_names = Counter(
        (name.year, name.quarter)
        for name in names
        if abs(name.year - date.date_year) <= 1 and bool(name.quarter) != is_annual
    )
    if not is_annual:
        latest = max(near_names, key=lambda name: (near_names[name], name), default=None)
        return _ending(Period(*latest), date) if latest else None
    # A year that ends by March goes by the year before if the text calls it so, and hardly speaks of the next.
    is_early = date.month <= 3 and near_names[date.date_year - 1, 0] > 2 * near_names[date.date_year, 0]
    return _ending(Period(date.date_year - 1 if is_early else date.named_year), date)


def _defined(text: str) -> Calendar | None:
    """As in "fiscal 2024 ended on February 1, 2025" and "the year ended June 28, 2025 (fiscal 2025)"."""
    for (_, end, one), (start, _, other) in pairwise(find_periods(text)):
        name, date = (one, other) if one.year else (other, one)
        is_ending = (date.months or "end" in text[end:start]) and date.months in (0, 3 if name.quarter else 12)
        if (
            name.year
            and (name.quarter or name.fiscal)
            and date.day
            and date.date_year
            and is_ending
            and _JOINT.fullmatch(text, end, start)
        ):
            return _ending(name, date)
    return None


def _ending(name: Period, date: Period) -> Calendar:
    return Calendar(_month(date) + 3 * (4 - (name.quarter or 4)), name.year)


def _month(date: Period) -> int:
    """Years of 52 or 53 weeks end up to half a month from a month's end."""
    return 12 * date.date_year + date.month - (0 < date.day < 15)
