import base64
import json
from pathlib import Path

import pytest
from mcp import types
from mcp.server.fastmcp import FastMCP
from starlette.responses import Response

from gateway.domain.question import Question
from tests.support.mcp_server import calling, serving_mcp
from tests.support.questions import REVENUE, verdicts_of, warnings_of

CLAIM = "Revenue was $412.5 million in Q2 2025."
CSV = "quarter,revenue_musd\n2025-Q1,388.2\n2025-Q2,412.5\n"
REPORT = Path(__file__).parents[2] / "gateway/sample/annual-report.pdf"


def text(words):
    return types.TextContent(type="text", text=words if isinstance(words, str) else json.dumps(words))


def link(uri, name="revenue.csv"):
    return types.ResourceLink(type="resource_link", uri=uri, name=name)


def embedded(name, **contents):
    return types.EmbeddedResource(type="resource", resource={"uri": f"ledger://files/{name}", **contents})


@pytest.fixture
async def returning(answer, model):
    """`await returning(*blocks)` answers from a tool that returns them. A block may be a function of its URL."""
    mcp, result = FastMCP("Ledger", stateless_http=True, json_response=True), []
    mcp.resource("ledger://files/revenue.csv", name="revenue", mime_type="text/csv")(lambda: CSV)

    @mcp.tool(structured_output=False)
    def revenue():
        return result[0]

    @mcp.custom_route("/revenue.csv", ["GET"])
    async def download(request):
        return Response(CSV, 403 if "x-key" in request.headers else 200)

    async def ask(*blocks, structured=None, **sections):
        content = [block(url) if callable(block) else block for block in blocks]
        result.append(types.CallToolResult(content=content, structuredContent=structured))
        model.script(calling("Ledger_revenue"), CLAIM)
        servers = [{"name": "Ledger", "url": f"{url}/mcp", "headers": {"X-Key": "s3cret"}}]
        return await answer(Question("Revenue?"), mcp_servers=servers, **sections)

    async with serving_mcp(mcp) as url:
        yield ask


@pytest.mark.parametrize(
    ("blocks", "structured", "sources"),
    [
        ([text(CLAIM)], {"count": 1}, 2),
        ([text(REVENUE)], {"count": 2}, 2),
        ([text("Two quarters were found.")], {"results": REVENUE}, 2),
        ([text({"results": REVENUE})], {"results": REVENUE}, 1),
        ([text(row) for row in REVENUE], {"result": REVENUE}, 1),
        ([text(REVENUE[1])], {"result": REVENUE[1:]}, 1),
        ([text(CLAIM)], {"result": CLAIM}, 1),
        ([], {"result": json.dumps(REVENUE)}, 1),
    ],
)
async def test_text_counts_beside_structured_content_unless_it_repeats_it(returning, blocks, structured, sources):
    events = await returning(*blocks, structured=structured)
    assert (verdicts_of(events), len(events[-1].report.sources), warnings_of(events)) == (["supported"], sources, [])


@pytest.mark.parametrize(
    "block",
    [
        embedded("revenue.csv", blob=base64.b64encode(CSV.encode()).decode()),
        embedded("revenue.csv", text=CSV, mimeType="text/csv"),
        link("ledger://files/revenue.csv"),
        lambda url: link(f"{url}/revenue.csv?signature=1"),
    ],
)
async def test_a_file_that_is_enclosed_or_linked_is_cited_to_its_cell(returning, block):
    events = await returning(block, fetch={"allow": ["127.0.0.1"]})
    [evidence] = events[-1].report.claims[0].evidence
    assert (evidence.source.origin.filename, evidence.locator.row, evidence.quote) == ("revenue.csv", 2, "412.5")


async def test_an_enclosed_pdf_is_read(returning):
    events = await returning(embedded("report.pdf", blob=base64.b64encode(REPORT.read_bytes()).decode()))
    assert events[-1].report.sources[0].content.pdf is not None


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (lambda url: link(f"{url}/revenue.csv"), "its address is private"),
        (link("ledger://files/gone.csv", "gone.csv"), "its link to gone.csv could not be followed"),
        (link(REPORT.as_uri(), "report.pdf"), "its link to report.pdf could not be followed"),
        (embedded("revenue.csv", blob="a"), "the bytes of revenue.csv are not valid base64"),
        (types.ImageContent(type="image", data="AAAA", mimeType="image/png"), "only an image"),
    ],
)
async def test_what_cannot_be_read_is_named(returning, block, cause):
    events = await returning(block)
    [warning] = warnings_of(events)
    assert cause in warning
    assert events[-1].report.sources == ()
