"""One running service, asked the same through Workspace's rules and through the official A2A client."""

from pathlib import Path

import aiohttp
import pytest

from tests.support.a2a_client import connect, file_part, report_of
from tests.support.mcp_server import financial_data
from tests.support.questions import REVENUE
from tests.support.workspace_client import Widget, Workspace, attachment

ANNUAL_REPORT = (Path(__file__).parent.parent / "gateway/sample/annual-report.pdf").read_bytes()


async def through_both(url, question, widgets=(), parts=()):
    async with connect(url) as agent:
        streamed = await agent.ask(question, *parts)
        report = report_of(await agent.get(streamed.task.id))
    return await Workspace(url, pinned=widgets).ask(question), streamed, report


async def page(url):
    async with aiohttp.request("GET", url, raise_for_status=True) as response:
        return await response.text()


async def test_a_table_gives_the_same_claims_and_evidence(gateway, model):
    claims = ["Revenue was $412.5 million in Q2 2025.", "It grew 6.3% from Q1.", "Gross margin was 44.3% in Q2 2025."]
    model.script(" ".join(claims))
    part = {"kind": "data", "data": {"results": REVENUE}}
    shown, streamed, report = await through_both(await gateway(), "How was Q2?", [Widget("Revenue", REVENUE)], [part])

    assert [claim["verdict"] for claim in report["claims"]] == ["supported", "computed", "contradicted"]
    cited = [*claims[:2], "44.3%"]
    assert [streamed.cited(citation) for citation in streamed.citations] == cited
    assert shown.text.partition("\n")[0] == streamed.text.partition("\n")[0]
    for text, claim, chip, citation in zip(cited, report["claims"], shown.chips, streamed.citations, strict=True):
        assert chip.after.removesuffix(" ⚠ (source differs)").endswith(text)
        for evidence in claim["evidence"]:
            assert evidence["quote"] in chip.words
            assert evidence["quote"] in citation.description
            assert evidence["quote"] in await page(citation.url)


async def test_a_pdf_gives_the_same_claims_pages_and_boxes_with_no_key(gateway):
    widget, part = attachment("report.pdf", ANNUAL_REPORT), file_part("report.pdf", ANNUAL_REPORT)
    shown, streamed, report = await through_both(await gateway(), "What was net income in 2024?", [widget], [part])

    assert shown.text == streamed.text
    assert {claim["verdict"] for claim in report["claims"]} == {"supported"}
    for claim, chip in zip(report["claims"], shown.chips, strict=True):
        boxes = [box | {"page": evidence["page"]} for evidence in claim["evidence"] for box in evidence["boxes"]]
        assert boxes
        assert [pytest.approx({key: box[key] for key in boxes[0]}, abs=0.1) for box in chip.boxes] == boxes


async def test_the_example_tool_is_cited_as_its_matching_widget_with_no_key(gateway):
    async with financial_data() as example:
        question = "use the financial data tool to get company revenue data for AAPL"
        shown, streamed, report = await through_both(await gateway(**example), question)

    found, description = (
        "Found a matching widget: Company Revenue",
        "Quarterly revenue of one company (invented figures).",
    )
    assert {claim["verdict"] for claim in report["claims"]} == {"supported"}
    assert "88,975.8" in shown.text

    assert ("INFO", found) in shown.statuses
    assert {chip.name for chip in shown.chips} == {"Company Revenue*"}
    info = shown.chips[0].info
    assert (info["type"], info["origin"], info["widget_id"]) == ("widget", "Financial Data Widgets", "company_revenue")
    assert (info["description"], info["metadata"]["input_args"]) == (description, {"ticker": "AAPL"})

    assert found in [step.title for step in streamed.steps]
    citation = streamed.citations[0]
    assert citation.title.startswith("Company Revenue*")
    assert description in citation.description
    assert "ticker: AAPL" in citation.description
    assert "get_company_revenue_data" in await page(citation.url)


async def test_a_file_gives_the_model_the_same_prompt(gateway, model):
    widget, part = attachment("report.pdf", ANNUAL_REPORT), file_part("report.pdf", ANNUAL_REPORT)
    await through_both(await gateway(), "What was net income in 2024?", [widget], [part])
    over_a2a, in_workspace = (request["messages"][-1]["content"] for request in model.requests)
    assert over_a2a.partition("Using the sources")[0] == in_workspace.partition("Using the sources")[0]


async def test_a_follow_up_on_the_example_tool_keeps_its_citations_with_no_key(gateway):
    question, follow_up = "use the financial data tool to get company revenue data for AAPL", "Which was the highest?"
    async with financial_data() as example, connect(url := await gateway(**example)) as agent:
        workspace = Workspace(url)
        await workspace.ask(question)
        shown = await workspace.ask(follow_up)
        streamed = await agent.ask(follow_up, contextId=(await agent.ask(question)).task.context_id)
    assert shown.text == streamed.text
    assert "97,410.5" in shown.text
    assert [chip.name for chip in shown.chips] == [each.title for each in streamed.citations] == ["Company Revenue*"]


async def test_a_source_that_disagrees_is_not_cited_as_support(gateway, model):
    model.script("Revenue was $412.5 million in Q2 2025.")
    files = {f"{value}.csv": f"quarter,revenue_musd\n2025-Q2,{value}\n".encode() for value in (412.5, 430)}
    widgets, parts = ([each(*file) for file in files.items()] for each in (attachment, file_part))
    shown, streamed, _ = await through_both(await gateway(), "How was Q2?", widgets, parts)
    expected = {"412.5.csv": "Supported", "430.csv": "This source disagrees"}
    assert {chip.name: chip.details[0]["Verdict"] for chip in shown.chips} == expected
    assert {each.title: each.description.partition(" · ")[0] for each in streamed.citations} == expected


async def test_a_withheld_claim_is_cited_without_its_figure(gateway, model):
    model.script("Revenue was $300 million in Q2 2025.")
    url, part = await gateway(answer={"on_warning": "withhold"}), {"kind": "data", "data": {"results": REVENUE}}
    shown, streamed, _ = await through_both(url, "How was Q2?", [Widget("Revenue", REVENUE)], [part])
    assert "300" not in shown.text + shown.chips[0].words + streamed.text
    assert streamed.citations[0].description.startswith("Contradicted · Withheld: the sources give $412.5 million")
