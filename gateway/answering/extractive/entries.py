"""The cells that the model was shown, as gateway.facts reads them, each with the labels that a question may name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway.attribution.figures.holdings import Holding
from gateway.domain.content import Table, cell_text
from gateway.domain.source import Excerpt
from gateway.facts.columns import Holds
from gateway.facts.fact import Fact
from gateway.facts.grid import Grid
from gateway.facts.statements import is_headed_as_one
from gateway.facts.titles import read_title
from gateway.language.periods import UNDATED, Period
from gateway.language.vocabulary import Terms
from gateway.language.wording import NOTHING, Wording, label
from gateway.sources.formats.notation import is_blank

# A longer cell is prose, and names nothing.
LONGEST_NAME = 160
_TEXTS = (Holds.LABELS, Holds.ENTITIES, Holds.NOTES, Holds.PERIODS)


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """A table under one pointer."""

    excerpt: int
    holding: Holding
    grid: Grid
    # Whether it is headed as a financial statement, as the tables that discuss one often are too.
    is_headed: bool

    @property
    def context(self) -> Terms:
        return self.holding.words.terms | self.grid.title.words.terms


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    sheet: Sheet
    row: int
    place: int
    column: Wording
    # The row's other text cells, and the heading that it stands under.
    names: tuple[Wording, ...]
    section: Wording
    period: Period
    # None for a cell of text.
    fact: Fact | None

    @property
    def labels(self) -> tuple[Wording, ...]:
        return (self.column, *self.names)

    @property
    def text(self) -> str:
        return " ".join(cell_text(self.sheet.grid.table.rows[self.row][self.place]).split())


def entries(excerpts: Sequence[tuple[int, Excerpt]]) -> list[Entry]:
    holdings = {source: Holding(source) for source in {excerpt.source for _, excerpt in excerpts}}
    found: list[Entry] = []
    for index, excerpt in excerpts:
        holding, content = holdings[excerpt.source], excerpt.source.content
        grids = {grid.table: grid for grid in holding.document.grids}
        for table in tables_of(excerpt):
            # A table without figures has no facts, and still has cells to quote.
            grid = grids.get(table) or Grid(content.tables.index(table), table, read_title(table, content))
            is_headed = is_headed_as_one(f"{excerpt.source.origin.name}\n{table.sheet or ''}\n{table.title}")
            sheet = Sheet(index, holding, grid, is_headed or grid.title.is_statement)
            filled = set(grid.rows)
            for row in rows_of(excerpt, table):
                found += _row(sheet, row) if row in filled or not filled else ()
    return found


def tables_of(excerpt: Excerpt) -> list[Table]:
    tables, span = excerpt.source.content.tables, excerpt.span
    if excerpt.table is not None:
        return [tables[excerpt.table]]
    return [table for table in tables if span and table.extent and span.start <= table.extent.start < span.end]


def rows_of(excerpt: Excerpt, table: Table) -> Sequence[int]:
    return range(table.body, len(table.rows)) if excerpt.rows is None else excerpt.rows


def _row(sheet: Sheet, row: int) -> Iterator[Entry]:
    grid, table = sheet.grid, sheet.grid.table
    texts = {
        at: text
        for at, holds in enumerate(grid.holds)
        if holds in _TEXTS and not is_blank(text := cell_text(table.rows[row][at]))
        if len(text) <= LONGEST_NAME and "://" not in text
    }
    names = {at: label(text, table.day_first) for at, text in texts.items()}
    section = NOTHING
    if grid.rows and grid.down and names and len(key := grid.down[0].keys[grid.down[0].of[row]]) > 1:
        section = label(key[1])
        # "Diluted" under "Earnings per share" means what the two say together.
        first, whole = min(names), grid.down[0].label_of(row)
        if key[0] == texts[first].strip() and whole.measures != names[first].measures:
            # "Net income" under it adds nothing, and is not the company's net income.
            own = key[0] if names[first].keywords - (names[first].measures - whole.terms) else ""
            names[first] = label(" ".join(dict.fromkeys(filter(None, (*key[:0:-1], own)))))
    dated = grid.row_periods.period_of(row) if grid.rows else UNDATED
    for at, holds in enumerate(grid.holds):
        fact = grid.fact(row, at, sheet.holding.notation) if grid.rows and holds is Holds.VALUES else None
        if fact or (at in names and at != min(names)):
            others = tuple(name for place, name in names.items() if place != at)
            heading = label(table.labels[at] if at < len(table.labels) else "", table.day_first)
            yield Entry(sheet, row, at, heading, others, section, fact.period if fact else dated, fact)
