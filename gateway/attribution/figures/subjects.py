"""What a figure measures: a line of a table, a measure that others define, a group of lines, a share or a gap.

Only the figure's own words choose. No formula is tried because it might fit.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gateway.attribution.figures import definitions, patterns, quantity, telling, vocabulary, words
from gateway.attribution.figures.amounts import Unit
from gateway.attribution.figures.crossing import Subject, Wanted
from gateway.attribution.figures.cues import Cues, Operation
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Cells, Combined, Series
from gateway.attribution.figures.timing import FIGURE
from gateway.attribution.figures.words import Terms

Aggregate = Callable[[Sequence[Quantity]], Quantity | None]

_DEFINITIONS = sorted(
    ((words.terms(name), formula) for name, formulas in definitions.DEFINITIONS.items() for formula in formulas),
    key=lambda definition: -len(definition[0]),
)
_DEFINING = frozenset(term for name, _ in _DEFINITIONS for term in name)
_CONVENTIONS = {words.term_set([name]) for name in definitions.CONVENTIONS}
_OPERATORS: dict[str, Aggregate] = {
    "/": lambda parts: quantity.ratio(*map(_by_size, parts)),
    "-": lambda parts: quantity.difference(parts[0], quantity.size(parts[1])),
    "+": quantity.total,
}
_PART = r"percentage|percent|%|share|proportion|ratio|multiple|fraction|portion|constitution"
_AS_PART_OF = re.compile(
    rf"(?:expressed )?\bas an? (?:{_PART}|total) (?:of|to) |{FIGURE} (?:of|times|the size of) (?!in |for |on )"
    r"|divided by| / |\bcover(?:s|ed)?\b|(?<=\w)-to-(?=\w)",
    re.I,
)
_PART_OF = re.compile(rf"\b(?:{_PART}) (?:of|between) ", re.IGNORECASE)
_OVER = re.compile(r"\b(?:out of|relative to|to|over|among|against|within|in|of|and)\b|/", re.IGNORECASE)
_AGAINST = re.compile(
    r"\b(?:and|over|minus|less|than|above|below|ahead of|behind|short of|versus|vs|compared|to|beat\w*|exceed\w*"
    r"|outpac\w+|out-?(?:yield|earn|gr|s[eo]l)\w*|shy of|leads?|led|from|trail\w*|lag\w*|\w+perform\w*)\b|[–/]| - |"
    r"(?<=[yY])-"
    r"(?=\d)",
    re.IGNORECASE,
)
_FEW_OF = re.compile(
    r"\b(?:top (\w+)|(\w+) (?:largest|biggest|highest))\b",
    re.IGNORECASE,
)
_SIDE = re.compile(rf"\b(?:(?P<winners>{patterns.WINNERS})|{patterns.LOSERS})\b")
_THAT = re.compile(r"(?:that|this|it)\W*$")
_TRADING = re.compile(r"\b(?:trad\w+|valued|priced)\b")
_YARDSTICKS: tuple[tuple[re.Pattern[str], Aggregate], ...] = (
    (re.compile(r"\b(?:leader|highest|best)\b"), quantity.highest),
    (re.compile(r"\b(?:laggard|lowest|worst)\b"), quantity.lowest),
    (re.compile(r"\bmedian\b"), quantity.median),
    (re.compile(r"\b(?:average|mean)\b"), quantity.average),
)
_GROWING = re.compile(r"\bgr(?:ew|ows?|own|owing)\b")
_SURPRISE_WORDS = words.term_set(["estimate surprise actual street guidance short"])
_WHOLES = words.term_set(vocabulary.WHOLES)
_MOST_SPLITS, _MOST_PARTS = 5, 3


def defined(library: Library, figure: Figure, depth: int = 0) -> Iterator[Subject]:
    """The measure that the words name by its definition, such as a margin or free cash flow."""
    said: list[str] = []
    for phrase in figure.phrases:
        said += (term for term in phrase.terms if term in _DEFINING or term not in words.NEUTRAL)
        # "Margin" alone is the one that was last spoken of.
        if words.MEASURES.intersection(said) - {words.MARGIN} or any(names(said, name) for name, _ in _DEFINITIONS):
            break
    found = [(name, formula) for name, formula in _DEFINITIONS if names(said, name)]
    for name, formula in found if depth < 2 else ():
        rest = [term for term in figure.own.terms if term not in name]
        if len(name) < len(found[0][0]) or (words.MEASURES | words.QUALIFIERS).intersection(rest) - {words.LOSS}:
            continue
        left, operator, right = re.split(r" ([-+/]) ", formula)
        sides = [_component(library, figure, rest, side, depth) for side in (left, right)]
        for first, second in _pairs(*sides):
            series = Combined(_OPERATORS[operator], [first.series, second.series], first.series.terms | set(name))
            is_settled = (
                set(rest) <= words.NEUTRAL | first.explains | _aliases(library) and frozenset(name) not in _CONVENTIONS
            )
            is_settled = is_settled and names(figure.wording.terms, name)
            yield Subject(series, first.named and second.named and is_settled, frozenset(name), first.doubt)


def _aliases(library: Library) -> Terms:
    return frozenset().union(*(shelf.aliases for shelf in library.shelves))


def names(said: Sequence[str], name: Sequence[str]) -> bool:
    """Whether a name's words stand together, in either order of speaking."""
    starts = (at for at, term in enumerate(said) if term in name)
    return any(set(said[at : at + len(name)]) == set(name) for at in starts)


def _component(library: Library, figure: Figure, rest: Sequence[str], measure: str, depth: int) -> list[Subject]:
    terms = words.terms(measure)
    kept = [term for term in rest if term not in words.NEUTRAL]
    part = figure.worded(replace(figure.own.with_terms([*terms, *kept]), text=""))
    needed = frozenset(terms) - {words.TOTAL}
    found = [each for each in library.subjects(part, "part") if _is_just(each, needed, frozenset(kept))]
    return found[:_MOST_PARTS] or telling.subjects(library, part) or list(defined(library, part, depth + 1))[:1]


def _is_just(subject: Subject, needed: Terms, others: Terms) -> bool:
    """Whether a line is a measure itself, and no part or variant of it."""
    cells = subject.series
    assert isinstance(cells, Cells)
    holder = cells.column if needed - words.MINOR <= cells.column.terms else cells.row
    return needed - words.MINOR <= cells.terms | cells.shelf.terms and not holder.missed(
        needed | others | {words.TOTAL}
    )


def _pairs(firsts: Sequence[Subject], seconds: Sequence[Subject]) -> Iterator[tuple[Subject, Subject]]:
    """Each of the first with its partner: from the same sheet and column or row if there is one."""
    for first in firsts[:_MOST_PARTS]:
        others = [each for each in seconds if not _is_same(each.series, first.series)]
        closest = max((_closeness(first.series, each.series) for each in others), default=0)
        partners = [each for each in others if _closeness(first.series, each.series) == closest]
        for second in partners[:_MOST_PARTS]:
            yield first, second._replace(named=second.named and len(partners) == 1)


def _is_same(first: Series, second: Series) -> bool:
    return (
        isinstance(first, Cells)
        and isinstance(second, Cells)
        and (first.row, first.column) == (second.row, second.column)
    )


def _closeness(first: Series, second: Series) -> int:
    if not (isinstance(first, Cells) and isinstance(second, Cells)):
        return 2
    return (first.sheet is second.sheet) + (first.row is second.row or first.column is second.column)


def grouped(library: Library, figure: Figure, aggregate: Aggregate, wanted: Wanted = "part") -> Iterator[Subject]:
    """An aggregate over the lines that the words list, or over all that they describe."""
    few = _FEW_OF.search(figure.own.text)
    word = (few[1] or few[2]).lower() if few else ""
    count = vocabulary.NUMBER_WORDS.get(word) or (int(word[:4]) if word.isdecimal() else 0)

    side = _SIDE.search(figure.own.text)

    def of_some(parts: Sequence[Quantity]) -> Quantity | None:
        if side and parts[0].terms & words.CHANGES:
            parts = [part for part in parts if (part.value > 0) == bool(side["winners"])]
        return aggregate(sorted(parts, key=lambda part: -part.value)[: count or None]) if parts else None

    for crossing, doubt in library.crossings(figure, wanted):
        for group in crossing.groups():
            terms = frozenset.intersection(*(each.terms for each in group))
            if aggregate is quantity.total and terms & words.RATES and not terms & words.ADDITIVE:
                continue
            yield Subject(
                Combined(of_some if count or side else aggregate, group, terms, whole=False), False, doubt=doubt
            )


def amounts_of(library: Library, figure: Figure) -> list[Subject]:
    """What a side of a share or a gap names: one line, a defined measure, or a sum of lines."""
    found = [each for each in library.subjects(figure, "part") if not each.is_guess]
    found = found or telling.subjects(library, figure) or list(defined(library, figure))
    if re.search(r"\band\b|as well as|plus|combined|together|top|largest|biggest", figure.own.text) or len(found) != 1:
        found += grouped(library, figure, quantity.total)
    return found


def shares(library: Library, figure: Figure) -> Iterator[Subject]:
    own = figure.own if _AS_PART_OF.search(figure.own.text) else figure.wording
    sides = _share_sides(own)
    if figure.is_margin and figure.local > 1:
        # "..., a margin of 20%" is of the profit just given.
        sides = iter([(replace(figure.phrases[1], when=figure.own.when), Phrase().with_terms([words.REVENUE]))])
    for part, whole in sides:
        if f"of which {FIGURE}" in own.text or _THAT.match(whole.text):
            whole = next((each for each in figure.phrases[1:] if words.MEASURES.intersection(each.terms)), whole)
        if figure.amount.unit is Unit.TIMES and _TRADING.search(part.text) and not part.content & words.MEASURES:
            part = part.with_terms([*part.terms, words.PRICE])
        parts = amounts_of(library, figure.worded(part, _measure_of(library, figure, whole)))
        parts = parts or (amounts_of(library, figure.worded(part, whole)) if part.content else [])
        # "Cloud made up a fifth of revenue" is of cloud revenue.
        parts = parts or telling.subjects(library, figure.worded(whole.with_terms([*part.terms, *whole.terms])))
        wholes = amounts_of(library, figure.worded(whole, part)) if parts and whole.terms else []
        wholes = [each for each in wholes if each.explains or not isinstance(each.series, Cells)]
        for first in parts[: 2 * _MOST_PARTS]:
            pairs = list(_pairs([first], wholes))
            if not whole.content - first.series.terms - _WHOLES - _aliases(library) or words.TOTAL in whole.terms:
                pairs += [(first, Subject(each, first.named)) for each in _totals(first.series, bool(pairs))]
            for _, second in pairs:
                series = Combined(_share, [first.series, second.series], first.series.terms | second.series.terms)
                yield Subject(series, first.named and second.named and len(pairs) == 1, doubt=first.doubt)


def _measure_of(library: Library, figure: Figure, side: Phrase) -> Phrase:
    """In "A is twice the size of B by market cap" the measure of both is named last."""
    named = library.subjects(figure.worded(side), "part") if side.terms else []
    if not (named and named[0].names & named[0].explains):
        return Phrase()
    return side.with_terms([term for term in side.terms if term not in named[0].names])


def _share(parts: Sequence[Quantity]) -> Quantity | None:
    return quantity.ratio(*(quantity.size(each) if not each.terms & words.SIGNED else each for each in parts))


def _share_sides(own: Phrase) -> Iterator[tuple[Phrase, Phrase]]:
    text = own.text
    if marker := _AS_PART_OF.search(text):
        yield own.part(0, marker.start()), own.part(marker.end(), len(text))
        return
    opening = _PART_OF.search(text)
    start = opening.end() if opening else 0
    for joint in list(_OVER.finditer(text, start))[:_MOST_SPLITS] if opening or "ratio" in text.lower() else ():
        if (part := own.part(start, joint.start())).terms and (whole := own.part(joint.end(), len(text))).terms:
            yield part, whole
    yield own.without(words.SHARE), Phrase()


def _totals(part: Series, is_named: bool) -> Iterator[Series]:
    """The whole that a line is part of: the total below it, or the sum of all lines where the sheet has none."""
    cells = part if isinstance(part, Cells) else part.parts[0] if isinstance(part, Combined) else None
    if not isinstance(cells, Cells):
        return
    shelf, sheet, column = cells.shelf, cells.sheet, cells.column
    if not column.is_total and column.terms.isdisjoint(words.MEASURES):
        across = (line for line in sheet.columns.index.get(words.TOTAL, ()) if line.terms == {words.TOTAL})
        yield from (Cells(shelf, sheet, cells.row, line) for line in across if sheet.rows.periods)
    totals = [line for line in sheet.rows.index.get(words.TOTAL, ()) if line.is_total]
    if below := [line for line in totals if line.members[0] > cells.row.members[0]]:
        yield from (Cells(shelf, sheet, line, column) for line in below[: not is_named])
    elif (
        not totals and not sheet.table.extent and len(sheet.rows.lines) > 1 and column.terms.isdisjoint(words.UNSCALED)
    ):
        yield Combined(
            quantity.total, [Cells(shelf, sheet, row, column) for row in sheet.rows.lines], cells.terms, whole=False
        )


def gaps(library: Library, figure: Figure, relative: bool) -> Iterator[Subject]:
    """The difference between two things at one time. `relative` takes it as a share of the second."""
    for first, second in _surprises(library, figure) or _compared(library, figure):
        for left, right in _pairs(first, second):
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
            for first, second in _pairs(*(_component(library, figure, rest, each, 1) for each in (measure, baseline))):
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
    return Cells(series.shelf, series.sheet, series.row, same[0]), Cells(
        series.shelf, series.sheet, series.row, same[1]
    )


def _by_size(value: Quantity) -> Quantity:
    """An outflow is compared by its size, whatever sign the source prints."""
    return quantity.size(value) if value.terms & words.OUTFLOWS else value


def _gap(parts: Sequence[Quantity]) -> Quantity | None:
    return quantity.difference(*map(_by_size, parts))


def _excess(parts: Sequence[Quantity]) -> Quantity | None:
    return quantity.growth(_by_size(parts[0]), _by_size(parts[1]))


def _surprises(library: Library, figure: Figure) -> list[tuple[list[Subject], list[Subject]]]:
    if not (words.ESTIMATE in figure.own.weights or figure.has(Operation.SURPRISE)):
        return []
    terms = [term for term in figure.own.terms if term not in _SURPRISE_WORDS]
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
    found = []
    for subject in library.subjects(figure.worded(left), "part") if aggregate else ():
        if aggregate and isinstance(cells := subject.series, Cells):
            rows = [row for row in cells.sheet.rows.lines if not row.is_total]
            for group in (rows, [row for row in rows if row is not cells.row]):
                parts = [Cells(cells.shelf, cells.sheet, row, cells.column) for row in group]
                found += [Subject(Combined(aggregate, parts, cells.column.terms, whole=False), False)] if parts else []
    return found


def _compared(library: Library, figure: Figure) -> Iterator[tuple[list[Subject], list[Subject]]]:
    own = figure.own if figure.own.content or not figure.cues.role else figure.wording
    if own.content <= words.GAPS:
        # "The same spread" is the one that was last spelled out.
        own = next((each for each in figure.phrases if each.content > words.GAPS & each.content > set()), own)
    for joint in list(_AGAINST.finditer(own.text))[: _MOST_SPLITS + 1]:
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
            first = figure.worded(left, _measure_of(library, figure, right))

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
