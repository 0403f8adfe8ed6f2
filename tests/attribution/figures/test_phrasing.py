"""Ways in which an analyst's sentences leave things unsaid."""

import pytest

from tests.attribution.figures.checking import assert_twins, claim, claims, filing, records, source

BANK = source(
    records(
        "period net_interest_margin net_income diluted_eps",
        ("Q3 2024", 3.07, 61_200_000, 0.71),
        ("Q4 2024", 3.11, 66_900_000, 0.78),
        ("Q1 2025", 3.16, -18_300_000, -0.21),
        ("Q2 2025", 3.21, 70_400_000, 0.82),
        ("Q3 2025", 3.29, 77_800_000, 0.91),
    )
)
STATEMENT_LINES = [
    *("Revenue", "Cost of sales", "Gross profit", "Operating income", "Interest expense"),
    *("Income before income taxes", "Provision for income taxes", "Net income", "Basic", "Diluted"),
]
BOOK = source(
    records(
        "name sector quantity price market_value weight",
        ("Tessilva", "Technology", 4_120, 88.15, 363_178, 0.363),
        ("Oderan", "Technology", 9_300, 24.60, 228_780, 0.229),
        ("Brannock", "Utilities", 6_750, 60.45, 408_038, 0.408),
    )
)


@pytest.mark.parametrize(
    "twins",
    [
        "The net interest margin was 3.29% in Q3 2025, up <22|8> bp from a year earlier.",
        "Net income was $77.8 million in Q3 2025, <27%|11%> higher than a year ago.",
        "Net income was $77.8 million in Q3 2025, against <$70.4|$61.2> million a quarter earlier.",
        "Net income rose <10.5%|27.1%> sequentially in Q3 2025.",
        "In Q3 2025 diluted EPS went from <$0.82|$0.78> to $0.91.",
        "Net income was $61.2 million in Q3 2024 and <$77.8|$61.2> million in the latest quarter.",
        "It lost $18.3 million in Q1 2025, or <$0.21|$0.82> a share.",
        "After losing $18.3 million in Q1 2025, it earned $70.4 million in Q2 2025. EPS was <$0.82|$0.21>.",
    ],
)
def test_the_period_is_that_of_the_main_clause(twins):
    assert_twins(twins, BANK)


@pytest.mark.parametrize(
    "answer",
    [
        "Net income was $70.4 million in Q2 2025 before reaching $77.8 million.",
        "Net income was $77.8 million in Q3 2025, compared with a low of -$18.3 million in Q1 2025.",
    ],
)
def test_a_clause_of_another_time_is_not_contradicted_by_its_neighbours_period(answer):
    assert claim(answer, BANK).verdict != "contradicted"


@pytest.mark.parametrize(
    "twins",
    [
        "The portfolio's market value is <$1.00|$0.59> million.",
        "Technology has a weight of <59.2%|40.8%>.",
        "Tessilva and Oderan have weights of <36.3% and 22.9%|22.9% and 36.3%>.",
        "You hold <9,300|4,120> shares of Oderan.",
        "Oderan's weight is 13.4 points below Tessilva's. Its price is <$24.60|$88.15>.",
    ],
)
def test_words_may_name_a_group_a_pair_or_the_whole(twins):
    assert_twins(twins, BOOK)


def test_prices_do_not_add_up():
    assert not claim("The price is $173.20.", BOOK).vouched


def test_a_base_may_stand_in_a_column_of_its_own():
    quotes = source(records("symbol last_price prev_close", ("TSLV", 88.15, 86.40), ("ODRN", 24.60, 25.05)))
    assert_twins("TSLV rose to $88.15 from <$86.40|$25.05>.", quotes)


def test_a_narrowed_measure_is_the_parts_and_not_the_total():
    table = source([["", "2025", "2024"], ["Wholesale", 412, 380], ["Retail", 655, 610], ["Total revenue", 1067, 990]])
    assert_twins("Wholesale revenue was <412|1,067|655> in 2025.", table)
    assert_twins("Wholesale revenue rose <8.4%|7.8%> in 2025.", table)


def test_columns_of_notes_and_restated_years_change_nothing():
    table = source(
        [["", "Note", "2025", "2024 restated"], ["Revenue", "4", "512.4", "470.1"], ["Tax", "9", "31", "28"]]
    )
    assert_twins("Revenue rose <9.0%|10.7%> from 2024 to 2025.", table)


def test_a_line_under_earnings_per_share_is_so_much_a_share():
    report = filing(
        [
            "Quillon Marine Inc. (in millions, except per share data)",
            ("", "2025", "2024"),
            ("Revenue", "4,812", "4,390"),
            ("Net income attributable to shareholders", "612", "548"),
            "Diluted earnings per share:",
            ("Net income attributable to shareholders", "3.14", "2.77"),
        ]
    )
    assert_twins("Net income rose <11.7%|13.4%> in 2025.", report)
    assert_twins("Diluted EPS was <$3.14|$2.77> in 2025.", report)


def test_a_table_without_a_scale_has_that_of_the_statement_whose_figures_it_repeats():
    lines = [(name, f"{4812 - 431 * n:,}", f"{4390 - 377 * n:,}") for n, name in enumerate(STATEMENT_LINES)]
    report = filing(
        ["Liquidity", ("", "2025", "2024"), lines[0], ("Free cash flow", "1,255", "1,157"), ("Leases", "318", "297")],
        ["Backlog (in billions) grew.", "Orders (in billions) did too."],
        ["Consolidated Statements of Income", "(in millions)", ("", "2025", "2024"), *lines],
    )
    assert_twins("Free cash flow was $1,255 <million|thousand> in 2025.", report)


def test_the_lines_of_a_reconciliation_are_on_their_own_basis():
    bridge = source([["", "2025"], ["Adjusted EBITDA:", ""], ["Net income", 533], ["Interest expense", 84]])
    assert_twins("<Net|Adjusted net> income was 533 in 2025.", bridge)


@pytest.mark.parametrize(
    ("dates", "twins"),
    [
        (("2025-01-01", "2025-04-01", "2025-07-01"), "Unemployment was <3.7%|3.9%|3.5%> in Q2 2025."),
        (("2022-01-01", "2023-01-01", "2024-01-01"), "Unemployment was <3.7%|3.9%|3.5%> in 2023."),
        (("2025-10-29", "2025-10-31", "2025-10-30"), "Unemployment finished October at <3.7%|3.9%>."),
    ],
)
def test_a_series_may_be_dated_by_the_starts_of_its_periods_or_by_days(dates, twins):
    assert_twins(twins, source(records("date unemployment_rate", *zip(dates, (3.5, 3.7, 3.9), strict=True))))


def test_a_strike_names_its_option():
    rows = [(135, "put", 8100), (135, "call", 940), (155, "put", 310), (155, "call", 8030)]
    chain = source(records("strike option_type open_interest", *rows))
    assert_twins("Open interest in the $<155|135> call is 8,030.", chain)


def test_a_term_spread_is_the_gap_between_two_tenors():
    curve = source(records("date year_2 year_5 year_10", ("2025-10-24", 0.0379, 0.0391, 0.0442)))
    assert_twins("2s10s stands at <63|51> bp.", curve)


@pytest.mark.parametrize("mark", ["(a)", "(b)", "(c)"])
def test_a_footnotes_letter_is_no_scale(mark):
    report = filing(["(in millions)", ("", "2025", "2024"), (f"Revenue {mark}", "4,812", "4,390"), ("Tax", "61", "54")])
    assert_twins("Revenue was $4.81 <billion|trillion|thousand> in 2025.", report)


def test_a_filing_may_give_one_scale_for_all_its_tables():
    filler = ["Our business is seasonal, and its results vary a good deal from one quarter to the next."] * 20
    report = filing(
        ["Tabular dollars are presented in millions.", "Backlog (in billions) grew."],
        [*filler, ("", "2025", "2024"), ("Revenue", "4,812", "4,390"), ("Tax", "61", "54")],
    )
    assert_twins("Revenue was $4,812 <million|billion> in 2025.", report)


def test_a_part_does_not_pass_for_the_whole_nor_the_whole_for_its_segments():
    table = source([["", "2025"], ["U.S. Snacks", 3190], ["Consolidated operating profit", 8348]], "Segment results")
    assert not claim("Snacks came to 3,190 in 2025.", table).vouched
    assert_twins("The <consolidated|segment> operating profit was 8,348 in 2025.", table)


def test_a_ratio_is_in_no_currency():
    peers = source(records("name currency pe_ratio", ("Tessilva", "USD", 21.4), ("Oderan", "EUR", 30.2)))
    assert_twins("The average P/E is <25.8|27.1>x.", peers)


def test_contracts_are_no_contraction():
    curve = source(records("expiration price", ("2026-09", 69.44), ("2026-12", 68.95)))
    assert_twins("The September contract is priced at <$69.44|$68.95>.", curve)
    assert_twins("Net income <contracted|grew> by $85.2 million in Q1 2025, quarter on quarter.", BANK)


def test_a_figure_is_seen_in_a_script_without_spaces():
    [figure] = claim("純金利マージンは3.29%で横ばいです。", BANK).figures
    assert [each.quote for each in figure.evidence] == ["3.29"]


def test_a_small_whole_number_in_a_formula_is_no_rounded_cell():
    table = source(records("year dividend_per_share", (2024, 1.87), (2025, 1.41)))
    assert_twins("The average dividend per share was <1.64 [= (1.87 + 1.41) / 2]|1.705 [= (2 + 1.41) / 2]>.", table)


def test_a_doubt_quotes_the_words_at_issue_as_they_were_written():
    [figure] = claim("Oderan's notional breakages were 228,780.", BOOK).figures
    assert "breakages" in figure.reasons[0]


DAYS = source(
    records(
        "date open close volume",
        ("2025-09-12", 83.15, 82.48, 2_931_000),
        ("2025-09-15", 76.40, 75.62, 9_384_000),
        ("2025-09-16", 75.90, 76.97, 5_712_000),
    )
)


@pytest.mark.parametrize(
    "twins",
    [
        "Volume was 9.4 million on September 15 and 5.7 million on September 16, when it closed at <$76.97|$75.62>.",
        "After closing at $82.48 on Friday, September 12, it opened at <$76.40|$83.15> on Monday, September 15.",
        "From its September 15 close of <$75.62|$82.48>, it has gained 1.8% to $76.97.",
    ],
)
def test_each_figure_keeps_to_its_own_day(twins):
    assert_twins(twins, DAYS)


def test_a_verb_between_two_figures_parts_them():
    sheet = source(records("year total_current_assets total_current_liabilities", (2024, 3_206, 1_324)))
    assert_twins("In 2024, current assets of 3,206 covered current liabilities of <1,324|3,206>.", sheet)


@pytest.mark.parametrize(
    ("answer", "question", "table"),
    [
        ("It closed at $82.48 on September 12 and opened Monday at $76.40.", "", DAYS),
        ("Second-quarter net income was $70.4 million.", "Compare Q2 2025 with Q3 2024.", BANK),
        (
            "In 2026 the EPS estimates have a spread of $0.91.",
            "",
            source(records("year estimated_eps", (2025, 3.58), (2026, 4.37))),
        ),
        (
            "Support has a budget of 14,250.",
            "",
            source([["Team", "YTD Budget", "Full-Year Budget"], ["Support", "14,250", "19,200"], ["Sales", "9", "12"]]),
        ),
    ],
)
def test_a_guess_at_what_is_meant_contradicts_nothing(answer, question, table):
    assert claim(answer, table, question=question).verdict != "contradicted"


def test_a_loss_is_printed_without_its_sign_under_a_label_with_a_unit():
    table = source([["Year", "Catastrophe losses ($m)"], ["2023", "187"], ["2024", "296"]])
    assert_twins("Catastrophe losses were <$296|$187> million in 2024.", table)


@pytest.mark.parametrize("column", ["retail_sales_mom", "retail_sales_yoy"])
def test_a_column_of_growth_rates_holds_no_money(column):
    table = source(records(f"date {column}", ("2025-05-01", 0.7), ("2025-06-01", 0.4)))
    assert_twins("Retail sales rose <0.4%|0.7%> in June 2025.", table)


def test_a_rival_that_is_named_after_a_comparison_does_not_become_the_subject():
    peers = source(
        records("name operating_margin dividend_yield", ("Brenwick", 0.178, 0.021), ("Caldon", 0.234, 0.016))
    )
    lead = "Brenwick is mid-pack. It earns a 17.8% operating margin, 5.6 points behind the leader, Caldon."
    right, wrong = (claims(f"{lead} The dividend yield is {each}.", peers)[-1] for each in ("2.1%", "1.6%"))
    assert right.vouched
    assert wrong.warns


def test_a_change_does_not_borrow_another_figures_base():
    said = "Net income rose to $77.8 million in Q3 2025 from $70.4 million in the prior quarter and is up"
    assert_twins(f"{said} <27%|11%> in a year.", BANK)
