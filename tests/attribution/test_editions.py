"""Claims about what one year's filing has and another's lacks, and about which of them said something."""

import pytest

from gateway.attribution.judge import Judge
from gateway.domain.claim import Verdict
from gateway.domain.material import File
from gateway.domain.question import Question
from gateway.rendering import warning_lines
from tests.attribution.streaming import attribute
from tests.attribution.test_prose import source
from tests.support.editions import LIBOR, RANSOMWARE, STRIKES, as_markdown, as_pdf, sections
from tests.support.questions import material

OLD, NEW = (source(as_markdown(sections(year)), name) for year, name in ((2021, "a.md"), (2024, "b.md")))
RIVAL = source(as_markdown(sections(2021, "Kestrel Yards")), "c.md")


def judged(text, sources=(OLD, NEW), question="What changed in the risk factors?"):
    judge = Judge(question, sources)
    return judge.judge(attribute(text, verbatim=True).statements[-1]), judge.searches


@pytest.mark.parametrize(
    ("text", "cited", "searched"),
    [
        ("The risk of a ransomware attack is new in 2024.", NEW, "a.md"),
        ("New in 2024: ransomware.", NEW, "a.md"),
        ("Norvane's FY2024 10-K adds a risk factor on ransomware.", NEW, "a.md"),
        (f"**New risks**\n\n- {RANSOMWARE}", NEW, "a.md"),
        ("| Risk | Status |\n|---|---|\n| Ransomware | New |", NEW, "a.md"),
        ("The ransomware risk is new since 2021.", NEW, "a.md"),
        ("The 2024 filing warns of ransomware, which does not appear in the 2021 filing.", NEW, "all of a.md"),
        ("The 2024 filing no longer mentions LIBOR.", OLD, "b.md"),
        ("The LIBOR risk factor was removed.", OLD, "b.md"),
        (f'The latest filing no longer says "{LIBOR}"', OLD, "b.md"),
    ],
)
def test_what_is_new_or_gone_is_cited_where_it_stands_and_says_what_was_searched(text, cited, searched):
    claim, _ = judged(text)
    assert (claim.verdict, {each.source for each in claim.evidence}) == (Verdict.SUPPORTED, {cited})
    assert claim.note.startswith("Searched ")
    assert searched in claim.note


@pytest.mark.parametrize(
    ("text", "against"),
    [
        ("The risk of strikes at the Narvik yard is new in 2024.", OLD),
        ("The 2024 10-K introduces a risk of steel shortages.", OLD),
        (f"New in 2024:\n\n- {STRIKES}", OLD),
        ("Risks from ransomware and strikes are new this year.", OLD),
        ("The 2024 filing no longer mentions marine steel.", NEW),
        ("Removed since 2021:\n\n- Strikes at Narvik", NEW),
        ("The 2021 filing does not mention asbestos.", OLD),
        ("The 2024 annual report makes no mention of tariffs, ransomware or floods.", NEW),
        ("Ransomware is not discussed in b.md.", NEW),
        ("The sources do not mention LIBOR.", OLD),
        ("Neither filing mentions ransomware.", NEW),
        ("LIBOR wasn't a risk factor in 2021.", OLD),
        ("LIBOR did not appear in 2021.", OLD),
        ("The 2021 10-K had no risk factor on strikes.", OLD),
        ("The 2024 filing is the first to mention strikes.", OLD),
        ("The 2024 filing does not discuss legal proceedings.", NEW),
        ("The 2024 filing no longer mentions a dividend.", NEW),
    ],
)
def test_a_document_that_has_what_it_is_said_to_lack_contradicts_the_claim(text, against):
    claim, _ = judged(text)
    assert (claim.verdict, [(each.source, each.role) for each in claim.evidence]) == (
        Verdict.CONTRADICTED,
        [(against, "conflict")],
    )
    assert against.id in warning_lines([claim])[0]


@pytest.mark.parametrize(
    "text",
    [
        "The 2021 filing does not mention yard strikes.",
        "The 2024 filing adds a risk that losing a ferry operator would hurt.",
    ],
)
def test_the_same_words_in_another_order_are_only_a_doubt(text):
    claim, _ = judged(text)
    assert (claim.verdict, [fault.is_doubt for fault in claim.faults]) == (Verdict.UNSUPPORTED, [True])


@pytest.mark.parametrize(
    ("text", "sources", "note"),
    [
        ("The risk of asbestos is new in 2024.", (OLD, NEW), "though it is in a.md"),
        ("New in 2024: two ferry operators buy most vessels.", (OLD, NEW), "has a counterpart"),
        (f"New risks in 2024:\n\n- {RANSOMWARE}", (NEW,), "no earlier document"),
        (f"New risks in 2024:\n\n- {RANSOMWARE}", (NEW, RIVAL), "no earlier document"),
        ("New in 2024: a ransomware attack did not lock our design systems.", (OLD, NEW), "not found"),
        ("The 2021 filing warns that a ransomware attack could lock its design systems.", (OLD, NEW), "It is b.md"),
    ],
)
def test_what_cannot_be_settled_is_neither_vouched_for_nor_warned_of(text, sources, note):
    claim, _ = judged(text, sources)
    assert (claim.verdict, claim.warns) == (Verdict.PARTIAL, False)
    assert note in claim.note


@pytest.mark.parametrize(
    ("text", "search"),
    [
        ("The 2021 filing does not mention ransomware.", "Searched all of a.md for “ransomware”: not found."),
        ("The 2021 risk factors do not mention asbestos.", "Searched Item 1A. Risk Factors of a.md for “asbestos”"),
        ("The 2021 10-K does not mention LIBOR in the MD&A.", "Searched Item 7."),
        ("The filing does not mention ransomware.", "found only in b.md"),
        ("The sources do not mention steel or wages for Spain.", "not found"),
        ("The filing does not mention why steel is short.", None),
        ("The excerpts do not mention LIBOR.", None),
    ],
)
def test_a_silence_that_holds_is_no_claim(text, search):
    claim, searches = judged(text)
    assert claim is None
    assert [search in each for each in searches] == [True] * bool(search)


@pytest.mark.parametrize(
    "text",
    [
        "The risk of strikes is not new.",
        "Norvane added a dry dock in Narvik.",
        f"New or expanded risks:\n\n- {STRIKES}",
        "New in 2024:\n\n- The risk of strikes remains.",
        "The 2024 filing says that new ferries need marine steel.",
    ],
)
def test_other_talk_of_new_things_is_left_alone(text):
    claim, searches = judged(text)
    assert (claim.warns, claim.note, searches) == (False, None, [])


QUOTED = '"could lock our design systems"'


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        (f"The 2021 10-K says that ransomware {QUOTED}.", (OLD, NEW)),
        (f"In 2021, Norvane said that ransomware {QUOTED}.", (OLD, NEW)),
        (f"Ransomware {QUOTED} (2021 annual report).", (OLD, NEW)),
        (f"According to a.md, ransomware {QUOTED}.", (OLD, NEW)),
        (f"Last year's filing says that ransomware {QUOTED}.", (OLD, NEW)),
        (f"### The 2021 filing\n\n- Ransomware {QUOTED}.", (OLD, NEW)),
        (f"| Risk | 2021 |\n|---|---|\n| Ransomware | {QUOTED} |", (OLD, NEW)),
        (f"The 2019 filing says that ransomware {QUOTED}.", (NEW,)),
        (f"Kestrel Yards says that ransomware {QUOTED}.", (NEW, RIVAL)),
    ],
)
def test_a_quotation_given_to_the_wrong_filing_is_not_supported(text, sources):
    claim, _ = judged(text, sources)
    assert (claim.verdict, [each.role for each in claim.evidence]) == (Verdict.UNSUPPORTED, ["candidate"])
    assert "is from b.md" in warning_lines([claim])[0]


def test_a_quotation_is_cited_in_the_filing_that_it_is_given_to():
    claim, _ = judged(f'The 2024 filing says "{STRIKES}"')
    assert (claim.verdict, {each.source for each in claim.evidence}) == (Verdict.SUPPORTED, {NEW})
    claim, _ = judged(f'The 2021 filing says "raise the interest", while the 2024 filing says {QUOTED}.')
    assert not claim.warns


def test_an_invented_quotation_that_is_called_new_draws_a_warning():
    assert judged('The 2024 filing adds the warning "pirates could seize our vessels".')[0].warns


async def test_pages_that_the_model_never_saw_are_searched(model, answer):
    model.script("The filing does not mention LIBOR. The filing does not mention pirates.")
    report = material("report.pdf", File(as_pdf(sections(2021, length=150)), "report.pdf"))
    report = (await answer(Question("Were the anchors inspected?", (report,)), model={"context_tokens": 4000}))[
        -1
    ].report
    assert "LIBOR" not in str(model.requests[0])
    assert [claim.verdict for claim in report.claims] == [Verdict.CONTRADICTED]
    assert any("pages of report.pdf for “pirates”: not found" in notice for notice in report.notices)
