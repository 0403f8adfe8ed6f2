"""Traces the operands of an expression to places that fit the claim: its company, its periods and its measure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from gateway.attribution.figures import definitions, moments, patterns, subjects, telling, words
from gateway.attribution.figures.agreement import are_opposed
from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.arithmetic import Allowed, Term, operand
from gateway.attribution.figures.axis import Axis, Line
from gateway.attribution.figures.cues import Cues, Operation
from gateway.attribution.figures.expressions import Node, Operator
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.layout import Sheet
from gateway.attribution.figures.ledger import Ledger
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.periods import Period, fit
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Cells
from gateway.attribution.figures.timeline import Timeline
from gateway.attribution.figures.words import Terms
from gateway.domain.statements import RATIOS

# The words of each derived measure, and of what it is made from.
_INPUTS = [
    *((words.term_set([name]), words.term_set(formulas)) for name, formulas in definitions.DEFINITIONS.items()),
    *((words.term_set([name]), words.term_set([inputs])) for name, inputs in definitions.INPUTS.items()),
    *(
        (words.term_set([name]), words.term_set(inputs))
        for names, inputs in RATIOS.items()
        for name in names
        if not {"growth", "financials"} & set(names) and not words.term_set([name]) <= words.term_set(inputs)
    ),
]
_DEFINED = {
    tuple(words.terms(name)): [[words.terms(side) for side in re.split(r" [-+/] ", each)] for each in formulas]
    for name, formulas in definitions.DEFINITIONS.items()
}
_LESS = re.compile(r"\b(?:less|minus|net of)\b(?! than)")
_PERIODIC = re.compile(rf"\b(?:{patterns.PERIODIC})\b", re.IGNORECASE)
_MOST_LINES, _MOST_ENTRIES = 40, 300


class Operands:
    """For the expression behind one figure. One that is spelled out may draw on the lines above for its words."""

    def __init__(self, library: Library, ledger: Ledger, figure: Figure, spelled_out: bool) -> None:
        self._library, self._ledger, self._figure = library, ledger, figure
        local = figure.phrases[: figure.local]
        own = frozenset().union(*(phrase.weights for phrase in local))
        self._measure = _with_inputs(own) if own & words.MEASURES or _with_inputs(own) != own else frozenset()
        is_defined = bool(figure.own.content & figure.asked)
        context = figure.said if spelled_out or not self._measure else figure.asked if is_defined else frozenset()
        self._words = _with_inputs(own | context)
        self._is_free = (spelled_out and not figure.own.content & words.MEASURES) or is_defined
        text = " ".join(phrase.text for phrase in (figure.phrases if spelled_out else local))
        self.allowed = Allowed(words.AVERAGE in self._words, figure.supposed or bool(_PERIODIC.search(text)))

    def trace(self, amount: Amount) -> Term | None:
        for source in self._candidates(amount):
            values = [*source.written_as(amount), source.value]
            if amount.is_bare:
                values += [source.value * source.percent, source.value * source.percent / 100] * bool(source.percent)
                values += [source.value * source.scale / scale for scale in (1e3, 1e6, 1e9) if amount.digits > 1]
            elif source.value not in values[:-1]:
                values.pop()
            shown = next((value for value in values if replace(amount, bound=0).shows(abs(value))), None)
            if shown is None or (shown and not amount.size):
                continue
            if source.has_currency_of(amount) and _has_sign(amount, source):
                return operand(amount, source, shown)
        return None

    def fit_together(self, terms: Sequence[Term]) -> bool:
        """Some operand must be of the measure that the claim names, and some of the period that it names."""
        sources = [term.quantity for term in terms if term.quantity.terms]
        if (
            not self._is_free
            and self._measure
            and not any(each.terms & self._measure - words.MINOR for each in sources)
        ):
            return False
        latest = not self._asked or self._figure.supposed or any(self._is_asked(each.period) for each in sources)
        return bool(sources) and latest

    def fit_name(self, node: Node, terms: Mapping[Amount, Term]) -> bool:
        """A defined measure is made of what defines it, "less" subtracts, and no lone value poses as a result."""
        own = self._figure.own
        if isinstance(node, Operator) and node.symbol == "+":
            sides = [
                terms[side].quantity.evidence()
                for side in (node.left, node.right)
                if isinstance(side, Amount) and side in terms
            ]
            if _LESS.search(own.text) or (len(sides) == 2 and sides[0] == sides[1]):
                return False
        if any(amount.is_bare and amount.size == 1 and not amount.decimals for amount in terms):
            return False
        if len(terms) == 2 and not all(amount.size for amount in terms):
            return False
        held = [leaf.terms for term in terms.values() for leaf in term.quantity.leaves()]
        name = max((name for name in _DEFINED if subjects.names(own.terms, name)), key=len, default=None)
        return name is None or self._figure.supposed or _is_made_of(name, held)

    def _candidates(self, amount: Amount) -> Iterator[Quantity]:
        for entry in reversed(self._ledger.entries):
            is_named = self._is_named(entry.name) or self._is_named(entry.quantity.terms)
            if (is_named or entry.is_step or self._is_free) and self._is_timely(entry.quantity.period):
                yield entry.quantity
        yield from self._ledger.assumptions()
        figure = replace(self._figure, amount=amount, cues=Cues())
        wording = Phrase(weights=dict.fromkeys(self._words, 1.0), terms=tuple(self._words))
        for shelf, _ in self._library.about(figure):
            for sheet in self._library.sheets(shelf, replace(figure, phrases=(wording,)), by_value=True):
                for row in self._rows(sheet, wording):
                    for column in _mentioned(
                        sheet.columns, wording, or_all=sheet.table.keys is None and not sheet.rows.periods
                    ):
                        cells = Cells(shelf, sheet, row, column)
                        yield from filter(None, map(cells.at, self._indexes(cells.timeline)))

        for shelf, _ in self._library.about(figure):
            yield from (
                each
                for each in telling.printed(shelf, amount)
                if self._is_named(each.terms)
                and self._is_timely(each.period)
                and (shelf.is_short or self._is_mostly_named(each.terms))
            )

    def _is_named(self, label: Terms) -> bool:
        return bool(label & self._words - words.MINOR - words.NEUTRAL) and not are_opposed(self._words, label)

    def _is_mostly_named(self, label: Terms) -> bool:
        """Somewhere in a long text, almost any number stands beside one of a claim's words."""
        telling_terms = label - words.MINOR - words.NEUTRAL
        return 2 * len(telling_terms & self._words) >= len(telling_terms)

    def _rows(self, sheet: Sheet, wording: Phrase) -> Sequence[Line]:
        figure = self._figure
        if not (sheet.lists_entities or sheet.rows.periods):
            return _mentioned(sheet.rows, wording, or_all=False) or sheet.rows.lines[: len(sheet.rows.lines) == 1]
        lines, depth = sheet.rows.pick(figure.phrases)
        is_wide = figure.cues.operations - {Operation.CHANGE, Operation.COMPOUND} and not figure.has(Operation.GAP)
        if depth is None or (is_wide and (depth >= figure.local or figure.has(Operation.SHARE))):
            return sheet.rows.lines[:_MOST_ENTRIES]
        others = (
            _mentioned(sheet.rows, wording, or_all=False)
            if figure.has(Operation.GAP)
            else sheet.rows.several(figure.phrases[depth])
        )
        return list(dict.fromkeys([*lines, *others]))[:_MOST_LINES]

    def _indexes(self, timeline: Timeline) -> Iterator[int]:
        indexes: Sequence[int] = range(len(timeline))
        if len(timeline) > _MOST_ENTRIES or (
            timeline.periods[0].day and not timeline.periods[0].months and len(timeline) > 12
        ):
            figure = self._figure
            named = [moment.indexes for moment in (*moments.runs(timeline, figure),)]
            moves = [each for later, earlier, _ in moments.moves(timeline, figure, False) for each in (later, earlier)]
            picked = [each for run in (*moves, *named[: bool(self._asked) or 9]) for each in run[-_MOST_ENTRIES:]]
            return iter(dict.fromkeys(picked))
        return (index for index in reversed(indexes) if self._is_timely(timeline.periods[index]))

    @cached_property
    def _asked(self) -> Sequence[Period]:
        asked: list[Period] = []
        for depth, phrase in enumerate(self._figure.phrases):
            asked += phrase.when.named
            if phrase.when.periods and depth + 1 >= self._figure.local and phrase not in self._figure.loose:
                break
            if (
                asked
                and depth + 1 == self._figure.local
                and any(each.when.periods for each in self._figure.phrases[: depth + 1])
            ):
                break
        return asked

    def _is_asked(self, period: Period) -> bool:
        return any(fit(asked, period) for asked in self._asked)

    def _is_timely(self, period: Period) -> bool:
        """A period that the claim names or, for a change or an average, one from there back to a year before."""
        if not self._asked or self._is_asked(period) or self._figure.supposed:
            return True
        if not (
            self._figure.cues.is_move
            or self._words & {words.AVERAGE, words.CHANGE, words.TOTAL}
            or self.allowed.periodic
        ):
            return False
        months = [12 * (year or period.end[0]) + month for year, month, _ in (asked.end for asked in self._asked)]
        return (
            min(months) - 23 * (not period.quarter) - 12 * bool(period.quarter)
            <= 12 * period.end[0] + period.end[1]
            <= max(months)
        )


def _is_made_of(name: Sequence[str], held: Sequence[Terms]) -> bool:
    """Whether one of the labels is the measure, or they hold each side of one of its definitions."""
    needed = frozenset(name) - words.MINOR
    if any(needed <= label and not are_opposed(frozenset(name), label) for label in held):
        return True
    return any(all(_is_made_of(side, held) for side in sides) for sides in _DEFINED.get(tuple(name), ()))


def _with_inputs(said: Terms) -> Terms:
    for _ in range(2):
        said = said.union(*(inputs for name, inputs in _INPUTS if name <= said))
    return said


def _mentioned(axis: Axis, wording: Phrase, or_all: bool) -> list[Line]:
    named = [
        line
        for line in axis.sharing(wording)
        if line.hits(wording)
        and not are_opposed(frozenset(wording.terms), line.terms)
        and 2 * len(line.missed(wording.weights)) <= len(line.terms)
    ]
    named.sort(key=lambda line: len(line.missed(wording.weights)))
    rest = [line for line in axis.lines[:_MOST_LINES] if or_all or not line.terms or len(axis.lines) == 1]
    return list(dict.fromkeys([*named, *rest]))[:_MOST_LINES]


def _has_sign(amount: Amount, source: Quantity) -> bool:
    """An expense may be written by its size or as an outflow; a loss may not become a profit."""
    by_size = source.terms & words.OUTFLOWS or not source.terms & words.SIGNED or words.LOSS in source.terms
    return bool(by_size) or (amount.sign < 0) == (source.value < 0) or amount.unit is not Unit.PLAIN or not source.value
