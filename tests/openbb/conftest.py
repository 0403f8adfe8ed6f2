import base64
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.support.workspace_client import FIXTURES, Widget

QUARTERS = {
    "QLMR": [("2025-Q1", 388.2, 40.8), ("2025-Q2", 412.5, 42.3)],
    "TSLY": [("2025-Q1", 91.4, 22.6), ("2025-Q2", 97.3, 23.9)],
}
PAGE = "<html><body><p>Quillon Marine delivered 14 ferries in the second quarter.</p></body></html>"


@pytest.fixture
def revenue():
    def rows(arguments):
        keys = ("quarter", "revenue_musd", "gross_margin_pct")
        return [dict(zip(keys, row, strict=True)) for row in QUARTERS[arguments["symbol"]]]

    return Widget("Quarterly Revenue", rows, {"symbol": "QLMR"}, description="Revenue and gross margin by quarter.")


@pytest.fixture
def note():
    return Widget("Analyst Note", "Quillon Marine won a ferry contract in May 2025. We raise our price target to $64.")


@pytest.fixture
def annual_report():
    """Two pages. The second gives the order backlog."""
    return base64.b64decode(json.loads(FIXTURES["04"])["messages"][-1]["data"][0]["items"][0]["content"])


@pytest.fixture
async def site(annual_report):
    """The address of a loopback site with a news page and an annual report. Any other path is not found."""

    async def serve(request):
        if request.path == "/quillon-q2":
            return web.Response(text=PAGE, content_type="text/html")
        if request.path == "/qlmr_2024_annual.pdf":
            return web.Response(body=annual_report, content_type="application/pdf")
        raise web.HTTPNotFound

    app = web.Application()
    app.router.add_get("/{path:.*}", serve)
    async with TestServer(app, host="127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.port}"
