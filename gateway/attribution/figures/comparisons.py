"""What a figure sets side by side: two companies, a result and its estimate, a price and its cost."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.attribution.figures import definitions, quantity, words
from gateway.attribution.figures.crossing import Subject
from gateway.attribution.figures.cues import Cues, Operation
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Cells, Combined, Series
from gateway.attribution.figures.subjects import MOST_SPLITS, Aggregate, by_size, component, defined, measure_of, paired
from gateway.attribution.figures.timing import FIGURE

_AGAINST = re.compile(
    r"\b(?:and|over|minus|less|than|above|below|ahead of|behind|short of|versus|vs|compared|to|beat\w*|exceed\w*"
    r"|outpac\w+|out-?(?:yield|earn|gr|s[eo]l)\w*|shy of|leads?|led|from|trail\w*|lag\w*|\w+perform\w*)\b|[–/]| - "
    r"|(?<=[yY])-(?=\d)",
    re.IGNORECASE,
)
_YARDSTICKS: tuple[tuple[re.Pattern[str], Aggregate], ...] = (
    (re.compile(r"\b(?:leader|highest|best)\b"), quantity.highest),
    (re.compile(r"\b(?:laggard|lowest|worst)\b"), quantity.lowest),
    (re.compile(r"\bmedian\b"), quantity.median),
    (re.compile(r"\b(?:average|mean)\b"), quantity.average),
)
_GROWING = re.compile(r"\bgr(?:ew|ows?|own|owing)\b")
_SURPRISE_WORDS = words.term_set(["estimate surprise actual street guidance short analysts"])


def gaps(library: Library, figure: Figure, relative: bool) -> Iterator[Subject]:
    """The difference between two things at one time. `relative` takes it as a share of the second."""
    for first, second in _surprises(library, figure) or _compared(library, figure):
        for left, right in paired(first, second):
            series = Combined(
                _excess if relative else _gap, [left.series, right.series], left.series.terms | right.series.terms
            )
            yield Subject(series, left.named and right.named, doubt=left.doubt)


def baselines(library: Library, figure: Figure, relative: bool) -> Iterator[Subject]:
    """A holding is up or down on its cost, and a target has upside to the price."""
    said = frozenset(figure.own.terms)
    for calls, measure, baseline in definitions.BASELINES:
        called = words.term_set([calls])
        if said & words.MEASURES <= called | words.term_set([measure, baseline]) and (
            said & called or words.LOSS in called
        ):
            rest = sorted(said - called - words.MEASURES)
            for first, second in paired(*(component(library, figure, rest, each, 1) for each in (measure, baseline))):
                yield Subject(
                    Combined(_excess if relative else _gap, [first.series, second.series], first.series.terms),
                    False,
                    doubt=first.doubt,
                )


def former(series: Series) -> Cells | None:
    """The column that gives what a column's values were before: `previous_close`, "Prior year"."""
    if not isinstance(series, Cells) or words.PREVIOUS in series.terms:
        return None
    lines = series.sheet.columns.index.get(words.PREVIOUS, ())
    implied = frozenset().union(*(words.IMPLIED.get(term, ()) for term in series.column.terms))
    same = (line for line in lines if line.terms - words.NEUTRAL <= series.column.terms | implied)
    return next((Cells(series.shelf, series.sheet, series.row, line) for line in same), None)


def outlook(series: Series) -> tuple[Cells, Cells] | None:
    """The estimates and the actual values of a measure that a table gives both of."""
    if not isinstance(series, Cells) or words.ESTIMATE not in series.sheet.columns.index:
        return None
    measure = series.column.terms - _SURPRISE_WORDS - words.MINOR
    same = [line for line in series.sheet.columns.lines if line.terms - _SURPRISE_WORDS - words.MINOR == measure]
    same.sort(key=lambda line: words.ESTIMATE not in line.terms)
    if len(same) != 2 or words.ESTIMATE not in same[0].terms:
        return None
    estimates, actuals = (Cells(series.shelf, series.sheet, series.row, line) for line in same)
    return estimates, actuals


def _gap(parts: Sequence[Quantity]) -> Quantity | None:
    return quantity.difference(*map(by_size, parts))


def _excess(parts: Sequence[Quantity]) -> Quantity | None:
    return quantity.growth(by_size(parts[0]), by_size(parts[1]))


def _surprises(library: Library, figure: Figure) -> list[tuple[list[Subject], list[Subject]]]:
    if not (words.ESTIMATE in figure.own.weights or figure.has(Operation.SURPRISE)):
        return []
    terms = [term for term in figure.own.terms if term not in _SURPRISE_WORDS]
    if words.PER_SHARE in terms and words.MEASURES.isdisjoint(terms):
        terms += words.terms("net income")
    own = replace(figure.own, text="")
    measure = next(
        (each for each in (own.with_terms(terms), *figure.phrases[1:]) if words.MEASURES.intersection(each.terms)), own
    )
    terms += [term for term in measure.terms if term not in (*terms, words.ESTIMATE)]
    actual, expected = (
        library.subjects(figure.worded(own.with_terms(each)), "part") for each in (terms, [*terms, words.ESTIMATE])
    )
    expected = [each for each in expected if words.ESTIMATE in each.series.terms]
    return [(actual, expected)] if actual and expected else []


def _yardsticks(library: Library, figure: Figure, left: Phrase, right: Phrase) -> list[Subject]:
    """ "The leader", "the peer average": over all the rows, in the column of what is compared with them."""
    aggregate = next((each for pattern, each in _YARDSTICKS if pattern.search(right.text)), None)
    if not aggregate:
        return []
    found = []
    for subject in library.subjects(figure.worded(left), "part"):
        if isinstance(cells := subject.series, Cells):
            rows = [row for row in cells.sheet.rows.lines if not row.is_total]
            everyone = [Cells(cells.shelf, cells.sheet, row, cells.column) for row in rows]
            for parts in (everyone, [each for each in everyone if each.row is not cells.row]):
                found += [Subject(Combined(aggregate, parts, cells.column.terms, whole=False), False)] if parts else []
    return found


def _compared(library: Library, figure: Figure) -> Iterator[tuple[list[Subject], list[Subject]]]:
    own = figure.own if figure.own.content or not figure.cues.role else figure.wording
    if own.content <= words.GAPS:
        # "The same spread" is the one that was last spelled out.
        own = next((each for each in figure.phrases if each.content > words.GAPS & each.content > set()), own)
    for joint in list(_AGAINST.finditer(own.text))[: MOST_SPLITS + 1]:
        left, right = own.part(0, joint.start()), own.part(joint.end(), len(own.text))
        if _GROWING.search(left.text):
            left = left.with_terms([*left.terms, *words.terms("growth")])
        if not right.content <= left.content:
            right = right.with_terms(
                [term for term in right.terms if term not in left.terms or term not in words.IMPLIED]
            )
        if (not left.weights and joint[0].lower() in "and-–/") or (
            not right.content | (right.weights.keys() - words.NEUTRAL) and not right.terms
        ):
            continue
        # "Wireless and cable revenue" share their last word; "it beat the index" takes its subject from before.
        first = (
            figure.worded(left, right)
            if joint[0].lower() == "and"
            else replace(figure, phrases=(left, *figure.phrases[1:], right))
        )
        seconds = [
            each for each in library.subjects(figure.worded(right, left), "part") if each.explains or not right.content
        ]
        seconds = [each for each in seconds if each.explains] or _yardsticks(library, figure, left, right) or seconds
        if seconds and seconds[0].names:
            first = figure.worded(left, measure_of(library, figure, right))

        if seconds:
            yield library.subjects(first, "part") or list(defined(library, first)), seconds
        elif seconds := list(defined(library, figure.worded(right, left))):
            yield list(defined(library, first)), seconds
    if not _AGAINST.search(own.text, own.text.find(FIGURE)) and (firsts := library.subjects(figure, "part")):
        # "Its margin is 2 points higher" is than that of the other that has been spoken of.
        other = figure.worded(own.with_terms([term for term in own.terms if term not in firsts[0].names]))
        if firsts[0].names:
            yield (
                firsts,
                [
                    each._replace(named=False)
                    for each in library.subjects(replace(other, cues=Cues(role="versus")), "part")
                ],
            )
