"""The cell that a figure may be when its words give the row and the period, and no column by that column's name.

"Legal spent £342,100" does not say "actual". A column is ruled out by any word that fits another column better.
"""

from collections.abc import Iterator, Sequence

from gateway.attribution.figures import operations, vocabulary, words
from gateway.attribution.figures.agreement import clashes, unexplained
from gateway.attribution.figures.axis import Line
from gateway.attribution.figures.crossing import Crossing, Subject
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.figure import Figure, Reading
from gateway.attribution.figures.library import Library
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.series import cells_at
from gateway.attribution.figures.words import Terms

# A figure with fewer digits is too likely to stand somewhere in its row by chance.
_FEWEST_DIGITS = 3
_MOST_COLUMNS, _MOST_ROWS = 60, 3
_TIMES = words.term_set(["year quarter month week day earlier later ago previous next last end", *vocabulary.WEEKDAYS])


def readings(library: Library, figure: Figure) -> Iterator[Reading]:
    if (
        figure.cues.operations - {Operation.HIGHEST, Operation.LOWEST}
        or figure.amount.digits < _FEWEST_DIGITS
        or figure.amount.bound
    ):
        return
    wanted = operations.wanted_by(figure)
    crossings = [(each, doubt) for each, doubt in library.crossings(figure, wanted) if not each.sheet.table.extent]
    columns = [line for each, _ in crossings for line in filter(each.suits, each.sheet.columns.lines[:_MOST_COLUMNS])]
    for crossing, doubt in crossings:
        rows, depth = crossing.rows
        if (depth is None and len(crossing.sheet.rows.lines) > 1) or len(rows) > _MOST_ROWS:
            continue
        for row in rows:
            for column in filter(crossing.suits, crossing.sheet.columns.lines[:_MOST_COLUMNS]):
                if _is_open(crossing, figure, row, column, columns):
                    series = cells_at(crossing.shelf, crossing.sheet, row, column)
                    subject = Subject(series, False, doubt=doubt or _doubt(crossing, column, series.terms))
                    yield from operations.of_series(subject, figure)


def _is_open(crossing: Crossing, figure: Figure, row: Line, column: Line, columns: Sequence[Line]) -> bool:
    label = row.terms | row.section | column.terms
    if not column.terms or row.missed(figure.said) or _fits_better(figure.wording, label, columns):
        return False
    is_inherited = _TIMES.union(row.terms).issuperset(figure.own.terms) and column.missed(figure.said)
    if is_inherited and any(_fits_better(each, label, columns) for each in figure.phrases):
        return False
    if crossing.is_of_other([row], label) or any(
        words.terms(name)[0] in crossing.missing(label) for name in figure.own.companies
    ):
        return False
    said = frozenset(figure.own.terms) - row.terms
    return not clashes(figure, said, column.terms, lambda term: term in label)


def _fits_better(phrase: Phrase, label: Terms, columns: Sequence[Line]) -> bool:
    """Whether the phrase has a word for another column that says nothing of this one."""
    answered = frozenset(phrase.terms) - unexplained(phrase.terms, label)
    spent = frozenset().union(*(words.IMPLIED.get(term, ()) for term in answered))
    return any(each.hits(phrase) - label - words.MINOR - spent.difference(phrase.terms) for each in columns)


def _doubt(crossing: Crossing, column: Line, label: Terms) -> str:
    if crossing.missing(label) & crossing.figure.own.nouns:
        return f"The source gives this figure as “{column.label}”, which the claim does not name."
    return ""
