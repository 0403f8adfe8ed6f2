from pathlib import Path

import pytest

from gateway.attribution import prose
from gateway.domain.claim import Evidence, Verdict
from gateway.domain.content import Content, Table
from gateway.domain.locator import CellAt, OnPage, Span
from gateway.domain.source import Origin, Source
from gateway.language.sentences import sentences
from tests.attribution.streaming import attribute

NOTES = """# Norvane annual review

Norvane opened a factory in Porto in March 2021. It closed its warehouse in Leeds in June 2022.
Alice Moreau was appointed chief financial officer. Bob Tanaka was appointed chief technology officer.
Norvane acquired Kestrel Labs. The board did not approve a special dividend.
Growth was driven by demand for cloud storage. Margins fell because of freight costs.
The company plans to sell its retail division. The audit was completed on 5 May.
The chief executive said that "the order book has never been
stronger, and we are hiring in every region".
"""
HOLDINGS = Table(
    [["Tessilva", "Technology", "Buy", 12], ["Oderan", "Energy", "Hold", 7], ["Quillmere", "Technology", "Sell", 9]],
    keys=("company", "sector", "rating", "weight"),
    labels=("company", "sector", "rating", "weight"),
)


def source(text="", name="notes", **parts):
    return Source(name, Origin("file", name), Content(name, text, **parts))


def statement(text):
    return attribute(text, verbatim=True).statements[-1]


def support(text, *sources):
    return prose.support(statement(text), sources or [source(NOTES)])


def quotes(found):
    return [evidence.quote for evidence in found.evidence]


@pytest.mark.parametrize(
    ("claim", "cited"),
    [
        ("Norvane opened a factory in Porto in March 2021.", ["Norvane opened a factory in Porto in March 2021."]),
        ("According to the review, Kestrel Labs was bought by Norvane.", ["Norvane acquired Kestrel Labs."]),
        ("Norvane closed its Leeds warehouse in 2022.", ["It closed its warehouse in Leeds in June 2022."]),
        ("The board didn't approve a special dividend.", ["The board did not approve a special dividend."]),
        ("Alice Moreau was appointed CFO.", ["Alice Moreau was appointed chief financial officer."]),
        ("Margins declined due to freight costs.", ["Margins fell because of freight costs."]),
        ("The company intends to sell its retail division.", ["The company plans to sell its retail division."]),
        (
            "Demand for cloud storage drove growth, while freight costs reduced margins.",
            ["Growth was driven by demand for cloud storage.", "Margins fell because of freight costs."],
        ),
    ],
)
def test_a_claim_is_supported_by_the_fewest_sentences_that_say_it(claim, cited):
    found = support(claim)
    assert (found.verdict, quotes(found)) == (Verdict.SUPPORTED, cited)
    assert [NOTES[each.locator.start : each.locator.end] for each in found.evidence] == cited


@pytest.mark.parametrize(
    "claim",
    [
        "Norvane opened a factory in Lisbon in March 2021.",
        "Norvane opened a factory in Leeds in March 2021.",
        "Norvane opened a factory in Porto in March 2022.",
        "Norvane opened a factory in Porto in June 2021.",
        "Norvane closed a factory in Porto in March 2021.",
        "Norvane did not open a factory in Porto in March 2021.",
        "Norvane opened its largest factory in Porto in March 2021.",
        "Corvanta opened a factory in Porto in March 2021.",
        "Bob Tanaka was appointed chief financial officer.",
        "Alice Tanaka was appointed chief financial officer.",
        "Bob Tanaka was appointed CFO.",
        "Kestrel Labs acquired Norvane.",
        "Norvane acquired Moreau Labs.",
        "Norvane was acquired by Kestrel Labs.",
        "Norvane sued Kestrel Labs.",
        "The board approved a special dividend.",
        "Growth was driven by demand for tape storage.",
        "Margins rose because of freight costs.",
        "Margins fell because of cloud storage.",
        "The company sold its retail division.",
        "The audit was completed on 6 May.",
        "Norvane closed half of its warehouse in Leeds in June 2022.",
        "Alice Moreau was appointed chief financial officer a week later.",
        "Norvane acquired Kestrel Labs to block a rival's patents.",
    ],
)
def test_a_changed_name_date_word_or_negation_is_only_related(claim):
    found = support(claim)
    assert found.verdict is Verdict.PARTIAL
    assert found.evidence
    assert not found.faults


@pytest.mark.parametrize("claim", ["Penguins live in Antarctica.", "Norvane sponsors a yacht race."])
def test_a_claim_that_nothing_bears_on_has_no_citation_and_no_warning(claim):
    assert support(claim) == prose.Support(Verdict.UNSUPPORTED)


@pytest.mark.parametrize(
    "quotation",
    [
        '"the order book has never been stronger"',
        "“The order book has never been stronger.”",
        '"the order book has never … stronger"',
    ],
)
def test_a_quotation_is_found_across_lines_and_omissions(quotation):
    found = support(f"The chief executive said {quotation}")
    assert found.verdict is Verdict.SUPPORTED
    assert any("the order book has never been\nstronger" in quote for quote in quotes(found))
    assert len(found.evidence) == 1


@pytest.mark.parametrize(
    "words", ["the order book has never been better", "the order book has been stronger", "superb", "he order book has"]
)
def test_a_quotation_that_is_not_verbatim_draws_a_warning(words):
    found = support(f'The chief executive said "{words}".')
    assert (found.verdict, [fault.stated for fault in found.faults]) == (Verdict.UNSUPPORTED, [f"“{words}”"])


def test_a_title_in_quotation_marks_draws_no_warning():
    assert not support('See the "Review of the Year" section on the "moat".').faults


@pytest.mark.parametrize(
    ("text", "claim", "cited", "changed"),
    [
        (
            "当社は大阪に新工場を建設した。田中氏が社長に就任した。",
            "田中氏が社長に就任した。",
            "田中氏が社長に就任した。",
            "鈴木氏が社長に就任した。",
        ),
        (
            "😀公司总部位于上海。董事会批准了收购计划。",
            "董事会已批准收购计划。",
            "董事会批准了收购计划。",
            "董事会没有批准收购计划。",
        ),
    ],
)
def test_languages_without_spaces_get_their_own_sentence(text, claim, cited, changed):
    found = support(claim, source(text))
    assert found.verdict is Verdict.SUPPORTED
    assert [text[each.locator.start : each.locator.end] for each in found.evidence] == [cited]
    assert support(changed, source(text)).verdict is not Verdict.SUPPORTED


def test_a_sentence_of_a_pdf_is_cited_on_its_page():
    first, second = (
        "Item 1. Business\n",
        "We design turbines for offshore wind farms and service them under\nlong contracts.\n",
    )
    found = support("Turbines are serviced under long contracts.", source(first + second, pages=(0, len(first))))
    assert [each.locator for each in found.evidence] == [OnPage(2, len(first), len(first + second) - 1)]


def test_a_bare_list_item_is_judged_with_its_lead_in():
    assert support("Norvane acquired:\n- Kestrel Labs").verdict is Verdict.SUPPORTED
    assert support("Norvane sold:\n- Kestrel Labs").verdict is Verdict.PARTIAL


def test_a_quarter_is_the_same_however_it_is_spelled():
    notes = source("The plant was idle in the second quarter. It reopened in the third quarter.")
    assert support("The plant was idle in Q2.", notes).verdict is Verdict.SUPPORTED
    assert support("The plant was idle in Q3.", notes).verdict is Verdict.PARTIAL


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("Norvane posted FY24 revenue of roughly $0.4B.", Verdict.SUPPORTED),
        ("Its turbine unit in Porto had revenue of $412 million.", Verdict.SUPPORTED),
        ("Its turbine unit in Lisbon had revenue of $412 million.", Verdict.PARTIAL),
    ],
)
def test_a_claim_that_retells_a_sentence_may_respell_its_figures_but_not_its_names(claim, verdict):
    notes = source("The turbine unit in Porto had sales of $412 million in fiscal 2024.")
    figure = Evidence(notes, Span(39, 51), "$412 million")
    assert prose.beyond_figures(statement(claim), [notes], [figure], "How did Norvane do?").verdict is verdict


def test_the_best_of_several_sources_is_cited():
    found = support("Norvane acquired Kestrel Labs.", source("Kestrel Labs makes sensors.", "other"), source(NOTES))
    assert [each.source.id for each in found.evidence] == ["notes"]


@pytest.mark.parametrize(
    ("claim", "cells"),
    [
        ("Oderan is an energy company.", [(1, 0), (1, 1)]),
        ("Tessilva and Quillmere are in the technology sector.", [(0, 0), (0, 1), (2, 0), (2, 1)]),
        ("| Name | Rating |\n|-|-|\n| Oderan | Hold |", [(1, 0), (1, 2)]),
    ],
)
def test_words_in_a_table_are_cited_to_their_cells(claim, cells):
    found = support(claim, source(tables=(HOLDINGS,)))
    assert found.verdict is Verdict.SUPPORTED
    assert [each.locator for each in found.evidence] == [CellAt(0, *cell) for cell in cells]


@pytest.mark.parametrize(
    "claim",
    [
        "Tessilva is an energy company.",
        "Oderan is not an energy company.",
        "Oderan has the highest weight.",
        "| Name | Rating |\n|-|-|\n| Oderan | Buy |",
    ],
)
def test_one_rows_name_does_not_go_with_anothers_cell(claim):
    assert support(claim, source(tables=(HOLDINGS,))).verdict is not Verdict.SUPPORTED


@pytest.mark.parametrize(
    ("claim", "verdict", "cited"),
    [
        ("Sales were $5M, up from the prior year and rounded to one decimal place.", Verdict.SUPPORTED, []),
        ("Sales landed at a solid $5M, which comfortably marked a further step up.", Verdict.SUPPORTED, []),
        (
            "Sales rose to $5M, driven by demand for cloud storage.",
            Verdict.SUPPORTED,
            ["Growth was driven by demand for cloud storage."],
        ),
        ("Sales rose to $5M because of a new advertising campaign.", Verdict.PARTIAL, []),
        ("Sales rose to $5M because of freight costs.", Verdict.PARTIAL, []),
        ("Thanks to tariffs, sales rose to $5M.", Verdict.PARTIAL, []),
        ("Sales rose to $5M and the founder resigned.", Verdict.PARTIAL, []),
        ('Sales rose to $5M, "a result beyond all our hopes".', Verdict.UNSUPPORTED, []),
    ],
)
def test_what_a_claim_says_beyond_its_figures_needs_a_passage(claim, verdict, cited):
    notes = source(NOTES)
    cell = Evidence(notes, CellAt(0, 0, 1), "5", row_label="Sales", cell=CellAt(0, 0, 1))
    found = prose.beyond_figures(statement(claim), [notes], [cell])
    assert (found.verdict, quotes(found)) == (verdict, cited)


@pytest.mark.parametrize(
    "text",
    [
        "Hello there, good to see you!",
        "Would you like the details by segment?",
        "Let me know if you need anything else.",
        "Here is a summary of the results.",
        "The main drivers were these:",
        "Gross margin = gross profit / revenue",
        "The ratio is calculated as net income over equity.",
        "The sources do not say who audits the company.",
        "The provided documents don't explicitly mention a dividend.",
        "There is no information about the dividend.",
        "I could not find the headcount.",
        "Key takeaways",
        "## The company grew quickly",
        "Yes.",
        "| Name | Rating |\n|-|-|\n| Oderan | n/a |",
    ],
)
def test_these_assert_nothing(text):
    assert not prose.asserts(statement(text))


@pytest.mark.parametrize(
    "text",
    [
        "Margins fell.",
        "The company does not report segments.",
        "Sure Foods opened a plant.",
        "Risks:\n- Tariffs",
        "- Auditor: Lind & Co",
        "売上は増加した。",
    ],
)
def test_these_are_claims(text):
    assert prose.asserts(statement(text))


@pytest.mark.parametrize(
    "parts",
    [
        [
            "Risk Factors",
            "We depend on a small number of suppliers, most of them in the U.S.\n"
            "and Canada, for the parts that go into our largest products in\nEurope.",
            "Prices may rise.",
        ],
        ["Net sales of products and services to all customers 32,765 31,657", "Cost of sales 16,682 16,055"],
        [
            "A headline that is long enough to fill a line and has no full stop",
            "The story starts here, and it is one sentence to a line all the way.",
            "It goes on in the same way for as long as there is anything to tell.",
        ],
    ],
)
def test_source_text_is_cut_into_sentences_however_it_is_wrapped(parts):
    text = "\n".join(parts)
    assert [text[start:end] for start, end in sentences(text)] == parts


def test_a_sources_markers_are_left_out_of_its_sentences():
    text = "## Plan\r\n\r\n1. Hire staff. Train them.\r\n• Open in Jan. 2025\r\n"
    assert [text[start:end] for start, end in sentences(text)] == [
        "Plan",
        "Hire staff.",
        "Train them.",
        "Open in Jan. 2025",
    ]


SAMPLE_NOTE = source((Path(__file__).parents[2] / "gateway/sample/note.md").read_text())


@pytest.mark.parametrize(
    "claim",
    [
        "Quillon Marine builds nuclear submarines.",
        "Quillon Marine builds electric ferries and harbour tugs and submarines.",
        "Quillon Marine builds battery packs.",
        "Quillon Marine leases harbour tugs to oil companies.",
        "The Tarnholm yard burned down.",
        "The Tarnholm yard reached full capacity after a strike.",
        "A second assembly hall is due to open in March 2026 despite protests.",
        "Service contracts are unprofitable.",
    ],
)
def test_words_that_the_passage_does_not_explain_make_it_related_at_best(claim):
    assert support(claim, SAMPLE_NOTE).verdict in (Verdict.PARTIAL, Verdict.UNSUPPORTED)


@pytest.mark.parametrize(
    "claim",
    [
        "Quillon Marine is a builder of electric ferries and tugs.",
        "Notably, the Tarnholm yard is now running at full capacity.",
        "A second assembly hall is scheduled to open in March 2026.",
    ],
)
def test_everyday_words_and_a_light_paraphrase_need_no_explaining(claim):
    assert support(claim, SAMPLE_NOTE).verdict is Verdict.SUPPORTED


@pytest.mark.parametrize(
    "claim", ["Quillon Marine sponsors a football club.", "The Tarnholm yard employs many welders."]
)
def test_a_passage_that_only_names_the_subject_is_not_related(claim):
    assert support(claim, SAMPLE_NOTE) == prose.Support(Verdict.UNSUPPORTED)


@pytest.mark.parametrize(
    ("verb", "supported"), [("slumped", True), ("slid", True), ("surged", False), ("halved", False)]
)
def test_prose_knows_the_directions_that_figures_know(verb, supported):
    assert (support(f"Margins {verb} owing to freight costs.").verdict is Verdict.SUPPORTED) is supported


def test_a_day_and_a_month_that_stand_apart_are_no_date():
    notes = source("The board declared a special cash dividend for all holders in May. It has 19 members.")
    said = "The board declared a special cash dividend for all holders"
    assert [support(f"{said} {when}.", notes).verdict for when in ("in May", "on 19 May")] == [
        Verdict.SUPPORTED,
        Verdict.PARTIAL,
    ]
