"""The lines of a sheet that a figure's words take together: "hardware and services", "those three", "the rest"."""

import re
from collections.abc import Iterator, Sequence

from gateway.attribution.figures import words
from gateway.attribution.figures.axis import Line
from gateway.attribution.figures.crossing import Crossing
from gateway.attribution.figures.cues import Operation
from gateway.attribution.figures.series import Cells, cells_at

_EXCLUDING = re.compile(r"(?i)\b(?:excluding|ex-|without|other than|apart from|aside from)")
_THEM = re.compile(r"(?i)\b(?:them|they|their|these|those|together|combined)\b")
_THOSE = re.compile(r"(?i)\bbetween them|\b(?:those|these|the) two\b|\bboth\b")
_THE_REST = re.compile(r"(?i)\bthe (?:\w+ )?(?:other|remaining|rest)\b")
_LISTING = re.compile(r"\b(?:and|plus|as well as|with)\b|[+&,]")
# How many of the rows last spoken of "they" may stand for.
_MOST_MEANT = 5


def groups(crossing: Crossing) -> Iterator[list[Cells]]:
    """The sets of lines that a total, an average or a highest may be taken over."""
    figure, sheet = crossing.figure, crossing.sheet
    for column in crossing.likely_columns()[:3]:
        for rows in _row_groups(crossing):
            if len(rows) > 1 and crossing.admits(rows, [column]):
                yield [cells_at(crossing.shelf, sheet, row, column) for row in rows]
    if (
        _LISTING.search(figure.wording.text)
        and len(columns := list(filter(crossing.suits, sheet.columns.several(figure.wording)))) > 1
    ):
        for row in crossing.likely_rows()[:3]:
            if crossing.admits([row], columns):
                yield [cells_at(crossing.shelf, sheet, row, column) for column in columns]


def _row_groups(crossing: Crossing) -> Iterator[Sequence[Line]]:
    axis, (picked, depth), figure = crossing.sheet.rows, crossing.rows, crossing.figure
    if depth is not None:
        phrase = figure.phrases[depth]
        if _LISTING.search(phrase.text) and len(several := axis.several(phrase)) > 1:
            yield several
            yield [line for line in several if not line.is_total]
        hits = picked[0].hits(phrase) - words.MINOR
        yield [line for line in axis.sharing(phrase) if hits and hits <= line.hits(phrase) and not line.is_total]
    if crossing.sheet.lists_entities:
        yield from _entity_groups(crossing)
    if _THE_REST.search(figure.own.text) and (spoken := crossing.spoken_of):
        yield [line for line in axis.lines if line is not spoken[0] and not line.is_total]
    is_aggregate = figure.cues.operations - {Operation.CHANGE, Operation.SHARE}
    is_asked_for = (is_aggregate or not crossing.sheet.columns.periods) and not _means_some(crossing)
    if is_asked_for and (
        depth is None or depth >= figure.local or picked[0].is_total or (is_aggregate and picked[0].missed(figure.said))
    ):
        yield [line for line in axis.lines if not line.is_total and line.notation.unit is axis.lines[0].notation.unit]


def _means_some(crossing: Crossing) -> bool:
    """ "Those two" and "between them", of companies that have been named, are not the whole list."""
    text = crossing.figure.own.text
    return crossing.sheet.lists_entities and bool(_THOSE.search(text)) and len(crossing.spoken_of) > 1


def _entity_groups(crossing: Crossing) -> Iterator[Sequence[Line]]:
    """ "Those three", "excluding Apple", and the peers of the company that a widget was read for."""
    figure, axis = crossing.figure, crossing.sheet.rows
    if (count := figure.count) and len(spoken := crossing.spoken_of) >= count:
        yield spoken[:count]
        yield [line for line in spoken if line not in crossing.rows.lines][:count]
    elif not count and _THEM.search(figure.own.text):
        spoken = crossing.spoken_of
        yield from (spoken[:size] for size in range(2, min(len(spoken), _MOST_MEANT) + 1))
    for phrase in figure.phrases[: figure.local]:
        if left_out := _EXCLUDING.search(phrase.text):
            excluded = axis.several(phrase.part(left_out.end(), len(phrase.text)))
            yield [line for line in axis.lines if line not in excluded]
    if words.PEER in crossing.said:
        own = {words.ticker_term(ticker) for ticker in crossing.shelf.tickers}
        yield [line for line in axis.lines if own.isdisjoint(line.terms)]
