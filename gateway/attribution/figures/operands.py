"""Where the operands of a writer's arithmetic come from. Each is found by its exact digits, in a place that fits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import copysign

from gateway.attribution.claims.query import Query
from gateway.attribution.figures.expr import Expr, assumed, stated
from gateway.attribution.figures.holdings import Holding, Holdings
from gateway.attribution.figures.ledger import Ledger
from gateway.attribution.figures.naming import meanings
from gateway.facts.fact import Fact
from gateway.language.amounts import Amount
from gateway.language.periods import Overlap, overlap
from gateway.language.vocabulary import BASIS, MEASURE, Terms, vocabulary
from gateway.language.wording import Wording

_FACTORS = (1, 1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9)
_MOST_PLACES = 40


class Operands:
    def __init__(self, holdings: Holdings, ledger: Ledger, supplied: Sequence[Amount], query: Query) -> None:
        self._holdings, self._ledger, self._supplied, self._query = holdings, ledger, supplied, query
        said = query.all_terms.union(query.other.terms, *(layer.derive(meanings) for layer in query.layers))
        # What the words name, and what that is made of.
        self.allowed: Terms = said.union(*(vocabulary().inputs(term) for term in said if term[0] == MEASURE))

    def trace(self, amount: Amount) -> Expr | None:
        """With the sign that the writer gives it."""
        found = next(self._established(amount), None) or max(self._printed(amount), key=self._fitness, default=None)
        found = found or next(self._assumed(amount), None)
        return found and replace(found, value=copysign(found.value, amount.signed or 1))

    def _established(self, amount: Amount) -> Iterator[Expr]:
        return (
            entry.expr
            for entry in (*reversed(self._ledger.entries), *reversed(self._ledger.steps))
            if factor_of(amount, entry.expr)
        )

    def _assumed(self, amount: Amount) -> Iterator[Expr]:
        for each in self._supplied:
            value = assumed(each)
            if factor_of(amount, value):
                yield value
            elif (
                each.is_rate
                and amount.is_bare
                and (sign := next((s for s in (1, -1) if abs(1 + s * value.value - amount.size) < 1e-9), 0))
            ):
                # 1.08 for 8% growth.
                yield Expr(amount.size, percents=(100,), symbol="+" if sign > 0 else "-", parts=(Expr(1), value))

    def _printed(self, amount: Amount) -> Iterator[Expr]:
        half = 0.5 * 10.0**-amount.decimals
        factors = (1, 0.01) if amount.is_rate else (*_FACTORS, 100) if amount.digits > 2 else (1, 100)
        ranges = [((amount.size - half) * each, (amount.size + half) * each) for each in factors]
        for holding in self._holdings.bearing_on(self._query):
            cells = holding.document.cells_holding(ranges)[: 10 * _MOST_PLACES]
            for fact in filter(None, (grid.fact(row, column, holding.notation) for grid, row, column in cells)):
                if self._is_named(fact.label, holding) and factor_of(amount, value := stated(holding.source, fact)):
                    yield value
            for sentence in holding.document.sentences_holding(ranges)[:_MOST_PLACES] if amount.digits > 1 else ():
                for told in sentence.figures:
                    words = told.fact.label
                    is_named = self._is_named(replace(words, keywords=words.measures or words.keywords), holding)
                    if is_named and factor_of(amount, value := stated(holding.source, told.fact)):
                        yield value

    def _is_named(self, label: Wording, holding: Holding) -> bool:
        missing = {term for term in label.keywords - self.allowed if term[0] != BASIS and not holding.is_called(term)}
        loose = vocabulary().loose
        missing = {term for term in missing if self.allowed.isdisjoint(loose.get(term, ()))}
        # A company goes by its ticker or by its name, and needs only one of them said.
        return bool(label.keywords) and (not missing or (missing <= label.names and bool(label.names & self.allowed)))

    def _fitness(self, expr: Expr) -> tuple[bool, bool, bool, int]:
        fact: Fact = expr.facts()[0]
        is_timely = any(overlap(each, fact.period) is Overlap.YES for each in self._query.when.periods)
        is_statement = fact.is_in_statement
        return (
            is_timely,
            expr.source in self._query.pointed,
            is_statement,
            len(fact.label.terms & self._query.near_terms),
        )


def factor_of(amount: Amount, expr: Expr) -> float:
    """What the amount's digits are to be multiplied by to give the value in ones, or 0 if they do not show it."""
    if amount.is_rate:
        factors = [0.01] if expr.is_rate else [1 / each for each in expr.percents]
    elif expr.is_rate:
        factors = [1, 0.01] if amount.is_bare else []
    elif amount.currency and expr.currency and not amount.currency & expr.currency:
        factors = []
    else:
        factors = [amount.scale] if amount.scale else [expr.scale or 1, *(_FACTORS[:4] if amount.digits > 2 else ())]
    half = 0.5 * 10.0**-amount.decimals * (1 + 1e-9)
    return next(
        (
            each
            for each in factors
            if abs(abs(expr.value) / each - amount.size) <= half and bool(amount.size) == bool(expr.value)
        ),
        0,
    )
