"""A figure that matches, in a claim that says more than its source: it draws a warning."""

import pytest

from tests.attribution.figures.accounts import CALL, ECONOMY, INCOME, LONG, PEERS, QUARTERS, RELEASE
from tests.attribution.figures.checking import claim, exchanges, filing


def assert_doubted(twins, *sources, question=""):
    right, *wrong = exchanges(question, twins)
    assert claim(right[1], *sources, question=right[0]).vouched
    for asked, answer in wrong:
        judged = claim(answer, *sources, question=asked)
        assert judged.warns, f"{judged.verdict}: {answer}"


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("<Revenue|Cloud revenue> was $1,842.6 million in 2024.", INCOME),
        ("<Revenue|European revenue> was $1,842.6 million in 2024.", INCOME),
        ("<Revenue|Subscription revenue> was $1,842.6 million in 2024.", INCOME),
        ("<Revenue|Cloud revenue> grew 11.3% in 2024.", INCOME),
        ("<Revenue|Cloud revenue> grew 11.3% [= 1842.6 / 1655.3 - 1] in 2024.", INCOME),
        ("Revenue <was|excluding licences was> $1,842.6 million in 2024.", INCOME),
        ("Revenue <was|from China was> $1,842.6 million in 2024.", INCOME),
        ("Inflation in <North|East> Avalia was 3.2% in 2024.", ECONOMY),
        ("<Inflation|Food inflation> in North Avalia was 3.2% in 2024.", ECONOMY),
        ("<Inflation|Wage inflation> in North Avalia was 3.2% in 2024.", ECONOMY),
        ("<Unemployment|Youth unemployment> in North Avalia was 6.8% in 2024.", ECONOMY),
        ("<Norvane's|A competitor's> revenue was $1,842.6 million in 2024.", INCOME),
        ("<Norvane's|The industry's> revenue was $1,842.6 million in 2024.", INCOME),
        ("<Tessilva|Tessilva's parent> had revenue of $412.5 million.", PEERS),
    ],
)
def test_a_word_that_the_source_lacks(twins, given):
    assert_doubted(twins, given)


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("Revenue was <$1,842.6|$812.4> million in 2024.", RELEASE),
        ("<Cloud|Total> revenue was $812.4 million.", RELEASE),
        ("Revenue was $1,842.6 million in <2024|both 2023 and 2024>.", INCOME),
        ("<Tessilva|Tessilva and Oderan each> had revenue of $412.5 million.", PEERS),
        ("<Tessilva|Every company> had revenue of $412.5 million.", PEERS),
    ],
)
def test_the_figure_of_one_is_not_that_of_all(twins, given):
    assert_doubted(twins, given)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("", "## <Tessilva|Zephyrix>\n\nRevenue was $412.5 million in 2024."),
        ("", "| Company | 2024 revenue ($M) |\n|---|---|\n| <Tessilva|Zephyrix> | 412.5 |\n"),
        ("What was <Tessilva|Zephyrix>'s revenue in 2024?", "It was $412.5 million."),
        ("what was <tessilva|zephyrix>'s revenue in 2024", "Revenue was $412.5 million."),
    ],
)
def test_a_company_that_the_source_lacks(question, answer):
    assert_doubted(answer, LONG, question=question)


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("Gross margin was <lowest|highest> in Q3 2024, at 38.6%.", QUARTERS),
        ("Revenue hit a <record|record low of> $412.5 million in Q2 2025.", QUARTERS),
        ("The <highest|lowest> P/E ratio is 31.8.", PEERS),
        ("<Quillmere|Tessilva> has the highest P/E ratio, at <31.8|24.6>.", PEERS),
        ("Halvard has the <smallest|largest> market cap, at $820 million.", PEERS),
        ("Tessilva has the <second-highest|highest> P/E ratio, at 24.6.", PEERS),
    ],
)
def test_a_false_superlative(twins, given):
    assert_doubted(twins, given)


def test_a_move_of_another_size():
    assert_doubted("Revenue <rose|was flat|was unchanged> in 2024, at $1,842.6 million.", INCOME)


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("Churn was <less than 3%|3%>.", CALL),
    ],
)
def test_a_limit_or_a_possibility_is_no_result(twins, given):
    assert_doubted(twins, given)


def test_a_statement_that_gives_no_scale_leaves_the_scale_open():
    statement = filing(
        [
            "Consolidated Balance Sheets",
            ("", "2024", "2023"),
            ("Cash and cash equivalents", "$ 3,187", "$ 2,441"),
            ("Inventories", "964", "1,039"),
            ("Total assets", "29,143", "26,880"),
        ]
    )
    assert_doubted("Total assets were $29,143< | million | thousand >in 2024.", statement)
    assert claim("Total assets were $26,880 million in 2024.", statement).warns
