"""Who said it, and on which call, in the forms that transcripts come in."""

import pytest

from gateway.domain.claim import Verdict
from gateway.rendering import place, warning_lines
from tests.attribution.figures.checking import claim, filing, source

TITLE = "Nimbrel Systems Q3 2025 Earnings Call"
QUOTE = "“pricing held up better than we feared”"
TURNS = [
    ("Operator", "", "Welcome, everyone. All lines are muted."),
    ("Ana Ruiz", "Chief Executive Officer", "Demand was firm in every region. Our order book has never been fuller."),
    ("Tom Okafor", "Chief Financial Officer", "Revenue was $171 million. Pricing held up better than we feared."),
    ("Lena Voss", "Analyst", "It sounds as if discounts are creeping back in. Is that fair?"),
    ("Tom Okafor", "Chief Financial Officer", "No. We are not chasing volume this winter."),
]


def written(pattern):
    return "\n\n".join(pattern.format(*turn) if turn[1] else f"Operator: {turn[2]}" for turn in TURNS)


PARTICIPANTS = "\n".join(f"{name} - {role}" for name, role, _ in TURNS[1:4])
INTRODUCTION = "Operator: With us are Ana Ruiz, our Chief Executive Officer, and our CFO, Tom Okafor."
PLAIN = f"{INTRODUCTION}\n{written('{0}: {2}')}"
ROWS = [{"speaker": name, "title": role, "content": words} for name, role, words in TURNS]
FORMS = {
    "inline": source(f"{TITLE}\n\n{written('{0} ({1}): {2}')}"),
    "bold": source(f"# {TITLE}\n\n{written('[00:12:30] **{0}, {1}:** {2}')}"),
    "dashes": source(f"{TITLE}\n\n" + written("{0} -- {1}\n\n{2}")),
    "role below": source(f"{TITLE}\n\n" + written("{0}\n{1}\n{2}")),
    "participants": source(f"{TITLE}\n\nParticipants\n{PARTICIPANTS}\n\n" + written("{0}\n\n{2}")),
    "pdf": filing([TITLE, *written("{0} - Nimbrel Systems - {1}\n{2}").splitlines()]),
    "record": source([{"symbol": "NMBL", "quarter": 3, "year": 2025, "content": PLAIN}]),
    "string": source({"symbol": "NMBL", "quarter": "2025Q3", "call": {"content": PLAIN}}),
    "rows": source({"symbol": "NMBL", "quarter": "2025Q3", "transcript": ROWS}),
    "widget": source(PLAIN, symbol="NMBL", quarter=3, year=2025),
}
every_form = pytest.mark.parametrize("transcript", FORMS.values(), ids=FORMS)


@every_form
@pytest.mark.parametrize(
    "answer",
    [
        f"Tom Okafor said {QUOTE}.",
        f"The CFO said that {QUOTE}.",
        f"On the third-quarter 2025 earnings call, Okafor said {QUOTE}.",
        f"According to management, {QUOTE}.",
    ],
)
def test_a_quotation_is_cited_with_its_speaker_and_call(transcript, answer):
    judged = claim(answer, transcript)
    assert judged.verdict is Verdict.SUPPORTED
    where = place(judged.evidence[0])
    assert where.startswith("Tom Okafor (C")
    assert "Q3" in where


@every_form
@pytest.mark.parametrize(
    "answer",
    [
        f"Ana Ruiz said {QUOTE}.",
        f"{QUOTE}, the CEO said.",
        f"An analyst noted that {QUOTE}.",
        f"On the Q2 2025 call, Okafor said {QUOTE}.",
        f"Okafor said {QUOTE} on the call for the third quarter of 2024.",
    ],
)
def test_a_quotation_given_to_another_speaker_or_call_draws_a_warning_that_says_whose_it_is(transcript, answer):
    judged = claim(answer, transcript)
    assert judged.verdict is Verdict.UNSUPPORTED
    assert "Tom Okafor" in warning_lines([judged])[0]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Management said “discounts are creeping back in”.", Verdict.UNSUPPORTED),
        ("Lena Voss said “it sounds as if discounts are creeping back in”.", Verdict.SUPPORTED),
        ("Okafor told Voss “we are not chasing volume this winter”.", Verdict.SUPPORTED),
        ("Voss told Okafor “we are not chasing volume this winter”.", Verdict.UNSUPPORTED),
        (f"Priya Nair said {QUOTE}.", Verdict.PARTIAL),
        ("The CEO said demand was firm in every region.", Verdict.SUPPORTED),
        ("The CFO said demand was firm in every region.", Verdict.PARTIAL),
        ("The CFO said revenue was $171 million.", Verdict.SUPPORTED),
        ("Tom Okafor said revenue was $171 million.", Verdict.SUPPORTED),
        ("The CEO said revenue was $171 million.", Verdict.UNSUPPORTED),
    ],
)
def test_whoever_is_said_to_speak_must_have(answer, verdict):
    assert claim(answer, FORMS["inline"]).verdict is verdict


@every_form
def test_a_speaker_is_not_taken_for_the_subject_of_a_figure(transcript):
    judged = claim("Revenue was $171 million.", transcript)
    assert (judged.verdict, judged.evidence[0].speaker[:10]) == (Verdict.SUPPORTED, "Tom Okafor")


def test_a_role_that_nobody_is_known_to_have_is_not_vouched_for():
    assert claim(f"The CFO said {QUOTE}.", source(written("{0}: {2}"))).verdict is Verdict.PARTIAL


@pytest.mark.parametrize("together", [True, False])
def test_words_that_were_said_on_two_calls_are_cited_to_the_one_that_is_named(together):
    calls = [f"{TITLE.replace('Q3', quarter)}\n\n{PLAIN}" for quarter in ("Q2", "Q3")]
    sources = [source("\n\n".join(calls))] if together else [source(text, text[:20]) for text in calls]
    for quarter in ("Q2", "Q3"):
        judged = claim(f"On the {quarter} call, Okafor said {QUOTE}.", *sources)
        assert judged.verdict is Verdict.SUPPORTED
        assert quarter in place(judged.evidence[0])


def test_the_labels_of_a_note_are_no_speakers():
    note = source(
        "Notes on the Q3 2025 call\n\nLatin America: flat.\n\n"
        "Gross Margin: it widened again.\n\nNext Steps: the next steps are unclear."
    )
    assert place(claim("The next steps are unclear.", note).evidence[0]) == "line 7"
