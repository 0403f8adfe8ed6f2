"""The best or worst day of a price series: the one thing that is worked out, since no cell says it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gateway.answering.extractive.entries import Entry, Sheet
from gateway.answering.extractive.phrasing import subject, value, when
from gateway.answering.extractive.query import Query
from gateway.answering.extractive.words import of_class
from gateway.language.periods import overlap


@dataclass(frozen=True, slots=True)
class Move:
    before: Entry
    after: Entry
    change: float

    @property
    def sheet(self) -> Sheet:
        return self.after.sheet

    def sentence(self) -> str:
        verb = "fell" if self.change < 0 else "rose"
        ends = f"{value(self.after)}, from {value(self.before)} {when(self.before)}"
        return f"{subject(self.after)} {when(self.after)} {verb} {abs(self.change):.2%} to {ends}."


def largest_move(query: Query, entries: Sequence[Entry]) -> Move | None:
    """Between neighbouring rows. The excerpt of a long table holds those of its largest rise and fall."""
    prices = [
        entry for entry in entries if entry.fact and entry.column.terms & of_class("prices") and entry.period.is_dated
    ]
    column = [entry for entry in prices if (entry.sheet, entry.place) == (prices[0].sheet, prices[0].place)]
    moves = []
    for pair in pairwise(column):
        before, after = sorted(pair, key=lambda entry: entry.period.end)
        is_asked = not query.periods or any(overlap(period, after.period) for period in query.periods)
        is_step = abs(after.row - before.row) == 1 and subject(before) == subject(after)
        if is_asked and is_step and (old := before.fact) and (new := after.fact) and old.value.number > 0:
            moves.append(Move(before, after, new.value.number / old.value.number - 1))
    return max(moves, key=lambda move: query.extreme * move.change, default=None)
