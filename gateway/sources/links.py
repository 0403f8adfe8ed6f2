"""Which links may be shown. A signed link is a password for its file."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from gateway.domain.source import Origin

_SECRET_NAME = re.compile(
    r"sig|token|secret|passw|credential|auth|key|hmac|jwt|session|expires|policy|^code$", re.IGNORECASE
)
_SECRET_VALUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.~-]{24,}")


def is_signed(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return True
    pairs = parse_qsl(f"{parts.query}&{parts.fragment}", keep_blank_values=True)
    return "@" in parts.netloc or any(
        (value and _SECRET_NAME.search(name)) or _SECRET_VALUE.fullmatch(value or name) for name, value in pairs
    )


def link_name(url: str) -> str:
    """A link as it may be shown: its host and path."""
    return re.sub(r"^[^/]*//(?:[^/]*@)?", "", re.split(r"[?#;]", url, maxsplit=1)[0]).rstrip("/")


def unsigned(origin: Origin) -> Origin:
    if origin.url is None or not is_signed(origin.url):
        return origin
    return replace(origin, url=None, name=origin.name.replace(origin.url, link_name(origin.url)))
