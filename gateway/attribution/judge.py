"""The verdict on each statement of an answer: its figures' findings, and what the sources say of its words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import structlog

from gateway.attribution import inline, prose
from gateway.attribution.claims.context import Context, Reading
from gateway.attribution.figures import assertions, derived
from gateway.attribution.figures.checker import Checker
from gateway.attribution.figures.findings import Finding, evidence
from gateway.attribution.figures.working import instead, working
from gateway.attribution.prose.speakers import credited
from gateway.attribution.statement import Statement
from gateway.domain.claim import Claim, Evidence, Fault, Figure, Verdict
from gateway.domain.content import Content
from gateway.domain.question import Turn
from gateway.domain.source import Source
from gateway.facts.document import Document
from gateway.language.decimals import DecimalMarks

log = structlog.get_logger()

# The worst figure decides.
_WORST_FIRST = (Verdict.CONTRADICTED, Verdict.UNSUPPORTED, Verdict.PARTIAL, Verdict.COMPUTED, Verdict.SUPPORTED)
_TURNS_RECALLED = 3


def prepare(content: Content) -> None:
    """Builds the indexes that judging would otherwise build on first use."""
    content.derive(Document)
    prose.prepare(content)


@dataclass(frozen=True, slots=True)
class Judgement:
    """All that a claim is made from. A second look replaces some of it, and makes the claim again."""

    statement: Statement
    findings: tuple[Finding, ...]
    words: prose.Support

    def claim(self) -> Claim:
        statement = self.statement
        figures = tuple(_figure(statement, each) for each in self.findings)
        places: dict[object, Evidence] = {}
        for place in chain(*(each.evidence for each in figures), derived.originals(self.words.evidence)):
            key = (place.source, place.locator)
            if key not in places or place.role == "conflict" or places[key].role == "candidate":
                places[key] = place
        disagreements = (
            f"Sources disagree: {origin.filename or origin.name} gives {instead(each.query, each.rival)}."
            for each in self.findings
            if each.rival and (origin := evidence(each.rival)[0].source.origin)
        )
        queries = derived.queries(self.findings, self.words.evidence)
        opinion = [f"A model ({model}) judged the wording." for model in (self.words.judged_by,) if model]
        return Claim(
            statement.start,
            statement.end,
            statement.text,
            min((self.words.verdict, *(each.verdict for each in figures)), key=_WORST_FIRST.index),
            tuple(places.values()),
            "; ".join(dict.fromkeys(each.working for each in figures if each.working)) or None,
            (*(each.fault for each in figures if each.fault), *self.words.faults),
            " ".join(dict.fromkeys(filter(None, (*queries, *disagreements, *opinion, self.words.note)))) or None,
            in_row=statement.in_markdown_row,
            figures=figures,
            judged_by=self.words.judged_by,
        ).with_evidence(credited)


class Judge:
    """For one answer, whose statements it must be given in order."""

    def __init__(self, question: str, sources: Sequence[Source], history: Sequence[Turn] = ()) -> None:
        earlier = [turn.text for turn in reversed(history) if turn.role == "user"]
        self._question = question
        self._context = Context([question, *earlier[:_TURNS_RECALLED]])
        self.checker = Checker(self._context.supplied, self._context.supposes)
        self._marks = DecimalMarks()
        self._sources: list[Source] = []
        # Whoever keeps the time turns this off. Figures are then found, but not looked for.
        self.has_time = True
        # What was searched for a statement that a document lacks something, where no citation will say so.
        self.searches: list[str] = []
        for source in sources:
            self.add(source)

    def add(self, source: Source) -> None:
        self._sources.append(source)
        self.checker.holdings.add(source)

    def judge(self, statement: Statement) -> Claim | None:
        """None for a statement that is no claim, and for all where there are no sources."""
        judgement = self.judgement(statement)
        return judgement.claim() if judgement else None

    def judgement(self, statement: Statement) -> Judgement | None:
        if not self._sources:
            return None
        reading = self._context.read(statement, decimal_comma=self._marks.has_comma(statement.plain))
        if not self.has_time and (findings := _unchecked(reading, "the time for checking had run out")):
            return Judgement(statement, tuple(findings), prose.Support(Verdict.UNSUPPORTED))
        if reading.queries or reading.equations:
            findings = self._findings(reading)
            return self.with_findings(statement, findings) if findings else None
        if not self.has_time or statement.kind == "heading":
            return None
        absence, lack = self._lack(statement)
        if absence and lack and (lack.faults or (absence.having and absence.lacking)):
            return Judgement(statement, (), lack)
        if (absence and absence.kind == "silent" and absence.is_all) or not prose.asserts(statement):
            return None
        words = self._asserted(reading) or prose.support(statement, self._sources, self._question)
        return Judgement(statement, (), _at_most(words, lack))

    def with_findings(self, statement: Statement, findings: Sequence[Finding]) -> Judgement:
        """Adds what the sources say of the words around the figures."""
        amounts = [*(each.query.amount for each in findings), *self._context.supplied]
        findings = [derived.scoped(each, amounts) for each in findings]
        if any(each.verdict is Verdict.CONTRADICTED for each in findings):
            return Judgement(statement, tuple(findings), prose.Support(Verdict.SUPPORTED))
        cited = [place for each in findings if each.is_vouched and each.expr for place in evidence(each.expr)]
        words = prose.beyond_figures if all(each.is_vouched for each in findings) else prose.untraced
        _, lack = self._lack(statement)
        if lack and lack.faults:
            return Judgement(statement, tuple(findings), lack)
        return Judgement(
            statement, tuple(findings), _at_most(words(statement, self._sources, cited, self._question), lack)
        )

    def _lack(self, statement: Statement) -> tuple[prose.Absence | None, prose.Support | None]:
        """What a statement says that a document lacks, and what a search of that document shows."""
        absence = prose.absence(statement, self._sources, self._question)
        lack = prose.lacks(statement, absence) if absence else None
        if lack and not (lack.evidence or lack.faults):
            self.searches.append(lack.note)
        return absence, lack

    def _findings(self, reading: Reading) -> list[Finding]:
        try:
            return self.checker.check(reading)
        except Exception:
            # One odd table must not cost the reader the rest of the answer.
            log.exception("a claim could not be checked")
            return _unchecked(reading, "the checker failed on it")

    def _asserted(self, reading: Reading) -> prose.Support | None:
        """The verdict of the tables on a direction, a comparison or a superlative, where they give one."""
        search = self.checker.search
        try:
            found = [
                assertions.direction(search, each) if each.direction else assertions.extreme(search, each)
                for each in reading.assertions
            ]
        except Exception:
            log.exception("a claim could not be checked")
            return prose.Support(Verdict.UNSUPPORTED)
        for query, shown in zip(reading.assertions, found, strict=True):
            if shown and not shown.holds:
                cited = (*evidence(shown.value, "conflict"), *evidence(shown.other, "conflict"))
                if not shown.is_firm:
                    return prose.Support(Verdict.PARTIAL, tuple(replace(each, role="value") for each in cited))
                values = f"{instead(query, shown.value)} against {instead(query, shown.other)}"
                return prose.Support(
                    Verdict.CONTRADICTED, cited, (Fault(reading.text, values, derived.originals(cited)),)
                )
        if not any(found):
            return None
        cited = tuple(
            place
            for each in found
            if each
            for place in (*evidence(each.value, "value"), *evidence(each.other, "value"))
        )
        is_all = reading.is_all_assertions and all(each and each.is_firm for each in found)
        return prose.Support(Verdict.SUPPORTED if is_all else Verdict.PARTIAL, tuple(dict.fromkeys(cited)))


def _at_most(words: prose.Support, lack: prose.Support | None) -> prose.Support:
    """Nothing is vouched for as new or gone unless the other document was searched in vain."""
    if not lack:
        return words
    is_open = words.verdict is Verdict.SUPPORTED and lack.verdict is not Verdict.SUPPORTED
    return replace(words, verdict=Verdict.PARTIAL if is_open else words.verdict, note=lack.note)


def _unchecked(reading: Reading, reason: str) -> list[Finding]:
    queries = sorted(
        (*reading.queries, *(each.query for each in reading.equations)), key=lambda each: each.amount.start
    )
    return [Finding(each, Verdict.UNSUPPORTED, reasons=[reason], unchecked=True) for each in queries]


def _figure(statement: Statement, finding: Finding) -> Figure:
    query, expr = finding.query, finding.expr
    start, end = inline.span_in(statement.text, statement.plain, query.amount.start, query.amount.end)
    stated = statement.plain[query.amount.start : query.amount.end]
    if finding.is_vouched and expr:
        cited = derived.originals((*evidence(expr), *(evidence(finding.rival, "conflict") if finding.rival else ())))
        fault = None
    elif expr:
        cited = derived.originals(evidence(expr, "conflict"))
        fault = Fault(stated, finding.correction or instead(query, expr), cited)
    else:
        cited = derived.originals(place for each in finding.candidates for place in evidence(each, "candidate"))
        fault = Fault(stated, None, cited, finding.unchecked)
    steps = (*derived.workings(expr), working(query, expr)) if expr and not finding.correction else ()
    return Figure(
        statement.start + start,
        statement.start + end,
        finding.verdict,
        cited,
        "; ".join(filter(None, steps)) or None,
        fault,
        finding.located_by,
        tuple(finding.reasons),
    )
