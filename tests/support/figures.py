"""A judge with a set verdict for each figure, to test what the reader is shown whatever the checker makes of a text."""

import re

from gateway.attribution.judge import Judge
from gateway.domain.claim import Claim, Evidence, Fault, Figure, Verdict
from gateway.domain.locator import CellAt

RATES = [
    {"date": "2025-03-31", "year_2": 3.89, "year_10": 4.23},
    {"date": "2025-06-30", "year_2": 3.72, "year_10": 4.24},
]
GOOD, LOCATED, DOUBTED, WRONG, UNTRACED = "4.24%", "4.23%", "3.72%", "3.99%", "9.99%"
LOOKER = "openai/looker"
_PLACES = {GOOD: (1, 2, "value"), LOCATED: (0, 2, "value"), DOUBTED: (1, 1, "candidate"), WRONG: (0, 1, "conflict")}
_WORST_FIRST = (Verdict.CONTRADICTED, Verdict.UNSUPPORTED, Verdict.SUPPORTED)


class SetJudge(Judge):
    """Its one source is RATES. A quotation is never traced."""

    _source = None

    def add(self, source):
        self._source = source

    def judge(self, statement):
        figures = tuple(self._figure(found, statement.start) for found in re.finditer(r"\d\.\d\d%", statement.text))
        quotations = [Fault(quoted) for quoted in re.findall("“.*”", statement.text)]
        if not (figures and self._source):
            return None
        verdicts = [figure.verdict for figure in figures] + [Verdict.UNSUPPORTED for _ in quotations]
        return Claim(
            statement.start,
            statement.end,
            statement.text,
            min(verdicts, key=_WORST_FIRST.index),
            tuple(each for figure in figures for each in figure.evidence),
            faults=(*(figure.fault for figure in figures if figure.fault), *quotations),
            in_row=statement.kind == "cell",
            figures=figures,
        )

    def _figure(self, found, offset):
        stated, evidence = found[0], ()
        if stated in _PLACES:
            row, column, role = _PLACES[stated]
            label, value = list(RATES[row].items())[column]
            evidence = (Evidence(self._source, CellAt(0, row, column), str(value), role, RATES[row]["date"], label),)
        verdict = {GOOD: Verdict.SUPPORTED, LOCATED: Verdict.SUPPORTED, WRONG: Verdict.CONTRADICTED}.get(stated)
        fault = Fault(stated, "3.89%" if stated == WRONG else None, evidence)
        return Figure(
            offset + found.start(),
            offset + found.end(),
            verdict or Verdict.UNSUPPORTED,
            evidence,
            fault=None if verdict is Verdict.SUPPORTED else fault,
            located_by=LOOKER if stated == LOCATED else None,
            reasons=(f"reason for {stated}",),
        )


def set_verdicts(monkeypatch):
    monkeypatch.setattr("gateway.gathering.gathered.Judge", SetJudge)
