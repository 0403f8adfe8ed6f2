"""Whether the sources say what a claim says in words.

Passages support a claim if they hold most of its words, the source has every name and date in it, and nothing has
been changed on the way. This compares words: it takes a free paraphrase for `partial`, and draws no inference.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from gateway.attribution.assertion import asserts, beside_figures, causes, further_clauses, unframed
from gateway.attribution.changes import SHORT, Kind, Word, is_changed, read
from gateway.attribution.cover import Cover, cover
from gateway.attribution.passages import Passage, Passages, cell_evidence, span_evidence, worded_cells
from gateway.attribution.quotations import labels, quotations, trace, wording
from gateway.attribution.statement import Statement
from gateway.attribution.terms import terms
from gateway.domain.claim import Evidence, Fault, Verdict
from gateway.domain.content import Content
from gateway.domain.locator import OnPage, Span
from gateway.domain.source import Source

__all__ = ["Support", "asserts", "beyond_figures", "prepare", "support", "untraced"]

# The share of a claim's weight that passages must hold to support it, and to bear on it.
_SUPPORTS, _BEARS = 0.68, 0.15
# A source of so many passages has some of any claim's words, so it takes more to bear on one.
_LONG, _LONG_BEARS = 1000, 0.55
# The share of a short claim's ordinary words that they must hold too, or the right names would carry any statement.
_SAYS = 0.2
# So many words in a row that are nowhere in the source are no paraphrase.
_FOREIGN = 3
# A list item of no more terms than this says something only together with its lead-in.
_BARE_ITEM = 2
# Words that say so much that the passage must have them.
_ABSOLUTES = frozenset(terms("highest lowest largest smallest biggest best worst only always entirely solely"))
# Words that only tie a row's name to its cells.
_ROW_WORDS = frozenset(terms("company business stock holding list classified belongs operates based located falls"))


@dataclass(frozen=True, slots=True)
class Support:
    verdict: Verdict
    evidence: tuple[Evidence, ...] = ()
    faults: tuple[Fault, ...] = ()


def prepare(content: Content) -> None:
    content.derive(Passages)
    content.derive(wording)


def support(statement: Statement, sources: Sequence[Source], question: str = "") -> Support:
    """The verdict on a claim without figures."""
    quoted = _quoted(statement.plain, sources, question)
    if quoted.faults:
        return replace(untraced(statement, sources, (), question), faults=quoted.faults)
    text = unframed(statement.plain)
    if statement.kind == "cell":
        text = f"{statement.row[0]}: {text}" if statement.row else text
    elif statement.in_list and statement.lead_ins and len(terms(text)) <= _BARE_ITEM:
        text = f"{unframed(statement.lead_ins[-1])} {text}"
    found = _together(quoted, _passages(text, statement, sources, question, quoted.evidence))
    if found.verdict is Verdict.SUPPORTED and not all(_links(found.evidence, *pair) for pair in causes(text)):
        return Support(Verdict.PARTIAL, found.evidence)
    return found


def beyond_figures(
    statement: Statement, sources: Sequence[Source], evidence: Sequence[Evidence], question: str = ""
) -> Support:
    """The verdict on the rest of a claim whose figures stand on `evidence`, with any further evidence."""
    found = [_quoted(statement.plain, sources, question)]
    if found[0].faults or statement.kind != "sentence":
        return found[0]
    text = unframed(statement.plain)
    known = " ".join((question, *(f"{each.row_label} {each.column_label}" for each in evidence)))
    retold = all(each.cell is None and each.role == "value" and isinstance(each.locator, Span) for each in evidence)
    if evidence and retold and (rest := beside_figures(text, known, " ".join(each.quote for each in evidence))):
        found.append(_passages(rest, statement, [evidence[0].source], question, evidence))
    found += [_passages(clause, statement, sources, question, ()) for clause in further_clauses(text, known)]
    for cause, effect in causes(text):
        given = _passages(cause, statement, sources, question, (), about=effect)
        found.append(given if _links(given.evidence, cause, effect) else Support(Verdict.PARTIAL))
    whole = _together(*found)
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
    return one == other and inner.quote in outer.quote


def _links(evidence: Sequence[Evidence], cause: str, effect: str) -> bool:
    """Whether the passage that has most of `cause` speaks of `effect` too, or refers back to it."""
    wanted = set(terms(cause))
    quote = max((each.quote for each in evidence), key=lambda quote: len(wanted.intersection(terms(quote))), default="")
    return quote.startswith(("This", "That", "These", "It ")) or not set(terms(effect)).isdisjoint(terms(quote))


def _quoted(text: str, sources: Sequence[Source], question: str) -> Support:
    evidence: list[Evidence] = []
    faults = []
    for quotation in quotations(text):
        if (places := trace(quotation, sources)) is not None:
            evidence += places
        elif quotation.casefold().strip(".,") not in question.casefold():
            faults.append(Fault(f"“{quotation}”"))
    return Support(Verdict.UNSUPPORTED, (), tuple(faults)) if faults else Support(Verdict.SUPPORTED, tuple(evidence))


def _passages(
    text: str,
    statement: Statement,
    sources: Sequence[Source],
    question: str,
    given: Sequence[Evidence],
    about: str = "",
) -> Support:
    """What the best source's passages make of `text`, starting from the sentences that `given` lies in."""
    words = read(text)
    if not words or not sources:
        return Support(Verdict.UNSUPPORTED)
    context = set(terms(" ".join((question, about, *statement.headings, *statement.lead_ins, *statement.header))))
    pointed = {excerpt.source for excerpt in statement.pointed}
    covers = [cover(source, words, context, statement.pointed, _sentences_of(given, source)) for source in sources]
    covers = sorted(
        (each for each in covers if each.passages), key=lambda each: (-each.share(), each.source not in pointed)
    )
    for each in covers[:3]:
        if _supports(each, text, words):
            return Support(Verdict.SUPPORTED, tuple(_evidence(each)))
    if covers and _bears(covers[0]):
        return Support(Verdict.PARTIAL, tuple(_evidence(covers[0])))
    return Support(Verdict.UNSUPPORTED)


def _sentences_of(evidence: Sequence[Evidence], source: Source) -> list[int]:
    index = source.content.derive(Passages)
    return [
        at
        for each in evidence
        if each.source is source and isinstance(each.locator, Span | OnPage)
        for at in range(index.at(each.locator.start), index.at(each.locator.end - 1) + 1)
    ]


def _bears(found: Cover) -> bool:
    is_long = len(found.source.content.derive(Passages).all) > _LONG
    return len(found.found) > 1 and found.share() >= (_LONG_BEARS if is_long else _BEARS)


def _supports(found: Cover, text: str, words: list[Word]) -> bool:
    content, index = found.source.content, found.source.content.derive(Passages)
    named = set(terms(labels(found.source)))
    exact = {word.term for word in words if word.kind is not Kind.WORD}
    missing = found.weights.keys() - found.found
    if any(not index.count(term) for term in exact - named) or _ABSOLUTES & (missing - exact):
        return False
    if any(passage.table is not None for passage in found.passages):
        return _rows_support(found, words, named)
    runs = groupby(words, key=lambda word: not index.count(word.term))
    if any(foreign and len(list(run)) >= _FOREIGN for foreign, run in runs):
        return False
    subjects = found.subjects | (named & exact)
    ordinary = found.weights.keys() - exact if len(words) <= SHORT else set()
    if found.share(subjects) < _SUPPORTS or len(ordinary & found.found) < _SAYS * len(ordinary):
        return False
    return not is_changed(text, [content.text[passage.start : passage.end] for passage in found.passages])


def _rows_support(found: Cover, words: list[Word], named: set[str]) -> bool:
    """Rows must hold every word, and each in the same columns: one row's name does not go with another's cell."""
    columns = {(passage.table, *_columns(found, passage)) for passage in found.passages}
    missing = found.weights.keys() - found.found - named - _ROW_WORDS
    return len(columns) == 1 and not missing and not any(word.denied for word in words)


def _columns(found: Cover, row: Passage) -> list[int]:
    if row.table is None:
        return []
    cells = worded_cells(found.source.content.tables[row.table], row.start)
    return [column for column, cell in cells if not found.found.isdisjoint(terms(cell))]


def _evidence(found: Cover) -> Iterator[Evidence]:
    for passage in sorted(found.passages, key=lambda passage: passage.start):
        if passage.table is None:
            yield from span_evidence(found.source, passage.start, passage.end)
        else:
            yield from (cell_evidence(found.source, passage, column) for column in _columns(found, passage))
