import pytest

from tests.support.looks import DOUBTED, FIRM, LOCATED, figures_of
from tests.support.questions import REVENUE, material

VOUCHED = ("supported", "computed")


async def test_a_year_that_names_a_row_does_not_rule_that_row_out(look):
    debt = [["", "2025", "2024"], ["Paper due 2028", 500, 480], ["Paper due 2030", 650, 640]]
    report = await look("Turnips falling due in 2028 come to 500.", (material("Debt", debt),), "F1: T1.B2 | plain")
    assert report.claims[0].vouched


async def test_a_located_figure_is_supported_and_says_who_located_it(look):
    assert figures_of(await look(DOUBTED, FIRM, "F1: none"))[0].fault.is_doubt
    [claim] = (await look(DOUBTED, FIRM, LOCATED)).as_json("1")["claims"]
    assert (claim["verdict"], claim["evidence"][0]["quote"]) == ("supported", "61.3")
    assert (claim["figures"][0]["by"], claim["figures"][0]["located_by"]) == ("second_look", "openai/looker")


@pytest.mark.parametrize(
    ("right", "wrong", "reply"),
    [
        ("Turnips dwindled 5.0%.", "Turnips dwindled 5.3%.", "T1.B2 / T1.B1 - 1 | down"),
        ("Turnips changed by -5.0%.", "Turnips changed by +5.0%.", "T1.B2/T1.B1-1 | plain"),
        ("Turnips averaged out at 390.", "Turnips averaged out at 390 million.", "average(T1.B1:B2) | plain"),
        ("The turnip quota is 16.1%.", "The turnip quota is 16.1 bps.", "T1.C2 / T1.B2 | plain"),
        ("Die Rübenquote lag bei 16,1 %.", "Die Rübenquote lag bei 1,61 %.", "T1.C2 / T1.B2 * 100 | plain"),
        ("Waste bled 19.6.", "Waste bled 14.2.", "T1.D2 | down"),
    ],
)
async def test_the_gateway_does_the_sum_and_compares(look, right, wrong, reply):
    assert figures_of(await look(right, FIRM, f"F1: {reply}"))[0].verdict in VOUCHED
    assert figures_of(await look(wrong, FIRM, f"F1: {reply}"))[0].fault


@pytest.mark.parametrize(("draft", "stands"), [("€61.3 million", True), ("$61.3 million", False), ("€61.3bn", False)])
async def test_scale_and_currency_are_the_sources(look, draft, stands):
    report = await look(f"Turnips came to {draft}.", (material("Crops (EUR millions)", FIRM),), LOCATED)
    assert report.claims[0].vouched is stands


@pytest.mark.parametrize(
    ("draft", "reply"),
    [
        # The model reads the words, and the sources say otherwise.
        ("Die Rüben legten um 5,0 % zu.", "T1.B2 / T1.B1 - 1 | up"),
        ("Die Rüben kletterten auf 380,0.", "T1.B2 | above T1.B1"),
        # It turns the formula round, or hides the sign, to agree with the text.
        ("Die Rüben legten um 20,0 zu.", "T1.B1 - T1.B2 | up"),
        ("Die Rüben legten um 20,0 zu.", "abs(T1.B2 - T1.B1) | up"),
        # It misreads, or does not read, words that the rules know.
        ("Turnips rose by 5.0%.", "T1.B2 / T1.B1 - 1 | down"),
        ("Turnips rose by 5.0%.", "abs(T1.B2 / T1.B1 - 1) | plain"),
        ("Die Rüben sanken um 8,8.", "T1.C2 - T1.C1"),
    ],
)
async def test_a_wrong_direction_is_not_vouched_for(look, draft, reply):
    assert figures_of(await look(draft, FIRM, f"F1: {reply}"))[0].fault


@pytest.mark.parametrize(
    ("draft", "reply"),
    [
        ("Die Rüben sanken um 20,0.", "T1.B2 - T1.B1 | down"),
        ("Die Rüben sanken auf 380,0.", "T1.B2 | below T1.B1"),
        ("Der Abfall schwoll auf 19,6.", "abs(T1.D2) | above abs(T1.D1)"),
    ],
)
async def test_a_right_direction_stands_in_any_language(look, draft, reply):
    assert figures_of(await look(draft, FIRM, f"F1: {reply}"))[0].verdict in VOUCHED


@pytest.mark.parametrize(
    "reply",
    [
        "F1: 77.7 | plain",
        "F1: T1.C2 + 16.4 | plain",
        "F1: T1.C2 * 1.2675 | plain",
        "F1: T1.C2 / T1.C2 * 77.7 | plain",
        "F1: T9.C2 | plain",
        "F1: T1.C2 / (T1.B2 - T1.B2) | plain",
        "F1: sum(T1.B2:Z900) | plain",
        "F1: __import__('os') | plain",
        "F1: " + "(" * 5000 + " | plain",
        "It is supported.",
        "",
    ],
)
async def test_nonsense_leaves_the_rules_verdict_and_is_not_asked_again(look, looker, reply):
    report = await look("Turnips came to 77.7 in 2024.", FIRM, reply)
    [figure] = figures_of(report)
    assert (figure.verdict, figure.located_by, figure.fault.instead) == ("unsupported", None, None)
    assert (len(looker.requests), report.notices, report.looks.figures) == (1, (), {"unusable": 1})


async def test_only_the_first_try_counts(look):
    assert not (await look(DOUBTED, FIRM, f"F1: T1.B2 | plain\n{LOCATED}")).claims[0].vouched


async def test_a_reply_may_be_dressed_in_markdown_and_follow_thoughts(look):
    reply = "<think>\nF1: T1.B1 | plain\n</think>\n```\n- **F1**: `t1.c2` | plain\n```"
    assert (await look(DOUBTED, FIRM, reply)).claims[0].vouched


@pytest.mark.parametrize(
    ("draft", "source", "reply"),
    [
        ("Turnips came to 52.5 in 2024.", FIRM, "T1.C1"),
        ("Revenue was $388.2 million in Q2 2025.", REVENUE, "T1.B1"),
        ("Net income was 30.1.", [{"item": "Revenue", "value": 30.1}, {"item": "Net income", "value": 21.9}], "T1.B1"),
    ],
)
async def test_a_place_that_the_words_rule_out_stays_out(look, draft, source, reply):
    report = await look(draft, source, f"F1: {reply} | plain")
    assert (report.claims[0].warns, report.looks.figures) == (True, {"ruled_out": 1})


async def test_a_mismatch_shows_the_value_and_contradicts_only_from_a_reply_that_matches_elsewhere(look):
    wrong = "Turnips came to 77.7 in 2024."
    [alone] = figures_of(await look(wrong, FIRM, LOCATED))
    assert (alone.verdict, alone.fault.instead) == ("unsupported", "61.3")
    draft = f"{wrong} Beets came to 380 in 2024. Beets came to 400 in 2023."
    report = await look(draft, FIRM, f"{LOCATED}\nF2: T1.B2 | plain\nF3: T1.B1 | plain")
    assert [each.verdict for each in figures_of(report)] == ["contradicted", "supported", "supported"]


async def test_a_model_that_points_anywhere_does_not_make_a_doubt_louder(look):
    [figure] = figures_of(await look(DOUBTED, FIRM, "F1: T1.B2 | plain"))
    assert figure.fault.is_doubt


async def test_a_number_within_a_sentence_has_its_own_address(look):
    text = "The zorbing unit booked $41 million, and the other unit booked $17 million."
    draft = "Les boules ont rapporté 17 millions de dollars."
    assert (await look(draft, text, "F1: P1b | plain")).claims[0].figures[0].verdict == "supported"
    assert (await look(draft, text, "F1: P1a | plain")).claims[0].warns


async def test_the_users_number_is_an_operand_and_is_shown_as_theirs(look):
    report = await look("Turnips would be 410.4.", FIRM, "F1: T1.B2 * (1 + U1) | plain", "Assume 8% growth.")
    assert report.claims[0].working == "380 * (1 + 8% (your assumption)) = 410.4"


async def test_a_range_of_many_rows_is_summed(look):
    rows = [{"lot": f"L{n}", "zq": n + 0.5} for n in range(50)]
    report = await look("The harvest is 1,250 all told.", rows, "F1: sum(T1.B1:B50) | plain")
    assert (report.claims[0].verdict, "50 cells" in report.claims[0].working) == ("computed", True)


async def test_all_derives_again_what_the_rules_vouched_for(look, looker):
    draft = "Revenue was $412.5 million in Q2 2025."
    assert (await look(draft, REVENUE)).claims[0].vouched
    assert not looker.requests
    report = await look(draft, REVENUE, "F1: T1.B2 | plain", drafts="all")
    assert (report.claims[0].vouched, report.looks.figures) == (True, {"matched": 1})


NEWS = "Ada Okoro resigned as finance chief on Monday. The board thanked her. Sales staff stayed on."


@pytest.mark.parametrize(
    ("draft", "reply", "verdict", "is_models"),
    [
        ("The woman who ran the money has quit.", "C1: supported P1", "supported", True),
        ("The woman who ran the money has quit in a fury.", "C1: partial P1", "partial", True),
        ("Okoro has not resigned, and keeps the job of finance chief.", "C1: contradicted P1", "contradicted", True),
        ("The woman who ran the money has quit.", "C1: supported", "unsupported", False),
        ("The woman who ran the money has quit.", "C1: supported P77", "unsupported", False),
        ("The woman who ran the money has quit.", "C1: contradicted P3", "unsupported", False),
    ],
)
async def test_words_are_judged_by_named_passages_and_shown_as_a_models_judgement(
    look, draft, reply, verdict, is_models
):
    [claim] = (await look(draft, NEWS, reply)).as_json("1")["claims"]
    assert (claim["verdict"], "judged_by" in claim) == (verdict, is_models)
    assert ("A model (openai/looker) judged" in claim.get("note", "")) is is_models


async def test_no_model_can_pass_a_quotation_that_is_not_there(look):
    assert (await look('Okoro said "I have had quite enough of this".', NEWS, "C1: supported P1")).claims[0].warns
