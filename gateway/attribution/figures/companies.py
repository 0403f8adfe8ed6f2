"""Which company a figure is about, where sources go by tickers and answers by names."""

from collections.abc import Sequence
from typing import NamedTuple

from gateway.attribution.figures import vocabulary, words
from gateway.attribution.figures.columns import Kind
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.shelf import Shelf
from gateway.attribution.figures.words import Terms
from gateway.domain.content import cell_text

_MOST_LISTED = 2000


class Company(NamedTuple):
    tickers: frozenset[str] = frozenset()
    # A name that no source is known by.
    stranger: str = ""
    # The words that name it.
    names: Terms = frozenset()


class Companies:
    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self._tickers = {ticker for shelf in shelves for ticker in shelf.tickers}
        self._by_term = {words.stem(name): set(each.split()) for name, each in vocabulary.TICKERS.items()}
        for ticker in self._tickers:
            self._by_term[words.ticker_term(_root(ticker))] = {ticker}
        for shelf in shelves if self._tickers else ():
            self._learn(shelf)
        self._named: dict[Phrase, Company] = {}

    def about(self, phrases: Sequence[Phrase]) -> Company:
        """The company of the first phrase that names one."""
        for phrase in phrases:
            if phrase not in self._named:
                self._named[phrase] = self._read(phrase)
            if any(company := self._named[phrase]):
                return company
        return Company()

    def _read(self, phrase: Phrase) -> Company:
        names = {term for term in phrase.weights if term in self._by_term}
        tickers = {ticker for term in names for ticker in self._by_term[term]}
        companies = phrase.companies
        for name in () if tickers else (*companies, *words.proper_names(phrase.text)):
            likeness = {ticker: _likeness(_root(ticker), name) for ticker in self._tickers}
            if best := max(likeness.values(), default=0):
                tickers |= {ticker for ticker in likeness if likeness[ticker] == best}
                names.update(words.terms(name))
        return Company(frozenset(tickers), companies[0] if companies and not tickers else "", frozenset(names))

    def _learn(self, shelf: Shelf) -> None:
        for sheet in (sheet for sheet in shelf.catalogue.sheets if Kind.TICKER in sheet.kinds):
            for line in sheet.rows.lines[:_MOST_LISTED]:
                ticker = cell_text(sheet.table.rows[line.members[0]][sheet.kinds.index(Kind.TICKER)]).strip().upper()
                for term in (words.ticker_term(_root(ticker)), *(name.key for name in line.names)):
                    if term and term not in words.KNOWN:
                        self._by_term.setdefault(term, set()).add(ticker)


def _root(ticker: str) -> str:
    return ticker.partition(".")[0]


def _likeness(ticker: str, name: str) -> float:
    """A ticker abbreviates a name if it starts alike and its letters, bar one, stand in the name in order."""
    if name.isupper() or not any(word[0] == ticker[:1] for word in name.split()):
        return 0
    if _in_order(ticker, name.upper()):
        return 1
    shorter = (ticker[:at] + ticker[at + 1 :] for at in range(1, len(ticker)))
    return 0.5 if len(ticker) > 2 and any(_in_order(letters, name.upper()) for letters in shorter) else 0


def _in_order(letters: str, name: str) -> bool:
    rest = iter(name)
    return all(letter in rest for letter in letters)
