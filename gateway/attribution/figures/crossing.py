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
from gateway.attribution.figures.series import Series, cells_at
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
_MOST_PICKS = 64
_PLACE = re.compile(r"\b(?i:revenues?|sales|growth|income|profit|margins?) (?:in|from) (?:the )?([A-Z]\w+)")
_HAPPENED = re.compile(r"(?i)\b(?:was|were|came|rose|fell|grew|actuals?|\w{3,}ed)\b")
_FULL_NAME = re.compile(r"(?=\b([A-Z][a-z]+) \(?([A-Z][a-z]+|(?<=\()[A-Z]+)\b)")
_KINDS = frozenset().union(*words.OPPOSITES)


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
        self.shelf, self.sheet, self.figure, self._wanted = shelf, sheet, figure, wanted
        self.rows = self._pick_rows(only_plain=wanted == "money" or bool(figure.amount.scale))
        self._is_guess = sheet.lists_entities and self.rows.depth is None and len(sheet.rows.lines) > 1
        self.said = frozenset(figure.own.terms)

    @cached_property
    def columns(self) -> Pick:
        phrases = list(self.figure.phrases)
        if self.rows.depth is not None:
            phrases[self.rows.depth] = _less(phrases[self.rows.depth], self.rows.lines[0].terms)
        return self.sheet.columns.pick(phrases, self.suits)

    @property
    def is_local(self) -> bool:
        """Whether the figure's own sentence names a line of this sheet."""
        return any(pick.depth is not None and pick.depth < self.figure.local for pick in (self.rows, self.columns))

    def subjects(self) -> Iterator[Subject]:
        columns = self.likely_columns()[: 3 * _MOST_TIES]
        return filter(None, (self._subject(row, column) for row in self.likely_rows() for column in columns))

    def likely_rows(self) -> Sequence[Line]:
        lines, depth = self.rows
        if depth and self.sheet.lists_entities and self.figure.cues.role == "versus":
            # "22 bps against 31 bps" compares with another that has been spoken of.
            return list(dict.fromkeys([*lines, *self.spoken_of]))[:_MOST_TIES]
        if depth is not None or len(lines) == 1:
            return lines[:_MOST_TIES] if len(lines) <= 3 * _MOST_TIES else ()
        if totals := _defaults(self.sheet.rows, lines):
            return totals[-2:]
        return lines if self.sheet.lists_entities and len(lines) <= 3 * _MOST_TIES else ()

    @cached_property
    def spoken_of(self) -> list[Line]:
        """The rows that the answer has named, the latest first."""
        axis = self.sheet.rows
        named = (axis.several(phrase) or axis.best(phrase) for phrase in self.figure.phrases)
        return list(dict.fromkeys(line for lines in named for line in lines))

    def likely_columns(self) -> Sequence[Line]:
        lines, depth = self.columns
        figure, axis = self.figure, self.sheet.columns
        if depth is not None and depth < figure.local and not lines[0].missed(figure.said) and not _is_base(figure):
            return lines
        suited = list(filter(self.suits, axis.lines))
        usual = _defaults(axis, suited)
        if self._wanted == "rate" and figure.has(Operation.SHARE) and not self.said & words.MEASURES:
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

    def _pick_rows(self, only_plain: bool) -> Pick:
        """Each reading of a figure asks again, so the shelf keeps the latest answers."""
        shelf, own, phrases = self.shelf, self.figure.own, self.figure.phrases
        if (key := (self.sheet, phrases, only_plain)) not in shelf.picks:
            if len(shelf.picks) >= _MOST_PICKS:
                shelf.picks.clear()
            if shelf.source.content.pages and own.content & words.MEASURES:
                # The filer's name is in many a label, and picks none.
                phrases = (_less(own, (own.capitalised & shelf.cover_terms) - words.KNOWN), *phrases[1:])
            shelf.picks[key] = self.sheet.rows.pick(
                phrases, lambda row: row.notation.unit is Unit.PLAIN or not only_plain
            )
        return shelf.picks[key]

    @cached_property
    def _is_fact(self) -> bool:
        """ "Revenue was" is no estimate, though the talk before was of estimates."""
        figure = self.figure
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
            return words.CHANGE in self.said and not (is_rate and self._wanted == "money")
        if self._wanted == "money":
            return not is_rate and column.terms.isdisjoint(words.COUNTS) and column.terms != {words.SHARE}
        if self._wanted == "count":
            counts = words.COUNTS | {words.SHARE}
            return bool(column.terms & counts or (column.terms and not column.missed(self.said))) or (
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
        if not self.admits([row], [column]):
            return None
        label = row.terms | row.section | column.terms
        doubt = self._doubt(row, column, label)
        explains = self.said - unexplained(self.said, label)
        names = row.terms - column.terms if self.sheet.lists_entities else frozenset()
        named = not doubt and self._is_named(row, column, label)
        return Subject(cells_at(self.shelf, self.sheet, row, column), named, explains, doubt, names, self._is_guess)

    def _doubt(self, row: Line, column: Line, label: Terms) -> str:
        is_one_of_many = self.sheet.lists_entities and len(self.rows.lines) > 1 and not _is_spoken_of(row, self.figure)
        if self._is_guess or is_one_of_many:
            return f"The figure is that of {row.label}, which the claim does not name."
        missing = self.missing(label)
        for place in _PLACE.findall(self.figure.own.text) if missing else ():
            if missing.intersection(words.terms(place)):
                return f"The source gives this figure for {_described(row, column)}, and says nothing of “{place}”."
        for word, noun in self.figure.own.pairs if missing else ():
            if _narrows(word, noun, missing, row if self.sheet.lists_entities else None, label):
                return f"The source gives this figure for {_described(row, column)}, and says nothing of “{word}”."
        return ""

    def _is_named(self, row: Line, column: Line, label: Terms) -> bool:
        """Whether the words leave no doubt that this is the crossing meant."""
        figure, sheet = self.figure, self.sheet
        for pick, axis, line in ((self.rows, sheet.rows, row), (self.columns, sheet.columns, column)):
            if line.terms and len(axis.lines) > 1 and list(pick.lines) != [line]:
                return False
        is_inherited = (self.rows.depth or 0) >= figure.local or (figure.cues.role == "versus" and self.rows.depth)
        if sheet.lists_entities and is_inherited and len(self.spoken_of) > 1:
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
        left = unexplained(self.said, label) - words.NEUTRAL - words.MINOR
        if any(term in sheet.rows.index or term in sheet.columns.index for term in left):
            return False
        missing = self.missing(label)
        names_measure = self.columns.depth == 0 or (self.rows.depth == 0 and not sheet.lists_entities)
        return not missing or (names_measure and not sheet.table.extent and not missing & figure.own.subjects)

    def _is_column_borrowed(self) -> bool:
        """Whether the column was named for something else: another figure, or an earlier sentence's subject."""
        figure, depth = self.figure, self.columns.depth or 0
        if depth >= figure.local:
            return self.sheet.lists_entities or len(figure.own.terms) > 1 or self.rows.depth == 0
        return bool(depth) and FIGURE in figure.phrases[depth].text and figure.cues.role not in ("from", "to")

    def _is_column_implied(self, column: Line) -> bool:
        """ "A stake of" suggests the column `weight`, but does not name it."""
        depth = self.columns.depth
        is_said = depth is None or not column.terms.isdisjoint(self.figure.phrases[depth].terms)
        return not (is_said or _defaults(self.sheet.columns, [column]))

    def admits(self, rows: Sequence[Line], columns: Sequence[Line]) -> bool:
        figure, sheet = self.figure, self.sheet
        lines = (*rows[:_MOST_TIES], *columns)
        label = frozenset().union(*(line.terms | line.section for line in lines))
        measure = frozenset().union(*(line.terms for line in (columns if sheet.lists_entities else lines)))
        if are_opposed(self.said, measure | rows[0].section) and len(rows) == 1:
            return False
        if self.is_of_other(rows, label):
            return False
        if clashes(figure, self.said - (label - measure), measure, lambda term: term in label or self._is_around(term)):
            return False
        if (
            words.TOTAL in self.said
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
        if unexplained(self.said, measure - words.MINOR) != self.said:
            return True
        return not missing & figure.own.subjects and len(missing & figure.own.nouns) < 2

    def is_of_other(self, rows: Sequence[Line], label: Terms) -> bool:
        """ "Braxton Motors" is not Braxton Foods, and a bare "Total" is not the item before it."""
        figure, depth = self.figure, self.rows.depth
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
        return any(all(line.missed(self.said) & _KINDS and not line.is_total for line in pick.lines) for pick in picks)

    def missing(self, label: Terms, said: Iterable[str] | None = None) -> Terms:
        """The words of its own, or of those given, that nothing here accounts for."""
        missing = unexplained(self.said if said is None else said, label) - words.NEUTRAL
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
    if not (spent := {term for term in terms if phrase.terms.count(term) == 1}):
        return phrase
    return replace(phrase, weights={term: weight for term, weight in phrase.weights.items() if term not in spent})


def _described(row: Line, column: Line) -> str:
    return ", ".join(filter(None, (row.label, column.label)))
