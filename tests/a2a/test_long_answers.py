"""A draft of many claims is written out in threads and in pieces. That must change nothing."""

from gateway import bulk
from protocols.a2a import encoding, run
from tests.a2a.samples import REVENUE, RIGHT, WRONG
from tests.support.a2a_client import connect, report_of


async def test_a_long_draft_is_streamed_stored_and_shown_whole(gateway, monkeypatch):
    for module in (bulk, encoding):
        monkeypatch.setattr(module, "PIECE_BYTES", 5000)
    monkeypatch.setattr(run, "UPDATES_AT_ONCE", 3)
    async with connect(await gateway()) as agent:
        answer = await agent.ask("/check " + f"{RIGHT} {WRONG} " * 60, REVENUE)
        task = await agent.get(answer.task.id)
        assert (await agent.http.get(answer.claims[-1]["url"])).status_code == 200
    assert ["faults" in claim for claim in answer.claims] == [False, True] * 60
    assert (answer.cited(answer.citations[0]), len(report_of(task)["claims"])) == (RIGHT, 120)
    assert task.artifacts[0].parts[0].root.text == answer.text
    assert encoding.is_long(task)
    assert encoding.encode(task) == task.model_dump_json(exclude_none=True).encode()
