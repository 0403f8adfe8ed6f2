"""The row and the column of one sheet that a figure's words pick, and how well they account for those words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, NamedTuple

from gateway.attribution.figures import vocabulary, words
from gateway.attribution.figures.agreement import are_opposed, clashes, unexplained
from gateway.attribution.figures.amounts import Unit
from gateway.attribution.figures.axis import Axis, Line, Pick
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.layout import Sheet
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.series import Cells, Series, cells_at
from gateway.attribution.figures.shelf import Shelf
from gateway.attribution.figures.timing import FIGURE
from gateway.attribution.figures.words import Terms

# What the cells must be for the figure to be one of them, or a difference between two. A "part" of a
# calculation may be anything, but must be named.
Wanted = Literal["rate", "money", "count", "any", "part"]

_DEFAULTS = [frozenset(words.terms(label)) for label in vocabulary.DEFAULT_LABELS]
_FORMER = words.term_set(["previous old actual reported estimate"])
# In a cash flow statement, the line for such a balance gives its change.
_CASH_FLOWS, _BALANCES = (
    words.term_set(["cash flows"]),
    words.term_set(["inventories receivables payables liabilities"]),
)
_PLAIN = words.term_set(["net total"])
_MISSPELT = 0.85
_MOST_TIES = 12
# How many of the rows last spoken of "they" may stand for.
_MOST_MEANT = 5
_EXCLUDING = re.compile(r"(?i)\b(?:excluding|ex-|without|other than|apart from|aside from)")
_PLACE = re.compile(r"\b(?i:revenues?|sales|growth|income|profit|margins?) (?:in|from) (?:the )?([A-Z]\w+)")
_HAPPENED = re.compile(r"(?i)\b(?:was|were|came|rose|fell|grew|actuals?|\w{3,}ed)\b")
_THEM = re.compile(r"(?i)\b(?:them|they|their|these|those|together|combined)\b")
_FULL_NAME = re.compile(r"(?=\b([A-Z][a-z]+) \(?([A-Z][a-z]+|(?<=\()[A-Z]+)\b)")
_THE_REST = re.compile(r"(?i)\bthe (?:\w+ )?(?:other|remaining|rest)\b")
_KINDS = frozenset().union(*words.OPPOSITES)
_LISTING = re.compile(r"\b(?:and|plus|as well as|with)\b|[+&,]")


class Subject(NamedTuple):
    """A series that a figure may be about."""

    series: Series
    # Whether the words name it and nothing else.
    named: bool
    # The figure's own words that its labels account for.
    explains: Terms = frozenset()
    doubt: str = ""
    # Those of them that name the company or the like, and not what is measured.
    names: Terms = frozenset()
    # Whether it is just one of the rows of a list, none of which is named.
    is_guess: bool = False


class Crossing:
    def __init__(self, shelf: Shelf, sheet: Sheet, figure: Figure, wanted: Wanted) -> None:
        self.shelf, self.sheet, self._figure, self._wanted = shelf, sheet, figure, wanted
        phrases = figure.phrases
        if shelf.source.content.pages and figure.own.content & words.MEASURES:
            # The filer's name is in many a label, and picks none.
            phrases = (_less(figure.own, (figure.own.capitalised & shelf.cover_terms) - words.KNOWN), *phrases[1:])
        self.rows = sheet.rows.pick(phrases, self._suits_row)
        self._is_guess = sheet.lists_entities and self.rows.depth is None and len(sheet.rows.lines) > 1
        self._said = frozenset(figure.own.terms)

    @cached_property
    def columns(self) -> Pick:
        phrases = list(self._figure.phrases)
        if self.rows.depth is not None:
            phrases[self.rows.depth] = _less(phrases[self.rows.depth], self.rows.lines[0].terms)
        return self.sheet.columns.pick(phrases, self.suits)

    @property
    def is_local(self) -> bool:
        """Whether the figure's own sentence names a line of this sheet."""
        return any(pick.depth is not None and pick.depth < self._figure.local for pick in (self.rows, self.columns))

    def subjects(self) -> Iterator[Subject]:
        columns = self._columns()[: 3 * _MOST_TIES]
        return filter(None, (self._subject(row, column) for row in self._rows() for column in columns))

    def groups(self) -> Iterator[list[Cells]]:
        """The sets of lines that a total, an average or a highest may be taken over."""
        figure, sheet = self._figure, self.sheet
        for column in self._columns()[:3]:
            for rows in self._row_groups():
                if len(rows) > 1 and self._admits(rows, [column]):
                    yield [Cells(self.shelf, sheet, row, column) for row in rows]
        if (
            _LISTING.search(figure.wording.text)
            and len(columns := list(filter(self.suits, sheet.columns.several(figure.wording)))) > 1
        ):
            for row in self._rows()[:3]:
                if self._admits([row], columns):
                    yield [Cells(self.shelf, sheet, row, column) for column in columns]

    def _row_groups(self) -> Iterator[Sequence[Line]]:
        axis, (picked, depth), figure = self.sheet.rows, self.rows, self._figure
        if depth is not None:
            phrase = figure.phrases[depth]
            if _LISTING.search(phrase.text) and len(several := axis.several(phrase)) > 1:
                yield several
                yield [line for line in several if not line.is_total]
            hits = picked[0].hits(phrase) - words.MINOR
            yield [line for line in axis.sharing(phrase) if hits and hits <= line.hits(phrase) and not line.is_total]
        if self.sheet.lists_entities:
            yield from self._entity_groups()
        if _THE_REST.search(figure.own.text) and (spoken := self._spoken_of()):
            yield [line for line in axis.lines if line is not spoken[0] and not line.is_total]
        is_aggregate = figure.cues.operations - {Operation.CHANGE, Operation.SHARE}
        is_asked_for = is_aggregate or not self.sheet.columns.periods
        if is_asked_for and (
            depth is None
            or depth >= figure.local
            or picked[0].is_total
            or (is_aggregate and picked[0].missed(figure.said))
        ):
            yield [
                line for line in axis.lines if not line.is_total and line.notation.unit is axis.lines[0].notation.unit
            ]

    def _entity_groups(self) -> Iterator[Sequence[Line]]:
        """ "Those three", "excluding Apple", and the peers of the company that a widget was read for."""
        figure, axis = self._figure, self.sheet.rows
        if (count := figure.count) and len(spoken := self._spoken_of()) >= count:
            yield spoken[:count]
            yield [line for line in spoken if line not in self.rows.lines][:count]
        elif not count and _THEM.search(figure.own.text):
            spoken = self._spoken_of()
            yield from (spoken[:size] for size in range(2, min(len(spoken), _MOST_MEANT) + 1))
        for phrase in figure.phrases[: figure.local]:
            if left_out := _EXCLUDING.search(phrase.text):
                excluded = axis.several(phrase.part(left_out.end(), len(phrase.text)))
                yield [line for line in axis.lines if line not in excluded]
        if words.PEER in self._said:
            own = {words.ticker_term(ticker) for ticker in self.shelf.tickers}
            yield [line for line in axis.lines if own.isdisjoint(line.terms)]

    def _rows(self) -> Sequence[Line]:
        lines, depth = self.rows
        if depth and self.sheet.lists_entities and self._figure.cues.role == "versus":
            # "22 bps against 31 bps" compares with another that has been spoken of.
            return list(dict.fromkeys([*lines, *self._spoken_of()]))[:_MOST_TIES]
        if depth is not None or len(lines) == 1:
            return lines[:_MOST_TIES] if len(lines) <= 3 * _MOST_TIES else ()
        if totals := _defaults(self.sheet.rows, lines):
            return totals[-2:]
        return lines if self.sheet.lists_entities and len(lines) <= 3 * _MOST_TIES else ()

    def _spoken_of(self) -> list[Line]:
        """The rows that the answer has named, the latest first."""
        axis = self.sheet.rows
        named = (axis.several(phrase) or axis.best(phrase) for phrase in self._figure.phrases)
        return list(dict.fromkeys(line for lines in named for line in lines))

    def _columns(self) -> Sequence[Line]:
        lines, depth = self.columns
        figure, axis = self._figure, self.sheet.columns
        if depth is not None and depth < figure.local and not lines[0].missed(figure.said) and not _is_base(figure):
            return lines
        suited = list(filter(self.suits, axis.lines))
        usual = _defaults(axis, suited)
        if self._wanted == "rate" and figure.has(Operation.SHARE) and not self._said & words.MEASURES:
            lines = [*axis.index.get(words.WEIGHT, ()), *lines]
        if depth is None:
            is_vague = self._wanted == "part" and self.sheet.lists_entities and len(suited) > 1
            is_usual = usual and self._wanted != "rate" and not (figure.amount.scale and words.PRICE in usual[0].terms)
            return usual if is_vague or is_usual else suited
        former = [line for line in suited if line.terms - _FORMER == lines[0].terms - _FORMER and _is_base(figure)]
        # "It" is a company here, and a figure that names no measure may be any of that company's.
        is_open = (
            self.sheet.lists_entities
            and depth >= figure.local
            and not self.missing(self.rows.lines[0].terms if self.rows.lines else frozenset())
        )
        usual = usual if depth >= figure.local or lines[0].missed({words.AVERAGE, *figure.said}) else []
        return list(
            dict.fromkeys([*lines, *former, *usual, *suited * (is_open and self._wanted in ("money", "count"))])
        )

    def _suits_row(self, row: Line) -> bool:
        return row.notation.unit is Unit.PLAIN or not (self._wanted == "money" or self._figure.amount.scale)

    @cached_property
    def _is_fact(self) -> bool:
        """ "Revenue was" is no estimate, though the talk before was of estimates."""
        figure = self._figure
        is_expected = any(words.ESTIMATE in each.weights for each in figure.phrases[: min(2, figure.local)])
        if words.ESTIMATE in figure.own.weights or _is_base(figure) or (is_expected and not figure.own.content):
            return False
        return bool(_HAPPENED.search(figure.own.text))

    def suits(self, column: Line) -> bool:
        if words.ESTIMATE in column.terms and self._is_fact:
            return False
        rates = column.terms & words.RATES - {words.CHANGE} - ({"ytd"} if column.terms & words.FLOWS else set())
        is_rate = column.notation.unit is not Unit.PLAIN or bool(rates)
        if words.CHANGE in column.terms and column.terms <= {words.CHANGE} | words.MINOR:
            return words.CHANGE in self._said and not (is_rate and self._wanted == "money")
        if self._wanted == "money":
            return not is_rate and column.terms.isdisjoint(words.COUNTS) and column.terms != {words.SHARE}
        if self._wanted == "count":
            counts = words.COUNTS | {words.SHARE}
            return bool(column.terms & counts or (column.terms and not column.missed(self._said))) or (
                counts.isdisjoint(self.sheet.columns.index) and not column.terms & words.MEASURES
            )
        if self._wanted == "rate" and not self.sheet.has_rate_rows:
            return (
                is_rate
                or words.CHANGE in column.terms
                or column.terms.isdisjoint(words.MEASURES | words.COUNTS | {words.SHARE})
            )
        return True

    def _subject(self, row: Line, column: Line) -> Subject | None:
        if not self._admits([row], [column]):
            return None
        label = row.terms | row.section | column.terms
        doubt = self._doubt(row, column, label)
        explains = self._said - unexplained(self._said, label)
        names = row.terms - column.terms if self.sheet.lists_entities else frozenset()
        named = not doubt and self._is_named(row, column, label)
        return Subject(cells_at(self.shelf, self.sheet, row, column), named, explains, doubt, names, self._is_guess)

    def _doubt(self, row: Line, column: Line, label: Terms) -> str:
        is_one_of_many = self.sheet.lists_entities and len(self.rows.lines) > 1 and not _is_spoken_of(row, self._figure)
        if self._is_guess or is_one_of_many:
            return f"The figure is that of {row.label}, which the claim does not name."
        missing = self.missing(label)
        for place in _PLACE.findall(self._figure.own.text) if missing else ():
            if missing.intersection(words.terms(place)):
                return f"The source gives this figure for {_described(row, column)}, and says nothing of “{place}”."
        for word, noun in self._figure.own.pairs if missing else ():
            if _narrows(word, noun, missing, row if self.sheet.lists_entities else None, label):
                return f"The source gives this figure for {_described(row, column)}, and says nothing of “{word}”."
        return ""

    def _is_named(self, row: Line, column: Line, label: Terms) -> bool:
        """Whether the words leave no doubt that this is the crossing meant."""
        figure, sheet = self._figure, self.sheet
        for pick, axis, line in ((self.rows, sheet.rows, row), (self.columns, sheet.columns, column)):
            if line.terms and len(axis.lines) > 1 and list(pick.lines) != [line]:
                return False
        is_inherited = (self.rows.depth or 0) >= figure.local or (figure.cues.role == "versus" and self.rows.depth)
        if sheet.lists_entities and is_inherited and len(self._spoken_of()) > 1:
            return False
        if sheet.title >= _CASH_FLOWS and row.terms & _BALANCES:
            return False
        if self._is_column_borrowed() or self._is_column_implied(column):
            return False
        missed = row.missed(figure.said) | column.missed(figure.said)
        if missed and (
            (sheet.table.keys is None and not sheet.rows.periods) or missed & (words.MEASURES | words.CHANGES)
        ):
            return False
        left = unexplained(self._said, label) - words.NEUTRAL - words.MINOR
        if any(term in sheet.rows.index or term in sheet.columns.index for term in left):
            return False
        missing = self.missing(label)
        names_measure = self.columns.depth == 0 or (self.rows.depth == 0 and not sheet.lists_entities)
        return not missing or (names_measure and not sheet.table.extent and not missing & figure.own.subjects)

    def _is_column_borrowed(self) -> bool:
        """Whether the column was named for something else: another figure, or an earlier sentence's subject."""
        figure, depth = self._figure, self.columns.depth or 0
        if depth >= figure.local:
            return self.sheet.lists_entities or len(figure.own.terms) > 1 or self.rows.depth == 0
        return bool(depth) and FIGURE in figure.phrases[depth].text and figure.cues.role not in ("from", "to")

    def _is_column_implied(self, column: Line) -> bool:
        """ "A stake of" suggests the column `weight`, but does not name it."""
        depth = self.columns.depth
        is_said = depth is None or not column.terms.isdisjoint(self._figure.phrases[depth].terms)
        return not (is_said or _defaults(self.sheet.columns, [column]))

    def _admits(self, rows: Sequence[Line], columns: Sequence[Line]) -> bool:
        figure, sheet = self._figure, self.sheet
        lines = (*rows[:_MOST_TIES], *columns)
        label = frozenset().union(*(line.terms | line.section for line in lines))
        measure = frozenset().union(*(line.terms for line in (columns if sheet.lists_entities else lines)))
        if are_opposed(self._said, measure | rows[0].section) and len(rows) == 1:
            return False
        if self.is_of_other(rows, label):
            return False
        if clashes(
            figure, self._said - (label - measure), measure, lambda term: term in label or self._is_around(term)
        ):
            return False
        if (
            words.TOTAL in self._said
            and words.TOTAL not in label
            and len(rows) == len(columns) == 1
            and self._is_one_of_kinds()
        ):
            return False
        depths = [pick.depth for pick in (self.rows, self.columns) if pick.depth is not None]
        if sheet.table.extent and (not depths or (len(rows) == 1 and not _is_covered(rows[0], figure))):
            return False
        missing = self.missing(label)
        if (
            sheet.lists_entities
            and self.rows.depth != 0
            and any(words.terms(name)[0] in missing for name in figure.own.companies)
        ):
            return False
        # Unless its own words name what is measured, they must not name something else.
        if unexplained(self._said, measure - words.MINOR) != self._said:
            return True
        return not missing & figure.own.subjects and len(missing & figure.own.nouns) < 2

    def is_of_other(self, rows: Sequence[Line], label: Terms) -> bool:
        """ "Braxton Motors" is not Braxton Foods, and a bare "Total" is not the item before it."""
        figure, depth = self._figure, self.rows.depth
        if not figure.own.content:
            asked = next((each for each in figure.phrases if each.content & words.MEASURES), figure.own)
            measures = asked.content & words.MEASURES - words.VERBS
            is_bare = not figure.own.terms and not figure.cues.role and FIGURE not in asked.text
            if is_bare and measures and measures <= self.missing(label, measures):
                return True
            is_listed = depth and figure.phrases[depth] in figure.loose and len(rows) == 1 and not rows[0].is_total
            return bool(is_listed and figure.own.text.lower().startswith("total"))
        if not (self.sheet.lists_entities and depth == 0 and len(rows) == 1):
            return False
        for first, second in _FULL_NAME.findall(figure.own.text):
            mine, rest = (
                set(words.terms(first)),
                {words.ticker_term(second)} if second.isupper() else set(words.terms(second)),
            )
            others = {line for term in mine ^ rest for line in self.sheet.rows.index.get(term, ())} - {rows[0]}
            is_mine = [bool(each & rows[0].terms) for each in (mine, rest)]
            if is_mine[0] != is_mine[1] and (others if second.isupper() else is_mine[0] and self.missing(label, rest)):
                return True
        return False

    def _is_one_of_kinds(self) -> bool:
        """Whether the words fit several lines in part, as "total debt" fits short-term and long-term debt."""
        picks = (pick for pick in (self.rows, self.columns) if pick.depth == 0 and len(pick.lines) > 1)
        return any(all(line.missed(self._said) & _KINDS and not line.is_total for line in pick.lines) for pick in picks)

    def missing(self, label: Terms, said: Iterable[str] | None = None) -> Terms:
        """The words of its own, or of those given, that nothing here accounts for."""
        missing = unexplained(self._said if said is None else said, label) - words.NEUTRAL
        missing = unexplained(missing, self.shelf.terms | self.sheet.headers)
        return frozenset(term for term in missing if not self._is_around(term)) - self.shelf.aliases

    def _is_around(self, term: str) -> bool:
        return term in self.sheet.title or term in self.shelf.terms or self.shelf.noted(self.sheet, term)


def _is_base(figure: Figure) -> bool:
    """A figure without words of its own that another is compared with may be its estimate or its former value."""
    return figure.cues.role in ("from", "versus") and not figure.own.content


def _narrows(word: str, noun: str, missing: Terms, company: Line | None, label: Terms) -> bool:
    """ "Cloud revenue" is not shown by a line for revenue, nor "food inflation" by one for inflation."""
    unknown, named = (missing - words.MINOR).intersection(words.terms(word)), label.intersection(words.terms(noun))
    if not unknown or get_close_matches(min(unknown), label, cutoff=_MISSPELT):
        return False
    if company and named & company.terms:
        return word[0].isupper() and noun[0].isupper()
    return bool(named & words.MEASURES or (named - words.NEUTRAL - words.MINOR and unknown - words.KNOWN))


def _is_spoken_of(row: Line, figure: Figure) -> bool:
    """Whether a company is named at all. In a long table its measure alone may have picked the row."""
    return any(name.terms & figure.said - words.MEASURES - _PLAIN for name in row.names)


def _is_covered(row: Line, figure: Figure) -> bool:
    """In a document a line must be named well, since some line of some table always shares a word with the claim."""
    return 2 * len(row.missed(figure.said)) <= max((len(name.needed) for name in row.names), default=0)


def _defaults(axis: Axis, lines: Sequence[Line]) -> list[Line]:
    """The lines that are meant when none is named: those without a label, the total, a price or a position's value."""
    if blank := [line for line in lines if not line.terms]:
        return blank
    sharing = (
        line
        for default in _DEFAULTS
        for line in axis.index.get(min(default), ())
        if line.terms - words.MINOR <= default <= line.terms
    )
    allowed = set(lines)
    return [line for line in sharing if line in allowed]


def _less(phrase: Phrase, terms: Terms) -> Phrase:
    """A word that named the row names no column, unless it is said twice."""
    spent = {term for term in terms if phrase.terms.count(term) == 1}
    return replace(phrase, weights={term: weight for term, weight in phrase.weights.items() if term not in spent})


def _described(row: Line, column: Line) -> str:
    return ", ".join(filter(None, (row.label, column.label)))
