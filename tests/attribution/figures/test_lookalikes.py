"""Sources in which a neighbour of the right cell has nearly the same label."""

import pytest

from tests.attribution.figures.accounts import CALL, ECONOMY
from tests.attribution.figures.checking import assert_twins, records, source

CASH = source(
    [
        ["($ in millions)", "FY2024", "FY2023"],
        ["Net cash provided by operating activities", "305.0", "209.8"],
        ["Net cash used in investing activities", "(171.2)", "(148.6)"],
        ["Net cash provided by (used in) financing activities", "(59.2)", "37.7"],
        ["Purchases of property and equipment", "(133.7)", "(151.2)"],
        ["Dividends paid", "(38.1)", "(33.4)"],
        ["Accounts receivable", "241.6", "219.3"],
        ["Accounts payable", "164.9", "177.5"],
        ["Deferred tax assets", "52.3", "47.8"],
        ["Deferred tax liabilities", "29.6", "35.1"],
        ["Income before income taxes", "235.7", "114.8"],
        ["Provision for income taxes", "47.8", "22.4"],
        ["GAAP operating income", "263.1", "146.6"],
        ["Non-GAAP operating income", "298.4", "191.3"],
        ["Cash at beginning of year", "244.1", "145.2"],
        ["Cash at end of year", "318.7", "244.1"],
    ]
)


@pytest.mark.parametrize(
    "twins",
    [
        "<Operating|Investing|Free> cash flow was $305.0 million in FY24.",
        "Investing activities <used|provided|generated> $171.2 million in FY24.",
        "Financing activities <provided|used> $37.7 million in FY23.",
        "Financing activities <used|provided> $59.2 million in FY24.",
        "Capex was <$133.7|$171.2> million in FY24.",
        "Capex <fell|rose> 11.6% in FY24.",
        "Dividends paid <rose|fell> 14.1% in FY24.",
        "Dividends <paid|received> were $38.1 million in FY24.",
        "<Receivables|Payables> were $241.6 million in FY24.",
        "Deferred tax <assets|liabilities> were $52.3 million in FY24.",
        "Income <before|after> taxes was $235.7 million in FY24.",
        "<Pre-tax income|Net income|Income tax> was $235.7 million in FY24.",
        "<Non-GAAP|GAAP> operating income was $298.4 million in FY24.",
        "<GAAP|Non-GAAP|Adjusted> operating income was $263.1 million in FY24.",
        "Operating income was <$263.1|$298.4> million in FY24.",
        "Cash at the <end|beginning> of FY24 was $318.7 million.",
        "Cash at the end of FY24 was <$318.7|$244.1> million.",
    ],
)
def test_lines_of_a_statement_that_differ_by_a_word(twins):
    assert_twins(twins, CASH)


QUOTES = source(
    records(
        "ticker open high low close change_percent year_high year_low return_1m return_ytd price_target",
        ("TSLV", 84.15, 86.92, 83.47, 86.31, 2.57, 97.64, 61.28, -3.8, 18.4, 102.5),
        ("ODRN", 31.72, 31.95, 30.18, 30.44, -4.04, 44.09, 28.73, 6.1, -12.9, 36.5),
    ),
    "Quotes",
)


@pytest.mark.parametrize(
    "twins",
    [
        "TSLV <closed|opened> at $86.31.",
        "TSLV <opened|closed> at $84.15.",
        "TSLV's 52-week <high|low> is $97.64.",
        "ODRN <fell|rose|gained> 4.04%.",
        "TSLV <rose|fell|lost> <2.57%|2.57%|2.57%>.",
        "TSLV rose <2.57%|$2.57|257%>.",
        "?ODRN is <down|up> 12.9% year to date.",
        "TSLV's YTD return is <18.4%|-3.8%>.",
        "ODRN's <1-month|3-month|one-year|YTD> return is 6.1%.",
        "TSLV's 52-week high is <$97.64|$86.92>.",
        "TSLV's <price target|price|share price> is $102.50.",
        "?TSLV's price target implies <upside|downside> of 18.8% [= 102.5 / 86.31 - 1].",
        "TSLV closed 11.6% [= 1 - 86.31 / 97.64] <below|above> its 52-week high.",
    ],
)
def test_columns_of_a_quote_that_differ_by_a_word(twins):
    assert_twins(twins, QUOTES)


EARNINGS = source(
    records(
        "date fiscal_year fiscal_period eps_actual eps_estimated revenue_actual revenue_estimated",
        ("2024-09-28", 2025, "Q1", 1.42, 1.35, 371_400_000, 366_000_000),
        ("2024-12-28", 2025, "Q2", 1.18, 1.27, 402_800_000, 409_000_000),
    ),
    "Earnings",
    symbol="NRVN",
)


@pytest.mark.parametrize(
    "twins",
    [
        "NRVN reported EPS of <$1.18|$1.27|$1.42> in Q2 FY2025.",
        "Analysts expected EPS of <$1.27|$1.18> in Q2 FY2025.",
        "EPS was <$1.18|$1.27> in Q2 FY2025.",
        "EPS <beat|missed> the estimate by $0.07 in Q1 FY2025.",
        "Revenue was $402.8 million in <Q2 FY2025|Q4 FY2025|Q2 FY2024>.",
        "Revenue was $402.8 million in the quarter ended <December 28, 2024|September 28, 2024|December 28, 2025>.",
        "?EPS of $1.18 <missed|beat> the estimate of $1.27 in Q2 FY2025.",
    ],
)
def test_an_estimate_is_not_a_result(twins):
    assert_twins(twins, EARNINGS)


@pytest.mark.parametrize(
    "twins",
    [
        "Inflation in <North|South> Avalia was 3.2% in 2024.",
        "<Core inflation|Inflation|Headline inflation> in North Avalia was 3.6% in 2024.",
        "<Inflation|Core inflation> in North Avalia was 3.2% in 2024.",
        "North Avalia's GDP <shrank|grew> 0.3% in 2023.",
        "North Avalia's inflation fell <2.7 percentage points|2.7%|3.2 percentage points> in 2024.",
        "North Avalia's unemployment rose <to|by> 6.8% in 2024.",
        "South Avalia's unemployment <fell|rose> to 8.7% in 2024.",
    ],
)
def test_rates_and_their_changes(twins):
    assert_twins(twins, ECONOMY)


BONDS = source(
    [
        ["Notes", "Principal ($m)", "Coupon", "Yield"],
        ["Senior notes due 2027", "350.0", "4.25%", "5.12%"],
        ["Senior notes due 2031", "265.0", "5.75%", "6.08%"],
        ["Class A preferred", "80.0", "7.50%", "7.91%"],
        ["Class B preferred", "45.0", "8.25%", "8.66%"],
        ["2-year note", "120.0", "3.875%", "4.31%"],
        ["10-year note", "190.0", "4.125%", "4.58%"],
    ]
)


@pytest.mark.parametrize(
    "twins",
    [
        "The senior notes due <2027|2031|2029> have a principal of $350 million.",
        "The senior notes due 2031 have a <coupon|yield> of 5.75%.",
        "The Class <A|B> preferred has a coupon of 7.5%.",
        "The <10-year|2-year|30-year> note has a yield of 4.58%.",
        "The yield spread between the 10-year and 2-year notes is <27|25> basis points.",
    ],
)
def test_rows_that_differ_by_a_number_or_a_letter(twins):
    assert_twins(twins, BONDS)


@pytest.mark.parametrize(
    "twins",
    [
        "<Oderan|Tessilva>'s revenue was $958.1 million in 2024.",
        "?Oderan paid <$215|$38> million for Kestrel Labs.",
        "Bookings grew <more than 20%|more than 30%>.",
        "<Tessilva|Oderan>'s revenue was $412.5 million in 2024.",
        "?The fine was <$4.5|$40> million.",
        "Tessilva <cut|raised> its dividend to $0.36 per share.",
        "Tessilva cut its dividend to <$0.36|$0.48> per share.",
        "Churn was <less than 3%|more than 3%>.",
        "Bookings grew <more than 20%|less than 20%>.",
    ],
)
def test_figures_that_share_a_sentence(twins):
    assert_twins(twins, CALL)


def test_a_figure_that_the_source_denies_supports_only_a_denial():
    assert_twins("?The fine <was not|was> $40 million.", CALL)
