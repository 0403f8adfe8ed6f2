"""Who said what a citation quotes, and on which call: in a transcript, in a cell that holds one, or by its row."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from gateway.domain.claim import Evidence
from gateway.domain.content import Content, Table, cell_text
from gateway.domain.locator import CellAt, JsonPointer, OnPage, Span
from gateway.language.turns import WORDS, Speech, Transcript

_LONGEST_ROLE = 80
_MOST_ROWS = 2000


def speech_of(evidence: Evidence) -> tuple[Speech, Sequence[Speech]] | None:
    """With all who speak in the same transcript. None for what nobody said."""
    content, transcript = evidence.source.content, evidence.source.content.derive(transcripts)
    table, row = None, 0
    match evidence.cell or evidence.locator:
        case Span(start) | OnPage(start=start):
            text = content.text
        case CellAt(number, row, column):
            table = content.tables[number]
            text = cell_text(table.rows[row][column])
            start = max(text.find(evidence.quote), 0)
        case JsonPointer(pointer):
            text = _string(content, pointer)
            start = max(text.find(evidence.quote), 0)
            records = content.derive(_records)
            while pointer and pointer not in records:
                pointer = pointer.rpartition("/")[0]
            table, row = records.get(pointer, (None, 0))
    if table and (table.extent or table.printed or text.count(" ") < 2):
        return None
    speech, others = transcript(text).at(start), transcript(text).speakers
    if speech and evidence.quote == text and len(others) > 1:
        speech = Speech(call=speech.call)
    if not speech and table and (speech := _of_row(table, row)):
        others = list(filter(None, {_of_row(table, each) for each in range(table.body, len(table.rows))[:_MOST_ROWS]}))
    if not speech:
        return None
    fields = (_fields(table, row) if table else {}) | _titled(table) | dict(evidence.source.origin.params)
    return speech._replace(call=speech.call or _call(fields)), others


def transcripts(content: Content) -> Callable[[str], Transcript]:
    """Reads any of the content's texts as a transcript, once."""
    return lru_cache(maxsize=64)(Transcript)


def _string(content: Content, pointer: str) -> str:
    starts = [start for start, _ in content.strings]
    start = next((start for start, name in content.strings if name == pointer), len(content.text))
    return content.text[start : next(iter(starts[bisect_right(starts, start) :]), None)]


def _records(content: Content) -> dict[str, tuple[Table, int]]:
    """The row that each JSON object became, by the object's pointer."""
    return {
        pointer.rpartition("/")[0]: (table, row)
        for table in content.tables
        for row, pointers in enumerate((table.pointers or ())[:_MOST_ROWS])
        for pointer in filter(None, pointers[:1])
    }


def _fields(table: Table, row: int) -> dict[str, str]:
    names = (re.sub(r"[\W_]+", " ", label).lower() for label in table.labels)
    return {name: text for name, cell in zip(names, table.rows[row], strict=False) if (text := cell_text(cell))}


def _titled(table: Table | None) -> dict[str, str]:
    """What the JSON around a table says of it, as "symbol: NMBL, quarter: 2025Q3"."""
    return dict(re.findall(r"(\w+): ([^,]+)", table.title)) if table else {}


def _of_row(table: Table, row: int) -> Speech | None:
    fields = _fields(table, row)
    name, role = (next(filter(None, map(fields.get, WORDS[kind])), "") for kind in ("speaker_column", "role_column"))
    return Speech(name, role if len(role) < _LONGEST_ROLE and role != name else "") if name else None


def _call(fields: Mapping[str, Any]) -> str:
    said = {name: str(fields[name]) for name in WORDS["call_column"] if fields.get(name)}
    if said.get("quarter", "").isdigit():
        said["quarter"] = f"Q{said['quarter']}"
    if "date" in said:
        said["date"] = f"({said['date'][:10]})"
    return " ".join([*said.values(), "call"]) if said else ""
