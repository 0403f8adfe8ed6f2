"""The headings above a table's figures: which words label which column, and which are its title."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.sources.formats.notation import SCALE
from gateway.sources.formats.pdf.lines import Line, Phrase

# The left and right edge of a column's figures.
Column = tuple[float, float]

_HEADER_LINES, _TITLE_LINES, _SECTION_LINES = 7, 4, 4
_TITLE_LENGTH = 400
_TITLE = re.compile(
    r"(?i)\bstatements? of\b|balance sheets?$|and subsidiar|, inc\.|corporation$"
    r"|supplement|^\(unaudited\)$|^\(continued"
)
_PERIOD = re.compile(
    r"(?i)\b(?:ended|ending|years?|months?|quarters?|weeks|fiscal|as of|(?:19|20)\d\d|q[1-4]|ytd)\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d"
)
# Amounts, which belong to a row that ends in words, and the heading of a table of contents.
_NO_HEADING = re.compile(r"(?i)^\$\d+ \$|^\(?\d+\)(?: pts?)?$|^page(?: no\.| number)?$")
# Running text that ends above the table's own caption or lead-in.
_PARAGRAPH = re.compile(r"(?s).*(?:[a-z]{5}|\d)\.\n(?=[^(]{12})")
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
        if below.top - line.bottom > 1.5 * line.height or not (heads[at] or is_between):
            break
        first = at if heads[at] else first

    labels = [""] * len(columns)
    for phrases in filter(None, reversed(heads[first : last + 1])):
        for phrase, covered in zip(phrases, _covered(phrases, edges, labels), strict=True):
            for column in covered:
                labels[column] = f"{phrase.text} {labels[column].removeprefix(f'{phrase.text} ')}".strip()
    if any(map(_NO_HEADING.search, labels)):
        return None
    beside = [
        phrase.text
        for at in range(max(first - _TITLE_LINES, 0), len(above))
        for phrase in above[at].phrases
        if (at < first or phrase not in heads[at]) and (at <= last or SCALE.search(phrase.text))
    ]
    title = "\n".join(text for text in beside if text.lower() != "table of contents")
    title = _PARAGRAPH.sub("", title)
    return Headings(labels, title[-_TITLE_LENGTH:], range(first, last + 1))


def _heading_phrases(line: Line, left: float) -> list[Phrase]:
    return [
        phrase
        for phrase in line.phrases
        if phrase.centre > left
        and phrase.left > left - (phrase.right - phrase.left) / 3
        and len(phrase.text) < _LONGEST_HEADING
        and not (len(line.phrases) == 1 and (_TITLE.search(phrase.text) or SCALE.search(phrase.text)))
    ]


def _covered(phrases: Sequence[Phrase], edges: Sequence[float], below: Sequence[str]) -> list[list[int]]:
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
        and _are_centred(phrases, edges, 4 if all(spreads) else 10)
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


def _are_centred(phrases: Sequence[Phrase], edges: Sequence[float], strictness: int) -> bool:
    """Whether each stands over the middle of an equal share of the columns, to that fraction of its width."""
    share = (len(edges) - 1) // len(phrases)
    groups = ((edges[at * share], edges[(at + 1) * share]) for at in range(len(phrases)))
    return all(
        abs(phrase.centre - (left + right) / 2) < (right - left) / strictness
        for phrase, (left, right) in zip(phrases, groups, strict=True)
    )
