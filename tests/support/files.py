"""Invented office files, written with the libraries that people use for that."""

import csv
import io

import docx
import openpyxl
import xlwt

from gateway.domain.material import File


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


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return File(file.getvalue().encode(), "table.csv")


def as_html(rows):
    lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return File(f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>".encode(), "table.html")


def as_docx(rows):
    file = docx.Document()
    for row, cells in zip(file.add_table(len(rows), max(map(len, rows))).rows, rows, strict=True):
        for cell, text in zip(row.cells, cells, strict=False):
            cell.text = text
    return File(saved(file))


def as_xlsx(rows):
    return File(xlsx({"S": rows}))


def as_xls(rows):
    return File(xls({"S": rows}))
