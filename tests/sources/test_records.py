import json

import pytest

from gateway.domain.errors import Unreadable
from gateway.domain.locator import CellAt, JsonPointer
from tests.support.large_sources import read

RECORDS = [{"year": 2023, "revenue": 388.2}, {"year": 2024, "revenue": 412.5, "staff": 90}]


def place(content, value):
    [locator] = [
        content.locate_cell(index, row, cells.index(value))
        for index, table in enumerate(content.tables)
        for row, cells in enumerate(table.rows)
        if value in cells
    ]
    return locator


@pytest.mark.parametrize(
    "value",
    [
        RECORDS,
        {"results": RECORDS, "provider": "acme", "warnings": None, "extra": {"duration": 5}},
        {"QLMR": RECORDS},
        {"symbol": "QLMR", "history": RECORDS},
        {"columns": ["year", "revenue"], "data": [[2023, 388.2], [2024, 412.5]]},
        [["year", "revenue"], [2024, 412.5]],
        [{**record, "auditor": {"name": "Lowe"}} for record in RECORDS],
        json.dumps(RECORDS).encode(),
        "\n".join(map(json.dumps, RECORDS)).encode(),
    ],
)
async def test_records_are_cited_by_row_and_column_however_they_are_wrapped(value):
    assert place((await read(value, "download")).content, 412.5) == CellAt(0, 1, 1)


async def test_the_key_above_records_is_their_title():
    [table] = (await read({"QLMR": RECORDS})).content.tables
    assert (table.title, table.keys) == ("QLMR", ("year", "revenue", "staff"))


@pytest.mark.parametrize(
    ("value", "pointer"),
    [
        ({"QLMR": RECORDS, "ACME": RECORDS[:1]}, "/QLMR/1/revenue"),
        ({"company": {"a/b": {"revenue": 412.5}}}, "/company/a~1b/revenue"),
        ({"year": [2023, 2024], "revenue": [388.2, 412.5]}, "/revenue/1"),
        ({"QLMR": {"revenue": 412.5}, "ACME": {"revenue": 7}}, "/QLMR/revenue"),
        ([{"year": 2024, "income": {"revenue": 412.5}}], "/0/income/revenue"),
    ],
)
async def test_nested_values_are_cited_by_pointer(value, pointer):
    assert place((await read(value)).content, 412.5) == JsonPointer(pointer)


async def test_a_long_nested_string_is_text():
    content = (await read({"call": {"remarks": "Demand was firm. " * 10}})).content
    assert content.locate_span(0, 16) == JsonPointer("/call/remarks")


@pytest.mark.parametrize("value", [[{"name": "x\ud800y😀"}], b'[{"name": "x\\ud800y\\ud83d\\ude00"}]'])
async def test_half_a_surrogate_pair_is_replaced(value):
    assert (await read(value, "a.json")).content.tables[0].rows == [("x\ufffdy😀",)]


async def test_a_number_that_is_not_finite_is_an_empty_cell():
    assert (await read(b'[{"a": NaN, "b": 1.5}]', "a.json")).content.tables[0].rows == [(None, 1.5)]


async def test_text_that_only_looks_like_json_is_text():
    assert (await read(b"[1] Sales rose [2]", "download")).content.text == "[1] Sales rose [2]"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([], "returned no data"),
        ({"results": []}, "returned no data"),
        (b'[{"a": 1},]', "not valid JSON .*line 1 column"),
        (b'{"a":' * 100 + b"1" + b"}" * 100, "limit of 64 levels"),
        (b"[" * 50_000, "limit of 64 levels"),
        ([{f"key{index}": 1} for index in range(5000)], "limit of 20,000,000 cells"),
        ({"k" * 3000: [1, 2]}, "limit of 2,000 characters in the keys"),
    ],
    ids=range(7),
)
async def test_unreadable_json_names_its_cause(value, cause):
    with pytest.raises(Unreadable, match=cause):
        await read(value, "a.json")
