import pytest

from tests.attribution.figures.accounts import INCOME, LONG, PEERS, QUARTERS, RELEASE
from tests.attribution.figures.checking import assert_twins, assert_warns, claim, claims, quotes, source


@pytest.mark.parametrize(
    "twins",
    [
        "Interest coverage was <9.6x [= 263.1 / 27.4]|6.9x [= 263.1 / 27.4]|8.3x [= 263.1 / 31.8]> in 2024.",
        "Capital intensity was <7.3% [= 133.7 / 1842.6]|7.8% [= 143.7 / 1842.6]> in 2024.",
        "Revenue grew <11.3%|12.3%> [= 1842.6 / 1655.3 - 1] in 2024.",
        "Revenue <grew|fell> 11.3% [= (1,842.6 - 1,655.3) / 1,655.3 * 100] in 2024.",
        "Revenue grew <11.3%|12.3%> [= 1842.6 / 1710.9 - 1] in 2024.",
        "Revenue compounded at <3.8%|4.8%> [= (1842.6 / 1710.9) ^ (1 / 2) - 1] a year from 2022 to 2024.",
        "Interest cover was <9.6x|6.9x> [= 263.1 / 27.4] in 2024.",
        "Interest cover was <9.6x [= 263.1 / 27.4]|8.3x [= 263.1 / 31.8]|4.6x [= 146.6 / 31.8]> in 2024.",
        "Interest cover was <9.6x [= 263.1 / 27.4]|0.10x [= 27.4 / 263.1]|67.2x [= 1842.6 / 27.4]> in 2024.",
        "Operating income less interest expense was <$235.7M [= 263.1 - 27.4]|$290.5M [= 263.1 + 27.4]> in 2024.",
    ],
)
def test_a_declared_formula_is_recomputed_from_traced_operands(twins):
    assert quotes(assert_twins(twins, INCOME, verdict="computed"), "operand")


@pytest.mark.parametrize(
    "answer",
    [
        "Revenue was $1,900 million [= 1900] in 2024.",
        "Revenue was $1,900 million [= 1842.6 + 57.4] in 2024.",
        "Revenue was $2,030.5 million [= 1842.6 + 187.9] in 2024.",
        "Revenue was $1,655.3 million [= 1655.3 * 1] in 2024.",
        "Revenue was $3,497.9 million [= 1842.6 + 1655.3] in 2025.",
        "Revenue was $2,051.1 million [= 1842.6 * 1842.6 / 1655.3] in 2025.",
        "Revenue grew 7.7% [= 1842.6 / 1710.9 - 1] in 2024.",
        "Revenue grew 10.2% [= (1842.6 - 1655.3) / 1842.6] in 2024.",
        "Revenue grew 16.9% [= 779.4 / 666.6 - 1] in 2024.",
        "Revenue grew 11.3% [= 1842.6 / 1655.3 - 1] in 2025.",
        "Revenue grew 3.4% [= 1710.9 / 1655.3 - 1] in 2022.",
        "Revenue grew 25% [= 25 / 100] in 2024.",
        "Gross margin was 14.3% [= 263.1 / 1842.6] in 2024.",
        "Gross margin was 47.1% [= 779.4 / 1655.3] in 2024.",
        "Zephyrix's revenue grew 11.3% [= 1842.6 / 1655.3 - 1] in 2024.",
        "Headcount grew 11.3% [= 1842.6 / 1655.3 - 1] in 2024.",
        "Inventory was $81.1 million [= 214.8 - 133.7] in 2024.",
        "Total debt was $1,654.7 million [= 1842.6 - 187.9] in 2024.",
        "Market share was 42.3% [= 779.4 / 1842.6] in 2024.",
        "The tax rate was 10.4% [= 27.4 / 263.1] in 2024.",
        "The current ratio was 1.73 [= 1842.6 / 1063.2] in 2024.",
        "EBITDA was $477.9 million [= 263.1 + 214.8] in 2024.",
        "Dividends were $187.9 million [= 187.9 + 27.4 - 27.4] in 2024.",
        "Churn was 12% [= 12 / 100] in 2024.",
        "Customer retention was 100% [= 1842.6 / 1842.6] in 2024.",
        "Q4 2024 revenue was $460.7 million [= 1842.6 / 4].",
        "Interest coverage was 9.6x [= 263.1 / (27.4 - 27.4)] in 2021.",
        "Interest coverage was 7.7x [= abs(7.7)] in 2024.",
        "Interest coverage was 7.7x [= 263.1 / 27.4 = 7.7] in 2024.",
        "Interest coverage was 7.7x [= 9 ^ 9 ^ 9 ^ 9] in 2024.",
        "Return on equity was 10.2% [= 187.9 / 1842.6] in 2024.",
        "EBITDA margin was 14.3% [= 263.1 / 1842.6] in 2024.",
        "Adjusted net income was $375.8 million [= 187.9 + 187.9] in 2024.",
    ],
)
def test_a_formula_cannot_launder_a_number(answer):
    assert_warns(answer, INCOME)


@pytest.mark.parametrize(
    "answer",
    [
        "Oderan's revenue grew 9.3% [= 412.5 / 377.4 - 1] in 2024.",
        "Tessilva's net margin was 6.4% [= 61.2 / 958.1] in 2024.",
        "Oderan's expenses were $351.3 million [= 412.5 - 61.2] in 2024.",
        "Tessilva's expenses were $896.9 million [= 958.1 - 61.2] in 2024.",
        "Oderan's expenses were $920.3 million [= 958.1 - 37.8] in 2024.",
        "Zephyrix and Oderan had combined revenue of $1,370.6 million [= 412.5 + 958.1] in 2024.",
    ],
)
def test_a_formula_cannot_borrow_another_companys_operands_or_drop_a_sign(answer):
    assert_warns(answer, LONG)


@pytest.mark.parametrize(("royalties", "licences"), [("0%", "16% [= 16 + 0]"), ("0.3%", "25% [= 16 + 9 + 0]")])
def test_a_zero_neither_makes_a_sum_nor_stands_for_a_small_figure(royalties, licences):
    shares = {"Exports": "16%", "Services": "9%", "Royalties": royalties}
    notes = source(" ".join(f"{name} were {share} of revenue in 2024." for name, share in shares.items()))
    assert_warns(f"Royalties were {royalties} of revenue in 2024, and licences {licences}.", notes)


def test_a_broad_word_in_the_question_admits_no_operands():
    answer = "Backlog was $2,105.7 million [= 1842.6 + 263.1] in 2024."
    assert_warns(answer, INCOME, question="We need a financial metric: what was the backlog in 2024?")


def test_one_shared_word_does_not_make_a_sentence_of_a_long_text_an_operand():
    report = source(
        "Domestic deliveries were 412 in 2024. Export deliveries were 211 in 2024. "
        "Our maintenance hangars supporting spare engine deliveries employed 137 in 2024.\n\n"
        + "The board met and reviewed the plan.\n\n"
        * 600
    )
    twins = "Domestic and export deliveries came to <623 [= 412 + 211]|549 [= 412 + 137]> in 2024."
    assert_twins(twins, report, verdict="computed")


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue growth in 2024 was (1,842.6 - 1,655.3) / 1,655.3 = <11.3%|12.3%>.",
        "2024 gross profit = $1,842.6M - <$1,063.2M = $779.4M|$1,036.2M = $806.4M|$988.7M = $853.9M>.",
        "Operating margin in 2024 = <263.1|187.9|146.6> ÷ 1,842.6 × 100 = <14.3%|10.2%|8.0%>.",
        "Average revenue for 2023 and 2024 = (1,842.6 + 1,655.3) / <2 = 1,748.95|3 = 1,165.97>.",
        "Operating margin in 2024\n= 263.1 / 1,842.6\n= <14.3%|13.4%>",
        "<Operating margin|Return on equity|Zephyrix's operating margin> in 2024 = 263.1 / 1,842.6 = 14.3%.",
        "Operating margin in <2024|2021> = 263.1 / 1,842.6 = 14.3%.",
        "In 2024, <gross profit|inventory|net income> was 1,842.6 - 1,063.2 = $779.4 million.",
        "- 2024 R&D: $214.8M\n- 2024 SG&A: $301.5M\n- Total: <$516.3M|$561.3M|$301.5M>",
        "2024 costs:\n\n- R&D: $214.8M\n- SG&A: <$301.5M|$311.5M>\n\nTotal: <$516.3M|$526.3M>",
        "In 2024, R&D of $214.8M plus SG&A of $301.5M equals <$516.3M|$526.3M>.",
        "Dividing 2024 operating income of $263.1M by interest expense of $27.4M gives <9.6|6.9>.",
    ],
)
def test_arithmetic_that_the_answer_spells_out(twins):
    assert_twins(twins, INCOME)


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue was $1,842.6M in 2024 and $1,655.3M in 2023. That is an increase of <11.3%|10.2%>.",
        "Revenue was $1,842.6M in 2024 and $1,655.3M in 2023. That is <an increase|a decrease> of $187.3M.",
        "Revenue was <$1,842.6M|$1,900.0M> in 2024 and $1,655.3M in 2023. The difference is <$187.3M|$244.7M>.",
        "In 2024 R&D was $214.8M and SG&A was $301.5M. Together they came to <$516.3M|$86.7M>.",
        "Interest coverage was 9.6x [= 263.1 / 27.4] in 2024. So interest coverage was 9.6x in <2024|2023>.",
        "Revenue grew 11.3% in 2024. <Revenue|Headcount|Net income|Zephyrix's revenue> therefore grew 11.3%.",
        "Revenue grew 11.3% in 2024. In short, revenue <rose|fell> 11.3%.",
        "Gross margin was 42.3% in 2024 and 40.3% in 2023. It <widened|narrowed> by 2.0 points.",
        "Revenue was $1,842.6M in 2024 and $1,655.3M in 2023. <Revenue|Debt|Headcount> rose 11.3%.",
        "In 2024 R&D was $214.8M and SG&A was $301.5M. <The total|Total debt|Total assets> came to $516.3M.",
    ],
)
def test_a_claim_may_build_on_figures_that_earlier_ones_established(twins):
    assert_twins(twins, INCOME)


def test_repeating_a_wrong_figure_does_not_establish_it():
    found = claims(
        "EBITDA was $333.3M in 2024. So EBITDA was $333.3M. It is 18.1% [= 333.3 / 1842.6] of sales.", INCOME
    )
    assert [each.warns for each in found] == [True, True, True]


ASSUME = "Assume 8% growth. What will revenue be in 2025?"


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue would be <$1,990.0M [= 1842.6 * 1.08]|$2,008.4M [= 1842.6 * 1.09]> in 2025.",
        "Revenue would be <$1,990.0M [= 1842.6 * (1 + 8%)]|$202.9M [= 187.9 * (1 + 8%)]> in 2025.",
        "Revenue <would be|was> $1,990.0M [= 1842.6 * 1.08] in <2025|2024>.",
    ],
)
def test_the_users_assumption_may_be_an_operand(twins):
    right = assert_twins(twins, INCOME, question=ASSUME, verdict="computed")
    assert quotes(right) == ["1,842.6"]
    assert "assum" in f"{right.working} {right.note}".lower()


@pytest.mark.parametrize("answer", ["You assume growth of 8%.", "I used your 8% growth rate."])
def test_repeating_an_assumption_is_neither_vouched_for_nor_warned_about(answer):
    assert not any(each.vouched or each.warns for each in claims(answer, INCOME, question=ASSUME))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Was revenue $1,900 million in 2024?", "Yes, revenue was $1,900 million in 2024."),
        ("Why did revenue grow 25% in 2024?", "Revenue grew 25% in 2024."),
    ],
)
def test_a_figure_from_the_question_that_the_sources_deny_is_warned_about(question, answer):
    assert_warns(answer, INCOME, question=question)


@pytest.mark.parametrize("sources", [(INCOME,), (QUARTERS, PEERS), (RELEASE, LONG)])
def test_a_verdict_depends_on_no_later_text(sources):
    sentences = [
        "It grew 11.3%.",
        "Interest coverage was 9.6x in 2024.",
        "The total is $516.3M.",
        "Revenue was $412.5 million.",
        "In 2024 R&D was $214.8M and SG&A was $301.5M.",
        "Interest coverage was 9.6x [= 263.1 / 27.4] in 2024.",
        "Those figures are Tessilva's, for Q2 2025.",
    ]
    whole = claims(" ".join(sentences), *sources)
    for count in range(1, len(sentences)):
        assert claims(" ".join(sentences[:count]), *sources) == whole[:count]


def test_a_formula_is_no_part_of_the_claim():
    judged = claim("Capital intensity was 7.3% [= 133.7 / 1842.6] in 2024.", INCOME)
    assert judged.text == "Capital intensity was 7.3% in 2024."
    assert quotes(judged, "operand") == ["133.7", "1,842.6"]
