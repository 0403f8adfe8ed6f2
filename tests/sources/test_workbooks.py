import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlwt

from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.formats.office import read_office
from tests.support.files import saved, xls, xlsx
from tests.support.large_sources import read

both = pytest.mark.parametrize("write", [xlsx, xls])
INCOME = [["Item", 2024, 2023], ["Revenue", 412.5, 388]]


def archive(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in parts.items():
            file.writestr(name, data)
    return buffer.getvalue()


def formatted_xlsx(rows, code):
    """The rows in a second sheet, whose cell C3 has this number format."""
    workbook = openpyxl.load_workbook(io.BytesIO(xlsx({"First": INCOME, "R&D": rows})))
    workbook["R&D"]["C3"].number_format = code
    return saved(workbook)


def formatted_xls(rows, code):
    workbook = xlwt.Workbook()
    for name, grid in (("First", INCOME), ("R&D", rows)):
        sheet = workbook.add_sheet(name)
        for number, row in enumerate(grid):
            for column, cell in enumerate(row):
                style = xlwt.easyxf(num_format_str=code if (number, column) == (2, 2) else "General")
                sheet.write(number, column, cell, style)
    return saved(workbook)


def compound(stream):
    """The signature of a compound file, and one entry of its directory."""
    name = f"{stream}\0".encode("utf-16-le")
    return b"\xd0\xcf\x11\xe0".ljust(512, b"\0") + name.ljust(64, b"\0") + len(name).to_bytes(2, "little")


@both
async def test_every_sheet_is_read_with_cells_at_their_own_addresses(write):
    indented = [[], [], [None, "In millions"], [], [], *([None, *row] for row in INCOME)]
    first, second = (await read(write({"Income": indented, "Empty": [], "Copy": INCOME}), "book")).content.tables
    assert (first.sheet, second.sheet) == ("Income", "Copy")
    assert first.rows[6] == (None, "Revenue", 412.5, 388)
    assert (first.title, first.labels, first.body) == ("In millions", ("", "Item", "2024", "2023"), 6)


@both
def test_dates_are_iso_text(write):
    rows = [["Date", "Close"], [date(2024, 2, 1), 5.5], [datetime(2024, 2, 2, 9, 30), 6.5]]
    [table] = read_office(write({"S": rows}), "").tables
    assert [row[0] for row in table.rows[1:]] == ["2024-02-01", "2024-02-02 09:30:00"]


@both
def test_merged_labels_hold_for_all_that_they_span(write):
    rows = [
        ["Sales by region"],
        ["Region", "Product", "Actual", None, "Plan", None],
        [None, None, "Q1", "Q2", "Q1", "Q2"],
        ["North", "Pumps", 10, 11, 12, 13],
        [None, "Valves", 20, 21, 22, None],
    ]
    merges = [(0, 0, 0, 5), (1, 0, 2, 0), (1, 2, 1, 3), (1, 4, 1, 5), (3, 0, 4, 0), (4, 4, 4, 5)]
    [table] = read_office(write({"S": rows}, merges), "").tables
    assert table.title == "Sales by region"
    assert table.labels == ("Region", "Product", "Actual Q1", "Actual Q2", "Plan Q1", "Plan Q2")
    assert table.rows[4] == ("North", "Valves", 20, 21, 22, None)


def test_tables_stacked_in_a_sheet_keep_their_own_headers_and_the_sheets_rows():
    rows = [*INCOME, [], ["Staff"], ["Site", "Engineers", "Clerks"], ["Leeds", 40, 12]]
    _, staff = read_office(xlsx({"S": rows}), "").tables
    assert (staff.title, staff.labels, staff.rows[5][1]) == ("Staff", ("Site", "Engineers", "Clerks"), 40)


def test_formulas_without_results_are_noted():
    assert not read_office(xlsx({"S": INCOME}), "").notes
    [note] = read_office(xlsx({"S": [*INCOME, ["Total", "=B2", "=C2"]]}), "").notes
    assert "formulas have no saved result" in note


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (xlsx({"S": INCOME})[:900], "damaged"),
        (xls({"S": INCOME})[:900], "damaged"),
        (archive({"xl/workbook.xml": "<"}), "damaged"),
        (archive({"word/document.xml": "<"}), "damaged Word document"),
        (archive({"ppt/presentation.xml": ""}), "damaged presentation"),
        (archive({"a.csv": "a,b"}), "archive"),
        (compound("EncryptedPackage"), "encrypted"),
        (compound("WordDocument"), "save it as DOCX"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_office_file_names_its_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_office(data, "")


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match="unpacks to more than the limit of 1 MB"):
        read_office(archive({"xl/workbook.xml": " " * 2 * limits.MEGABYTE}), "")


@pytest.mark.parametrize("rows", [1300, 10_000])
def test_a_sheet_that_reaches_past_the_cell_limit_is_refused(rows):
    with pytest.raises(Unreadable, match="limit of 20,000,000 cells"):
        read_office(xlsx({"S": [[1], *[[]] * rows, {16_000: 1}]}), "")


@pytest.mark.parametrize(
    ("value", "code", "cell"),
    [
        (1.25, "0%", "125%"),
        (-0.0222, "0.0%_);(0.0%)", "-2.22%"),
        (0.5, '0.0"%"', "0.5%"),
        (0.5, r"0.0\%", "0.5%"),
        (0.75, '0.00"x"', "0.75x"),
        (25, '0" bps"', "25bps"),
        (5_123_456, "#,##0,", 5123.456),
        (-5_000_000, "#,##0.0,,_);[Red](#,##0.0,,)", -5),
        (5_123_456, '"$"0.0,,"mm"', "$5.123456M"),
        (5_123_456, '[>=1000000]0.0,,"M";0', 5_123_456),
        (-412.5, "#,##0.00 [$€-407]", "-€412.5"),
        (412.5, "[$CHF-807] #,##0", "CHF 412.5"),
        (412.5, '_("$"* #,##0.0_);_("$"* (#,##0.0);_("$"* "-"_);_(@_)', "$412.5"),
        (412.5, "[$-409]#,##0_%", 412.5),
        (2025, '0"E"', "2025E"),
        (2024, '"FY"General', "FY2024"),
        (412.5, "0.00E+00", 412.5),
        ("n/a", "0%", "n/a"),
        (None, "0%", None),
    ],
)
@pytest.mark.parametrize("write", [formatted_xlsx, formatted_xls])
def test_a_number_is_read_in_the_unit_that_its_format_shows(write, value, code, cell):
    rows = [[], [None, "Item", "Value", "Count"], [None, "Pumps", value, 7]]
    _, table = read_office(write(rows, code), "").tables
    assert table.rows[2] == (None, "Pumps", cell, 7)


def test_an_xls_whose_stream_is_named_in_capitals_is_read():
    data = xls({"S": INCOME}).replace("Workbook".encode("utf-16-le"), "WORKBOOK".encode("utf-16-le"))
    assert read_office(data, "").tables[0].rows[1] == ("Revenue", 412.5, 388)


def test_an_xls_whose_formats_cannot_be_read_gives_its_values_and_a_note():
    # The table of strings opens with how often they are used and how many there are. Some exporters miscount.
    data = xls({"S": INCOME}).replace(b"\2\0\0\0\2\0\0\0\4\0\0Item", b"\2\0\0\0\3\0\0\0\4\0\0Item")
    content = read_office(data, "")
    assert content.tables[0].rows[1] == ("Revenue", 412.5, 388)
    assert "number formats are damaged" in content.notes[0]


def test_a_word_document_with_too_much_markup_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits, "WORD_XML_BYTES", limits.MEGABYTE)
    with pytest.raises(Unreadable, match="markup unpack to more than the limit of 1 MB"):
        read_office(archive({"word/document.xml": "<" * 2 * limits.MEGABYTE}), "")


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_marked_and_named(state):
    workbook = openpyxl.load_workbook(io.BytesIO(xlsx({"Base": INCOME, "Old case": INCOME})))
    workbook["Old case"].sheet_state = state
    content = read_office(saved(workbook), "")
    assert [(table.sheet, table.hidden) for table in content.tables] == [("Base", False), ("Old case", True)]
    assert content.notes == ('The sheet "Old case" is hidden, and was read too.',)
