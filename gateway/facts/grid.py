"""A table of any layout, as values along dimensions: records or a grid, long or wide, all come to the same."""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from gateway.domain.content import Table, cell_text
from gateway.domain.locator import CellAt
from gateway.facts.columns import Holds, heading_of, holds, row_periods, with_lengths
from gateway.facts.dimension import Dimension, Kind, Timeline
from gateway.facts.fact import Fact, Value
from gateway.facts.titles import Title
from gateway.language.amounts import NO_CURRENCY, Unit, read_cell, read_number
from gateway.language.fiscal import Calendar
from gateway.language.notation import UNSAID, Notation, read_notation
from gateway.language.periods import UNDATED, Period
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary
from gateway.language.wording import Wording, joined, label, merged, units_of

_KINDS = {Holds.LABELS: Kind.LABEL, Holds.KEYS: Kind.LABEL, Holds.ENTITIES: Kind.ENTITY, Holds.NOTES: Kind.NOTE}
# Only a table of at most this many rows is read for section headings, and for periods within its labels.
_STATEMENT_ROWS = 400
_SHARE_COUNTS = re.compile(r"[\w -]{0,40}\bshares (?:outstanding )?used\b", re.IGNORECASE)
# What the SEC adds to a heading, and a heading that only names the statement.
_SEC_MARK = re.compile(r"^.*\bStatements?\b.*\[Abstract\]$| \[(?:Abstract|Member)\]")


class Grid:
    def __init__(self, number: int, table: Table, title: Title, calendar: Calendar | None = None) -> None:
        self.number, self.table, self.title = number, table, title
        body = range(table.body, len(table.rows))
        headings = [heading_of(table, column) for column in range(len(table.rows[0]) if table.rows else 0)]
        self.holds = [holds(table, column, heading, body) for column, heading in enumerate(headings)]
        self.columns = [column for column, each in enumerate(self.holds) if each in (Holds.VALUES, Holds.KEYS)]
        self._numbers: dict[int, Sequence[float]] = {}
        self._last: tuple[object, Fact | None] = None, None
        self._percents: dict[tuple[bool, int], tuple[float, ...]] = {}
        # The rows that hold values, and the heading of the section that each stands in.
        self.rows, self._sections = self._sectioned(body)
        # Not a method, which would make a cycle, and keep the table in memory after its last use.
        read = partial(_read_key, table)
        self.across = Dimension(self.columns, ((_heading(table, column),) for column in self.columns), read)
        if not any(each is Holds.VALUES for each in self.holds):
            self.rows = []
        pair = [
            column
            for column, each in enumerate(self.holds)
            if each is Holds.LABELS and headings[column].has("pair_column")
        ]
        self.down = [
            Dimension(self.rows, self._keys(column), read, headings[column], _KINDS[each])
            for column, each in enumerate(self.holds)
            if each in _KINDS and not (len(pair) == 2 and column in pair)
        ]
        if len(pair) == 2:
            pairs = (("/".join(cell_text(table.rows[row][column]) for column in pair),) for row in self.rows)
            self.down.append(Dimension(self.rows, pairs, read, kind=Kind.ENTITY))
        dated = {column: headings[column] for column, each in enumerate(self.holds) if each is Holds.PERIODS}
        terms = {column: heading for column, heading in dated.items() if heading.has("term_column")}
        dates = {column: heading for column, heading in dated.items() if column not in terms}
        self.terms = Timeline(self.rows, row_periods(table, terms, self.rows), is_term=True) if terms else None
        down = row_periods(table, dates, self.rows) if dates else [self._period_in_labels(row) for row in self.rows]
        across = [headings[column].period for column in self.columns]
        self.row_periods = Timeline(self.rows, self._completed(down, calendar))
        self.column_periods = Timeline(self.columns, self._completed(across, calendar))
        self.period = calendar.named(title.period) if calendar else title.period

    def numbers(self, column: int) -> Sequence[float]:
        """A column's numbers as printed, by row; NaN where there is none."""
        if column not in self._numbers:
            comma = self.table.decimal_comma
            self._numbers[column] = array("d", (read_number(row[column], comma) for row in self.table.rows))
        return self._numbers[column]

    def period_at(self, row: int, column: int) -> Period:
        down, across = self.row_periods.period_of(row), self.column_periods.period_of(column)
        if down.is_dated and across.is_dated:
            return whole if (whole := merged([down, across])).is_dated else across
        return down if down.is_dated else across if across.is_dated else self.period

    def fact(self, row: int, column: int, outer: Notation = UNSAID) -> Fact | None:
        """`outer` is what the source's name and parameters say of its numbers."""
        key, last = (row, column, outer), self._last
        if last[0] != key:
            # Checking one figure asks for its cell several times over.
            self._last = last = key, self._fact(row, column, outer)
        return last[1]

    def _fact(self, row: int, column: int, outer: Notation) -> Fact | None:
        cell = self.table.rows[row][column]
        if not (amount := read_cell(cell, self.table.decimal_comma)):
            return None
        down = [each.label_of(row) for each in self.down if each.kind is not Kind.NOTE]
        across = self.across.label_of(column)
        whole = joined([*down, across])
        # "EUR/USD" and "Oak Asset Management" are names, and say nothing of their rows' units.
        plain = [each.label_of(row) for each in self.down if each.kind is Kind.LABEL]
        measured = whole if len(plain) == len(down) else joined([*plain, across])
        notation = self._notation(row, column, plain, across, measured, outer)
        unit = amount.unit if amount.unit is not Unit.PLAIN or amount.currency else notation.unit
        if unit is Unit.PLAIN and not amount.currency and self._heads_percents(row, column, amount.decimals):
            unit = Unit.PERCENT
        if unit is Unit.PLAIN:
            can_be_rate = not (amount.currency or amount.scale) and _unit_of(measured) not in (
                "money",
                "per share",
                "count",
            )
            percents = self._as_percent(row, column, marked=False) if can_be_rate else ()
            value = Value(
                amount.signed, amount.scale or notation.scale, amount.currency or notation.currency, unit, percents
            )
        elif unit is Unit.PERCENT and amount.unit is Unit.PLAIN and not isinstance(cell, str | int):
            value = Value(amount.signed, percents=self._as_percent(row, column, marked=True))
        else:
            value = Value(amount.signed, unit=unit)
        named = [cell_text(self.table.rows[row][at]).strip() for at, each in enumerate(self.holds) if each in _NAMING]
        row_label = ", ".join(list(filter(None, named))[:3])[:120]
        place = CellAt(self.number, row, column)
        entity = NO_TERMS.union(*(each.label_of(row).terms for each in self.down if each.kind is Kind.ENTITY))
        period = self.period_at(row, column)
        return Fact(
            value,
            place,
            cell_text(cell),
            whole,
            self.title.words,
            period,
            row_label,
            across.text,
            entity,
            self.title.is_statement,
        )

    def terms_at(self, row: int, column: int) -> Terms:
        return self.across.label_of(column).terms.union(
            self.title.words.names, *(each.label_of(row).terms for each in self.down)
        )

    def _notation(
        self, row: int, column: int, down: Sequence[Wording], across: Wording, whole: Wording, outer: Notation
    ) -> Notation:
        texts = [cell_text(self.table.rows[row][at]) for at, each in enumerate(self.holds) if each is Holds.NOTATION]
        own = UNSAID
        # What stands over a column of one period holds for many measures, as a title does.
        is_over = across.period.is_dated and not across.keywords
        for text in (*(each.text for each in down), "" if is_over else across.text, *texts):
            own = own.under(read_notation(text))
        above = read_notation(self._sections.get(row, "")).under(self.title.notation).under(outer)
        above = read_notation(across.text).under(above) if is_over else above
        unit = _unit_of(whole)
        if unit == "count" or (unit is None and whole.has("counted") and not whole.has("unscaled")):
            above = replace(above, scale=above.share_scale or above.scale, currency=NO_CURRENCY)
        elif (
            unit in ("per share", "percent", "multiple", "days")
            or (unit is None and whole.has("unscaled"))
            or whole.has("per_share")
        ):
            above = replace(above, scale=None)
        if own.scale == 0.01 and above.scale and "(c)" in whole.text:
            # Among millions that marks a footnote, and not cents.
            own = replace(own, scale=None)
        notation = own.under(above)
        return replace(notation, currency=NO_CURRENCY) if units_of(whole) & {"percent", "multiple"} else notation

    def _heads_percents(self, row: int, column: int, decimals: int) -> bool:
        """A printed table gives the per cent sign in a column's first row only."""
        if not isinstance(self.table.rows[row][column], str) or len(self.rows) > _STATEMENT_ROWS:
            return False
        for above in (each for each in reversed(self.rows) if each < row):
            amount = read_cell(self.table.rows[above][column])
            if amount and (amount.is_rate or amount.currency):
                is_first = above == self.rows[0] or above - 1 not in self._sections
                return (
                    amount.is_rate
                    and is_first
                    and amount.decimals == decimals
                    and abs(self.numbers(column)[row]) < 1000
                )
        return False

    def _as_percent(self, row: int, column: int, *, marked: bool) -> tuple[float, ...]:
        """Whether plain numbers are fractions or per cent, by the other numbers of their measure."""
        by_row = any(each.has_measures for each in self.down) and not self.across.has_measures
        if (key := (by_row, row if by_row else column)) not in self._percents:
            like = (
                [self.numbers(each)[row] for each in self.columns]
                if by_row
                else self.numbers(column)[self.table.body :][:500]
            )
            sizes = [abs(each) for each in like if each == each]
            largest = max(sizes, default=0)
            if largest >= 10 or (marked and largest > 1):
                self._percents[key] = (1,)
            elif largest < 1 and any(round(each, 2) != each for each in sizes):
                self._percents[key] = (100, 1) if marked else (100,)
            else:
                self._percents[key] = (100, 1) if largest < 1 and not marked else (1, 100)
        return self._percents[key]

    def _sectioned(self, body: range) -> tuple[list[int], dict[int, str]]:
        if len(body) > _STATEMENT_ROWS or self.table.keys:
            return list(body), {}
        rows, headings = [], {}
        for row in body:
            cells = self.table.rows[row]
            texts = [text for cell in cells if (text := cell_text(cell).strip())]
            values = [cells[column] for column in self.columns if self.holds[column] is Holds.VALUES]
            is_dated = len(texts) == 1 and label(texts[0]).period.is_dated and texts[0] == cell_text(cells[0]).strip()
            if any(read_cell(cell) or cell_text(cell).strip() in ("-", "–", "—") for cell in values) and not is_dated:
                rows.append(row)
            # The SEC puts such a row, which names nothing, under each segment's.
            elif texts and not texts[0].endswith("[Line Items]"):
                headings[row] = _SEC_MARK.sub("", " ".join(texts))
        return rows, _sections(self.table, rows, headings)

    def _keys(self, column: int) -> list[tuple[str, ...]]:
        texts = [cell_text(self.table.rows[row][column]).strip() for row in self.rows]
        if not self._sections or column != self.holds.index(self.holds[column]):
            return [(text,) for text in texts]
        keys: list[tuple[str, ...]] = []
        for row, text in zip(self.rows, texts, strict=True):
            # "% of revenue" and "Percent change" are said of the line above.
            own = label(text)
            continues = keys and (
                text.startswith("%")
                or (own.has("share") and not own.names)
                or (own.keywords <= vocabulary()["change"] and own.keywords)
            )
            keys.append(
                (
                    text,
                    self._sections[row],
                    *([keys[-1][-1] if len(keys[-1]) > 2 else keys[-1][0]] if continues else []),
                )
            )
        return keys

    def _period_in_labels(self, row: int) -> Period:
        if len(self.rows) > _STATEMENT_ROWS:
            return UNDATED
        own = self.down[0].label_of(row) if self.down and self.down[0].kind is Kind.LABEL else None
        # "Balance at 31 March 2019" is dated, and "Notes due 2027" beside columns of years is not.
        if own and own.period.is_dated and not (own.keywords and self._has_dated_columns()):
            return own.period
        return label(self._sections.get(row, "")).period

    def _has_dated_columns(self) -> bool:
        return any(self.across.label_of(column).period.named_year for column in self.columns)

    def _completed(self, periods: Sequence[Period], calendar: Calendar | None) -> Sequence[Period]:
        """With what the title says of them all, as "Years ended December 31" does, and by the filer's names."""
        above = self.title.period

        def completed(period: Period) -> Period:
            if (
                period.is_dated
                and (not above.named_year or not period.named_year)
                and not (period.months and above.months not in (0, period.months))
            ):
                period = whole if (whole := merged([period, above])).is_dated else period
            return calendar.named(period) if calendar else period

        done = {period: completed(period) for period in set(periods)} if above != UNDATED or calendar else None
        return with_lengths([done[period] for period in periods] if done else periods)


_NAMING = (Holds.LABELS, Holds.KEYS, Holds.ENTITIES, Holds.PERIODS)


def _sections(table: Table, rows: Sequence[int], headings: dict[int, str]) -> dict[int, str]:
    """The headings that each row stands under. One above a heading that recurs, as a segment's does, holds with it."""
    counts = Counter(headings.values())
    sections, outer, section = {}, "", ""
    for row in sorted([*rows, *headings]):
        if row not in headings:
            sections[row] = f"{outer} {section}".strip()
            first = next(text for cell in table.rows[row] if (text := cell_text(cell).strip()))
            section = "" if label(first).has("total") and not label(section).period.is_dated else section
        elif counts[headings[row]] > 1:
            section = headings[row]
        elif counts[headings.get(row + 1, "")] > 1:
            outer = headings[row]
        else:
            outer, section = "", headings[row]
    return sections


def _read_key(table: Table, key: tuple[str, ...]) -> Wording:
    own = joined(label(text, table.day_first) for text in (key[0], *key[2:]))
    if not any(key[1:2]):
        return own
    section = label(key[1], table.day_first)
    if _SHARE_COUNTS.match(key[1]) and (counted := label(f"{key[0].partition('(')[0]} shares")).measures:
        # "Diluted" under "Shares used in computing earnings per share" is no amount per share.
        return replace(counted, terms=counted.terms | section.terms - section.measures, text=key[0])
    if units_of(section) == {"per share"} and units_of(own) == {"money"} and _has_cents(table, key[0]):
        # "Net income" under "Earnings per share" is so much a share.
        own = own.without(own.measures)
    if own.measures and section.measures - own.measures:
        # The lines that add up to "Adjusted EBITDA" are not adjusted themselves.
        section = section.without(section.bases)
    whole = joined([own, section])
    # A section's heading need not be said, unless the label means nothing without it.
    is_part = not own.keywords or (not own.measures and len(whole.measures - section.measures) == 1)
    keywords = whole.keywords if is_part else own.keywords | (section.bases & section.keywords)
    return replace(own, terms=own.terms | section.terms | whole.terms, names=whole.names, keywords=keywords)


def _has_cents(table: Table, text: str) -> bool:
    cells = (cell for row in table.rows if cell_text(row[0]).strip() == text for cell in row[1:])
    return any((amount := read_cell(cell, table.decimal_comma)) and amount.decimals == 2 for cell in cells)


def _heading(table: Table, column: int) -> str:
    return table.labels[column] if column < len(table.labels) else ""


def _unit_of(words: Wording) -> str | None:
    units = {vocabulary().measures[term].unit for term in words.measures}
    is_relative = any(map(words.has, ("change", "share", "year_on_year")))
    return units.pop() if len(units) == 1 and not is_relative else None
