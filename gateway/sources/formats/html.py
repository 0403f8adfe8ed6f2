"""HTML: what a reader of the page sees, without its scripts and navigation."""

import re
from functools import lru_cache

from lxml import etree

from gateway.domain.content import Content
from gateway.domain.errors import Unreadable
from gateway.sources.formats.document import LINE_BREAK, Document, Field, raised, tidy
from gateway.sources.formats.tiles import is_amount, is_label
from gateway.sources.formats.xbrl import Filing, is_tagged

_UNSEEN = {"title", "script", "style", "noscript", "template", "svg", "iframe", "select", "nav", "dialog"}
_STRUCK = {"del", "s", "strike"}
_NAVIGATION_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super|position\s*:\s*relative;\s*top\s*:\s*-", re.IGNORECASE)
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "pre", "blockquote", "hr", "address", "center", "summary"),
    *("section", "article", "main", "aside", "header", "footer", "figure", "figcaption", "form", "details"),
    *("table", "caption", "tr", "td", "th", "body"),
}
# The widest and tallest cell that HTML allows.
_MOST_COLUMNS, _MOST_ROWS = 1_000, 65_534
_MOST_TILES = 24


def read_html(text: str, digest: str) -> Content:
    document = Filing() if is_tagged(text) else Document()
    walk_html(text, document)
    return document.content(digest)


def walk_html(text: str, document: Document) -> None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = etree.fromstring(text.encode(), parser)
    if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
        raise Unreadable("its HTML is nested too deeply, or is damaged")
    if page is not None:
        title = page.findtext("head/title") or ""
        scripted = page.find(".//script") is not None
        if isinstance(document, Filing):
            document.tag(page)
            # It is the file's name.
            title = ""
        _clean(page)
        if scripted and not "".join(page.itertext()).strip():
            raise Unreadable("it is a page that shows nothing until its scripts run; save it as PDF")
        document.paragraph(title, 1)
        _read_blocks(page, document)


def _clean(page: etree._Element) -> None:
    for element in page.iterdescendants():
        tag, (is_hidden, is_raised) = element.tag, _effects(element.get("style", ""))
        if is_hidden or _is_noise(element):
            element.tag = "unseen"
        elif tag == "sup" or (is_raised and tag not in _BLOCKS):
            element.text = raised(element.text or "") if not len(element) else f" {element.text or ''}"
        elif tag == "br":
            element.text = LINE_BREAK
        # A table's rows and cells are read one by one, and are most of a filing.
        elif tag in _BLOCKS and tag not in ("td", "tr"):
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    etree.strip_elements(page, "unseen", with_tail=False)


@lru_cache(maxsize=4096)
def _effects(style: str) -> tuple[bool, bool]:
    """Whether it hides its element, and whether it raises it."""
    return bool(_HIDDEN.search(style)), bool(_RAISED.search(style))


def _is_noise(element: etree._Element) -> bool:
    if element.tag in ("header", "footer"):
        # Those of the whole site are told from those of an article by where they stand and by their links.
        return next(element.iterancestors("article", "main", "section"), None) is None and bool(element.findall(".//a"))
    if element.tag == "button":
        # A column that can be sorted has its label on one.
        return next(element.iterancestors("th"), None) is None
    hidden = element.get("hidden") is not None
    return hidden or element.tag in _UNSEEN or element.tag in _STRUCK or element.get("role") in _NAVIGATION_ROLES


def _read_blocks(page: etree._Element, document: Document) -> None:
    pieces: list[str] = []
    items = 0
    walk = etree.iterwalk(page, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS:
            level = _LEVELS.get(str(element.tag), 0) if event == "end" else 0
            if items and not level:
                document.item("".join(pieces), items - 1)
            else:
                document.paragraph("".join(pieces), level)
            pieces.clear()
        if element.tag == "hr" and "break-" in element.get("style", ""):
            document.page_break()
        if element.tag == "li":
            items += 1 if event == "start" else -1
        if event == "end":
            pieces.append(element.tail or "")
        # A table that holds tables lays out the page.
        elif element.tag == "table" and element.find(".//table") is None:
            document.table(_fields(element), " ".join(map(_text, element.iter("caption"))))
            walk.skip_subtree()
        elif pairs := _tiles(element):
            document.table([[Field(label), Field(figure)] for label, figure in pairs])
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")
    document.paragraph("".join(pieces))


def _tiles(holder: etree._Element) -> list[tuple[str, str]]:
    """The labels and figures in an element whose every part holds just one of each, in either order."""
    if not 1 < len(holder) <= _MOST_TILES or holder.tag not in _BLOCKS or (holder.text or "").strip():
        return []
    pairs = []
    for tile in holder:
        texts = [tidy(_text(part)) for part in tile] if len(tile) == 2 and not any(map(len, tile)) else ["", ""]
        label, figure = sorted(texts, key=is_amount)
        if not (is_amount(figure) and is_label(label)) or any(
            (text or "").strip() for text in (tile.text, tile.tail, tile[0].tail, tile[1].tail)
        ):
            return []
        pairs.append((label, figure))
    return pairs


def _fields(table: etree._Element) -> list[list[Field]]:
    rows = sorted(table.iter("tr"), key=lambda row: next(row.iterancestors("tfoot"), None) is not None)
    return [
        [
            Field(_text(cell), _span(cell, "colspan", _MOST_COLUMNS), _span(cell, "rowspan", _MOST_ROWS))
            for cell in row.iter("td", "th")
        ]
        for row in rows
    ]


def _span(cell: etree._Element, name: str, most: int) -> int:
    if (written := cell.get(name)) is None:
        return 1
    written = written.strip()[:6]
    return min(max(int(written), 1), most) if written.isdecimal() else 1


def _text(element: etree._Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""
