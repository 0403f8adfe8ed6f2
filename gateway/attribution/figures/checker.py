"""Checks the figures of an answer, statement by statement, and remembers what they establish.

The work for one figure is bounded by the lines that its words pick, and is linear in a table's length at worst.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.attribution.claims.context import Equation, Reading
from gateway.attribution.claims.query import Query
from gateway.attribution.figures import assertions, formulas
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding, vouched
from gateway.attribution.figures.holdings import Holdings
from gateway.attribution.figures.ledger import Ledger
from gateway.attribution.figures.operands import Operands
from gateway.attribution.figures.search import Search
from gateway.attribution.figures.values import has_sign, has_size, is_comparable, is_one_out
from gateway.attribution.figures.verdicts import verdict
from gateway.domain.claim import Verdict
from gateway.language.amounts import Amount
from gateway.language.arithmetic import Node
from gateway.language.mentions import Role

# The results of some arithmetic, and any doubt about its meaning.
Worked = tuple[Sequence[Expr], str | None]


class Checker:
    def __init__(self, supplied: Sequence[Amount], supposes: bool) -> None:
        """`supplied` are the user's own amounts, and `supposes` says that the user assumes something."""
        self.holdings = Holdings()
        self.search = Search(self.holdings)
        self._ledger = Ledger()
        self._supplied, self._supposes = supplied, supposes
        # Arithmetic that the last statement left without its result.
        self._pending: Worked = ((), None)

    def check(self, reading: Reading) -> list[Finding]:
        """A finding for each figure that is not the user's own, in the order of the text."""
        self._ledger.statement += 1
        self.search.forget()
        pending, self._pending = self._pending, ((), None)
        found = [each for equation in reading.equations for each in self._equation(equation)]
        queries = list(reading.queries)
        if pending[0] and reading.continues and queries and not found:
            found.append(self._result(queries.pop(0), pending))
        # A change or a share may be between levels that come later in its sentence.
        for query in sorted(queries, key=lambda each: each.role in (Role.CHANGE, Role.SHARE)):
            amount = query.amount
            is_supplied = any(
                (amount.size, amount.scale, amount.unit) == (each.size, each.scale, each.unit)
                for each in self._supplied
            )
            if is_supplied and (query.says("supposing") or (self._supposes and not query.when.is_stated)):
                continue
            finding = self._noted(self._figure(query))
            if not (is_supplied and finding.verdict is Verdict.UNSUPPORTED and (self._supposes or amount.bound)):
                found.append(finding)
        return sorted(found, key=lambda each: each.query.amount.start)

    def _noted(self, finding: Finding) -> Finding:
        if finding.is_vouched and finding.expr:
            self._ledger.add(finding.query, finding.expr)
        return finding

    def _figure(self, query: Query) -> Finding:
        first, *others = (verdict(self.search, each, self._ledger.results(each)) for each in query.readings())
        finding = next((each for each in others if each.is_vouched and not first.is_vouched), first)
        if finding.is_vouched:
            return assertions.as_worded(self.search, finding, self._ledger.beside(query))
        if query.formula is None:
            return finding
        _, (results, doubt) = self._work_out(query.formula, query)
        if not (value := next((each for each in results if has_size(query, each)), None)):
            return replace(
                finding, reasons=["the writer's formula does not give it from the sources", *finding.reasons]
            )
        # A writer turns a fall into a positive number by taking the new value from the old.
        is_turned = value.symbol == "-" and value.parts[0].is_constant and query.direction
        if not doubt and has_sign(query, replace(value, value=-value.value) if is_turned else value):
            return vouched(query, value, ["the writer's formula is the operation that the words name"])
        reason = f"the writer's formula gives it, but {doubt or 'with the other sign'}"
        return finding if finding.expr else replace(finding, reasons=[reason])

    def _work_out(self, node: Node, query: Query) -> tuple[dict[Amount, Expr | None], Worked]:
        traced, results = formulas.worked(node, Operands(self.holdings, self._ledger, self._supplied, query), query)
        return traced, (results, formulas.doubt_about(results[0], query, self.holdings) if results else None)

    def _equation(self, equation: Equation) -> Iterator[Finding]:
        """Each operand of spelled-out arithmetic is a figure, and so is each result."""
        query = equation.query
        first: Worked = ((), None)
        for side in (each for each in equation.sides if not isinstance(each, Amount)):
            traced, worked = self._work_out(side, query)
            first = first if first[0] else worked
            for amount, value in traced.items():
                operand = replace(query, amount=amount, role=Role.LEVEL, direction=0)
                if value is None or not value.is_assumed:
                    yield (
                        vouched(operand, value, ["the words around it name this operand"])
                        if value
                        else self._figure(operand)
                    )
            for step in (part for result in worked[0][:1] for part in result.parts if part.parts):
                self._ledger.add(query, step, is_step=True)
        results = [each for each in equation.sides if isinstance(each, Amount)]
        yield from (self._result(replace(query, amount=each), first) for each in results)
        if not results:
            self._pending = first

    def _result(self, query: Query, worked: Worked) -> Finding:
        results, doubt = worked
        is_signed = query.amount.sign or not query.direction
        value = next(
            (
                each
                for each in results
                if has_size(query, each) and (not is_signed or (query.amount.sign or 1) * each.value >= 0)
            ),
            None,
        )
        if value and not doubt:
            return self._noted(
                vouched(query, value, ["the arithmetic is right, and is the operation that the words name"])
            )
        finding = self._noted(self._figure(query))
        if finding.is_vouched or finding.expr or not results:
            return finding
        if value:
            return replace(finding, reasons=[f"the arithmetic is right, but {doubt}"])
        is_wrong = is_comparable(query, results[0]) and not is_one_out(query, results[0])
        return (
            Finding(query, Verdict.CONTRADICTED, results[0], ["the arithmetic gives another result"])
            if is_wrong
            else finding
        )
