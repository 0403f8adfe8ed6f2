"""A column of cells read as numbers or dates, all at once. A cell that is neither comes out as null."""

import calendar
import re
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from gateway.sources.formats import notation

_SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "t": 1e12, "tn": 1e12}
_SCALES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|JPY|CHF|CNY|CAD|AUD|INR"
_UNIT = rf"{_CURRENCY}|%|bps?$|pp$|[x×]$"
_TIME = r"[T ]+(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([AP]M)?\s*(?:Z|UTC|[+-]\d\d:?\d\d)?$"
_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_YEAR, _MONTH, _DAY, _NAME = r"(?<y>\d{4}|\d\d)", r"(?<m>\d\d?)", r"(?<d>\d\d?)", r"(?<m>[A-Z]{3})[A-Z]*"
_FULL_YEAR = r"(?<y>\d{4})"
_DATES = (
    f"{_FULL_YEAR} {_MONTH}(?: {_DAY})?",
    f"(?:{_DAY}(?:ST|ND|RD|TH)? ?)?{_NAME} ?{_YEAR}",
    f"{_NAME} {_DAY}(?:ST|ND|RD|TH)? {_YEAR}",
    f"{_MONTH} {_FULL_YEAR}",
    rf"(?:FY ?)?{_FULL_YEAR} ?Q(?<q>[1-4])",
    rf"Q(?<q>[1-4]) ?(?:FY ?)?{_YEAR}",
    rf"(?<q>[1-4])Q ?{_YEAR}",
    r"(?<y>(?:19|20)\d\d)(?<m>\d\d)(?<d>\d\d)",
)

# The calendar's periods, shortest first: their lengths, and how a question names one.
PERIODS = {"day": "1d", "month": "1mo", "quarter": "1q", "year": "1y"}
_ANY_MONTH = "(?:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in calendar.month_name[1:]) + r"|sept)\.?"
_ANY_YEAR, _ANY_DAY = r"(?:1[6-9]|2\d)\d\d", r"\d\d?(?:st|nd|rd|th)?"
PERIOD_SPELLINGS = {
    "day": rf"{_ANY_YEAR}[-/]\d\d?[-/]\d\d?|\d\d?[./]\d\d?[./]{_ANY_YEAR}"
    rf"|(?:{_ANY_DAY} {_ANY_MONTH}|{_ANY_MONTH} {_ANY_DAY}),? {_ANY_YEAR}",
    "month": rf"{_ANY_MONTH},?[ -]{_ANY_YEAR}|{_ANY_YEAR}[-/]\d\d?|\d\d?/{_ANY_YEAR}",
    "quarter": rf"(?:Q[1-4]|[1-4]Q)[ -]?(?:FY ?)?(?:{_ANY_YEAR}|\d\d)|{_ANY_YEAR}[ -]?Q[1-4]",
    "year": _ANY_YEAR,
}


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
    if not decimal_comma and plain.null_count() == texts.null_count():
        return plain.set(~plain.is_finite().fill_null(True), None)
    group, point = (r"\.", ",") if decimal_comma else (",", r"\.")
    bare = texts.str.replace_all(rf"{_UNIT}|[\s'’*]", "").str.replace_all("[−–]", "-").str.to_lowercase()
    digits = rf"(?:\d{{1,3}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d*)(?:{point}\d*)?(?:e[+-]?\d+)?"
    parts = bare.str.extract_groups(rf"^(?<sign>[-+(]?)(?<digits>{digits})(?<scale>[a-z]*)(?<end>[-)]?)$")
    size = pl.col("digits").str.replace_all(group, "").str.replace(point, ".").cast(pl.Float64, strict=False)
    size *= pl.col("scale").replace_strict(_SCALES, default=None, return_dtype=pl.Float64)
    negative = pl.col("sign").is_in(["-", "("]) | (pl.col("end") == "-")
    value = pl.when(size.is_finite()).then(pl.when(negative).then(-size).otherwise(size))
    return parts.struct.unnest().select(value).to_series()


def units(texts: pl.Series) -> pl.Series:
    """The currency or sign that each number is written with."""
    return texts.str.extract(f"({_UNIT})")


def dates(texts: pl.Series, *, day_first: bool = False) -> pl.Series:
    """Reads days, with or without a time, and months and quarters as their first day."""
    upper = texts.str.to_uppercase()
    days = upper.str.replace(_TIME, "").str.replace_all(r"[\s/.,'’-]+", " ").str.strip_chars()
    found = pl.Series([None] * len(texts), dtype=pl.Datetime("us"))
    for pattern in (*_DATES, f"{_DAY} {_MONTH} {_YEAR}" if day_first else f"{_MONTH} {_DAY} {_YEAR}"):
        if days.filter(found.is_null()).str.contains(f"^{pattern}$").any():
            found = found.fill_null(_day(days.str.extract_groups(f"^{pattern}$").struct.unnest()))
    hour, minute, second, half = upper.str.extract_groups(_TIME).struct.unnest()
    hours = pl.lit(hour.cast(pl.Int64, strict=False))
    hours = pl.when(half.is_null()).then(hours).otherwise(hours % 12 + 12 * (half == "PM").cast(pl.Int64))
    seconds = hours * 3600 + minute.cast(pl.Int64, strict=False) * 60 + second.cast(float, strict=False).fill_null(0)
    return pl.select(pl.lit(found) + pl.duration(microseconds=(seconds.fill_null(0) * 1e6).cast(pl.Int64))).to_series()


def _day(parts: pl.DataFrame) -> pl.Series:
    year = pl.col("y").cast(pl.Int64, strict=False)
    year = pl.when(year >= 100).then(year).when(year >= 69).then(year + 1900).otherwise(year + 2000)
    if "q" in parts.columns:
        month = (pl.col("q").cast(pl.Int64) * 3 - 2).cast(pl.String)
    else:
        month = pl.col("m").replace({name: str(number) for number, name in enumerate(_MONTHS, 1)})
    day = pl.col("d").fill_null("1") if "d" in parts.columns else pl.lit("1")
    spelled = pl.concat_str(year.cast(pl.String), month.str.zfill(2), day.str.zfill(2), separator="-")
    return parts.select(spelled.str.to_date("%Y-%m-%d", strict=False).cast(pl.Datetime("us"))).to_series()


def period(text: str, *, day_first: bool = False) -> Period | None:
    """The year, quarter, month, day or moment that a text names."""
    text = re.sub(r"(?i)^FY ?(?=\d{4}$)", "", text.strip())
    unit = next((unit for unit, spelling in PERIOD_SPELLINGS.items() if re.fullmatch(spelling, text, re.I)), "day")
    starts = dates(pl.Series([f"{text}-01" if unit == "year" else text]), day_first=day_first)
    if (start := starts[0]) is None:
        return None
    if ":" in text:
        return Period(start.isoformat(" "), start, starts.dt.offset_by("1us")[0])
    return Period(period_name(start, unit), start, starts.dt.offset_by(PERIODS[unit])[0])


def period_name(moment: datetime, unit: str) -> str:
    if unit == "quarter":
        return f"{moment.year}-Q{(moment.month + 2) // 3}"
    return moment.isoformat()[: {"year": 4, "month": 7, "day": 10}[unit]]
