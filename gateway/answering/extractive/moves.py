"""The best or worst day of a price series: the one thing that is worked out, since no cell says it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gateway.answering.extractive.facts import Fact, Sheet
from gateway.answering.extractive.query import Query
from gateway.answering.extractive.words import of_class
from gateway.language.periods import overlap


@dataclass(frozen=True, slots=True)
class Move:
    before: Fact
    after: Fact
    change: float

    @property
    def sheet(self) -> Sheet:
        return self.after.sheet

    def sentence(self) -> str:
        start, end = (f"{fact.value} {fact.when}" for fact in (self.before, self.after))
        verb = "fell" if self.change < 0 else "rose"
        return f"{self.after.subject} {verb} {abs(self.change):.2%} from {start} to {end}."


def largest_move(query: Query, facts: Sequence[Fact]) -> Move | None:
    """Between neighbouring rows. The excerpt of a long table holds those of its largest rise and fall."""
    prices = [
        fact for fact in facts if fact.is_figure and fact.column.words & of_class("prices") and fact.period.is_dated
    ]
    column = [fact for fact in prices if (fact.sheet, fact.place) == (prices[0].sheet, prices[0].place)]
    moves = []
    for pair in pairwise(column):
        before, after = sorted(pair, key=lambda fact: fact.period.end)
        is_asked = not query.periods or any(overlap(period, after.period) for period in query.periods)
        is_step = abs(after.row - before.row) == 1 and before.subject == after.subject
        if is_asked and is_step and (old := before.amount) and (new := after.amount) and old.signed > 0:
            moves.append(Move(before, after, new.signed / old.signed - 1))
    return max(moves, key=lambda move: query.extreme * move.change, default=None)
