"""The sources of one answer, each with its facts and with what its name and parameters say of them all."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from gateway.attribution.claims.query import Query
from gateway.domain.content import cell_text
from gateway.domain.source import Source
from gateway.facts.dimension import Kind
from gateway.facts.document import Document
from gateway.facts.titles import introduction
from gateway.language.amounts import currency_named
from gateway.language.notation import Notation, notation_of_name, read_notation
from gateway.language.periods import read_period
from gateway.language.vocabulary import Terms, vocabulary
from gateway.language.wording import joined, label
from gateway.language.words import is_span


class Holding:
    def __init__(self, source: Source) -> None:
        self.source, self.document = source, source.content.derive(Document)
        origin, known = source.origin, vocabulary()
        name = PurePath(origin.name).stem if origin.kind == "file" else origin.name
        params = {key: cell_text(value) for key, value in origin.params.items() if isinstance(value, str | int | float)}
        keys = {key: label(key) for key in params}
        companies = [params[key] for key in params if keys[key].has("ticker_column") or keys[key].has("name_column")]
        self.words = joined([label(name), label(origin.description), *map(label, params.values())])
        self.notation = notation_of_name(name).under(read_notation(origin.description[:200]))
        for key in params:
            if keys[key].has("currency_column") or keys[key].has("unit_column"):
                self.notation = self.notation.under(read_notation(params[key]))
        dates = [read_period(params[key]) for key in params if not keys[key].has("start_column")]
        self.period = next((each for each in dates if each and each.is_dated), None) or (
            label(name).period
            if label(name).period.is_dated and not self.document.period.is_dated
            else self.document.period
        )
        self.tickers = {each.strip() for text in companies for each in text.split(",") if each.strip().isupper()}
        # The names of those whose figures it holds. Empty if it does not say.
        self.owners = self.document.owners.union(
            self.words.terms & known.companies, *(label(each).names for each in companies)
        )
        # "3M" reads as three months, unless it is the company's name.
        self.owners |= {term for each in companies for term in label(each).written if is_span(term)}
        # Then a further word makes another company's name of it, or a segment's.
        self.is_named_in_full = bool(origin.library) and any(" " in each for each in companies)
        self.is_of_one = len(self.tickers) < 2 and not any(
            each.kind is Kind.ENTITY and len(each.keys) > 1
            for grid in self.document.grids[:1]
            for each in grid.down
            if not source.content.pages
        )
        for dimension in (each for grid in self.document.grids[:1] for each in grid.down if each.kind is Kind.ENTITY):
            if len(dimension.keys) == 1:
                self.owners |= dimension.label(0).names
                self.tickers |= {dimension.keys[0][0]} if dimension.keys[0][0].isupper() else set()
        listed = (
            key[0]
            for grid in self.document.grids[:1]
            for each in grid.down
            if each.heading.has("ticker_column")
            for key in each.keys[:50]
        )
        if (symbols := {*self.tickers, *listed}) and all(each.isalpha() and len(each) < 6 for each in symbols):
            # Symbols without an exchange's suffix are American.
            self.notation = self.notation.under(Notation(currency=currency_named("$")))
        self.is_long = len(self.document.grids) > 6 or len(source.content.pages) > 6

    def is_called(self, name: str) -> bool:
        return name in self.owners or name in self.words.terms or any(_abbreviates(each, name) for each in self.tickers)


def _abbreviates(ticker: str, name: str) -> bool:
    """A ticker starts like its company's name, and its other letters, bar the last, stand in that name in order."""
    root, letters = ticker.partition(".")[0].lower(), iter(name[1:])
    return (
        len(name) > len(root) > 2
        and root[0] == name[0]
        and all(letter in letters for letter in root[1 : max(3, len(root) - 1)])
    )


class Holdings:
    def __init__(self) -> None:
        self.all: list[Holding] = []

    def add(self, source: Source) -> None:
        self.all.append(Holding(source))
        # A table that was cut from its page has its scale and its subject in the text that came with it.
        table = self.all[0]
        if len(self.all) == 2 and source.content.text and not (table.source.content.text or table.source.origin.params):
            table.notation = table.notation.under(Notation(table.document.scale_in(source.content.text)))
            table.words = joined([table.words, introduction(source.content.text)])

    def bearing_on(self, query: Query) -> Iterator[Holding]:
        """All but those of another company than the nearest words name, with those that the writer pointed to first."""
        meant = self._meant(query) if len(self.all) > 1 else ()
        for holding in sorted(self.all, key=lambda each: each.source not in query.pointed):
            if not meant or holding in meant or not (holding.owners and holding.is_of_one):
                yield holding

    def known_by(self, names: Terms) -> Sequence[Holding]:
        return [
            each
            for each in self.all
            if each.owners
            and any(name in each.owners or any(_abbreviates(ticker, name) for ticker in each.tickers) for name in names)
        ]

    def _meant(self, query: Query) -> Sequence[Holding]:
        """ "Wexcombe Mining" does not mean Wexcombe Labs, where both are at hand."""
        for layer in query.layers:
            names = layer.names.union(filter(is_span, layer.terms))
            if found := self.known_by(names):
                said = {each: each.owners & names for each in found}
                is_short = {each for each, words in said.items() if words and words < each.owners}
                return [
                    each for each in found if each not in is_short or not any(map(said[each].__lt__, said.values()))
                ]
        return ()
