"""The cells that the model was shown, each with what it is about, and how each is said in a sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gateway.answering.extractive.labels import Label, Unit, read_label, under, unit_in
from gateway.answering.extractive.words import measures, of_class, terms
from gateway.domain.content import Cell, Content, Table, cell_text
from gateway.domain.source import Excerpt, Origin
from gateway.language import spelling
from gateway.language.amounts import Amount, read_cell
from gateway.language.periods import UNDATED, Period
from gateway.language.vocabulary import Terms, vocabulary
from gateway.sources.formats.notation import is_blank, is_figure, is_year
from gateway.sources.selection.passages import leaves, passages

# A longer cell is prose, and names nothing.
LONGEST_NAME = 160
_NAMES_A_ROW = 3
_WORDS_A_HEADING = 10
_SIGN = re.compile("[$€£¥₹]")
_SHARE_OF = re.compile(r"(?:%|\bpercent(?:age)?) (?:of|to)\b", re.IGNORECASE)
# A line such as "(In millions except per share data)" heads no rows.
_SCALE_NOTE = re.compile(r"\W*(?:\w+ )?in (?:thousand|million|billion)s\b.*except", re.IGNORECASE)
_ENTITY_PARAMETER = re.compile(r"symbol|ticker|company|issuer|country|fund|portfolio", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """A table under one pointer."""

    excerpt: int
    origin: Origin
    table: Table
    # The words of its title, and of its source's name and arguments.
    context: Terms
    # Whether it is headed as a financial statement.
    is_statement: bool
    # Whether it stands on a page of a filing's own statements, which tables that discuss them are often headed like.
    is_primary: bool
    unit: Unit
    columns: tuple[Label, ...]
    # For each column, whether it holds figures.
    numeric: tuple[bool, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Fact:
    sheet: Sheet
    row: int
    section: Label | None
    # The row's other text cells.
    names: tuple[Label, ...]
    # The index of its column.
    place: int

    @property
    def column(self) -> Label:
        return self.sheet.columns[self.place]

    @property
    def cell(self) -> Cell:
        return self.sheet.table.rows[self.row][self.place]

    @property
    def is_figure(self) -> bool:
        return self.sheet.numeric[self.place]

    @property
    def is_share(self) -> bool:
        """Whether its column gives each line as a percentage of another."""
        return bool(_SHARE_OF.search(self.column.name))

    @property
    def is_money(self) -> bool:
        return self.is_figure and bool(_SIGN.search(self.value))

    @property
    def labels(self) -> tuple[Label, ...]:
        return (self.column, *self.names)

    @property
    def dating(self) -> list[Label]:
        """The labels that say when: the column's, and the row's first."""
        dated = [label for label in self.names if label.when][:1]
        return [label for label in (*dated, self.column) if label.when]

    @property
    def period(self) -> Period:
        period = UNDATED
        for label in self.dating:
            period = period.filled(label.period)
        return period

    @property
    def amount(self) -> Amount | None:
        return read_cell(self.cell, self.sheet.table.decimal_comma) if self.is_figure else None

    @property
    def subject(self) -> str:
        names = [label.name for label in self.names if label.name][:_NAMES_A_ROW]
        measure = self.column.name
        if names and (not self.column.words - of_class("minor") or self._row_names_the_measure):
            measure, *names = *names, measure if self.column.words - of_class("minor") else ""
        own = frozenset().union(*(label.words for label in self.labels))
        # Under "Earnings per share", a line called "Net income" is not the net income.
        if self.section and (not measures(own) or (_is_unscaled(self.section.words) and not _is_unscaled(own))):
            names.append(self.section.name)
        params = self.sheet.origin.params
        names += [value for name, value in params.items() if _ENTITY_PARAMETER.search(name) and self._is_one(value)]
        whose = ", ".join(dict.fromkeys(filter(None, names)))
        subject = " for ".join(filter(None, (measure or "Value", whose)))
        return subject[0].upper() + subject[1:]

    @property
    def when(self) -> str:
        written = " ".join(label.when for label in self.dating)
        return written and f"{'on' if self.period.day and not written.startswith('the') else 'in'} {written}"

    def sentence(self) -> str:
        """Such as "Revenue for QLMR in 2025-Q2: $412.5 million."."""
        return f"{self.subject} {self.when}".rstrip() + f": {self.value.rstrip('.')}."

    @property
    def _row_names_the_measure(self) -> bool:
        return not measures(self.column.words) and bool(measures(self.names[0].words))

    def _is_one(self, value: object) -> bool:
        return isinstance(value, str) and "," not in value and all(value != label.name for label in self.names)

    @property
    def value(self) -> str:
        text = " ".join(cell_text(self.cell).split())
        amount = self.amount
        if amount is None or amount.scale or amount.unit.value:
            return text
        unit = next((label.unit for label in self.labels if label.unit), None)
        if self.is_share:
            unit = Unit(percent=True)
        if unit is None:
            about = frozenset().union(*(label.words for label in (*self.labels, self.section) if label))
            unit = Unit() if _is_unscaled(about) else self.sheet.unit
            unit = Unit(scale=unit.scale) if about & of_class("counted") else unit
        sign = "-" if amount.sign < 0 else ""
        digits = f"{amount.size:,.{amount.decimals}f}"
        if unit.percent:
            return f"{sign}{digits}%"
        own = re.search(r"[A-Z]{0,3}[$€£¥₹]|[A-Z]{3}", text)
        currency = own[0] if own else unit.currency
        return f"{sign}{currency}{' ' * currency.isalpha()}{digits} {unit.scale}".strip()


def facts(excerpts: Sequence[tuple[int, Excerpt]]) -> list[Fact]:
    return [
        fact
        for index, excerpt in excerpts
        for table in tables_of(excerpt)
        for fact in _facts(_sheet(index, excerpt, table), rows_of(excerpt, table))
    ]


def tables_of(excerpt: Excerpt) -> list[Table]:
    tables, span = excerpt.source.content.tables, excerpt.span
    if excerpt.table is not None:
        return [tables[excerpt.table]]
    return [table for table in tables if span and table.extent and span.start <= table.extent.start < span.end]


def rows_of(excerpt: Excerpt, table: Table) -> Sequence[int]:
    return range(table.body, len(table.rows)) if excerpt.rows is None else excerpt.rows


def source_words(origin: Origin) -> Terms:
    return frozenset(terms(" ".join([origin.name, origin.filename or "", *map(str, origin.params.values())])))


def _is_unscaled(words: Terms) -> bool:
    units = {vocabulary().measures[term].unit for term in measures(words)}
    return bool(words & of_class("unscaled") or units & {"per share", "percent", "multiple", "days"})


def _sheet(index: int, excerpt: Excerpt, table: Table) -> Sheet:
    origin = excerpt.source.origin
    context = source_words(origin) | frozenset(terms(f"{table.title} {table.sheet or ''}"))
    unit = unit_in(f"{table.title}\n{table.labels[0] if table.labels else ''}")
    above = table.title.strip().rpartition("\n")[2]
    columns = tuple(under(above, read_label(label[:LONGEST_NAME], table.day_first)) for label in table.labels)
    rows = [table.rows[row] for row in rows_of(excerpt, table)]
    numeric = tuple(_holds_figures([row[at] for row in rows]) for at in range(len(columns)))
    is_primary = _is_primary(excerpt.source.content, table)
    headings = [*table.title.splitlines(), table.sheet or "", origin.name]
    is_statement = is_primary or any(map(_heads_a_statement, headings))
    if is_statement and not unit.currency:
        # A statement prints its currency sign on its first line and on totals only.
        signs = {sign for row in rows for cell in row for sign in _SIGN.findall(cell_text(cell)[:2])}
        unit = replace(unit, currency=signs.pop() if len(signs) == 1 else "")
    return Sheet(index, origin, table, context, is_statement, is_primary, unit, columns, numeric)


def _is_primary(content: Content, table: Table) -> bool:
    return bool(
        content.pages and table.extent and content.page_at(table.extent.start) in content.derive(_statement_pages)
    )


def _statement_pages(content: Content) -> set[int | None]:
    # This imports the search library, which only a PDF needs here.
    from gateway.sources.selection.financials import statement_leaves

    numbers = (content.derive(leaves)[at].numbers[0] for run in content.derive(statement_leaves).values() for at in run)
    return {content.derive(passages)[number].page for number in numbers}


def _heads_a_statement(line: str) -> bool:
    titles = spelling.LISTS["statements"]
    is_heading = len(line.split()) <= _WORDS_A_HEADING and not line.endswith((":", "."))
    return is_heading and any(_letters(title) in _letters(line) for title in titles)


def _letters(text: str) -> str:
    """A PDF may break a heading's words anywhere."""
    return re.sub("[^a-z]+", "", text.lower()).replace("statements", "statement")


def _facts(sheet: Sheet, rows: Sequence[int]) -> Iterator[Fact]:
    table, numeric, section = sheet.table, sheet.numeric, None
    for row in rows:
        cells = {at: cell for at, cell in enumerate(table.rows[row][: len(numeric)]) if not is_blank(cell)}
        names = {
            at: read_label(cell_text(cell), table.day_first)
            for at, cell in cells.items()
            if not numeric[at] and len(cell_text(cell)) <= LONGEST_NAME and "://" not in cell_text(cell)
        }
        if table.keys is None and len(cells) == len(names) == 1 and any(numeric):
            [heading] = names.values()
            section = section if _SCALE_NOTE.match(heading.name) else heading
            continue
        for at in cells:
            if numeric[at] or (at in names and at != min(names)):
                others = tuple(label for place, label in names.items() if place != at)
                yield Fact(sheet, row, section, others, at)
        if any(label.name.lower().startswith("total") for label in names.values()):
            section = None


def _holds_figures(cells: Sequence[Cell]) -> bool:
    """A column of years alone names its rows. Among other figures, 2010 is one too."""
    filled = [cell for cell in cells if not is_blank(cell) and not is_year(cell)]
    return sum(map(is_figure, filled)) * 2 > len(filled)
