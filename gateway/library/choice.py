"""Which documents a question is answered from: those of the companies, periods and forms that it names."""

from collections.abc import Iterator, Mapping, Sequence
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
from gateway.library.forms import PERIODIC, forms_named
from gateway.library.identity import Identity
from gateway.sources.selection import financials
from gateway.sources.selection.index import Phrase, keywords, stems

# More documents than this would each have too little of the prompt.
MOST = 12
# Up to this many, a second document is added where it fits the question as well as the first.
_FEW = 2
_UNNAMED = 3
# An annual report repeats the figures of this many earlier years.
_COMPARATIVES = 2
_AS_WELL, _FAR_BETTER = 0.75, 1.5
_SYNONYM_WEIGHT = 0.5
_TURNS_BACK = 5


class Held(NamedTuple):
    library: str
    path: str
    digest: str
    identity: Identity


class Search(Protocol):
    def __call__(
        self, phrases: Mapping[Phrase, float], among: Sequence[Held], naming: Sequence[Phrase] = ()
    ) -> Mapping[Held, float]: ...


class Choice(NamedTuple):
    documents: list[Held]
    # What the user should know.
    remarks: list[str]


class Catalogue:
    """The documents that one caller may see, by company."""

    def __init__(self, documents: Sequence[Held], search: Search) -> None:
        self._search = search
        # A file that is there twice counts once.
        self.documents = list({each.digest: each for each in reversed(documents)}.values())[::-1]
        self.companies = Companies(each.identity for each in self.documents)
        self.by_company: dict[Company | None, list[Held]] = {}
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
        phrases = dict.fromkeys(financials.synonyms(rest), _SYNONYM_WEIGHT) | keywords(rest)
        wanted = _paired(question, mentions, query.periods)
        strangers = _strangers(rest)
        if not (mentions or attached is not None or _is_of_a_stranger(rest)):
            wanted = self._spoken_of(history, query)
        wants_statements = bool(financials.statements_for(rest))
        if not wanted:
            # A filing that mentions a company does not have that company's statements.
            among = self._shared if strangers and wants_statements else self.documents
            return Choice([] if attached is not None else self._by_words(query, phrases, strangers, among), [])

        forms, remarks = forms_named(question), []
        lists = []
        for company, periods in wanted.items():
            own = self.by_company[company]
            own = [each for each in own if each.identity.form in forms] or own
            has_room = len(wanted) * max(len(periods), 1) <= _FEW
            picking = _Picking(own, self._search(phrases, own), wants_statements)
            brought = [each for each in attached or () if self.companies.of(each) is company]
            is_compared = len(wanted) == 1 and len(periods) < 2 and asks_for_changes(question)
            second, lacking = has_room and not (attached or is_compared), []
            for period in sorted(periods, key=lambda each: each.end, reverse=True) or [UNDATED]:
                if any(_serves(each, period, forms) for each in brought):
                    continue
                if not picking.add(period, second=second, latest=query.wants_latest):
                    lacking.append(f"The library has no report of {company.name} for {period}.")
            if lacking and not picking.chosen:
                # The year may be that of a target, or of an event long ago.
                picking.add(UNDATED, second=second, latest=False)
            if is_compared:
                picking.add_counterpart(brought, later=bool(periods) and starts_from_a_year(question))
            remarks += lacking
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
        self, query: Query, phrases: Mapping[Phrase, float], strangers: Sequence[str], among: Sequence[Held]
    ) -> list[Held]:
        """The documents that fit best, of the years asked for if any are. They must mention whom it asks about."""
        years = {each.named_year for each in query.periods}
        timely = [each for each in among if each.identity.period.named_year in years | {0}] if years else among
        naming = [stems(each) for each in strangers or query.names]
        scores = self._search(phrases, timely, naming) or (self._search(phrases, among, naming) if years else {})
        best = sorted(scores, key=lambda each: (-scores[each], each.path))[:_UNNAMED]
        return [each for each in best if scores[each] >= _AS_WELL * scores[best[0]]]

    def _of_no_company(
        self, phrases: Mapping[Phrase, float], chosen: Sequence[Held], names: list[Phrase], strangers: list[Phrase]
    ) -> list[Held]:
        """A table of peers or a note, if it fits better than the company's own, or tells of one who has none."""
        if not (others := [each for each in self._shared if each not in chosen]) or not (names or strangers):
            return []
        scores = self._search(phrases, others, strangers or names)
        words_alone = self._search(phrases, [*chosen, *scores]) if scores and not strangers else {}
        best = max(words_alone or scores, key=lambda each: (words_alone or scores)[each], default=None)
        return [best] if best and best in scores else []


class _Picking:
    """One company's documents for each period in turn, the latest first."""

    def __init__(self, own: Sequence[Held], scores: Mapping[Held, float], wants_statements: bool) -> None:
        self._own, self._scores, self._wants_statements = own, scores, wants_statements
        self.chosen: list[Held] = []

    def add(self, period: Period, *, second: bool, latest: bool) -> bool:
        """False if nothing is of that period or near it."""
        undated = [each for each in self._own if not each.identity.period.named_year]
        tiers = self._tiers(period) if period.named_year else self._latest(period, latest)
        pool = next(filter(None, tiers), [])
        if not set(pool).isdisjoint(self.chosen):
            return True
        if not (ranked := sorted([*pool, *undated], key=self._rank)):
            return False
        # A filing has the statements, whatever else repeats the question's words.
        filings = [each for each in ranked if each.identity.form in PERIODIC]
        first = filings[0] if filings and (self._wants_statements or not second) else ranked[0]
        others = ranked if period.named_year else sorted(self._own, key=self._rank)
        rivals = [each for each in others if self._rivals(each, first)]
        self.chosen += [each for each in (first, *rivals[:second]) if each not in self.chosen]
        return True

    def add_counterpart(self, attached: Sequence[Identity], *, later: bool) -> None:
        """Where there is only one report to compare, add the last of its form before it or, if `later`, after it."""
        at_hand = [*attached, *(each.identity for each in self.chosen)]
        if len(reports := [each for each in at_hand if each.form in PERIODIC and each.period.named_year]) != 1:
            return
        alike = {_order(each.identity.period): each for each in self._own if each.identity.form == reports[0].form}
        own = _order(reports[0].period)
        if beyond := [when for when in alike if when[0] and (when > own if later else when < own)]:
            self.chosen.append(alike[max(beyond)])

    def _rivals(self, held: Held, first: Held) -> bool:
        """Another of the same form says much the same, so it must fit far better."""
        share = _FAR_BETTER if held.identity.form == first.identity.form else _AS_WELL
        return self._scores.get(held, 0) > share * self._scores.get(first, 0) and held != first

    def _rank(self, held: Held) -> tuple[float, str]:
        return -self._scores.get(held, 0), held.path

    def _tiers(self, asked: Period) -> Iterator[list[Held]]:
        """Its own, one that repeats its figures for comparison, and those that look ahead to it."""
        year = asked.named_year
        yield [each for each in self._own if _is_for(each.identity, asked)]
        later = [asked._replace(year=year + step, date_year=0) for step in range(1, _COMPARATIVES + 1)]
        yield [each for each in self.chosen if any(_is_for(each.identity, period) for period in later)]
        is_part = asked.quarter or asked.half or asked.month
        for period in [later[0], Period(year)] if is_part else later:
            yield [each for each in self._own if _is_for(each.identity, period)]
        yield [
            each
            for each in self._own
            if each.identity.period.named_year == year or _is_for(each.identity, Period(year - 1))
        ]

    def _latest(self, asked: Period, any_form: bool) -> Iterator[list[Held]]:
        """Those of the last whole year, or of the last such quarter as is asked for."""
        dated = [each for each in self._own if each.identity.period.named_year]
        whole = [each for each in dated if _is_for(each.identity, asked._replace(year=each.identity.period.named_year))]
        filings = [each for each in whole if each.identity.form in PERIODIC]
        for group in (dated,) if any_form else (filings, whole, dated):
            last = max((_order(each.identity.period) for each in group), default=None)
            yield [each for each in group if _order(each.identity.period) == last]


def _order(period: Period) -> tuple[int, int]:
    is_day = period.month and not period.months
    return period.named_year, period.quarter or 2 * period.half or (0 if is_day else 4)


def _is_for(identity: Identity, asked: Period) -> bool:
    """A year's documents are its annual report and those of its last quarter."""
    held = identity.period
    if asked.month and asked.date_year:
        return (asked.date_year, asked.month) == (held.date_year, held.month)
    quarter = asked.quarter or 2 * asked.half or (asked.months // 3 if 3 < asked.months < 12 else 4)
    is_event = identity.form == "8-K" and not held.quarter
    return _order(held) == (asked.named_year, quarter) and not is_event


def _serves(attached: Identity, period: Period, forms: frozenset[str]) -> bool:
    is_timely = not (period.named_year and attached.period.named_year) or _is_for(attached, period)
    return is_timely and (not forms or attached.form in forms)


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
