"""Claims in words against a company's report, which has the words of almost any claim somewhere."""

import pytest

from gateway.attribution import prose
from gateway.attribution.prose.terms import terms
from gateway.domain.claim import Evidence, Verdict
from gateway.domain.locator import CellAt, Span
from tests.attribution.test_prose import quotes, source, statement, support

OPENING = """ANNUAL REPORT
For the fiscal year ended March 31, 2024
NORVANE HOLDINGS
(Exact name of registrant as specified in its charter)
"""
SAID = {
    "buying": "We buy most of our steel directly from manufacturers.",
    "suppliers": "We do not obtain a significant portion of our parts from any one supplier.",
    "blades": "Virtually all of our blades are made outside of the United States by contractors.",
    "stake": "In 2023, the Company acquired a minority interest in Kestrel Labs.",
    "season": "Our sales are higher during the winter storm season.",
    "interest": "The decrease in interest income was primarily due to lower interest rates, partially offset by "
    "higher cash balances.",
    "debt": "Debt expense decreased in 2024 due to lower borrowings and increased in 2023 due to higher borrowings.",
    "segments": "Revenues increased in 2024, driven by higher revenues at Marine, partially offset by lower revenues "
    "at Onshore.",
    "marine": "Marine orders increased by $12 million, primarily due to higher export volume.",
    "onshore": "Onshore orders increased by $3 million, primarily due to repowering projects.",
    "officer": "Moreau has been Chief Executive Officer since January 2012.",
    "director": "Tanaka has been a director since January 1995.",
    "risk": "If tariffs rise, we could lose customers in Brazil.",
    "plan": "We will open a foundry in Gdansk.",
    "offices": "We lease offices in Mexico and Taiwan.",
    "gearboxes": "We manufacture gearboxes under our own label.",
    "freight": "Freight expense rose. The increase was due to port congestion.",
}
REPORT = source(
    OPENING + "".join(f"{said}\n" + "Further matters are set out in the notes.\n" * 12 for said in SAID.values())
)


@pytest.mark.parametrize(
    ("claim", "cited"),
    [
        ("Norvane buys most of its steel directly from manufacturers.", ["buying"]),
        ("Norvane does not obtain a significant portion of its parts from any one supplier.", ["suppliers"]),
        ("Norvane's blades are made outside the U.S. by contractors.", ["blades"]),
        ("Norvane bought a minority interest in Kestrel Labs in 2023.", ["stake"]),
        ("Interest income fell in fiscal 2024, mainly because of lower interest rates.", ["interest"]),
        ("Because of lower interest rates, interest income declined.", ["interest"]),
        ("Debt expense rose in 2023 due to higher borrowings.", ["debt"]),
        ("Onshore revenues fell in 2024.", ["segments"]),
        ("Moreau has served as Norvane's CEO since January 2012.", ["officer"]),
        ("Norvane may lose customers in Brazil if tariffs rise.", ["risk"]),
        (
            "Norvane leases offices in Taiwan, and it manufactures gearboxes under its own label.",
            ["offices", "gearboxes"],
        ),
    ],
)
def test_one_sentence_supports_each_clause_and_none_is_cited_for_the_companys_name(claim, cited):
    found = support(claim, REPORT)
    assert (found.verdict, quotes(found)) == (Verdict.SUPPORTED, [SAID[key] for key in cited])


def test_a_sentence_that_refers_back_is_cited_with_the_one_before():
    found = support("Freight expense rose because of port congestion.", REPORT)
    assert (found.verdict, " ".join(quotes(found))) == (Verdict.SUPPORTED, SAID["freight"])


@pytest.mark.parametrize(
    "claim",
    [
        "Corvanta buys most of its steel directly from manufacturers.",
        "Kestrel Labs buys most of its steel directly from manufacturers.",
        "Norvane buys most of its steel directly from distributors.",
        "Norvane buys most of its copper directly from manufacturers.",
        "Norvane obtains a significant portion of its parts from one supplier.",
        "Norvane's blades are made in the United States by contractors.",
        "Norvane bought a majority interest in Kestrel Labs in 2023.",
        "Norvane bought a minority interest in Kestrel Labs in 2024.",
        "Norvane's sales are higher during the summer storm season.",
        "Interest income fell because of higher interest rates.",
        "Interest income fell because of higher cash balances.",
        "Interest income was flat.",
        "Interest rates were lower because of the decrease in interest income.",
        "Debt expense rose in 2024 due to higher borrowings.",
        "Onshore revenues rose in 2024.",
        "Onshore orders increased due to higher export volume.",
        "Debt expense rose because of port congestion.",
        "Tanaka has served as Norvane's CEO since January 2012.",
        "Norvane lost customers in Brazil.",
        "Tariffs rose.",
        "Norvane opened a foundry in Gdansk.",
        "Norvane manufactures gearboxes in Mexico and Taiwan.",
    ],
)
def test_the_reports_words_put_to_another_use_are_not_supported(claim):
    found = support(claim, REPORT)
    assert found.verdict is not Verdict.SUPPORTED
    assert not found.faults


@pytest.mark.parametrize(
    ("cause", "verdict"),
    [
        ("higher export volume", Verdict.SUPPORTED),
        ("lower export volume", Verdict.PARTIAL),
        ("repowering projects", Verdict.PARTIAL),
        ("the 3 new foundries", Verdict.PARTIAL),
    ],
)
@pytest.mark.parametrize("in_table", [False, True])
def test_a_right_figure_does_not_take_the_cause_of_another(cause, verdict, in_table):
    start = REPORT.content.text.index(SAID["marine"])
    figure = Evidence(REPORT, Span(start, start + len(SAID["marine"])), SAID["marine"])
    if in_table:
        figure = Evidence(REPORT, CellAt(0, 0, 1), "12", row_label="Marine orders", cell=CellAt(0, 0, 1))
    claim = statement(f"Marine orders rose by $12 million because of {cause}.")
    assert prose.beyond_figures(claim, [REPORT], [figure]).verdict is verdict


def test_income_attributable_to_someone_gives_no_cause():
    cell = Evidence(REPORT, CellAt(0, 0, 1), "5", row_label="Net income", cell=CellAt(0, 0, 1))
    claim = statement("Net income attributable to shareowners was $5M.")
    assert prose.beyond_figures(claim, [REPORT], [cell]).verdict is Verdict.SUPPORTED


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2024-03-05", "5 March 2024"),
        ("2023–24", "2023-2024"),
        ("the United States", "the U.S."),
        ("labour centres organised", "labor centers organized"),
        ("CAGRs", "CAGR"),
    ],
)
def test_spellings_of_one_thing_have_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    "opening",
    [
        "Commission file number 1-442 GENERAL TURBINES, INC.\n(Exact name of registrant as specified in its charter)\n",
        "Porto, May 5 - General Turbines (NYSE: GTB) today reported its results.\n",
        "General Turbines Corporation and its subsidiaries make turbines.\n",
    ],
)
def test_we_is_the_company_that_the_opening_introduces_and_not_one_word_of_its_name(opening):
    report = source(opening + "Further general matters are set out in the notes.\n" * 120 + "Our legal expenses rose.")
    found = support("General Turbines' legal expenses rose.", report)
    assert (found.verdict, quotes(found)) == (Verdict.SUPPORTED, ["Our legal expenses rose."])
    assert support("General expenses rose.", report).verdict is not Verdict.SUPPORTED


def test_what_another_company_did_is_not_the_owners():
    report = source(REPORT.content.text + "Corvanta closed its foundry in Leeds.")
    assert support("Corvanta closed its foundry in Leeds.", report).verdict is Verdict.SUPPORTED
    assert support("Norvane closed its foundry in Leeds.", report).verdict is Verdict.PARTIAL
