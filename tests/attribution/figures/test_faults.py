"""Kinds of fault that a checker is prone to, each with a right claim and its wrong twins."""

import pytest

from gateway.attribution.figures import verdicts
from gateway.facts import document
from tests.attribution.figures.accounts import INCOME, PEERS, QUARTERS
from tests.attribution.figures.checking import (
    assert_twins,
    assert_warns,
    claim,
    claims,
    filing,
    quotes,
    records,
    source,
)

SITES = source(records("site sales costs", ("Varn", 1990, 1204), ("North", 1841, 937), ("Northeast", 2413, 1555)))
CLASSES = source(records("name weight", ("Quorane Class A", 0.0770), ("Quorane Class C", 0.0612)))
BUDGET = source([["Team", "Budget", "Actual"], ["Marketing", "400,000", "485,400"], ["Support", "900,000", "850,000"]])
NIKE = filing(
    ["NIKE, Inc.", "Annual report", "(In millions)", ("", "2024", "2023"), ("Revenues", "$ 51,362", "$ 51,217")]
)
UNNAMED = source(records("year revenue_musd", (2023, 14.2), (2024, 15.9)), "stores.csv")


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("<Sales|Breakages|Refunds> for Varn came to 1,990.", SITES),
        ("Sales in the <Northeast|North> were 2,413.", SITES),
        ("Sales in the <North|Northeast|Northwest> were 1,841.", SITES),
        ("Quorane's Class <A|C|B> shares have a weight of 7.70%.", CLASSES),
        ("<Revenue|Research revenue|Marketing revenue> was $1,842.6 million in 2024.", INCOME),
    ],
)
def test_another_label_does_not_vouch(twins, given):
    assert_twins(twins, given)


def test_a_table_that_names_no_company_is_not_about_one_whose_filing_is_beside_it():
    answer = "Nike's revenue was $15.9 million in 2024."
    assert claim(answer, UNNAMED).vouched
    assert_warns(answer, UNNAMED, NIKE)


CONSENSUS = source(records("fiscal_year basis eps_estimate", (2024, "non-GAAP", 2.31)), "consensus")
ADJUSTED = source([["", "2024"], ["GAAP diluted EPS", "2.47"], ["Non-GAAP diluted EPS", "2.88"]], "release")
SPENDING = source(records("company capex revenue", ("Tessilva", 41.5, 412.5), ("Oderan", 77.0, 958.1)))


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("Revenue grew <15.6% [= 412.5 / 356.9 - 1]|6.3% [= 412.5 / 388.2 - 1]> year on year in Q2 2025.", [QUARTERS]),
        ("The median P/E is <17.2|20.0 [= (24.6 + 11.3 + 31.8 + 17.2 + 14.9) / 5]>.", [PEERS]),
        (
            "<Non-GAAP EPS beat consensus by $0.57 [= 2.88 - 2.31]"
            "|EPS beat consensus by $0.16 [= 2.47 - 2.31]> in 2024.",
            [ADJUSTED, CONSENSUS],
        ),
        ("Tessilva's capex was <10.1% [= 41.5 / 412.5]|4.3% [= 41.5 / 958.1]> of revenue.", [SPENDING]),
        ("The highest revenue of any quarter was <$412.5|$402.8> million.", [QUARTERS]),
    ],
)
def test_a_wrong_formula_does_not_pass(twins, given):
    assert_twins(twins, *given)


PRINTED = source([["$m", "2024"], ["Operating cash flow", "300.0"], ["Capex", "120.0"], ["Free cash flow", "191.5"]])
RATIOS = source(records("return_on_equity rasm", (1.5741, 16.74)))


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("Free cash flow was <$191.5|$180.0> million in 2024.", PRINTED),
        ("Return on equity was <157.4%|15.7%>.", RATIOS),
        ("RASM was <16.74¢|17.64¢>.", RATIOS),
        ("Revenue grew <3.8%|16.3%> per quarter from Q1 2024 to Q2 2025.", QUARTERS),
        ("Marketing was $85,400 <over|under> budget.", BUDGET),
        ("Support was $50,000 <under|over> budget.", BUDGET),
        ("Revenue <climbed|plummeted|zoomed> to $1,842.6 million in 2024.", INCOME),
    ],
)
def test_a_right_figure_is_not_contradicted(twins, given):
    assert_twins(twins, given)


@pytest.mark.parametrize(
    ("twins", "given"),
    [
        ("Net income <rose|fell> in 2024.", INCOME),
        ("Revenue <fell|rose> in 2023, and net income rose in 2024.", INCOME),
        ("Revenue was <higher|lower> in 2024 than in 2023.", INCOME),
        ("Revenue was highest in <2024|2023>.", INCOME),
        ("<Oderan|Tessilva> has the highest revenue.", PEERS),
        ("Oderan's revenue is <higher|lower> than Tessilva's.", PEERS),
    ],
)
def test_a_direction_a_comparison_or_a_superlative_is_checked_without_figures(twins, given):
    assert quotes(assert_twins(twins, given))


def test_a_right_direction_does_not_establish_its_cause():
    assert claim("Net income rose in 2024 because of a merger.", INCOME).verdict == "partial"


@pytest.mark.parametrize(
    "answer",
    [
        "Revenue was $1,842.6 million in 2024 [1].",
        "Revenue was $1,842.6 million in 2024【1】.",
        "Revenue was $1,842.6 million* in 2024.",
        "Revenue was $1,842.6 million in 2024 (`rows[250]`).",
        "Revenue was $1,842.6 million in 2024, when the 747 was retired.",
    ],
)
def test_a_mark_code_or_a_model_number_is_no_amount(answer):
    (figure,) = claim(answer, INCOME).figures
    assert (answer[figure.start : figure.end], figure.verdict) == ("$1,842.6 million", "supported")


def test_each_figure_has_its_own_verdict_span_and_evidence():
    answer = "In 2024 revenue was **$1,842.6M**, net income was $178.9M, and breakages were $214.8M."
    judged = claim(answer, INCOME)
    found = [(answer[each.start : each.end], each.verdict, [e.role for e in each.evidence]) for each in judged.figures]
    assert found == [
        ("$1,842.6M", "supported", ["value"]),
        ("$178.9M", "contradicted", ["conflict"]),
        ("$214.8M", "unsupported", ["candidate"]),
    ]
    assert all(each.reasons for each in judged.figures)


def test_a_doubt_cites_where_the_value_stands():
    (fault,) = claim("Breakages for Varn came to 1,990.", SITES).faults
    assert fault.is_doubt
    assert [(each.row_label, each.column_label) for each in fault.evidence] == [("Varn", "sales")]


def test_a_working_across_two_scales_can_be_redone():
    leases = source([["$ in thousands", "2024"], ["Leases", "52,000"]], "leases")
    loans = source([["$ in millions", "2024"], ["Loans", "585"]], "loans")
    judged = claim(
        "In 2024 leases were $52 million and loans were $585 million. Together they were $637 million.", leases, loans
    )
    assert judged.working == "52,000 thousand + 585 million = 637,000 thousand"


def test_a_table_that_cannot_be_indexed_costs_only_its_own_figures(monkeypatch):
    def grid(number, *rest, real=document.Grid):
        if number == 0:
            raise IndexError
        return real(number, *rest)

    monkeypatch.setattr(document, "Grid", grid)
    both = source("| | 2024 |\n|---|---|\n| Sales | 412 |\n\nAnd:\n\n| | 2024 |\n|---|---|\n| Capex | 377 |\n")
    assert [each.vouched for each in claims("Sales were 412 in 2024. Capex was 377 in 2024.", both)] == [False, True]


def test_a_claim_that_cannot_be_checked_warns_and_the_answer_goes_on(monkeypatch):
    def places(search, query, real=verdicts.places):
        return real(search, query) if query.amount.size != 187.9 else 1 / 0

    monkeypatch.setattr(verdicts, "places", places)
    found = claims("Net income was $187.9 million in 2024. Revenue was $1,842.6 million in 2024.", INCOME)
    assert [(each.warns, each.vouched) for each in found] == [(True, False), (False, True)]


@pytest.mark.parametrize(
    ("first", "second"), [("Class A", "Class B"), ("fund_j", "fund_k"), ("Plan L", "Plan M"), ("Vessel J", "Vessel K")]
)
def test_a_letter_that_tells_names_apart_is_no_scale(first, second):
    table = source([["year", first, second], ["2025", "141", "37"]])
    assert_twins(f"{second.replace('_', ' ')} was <37|141|37 billion|37 million|37,000> in 2025.", table)


@pytest.mark.parametrize("name", ["Project K.csv", "venture_k.csv", "m.csv"])
def test_a_lone_letter_in_a_files_name_is_no_scale(name):
    table = source(records("year revenue", (2025, 133.25)), name)
    assert_twins("Revenue was <133.25|133.25 thousand|133.25 million> in 2025.", table)
