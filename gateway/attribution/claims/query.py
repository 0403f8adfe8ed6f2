"""A figure of an answer as data: its amount, and the words, periods and hints that bear on it."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from gateway.domain.source import Source
from gateway.language.amounts import Amount, Unit
from gateway.language.arithmetic import Node
from gateway.language.mentions import Role
from gateway.language.notation import UNSAID, Notation
from gateway.language.periods import Period
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary
from gateway.language.wording import NOTHING, Wording, joined, of_terms, units_of


class Back(Enum):
    """How far before the period in question."""

    NOT = auto()
    YEAR = auto()
    STEP = auto()
    # "Up from 5" does not say which.
    EITHER = auto()


@dataclass(frozen=True, slots=True)
class When:
    # None at all means the latest.
    periods: tuple[Period, ...] = ()
    back: Back = Back.NOT
    # Whether the figure's own sentence or headers say so, and not only something further off.
    is_stated: bool = False
    # Whether it is in the figure's own clause, among words that are understood.
    is_own: bool = False
    # Whether the words speak of a time that the rules cannot place, such as "the next day".
    is_vague: bool = False
    # Whether it is all the time from the first period to the second, or on to the latest.
    is_range: bool = False
    # Whether another of the times that the text speaks of may be meant.
    is_guessed: bool = False

    @property
    def lengths(self) -> set[int]:
        return {each.months for each in self.periods}


@dataclass(frozen=True, eq=False)
class Query:
    amount: Amount
    # The words that bear on it, nearest first: its own, its sentence's and headers', the headings', and from index
    # `near` on those of earlier sentences and of the question.
    layers: tuple[Wording, ...]
    near: int = 1
    # How many of the layers are of its own sentence, row and column.
    local: int = 1
    role: Role = Role.LEVEL
    when: When = When()
    # For a change: when it is counted from, if the words say.
    since: When | None = None
    # What it is a share of, or is compared with.
    other: Wording = NOTHING
    direction: int = 0
    # Whether a word that the vocabulary lacks may give a direction.
    has_odd_verb: bool = False
    # Whether the level that it moved from is a figure of the sentence too.
    has_base: bool = False
    # What a header or the question says of bare numbers, such as "in millions".
    notation: Notation = UNSAID
    # The units of the measures that a figure so written cannot be of, as a per cent is of no amount of money.
    misfits: frozenset[str] = frozenset()
    # The writer's hints, which prove nothing.
    formula: Node | None = None
    pointed: tuple[Source, ...] = ()

    @property
    def own(self) -> Wording:
        return self.layers[0]

    @cached_property
    def near_terms(self) -> Terms:
        return NO_TERMS.union(*(layer.terms for layer in self.layers[: self.near]))

    @cached_property
    def all_terms(self) -> Terms:
        return NO_TERMS.union(*(layer.terms for layer in self.layers))

    def says(self, word_class: str) -> bool:
        return any(layer.has(word_class) for layer in self.layers[: self.local])

    def dropping(self, terms: Terms) -> "Query":
        return replace(self, layers=tuple(layer.without(terms) for layer in self.layers))

    def adding(self, words: Wording) -> "Query":
        return replace(self, layers=(joined([self.own, words]), *self.layers[1:]))

    def swapping(self, measure: str, other: str) -> "Query":
        """The same words about another measure, as a definition needs them."""
        everyday = vocabulary().loose.keys() - vocabulary().measures.keys()
        swapped = self.dropping(frozenset({measure, *(self.own.terms & everyday)})).adding(of_terms(other))
        return replace(swapped, misfits=frozenset(["change"]))

    def without_moves(self) -> "Query":
        """The words for the level that a change is a change of."""
        known = vocabulary()
        level = self.dropping(
            known["year_before"] | known["step_before"] | known["year_on_year"] | {"percent", "percentag"}
        )
        return replace(
            level, misfits=frozenset(["change", "money"][: 1 + (self.amount.unit in (Unit.POINTS, Unit.BASIS_POINTS))])
        )

    def readings(self) -> list["Query"]:
        if self.when.back is not Back.EITHER:
            return [self]
        return [replace(self, when=replace(self.when, back=back)) for back in (Back.STEP, Back.YEAR)]

    def may_be_under(self, label: Wording) -> bool:
        return self.misfits.isdisjoint(label.derive(units_of))

    def as_printed(self) -> "Query":
        """The words that a source would label this very figure with."""
        amount, known = self.amount, vocabulary()
        unit = self.notation.unit if amount.is_bare else amount.unit
        marks = [*(known["change_label"] if self.role is Role.CHANGE else ()), *["percent"] * (unit is Unit.PERCENT)]
        marks += (
            known["plain_change"] if self.role is Role.CHANGE and not (self.since or self.says("frequency")) else ()
        )
        marks += known["previous"] if self.when.back is Back.STEP else ()
        printed = self.adding(joined([Wording(frozenset(marks)), self.other]))
        if self.role is Role.CHANGE and unit is Unit.PERCENT:
            return printed
        if unit is Unit.TIMES or amount.is_rate:
            misfits = {"money", "per share", "count", "days"} if self.role is not Role.SHARE else set()
            misfits |= {"percent"} if unit is Unit.TIMES else {"multiple"}
        else:
            misfits = {"percent", "multiple", "days"} if amount.currency or amount.scale else set()
            misfits |= {"count"} if amount.currency else set()
            misfits |= {"per share"} if (amount.scale or 1) > 1 else set()
            misfits |= (
                {"money", "per share", "price", "percent"}
                if amount.is_plain_whole and self.own.has("counted")
                else set()
            )
        # A security "at 42.10" is at that price.
        is_price = unit is Unit.PLAIN and not amount.scale and amount.decimals > 0
        layers = (*printed.layers, Wording(known["price"])) if is_price else printed.layers
        return replace(printed, misfits=frozenset(misfits), layers=layers)
