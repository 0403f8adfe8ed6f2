"""JSON: records, wrapped records, grids and anything nested."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from gateway.domain.content import Cell, Content, Table, cell_text
from gateway.domain.errors import Unreadable
from gateway.sources import limits
from gateway.sources.formats.companyfacts import company_facts
from gateway.sources.formats.grid import grid
from gateway.sources.formats.markdown import read_markdown
from gateway.sources.formats.notation import settle
from gateway.sources.formats.pointers import Path, json_pointer

# The keys under which APIs wrap their records, and those beside them that describe the response and not its subject.
_WRAPPERS = {"results", "result", "data", "rowdata", "rows", "records", "items", "values"}
_ENVELOPE = {"rowcount", "count", "id", "provider", "warnings", "chart", "extra", "status", "page", "next", "schema"}
_PLAIN = {str, int, float, bool, type(None)}
_LONG_STRING = 100
_LABEL_CHARACTERS = 60
_SPACE = re.compile(r"\s*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
# An escaped backslash, a whole surrogate pair, or half of one, which no encoder would take later.
_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")


class InvalidJson(Unreadable):
    pass


def read_json(text: str, digest: str) -> Content:
    """One JSON value, or one on each line."""
    if text.count(",") > limits.CELLS:
        limits.check_count(_STRING.sub("", text).count(","), limits.CELLS, "cells")
    decoder, values = json.JSONDecoder(strict=False), []
    text, at = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text.strip()), 0
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = space.end() if (space := _SPACE.match(text, at)) else at
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        raise InvalidJson(f"it is not valid JSON ({error})") from None
    return read_value(values[0] if len(values) == 1 else values, digest)


def too_deep() -> Unreadable:
    return Unreadable(f"it is nested more deeply than the limit of {limits.NESTING} levels")


def read_value(value: Any, digest: str) -> Content:
    if isinstance(value, str):
        return read_markdown(value, digest)
    if facts := company_facts(value, digest):
        return facts
    found = _Findings()
    found.top(value)
    tables, notes = settle([table for table in found.tables if _has_values(table)])
    starts, at = [], 0
    for pointer, string in found.strings:
        starts.append((at, pointer))
        at += len(string) + 2
    limits.check_count(at, limits.CHARACTERS, "characters")
    text = "\n\n".join(string for _, string in found.strings)
    return Content(digest, text, tables, strings=tuple(starts), notes=notes)


class _Findings:
    """The tables and long strings of one value. Only top-level records and grids are cited by row and column."""

    def __init__(self) -> None:
        self.tables: list[Table] = []
        self.strings: list[tuple[str, str]] = []
        self._cells = 0

    def top(self, value: Any) -> None:
        if isinstance(value, dict) and (key := _wrapper(value)) is not None:
            rest = {name: inner for name, inner in value.items() if name != key and name.lower() not in _ENVELOPE}
            rows, columns = value[key], rest.get("columns")
            if _are(rows, list) and _are(columns, str):
                rows = [dict(zip(rest.pop("columns", columns), row, strict=False)) for row in rows]
                rest.pop("index", None)
            about = (*_about(rest), *([] if key.lower() in _WRAPPERS else [key]))
            self._rows(rows, (key,), about, top=True)
            if rows and not all(_is_label(inner) or inner is None for inner in rest.values()):
                self._walk(rest, (), ())
        elif _are(value, dict) or _are(value, list):
            self._rows(value, (), (), top=True)
        else:
            self._walk(value, (), ())

    def _walk(self, value: Any, path: Path, about: Path) -> None:
        if len(path) > limits.NESTING:
            raise too_deep()
        if _are(value, dict) or _are(value, list):
            self._rows(value, path, about)
        elif isinstance(value, list):
            name = about[-1] if about else "value"
            self._add([{name: (str(index),)} for index in range(len(value))], value, path, about[:-1])
        elif not isinstance(value, dict):
            self.tables.append(Table([(_cell(value),)], ("value",), ("value",)))
        elif (length := _column_length(value)) is not None:
            lists = [key for key, inner in value.items() if isinstance(inner, list | dict)]
            places = [{key: (key, str(index)) for key in lists} for index in range(length)]
            self._add(places, value, path, (*about, *_about(value)))
            self._walk({key: inner for key, inner in value.items() if key not in lists}, path, about)
        elif _is_keyed(value):
            places = [{name: (key, name) for name in record} for key, record in value.items()]
            self._add(places, value, path, about, names=list(value))
        elif value:
            self._add([{key: (key,) for key in value}], value, path, about, flatten=False)

    def _rows(self, rows: list[Any], path: Path, about: Path, *, top: bool = False) -> None:
        if _are(rows, list):
            self._grid(rows, path, about, top)
            return
        keys = tuple(dict.fromkeys(chain.from_iterable(filter(None, rows))))
        self._count(len(keys) * len(rows))
        cells = [tuple(map((record or {}).get, keys)) for record in rows]
        if top and set(map(type, chain.from_iterable(cells))) <= _PLAIN:
            if not math.isfinite(sum([cell for row in cells for cell in row if type(cell) is float])):
                cells = [tuple(map(_cell, row)) for row in cells]
            self.tables.append(Table(cells, keys, keys, title=", ".join(about)))
        else:
            places = [{key: (str(index), key) for key in record or ()} for index, record in enumerate(rows)]
            self._add(places, rows, path, about, plain=keys if top else ())

    def _grid(self, rows: list[Any], path: Path, about: Path, top: bool) -> None:
        rows = [row or [] for row in rows]
        if any(isinstance(cell, list | dict) for row in rows for cell in row):
            for index, row in enumerate(rows):
                self._walk(row, (*path, str(index)), about)
            return
        table = grid([list(map(_cell, row)) for row in rows], title=", ".join(about))
        self._count(len(rows) * len(table.labels))
        if not top:
            base, columns = json_pointer(path), range(len(table.labels))
            table = replace(table, pointers=[[f"{base}/{row}/{at}" for at in columns] for row in range(len(rows))])
        self.tables.append(table)

    def _add(
        self,
        places: Sequence[Mapping[str, Path]],
        holder: Any,
        path: Path,
        about: Path,
        *,
        names: Sequence[str] = (),
        plain: Path = (),
        flatten: bool = True,
    ) -> None:
        """A table with a row for each of `places`, which say where in `holder` each column's value is."""
        position, records = len(self.tables), []
        for index, place in enumerate(places):
            values = {key: _at(holder, steps) for key, steps in place.items()}
            record: dict[str, tuple[Cell, str]] = (
                {"": (names[index], json_pointer((*path, names[index])))} if names else {}
            )
            subject = (*about, *names[index : index + 1], *_about(values))
            for key, value in values.items():
                if key in plain and not _is_nested(value):
                    record[key] = (_cell(value), "")
                else:
                    record.update(self._fields(key, value, (*path, *place[key]), subject, flatten))
            records.append(record)
        keys = tuple(dict.fromkeys([*plain, *(key for record in records for key in record)]))
        self._count(len(keys) * len(records))
        rows = [tuple(record[key][0] if key in record else None for key in keys) for record in records]
        pointers = [tuple(record[key][1] if key in record else "" for key in keys) for record in records]
        self.tables.insert(position, Table(rows, keys, keys, title=", ".join(about[-8:]), pointers=pointers))

    def _fields(
        self, key: str, value: Any, path: Path, about: Path, flatten: bool
    ) -> Iterator[tuple[str, tuple[Cell, str]]]:
        """The cells that one value adds to its row. What does not fit in a row becomes a table or text of its own."""
        if len(path) > limits.NESTING:
            raise too_deep()
        if isinstance(value, dict) and flatten:
            for name, inner in value.items():
                yield from self._fields(f"{key}.{name}", inner, (*path, name), about, flatten)
        elif isinstance(value, list | dict):
            self._walk(value, path, (*about, key))
        elif isinstance(value, str) and len(value) >= _LONG_STRING:
            self.strings.append((json_pointer(path), value))
        else:
            yield key, (_cell(value), json_pointer(path))

    def _count(self, cells: int) -> None:
        self._cells += cells
        limits.check_cells(self._cells, len(self.tables))


def _wrapper(value: dict[str, Any]) -> str | None:
    """The key that holds the records, if the rest of `value` only wraps them."""
    lists = [key for key, inner in value.items() if _are(inner, dict) or _are(inner, list)]
    if len(lists) == 1 and lists[0].lower() in _WRAPPERS:
        return lists[0]
    if len(lists) == 1 and all(_is_label(inner) for key, inner in value.items() if key != lists[0]):
        return lists[0]
    empty = [key for key, inner in value.items() if key.lower() in _WRAPPERS and inner == []]
    return empty[0] if empty and not lists else None


def _column_length(value: dict[str, Any]) -> int | None:
    """The number of rows, if `value` holds a table column by column: as lists, or as objects keyed 0, 1, 2."""
    columns = [inner for inner in value.values() if isinstance(inner, list | dict)]
    if len(columns) < 2 or len({len(column) for column in columns}) > 1:
        return None
    numbers = [str(index) for index in range(len(columns[0]))]
    for column in columns:
        cells = column.values() if isinstance(column, dict) else column
        if (isinstance(column, dict) and list(column) != numbers) or not set(map(type, cells)) <= _PLAIN:
            return None
    return len(numbers)


def _is_keyed(value: dict[str, Any]) -> bool:
    """Whether `value` holds like records under their names, such as one for each ticker or date."""
    records = list(value.values())
    if len(records) < 2 or not all(isinstance(record, dict) and record for record in records):
        return False
    return all(2 * len(record.keys() & records[0].keys()) >= len(record) for record in records)


def _are(value: Any, kind: type) -> bool:
    return isinstance(value, list) and set(map(type, value)) - {type(None)} == {kind}


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) <= _LABEL_CHARACTERS


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and bool(value) and not _are(value, str))


def _about(record: dict[str, Any]) -> Path:
    """What a record says of its subject, which then labels whatever is nested in it."""
    labels = (
        f"{key}: {value}"
        for key, value in record.items()
        if _is_label(value) or (type(value) is int and key.lower().endswith(("year", "quarter")))
    )
    return tuple(labels)[:4]


def _has_values(table: Table) -> bool:
    return any(cell_text(cell).strip() for row in table.rows for cell in row)


def _at(holder: Any, steps: Path) -> Any:
    for step in steps:
        holder = holder[int(step) if isinstance(holder, list) else step]
    return holder


def _cell(value: Any) -> Cell:
    if isinstance(value, list):
        return ", ".join(filter(None, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)
