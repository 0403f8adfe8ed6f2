"""Figures that stand alone with a label above or below, as on a slide's tiles and bar charts.

A figure with the wrong label would be vouched for wrongly, so where either side would fit as well, none is taken.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Generic, Protocol, TypeVar

from gateway.sources.formats.notation import SCALE, is_period, is_year

AMOUNT = (
    r"[-−–(~>]?(?:[A-Z]{0,3}[$€£¥₹] ?|[A-Z]{3} )?[-−(]?\d[\d.,]*(?: \d{3}(?:[.,]\d+)?)*\)?"
    r"(?: ?(?:[%xX×€kKmMbBT]|(?<! )p|[bmt]n|MM|mm|bps|[Tt]housand|[MmBb]illion|[Tt]rillion))?(?: [A-Z]{3})?\)?[+*]?"
)
_AMOUNT = re.compile(AMOUNT)
# What a tile adds about its figure, such as "+12% YoY" or "up from $150M".
_REMARK = re.compile(r"^[+▲▼↑↓]|\d ?(?:%|bps|pts|pp)|[$€£¥]\d")
_LONGEST_LABEL = 60
_MOST_PIECES = 300
# In heights of the figure.
_NEAR = 4


class Piece(Protocol):
    """Words on one line, and their box."""

    text: str
    left: float
    right: float
    top: float
    bottom: float


P = TypeVar("P", bound=Piece)


@dataclass(slots=True)
class Tile(Generic[P]):
    label: list[P]
    figure: P
    remarks: list[P] = field(default_factory=list)

    @property
    def name(self) -> str:
        return " ".join(piece.text for piece in self.label)

    @property
    def pieces(self) -> list[P]:
        return [*self.label, self.figure, *self.remarks]


def is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) and not is_year(text)


def is_label(text: str) -> bool:
    worded = any(map(str.isalpha, text)) or is_period(text)
    return worded and len(text) <= _LONGEST_LABEL and not is_amount(text) and not _REMARK.search(text)


def tiles(pieces: Sequence[P], figures: Sequence[P], bare: Sequence[P] = ()) -> list[tuple[str, list[Tile[P]]]]:
    """The tiles of `figures`, in groups under their titles. `pieces` are all that a page shows, from the top down.

    Those of the figures that are `bare` count only on a chart.
    """
    if not figures or len(pieces) > _MOST_PIECES:
        return []
    # A first line that stands alone is the page's title.
    titled = not any(_is_level(pieces[0], other) for other in pieces[1:]) and pieces[0] not in figures
    body = pieces[titled:]
    found = _bars(body, figures)
    done = [*bare, *(bar.figure for bar in found)]
    found += _labelled(body, [figure for figure in figures if figure not in done])
    used = {id(piece) for tile in found for piece in tile.pieces}
    for tile in found:
        _complete(tile, body, used)
    rest = [piece for piece in pieces if id(piece) not in used and not is_amount(piece.text)]
    groups: dict[str, list[Tile[P]]] = {}
    for row in _rows(found):
        groups.setdefault(_title(row, rest, pieces[:titled]), []).extend(row)
    return list(groups.items())


def _bars(pieces: Sequence[P], figures: Sequence[P]) -> list[Tile[P]]:
    """Figures above an axis of periods, however far. Stacked and clustered bars have several, and are left alone."""
    axis = [piece for piece in pieces if is_label(piece.text) and is_period(piece.text) and len(piece.text) < 12]
    found = []
    for label in (label for label in axis if sum(_is_level(label, other) for other in axis) > 1):
        figure = _next(label, pieces, -1)
        if figure is not None and figure in figures and _stands_alone(figure, label, pieces, -1):
            found.append(Tile([label], figure))
    return found


def _labelled(pieces: Sequence[P], figures: Sequence[P]) -> list[Tile[P]]:
    above, below = ([tile for figure in figures if (tile := _tile(figure, pieces, side))] for side in (-1, 1))
    if len(above) != len(below) or not above:
        return max(above, below, key=len)
    up, down = (median(_gap(tile.figure, tile.label[0]) for tile in side) + 1 for side in (above, below))
    shared = any(one.label[0] is other.label[0] for one in above for other in below)
    paired = all(one.figure is other.figure for one, other in zip(above, below, strict=True))
    # Words on both sides that belong to no other figure are a heading and a note, unless the upper ones stand far off.
    if paired and not shared and (len(above) > 1 or up < 2 * down):
        return [Tile(one.label + other.label, one.figure) for one, other in zip(above, below, strict=True)]
    return above if up < 0.75 * down else below if down < 0.75 * up else []


def _tile(figure: P, pieces: Sequence[P], side: int) -> Tile[P] | None:
    label = _next(figure, pieces, side)
    if label is None or not is_label(label.text) or SCALE.match(label.text.lstrip("($€£ ")):
        return None
    is_near = _gap(figure, label) < _NEAR * (figure.bottom - figure.top)
    return Tile([label], figure) if is_near and _stands_alone(figure, label, pieces, -side) else None


def _stands_alone(figure: P, label: P, pieces: Sequence[P], away: int) -> bool:
    """Whether no other figure is under or over the same label."""
    beyond = _next(figure, pieces, away)
    rivals = (each for each in pieces if each is not figure and is_amount(each.text) and _overlaps(each, label))
    return not any(each is beyond or _next(each, pieces, -away) is label for each in rivals)


def _next(start: P, pieces: Sequence[P], side: int) -> P | None:
    """The nearest piece above (-1) or below (1), past any remark."""
    return min(
        (each for each in _beyond(start, pieces, side) if not _is_remark(each)),
        key=lambda each: _gap(start, each),
        default=None,
    )


def _complete(tile: Tile[P], pieces: Sequence[P], used: set[int]) -> None:
    """Adds the further lines of a tile's label, and the remarks under it."""
    for side in (-1, 1):
        edge = max(tile.pieces, key=lambda piece: side * piece.top)
        for piece in sorted(_beyond(edge, pieces, side), key=lambda piece: side * piece.top):
            height = piece.bottom - piece.top
            alike = edge in tile.label and abs(edge.bottom - edge.top - height) < 0.1 * height
            if id(piece) in used:
                break
            if side > 0 and _is_remark(piece) and _gap(edge, piece) < 1.5 * height:
                tile.remarks.append(piece)
            elif alike and is_label(piece.text) and _gap(edge, piece) < 0.4 * height:
                tile.label.insert(len(tile.label) * (side > 0), piece)
            else:
                break
            used.add(id(piece))
            edge = piece
    tile.remarks += [each for each in pieces if id(each) not in used and _is_between(each, tile)]
    used.update(map(id, tile.remarks))


def _is_between(piece: P, tile: Tile[P]) -> bool:
    tops = [each.top for each in tile.pieces]
    return _is_remark(piece) and _overlaps(piece, tile.figure) and min(tops) < piece.top < max(tops)


def _rows(found: Sequence[Tile[P]]) -> list[list[Tile[P]]]:
    """Tiles that stand side by side. A label that comes again starts another chart."""
    levels: list[list[Tile[P]]] = []
    for tile in sorted(found, key=lambda tile: tile.label[0].top):
        if not levels or not any(_is_level(a, b) for a in levels[-1][0].label for b in tile.label):
            levels.append([])
        levels[-1].append(tile)
    rows: list[list[Tile[P]]] = []
    for level in levels:
        rows.append([])
        for tile in sorted(level, key=lambda tile: tile.figure.left):
            if any(tile.name == other.name for other in rows[-1]):
                rows.append([])
            rows[-1].append(tile)
    return rows


def _title(row: Sequence[Tile[P]], rest: Sequence[P], heading: Sequence[P]) -> str:
    """The page's heading, then the lines nearest above these tiles."""
    pieces = [piece for tile in row for piece in tile.pieces]
    left, right = min(piece.left for piece in pieces), max(piece.right for piece in pieces)
    above = [each for each in rest if each.bottom <= min(piece.top for piece in pieces) + 1 and not _is_remark(each)]
    own = [
        each
        for each in above
        if (each.left < right and left < each.right) or sum(_is_level(each, other) for other in above) == 1
    ]
    nearest = own[-1:]
    while nearest and len(nearest) < min(3, len(own)):
        piece = own[-len(nearest) - 1]
        if _gap(piece, nearest[0]) > 2 * (piece.bottom - piece.top):
            break
        nearest.insert(0, piece)
    scales = [each for each in own if SCALE.search(each.text) and len(each.text) <= _LONGEST_LABEL]
    return "\n".join(dict.fromkeys(piece.text for piece in (*heading, *nearest, *scales[-1:])))


def _beyond(start: P, pieces: Sequence[P], side: int) -> Iterator[P]:
    return (
        each
        for each in pieces
        if _overlaps(start, each) and not _is_level(start, each) and side * (each.top - start.top) > 0
    )


def _is_remark(piece: Piece) -> bool:
    return bool(_REMARK.search(piece.text)) and not is_amount(piece.text)


def _overlaps(one: Piece, other: Piece) -> bool:
    return one.left < other.right and other.left < one.right


def _is_level(one: Piece, other: Piece) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared > 0.5 * min(one.bottom - one.top, other.bottom - other.top)


def _gap(one: Piece, other: Piece) -> float:
    return max(one.top - other.bottom, other.top - one.bottom, 0)
