"""The links in a question. A signed link is a password for its file, so it is fetched but never shown or kept."""

import re
from urllib.parse import parse_qsl, urlsplit

from gateway.domain.material import Link, Material
from gateway.domain.source import Origin

# A link may hold balanced round brackets, and the punctuation of its sentence is no part of it.
_LINK = re.compile(
    r"https?://(?:[^\s<>\"`()\[\]]|\([^\s<>()]{0,200}\)|\[[\da-f:]{2,45}\])+(?<![.,;:!?'*])", re.IGNORECASE
)
_SECRET_NAME = re.compile(
    r"sig|token|secret|passw|credential|auth|key|hmac|jwt|session|expires|policy|^code$", re.IGNORECASE
)
_SECRET_VALUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.~-]{24,}")


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(_LINK.findall(text)))


def is_signed(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return True
    pairs = parse_qsl(f"{parts.query}&{parts.fragment}", keep_blank_values=True)
    return "@" in parts.netloc or any(
        (value and _SECRET_NAME.search(name)) or _SECRET_VALUE.fullmatch(value or name) for name, value in pairs
    )


def without_signatures(text: str) -> str:
    if "://" not in text:
        return text
    return _LINK.sub(lambda link: link_name(link[0]) if is_signed(link[0]) else link[0], text)


def link_name(url: str) -> str:
    """A link as it may be shown, whether or not it is signed: its host and path."""
    return re.sub(r"^[^/]*//(?:[^/]*@)?", "", re.split(r"[?#;]", url, maxsplit=1)[0]).rstrip("/")


def web_material(material_id: str, url: str, *, earlier: bool = False) -> Material:
    return Material(material_id, Origin("web", link_name(url), url=None if is_signed(url) else url), Link(url), earlier)
