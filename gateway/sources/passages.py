"""A document cut into the passages that are searched and shown. A table within it is never cut."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from gateway.domain.content import Content, Table
from gateway.domain.locator import Span
from gateway.domain.source import Excerpt, Source
from gateway.sources import tabulation

_LENGTH = 1200
# Adjacent passages are shown under one pointer, up to this length or the end of their page.
_EXCERPT_LENGTH = 3000
_LONG_TABLE_CELLS = 600
# How far above a table its title is looked for.
_TITLE_REACH = 600
_HEADING = re.compile(r"^#{1,6} .{1,200}$", re.MULTILINE)
# Where a passage may end, best first: after a paragraph, a sentence, a line or a word.
_BREAKS = [re.compile(f"(?s).*(?:{end})") for end in (r"\n\s*\n", r"[.!?]\s*\n", r"[.!?]\s|[。！？]", r"\n", r"\s")]


@dataclass(frozen=True, slots=True)
class Passage:
    """A span of the text, a table within the text, or a table apart from it."""

    span: Span | None
    table: int | None = None
    # From 1; 0 where there are no pages.
    page: int = 0
    # What it stands under, where that is not within it: a heading, a table's title, a sheet's name or a JSON Pointer.
    heading: str = ""

    def text(self, content: Content) -> str:
        if self.span is None:
            body = tabulation.whole(content.tables[self.table or 0])
        else:
            body = content.text[self.span.start : self.span.end].replace("\xa0", " ").strip()
        return f"{self.heading}\n{body}".lstrip()


@dataclass(frozen=True, slots=True)
class Leaf:
    """The passages that a reader takes in together: those of a page or, where there are no pages, a single one."""

    numbers: range

    def text(self, content: Content) -> str:
        every = content.derive(passages)
        return "\n".join(every[number].text(content) for number in self.numbers)


def stands_alone(content: Content, table: Table) -> bool:
    """Whether a table is selected from row by row, rather than being one of a document's passages."""
    only = len(content.tables) == 1 and not content.text
    return only or (not content.pages and tabulation.cell_count(table) > _LONG_TABLE_CELLS)


def passages(content: Content) -> tuple[Passage, ...]:
    found: list[Passage] = []
    headings = _headings(content)
    edges = sorted({*content.pages, *(start for start, _ in headings)})
    done = 0
    within = sorted(
        (table.extent.start, table.extent.end, at) for at, table in enumerate(content.tables) if table.extent
    )
    for start, end, index in within:
        table, start = content.tables[index], max(start, done)
        if stands_alone(content, table):
            found += _prose(content, done, start, edges, headings)
        elif start < end:
            titled = _title_start(content, table, max(done, start - _TITLE_REACH), start)
            found += _prose(content, done, titled, edges, headings)
            apart = _squeezed(table.title) not in _squeezed(content.text[titled:end])
            found.append(Passage(Span(titled, end), index, content.page_at(start), table.title if apart else ""))
        done = max(done, end)
    found += _prose(content, done, len(content.text), edges, headings)
    found += [
        Passage(None, index, heading=table.sheet or "")
        for index, table in enumerate(content.tables)
        if table.extent is None and not stands_alone(content, table)
    ]
    return tuple(found)


def leaves(content: Content) -> tuple[Leaf, ...]:
    every = content.derive(passages)
    groups = [list(group) for _, group in groupby(range(len(every)), lambda number: every[number].page or -number)]
    return tuple(Leaf(range(group[0], group[-1] + 1)) for group in groups)


def excerpts(source: Source, numbers: Iterable[int]) -> list[Excerpt]:
    """The passages with these numbers, in the document's order."""
    every = source.content.derive(passages)
    runs: list[Passage] = []
    for earlier, number in pairwise([-2, *sorted(numbers)]):
        joined = _joined(runs[-1], every[number]) if earlier == number - 1 and not source.content.strings else None
        runs[len(runs) - bool(joined) :] = [joined or every[number]]
    return [Excerpt(source, run.text(source.content), run.span, run.table) for run in runs]


def numbers_within(source: Source, shown: Iterable[Excerpt]) -> set[int]:
    """The passages of a source that these excerpts show in full."""
    own = [excerpt for excerpt in shown if excerpt.source is source and excerpt.rows is None]
    spans, tables = [excerpt.span for excerpt in own if excerpt.span], {excerpt.table for excerpt in own} - {None}
    return {
        number
        for number, passage in enumerate(source.content.derive(passages))
        if passage.table in tables
        or (passage.span and any(span.start <= passage.span.start and passage.span.end <= span.end for span in spans))
    }


def _joined(run: Passage, following: Passage) -> Passage | None:
    if run.span is None or following.span is None or run.page != following.page:
        return None
    tabular = run.table is not None or following.table is not None
    if not run.page and (tabular or following.span.end - run.span.start > _EXCERPT_LENGTH):
        return None
    if not run.page and following.span.start - run.span.end > _LENGTH:
        return None
    return replace(run, span=Span(run.span.start, following.span.end), table=None)


def _headings(content: Content) -> list[tuple[int, str]]:
    if content.strings or content.pages:
        return list(content.strings)
    return [(found.start(), found[0]) for found in _HEADING.finditer(content.text)]


def _prose(content: Content, start: int, end: int, edges: list[int], headings: list[tuple[int, str]]) -> list[Passage]:
    found = []
    inner = edges[bisect_right(edges, start) : bisect_right(edges, end - 1)]
    for first, last in pairwise([start, *inner, end]):
        above = bisect_right(headings, first, key=lambda heading: heading[0])
        heading = headings[above - 1][1] if above else ""
        for span in _cut(content.text, first, last):
            repeated = "" if content.text.startswith(heading, span.start) else heading
            found.append(Passage(span, page=content.page_at(span.start), heading=repeated))
    return found


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > _LENGTH:
            breaks = (pattern.match(text, start + _LENGTH // 2, start + _LENGTH) for pattern in _BREAKS)
            stop = next((found.end() for found in breaks if found), start + _LENGTH)
        if not text[start:stop].isspace():
            yield Span(start, stop)
        start = stop


def _title_start(content: Content, table: Table, earliest: int, start: int) -> int:
    if content.pages:
        earliest = max(earliest, content.pages[content.page_at(start) - 1])
    opening = table.title.split("\n")[0].split()[:4]
    found = re.search(r"(?m)^.*" + r"\s+".join(map(re.escape, opening)), content.text[earliest:start])
    return earliest + found.start() if opening and found else start


def _squeezed(text: str) -> str:
    return "".join(text.split())
