"""Large sources through the whole service."""

import gc

from gateway.domain.content import Content, Table
from gateway.sources.cache import NO_ROOM
from tests.support.a2a_client import connect, file_part
from tests.support.service import metric, until
from tests.support.workspace_client import Workspace, attachment


def ledger(number):
    rows = "".join(f"Firm {number}x{row},{'NSEW'[row % 4]},{row * 7.25}\n" for row in range(2000))
    return f"ledger{number}.csv", f"name,region,revenue\n{rows}".encode()


async def test_a_source_that_leaves_the_cache_is_freed_without_the_collector(gateway, model):
    """The service keeps old objects from the collector, so a cycle around a source would outlast the bound."""

    def alive():
        return {id(each) for each in gc.get_objects() if type(each) in (Content, Table)}

    model.script("Total revenue was $14.5 million. Firm 1x2 had revenue of 14.5.")
    url = await gateway(limits={"cache_megabytes": 0.001})
    gc.collect()
    before = alive()
    gc.disable()
    try:
        assert (await Workspace(url, pinned=[attachment(*ledger(1))]).ask("Revenue?")).chips
        async with connect(url) as agent:
            assert (await agent.ask("Revenue?", file_part(*ledger(1)))).citations
        await until(lambda: alive() <= before)
    finally:
        gc.enable()


async def test_sources_past_the_bound_are_reported_and_the_rest_are_used(gateway, model):
    model.script("Firm 0x2 had revenue of 14.5.")
    url = await gateway(limits={"cache_megabytes": 2})
    async with connect(url) as agent:
        answer = await agent.ask("Revenue?", *(file_part(*ledger(number)) for number in range(6)))
    assert (answer.state, len(answer.citations)) == ("completed", 1)
    assert any(NO_ROOM in notice for notice in answer.notices)
    assert await metric(url, "gateway_cache_bytes") <= 2 * 2**20
