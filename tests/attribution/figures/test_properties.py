from decimal import Decimal
from random import Random

import pytest

from gateway.language.amounts import find_amounts, read_cell
from gateway.language.arithmetic import parse_formula
from tests.attribution.figures.accounts import INCOME, LONG, PEERS, QUARTERS, RELEASE, SEGMENTS
from tests.attribution.figures.checking import claim, claims, records, source

SPELLINGS = [
    (0, "${}"),
    (0, "{} dollars"),
    (3, "${}K"),
    (3, "${} thousand"),
    (6, "${}M"),
    (6, "US${}m"),
    (6, "USD {} mn"),
    (6, "{} million dollars"),
    (6, "**${} million**"),
    (9, "${}bn"),
    (9, "${} billion"),
]
PIECES = (
    "0 0.0 1 2 100 -1 1e308 1e+99 1e-99 .5 1,2,3 1.2.3 99999999999999999999999999999999999 ٣ ² ½ １２ "
    "1,842.6 1,655.3 412.5 27.4 (61.7) 0% 11.3% 8% $0 $1,842.6M $ € % bps x million "
    "( ) [ ] [= = + - − * / ^ ** , . : ; | \n \n\n \n- \0 "
    "2024 2023 0000 9999 Q2 Q5 FY24 H1 2025-02-30 February 31 revenue margin growth CAGR average median total highest "
    "spread rose fell from to by of and per than respectively about times loss Tessilva Oderan Cloud 收入"
).split(" ")
CELLS = [0, 0.0, -1, 1e-300, 1e29, 10**40, True, None, "", "-", "n/a", "(0)", "0%", "1e+99", "2024", 412.5, "1.234,5"]
NAMED = ["grew", "margin was", "averaged", "totalled", "grew at a CAGR of", "peaked at", "share was", "fell by"]


def written(random, value):
    """Four or more significant digits of `value`, and the words around them."""
    power, spelling = random.choice([each for each in SPELLINGS if 10 ** each[0] <= value])
    scaled = Decimal(value).scaleb(-power)
    decimals = min(power, max(0, 3 - scaled.adjusted()) + random.randrange(2))
    return f"{scaled:{random.choice(('', ','))}.{decimals}f}", spelling


def changed(random, digits):
    """A last digit of 0 may be rounding, so the last digit is left alone."""
    at = random.choice([at for at, digit in enumerate(digits[:-1]) if digit.isdigit()])
    return digits[:at] + random.choice("123456789".replace(digits[at], "")) + digits[at + 1 :]


def soup(random, longest):
    return "".join(random.choice(PIECES) + random.choice((" ", " ", "")) for _ in range(random.randint(1, longest)))


@pytest.mark.parametrize("seed", range(4))
def test_any_spelling_of_a_value_is_traced_and_a_changed_digit_is_not(seed):
    random = Random(seed)
    for _ in range(60):
        value = random.randrange(10_000, 10 ** random.randint(5, 12))
        table = random.choice(
            [
                records("year revenue_usd", (2024, value), (2023, 7)),
                records("year revenue_musd", (2024, value / 1e6), (2023, 7)),
                [["($ in thousands)", "2024", "2023"], ["Revenue", f"{value / 1000:,.3f}", "7.5"]],
                f"Revenue was ${value:,} in 2024.",
            ]
        )
        digits, spelling = written(random, value)
        for shown, is_right in ((digits, True), (changed(random, digits), False)):
            answer = f"Revenue was {spelling.format(shown)} in 2024."
            judged = claim(answer, source(table))
            assert (judged.vouched, judged.warns) == (is_right, not is_right), (answer, table)


@pytest.mark.parametrize("seed", range(2))
def test_a_growth_rate_is_vouched_for_only_with_its_own_digits_and_direction(seed):
    random = Random(seed)
    for _ in range(40):
        old, new = (each / 10 for each in random.sample(range(1000, 9999, 37), 2))
        table = source(records("year revenue_musd", (2023, old), (2024, new)))
        rate = abs(100 * (new / old - 1))
        verb, opposite = ("rose", "fell") if new > old else ("fell", "rose")
        hint = random.choice(("", f" [= {new} / {old} - 1]"))
        for said, shown, is_right in ((verb, rate, True), (opposite, rate, False), (verb, rate + 0.2, False)):
            answer = f"Revenue {said} {shown:.1f}%{hint} in 2024."
            assert claim(answer, table).vouched == is_right, (answer, old, new)


@pytest.mark.parametrize("seed", range(2))
def test_no_formula_over_real_cells_overrules_the_cell_that_is_named(seed):
    random = Random(seed)
    values = [1655.3, 1710.9, 1063.2, 779.4, 214.8, 301.5, 263.1, 187.9, 133.7]
    for _ in range(60):
        first, second, third = random.sample(values, 3)
        formula, result = random.choice(
            [
                (f"{first} + {second}", first + second),
                (f"{first} + {second} - {third}", first + second - third),
                (f"{first} * {second} / {third}", first * second / third),
                (f"({first} + {second}) / 2", (first + second) / 2),
            ]
        )
        answer = f"Revenue was ${result:.1f} million [= {formula}] in 2024."
        assert f"{result:.1f}" == "1842.6" or claim(answer, INCOME).warns, answer


@pytest.mark.parametrize("seed", range(2))
def test_amounts_and_formulas_are_read_from_any_text(seed):
    random = Random(seed)
    for _ in range(1000):
        text = soup(random, 8)
        parse_formula(text)
        read_cell(text, decimal_comma=bool(seed))
        end = 0
        for amount in find_amounts(text, decimal_comma=bool(seed)):
            assert end <= amount.start < amount.end <= len(text), text
            end = amount.end


@pytest.mark.parametrize(
    "text",
    ["", "1 +", "(1 + 2", "abs(1)", "1 if 2 else 3", "1; 2", "x.y + 1", "(" * 5000 + "1" + ")" * 5000, "1 + " * 5000],
    ids=lambda text: text[:20],
)
def test_what_is_not_arithmetic_is_no_formula(text):
    assert parse_formula(text) is None


@pytest.mark.parametrize("seed", range(4))
def test_any_answer_is_judged(seed):
    random = Random(seed)
    for _ in range(30):
        sources = random.sample([INCOME, LONG, PEERS, QUARTERS, RELEASE, SEGMENTS], 2)
        answer = f"{soup(random, 25)} 11.3% [= {soup(random, 6)}] {soup(random, 10)}"
        for judged in claims(answer, *sources, question=soup(random, 8)):
            assert not (judged.vouched and judged.warns), answer
            assert judged.evidence or not judged.vouched, answer


@pytest.mark.parametrize("seed", [0, 1, 18, 19])
def test_any_cells_may_be_worked_on(seed):
    random = Random(seed)
    for _ in range(100):
        rows = [(year, random.choice(CELLS), random.choice(CELLS)) for year in (2022, 2023, 2024)]
        period = random.choice(("in 2024", "from 2022 to 2024"))
        answer = f"Revenue {random.choice(NAMED)} 77.31% {period}. Net income {random.choice(NAMED)} $77.31 {period}."
        judged = claims(answer, source(records("year revenue net_income", *rows)))
        assert [each.warns for each in judged] == [True, True], (answer, rows)


@pytest.mark.parametrize("named", NAMED)
@pytest.mark.parametrize("cells", [(1e-300, 1e-300, 1e29), (1e29, 1e-300, 1e29), (1e29, 1e29, 1e-300)])
def test_a_ratio_too_large_for_a_float_is_no_match(cells, named):
    rows = zip((2022, 2023, 2024), cells, reversed(cells), strict=True)
    table = source(records("year revenue net_income", *rows))
    for period in ("in 2024", "from 2022 to 2024"):
        assert claim(f"Revenue {named} 77.31% {period}.", table).warns
