"""Figures derived from two columns, periods or companies that the claim names only in passing."""

import pytest

from tests.attribution.figures.accounts import INCOME, PEERS
from tests.attribution.figures.checking import assert_twins, quotes, records, source


@pytest.mark.parametrize(
    "twins",
    [
        "?TSLV rose <2.6%|3.6%|4.0%>.",
        "?TSLV <rose|fell> $2.16.",
        "?ODRN is <down|up> 4.0% from the previous close.",
        "?<ODRN|TSLV> fell $1.28.",
    ],
)
def test_a_change_is_taken_from_the_previous_close(twins):
    rows = records("symbol last_price previous_close", ("TSLV", 86.31, 84.15), ("ODRN", 30.44, 31.72))
    assert_twins(twins, source(rows), verdict="computed")


FORECASTS = source(
    records(
        "symbol year eps_actual eps_estimate",
        ("TSLV", 2023, 2.8, 2.75),
        ("TSLV", 2024, 3.12, 3.05),
        ("TSLV", 2025, None, 3.67),
    )
)
SURPRISES = source(records("symbol eps_actual eps_estimate", ("TSLV", 1.42, 1.35), ("ODRN", 0.88, 0.97)))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("", "TSLV's EPS estimate was $1.35. Its EPS was <$1.42|$1.35>."),
        ("", "TSLV's EPS estimate was $1.35. ODRN reported EPS of <$0.88|$0.97>."),
        ("", "TSLV's actual EPS was $1.42. The estimate was <$1.35|$1.42>."),
        ("Did TSLV beat the EPS estimate?", "TSLV's EPS was <$1.42|$1.35>."),
        ("Did TSLV beat the EPS estimate?", "TSLV's EPS came in at <$1.42|$1.35>."),
    ],
)
def test_an_estimate_in_the_context_does_not_make_a_result_one(question, answer):
    assert_twins(answer, SURPRISES, question=question, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "TSLV's 2025 EPS estimate implies growth of <17.6%|20.3%|15.0%>.",
        "?The 2025 EPS estimate implies <17.6%|20.3%> growth over 2024's actual EPS.",
        "TSLV's EPS is expected to <grow|fall> 17.6% in 2025.",
    ],
)
def test_an_estimate_implies_growth_over_the_last_result(twins):
    assert_twins(twins, FORECASTS, verdict="computed")


@pytest.mark.parametrize(
    "twins",
    [
        "?Tessilva's P/E ratio is <7.2|13.3|4.6> below the leader.",
        "?Tessilva's P/E ratio is 7.2 <below|above> the leader.",
        "?Braxton's revenue trails the leader by <$286.7|$258.8|$545.6> million.",
    ],
)
def test_a_gap_to_the_leader(twins):
    assert_twins(twins, PEERS, verdict="computed")


PAIR = "Tessilva had revenue of $412.5 million and Quillmere had $236.9 million."


@pytest.mark.parametrize(
    "twins",
    [
        "Tessilva and Quillmere had revenue of <$649.4|$412.5|$1,370.7> million between them.",
        f"{PAIR} Between them they had <$649.4|$175.6> million.",
        f"{PAIR} Those two had combined revenue of <$649.4|$1,370.7> million.",
    ],
)
def test_a_sum_is_of_the_companies_just_named(twins):
    assert {"412537000", "236902000"} <= set(quotes(assert_twins(twins, PEERS, verdict="computed")))


@pytest.mark.parametrize(
    "twins",
    [
        "The ratio of revenue in 2024 to 2023 was <1.11|0.90|1.08>.",
        "The ratio of <revenue|net income> in 2024 to 2023 was 1.11.",
        "The ratio of revenue in <2023 to 2024|2024 to 2023> was 0.90.",
    ],
)
def test_a_ratio_of_periods_divides_the_first_by_the_second(twins):
    assert set(quotes(assert_twins(twins, INCOME, verdict="computed"))) == {"1,842.6", "1,655.3"}
