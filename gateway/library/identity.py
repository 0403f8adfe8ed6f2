"""Whose a document is, of what form and for which period: by its cover, or else by its file's name and folder."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from gateway.domain.content import Content, cell_text
from gateway.language.fiscal import read_calendar
from gateway.language.periods import UNDATED, Period, find_periods
from gateway.language.spelling import ENGLISH, any_of, listed
from gateway.language.vocabulary import vocabulary
from gateway.library.forms import ANNUAL, GENERIC, PERIODIC, form_of, forms_named, without_forms

LEGAL_FORMS = frozenset(listed(ENGLISH["label_class"]["legal_form"]))
WORD = re.compile(r"[^\W_]+")

_COVER, _TITLE, _COVER_ROWS = 5000, 600, 8
# Of a filing, this much is searched for a name that its cover has only as a logo.
_OPENING = 100_000
# A quarterly report has begun its statements by here.
_STATEMENTS = 15_000
_CAPITALISED = r"\d?[A-Z][\w&'’.-]{0,25}"
# A number may be part of it, unless it is a year.
_NAME = rf"{_CAPITALISED}(?: (?:& )?(?:{_CAPITALISED}|(?!(?:19|20)\d\d)\d{{1,4}}(?![\w-]))){{0,4}}"
_LEGAL = rf",? (?:plc|(?=[A-Z])(?i:{any_of(LEGAL_FORMS)}))\b\.?"
_INCORPORATED = re.compile(rf"\b{_NAME}(?:{_LEGAL})+")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{1,7}$")
_REGISTRANT = re.compile(r"\(\s*exact\s+name\s+of", re.IGNORECASE)
# What stands before the registrant's name: a file number, a date or a rule.
_BEFORE_NAME = re.compile(r"(?s)\A.*(?:\d{3}\.?|[_-]{3})\s")
_LISTED = re.compile(rf"\b({_NAME}(?:{_LEGAL})*) \((?:(?i:NYSE|Nasdaq|LSE|TSX|ASX) ?: ?)?([A-Z]{{1,5}})\)")
_SYMBOL = re.compile(r"(?i:common|ordinary)[^\n]{0,80}[ |]([A-Z]{2,5})[ |]+(?i:the )?(?i:New York Stock|Nasdaq)")


class Identity(NamedTuple):
    # As the document gives it.
    company: str = ""
    ticker: str = ""
    # What the file's name or folder calls the company.
    filed_under: str = ""
    form: str = ""
    period: Period = UNDATED
    # The words of those names that the document also writes in lower case, such as "target".
    ordinary: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        period = f"FY{self.period.year}" if self.period.year and self.form in ANNUAL else str(self.period)
        # The checker takes these words for labels of every figure, and "COST" would be one.
        known = vocabulary()
        is_word = any(term in known.known or term in known.measures for term in known.terms(self.ticker))
        return ", ".join(filter(None, ("" if is_word else self.ticker, self.form, period)))


def identify(content: Content, path: str) -> Identity:
    cover = _cover(content)
    title = " ".join(cover.split())[:_TITLE]
    *folders, name = _SUFFIX.sub("", path[-_TITLE:]).replace("_", " ").split("/")
    form = form_of(title[: _TITLE // 3], name, *reversed(folders)) or form_of(title)
    form = form or ("presentation" if content.slides else "" if content.text else "workbook")
    filed_under = next(filter(None, (_leading(name, alone=False), *map(_leading, reversed(folders)))), "")
    company = next(_companies(content, cover, form), "")
    introduced = _LISTED.search(cover)
    symbol = introduced[2] if introduced and _tidy(introduced[1]) == company else ""
    words = {word.lower() for word in WORD.findall(f"{company} {filed_under}")} - LEGAL_FORMS
    return Identity(
        company,
        found[1] if (found := _SYMBOL.search(cover)) else symbol,
        filed_under,
        form,
        _period(content, title, " ".join((name, *reversed(folders))), form),
        tuple(sorted(word for word in words if re.search(rf" {word}[ ,]", content.text))),
    )


def _cover(content: Content) -> str:
    """A workbook's is the title of its first table."""
    if content.text or not content.tables:
        return content.text[:_COVER]
    first = content.tables[0]
    rows = first.rows[: first.body][:_COVER_ROWS] if first.keys is None and not first.title else ()
    return first.title or "\n".join(cell_text(row[0]) for row in rows if row)


def _companies(content: Content, cover: str, form: str) -> Iterator[str]:
    """The likeliest first."""
    yield from (_tidy(table.title) for table in content.tables if table.printed is not None)
    if registrant := _REGISTRANT.search(cover):
        before = _BEFORE_NAME.sub("", cover[: registrant.start()] + " ").strip()
        for name in map(_tidy, (before.rpartition("\n")[2], before)):
            if _INCORPORATED.fullmatch(name) or (_is_name(name) and _recurs(name, content.text)):
                yield name
    elif introduced := next((each for each in _LISTED.finditer(cover) if _introduces(each)), None):
        yield _tidy(introduced[1])
    else:
        yield from (name for each in _INCORPORATED.findall(cover[:_TITLE]) if _is_name(name := _tidy(each)))
        yield from _titled(cover, content.text)
    if registrant or form in PERIODIC:
        names = Counter(_tidy(each).upper() for each in _INCORPORATED.findall(content.text[:_OPENING]))
        yield from (name for name, count in names.most_common(5) if count > 2 and _is_name(name))


def _titled(cover: str, text: str) -> Iterator[str]:
    """The name that opens a title, if a form follows it or the text goes on to speak of it."""
    first, _, rest = cover.lstrip("#* \n").partition("\n")
    heading = re.split(r"[:–—|]| - ", first[:_TITLE])[0].strip()
    name = _leading(heading).removesuffix("'s").removesuffix("’s")
    if re.fullmatch(_NAME, name) and f" {name.lower()} " not in text:
        is_followed = forms_named(first + " " + rest.lstrip().partition("\n")[0])
        # One word may have its capital because it starts a sentence.
        is_spoken_of = (" " in name or name == heading) and re.search(rf"\b{re.escape(name)}\b", rest)
        yield from [name] * bool(is_followed or is_spoken_of)


def _introduces(listed: re.Match[str]) -> bool:
    """ "Wexcombe (WXC)" does so only in a title: further down, the brackets may hold any abbreviation."""
    return _is_name(listed[1]) and (":" in listed[0] or "\n" not in listed.string[: listed.start()].strip())


def _tidy(name: str) -> str:
    return " ".join(re.sub(r"[,*#|]| (?=\.)", " ", name).replace(" .", ".").split())


def _is_name(name: str) -> bool:
    words = {word.lower() for word in WORD.findall(name)}
    return len(name) < 80 and bool(words - GENERIC - LEGAL_FORMS)


def _recurs(name: str, text: str) -> bool:
    """A name that was set in small capitals may have come apart."""
    return len(re.findall(rf"(?i)\b{re.escape(name)}", text)) > 1 or len(text) < _COVER


def _leading(name: str, *, alone: bool = True) -> str:
    """The words before the first period, form or generic word, unless they are everyday words of finance.

    Unless it may stand `alone`, a name needs such an end, or to be in the vocabulary: "hotels.csv" is nobody's.
    """
    known = vocabulary()
    name = without_forms(name)
    ends = [start for start, _, _ in find_periods(name)] + [at for at, each in enumerate(name) if each == "|"]
    for word in WORD.finditer(name):
        terms = known.terms(word[0])
        if word[0].lower() in GENERIC - {"the", "a", "of", "and"} or not known.measures.keys().isdisjoint(terms):
            ends.append(word.start())
    lead = name[: min(ends, default=len(name))].strip(" -.,(")
    terms = known.terms(lead)
    if not known.companies.isdisjoint(terms):
        return lead
    is_name = set(terms) - known.known - known.entities.keys() and re.match(r"\d?[^\W\d]", lead)
    return lead if is_name and (ends or alone) else ""


def _period(content: Content, title: str, name: str, form: str) -> Period:
    """The end that a cover gives goes before a file's name, which may hold the day of filing."""
    calendar = read_calendar(content.fiscal_period) or read_calendar(content.text)
    stated, filed = _periods(f"{content.fiscal_period}; {title}"), _periods(name)
    ended = [each for each in stated if each.months and each.month] if form in PERIODIC or not filed else []
    # A title's "second quarter 2025" says more than its dateline, or the date in a file's name.
    named = [each for each in (*filed, *stated) if each.year and (each.quarter or each.half)][:1]
    found = [*ended, *(each for each in filed if each.year and not named), *named, *filed]
    # A workbook's title may span years, and a note's first date may be any.
    found += stated[:1] if len(stated) == 1 or (form and content.text) else []
    period = next(iter(found), UNDATED)
    if calendar and period.months:
        period = calendar.named(period)
    if not period.year and period.months:
        name_of = next((each for each in (*named, *filed) if each.year), UNDATED)
        period = period._replace(year=name_of.year or period.named_year, quarter=name_of.quarter * (period.months < 12))
    if form in ANNUAL:
        return period._replace(quarter=0, half=0)
    if period.month and (form in PERIODIC or 0 < period.months < 12):
        # "Six months ended" says which quarter it is. Where nothing does, the year is taken for the calendar's.
        spans = {each.months for each in _periods(content.text[:_STATEMENTS]) if each.month == period.month}
        quarter = max(spans & {6, 9}, default=0) // 3 or period.quarter or (period.last_month - 1) % 12 // 3 + 1
        return period._replace(quarter=quarter)
    dates = (each for each in (*filed, *stated[:1]) if each.day and each.date_year == period.year)
    return period if period.quarter or period.half or period.month else next(dates, period)


def _periods(text: str) -> list[Period]:
    return [period for _, _, period in find_periods(text) if 1980 < period.named_year < 2100]
