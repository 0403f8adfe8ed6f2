"""What a run of words names, as data: a label of a source, or a part of a sentence."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast

from gateway.language.notation import without_notation
from gateway.language.periods import UNDATED, Period, length_in, without_length
from gateway.language.spelling import stem
from gateway.language.tokens import MARKS, Token, tokens
from gateway.language.vocabulary import BASIS, ENTITY, MEASURE, NO_TERMS, Terms, Vocabulary, vocabulary

# Footnote marks on a label: "Revenue (1)", "Adjusted EPS1,4", "dividends1"; and the letter of "d. Rent".
_FOOTNOTES = re.compile(
    r"\((?:\d|[a-z]| *)\)|(?<=[a-z]{5})\d(?:,\d)*(?=\s|$)|(?<=\))\d(?:,\d)*$|(?<=[a-z]{6}s) \d$|^[a-z]\. "
)
_LONGEST_LABEL = 300
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Wording:
    # Without words that only hold the sentence together.
    terms: Terms = NO_TERMS
    # Those that are capitalised and not in the vocabulary, and known entities.
    names: Terms = NO_TERMS
    # Those that say which figure is meant: of a sentence, all but everyday words; of a label, all that must be said.
    keywords: Terms = NO_TERMS
    # Keywords that narrow another: "cloud" in "cloud revenue" with "revenue", and in "revenue from cloud" with "".
    narrowing: frozenset[tuple[str, str]] = frozenset()
    # Names that own the rest: "Nike" in "Nike's revenue" and in "Nike reported".
    owners: Terms = NO_TERMS
    # Names that may be capitalised only because a sentence starts with them.
    openers: Terms = NO_TERMS
    # Names of parts of a company: "Software" in "our Software segment".
    segments: Terms = NO_TERMS
    # -1 where the words say a loss or an outflow, and not "income (loss)".
    sign: int = 0
    # The words that each measure or entity is written in.
    stems: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Each term as it was written.
    spelled: Mapping[str, str] = field(default_factory=dict)
    period: Period = UNDATED
    # For a label: as written.
    text: str = ""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def derive(self, build: Callable[["Wording"], T]) -> T:
        """`build(self)`, worked out once."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    def without(self, terms: Terms) -> "Wording":
        if self.terms.isdisjoint(terms):
            return self
        return replace(
            self,
            terms=self.terms - terms,
            names=self.names - terms,
            keywords=self.keywords - terms,
            owners=self.owners - terms,
        )

    @cached_property
    def measures(self) -> Terms:
        return frozenset(term for term in self.keywords if term[0] == MEASURE)

    @cached_property
    def bases(self) -> Terms:
        return frozenset(term for term in self.terms if term[0] == BASIS)

    @cached_property
    def is_abbreviated(self) -> bool:
        """Whether it is a column's name, which may cut words short."""
        return "_" in self.text or "." in self.text or len(self.text) < 5

    @cached_property
    def is_outflow(self) -> bool:
        """Whether a statement may print it as a negative number, which people say without the sign."""
        outflow, positive = vocabulary()["outflow"], vocabulary()["positive"]
        return bool(self.measures & outflow) or (bool(self.written & outflow) and self.written.isdisjoint(positive))

    @cached_property
    def written(self) -> Terms:
        """Its terms, and the words that they are written in."""
        return self.terms.union(*self.stems.values())

    @cached_property
    def acronym(self) -> str:
        """Of a label of several capitalised words."""
        letters = "".join(word[0] for word in self.text.split() if word[0].isupper())
        return stem(letters) if 2 < len(letters) < 7 else ""

    def has(self, word_class: str) -> bool:
        return not self.terms.isdisjoint(vocabulary().classes[word_class])


NOTHING = Wording()


def wording(run: Sequence[Token]) -> Wording:
    """The words of a sentence, or of a part of one."""
    known = vocabulary()
    function = known["function"]
    said = [
        (at, each) for at, each in enumerate(run) if each.term and each.term not in function and each.term not in MARKS
    ]
    if not said:
        return NOTHING
    names, keywords, narrowing, owners = set[str](), set[str](), set[tuple[str, str]](), set[str]()
    for at, (term, _, _, text, *_) in said:
        following = run[at + 1].term if at + 1 < len(run) else ""
        # "Segment profit" is not the company's, but in "the Cloud segment" the word adds nothing.
        is_part = term in known["segment"] and following[:1] == MEASURE and not (at and run[at - 1].term in names)
        if term in known.everyday and not is_part:
            continue
        keywords.add(term)
        if term[0] == ENTITY or (text[:1].isupper() and term[0] not in (MEASURE, BASIS)):
            names.add(term)
        if term in names and (
            following == "s"
            or following in known["legal_form"]
            or (at == 0 and (following in known["reporting"] or [each.term for each in run[1:3]] == ["is", "a"]))
        ):
            owners.add(term)
        elif following == "s":
            narrowing.add((term, ""))
        elif following and following not in function and following not in MARKS:
            narrowing.add((term, following))
        if (
            next((each.term for each in reversed(run[max(0, at - 2) : at]) if each.term != "the"), "")
            in known["narrowing"]
        ):
            narrowing.add((term, ""))
    # Every word of a name owns what its last word does.
    owners |= {word for word, following in narrowing if following in owners and word in names}
    stems = {each.term: each.stems for _, each in said if each.stems}
    written = {word for _, each in said for word in (each.term, *each.stems)}
    is_either = bool(written & known["positive"]) or any("(" in each.text for each in run)
    return _narrowed(
        Wording(
            frozenset(each.term for _, each in said),
            frozenset(names),
            frozenset(keywords),
            frozenset(narrowing),
            frozenset(owners),
            frozenset(each.term for each in run[:1] if each.start == 0 and len(run) > 1 and not each.text.isupper())
            & names - owners,
            frozenset(word for word, following in narrowing if word in names and following in known["segment"]),
            -1 if written & known["negative"] and not is_either else 0,
            stems,
            {each.term: each.text for _, each in said},
        )
    )


def units_of(label: Wording) -> frozenset[str]:
    """The unit of a label's values, where its words settle it."""
    known = vocabulary()
    if label.has("change_label"):
        return frozenset(["change", "percent"][: 1 + ("percent" in label.terms)])
    if "percent" in label.terms:
        return frozenset(["percent"])
    if label.has("number") or (len(label.terms) == 1 and label.has("counted")):
        return frozenset(["count"])
    if label.has("price"):
        return frozenset(["price"])
    units = {known.measures[term].unit for term in label.measures}
    is_relative = any(label.has(each) for each in ("change", "share", "ratio", "year_on_year", "per_share"))
    return frozenset(filter(None, units)) if len(units) == 1 and not is_relative else frozenset()


def of_terms(*terms: str) -> Wording:
    return Wording(frozenset(terms), keywords=frozenset(terms))


def bare(text: str) -> str:
    """A label without its scale, currency and footnote marks."""
    return _FOOTNOTES.sub(" ", without_notation(text[:_LONGEST_LABEL]))


def label(text: str, day_first: bool | None = None) -> Wording:
    """A heading of a row or column, a title, or a parameter. Its scale and currency are no part of its name."""
    return _label(text[:_LONGEST_LABEL], day_first, vocabulary())


@lru_cache(maxsize=1 << 13)
def _label(text: str, day_first: bool | None, known: Vocabulary) -> Wording:
    name = bare(text)
    run = tokens(name, amounts=False, day_first=day_first)
    period = merged(each.period for each in run if each.period)
    if months := length_in(name):
        period = period if period.months else period._replace(months=months)
        run = tokens(without_length(name), amounts=False, day_first=day_first)
    said = wording(run)
    if basis := len(said.terms) == 1 and known.sole_bases.get(min(said.terms)):
        said = replace(said, terms=said.terms | {basis})
    if said.has("full_year") and not period.quarter:
        period = period._replace(months=period.months or 12)
    needed, depth = set[str](), 0
    for token in run:
        if token.term in known["refining"] and needed:
            break
        depth += (token.term == "(") - (token.term == ")")
        if token.term in said.terms and (depth <= 0 or token.term[0] == BASIS):
            needed.add(token.term)
    # A column headed "Group" is what is meant where nothing else is said.
    needed -= said.terms if basis == "#consolidated" else set()
    needed -= known["minor"] | known["full_year"] | known["year_on_year"]
    # The consensus is the average estimate.
    needed -= known["average"] if "#estimate" in said.terms else set()
    keywords = frozenset(needed) | (said.terms - {each.term for each in run} - known.usual)
    return replace(said, keywords=keywords, period=period, text=" ".join(text.split()))


def joined(parts: Iterable[Wording]) -> Wording:
    """Several labels, or parts of a sentence, taken as one."""
    filled = [part for part in parts if part.terms or part.period != UNDATED]
    if len(filled) < 2:
        return filled[0] if filled else NOTHING
    whole = filled[0]
    for part in filled[1:]:
        whole = Wording(
            whole.terms | part.terms,
            whole.names | part.names,
            whole.keywords | part.keywords,
            whole.narrowing | part.narrowing,
            whole.owners | part.owners,
            whole.openers | part.openers,
            whole.segments | part.segments,
            min(whole.sign, part.sign),
            {**whole.stems, **part.stems},
            {**whole.spelled, **part.spelled},
            merged([whole.period, part.period]),
            f"{whole.text} {part.text}".strip(),
        )
    return _narrowed(whole)


def merged(periods: Iterable[Period]) -> Period:
    """The one period that the parts of a label add up to, as "Q4" and "2022" do. None if they are several."""
    whole = UNDATED
    for period in periods:
        if any(one and other and one != other for one, other in zip(whole[:6], period[:6], strict=True)):
            return UNDATED
        whole = whole.filled(period)
    # In "December 31, | 2019" the year is the date's.
    return (
        whole._replace(year=0, date_year=whole.year) if whole.month and not (whole.date_year or whole.fiscal) else whole
    )


def _narrowed(words: Wording) -> Wording:
    """With a measure and a word that makes another measure of it, such as "EPS" and "diluted", as that one."""
    narrower = vocabulary().narrower
    for term in words.terms & narrower.keys():
        if len(found := narrower[term].keys() & words.terms) == 1:
            both, new = {term, *found}, narrower[term][found.pop()]
            keywords = words.keywords - both | {new} if words.keywords & both else words.keywords
            words = replace(words, terms=words.terms - both | {new}, keywords=keywords)
    return words
