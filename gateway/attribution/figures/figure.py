"""A figure of the answer with all that it is about, and what checking it came to."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from gateway.attribution.figures import words
from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.cues import Cues, Operation
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.words import Terms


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
    # The words of the question.
    asked: Terms = frozenset()

    @property
    def own(self) -> Phrase:
        return self.phrases[0]

    @cached_property
    def said(self) -> Terms:
        """Every word that it or its context says or implies."""
        return frozenset().union(*(phrase.weights for phrase in self.phrases))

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
            stated = -1 if amount.sign < 0 else cues.direction or amount.sign
            if cues.verb.startswith("improv") and not label.isdisjoint(words.BURDENS):
                stated = -1
            return stated * value > 0 if stated else value > 0 or cues.unsigned or cues.polarity < 0
        is_loss = words.LOSS in label and label.isdisjoint((words.INCOME, *words.CHANGES))
        by_size = is_loss or not label.isdisjoint(words.OUTFLOWS) or label.isdisjoint(words.SIGNED)
        if value < 0:
            return amount.sign < 0 or cues.polarity < 0 or (not amount.sign and by_size and cues.polarity <= 0)
        if amount.sign < 0:
            return is_loss or not label.isdisjoint(words.OUTFLOWS)
        return cues.polarity >= 0 or by_size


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
