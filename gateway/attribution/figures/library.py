"""All the sources of one answer, and which of their series a figure may be about."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gateway.attribution.figures import words
from gateway.attribution.figures.catalogue import FEW
from gateway.attribution.figures.companies import Companies
from gateway.attribution.figures.crossing import Crossing, Subject, Wanted
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.glossary import Glossary
from gateway.attribution.figures.layout import Sheet
from gateway.attribution.figures.shelf import Shelf
from gateway.domain.claim import Evidence
from gateway.domain.content import Content
from gateway.domain.source import Source


class Library:
    def __init__(self) -> None:
        self.shelves: list[Shelf] = []
        # The tables of a long document that the answer has drawn on, latest last.
        self._cited: dict[tuple[Source, int], None] = {}

    def add(self, source: Source) -> None:
        shelf = Shelf(source)
        # A query's result is read before the table that it came from.
        self.shelves.insert(0 if source.origin.kind == "query" else len(self.shelves), shelf)
        notes = [each for each in self.shelves if each.is_short and each.source.content.text]
        for each in self.shelves:
            each.notes = notes
        for derived in ("_companies", "_glossary"):
            self.__dict__.pop(derived, None)

    def cite(self, evidence: Sequence[Evidence]) -> None:
        for key in ((each.source, each.cell.table) for each in evidence if each.cell):
            self._cited.pop(key, None)
            self._cited[key] = None

    def has_label(self, terms: words.Terms) -> bool:
        axes = (
            axis for shelf in self.shelves for sheet in shelf.catalogue.sheets for axis in (sheet.rows, sheet.columns)
        )
        return any(term in axis.index for axis in axes for term in terms)

    @cached_property
    def _companies(self) -> Companies:
        return Companies(self.shelves)

    @cached_property
    def _glossary(self) -> Glossary:
        catalogues = (shelf.catalogue for shelf in self.shelves if not shelf.source.content.pages)
        return Glossary(sheet for each in catalogues for sheet in each.sheets[:FEW])

    def respell(self, text: str) -> str:
        return self._glossary.respell(text)

    def about(self, figure: Figure) -> Iterator[tuple[Shelf, str]]:
        """The sources that may be about a figure's company, each with any doubt whether it is."""
        company = self._companies.about(figure.phrases)
        for shelf in self.shelves:
            is_of_one_company = (
                (shelf.tickers or shelf.owner) and not shelf.source.content.pages and not shelf.lists_entities
            )
            if not (company.tickers or company.stranger):
                yield shelf, ""
            elif not is_of_one_company:
                is_unknown = (
                    company.stranger in figure.own.companies
                    and not company.stranger.isupper()
                    and not self._knows(company.stranger, figure)
                )
                yield from [] if is_unknown else [(shelf, "")]
            elif company.tickers:
                if not shelf.tickers or company.tickers.intersection(shelf.tickers):
                    shelf.aliases |= company.names
                    yield shelf, ""
            elif shelf.mentions(name := words.term_set([company.stranger])):
                yield shelf, ""
            elif name & figure.asked and not company.stranger.isupper():
                # The user may know the company by a name that its ticker does not suggest.
                known_as = ", ".join(shelf.tickers) or shelf.owner
                yield shelf, f"The source is about {known_as}, and does not name {company.stranger}."

    def _knows(self, company: str, figure: Figure) -> bool:
        name = words.term_set([company])
        return bool(name & figure.asked) or any(
            each.mentions(name)
            or (not each.is_short and company.split()[0].lower() in each.source.content.derive(_lower))
            for each in self.shelves
        )

    def sheets(self, shelf: Shelf, figure: Figure, by_value: bool) -> Sequence[Sheet]:
        """In a long document: those that print the figure, or else those with a line that it names."""
        catalogue = shelf.catalogue
        if len(catalogue.sheets) <= FEW:
            return catalogue.sheets
        found = catalogue.holding(figure.amount, figure.phrases) if by_value else []
        named = next(filter(None, map(catalogue.naming, figure.phrases)), [])
        named.sort(
            key=lambda sheet: (
                (shelf.source, sheet.number) not in self._cited,
                sheet not in catalogue.primary,
                not sheet.title & figure.said - words.NEUTRAL,
            )
        )
        return list(dict.fromkeys([*found, *named[: FEW // 2 if found else FEW]]))

    def crossings(self, figure: Figure, wanted: Wanted, by_value: bool = False) -> Iterator[tuple[Crossing, str]]:
        for shelf, doubt in self.about(figure):
            for sheet in self.sheets(shelf, figure, by_value):
                yield Crossing(shelf, sheet, figure, wanted), doubt

    def subjects(self, figure: Figure, wanted: Wanted, by_value: bool = False) -> list[Subject]:
        found = [
            (crossing, subject._replace(doubt=doubt, named=False) if doubt else subject)
            for crossing, doubt in self.crossings(figure, wanted, by_value)
            for subject in crossing.subjects()
        ]
        if len({crossing.sheet for crossing, _ in found}) > 1:
            found = _of_named_source(found, figure)
            best = [
                subject.explains - subject.names - words.MINOR
                for crossing, subject in found
                if subject.named and not crossing.sheet.table.extent
            ]
            found = [each for each in found if not any(each[1].explains - words.MINOR < other for other in best)]
            if any(crossing.is_local for crossing, _ in found):
                return [each if crossing.is_local else each._replace(named=False) for crossing, each in found]
        return [subject for _, subject in found]


def _lower(content: Content) -> frozenset[str]:
    return frozenset(re.findall(r"[\w&]+", content.text.lower()))


def _of_named_source(found: list[tuple[Crossing, Subject]], figure: Figure) -> list[tuple[Crossing, Subject]]:
    """Where files, sheets or a widget's parameters differ only in a name, such as a country's, the name decides."""
    marks = {
        crossing: crossing.shelf.marks | words.term_set([crossing.sheet.table.sheet or ""]) - words.KNOWN
        for crossing, _ in found
    }
    shared = frozenset.intersection(*marks.values())
    for phrase in figure.phrases:
        if named := {crossing for crossing, each in marks.items() if not (each - shared).isdisjoint(phrase.weights)}:
            spoken = frozenset().union(*(marks[crossing] for crossing in named)).intersection(phrase.weights) - shared
            return [
                (crossing, subject)
                for crossing, subject in found
                if crossing in named or not marks[crossing] - shared or spoken & subject.series.terms
            ]
    return found
