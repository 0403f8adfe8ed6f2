"""Which documents a claim speaks of: "the 2018 10-K", "last year's filing", a file's name or a company."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from gateway.attribution.figures.holdings import Holdings
from gateway.attribution.prose.passages import Passages
from gateway.attribution.prose.quotations import masked
from gateway.attribution.prose.terms import phrases, term_set, terms
from gateway.attribution.statement import Statement
from gateway.domain.content import Content
from gateway.domain.source import Source
from gateway.facts.revisions import letters
from gateway.language.periods import UNDATED, Period, find_periods
from gateway.language.spelling import ENGLISH, listed
from gateway.language.wording import label
from gateway.rendering import source_title

DOCUMENT = rf"(?:{phrases('documents')})s?\b"
YEAR = r"(?:Q[1-4] )?(?:fiscal (?:year )?|FY ?)?(?:19|20)\d\d(?: Q[1-4])?\b|FY ?\d\d\b"
_REFERENCE = re.compile(
    rf"\b(?:(?P<year>{YEAR})(?:['’]s)?|(?P<earlier>{phrases('earlier')})|(?P<later>{phrases('later')}))"
    rf" (?:(?-i:[A-Z\d][\w&.-]*) ){{0,3}}?{DOCUMENT}|\b{DOCUMENT} (?:for |of |from |\()(?P<after>{YEAR})",
    re.IGNORECASE,
)
_YEAR = re.compile(rf"\b(?:{YEAR})", re.IGNORECASE)
_ONLY_YEAR = re.compile(rf"\W*(?:in )?(?:{YEAR})(?: {DOCUMENT}| wording| text)?\W*", re.IGNORECASE)
_SAYS = re.compile(rf"\b(?:{phrases('saying')})\b", re.IGNORECASE)
_REVISES = re.compile(rf"\b(?:{phrases('revising')})\b", re.IGNORECASE)
_JOINED = re.compile(r"[”\"'’,. ]*(?:\(|(?:in|from|per) )(?:(?:the|its|\S+['’]s) )?")
_FORM = re.compile(r"\b(?:10-[KQ]|8-K|20-F)\b")
_LEGAL_FORMS = term_set(listed(ENGLISH["label_class"]["legal_form"]))
_COVER = 3000
_LONG_NAME = 12


class Reference(NamedTuple):
    start: int
    end: int
    # Empty where the document that it names is not among the sources.
    sources: tuple[Source, ...]


class Editions:
    """The sources that have running text, each with whose it is and of when."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.all = [source for source in sources if source.content.text]
        self._holdings = Holdings()
        for source in self.all:
            self._holdings.add(source)
        self._of = dict(zip(self.all, self._holdings.all, strict=True))

    def of_company(self, *texts: str) -> list[Source]:
        """Those of the companies named in the first of these texts to name any; otherwise all."""
        for text in map(masked, texts):
            words = set(terms(text))
            named = [each.source for each in self._holdings.known_by(label(text).terms)]
            named += (each for each in self.all if (owner := owner_of(each)) and owner <= words)
            if named:
                return [each for each in self.all if each in named]
        return self.all

    def references(self, text: str, among: Sequence[Source]) -> list[Reference]:
        text = masked(text)
        found = [
            Reference(*named.span(), (source,))
            for source in self.all
            if "." in (title := source_title(source.origin))
            for named in re.finditer(rf"(?<![\w.-]){re.escape(title)}\b", text, re.IGNORECASE)
        ]
        for named in _REFERENCE.finditer(text):
            form = _FORM.search(named[0])
            alike = [each for each in among if form and self.form(each) == form[0]] or among
            if year := named["year"] or named["after"]:
                found.append(Reference(*named.span(), self._of_year(year, alike)))
            elif len(ordered := self.in_order(alike)) > 1:
                found.append(Reference(*named.span(), (ordered[-2] if named["earlier"] else ordered[-1],)))
        return sorted(found, key=lambda each: each.start)

    def years(self, text: str, among: Sequence[Source]) -> list[Reference]:
        """The years in a text of which there is a document."""
        found = (Reference(*each.span(), self._of_year(each[0], among)) for each in _YEAR.finditer(masked(text)))
        return [each for each in found if each.sources and all(map(self._when, each.sources))]

    def in_order(self, sources: Sequence[Source]) -> list[Source]:
        """Those that are dated, the earliest first. None if they are not all of one company."""
        dated = sorted(filter(self._when, sources), key=self._when)
        return dated if all(self.are_akin(dated[0], each) for each in dated) else []

    def neighbour(self, source: Source, step: int) -> Source | None:
        """The same company's document before (-1) or after (1) this one, of the same form if there is one."""
        own = self._when(source)
        others = self.in_order([each for each in self.all if self.are_akin(source, each)])[::step]
        beyond = [each for each in others if own and (self._when(each) > own if step > 0 else self._when(each) < own)]
        return min(beyond, key=lambda each: self.form(each) != self.form(source), default=None)

    def are_akin(self, one: Source, other: Source) -> bool:
        """Unless their covers or their names show them to be of different companies."""
        if owner_of(one) and owner_of(other):
            return _is_on_cover(one, other) or _is_on_cover(other, one)
        first, second = self._of[one].owners, self._of[other].owners
        return first <= second or second <= first

    def form(self, source: Source) -> str:
        return found[0] if (found := _FORM.search(source.content.text, 0, _COVER)) else ""

    def _when(self, source: Source) -> tuple[int, ...]:
        period = self._of[source].period
        return period.end if period.named_year else ()

    def _of_year(self, written: str, among: Sequence[Source]) -> tuple[Source, ...]:
        """By its cover or its file's name, or else by when its year ends. Failing that, any that is undated."""
        asked = next((period for _, _, period in find_periods(written)), UNDATED)
        named = [each for each in among if any(_is_of(asked, held) for held in self._periods(each))]
        ending = [each for each in among if not asked.quarter and self._when(each)[:1] == (asked.named_year,)]
        return tuple(named or ending or (each for each in among if not self._when(each)))

    def _periods(self, source: Source) -> tuple[Period, Period]:
        return self._of[source].period, label(PurePath(source_title(source.origin)).stem).period


def _is_of(asked: Period, held: Period) -> bool:
    return asked.named_year == held.named_year > 0 and (not asked.quarter or held.quarter in (0, asked.quarter))


def owner_of(source: Source) -> frozenset[str]:
    """The terms of the name on its cover."""
    return source.content.derive(Passages).owner - _LEGAL_FORMS


def _is_on_cover(one: Source, other: Source) -> bool:
    """Some covers break their words anywhere, so a long name is looked for among their letters too."""
    owner, cover = owner_of(one), letters(other.content.text[:_COVER])
    is_spelled = len("".join(owner)) >= _LONG_NAME and all(term.lower() in cover for term in owner)
    return is_spelled or owner <= other.content.derive(_cover_terms)


def _cover_terms(content: Content) -> frozenset[str]:
    return frozenset(terms(content.text[:_COVER])) | content.derive(Passages).owner


def context(statement: Statement) -> Iterator[str]:
    """What stands over a statement, the nearest first."""
    if statement.kind == "cell":
        yield from statement.header[len(statement.row) :][:1]
        yield from statement.row
    yield from reversed((*statement.headings, *statement.lead_ins))


def credited_with(statement: Statement, start: int, end: int, sources: Sequence[Source]) -> Sequence[Source] | None:
    """The documents to which a claim gives the quotation that stands there. None if it does not say."""
    editions, text = Editions(sources), statement.plain
    frame, around = masked(text), list(context(statement))
    says = bool(_SAYS.search(frame))
    among = editions.of_company(text) if says or _REFERENCE.search(frame) else editions.all
    named = editions.references(text, among) or (editions.years(text, among) if says else [])
    if joined := [each for each in named if each.start > end and _JOINED.fullmatch(text, end, each.start)]:
        return joined[0].sources
    if _REVISES.search(frame):
        return None
    if named:
        return ([each for each in named if each.end <= start] or named[:1])[-1].sources
    for above in around:
        named = editions.years(above, among) if _ONLY_YEAR.fullmatch(above) else editions.references(above, among)
        if len(named) == 1 and not _REVISES.search(above):
            return named[0].sources
    # What another company's filing says is not this one's word. A news story may well quote it.
    others = [each for each in editions.all if each not in among and (owner_of(each) or editions.form(each))]
    return [each for each in sources if each not in others] if others else None


def subject_of(text: str, sources: Sequence[Source]) -> tuple[Sequence[Source], str] | None:
    """For "The 2018 filing warns of X": that filing, and the claim without the words that name it."""
    if not _REFERENCE.search(text) or not _SAYS.search(text) or _REVISES.search(text):
        return None
    editions = Editions(sources)
    named = editions.references(text, editions.of_company(text))
    if len(named) != 1:
        return None
    return named[0].sources, text[: named[0].start] + _SAYS.sub("", text[named[0].end :], count=1)
