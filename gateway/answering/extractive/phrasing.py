"""How a cell is said in a sentence, such as "Revenue for QLMR in 2025-Q2: $412.5 million."."""

import re

from gateway.answering.extractive.entries import Entry
from gateway.answering.extractive.words import LISTS, of_class, without_periods
from gateway.attribution.figures.working import currency_sign
from gateway.language.amounts import Unit, read_cell
from gateway.language.notation import read_notation
from gateway.language.periods import find_periods, without_length
from gateway.language.spelling import SCALE_WORDS, any_of
from gateway.language.vocabulary import vocabulary
from gateway.language.wording import Wording, bare, label, merged

_NAMES_A_ROW = 3
_WORDS_A_TITLE = 4
_SCALES = {size: f" {word}" for word, size in SCALE_WORDS.items()} | {0.01: " cents"}
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
# What is left of a label's unit and period once they are taken out.
_LEFTOVERS = re.compile(
    r"\((?:\W|\bin\b|\bof\b)*\)|(?:\b(?:in|of|at|as|for the|fiscal|years?|pct|percent)\b|[%,:;\s])+$", re.IGNORECASE
)
_ACRONYM = re.compile(rf"\b(?:{any_of(LISTS['acronyms'])})\b")


def sentence(entry: Entry) -> str:
    return f"{subject(entry)} {when(entry)}".rstrip() + f": {value(entry).rstrip('.')}."


def subject(entry: Entry) -> str:
    named = [each for each in entry.names if _name(each)][: _NAMES_A_ROW if entry.fact else 1]
    is_plain = not entry.column.terms - of_class("minor")
    if named and (is_plain or (named[0].measures and not entry.column.measures)):
        parts = [*named, *([] if is_plain else [entry.column])]
    else:
        parts = [entry.column, *named]
    is_per_share = _is_per_share(entry.section) and not any(map(_is_per_share, entry.labels))
    if is_per_share or not any(each.measures for each in entry.labels):
        parts.append(entry.section)
    measure, *names = map(_name, parts)
    whose = ", ".join(dict.fromkeys(filter(None, (*names, *_owners(entry)))))
    text = " for ".join(filter(None, (measure or "Value", whose)))
    return text[0].upper() + text[1:]


def when(entry: Entry) -> str:
    """As its labels write it, unless the title or the filer's calendar says more."""
    period = entry.period
    dating = [each for each in (*entry.names, entry.column) if each.period.is_dated and not _is_maturity(each)]
    dating = dating[:1] + [entry.column] * (entry.column in dating[1:])
    own = merged(each.period for each in dating)
    written = " ".join(text for each in dating for text, _ in without_periods(_spaced(each.text))[1])
    written = " ".join(without_length(re.sub(r"[T ]00:00.*", "", written)).split())
    if not period.is_dated:
        return ""
    if not own.is_dated or (not own.month and (own.quarter, own.half) != (period.quarter, period.half)):
        written = str(period)
    elif period.day and period.months and (own.months or (period.months < 12 and not own.quarter and own.month)):
        return f"in the {'year' if period.months == 12 else f'{period.months} months'} ended {written}"
    is_day = any(each.day for _, _, each in find_periods(written))
    return f"{'on' if is_day else 'in'} {written}"


def value(entry: Entry) -> str:
    amount = read_cell(entry.text, entry.sheet.grid.table.decimal_comma)
    if not (entry.fact and amount) or amount.scale or amount.unit is not Unit.PLAIN:
        return entry.text
    held = entry.fact.value
    sign, digits = "-" * (amount.sign < 0), f"{amount.size:,.{amount.decimals}f}"
    is_marked = any(read_notation(each.text).unit is Unit.PERCENT for each in entry.labels)
    if held.unit is not Unit.PLAIN or (is_marked and held.percents[:1] == (1,)):
        return f"{sign}{digits}{held.unit.value or '%'}"
    currency = currency_sign(held.currency) or _printed_sign(entry)
    is_unscaled = _is_per_share(entry.section) or not entry.fact.label.terms.isdisjoint(of_class("heads"))
    scale = "" if is_unscaled and held.scale != 0.01 else _SCALES.get(held.scale or 1, "")
    return f"{sign}{currency * (held.scale != 0.01)}{digits}{scale}"


def _printed_sign(entry: Entry) -> str:
    """A statement prints its currency sign on its first line and on totals only."""
    grid, measures = entry.sheet.grid, entry.fact.label.measures if entry.fact else ()
    if not entry.sheet.is_headed or not any(vocabulary().measures[each].unit == "money" for each in measures):
        return ""
    amounts = (read_cell(grid.table.rows[row][entry.place]) for row in grid.rows[:100])
    signs = {currency_sign(each.currency) for each in amounts if each and each.currency}
    return signs.pop() if len(signs) == 1 else ""


def _owners(entry: Entry) -> list[str]:
    """The company in its source's arguments and, in a filing, the part of the company that its table is headed with."""
    holding, grid = entry.sheet.holding, entry.sheet.grid
    owners = [
        text
        for key, text in holding.source.origin.params.items()
        if label(key).terms & of_class("ticker_column", "name_column", "owning")
        if isinstance(text, str) and "," not in text and all(text != each.text for each in entry.names)
    ]
    if not entry.sheet.is_headed and any(each.title.is_statement for each in holding.document.grids):
        lines = (label(line) for line in grid.table.title.splitlines() if line.count(" ") < _WORDS_A_TITLE)
        owners += [_name(each) for each in lines if each.names and each.keywords <= each.names][-1:]
    return owners


def _is_per_share(words: Wording) -> bool:
    return words.has("per_share") or any(vocabulary().measures[each].unit == "per share" for each in words.measures)


def _is_maturity(words: Wording) -> bool:
    """A name such as "2.5% notes due March 2026" is a name, whatever date it holds."""
    return not of_class("maturing").isdisjoint(words.terms)


def _spaced(text: str) -> str:
    return (text if " " in text else _CAMEL.sub(" ", text)).replace("_", " ")


def _name(words: Wording) -> str:
    """A label without its period and unit."""
    if not words.terms:
        return ""
    text = _spaced(bare(words.text))
    text = text if _is_maturity(words) else without_length(without_periods(text)[0])
    return _ACRONYM.sub(lambda word: word[0].upper(), " ".join(_LEFTOVERS.sub("", _LEFTOVERS.sub("", text)).split()))
