"""How the pages show the verdicts of a report's claims and figures. A doubt has a look of its own."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gateway.domain.claim import Verdict
from gateway.rendering import DOUBT_WORD, VERDICT_WORDS

Json = Mapping[str, Any]
DOUBT = "doubt"


class Badge(NamedTuple):
    word: str
    sign: str
    meaning: str


class ShownFigure(NamedTuple):
    text: str
    look: str
    working: str | None
    located_by: str | None
    # An index into the claim's faults.
    fault: int | None


def _badge(verdict: Verdict, sign: str, meaning: str) -> dict[str, Badge]:
    return {verdict.value: Badge(VERDICT_WORDS[verdict], sign, meaning)}


BADGES = {
    **_badge(Verdict.SUPPORTED, "✓", "The sources say this."),
    **_badge(Verdict.COMPUTED, "=", "Worked out again from figures in the sources."),
    **_badge(Verdict.PARTIAL, "≈", "The sources bear on this, but do not establish all of it."),
    DOUBT: Badge(DOUBT_WORD, "△", "The value is in the sources. Confirm that it is the one meant."),
    **_badge(Verdict.UNSUPPORTED, "?", "This could not be found in the sources."),
    **_badge(Verdict.CONTRADICTED, "✕", "The sources give another value."),
}


def look(claim: Json) -> str:
    faults = claim.get("faults")
    return DOUBT if faults and all("found" in fault for fault in faults) else claim["verdict"]


def fault_look(fault: Json, claim: Json) -> str:
    """The sources may give something else without that being certain enough to contradict."""
    if fault["instead"] is None:
        return DOUBT if "found" in fault else Verdict.UNSUPPORTED.value
    index = claim["faults"].index(fault)
    verdict: str = next((each for each in claim.get("figures", ()) if each.get("fault") == index), claim)["verdict"]
    return verdict


def figures(claim: Json, answer: str) -> list[ShownFigure]:
    return [
        ShownFigure(
            answer[figure["start"] : figure["end"]].replace("*", ""),
            fault_look(claim["faults"][figure["fault"]], claim) if "fault" in figure else figure["verdict"],
            figure.get("working"),
            figure.get("located_by"),
            figure.get("fault"),
        )
        for figure in claim.get("figures", ())
    ]


def tally(claims: Sequence[Json]) -> dict[str, int]:
    counts = Counter(map(look, claims))
    return {each: counts[each] for each in BADGES if counts[each]}
