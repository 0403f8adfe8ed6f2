"""The headings above a table's figures: which words label which column, and which are its title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.sources.formats.notation import SCALE
from gateway.sources.formats.pdf.lines import Line, Phrase, run_on

# The left and right edge of a column's figures.
Column = tuple[float, float]

_HEADER_LINES, _TITLE_LINES, _SECTION_LINES = 7, 4, 4
_TITLE_LENGTH = 400
_STATEMENT = re.compile(r"(?i)\bstatements? of\b|balance sheets?$")
_TITLE = re.compile(
    rf"{_STATEMENT.pattern}|and subsidiar|, inc\.|corporation$|supplement"
    r"|^\(unaudited\)$|^\(continued|^table of contents$"
)
_DAY = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?\b")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
NOTES = re.compile(r"(?i)(?:notes?|anhang)(?: no\.?| ref\.?)?")
_PERIOD = re.compile(
    r"(?i)\b(?:ended|ending|years?|months?|quarters?|weeks|fiscal|as of|(?:19|20)\d\d|q[1-4]|ytd)\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d"
)
# Amounts, which belong to a row that ends in words, and the heading of a table of contents.
_NO_HEADING = re.compile(r"(?i)^\$\d+ \$|^\(?\d+\)(?: pts?)?$|^page(?: no\.| number)?$")
# Running text that ends above the table's own caption or lead-in.
_PARAGRAPH = re.compile(r"(?s)\A.*(?:[a-z]{5}|\d)\.\n(?=[^(]{12})")
_LONGEST_HEADING = 70


@dataclass(frozen=True, slots=True)
class Headings:
    labels: list[str]
    title: str
    # The indexes of the header's lines.
    lines: range


def headings(above: Sequence[Line], columns: Sequence[Column]) -> Headings | None:
    """`above` are the lines between the table before and this one's first figures."""
    pitch = (columns[-1][1] - columns[0][1]) / (len(columns) - 1) if len(columns) > 1 else 80
    edges = [min(columns[0][0], columns[0][1] - pitch), *(right for _, right in columns)]
    heads = [_heading_phrases(line, edges[0]) for line in above]
    last = next((at for at in range(len(above))[::-1][: _SECTION_LINES + 1] if heads[at]), None)
    if last is None:
        return None
    first = last
    for at in range(last)[::-1][:_HEADER_LINES]:
        below, line = above[at + 1].phrases[0], above[at].phrases[0]
        # The heading of the row labels may stand on a line of its own, between those of the columns.
        is_between = at > 0 and heads[at - 1] and len(line.text) < _LONGEST_HEADING
        is_title = len(above[at].phrases) == 1 and line.right > edges[0] and _STATEMENT.search(line.text)
        if is_title or below.top - line.bottom > 1.5 * line.height or not (heads[at] or is_between):
            break
        first = at if heads[at] else first

    labels = [""] * len(columns)
    groups: list[list[int]] = []
    for phrases in filter(None, reversed(heads[first : last + 1])):
        spans = _whole_groups(_covered(phrases, edges, columns, labels), groups)
        groups = [*spans, *(group for group in groups if not any(group[0] in span for span in spans))]
        for phrase, covered in zip(phrases, spans, strict=True):
            for column in covered:
                if len(covered) == 1 or _may_head(phrase.text, labels[column]):
                    labels[column] = run_on(phrase.text, labels[column].removeprefix(f"{phrase.text} "))
    if any(map(_NO_HEADING.search, labels)):
        return None
    beside = [
        phrase.text
        for at in range(max(first - _TITLE_LINES, 0), len(above))
        for phrase in above[at].phrases
        if (at < first or phrase not in heads[at]) and (at <= last or SCALE.search(phrase.text))
    ]
    return Headings(labels, _title(beside), range(first, last + 1))


def title_of(above: Sequence[Line]) -> str:
    """What the last of these lines say of a table below them."""
    return _title([phrase.text for line in above[-_TITLE_LINES:] if not line.values for phrase in line.phrases])


def _title(texts: Sequence[str]) -> str:
    title = "\n".join(text for text in texts if text.lower() != "table of contents")
    return _PARAGRAPH.sub("", title)[-_TITLE_LENGTH:]


def _may_head(heading: str, label: str) -> bool:
    """A heading does not spread to a column that has a day or a year of its own, nor to the notes' column."""
    return not NOTES.fullmatch(label) and not any(part.search(heading) and part.search(label) for part in (_DAY, _YEAR))


def _whole_groups(spans: list[list[int]], groups: Sequence[list[int]]) -> list[list[int]]:
    """Columns that share a heading share those above it too, unless two of them lay claim."""
    for group in groups:
        claims = [span for span in spans if not set(span).isdisjoint(group)]
        if len(claims) == 1:
            claims[0] += [column for column in group if column not in claims[0]]
    return spans


def _heading_phrases(line: Line, left: float) -> list[Phrase]:
    return [
        phrase
        for phrase in line.phrases
        if phrase.centre > left
        and phrase.left > left - (phrase.right - phrase.left) / 3
        and len(phrase.text) < _LONGEST_HEADING
        and not (len(line.phrases) == 1 and (_TITLE.search(phrase.text) or SCALE.search(phrase.text)))
    ]


def _covered(
    phrases: Sequence[Phrase], edges: Sequence[float], columns: Sequence[Column], below: Sequence[str]
) -> list[list[int]]:
    """The columns under each phrase of one line. `below` has the labels from the lines under it."""
    count = len(below)
    middles = [(edges[column] + edges[column + 1]) / 2 for column in range(count)]
    homes = [min(range(count), key=lambda column: abs(middles[column] - phrase.centre)) for phrase in phrases]
    if homes == list(range(count)):
        return [[home] for home in homes]
    share, rest = divmod(count, len(phrases))
    # A period is centred over all the columns that it heads, and is often narrower than one.
    spreads = [bool(below[home] and _PERIOD.search(phrase.text)) for phrase, home in zip(phrases, homes, strict=True)]
    if (
        not rest
        and all(below)
        and (len(phrases) > 1 or all(spreads))
        and _are_centred(phrases, edges, columns, 4 if all(spreads) else 10)
    ):
        return [list(range(at * share, (at + 1) * share)) for at in range(len(phrases))]
    covered: list[list[int]] = [[] for _ in phrases]
    for column, middle in enumerate(middles):
        at = min(range(len(phrases)), key=lambda at: abs(phrases[at].centre - middle))
        overlap = min(phrases[at].right, edges[column + 1]) - max(phrases[at].left, edges[column])
        is_under = overlap > 0.3 * (edges[column + 1] - edges[column])
        if below[column] and (spreads[at] or is_under):
            covered[at].append(column)
    return [columns if home in columns else [home] for columns, home in zip(covered, homes, strict=True)]


def _are_centred(phrases: Sequence[Phrase], edges: Sequence[float], columns: Sequence[Column], strictness: int) -> bool:
    """Whether each stands over the middle of an equal share of the columns, to that fraction of its width.

    A share starts where the one before ends, or where its own figures do.
    """
    share = len(columns) // len(phrases)
    return any(
        all(
            abs(phrase.centre - (left + right) / 2) < (right - left) / strictness
            for phrase, left, right in zip(phrases, lefts[::share], edges[share::share], strict=True)
        )
        for lefts in (edges[:-1], [left for left, _ in columns])
    )
