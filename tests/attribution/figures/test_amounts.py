import pytest

from tests.attribution.figures.accounts import INCOME, PEERS, QUARTERS, RELEASE
from tests.attribution.figures.checking import assert_twins, claim, claims, quotes, records, source


@pytest.mark.parametrize(
    "amount",
    [
        "<412537000|412537001|41253700>",
        "<$412,537,000|$412,573,000|$412,537>",
        "<$412.5M|$412.6M|$412.5B|$412.5K>",
        "<$412.54 million|$412.53 million|$412.54 billion|$412.54 thousand>",
        "<$413 million|$412 million|$414 million>",
        "<$0.41 billion|$0.42 billion|$4.1 billion>",
        "<$0.4bn|$0.5bn|$0.4tn>",
        "<USD 412.5 mn|USD 421.5 mn>",
        "<US$412.5m|US$412.4m>",
        "<412.5 million dollars|412.5 dollars>",
        "<$412,537 thousand|$412,537 million>",
        "<**$412.5 million**|**$412.5** billion>",
        "<$412.5MM|$412.5>",
        "<412,5 million|412,7 million>",
        "<about $410 million|about $450 million>",
        "<roughly $400 million|roughly $500 million>",
        "<more than $400 million|less than $400 million|more than $420 million>",
        "<under $420 million|over $420 million>",
        "<at least $400 million|at most $400 million>",
        "<nearly $413 million|nearly $480 million>",
        "<$412.5 million|-$412.5 million|$(412.5) million|minus $412.5 million>",
        "<412.5 million|412.5%|412.5x|412.5 basis points>",
        "<$412.5 million|$412.5 million per share>",
        "<between $400 million and $420 million|between $420 million and $440 million>",
        "<$412.5 million|negative $412.5 million>",
    ],
)
def test_a_raw_number_may_be_written_in_any_scale_and_precision(amount):
    right = assert_twins(f"Tessilva's revenue was {amount}.", PEERS)
    assert quotes(right) == ["412537000"]


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was <$1,842.6 million|$1,842.6 billion|$1,842.6 thousand> in 2024.",
        "Revenue was <$1.84 billion|$1.84 million|$1.85 billion> in 2024.",
        "Revenue was <$1,842,600,000|$1,842,600> in 2024.",
        "Revenue was <$|€|£|¥|CHF |C$|A$>1,842.6 million in 2024.",
        "Revenue was 1,842.6 million <dollars|euros|EUR|yen> in 2024.",
        "Diluted EPS was <$2.47|$2.47 million|$2.74|2.47%> in 2024.",
        "Diluted EPS was <247 cents|2.47 cents> in 2024.",
        "Net income was <-$61.7|$61.7|+$61.7> million in 2022.",
        "Net income was <−$61.7|−$67.1> million in 2022.",
        "Net income was <$(61.7)|$(16.7)> million in 2022.",
        "Net income was <negative |positive >$61.7 million in 2022.",
        "Norvane had a net <loss|profit|income> of $61.7 million in 2022.",
        "Norvane had a net <profit|loss> of $92.4 million in 2023.",
        "Norvane <lost|earned> $0.83 per diluted share in 2022.",
        "Norvane had an operating <loss|profit> of $45.3 million in 2022.",
        "Free cash flow was an <outflow|inflow> of $12.8 million in 2022.",
        "Free cash flow was an <inflow|outflow> of $58.6 million in 2023.",
        "Free cash flow was <$58.6 million|-$58.6 million|negative $58.6 million> in 2023.",
        "Revenue <was|was not|wasn't|never reached> $1,842.6 million in 2024.",
    ],
)
def test_a_table_gives_its_cells_their_scale_currency_and_sign(twins):
    assert_twins(twins, INCOME, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was <$412.5 million|$412.5 billion|€412.5 million|$412,500> in Q2 2025.",
        "Gross margin was <42.3%|0.423%|4.23%|423%|42.4%> in Q2 2025.",
        "Gross margin was <42 percent|43 percent> in Q2 2025.",
        "Gross margin was <42.3 per cent|$42.3 million|42.3x> in Q2 2025.",
        "Gross margin was <0.423|0.432> in Q2 2025.",
        "EPS was <63 cents|$63|63%> in Q2 2025.",
        "NRVN had <5,714|5,741|5,714 million> employees in Q2 2025.",
        "NRVN had <about 5,700|about 5,900> employees in Q2 2025.",
        "Employees numbered <5,714|$5,714> in Q2 2025.",
        "Gross margin rose <1.4 percentage points|1.4 basis points|3.4 percentage points> in Q2 2025 from Q1 2025.",
        "Gross margin rose <140 basis points|14 basis points|340 basis points> from Q1 2025 to Q2 2025.",
        "Gross margin rose <1.4pp|1.4%> from Q1 2025 to Q2 2025.",
        "Revenue rose <6.3%|6.3 percentage points|6.3x> from Q1 2025 to Q2 2025.",
    ],
)
def test_a_key_gives_its_column_a_unit(twins):
    assert_twins(twins, QUARTERS)


@pytest.mark.parametrize(
    "twins",
    [
        "Tessilva's P/E ratio is <24.6x|26.4x|$24.6 million>.",
        "Tessilva trades at <24.6|11.3> times earnings.",
        "Tessilva's dividend yield is <1.25%|0.0125%|12.5%>.",
        "Tessilva's dividend yield is <125|12.5> bps.",
        "Net debt was <1.8x|1.8%|8.1x> EBITDA.",
        "Norvane expects revenue of <$1.95–2.05|$1.95–2.15|$1.85–2.05> billion in 2025.",
        "Norvane expects 2025 revenue between $1.95 billion and <$2.05 billion|$2.05 million>.",
        "Tessilva's P/E ratio is <24.6x|24.6%>.",
    ],
)
def test_multiples_yields_and_ranges(twins):
    assert_twins(twins, PEERS, RELEASE)


@pytest.mark.parametrize(
    ("header", "cell", "amount"),
    [
        ("2024 (in thousands)", "412,537", "<$412.5 million|$412.5 thousand|$412.5 billion>"),
        ("2024 ($000)", "412,537", "<$412.5 million|$412,537 million>"),
        ("2024 (£'000)", "412,537", "<£412.5m|$412.5m|£412.5k>"),
        ("2024 €m", "412.5", "<€412.5 million|$412.5 million|€412.5 billion>"),
        ("2024 (EUR bn)", "4.125", "<€4,125 million|€4.125 million>"),
        ("2024 (€ million)", "1.412,5", "<€1,412.5 million|€1.4125 million>"),
        ("2024 (€ million)", "1 412,5", "<€1.41 billion|€412.5 million>"),
        ("2024 (₹ crore)", "1,23,456", "<₹1,23,456 crore|₹1,23,456 lakh|₹123,456 million>"),
        ("2024 (CHF m)", "1'412.5", "<CHF 1,412.5 million|CHF 412.5 million>"),
        ("2024", "$412.5M", "<$412,500,000|$412,500>"),
        ("2024", "C$412.5M", "<C$412.5 million|US$412.5 million|A$412.5 million>"),
        ("2024 ($m)", "412.5 (1)", "<$412.5 million|$412.51 million|$1 million>"),
        ("2024 ($m)", "412", "<$412 million|$412.4 million|$411.6 million>"),
        ("2024 ($bn)", "0.4", "<$400 million|$437 million>"),
        ("2024 (%)", "0.8", "<0.8%|80%>"),
        ("2024 (bps)", "45", "<0.45%|45%>"),
    ],
)
def test_a_cell_is_read_as_its_header_and_its_country_write_it(header, cell, amount):
    assert_twins(f"The result was {amount} in 2024.", source([["", header], ["Result", cell], ["Other", cell[:1]]]))


@pytest.mark.parametrize(
    "twins",
    [
        "Tessilva's revenue was <$412.5|€412.5> million.",
        "Oderan's revenue was <€958.1|$958.1> million.",
    ],
)
def test_a_currency_column_holds_for_its_row(twins):
    rows = records("name currency revenue", ("Tessilva", "USD", 412_500_000), ("Oderan", "EUR", 958_100_000))
    assert_twins(twins, source(rows))


@pytest.mark.parametrize(
    "answer",
    [
        "Norvane filed its 10-K on February 14, 2025.",
        "Norvane filed a Form 8-K, a 20-F and an S-1.",
        "The meeting is on 2025-03-07 at 10:30.",
        "The meeting was on 03/07/2025.",
        "Norvane was founded in 1998.",
        "Norvane changed course in FY24, in Q3 and again in 1H25.",
        "Norvane joined the S&P 500 and the Russell 2000.",
        "Norvane answers calls 24/7.",
        "Norvane competes with 3M in 5G and B2B.",
        "See Note 12, Item 7A and page 48.",
        "Norvane adopted ASC 606 and IFRS 16.",
        "COVID-19 slowed the Series 3 launch.",
        "1. Norvane makes devices.\n2. Norvane sells licences.\n17. Norvane rents servers.",
        "Norvane has three aims: (1) growth, (2) margin and (3) cash.",
        "The stock is near its 52-week high.",
        "Norvane holds Level 3 assets and Tier 1 capital.",
        "Norvane grew through the 1990s and in 2019–2021.",
        "The 10-year Treasury yield weighs on Norvane.",
        "The meeting is on 7 March 2025 at 9 a.m.",
        "Norvane trades as 7203.T and 0700.HK.",
        "Norvane offers a 401(k) plan.",
    ],
)
def test_a_date_or_a_name_is_no_amount_and_draws_no_warning(answer):
    assert [fault.stated for each in claims(answer, INCOME) for fault in each.faults] == []


@pytest.mark.parametrize(
    ("answer", "stated"),
    [
        ("Revenue was $2,024 million in 2024.", "$2,024 million"),
        ("Revenue was $2024 million in 2024.", "$2024 million"),
        ("Norvane had 2,023 stores in 2024.", "2,023"),
        ("Norvane had 1998 employees in 2024.", "1998"),
        ("Per the 10-K, revenue was $10 billion in 2024.", "$10 billion"),
        ("Revenue was two billion dollars in 2021.", "two billion dollars"),
        ("Norvane closed 47 stores in 2024.", "47"),
    ],
)
def test_an_amount_that_looks_like_a_date_or_a_name_is_still_checked(answer, stated):
    assert [fault.stated for fault in claim(answer, INCOME).faults] == [stated]
