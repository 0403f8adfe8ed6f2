"""The figures that an answer has established so far, on which later ones may build, and the user's assumptions."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from gateway.attribution.figures import operations, patterns, quantity, words
from gateway.attribution.figures.agreement import clashes, unexplained
from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.figure import Figure, Reading
from gateway.attribution.figures.mentions import Sentence
from gateway.attribution.figures.periods import Fit, Period, fit
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.subjects import by_size
from gateway.attribution.figures.timing import FIGURE
from gateway.attribution.figures.words import Terms

_REMEMBERED = 120
_LONGEST_QUESTION = 8000
_SUPPOSED = re.compile(rf"\b(?:{patterns.SUPPOSITIONS})\b", re.IGNORECASE)
_SUBTRACTED = re.compile(r"\W*(?:less|minus|subtract\w*)\b", re.IGNORECASE)
_FALL = re.compile(rf"\b(?:{patterns.FALLS})\b")
_SURPRISE = words.term_set(["surprise"])
_ADDED = re.compile(r"\W*(?:plus|add)\b|\+", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    figure: Figure
    quantity: Quantity
    # The number of its statement.
    statement: int
    # An intermediate result can be an operand, but it has no name of its own.
    is_step: bool = False

    @property
    def is_level(self) -> bool:
        """A change that a source states, such as a return, can be compared as any level can."""
        return not self.is_step and not (self.figure.cues.is_move and self.quantity.is_computed)

    @property
    def name(self) -> Terms:
        return frozenset(self.figure.own.terms).union(
            next((each.terms for each in self.figure.phrases if each.content), ())
        )

    @property
    def periods(self) -> Sequence[Period]:
        said = (
            next(filter(None, (each.when.named for each in self.figure.phrases)), ())
            if self.quantity.is_computed
            else ()
        )
        return [*self.figure.own.when.named, *said, *[self.quantity.period] * self.quantity.period.is_dated]


def is_supposed(text: str) -> bool:
    return bool(_SUPPOSED.search(text))


class Ledger:
    def __init__(self, user_texts: Sequence[str]) -> None:
        self.entries: deque[Entry] = deque(maxlen=_REMEMBERED)
        self.statement = 0
        texts = [text[:_LONGEST_QUESTION] for text in user_texts]
        self._supplied = [(amount, is_supposed(text)) for text in texts for amount in Sentence(text).amounts][
            :_REMEMBERED
        ]

    def add(self, figure: Figure, value: Quantity, is_step: bool = False) -> None:
        self.entries.append(Entry(figure, value, self.statement, is_step))

    def supplied(self, amount: Amount) -> Iterator[bool]:
        """For each time that the user gave this amount, whether they gave it as a supposition."""
        size = amount.size * (amount.scale or 1)
        for given, supposed in self._supplied:
            if given.unit is amount.unit and abs(given.size * (given.scale or 1) - size) <= 1e-9 * size:
                yield supposed

    def assumptions(self) -> Iterator[Quantity]:
        """What the user supplied, and for a rate the factors by which it grows or shrinks a figure."""
        for given, _ in self._supplied:
            suffix = quantity.scale_word(given.scale or 1) + given.unit.value
            shown = f"{quantity.number(given.signed)}{suffix} (your assumption)"
            if not given.is_rate:
                yield Quantity(given.signed, given.scale or 1, currency=given.currency, formula=shown)
                continue
            fraction = given.size / (10_000 if given.unit is Unit.BASIS_POINTS else 100)
            yield Quantity(fraction, percent=100, formula=shown)
            yield Quantity(1 + fraction, percent=100, formula=f"(1 + {shown})")
            yield Quantity(1 - fraction, percent=100, formula=f"(1 - {shown})")

    def growth_factors(self, figure: Figure) -> list[Quantity]:
        """For the rates that the user supplied: 1.08 for 8% or, if the figure speaks of a fall, 0.92."""
        sign = "-" if figure.cues.direction < 0 or _FALL.search(figure.phrases[figure.local - 1].text) else "+"
        return [each for each in self.assumptions() if each.formula.startswith(f"(1 {sign}")]

    def carried_over(self, figure: Figure) -> list[Quantity] | None:
        """For a line that starts with an equals sign, what the line before came to."""
        if not figure.own.text.startswith(("=", "≈")) or figure.local > 1 + len(
            figure.loose & set(figure.phrases[: figure.local])
        ):
            return None
        before = (each for each in self.entries if each.statement == self.statement - 1 and not each.is_step)
        return [each.quantity for each in before if each.quantity.is_computed][::-1] or None

    def restated(self, figure: Figure, only_computed: bool) -> Iterator[Reading]:
        """An earlier figure, said again of the same thing."""
        said = next(filter(None, (each.content for each in figure.phrases[: figure.local])), frozenset())
        for entry in reversed(self.entries):
            if entry.is_step or not figure.matches(entry.quantity) or not _is_timely(figure, entry):
                continue
            if (only_computed or figure.cues.is_move != entry.figure.cues.is_move) and not entry.quantity.is_computed:
                continue
            known = entry.name | entry.quantity.terms
            if not said and figure.has(Operation.TOTAL) and words.TOTAL not in known and not entry.quantity.is_computed:
                continue
            if not said and self.statement - entry.statement < 3:
                yield Reading(entry.quantity)
            elif not clashes(figure, said, entry.name, (known | entry.figure.said).__contains__):
                names = words.term_set(words.proper_names(figure.own.text)) & said
                topic = said - names or said
                is_bare_sum = (
                    entry.quantity.is_computed and not entry.figure.own.content and self.statement - entry.statement < 3
                )
                if (
                    topic & known or (is_bare_sum and topic & entry.figure.said)
                ) and names <= known | entry.figure.said:
                    yield Reading(entry.quantity)

    def built_on(self, figure: Figure, in_sentence: bool) -> Iterator[Reading]:
        """The operation that a figure's words name, over the figures that the answer has just given."""
        levels = [each for each in self.entries if each.is_level]
        levels = [each for each in levels if each.statement == self.statement] if in_sentence else levels
        if in_sentence and not figure.is_relation:
            return
        if not levels or self.statement - levels[-1].statement > 8:
            return
        if figure.cues.is_move:
            results: Iterable[Quantity] = chain(
                self._moves(figure, levels), self._aggregates(figure, levels) if figure.column else ()
            )
        elif figure.is_ratio and len(levels) > 1 and levels[-2].statement == self.statement:
            results = _ratios(figure, levels[-2], levels[-1])
        elif in_sentence:
            return
        else:
            results = self._aggregates(figure, levels)
        for result in results:
            known = result.terms.union(
                words.GAPS, words.terms(figure.cues.verb), *(each.figure.said for each in levels[-8:])
            )
            known |= {words.MARGIN} if figure.is_ratio else _SURPRISE if words.ESTIMATE in result.terms else set()
            if not clashes(figure, figure.own.content, frozenset(), known.__contains__) and not unexplained(
                figure.own.subjects, known
            ):
                yield Reading(result)

    def _moves(self, figure: Figure, levels: Sequence[Entry]) -> Iterator[Quantity]:
        """Between two figures of its own sentence or, if it has not two, the last two that were given."""
        here = [each for each in levels if each.statement == self.statement]
        ahead = [each for each in here if each.figure.amount.start > figure.amount.start]
        behind = [each for each in levels if each not in ahead]
        for pair in (behind[-2:], [*behind[-1:], *ahead[:1]], ahead[:2]):
            if len(pair) < 2 or pair[0].quantity is pair[1].quantity or not _are_comparable(figure, *pair):
                continue
            first, second = pair
            ends = first.quantity.period.end, second.quantity.period.end
            is_first_newer = (
                ends[0] > ends[1]
                if ends[0] != ends[1]
                else first.figure.cues.role != "from"
                and not (second.figure.cues.role == "to" and second.figure.cues.verb)
            )
            new, old = pair if is_first_newer else (second, first)
            yield from operations.moved(new.quantity, old.quantity, figure)

    def _aggregates(self, figure: Figure, levels: Sequence[Entry]) -> Iterator[Quantity]:
        """Over as many of the last figures of one kind as the words count, or over the list that they close."""
        alike = [
            each
            for each in levels
            if each.quantity.written_as(figure.amount) and each.figure.amount.is_rate == figure.amount.is_rate
        ]
        count = figure.count
        above = [each for each in self.entries if figure.column and each.figure.column == figure.column]
        named = [each for each in alike if each.name & figure.own.content - words.MINOR]
        for entries in (above, named, _listed(alike)):
            chosen = entries[-count:] if count else entries
            parts = [_signed(each) for each in chosen]
            if len(parts) < max(count, 2) or len(parts) > quantity.MOST_CITED:
                continue
            is_sum = any(
                _SUBTRACTED.match(each.figure.own.text) or _ADDED.match(each.figure.own.text) for each in chosen
            )
            if figure.has(Operation.AVERAGE):
                yield from filter(None, [quantity.average(parts)])
            elif figure.has(Operation.SUM) or figure.has(Operation.TOTAL) or is_sum or figure.own.text == f"= {FIGURE}":
                yield from filter(None, [quantity.total(parts)])


def _ratios(figure: Figure, first: Entry, second: Entry) -> Iterator[Quantity]:
    """The first over the second, or a margin, which is over revenue wherever that stands."""
    part, whole = by_size(first.quantity), by_size(second.quantity)
    if words.MARGIN in figure.own.terms and words.REVENUE in part.terms:
        part, whole = whole, part
    if words.MARGIN not in figure.own.terms or words.REVENUE in whole.terms:
        yield from filter(None, [quantity.ratio(part, whole)])


def _is_timely(figure: Figure, entry: Entry) -> bool:
    asked = next(filter(None, (each.when.named for each in figure.phrases[: figure.local])), ())
    held = entry.periods
    return not asked or not held or any(fit(one, other) is not Fit.NO for one in asked for other in held)


def _are_comparable(figure: Figure, first: Entry, second: Entry) -> bool:
    if first.figure.amount.is_rate != second.figure.amount.is_rate:
        return False
    same_measure = (
        first.quantity.terms == second.quantity.terms or first.name - words.NEUTRAL == second.name - words.NEUTRAL
    )
    if not (same_measure or second.figure.cues.role or figure.has(Operation.GAP) or figure.has(Operation.SURPRISE)):
        return False
    periods = [first.quantity.period, second.quantity.period]
    if (
        figure.own.when.step == "year"
        and all(each.is_dated for each in periods)
        and periods[0].end[1] != periods[1].end[1]
    ):
        return False
    named = figure.own.content & words.MEASURES
    return named <= first.name | first.quantity.terms and all(
        any(fit(asked, held) for held in periods) for asked in figure.own.when.named
    )


def _listed(entries: Sequence[Entry]) -> list[Entry]:
    """The run of statements, with no gap between them, that the last entry closes: the first figure of each."""
    run: list[Entry] = []
    for entry in reversed(entries):
        if run and run[-1].statement - entry.statement > 1:
            break
        run.append(entry)
    if len({entry.statement for entry in run}) > 1:
        run = list({entry.statement: entry for entry in run}.values())
    return run[::-1]


def _signed(entry: Entry) -> Quantity:
    if _SUBTRACTED.match(entry.figure.own.text):
        return replace(entry.quantity, value=-abs(entry.quantity.value))
    return entry.quantity
