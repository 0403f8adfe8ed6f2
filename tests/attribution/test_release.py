"""Where marks stand, and how long text waits for them."""

from dataclasses import replace

import pytest

from gateway.attribution.stream.attributor import Attributor
from gateway.attribution.stream.release import Release
from gateway.domain.claim import Claim, Verdict
from gateway.domain.events import Mark, Text
from gateway.rendering import mark
from tests.attribution.streaming import SOURCE
from tests.support.figures import DOUBTED, GOOD, UNTRACED, SetJudge


def released(deltas, *, withhold=False, between=lambda claim: claim):
    judge = SetJudge("", [])
    judge.add(SOURCE)
    attributor, release = Attributor(judge), Release(withhold=withhold)
    judged = [event for delta in deltas for event in attributor.feed(delta)] + attributor.finish()
    return [each for event in judged for each in release.take(between(event) if isinstance(event, Claim) else event)]


def shown(deltas, **options):
    """The text, with ° for a citation that comes with no warning."""
    events = [event for event in released(deltas, **options) if isinstance(event, Text | Mark)]
    return "".join(event.text if isinstance(event, Text) else mark(event.about) or "°" for event in events)


@pytest.mark.parametrize(
    "expected",
    [
        "In 2025 it was 4.24% and 4.23% before.° Next.",
        "It was 4.24%°, not 9.99% ⚠ (not traced), 3.99% ⚠ (source differs) or 3.72% △ (confirm). Next.",
        "It was **9.99%** ⚠ (not traced) then.",
        "A 9.99%-coupon ⚠ (not traced) bond.",
        "It was 4.24%°, “a record”. ⚠ (not traced)",
        "See [9.99% here](#a) now. ⚠ (not traced)",
        "So \\( x = 9.99% \\) now. ⚠ (not traced)",
        "| a | b |\n|-|-|\n| 9.99% ⚠ (not traced) or so | 4.24%° |",
    ],
)
def test_a_mark_stands_at_its_figure_however_the_text_arrives(expected):
    written = expected
    for addition in ("°", " ⚠ (not traced)", " ⚠ (source differs)", " △ (confirm)"):
        written = written.replace(addition, "")
    assert shown([written]) == shown(written) == expected


def test_a_verdict_that_changes_after_the_judge_is_the_one_that_counts():
    def settle(claim):
        figures = tuple(replace(each, verdict=Verdict.SUPPORTED, fault=None) for each in claim.figures)
        return replace(claim, verdict=Verdict.SUPPORTED, faults=(), figures=figures)

    assert shown(f"It was {DOUBTED}.", withhold=True, between=settle) == f"It was {DOUBTED}.°"


def test_a_doubt_is_withheld_with_its_value_and_later_figures_keep_their_place():
    events = released(f"It was {DOUBTED}. Then {GOOD}.", withhold=True)
    gone, kept = (event for event in events if isinstance(event, Claim))
    text = "".join(event.text for event in events if isinstance(event, Text))
    assert gone.withheld
    assert "3.72" not in repr(events)
    assert text[kept.figures[0].start : kept.figures[0].end] == GOOD


def test_a_sentence_that_is_no_claim_is_let_go():
    assert shown(f"There are 7 steps. It was {UNTRACED}.") == f"There are 7 steps. It was {UNTRACED} ⚠ (not traced)."
