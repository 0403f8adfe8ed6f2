"""`evaluate`: the configured model's second look at the labelled answers that ship with the package."""

import json
import sys
import time
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from typing import Any

from gateway.domain.errors import GatewayError
from gateway.domain.looks import Looks
from gateway.domain.report import Report
from gateway.pipeline import Pipeline
from gateway.service.batch import Case, check_case, in_order
from gateway.service.evaluation.scores import AIMS, COMPUTED, LOOKUPS, Scores
from gateway.settings import Settings

ANSWERS = files(__package__) / "answers.jsonl"


@dataclass(slots=True)
class _Run:
    scores: Scores = field(default_factory=Scores)
    looks: list[Looks] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    failure: str = ""

    def calls(self, *outcomes: str) -> int:
        return sum(count for each in self.looks for outcome, count in each.calls.items() if outcome in outcomes)

    def column(self) -> list[str]:
        return [
            *map(self.scores.in_words, AIMS),
            f"{self.calls('answered', 'error', 'timeout'):,}",
            f"{sum(each.input_tokens for each in self.looks):,}",
            f"{sum(each.output_tokens for each in self.looks):,}",
            f"{sum(self.seconds) / len(self.seconds):.2f}",
        ]


async def evaluate(settings: Settings, jobs: int) -> int:
    """Returns 1 if a call failed, since the rates are then partly the rules'."""
    cases = [json.loads(line) for line in ANSWERS.read_text("utf-8").splitlines()]
    async with aclosing(Pipeline(settings.looking_at_drafts())) as pipeline:
        await pipeline.lookout.models.start()
        name = pipeline.lookout.models.configured.name
        alone = await _run(pipeline, cases, 1, second_look=False)
        helped = await _run(pipeline, cases, jobs, second_look=True)
    aims = [f"{'at least' if measure in (LOOKUPS, COMPUTED) else 'at most'} {aim}%" for measure, aim in AIMS.items()]
    columns = [
        ["", *AIMS, "Calls", "Input tokens", "Output tokens", "Seconds for an answer"],
        ["Rules alone", *alone.column()],
        [name, *helped.column()],
        ["Aim", *aims, *[""] * 4],
    ]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        print("   ".join(map(str.ljust, row, widths)).rstrip())
    print(f"\n{len(cases)} answers over invented data, model-written and model-labelled.")
    if failed := helped.calls("error", "timeout"):
        print(f"{failed} of the calls failed. {helped.failure}")
    return 1 if failed else 0


async def _run(pipeline: Pipeline, cases: list[dict[str, Any]], jobs: int, *, second_look: bool) -> _Run:
    async def timed(case: dict[str, Any]) -> tuple[dict[str, Any], Report, float]:
        began = time.perf_counter()
        report = await check_case(pipeline, Case.model_validate(case), second_look=second_look)
        return case, report, time.perf_counter() - began

    run = _Run()
    async with aclosing(in_order((partial(timed, case) for case in cases), jobs)) as results:
        async for case, report, seconds in results:
            run.scores.add(case["gold"]["figures"], report)
            run.looks.append(report.looks)
            run.seconds.append(seconds)
            run.failure = report.looks.failure or run.failure
            if report.looks.calls["error"] and not run.calls("answered"):
                raise GatewayError(run.failure)
            if second_look:
                is_open = sys.stderr.isatty() and len(run.seconds) < len(cases)
                print(f"Answer {len(run.seconds)} of {len(cases)}", end="\r" if is_open else "\n", file=sys.stderr)
    return run
