"""One page of a PDF: its normalised text, and where on the displayed page any part of that text stands.

Only worker processes import this module, since PDFium is not thread-safe and a bad file can crash it.
"""

import ctypes
import re
from bisect import bisect_right
from collections.abc import Iterable

import pypdfium2
import pypdfium2.raw as pdfium

from gateway.domain.locator import Box

# x0, top, x1, bottom.
Edges = tuple[float, float, float, float]

# PDFium ends lines with CR LF, counts a character outside the BMP twice, and puts U+FFFE for a hyphen that ends a line.
_SHORTENED = re.compile("\r(?=\n)|[\U00010000-\U0010ffff]|\xad")
_ODD = re.compile("[\0-\t\v-\x1f\x7f-\xa0\u2000-\u200b\u2028\u2029\u202f\ud800-\udfff\ufeff\ufffe\uffff]")
_HYPHENS = "\x02\ufffe"


class Page:
    text: str

    def __init__(self, document: pypdfium2.PdfDocument, index: int) -> None:
        self._page = document[index]
        self._rectangle = pdfium.FS_RECTF()
        self._rotation = self._page.get_rotation() // 90
        self._read()
        self._text_turns = self._usual_turns()
        if self._text_turns != self._rotation:
            # PDFium orders words as they are displayed, which scrambles text that is shown on its side.
            self._page.set_rotation(90 * self._text_turns)
            self._read()
            self._page.set_rotation(90 * self._rotation)

    def close(self) -> None:
        self._page.close()

    def has_picture(self) -> bool:
        return any(True for _ in self._page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))

    def edges(self, offset: int) -> Edges:
        """The box of one character, with the page turned so that most of its text is upright."""
        box = self._loose_box(offset)
        return _turned(box, self._text_turns) if self._text_turns else box

    def boxes(self, offsets: Iterable[int]) -> tuple[Box, ...]:
        """One box for each run of characters on a line."""
        runs: list[tuple[int, Edges]] = []
        for offset in offsets:
            if offset >= len(self.text) or self.text[offset].isspace():
                continue
            box, turns = self._loose_box(offset), self._turns(offset)
            if runs and runs[-1][0] == turns and _continues(_turned(runs[-1][1], turns), _turned(box, turns)):
                last = runs[-1][1]
                runs[-1] = (
                    turns,
                    (min(last[0], box[0]), min(last[1], box[1]), max(last[2], box[2]), max(last[3], box[3])),
                )
            else:
                runs.append((turns, box))
        left, bottom, right, top = self._page.get_bbox()
        x, y, far_x, far_y = _turned((left, -top, right, -bottom), self._rotation)
        shown = (_turned(box, self._rotation) for _, box in runs)
        clipped = ((max(x0, x) - x, max(y0, y) - y, min(x1, far_x) - x, min(y1, far_y) - y) for x0, y0, x1, y1 in shown)
        return tuple(Box(*(round(edge, 2) for edge in box)) for box in clipped if box[0] < box[2] and box[1] < box[3])

    def _read(self) -> None:
        self._characters = self._page.get_textpage()
        self._handle = self._characters.raw
        raw = self._raw_text()
        self._skips = _skips(raw)
        text = raw.replace("\r\n", "\n").replace("\xad", "")
        self.text = _ODD.sub(lambda odd: "-" if odd[0] in _HYPHENS else " ", text)

    def _raw_text(self) -> str:
        """The page's characters, one UTF-16 unit for each of PDFium's indexes."""
        count = pdfium.FPDFText_CountChars(self._handle)
        units = (ctypes.c_ushort * (2 * max(count, 0) + 1))()
        if count > 0 and pdfium.FPDFText_GetText(self._handle, 0, count, units) != count + 1:
            # It left out or added some, so the indexes would not line up.
            for index in range(count):
                code = pdfium.FPDFText_GetUnicode(self._handle, index)
                units[index] = code if code <= 0xFFFF else 0xFFFD
        return bytes(units)[: 2 * max(count, 0)].decode("utf-16-le", "surrogatepass")

    def _loose_box(self, offset: int) -> Edges:
        """As tall as the font, on the unrotated page, with y growing downwards."""
        box = self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._handle, offset + bisect_right(self._skips, offset), box)
        return box.left, -box.top, box.right, -box.bottom

    def _turns(self, offset: int) -> int:
        """The clockwise quarter turns of the page that set this character upright."""
        angle: float = pdfium.FPDFText_GetCharAngle(self._handle, offset + bisect_right(self._skips, offset))
        return -round(angle / 1.5708) % 4 if angle > 0 else 0

    def _usual_turns(self) -> int:
        samples = [re.compile(r"\w").search(self.text, len(self.text) * part // 5) for part in range(5)]
        turns = [self._turns(sample.start()) for sample in samples if sample]
        return max(turns, key=turns.count, default=self._rotation)


def _skips(raw: str) -> list[int]:
    """The offsets in a page's text from which PDFium's indexes run one further ahead."""
    skips, dropped = [], 0
    for found in _SHORTENED.finditer(raw):
        wide = found[0] > "\uffff"
        skips.append(found.start() - dropped + wide)
        dropped += not wide
    return skips


def _turned(box: Edges, turns: int) -> Edges:
    for _ in range(turns):
        box = -box[3], box[0], -box[1], box[2]
    return box


def _continues(run: Edges, box: Edges) -> bool:
    height = max(run[3] - run[1], box[3] - box[1])
    level = min(run[3], box[3]) - max(run[1], box[1]) > 0.4 * min(run[3] - run[1], box[3] - box[1])
    return level and box[0] - run[2] < 1.5 * height and run[0] - box[2] < height
