"""Each fixture is a dump of the database that the first release left after one A2A answer, kept for a century."""

import sqlite3
from contextlib import closing
from pathlib import Path

import asyncpg
import pytest

from gateway.service.pages import downloads
from tests.a2a.samples import QUESTION
from tests.support.a2a_client import connect, report_of

FIXTURES = Path(__file__).parents[1] / "fixtures/storage"
STORED = {
    "sqlite": ("8ec7162c-d4f0-442f-9a1b-95743bbb5cdc", "/evidence/12728422b-ENY4R7KhA-XJdhKCfh3b-kAb/1"),
    "postgresql": ("97f117b5-bce6-4da5-9c9d-35668a251561", "/evidence/12728422f-9L2pUPgJGBQtyRdpN9HD_TIP/1"),
}


@pytest.mark.parametrize("kind", STORED)
async def test_what_the_first_release_stored_opens_whole(request, gateway, tmp_path, kind):
    dump = (FIXTURES / f"r0001-{kind}.sql").read_text()
    if kind == "sqlite":
        url = f"sqlite:///{tmp_path}/first.db"
        with closing(sqlite3.connect(tmp_path / "first.db")) as database:
            database.executescript(dump)
    else:
        database = await asyncpg.connect(url := request.getfixturevalue("postgres").new_database())
        await database.execute(dump)
        await database.close()

    task_id, link = STORED[kind]
    async with connect(await gateway(storage={"url": url})) as agent:
        task = await agent.get(task_id)
        assert (task.status.state, "412.5" in report_of(task)["answer"]) == ("completed", True)
        assert "412.5" in (await agent.http.get(link)).text
        for name in ("audit.json", *downloads.NAMES):
            assert (await agent.http.get(f"{link.removesuffix('/1')}/{name}")).status_code == 200
        listed = await agent.http.post("/a2a", json={"jsonrpc": "2.0", "id": 1, "method": "ListTasks"})
        assert [each["id"] for each in listed.json()["result"]["tasks"]] == [task_id]
        [citation] = (await agent.ask(QUESTION, contextId="chat")).citations
        assert citation.title == "revenue.csv"
