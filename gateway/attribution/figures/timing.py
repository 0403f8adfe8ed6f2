"""Which lines of a table are of the period that the words ask for."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from gateway.attribution.claims.query import Back, When
from gateway.facts.dimension import Timeline
from gateway.language.periods import Overlap, Period, overlap


class Timed(NamedTuple):
    lines: Sequence[int]
    # The least that holds of them all.
    overlap: Overlap


def timed(timeline: Timeline, lines: Sequence[int], when: When, *, every: bool = False) -> Timed:
    """With no period asked for, the latest lines or else `every` one."""
    if not when.periods and every:
        return Timed(lines, Overlap.YES)
    is_all = len(lines) == timeline.count
    present = range(len(timeline.keys)) if is_all else set(map(timeline.of.__getitem__, lines))
    if when.is_range and every:
        first, last = _start(when.periods[0]), when.periods[1].end if len(when.periods) > 1 else (9999, 0, 0)
        within = {member for member in present if first <= timeline.keys[member].end <= last}
        return Timed([line for line in lines if timeline.of[line] in within], Overlap.YES)
    chosen, worst = set[int](), Overlap.YES
    for period in when.periods if every else when.periods[:1]:
        members, found = _of_period(timeline, present, period)
        chosen, worst = chosen | {*members}, min(worst, found)
    if not when.periods:
        chosen = _latest(timeline, present)
    if when.back is not Back.NOT and chosen:
        chosen = _before(timeline, present, max(chosen, key=lambda member: timeline.keys[member].end), when.back)
    if not chosen:
        return Timed((), Overlap.NO)
    if is_all:
        return Timed(sorted(line for member in chosen for line in timeline.lines[member]), worst)
    return Timed([line for line in lines if timeline.of[line] in chosen], worst)


def _start(period: Period) -> tuple[int, int, int]:
    year, month, _ = period.end
    return year, month + 1 - (1 if period.month else period.months or 12), period.day or 1


def _of_period(timeline: Timeline, present: Sequence[int] | set[int], asked: Period) -> tuple[list[int], Overlap]:
    keys = timeline.keys
    found = {member: overlap(asked, keys[member]) for member in timeline.near(asked) if member in present}
    best = max(found.values(), default=Overlap.NO)
    members = [member for member, each in found.items() if each is best is not Overlap.NO]
    if members and not asked.named_year:
        latest = max(keys[member].named_year for member in members)
        members = [member for member in members if keys[member].named_year == latest]
    if best is Overlap.YES and len(members) > 1 and len({keys[member].end for member in members}) == 1:
        # A date alone means the quarter that it ends, and a year the whole of it.
        pick = min if asked.month else max
        members = [each for each in members if keys[each].months == pick(keys[member].months for member in members)]
    elif best is Overlap.YES and len(members) > 1 and any(keys[member].months == 12 for member in members):
        members = [member for member in members if keys[member].months == 12]
    return members, best


def _latest(timeline: Timeline, present: Sequence[int] | set[int]) -> set[int]:
    keys = timeline.keys
    dated = list(islice((member for member in reversed(timeline.in_order) if member in present), 4))
    last = [member for member in dated if keys[member].end == keys[dated[0]].end]
    # A report of a quarter leads with that quarter, and one of a year with the year.
    lengths = {keys[member].months for member in last}
    return {
        member for member in last if len(lengths) == 1 or keys[member].months == (12 if 12 in lengths else min(lengths))
    }


def _before(timeline: Timeline, present: Sequence[int] | set[int], member: int, back: Back) -> set[int]:
    now = timeline.keys[member]
    order = timeline.in_order
    count = bisect_left(order, now.end, key=lambda each: timeline.keys[each].end)
    earlier = (order[at] for at in reversed(range(count)) if order[at] in present)
    like = (
        each
        for each in earlier
        if timeline.keys[each].months == now.months
        and bool(timeline.keys[each].quarter or timeline.keys[each].month) == bool(now.quarter or now.month)
    )
    if back is Back.YEAR:
        like = (
            each
            for each in like
            if _months_between(timeline.keys[each], now) == 12
            and (now.months or abs(timeline.keys[each].day - now.day) < 8)
        )
    return {first} if (first := next(like, None)) is not None else set()


def _months_between(early: Period, late: Period) -> int:
    if early.month and late.month:
        return round(12 * (late.end[0] - early.end[0]) + late.month - early.month + (late.end[2] - early.end[2]) / 30.4)
    return late.last_month - early.last_month


def steps_between(early: Period, late: Period, months: int = 12) -> float:
    return _months_between(early, late) / months
