"""A table as labelled numbers: which cells are values, and what the others say of them.

Building a sheet reads each label once and no value. Rows that differ only in their period share one line.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from gateway.attribution.figures import vocabulary, words
from gateway.attribution.figures.amounts import NO_CURRENCY, Currency, Unit, read_cell
from gateway.attribution.figures.axis import Axis, Line, Name, label_name, proper_name, ticker_name
from gateway.attribution.figures.columns import Kind, cell_period, column_kinds, split_period
from gateway.attribution.figures.notation import UNSAID, Notation, read_notation
from gateway.attribution.figures.periods import UNDATED, Period, length_in
from gateway.attribution.figures.timeline import Timeline
from gateway.attribution.figures.words import Terms
from gateway.domain.content import Cell, Table, cell_text

# Statements are short. A longer table is not searched for sections and further headers.
_LONGEST_STATEMENT = 400
_STREET = re.compile(r"(?i)(?<![^\W_])street(?![^\W_])")
_NAMERS = {Kind.LABEL: label_name, Kind.NAME: proper_name, Kind.TICKER: ticker_name}


@dataclass(eq=False)
class Sheet:
    """The rows of a table that stand under one header."""

    number: int
    table: Table
    labels: Sequence[str]
    kinds: Sequence[Kind]
    rows: Axis
    columns: Axis
    notation: Notation
    # The words of its title and of the header above its labels.
    title: Terms
    _timelines: dict[object, tuple[Timeline, list[tuple[int, int]]]] = field(default_factory=dict)

    @cached_property
    def lists_entities(self) -> bool:
        return Kind.TICKER in self.kinds or Kind.NAME in self.kinds

    @cached_property
    def headers(self) -> Terms:
        """The words above the columns that hold no values, such as "ex-dividend date" and "analyst firm"."""
        return words.term_set(
            text for text, kind in zip(self.labels, self.kinds, strict=True) if kind is not Kind.VALUE
        )

    @cached_property
    def has_rate_rows(self) -> bool:
        return any(line.notation.unit is not Unit.PLAIN or line.terms & words.RATES for line in self.rows.lines)

    @cached_property
    def printed_currency(self) -> Currency:
        """A statement prints the sign on its first and last lines, and means it for all."""
        cells = (row[at] for row in self.table.rows[:60] for line in self.columns.lines[:8] for at in line.members[:2])
        amounts = (read_cell(cell) for cell in cells if isinstance(cell, str))
        found = {amount.currency for amount in amounts if amount and amount.currency}
        return found.pop() if len(found) == 1 else NO_CURRENCY

    def timeline(self, row: Line, column: Line) -> tuple[Timeline, list[tuple[int, int]]]:
        """The periods where two lines cross, and for each its row and its place in `column.members`."""
        across = tuple(self.columns.periods.get(member, UNDATED) for member in column.members)
        if (row, across) not in self._timelines:
            down = self.rows.periods
            points = (
                [(down.get(member, UNDATED), member, 0) for member in row.members]
                if across == (UNDATED,)
                else [
                    (
                        period.filled(down.get(member, UNDATED)) if period.is_dated else down.get(member, UNDATED),
                        member,
                        at,
                    )
                    for member in row.members
                    for at, period in enumerate(across)
                ]
            )
            points.sort(key=lambda point: Timeline.order(point[0]))
            self._timelines[row, across] = Timeline([point[0] for point in points]), [point[1:] for point in points]
        return self._timelines[row, across]

    def texts(self, line: Line) -> list[str]:
        """The cells that name a line of rows."""
        cells = zip(self.table.rows[line.members[0]], self.kinds, strict=False)
        return [cell_text(cell) for cell, kind in cells if kind in _NAMERS]

    def row_label(self, row: int) -> str:
        cells = zip(self.table.rows[row], self.kinds, strict=False)
        shown = (cell_text(cell).strip() for cell, kind in cells if kind in _NAMERS or kind is Kind.PERIOD)
        return " ".join(" ".join([text for text in shown if text][:3]).split())


def sheets(number: int, table: Table) -> Iterator[Sheet]:
    width = max(len(table.labels), len(table.rows[0]) if table.rows else 0)
    labels: Sequence[str] = [*table.labels, *[""] * (width - len(table.labels))]
    start = table.body
    if table.keys is None and len(table.rows) <= _LONGEST_STATEMENT:
        for row in range(start, len(table.rows)):
            if _is_header(table.rows[row]):
                if sheet := _sheet(number, table, labels, range(start, row)):
                    yield sheet
                labels, start = _relabelled(labels, table.rows[row], replace=sheet is not None), row + 1
    if sheet := _sheet(number, table, labels, range(start, len(table.rows))):
        yield sheet


def _is_header(row: Sequence[Cell]) -> bool:
    """A row with different periods, and no values, where the values stand."""
    cells = {text for cell in row[1:] if (text := cell_text(cell).strip())}
    others = {cell for cell in cells if not split_period(cell)[1].named_year}
    return len(cells - others) > max(1, len(others)) and not any(map(read_cell, others))


def _relabelled(labels: Sequence[str], row: Sequence[Cell], replace: bool) -> list[str]:
    kept = [split_period(label)[0] if replace else label for label in labels]
    return [f"{label} {cell_text(cell)}".strip() for label, cell in zip(kept, row, strict=False)]


def _sheet(number: int, table: Table, labels: Sequence[str], body: range) -> Sheet | None:
    kinds = column_kinds(table, labels, body)
    if Kind.VALUE not in kinds:
        return None
    stubs = " ".join(label for label, kind in zip(labels, kinds, strict=True) if kind is Kind.LABEL)
    title = f"{table.title}\n{table.sheet or ''}\n{stubs if table.keys is None else ''}"
    plain = list(labels)
    for banner in _banners(table):
        plain, title = [label.replace(banner, "") for label in plain], f"{title}\n{banner}"
    columns = _columns(table, plain, kinds, body, title)
    years_across = any(period.named_year for period in columns.periods.values())
    rows = _Rows(table, labels, kinds, years_across).read(body)
    notation = read_notation(title)
    if columns.periods and not rows.periods:
        # Over columns of periods, a scale that is saved in one header cell holds for all.
        notation = notation.under(next((each for each in map(read_notation, labels) if each.scale), UNSAID))
    common = frozenset(words.terms(title[-600:]))
    for line in rows.lines if table.extent is None else ():
        line.common = common - {words.PER_SHARE}
    return Sheet(number, table, labels, kinds, rows, columns, notation, common)


def _columns(table: Table, labels: Sequence[str], kinds: Sequence[Kind], body: range, title: str) -> Axis:
    values = [at for at, kind in enumerate(kinds) if kind is Kind.VALUE]
    texts, periods = dict(enumerate(labels)), {}
    heading = split_period(title[-200:])[1]
    heading = (UNDATED if heading.named_year else heading)._replace(months=length_in(title))
    years_down = _has_years_down(table, labels, kinds, body)
    for column in values:
        text, period = split_period(labels[column], table.day_first)
        if period.is_dated and not (years_down and period.named_year):
            texts[column], periods[column] = text, _whole(period.filled(heading), table)
    meant = vocabulary.AMONG_COMPANIES if Kind.TICKER in kinds else {}
    spelled = {column: _STREET.sub("estimate", meant.get(texts[column].lower(), texts[column])) for column in values}
    names = {column: label_name(text) for column, text in spelled.items()}
    for left, right in pairwise(values):
        # Under "Change", a column headed "Amount" is followed by one headed "Percent".
        if words.CHANGE in names[left].terms and names[right].terms <= words.MINOR and right not in periods:
            names[right] = Name(names[right].terms | {words.CHANGE}, frozenset([words.CHANGE]))
    plain = [period for column, period in periods.items() if names[column].terms.isdisjoint(words.DISTINCTIVE)]
    lines: dict[object, Line] = {}
    seen: set[object] = set()
    for column in values:
        name, notation = names[column], read_notation(labels[column])
        if column in periods and name.terms.isdisjoint(words.DISTINCTIVE) and len(set(plain)) == len(plain) > 1:
            # Beside a period that no other column has, words such as "restated" or "53 weeks" make no other series.
            name = Name(frozenset(), frozenset())
        key: object = (name, notation.unit, _mostly_percent(table, column, body))
        while (key, periods.get(column)) in seen:
            key = (key,)
        seen.add((key, periods.get(column)))
        label = " ".join(texts[column].split()) if name.terms else ""
        lines.setdefault(key, Line(label, (name,), notation=notation)).members.append(column)
    return Axis(list(lines.values()), periods)


def _has_years_down(table: Table, labels: Sequence[str], kinds: Sequence[Kind], body: range) -> bool:
    cells = (
        (table.rows[row][at], labels[at]) for row in body[:3] for at, kind in enumerate(kinds) if kind is Kind.PERIOD
    )
    return any(cell_period(cell, label, table.day_first).named_year for cell, label in cells)


def _banners(table: Table) -> list[str]:
    """The header cells that span every column, though they are saved in one: "Payments due by period"."""
    rows = (
        [text for cell in row[1:] if (text := " ".join(cell_text(cell).split()))] for row in table.rows[: table.body]
    )
    alone = [cells[0] for cells in rows if len(cells) == 1 and len(cells[0].split()) > 2 and len(table.labels) > 2]
    return [text for text in alone if not split_period(text)[1].is_dated and not length_in(text)]


def _mostly_percent(table: Table, column: int, body: range) -> bool:
    cells = [text for row in body[:12] if (text := cell_text(table.rows[row][column]).strip())]
    return 2 * sum("%" in cell for cell in cells) > len(cells)


def _whole(period: Period, table: Table) -> Period:
    """A bare year is a whole year, except in a document, where the words above it may not have been read."""
    bare = period.year and not (period.quarter or period.half or period.month or period.months)
    return period._replace(months=12) if bare and table.extent is None else period


class _Rows:
    """Reads the labels down a table, keeping track of the section that each row is in."""

    def __init__(self, table: Table, labels: Sequence[str], kinds: Sequence[Kind], years_across: bool) -> None:
        self._table, self._labels, self._kinds, self._years_across = table, labels, kinds, years_across
        self._values = [at for at, kind in enumerate(kinds) if kind is Kind.VALUE]
        self._dates = [at for at, kind in enumerate(kinds) if kind in (Kind.PERIOD, Kind.PUBLISHED)]
        self._texts = [at for at, kind in enumerate(kinds) if kind in _NAMERS or kind is Kind.NOTATION]
        self._is_statement = table.keys is None and len(table.rows) <= _LONGEST_STATEMENT and not self._dates
        self._lines: dict[object, Line] = {}
        self._periods: dict[int, Period] = {}
        self._sections: list[str] = []
        self._section_is_new = False
        self._has_loose_rows = False
        self._last = 0

    def read(self, body: range) -> Axis:
        self._last = body.stop - 1
        if self._dates:
            return self._read_dated(body)
        for row in body:
            cells = self._table.rows[row]
            texts = tuple(cell_text(cells[at]).strip() for at in self._texts)
            if any(cells[at] not in (None, "") for at in self._values):
                self._add(row, cells, texts)
            elif self._is_statement and any(texts):
                self._sections = [*self._sections[-1:] * self._section_is_new, " ".join(texts)]
                self._section_is_new = True
        return Axis(list(self._lines.values()), self._periods)

    def _read_dated(self, body: range) -> Axis:
        """A table with a column of periods has no sections, and may be very long."""
        rows, day_first, first = self._table.rows, self._table.day_first, self._dates[0]
        is_one_date = len(self._dates) == 1
        for row in body:
            cells = rows[row]
            period = cell_period(cells[first], self._labels[first], day_first) if is_one_date else self._period(cells)
            texts = tuple([cell_text(cells[at]).strip() for at in self._texts]) if self._texts else ()
            if period is not UNDATED:
                self._periods[row] = period if period.month else _whole(period, self._table)
            elif not any(texts):
                # An empty row, or one that says "Total" in place of a period.
                if not (label := cell_text(cells[first]).strip()):
                    continue
                self._lines[row] = Line(label, (label_name(label),), members=[row])
                continue
            key = tuple(map(str.lower, texts))
            if key not in self._lines:
                self._lines[key] = self._line(texts, "", True, cells)
            self._lines[key].members.append(row)
        return Axis(list(self._lines.values()), self._periods)

    def _add(self, row: int, cells: Sequence[Cell], texts: tuple[str, ...]) -> None:
        if self._section_is_new and texts and texts[0][:1].islower() and not self._sections[-1].endswith(":"):
            # A label that was wrapped over two rows.
            texts = (f"{self._sections.pop()} {texts[0]}", *texts[1:])
        period, section = UNDATED, " ".join(self._sections)
        if row == self._last and self._has_loose_rows and "".join(texts).lower() in ("", "total"):
            # The last line adds up the whole table, and not just its last section.
            section = ""
        self._has_loose_rows = self._has_loose_rows or (not section and not self._lines)
        if self._is_statement and texts and not self._years_across:
            (stub, own), (section, above) = split_period(texts[0]), split_period(section)
            texts, period = (stub, *texts[1:]), _whole(own.filled(above), self._table)
        if period.is_dated:
            self._periods[row] = period
        key: object = (tuple(map(str.lower, texts)), section)
        if self._is_statement and not period.is_dated and key in self._lines:
            key = row
        if key not in self._lines:
            self._lines[key] = self._line(texts, section, period.is_dated, cells)
        self._lines[key].members.append(row)
        if self._lines[key].is_total and not self._section_is_new:
            self._sections = self._sections[:-1]
        self._section_is_new = False

    def _period(self, cells: Sequence[Cell]) -> Period:
        period, published = UNDATED, UNDATED
        for at in self._dates:
            found = cell_period(cells[at], self._labels[at], self._table.day_first)
            if self._kinds[at] is Kind.PUBLISHED or (found.day and period.day):
                published = found
            else:
                period = period.filled(found) if period.is_dated else found
        if published.is_dated:
            period = period._replace(reported=published.end) if period.is_dated else published
        return _whole(period, self._table)

    def _line(self, texts: tuple[str, ...], section: str, dated: bool, cells: Sequence[Cell]) -> Line:
        kinds = [self._kinds[at] for at in self._texts]
        named = [(text, kind) for text, kind in zip(texts, kinds, strict=True) if text and kind in _NAMERS]
        label = " ".join(" ".join(text for text, _ in named[:2]).split())
        names = [_NAMERS[kind](text) for text, kind in named]
        around = label_name(section).terms if section else frozenset()
        if self._is_statement and self._texts and not dated and all(name.terms <= {words.TOTAL} for name in names):
            # A row without a label, like one labelled "Total", adds up its section.
            names = [Name(frozenset([words.TOTAL]), frozenset([words.TOTAL]))]
            label = f"Total {section}".strip(" :")
        notation = UNSAID
        for text, kind in zip((*texts, section), (*kinds, Kind.LABEL), strict=True):
            notation = notation.under(read_notation(text)) if kind in (Kind.LABEL, Kind.NOTATION) else notation
        if self._is_statement and notation is UNSAID and _all_percent([cells[at] for at in self._values]):
            notation = Notation(unit=Unit.PERCENT)
        return Line(label, tuple(names), around, notation)


def _all_percent(cells: Sequence[Cell]) -> bool:
    """Statements print the per cent sign in the first column alone as often as in all."""
    first = next(filter(None, map(read_cell, cells)), None)
    return first is not None and first.unit is Unit.PERCENT
