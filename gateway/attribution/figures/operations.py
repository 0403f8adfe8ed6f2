"""The values that a figure's words ask for: the operation that they name, over the cells that they pick."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise

from gateway.attribution.figures import comparisons, moments, quantity, subjects, telling, words
from gateway.attribution.figures.amounts import Unit
from gateway.attribution.figures.crossing import Subject, Wanted
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.figure import Figure, Reading
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Series
from gateway.attribution.figures.subjects import Aggregate
from gateway.attribution.figures.timing import FIGURE, NEVER, PERIOD
from gateway.attribution.figures.vocabulary import COUNTED

_AGGREGATES: dict[Operation, Aggregate] = {
    Operation.AVERAGE: quantity.average,
    Operation.MEDIAN: quantity.median,
    Operation.SUM: quantity.total,
    Operation.HIGHEST: quantity.highest,
    Operation.LOWEST: quantity.lowest,
    Operation.TOTAL: quantity.total,
}
# A label with one of these words holds the result already: "average cost", "total volume".
_DONE = {
    Operation.AVERAGE: words.term_set(["average"]),
    Operation.MEDIAN: words.term_set(["median"]),
    Operation.SUM: words.term_set(["total", "sum", "combined", "cumulative"]),
    Operation.HIGHEST: words.term_set(["highest", "maximum", "peak", "best"]),
    Operation.LOWEST: words.term_set(["lowest", "minimum", "worst"]),
}
_COUNTED = re.compile(rf"{FIGURE} (?:[A-Z]\w+ )?(?:{'|'.join(COUNTED)})\b")
_OVER_PERIOD = re.compile(rf"{PERIOD}[^{FIGURE}]* (?:to|over|percentage of) (?:that (?:of|in) )?{PERIOD}")
_SINCE_PREVIOUS = re.compile(r"\b(?:from|than|on|over|versus) (?:the|its) (?:prior|previous)\b")
# "Payrolls" is most often the jobs added in a month.
_MOVES = words.CHANGES | words.GAPS | words.term_set(["payrolls"])
_DAILY_EXTREMES = words.term_set(["high low"])
_SUPERLATIVE = re.compile(r"est\b|peak|bottom|record|week|month|year|period")
_EXTREMES = (Operation.HIGHEST, Operation.LOWEST)
# With no period named, a figure is looked for among this many of the latest entries.
_MOST_ENTRIES = 1000


def readings(library: Library, figure: Figure) -> Iterator[Reading]:
    """Lazily, the plainest first."""
    if not figure.cues.is_move:
        for subject in _subjects(library, figure, wanted_by(figure), by_value=True):
            yield from of_series(subject, figure)
        yield from _across(library, figure)
        for subject in subjects.shares(library, figure) if figure.has(Operation.SHARE) or figure.is_margin else ():
            yield from of_series(subject, figure)
        yield from _ratios_of_periods(library, figure)
        return
    yield from _stated_moves(library, figure)
    for subject in telling.subjects(library, figure, moves=True):
        if not figure.own.when.step and not figure.own.when.bases:
            yield from of_series(subject, _at_one_time(figure))
    bare = figure.worded(figure.own.without(words.CHANGE).without(words.PERCENTAGE))
    if _SINCE_PREVIOUS.search(figure.own.text):
        bare = bare.worded(bare.own.without(words.PREVIOUS))
    gaps = list(_gaps(library, bare))
    yield from gaps
    when = figure.own.when
    if gaps and len(when.named) < 2 and not (when.bases or when.step):
        return
    is_percent = figure.amount.unit is Unit.PERCENT
    wanted: Wanted = "part" if is_percent else wanted_by(figure)
    for subject in chain(_subjects(library, bare, wanted), subjects.grouped(library, bare, quantity.total, wanted)):
        yield from changes(subject, figure)
    for new, old in telling.moves(library, bare):
        yield from map(Reading, moved(new, old, figure))
    for subject in comparisons.baselines(library, bare, is_percent):
        yield from of_series(subject, _at_one_time(figure))


def projections(library: Library, figure: Figure, factors: Sequence[Quantity]) -> Iterator[Reading]:
    """ "At 8% growth revenue would be ...": the latest value, grown at a rate that the user supplied."""
    for subject in library.subjects(figure, wanted_by(figure)) if factors else ():
        timeline = subject.series.timeline
        latest = [] if subject.doubt else _values(subject.series, range(len(timeline))[-3:])
        if latest and all(each.named_year <= latest[-1].period.named_year + 1 for each in figure.own.when.periods):
            yield from (Reading(grown) for factor in factors if (grown := quantity.product([latest[-1], factor])))


def _ratios_of_periods(library: Library, figure: Figure) -> Iterator[Reading]:
    """ "The ratio of revenue in 2024 to 2023"."""
    periods = figure.own.periods
    if not (figure.has(Operation.SHARE) and len(periods) == 2 and _OVER_PERIOD.search(figure.own.text)):
        return
    for subject in library.subjects(figure.worded(figure.own.without(words.RATIO)), "part"):
        spots = [moments.locate(subject.series.timeline, period, figure).indexes for period in periods]
        values = [value for spot in spots if len(spot) == 1 and (value := subject.series.at(spot[0]))]
        if len(values) == 2 and (result := quantity.ratio(*values)):
            yield Reading(result, doubt=subject.doubt)


def _at_one_time(figure: Figure) -> Figure:
    return replace(figure, cues=replace(figure.cues, operations=frozenset()))


def _gaps(library: Library, figure: Figure) -> Iterator[Reading]:
    is_spread = not words.GAPS.isdisjoint(figure.wording.terms) or "minus" in figure.wording.text
    if not (
        is_spread or figure.has(Operation.GAP) or figure.has(Operation.SURPRISE) or words.ESTIMATE in figure.own.weights
    ):
        return
    if figure.has(Operation.HIGHEST) and figure.has(Operation.LOWEST):
        yield from _spreads(library, figure)
    for relative in (True, False) if figure.amount.unit is Unit.PERCENT else (False,):
        for subject in comparisons.gaps(library, figure, relative):
            # A spread is a level of its own, and may itself widen.
            is_moving = is_spread and figure.has(Operation.CHANGE)
            # In "above the average" the subject has taken the average already.
            level = _at_one_time(figure) if len(subject.series.timeline) == 1 else figure
            for reading in changes(subject, figure) if is_moving else of_series(subject, level):
                yield reading if relative else replace(reading, quantity=_in_points(reading.quantity, figure))


def _spreads(library: Library, figure: Figure) -> Iterator[Reading]:
    """From the highest to the lowest, among lines or over time."""
    wanted = wanted_by(figure)
    found = [
        each.quantity
        for subject in subjects.grouped(library, figure, quantity.spread, wanted)
        for each in of_series(subject, _at_one_time(figure))
    ]
    for series in (subject.series for subject in library.subjects(figure, wanted) if not subject.doubt):
        runs = (_values(series, run.indexes) for run in moments.runs(series.timeline, figure))
        found += filter(None, (quantity.spread(values) for values in runs if len(values) > 1))
    return (Reading(_in_points(each, figure)) for each in found)


def wanted_by(figure: Figure) -> Wanted:
    amount = figure.amount
    if amount.is_rate or amount.currency:
        return "rate" if amount.is_rate else "money"
    return "count" if _COUNTED.search(figure.own.text) else "any"


def _subjects(library: Library, figure: Figure, wanted: Wanted, by_value: bool = False) -> Iterator[Subject]:
    direct = library.subjects(figure, wanted, by_value)
    is_share = figure.has(Operation.SHARE)
    for subject in direct:
        # "Cable as a share of revenue" is not the cell for cable, though that may hold a share.
        yield subject._replace(named=False) if is_share and not subject.series.terms & words.RATES else subject
    yield from (each._replace(named=each.named and not is_share) for each in telling.subjects(library, figure))
    yield from subjects.defined(library, figure)
    if is_share and figure.cues.is_move:
        yield from subjects.shares(library, figure)


def _stated_moves(library: Library, figure: Figure) -> Iterator[Reading]:
    """Changes that a source gives as such: `revenue_growth`, "% change", "Net increase in cash"."""
    # "It lost $5 million" states a result.
    stated = _MOVES | ({words.INCOME} if figure.cues.verb in ("lost", "losing") else set())
    if not library.has_label(stated):
        return
    own, when = figure.own, figure.own.when
    own = own if words.CHANGE in own.terms else own.with_terms([*own.terms, words.CHANGE])
    level = replace(figure.worded(own), cues=replace(figure.cues, role="" if not when.bases else figure.cues.role))
    for subject in library.subjects(level, wanted_by(figure), by_value=True):
        is_compared = figure.has(Operation.GAP) and subject.names & subject.explains and not when.step
        if subject.series.terms & stated and not is_compared and not _has_other_basis(figure, subject.series):
            named = subject.named and figure.own.terms.count(words.CHANGE) < 2 and figure.amount.unit is not Unit.POINTS
            yield from of_series(subject._replace(named=named and not when.bases), level)
    yield from (each for each in _across(library, level) if each.quantity.terms & stated)


def _has_other_basis(figure: Figure, series: Series) -> bool:
    """Whether the figure is a change since some other time than the series' changes are."""
    when, label = figure.own.when, series.terms
    if when.bases and not figure.cues.role and len(series.timeline) > 4 and not figure.has(Operation.SUM):
        return not (when.ranged and (series.is_flow or figure.cues.operations - {Operation.CHANGE}))
    step = None if when.shift or (when.step == "start of year" and "ytd" in label) else when.step
    return ("yoy" in label and step not in (None, "year")) or (bool(label & {"qoq", "mom"}) and step == "year")


def of_series(subject: Subject, figure: Figure) -> Iterator[Reading]:
    """A series at the period named, or an aggregate of it over the periods named."""
    series = subject.series
    if words.PREVIOUS in series.terms and figure.own.when.step:
        # The column has taken the step back already.
        figure = figure.worded(replace(figure.own, when=NEVER))
    operation = _operation(figure, series.terms)
    if operation in _EXTREMES and _is_one_days(series, figure):
        operation = None
    if operation:
        yield from _over_periods(subject, figure, operation)
    if operation in (Operation.AVERAGE, Operation.MEDIAN, Operation.SUM) or (
        operation is Operation.TOTAL and _lists_periods(figure)
    ):
        return
    is_extreme = operation in _EXTREMES and len(series.timeline) > 1
    if is_extreme and not any(
        each.when.named or each.when.latest or each.when.shift for each in figure.phrases[: figure.local]
    ):
        return
    for moment in islice(moments.levels(series.timeline, figure, series.is_flow), _MOST_ENTRIES):
        if not (value := series.over(moment.indexes)):
            continue
        doubt = (
            _not_extreme(series, figure, value, operation) if operation and is_extreme and figure.matches(value) else ""
        )
        if moment.sure or not doubt or figure.own.when.shift:
            earlier = partial(_earlier, series, figure, moment.indexes)
            yield Reading(value, subject.named, moment.sure, subject.doubt or doubt, earlier, series)


def _over_periods(subject: Subject, figure: Figure, operation: Operation) -> Iterator[Reading]:
    series = subject.series
    for run in moments.runs(series.timeline, figure):
        # "Total assets" is no sum over time, unless the claim lists the periods.
        if operation is Operation.TOTAL and not (series.is_flow or run.sure or figure.own.when.named):
            continue
        parts = _values(series, run.indexes) if len(run.indexes) > 1 else []
        for result in _aggregated(operation, parts) if len(parts) > 1 else ():
            yield Reading(result, subject.named and operation not in _EXTREMES, run.sure, subject.doubt)


def _is_one_days(series: Series, figure: Figure) -> bool:
    """Whether "the high" is the column of that name on one day, and no highest over many."""
    if series.terms.isdisjoint(_DAILY_EXTREMES) or _SUPERLATIVE.search(figure.own.text):
        return False
    when = next((each.when for each in figure.phrases if each.when.periods), NEVER)
    return len(when.named) == 1 and bool(when.periods[0].day)


def _operation(figure: Figure, label: words.Terms, is_change: bool = False) -> Operation | None:
    """The aggregate that the words name, unless its word is just that of the label, as in "average price"."""
    is_over_periods = _lists_periods(figure) and not is_change
    for operation in _AGGREGATES:
        done = label & _DONE.get(operation, frozenset())
        if figure.has(operation) and (
            not done or is_over_periods or any(figure.own.terms.count(term) > 1 for term in done)
        ):
            return operation
    return None


def _lists_periods(figure: Figure) -> bool:
    when = figure.own.when
    years = {period.named_year for period in when.named} - {0}
    return len(years) > 1 and not figure.cues.role and bool(when.ranged or "and" in figure.own.text)


def _aggregated(operation: Operation, parts: Sequence[Quantity]) -> Iterator[Quantity]:
    if result := _AGGREGATES[operation](parts):
        yield result
    # "The biggest loss" is the lowest number.
    if operation is Operation.HIGHEST and (lowest := quantity.lowest(parts)) and lowest.value < 0:
        yield lowest


def _not_extreme(series: Series, figure: Figure, value: Quantity, operation: Operation) -> str:
    """A figure that is right for its period, and is called the highest although it is not."""
    if len(series.timeline) < 2 or not series.timeline.periods[0].is_dated:
        return ""
    wider = replace(figure, phrases=figure.phrases[figure.local :] or figure.phrases, local=0)
    scopes = [*(run.indexes for run in moments.runs(series.timeline, wider)), range(len(series.timeline))]
    winners = [each for scope in scopes for each in _aggregated(operation, _values(series, scope) or [value])]
    if not winners or any(winner.value == value.value for winner in winners) or len(scopes[0]) < 2:
        return ""
    return f"It is not the {operation.name.lower()}: the source gives {winners[0].working()} for {winners[0].period}."


def _across(library: Library, figure: Figure) -> Iterator[Reading]:
    """Aggregates over several lines at one time. Lines that are merely listed, or not named at all, are added."""
    named = next((each for each in _AGGREGATES if figure.has(each)), Operation.TOTAL)
    at_once = replace(figure, cues=replace(figure.cues, operations=figure.cues.operations - _AGGREGATES.keys()))
    worded = figure.worded(figure.own.without(words.AVERAGE))
    # "The biggest sector, at 46%" and "average revenue" add lines up first.
    for aggregate in dict.fromkeys([_AGGREGATES[named], quantity.total]):
        for subject in subjects.grouped(library, worded, aggregate, wanted_by(figure)):
            if aggregate is _AGGREGATES[named] or named in _EXTREMES:
                yield from of_series(subject, at_once)
            if aggregate is quantity.total and at_once.cues != figure.cues:
                yield from of_series(subject, figure)


def changes(subject: Subject, figure: Figure) -> Iterator[Reading]:
    series = subject.series
    if (operation := _operation(figure, series.terms, is_change=True)) in (Operation.AVERAGE, *_EXTREMES):
        yield from _of_changes(subject, figure, operation)
        if operation is Operation.AVERAGE and not figure.has(Operation.COMPOUND):
            return
    if former := comparisons.former(series):
        for moment in moments.levels(series.timeline, _at_one_time(figure), is_flow=False):
            new, old = series.over(moment.indexes), former.over(moment.indexes)
            yield from (Reading(each, doubt=subject.doubt) for each in (moved(new, old, figure) if new and old else ()))
    both = comparisons.outlook(series) if words.ESTIMATE in figure.said | series.terms else None
    for later, earlier, sure in moments.moves(series.timeline, figure, series.is_flow):
        new, old = series.over(later), series.over(earlier)
        if both and not both[1].over(later):
            # Growth that is expected is from what was reported.
            new, old, sure = both[0].over(later), both[1].over(earlier), False
        for result in moved(new, old, figure) if new and old else ():
            # A rate that "fell 2%" may be the move itself, or a move in points.
            is_loose = bool(new and new.percent) and figure.amount.unit is Unit.PERCENT and not figure.own.when.bases
            yield Reading(result, subject.named, sure and not is_loose, subject.doubt)


def _of_changes(subject: Subject, figure: Figure, operation: Operation) -> Iterator[Reading]:
    """The average, the best or the worst of the changes from each entry to the next."""
    for run in moments.runs(subject.series.timeline, figure):
        values = _values(subject.series, run.indexes)
        steps = [step for old, new in pairwise(values) if (step := next(moved(new, old, figure), None))]
        for result in _aggregated(operation, steps) if len(steps) > 1 else ():
            yield Reading(result, doubt=subject.doubt)


def moved(new: Quantity, old: Quantity, figure: Figure) -> Iterator[Quantity]:
    """The change in a figure's unit. Between two negatives it is a change in size, unless the sign is the point."""
    pairs = [(new, old)]
    if new.value <= 0 and old.value <= 0:
        sizes = quantity.size(new), quantity.size(old)
        by_size = words.LOSS in figure.own.terms or new.terms & words.OUTFLOWS or not new.terms & words.SIGNED
        is_verb = figure.cues.verb and not figure.cues.verb.startswith("improv")
        pairs = [sizes] if is_verb and by_size else pairs if figure.cues.verb else [sizes, *pairs]
    for later, earlier in pairs:
        if figure.amount.unit is Unit.TIMES:
            yield from filter(None, [quantity.ratio(later, earlier)])
        is_difference = figure.amount.unit is not Unit.PERCENT or (figure.cues.loose_points and later.percent)
        if is_difference and (change := quantity.difference(later, earlier)):
            yield _in_points(change, figure)
        if figure.amount.unit is Unit.PERCENT:
            years = _years(new, old) if figure.has(Operation.COMPOUND) else 1
            if change := quantity.growth(later, earlier, years or 1):
                yield change if earlier.value > 0 or not figure.cues.verb else _by_size(change)


def _by_size(growth: Quantity) -> Quantity:
    """From a negative start the usual formula has the wrong sign for "rose" and "fell"."""
    return replace(growth, value=-growth.value, formula="1 - {} / {}")


def _in_points(difference: Quantity, figure: Figure) -> Quantity:
    return replace(difference, unit=Unit.POINTS) if difference.percent and figure.amount.is_rate else difference


def _years(new: Quantity, old: Quantity) -> float:
    (year, month, _), (first_year, first_month, _) = new.period.end, old.period.end
    return abs(year - first_year + (month - first_month) / 12)


def _values(series: Series, indexes: Sequence[int]) -> list[Quantity]:
    return [value for index in indexes if (value := series.at(index))]


def _earlier(series: Series, figure: Figure, indexes: Sequence[int]) -> list[Quantity]:
    pairs = list(moments.moves(series.timeline, figure, series.is_flow))
    if not any(each.when.bases for each in figure.phrases[: figure.local]):
        pairs += [
            (indexes, [before], False) for before in series.timeline.step(indexes[0], "entry")[: len(indexes) == 1]
        ]
    return [old for later, earlier, _ in pairs if list(later) == list(indexes) and (old := series.over(earlier))]
