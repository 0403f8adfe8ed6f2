"""All the facts of one content, with the indexes that lead to the few that may bear on a figure."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import structlog

from gateway.domain.content import Content
from gateway.facts.grid import Grid
from gateway.facts.sentences import Sentence, read_sentences
from gateway.facts.titles import read_title
from gateway.language.amounts import find_amounts
from gateway.language.fiscal import read_calendar
from gateway.language.notation import Notation, scale_lines, usual_scale
from gateway.language.periods import UNDATED, Period, find_periods
from gateway.language.tokens import tokens
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary
from gateway.language.wording import label, wording

log = structlog.get_logger()

Range = tuple[float, float]
Cell = tuple[Grid, int, int]
# The values of a larger table are not indexed: its columns are searched as they are asked for.
_INDEXED_CELLS = 20_000
_MOST_HITS = 300
_COVER = 700
# A longer text gives one measure for many things, so none of its sentences is taken to contradict a figure.
_FEW_SENTENCES = 100
_ACCOMPANYING = 20_000


class Document:
    """Built once for each content, as `content.derive(Document)`."""

    def __init__(self, content: Content) -> None:
        self.calendar = read_calendar(content.fiscal_period) or read_calendar(content.text)
        self.grids = list(self._grids(content))
        _share_scales(self.grids)
        self.large = [grid for grid in self.grids if len(grid.rows) * len(grid.columns) > _INDEXED_CELLS]
        cover = content.text[:_COVER]
        # Whose document it is, and of when, as far as its first lines tell.
        self.owners = _owners(cover if content.text else "\n".join(each.title for each in content.tables[:1]))
        self.owners |= NO_TERMS.union(*map(_tickers, self.grids if len(self.grids) == 1 else ()))
        self.period = self._period(cover)
        self._by_term: dict[str, list[Grid]] = {}
        for grid in self.grids:
            indexes = (each.index for each in (grid.across, *grid.down) if len(self.grids) > 1)
            for term in grid.title.words.measures.union(*indexes):
                self._by_term.setdefault(term, []).append(grid)
            for column in grid.columns:
                grid.numbers(column)
        self._cells = _CellIndex(grid for grid in self.grids if grid not in self.large)
        sentences = read_sentences(content, self.calendar)
        told = [(size, each) for each in sentences for size in each.sizes()]
        self.few_sentences = sentences if len(sentences) <= _FEW_SENTENCES else []
        # The names in its headings.
        self.headed = NO_TERMS.union(
            *(label(each).names for each in {each.heading for each in sentences} if len(each) < 40)
        )
        told.sort(key=lambda entry: entry[0])
        self._told_sizes, self._told = array("d", (size for size, _ in told)), [each for _, each in told]

    def grids_naming(self, term: str) -> Sequence[Grid]:
        """Where there are several tables, those with the term in a label, or the measure in their title."""
        return self._by_term.get(term, ())

    def cells_holding(self, ranges: Iterable[Range]) -> list[Cell]:
        """The cells of all but the large tables whose size as printed is in one of the ranges."""
        return list(dict.fromkeys(self._cells.holding(ranges)))

    def sentences_holding(self, ranges: Iterable[Range]) -> list[Sentence]:
        return list(dict.fromkeys(self._told[at] for at in _within(self._told_sizes, ranges)))

    def scale_in(self, text: str) -> float | None:
        """The scale that a text gives for these tables: in so many words, or by repeating their values with one."""
        text = text[:_ACCOMPANYING]
        votes = Counter(2 * [each.scale for each in scale_lines(text)])
        for amount in (each for each in find_amounts(text) if each.scale and each.digits > 1):
            for scale in (1e3, 1e6, 1e9):
                low, high = ((amount.size + sign * amount.tolerance) * (amount.scale or 1) / scale for sign in (-1, 1))
                votes[scale] += bool(self.cells_holding([(low, high)]))
        first, second, *_ = [*votes.most_common(2), (None, 0), (None, 0)]
        return first[0] if first[1] > 2 * second[1] else None

    def _grids(self, content: Content) -> Iterator[Grid]:
        usual = usual_scale(content.text) if len(content.pages) > 1 else None
        for number, table in enumerate(content.tables):
            try:
                grid = Grid(number, table, read_title(table, content, usual), self.calendar)
            except Exception:
                # Its figures are then not traced, and those of every other table still are.
                log.exception("a table could not be indexed", table=number)
                continue
            if grid.rows and grid.columns:
                yield grid

    def _period(self, cover: str) -> Period:
        periods = [period for _, _, period in find_periods(cover) if period.named_year > 1980]
        period = next(
            (each for each in periods if each.months), periods[0] if periods and len(cover) < _COVER else UNDATED
        )
        return self.calendar.named(period) if self.calendar else period


class _CellIndex:
    """Cells by the size of their numbers. It keeps no object for a cell, which would keep the collector busy."""

    def __init__(self, grids: Iterable[Grid]) -> None:
        self._columns = [(grid, column) for grid in grids for column in grid.columns]
        # Cells are counted down each column in turn.
        self._starts = [0, *accumulate(len(grid.rows) for grid, _ in self._columns)]
        sizes: list[float] = []
        for grid, column in self._columns:
            sizes += map(abs, map(grid.numbers(column).__getitem__, grid.rows))
        self._order = array("l", sorted((at for at, size in enumerate(sizes) if size == size), key=sizes.__getitem__))
        self._sizes = array("d", map(sizes.__getitem__, self._order))

    def holding(self, ranges: Iterable[Range]) -> Iterator[Cell]:
        for count in (self._order[at] for at in _within(self._sizes, ranges)):
            at = bisect_right(self._starts, count) - 1
            grid, column = self._columns[at]
            yield grid, grid.rows[count - self._starts[at]], column


def _share_scales(grids: Sequence[Grid]) -> None:
    """A table that gives no scale, and repeats several figures of the primary statements, is in their scale."""

    def figures(grid: Grid) -> set[float]:
        sizes = {abs(grid.numbers(column)[row]) for column in grid.columns for row in grid.rows}
        return {size for size in sizes if size > 100 and size % 100 and not 1990 < size < 2040}

    statements = [grid for grid in grids if grid.title.is_statement and grid.title.notation.scale]
    scales = {size: grid.title.notation.scale for grid in statements for size in figures(grid)}
    for grid in (each for each in grids if scales and not each.title.notation.scale):
        sizes = figures(grid)
        shared = [scales[size] for size in sizes if size in scales]
        if len(shared) > max(1, len(sizes) / 10) and len(set(shared)) == 1:
            grid.title = grid.title._replace(notation=grid.title.notation.under(Notation(shared[0])))


def _owners(cover: str) -> Terms:
    """The names before "Inc." or the like, and the first company that the vocabulary knows."""
    known = vocabulary()
    found = set[str]()
    for line in cover.replace("#", "").strip().splitlines():
        run = tokens(line.strip(), amounts=False)
        ends = next(
            (at for at, each in enumerate(run) if each.term in known["legal_form"] and each.text[0].isupper()), 0
        )
        found |= wording(run[max(0, ends - 4) : ends]).names if ends else set()
        found |= {each.term for each in run if each.term in known.companies}
        found |= wording(run[:4]).owners if line == cover.replace("#", "").strip().partition("\n")[0] else set()
        if found:
            break
    return frozenset(found)


def _tickers(grid: Grid) -> Terms:
    """Those that head a table of prices, each column of which names a measure and a ticker."""
    headings = list(map(grid.across.label, range(len(grid.across.keys))[:_MOST_HITS]))
    is_such = all(each.measures and len(each.names) == 1 and min(each.names).upper() in each.text for each in headings)
    return NO_TERMS.union(*(each.names for each in headings if is_such))


def _within(sizes: Sequence[float], ranges: Iterable[Range]) -> Iterator[int]:
    for low, high in ranges:
        start = bisect_left(sizes, low)
        yield from range(start, min(bisect_right(sizes, high), start + _MOST_HITS))
