"""The verdict on each statement of an answer: its figures' findings, and what the sources say of its words."""

from collections.abc import Sequence

from gateway.attribution import prose
from gateway.attribution.figures.catalogue import Catalogue
from gateway.attribution.figures.checker import Checker
from gateway.attribution.figures.findings import Finding
from gateway.attribution.figures.narrative import Narrative
from gateway.attribution.statement import Statement
from gateway.domain.claim import Claim, Evidence, Verdict
from gateway.domain.content import Content
from gateway.domain.question import Turn
from gateway.domain.source import Source

# The worst figure decides.
_WORST_FIRST = (Verdict.CONTRADICTED, Verdict.UNSUPPORTED, Verdict.PARTIAL, Verdict.COMPUTED, Verdict.SUPPORTED)
_TURNS_RECALLED = 3


def prepare(content: Content) -> None:
    """Builds the indexes that judging would otherwise build on first use."""
    content.derive(Catalogue)
    content.derive(Narrative)
    prose.prepare(content)


class Judge:
    """For one answer, whose statements it must be given in order."""

    def __init__(self, question: str, sources: Sequence[Source], history: Sequence[Turn] = ()) -> None:
        earlier = [turn.text for turn in reversed(history) if turn.role == "user"]
        self._question = question
        self._checker = Checker([question, *earlier[:_TURNS_RECALLED]])
        self._sources: list[Source] = []
        for source in sources:
            self.add(source)

    def add(self, source: Source) -> None:
        self._sources.append(source)
        self._checker.library.add(source)

    def judge(self, statement: Statement) -> Claim | None:
        """None for a statement that is no claim, and for all where there are no sources."""
        if not self._sources:
            return None
        found = self._checker.check(statement)
        if found:
            return self._with_figures(statement, found)
        if found is not None or statement.kind == "heading" or not prose.asserts(statement):
            return None
        return _claim(statement, (), prose.support(statement, self._sources, self._question))

    def _with_figures(self, statement: Statement, found: Sequence[Finding]) -> Claim:
        if any(each.verdict is Verdict.CONTRADICTED for each in found):
            return _claim(statement, found, prose.Support(Verdict.CONTRADICTED))
        evidence = [place for each in found for place in each.evidence if place.role != "conflict"]
        words = prose.untraced if any(each.fault for each in found) else prose.beyond_figures
        return _claim(statement, found, words(statement, self._sources, evidence, self._question))


def _claim(statement: Statement, found: Sequence[Finding], words: prose.Support) -> Claim:
    found = [*found, Finding(words.verdict, evidence=words.evidence)]
    places: dict[object, Evidence] = {}
    for place in (place for each in found for place in each.evidence):
        key = (place.source, place.locator)
        if key not in places or place.role == "conflict":
            places[key] = place
    return Claim(
        statement.start,
        statement.end,
        statement.text,
        min((each.verdict for each in found), key=_WORST_FIRST.index),
        tuple(places.values()),
        "; ".join(dict.fromkeys(each.working for each in found if each.working)) or None,
        (*(each.fault for each in found if each.fault), *words.faults),
        " ".join(dict.fromkeys(each.note for each in found if each.note)) or None,
        in_row=statement.kind == "cell",
    )
