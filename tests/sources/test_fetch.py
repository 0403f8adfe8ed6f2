"""Only loopback is ever dialled. Other addresses go to `Fetcher.address`, which applies the rules and stops there."""

import asyncio
import gzip
import socket
import traceback
from contextlib import AsyncExitStack, aclosing

import pytest
from aiohttp import web
from aiohttp.abc import AbstractResolver
from aiohttp.test_utils import RawTestServer

from gateway.domain.errors import Unreadable
from gateway.domain.material import File, Link, Material
from gateway.domain.source import Origin
from gateway.settings import FetchSettings
from gateway.sources import limits
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader

CSV = b"Item,2024\nSales,412.5\n"


class Names(AbstractResolver):
    def __init__(self, addresses):
        self.addresses = addresses

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host == "missing.test":
            raise socket.gaierror
        entry = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [{**entry, "host": address} for address in self.addresses]

    async def close(self):
        pass


@pytest.fixture
async def fetcher():
    async with AsyncExitStack() as stack:

        def make(addresses=("127.0.0.1",), allow=("files.test",), **settings):
            made = Fetcher(FetchSettings(allow=allow, **settings), Names(addresses))
            stack.push_async_callback(made.aclose)
            return made

        yield make


@pytest.fixture
async def site():
    async def handle(request):
        server.seen.append(request.raw_path)
        match request.path:
            case "/to":
                return web.Response(status=302, headers={"Location": request.query["url"]})
            case "/loop":
                return web.Response(status=302, headers={"Location": request.raw_path})
            case "/expired":
                return web.Response(status=403)
            case "/large":
                return web.Response(body=bytes(2 * limits.MEGABYTE))
            case "/packed":
                return web.Response(
                    body=gzip.compress(bytes(2 * limits.MEGABYTE)), headers={"Content-Encoding": "gzip"}
                )
            case "/stalled" | "/cut":
                response = web.StreamResponse(headers={"Content-Length": "100"})
                await response.prepare(request)
                if request.path == "/cut":
                    request.transport.close()
                await asyncio.Event().wait()
        return web.Response(body=CSV, content_type="text/csv")

    async with RawTestServer(handle, host="127.0.0.1") as server:
        server.seen, server.base = [], f"http://files.test:{server.port}"
        yield server


async def test_an_allowed_host_is_fetched_with_its_signature_untouched(fetcher, site):
    assert await fetcher().get(f"{site.base}/q%202.csv?sig=a%2Fb%7E+c") == File(CSV, "q 2.csv", "text/csv")
    assert site.seen == ["/q%202.csv?sig=a%2Fb%7E+c"]


async def test_a_linked_source_keeps_the_file_and_not_the_link(fetcher, site):
    async with aclosing(Reader(fetcher())) as reader:
        source = await reader.read(Material("a", Origin("file", "a"), Link(f"{site.base}/to?url=/a.csv")))
    assert (source.original, source.content.tables[0].rows[1]) == (File(CSV, "a.csv", "text/csv"), ("Sales", "412.5"))


@pytest.mark.parametrize("url", ["file:///a.csv", "ftp://files.test/a", "ws://files.test/", "data:,a", "a.csv"])
async def test_only_http_is_fetched(fetcher, url):
    with pytest.raises(Unreadable, match="not an http or https address"):
        await fetcher().get(url)


@pytest.mark.parametrize("host", ["127.0.0.1", "other.test", "files.test.other.test", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize("redirected", [False, True])
async def test_loopback_is_refused_before_any_request_reaches_it(fetcher, site, host, redirected):
    url = f"http://{host}:{site.port}/inner"
    with pytest.raises(Unreadable, match="private"):
        await fetcher().get(f"{site.base}/to?url={url}" if redirected else url)
    assert "/inner" not in site.seen


async def test_a_host_may_be_allowed_on_one_port_only(fetcher, site):
    limited = fetcher(allow=[f"Files.Test:{site.port}"])
    assert (await limited.get(site.base)).data == CSV
    with pytest.raises(Unreadable, match="private"):
        await limited.address("http://files.test:1/")


@pytest.mark.parametrize(
    "address",
    ["10.0.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fe80::1",
     "fd00::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"],
)  # fmt: skip
async def test_a_name_is_refused_if_any_of_its_addresses_is_private(fetcher, address):
    with pytest.raises(Unreadable, match="private"):
        await fetcher(["1.2.3.4", address]).address("https://other.test/")


async def test_a_name_is_judged_anew_each_time(fetcher):
    addresses = ["1.2.3.4"]
    guarded = fetcher(addresses)
    assert await guarded.address("https://other.test/") == "1.2.3.4"
    addresses[:] = ["127.0.0.1"]
    with pytest.raises(Unreadable, match="private"):
        await guarded.address("https://other.test/")


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("{}/expired?", "HTTP 403, so the link may have expired"),
        ("{}/loop?", "redirects more than 5 times"),
        ("{}/to?url=file:///a.csv&", "redirects to something that is not an http"),
        ("{}/large?", "larger than the limit of 1 MB"),
        ("{}/packed?", "larger than the limit of 1 MB"),
        ("{}/cut?", "broke off"),
        ("http://missing.test/?", "host was not found"),
        ("http://files.test:port/?", "not a valid address"),
    ],
)
async def test_a_failure_names_its_cause_and_never_the_signature(fetcher, site, monkeypatch, link, cause):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    url = link.format(site.base) + "sig=hush"
    with pytest.raises(Unreadable, match=cause) as failure:
        await fetcher().get(url)
    assert "hush" not in "".join(traceback.format_exception(failure.value))


async def test_a_stalled_download_ends_at_the_time_limit(fetcher, site):
    with pytest.raises(Unreadable, match=r"longer than the limit of 0\.2 seconds"):
        await fetcher(timeout_seconds=0.2).get(f"{site.base}/stalled")
