"""Whether text in images can be read here, and what the user is told where it cannot."""

from importlib.util import find_spec

MISSING = 'text in images is read only with the ocr extra: pip install ".[ocr]" in the gateway\'s folder'


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))
