import pytest

from gateway.domain.question import Turn
from tests.attribution.figures.accounts import INCOME, LONG, PEERS, QUARTERS
from tests.attribution.figures.checking import assert_twins, claim


@pytest.mark.parametrize(
    "twins",
    [
        "<Revenue|Net income|Cost of revenue|Gross profit|Deferred revenue|Inventory> was $1,842.6 million in 2024.",
        "<Revenue|Organic revenue> was $1,842.6 million in 2024.",
        "<Sales|Cost of sales> came to $1,842.6 million in 2024.",
        "<Turnover|Profit> was $1,842.6 million in 2024.",
        "The <top line|bottom line> was $1,842.6 million in 2024.",
        "<COGS|Revenue|SG&A> was $1,063.2 million in 2024.",
        "<R&D|SG&A|Marketing> spending was $214.8 million in 2024.",
        "<Capex|Opex|Depreciation> was $133.7 million in 2024.",
        "<FCF|Operating cash flow|Cash> was $171.3 million in 2024.",
        "<Operating profit|Net profit|EBITDA|Operating expenses> stood at $263.1M in 2024.",
        "<Net earnings|Adjusted net income|Pre-tax income|Net debt|Net interest income> stood at $187.9M in 2024.",
        "Revenue <was|per employee was> $1,842.6 million in 2024.",
        "Revenue <was|grew by|fell by> $1,842.6 million in 2024.",
        "In 2024 revenue was <$1,842.6M|$187.9M> and net income was <$187.9M|$1,842.6M>.",
        "In 2024 revenue and net income were <$1,842.6M and $187.9M|$187.9M and $1,842.6M>, respectively.",
        "In 2024 Norvane earned net income of <$187.9M|$263.1M> on revenue of $1,842.6M.",
        "In 2024 Norvane spent $214.8 million on <R&D|capex> and $133.7 million on <capex|R&D>.",
        "?Unlike <net income|revenue>, <revenue|net income> reached $1,842.6 million in 2024.",
        "<EPS|Basic EPS|Adjusted EPS|The dividend per share> was $2.47 in 2024.",
        "<Operating profit|Non-operating income> stood at $263.1M in 2024.",
        "Interest <expense|income> was $27.4 million in 2024.",
    ],
)
def test_a_real_value_must_be_of_the_measure_named(twins):
    assert_twins(twins, INCOME, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was $1,842.6 million in <2024|2023|2025|2019>.",
        "<FY24|FY23|FY25> revenue was $1,842.6 million.",
        "Revenue was $1,655.3 million in fiscal <2023|2024>.",
        "Revenue was $1,842.6 million in <2024|Q4 2024|the first half of 2024>.",
        "Revenue was $1,842.6M in <2024|2023> and $1,655.3M in <2023|2024>.",
        "Revenue in 2023 and 2024 was <$1,655.3M and $1,842.6M|$1,842.6M and $1,655.3M>, respectively.",
        "?Revenue was $1,842.6M in 2024, against <$1,655.3M|$1,710.9M> a year earlier.",
        "Revenue was $1,842.6M in 2024 (2023: <$1,655.3M|$1,710.9M>).",
        "Revenue in the latest year was <$1,842.6M|$1,655.3M>.",
        "Revenue was $1,842.6 million in <2024|each of 2022, 2023 and 2024>.",
        "Revenue <in 2024 was|next year will be> $1,842.6 million.",
        "Revenue was $1,842.6 million in <2024|December 2024>.",
        "<Annual|Quarterly|Monthly> revenue was $1,842.6 million in 2024.",
    ],
)
def test_a_real_value_must_be_of_the_year_named(twins):
    assert_twins(twins, INCOME, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was $412.5 million in <Q2 2025|Q1 2025|Q2 2024|Q3 2025|2024|H1 2025|full-year 2025>.",
        "Revenue was $412.5 million in <2Q25|2Q24|1Q25>.",
        "Revenue was $412.5 million in <Q2'25|Q2'24>.",
        "Revenue was $412.5 million in <Q2 FY25|Q2 FY24>.",
        "Revenue was $412.5 million in the <second|first|third> quarter of 2025.",
        "<Fourth|Third>-quarter 2024 revenue was $402.8 million.",
        "Revenue was $402.8 million in <Q4 2024|2024|FY2024>.",
        "Revenue in the most recent quarter was <$412.5|$388.2> million.",
        "?Revenue was $412.5M in Q2 2025, up from <$356.9M|$388.2M> a year earlier.",
        "Revenue was $412.5M in Q2 2025, up from <$388.2M|$356.9M> in the previous quarter.",
        "In 2024, revenue was $341.7M in Q1 and <$356.9M|$412.5M> in Q2.",
        "<NRVN|ODRN|Zephyrix> had revenue of $412.5 million in Q2 2025.",
    ],
)
def test_a_real_value_must_be_of_the_quarter_and_the_symbol_named(twins):
    assert_twins(twins, QUARTERS, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "<Tessilva|Oderan|Zephyrix|Microsoft> had revenue of $412.5 million.",
        "<TSLV|ODRN|ZPHX> had revenue of $412.5 million.",
        "Revenue at <Braxton|Halvard> was $671.4 million.",
        "Tessilva's <market cap|enterprise value|revenue> is $8.73 billion.",
        "Tessilva's <P/E|forward P/E|price-to-book ratio> is 24.6.",
        "<Tessilva|Oderan> had revenue of $412.5M, while <Oderan|Tessilva> had $958.1M.",
        "Tessilva and Oderan had revenue of <$412.5M and $958.1M|$958.1M and $412.5M>, respectively.",
        "?Unlike <Oderan|Tessilva>, <Tessilva|Oderan> had net income of $61.2 million.",
        "Revenue: Tessilva (<$412.5M|$958.1M>), Oderan (<$958.1M|$412.5M>).",
        "Revenue was $412.5M for <Tessilva|Oderan> and $958.1M for <Oderan|Tessilva>.",
        "The <Consumer|Energy> company had revenue of $671.4 million.",
        "Revenue at <Braxton|Braxton Motors|Zephyrix Foods> was $671.4 million.",
        "<Tessilva (TSLV)|Oderan (TSLV)|Tessilva (ODRN)> had revenue of $412.5 million.",
        "?<Tessilva|Oderan>, a rival of <Oderan|Tessilva>, had revenue of $412.5 million.",
    ],
)
def test_a_real_value_must_be_of_the_company_named(twins):
    assert_twins(twins, PEERS, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "<Norvane|Zephyrix|Apple> had revenue of $1,842.6 million in 2024.",
        "<Norvane's|Zephyrix's> revenue was $1,842.6 million in 2024.",
        "In 2024, revenue at <Norvane|Zephyrix Inc.> was $1,842.6 million.",
        "## <Norvane|Zephyrix Inc.>\n\nRevenue was $1,842.6 million in 2024.",
        "<Norvane|Zephyrix> is a software maker. Its revenue was $1,842.6 million in 2024.",
    ],
)
def test_a_company_in_no_source_does_not_get_anothers_figures(twins):
    assert_twins(twins, INCOME, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "<Tessilva|Oderan|Tessilva|Tessilva>'s <revenue|revenue|EBIT|revenue> was $412.5M in <2024|2024|2024|2023>.",
        "## <Tessilva|Oderan>\n\nRevenue was $412.5 million in 2024.",
        "## <2024|2023>\n\nTessilva's revenue was $412.5 million.",
        "## <Revenue|Net income>\n\n- Tessilva, 2024: $412.5 million",
        "# <Tessilva|Oderan>\n\n## 2024\n\n- Revenue: $412.5 million",
        "## Oderan\n\nRevenue was $958.1M in 2024.\n\n## Tessilva\n\nRevenue was <$412.5M|$958.1M> in 2024.",
        "## Oderan\n\nTessilva's revenue was <$412.5M|$958.1M> in 2024.",
        "**<Tessilva|Oderan>**\n- 2024 revenue: $412.5 million",
        "- <Tessilva|Oderan>\n  - 2024 revenue: $412.5 million",
        "Revenue in <2024|2023> was as follows:\n\n- Tessilva: $412.5 million",
        "Tessilva's revenue was $412.5M in 2024. Its net income was <$61.2M|$52.8M|-$37.8M>.",
        "Tessilva's revenue was $412.5M in 2024. In 2023 it was <$377.4M|$52.8M|$1,013.6M|$412.5M>.",
        "Tessilva's revenue was $412.5M in 2024. Oderan's was <$958.1M|$1,013.6M|$412.5M>.",
        "Tessilva's revenue was $412.5M in 2024. <Revenue|EBITDA|Debt> was $412.5M.",
        "Oderan struggled. Tessilva did well. Its revenue was <$412.5M|$958.1M> in 2024.",
        "Tessilva's revenue was $412.5M in 2024. <Its|Zephyrix's> revenue was $377.4M in 2023.",
    ],
)
def test_a_heading_or_the_sentence_before_says_what_a_figure_is_about(twins):
    assert_twins(twins, LONG, verdict="supported")


@pytest.mark.parametrize(
    ("header", "row", "cell"),
    [
        ("Company | 2024 revenue", "Tessilva", "<$412.5M|$958.1M|$377.4M|$61.2M>"),
        ("Company | 2024 revenue ($M)", "<Tessilva|Oderan>", "412.5"),
        ("Company | 2024 revenue (<$M|$B|€M>)", "Tessilva", "412.5"),
        ("Metric | <Tessilva|Oderan> 2024", "Revenue", "$412.5M"),
        ("Company | Year | Net income", "Oderan | <2023|2024>", "$24.3M"),
        ("Company | 2024 net income ($M)", "Oderan", "<(37.8)|37.8>"),
        ("Company | 2023 revenue | 2024 revenue | Growth", "Tessilva | $377.4M | $412.5M", "<9.3%|-9.3%|8.5%>"),
        ("Company | 2023 revenue | 2024 revenue | Change", "Oderan | $1,013.6M | $958.1M", "<-5.5%|+5.5%|5.5%>"),
    ],
)
def test_a_cell_of_the_answer_is_about_its_row_and_column(header, row, cell):
    rule = "|---" * (header.count(" | ") + 1)
    assert assert_twins(f"| {header} |\n{rule}|\n| {row} | {cell} |\n", LONG).in_row


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What was <Tessilva|Oderan>'s revenue in 2024?", "It was $412.5 million."),
        ("What was Tessilva's <revenue|net income> in 2024?", "$412.5 million."),
        ("What was Tessilva's revenue in <2024|2023|2021>?", "Revenue was $412.5 million."),
        ("what was <tessilva|oderan>'s revenue in 2024", "Revenue was $412.5 million."),
        ("What was Oderan's revenue in 2023?", "Tessilva's revenue was <$412.5M|$1,013.6M> in 2024."),
        ("Compare Tessilva and Oderan in 2024.", "Oderan's revenue was <$958.1M|$412.5M|$1,013.6M>."),
        ("How much did Tessilva's revenue grow in 2024?", "By <9.3%|15.9%|5.5%>."),
        ("What was Tessilva's <revenue|EBITDA> in 2024?", "$412.5 million."),
    ],
)
def test_the_question_says_what_the_answer_leaves_out(question, answer):
    assert_twins(answer, LONG, question=question)


def test_an_earlier_turn_says_what_a_follow_up_leaves_out():
    asked = {"question": "And in 2023?", "history": [Turn("user", "What was Oderan's revenue in 2024?")]}
    assert claim("It was $1,013.6 million.", LONG, **asked).vouched
    assert claim("It was $377.4 million.", LONG, **asked).warns
    assert claim("It was $958.1 million.", LONG, **asked).warns
