"""Runs an Attributor over a text with a judge that takes every statement for a claim."""

from dataclasses import dataclass, field

from gateway.attribution.stream.attributor import Attributor
from gateway.attribution.stream.release import Release
from gateway.domain.claim import Claim, Fault, Verdict
from gateway.domain.content import Content
from gateway.domain.events import Mark, RowEnd, Text
from gateway.domain.source import Excerpt, Origin, Source

SOURCE = Source("notes", Origin("file", "notes.txt"), Content("0"))
EXCERPTS = tuple(Excerpt(SOURCE, f"Excerpt number {number}.") for number in range(1, 6))


@dataclass
class Run:
    """Is the judge too. A statement with the figure 999 draws a warning."""

    text: str = ""
    statements: list = field(default_factory=list)
    # Each claim and row end, with how much text had been sent before it.
    marks: list = field(default_factory=list)

    def judge(self, statement):
        self.statements.append(statement)
        faults = (Fault("999"),) if "999" in statement.plain else ()
        verdict = Verdict.UNSUPPORTED if faults else Verdict.SUPPORTED
        return Claim(statement.start, statement.end, statement.text, verdict, faults=faults)

    def take(self, events):
        for event in events:
            if isinstance(event, Text):
                self.text += event.text
            elif not isinstance(event, Mark) and event not in (RowEnd("header"), RowEnd("rule")):
                self.marks.append((len(self.text), event))

    @property
    def claims(self):
        return [event for _, event in self.marks if isinstance(event, Claim)]

    @property
    def said(self):
        return [statement.text for statement in self.statements]

    @property
    def pointed(self):
        return [[EXCERPTS.index(excerpt) + 1 for excerpt in statement.pointed] for statement in self.statements]


def stream(deltas, *, end="finish", excerpts=EXCERPTS, withhold=False, **options):
    run = Run()
    attributor, release = Attributor(run, **options), Release(withhold=withhold)
    attributor.show(excerpts)
    judged = [event for delta in deltas for event in attributor.feed(delta)]
    for event in judged + (getattr(attributor, end)() if end else []):
        run.take(release.take(event))
    return run


def attribute(text, **options):
    """The outcome for `text`, which must be the same whole and a character at a time."""
    whole = stream([text], **options)
    assert stream(text, **options) == whole
    for sent, event in whole.marks:
        if isinstance(event, Claim):
            assert sent == event.end
            assert whole.text[event.start : event.end] == event.text
    return whole
