"""What stands above a table: its subject, its period and its scale, and whether it is one of the primary statements."""

from dataclasses import replace
from typing import NamedTuple

from gateway.domain.content import Content, Table
from gateway.facts.statements import is_statement
from gateway.language.notation import Notation, read_notation, scale_lines
from gateway.language.periods import UNDATED, Period
from gateway.language.sentences import sentences
from gateway.language.wording import Wording, joined, label

_LINES = 4
_HEADING = 130
_SCALE_LINE_REACH = 1500


class Title(NamedTuple):
    words: Wording
    period: Period
    notation: Notation
    # A filing repeats its figures, for the company and for its parts. Those of its statements are the company's.
    is_statement: bool = False


def read_title(table: Table, content: Content, usual_scale: float | None = None) -> Title:
    lines = [line for line in table.title.splitlines() if line.strip()][-_LINES:]
    # The end of a paragraph above is no part of the title, but a sentence that introduces the table is.
    ends = [at for at, line in enumerate(lines[:-1]) if line.rstrip().endswith((".", ".”")) and len(line) > 60]
    lines = lines[ends[-1] + 1 :] if ends else lines
    parts = [label(line[-2 * _HEADING :]) for line in (table.sheet or "", *lines)]
    period = UNDATED
    for part in reversed(parts):
        if not period.is_dated or not period.named_year:
            period = period.filled(part.period) if part.period.is_dated or part.period.months else period
    notation = read_notation("")
    for line in reversed([table.sheet or "", *lines]):
        notation = notation.under(
            read_notation(line) if len(line) < _HEADING else (scale_lines(line) or [read_notation("")])[-1]
        )
    if table.extent and not notation.scale:
        start = table.extent.start
        notation = notation.under(
            (scale_lines(content.text, max(0, start - _SCALE_LINE_REACH), start) or [notation])[-1]
        )
    return Title(joined(parts), period, notation.under(Notation(usual_scale)), is_statement(table, content))


def introduction(text: str) -> Wording:
    """The words of the first sentence that introduces a table, as "Revenue by region was as follows:" does."""
    opening = (text[start:end] for start, end in sentences(text[: _SCALE_LINE_REACH * 4]))
    found = next((each for each in opening if each.endswith(":") or label(each).has("introducing")), "")
    return replace(label(found), period=UNDATED)
