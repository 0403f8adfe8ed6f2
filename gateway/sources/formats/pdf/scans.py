"""Scanned pages and images, read by OCR. Only worker processes import this module, and only with the `ocr` extra."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from statistics import fmean, median
from typing import Any

import pypdfium2
from PIL import Image, ImageOps, ImageSequence
from rapidocr import RapidOCR

from gateway.domain.errors import Unreadable
from gateway.domain.locator import Box
from gateway.sources import limits
from gateway.sources.formats.pdf.content import PageText
from gateway.sources.formats.pdf.layout import Layout
from gateway.sources.formats.pdf.lines import Word

Corners = Sequence[Sequence[float]]

# In pixels. The engine shrinks anything larger.
_LONGEST_SIDE = 2000
_PAGE_POINTS = 792
# The engine's confidence, from 0 to 1. A figure that it is unsure of is better missed than misread.
_SURE_PAGE, _SURE_LINE = 0.9, 0.8


def as_pdf(data: bytes) -> bytes:
    """An image as a page, or each of a TIFF's, so that it is cited and shown as a scan is."""
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(data))
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            limits.check_count(count, limits.SCANNED_PAGES, "pages that are read by OCR")
            first, *rest = (
                _on_white(frame) for frame, _ in zip(ImageSequence.Iterator(image), range(count), strict=False)
            )
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise limits.too_many(int(Image.MAX_IMAGE_PIXELS or 0), "pixels") from None
    except (OSError, ValueError):
        raise Unreadable("it is a damaged image, or not a PNG, JPEG, TIFF, WebP, GIF or BMP file") from None
    saved = io.BytesIO()
    first.save(
        saved, "PDF", save_all=True, append_images=rest, quality=95, resolution=72 * max(first.size) / _PAGE_POINTS
    )
    return saved.getvalue()


def read_scan(data: bytes, index: int) -> PageText:
    with closing(pypdfium2.PdfDocument(data)) as document:
        size = document[index].get_size()
        scale = _LONGEST_SIDE / max(size)
        picture = document[index].render(scale=scale).to_pil().convert("RGB")
    for turns in (0, 1, 3, 2):
        found = _engine()(picture.rotate(90 * turns, expand=True), return_word_box=True)
        if not getattr(found, "txts", None):
            break
        is_level = 2 * sum(box[2][0] - box[0][0] > box[2][1] - box[0][1] for box in found.boxes) > len(found.boxes)
        if is_level and fmean(found.scores) > _SURE_PAGE:
            corners = dict(_words(found, scale))
            layout = Layout("", list(corners))
            words = [(at, at + len(word.text), _box(corners[word], scale, turns, size)) for at, word in layout.placed()]
            if words:
                return PageText(layout.text, layout.tables(), words=words)
    return PageText("", fault="illegible")


@cache
def _engine() -> Any:
    # Its models come in its package. The workers, not the engine, share out the cores.
    settings = {"log_level": "error", "use_cls": False, "max_side_len": _LONGEST_SIDE + 1}
    params = {f"Global.{key}": value for key, value in settings.items()}
    return RapidOCR(params=params | {"EngineConfig.onnxruntime.intra_op_num_threads": 1})


def _words(found: Any, scale: float) -> Iterator[tuple[Word, Corners]]:
    """Each word, in points on a page that is set straight, with its corners in the picture."""
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b, _, d in found.boxes if b[0] - a[0] > 5 * (d[1] - a[1]) > 0]
    slope = float(median(slopes or [0]))
    for line, score, words in zip(found.boxes, found.scores, found.word_results, strict=True):
        (x0, y0), _, (x1, y1), (_, foot) = line.tolist()
        # The engine's boxes are roomier than a font's.
        middle, half = (y0 + y1 - slope * (x0 + x1)) / 2 / scale, 0.38 * (foot - y0) / scale
        last = None
        for text, _, corners in words if score > _SURE_LINE else ():
            left, right = (float(corners[side][0] + slope * y0) / scale for side in (0, 1))
            # Where a word ends is an estimate, so one that is near the next is taken to reach it.
            if last and left - last.right < 1.6 * half:
                last.right = max(last.left, left - half / 2)
            last = Word(text, 0, len(text), left, right, middle - half, middle + half)
            yield last, corners


def _box(corners: Corners, scale: float, turns: int, size: tuple[float, float]) -> Box:
    """On the page as it is displayed."""
    points = [(float(x) / scale, float(y) / scale) for x, y in corners]
    for turn in range(turns, 0, -1):
        points = [(size[1 - turn % 2] - y, x) for x, y in points]
    across, down = ([round(each, 2) for each in side] for side in zip(*points, strict=True))
    return Box(min(across), min(down), max(across), max(down))


def _on_white(frame: Image.Image) -> Image.Image:
    upright = ImageOps.exif_transpose(frame).convert("RGBA")
    upright.thumbnail((2 * _LONGEST_SIDE,) * 2)
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
