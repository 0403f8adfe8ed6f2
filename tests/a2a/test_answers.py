import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Site

from gateway.rendering import MARK
from tests.a2a.samples import CSV, QUESTION, REVENUE, RIGHT, WRONG
from tests.support.a2a_client import CLAIMS, connect, extensions, file_part, read_until, report_of, rest_of
from tests.support.model_server import Reply, prompt_text
from tests.support.platform import NAMES

AGENT_STACK, ADK = NAMES["agentstack"][0], NAMES["adk"][0]


@pytest.fixture
async def agent(gateway, model):
    model.script(RIGHT)
    async with connect(await gateway(fetch={"allow": ["127.0.0.1"]})) as client:
        yield client


async def test_a_claim_is_cited_with_a_link_that_opens(agent):
    answer = await agent.ask(QUESTION, REVENUE)

    assert (answer.state, answer.text, answer.ending) == ("completed", RIGHT, None)
    [citation] = answer.citations
    assert (answer.cited(citation), citation.title) == (RIGHT, "revenue.csv")
    assert citation.description.startswith("Supported · ")
    assert "“412.5”" in citation.description
    page = await agent.http.get(citation.url)
    assert page.status_code == 200
    assert "412.5" in page.text
    assert answer.steps[0].title == "Reading revenue.csv"


async def test_text_and_claims_arrive_while_the_model_is_still_writing(agent, model):
    model.script(Reply([f"{RIGHT} Costs ", "were ", gate := asyncio.Event(), "$322.9 million."]))
    async with agent.stream(QUESTION, REVENUE) as events:
        seen = await read_until(events, "Costs")
        assert any(CLAIMS in (event.status.message.metadata or {}) for event in seen[1:])
        gate.set()
        answer = await rest_of(events, seen)

    assert [(claim["index"], claim["verdict"]) for claim in answer.claims] == [(0, "supported"), (1, "supported")]
    assert (await agent.http.get(answer.claims[1]["url"])).status_code == 200


async def test_offsets_count_utf16_units_of_the_text_with_its_marks(agent, model):
    model.script(f"## 📈 Results 𝒳\n\n{WRONG} {RIGHT}")
    answer = await agent.ask(QUESTION, REVENUE)

    assert "$311.9 million ⚠" in answer.text
    assert "Check before you rely on this" in answer.text
    assert answer.cited(answer.citations[-1]) == RIGHT
    wrong, right = (answer.between(claim["start_index"], claim["end_index"]) for claim in answer.claims)
    assert (MARK.sub("", wrong), right) == (WRONG, RIGHT)
    report = report_of(await agent.get(answer.task.id))
    assert [report["answer"][claim["start"] : claim["end"]] for claim in report["claims"]] == [WRONG, RIGHT]


async def test_a_contradicted_claim_cites_the_value_of_the_source(agent, model):
    model.script("Revenue was $421.5 million in 2025-Q2.")
    [citation] = (await agent.ask(QUESTION, REVENUE)).citations
    assert citation.description.startswith("Contradicted")
    assert "412.5" in citation.description


async def test_a_claim_on_two_sources_has_two_citations_of_one_range(agent, model):
    model.script("In 2025-Q2, revenue was $412.5 million and headcount was 1,840.")
    staff = {"kind": "data", "data": {"rows": [{"quarter": "2025-Q2", "headcount": 1840}]}, "metadata": {"name": "HR"}}
    first, second = (await agent.ask(QUESTION, REVENUE, staff)).citations

    assert {first.title, second.title} == {"revenue.csv", "HR"}
    assert (first.start_index, first.end_index) == (second.start_index, second.end_index)
    assert first.url != second.url


async def test_a_withheld_claim_leaves_the_others_in_place(gateway, model):
    model.script(f"{WRONG} {RIGHT}")
    async with connect(await gateway(answer={"on_warning": "withhold"})) as agent:
        answer = await agent.ask(QUESTION, REVENUE)
    assert "311.9" not in answer.text
    assert answer.cited(answer.citations[-1]) == RIGHT


async def test_both_platforms_get_their_own_form(agent):
    answer = await agent.ask(QUESTION, REVENUE)
    step, cited = answer.messages[0].metadata, answer.messages[-1].metadata
    assert step[ADK + "ui/trajectory/v1"] == [step[AGENT_STACK + "ui/trajectory/v1"]]
    assert cited[ADK + "ui/citation/v1"] == cited[AGENT_STACK + "ui/citation/v1"]["citations"]
    assert answer.messages[-1].parts == []


async def test_a_finished_task_holds_one_artifact_with_the_answer_and_its_report(agent):
    task = await agent.send(QUESTION, REVENUE)

    assert task == await agent.get(task.id)
    assert task.status.state == "completed"
    [artifact] = task.artifacts
    assert artifact.parts[0].root.text == RIGHT
    assert artifact.metadata[AGENT_STACK + "ui/citation/v1"]["citations"][0]["end_index"] == len(RIGHT)
    [claim] = report_of(task)["claims"]
    assert claim["evidence"] == [{"source": "revenue.csv", "row": 2, "column": 1, "quote": "412.5", "role": "value"}]
    assert [part.root.kind for each in task.history for part in each.parts] == ["text", "data"]


@pytest.mark.parametrize("order", [1, -1])
async def test_a_second_text_part_is_a_source(agent, order):
    answer = await agent.ask(*[QUESTION, "In 2025-Q2, revenue was $412.5 million."][::order])
    assert [citation.title for citation in answer.citations] == ["text"]


async def test_files_of_one_name_stay_apart(agent):
    other = file_part("revenue.csv", b"quarter,headcount\n2025-Q2,1840\n")
    answer = await agent.ask(QUESTION, other, REVENUE)
    assert [citation.title for citation in answer.citations] == ["revenue.csv (2)"]


async def test_a_source_that_fails_is_reported_and_the_rest_is_answered(agent):
    broken = {"kind": "file", "file": {"name": "broken.csv", "bytes": "not base64!"}}
    answer = await agent.ask(QUESTION, broken, REVENUE)

    notice = "broken.csv could not be read: its bytes are not valid base64."
    assert (answer.state, len(answer.citations)) == ("completed", 1)
    assert answer.notices == report_of(await agent.get(answer.task.id))["notices"] == [notice]
    assert notice in answer.text
    assert f"⚠ {notice}" in [step.title for step in answer.steps]


@pytest.mark.parametrize("end", ["drop", "early", "garbage"])
async def test_a_model_that_breaks_off_fails_the_task_and_judged_claims_stay_cited(agent, model, end):
    model.script(Reply(f"{RIGHT} Costs were $32", end=end, pace=0.005))
    answer = await agent.ask(QUESTION, REVENUE)

    assert answer.state == "failed"
    shown = extensions.ErrorExtensionClient(
        extensions.ErrorExtensionSpec.from_agent_card(agent.card)
    ).parse_server_metadata(answer.ending)
    assert shown.error.message == answer.error
    assert [answer.cited(citation) for citation in answer.citations] == [RIGHT]
    assert (await agent.http.get(answer.citations[0].url)).status_code == 200
    task = await agent.get(answer.task.id)
    assert (task.status.state, task.artifacts[0].name) == ("failed", "Incomplete answer")
    assert "incomplete" in report_of(task)["notices"][-1]


async def test_a_question_past_a_limit_is_a_rejected_task(gateway, model):
    async with connect(await gateway(limits={"questions_per_minute": 1})) as agent:
        await agent.ask("Hello")
        answer = await agent.ask("Hello again")
    assert answer.state == "rejected"
    assert "limit" in answer.error


@pytest.mark.parametrize(("prefix", "metadata"), [("", {"skill": "check"}), ("/Check\n", None)])
async def test_a_draft_is_checked_as_it_stands_without_the_model(agent, model, prefix, metadata):
    draft = f"{RIGHT}\u2028\n\n{WRONG} [S1]"
    answer = await agent.ask(prefix + draft, REVENUE, metadata=metadata)

    assert model.requests == []
    assert [bool(claim.get("faults")) for claim in answer.claims] == [False, True]
    assert report_of(await agent.get(answer.task.id))["answer"] == draft


async def test_a_conversation_keeps_its_turns_and_sources(agent, model):
    first = await agent.ask(QUESTION, REVENUE)
    model.script("Costs were $322.9 million in 2025-Q2.")
    second = await agent.ask("And costs?", contextId=first.task.context_id)

    assert [citation.title for citation in second.citations] == ["revenue.csv"]
    assert QUESTION in prompt_text(model.requests[1])
    assert RIGHT in prompt_text(model.requests[1])
    assert (await agent.ask("And costs?")).citations == []


async def test_a_file_sent_again_is_one_source_and_a_changed_one_is_told_from_the_earlier(agent, model):
    await agent.ask(QUESTION, REVENUE, contextId="chat")
    again = await agent.ask(QUESTION, REVENUE, contextId="chat")
    changed = await agent.ask(QUESTION, file_part("revenue.csv", b"quarter,staff\n2025-Q2,9\n"), contextId="chat")

    assert prompt_text(model.requests[1]).count("388.2") == 1
    assert [citation.title for citation in again.citations] == ["revenue.csv"]
    assert [citation.title for citation in changed.citations] == ["revenue.csv (earlier)"]


@pytest.mark.parametrize("form", ["part", "text"])
async def test_a_linked_file_stays_citable_after_its_link_has_gone(agent, form):
    async def serve(_):
        return web.Response(body=CSV, content_type="text/csv")

    app = web.Application()
    app.router.add_get("/revenue.csv", serve)
    async with Site(app) as site:
        link = str(site.make_url("/revenue.csv"))
        parts = [QUESTION, {"kind": "file", "file": {"uri": link}}] if form == "part" else [f"See {link}. {QUESTION}"]
        first = await agent.ask(*parts, contextId="chat")
    second = await agent.ask(QUESTION, contextId="chat")

    assert first.citations[0].title.endswith("revenue.csv")
    assert second.citations[0].title == first.citations[0].title


async def test_a_signed_link_in_a_question_is_read_but_goes_no_further(agent, model, tmp_path):
    async def serve(request):
        return web.Response(body=CSV, content_type="text/csv", status=200 if request.query["sig"] == "s3cret" else 403)

    app = web.Application()
    app.router.add_get("/revenue.csv", serve)
    async with Site(app) as site:
        answer = await agent.ask(f"See {site.make_url('/revenue.csv')}?sig=s3cret. {QUESTION}")

    page = await agent.http.get(answer.citations[0].url)
    assert "s3cret" not in f"{page.text} {await agent.get(answer.task.id)} {model.requests}"
    assert not any(b"s3cret" in file.read_bytes() for file in tmp_path.glob("gateway.db*"))
