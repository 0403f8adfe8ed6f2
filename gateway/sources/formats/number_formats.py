"""The number formats that change what a workbook's cell says: 1.25 shown as 125%, or 5123456 as 5,123 in thousands.

calamine gives values without their formats. A cell keeps all of its digits, however few its format shows.
"""

import io
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from zipfile import ZipFile

import xlrd
from lxml import etree

from gateway.domain.content import Cell, cell_text

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|(.)', re.DOTALL)
_CURRENCY = re.compile(r"\b[A-Z]{1,2}\$|[$€£¥₹]|\b(?:USD|EUR|GBP|JPY|CHF|CNY|CAD|AUD|INR|SEK|NOK|DKK)\b")
_UNIT = re.compile(r"%|\bx\b|\bbps?\b")
# Models head their columns with numbers that are shown as FY2024, Q3 or 2025E.
_PERIOD = re.compile(r"(?=.)(FY|CY|Q|H)? *([AEF])?")
_SCALED = re.compile(r"[0#?.](,+)(?![,0#?])")
_SCALE_LETTERS = ("", "K", "M", "B", "T")
_BUILT_IN = {"9": "0%", "10": "0.00%"}


class Style(NamedTuple):
    factor: float = 1
    prefix: str = ""
    suffix: str = ""

    def shown(self, value: float) -> Cell:
        size = cell_text(float(abs(value) * self.factor))
        if not self.prefix and not self.suffix:
            return float(size) * (-1 if value < 0 else 1)
        return f"{'-' * (value < 0)}{self.prefix}{size}{self.suffix}"


# A row and a column, from 0, and the style of the cell there.
Styled = tuple[int, int, Style]


def style(code: str) -> Style | None:
    """What a format adds to a positive number, if anything. One that depends on the number's size adds no scale."""
    marks = words = ""
    for quoted, escaped, currency, mark in _TOKEN.findall(code):
        if mark == ";":
            break
        marks += mark
        words += quoted + escaped + currency + (mark if mark not in "0#?" else " ")
    sign = found[0] + " " * found[0].isalpha() if (found := _CURRENCY.search(words)) else ""
    if "%" in marks:
        return Style(100, suffix="%")
    if unit := _UNIT.search(words):
        return Style(suffix=unit[0])
    if period := _PERIOD.fullmatch(words.strip().replace("General", "")):
        return Style(1, period[1] or "", period[2] or "")
    if (commas := _SCALED.search(marks)) and len(commas[1]) < len(_SCALE_LETTERS) and not re.search(r"\[[<>=]", code):
        is_named = any(map(str.isalpha, _CURRENCY.sub("", words)))
        return Style(1000 ** -len(commas[1]), sign, _SCALE_LETTERS[len(commas[1])] * is_named)
    return Style(prefix=sign) if sign else None


class XlsStyles:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.is_damaged = False

    def cells(self, sheet: str) -> Iterator[Styled]:
        try:
            yield from self._cells(sheet)
        # xlrd is stricter than calamine, and tells of a faulty record by whichever error it runs into.
        except Exception:
            self.is_damaged = True

    def _cells(self, sheet: str) -> Iterator[Styled]:
        if not any(styles := self._styles):
            return
        part = self._book.sheet_by_name(sheet)
        for row in range(part.nrows):
            for column, kind in enumerate(part.row_types(row)):
                if kind == xlrd.XL_CELL_NUMBER and (found := styles[part.cell_xf_index(row, column)]):
                    yield row, column, found
        self._book.unload_sheet(sheet)

    @cached_property
    def _styles(self) -> list[Style | None]:
        # Not `format_map`, which gives dollars for the built-in formats in the reader's own currency.
        codes = _BUILT_IN | {str(each.format_key): each.format_str for each in self._book.format_list}
        return [style(codes.get(str(each.format_key), "")) for each in self._book.xf_list]

    @cached_property
    def _book(self) -> xlrd.Book:
        return xlrd.open_workbook(
            file_contents=self._data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )


class XlsxStyles:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._styles: dict[str, Style] = {}
        if "xl/styles.xml" in archive.namelist():
            part = self._part("xl/styles.xml")
            codes = {each.get("numFmtId"): each.get("formatCode", "") for each in part.iterfind("{*}numFmts/*")}
            for index, each in enumerate(part.iterfind("{*}cellXfs/{*}xf")):
                number = each.get("numFmtId", "")
                if found := style(codes.get(number) or _BUILT_IN.get(number, "")):
                    self._styles[str(index)] = found

    def cells(self, sheet: str) -> Iterator[Styled]:
        if not self._styles:
            return
        with self._archive.open(self._paths[sheet]) as part:
            number = 0
            for _, row in etree.iterparse(part, tag="{*}row", resolve_entities=False):
                # A row or cell without an address follows the one before it.
                number, column = int(row.get("r", number + 1)), -1
                for cell in row:
                    column = _column(address) if (address := cell.get("r")) else column + 1
                    if found := self._styles.get(cell.get("s", "0")):
                        yield number - 1, column, found
                row.clear()

    @cached_property
    def _paths(self) -> dict[str | None, str]:
        targets = {each.get("Id"): each.get("Target", "") for each in self._part("xl/_rels/workbook.xml.rels")}
        return {
            sheet.get("name"): "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
            for sheet in self._part("xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    def _part(self, name: str) -> etree._Element:
        return etree.fromstring(self._archive.read(name), etree.XMLParser(resolve_entities=False))


def _column(address: str) -> int:
    number = 0
    for letter in address.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1
