"""Judged claims in; the reader's events out. Text is held, withheld and cut at figures here, and nowhere else.

A mark stands at its figure, so a sentence is held from the first word that could be a figure until it is judged.
Verdicts are read only here: whatever comes before this stage may change them, if it keeps the events in order.
"""

import re
from dataclasses import replace

from gateway.attribution import inline
from gateway.attribution.stream.attributor import Opened
from gateway.domain.claim import Claim, Evidence
from gateway.domain.events import Mark, RowEnd, Text
from gateway.domain.parts import parts

Released = Text | Mark | Claim | RowEnd

# Years, dates and names such as Q2 are passed over. A figure that this misses is marked at the end of its claim.
_NUMBER = re.compile(
    r"(?P<label>(?:19|20)\d\d(?:-\d\d){0,2}(?!\d|[.,]\d)|\b(?:[QH]|[FC]Y)\d+)|[\d$€£¥%½¼¾]"
    r"|(?i:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen|half|twice|doubled?"
    r"|tripled?|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|trillion)\b)"
)
# What a mark must not part from its figure: closing emphasis, or the rest of "5-year".
_ATTACHED = re.compile(r"(?:[*_~A-Za-z]|[-/'’][A-Za-z\d]+)*")


class Release:
    """With `withhold`, each claim is held whole until it is judged, and one that warns is dropped."""

    def __init__(self, *, withhold: bool = False) -> None:
        self._withhold = withhold
        # The text from `_base` on. `_base` and `_sent` count in the text as it was judged.
        self._text = ""
        self._base = self._sent = 0
        self._withheld = 0

    def take(self, event: Text | Claim | RowEnd | Opened) -> list[Released]:
        match event:
            case Text(text):
                self._text += text
                return self._flow()
            case Opened(at, broken_off):
                rest = broken_off and not self._withhold
                return self._settle(self._base + len(self._text) if rest else at) + self._flow()
            case RowEnd():
                return [*self._settle(self._base + len(self._text)), event]
            case Claim() if self._withhold and event.warns:
                return self._drop(event)
            case Claim():
                return self._show(event)

    def _flow(self) -> list[Released]:
        if self._withhold:
            return []
        number = _first_number(self._text, self._text.rfind(" ", 0, self._sent - self._base) + 1)
        return self._send(self._base + (number.start() if number else len(self._text)))

    def _show(self, claim: Claim) -> list[Released]:
        events: list[Released] = []
        shown = _moved(claim, -self._withheld)
        for length, part in sorted(((_stand(shown, part), part) for part in parts(shown)), key=lambda each: each[0]):
            events += [*self._send(claim.start + length), Mark(part)]
        return [*events, *self._settle(claim.end), shown]

    def _drop(self, claim: Claim) -> list[Released]:
        before = self._send(claim.start)
        self._sent = claim.end
        self._settle(claim.end)
        gone = _emptied(_moved(claim, -self._withheld))
        self._withheld += claim.end - claim.start
        return [*before, Mark(gone), gone]

    def _settle(self, end: int) -> list[Released]:
        """Lets go of the text before `end`, in which no claim is still to come."""
        events = self._send(end)
        if end > self._base:
            self._text, self._base = self._text[end - self._base :], end
        return events

    def _send(self, end: int) -> list[Released]:
        if end <= self._sent:
            return []
        text, self._sent = self._text[self._sent - self._base : end - self._base], end
        return [Text(text)]


def _first_number(text: str, start: int = 0) -> re.Match[str] | None:
    return next((found for found in _NUMBER.finditer(text, start) if not found["label"]), None)


def _stand(claim: Claim, part: Claim) -> int:
    """How far into the claim a part is marked. In code, mathematics or a link a mark would not show as one."""
    text, end = claim.text, part.end - claim.start
    if end >= len(text) or not (number := _first_number(text)) or end < number.end():
        return len(text)
    before = text[:end]
    enclosed = before.count("`") % 2 or before.rfind("[") > before.rfind("]") or inline.in_math(before)
    if enclosed or before.rfind("\\(") > before.rfind("\\)"):
        return len(text)
    attached = _ATTACHED.match(text, end)
    return attached.end() if attached else end


def _moved(claim: Claim, by: int) -> Claim:
    if not by:
        return claim
    figures = tuple(replace(each, start=each.start + by, end=each.end + by) for each in claim.figures)
    return replace(claim, start=claim.start + by, end=claim.end + by, figures=figures)


def _emptied(claim: Claim) -> Claim:
    """Nothing that the claim said goes with it, so no door can show it by mistake. A candidate holds its very value."""

    def kept(evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
        return tuple(each for each in evidence if each.role != "candidate")

    faults = tuple(replace(fault, stated="", evidence=kept(fault.evidence)) for fault in claim.faults)
    return Claim(
        claim.start, claim.start, "", claim.verdict, kept(claim.evidence), None, faults, None, claim.in_row, True
    )
