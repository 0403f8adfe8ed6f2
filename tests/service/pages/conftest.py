import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.browser import chromium, firefox, watched_page

FIXTURES = Path(__file__).parents[2] / "fixtures" / "evidence"
# A record as the first release stored it. These values and files must never change: every release has to open them.
KEY = "3b9aca000-frozen_record_version_01"
KEY_HASH = "884380e4e52c55c7f9b16c52e6ccec0fad9e9dede732ad12bf0323194fb5e6eb"
PARTS = {"record": "v1-record.json", "page/1/2": "v1-page.pdf"}


@pytest.fixture
async def browser(request):
    async with {"chromium": chromium, "firefox": firefox}[getattr(request, "param", "chromium")]() as launched:
        yield launched


@pytest.fixture
async def page(browser):
    async with watched_page(browser) as watched:
        yield watched


@pytest.fixture
def frozen(gateway, tmp_path):
    """`link = await frozen()` serves the version 1 record. `change` may edit its JSON first."""

    def insert(bodies):
        with closing(sqlite3.connect(tmp_path / "gateway.db", timeout=30)) as database, database:
            rows = [(KEY_HASH, part, 16e9, body) for part, body in bodies.items()]
            database.executemany("INSERT INTO evidence (key, part, expires_at, body) VALUES (?, ?, ?, ?)", rows)

    async def serve(change=None, **sections):
        url = await gateway(**sections)
        bodies = {part: (FIXTURES / name).read_bytes() for part, name in PARTS.items()}
        if change:
            change(record := json.loads(bodies["record"]))
            bodies["record"] = json.dumps(record).encode()
        await asyncio.to_thread(insert, bodies)
        return f"{url}/evidence/{KEY}"

    return serve
