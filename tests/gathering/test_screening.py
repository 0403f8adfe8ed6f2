import pytest

from gateway.domain.question import Question
from tests.support.questions import material, verdicts_of, warnings_of

DRAFT = "Revenue was 412.5 in 2025-Q2."


async def check(answer, value, **origin):
    return await answer(Question("", (material("Revenue", value, "tool", **origin),), draft=DRAFT))


def rows(*symbols):
    return [{"Ticker": symbol, "quarter": "2025-Q2", "revenue": 412.5} for symbol in symbols]


@pytest.mark.parametrize(
    "error",
    [
        {"error": DRAFT},
        [{"error": {"message": DRAFT}}],
        {"Error Message": DRAFT},
        {"success": False, "message": DRAFT, "data": []},
        {"status": "error", "message": DRAFT},
        {"detail": DRAFT},
        {"ok": False, "message": DRAFT},
        {"status": 429, "message": DRAFT},
        {"error": DRAFT, "available": ["AAPL", "MSFT"]},
        f"Error 503 from upstream. {DRAFT}",
        f"ERROR - {DRAFT}",
        f"No data found for this year. {DRAFT}",
        f"Rate limit exceeded. {DRAFT}",
        f"Invalid API key. {DRAFT}",
        f"ValueError: {DRAFT}",
        f"Failed to confirm this. {DRAFT}",
        f"Error: {DRAFT} See https://data.example/v1?apikey=s3cret",
    ],
)
async def test_an_error_sent_as_a_result_is_never_evidence(answer, error):
    events = await check(answer, error)
    assert events[-1].report.sources == ()
    assert "Revenue could not be read: it reported an error" in warnings_of(events)[0]
    assert "s3cret" not in warnings_of(events)[0]


@pytest.mark.parametrize(
    "data",
    [
        {"error": None, "results": rows("QLMR")},
        {"error": "One of two symbols is unknown.", "results": rows("QLMR")},
        [rows("QLMR")[0] | {"error": 0.4}],
        [rows("QLMR")[0] | {"code": 500}],
        f"No data found for 2023.\n\n{DRAFT}",
        f"Error-free reporting is our aim. {DRAFT}",
    ],
)
async def test_data_that_mentions_an_error_is_still_data(answer, data):
    assert verdicts_of(await check(answer, data)) == ["supported"]


@pytest.mark.parametrize(
    "data",
    [
        rows("AAPL", "AAPL"),
        [{"Ticker Symbol": "AAPL", "revenue": 412.5}],
        {"symbol": "AAPL", "results": [{"quarter": "2025-Q2", "revenue": 412.5}]},
        {"Meta Data": {"2. Symbol": "AAPL"}, "results": [{"quarter": "2025-Q2", "revenue": 412.5}]},
    ],
)
async def test_rows_of_another_company_are_not_cited(answer, data):
    events = await check(answer, data, params={"symbol": "MSFT"})
    assert warnings_of(events) == ["Revenue could not be read: its rows are for symbol AAPL, not MSFT as asked."]
    assert verdicts_of(events) == []


@pytest.mark.parametrize(
    ("asked", "found"),
    [("msft", ["MSFT.O"]), ("BRK.B", ["BRK-B"]), ("AAPL,MSFT", ["MSFT"]), (["MSFT"], ["MSFT"]), ("MSFT", ["A", "B"])],
)
async def test_other_spellings_and_peers_are_no_mismatch(answer, asked, found):
    events = await check(answer, rows(*found), params={"symbol": asked})
    assert len(events[-1].report.sources) == 1
