"""Text deltas in; clean text, judged claims and row ends out. There is no I/O, model or clock here.

    deltas - Scrubber - Cutter - Judge - events

The events are the same wherever the deltas are cut, but for how the text is divided among them. A claim follows the
text that ends with it. Each stage holds back a bounded amount and takes linear time.
"""

from collections.abc import Sequence
from dataclasses import replace

from gateway.attribution.cutter import Cutter, RowEdge
from gateway.attribution.judge import Judge
from gateway.attribution.pointers import Shown
from gateway.attribution.scrubber import Scrubber
from gateway.attribution.statement import Statement
from gateway.domain.claim import Claim
from gateway.domain.events import RowEnd, Text
from gateway.domain.source import Excerpt

Output = Text | Claim | RowEnd
# A long delta is read in slices, which keeps every buffer small.
_SLICE = 1024


class Attributor:
    """`verbatim` removes nothing. `withhold` holds each claim until it is judged, and drops one that warns."""

    def __init__(self, judge: Judge, *, verbatim: bool = False, withhold: bool = False) -> None:
        self._judge = judge
        self._scrubber = None if verbatim else Scrubber()
        self._cutter = Cutter()
        self._withhold = withhold and not verbatim
        self._unsent = ""
        # How much of the cutter's text has been dealt with, and how much of that was withheld.
        self._done = self._withheld = 0

    def show(self, excerpts: Sequence[Excerpt]) -> None:
        """Takes all that the model has been shown so far, in pointer order."""
        if self._scrubber:
            self._scrubber.shown = Shown(excerpts)

    def feed(self, delta: str) -> list[Output]:
        events: list[Output] = []
        for at in range(0, len(delta), _SLICE):
            piece = delta[at : at + _SLICE]
            text, hints = self._scrubber.feed(piece) if self._scrubber else (piece, [])
            self._unsent += text
            for found in self._cutter.feed(text, hints):
                events += self._deliver(found)
        return events + self._send(self._cutter.opened if self._withhold else self._cutter.settled)

    def finish(self) -> list[Output]:
        return self._close(broken=False)

    def abort(self) -> list[Output]:
        """Ends an answer that broke off. A half-written claim is not judged, and so not shown when withholding."""
        return self._close(broken=True)

    def _close(self, *, broken: bool) -> list[Output]:
        text, hints = self._scrubber.close(broken=broken) if self._scrubber else ("", [])
        self._unsent += text
        rest = self._cutter.feed(text, hints) + self._cutter.close(broken=broken)
        events = [event for found in rest for event in self._deliver(found)]
        return events + self._send(self._cutter.opened if broken and self._withhold else self._done + len(self._unsent))

    def _deliver(self, found: Statement | RowEdge) -> list[Output]:
        if isinstance(found, RowEdge):
            return [*self._send(found.end), RowEnd()]
        shift = self._withheld
        claim = self._judge.judge(replace(found, start=found.start - shift, end=found.end - shift) if shift else found)
        if claim is None:
            return []
        if not (self._withhold and claim.warns):
            return [*self._send(found.end), claim]
        before = self._send(found.start)
        self._send(found.end)
        self._withheld += len(found.text)
        # Nothing that the claim said goes with it, so no door can show it by mistake.
        faults = tuple(replace(fault, stated="") for fault in claim.faults)
        return [
            *before,
            replace(claim, end=claim.start, text="", working=None, note=None, faults=faults, withheld=True),
        ]

    def _send(self, end: int) -> list[Output]:
        if (length := end - self._done) <= 0:
            return []
        text, self._unsent, self._done = self._unsent[:length], self._unsent[length:], end
        return [Text(text)]
