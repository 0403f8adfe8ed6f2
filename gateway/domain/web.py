"""The links in a question."""

import re

from gateway.domain.material import Link, Material
from gateway.domain.source import Origin

# A link may hold balanced round brackets, and the punctuation of its sentence is no part of it.
_LINK = re.compile(
    r"https?://(?:[^\s<>\"`()\[\]]|\([^\s<>()]{0,200}\)|\[[\da-f:]{2,45}\])+(?<![.,;:!?'*])", re.IGNORECASE
)


def links_in(text: str) -> list[str]:
    return list(dict.fromkeys(_LINK.findall(text)))


def link_name(url: str) -> str:
    """A link as it may be shown, whether or not it is signed: its host and path."""
    return re.sub(r"^[^/]*//(?:[^/]*@)?", "", re.split(r"[?#;]", url, maxsplit=1)[0]).rstrip("/")


def web_material(material_id: str, url: str, *, earlier: bool = False) -> Material:
    return Material(material_id, Origin("web", link_name(url), url=url), Link(url), earlier)
