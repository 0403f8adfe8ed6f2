"""Whether the sources say what a claim says in words.

Passages support a claim if they hold most of its words, the source has every name and date in it, and nothing has
been changed on the way. In a long text, one place must do so for each clause. This compares words: it takes
a free paraphrase for `partial`, and draws no inference.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.attribution.prose.assertion import beside_figures, clauses, further_clauses, gives_cause, unframed
from gateway.attribution.prose.backing import backing
from gateway.attribution.prose.cover import Sought
from gateway.attribution.prose.editions import credited_with, subject_of
from gateway.attribution.prose.passages import Passages
from gateway.attribution.prose.quotations import places, quotations, wording
from gateway.attribution.prose.speakers import is_credited, without_credit
from gateway.attribution.prose.terms import terms
from gateway.attribution.statement import Statement
from gateway.domain.claim import Evidence, Fault, Verdict
from gateway.domain.content import Content
from gateway.domain.locator import OnPage, Span
from gateway.domain.source import Source
from gateway.rendering import shorten, source_title

# A list item of no more terms than this says something only together with its lead-in.
_BARE_ITEM = 2
_QUOTE_LENGTH = 120


@dataclass(frozen=True, slots=True)
class Support:
    verdict: Verdict
    evidence: tuple[Evidence, ...] = ()
    faults: tuple[Fault, ...] = ()
    # The model whose judgement this is, if it is not the rules'.
    judged_by: str | None = None
    # Which documents were searched, where the claim is about one. A model that is shown excerpts cannot better that.
    note: str = ""


def prepare(content: Content) -> None:
    content.derive(Passages)
    content.derive(wording)


def support(statement: Statement, sources: Sequence[Source], question: str = "") -> Support:
    """The verdict on a claim without figures."""
    if not (subject := subject_of(statement.plain, sources)) or any(quotations(statement.plain)):
        return _support(statement, sources, question)
    bare = replace(statement, plain=subject[1])
    found = _support(bare, subject[0], question)
    if found.verdict is not Verdict.SUPPORTED:
        other = _support(bare, [each for each in sources if each not in subject[0]], question)
        if other.verdict is Verdict.SUPPORTED:
            title = source_title(other.evidence[0].source.origin)
            return Support(Verdict.PARTIAL, other.evidence, note=f"It is {title} that says so, not the one named.")
    return found


def _support(statement: Statement, sources: Sequence[Source], question: str) -> Support:
    quoted = _quoted(statement, sources, question)
    if quoted.faults:
        return quoted if quoted.evidence else replace(untraced(statement, sources, (), question), faults=quoted.faults)
    text = unframed(statement.plain)
    if statement.kind == "cell":
        text = f"{statement.row[0]}: {text}" if statement.row else text
    elif statement.in_list and statement.lead_ins and len(terms(text)) <= _BARE_ITEM:
        text = f"{unframed(statement.lead_ins[-1])} {text}"
    if quoted.evidence and (subject := subject_of(text, sources)):
        sources, text = subject[0] or sources, subject[1]
    found = _passages(text, statement, sources, question, quoted.evidence)
    if found.verdict is not Verdict.SUPPORTED and len(parts := clauses(text)) > 1:
        apart = _together(*(_passages(part, statement, sources, question) for part in parts))
        found = apart if apart.verdict is Verdict.SUPPORTED or not found.evidence else found
    return _together(quoted, _credited(statement.plain, found.evidence, found))


def beyond_figures(
    statement: Statement, sources: Sequence[Source], evidence: Sequence[Evidence], question: str = ""
) -> Support:
    """The verdict on the rest of a claim whose figures stand on `evidence`, with any further evidence."""
    found = [_quoted(statement, sources, question)]
    if found[0].faults or statement.kind != "sentence":
        return found[0]
    text = unframed(statement.plain)
    known = " ".join((question, *(f"{each.row_label} {each.column_label}" for each in evidence)))
    retold = all(
        each.cell is None and each.role == "value" and isinstance(each.locator, Span | OnPage) for each in evidence
    )
    if evidence and retold and (rest := beside_figures(text, known, " ".join(each.quote for each in evidence))):
        found.append(_passages(rest, statement, [evidence[0].source], question, evidence))
    found += [_passages(clause, statement, sources, question) for clause in further_clauses(text, known)]
    if gives_cause(text):
        sentences = [each for each in evidence if each.cell is None]
        given = _passages(text, statement, sources, question, sentences, only_cause=True)
        found.append(given if given.verdict is Verdict.SUPPORTED else Support(Verdict.PARTIAL))
    whole = _credited(statement.plain, evidence, _together(*found))
    verdict = Verdict.PARTIAL if whole.verdict is Verdict.UNSUPPORTED else whole.verdict
    return Support(verdict, tuple(each for each in whole.evidence if each not in evidence))


def untraced(
    statement: Statement, sources: Sequence[Source], evidence: Sequence[Evidence], question: str = ""
) -> Support:
    """The sentences that bear on a claim whose figure or quotation was not found: where a reviewer would look."""
    texts = [source for source in sources if source.content.text]
    if not texts or statement.kind != "sentence":
        return Support(Verdict.UNSUPPORTED)
    nearest = _passages(unframed(statement.plain), statement, texts, question, evidence).evidence
    return Support(Verdict.UNSUPPORTED, tuple(each for each in nearest if each.cell is None))


def _together(*parts: Support) -> Support:
    pieces = list(dict.fromkeys(each for part in parts for each in part.evidence))
    evidence = tuple(each for each in pieces if not any(_lies_within(each, other) for other in pieces))
    if all(part.verdict is Verdict.SUPPORTED for part in parts):
        return Support(Verdict.SUPPORTED, evidence)
    return Support(Verdict.PARTIAL if evidence else Verdict.UNSUPPORTED, evidence)


def _lies_within(inner: Evidence, outer: Evidence) -> bool:
    one, other = inner.locator, outer.locator
    if inner is outer or inner.source is not outer.source:
        return False
    if isinstance(one, Span | OnPage) and isinstance(other, Span | OnPage):
        return other.start <= one.start and one.end <= other.end
    # A cell may hold a whole transcript, of which the words that are quoted say more.
    return one == other and inner.quote != outer.quote and outer.quote in inner.quote


def _quoted(statement: Statement, sources: Sequence[Source], question: str) -> Support:
    text = statement.plain
    evidence: list[Evidence] = []
    faults = []
    for quotation in quotations(text):
        start = text.find(quotation)
        meant = credited_with(statement, start, start + len(quotation), sources)
        # Words from another speaker, call or filing are shown only as a place to look.
        elsewhere: list[Evidence] = []
        for place in places(quotation, sorted(sources, key=lambda each: each not in (meant or ()))):
            if all(is_credited(text, each) is not False and (meant is None or each.source in meant) for each in place):
                evidence += place
                break
            elsewhere = elsewhere or [replace(each, role="candidate") for each in place]
        else:
            if elsewhere or quotation.casefold().strip(".,") not in question.casefold():
                faults.append(
                    Fault(f"“{quotation}”", None, tuple(elsewhere), why=_misfiled(quotation, elsewhere, meant))
                )
    if faults:
        return Support(Verdict.UNSUPPORTED, tuple(each for fault in faults for each in fault.evidence), tuple(faults))
    return _credited(text, evidence, Support(Verdict.SUPPORTED, tuple(evidence)))


def _misfiled(quotation: str, found: Sequence[Evidence], meant: Sequence[Source] | None) -> str:
    if not found or meant is None or found[0].source in meant:
        return ""
    named = " or ".join(source_title(each.origin) for each in meant)
    rest = f"a search of all of {named} did not find it" if meant else "the document named is not among the sources"
    return f"“{shorten(quotation, _QUOTE_LENGTH)}” is from {source_title(found[0].source.origin)}: {rest}."


def _credited(text: str, evidence: Sequence[Evidence], found: Support) -> Support:
    """At most `partial`, unless the one who is said to have spoken did."""
    is_borne_out = not evidence or any(is_credited(text, each) for each in evidence)
    return found if is_borne_out or found.verdict is not Verdict.SUPPORTED else replace(found, verdict=Verdict.PARTIAL)


def _passages(
    text: str,
    statement: Statement,
    sources: Sequence[Source],
    question: str,
    given: Sequence[Evidence] = (),
    only_cause: bool = False,
) -> Support:
    context = set(terms(" ".join((question, *statement.headings, *statement.lead_ins, *statement.header))))
    found = backing(Sought(text, context, statement.pointed, given, only_cause), sources)
    if (bare := without_credit(text, [*given, *found[1]])) != text:
        quoted = list(dict.fromkeys(each.source for each in given))
        found = backing(Sought(bare, context, statement.pointed, given, only_cause), quoted or sources)
    return Support(*found)
