"""Which entries of a series a figure's words pick: one for a level, two for a change, a run for a total."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gateway.attribution.figures import words
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.periods import Fit, Period, fit
from gateway.attribution.figures.timeline import Spot, Timeline
from gateway.attribution.figures.timing import FIGURE, NEVER, PERIOD, Step, When

_UNIT_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_ANY_TIME = re.compile(r"\b(?:hit|reach|touch|peak|bottom|as (?:high|low) as|at one point)", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:is|are|has|have|remains?|stands?|sits?|finished at)\b|['’]s (?:up|down)")
_FIRST = re.compile(r"\b(?:first|starting) (?:close|reading|price|value)|\b(?:began|started) at")
_WHOLE_TIME = re.compile(r"\b(?:over|for|across) the (?:whole |full |entire )?(?:period|stretch|window)")
_FIRST_MONTHS = re.compile(r"(?i)\bfirst \w+ (?:months|quarters)|\b(?:nine|six)-month\b")
_AT_START = re.compile(r"\b(?:began|begin|start|enter|open)", re.IGNORECASE)


class Anchor(NamedTuple):
    """The periods that a figure is about."""

    spots: Sequence[Spot]
    when: When = NEVER
    # Whether its own sentence names them.
    local: bool = False

    @property
    def is_sure(self) -> bool:
        return len(self.spots) == 1 and self.spots[0].fit >= Fit.WITHIN


class Moment(NamedTuple):
    """One entry, or the entries that add up to a longer period."""

    indexes: Sequence[int]
    sure: bool = False


def anchors(timeline: Timeline, figure: Figure) -> list[Anchor] | None:
    """From the nearest phrase with a period, and further ones if that is loose. None if nothing names a period."""
    found: list[Anchor] = []
    shifted = NEVER
    for depth, phrase in enumerate(figure.phrases):
        when, local = phrase.when, depth < figure.local
        if when.shift and local and phrase not in figure.loose and shifted is NEVER:
            shifted = when
        if when.periods and figure.own.when.whole_year and depth and when.periods[-1].named_year:
            when, local = When((Period(when.periods[-1].named_year),)), True
        if when.periods:
            spots = _spots(timeline, when, figure)
            if not spots and not local and len(timeline) == 1:
                continue
            found.append(Anchor(spots, when, local))
        elif when.latest and not when.shift:
            found.append(Anchor([Spot([len(timeline) - 1])], when, local))
        else:
            continue
        if phrase not in figure.loose:
            break
    if shifted.step:
        starts = [anchor.spots[-1].indexes for anchor in found if anchor.spots] if found else [[len(timeline) - 1]]
        moved = [each for start in starts for each in _stepped(timeline, start, shifted.step, shifted.shift)]
        moved += [[len(timeline) - 1]] * shifted.latest
        spots = [Spot(each, Fit.MAYBE if len(each) == 1 else Fit.WITHIN) for each in moved]
        found = [Anchor([spot], When((timeline.periods[spot.indexes[0]]._replace(months=0),))) for spot in spots]
        return found or [Anchor([])]
    if found and found[0].spots and not figure.own.when.named and _goes_on(figure):
        later = _stepped(timeline, found[0].spots[-1].indexes, "entry", 1)
        found += [Anchor([Spot(each, Fit.MAYBE)], When((timeline.periods[each[0]],))) for each in later]
    return found or None


def _goes_on(figure: Figure) -> bool:
    """ "And then fell" may be in the period after the one named."""
    return any("then " in each.text for each in figure.phrases[: min(2, figure.local)])


def _spots(timeline: Timeline, when: When, figure: Figure) -> list[Spot]:
    spots = [locate(timeline, period, figure) for period in when.periods]
    if when.ranged and spots[0].indexes and not spots[-1].indexes and when.periods[-1].day:
        # A range of days may end on one without trading.
        last = when.periods[-1]
        year = last.date_year or timeline.periods[spots[0].indexes[0]].date_year
        spots[-1] = Spot([max(0, timeline.until((year, last.month, last.day)) - 1)])
    return sorted({spot.indexes[0]: spot for spot in spots if spot.indexes}.values(), key=lambda spot: spot.indexes[0])


def locate(timeline: Timeline, period: Period, figure: Figure, before: int | None = None) -> Spot:
    """A period without a year is in the year that the context names, or else the latest such."""
    spot = timeline.select(period)
    if period.named_year or len(spot.indexes) < 2:
        return spot
    indexes = [index for index in spot.indexes if before is None or index < before] or spot.indexes
    whens = [phrase.when for phrase in figure.phrases]
    said = (
        *whens[0].periods,
        *(each for each in whens[0].bases if (each.month or each.quarter) and not fit(period, each)),
        *(each for when in whens for each in when.periods),
    )
    named = (each.named_year for each in said if each.named_year)
    years = {timeline.periods[index].named_year for index in indexes}
    year = next(named, 0) if before is None else 0
    year = year if year in years else max(years)
    return Spot([index for index in indexes if timeline.periods[index].named_year == year], spot.fit)


def levels(timeline: Timeline, figure: Figure, is_flow: bool) -> Iterator[Moment]:
    own, role = figure.own.when, figure.cues.role
    is_base = role in ("from", "versus")
    if own.bases and (is_base or (not own.periods and PERIOD in figure.own.text.partition(FIGURE)[0])):
        for period in own.bases:
            spot = locate(timeline, period, figure, main := _main_index(timeline, figure))
            if main is not None and "same" in figure.own.text:
                spot = Spot(_in_same_month(timeline, spot, main) or spot.indexes)
            yield from _within(timeline, Anchor([spot], When((period,)), True), figure, is_flow)
        return
    if is_flow and (opening := _opening_of_year(timeline, figure)):
        yield Moment(opening)
        return
    found = anchors(timeline, figure)
    if is_flow and (last := next((each.when.last for each in figure.phrases[: figure.local] if each.when.last), None)):
        ends = [len(timeline) - 1, *(anchor.spots[-1].indexes[-1] for anchor in found or () if anchor.spots)]
        yield from (Moment(run) for end in dict.fromkeys(ends) if len(run := _last(timeline, last, end)) > 1)
    if is_flow and own.step == "start of year" and len(run := _year_so_far(timeline, figure)) > 1:
        yield Moment(run)
    is_stepped = is_base and own.step is not None and not (own.periods or own.shift)
    if role == "from" or is_stepped:
        yield from (Moment(old, sure) for _, old, sure in moves(timeline, figure, is_flow))
        if is_stepped or (found and len(timeline) > 1 and not own.periods and not found[0].when.ranged):
            return
    if found is None:
        yield from (Moment([index], len(timeline) == 1 and not is_base) for index in reversed(range(len(timeline))))
    if found and not found[0].local and not is_base:
        yield from [Moment([len(timeline) - 1])] * _is_present(figure)
        yield from [Moment([0])] * bool(_FIRST.search(figure.own.text))
    for anchor in found or ():
        is_sure = len(found or ()) == 1 and not is_base and (anchor.local or _is_undisputed(anchor, figure))
        if role == "to" and figure.cues.verb and not anchor.local and len(anchor.spots) > 1:
            anchor, is_sure = Anchor(anchor.spots[-1:], When(anchor.when.periods[-1:])), False
        yield from (Moment(each.indexes, each.sure and is_sure) for each in _within(timeline, anchor, figure, is_flow))
    if role == "versus" and not own.periods and words.MEASURES.isdisjoint(figure.own.terms):
        yield from (Moment(old) for _, old, _ in moves(timeline, figure, is_flow))


def _is_present(figure: Figure) -> bool:
    """ "It is", "it remains": about now, perhaps, whatever period was last spoken of."""
    return any(_PRESENT.search(each.text) for each in figure.phrases[: figure.local] if each not in figure.loose)


def _is_undisputed(anchor: Anchor, figure: Figure) -> bool:
    """Whether the question and the headings are about the period that was last spoken of, or about none."""
    named = (each.when.periods for each in figure.phrases if each.when.periods)
    return all(any(fit(one, other) for one in periods for other in anchor.when.periods) for periods in named)


def _within(timeline: Timeline, anchor: Anchor, figure: Figure, is_flow: bool) -> Iterator[Moment]:
    text = figure.own.text
    if anchor.spots and anchor.when.ranged:
        run = _run(timeline, anchor, figure)
        yield from (
            Moment([index])
            for index in (run[-1:] if anchor.local and figure.cues.role == "to" and not _ANY_TIME.search(text) else run)
        )
        if is_flow and len(run) > 1:
            yield Moment(run)
        return
    for spot in reversed(anchor.spots):
        indexes, periods = spot.indexes, timeline.periods
        if not indexes:
            continue
        is_part = spot.fit is Fit.WITHIN or (
            spot.fit is Fit.YES and periods[indexes[0]].end != periods[indexes[-1]].end
        )
        if is_part and is_flow and _is_whole(timeline, indexes, anchor.when.periods[0]):
            yield Moment(indexes, anchor.is_sure and anchor.local)
        is_at_end = (anchor.when.at_end or figure.own.when.at_end) and not is_flow
        if not is_part or not (anchor.local or is_at_end) or _ANY_TIME.search(text):
            yield from (
                Moment([index], anchor.is_sure and len(indexes) == 1 and not is_part) for index in reversed(indexes)
            )
        elif not is_flow:
            yield Moment([indexes[0 if _AT_START.search(text) else -1]])


def _is_whole(timeline: Timeline, indexes: Sequence[int], asked: Period) -> bool:
    length = timeline.periods[indexes[0]].months
    return len(indexes) > 1 and (not length or length * len(indexes) == (asked.months or 12))


def _in_same_month(timeline: Timeline, spot: Spot, index: int) -> list[int]:
    """ "The same quarter of 2024" names only the year."""
    return [each for each in spot.indexes if timeline.periods[each].end[1] == timeline.periods[index].end[1]]


def _main_index(timeline: Timeline, figure: Figure) -> int | None:
    found = anchors(timeline, figure)
    return found[0].spots[-1].indexes[-1] if found and found[0].spots else None


def moves(timeline: Timeline, figure: Figure, is_flow: bool) -> Iterator[tuple[Sequence[int], Sequence[int], bool]]:
    """The later and the earlier entries of a change, and whether the words leave no other choice."""
    said = next(
        (
            each.when
            for each in figure.phrases[: figure.local]
            if each.when.bases or (each.when.step and not each.when.shift)
        ),
        None,
    )
    found = anchors(timeline, figure)
    latest = Anchor([Spot([len(timeline) - 1], Fit.MAYBE)])
    if len(timeline) > 1 and not figure.own.when.named and _WHOLE_TIME.search(figure.own.text):
        yield [len(timeline) - 1], [0], False
    if found and said and not found[0].local and _PRESENT.search(figure.own.text):
        # "It is up since January" may be about now, whatever period was last spoken of.
        found = [*found, latest]
    for anchor in found or [latest]:
        if not anchor.spots:
            continue
        ends = [_end(spot, is_flow) for spot in anchor.spots]
        new, sure = ends[-1], anchor.is_sure and len(found or ()) == 1
        if said and said.bases:
            for spot in (locate(timeline, base, figure, new[-1]) for base in said.bases):
                like = _in_same_month(timeline, spot, new[-1])
                old = (
                    like
                    if len(new) == len(like) == 1 and (is_flow or "same" in figure.own.text)
                    else _end(spot, is_flow)
                )
                if old and old != new and len(old) == len(new):
                    yield (new, old, sure) if old[-1] < new[-1] else (old, new, sure)
        elif len(ends) > 1 and anchor.local:
            yield new, ends[0], len(ends) == 2 and len(found or ()) == 1
            if len(ends) > 2 or said:
                yield from ((later, earlier, False) for earlier, later in pairwise(ends))
        elif said and said.step and not (said.step == "week" and anchor.when.ranged):
            for later in ends:
                yield from ((later, old, sure) for old in _stepped(timeline, later, said.step, -said.steps))
        else:
            pairs = list(_customary(timeline, anchor, figure, ends))
            is_only = (
                anchor.local
                and figure.cues.operations == {Operation.CHANGE}
                and len({(*later, *old) for later, old in pairs}) == 1
            )
            yield from ((later, old, sure and is_only) for later, old in pairs)


def _customary(
    timeline: Timeline, anchor: Anchor, figure: Figure, ends: Sequence[Sequence[int]]
) -> Iterator[tuple[Sequence[int], Sequence[int]]]:
    """With no basis named, a change is since what the context compares with, the entry before, or a year ago."""
    new = ends[-1]
    if len(ends) > 1:
        yield new, ends[0]
    context = next((each.when for each in figure.phrases if each.when.bases or each.when.step or each.when.last), NEVER)
    for base in context.bases:
        if (old := locate(timeline, base, figure, new[-1]).indexes) and old[-1] < new[0]:
            yield new, old[-len(new) :]
    if anchor.when.latest and not anchor.when.periods:
        # "It has since fallen" is since the period that was last spoken of.
        spoken = next(filter(None, (each.when.periods for each in figure.phrases)), ())
        yield from (
            (new, old[-1:]) for each in spoken if (old := locate(timeline, each, figure).indexes) and old[-1] < new[0]
        )
    if context.last and (run := _last(timeline, context.last)):
        yield from (([run[-1]], [old]) for old in (run[0] - 1, run[0]) if 0 <= old < run[-1])
    spot = anchor.spots[0].indexes
    if len(new) == 1 and (len(spot) > 1 or anchor.when.ranged):
        yield from ((new, [old]) for old in (spot[0] - 1, spot[0]) if 0 <= old < new[0])
        if anchor.local:
            return
    steps: list[Step] = [context.step] if context.step else []
    for later in reversed(ends):
        for step in dict.fromkeys([*steps, "entry", "year"]):
            yield from ((later, old) for old in _stepped(timeline, later, step, -1))
    if not anchor.local and list(new) == [0] and len(timeline) > 1:
        yield [len(timeline) - 1], new
    if not anchor.local and len(new) == 1 and new[0] > 1 and timeline.periods[0].is_dated:
        yield new, [0]


def _end(spot: Spot, is_flow: bool) -> Sequence[int]:
    return spot.indexes if is_flow and spot.fit >= Fit.WITHIN else spot.indexes[-1:]


def _stepped(timeline: Timeline, indexes: Sequence[int], step: Step, direction: int) -> list[Sequence[int]]:
    if len(indexes) == 1:
        return [[index] for index in timeline.step(indexes[0], step, direction)]
    moved = [each for index in indexes for each in timeline.step(index, "year" if step == "entry" else step, direction)]
    return [moved] if len(moved) == len(indexes) else []


def runs(timeline: Timeline, figure: Figure) -> Iterator[Moment]:
    """The entries that a total, an average or a highest is taken over."""
    if opening := _opening_of_year(timeline, figure):
        yield Moment(opening)
        return
    everything = range(len(timeline))
    recent = next((each.when.last for each in figure.phrases if each.when.last), None)
    found = anchors(timeline, figure)
    if recent and (figure.own.when.last or not (found and found[0].local)):
        yield Moment(_last(timeline, recent))
    for anchor in found or ():
        when = anchor.when
        bases = [locate(timeline, base, figure) for base in when.bases]
        listed = sorted({index for spot in (*bases, *anchor.spots) for index in spot.indexes})
        complete = len(anchor.spots) == len(when.periods) and all(spot.indexes for spot in bases)
        if listed and (when.ranged is not False or bases) and anchor.spots:
            yield Moment(_run(timeline, anchor, figure), anchor.local and complete and bool(when.ranged))
        if listed and not when.ranged:
            yield Moment(listed, anchor.local and complete and when.ranged is False)
    since = figure.own.when
    if since.bases and not since.periods and (first := locate(timeline, since.bases[0], figure).indexes):
        yield Moment(range(first[0], len(timeline)))
    elif since.step == "start of year":
        yield Moment(_year_so_far(timeline, figure))
    elif not (since.periods or since.last or (found and found[0].local and found[0].when.periods)):
        yield Moment(everything)


def _opening_of_year(timeline: Timeline, figure: Figure) -> Sequence[int]:
    """The quarters or months of "the first nine months", in the year last named."""
    last = figure.own.when.last
    if not (last and last[1] in _UNIT_MONTHS and _FIRST_MONTHS.search(figure.own.text)):
        return ()
    years = (period.named_year for each in figure.phrases for period in each.when.periods)
    indexes = _of_year(timeline, next(filter(None, years), 0))
    lengths = {timeline.periods[index].months for index in indexes}
    if len(lengths) != 1:
        return ()
    # Entries that state no length are quarters if there are few of them.
    length = lengths.pop() or _UNIT_MONTHS["quarter" if len(indexes) < 5 else "month"]
    count = last[0] * _UNIT_MONTHS[last[1]] // length
    return indexes[:count] if 1 < count <= len(indexes) else ()


def _year_so_far(timeline: Timeline, figure: Figure) -> Sequence[int]:
    return _of_year(timeline, next((each.named_year for each in figure.own.when.periods), 0))


def _of_year(timeline: Timeline, named: int) -> Sequence[int]:
    """The entries of the year named, or else of the latest."""
    year = named or timeline.periods[-1].named_year
    return timeline.select(Period(year)).indexes if year else ()


def _run(timeline: Timeline, anchor: Anchor, figure: Figure) -> Sequence[int]:
    last = anchor.spots[-1].indexes[-1]
    starts = [locate(timeline, period, figure, last + 1).indexes for period in anchor.when.named]
    ends = [last, *(index for indexes in starts if indexes for index in (indexes[0], indexes[-1]))]
    length = timeline.periods[last].months
    return [index for index in range(min(ends), max(ends) + 1) if timeline.periods[index].months == length]


def _last(timeline: Timeline, last: tuple[int, str], end: int | None = None) -> Sequence[int]:
    """The entries of so many months, say, that end with the latest one or with `end`."""
    count, unit = last
    periods = timeline.periods if end is None else timeline.periods[: end + 1]
    if unit not in _UNIT_MONTHS:
        return range(max(0, len(periods) - count * (5 if unit == "week" else 1)), len(periods))
    months = [12 * period.end[0] + period.end[1] for period in periods]
    return [index for index, month in enumerate(months) if month > months[-1] - count * _UNIT_MONTHS[unit]]
