"""Whether the sources say what a claim says in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from gateway.attribution.passages import Passages
from gateway.attribution.statement import Statement
from gateway.attribution.terms import terms
from gateway.domain.claim import Evidence, Fault, Verdict
from gateway.domain.content import Content
from gateway.domain.source import Source


@dataclass(frozen=True, slots=True)
class Support:
    verdict: Verdict
    evidence: tuple[Evidence, ...] = ()
    faults: tuple[Fault, ...] = ()


def prepare(content: Content) -> None:
    content.derive(Passages)


def asserts(statement: Statement) -> bool:
    return len(terms(statement.plain)) > 1 and not statement.plain.endswith(("?", ":"))


def support(statement: Statement, sources: Sequence[Source]) -> Support:
    wanted = set(terms(statement.plain))
    for source in sources:
        content = source.content
        passages = content.derive(Passages)
        for best in (passages.all[index] for index in passages.search(wanted, 1)):
            if best.table is None and len(wanted & best.terms) * 2 >= len(wanted):
                place = Evidence(source, content.locate_span(best.start, best.end), content.text[best.start : best.end])
                return Support(Verdict.SUPPORTED if wanted <= best.terms else Verdict.PARTIAL, (place,))
    return Support(Verdict.UNSUPPORTED)


def beyond_figures(statement: Statement, sources: Sequence[Source], evidence: Sequence[Evidence]) -> Support:
    return Support(Verdict.SUPPORTED)
