"""Questions for the pipeline, and ways to read its events."""

from gateway.domain.events import Step, Text
from gateway.domain.material import Data, Material, Prose
from gateway.domain.source import Origin

REVENUE = [
    {"quarter": "2025-Q1", "revenue_musd": 388.2, "gross_margin_pct": 40.8},
    {"quarter": "2025-Q2", "revenue_musd": 412.5, "gross_margin_pct": 42.3},
]


def material(name, value, kind="file", earlier=False, **origin):
    """Text, JSON data, or a payload as it is."""
    payload = Prose(value) if isinstance(value, str) else Data(value) if isinstance(value, list | dict) else value
    return Material(name, Origin(kind, name, **origin), payload, earlier)


def text_of(events):
    return "".join(event.text for event in events if isinstance(event, Text))


def warnings_of(events):
    return [event.message for event in events if isinstance(event, Step) and event.warning]


def verdicts_of(events):
    return [claim.verdict for claim in events[-1].report.claims]
