"""One slot of a function result -> the files, data and failures in it. Errors are found on the raw JSON."""

from dataclasses import dataclass
from typing import Any

from gateway.bulk import decode_base64
from gateway.domain.material import Data, File, Link, Missing, Payload, Prose
from gateway.gathering.screening import reported
from gateway.tools.mcp.blocks import read_blocks
from protocols.openbb.fields import Json, array, decode_text, mapping, objects, text

EMPTY = Missing("it returned no data")
TEXT_FILES = frozenset({"txt", "md", "html", "csv", "tsv", "json"})
# MCP's kinds of content block, and the key that each must have.
BLOCK_BODIES = {"text": "text", "image": "data", "audio": "data", "resource": "resource", "resource_link": "uri"}


@dataclass(frozen=True, slots=True)
class Item:
    payload: Payload
    filename: str | None = None
    citable: bool = True


def widget_items(slot: Json) -> list[Item]:
    """At least one item."""
    if failure := _failure(slot):
        return [Item(failure)]
    items = [_item(entry) for entry in objects(slot, "items")]
    passages = [item.payload.text for item in items if isinstance(item.payload, Prose)]
    if len(passages) > 1 and all(isinstance(item.payload, Prose) or item.payload is EMPTY for item in items):
        # A table of one text column arrives as an item for each row.
        return [Item(Prose("\n\n".join(passages)), citable=all(item.citable for item in items))]
    return items or [Item(EMPTY)]


def tool_payloads(slot: Json) -> list[Payload]:
    """At least one payload. An MCP result is normally a JSON array of text blocks, each of which may hold JSON."""
    if failure := _failure(slot):
        return [failure]
    payloads: list[Payload] = []
    for entry in objects(slot, "items"):
        match _failure(entry) or _payload(_content(entry)):
            case Data(list(blocks) | {"content": list(blocks)}) if all(map(_is_block, blocks)):
                payloads += read_blocks(map(_block_text, blocks))
            case payload:
                payloads.append(payload)
    return payloads or [EMPTY]


def context_payloads(data: Json) -> list[Payload]:
    """An artifact's content is always encoded as JSON, even where it is text."""
    entries = objects(data, "items") if "items" in data else [data]
    return [_object(_content(entry), text(mapping(entry, "data_format"), "parse_as")) for entry in entries]


def options_reply(slot: Json) -> str:
    """A parameter's options, in words for the model."""
    match widget_items(slot)[0].payload:
        case Missing(cause):
            return f"The options could not be looked up: {cause}."
        case Data(dict(result)):
            options = [option for param in objects(result, "param_options") for option in array(param, "options")]
            return "\n".join(map(_option, options)) or "There are no options."
        case _:
            return "The options could not be looked up."


def _failure(value: Any) -> Missing | None:
    if not isinstance(value, dict):
        return None
    if value.get("isError") is True:
        cause = " ".join(text(block, "text") for block in objects(value, "content")) or text(value, "content")
    elif text(value, "error_type"):
        cause = text(value, "content") or text(value, "error_type")
    else:
        return None
    return Missing(reported(cause))


def _item(entry: Json) -> Item:
    data_format = mapping(entry, "data_format")
    data_type, filename = text(data_format, "data_type").lower(), text(data_format, "filename")
    is_file = data_type not in ("", "object")
    name = f"{filename or 'file'}.{data_type}" if is_file and not filename.lower().endswith(data_type) else filename
    parse_as = text(data_format, "parse_as")
    payload: Payload
    if failure := _failure(entry):
        payload = failure
    elif url := text(entry, "url"):
        payload = Link(url, name or None)
    elif is_file:
        payload = _file(text(entry, "content"), name, data_type)
    else:
        payload = _object(entry.get("content") if parse_as in ("text", "html") else _content(entry), parse_as)
    return Item(payload, filename or None, entry.get("citable") is not False)


def _file(content: str, name: str, data_type: str) -> Payload:
    encoded = content.partition(",")[2] if content.startswith("data:") else content
    try:
        data = decode_base64(encoded)
    except ValueError:
        if data_type not in TEXT_FILES:
            return Missing("its content is not valid base64")
        data = content.encode()
    return File(data, name) if data else EMPTY


def _content(entry: Json) -> Any:
    content = entry.get("content")
    return decode_text(content) if isinstance(content, str) else content


def _object(value: Any, parse_as: str) -> Payload:
    payload = _payload(value)
    if parse_as == "html" and isinstance(payload, Prose):
        return File(payload.text.encode(), media_type="text/html")
    return payload


def _payload(value: Any) -> Payload:
    match value:
        case str():
            return EMPTY if value.strip() in ("", "null") else Prose(value)
        case dict() | list():
            return _failure(value) or (Data(value) if value else EMPTY)
        case _:
            return EMPTY if value is None else Prose(str(value))


def _is_block(block: Any) -> bool:
    return isinstance(block, str) or (isinstance(block, dict) and BLOCK_BODIES.get(text(block, "type"), 0) in block)


def _block_text(block: Any) -> str:
    """Nothing for a picture or sound."""
    return block if isinstance(block, str) else text(mapping(block, "resource") or block, "text")


def _option(option: Any) -> str:
    if not isinstance(option, dict):
        return str(option)
    value, label = option.get("value"), text(option, "label")
    return f"{value} ({label})" if label and label != str(value) else str(value)
