"""PPTX: each slide's title, text, tiles, tables and chart data from the top down, then its notes."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pptx
from lxml.etree import XMLSyntaxError
from pptx.exc import PythonPptxError
from pptx.presentation import Presentation

from gateway.domain.content import Content, Table, cell_text
from gateway.domain.errors import Unreadable
from gateway.domain.locator import Span
from gateway.sources import limits
from gateway.sources.formats.charts import chart_grid
from gateway.sources.formats.document import LINE_BREAK, Document, Field, raised, tidy
from gateway.sources.formats.tiles import is_amount, tiles

_POINT = 12_700
_USUAL_SIZE = 18
_LIST = "./*/p:nvPr/p:ph[not(@type) or @type='body'] | .//a:pPr[@lvl > 0 or a:buChar or a:buAutoNum]"


@dataclass(eq=False)
class _Block:
    """A line of text, or a table or chart, with its box in points."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    fields: Sequence[Sequence[Field]] = ()
    is_chart: bool = False
    # How many lists below the outermost it stands, if it is an item.
    depth: int | None = None


class _Deck(Document):
    """Its tables are written into its text, so that they too are cited by slide."""

    def __init__(self) -> None:
        super().__init__()
        self.starts: list[int] = []

    def turn(self) -> None:
        self.starts.append(self._length + 2 * bool(self._paragraphs))
        self._heading, self._titled, self._above = "", len(self._paragraphs), None

    def _keep(self, tables: Sequence[Table]) -> None:
        super()._keep([self._written(table) for table in tables])

    def _written(self, table: Table) -> Table:
        if table.title and (own := table.title.splitlines()[-1]) not in "\n".join(self._paragraphs[self._titled :]):
            self.paragraph(own)
        start = at = self._length + 2 * bool(self._paragraphs)
        spans, lines = [], []
        for row in table.rows:
            texts, places = list(map(cell_text, row)), list[tuple[int, int] | None]()
            for text in texts:
                places.append((at + 2, at + 2 + len(text)) if text else None)
                at += (len(text) + 3) * any(texts)
            spans.append(places)
            if any(texts):
                lines.append(f"| {' | '.join(texts)} |")
                at += 2
        self._append("\n".join(lines))
        return replace(table, extent=Span(start, self._length), spans=spans)


def read_slides(data: bytes, digest: str) -> Content:
    deck, hidden = _Deck(), []
    for number, slide in enumerate(open_slides(data).slides, 1):
        deck.turn()
        walk_slide(slide, deck)
        hidden += [str(number)] * (slide.element.get("show") in ("0", "false"))
    content = deck.content(digest)
    if not content.text:
        raise Unreadable("its slides have no text; if they are pictures, save it as PDF")
    which = (
        f"Slide {hidden[0]} is hidden, and was"
        if len(hidden) == 1
        else f"Slides {', '.join(hidden[:12])} are hidden, and were"
    )
    notes = (*content.notes, *[f"{which} read too."] * bool(hidden))
    return replace(
        content, pages=tuple(min(start, len(content.text)) for start in deck.starts), slides=True, notes=notes
    )


def open_slides(data: bytes) -> Presentation:
    try:
        presentation = pptx.Presentation(io.BytesIO(data))
    except (KeyError, ValueError, XMLSyntaxError, PythonPptxError):
        raise Unreadable("it is a damaged presentation, or not a plain PPTX file") from None
    limits.check_count(len(presentation.slides), limits.PAGES, "slides")
    return presentation


def walk_slide(slide: Any, document: Document) -> None:
    heading = slide.shapes.title
    document.paragraph(" ".join(map(_text, heading.text_frame.paragraphs)) if heading else "", 1)
    shapes = [list(_blocks(shape, *box)) for shape, box in _shapes(slide.shapes) if shape != heading]
    shapes = sorted(filter(None, shapes), key=lambda blocks: (round(blocks[0].top / _USUAL_SIZE), blocks[0].left))
    lines = sorted((block for blocks in shapes for block in blocks if not block.fields), key=lambda block: block.top)
    figures = [line for line in lines if is_amount(line.text)]
    # The heading stands first, so that no tile's label is taken for it.
    groups = tiles([_Block("", 0, 0, -1e6, 1 - 1e6)] * bool(heading) + lines, figures)
    taken = {piece for _, group in groups for tile in group for piece in tile.pieces}
    for block in (block for blocks in shapes for block in blocks if block not in taken):
        if block.is_chart:
            document.graphic("chart", block.fields, block.text)
        elif block.fields:
            document.table(block.fields, block.text)
        elif block.depth is not None:
            document.item(block.text, block.depth)
        else:
            document.paragraph(block.text)
    for title, group in groups:
        document.graphic("tiles", [[Field(tile.name), Field(tile.figure.text)] for tile in group], title)
        for tile in (tile for tile in group if tile.remarks):
            document.paragraph(" ".join([tile.name, *(remark.text for remark in tile.remarks)]))
    notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    if notes is not None and notes.text.strip():
        document.paragraph("Notes", 2)
        for paragraph in notes.paragraphs:
            document.paragraph(_text(paragraph))


def _shapes(
    shapes: Iterable[Any], x: float = 0, y: float = 0, wide: float = 1, tall: float = 1
) -> Iterator[tuple[Any, tuple[float, float, float, float]]]:
    """Each shape that is shown, with its left, top, width and height on the slide. A group moves and scales its own."""
    for shape in shapes:
        left, top = x + wide * (shape.left or 0), y + tall * (shape.top or 0)
        width, height = wide * (shape.width or 0), tall * (shape.height or 0)
        if shape.element.xpath("./*/p:cNvPr[@hidden='1'] | ./*/p:nvPr/p:ph[@type='sldNum' or @type='dt']"):
            continue
        if hasattr(shape, "shapes"):
            origin, size = shape.element.chOff, shape.element.chExt
            across, down = width / size.cx if size.cx else 1, height / size.cy if size.cy else 1
            yield from _shapes(shape.shapes, left - across * origin.x, top - down * origin.y, across, down)
        else:
            yield shape, (left / _POINT, top / _POINT, width / _POINT, height / _POINT)


def _blocks(shape: Any, left: float, top: float, width: float, height: float) -> Iterator[_Block]:
    # Boxes often touch or overlap a little, though their words do not.
    edges = left + width / 8, left + width * 7 / 8
    if getattr(shape, "has_table", False):
        yield _Block("", *edges, top, top + height, [list(_fields(row.cells)) for row in shape.table.rows])
    elif getattr(shape, "has_chart", False):
        title, rows = chart_grid(shape.chart.element)
        yield _Block(title, *edges, top, top + height, [list(map(Field, row)) for row in rows], is_chart=True)
    elif shape.has_text_frame:
        lines = [(text, _size(each), each) for each in shape.text_frame.paragraphs for text in _lines(each)]
        needed = sum(size for _, size, _ in lines)
        is_list = bool(shape.element.xpath(_LIST))
        shrink = min(1, height / needed) if height and needed else 1
        top += (height - needed * shrink) / 2 * (height < 3 * needed)
        for text, size, paragraph in lines:
            yield _Block(text, *edges, top, top := top + size * shrink, depth=paragraph.level if is_list else None)


def _fields(cells: Iterable[Any]) -> Iterator[Field]:
    for cell in (cell for cell in cells if not cell.is_spanned):
        yield Field(" ".join(map(_text, cell.text_frame.paragraphs)), cell.span_width, cell.span_height)


def _lines(paragraph: Any) -> list[str]:
    """A line break parts a tile's figure from its label, and nothing else."""
    text = _text(paragraph)
    lines = list(filter(None, map(tidy, text.split(LINE_BREAK))))
    return lines if any(map(is_amount, lines)) or not lines else [tidy(text)]


def _text(paragraph: Any) -> str:
    parts = paragraph._element.content_children
    texts = (raised(part.text) if part.xpath("./a:rPr[@baseline > 0]") else part.text for part in parts)
    return "".join(texts).replace("\v", LINE_BREAK)


def _size(paragraph: Any) -> float:
    sizes = paragraph._element.xpath(".//@sz")
    return 1.2 * max((int(size) / 100 for size in sizes), default=_USUAL_SIZE)
