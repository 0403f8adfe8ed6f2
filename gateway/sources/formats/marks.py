"""The decimal mark of a document: what its sentences show, and what that settles for its tables."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gateway.domain.content import Content
from gateway.sources.formats.notation import cells_of, marks_in, settle

# Each starts at its mark, which is quicker to search for than a digit. {0} is the decimal mark and {1} the other.
_DECIMAL = (
    r"{0}(?<=\d{0})(?:\d\d? ?(?:%|€|x\b|[mb]illion|per ?cent|bn|m\b|Mio|Mrd|[MT]?(?:EUR|SEK|NOK|DKK|CHF)|euro)"
    r"|(?<=\d[{1} \xa0\u202f]\d{{3}}{0})\d\d?\b|(?:(?<=[$€£]\d{0})|(?<=[A-Z]{{3}} \d{0}))\d\d\b)"
)
_GROUPED = r"{0}(?<=\d{0})(?<![\d.,]{{4}}{0})\d{{3}}(?:{0}\d{{3}})+(?![.,]?\d)"
_COMMA = [re.compile(_DECIMAL.format(",", r"\.")), re.compile(_GROUPED.format(r"\."))]
_POINT = [re.compile(_DECIMAL.format(r"\.", ",")), re.compile(_GROUPED.format(","))]
_DOTTED = re.compile(r"(?:€|EUR) ?[1-9]\d{0,2}\.\d{3}\b(?![.,]\d)|\b[1-9]\d{0,2}\.\d{3} ?(?:€|T?EUR|thousand)")
_DOTTED_CELL = re.compile(r"^\W*[1-9]\d{0,2}\.\d{3}\W*(?<!%)$", re.MULTILINE)
_WHOLE_CELL = re.compile(r"^\W*[1-9]\d\d\W*(?<!%)$", re.MULTILINE)
_ENOUGH = 300_000
_FILED = re.compile(r"Securities\s+and\s+Exchange\s+Commission|^\W*(?:EX-|Exhibit )\d\d", re.IGNORECASE | re.MULTILINE)
_COVER = 3_000


def with_marks(content: Content) -> Content:
    """The content with the notation of its text and tables worked out, and a note where that is left open.

    What its cover shows to be filed with the SEC has decimal points and puts the month first.
    """
    if _FILED.search(content.text, 0, _COVER):
        return replace(content, tables=tuple(replace(table, day_first=False) for table in content.tables))
    tables, notes = settle(content.tables)
    cells = [cells_of(table) for table in tables]
    shown = [marks_in(each) for each in cells]
    commas = _count(_COMMA, content.text) + sum(len(own) for own, _ in shown)
    unsure = _DOTTED.search(content.text, 0, _ENOUGH) or next(filter(None, map(_DOTTED_CELL.search, cells)), None)
    if not commas and not unsure:
        return replace(content, tables=tables, notes=(*content.notes, *notes))
    points = _count(_POINT, content.text) + sum(len(own) for _, own in shown)
    comma = commas > points
    if unsure and not commas and not points:
        # No table sets 812 beside 6.418 and means a point.
        comma = any(_DOTTED_CELL.search(each) and _WHOLE_CELL.search(each) for each in cells)
        notes += (
            f"In {unsure[0].strip()} the point may separate thousands or decimals, and no other figure settles it. "
            f"It was read as a {'thousands' if comma else 'decimal'} mark.",
        )
    tables = tuple(
        table if any(own) else replace(table, decimal_comma=comma) for table, own in zip(tables, shown, strict=True)
    )
    return replace(content, tables=tables, notes=(*content.notes, *notes), decimal_comma=comma)


def _count(patterns: Sequence[re.Pattern[str]], text: str) -> int:
    return sum(len(pattern.findall(text, 0, _ENOUGH)) for pattern in patterns)
