"""Claims that name a column or a period in other words than the source's."""

import pytest

from tests.attribution.figures.accounts import INCOME, QUARTERS
from tests.attribution.figures.checking import assert_twins, records, source

SHORT = source(
    records(
        "company nrr_pct grr_pct",
        ("Tessilva", 118.4, 93.1),
        ("Oderan", 104.7, 88.5),
    )
)
SPELLED = source(
    [
        ["Company", "Net revenue retention", "Gross revenue retention"],
        ["Tessilva", "118.4%", "93.1%"],
        ["Oderan", "104.7%", "88.5%"],
    ]
)


@pytest.mark.parametrize("table", [SHORT, SPELLED], ids=["short", "spelled"])
@pytest.mark.parametrize(
    "twins",
    [
        "Tessilva's net revenue retention was <118.4%|93.1%|104.7%>.",
        "Tessilva's <net|gross> revenue retention was 118.4%.",
        "Tessilva's NRR was <118.4%|93.1%|104.7%>.",
        "Tessilva's <NRR|GRR> was 118.4%.",
    ],
)
def test_an_acronym_and_its_words_stand_for_each_other(twins, table):
    assert_twins(twins, table, verdict="supported")


@pytest.mark.parametrize(("header", "word"), [("Vol", "volatility"), ("Volatility", "vol")])
def test_a_word_may_be_cut_short(header, word):
    table = source([["Fund", "Return", header], ["Tessilva", "11.4%", "27.6%"], ["Oderan", "8.5%", "41.3%"]])
    assert_twins(f"Oderan's {word} was <41.3%|27.6%>.", table, verdict="supported")


@pytest.mark.parametrize("roles", [("CEO", "CFO"), ("Chief Executive Officer", "Chief Financial Officer")])
@pytest.mark.parametrize("role", ["<CEO|CFO>", "chief <executive|financial> officer"])
def test_an_acronym_may_name_a_row(role, roles):
    table = source([["Role", "Salary"], [roles[0], "$742,000"], [roles[1], "$583,000"]])
    beyond_rules = "?" * (role.startswith("chief") and roles[0] == "CEO")
    assert_twins(f"{beyond_rules}The {role}'s salary was $742,000.", table, verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "Logistics spent <$468,200|$431,000|$842,700>.",
        "<Logistics|Legal> spent $468,200.",
        "Logistics <spent|budgeted> $468,200.",
    ],
)
def test_a_column_is_found_by_elimination(twins):
    rows = [
        ["Department", "Budget", "Actual"],
        ["Logistics", "$431,000", "$468,200"],
        ["Legal", "$915,000", "$842,700"],
    ]
    assert_twins(twins, source(rows))


@pytest.mark.parametrize(
    "twins",
    [
        "Tessilva's OAS is <145 bps|145%|212 bps>.",
        "Tessilva's OAS is <145 basis points|$145>.",
        "Oderan's OAS is <2.12%|€212|21.2%>.",
    ],
)
def test_a_currency_column_leaves_basis_points_alone(twins):
    rows = records("issuer currency price oas_bps", ("Tessilva", "USD", 98.4, 145), ("Oderan", "EUR", 101.7, 212))
    assert_twins(twins, source(rows), verdict="supported")


@pytest.mark.parametrize(
    "twins",
    [
        "NRVN ended 2024 with <5,466|5,120|5,714|21,224> employees.",
        "NRVN ended <2024|2023> with 5,466 employees.",
    ],
)
def test_a_year_ends_with_its_last_quarter(twins):
    assert_twins(twins, QUARTERS)


@pytest.mark.parametrize(
    "twins",
    [
        "Revenue for the first nine months of 2024 was <$1,070.0|$728.3|$371.4> million.",
        "?Nine-month revenue was <$1,070.0|$698.6> million.",
        "Revenue for the first nine months of 2024 totalled <$1,070.0|$1,472.8|$1,131.1|$371.4> million.",
    ],
)
def test_nine_months_are_three_quarters(twins):
    rows = records("period revenue_musd", ("2024-Q1", 341.7), ("2024-Q2", 356.9), ("2024-Q3", 371.4))
    assert_twins(twins, source(rows), verdict="computed")


@pytest.mark.parametrize(
    "twins",
    [
        "?Revenue was $1,842.6M in 2024. Two years earlier it was <$1,710.9M|$1,655.3M>.",
        "?Revenue was $1,842.6M in 2024. <Two years|Three years|A year> earlier it was $1,710.9M.",
        "?Revenue was <$1,710.9M|$1,655.3M> two years ago.",
        "?Revenue in 2024 was <7.7%|11.3%> higher than two years earlier.",
        "?Revenue was $1,842.6M in 2024, up from <$1,710.9M|$1,655.3M> two years earlier.",
    ],
)
def test_years_are_counted_back(twins):
    assert_twins(twins, INCOME)


def test_a_columns_unit_holds_beside_a_column_of_currencies():
    bonds = source([["Issuer", "Currency", "Spread (bps)"], ["Tessilva", "USD", "145"], ["Oderan", "EUR", "212"]])
    assert_twins("?Tessilva's spread is <145 bps|145%|212 bps>.", bonds)
