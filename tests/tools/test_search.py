import asyncio

import pytest

from gateway.domain.claim import Verdict
from gateway.domain.errors import ToolError
from gateway.domain.material import File, Material
from gateway.domain.question import Question
from gateway.domain.source import Origin
from gateway.sources.selection.tokens import tokens
from gateway.tools.search import search_tool
from tests.support.large_sources import FILLER, filing, read
from tests.support.model_server import Call, Reply, pointer_to, prompt_text

SENTENCE = "Our Narvik smelter employs 412 people."
PDF = filing(60, {41: SENTENCE})


@pytest.fixture(scope="module")
def report():
    return asyncio.run(read(PDF, "report.pdf"))


async def test_a_search_finds_a_passage_once(report):
    [excerpt] = (await search_tool([report], (), 1000, 1000).run({"query": "Narvik's smelter: (people"})).excerpts[:1]
    again = await search_tool([report], [excerpt], 1000, 1000).run({"query": "Narvik"})
    assert SENTENCE in excerpt.text
    assert (again.excerpts, again.reply) == ((), "Nothing was found beyond what you have been shown.")


async def test_a_search_keeps_to_its_budget(report):
    found = (await search_tool([report], (), 1000, 1000).run({"query": "board"})).excerpts
    assert 500 < sum(tokens(excerpt.text) for excerpt in found) <= 1000


async def test_a_page_is_read_by_its_number(report):
    [excerpt] = (await search_tool([report], (), 2000, 2000).run({"page": 59})).excerpts
    assert excerpt.text.startswith("Consolidated Balance Sheets")


async def test_a_search_covers_every_document_or_the_one_named(report):
    note = await read(f"{FILLER * 50} Narvik is in Norway.", "note.txt")
    tool = search_tool([report, note], (), 2000, 2000)
    assert {each.source for each in (await tool.run({"query": "Narvik"})).excerpts} == {report, note}
    assert {each.source for each in (await tool.run({"query": "Narvik", "document": "NOTE"})).excerpts} == {note}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "Give a query"), ({"page": 61}, "last page is 60"), ({"page": 1, "document": "x"}, "are: report.pdf")],
)
async def test_a_bad_call_tells_the_model_what_to_do(report, arguments, message):
    with pytest.raises(ToolError, match=message):
        await search_tool([report], (), 1000, 1000).run(arguments)


async def test_what_a_model_finds_by_searching_is_cited_to_its_page(model, answer):
    model.script(
        Reply(calls=[Call("search_documents", {"query": "smelter"})]),
        lambda body: f"The Narvik smelter employs 412 people {pointer_to(body, '412 people')}.",
    )
    material = Material("report", Origin("file", "report.pdf"), File(PDF, "report.pdf"))
    events = await answer(Question("How big is the plant?", (material,)))
    [claim] = events[-1].report.claims
    assert SENTENCE not in prompt_text(model.requests[0])
    assert (claim.verdict, claim.evidence[0].locator.page) == (Verdict.SUPPORTED, 41)
