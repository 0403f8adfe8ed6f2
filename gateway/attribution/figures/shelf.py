"""A source as the checker sees it: its sheets, and what its name and parameters say of all of them."""

import re
from functools import cached_property

from gateway.attribution.figures import patterns, words
from gateway.attribution.figures.amounts import Currency, currency_named
from gateway.attribution.figures.axis import Line, Pick
from gateway.attribution.figures.catalogue import Catalogue
from gateway.attribution.figures.columns import Kind, split_period
from gateway.attribution.figures.layout import Sheet
from gateway.attribution.figures.notation import UNSAID, read_notation
from gateway.attribution.figures.periods import UNDATED
from gateway.attribution.figures.words import Terms
from gateway.domain.content import cell_text
from gateway.domain.source import Source

_TICKER = re.compile(rf"(?:{patterns.TICKER_COLUMNS})s?", re.IGNORECASE)
_NOTATION = re.compile(rf"{patterns.CURRENCY_COLUMNS}|{patterns.UNIT_COLUMNS}", re.IGNORECASE)
_AS_OF = re.compile(r"(?:as_?of(?:_date)?|date|(?:fiscal_)?(?:year|quarter|period))", re.IGNORECASE)
_OWNER = re.compile(rf"([A-Z]\w+)[ _]?(?i:{patterns.OWNED})\b")
_US_TICKER = re.compile(r"[A-Za-z]{1,5}")
# Text no longer than this, supplied beside a table, is read as the notes to it.
_LONGEST_NOTES = 20_000
_OPENING, _COVER = 300, 1000


class Shelf:
    def __init__(self, source: Source) -> None:
        self.source = source
        origin = source.origin
        params = {name: str(value)[:200] for name, value in origin.params.items() if value is not None}
        symbols = [value for name, value in params.items() if _TICKER.fullmatch(name)]
        self.tickers = re.findall(r"[\w.^=-]+", " ".join(symbols).upper())
        self.notation, self.period = UNSAID, UNDATED
        for name, value in params.items():
            if _NOTATION.search(name):
                self.notation = self.notation.under(read_notation(value))
            elif _AS_OF.fullmatch(name) and "," not in value:
                self.period = self.period.filled(split_period(value)[1])
        self.name = re.sub(r"\.\w{2,4}$", "", origin.filename or origin.name)
        # A query is described in the model's words, which are no evidence.
        description = "" if origin.kind == "query" else origin.description[:600]
        described = read_notation(f"{self.name} {description}")
        self.notation = self.notation.under(described) if described.scale else self.notation
        # What tells it from another source of its kind.
        marks = words.term_set([*params.values(), self.name if origin.kind in ("file", "web") else ""])
        self.marks = frozenset(mark for mark in marks - words.KNOWN if mark.isalpha())
        self.terms = words.term_set([self.name, description, *params.values()])
        self.series: dict[object, object] = {}
        # The sizes of some values in each column.
        self.samples: dict[Line, list[float]] = {}
        self.picks: dict[object, Pick] = {}
        self.notes: list[Shelf] = []
        # The words by which the answer has called its company.
        self.aliases: set[str] = set()

    @cached_property
    def owner(self) -> str:
        """The company that its name or its first table's title gives, as in "Norvik income statement"."""
        titles = (self.name, *(table.title[:200] for table in self.source.content.tables[:1]))
        found = (match[1] for title in titles if (match := _OWNER.match(title)))
        return next(filter(words.proper_names, found), "")

    @cached_property
    def lists_entities(self) -> bool:
        return any(sheet.lists_entities for sheet in self.catalogue.sheets)

    def mentions(self, name: Terms) -> bool:
        labelled = (
            name & sheet.title or name & sheet.rows.index.keys() or name & sheet.columns.index.keys()
            for sheet in self.catalogue.sheets
        )
        return bool(name & (self.terms | self.text_terms)) or any(labelled)

    @cached_property
    def catalogue(self) -> Catalogue:
        return self.source.content.derive(Catalogue)

    @property
    def is_short(self) -> bool:
        return len(self.source.content.text) <= _LONGEST_NOTES

    @cached_property
    def text_terms(self) -> Terms:
        """The words of a short text, or of the opening of a long one."""
        return frozenset(words.terms(self.source.content.text[: _LONGEST_NOTES if self.is_short else 2000]))

    @cached_property
    def opening_terms(self) -> Terms:
        """The words with which a short text opens, among which is the name of the company that it is about."""
        return frozenset(words.terms(self.source.content.text[:_OPENING].lstrip().partition("\n\n")[0]))

    @cached_property
    def cover_terms(self) -> Terms:
        """The words of a filing's first page, which has the filer's name."""
        content = self.source.content
        has_table = any(table.extent and content.page_at(table.extent.start) == 1 for table in content.tables[:1])
        end = min(_COVER, *content.pages[1:2], len(content.text))
        return frozenset() if has_table and end < _COVER else frozenset(words.terms(content.text[:end]))

    def noted(self, sheet: Sheet, term: str) -> bool:
        """Whether the text that comes with a sheet has a word."""
        beside = self.notes if sheet.table.keys is None and sheet.table.extent is None else ()
        return any(term in shelf.text_terms for shelf in (self, *beside) if shelf.source.content.text)

    def borrowed_scale(self, sheet: Sheet) -> float | None:
        """The scale that the text around a statement gives, for one that gives none itself."""
        if sheet.table.keys is not None:
            return None
        return next(filter(None, (shelf.catalogue.usual_scale for shelf in (self, *self.notes))), None)

    def currency_of(self, sheet: Sheet, row: int) -> Currency:
        """Where no currency is stated, a US listing reports in dollars."""
        listed = self.tickers
        if Kind.TICKER in sheet.kinds:
            listed = [cell_text(sheet.table.rows[row][sheet.kinds.index(Kind.TICKER)]).strip()]
        if listed and all(map(_US_TICKER.fullmatch, listed)):
            return currency_named("USD")
        return sheet.printed_currency
