"""Checks the figures of an answer, statement by statement.

A figure is vouched for if it is the first of these that it matches:

1. what the tables give for its words, looked up or worked out by the operation that they name;
2. what a sentence of the sources says of the same thing;
3. the result of arithmetic that the answer spells out, or a figure that it has established before;
4. the result of the formula that the model declared for it;
5. a cell of its row and period, in a column that none of its words rules out.

Where the tables give another value for the very thing named, none of 3 to 5 can save it. The work for one figure is
bounded by the lines that its words pick, and is linear in a table's length at worst.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gateway.attribution.figures import directions, elimination, findings, operations, provisos, telling, words
from gateway.attribution.figures.amounts import Amount
from gateway.attribution.figures.arithmetic import Term, may_be_constant, results, work_out
from gateway.attribution.figures.context import Context
from gateway.attribution.figures.crossing import Subject
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.expressions import (
    Node,
    Operator,
    equations,
    in_worded_formulas,
    operands,
    parse_formula,
)
from gateway.attribution.figures.figure import Figure, Reading, variants
from gateway.attribution.figures.findings import Finding
from gateway.attribution.figures.ledger import Ledger
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.operands import Operands
from gateway.attribution.figures.phrase import read_phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.series import Cells, Combined, Series
from gateway.attribution.figures.timing import FIGURE, NEVER
from gateway.attribution.statement import Statement
from gateway.domain.claim import Verdict


class Checker:
    def __init__(self, user_texts: Sequence[str]) -> None:
        """`user_texts` are the question and the user's turns before it, latest first."""
        self.library = Library()
        self._context = Context(user_texts, self.library.respell)
        self._ledger = Ledger(user_texts)
        # That of the figure last found, for "In 2022 it was 0.78".
        self._series: Series | None = None

    def check(self, statement: Statement) -> list[Finding] | None:
        """A finding for each figure that is not the user's own. None if the statement has no figures."""
        self._ledger.statement += 1
        sentence = self._context.read(statement)
        factors = set(filter(may_be_constant, in_worded_formulas(sentence.marked, sentence.amounts)))
        sentence.amounts = [each for each in sentence.amounts if each not in factors]
        sums = [each for each in equations(sentence.marked, sentence.amounts) if not _is_list(each, sentence.marked)]
        # An expression takes the words around it as one figure would.
        spans = {_span(side): side for sides in sums for side in sides if isinstance(side, Operator)}
        inside = {each.start for side in spans.values() for each in operands(side)}
        amounts = sorted(
            [*spans, *(each for each in sentence.amounts if each.start not in inside)], key=lambda each: each.start
        )
        mentions = sentence.mentions(amounts)
        figures = {each.amount.start: self._context.figure(statement, each) for each in mentions}
        found: dict[int, Finding | None] = {}
        for sides in sums:
            found |= self._spelled_out(sides, figures, sentence.text)
        formulas = _formulas(statement, len(sentence.text) - len(statement.plain), amounts)
        # A change or a ratio may be between levels that come later in its sentence.
        for start, figure in sorted(figures.items(), key=lambda entry: entry[1].is_relation):
            if start not in found:
                found[start] = self._figure(figure, formulas.get(start), self._ledger.carried_over(figure))
        directions.check(figures, found, sentence.marked)
        values = [each.quantity if (each := found.get(start)) else None for start in figures]
        self._context.remember(statement, mentions, values)
        return [each for _, each in sorted(found.items()) if each] if figures else None

    def _figure(
        self, figure: Figure, formula: str | None = None, worked: Sequence[Quantity] | None = None
    ) -> Finding | None:
        """`worked` is what the arithmetic before its equals sign comes to."""
        supplied = list(self._ledger.supplied(figure.amount))
        is_assumed = bool(supplied) and (any(supplied) or figure.supposed) and not worked
        if is_assumed and (figure.supposed or not figure.own.when.periods):
            return None
        finding = self._find(figure, formula, worked)
        if is_assumed:
            # Said of a period that the sources cover, it is no longer an assumption.
            return finding if finding.verdict is Verdict.CONTRADICTED else None
        if finding.quantity:
            self._ledger.add(figure, finding.quantity)
            self.library.cite(finding.evidence)
        return None if supplied and finding.verdict is Verdict.UNSUPPORTED else finding

    def _find(self, figure: Figure, formula: str | None, worked: Sequence[Quantity] | None) -> Finding:
        if value := next(filter(figure.matches, worked or ()), None):
            # In "R&D of 2 plus SG&A of 3 equals 5" the words are the first operand's, and not the result's.
            is_named = figure.own.content and f" of {FIGURE}" not in figure.own.text
            named = operations.readings(self.library, figure) if is_named else ()
            rivals = [each for each in named if _is_binding(each)]
            if any(figure.matches(each.quantity) for each in rivals) or not (
                other := findings.contradiction(figure, rivals)
            ):
                return findings.vouched(figure, Reading(value))
            return findings.contradicted(figure, other)
        if worked is not None:
            return (
                findings.contradicted(figure, worked[0])
                if worked and figure.values(worked[0])
                else self._find(figure, formula, None)
            )
        seen: list[Reading] = []
        doubtful = None
        for meant, reading in self._readings(figure):
            if not meant.matches(reading.quantity):
                seen.append(reading)
                doubtful = doubtful or findings.but_for_scale(meant, reading)
            elif not (fitting := provisos.qualified(figure, reading)):
                return findings.untraced(figure)
            elif whole := self._of_whole_company(figure, fitting):
                return findings.contradicted(figure, whole)
            elif not fitting.doubt:
                self._series = fitting.series
                return findings.vouched(meant, fitting, self._rivals(figure))
            else:
                doubtful = doubtful or fitting
        if doubtful:
            return findings.vouched(figure, doubtful)
        other = findings.contradiction(figure, seen)
        is_firm = other is not None and not any(_is_printed(each) for each in seen)
        is_held = any(figure.values(each.quantity) and not _is_printed(each) for each in seen)
        is_named = any(each.named and figure.values(each.quantity) and _is_binding(each) for each in seen)
        for meant, reading in self._established(figure, is_firm, is_held):
            if meant.matches(reading.quantity):
                return findings.vouched(meant, reading)
        if formula and not (is_firm or (is_named and not figure.supposed)) and (node := parse_formula(formula)):
            term, _ = self._work_out(node, figure, spelled_out=False)
            if term and (value := next(filter(figure.matches, results(term)), None)) and value.is_computed:
                return findings.vouched(figure, Reading(value))
        return findings.contradicted(figure, other) if other else self._by_elimination(figure)

    def _of_whole_company(self, figure: Figure, reading: Reading) -> Quantity | None:
        """The statement's own figure, where the one that matches is a segment's and the claim names no segment."""
        cells = reading.series
        if not isinstance(cells, Cells) or not cells.sheet.table.extent or reading.is_primary:
            return None
        named = (
            frozenset().union(*(each.capitalised for each in figure.phrases)) - words.KNOWN - cells.shelf.cover_terms
        )
        if named & (cells.terms | cells.terms_above) or figure.own.content - cells.terms - cells.shelf.cover_terms:
            return None
        stated = [each for each in operations.readings(self.library, figure) if each.is_primary]
        same = [each for each in stated if each.quantity.terms - words.MINOR == cells.terms - words.MINOR]
        return None if any(figure.matches(each.quantity) for each in stated) else findings.contradiction(figure, same)

    def _by_elimination(self, figure: Figure) -> Finding:
        matching = (each for each in elimination.readings(self.library, figure) if figure.matches(each.quantity))
        left = [fitting for each in matching if (fitting := provisos.qualified(figure, each))]
        return findings.vouched(figure, min(left, key=lambda each: each.doubt)) if left else findings.untraced(figure)

    def _readings(self, figure: Figure) -> Iterator[tuple[Figure, Reading]]:
        for find in (operations.readings, telling.stated):
            yield from ((figure, reading) for reading in find(self.library, figure))
        if isinstance(self._series, Combined) and not figure.own.content and not figure.has(Operation.CHANGE):
            yield from ((figure, each) for each in operations.of_series(Subject(self._series, False), figure))
        if figure.supposed:
            yield from (
                (figure, each)
                for each in operations.projections(self.library, figure, self._ledger.growth_factors(figure))
            )
        for variant in variants(figure):
            yield from ((variant, replace(each, named=False)) for each in operations.readings(self.library, variant))

    def _established(self, figure: Figure, is_firm: bool, is_held: bool) -> Iterator[tuple[Figure, Reading]]:
        """What follows from the answer's earlier figures. Against a firm reading, only its own sentence's count."""
        if not is_firm:
            yield from ((figure, each) for each in self._ledger.restated(figure, is_held))
        yield from ((figure, each) for each in self._ledger.built_on(figure, is_firm))
        for variant in () if is_firm else variants(figure):
            yield from ((variant, each) for each in self._ledger.built_on(variant, in_sentence=True))

    def _rivals(self, figure: Figure) -> Iterator[Reading]:
        if len(self.library.shelves) > 1:
            yield from operations.readings(self.library, figure)

    def _spelled_out(self, sides: Sequence[Node], figures: dict[int, Figure], text: str) -> dict[int, Finding | None]:
        """The findings on a run of arithmetic, by where each figure starts."""
        found: dict[int, Finding | None] = {}
        worked: list[Quantity] = []
        first = figures[_span(sides[0]).start]
        for side in sorted(sides, key=lambda side: isinstance(side, Amount)):
            span = _span(side)
            figure = figures[span.start]
            if isinstance(side, Amount):
                figure = replace(
                    first, amount=side, stated=figure.stated, cues=replace(first.cues, role="", direction=0, verb="")
                )
                found[side.start] = self._figure(figure, worked=worked)
                continue
            # The words between its operands name them.
            inner = read_phrase(text[span.start : span.end])
            worded = (
                first.worded(first.own, replace(inner, when=NEVER))
                if any(term.isalpha() for term in inner.content)
                else first
            )
            term, missing = self._work_out(side, worded, spelled_out=True)
            found[span.start] = None
            for amount in missing:
                found[amount.start] = findings.untraced(replace(first, stated=text[amount.start : amount.end]))
            if term:
                worked = worked or results(term)
                found[span.start] = Finding(
                    Verdict.COMPUTED, None, term.quantity.evidence(), "" if len(sides) > 1 else term.quantity.working()
                )
                for value in results(term)[::-1]:
                    self._ledger.add(first, value)
            elif not missing:
                found[span.start] = findings.untraced(figure)
        return found

    def _work_out(self, node: Node, figure: Figure, spelled_out: bool) -> tuple[Term | None, list[Amount]]:
        """The result, or else the operands that cannot be traced."""
        tracer = Operands(self.library, self._ledger, figure, spelled_out)
        amounts = list(dict.fromkeys(operands(node)))
        for constants in (True, False):
            traced = {each: tracer.trace(each) for each in amounts if not (constants and may_be_constant(each))}
            terms = {amount: term for amount, term in traced.items() if term}
            if missing := [each for each in amounts if each not in terms and not may_be_constant(each)]:
                return None, missing
            steps: list[Term] = []
            term = work_out(node, terms, tracer.allowed, steps)
            if term and tracer.fit_together(list(terms.values())) and (spelled_out or tracer.fit_name(node, terms)):
                for step in steps[:-1] if spelled_out else ():
                    self._ledger.add(figure, step.quantity, is_step=True)
                return term, []
        return None, []


def _span(node: Node) -> Amount:
    if isinstance(node, Amount):
        return node
    first, *_, last = operands(node)
    return Amount(0, start=first.start, end=last.end)


def _is_list(sides: Sequence[Node], text: str) -> bool:
    """ "$5 million in loans plus $2 million in leases" states two figures, and no result."""
    span = _span(sides[0])
    return len(sides) == 1 and isinstance(sides[0], Operator) and " plus " in text[span.start : span.end]


def _is_printed(reading: Reading) -> bool:
    """Whether it is from one of a document's many tables, any of which may give a like-named figure for a part."""
    leaf = next(reading.quantity.leaves())
    return bool(leaf.place and leaf.place().source.content.pages)


def _is_binding(reading: Reading) -> bool:
    """Whether no arithmetic may come to another value for the same thing."""
    return reading.is_primary or not _is_printed(reading)


def _formulas(statement: Statement, shift: int, amounts: Sequence[Amount]) -> dict[int, str]:
    """Each formula by the start of the nearest figure before it."""
    starts = [amount.start for amount in amounts]
    return {starts[at - 1]: each.text for each in statement.formulas if (at := bisect_left(starts, each.at + shift))}
