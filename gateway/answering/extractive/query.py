"""What a question asks for, as far as its words tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gateway.answering.extractive.words import measures, of_class, proper_names, term_set, terms, without_periods
from gateway.domain.question import Turn
from gateway.language.periods import Period
from gateway.language.tokens import MARKS, tokens
from gateway.language.vocabulary import Terms, vocabulary
from gateway.language.wording import wording

_BROAD = re.compile(
    r"\b(summar|overview|describe|highlights|takeaways|key (points|figures)|tell me about|tabulate|compare"
    r"|how (did|does|is|are|has|have|was|were)\b|what (does|do|did) .+ (say|show)|what('s| is) (in|this))",
    re.IGNORECASE,
)
_FOLLOW_UP = re.compile(r"^\W*(and|now|also|what about|how about)\b|\b(that|those|it|same|them)\b", re.IGNORECASE)
_REASONS = re.compile(r"\b(why|explain|reasons?|dr[oi]ve[nrs]*|caused?)\b", re.IGNORECASE)
_LATEST = re.compile(r"\b(latest|most recent|last (quarter|year|month))\b", re.IGNORECASE)
_MOST = re.compile(r"\bthe (?:(most)(?! recent)|least)\b", re.IGNORECASE)
_COUNTED = re.compile(r"\bhow many (\w+(?:[ -]\w+)?)", re.IGNORECASE)
# Names of a document as a whole. "Summarise this report" is not about the auditor's report.
_DOCUMENT = re.compile(r"\b(?:(?:annual|quarterly|the|this|attached) (?:report|filing)s?|10-?[KQ])\b", re.IGNORECASE)
_LINK = re.compile(r"https?://\S+")
LONGEST_QUESTION = 2000
_TURNS_BACK = 5


@dataclass(frozen=True, slots=True)
class Query:
    words: Terms = frozenset()
    # Companies, people and places, as written.
    names: tuple[str, ...] = ()
    # What it lists, as written: "debt" and "insider activity" in "Summarise debt and insider activity".
    items: tuple[str, ...] = ()
    periods: tuple[Period, ...] = ()
    # It asks for the gist, so the gist will do where nothing fits better.
    broad: bool = False
    wants_reasons: bool = False
    wants_change: bool = False
    # What it asks the number of.
    counted: Terms = frozenset()
    wants_latest: bool = False
    # 1 for the highest, -1 for the lowest.
    extreme: int = 0

    @property
    def keywords(self) -> Terms:
        return self.words - _neutral()

    @property
    def topics(self) -> Terms:
        """What it asks about, apart from whom."""
        return self.keywords - term_set(self.names)


def read_query(question: str, history: Sequence[Turn] = ()) -> Query:
    """A follow-up such as "and in 2023?" takes what it leaves out from the questions before it."""
    query = Query()
    for text in [*(turn.text for turn in history if turn.role == "user"), question][-_TURNS_BACK:]:
        text = text[:LONGEST_QUESTION]
        before, query = query, _read(_LINK.sub(" ", text))
        if not _FOLLOW_UP.search(text) and (query.keywords or query.broad):
            continue
        if not query.names:
            query = replace(query, names=before.names, words=query.words | term_set(before.names))
        if not query.topics:
            query = replace(query, words=query.words | before.words - term_set(before.names))
            query = replace(query, broad=query.broad or before.broad, extreme=query.extreme or before.extreme)
        if not query.periods and measures(query.topics):
            query = replace(query, periods=before.periods)
    return query


def is_of_the_time(query: Query, period: Period) -> bool:
    """Whether what a source of this period says without a date may be of a year that is asked about."""
    years = {each.named_year for each in query.periods}
    return not (years and period.named_year) or not years.isdisjoint((0, period.named_year, period.end[0]))


def _neutral() -> Terms:
    return vocabulary().known - measures(vocabulary().known)


def _bare(text: str) -> str:
    plain = of_class("asking") | _neutral() | MARKS
    return " ".join({each.start: each.text for each in tokens(text, amounts=False) if each.term not in plain}.values())


def _read(text: str) -> Query:
    rest, periods = without_periods(_DOCUMENT.sub(" ", text))
    rest = _MOST.sub(lambda found: "highest" if found[1] else "lowest", rest)
    words = wording(tokens(rest, amounts=False)).terms
    extreme = 1 if words & of_class("highest", "best") else -1 if words & of_class("lowest", "worst") else 0
    # A sentence's first word has a capital whether or not it is a name.
    names = proper_names(re.sub(r"(^|[.?!]\s)\W*[A-Z][a-z]+\b(?!['’]s)", " ", rest)) + re.findall(r"\b\d+[A-Z]\b", rest)
    parts = [_bare(part) for part in re.split(r",| and ", rest)]
    return Query(
        items=tuple(part for part in parts if len(parts) > 1 and 0 < len(part.split()) <= 2),
        words=words - of_class("asking", "highest", "lowest", "best", "worst"),
        names=tuple(dict.fromkeys(name for name in names if set(terms(name)) - of_class("asking"))),
        periods=tuple(period for _, period in periods),
        broad=bool(_BROAD.search(text)),
        wants_reasons=bool(_REASONS.search(text)),
        wants_change=bool(words & of_class("change", "rise", "fall")),
        counted=term_set(_COUNTED.findall(text)),
        wants_latest=bool(_LATEST.search(text)),
        extreme=extreme,
    )
