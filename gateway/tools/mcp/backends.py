"""Widget backends: which of their widgets shows the same data as an MCP tool."""

from typing import Any

import aiohttp
import orjson

from gateway.domain.errors import ToolError
from gateway.domain.source import Match, WidgetId
from gateway.settings import Remote

Matches = dict[tuple[str, str], Match]


def match_key(server: str, tool: str) -> tuple[str, str]:
    """Workspace compares both names trimmed and in lower case."""
    return server.strip().lower(), tool.strip().lower()


async def read_matches(backend: Remote) -> Matches:
    """Raises ToolError with a cause that names no address and no header."""
    url = backend.url if backend.url.endswith(".json") else f"{backend.url.rstrip('/')}/widgets.json"
    try:
        async with aiohttp.request("GET", url, headers=backend.plain_headers, allow_redirects=False) as response:
            if response.status != 200:
                raise ToolError(f"widgets.json answered with HTTP {response.status}")
            widgets = orjson.loads(await response.read())
    except aiohttp.ClientError:
        raise ToolError("the backend cannot be reached") from None
    except orjson.JSONDecodeError:
        raise ToolError("widgets.json is not valid JSON") from None
    if not isinstance(widgets, dict):
        raise ToolError("widgets.json is not an object of widgets")
    return _matches(backend.name, widgets)


def _matches(backend: str, widgets: dict[str, Any]) -> Matches:
    matches: Matches = {}
    for key, widget in widgets.items():
        match widget:
            case {"mcp_tool": {"mcp_server": str(server), "tool_id": str(tool)}}:
                identity = WidgetId(backend, str(widget.get("widgetId") or key))
                found = Match(identity, str(widget.get("name") or key), str(widget.get("description") or ""))
                matches.setdefault(match_key(server, tool), found)
    return matches
