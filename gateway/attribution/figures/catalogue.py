"""The sheets of a file, and the way to the few that may bear on a figure when a document has hundreds."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from gateway.attribution.figures import words
from gateway.attribution.figures.amounts import Amount, read_cell
from gateway.attribution.figures.axis import Line
from gateway.attribution.figures.layout import Sheet, sheets
from gateway.attribution.figures.notation import scale_lines
from gateway.attribution.figures.phrase import Phrase
from gateway.domain.content import Content
from gateway.domain.statements import STATEMENTS

# With no more sheets than this, all are read for every figure.
FEW = 6
_MOST_HITS = 400
_SCALE_LINE_REACH = 1500
_TITLES = "|".join(
    re.sub(r"\b(statement|sheet|flow)\b", r"\1s?", title)
    for each in STATEMENTS
    for title in each.titles
    if "results" not in title
)
_TITLE_LINE = re.compile(rf"(?im)^[^.\n]{{0,40}}(?:, Inc\.[^.\n]{{0,40}})?\b(?:{_TITLES})\b[^.\n]{{0,50}}$")
_TITLE_REACH = 300
_FEWEST_LINES = 8
# A filing repeats its figures in summaries and notes. The statement itself is the place to cite, other things equal.
_PRIMARY = 0.6


class Catalogue:
    def __init__(self, content: Content) -> None:
        self.sheets = [sheet for number, table in enumerate(content.tables) for sheet in sheets(number, table)]
        for sheet in self.sheets:
            if (extent := sheet.table.extent) and not sheet.notation.scale:
                above = scale_lines(content.text, max(0, extent.start - _SCALE_LINE_REACH), extent.start)
                sheet.notation = sheet.notation.under(above[-1]) if above else sheet.notation
        # The scale that the text mostly speaks of.
        scales = Counter(line.scale for line in scale_lines(content.text))
        self.usual_scale = max(scales, key=lambda scale: scales[scale], default=None)
        self._by_name: dict[words.Terms, list[Sheet]] = {}
        self._names: dict[str, list[words.Terms]] = {}
        self.primary = {sheet for sheet in self.sheets if _is_primary(sheet, content)}
        values: list[tuple[float, Sheet, Line]] = []
        if len(self.sheets) > FEW:
            for sheet in self.sheets:
                self._index_names(sheet)
                values += _values(sheet) if sheet.table.extent else []
        values.sort(key=lambda entry: entry[0])
        self._sizes = [size for size, _, _ in values]
        self._places = [(sheet, line) for _, sheet, line in values]

    def holding(self, amount: Amount, phrases: Sequence[Phrase]) -> list[Sheet]:
        """The sheets that print an amount's digits, at any scale; first those that do so on a line that is named."""
        scores: dict[Sheet, float] = {}
        for low, high in printed_ranges(amount):
            start = bisect_left(self._sizes, low)
            for sheet, line in self._places[start : min(bisect_right(self._sizes, high), start + _MOST_HITS)]:
                depth = next((at for at, each in enumerate(phrases) if not line.terms.isdisjoint(each.weights)), None)
                score = -99 if depth is None else line.score(phrases[depth], line.hits(phrases[depth])) - depth
                scores[sheet] = max(scores.get(sheet, score), score)
        return sorted(scores, key=lambda sheet: -scores[sheet] - _PRIMARY * (sheet in self.primary))[:FEW]

    def naming(self, phrase: Phrase) -> list[Sheet]:
        """The sheets with a line whose whole name is in the phrase, longest names first."""
        names = {name for term in phrase.weights for name in self._names.get(term, ()) if name <= phrase.weights.keys()}
        ranked = sorted(names, key=lambda name: (-len(name), sorted(name)))
        return list(dict.fromkeys(sheet for name in ranked for sheet in self._by_name[name]))

    def _index_names(self, sheet: Sheet) -> None:
        for line in (*sheet.rows.lines[:_MOST_HITS], *sheet.columns.lines):
            for name in line.names:
                if telling := name.needed - words.NEUTRAL - words.MINOR:
                    if name.needed not in self._by_name:
                        self._names.setdefault(min(telling), []).append(name.needed)
                    self._by_name.setdefault(name.needed, []).append(sheet)


def printed_ranges(amount: Amount) -> Iterator[tuple[float, float]]:
    """The numbers that a source might print for an amount."""
    factors = {1.0} if amount.is_rate else {1.0, *((amount.scale or 1) / scale for scale in (1, 1e3, 1e6, 1e9))}
    low, high = amount.size - amount.tolerance, amount.size + amount.tolerance
    low, high = (low, high * 1.15) if amount.bound > 0 else (low * 0.85, high) if amount.bound else (low, high)
    for factor in sorted(factors, key=lambda factor: (factor != 1, factor)):
        yield low * factor, high * factor


def _is_primary(sheet: Sheet, content: Content) -> bool:
    """Whether it is an income statement, a balance sheet or a cash flow statement, by the top of its page."""
    if not (content.pages and sheet.table.extent and len(sheet.rows.lines) >= _FEWEST_LINES):
        return False
    top = content.pages[content.page_at(sheet.table.extent.start) - 1]
    above = content.text[top : top + _TITLE_REACH].rpartition("\n")[0]
    return bool(_TITLE_LINE.search(f"{above}\n{sheet.table.title[:_TITLE_REACH]}"))


def _values(sheet: Sheet) -> Iterator[tuple[float, Sheet, Line]]:
    columns = [column for line in sheet.columns.lines for column in line.members]
    for line in sheet.rows.lines:
        for cell in (sheet.table.rows[row][column] for row in line.members for column in columns):
            if amount := read_cell(cell, sheet.table.decimal_comma):
                yield amount.size, sheet, line
