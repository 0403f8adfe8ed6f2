"""The figures that the answer has established so far, on which later ones may build."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from gateway.attribution.claims.query import Back, Query
from gateway.attribution.figures.aggregates import function_of
from gateway.attribution.figures.expr import Expr, aggregate, operate
from gateway.attribution.figures.naming import meanings
from gateway.attribution.figures.operations import Result, differences
from gateway.language.mentions import Role
from gateway.language.periods import Overlap, overlap
from gateway.language.vocabulary import NO_TERMS, Terms

_MOST_ENTRIES = 60


class Entry(NamedTuple):
    query: Query
    expr: Expr
    statement: int

    @property
    def terms(self) -> Terms:
        """All that it may be called."""
        layers = self.query.layers[: self.query.near]
        return self.query.near_terms.union(
            *(fact.label.terms for fact in self.expr.facts()),
            *(each.derive(meanings) for each in layers),
            self.query.all_terms
            - NO_TERMS.union(
                *(each.measures for each in self.query.layers[self.query.near :] if self.query.own.measures)
            ),
        )


class Ledger:
    def __init__(self) -> None:
        self.entries: deque[Entry] = deque(maxlen=_MOST_ENTRIES)
        self.steps: deque[Entry] = deque(maxlen=_MOST_ENTRIES)
        self.statement = 0

    def add(self, query: Query, expr: Expr, *, is_step: bool = False) -> None:
        """A step on the way to a result may be an operand later, but is not what its words name."""
        (self.steps if is_step else self.entries).append(Entry(query, expr, self.statement))

    def beside(self, query: Query) -> Expr | None:
        """The figure just before this one in its sentence, if one of the two is the other's base."""
        last = self.entries[-1] if self.entries else None
        is_beside = last and last.statement == self.statement and last.query.amount.start < query.amount.start
        is_pair = last and {last.query.role, query.role} == {Role.LEVEL, Role.BASE}
        return last.expr if last and is_beside and is_pair and last.expr.facts() else None

    def results(self, query: Query) -> Iterator[Result]:
        """An earlier result said again, or the operation that the words name over the figures just given."""
        fitting = [each for each in self.entries if _subject(query) <= each.terms]
        for entry in reversed(fitting):
            if (
                entry.expr.parts
                and (entry.query.role is Role.CHANGE) == (query.role is Role.CHANGE)
                and is_timely(query, entry.expr)
            ):
                yield Result(entry.expr)
        levels = [each for each in self.entries if each.query.role is not Role.CHANGE]
        here = [each for each in levels if each.statement == self.statement]
        recent = (
            here if len(here) > 1 else [each for each in levels if each.statement >= self.statement - 2 + bool(here)]
        )
        if query.role is Role.SHARE and len(here) == 2 and _are_named(query, here):
            yield from (Result(each) for each in [operate("/", here[0].expr, here[1].expr)] if each)
        elif query.role is Role.CHANGE and len(recent) > 1 and not query.since:
            yield from self._change(query, self._nearest_two(query, recent))
        elif (
            (function := function_of(query)) in ("sum", "average")
            and (run := self._run(levels))
            and _are_named(query, run)
        ):
            yield from (Result(each) for each in [aggregate(function or "", [entry.expr for entry in run])] if each)

    def _nearest_two(self, query: Query, recent: list[Entry]) -> list[Entry]:
        before = [
            each for each in recent if each.statement < self.statement or each.query.amount.start < query.amount.start
        ]
        return before[-2:] if len(before) > 1 else recent[:2]

    def _change(self, query: Query, pair: list[Entry]) -> Iterator[Result]:
        new, old = (each.expr for each in pair)
        if not _are_named(query, pair, each=True):
            return
        ends = [max((fact.period.end for fact in each.facts()), default=(0, 0, 0)) for each in (new, old)]
        is_alike = {fact.label.keywords for fact in new.facts()} == {fact.label.keywords for fact in old.facts()}
        if (is_alike and ends[0] < ends[1]) or (ends[0] == ends[1] and pair[0].query.role is Role.BASE):
            new, old = old, new
        if (is_alike or ends[0] == ends[1] or not all(end[0] for end in ends)) and (
            not query.when.is_stated or any(is_timely(query, each) for each in (new, old))
        ):
            is_unsigned = query.own.has("gap") and not query.direction
            yield from (Result(each, is_unsigned=is_unsigned) for each in differences(query, new, old))

    def _run(self, levels: list[Entry]) -> list[Entry]:
        """The figures of this sentence, or of those just before it, as far back as there is no gap."""
        run: list[Entry] = []
        for entry in reversed(levels):
            if entry.statement < (run[-1].statement if run else self.statement) - 1 or (
                len(run) > 1 and run[0].statement == run[-1].statement != entry.statement
            ):
                break
            run.append(entry)
        return run[::-1] if len(run) > 1 else []


def _subject(query: Query) -> Terms:
    return next((layer.keywords for layer in query.layers[: query.local] if layer.keywords), NO_TERMS)


def _are_named(query: Query, entries: list[Entry], *, each: bool = False) -> bool:
    """Whether the words name nothing but these figures, and name each that is not of the same thing as the others."""
    said = _subject(query) | query.other.keywords
    measures = {term for term in _subject(query) if term in query.own.measures}
    is_each = not each or bool(query.other.measures) or all(measures <= entry.terms for entry in entries)
    return is_each and said <= NO_TERMS.union(*(entry.terms for entry in entries))


def is_timely(query: Query, expr: Expr) -> bool:
    when = query.when
    latest = max((fact.period for fact in expr.facts()), key=lambda each: each.end, default=None)
    if not when.periods or latest is None or not latest.is_dated:
        return when.back is Back.NOT
    return when.back is Back.NOT and any(overlap(each, latest) is Overlap.YES for each in when.periods)
