"""Invented office files, written with the libraries that people use for that."""

import io

import openpyxl
import xlwt


def saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def xlsx(sheets, merges=()):
    """`merges` are (top, left, bottom, right), from 0, in every sheet."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for top, left, bottom, right in merges:
            sheet.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(workbook)


def xls(sheets, merges=()):
    workbook = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.add_sheet(name, cell_overwrite_ok=True)
        for top, left, bottom, right in merges:
            sheet.merge(top, bottom, left, right)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell is not None:
                    dated = hasattr(cell, "year")
                    sheet.write(number, column, cell, xlwt.easyxf(num_format_str="YYYY-MM-DD" if dated else "General"))
    return saved(workbook)
