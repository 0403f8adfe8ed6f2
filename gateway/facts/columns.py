"""What each column of a table holds, and the period of each row."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from gateway.domain.content import Table, cell_text
from gateway.language.amounts import read_cell
from gateway.language.periods import UNDATED, Period, read_period
from gateway.language.spelling import CURRENCY_CODES
from gateway.language.vocabulary import vocabulary
from gateway.language.wording import Wording, label, merged

_SAMPLE = 24
_NOTE_WORDS = 12


class Holds(Enum):
    VALUES = auto()
    LABELS = auto()
    # Numbers that also tell rows apart, such as strikes.
    KEYS = auto()
    ENTITIES = auto()
    NOTES = auto()
    PERIODS = auto()
    # A currency or a unit for the row's values.
    NOTATION = auto()
    NOTHING = auto()


def holds(table: Table, column: int, heading: Wording, rows: Sequence[int]) -> Holds:
    """By its heading and by what most of its cells are. The size of its numbers plays no part."""
    if heading.terms and heading.terms <= vocabulary()["note_column"] and not heading.period.is_dated and column:
        return Holds.NOTES
    is_plain = heading.keywords and not (heading.has("period_column") or heading.has("key_column"))
    if is_plain and all(type(table.rows[row][column]) in (int, float) for row in rows[:_SAMPLE]):
        return Holds.VALUES
    sample = rows[:: max(1, len(rows) // _SAMPLE)]
    cells = [
        text for row in sample if (text := cell_text(table.rows[row][column]).strip()) and any(map(str.isalnum, text))
    ]
    if not cells:
        return Holds.NOTHING
    amounts = sum(read_cell(text, table.decimal_comma) is not None for text in cells)
    periods = sum(read_period(text, table.day_first) is not None for text in cells)
    is_timed = not heading.period.is_dated and (
        _only(heading, "period_column") or (column == 0 and not heading.keywords)
    )
    if periods >= 0.8 * len(cells) and (is_timed or amounts < periods / 2):
        return Holds.PERIODS
    if 2 * amounts >= len(cells) or (amounts and heading.period.is_dated and column):
        return (
            Holds.KEYS
            if _only(heading, "key_column") or (column == 0 and not heading.terms and len(table.labels) > 1)
            else Holds.VALUES
        )
    if _only(heading, "unit_column") or (heading.has("currency_column") and not heading.has("pair_column")):
        return Holds.NOTATION if heading.has("unit_column") or cells[0].upper() in CURRENCY_CODES else Holds.LABELS
    if heading.has("ticker_column") or _only(heading, "name_column"):
        return Holds.ENTITIES
    is_long = sum(text.count(" ") for text in cells) > _NOTE_WORDS * len(cells)
    return (
        Holds.NOTES
        if column and (is_long or heading.has("note_column") or _only(heading, "key_column"))
        else Holds.LABELS
    )


def _only(heading: Wording, word_class: str) -> bool:
    """Whether the heading is of this class, and not that of a measure such as "period expense"."""
    others = heading.keywords - vocabulary()[word_class]
    return heading.has(word_class) and len(others) < 2 and others.isdisjoint(heading.measures)


def row_periods(table: Table, columns: dict[int, Wording], rows: Sequence[int]) -> list[Period]:
    """Each row's period, from all its columns of periods: a fiscal year, a quarter, a start, an end, a filing date."""

    def read(column: int) -> list[Period]:
        texts = [cell_text(table.rows[row][column]) for row in rows]
        found = {text: read_period(text.strip(), table.day_first) or UNDATED for text in set(texts)}
        return [found[text] for text in texts]

    def named(word_class: str) -> list[int]:
        return [column for column, heading in columns.items() if heading.has(word_class)]

    starts, ends = (
        [at for at in named(each) if at not in named("publication_column")] for each in ("start_column", "end_column")
    )
    if ends and (starts or named("filer_column")):
        # In SEC facts `fy` and `fp` are those of the filing, and only the dates are the fact's.
        pairs = zip(read(starts[0]) if starts else [UNDATED] * len(rows), read(ends[0]), strict=True)
        return [end._replace(months=round(_days(start, end) / 30.4)) if start.is_dated else end for start, end in pairs]
    ordered = [read(column) for column in sorted(columns, key=lambda column: columns[column].has("publication_column"))]
    if len(ordered) == 1:
        return ordered[0]
    together = {each: _together(each) for each in set(zip(*ordered, strict=True))}
    return [together[each] for each in zip(*ordered, strict=True)]


def _together(periods: Sequence[Period]) -> Period:
    first, *later = [each for each in periods if each.day] or [UNDATED]
    names = [each._replace(fiscal=bool(first.day) or each.fiscal) for each in periods if not each.day]
    whole = merged([*names, first])
    return whole._replace(reported=later[0].end) if later else whole


def _days(start: Period, end: Period) -> float:
    return sum(size * (late - early) for size, early, late in zip((365.25, 30.44, 1), start.end, end.end, strict=True))


def with_lengths(periods: Sequence[Period]) -> Sequence[Period]:
    """Dates that are all a quarter, or a year, apart end such periods or, as in economic series, start them."""
    dates = {each for each in periods if each.month and each.date_year and not each.months}
    if not 2 < len(dates) < 400:
        return periods
    months = sorted({each.last_month for each in dates})
    steps = {late - early for early, late in pairwise(months)}
    length = next((length for length in (3, 12) if steps == {length} and len(months) == len(dates)), 0)
    if not length:
        return periods
    are_starts = all(each.day == 1 and (each.month - 1) % length == 0 and not each.year for each in dates)

    def named(date: Period) -> Period:
        if not are_starts:
            return date._replace(months=length)
        return date._replace(months=length, year=date.date_year, quarter=(date.month + 2) // 3 if length == 3 else 0)

    return [named(each) if each in dates else each for each in periods]


def heading_of(table: Table, column: int) -> Wording:
    return label(table.labels[column] if column < len(table.labels) else "", table.day_first)
