"""What each column of a table holds, judged from its label and a sample of its cells."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import Enum, auto
from functools import lru_cache

from gateway.attribution.figures import patterns
from gateway.attribution.figures.amounts import read_cell
from gateway.attribution.figures.periods import UNDATED, Period, find_periods, length_in
from gateway.domain.content import Cell, Table, cell_text


class Kind(Enum):
    VALUE = auto()
    LABEL = auto()
    # A company's or a fund's.
    NAME = auto()
    TICKER = auto()
    PERIOD = auto()
    PUBLISHED = auto()
    # The currency or the scale of the row's values.
    NOTATION = auto()
    # Sentences, such as a headline, or nothing.
    OTHER = auto()


_SAMPLE = 16
# In words.
_LONGEST_LABEL = 7
_BLANK = re.compile(r"[\s$€£%*()—–-]*|n/?[am]\.?|null|none|nan", re.IGNORECASE)
_PERIOD_WORDS = re.compile(
    r"(?i)\b(?:(?:for|as|at|of|the|fiscal|years?|quarters?|(?:\w+[ -])?(?:months?|weeks?)(?=[ -]end)|period|end"
    r"(?:ed|ing))\b[ ,-]*)+(?=\W*(?:\0|$))"
)
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)")
_BY_LABEL = (
    (Kind.TICKER, re.compile(rf"(?i)\b(?:{patterns.TICKER_COLUMNS})s?\b")),
    (Kind.NAME, re.compile(rf"(?i)(?:\w+ )?(?:{patterns.NAME_COLUMNS})$")),
    (Kind.NOTATION, re.compile(rf"(?i)(?:\w+ )?(?:{patterns.CURRENCY_COLUMNS}|{patterns.UNIT_COLUMNS})$")),
)
_PERIOD_LABEL = re.compile(rf"(?i)(?:{patterns.PERIOD_COLUMNS}|time(?:stamp)?)$")
_TERM = re.compile(rf"(?i)(?:{patterns.TERM_COLUMNS})\w*(?: date| price)?$")
_PUBLICATION = re.compile(rf"(?i)\b(?:{patterns.PUBLICATION_COLUMNS})")


def column_kinds(table: Table, labels: Sequence[str], body: range) -> list[Kind]:
    sample = [table.rows[row] for row in body[:: len(body) // (_SAMPLE if len(body) > 60 else 60) + 1]]
    kinds = []
    for column, label in enumerate(labels):
        cells = [row[column] for row in sample if not _is_blank(row[column])]
        if cells:
            kinds.append(_kind(label.replace("_", " ").strip(), cells, table, column == 0))
        else:
            # A column that is empty in the sample may hold a few values elsewhere.
            kinds.append(Kind.VALUE if len(sample) < len(body) else Kind.OTHER)
    if Kind.TICKER not in kinds and table.keys is None:
        return [Kind.LABEL if kind is Kind.NAME else kind for kind in kinds]
    return kinds


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and bool(_BLANK.fullmatch(cell.strip())))


def _is_number(cell: Cell, table: Table) -> bool:
    return type(cell) in (int, float) or read_cell(cell, table.decimal_comma) is not None


def _is_period(cell: Cell, label: str, table: Table) -> bool:
    """Whether a cell holds a period and nothing else but a footnote mark."""
    return cell_period(cell, label, table.day_first).is_dated and not split_period(str(cell))[0].strip(
        " ()*.0123456789"
    )


def _kind(label: str, cells: Sequence[Cell], table: Table, is_first: bool) -> Kind:
    if table.keys and _TERM.match(label):
        return Kind.LABEL
    numbers = sum(_is_number(cell, table) for cell in cells)
    may_be_periods = is_first or _PERIOD_LABEL.search(label) or 2 * numbers < len(cells)
    if may_be_periods and sum(_is_period(cell, label, table) for cell in cells) > 0.8 * len(cells):
        return Kind.PUBLISHED if _PUBLICATION.search(label) else Kind.PERIOD
    by_label = next((kind for kind, pattern in _BY_LABEL if pattern.match(label)), None)
    if by_label is Kind.TICKER:
        return by_label
    # A statement's column may hold more ranges and remarks than plain amounts.
    if 2 * numbers > len(cells) or (numbers and not is_first and table.keys is None):
        return Kind.VALUE
    if not is_first and sum(len(cell_text(cell).split()) for cell in cells) > _LONGEST_LABEL * len(cells):
        return Kind.OTHER
    return by_label or Kind.LABEL


@lru_cache(maxsize=8192, typed=True)
def cell_period(cell: Cell, label: str, day_first: bool | None) -> Period:
    text = cell_text(cell).strip()
    if iso := _ISO_DATE.match(text):
        return Period(0, 0, 0, int(iso[1]), int(iso[2]), int(iso[3]))
    if text.isdecimal() and len(text) != 4 and (named := _PERIOD_LABEL.search(label)):
        unit = named[0].lower()
        if unit in ("quarter", "qtr") and text in ("1", "2", "3", "4"):
            return Period(quarter=int(text), months=3)
        if unit == "month" and len(text) < 3 and 0 < int(text) < 13:
            return Period(month=int(text))
        if len(text) in (10, 13) and text.isascii():
            moment = datetime.fromtimestamp(int(text[:10]), UTC)
            return Period(date_year=moment.year, month=moment.month, day=moment.day)
        if len(text) == 8 and text[:2] in ("19", "20"):
            return cell_period(f"{text[:4]}-{text[4:6]}-{text[6:]}", "", None)
    return split_period(text, day_first)[1]


@lru_cache(maxsize=4096)
def split_period(label: str, day_first: bool | None = None) -> tuple[str, Period]:
    """A label without its period, and the period. One that spans several years, as "2021-2022" does, has none."""
    text = " ".join(label[:300].replace("_", " ").split())
    found = list(find_periods(re.sub(r"(?<=\b20[0-3]\d)\d\b", " ", text) if len(text) > 4 else text, day_first))
    years = {period.named_year for _, _, period in found} - {0}
    if not found or (len(years) > 1 and not re.search(r"(?i)\bvs\b|versus|change|compared", text)):
        return label, UNDATED
    period = Period(months=length_in(text))
    for start, end, each in sorted(found, key=lambda entry: -entry[2].named_year):
        period = period.filled(each)
        text = text[:start] + "\0" * (end - start) + text[end:]
    if period.month and not period.date_year and not period.fiscal:
        period = period._replace(year=0, date_year=period.year)
    return _PERIOD_WORDS.sub("", text).replace("\0", ""), period
