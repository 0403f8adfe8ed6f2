"""A document cut into the passages that are searched and shown. A table within it is never cut."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from gateway.domain.content import Content, Table, cell_text
from gateway.domain.locator import Span
from gateway.domain.source import Excerpt, Source
from gateway.sources.selection import tabulation
from gateway.sources.selection.tokens import overhead, tokens

_LENGTH = 1200
# Adjacent passages are shown under one pointer, up to this length or the end of their page.
_EXCERPT_LENGTH = 3000
_LONG_TABLE_CELLS = 600
_SHORT_CELL = 200
_SAMPLE_ROWS = 20
# How far above a table its title is looked for.
_TITLE_REACH = 600
_HEADING = re.compile(r"^#{1,6} .{1,200}$", re.MULTILINE)
# Where a passage may end, best first: after a paragraph, a sentence, a line or a word.
_BREAKS = [re.compile(f"(?s).*(?:{end})") for end in (r"\n\s*\n", r"[.!?]\s*\n", r"[.!?]\s|[。！？]", r"\n", r"\s")]


@dataclass(frozen=True, slots=True)
class Passage:
    """A span of the text, a table within the text or apart from it, or a piece of a row that holds articles."""

    span: Span | None
    table: int | None = None
    # From 1; 0 where there are no pages.
    page: int = 0
    # What it stands under, where that is not within it: a heading, a title, a JSON Pointer, a row's short cells.
    heading: str = ""
    row: int | None = None
    piece: str = ""

    def text(self, content: Content) -> str:
        body = self.piece
        if self.span:
            body = content.text[self.span.start : self.span.end].replace("\xa0", " ")
        elif self.table is not None and self.row is None:
            body = tabulation.whole(content.tables[self.table])
        return f"{self.heading}\n{body.strip()}".strip()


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
    long = not content.pages and tabulation.cell_count(table) > _LONG_TABLE_CELLS
    return (only or long) and table.printed is None and not holds_articles(table)


def holds_articles(table: Table) -> bool:
    """Whether its rows are documents in their own right, as news stories and call transcripts are."""
    sample = table.rows[table.body :: len(table.rows) // _SAMPLE_ROWS + 1] if table.extent is None else ()
    return 5 * sum(any(type(cell) is str and len(cell) > _LENGTH for cell in row) for row in sample) > len(sample)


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
    for index, table in enumerate(content.tables):
        if holds_articles(table):
            found += _articles(table, index)
        elif table.extent is None and table.printed is None and not stands_alone(content, table):
            found.append(Passage(None, index, heading=table.sheet or ""))
    return tuple(found)


def leaves(content: Content) -> tuple[Leaf, ...]:
    every = content.derive(passages)
    groups = [list(group) for _, group in groupby(range(len(every)), lambda number: every[number].page or -number)]
    return tuple(Leaf(range(group[0], group[-1] + 1)) for group in groups)


def excerpts(source: Source, numbers: Iterable[int]) -> list[Excerpt]:
    """The passages with these numbers, in the document's order."""
    content = source.content
    every = content.derive(passages)
    runs: list[Passage] = []
    for earlier, number in pairwise([-2, *sorted(numbers)]):
        if earlier == number - 1 and (joined := _joined(runs[-1], every[number], content)):
            runs[-1] = joined
        else:
            runs.append(every[number])
    return [_excerpt(source, run) for run in runs]


def excerpts_within(source: Source, span: Span, most_tokens: int) -> list[Excerpt]:
    """All that stands in a stretch of the text, tables included, in order. Only a table exceeds `most_tokens`."""
    content = source.content
    every = content.derive(passages)
    runs: list[Passage] = []
    for passage in (every[number] for number in numbers_over(content, span)):
        if passage.span:
            passage = replace(passage, span=Span(max(passage.span.start, span.start), min(passage.span.end, span.end)))
        joined = _joined(runs[-1], passage, content) if runs else None
        if joined and tokens(joined.text(content)) + overhead(source) <= most_tokens:
            runs[-1] = joined
        else:
            runs.append(passage)
    return [_excerpt(source, run) for run in runs]


def numbers_over(content: Content, span: Span) -> list[int]:
    """The passages that have some of a stretch of the text, in the order in which they are read."""
    places = []
    for number, passage in enumerate(content.derive(passages)):
        at = content.tables[passage.table].start if passage.table is not None else -1
        own = passage.span or Span(at, at + 1)
        if own.start < span.end and span.start < own.end:
            places.append((own.start, number))
    return [number for _, number in sorted(places)]


def _excerpt(source: Source, run: Passage) -> Excerpt:
    return Excerpt(source, run.text(source.content), run.span, run.table, None if run.row is None else (run.row,))


def numbers_within(source: Source, shown: Iterable[Excerpt]) -> set[int]:
    """The passages of a source that these excerpts show in full."""
    own = [excerpt for excerpt in shown if excerpt.source is source]
    spans: list[Span] = []
    for start, end in sorted((excerpt.span.start, excerpt.span.end) for excerpt in own if excerpt.span):
        if spans and start <= spans[-1].end:
            start, end = spans[-1].start, max(end, spans.pop().end)
        spans.append(Span(start, end))
    return {
        number
        for number, passage in enumerate(source.content.derive(passages))
        if (passage.span and any(span.start <= passage.span.start and passage.span.end <= span.end for span in spans))
        or any(_shows(excerpt, passage) for excerpt in own if not (excerpt.span and passage.span))
    }


def _shows(excerpt: Excerpt, passage: Passage) -> bool:
    rows = None if passage.row is None else (passage.row,)
    same = passage.table is not None and (excerpt.table, excerpt.rows) == (passage.table, rows)
    return same and passage.piece.strip() in excerpt.text


def _joined(run: Passage, following: Passage, content: Content) -> Passage | None:
    if run.row is not None and (run.table, run.row) == (following.table, following.row):
        piece = run.piece + following.piece
        return replace(run, piece=piece) if len(piece) <= _EXCERPT_LENGTH else None
    if run.span is None or following.span is None or run.page != following.page or content.strings:
        return None
    span = Span(run.span.start, following.span.end)
    prose = run.table is None and following.table is None and span.end - span.start <= _EXCERPT_LENGTH
    return replace(run, span=span, table=None) if run.page or prose else None


def _articles(table: Table, index: int) -> Iterator[Passage]:
    names = tabulation.column_names(table)
    for row in range(table.body, len(table.rows)):
        cells = [(name, text) for name, cell in zip(names, table.rows[row], strict=True) if (text := cell_text(cell))]
        facts = "; ".join(f"{name}: {text}" for name, text in cells if len(text) <= _SHORT_CELL)
        heading = f"{table.title}\n{facts}".strip()
        text = "\n".join(f"{name}: {text}" for name, text in cells if len(text) > _SHORT_CELL)
        pieces = [text[span.start : span.end] for span in _cut(text, 0, len(text))] or [""] * bool(facts)
        yield from (Passage(None, index, heading=heading, row=row, piece=piece) for piece in pieces)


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
