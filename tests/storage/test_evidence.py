import io
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest
from sqlalchemy import select

import gateway
from gateway.domain.claim import Claim, Evidence, Verdict
from gateway.domain.content import Content, Table
from gateway.domain.errors import StorageUnavailable
from gateway.domain.locator import CellAt, JsonPointer, Span
from gateway.domain.material import File, Material
from gateway.domain.question import Question
from gateway.domain.report import Report
from gateway.domain.source import Origin, Source
from gateway.settings import FetchSettings, StorageSettings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader
from gateway.storage import schema
from gateway.storage.database import Database
from gateway.storage.evidence import EvidenceStore, Expired, NotFound, NotKept
from gateway.storage.evidence_excerpts import exhibit

SAMPLE = Path(gateway.__file__).with_name("sample")


@asynccontextmanager
async def opened(path, **options):
    settings = StorageSettings(url=f"sqlite:///{path}/test.db", **options)
    database, fetcher = Database(settings), Fetcher(FetchSettings())
    reader = Reader(fetcher)
    await database.start()
    try:
        yield EvidenceStore(database, settings, reader), database, reader
    finally:
        for each in (reader, fetcher, database):
            await each.aclose()


async def stored_rows(database):
    return await database.run(lambda connection: connection.execute(select(schema.evidence)).all())


async def everything_stored(database):
    return " ".join(f"{row.key} {row.part} {row.body.decode()}" for row in await stored_rows(database))


async def save(store, *evidence, sources=()):
    record = store.begin(Question("Why?"), "http://gateway.test")
    await record.save(Report("It is so.", (Claim(0, 9, "It is so.", Verdict.SUPPORTED, evidence),), sources))
    return record.url.rpartition("/")[2]


def source(name="file", *, citable=True, **content):
    return Source(name, Origin("file", name, citable=citable), Content("0" * 64, **content))


def ledger(height=250, width=3, **options):
    rows = [[f"r{row}c{column}" for column in range(width)] for row in range(height)]
    return source(tables=(Table(rows, labels=tuple(f"head{column}" for column in range(width))),), **options)


def cell(holder, row, column, **options):
    return Evidence(holder, CellAt(0, row, column), f"r{row}c{column}", **options)


def words(holder, quote):
    start = holder.content.text.index(quote)
    return Evidence(holder, holder.content.locate_span(start, start + len(quote)), quote)


def runs(shown):
    return [[(run["text"], run["role"]) for run in passage["runs"]] for passage in shown["passages"]]


def test_a_table_keeps_its_headers_and_the_rows_around_each_cited_cell():
    table = ledger()
    [grid] = exhibit(0, [cell(table, 0, 1, role="operand"), cell(table, 100, 2)])["grids"]
    assert [column["label"] for column in grid["columns"]] == ["head0", "head1", "head2"]
    assert [row["cells"][0] for row in grid["rows"]] == [f"r{row}c0" for row in (0, 1, 2, 98, 99, 100, 101, 102)]
    assert grid["marks"] == [{"row": 1, "column": 2, "role": "operand"}, {"row": 101, "column": 3, "role": "value"}]
    assert not grid["whole"]


def test_a_wide_table_keeps_the_columns_that_name_the_row_and_those_near_the_cell():
    [grid] = exhibit(0, [cell(ledger(3, 40), 1, 20, row_label="r1c35")])["grids"]
    assert {0, 1, 18, 19, 20, 21, 22, 35} <= {column["number"] - 1 for column in grid["columns"]}
    assert len(grid["columns"]) < 12


def test_a_row_keeps_the_heading_of_its_own_section():
    rows = [["Retail", None], *([f"Shop {n}", n] for n in range(6)), ["Online", None], ["Web", 9]]
    [grid] = exhibit(0, [cell(source(tables=(Table(rows, labels=("", "2024")),)), 6, 1)])["grids"]
    assert [row["cells"][0] for row in grid["rows"]][:2] == ["Retail", "Shop 3"]


def test_a_wide_table_keeps_the_period_and_the_names_of_the_row():
    labels = ("id", "code", "x", "fiscal_year", "quarter", "segment", *(f"m{n}" for n in range(9)))
    table = Table([[1, 77, 500, 2024, 2, "Retail", *range(100, 109)]], labels=labels)
    [grid] = exhibit(0, [cell(source(tables=(table,)), 0, 14)])["grids"]
    assert [column["label"] for column in grid["columns"]] == [*labels[:2], *labels[3:6], *labels[-3:]]


def test_a_long_cell_is_cut_around_the_cited_words():
    holder = source(tables=(Table([["x", "alpha " * 200 + "The yard is full." + " omega" * 200]]),))
    [grid] = exhibit(0, [Evidence(holder, CellAt(0, 0, 1), "The yard is full.")])["grids"]
    assert "The yard is full." in (kept := grid["rows"][0]["cells"][1])
    assert len(kept) < 400


def test_title_and_header_rows_are_not_repeated_as_data():
    table = Table([["Sales", None], ["year", "sum"], ["2024", 5.0]], labels=("year", "sum"), body=2, title="Sales")
    [grid] = exhibit(0, [Evidence(source(tables=(table,)), CellAt(0, 2, 1), "5")])["grids"]
    assert (grid["title"], grid["rows"], grid["whole"]) == ("Sales", [{"number": 3, "cells": ["2024", "5"]}], True)


def test_a_passage_keeps_a_little_context_cut_between_words():
    holder = source(text="alpha " * 500 + "The yard is full." + " omega" * 500)
    [[(before, _), cited, (after, _)]] = runs(exhibit(0, [words(holder, "The yard is full.")]))
    assert cited == ("The yard is full.", "value")
    assert set(before.split()) == {"…", "alpha"}
    assert set(after.split()) == {"omega", "…"}
    assert 400 < len(before + after) < 600


def test_close_and_overlapping_quotations_share_one_passage():
    holder = source(text="One two three. Four five.")
    cited = [words(holder, "Four"), words(holder, "One two"), words(holder, "two three"), words(holder, "One")]
    [passage] = runs(exhibit(0, cited))
    assert "".join(text for text, _ in passage) == holder.content.text
    assert "".join(text for text, role in passage if role) == "One two threeFour"


def test_context_stays_within_the_cited_page():
    holder = source(text="Page one. Page two is cited. Page three.", pages=(0, 10, 29))
    assert runs(exhibit(0, [words(holder, "two")])) == [[("Page ", None), ("two", "value"), (" is cited.", None)]]


def test_a_string_in_nested_json_is_its_own_context():
    holder = source(text="Sales rose.\nSales fell then.", strings=((0, "/a"), (12, "/b")))
    assert runs(exhibit(0, [Evidence(holder, JsonPointer("/b"), "Sales")])) == [
        [("Sales", "value"), (" fell then.", None)]
    ]


async def test_only_excerpts_are_stored_and_the_key_is_not(tmp_path):
    table, uncited = ledger(), source("minutes", text="Confidential minutes.")
    async with opened(tmp_path) as (store, database, _):
        key = await save(store, cell(table, 100, 1), sources=(table, uncited))
        stored = await everything_stored(database)
        assert [each["name"] for each in (await store.open(key))["sources"]] == ["file", "minutes"]
    assert "r100c1" in stored
    assert not any(absent in stored for absent in ("r103c1", "Confidential", key.partition("-")[2]))


async def test_a_source_that_asks_not_to_be_cited_leaves_no_trace(tmp_path):
    hidden = source("private-feed", citable=False, text="Hush hush.")
    async with opened(tmp_path) as (store, database, _):
        await save(store, Evidence(hidden, Span(0, 4), "Hush"), sources=(hidden,))
        stored = await everything_stored(database)
    assert "It is so." in stored
    assert not any(absent in stored for absent in ("Hush", "private-feed"))


async def test_of_a_pdf_only_the_cited_page_is_kept(tmp_path):
    async with opened(tmp_path) as (store, database, reader):
        file = File((SAMPLE / "annual-report.pdf").read_bytes(), "report.pdf")
        report = await reader.read(Material("report", Origin("file", "report.pdf"), file))
        key = await save(store, words(report, "148.9"), words(report, "103.7"))
        [body] = [row.body for row in await stored_rows(database) if row.body.startswith(b"%PDF")]
        assert (await store.picture(key, 0, 2)).png.startswith(b"\x89PNG")
        with pytest.raises(NotFound):
            await store.picture(key, 0, 1)
    with pypdfium2.PdfDocument(io.BytesIO(body)) as kept:
        assert ["Net income" in page.get_textpage().get_text_range() for page in kept] == [True]


async def test_a_page_that_cannot_be_copied_does_not_lose_the_record(tmp_path):
    broken = source(text="Net income rose.", pages=(0,), pdf=b"%PDF-1.7 and nothing more")
    async with opened(tmp_path) as (store, _, _):
        [[shown]] = (await store.open(await save(store, words(broken, "rose"))))["exhibits"]
    assert runs(shown) == [[("Net income ", None), ("rose", "value"), (".", None)]]


async def test_links_made_before_saving_name_the_right_source(tmp_path):
    first, second = source("first", text="One."), source("second", text="Two.")
    async with opened(tmp_path) as (store, _, _):
        record = store.begin(Question("Why?"), "http://gateway.test/prefix")
        key = record.url.removeprefix("http://gateway.test/prefix/evidence/")
        assert record.link(0, second) == f"{record.url}/1?source=1"
        with pytest.raises(NotFound):
            await store.open(key)
        await record.save(Report(sources=(first, second)))
        assert [each["name"] for each in (await store.open(key))["sources"]] == ["second", "first"]


async def test_a_link_says_that_it_expired_even_after_the_sweep(tmp_path, monkeypatch):
    async with opened(tmp_path) as (store, database, _):
        key, now = await save(store), time.time()
        monkeypatch.setattr(time, "time", lambda: now + 89 * 86_400)
        await database.sweep()
        assert (await store.open(key))["question"] == "Why?"
        monkeypatch.setattr(time, "time", lambda: now + 91 * 86_400)
        await database.sweep()
        assert await stored_rows(database) == []
        with pytest.raises(Expired):
            await store.open(key)


async def test_a_later_expiry_written_into_a_link_opens_nothing(tmp_path):
    async with opened(tmp_path) as (store, _, _):
        expiry, _, secret = (await save(store)).partition("-")
        with pytest.raises(NotFound):
            await store.open(f"{int(expiry, 16) + 1:x}-{secret}")


async def test_with_storing_off_nothing_is_written_or_served(tmp_path):
    async with opened(tmp_path) as (store, _, _):
        earlier = await save(store)
    async with opened(tmp_path, evidence=False) as (store, database, _):
        key = await save(store)
        assert len(await stored_rows(database)) == 1
        with pytest.raises(NotKept):
            await store.open(earlier)
    async with opened(tmp_path) as (store, _, _):
        with pytest.raises(NotKept):
            await store.open(key)


async def test_saving_to_a_database_that_is_down_says_so(tmp_path):
    (tmp_path / "test.db").mkdir()
    async with opened(tmp_path) as (store, _, _):
        with pytest.raises(StorageUnavailable):
            await save(store)


async def test_arguments_and_text_that_only_json_can_carry_are_kept(tmp_path):
    odd = source(text="Half \ud83d and \x00.")
    odd = replace(odd, origin=Origin("tool", "lookup", params={"id": 10**30}))
    async with opened(tmp_path) as (store, _, _):
        saved = await store.open(await save(store, words(odd, odd.content.text)))
    assert saved["sources"][0]["arguments"] == {"id": 10**30}
    assert saved["exhibits"][0][0]["quotes"][0]["text"] == odd.content.text
