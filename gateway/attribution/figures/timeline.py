"""The periods of a series in order, and the way from one to another."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from gateway.attribution.figures.periods import Fit, Period, fit
from gateway.attribution.figures.timing import Step

_SHORT = 40
_MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}


class Spot(NamedTuple):
    """The entries that a period picks."""

    indexes: Sequence[int]
    fit: Fit = Fit.YES


class Timeline:
    def __init__(self, periods: Sequence[Period]) -> None:
        """`periods` are sorted by `order`."""
        self.periods = periods

    def __len__(self) -> int:
        return len(self.periods)

    @staticmethod
    def order(period: Period) -> tuple[int, ...]:
        return (*period.end, period.months or 12)

    def select(self, asked: Period) -> Spot:
        """The entries that fit best."""
        graded: dict[Fit, list[int]] = {}
        for index in self._near(asked):
            graded.setdefault(fit(asked, self.periods[index]), []).append(index)
        best = max(graded, default=Fit.NO)
        return Spot(graded[best] if best else (), best)

    def until(self, end: tuple[int, int, int]) -> int:
        """How many entries end no later than a date."""
        return bisect_right(self.periods, end, key=lambda period: period.end)

    def same(self, period: Period) -> int | None:
        """The entry for a period of another timeline."""
        if (index := self._exact.get(period)) is not None:
            return index
        if not period.is_dated or not self.periods[0].is_dated:
            return len(self) - 1 if len(self) == 1 or not period.is_dated else None
        spot = self.select(period)
        if spot.fit is not Fit.YES and period.day and (period.day == 1 or self.periods[0].day == 1):
            # A monthly series is dated the first of the month that it covers.
            spot = self.select(period._replace(day=0))
        return spot.indexes[-1] if spot.fit is Fit.YES else None

    def step(self, index: int, step: Step, direction: int = -1) -> list[int]:
        """The entries that lie one step away. The start of a year is its first entry or the one before."""
        here = self.periods[index]
        year, month, day = here.end
        if not here.is_dated:
            return []
        if step == "start of year":
            first = min(each for number in range(1, 13) for each in self._by_month.get(12 * year + number, ()))
            return [each for each in (first - 1, first) if 0 <= each < index]
        if step == "entry":
            others = range(index + direction, index + 5 * direction, direction)
            return [each for each in others if 0 <= each < len(self) and self._is_like(each, here)][:1]
        if step == "week":
            others = range(max(0, index - 7), min(len(self), index + 8))
            return [each for each in others if _day_number(self.periods[each]) == _day_number(here) + 7 * direction]
        target = 12 * year + month + direction * _MONTHS_IN[step]
        months = (target,) if here.months < 3 or target in self._by_month else (target - 1, target + 1)
        found = [each for number in months for each in self._by_month.get(number, ()) if self._is_like(each, here)]
        return sorted(found, key=lambda each: abs(self.periods[each].end[2] - day))[:1]

    def _is_like(self, index: int, period: Period) -> bool:
        other = self.periods[index]
        return other.is_dated and other.months == period.months and other.end != period.end

    def _near(self, asked: Period) -> Sequence[int]:
        """Spares a long run of dates from being read whole."""
        if len(self) < _SHORT or not (asked.month or asked.year) or asked.quarter or not self._is_plain_dates:
            return range(len(self))
        if not asked.month:
            return range(self.until((asked.year - 1, 12, 31)), self.until((asked.year + 1, 1, 31)))
        first, last = (asked.day - 1, asked.day) if asked.day else (0, 31)
        years = [asked.date_year] if asked.date_year else range(self.periods[0].end[0], self.periods[-1].end[0] + 1)
        return [
            index
            for year in years
            for index in range(self.until((year, asked.month, first)), self.until((year, asked.month, last)))
        ]

    @cached_property
    def _is_plain_dates(self) -> bool:
        return all(period.day and period.date_year and not period.reported for period in self.periods)

    @cached_property
    def _by_month(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for index, period in enumerate(self.periods):
            year, month, _ = period.end
            found.setdefault(12 * year + month, []).append(index)
        return found

    @cached_property
    def _exact(self) -> dict[Period, int]:
        return {period: index for index, period in enumerate(self.periods)}


def _day_number(period: Period) -> int:
    year, month, day = period.end
    return date(max(year, 1), month, 1).toordinal() + day
