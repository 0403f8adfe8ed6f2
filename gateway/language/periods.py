"""Periods as answers and labels spell them, and whether the one that is asked for is the one that a source holds."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from gateway.language.spelling import LISTS, MONTHS, NUMBER_WORDS

ORDINALS = {
    word: number for names in (LISTS["ordinals"], ("1st", "2nd", "3rd", "4th")) for number, word in enumerate(names, 1)
}


class Period(NamedTuple):
    """Whatever is said of a period; 0 is not said. `year` and `quarter` are its name, and the date is when it ends."""

    year: int = 0
    quarter: int = 0
    half: int = 0
    date_year: int = 0
    month: int = 0
    day: int = 0
    # Its length.
    months: int = 0
    fiscal: bool = False
    # The year, month and day of a second date, such as when a quarter was reported.
    reported: tuple[int, ...] = ()

    def filled(self, other: "Period") -> "Period":
        return Period._make(mine or theirs for mine, theirs in zip(self, other, strict=True))

    def in_year(self, year: int) -> "Period":
        return self._replace(date_year=year) if self.month else self._replace(year=year)

    @property
    def named_year(self) -> int:
        """A 52-week year that ends in the first days of January goes by the year before."""
        spills = self.months == 12 and self.month == 1 and 0 < self.day < 8
        return self.year or (self.date_year and self.date_year - spills)

    @property
    def end(self) -> tuple[int, int, int]:
        month = self.month or 3 * self.quarter or 6 * self.half or 12
        return self.date_year or self.year, month, self.day or 31

    @property
    def last_month(self) -> int:
        """The month in which it ends, counted from year 0. A 52-week year may run a few days into the next."""
        year, month, day = self.end
        return 12 * year + month - (day < 8 and self.months > 0)

    @property
    def is_dated(self) -> bool:
        return bool(self.year or self.quarter or self.half or self.month)

    def __str__(self) -> str:
        part = f"Q{self.quarter}" if self.quarter else f"H{self.half}" if self.half else ""
        if part or not self.month:
            return f"{part} {self.named_year or ''}".strip()
        return " ".join(str(each) for each in (self.day, MONTHS[self.month - 1].title(), self.end[0]) if each)


UNDATED = Period()


class Overlap(IntEnum):
    """How a period that a source holds stands to the one that is asked for."""

    NO = 0
    # The source does not say enough to tell.
    MAYBE = 1
    # The source's period is a part of the one asked for.
    WITHIN = 2
    YES = 3


def overlap(asked: Period, held: Period) -> Overlap:
    if not held.is_dated:
        return Overlap.MAYBE
    if asked.months and held.months and asked.months != held.months and (asked.month or asked.months < held.months):
        return Overlap.NO
    if (asked.quarter and held.quarter) or (asked.quarter and not asked.month) or asked.half:
        return _of_part(asked, held)
    if asked.month:
        return _of_date(asked, held)
    if 0 < asked.months < 12:
        is_same = asked.named_year in (0, held.named_year) and asked.months == held.months
        is_part = asked.named_year in (0, held.named_year) and held.months == 3 and 0 < 3 * held.quarter <= asked.months
        return Overlap.YES if is_same else Overlap.WITHIN if is_part else Overlap.NO
    if asked.year != held.named_year:
        return (
            Overlap.MAYBE
            if not held.named_year or (held.month == 1 and asked.year == held.date_year - 1)
            else Overlap.NO
        )
    if held.quarter == 4 and held.month and not held.months:
        return Overlap.YES
    return Overlap.WITHIN if held.quarter or held.half or 0 < held.months < 12 else Overlap.YES


def _of_part(asked: Period, held: Period) -> Overlap:
    quarter = held.quarter or (held.month and (held.last_month - 1) % 12 // 3 + 1)
    apart = asked.named_year - held.named_year if asked.named_year and held.named_year else 0
    if asked.half and (held.half or held.months == 6):
        return Overlap.YES if not apart and asked.half == (held.half or (quarter + 1) // 2) else Overlap.NO
    if not apart and quarter and not held.half and asked.half == (quarter + 1) // 2:
        return Overlap.WITHIN
    if not apart and quarter and asked.quarter == quarter and held.months <= 3:
        return Overlap.YES
    if held.quarter or held.half or held.months > 3:
        return Overlap.NO
    # A date alone does not say which fiscal quarter it ends.
    return (
        Overlap.MAYBE
        if (apart == 0 and not held.month) or (asked.fiscal and held.month and apart in (0, 1))
        else Overlap.NO
    )


def _of_date(asked: Period, held: Period) -> Overlap:
    date = (asked.date_year, asked.month, asked.day)
    if held.month:
        dates = ((held.date_year or held.year, held.month, held.day), held.reported)
        same = any(each and all(a == b or not a or not b for a, b in zip(date, each, strict=True)) for each in dates)
        # A 52-week year ends on another day of the same week each year.
        is_near = asked.months == held.months == 12 and date[:2] == dates[0][:2]
        return Overlap.YES if same else Overlap.MAYBE if is_near else Overlap.NO
    if asked.date_year and held.year and asked.named_year != held.year:
        return Overlap.MAYBE if asked.day and asked.month < 3 and held.year == asked.date_year - 1 else Overlap.NO
    if held.quarter or held.half:
        return Overlap.YES if asked.month == held.end[1] else Overlap.NO
    if not asked.date_year:
        return Overlap.MAYBE if asked.day else Overlap.NO
    return Overlap.YES if asked.month == 12 or asked.months == 12 else Overlap.MAYBE if asked.day else Overlap.NO


_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept"
_YEAR = r"(?:1[0-9]|20)\d\d"
_FISCAL = r"(?:fy|fiscal(?: years?)?|financial year|f(?=\d))[ -]?'?"
_NAMED_YEAR = rf"(?:(?:{_FISCAL}|cy ?|')(?:{_YEAR}|\d\d)|{_YEAR})(?!\d|[.,]\d|\s?%)"
_PART = rf"q[1-4]|[1-4]q|h[12]|[12]h|(?:{'|'.join(ORDINALS)})[ -](?:fiscal )?(?:quarter|half|six months)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\d%]|[.,]\d{1,3}\b|\s?(?:[mb]illion|bps?\b|percent|x\b))"
_SPELLINGS = (
    rf"(?P<iso>{_YEAR})(?P<mark>[-/.])(?P<iso_month>1[0-2]|0?[1-9])(?P=mark)(?P<iso_day>\d\d?)(?:[T ]\d\d:[\d:.]+Z?)?",
    rf"(?P<month_year>{_YEAR})[-/M](?P<month_only>1[0-2]|0[1-9])",
    rf"(?P<first>\d\d?)(?P<slash>[/.-])(?P<second>\d\d?)(?P=slash)(?P<last>{_YEAR}|\d\d)",
    rf"(?P<month_first>1[0-2]|0[1-9])/(?P<year_last>{_YEAR})",
    rf"(?P<fiscal>fiscal )?(?P<part>{_PART})(?:(?:,? (?:of )?|[-/_])?(?P<part_year>{_NAMED_YEAR})|(?P<short>\d\d))?",
    rf"(?:the )?first (?P<opening>three|six|nine)[ -]months(?: (?:of|in) (?P<opening_year>{_NAMED_YEAR}))?",
    rf"(?:(?:{'|'.join(LISTS['weekdays'])}),? )?(?:(?P<from_month>{_MONTH})\.? ?[-–] ?)?"
    rf"(?:(?P<day_first>{_DAY})(?: of)?[ -])?(?P<month>{_MONTH})(?:\.? ?(?P<day>{_DAY}))?"
    rf"(?:\.?,?[ -]?(?:of )?(?P<year>{_YEAR})|(?:-| ')(?P<short_year>\d\d))?(?P<quarterly> quarter)?",
    rf"(?P<named>{_NAMED_YEAR})"
    rf"(?:[ _/-]?(?P<then_part>{_PART})|(?-i:[AEFBaefs])|[-–/](?P<until>\d\d)(?![\d%]|[.,]\d))?"
    rf"(?! (?:{'|'.join(LISTS['counted'])}|[mb]illion|thousand)\b)",
)
_PERIOD = re.compile(rf"(?<![^\W_])(?<![$€£¥])(?<!\d[.,])(?:{'|'.join(_SPELLINGS)})(?![^\W_])", re.IGNORECASE)
_WEEKS = {name: months for months in (3, 6, 9, 12) for name in LISTS[f"weeks_in_{months}"]}
_LENGTH = re.compile(
    r"\b(?:(three|six|nine|twelve|3|6|9|12)[ -]months?"
    rf"|(1[2-46]|2[4678]|3[69]|40|52|53|{'|'.join(_WEEKS).replace(' ', '[ -]')})[ -]weeks?"
    r"|(quarter|year)(?:s|ly period)?)"
    r"(?:(?: periods?)?[ -]end(?:ed|ing)?(?: on)?|(?<=months))",
    re.IGNORECASE,
)
_CLUE = re.compile(rf"\d|quarter|half|months|{'|'.join(name[:3] for name in MONTHS)}", re.IGNORECASE)
# A number below 1900 is a year only after such a word.
_BEFORE_YEAR = re.compile(
    r"(?:\b(?:in|since|until|c\.|circa|year|born|died)\s|\(|\d{4} ?(?:[-–]|to|and) ?)$", re.IGNORECASE
)
_ISO = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:$|[T ]\d\d:)")
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}


def find_periods(text: str, day_first: bool | None = None) -> Iterator[tuple[int, int, Period]]:
    """Each period in a text, with its start and end."""
    if not _CLUE.search(text):
        return
    for match in _PERIOD.finditer(text):
        if period := _read(match, day_first):
            start = match.start()
            length = period.month and _LENGTH.search(text, max(0, start - 32), start)
            if length and text[length.end() : start].strip() in ("", "to"):
                start, period = length.start(), period._replace(months=length_in(length[0]))
            yield start, match.end(), period


def read_period(cell: str, day_first: bool | None = None) -> Period | None:
    """The period that a cell holds, if it holds nothing else. "FY" alone is a whole year."""
    if iso := _ISO.match(cell):
        return Period(0, 0, 0, int(iso[1]), int(iso[2]), int(iso[3]))
    if cell.upper() == "FY":
        return Period(months=12, fiscal=True)
    found = list(find_periods(cell, day_first)) if len(cell) < 40 else []
    return found[0][2] if len(found) == 1 and not re.search(r"\w", cell[: found[0][0]] + cell[found[0][1] :]) else None


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with a filler in these stretches, which are in order, so that nothing is read twice."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], "\0" * (end - start)]
        at = end
    return "".join(pieces) + text[at:]


def without_length(text: str) -> str:
    return _LENGTH.sub(" ", text)


def length_in(text: str) -> int:
    """The months that words such as "six months ended" cover, or 0."""
    if not (match := _LENGTH.search(text)):
        return 0
    if match[1]:
        return NUMBER_WORDS.get(match[1].lower()) or int(match[1])
    if match[2]:
        return _WEEKS.get(match[2].lower().replace("-", " ")) or 3 * round(int(match[2]) / 13)
    return 3 if match[3].lower() == "quarter" else 12


def _year(text: str | None) -> int:
    year = int(re.sub(r"\D", "", text or "") or 0)
    return year if not text or year > 99 else year + (2000 if year < 70 else 1900)


def _part(text: str) -> Period:
    text = text.lower()
    number = ORDINALS.get(re.split("[ -]", text)[0]) or int(text.strip("qh"))
    return Period(quarter=number, months=3) if "q" in text else Period(half=min(number, 2), months=6)


def _read(match: re.Match[str], day_first: bool | None) -> Period | None:
    if match["iso"]:
        return Period(date_year=int(match["iso"]), month=int(match["iso_month"]), day=int(match["iso_day"]))
    if year := match["month_year"] or match["year_last"]:
        return Period(date_year=int(year), month=int(match["month_only"] or match["month_first"]))
    if match["first"]:
        month, day = int(match["first"]), int(match["second"])
        if month > 12 or (day <= 12 and (day_first or (day_first is None and match["slash"] == "."))):
            month, day = day, month
        return Period(date_year=_year(match["last"]), month=month, day=day) if 0 < month < 13 and day < 32 else None
    if match["opening"]:
        months = NUMBER_WORDS[match["opening"].lower()]
        return Period(_year(match["opening_year"]), int(months == 3), int(months == 6), months=months)
    if name := match["month"]:
        day = int(re.sub(r"\D", "", match["day"] or match["day_first"] or "0"))
        date_year = _year(match["year"] or match["short_year"])
        is_word = name.lower() in ("may", "mar", "march", "dec", "sep") and not name[0].isupper()
        if is_word and not (day or date_year):
            return None
        month = _MONTH_NUMBERS[name[:3].lower()]
        months = (month - _MONTH_NUMBERS[match["from_month"][:3].lower()]) % 12 + 1 if match["from_month"] else 0
        return Period(date_year=date_year, month=month, day=day, months=3 if match["quarterly"] else months)
    named, part = match["named"] or match["part_year"] or match["short"], match["part"] or match["then_part"]
    if match["until"] and match["named"][0] in "fF":
        named = match["until"]
    if (
        named
        and named.isdecimal()
        and 99 < int(named) < 1900
        and not _BEFORE_YEAR.search(match.string[max(0, match.start() - 12) : match.start()])
    ):
        return None
    fiscal = bool(match["fiscal"]) or (match["named"] or named or " ")[0] in "fF" or "fiscal" in (part or "").lower()
    return (_part(part) if part else UNDATED)._replace(year=_year(named), fiscal=fiscal)
