"""XLSX and XLS: every sheet, with each cell at its own address."""

import io
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, time
from zipfile import ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gateway.domain.content import Cell, Content, Table
from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.formats.fiscal import of_cover
from gateway.sources.formats.merges import Merge, fill_merges
from gateway.sources.formats.notation import settle
from gateway.sources.formats.number_formats import Styled, XlsStyles, XlsxStyles
from gateway.sources.formats.sheets import tables_in

_UNCALCULATED = re.compile(rb"<c(?![^>]* t=\"str\")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>")
_UNCALCULATED_NOTE = "Some of its formulas have no saved result, and were read as empty. Open it in Excel and save it."
_UNFORMATTED_NOTE = "Its number formats are damaged, so 125% may have been read as 1.25. Open it in Excel and save it."


def read_workbook(data: bytes, digest: str, archive: ZipFile | None = None) -> Content:
    tables: list[Table] = []
    cells = 0
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            styles = XlsxStyles(archive) if archive else XlsStyles(data)
            for tab in (tab for tab in workbook.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet):
                sheet = workbook.get_sheet_by_name(tab.name)
                if sheet.end is not None:
                    cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
                    limits.check_cells(cells)
                    found = tables_in(_rows(sheet, styles.cells(tab.name)), sheet=tab.name)
                    tables += (replace(table, hidden=tab.visible != SheetVisibleEnum.Visible) for table in found)
    except PasswordError:
        raise Unreadable("it is encrypted, and needs a password") from None
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise limits.too_many(limits.CELLS, "cells") from None
        raise Unreadable("it is a damaged workbook") from None
    settled, notes = settle(tables)
    if hidden := list(dict.fromkeys(f'"{table.sheet}"' for table in tables if table.hidden)):
        notes += (_hidden_note(hidden),)
    if archive and _has_uncalculated(archive):
        notes += (_UNCALCULATED_NOTE,)
    if isinstance(styles, XlsStyles) and styles.is_damaged:
        notes += (_UNFORMATTED_NOTE,)
    return Content(digest, tables=settled, notes=notes, fiscal_period=of_cover(settled))


def _hidden_note(names: list[str]) -> str:
    if len(names) == 1:
        return f"The sheet {names[0]} is hidden, and was read too."
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return f"The sheets {', '.join(names[:5])}{more} are hidden, and were read too."


def _rows(sheet: CalamineSheet, styled: Iterable[Styled]) -> list[list[Cell]]:
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    for row, column, style in styled:
        value = rows[row][column] if row < len(rows) and column < len(rows[row]) else None
        if isinstance(value, int | float) and not isinstance(value, bool):
            rows[row][column] = _cell(style.shown(value))
    fill_merges(rows, [Merge(*first, *last) for first, last in sheet.merged_cell_ranges or ()])
    return rows


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else value
    if isinstance(value, str):
        return value or None
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return value if isinstance(value, int) else str(value)


def _has_uncalculated(archive: ZipFile) -> bool:
    """Whether the top of a sheet has formulas that a program wrote and no spreadsheet has worked out."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/sheet"):
            with archive.open(name) as part:
                top = part.read(limits.MEGABYTE)
            if b"</f>" in top and _UNCALCULATED.search(top):
                return True
    return False
