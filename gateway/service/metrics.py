"""What is counted and logged of each answer. Neither holds any of its content."""

import time
from collections import Counter as Tally
from typing import get_args

import structlog
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from gateway.domain.claim import Verdict
from gateway.domain.errors import ModelError
from gateway.domain.events import Begun, Event, Failure, Finished, Text, ToolRequest
from gateway.domain.looks import CallOutcome, Looks, Outcome
from gateway.domain.report import Report

log = structlog.get_logger()
SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)
DOORS = ("workspace", "a2a")
OUTCOMES = ("finished", "tool_request", "refused", "model_error", "storage_error", "interrupted", "abandoned", "error")
FINAL_STATES = ("completed", "failed", "canceled", "rejected")
LIMITS = ("answers", "share", "rate", "overload", "size", "uploads", "upload_time", "shutdown")


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.answers = Counter("gateway_answers", "Answers, by how they ended.", ["door", "outcome"], registry=registry)
        self.running = Gauge("gateway_answers_running", "Answers under way.", registry=registry)
        self.first_token = Histogram(
            "gateway_first_token_seconds", "From question to first text.", ["door"], buckets=SECONDS, registry=registry
        )
        self.duration = Histogram(
            "gateway_answer_seconds", "From question to last event.", ["door"], buckets=SECONDS, registry=registry
        )
        self.model_errors = Counter("gateway_model_errors", "Answers that the model failed.", registry=registry)
        self.tokens = Counter("gateway_tokens", "Tokens, as the model counts them.", ["direction"], registry=registry)
        self.claims = Counter("gateway_claims", "Judged claims.", ["verdict"], registry=registry)
        self.look_calls = Counter(
            "gateway_second_look_calls", "Calls for a second look, by how they ended.", ["outcome"], registry=registry
        )
        self.look_tokens = Counter(
            "gateway_second_look_tokens", "Tokens that second looks took.", ["direction"], registry=registry
        )
        self.look_figures = Counter(
            "gateway_second_look_figures", "Figures, by what a second look found.", ["outcome"], registry=registry
        )
        self.tasks = Counter("gateway_tasks", "A2A tasks, by their final state.", ["state"], registry=registry)
        self.refusals = Counter("gateway_refusals", "Requests that a limit turned away.", ["limit"], registry=registry)
        self.upload_bytes = Gauge("gateway_upload_bytes", "The size of the large requests at hand.", registry=registry)
        self.cache_bytes = Gauge("gateway_cache_bytes", "The weight of sources and their indexes.", registry=registry)
        self.lag = Histogram(
            "gateway_loop_lag_seconds", "How late the event loop runs a timer.", buckets=SECONDS, registry=registry
        )
        self.storage_failures = Counter("gateway_storage_failures", "Transactions that failed.", registry=registry)
        self.storage_writable = Gauge("gateway_storage_writable", "1 if the database takes writes.", registry=registry)
        # Prometheus counts no increase for a series that first appears at 1.
        for verdict in Verdict:
            self.claims.labels(verdict.value)
        for direction in ("input", "output"):
            self.tokens.labels(direction)
            self.look_tokens.labels(direction)
        for counter, outcomes in ((self.look_calls, CallOutcome), (self.look_figures, Outcome)):
            for outcome in get_args(outcomes):
                counter.labels(outcome)
        for state in FINAL_STATES:
            self.tasks.labels(state)
        for limit in LIMITS:
            self.refusals.labels(limit)
        for door in DOORS:
            self.first_token.labels(door)
            self.duration.labels(door)
            for outcome in OUTCOMES:
                self.answers.labels(door, outcome)

    def meter(self, door: str) -> "Meter":
        return Meter(self, door)

    def count_looks(self, looks: Looks) -> None:
        self.look_tokens.labels("input").inc(looks.input_tokens)
        self.look_tokens.labels("output").inc(looks.output_tokens)
        for counter, counts in ((self.look_calls, looks.calls), (self.look_figures, looks.figures)):
            for outcome, count in counts.items():
                counter.labels(outcome).inc(count)

    def count_task(self, state: str) -> None:
        self.tasks.labels(state).inc()


class Meter:
    def __init__(self, metrics: Metrics, door: str) -> None:
        self._metrics = metrics
        self._door = door
        self._began = time.perf_counter()
        self._has_text = False
        self._outcome = "abandoned"
        self._report, self._looks = Report(), Looks()

    def note(self, event: Event) -> None:
        match event:
            case Begun(so_far):
                # It is counted into as the answer goes on, so the looks of one that is abandoned count too.
                self._looks = so_far().looks
            case Text():
                if not self._has_text:
                    self._has_text = True
                    self._metrics.first_token.labels(self._door).observe(time.perf_counter() - self._began)
            case Finished(report):
                self._outcome, self._report = "finished", report
            case ToolRequest():
                self._outcome = "tool_request"
            case Failure(report=report, cause=cause):
                # An answer that then cannot be stored has still cost its tokens.
                self._outcome, self._report = cause, self._report if self._outcome != "abandoned" else report

    def record(self) -> None:
        metrics, report, seconds = self._metrics, self._report, time.perf_counter() - self._began
        verdicts = Tally(claim.verdict.value for claim in report.claims)
        metrics.answers.labels(self._door, self._outcome).inc()
        metrics.duration.labels(self._door).observe(seconds)
        metrics.model_errors.inc(self._outcome == ModelError.cause)
        metrics.tokens.labels("input").inc(report.input_tokens)
        metrics.tokens.labels("output").inc(report.output_tokens)
        metrics.count_looks(self._looks)
        for verdict, count in verdicts.items():
            metrics.claims.labels(verdict).inc(count)
        log.info(
            "answer",
            door=self._door,
            outcome=self._outcome,
            model=report.model,
            sources=len(report.sources),
            verdicts=verdicts,
            seconds=round(seconds, 3),
        )
