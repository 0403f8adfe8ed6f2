"""Inline XBRL: the figures that a filing tags, as one long table whose rows lead to where they are printed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from lxml.etree import _Element

from gateway.domain.content import Cell, Content, Table
from gateway.domain.locator import CellAt, Span
from gateway.sources.formats.document import Document, Field, placed, tidy
from gateway.sources.formats.fiscal import of_fields

_KEYS = ("concept", "start", "end", "segment", "unit", "value")
_FIGURE = "ix:nonfraction"
# A tagged figure's number goes before its text, between these, until its place is known.
_OPEN, _CLOSE = "\U000f0000", "\U000f0001"
_MARK = re.compile(rf"{_OPEN}(\d+){_CLOSE}")
_LARGEST_SCALE = 15


class Filing(Document):
    def __init__(self) -> None:
        super().__init__()
        self._cover: dict[str, str] = {}
        self._facts: list[tuple[Cell, ...]] = []
        self._lengths: list[int] = []
        self._places: dict[int, CellAt | Span] = {}
        # The tagged figures of the table that is being read, each with its row and the columns that it spans.
        self._pending: list[tuple[int, int, range]] = []

    def tag(self, page: _Element) -> None:
        """Notes the facts of a page that still has its hidden parts, and marks their figures in it."""
        contexts = {each.get("id"): _context(each) for each in page.iter("{*}xbrli:context", "{*}context")}
        units = {each.get("id"): _unit(each) for each in page.iter("{*}xbrli:unit", "{*}unit")}
        self._cover = {
            name.removeprefix("dei:"): _text(each)
            for each in page.iter("{*}ix:nonnumeric")
            if (name := each.get("name", "")).startswith("dei:")
        }
        for figure, text in [(each, _text(each)) for each in page.iter(f"{{*}}{_FIGURE}")]:
            context, unit = contexts.get(figure.get("contextref")), units.get(figure.get("unitref"), "")
            if context is None or (value := _value(figure, text)) is None:
                continue
            if unit == "pure" and figure.get("scale") == "-2":
                unit, value = "%", value.scaleb(2)
            number = int(value) if value == value.to_integral_value() else float(value)
            figure.text = f"{_OPEN}{len(self._facts)}{_CLOSE}{(figure.text or '').lstrip()}"
            self._facts.append((_local(figure.get("name", "")), *context, unit.removeprefix("pure"), number))
            self._lengths.append(len(text))

    def paragraph(self, text: str, level: int = 0) -> None:
        if _OPEN not in text:
            return super().paragraph(text, level)
        text = tidy(text)
        super().paragraph(bare := _MARK.sub("", text), level)
        at = self._length - len(bare)
        for mark in _MARK.finditer(text):
            start = at + mark.start()
            self._places[int(mark[1])] = Span(start, start + self._lengths[int(mark[1])])
            at -= len(mark[0])
        return None

    def table(self, fields: Sequence[Sequence[Field]], title: str = "") -> None:
        super().table(fields, _MARK.sub("", title))

    def content(self, digest: str) -> Content:
        content = replace(super().content(digest), fiscal_period=of_fields(self._cover))
        first: dict[tuple[Cell, ...], CellAt | Span] = {}
        for number, place in sorted(self._places.items()):
            first.setdefault(self._facts[number], place)
        if not first:
            return content
        facts = Table(
            list(first), _KEYS, _KEYS, title=self._cover.get("EntityRegistrantName", ""), printed=list(first.values())
        )
        return replace(content, tables=(*content.tables, facts))

    def _rows(self, fields: Sequence[Sequence[Field]]) -> list[list[Cell]]:
        self._pending = [
            (int(number), top, range(left, left + field.columns))
            for top, left, field in placed(fields)
            if _OPEN in field.text
            for number in _MARK.findall(field.text)
        ]
        bare = [
            [each._replace(text=_MARK.sub("", each.text)) if _OPEN in each.text else each for each in row]
            for row in fields
        ]
        return super()._rows(bare)

    def _keep(self, tables: Sequence[Table]) -> None:
        for index, table in enumerate(tables, len(self._tables)):
            for number, top, columns in self._pending:
                cells = table.rows[top] if top < len(table.rows) else ()
                if (column := next((at for at in columns if at < len(cells) and cells[at]), None)) is not None:
                    self._places[number] = CellAt(index, top, column)
        super()._keep(tables)


def is_tagged(text: str) -> bool:
    return "<ix:nonFraction" in text or "<ix:nonfraction" in text


def _context(context: _Element) -> tuple[str | None, str, str]:
    """Its start, its end or instant, and its segments."""
    parts = list(_parts(context))
    found = dict(parts)
    members = (_local(text).removesuffix("Member") for name, text in parts if name.endswith("member"))
    return found.get("startdate"), found.get("enddate") or found.get("instant", ""), ", ".join(members)


def _unit(unit: _Element) -> str:
    return "/".join(_local(text) for name, text in _parts(unit) if name == "measure")


def _parts(holder: _Element) -> Iterator[tuple[str, str]]:
    return ((_local(str(each.tag)), _text(each)) for each in holder.iterdescendants())


def _value(figure: _Element, text: str) -> Decimal | None:
    """None for one that is spelled in words, or is no number."""
    written = figure.get("format", "").replace("-", "")
    if written.endswith(("fixedzero", "zerodash")):
        return Decimal(0)
    digits = re.sub(r"[^\d,]", "", text).replace(",", ".") if "commadecimal" in written else re.sub(r"[^\d.]", "", text)
    try:
        scale = int(figure.get("scale", "0"))
        value = Decimal(digits[:40]).scaleb(scale) if abs(scale) <= _LARGEST_SCALE else None
    except (InvalidOperation, ValueError):
        return None
    return -value if value and figure.get("sign") == "-" else value


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _text(element: _Element) -> str:
    return tidy("".join(element.itertext()))
