"""A PDF draft: its lines joined into headings, paragraphs and items again, with its tables between them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from gateway.domain.content import Content, Table
from gateway.domain.draft import Draft
from gateway.drafts.manuscript import Manuscript
from gateway.drafts.pdf_lines import Line, page_lines

_ITEM = re.compile(r"[•◦▪■●○‣➢►\uf0a7\uf0b7\uf0d8]|(?:[-–*]|\d{1,2}[.)])\s+[^\W\d]")
_STOP = re.compile(r"[.!?:][\"”’)]*$")
_LABELLED = re.compile(r"[^.:]{1,30}: ")
# In heights of the usual line: how tall a heading and a title are, and how far apart the lines of a paragraph stand.
_HEADING, _TITLE = 1.12, 1.5
_LEADING, _WIDEST_LEADING = 1.45, 2.2
Block = list[Line] | Table


def read_pdf(content: Content) -> Draft:
    manuscript = Manuscript()
    manuscript.notes += content.notes
    pages = page_lines(content)
    usual = median([line.height for page in pages for line in page for _ in range(len(line.text) // 10 + 1)] or [0])
    tables = defaultdict(list)
    for table in content.tables:
        tables[content.page_at(table.extent.start) if table.extent else 0].append(table)
    blocks = [list(_blocks(lines, tables[number])) for number, lines in enumerate(pages, 1)]
    for number, own in enumerate(blocks, 1):
        manuscript.turn_to(content.page_name(number))
        following = blocks[number] if number < len(blocks) else []
        broken = _broken_off(own, pages[number - 1], following, usual)
        for block in own:
            if isinstance(block, Table):
                manuscript.grid([block.labels, *block.rows[block.body :]], {})
                continue
            manuscript.paragraph(_joined(block), _level(block, usual))
            if block is broken and isinstance(rest := following.pop(0), list):
                manuscript.run_on(_joined(rest), content.page_name(number + 1))
    return manuscript.draft()


def _level(block: Sequence[Line], usual: float) -> int:
    is_heading = block[0].height > _HEADING * usual and len(block) < 4 and not block[-1].text.endswith(".")
    return 0 if not is_heading else 1 if block[0].height > _TITLE * usual else 2


def _broken_off(own: Sequence[Block], lines: Sequence[Line], following: Sequence[Block], usual: float) -> Block | None:
    """The paragraph that goes on at the top of the next page. Footnotes may stand below it."""
    rest = following[0] if following else None
    if not isinstance(rest, list) or _level(rest, usual) or _ITEM.match(rest[0].text):
        return None
    for block in reversed(own if rest[0].text[0].islower() else own[-1:]):
        if isinstance(block, list) and not _STOP.search(block[-1].text) and _is_wrapped(block[-1], rest[0], lines):
            return block
    return None


def _blocks(lines: Sequence[Line], tables: Sequence[Table]) -> Iterator[Block]:
    """A line among a table's that gave it no cell is kept as text above it, so that no figure goes unchecked."""
    holders = [next((table for table in tables if _holds(table, line)), None) for line in lines]
    last_lines = {table: at for at, table in enumerate(holders)}
    block: list[Line] = []
    for at, (line, table) in enumerate(zip(lines, holders, strict=True)):
        if block and (table or not _goes_on(block[-1], line, lines)):
            yield block
            block = []
        if table is None:
            block.append(line)
        elif last_lines[table] == at:
            yield table
    if block:
        yield block


def _holds(table: Table, line: Line) -> bool:
    if not table.extent or line.end <= table.extent.start or table.extent.end <= line.start:
        return False
    cells = [span for row in table.spans or () for span in row if span]
    is_label = set(line.text.split()) <= set(" ".join((*table.labels, *(str(row[0]) for row in table.rows))).split())
    return is_label or any(start < line.end and line.start < end for start, end in cells)


def _goes_on(last: Line, line: Line, page: Sequence[Line]) -> bool:
    if _ITEM.match(line.text) or max(line.height, last.height) > _HEADING * min(line.height, last.height):
        return False
    step = (line.box.top - last.box.top) / (last.height or 1)
    if _STOP.search(last.text):
        return 0 < step < _LEADING and _is_wrapped(last, line, page)
    # A step upwards leads to the next column.
    return step < _WIDEST_LEADING and (line.text[0].islower() or _is_wrapped(last, line, page))


def _is_wrapped(line: Line, following: Line, page: Sequence[Line]) -> bool:
    """Whether a line of prose ended only because the next word would not fit on it."""
    if len(re.findall(r"\b[a-z]+\b", line.text)) < 3 or _LABELLED.match(following.text):
        return False
    near = (
        each.box.x1
        for each in page
        if abs(each.box.x0 - line.box.x0) < 3 * line.height and abs(each.box.top - line.box.top) < 4 * line.height
    )
    letter = (line.box.x1 - line.box.x0) / len(line.text)
    return max(near, default=0) - line.box.x1 < (len(following.text.split()[0]) + 3) * letter


def _joined(block: Sequence[Line]) -> str:
    return "".join(line.text + ("" if re.search(r"[^\W\d]-$", line.text) else " ") for line in block).rstrip()
