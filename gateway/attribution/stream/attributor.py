"""Text deltas in; clean text, judged claims and row ends out. There is no I/O, model or clock here.

    deltas - Scrubber - Cutter - Judge - events

The events are the same wherever the deltas are cut, but for how the text is divided among them. A claim follows the
text that ends with it. Each stage holds back a bounded amount and takes linear time. `Release` makes the reader's
events of these.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gateway.attribution.judge import Judge, Judgement
from gateway.attribution.statement import Statement
from gateway.attribution.stream.cutter import Cutter, RowEdge
from gateway.attribution.stream.pointers import Shown
from gateway.attribution.stream.scrubber import Scrubber
from gateway.domain.claim import Claim
from gateway.domain.events import RowEnd, Text
from gateway.domain.source import Excerpt

# A long delta is read in slices, which keeps every buffer small.
_SLICE = 1024


@dataclass(frozen=True, slots=True)
class Opened:
    """No claim that is still to come starts before `at`."""

    at: int
    # The answer broke off, and the text after `at` will never be judged.
    broken_off: bool = False


Judged = Text | Claim | Judgement | RowEnd | Opened


class Attributor:
    """`verbatim` removes nothing. `provisional` gives judgements, which a second look may change, for claims."""

    def __init__(self, judge: Judge, *, verbatim: bool = False, provisional: bool = False) -> None:
        self._judge = judge.judgement if provisional else judge.judge
        self._scrubber = None if verbatim else Scrubber()
        self._cutter = Cutter()
        self._unsent = ""
        self._sent = self._opened = 0

    def show(self, excerpts: Sequence[Excerpt]) -> None:
        """Takes all that the model has been shown so far, in pointer order."""
        if self._scrubber:
            self._scrubber.shown = Shown(excerpts)

    def feed(self, delta: str) -> list[Judged]:
        events: list[Judged] = []
        for at in range(0, len(delta), _SLICE):
            piece = delta[at : at + _SLICE]
            text, hints = self._scrubber.feed(piece) if self._scrubber else (piece, [])
            self._unsent += text
            for found in self._cutter.feed(text, hints):
                events += self._deliver(found)
        events += self._send(self._cutter.settled)
        if self._cutter.opened > self._opened:
            self._opened = self._cutter.opened
            events.append(Opened(self._opened))
        return events

    def finish(self) -> list[Judged]:
        return [*self._close(broken=False), Opened(self._sent)]

    def abort(self) -> list[Judged]:
        """Ends an answer that broke off. A half-written claim is not judged."""
        return [*self._close(broken=True), Opened(self._cutter.opened, broken_off=True)]

    def _close(self, *, broken: bool) -> list[Judged]:
        text, hints = self._scrubber.close(broken=broken) if self._scrubber else ("", [])
        self._unsent += text
        rest = self._cutter.feed(text, hints) + self._cutter.close(broken=broken)
        events = [event for found in rest for event in self._deliver(found)]
        return events + self._send(self._sent + len(self._unsent))

    def _deliver(self, found: Statement | RowEdge) -> list[Judged]:
        if isinstance(found, RowEdge):
            return [*self._send(found.end), RowEnd(found.kind)]
        claim = self._judge(found)
        return [*self._send(found.end), claim] if claim else []

    def _send(self, end: int) -> list[Judged]:
        if (length := end - self._sent) <= 0:
            return []
        text, self._unsent, self._sent = self._unsent[:length], self._unsent[length:], end
        return [Text(text)]
