"""The result of a tool that the gateway called, as things to read: its data, its text and its files."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import orjson
from mcp import ClientSession, McpError, types

from gateway.domain.material import Data, File, Link, Missing, Payload
from gateway.gathering.screening import reported
from gateway.rendering import shorten
from gateway.tools.mcp.blocks import read_blocks

MOST_LINKS = 8
# A resource of these types is read like a text block. Any other, such as CSV or HTML, is a file.
BLOCK_TYPES = ("", "text/plain", "application/json")

Contents = types.TextResourceContents | types.BlobResourceContents


async def read_result(result: types.CallToolResult, session: ClientSession) -> Sequence[Payload]:
    texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
    files: list[Payload] = []
    for resource in (block.resource for block in result.content if isinstance(block, types.EmbeddedResource)):
        if isinstance(resource, types.TextResourceContents) and _media_type(resource) in BLOCK_TYPES:
            texts.append(resource.text)
        else:
            files.append(_file(resource))
    if result.isError:
        return [Missing(reported(" ".join(texts)))]

    links = [block for block in result.content if isinstance(block, types.ResourceLink)]
    for link in links[:MOST_LINKS]:
        files += await _follow(link, session)
    if len(links) > MOST_LINKS:
        files.append(Missing(f"only the first {MOST_LINKS} of its {len(links)} links are followed"))
    if payloads := [*_data_and_text(result.structuredContent, texts), *files]:
        return payloads
    unread = any(isinstance(block, types.ImageContent | types.AudioContent) for block in result.content)
    return [
        Missing("it returned only an image or a sound, and those are not read" if unread else "it returned no data")
    ]


def _data_and_text(structured: dict[str, Any] | None, texts: Sequence[str]) -> Sequence[Payload]:
    """Servers repeat structured content as text, for older clients. Any other text counts beside it."""
    if not structured:
        return read_blocks(texts)
    # Python servers wrap whatever is not an object like this, and send a block for each item of a list.
    value = structured["result"] if structured.keys() == {"result"} else structured
    repeats = {_canonical(each) for each in (structured, value, *(value if isinstance(value, list) else ()))}
    others = [text for text in texts if repeats.isdisjoint((_canonical(text), _canonical(_decoded(text))))]
    if isinstance(value, str):
        return read_blocks([value, *others])
    return [*([Data(value)] if value not in (None, []) else []), *read_blocks(others)]


def _decoded(text: str) -> Any:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(text)
    return text


def _canonical(value: Any) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except TypeError:
        return repr(value).encode(errors="replace")


async def _follow(link: types.ResourceLink, session: ClientSession) -> list[Payload]:
    """The server is asked first. A web address that it does not serve is fetched like any link, without its headers."""
    try:
        return [_file(each, link) for each in (await session.read_resource(link.uri)).contents]
    except McpError as error:
        if link.uri.scheme in ("http", "https"):
            return [Link(str(link.uri), _name(link), link.mimeType)]
        return [Missing(f"its link to {_name(link)} could not be followed, as {reported(error.error.message)}")]


def _file(resource: Contents, link: types.ResourceLink | None = None) -> Payload:
    name, media_type = _name(link or resource), (link and link.mimeType) or resource.mimeType
    if isinstance(resource, types.TextResourceContents):
        return File(resource.text.encode(errors="replace"), name, media_type)
    try:
        return File(base64.b64decode(resource.blob), name, media_type)
    except ValueError:
        return Missing(f"the bytes of {name} are not valid base64")


def _name(resource: Contents | types.ResourceLink) -> str:
    """Never the address's query, which may be a signature."""
    given = resource.name if isinstance(resource, types.ResourceLink) and "://" not in resource.name else ""
    return shorten(given or unquote(PurePosixPath(resource.uri.path or resource.uri.host or "").name), 200) or "a file"


def _media_type(resource: Contents) -> str:
    return (resource.mimeType or "").partition(";")[0].strip().lower()
