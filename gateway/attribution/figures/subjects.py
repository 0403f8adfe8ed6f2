"""What a figure measures: a line of a table, a measure that others define, a group of lines or a share.

Only the figure's own words choose. No formula is tried because it might fit.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gateway.attribution.figures import definitions, grouping, patterns, quantity, telling, vocabulary, words
from gateway.attribution.figures.amounts import Unit
from gateway.attribution.figures.crossing import Subject, Wanted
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
    "/": lambda parts: quantity.ratio(*map(by_size, parts)),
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
_FEW_OF = re.compile(
    r"\b(?:top (\w+)|(\w+) (?:largest|biggest|highest))\b",
    re.IGNORECASE,
)
_SIDE = re.compile(rf"\b(?:(?P<winners>{patterns.WINNERS})|{patterns.LOSERS})\b")
_THAT = re.compile(r"(?:that|this|it)\b(?! \w)")
_TRADING = re.compile(r"\b(?:trad\w+|valued|priced)\b")
_WHOLES = words.term_set(vocabulary.WHOLES)
MOST_SPLITS, _MOST_PARTS = 5, 3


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
        sides = [component(library, figure, rest, side, depth) for side in (left, right)]
        for first, second in paired(*sides):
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
    if name and name[0] not in said:
        return False
    starts = (at for at, term in enumerate(said) if term in name)
    return any(set(said[at : at + len(name)]) == set(name) for at in starts)


def component(library: Library, figure: Figure, rest: Sequence[str], measure: str, depth: int) -> list[Subject]:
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


def paired(firsts: Sequence[Subject], seconds: Sequence[Subject]) -> Iterator[tuple[Subject, Subject]]:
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
        for group in grouping.groups(crossing):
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
        parts = amounts_of(library, figure.worded(part, measure_of(library, figure, whole)))
        parts = parts or (amounts_of(library, figure.worded(part, whole)) if part.content else [])
        # "Cloud made up a fifth of revenue" is of cloud revenue.
        parts = parts or telling.subjects(library, figure.worded(whole.with_terms([*part.terms, *whole.terms])))
        wholes = amounts_of(library, figure.worded(whole, part)) if parts and whole.terms else []
        wholes = [each for each in wholes if each.explains or not isinstance(each.series, Cells)]
        for first in parts[: 2 * _MOST_PARTS]:
            pairs = list(paired([first], wholes))
            if not whole.content - first.series.terms - _WHOLES - _aliases(library) or words.TOTAL in whole.terms:
                pairs += [(first, Subject(each, first.named)) for each in _totals(first.series, bool(pairs))]
            for _, second in pairs:
                series = Combined(_share, [first.series, second.series], first.series.terms | second.series.terms)
                yield Subject(series, first.named and second.named and len(pairs) == 1, doubt=first.doubt)


def measure_of(library: Library, figure: Figure, side: Phrase) -> Phrase:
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
    for joint in list(_OVER.finditer(text, start))[:MOST_SPLITS] if opening or "ratio" in text.lower() else ():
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


def by_size(value: Quantity) -> Quantity:
    """An outflow is compared by its size, whatever sign the source prints."""
    return quantity.size(value) if value.terms & words.OUTFLOWS else value
