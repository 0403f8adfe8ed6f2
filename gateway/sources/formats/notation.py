"""How cells are written: which are figures or periods, and a table's decimal mark and order of day and month."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain, islice

from gateway.domain.content import Cell, Table, cell_text
from gateway.language.spelling import CURRENCY_CODES, CURRENCY_SIGNS, MONTHS, SCALE_WORDS

# These tell a cell's shape, for finding a table's layout. Its value is read by gateway.language, whose words they use.
_MONTH = rf"(?:{'|'.join(name[:3] for name in MONTHS)})[a-z]*"
_SIGNS = "".join(sign for sign in CURRENCY_SIGNS if len(sign) == 1)
_CODE = rf"(?-i:(?:{'|'.join([*CURRENCY_CODES, *filter(str.isalpha, CURRENCY_SIGNS)])})(?:(?<=s)\.)?)"
# Any other three capitals that touch a number make an id, such as DGS10.
_CURRENCY = rf"(?:[A-Z]{{0,3}}[{_SIGNS}]|{_CODE}|[A-Z]{{3}} )"
_FIGURE = re.compile(
    rf"[-+−–(\s]*+{_CURRENCY}?[-+−–(\s]*+[.,]?\d[\d.,'’\s]*+(?:[eE][-+]?\d+)?"
    r"[-)\s]*+(?:[%€$£¢]|[A-Z]{3}|[kKmMbBxXpc]|bn|mn|bps|pts?)?[)*\s]*+(?:\(\w\))?"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:\s*(?:\(\w\)|\*+))?")
_PERIOD = re.compile(
    rf"(?<![\d.,$])(?:19|20)\d\d(?![\d%]|[.,]\d)|\b{_MONTH}\.? ?\d|\b(?:[QH][1-4]|[1-4]Q|FY|F\d\d\b)", re.IGNORECASE
)
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?:[ T].*)?")
BLANK = re.compile(r"[-–—−\s$%]*|n\.?/?[am]\.?|nan|null|none|nil|-?inf(?:inity)?|#[A-Z/0]+[!?]?", re.IGNORECASE)
SCALE = re.compile(
    rf"(?:\bin |[($€£] ?|^|\b{_CODE} )(?:{'|'.join(SCALE_WORDS)})s?\b"
    rf"|(?:[$€£(]|\b{_CODE})\s?['’]?000(?![\d,])|(?:[$€£]|\b{_CODE}) ?(?:m|mn|bn)\b"
    rf"|\b(?-i:[TKkM])(?:{_CODE}\b|€)|\b(?:Mio|Mrd|Tsd)\b",
    re.IGNORECASE,
)

# Each of these finds a whole cell among cells that are joined by line breaks.
_NUMBER = r"^[^\w\n]*+(?:[A-Z]{{3}} ?)?(?:{0})[^\w\n]*+(?:[A-Za-z]{{1,3}})?$"
_DECIMAL = (
    r"\d++{0}(?:\d\d?|\d{{4,}})|(?:0|\d{{4,}}){0}\d+"
    r"|\d{{1,3}}(?:[{1}'’ \xa0\u202f]\d{{3}})+{0}\d+|\d{{1,3}}(?:{1}\d{{3}}){{2,}}"
)
_DECIMAL_COMMA = re.compile(_NUMBER.format(_DECIMAL.format(",", r"\.")), re.MULTILINE)
_DECIMAL_POINT = re.compile(_NUMBER.format(_DECIMAL.format(r"\.", ",")), re.MULTILINE)
_EITHER_MARK = re.compile(_NUMBER.format(r"[1-9]\d{0,2}[.,]\d{3}"), re.MULTILINE)
_DAY_AND_MONTH = re.compile(r"^ *(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)\b", re.MULTILINE)
_SERIAL_DAY = re.compile(r"[2-5]\d{4}(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)
_DATE_LABEL = re.compile(r"(?<![a-z])(?:date|period.end(?:ing|ed)?)\s*$", re.IGNORECASE)
# The corner of a statement as the SEC renders it, on a page or in a sheet.
_SEC_PAGE = re.compile(r" - USD \(\$\)|\(Details?\)")
_SAMPLE_ROWS = 2_000


def is_empty(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_blank(cell: Cell) -> bool:
    """Whether a cell is empty or only stands in for a value, as a dash, n/a or #DIV/0! does."""
    return bool(BLANK.fullmatch(cell_text(cell).strip()))


def is_year(cell: Cell) -> bool:
    return bool(_YEAR.fullmatch(cell_text(cell).strip()))


def is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_DATE.fullmatch(cell.strip()))


def is_period(cell: Cell) -> bool:
    return is_date(cell) or bool(_PERIOD.search(cell_text(cell)))


def is_figure(cell: Cell) -> bool:
    """Whether a cell is an amount. A bare year is not."""
    text = cell_text(cell).strip()
    return bool(_FIGURE.fullmatch(text)) and not _YEAR.fullmatch(text) and not is_date(text)


def scale_line(title: str) -> str:
    """What a title says of scale, for a table below that shares it but may be for another period."""
    for line in reversed(title.splitlines()):
        if scale := SCALE.search(line):
            if not is_period(line) and len(line) < 100:
                return line
            bracket = next((each[0] for each in re.finditer(r"\([^()]*\)", line) if SCALE.search(each[0])), "")
            currency = re.match(r" (?:of )?(?:[A-Z]{3}\b|[$€£¥])", line[scale.end() :])
            return (
                bracket
                if bracket and not is_period(bracket)
                else scale[0].lstrip("(") + (currency[0] if currency else "")
            )
    return ""


def settle(tables: Sequence[Table], *, semicolons: bool = False) -> tuple[tuple[Table, ...], tuple[str, ...]]:
    """The tables with their notation worked out, and a note on whatever their cells leave open.

    `semicolons` says that the file was saved with them, as spreadsheets do where the decimal mark is a comma.
    """
    settled, notes = [], list[str]()
    for table in tables:
        if table.labels and _SEC_PAGE.search(table.labels[0]):
            settled.append(replace(table, day_first=False))
            continue
        cells = cells_of(table)
        decimal_comma, mark_note = _decimal_mark(cells, semicolons)
        day_first, order_note = _date_order(table) if _DAY_AND_MONTH.search(cells) else (None, None)
        table, serial_note = _serial_dates(table)
        settled.append(replace(table, decimal_comma=decimal_comma, day_first=day_first))
        notes += filter(None, (mark_note, order_note, serial_note))
    return tuple(settled), tuple(dict.fromkeys(notes))[:5]


def cells_of(table: Table) -> str:
    """The short texts in a sample of its rows, one on each line."""
    sample = table.rows[table.body : table.body + _SAMPLE_ROWS]
    return "\n".join([cell for row in sample for cell in row if type(cell) is str and len(cell) < 40])


def marks_in(cells: str) -> tuple[list[str], list[str]]:
    """The cells that can only have a decimal comma, and those that can only have a decimal point."""
    return _DECIMAL_COMMA.findall(cells), _DECIMAL_POINT.findall(cells)


def _decimal_mark(cells: str, semicolons: bool) -> tuple[bool, str | None]:
    if "," not in cells and not semicolons and not re.search(r"\.\d{3}\.\d{3}", cells):
        return False, None
    commas = _DECIMAL_COMMA.findall(cells)
    if not commas and not semicolons:
        return False, None
    points = _DECIMAL_POINT.findall(cells)
    if commas and points:
        comma = len(commas) > len(points)
        return comma, (
            f"It mixes decimal commas ({commas[0].strip()}) with decimal points ({points[0].strip()}), and was read "
            f"with decimal {'commas' if comma else 'points'}. Save it with one decimal mark."
        )
    if not commas and not points and (either := _EITHER_MARK.search(cells)):
        return False, (
            f"In {either[0].strip()} the mark may separate thousands or decimals. Points were read as decimal marks "
            "and commas as thousands marks. Save it without thousands marks to be sure."
        )
    return bool(commas), None


def _date_order(table: Table) -> tuple[bool | None, str | None]:
    cells = "\n".join([cell for row in table.rows for cell in row if type(cell) is str and len(cell) < 40])
    dates = {(int(first), mark, int(second)) for first, mark, second in _DAY_AND_MONTH.findall(cells)}
    day_first = any(first > 12 >= second for first, _, second in dates)
    month_first = any(second > 12 >= first for first, _, second in dates)
    if day_first != month_first:
        return day_first, None
    # No country writes the month first between dots.
    if not day_first and all(mark == "." for _, mark, _ in dates):
        return True, None
    for day in _DAY_AND_MONTH.finditer(cells):
        if int(day[1]) != int(day[3]) and max(int(day[1]), int(day[3])) <= 12:
            return None, (
                f"The date {day[0].strip()} may have the day or the month first, and the other dates do not settle "
                "it. Write dates as YYYY-MM-DD to be sure."
            )
    return None, None


def _serial_dates(table: Table) -> tuple[Table, str | None]:
    """The table with dates in each date column that lost its format, and shows a spreadsheet's count of days."""
    note = None
    for column in (column for column, label in enumerate(table.labels) if _DATE_LABEL.search(label)):
        cells = (row[column] for row in islice(table.rows, table.body, None) if not is_empty(row[column]))
        first = next(cells, None)
        if all(_SERIAL_DAY.fullmatch(cell_text(cell).strip()) for cell in chain([first], cells)):
            body = [(*row[:column], _day(row[column]), *row[column + 1 :]) for row in table.rows[table.body :]]
            table = replace(table, rows=[*table.rows[: table.body], *body])
            note = (
                f'The column "{table.labels[column][:60]}" holds spreadsheet serial numbers, which were read as dates: '
                f"{cell_text(first)} as {_day(first)}. Format it as dates to be sure."
            )
    return table, note


def _day(serial: Cell) -> Cell:
    return serial if is_empty(serial) else str(_DAY_ZERO + timedelta(int(cell_text(serial).strip()[:5])))
