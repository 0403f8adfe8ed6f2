"""Plain text and Markdown. The text is kept exactly, and its pipe tables are tables too."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gateway.domain.content import Content, Table
from gateway.domain.locator import Span
from gateway.sources import limits
from gateway.sources.formats.grid import grid
from gateway.sources.formats.lone_figures import lone_figures
from gateway.sources.formats.marks import with_marks
from gateway.sources.formats.notation import SCALE, is_figure, scale_line

_RULE = re.compile(r"^(?=[^\n]*\|)[ \t]*+\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||(?=\r?$)))++[ \t]*+\r?$", re.MULTILINE)
_CELL = re.compile(r"((?:[^|\\\n]|\\.?)*+)(?:\||$)")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_PADDING = " \t\r*_`"
_TITLE_CHARACTERS = 300
_CAPTION_CHARACTERS = 120
TITLE_LINES = 6
_PAGE_MARK = re.compile(r"\d{1,3}|table of contents", re.IGNORECASE)


def read_markdown(text: str, digest: str) -> Content:
    limits.check_count(len(text), limits.CHARACTERS, "characters")
    lined = _LONE_RETURN.sub("\n", text)
    return with_marks(Content(digest, text, (*_tables(lined), *lone_figures(lined))))


def caption(before: str) -> str:
    """The title of a table that follows `before`: the last few lines, back to a heading or to the paragraph before."""
    lines: list[str] = []
    for line in reversed(before[-4 * _TITLE_CHARACTERS :].splitlines()):
        words = line.strip("#" + _PADDING)
        is_sentence = words.count(" ") > 7 and words.endswith(".")
        if is_sentence and any(each[0] != "(" for each in lines):
            lines += filter(None, [scale_line(words)])
            break
        if words and not _PAGE_MARK.fullmatch(words):
            lines.append(words[-_TITLE_CHARACTERS:])
        if line.startswith("#") or len(lines) == TITLE_LINES or sum(map(len, lines)) >= _TITLE_CHARACTERS:
            break
    return "\n".join(reversed(lines))


def carried(above: Table | None, table: Table, between: str) -> Table:
    """The table with what it shares with a like one above, where only a caption stands between them."""
    if (
        above is None
        or len(between) > _CAPTION_CHARACTERS
        or between.rstrip().endswith(".")
        or SCALE.search(table.title)
    ):
        return table
    if len(above.labels) != len(table.labels):
        return table
    is_rates = all("%" in str(row) for row in table.rows[table.body :] if any(map(is_figure, row)))
    title = f"{'' if is_rates else scale_line(above.title)}\n{table.title}".strip()
    return replace(table, title=title, labels=table.labels if any(table.labels) else above.labels)


def _tables(text: str) -> Iterator[Table]:
    done = cells = 0
    table = None
    for count, rule in enumerate(_RULE.finditer(text) if "|" in text else ()):
        if rule.start() <= done:
            continue
        start = text.rfind("\n", 0, rule.start() - 1) + 1
        if "|" not in text[start : rule.start()]:
            continue
        spans = [_cells(text, start, rule.start() - 1)]
        end = rule.end()
        while end < len(text):
            stop = text.find("\n", end + 1)
            stop = len(text) if stop < 0 else stop
            if "|" not in text[end:stop]:
                break
            spans.append(_cells(text, end + 1, stop))
            end = stop
        width = len(spans[0])
        cells += width * len(spans)
        limits.check_cells(cells, count)
        # A header that fits neither its rule nor its rows would put figures under the wrong labels.
        if width != len(_cells(text, *rule.span())) and any(len(row) != width for row in spans):
            done = end
            continue
        rows = [[text[a:b].replace("\\|", "|").replace("\\$", "$") for a, b in row[:width]] for row in spans]
        table = carried(table, grid(rows, title=caption(text[done:start])), text[done:start])
        # An empty cell is placed where it would be written.
        padded = [(row + [(row[-1][1], row[-1][1])] * width)[:width] for row in spans]
        yield replace(table, body=max(table.body, 1), extent=Span(start, end), spans=padded)
        done = end


def _cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    line = text[start:end].rstrip()
    first = len(line) - len(line.lstrip().removeprefix("|"))
    spans: list[tuple[int, int]] = []
    for cell in _CELL.finditer(line, first):
        if cell.start() < len(line) or not spans:
            left = start + cell.end(1) - len(cell[1].lstrip(_PADDING))
            spans.append((left, left + len(cell[1].strip(_PADDING))))
    return spans
