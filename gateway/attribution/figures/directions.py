"""Whether two levels of one sentence stand as its words say: "rose from 5 to 4", "4, up from 5", "4 beat the 5"."""

import re
from dataclasses import replace
from itertools import pairwise

from gateway.attribution.figures import findings, words
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.findings import Finding
from gateway.attribution.figures.patterns import EITHER_WAY
from gateway.attribution.figures.quantity import Quantity

_COMPARED = re.compile(
    r"\b(?:(?P<up>(?:higher|more|larger) than|above|ahead of|beat(?:ing)?|exceed\w*|topp\w+)"
    r"|(?:lower|less|smaller) than|below|short of|behind|miss(?:ed|ing))(?: (?!and|but|by|with|while)[\w'’]+){0,4} ?$"
)


def check(figures: dict[int, Figure], found: dict[int, Finding | None], text: str) -> None:
    """Replaces the finding on each figure whose words go against the values. Both are keyed by where it starts."""
    levels = [
        (start, each.quantity)
        for start in figures
        if not figures[start].cues.is_move and (each := found.get(start)) and each.quantity
    ]
    for pair in pairwise(levels):
        for (old_at, old), (new_at, new) in (pair, pair[::-1]):
            is_move = figures[old_at].cues.role == "from" and (old_at > new_at or figures[new_at].cues.role == "to")
            for at in (old_at, new_at) if is_move and old.terms == new.terms else ():
                if not figures[at].cues.verb.startswith(EITHER_WAY) and findings.goes_against(figures[at], new, old):
                    found[at] = findings.against(figures[at], new, old)
        (first_at, first), (second_at, second) = pair
        between = text[figures[first_at].amount.end : second_at]
        if not re.search(r"\d|\bnot\b", between) and (wrong := _compared(figures[second_at], between, first, second)):
            found[second_at] = wrong


def _compared(figure: Figure, between: str, first: Quantity, second: Quantity) -> Finding | None:
    said, measures = _COMPARED.search(between), first.terms & words.MEASURES
    if not said or not measures or measures != second.terms & words.MEASURES or first.unit is not second.unit:
        return None
    if measures & words.BURDENS and said[0].startswith(("beat", "miss", "ahead", "behind")):
        return None
    figure = replace(figure, cues=replace(figure.cues, direction=1 if said["up"] else -1))
    if not findings.goes_against(figure, first, second):
        return None
    instead = f"{findings.written(figure, first)} against {findings.written(figure, second)}"
    return findings.out_of_order(figure, first, second, f"{said[0].strip()} {figure.stated}", instead)
