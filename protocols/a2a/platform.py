"""The API of the configured Agent Stack platform. No request can name another one."""

import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import orjson

from gateway.domain.errors import GatewayError
from gateway.settings import MEGABYTE
from protocols.a2a.dialects import Dialect

CALL_SECONDS = 10
HISTORY_PAGE = 100
# In Kagenti ADK, each citation is a message.
HISTORY_PAGES = 100

_SEGMENT = r"[A-Za-z0-9_-]+"


class PlatformError(GatewayError):
    """The message is a clause, such as "the platform answered with status 404"."""


@dataclass(frozen=True, slots=True)
class Grant:
    """A request's right to use one chat of the platform."""

    context_id: str
    dialect: Dialect
    token: str = field(repr=False)


class Platform:
    def __init__(self, url: str, download_seconds: float) -> None:
        self.url = url
        self._download_seconds = download_seconds

    async def start(self) -> None:
        # Cookies would pass from one user's request to the next.
        self._session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())

    async def aclose(self) -> None:
        await self._session.close()

    def holds(self, url: str) -> bool:
        """Whether an address is under the platform's, by plain path segments that no server could resolve elsewhere."""
        return re.fullmatch(f"{re.escape(self.url)}(/{_SEGMENT})*/?", url) is not None

    async def keys(self) -> Any:
        async with self._call("GET", "/.well-known/jwks") as response:
            return orjson.loads(await response.read())

    async def download(self, grant: Grant, file_id: str, most_bytes: int) -> bytes:
        path = f"/api/v1/files/{_segment(file_id)}/content"
        data = bytearray()
        async with self._call("GET", path, grant, {"context_id": grant.context_id}, self._download_seconds) as response:
            async for chunk in response.content.iter_any():
                data += chunk
                if max(len(data), response.content_length or 0) > most_bytes:
                    raise PlatformError(f"it is larger than the {most_bytes / MEGABYTE:.3g} MB left for this question")
        return bytes(data)

    async def history(self, grant: Grant) -> list[Any]:
        """The chat's messages and artifacts, oldest first."""
        items: list[Any] = []
        query = {"limit": str(HISTORY_PAGE), "order": "asc"}
        for _ in range(HISTORY_PAGES):
            async with self._call("GET", _history_path(grant), grant, query) as response:
                page = orjson.loads(await response.read())
                items += [item["data"] for item in page["items"]]
                if not page["has_more"]:
                    return items
                query["page_token"] = page["next_page_token"]
        raise PlatformError(f"it has more than {len(items):,} messages")

    async def add_to_history(self, grant: Grant, message: Mapping[str, Any]) -> None:
        async with self._call("POST", _history_path(grant), grant, body=message) as response:
            await response.read()

    @asynccontextmanager
    async def _call(
        self,
        method: str,
        path: str,
        grant: Grant | None = None,
        query: Mapping[str, str] | None = None,
        seconds: float = CALL_SECONDS,
        body: Mapping[str, Any] | None = None,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._session.request(
                method,
                self.url + path,
                params=query,
                json=body,
                headers={"Authorization": f"Bearer {grant.token}"} if grant else None,
                timeout=aiohttp.ClientTimeout(total=seconds),
                allow_redirects=False,
            ) as response:
                if response.status >= 300:
                    raise PlatformError(f"the platform answered with status {response.status}")
                yield response
        except TimeoutError:
            raise PlatformError("the platform took too long to answer") from None
        except aiohttp.ClientError:
            raise PlatformError("the platform could not be reached") from None
        except (ValueError, LookupError, TypeError):
            raise PlatformError("the platform's answer was not understood") from None


def _history_path(grant: Grant) -> str:
    return f"/api/v1/contexts/{_segment(grant.context_id)}/history"


def _segment(value: str) -> str:
    if not re.fullmatch(_SEGMENT, value):
        raise PlatformError("its id is not one that the platform gives")
    return value
