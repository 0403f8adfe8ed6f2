"""The one way to an address that a request supplies.

The rules are applied to each socket just before it connects, so they hold for every redirect, for every spelling of
an address, and for a name that resolves differently the second time. No message here quotes a link: it may be signed.
"""

import asyncio
import ipaddress
import socket
from http import HTTPStatus

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from gateway.domain.errors import Unreadable
from gateway.domain.material import File
from gateway.settings import FetchSettings
from gateway.sources import limits

_REDIRECTS = 5
_HEADERS = {"User-Agent": "citation-gateway"}
# IPv6 ranges whose last 32 bits are an IPv4 address: compatible, mapped, translated and NAT64.
_CARRY_IPV4 = tuple(map(ipaddress.IPv6Network, ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")))
_LOCAL_NAT64 = ipaddress.IPv6Network("64:ff9b:1::/48")


class PrivateAddress(Unreadable, aiohttp.ClientConnectionError):
    """Both kinds of error, so that users of the guarded session may catch either."""

    def __init__(self) -> None:
        super().__init__("its address is private, and fetch.allow does not list its host")


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        if any(parsed in network for network in _CARRY_IPV4):
            parsed = ipaddress.IPv4Address(parsed.packed[-4:])
        elif parsed.is_site_local or parsed in _LOCAL_NAT64:
            return False
        else:
            parsed = parsed.sixtofour or parsed
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved


class _Connector(aiohttp.TCPConnector):
    def __init__(self, allow: frozenset[str], resolver: AbstractResolver | None) -> None:
        super().__init__(resolver=resolver or aiohttp.ThreadedResolver(), use_dns_cache=False, limit=0)
        self._allow = allow

    async def permitted(self, host: str, port: int) -> list[ResolveResult]:
        return await self._resolve_host(host, port)

    async def _resolve_host(self, host: str, port: int, traces: object = None) -> list[ResolveResult]:
        # A resolver would not do: aiohttp does not ask it about hosts that look like addresses.
        found = await super()._resolve_host(host, port)
        name = host.lower().rstrip(".")
        if not self._allow.isdisjoint((name, f"{name}:{port}")):
            return found
        try:
            if all(is_public(entry["host"]) for entry in found):
                return found
        except ValueError:
            pass
        raise PrivateAddress


class Fetcher:
    def __init__(self, settings: FetchSettings, resolver: AbstractResolver | None = None) -> None:
        self._seconds = settings.timeout_seconds
        self._allow = frozenset(
            host.strip().lower().replace("[", "").replace("]", "").rstrip(".") for host in settings.allow
        )
        self._resolver = resolver
        self._session: aiohttp.ClientSession | None = None

    @property
    def session(self) -> aiohttp.ClientSession:
        """Holds every connection to the address rules. It has no proxy, no cookies and no timeout."""
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=_Connector(self._allow, self._resolver),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers=_HEADERS,
                timeout=aiohttp.ClientTimeout(),
            )
        return self._session

    async def get(self, url: str) -> File:
        try:
            async with (
                asyncio.timeout(self._seconds),
                self.session.get(_parse(url), max_redirects=_REDIRECTS + 1) as response,
            ):
                return await _file(response)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise Unreadable(self._cause(error)) from None

    async def address(self, url: str) -> str:
        """An IP address of the link's host that passes the rules, for a caller that connects by itself."""
        parsed, connector = _parse(url), self.session.connector
        assert isinstance(connector, _Connector)
        try:
            async with asyncio.timeout(self._seconds):
                return (await connector.permitted(parsed.raw_host or "", parsed.port or 0))[0]["host"]
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise Unreadable(self._cause(error)) from None

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()

    def _cause(self, error: Exception) -> str:
        match error:
            case PrivateAddress():
                return str(error)
            case TimeoutError():
                return f"fetching it took longer than the limit of {self._seconds:g} seconds"
            case aiohttp.TooManyRedirects():
                return f"its link redirects more than {_REDIRECTS} times"
            case aiohttp.RedirectClientError():
                return "its link redirects to something that is not an http or https address"
            case aiohttp.ClientSSLError():
                return "its server's TLS certificate could not be verified"
            case aiohttp.ClientConnectorDNSError() | socket.gaierror():
                return "its host was not found"
            case aiohttp.ClientConnectorError():
                return "its server could not be reached"
            case ValueError():
                return "its link is not a valid address"
            case _:
                return "its download broke off"


def _parse(url: str) -> URL:
    try:
        parsed = URL(url.strip())
        if parsed.scheme not in ("http", "https") or not parsed.raw_host:
            raise Unreadable("its link is not an http or https address")
        # A signature covers the path and query as they are written, so they are not quoted anew.
        exact = URL(url.strip(), encoded=True)
        if all("!" <= character <= "~" for character in exact.raw_path_qs):
            return URL(f"{parsed.with_path('').with_query(None)}".rstrip("/") + exact.raw_path_qs, encoded=True)
    except ValueError:
        raise Unreadable("its link is not a valid address") from None
    return parsed


async def _file(response: aiohttp.ClientResponse) -> File:
    if response.status != HTTPStatus.OK:
        expired = ", so the link may have expired" if response.status in (401, 403) else ""
        raise Unreadable(f"its server answered HTTP {response.status}{expired}")
    limits.check_bytes(response.content_length or 0)
    chunks, size = [], 0
    async for chunk in response.content.iter_any():
        size += len(chunk)
        limits.check_bytes(size)
        chunks.append(chunk)
    disposition = response.content_disposition
    return File(
        b"".join(chunks), (disposition and disposition.filename) or response.url.name or None, response.content_type
    )
