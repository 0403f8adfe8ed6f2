"""A figure of the answer with all that it is about, and what checking it came to."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gateway.attribution.figures import words
from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.cues import Cues, Operation, read_cues
from gateway.attribution.figures.patterns import EITHER_WAY, SURPRISES
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Cells, Series
from gateway.attribution.figures.timing import FIGURE
from gateway.attribution.figures.vocabulary import NUMBER_WORDS
from gateway.attribution.figures.words import Terms

_SURPRISE = re.compile(rf"\b(?:{SURPRISES})\b")
# "..., dilution of 2.7%".
_APPOSITION = re.compile(rf", (?:an? )?\w+ of {FIGURE}")
_DEALT = re.compile(rf"\b(?:(?P<bought>bought|buying)|sold|selling) {FIGURE} shares")
_COUNT = re.compile(rf"\b(?:the|these|those|all|your|top) ({'|'.join(NUMBER_WORDS)}|\d\d?)\b|\bboth\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Figure:
    amount: Amount
    stated: str
    cues: Cues
    # Its own words, then its sentence's, its headers' and lead-ins', the earlier sentences', headings and question.
    phrases: tuple[Phrase, ...]
    # How many of them are its sentence's or its table row's.
    local: int = 1
    # Those whose period need not be this figure's.
    loose: frozenset[Phrase] = frozenset()
    # "Would be", "assuming": no source can contradict it.
    supposed: bool = False
    # For a cell, the header row of its table and its place in it.
    column: tuple[tuple[str, ...], int] | None = None
    # The cues of the figure before, which this one may share: "A grew 5% and B 7%".
    echo: Cues | None = None
    # The words of the question.
    asked: Terms = frozenset()

    @property
    def own(self) -> Phrase:
        return self.phrases[0]

    @cached_property
    def said(self) -> Terms:
        """Every word that it or its context says or implies."""
        return frozenset().union(*(phrase.weights for phrase in self.phrases))

    @property
    def count(self) -> int:
        """How many things its sentence speaks of: "those three", "both". 0 if it does not say."""
        if not (found := _COUNT.search(" ".join(each.text for each in self.phrases[: self.local]))):
            return 0
        word = (found[1] or "two").lower()
        return NUMBER_WORDS.get(word) or int(word)

    @property
    def wording(self) -> Phrase:
        """Its own phrase or, for "from 24.5%" and the like, the one whose words it takes over."""
        return next((each for each in self.phrases[: self.local] if each.content and each not in self.loose), self.own)

    @property
    def is_margin(self) -> bool:
        """Whether it is called a margin, and of no kind."""
        return self.amount.unit is Unit.PERCENT and self.own.content == {words.MARGIN}

    @property
    def is_ratio(self) -> bool:
        return not self.cues.is_move and (self.has(Operation.SHARE) or self.amount.unit is Unit.TIMES or self.is_margin)

    @property
    def is_relation(self) -> bool:
        return self.cues.is_move or self.is_ratio

    def has(self, operation: Operation) -> bool:
        return operation in self.cues.operations

    def worded(self, *first: Phrase) -> "Figure":
        """The same figure, with other phrases in place of its own."""
        return replace(self, phrases=(*first, *self.phrases[1:]), local=self.local + len(first) - 1)

    def matches(self, quantity: Quantity) -> bool:
        """Whether it says this quantity: the digits, scale, unit, currency and sign."""
        shown = [value for value in self.values(quantity) if self.amount.shows(abs(value))]
        return bool(shown) and quantity.has_currency_of(self.amount) and self._has_sign(shown[0], quantity.terms)

    def values(self, quantity: Quantity) -> list[float]:
        if quantity.unit is Unit.POINTS and self.amount.unit is Unit.PERCENT and self.cues.loose_points:
            return [quantity.value * quantity.percent]
        return quantity.written_as(self.amount)

    def _has_sign(self, value: float, label: Terms) -> bool:
        amount, cues = self.amount, self.cues
        if abs(value) < 1e-12:
            return True
        if cues.is_move:
            stated = -1 if amount.sign < 0 else cues.direction * (not cues.role) or amount.sign
            if cues.verb.startswith(EITHER_WAY) and not amount.sign and words.BURDENS.intersection(self.wording.terms):
                stated = -stated
            return stated * value > 0 if stated else value > 0 or cues.unsigned or cues.polarity < 0
        is_loss = words.LOSS in label and label.isdisjoint((words.INCOME, *words.CHANGES))
        if is_loss and words.INCOME in self.own.terms and amount.sign >= 0 and cues.polarity >= 0:
            return False
        by_size = is_loss or not label.isdisjoint(words.OUTFLOWS) or label.isdisjoint(words.SIGNED)
        if value < 0:
            return amount.sign < 0 or cues.polarity < 0 or (not amount.sign and by_size and cues.polarity <= 0)
        if amount.sign < 0 or f"negative {FIGURE}" in self.own.text:
            return is_loss or not label.isdisjoint(words.OUTFLOWS)
        return cues.polarity >= 0 or by_size or self.has(Operation.SHARE)


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """What the sources give for one reading of a figure's words."""

    quantity: Quantity
    # Whether the words name this very measure of this very thing, and whether they leave no other period either.
    named: bool = False
    sure: bool = False
    # What the sources leave open even if the figure matches.
    doubt: str = ""
    # For a level, the values that it may have moved from.
    earlier: Callable[[], Iterable[Quantity]] = tuple
    series: Series | None = None

    @property
    def is_primary(self) -> bool:
        """Whether it is from a filing's own income statement, balance sheet or cash flow statement."""
        return isinstance(self.series, Cells) and self.series.sheet in self.series.shelf.catalogue.primary


def variants(figure: Figure) -> Iterator[Figure]:
    """What a figure may be where its own words name no operation: "(+6.8%)", or an item under "Growth by segment:"."""
    amount, cues, own = figure.amount, figure.cues, figure.own
    if not cues.operations & {Operation.SHARE, Operation.GAP} and (core := own.core):
        yield figure.worded(core, own)
    if cues.is_move or cues.role in ("from", "versus") or (cues.role and cues.verb):
        return
    is_change = (amount.is_rate and (own.when.step or words.CHANGES.intersection(own.terms))) or (
        amount.unit is Unit.TIMES and (own.when.bases or own.when.step)
    )
    if is_change or amount.sign > 0 or (amount.sign and (amount.is_rate or not own.content)):
        yield replace(figure, cues=replace(cues, role="", operations=cues.operations | {Operation.CHANGE}))
    if surprise := _SURPRISE.search(own.text.lower()):
        yield replace(
            figure, cues=Cues(frozenset([Operation.SURPRISE]), -1 if surprise[0].startswith(("miss", "short")) else 1)
        )
    if amount.is_rate and _APPOSITION.match(own.text) and words.MEASURES.intersection(own.terms) <= {words.LOSS}:
        change = Cues(frozenset([Operation.CHANGE]), min(cues.polarity, 0), unsigned=True)
        yield replace(figure.worded(own.with_terms([])), cues=change)
    if dealt := _DEALT.search(own.text):
        yield replace(figure, cues=Cues(frozenset([Operation.CHANGE]), 1 if dealt["bought"] else -1))
    if cues.operations - {Operation.HIGHEST, Operation.LOWEST}:
        return
    is_aside = f"({FIGURE})" in own.text and words.RATES.isdisjoint(own.terms)
    if amount.unit is Unit.PERCENT and (is_aside or words.MEASURES.isdisjoint(own.terms)) and not amount.sign:
        yield replace(figure, cues=replace(cues, operations=frozenset([Operation.SHARE])))
    if figure.echo and figure.echo.operations:
        yield replace(figure, cues=figure.echo)
    for phrase in figure.phrases[1:5]:
        borrowed = read_cues(f"{phrase.text.lower()}: {FIGURE}", amount)
        if (operations := borrowed.operations - {Operation.HIGHEST, Operation.LOWEST}) and FIGURE not in phrase.text:
            yield replace(figure, cues=Cues(operations))
            return
