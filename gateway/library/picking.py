"""Which of one company's documents are read for a period."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gateway.language.periods import UNDATED, Period
from gateway.library.forms import PERIODIC
from gateway.library.identity import Identity

# An annual report repeats the figures of this many earlier years.
_COMPARATIVES = 2
# A document's search score, as a share of the best or the first one's.
AS_WELL, _FAR_BETTER = 0.75, 1.5


class Document(NamedTuple):
    library: str
    path: str
    digest: str
    identity: Identity


class Picking:
    """One company's documents for each period in turn, the latest first."""

    def __init__(self, own: Sequence[Document], scores: Mapping[Document, float], wants_statements: bool) -> None:
        self._own, self._scores, self._wants_statements = own, scores, wants_statements
        self.chosen: list[Document] = []

    def add(self, periods: Sequence[Period], *, second: bool, latest: bool) -> list[Period]:
        """Returns the periods that have no document. With `second`, one that fits as well as the first is added too."""
        ordered = sorted(periods, key=lambda each: each.end, reverse=True)
        lacking = [period for period in ordered if not self._add(period, second=second, latest=latest)]
        if lacking and not self.chosen:
            # The year may be that of a target, or of an event long ago.
            self._add(UNDATED, second=second, latest=False)
        return lacking

    def _add(self, period: Period, *, second: bool, latest: bool) -> bool:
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

    def _rivals(self, document: Document, first: Document) -> bool:
        """Another of the same form says much the same, so it must fit far better."""
        share = _FAR_BETTER if document.identity.form == first.identity.form else AS_WELL
        return self._scores.get(document, 0) > share * self._scores.get(first, 0) and document != first

    def _rank(self, document: Document) -> tuple[float, str]:
        return -self._scores.get(document, 0), document.path

    def _tiers(self, asked: Period) -> Iterator[list[Document]]:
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

    def _latest(self, asked: Period, any_form: bool) -> Iterator[list[Document]]:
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
    own = identity.period
    if asked.month and asked.date_year:
        return (asked.date_year, asked.month) == (own.date_year, own.month)
    quarter = asked.quarter or 2 * asked.half or (asked.months // 3 if 3 < asked.months < 12 else 4)
    is_event = identity.form == "8-K" and not own.quarter
    return _order(own) == (asked.named_year, quarter) and not is_event


def serves(attached: Identity, period: Period, forms: frozenset[str]) -> bool:
    """Whether an attached document makes the library's for that period needless."""
    is_timely = not (period.named_year and attached.period.named_year) or _is_for(attached, period)
    return is_timely and (not forms or attached.form in forms)
