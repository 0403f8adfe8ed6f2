"""A reply against the figures that it could not see.

| The model's place            | Its value | Verdict                                                         |
|------------------------------|-----------|-----------------------------------------------------------------|
| none, nonsense, or ruled out |           | the rules' own                                                  |
| any other                    | matches   | supported or computed                                           |
| not disputed by the rules    | differs   | that value is shown; contradicted if no other could be meant    |

A blind match is seldom luck, so a reply's own record says how far to trust it. One that mostly misses gets no single
value that the rules dispute. One that mostly matches may contradict where the rules cannot tell.
"""

from collections import Counter
from dataclasses import dataclass, replace

from gateway.attribution.figures.aggregates import function_of
from gateway.attribution.figures.expr import Expr
from gateway.attribution.figures.findings import Finding, vouched
from gateway.attribution.figures.values import has_size, is_comparable, is_one_out
from gateway.attribution.figures.working import instead
from gateway.attribution.judge import Judge, Judgement
from gateway.attribution.second_look import signs
from gateway.attribution.second_look.doubts import Blank, Entry
from gateway.attribution.second_look.objections import Objection, Standing, objection
from gateway.attribution.second_look.opinions import judged
from gateway.attribution.second_look.reply import Located, Reply
from gateway.attribution.second_look.request import Request
from gateway.attribution.second_look.sums import Sums
from gateway.domain.claim import Verdict
from gateway.domain.looks import Outcome
from gateway.language.mentions import Role
from gateway.language.spelling import SCALES

_FEWEST_MATCHES = 2
# A text may have several wrong figures, so a good reply need not match many more than this share of them.
_LEAST_SHARE = 0.4


@dataclass(frozen=True, slots=True)
class _Reading:
    """What the gateway found at the model's place."""

    located: Located
    expr: Expr
    # What the words put it above or below.
    other: Expr | None
    objection: Objection
    has_size: bool
    # Whether it matches the figure, or is the value by which the rules contradict it.
    is_borne_out: bool


class Settling:
    def __init__(self, request: Request, reply: str, model: str, judge: Judge) -> None:
        self._request, self._reply, self._model, self._judge = request, Reply(reply), model, judge
        self.outcomes: Counter[Outcome] = Counter()
        self._readings = {
            blank.name: self._read(entry, blank)
            for entry in request.entries
            for blank in entry.asked
            if not self._reply.declines(blank.name)
        }
        matches = sum(bool(each and each.is_borne_out) for each in self._readings.values())
        self._is_poor = matches < _LEAST_SHARE * len(self._readings)
        self._is_proven = matches >= _FEWEST_MATCHES and not self._is_poor

    def judgement(self, entry: Entry) -> Judgement:
        old = entry.judgement
        findings = tuple(self._finding(blank) if blank.is_asked else blank.finding for blank in entry.blanks)
        findings = tuple(
            self._label(blank, findings) or each for blank, each in zip(entry.blanks, findings, strict=True)
        )
        is_changed = any(new.expr is not each.expr for new, each in zip(findings, old.findings, strict=True))
        new = self._judge.with_findings(old.statement, findings) if is_changed else replace(old, findings=findings)
        opinion = self._reply.opinion(entry.name) if entry.asks_words else None
        if opinion and all(each.is_vouched for each in findings) and not new.words.faults:
            new = replace(new, words=judged(new, opinion, self._request, self._model, is_poor=self._is_poor))
        return new

    def _read(self, entry: Entry, blank: Blank) -> _Reading | None:
        query, located = blank.finding.query, self._reply.located(blank.name)
        sums = Sums(self._request, query)
        if not (located and (expr := sums.value(located.place))):
            return None
        other = sums.value(located.other) if located.other else None
        if located.other and not other:
            return None
        against = objection(self._request.search, entry.judgement.statement, query, expr, sums.spots)
        matches, found = has_size(query, expr), blank.finding.expr
        return _Reading(located, expr, other, against, matches, matches or bool(found and found.value == expr.value))

    def _finding(self, blank: Blank) -> Finding:
        old, reading = blank.finding, self._readings.get(blank.name)
        if self._reply.declines(blank.name):
            return self._left(old, "not_found", "named no place")
        if reading is None:
            return self._left(old, "unusable", "gave no reply that could be used")
        standing, reason, _ = reading.objection
        # A careless model may misread a cell as the writer did, but will not hit on the same sum.
        is_weak = not reading.has_size or (self._is_poor and not reading.expr.parts)
        if standing is Standing.RULED_OUT or (standing is Standing.DISPUTED and is_weak):
            return self._left(old, "ruled_out", f"named {reading.located.place}, where {reason}")
        return self._matching(old, reading) if reading.has_size else self._differing(old, reading)

    def _matching(self, old: Finding, reading: _Reading) -> Finding:
        query, expr, located = old.query, reading.expr, reading.located
        why = f"{self._model} named {located.place} without seeing the figure"
        if not signs.has_stated_sign(query, expr, located):
            if old.is_vouched and not self._is_proven:
                return self._left(old, "differed", "read another sign")
            self.outcomes["differed"] += 1
            verdict = old.verdict if old.verdict is Verdict.CONTRADICTED else Verdict.UNSUPPORTED
            return Finding(query, verdict, expr, [f"{why}, and its sign is not the one said"], located_by=self._model)
        if reading.other and not signs.has_stated_side(expr, reading.other, located.direction):
            if old.is_vouched and not self._is_proven:
                return self._left(old, "differed", "read another direction")
            self.outcomes["differed"] += 1
            moved = f"{instead(query, expr)}, which is not {'above' if located.direction > 0 else 'below'} "
            reasons = [f"{why}, and the direction is not the one said"]
            correction = moved + instead(query, reading.other)
            return Finding(query, Verdict.UNSUPPORTED, reading.other, reasons, (), None, correction, self._model)
        is_compared = bool(reading.other) or self._is_proven
        if not old.is_vouched and signs.is_misworded(self._request.search, query, expr, is_compared=is_compared):
            return self._left(old, "ruled_out", f"named {located.place}, which did not move or rank as said")
        self.outcomes["matched"] += 1
        if old.is_vouched:
            return replace(old, reasons=[*old.reasons, f"{why}, and the value matches"])
        return replace(vouched(query, expr, [f"{why}, and the value matches"]), located_by=self._model)

    def _differing(self, old: Finding, reading: _Reading) -> Finding:
        query, expr = old.query, reading.expr
        has_rival = old.expr is not None or bool(old.candidates)
        if not is_comparable(query, expr) or old.verdict is Verdict.CONTRADICTED or (has_rival and not self._is_proven):
            return self._left(old, "differed", f"named {reading.located.place}, which gives {instead(query, expr)}")
        self.outcomes["differed"] += 1
        is_trusted = self._is_proven or (reading.objection.standing is Standing.AGREED and not self._is_poor)
        is_wrong = is_trusted and not has_rival and _could_mean_no_other(old, expr)
        reasons = [
            *old.reasons,
            f"{self._model} named {reading.located.place} without seeing the figure, and it differs",
        ]
        verdict = Verdict.CONTRADICTED if is_wrong else Verdict.UNSUPPORTED
        return Finding(query, verdict, expr, reasons, located_by=self._model)

    def _label(self, blank: Blank, findings: tuple[Finding, ...]) -> Finding | None:
        """In "the 5% notes", 5% stands if the claim's other figures were found in a row that has it."""
        if not blank.is_label or blank.finding.is_vouched:
            return None
        query = blank.finding.query
        located = [each.expr for each in findings if each.is_vouched and each.located_by and each.expr]
        places = [(leaf.source, leaf.fact.place) for expr in located for leaf in expr.leaves() if leaf.fact]
        value = next((each for each in Sums(self._request, query).beside(places) if has_size(query, each)), None)
        reasons = ["it names the row in which the claim's other figures were found"]
        return replace(vouched(query, value, reasons), located_by=self._model) if value else None

    def _left(self, old: Finding, outcome: Outcome, reason: str) -> Finding:
        self.outcomes[outcome] += 1
        return replace(old, reasons=[*old.reasons, f"{self._model} {reason}"])


def _could_mean_no_other(old: Finding, expr: Expr) -> bool:
    """A figure that may be worked out, rounded or scaled in another way is not contradicted by one value."""
    query = old.query
    is_derived = query.formula is not None or query.role in (Role.CHANGE, Role.SHARE) or function_of(query) is not None
    is_unscaled = bool(query.amount.scale or query.notation.scale) != bool(expr.scale) and abs(expr.value) < 1e6
    is_loose = query.amount.bound or query.amount.hedged or query.says("supposing") or is_one_out(query, expr)
    is_unread = not query.amount.scale and any(query.amount.shows(abs(expr.value) / each) for each in SCALES.values())
    return not (is_unread or expr.parts or is_derived or is_unscaled or is_loose)
