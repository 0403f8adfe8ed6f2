"""Claims that a document lacks something: it "does not mention" it, "no longer" does, or a later one is "new" in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gateway.attribution.prose.editions import DOCUMENT, YEAR, Editions, context
from gateway.attribution.prose.quotations import masked, quotations, wording
from gateway.attribution.prose.terms import phrases
from gateway.attribution.statement import Statement
from gateway.domain.source import Source

Kind = Literal["silent", "gone", "new"]

_MENTION, _MENTIONED, _PASSAGE = (f"(?:{phrases(name)})" for name in ("mention", "mentioned", "passages"))
_BE = r"(?:is|are|was|were|has been|have been)(?: \w+ly| also| now| both| all)?"
_IN_DOCUMENT = rf"(?= (?:in|from) (?:\S+ ){{0,4}}{DOCUMENT})"
_EDITION = rf"(?:(?:{YEAR})(?: {DOCUMENT})?|[^:]{{1,100}}\.[a-z]{{2,4}})"
_BY_DOCUMENT = rf"(?:{DOCUMENT}|section)(?: also| now| \w+ly| has)? (?P<verb>{{}})"
# For each kind: the words that say so by themselves, and those that do only in talk of documents.
_MARKS: dict[Kind, tuple[str, str]] = {
    "gone": (
        rf"no longer (?:\w+ly )?(?:{_MENTION}|{_MENTIONED}|appears?)|(?:does|do) not {_MENTION}(?=.* any ?more\b)",
        rf"no longer (?:includes?|contains?|included|has|in)|{_BE} (?:{phrases('removed')})|disappear(?:s|ed)"
        rf"|{_BY_DOCUMENT.format(phrases('removes'))}|(?:{phrases('removes')})(?= (?:\S+ ){{0,4}}{_PASSAGE})",
    ),
    "silent": (
        rf"(?:(?:does|do|did)(?: not|n['’]t)|never)(?: \w+ly| even)? (?:{_MENTION}|{_MENTIONED})"
        rf"|(?:there (?:is|was) |(?:make|made|ha[sd]|have|contain|include)s? )?"
        r"no (?:mention|reference|discussion) (?:of|to)"
        rf"|(?:is|are) silent (?:on|about)|says? nothing (?:on|about|of)"
        rf"|(?:neither|none of the) (?:\S+ ){{1,2}}?(?P<verb>{_MENTION})"
        rf"|(?:does|do|did)(?: not|n['’]t) appear(?= in (?:{YEAR}))"
        rf"|(?:is|are|was|were)(?: not|n['’]t| never| nowhere)(?: \w+ly)? {_MENTIONED}"
        rf"|(?:(?:does|do|did)(?: not|n['’]t) appear|(?:is|are|was|were) (?:absent|missing|not(?: present| included)?))"
        rf"(?: anywhere)?{_IN_DOCUMENT}",
        rf"(?:ha[sd]|have|(?:contain|list)(?:s|ed)?|include[sd]?) no(?= {_PASSAGE}s? (?:on|about|for|of) )"
        rf"|(?:is|are|was|were)(?: not|n['’]t) (?:an?|among the)(?= {_PASSAGE}s? in (?:the )?(?:{YEAR}))"
        rf"|(?:does|do|did)(?: not|n['’]t) (?:have|contain|include) an?(?= {_PASSAGE} (?:on|about|for|of) )",
    ),
    "new": (
        rf"(?:{_BE} )?new(?= (?:in|to|for|since) (?:the )?(?:{YEAR}))|first (?:appear(?:s|ed)|{_MENTIONED})"
        rf"|newly (?:added|{_MENTIONED})|is the first to {_MENTION}",
        rf"{_BE} (?:an? )?(?:new|added|introduced)|new(?= (?:\S+ ){{0,2}}{_PASSAGE}| this year)|for the first time"
        rf"|now {_MENTION}|{_BY_DOCUMENT.format(phrases('adds'))}|(?:{phrases('adds')})(?= (?:\S+ ){{0,4}}{_PASSAGE})",
    ),
}
_PATTERNS = {kind: [re.compile(rf"\b(?:{each})\b", re.IGNORECASE) for each in pair] for kind, pair in _MARKS.items()}
# A label, a heading or a cell that says so of what stands after, under or beside it.
_LABEL_WORDS: dict[Kind, str] = {"new": "new|added|additions", "gone": f"{phrases('removed')}|removals"}
_LABELS = {
    kind: re.compile(
        rf"\W*(?:what(?:['’]s| is| was) |key |{_PASSAGE}s? )?(?:{words})\b"
        rf"(?: {_PASSAGE}s?| (?:in|to|for|from|since) (?:the )?{_EDITION}){{0,2}}\s*(?:[:–—?]|$)",
        re.IGNORECASE,
    )
    for kind, words in _LABEL_WORDS.items()
}
_TALK = re.compile(rf"\b(?:{DOCUMENT}|{_PASSAGE}s?\b)", re.IGNORECASE)
_OF_SOURCES = re.compile(r"\b(?:sources?|documents|filings|reports|files|neither|none)\b", re.IGNORECASE)
_CLAUSE = re.compile(r"; |,? (?:but|while|whereas|although|though|so|unlike) |, (?:which|and it) | ?— ?")
# What was left out of an excerpt, or a detail that is lacking, is no word to search for.
_NOT_SEARCHED = re.compile(rf"\b(?:{phrases('unsearchable')})\b", re.IGNORECASE)
_NOT_WHOLLY = re.compile(rf"\b(?:{phrases('kept')})\b", re.IGNORECASE)
_DENIED = re.compile(r"(?:\b(?:not|no|nothing|none|neither|whether|if)\b|n['’]t)(?: \S+){0,3} ?$", re.IGNORECASE)
_SINCE = re.compile(r"\b(?:since|than|versus|vs\.?|compared (?:with|to)|relative to) (?:\S+ )?$", re.IGNORECASE)
_PASSIVE = re.compile(r"\W*(?:anywhere |at all )?(?:(?:in|from|under|to|since)\b|$)")
_IN_YEAR = re.compile(rf"(?: {_PASSAGE}s?)? in (?:{YEAR})", re.IGNORECASE)
_IN_SECTION = re.compile(r" (?:in|under|from|among) (?:the |its |Item |Note |MD&A).*")
_RISK = re.compile(r"\brisks?\b", re.IGNORECASE)
_WHOLE = re.compile(rf"\b{DOCUMENT}", re.IGNORECASE)
_LONGEST_LABEL = 3
_DATING = re.compile(rf"\b(?:in|to|for|from|since|by) (?:{YEAR})|\bthis year\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Absence:
    kind: Kind
    # The claim's words for what is lacking.
    topic: str
    # Empty where the document that should lack it is not among the sources.
    lacking: tuple[Source, ...]
    # The document that is said to have it, if any.
    having: Source | None = None
    # Whether each of `lacking` is said to lack it, and not just one that the claim leaves open.
    of_each: bool = True
    # Whether the claim says nothing else.
    is_all: bool = True
    # The texts that may name the section that is meant: the claim's own words first, then those that stand over it.
    scopes: tuple[str, ...] = ()


def absence(statement: Statement, sources: Sequence[Source], question: str) -> Absence | None:
    text, around = statement.plain, [*context(statement), question]
    if statement.kind == "heading" or text.rstrip().endswith((":", "?")):
        return None
    if not any(source.content.text for source in sources) or not (marked := _marked(statement, around)):
        return None
    kind, start, end = marked
    editions = Editions(sources)
    # A source's own sentence, such as "We no longer disclose orders", is checked as any other.
    if text.count(" ") > _LONGEST_LABEL and end and any(each.content.derive(wording).find(text) for each in sources):
        return None
    edges = [found.span() for found in _CLAUSE.finditer(masked(text))] if end else []
    first = max((after for _, after in edges if after <= start), default=0)
    last = min((before for before, _ in edges if before >= end), default=len(text))
    clause, among = text[first:last], editions.of_company(text, *around)
    if kind == "silent" and _NOT_SEARCHED.search(masked(clause)):
        return None
    # In "X was not mentioned in 2018" the year is a document's, unlike that in "does not mention X in 2018".
    is_dated = bool(_IN_YEAR.match(text, end, last))
    topic = _topic(f"{text[first:start]} {text[end:last]}", editions, dated=kind != "silent" or is_dated)
    if is_borrowed := not re.search(r"\w{3}", re.sub(r"(?i)\b(?:the|its?|this|them|they|that|all)\b", "", topic)):
        topic = _topic(" ".join((*statement.row[:1], text[:first], text[last:])), editions, dated=True)
    is_all = is_borrowed or not edges
    scope = _scope(text[first:start], text[end:last]) if end else ""
    scope += " risk factors" * bool(end and re.search(r"(?i)risk factor", clause))
    if kind != "silent":
        earlier, later = _pair(kind, editions, among, [text, *around], statement)
        lacking, having = (earlier, later) if kind == "new" else (later, earlier)
        if not (lacking or _TALK.search(" ".join((text, *around)))):
            return None
        scopes = [scope, *("risk factors" if _RISK.search(each) else each for each in around)]
        if end and _RISK.search(clause):
            scopes[0] += " risk factors"
        elif kind == "gone" and _WHOLE.search(clause):
            del scopes[1:]
        return Absence(kind, topic, (lacking,) if lacking else (), having, True, is_all, tuple(scopes))
    named = editions.references(clause, among) or (editions.years(clause, among) if is_borrowed or is_dated else [])
    if not (
        named or _TALK.search(clause) or _OF_SOURCES.search(clause) or "mention" in clause or among != editions.all
    ):
        return None
    lacking_all = tuple(dict.fromkeys(source for each in named for source in each.sources)) if named else tuple(among)
    of_each = all(len(each.sources) == 1 for each in named) if named else bool(_OF_SOURCES.search(clause))
    other = _pair("new", editions, among, [text], statement)[1] if is_borrowed else None
    return Absence(kind, topic, lacking_all, None if other in lacking_all else other, of_each, is_all, (scope,))


def _marked(statement: Statement, around: Sequence[str]) -> tuple[Kind, int, int] | None:
    """The kind, and where the claim says so. That is nowhere, (0, 0), if what stands over it does."""
    text = masked(statement.plain)
    if found := _marked_in(text, " ".join((text, *around[:-1])), around[-1]):
        return found
    if (statement.opens_block or statement.kind == "cell") and not (_NOT_WHOLLY.search(text) and _TALK.search(text)):
        # A heading over a table speaks of its first column. Each other column has its own.
        for above in around[:1] if statement.row else around[:-1]:
            if _NOT_WHOLLY.search(above):
                break
            if (found := _marked_in(masked(above), above, around[-1])) and found[0] != "silent":
                is_both = all(any(each.search(above) for each in _PATTERNS[kind]) for kind in _LABELS)
                return None if is_both else (found[0], 0, 0)
    return None


def _marked_in(text: str, near: str, question: str) -> tuple[Kind, int, int] | None:
    for kind, label in _LABELS.items():
        if (found := label.match(text)) and not _NOT_WHOLLY.search(text):
            return kind, *found.span()
    for kind, (plain, in_talk) in _PATTERNS.items():
        found = plain.search(text) or in_talk.search(text)
        if not found or (kind != "silent" and _DENIED.search(text, 0, found.start())):
            continue
        if kind == "new" and _NOT_WHOLLY.search(text):
            continue
        if found.re is plain or _TALK.search(near) or (found[0].endswith("new") and _TALK.search(question)):
            return kind, *found.span("verb" if found.groupdict().get("verb") else 0)
    return None


def _scope(before: str, after: str) -> str:
    """The words around a mark that say where something is lacking, as against what is."""
    if _PASSIVE.match(after):
        return after
    return f"{before} {found[0]}" if (found := _IN_SECTION.search(after)) else before


def _topic(text: str, editions: Editions, *, dated: bool) -> str:
    """Without the words that say which documents are meant."""
    if any(quotations(text)):
        return text
    for each in reversed(editions.references(text, editions.all)):
        text = f"{text[: each.start]} {text[each.end :]}"
    text = _OF_SOURCES.sub("", re.sub(rf"(?i)\b{DOCUMENT}", "", text))
    return " ".join((_DATING.sub("", text) if dated else text).split())


def _pair(
    kind: Kind, editions: Editions, among: Sequence[Source], texts: Sequence[str], statement: Statement
) -> tuple[Source | None, Source | None]:
    """The earlier and the later document: those that the nearest words name, or else the latest two."""
    for text in texts:
        named = editions.references(text, among) or editions.years(text, among)
        if any(not each.sources for each in named):
            return None, None
        meant = list(dict.fromkeys(source for each in named for source in each.sources))
        if len(ordered := editions.in_order(meant)) > 1 and len(named) > 1:
            return ordered[0], ordered[-1]
        if len(meant) == 1:
            before, after = editions.neighbour(meant[0], -1), editions.neighbour(meant[0], 1)
            if _SINCE.search(text, 0, named[0].start) or (kind == "gone" and after and not before):
                return meant[0], after
            if not ordered and len(among) == 2:
                before = next((each for each in among if each is not meant[0]), None)
            return before, meant[0]
    pointed = [each.source for each in statement.pointed if each.source in among]
    ordered = editions.in_order([each for each in among if not pointed or editions.are_akin(pointed[0], each)])
    return (editions.neighbour(ordered[-1], -1), ordered[-1]) if ordered else (None, None)
