"""A column of cells read as numbers or dates, all at once. A cell that is neither comes out as null.

Polars reads the plainest spellings. gateway.language reads each distinct cell that is left, as for the checker.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from gateway.language import periods
from gateway.language.amounts import read_cell
from gateway.language.spelling import CURRENCY_CODES, CURRENCY_WORDS, SCALE_LETTERS
from gateway.sources.formats import notation

_CURRENCY = rf"[A-Z]{{0,2}}\p{{Sc}}|{'|'.join(CURRENCY_CODES)}"
_UNIT = rf"{_CURRENCY}|(?:{'|'.join(CURRENCY_WORDS)}|cent)s?$|%|bps?$|pp$|[x×]$"
_TIME = r"[T ]+(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([AP]M)?\s*(?:Z|UTC|[+-]\d\d:?\d\d)?$"
_MOMENT = pl.Datetime("us")

# The calendar's periods, shortest first, and their lengths.
PERIODS = {"day": "1d", "month": "1mo", "quarter": "1q", "year": "1y"}


@dataclass(frozen=True, slots=True)
class Period:
    name: str
    start: datetime
    # The first moment after it.
    end: datetime


def is_blank(texts: pl.Series) -> pl.Series:
    """Whether each cell only stands in for a value, as a dash or n/a does."""
    return texts.str.contains(f"(?i)^(?:{notation.BLANK.pattern})$").fill_null(True)


def numbers(texts: pl.Series, *, decimal_comma: bool = False) -> pl.Series:
    """Reads 1,234.5, (5), −5, 12% (as 12) and $1.2M."""
    plain = texts.cast(pl.Float64, strict=False)
    plain = plain.set(~plain.is_finite().fill_null(True), None)
    if not decimal_comma and plain.null_count() == texts.null_count():
        return plain

    def read(text: str) -> float | None:
        amount = read_cell(text, decimal_comma)
        # Cents stay cents, as a percentage stays one.
        return amount.signed * max(amount.scale or 1, 1) if amount else None

    usual = _usual_numbers(texts, *((r"\.", ",") if decimal_comma else (",", r"\.")))
    found = _filled(usual if decimal_comma else usual.fill_null(plain), texts, read)
    return found.fill_null(plain)


def _usual_numbers(texts: pl.Series, group: str, point: str) -> pl.Series:
    parts = texts.str.extract_groups(
        rf"^(?<sign>[-(]?)(?:(?:{_CURRENCY}) ?)?(?<digits>(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{point}\d+)?)"
        r"(?<scale>[KMB]?)(?: ?[%€])?(?<end>\)?)$"
    )
    scales = {"": 1.0} | {letter: SCALE_LETTERS[letter.lower()] for letter in "KMB"}
    size = pl.col("digits").str.replace_all(group, "").str.replace(point, ".").cast(pl.Float64, strict=False)
    size *= pl.col("scale").replace_strict(scales, default=None, return_dtype=pl.Float64)
    is_whole = size.is_finite() & ((pl.col("sign") == "(") == (pl.col("end") == ")"))
    value = pl.when(is_whole).then(pl.when(pl.col("sign") == "").then(size).otherwise(-size))
    return parts.struct.unnest().select(value).to_series()


def _filled(found: pl.Series, texts: pl.Series, read: Callable[[str], object]) -> pl.Series:
    """With what `read` makes of the cells that have no value yet."""
    left = texts.filter(found.is_null() & texts.str.contains(r"\d")).unique()
    if left.is_empty():
        return found
    values = pl.Series([read(text) for text in left], dtype=found.dtype)
    return found.fill_null(texts.replace_strict(left, values, default=None, return_dtype=found.dtype))


def units(texts: pl.Series) -> pl.Series:
    """The currency or sign that each number is written with."""
    return texts.str.extract(f"({_UNIT})")


def dates(texts: pl.Series, *, day_first: bool = False) -> pl.Series:
    """Reads days, with or without a time, and months and quarters as their first day."""
    upper = texts.str.to_uppercase()
    days = upper.str.replace(_TIME, "").str.strip_chars(" ,").str.replace(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", "$1-$2-$3")
    iso = days.str.extract(r"^(\d{4}-\d\d-\d\d)$").str.to_date("%Y-%m-%d", strict=False).cast(_MOMENT)

    def read(text: str) -> datetime | None:
        start, unit = _start(periods.read_period(text, day_first))
        return None if unit == "year" else start

    found = _filled(iso, days, read)
    hour, minute, second, half = upper.str.extract_groups(_TIME).struct.unnest()
    hours = pl.lit(hour.cast(pl.Int64, strict=False))
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + 12 * (half == "PM").cast(pl.Int64))
    seconds = hours * 3600 + minute.cast(pl.Int64, strict=False) * 60 + second.cast(float, strict=False).fill_null(0)
    return pl.select(pl.lit(found) + pl.duration(microseconds=(seconds.fill_null(0) * 1e6).cast(pl.Int64))).to_series()


def period(text: str, *, day_first: bool = False) -> Period | None:
    """The year, quarter, month, day or moment that a text names."""
    if ":" not in text and (named := _calendar_period(periods.read_period(text.strip(), day_first))):
        return named
    starts = dates(pl.Series([text.strip()]), day_first=day_first)
    if (start := starts[0]) is None:
        return None
    if ":" in text:
        return Period(start.isoformat(" "), start, starts.dt.offset_by("1us")[0])
    return Period(period_name(start, "day"), start, starts.dt.offset_by("1d")[0])


def periods_in(text: str, *, day_first: bool = False) -> Iterator[Period]:
    """The years, quarters, months and days that a question names."""
    return filter(None, (_calendar_period(each) for _, _, each in periods.find_periods(text, day_first)))


def _calendar_period(said: periods.Period | None) -> Period | None:
    start, unit = _start(said)
    if start is None:
        return None
    return Period(period_name(start, unit), start, pl.Series([start]).dt.offset_by(PERIODS[unit])[0])


def _start(said: periods.Period | None) -> tuple[datetime | None, str]:
    """When a period starts, and which of `PERIODS` it is. A half-year is none of them."""
    if said is None or said.half or (said.months > 3 and not said.day):
        return None, ""
    unit = "day" if said.day else "month" if said.month else "quarter" if said.quarter else "year"
    try:
        return datetime(said.end[0], said.month or max(3 * said.quarter - 2, 1), said.day or 1), unit
    except ValueError:
        return None, ""


def period_name(moment: datetime, unit: str) -> str:
    if unit == "quarter":
        return f"{moment.year}-Q{(moment.month + 2) // 3}"
    return moment.isoformat()[: {"year": 4, "month": 7, "day": 10}[unit]]
