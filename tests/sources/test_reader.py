import asyncio
import gc
import random
from contextlib import aclosing

import pytest

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.domain.material import Data, File, Material, Missing, Prose
from gateway.domain.source import Origin
from gateway.settings import FetchSettings
from gateway.sources import limits
from gateway.sources.fetch import Fetcher
from gateway.sources.formats.dispatch import Format, parse
from gateway.sources.reader import Reader
from tests.support.files import xlsx


@pytest.fixture
async def read():
    async with aclosing(Reader(Fetcher(FetchSettings()))) as reader:
        yield lambda payload: reader.read(Material("a", Origin("file", "a"), payload))


@pytest.mark.parametrize("payload", [File(b"a,b\n1,2\n", "a.csv"), Prose("Sales rose."), Data([{"a": 1}])])
async def test_a_source_keeps_what_was_read_and_when(read, payload):
    source = await read(payload)
    assert source.original == payload
    assert source.origin.read_at is not None


async def test_half_a_surrogate_pair_in_text_is_replaced_in_its_place(read):
    assert (await read(Prose("a\ud800b"))).content.text == "a\ufffdb"


async def test_the_same_bytes_are_parsed_once_whatever_their_name(read):
    data = xlsx({"S": [["Item", "Sales"], ["Pumps", 5]]})
    first, second = await asyncio.gather(read(File(data, "a.xlsx")), read(File(data, "b.xls")))
    assert first.content is second.content is (await read(File(data))).content
    assert (await read(File(xlsx({"S": [["Pumps", 6]]}), "a.xlsx"))).content is not first.content


async def test_a_long_table_comes_back_from_its_worker_whole(read):
    rows = [(f"Nestlé {number}", number, number / 8, None) for number in range(5001)]
    [table] = (await read(Data([dict(zip("abcd", row, strict=True)) for row in rows]))).content.tables
    assert (table.keys, table.rows) == (tuple("abcd"), rows)


async def test_small_tables_are_not_kept(read):
    def contents():
        gc.collect()
        return sum(type(each) is Content for each in gc.get_objects())

    before = contents()
    for number in range(5000):
        await read(Data([{"close": number}]))
    assert contents() <= before


async def test_a_small_file_that_spreads_into_many_cells_leaves_the_loop_free(read):
    turns = []
    asyncio.get_running_loop().call_soon(turns.append, "another stream")
    await read(File(b"a,b\n1,2\n", "a.csv"))
    assert not turns
    source = await read(File(b"a," * 300 + b"\n1,2" * 300, "a.csv"))
    assert turns
    assert len(source.content.tables[0].rows) == 301


async def test_a_page_is_html_whatever_its_link_ends_in(read):
    source = await read(File(b"<!doctype html><p>Sales rose.", "README.md", "text/html"))
    assert source.content.text == "Sales rose."


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (Missing("the widget timed out"), "the widget timed out"),
        (File(b"", "a.csv"), "it is empty"),
        (Prose(" \n"), "it is empty"),
        (File(b"\x89PNG\r\n\x1a\n", "a.csv"), "it is an image|damaged image"),
        (File(b"<html>Please sign in", "a.xlsx"), "is not the Excel workbook"),
        (File(random.Random(1).randbytes(2000), "a.bin"), "it is not text"),
        (File(rb"{\rtf1\ansi Sales rose.}", "a.doc"), "RTF format; save it as DOCX"),
        (File(b'<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>', "a.xls"), "save it as XLSX"),
    ],
)
async def test_what_cannot_be_read_names_its_cause(read, payload, cause):
    with pytest.raises(Unreadable, match=cause):
        await read(payload)


async def test_the_byte_limit_is_above_the_largest_upload(read):
    assert limits.FILE_BYTES > 100 * 2**20
    with pytest.raises(Unreadable, match="larger than the limit of 110 MB"):
        await read(File(bytes(limits.FILE_BYTES + 1), "a.csv"))


@pytest.mark.parametrize(
    ("found", "past", "within"),
    [
        (Format.JSON, '["a",' + "1," * 30 + "cut short", '[{"a": "\\"' + "," * 30 + '"}]'),
        (Format.DELIMITED, '"a",b\n' + "1,2\n" * 30, 'a,b\n1,"' + "," * 30 + '"\n'),
    ],
)
def test_cells_are_counted_before_they_are_parsed_and_not_within_quotes(monkeypatch, found, past, within):
    monkeypatch.setattr(limits, "CELLS", 20)
    with pytest.raises(Unreadable, match="limit of 20 cells"):
        parse(found, past.encode(), "")
    assert "," * 30 in parse(found, within.encode(), "").tables[0].rows[-1][-1]
