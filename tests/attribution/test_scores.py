"""The project's own labelled sets, scored through the command. When a score rises, raise its floor with it."""

import sys
from pathlib import Path

import pytest

from benchmarks.score import SHIPPED, score

CHECK = [str(Path(sys.executable).with_name("citation-gateway")), "check", "--batch"]


@pytest.mark.parametrize(
    ("folder", "name", "looked_up", "located", "computed", "wrong", "contradicted"),
    [
        ("", "natural", 69, 98, 39, 0, 0),
        ("", "widgets", 95, 100, 76, 0, 0),
        ("brief", "natural", 57, 98, 34, 0, 0),
        # One strike is labelled as a figure, and takes the verdict of its wrong sentence.
        ("desk", "natural", 66, 96, 32, 0, 0.4),
        ("fresh", "natural", 59, 94, 27, 0, 0),
        ("plain", "widgets", 87, 99, 53, 0, 0),
        ("other", "widgets", 54, 93, 43, 3, 0),
    ],
)
def test_no_score_falls(folder, name, looked_up, located, computed, wrong, contradicted):
    scores = {key.partition(".")[2]: value for key, (value, _) in score(name, CHECK, SHIPPED / folder).items()}

    assert scores["wrong_vouched"] <= wrong
    assert scores["right_contradicted"] <= contradicted
    assert scores["lookup_cited"] >= looked_up
    assert scores["lookup_located"] >= located
    assert scores["computed_cited"] >= computed
