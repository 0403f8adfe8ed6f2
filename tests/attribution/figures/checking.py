"""Judges an answer against sources, as the pipeline does.

A table of cases is written as twins: in "Revenue was <$5M|$6M|€5M>." the first choice makes a right claim and each
other choice a wrong one. The claim under test is the last of the answer. Twins that open with "?" are worded beyond
the rules: the right claim may be a doubt, though never contradicted, and the wrong ones must still draw a warning.
"""

import re

from gateway.attribution.judge import Judge
from gateway.attribution.stream.attributor import Attributor
from gateway.domain.claim import Claim
from gateway.domain.source import Origin, Source
from gateway.sources.formats.pdf.content import assemble
from gateway.sources.formats.pdf.jobs import read_pages
from gateway.sources.formats.records import read_value
from tests.support.pdfs import drawn

_CHOICES = re.compile(r"<([^<>]*)>")


def source(value, name="data", **params):
    """`value` is a text, a grid or records."""
    key = " ".join(map(str, (name, *params.values())))
    return Source(key, Origin("widget" if params else "file", name, params=params), read_value(value, key))


def records(keys, *rows):
    return [dict(zip(keys.split(), row, strict=True)) for row in rows]


def filing(*pages):
    """A PDF. A page is a list of lines: a string, or a label and the cells that are set flush right after it."""

    def page(lines):
        def draw(canvas):
            canvas.setFont("Helvetica", 9)
            for number, line in enumerate(lines):
                label, *cells = [line] if isinstance(line, str) else line
                canvas.drawString(50, 780 - 15 * number, label)
                for column, cell in enumerate(cells):
                    canvas.drawRightString(330 + 70 * column, 780 - 15 * number, cell)

        return draw

    data = drawn(*map(page, pages))
    return Source("filing", Origin("file", "filing.pdf"), assemble([read_pages(data, 0, 1)], data, "filing"))


def claims(answer, *sources, question="", history=()):
    attributor = Attributor(Judge(question, sources, history))
    return [event for event in (*attributor.feed(answer), *attributor.finish()) if isinstance(event, Claim)]


def claim(answer, *sources, **asked):
    found = claims(answer, *sources, **asked)
    assert found, f"no claim in {answer!r}"
    return found[-1]


def quotes(judged, role=None):
    return [each.quote for each in judged.evidence if role in (None, each.role)]


def spellings(twins):
    count = _CHOICES.search(twins)[1].count("|") + 1
    return [_CHOICES.sub(lambda match, at=at: match[1].split("|")[at], twins) for at in range(count)]


def exchanges(question, twins):
    """A question and its answer for each choice, the right one first."""
    return [each.split("\0") for each in spellings(f"{question}\0{twins}")]


def assert_twins(twins, *sources, question="", verdict=None):
    """Returns the right claim. Choices may stand in the question, the answer or both."""
    right, *wrong = exchanges(question, twins.removeprefix("?"))
    problems = []
    for asked, answer in wrong:
        judged = claim(answer, *sources, question=asked)
        if judged.vouched or not judged.warns:
            problems.append(_problem("wrong", asked, answer, judged))
    judged = claim(right[1], *sources, question=right[0])
    is_doubt = twins.startswith("?") and judged.verdict == "unsupported"
    if not is_doubt and (not judged.vouched or verdict not in (None, judged.verdict)):
        problems.append(_problem("right", *right, judged))
    assert not problems, "\n".join(problems)
    return judged


def assert_warns(answer, *sources, question=""):
    judged = claim(answer, *sources, question=question)
    assert judged.warns, _problem("wrong", question, answer, judged)
    assert not judged.vouched


def _problem(kind, question, answer, judged):
    asked = f" (asked {question!r})" if question else ""
    return f"{kind} claim is {judged.verdict}: {answer!r}{asked}; cites {quotes(judged)}, working {judged.working!r}"
