import gzip

import pytest

from gateway.domain.errors import Unreadable
from tests.support.large_sources import read

CLEAN = "Company,Price\nNestlé,€7\nAcme,£5\n"
ROWS = [("Nestlé", "€7"), ("Acme", "£5")]


async def content(text, name="table.csv"):
    return (await read(text.encode(), name)).content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_a_short_table_reads_the_same_in_each_encoding(encoding):
    [table] = (await read(CLEAN.encode(encoding))).content.tables
    assert (table.labels, table.rows[1:]) == (("Company", "Price"), ROWS)


@pytest.mark.parametrize(
    "data", [gzip.compress(CLEAN.encode(), mtime=0), CLEAN.encode("utf-16-le"), b"a,b\n\x81\x8d,1"]
)
async def test_bytes_in_no_known_encoding_are_refused(data):
    with pytest.raises(Unreadable, match="not text in UTF-8"):
        await read(data)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (CLEAN.replace(",", ";"), "table.csv"),
        (CLEAN.replace(",", "\t"), "table.tsv"),
        (CLEAN.replace(",", "\t"), "table.txt"),
        (CLEAN.replace(",", ", ").replace("\n", "\r"), "table.csv"),
        (CLEAN.replace("\n", "\r\n"), "download"),
        ("sep=|\n" + CLEAN.replace(",", "|"), "table.csv"),
        ("Price list\nExported:,today\n\n" + CLEAN, "table.csv"),
    ],
)
async def test_a_table_reads_the_same_however_it_was_saved(text, name):
    [table] = (await content(text, name)).tables
    assert (table.labels, table.rows[table.body :]) == (("Company", "Price"), ROWS)
    assert len(table.rows) == len(text.splitlines())


async def test_prose_with_commas_is_not_a_table():
    text = "Sales rose in the north, and fell in the south.\nCosts were flat all year, as planned.\n"
    assert (await content(text, "download")).text == text


async def test_notation_is_settled_by_the_cells_that_show_it():
    found = await content("Date;Close\n01/02/2024;1.234\n13/02/2024;1.240,5\n")
    assert (found.tables[0].decimal_comma, found.tables[0].day_first, found.notes) == (True, True, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,Close\n01/02/2024,5\n", "01/02/2024 may have the day or the month first"),
        ("Item;Sales\nPumps;1.234\n", "In 1.234 the mark may separate thousands or decimals"),
        ("Item;Sales\nPumps;1,5\nValves;2.5\n", "mixes decimal commas (1,5) with decimal points (2.5)"),
        ("Item,Sales\nPumps,5\nValves,1,234\n", "Row 3 has 3 fields"),
        ('Item,Sales\n"Pumps,5\nValves,6\n', "never closed"),
    ],
)
async def test_what_a_table_leaves_open_is_noted(text, cause):
    [note] = (await content(text)).notes
    assert cause in note


async def test_a_date_column_of_serial_numbers_is_read_as_dates_and_noted():
    found = await content("Date,Volume\n45382,45382\n")
    assert found.tables[0].rows[1] == ("2024-03-31", "45382")
    assert "45382 as 2024-03-31" in found.notes[0]
