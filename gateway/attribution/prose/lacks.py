"""The verdict on a claim that a document lacks something, by a search of all of it.

Words can show that a subject is there. That they are not there shows less, so the verdict says what was searched for.
"""

from dataclasses import replace

from gateway.attribution.prose.absence import Absence
from gateway.attribution.prose.passages import Passages
from gateway.attribution.prose.quotations import unquoted
from gateway.attribution.prose.sweep import ALIKE, Place, Sweep, Topic, listed_topics
from gateway.attribution.prose.terms import terms
from gateway.attribution.prose.verdicts import Support, support
from gateway.attribution.statement import Statement
from gateway.domain.claim import Fault, Verdict
from gateway.domain.source import Source
from gateway.facts.outline import Section
from gateway.facts.sections import section_in
from gateway.rendering import place as address
from gateway.rendering import shorten, source_title

# The share of a topic's weight that a place must hold to be what the claim is about.
_ABOUT = 0.5
_FEW_TERMS = 4
# Sentences that share so much of their terms are the same.
_SAME = 0.9
_QUOTE_LENGTH, _TOPIC_LENGTH = 200, 120
_CALLED = {"new": "is called new", "gone": "is said to be gone", "silent": "is said not to be mentioned"}
_NO_OTHER = {"new": "earlier document", "gone": "later document", "silent": "such document"}


def lacks(statement: Statement, absence: Absence) -> Support | None:
    """None if the claim names nothing to search for. Without `having`, one that stands has only a note."""
    sources = (*absence.lacking, *filter(None, [absence.having]))
    titles = (section.name for source in sources if (section := _section(source, absence.scopes[:1])))
    known = frozenset(terms(" ".join(titles))).union(*(each.content.derive(Passages).owner for each in sources))
    if not (topics := listed_topics(absence.topic, known)):
        return None
    if not absence.lacking:
        about = shorten(", ".join(each.name for each in topics), _TOPIC_LENGTH)
        return Support(Verdict.PARTIAL, note=f"The sources have no {_NO_OTHER[absence.kind]} to search for “{about}”.")
    found = [_verdict(statement, absence, topic) for topic in topics]
    says_more = topics[0].quotation and len(Topic(unquoted(absence.topic), known).terms) > _FEW_TERMS
    found = [each for each in found if each.faults] or found
    order = [Verdict.CONTRADICTED, Verdict.UNSUPPORTED, Verdict.PARTIAL, Verdict.SUPPORTED]
    verdict = min((each.verdict for each in found), key=order.index)
    evidence = tuple(dict.fromkeys(piece for each in found for piece in each.evidence))
    faults = tuple(fault for each in found for fault in each.faults)
    if not faults and evidence and (verdict is Verdict.UNSUPPORTED or says_more or not absence.is_all):
        verdict = Verdict.PARTIAL
    return Support(verdict, evidence, faults, note=" ".join(each.note for each in found))


def _verdict(statement: Statement, absence: Absence, topic: Topic) -> Support:
    there = _places(absence.having, absence.scopes, topic)
    if absence.having and not there:
        # It stands outside the section that the question or a heading names.
        absence = replace(absence, scopes=absence.scopes[:1])
        there = _places(absence.having, absence.scopes, topic)
    sweeps = [Sweep(source, _section(source, absence.scopes)) for source in absence.lacking]
    held = there[0].held if there else topic.terms
    mentions = [[each for each in sweep.places(topic) if sweep.matches(each, held, topic)] for sweep in sweeps]
    if there and held == topic.terms and not any(mentions):
        # The same sentence may be broken into other lines there.
        sentence = Topic(there[0].evidence[0].quote, frozenset(), is_quoted=True)
        mentions = [sweep.places(sentence) if len(sentence.terms) > _FEW_TERMS else [] for sweep in sweeps]
    searched = f"Searched {' and '.join(map(str, sweeps))} for “{shorten(topic.name, _TOPIC_LENGTH)}”"
    if (any if absence.of_each else all)(mentions):
        return _refuted(statement.plain, absence, topic, next(filter(None, mentions)), there, searched)
    whole = (Sweep(each.source).places(topic) for each in sweeps if each.section)
    elsewhere = [each for places in (*mentions, *whole) for each in places[:1] if each.held >= held]
    note = f"{searched}: " + ("found only in " + _where(elsewhere[0]) if any(mentions) else "not found")
    if elsewhere and not any(mentions):
        note += f", though it is in {_where(elsewhere[0])}"
    note += ", nor in the rest of it." if sweeps[0].section and not elsewhere else "."
    note += "" if elsewhere or topic.quotation else " Other words for it are not ruled out."
    if not absence.having:
        return Support(Verdict.UNSUPPORTED, note=note)
    if not there:
        faults = (Fault(f"“{topic.quotation}”"),) if topic.quotation else ()
        return Support(
            Verdict.UNSUPPORTED,
            (),
            faults,
            note=f"{note} Nor is it in {Sweep(absence.having, _section(absence.having, absence.scopes))}.",
        )
    own = [each for each in there if topic.quotation or not sweeps[0].counterpart(each)]
    note += "" if own else " The passage that is cited has a counterpart there, in other words."
    said = Support(Verdict.SUPPORTED if held == topic.terms else Verdict.PARTIAL, (own or there)[0].evidence)
    # More words make a statement, which the document must make too.
    if len(topic.terms) > _FEW_TERMS and not topic.quotation:
        told = support(replace(statement, plain=topic.said), [absence.having])
        said = told if told.verdict is Verdict.SUPPORTED else replace(said, verdict=Verdict.PARTIAL)
    return Support(said.verdict if own and not elsewhere else Verdict.PARTIAL, said.evidence, note=note)


def _places(source: Source | None, scopes: tuple[str, ...], topic: Topic) -> list[Place]:
    """Where the document that is said to have the topic has most of it."""
    if not source:
        return []
    sweep = Sweep(source, _section(source, scopes))
    found = [each for each in sweep.places(topic) if sweep.weigh(each.held) >= _ABOUT * sweep.weigh(topic.terms)]
    return [each for each in found if each.held == found[0].held]


def _refuted(
    claim: str, absence: Absence, topic: Topic, mentions: list[Place], there: list[Place], searched: str
) -> Support:
    """Contradicted by the same passage in both documents, or by the very words. Anything less is a doubt."""
    twins = [each for each in mentions if any(_are_twins(each, other, topic) for other in there)]
    # A passing mention leaves it open whether a risk factor on the subject is new.
    is_firm = twins or (mentions[0].is_phrase and (absence.kind != "new" or topic.quotation))
    place = (twins or mentions)[0]
    note = f"{searched}: found in {_where(place)}."
    quote = f"“{shorten(place.evidence[0].quote, _QUOTE_LENGTH)}”"
    evidence = tuple(replace(each, role="conflict" if is_firm else "candidate") for each in place.evidence)
    why = f"“{shorten(topic.name, _TOPIC_LENGTH)}” {_CALLED[absence.kind]}, but {_where(place)} has {quote}"
    fault = Fault(claim, quote if is_firm else None, evidence, why=why)
    return Support(Verdict.CONTRADICTED if is_firm else Verdict.UNSUPPORTED, evidence, (fault,), note=note)


def _are_twins(one: Place, other: Place, topic: Topic) -> bool:
    """Where the claim has words of its own, they may be for just what a rewording added."""
    shared = one.passage.terms & other.passage.terms & topic.terms
    enough = ALIKE if shared == topic.terms else _SAME
    return len(shared) > _ABOUT * len(topic.terms) and one.likeness(other.passage) >= enough


def _section(source: Source, texts: tuple[str, ...]) -> Section | None:
    return next(filter(None, (section_in(source.content, text) for text in texts)), None)


def _where(place: Place) -> str:
    return f"{source_title(place.source.origin)} ({address(place.evidence[0])})"
