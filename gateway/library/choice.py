"""Which documents a question is answered from: those of the companies, periods and forms that it names."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple, Protocol

from gateway.answering.extractive.query import LONGEST_QUESTION, Query, read_query
from gateway.domain.question import Turn
from gateway.facts.comparisons import asks_for_changes, starts_from_a_year
from gateway.language.periods import UNDATED, Period, blanked, find_periods
from gateway.language.tokens import tokens
from gateway.language.vocabulary import vocabulary
from gateway.language.wording import wording
from gateway.library.companies import Companies, Company, Mention
from gateway.library.forms import forms_named
from gateway.library.identity import Identity
from gateway.library.picking import AS_WELL, Document, Picking, serves
from gateway.sources.selection import financials
from gateway.sources.selection.index import Phrase, stems

# More documents than this would each have too little of the prompt.
MOST = 12
# Up to this many, a second document is added where it fits the question as well as the first.
_FEW = 2
_UNNAMED = 3
_TURNS_BACK = 5


class Search(Protocol):
    def __call__(
        self, phrases: Mapping[Phrase, float], among: Sequence[Document], naming: Sequence[Phrase] = ()
    ) -> Mapping[Document, float]: ...


class Choice(NamedTuple):
    documents: list[Document]
    # What the user should know.
    remarks: list[str]


class Catalogue:
    """The documents that one caller may see, by company."""

    def __init__(self, documents: Sequence[Document], search: Search) -> None:
        self._search = search
        # A file that is there twice counts once.
        self.documents = list({each.digest: each for each in reversed(documents)}.values())[::-1]
        self.companies = Companies(each.identity for each in self.documents)
        self.by_company: dict[Company | None, list[Document]] = {}
        for each in self.documents:
            self.by_company.setdefault(self.companies.of(each.identity), []).append(each)
        # No cover says whose these are, so they may be of several companies, whatever their files are named.
        self._shared = [
            each
            for company, own in self.by_company.items()
            if company is None or not any(each.identity.company for each in own)
            for each in own
        ]

    def choose(self, question: str, history: Sequence[Turn] = (), attached: Sequence[Identity] | None = None) -> Choice:
        """Beside `attached` sources, only what the question names and they do not hold."""
        question = question[:LONGEST_QUESTION]
        query = read_query(question, history)
        mentions = list(self.companies.named_in(question))
        rest = blanked(question, ((each.start, each.end) for each in mentions))
        phrases = financials.search_phrases(rest)
        wanted = _paired(question, mentions, query.periods)
        strangers = _strangers(rest)
        if not (mentions or attached is not None or _is_of_a_stranger(rest)):
            wanted = self._spoken_of(history, query)
        wants_statements = bool(financials.statements_for(rest))
        if not wanted:
            # A filing that mentions a company does not have that company's statements.
            among = self._shared if strangers and wants_statements else self.documents
            return Choice([] if attached is not None else self._by_words(query, phrases, strangers, among), [])

        forms, remarks = forms_named(question), list[str]()
        lists = []
        for company, periods in wanted.items():
            own = self.by_company[company]
            own = [each for each in own if each.identity.form in forms] or own
            has_room = len(wanted) * max(len(periods), 1) <= _FEW
            picking = Picking(own, self._search(phrases, own), wants_statements)
            brought = [each for each in attached or () if self.companies.of(each) is company]
            is_compared = len(wanted) == 1 and len(periods) < 2 and asks_for_changes(question)
            unserved = [
                period for period in periods or [UNDATED] if not any(serves(each, period, forms) for each in brought)
            ]
            lacking = picking.add(
                unserved, second=has_room and not (attached or is_compared), latest=query.wants_latest
            )
            remarks += (f"The library has no report of {company.name} for {period}." for period in lacking)
            if is_compared:
                picking.add_counterpart(brought, later=bool(periods) and starts_from_a_year(question))
            lists.append(picking.chosen)
        chosen = [each for row in zip_longest(*lists) for each in row if each]
        if len(chosen) > MOST:
            left_out = ", ".join(each.path for each in chosen[MOST:][:MOST])
            remarks.append(f"One question reads at most {MOST} documents of the library. Left out: {left_out}.")
        elif attached is None and len(chosen) < MOST:
            names = [stems(question[each.start : each.end]) for each in mentions]
            chosen += self._of_no_company(phrases, chosen, names, [stems(each) for each in strangers])
        return Choice(chosen[:MOST], remarks)

    def _spoken_of(self, history: Sequence[Turn], query: Query) -> dict[Company, list[Period]]:
        """The last company and period that were named, or else the library's only company."""
        periods = query.periods
        for text in [turn.text[:LONGEST_QUESTION] for turn in reversed(history) if turn.role == "user"][:_TURNS_BACK]:
            periods = periods or read_query(text).periods
            if wanted := _paired("", list(self.companies.named_in(text)), periods):
                return wanted
            if _is_of_a_stranger(text):
                return {}
        only = [company for company in self.by_company if company]
        is_meant = len(self.by_company) == 1 and (query.periods or query.broad or query.wants_latest)
        return dict.fromkeys(only, _with_years(query.periods)) if is_meant and not query.names else {}

    def _by_words(
        self, query: Query, phrases: Mapping[Phrase, float], strangers: Sequence[str], among: Sequence[Document]
    ) -> list[Document]:
        """The documents that fit best, of the years asked for if any are. They must mention whom it asks about."""
        years = {each.named_year for each in query.periods}
        timely = [each for each in among if each.identity.period.named_year in years | {0}] if years else among
        naming = [stems(each) for each in strangers or query.names]
        scores = self._search(phrases, timely, naming) or (self._search(phrases, among, naming) if years else {})
        best = sorted(scores, key=lambda each: (-scores[each], each.path))[:_UNNAMED]
        return [each for each in best if scores[each] >= AS_WELL * scores[best[0]]]

    def _of_no_company(
        self, phrases: Mapping[Phrase, float], chosen: Sequence[Document], names: list[Phrase], strangers: list[Phrase]
    ) -> list[Document]:
        """A table of peers or a note, if it fits better than the company's own, or tells of one who has none."""
        if not (others := [each for each in self._shared if each not in chosen]) or not (names or strangers):
            return []
        scores = self._search(phrases, others, strangers or names)
        words_alone = self._search(phrases, [*chosen, *scores]) if scores and not strangers else {}
        best = max(words_alone or scores, key=lambda each: (words_alone or scores)[each], default=None)
        return [best] if best and best in scores else []


def _paired(question: str, mentions: Sequence[Mention], periods: Sequence[Period]) -> dict[Company, list[Period]]:
    """Each company with its periods: its own in "A in 2021 and B in 2019", and otherwise all."""
    ends = [*(each.start for each in mentions[1:]), len(question)][: len(mentions)]
    own = [
        [each for _, _, each in find_periods(question[at.end : end])] for at, end in zip(mentions, ends, strict=True)
    ]
    is_paired = all(own) and sum(map(len, own)) == len(periods)
    wanted: dict[Company, dict[Period, None]] = {}
    for mention, its in zip(mentions, own, strict=True):
        for company in mention.companies:
            wanted.setdefault(company, {}).update(dict.fromkeys(its if is_paired else periods))
    return {company: _with_years(list(its)) for company, its in wanted.items()}


def _with_years(periods: Sequence[Period]) -> list[Period]:
    """In "Q1 and Q2 2025" the year is that of both."""
    year = next((each.named_year for each in periods if each.named_year), 0)
    return [each if each.named_year or not year else each.in_year(year) for each in periods]


def _is_of_a_stranger(text: str) -> bool:
    """ "Zorvath's revenue" is another company's, but "the CEO's pay" is not."""
    known, names = vocabulary(), " ".join(_strangers(text))
    return bool(names and (known.companies.intersection(known.terms(names)) or financials.statements_for(text)))


def _strangers(text: str) -> list[str]:
    """The companies that a text speaks of, by the vocabulary or as "Wexcombe's"."""
    known = vocabulary()
    run = tokens(text, amounts=False)
    terms = known.companies | {each for each in wording(run).owners if each not in known.entities}
    return [each.text for each in run if each.term in terms and not each.text.islower()]
