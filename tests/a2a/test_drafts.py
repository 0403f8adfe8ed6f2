import pytest
from a2a.client.errors import A2AClientJSONRPCError

from tests.a2a.samples import CSV, REVENUE, RIGHT, WRONG
from tests.support.a2a_client import connect, file_part, report_of
from tests.support.platform import Platform
from tests.support.word import word_file

NOTE = file_part("Q2 note.docx", word_file(RIGHT, WRONG))


@pytest.fixture
async def agent(gateway):
    async with connect(await gateway()) as client:
        yield client


@pytest.mark.parametrize(
    ("parts", "metadata"),
    [
        (["/check q2 note.docx", file_part("older.html", b"<p>Costs fell.</p>"), REVENUE, NOTE], None),
        (["/check", REVENUE, NOTE], None),
        ([NOTE, REVENUE], {"skill": "check"}),
        ([NOTE, REVENUE, NOTE], {"skill": "check"}),
    ],
)
async def test_a_file_is_checked_and_each_claim_says_where_it_is(agent, parts, metadata):
    answer = await agent.ask(*parts, metadata=metadata)
    report = report_of(await agent.get(answer.task.id))
    assert (report["draft"], report["answer"]) == ("Q2 note.docx", f"{RIGHT}\n\n{WRONG}\n")
    assert [(claim["verdict"], claim["where"]) for claim in answer.claims] == [
        ("supported", "paragraph 1"),
        ("contradicted", "paragraph 2"),
    ]
    assert "In the draft: paragraph 2." in answer.text
    assert {citation.title for citation in answer.citations} == {"revenue.csv"}


@pytest.mark.parametrize("words", ["/check", "/check note.docx"])
async def test_a_draft_that_was_not_attached_is_not_passed_as_clean(agent, words):
    with pytest.raises(A2AClientJSONRPCError, match="no draft to check"):
        await agent.send(words, REVENUE)


async def test_a_draft_that_cannot_be_read_fails_with_its_cause(agent):
    answer = await agent.ask("/check", file_part("note.docx", word_file(RIGHT)[:-200]), REVENUE)
    assert (answer.state, answer.error) == ("failed", "note.docx could not be read: it is damaged or cut short.")


async def test_an_earlier_version_does_not_bear_out_the_draft(agent):
    first = await agent.ask("What was revenue?", file_part("note.docx", word_file(WRONG, "Old.")), REVENUE)
    second = await agent.ask("/check", file_part("note.docx", word_file(WRONG)), contextId=first.task.context_id)
    assert [claim["verdict"] for claim in second.claims] == ["contradicted"]


async def test_a_draft_uploaded_to_the_platform_is_no_source_for_the_next(gateway):
    async with Platform("agentstack") as platform:
        chat, url = platform.chat(), await gateway(agentstack={"platform_url": platform.url})
        async with connect(url, chat.headers(url)) as agent:
            uploads = chat.upload("v1.docx", word_file(WRONG, "Old.")), chat.upload("revenue.csv", CSV)
            await agent.ask("/check", *uploads, contextId=chat.id)
            second = await agent.ask("/check", chat.upload("v2.docx", word_file(WRONG)), contextId=chat.id)
    assert [claim["verdict"] for claim in second.claims] == ["contradicted"]
    assert {citation.title for citation in second.citations} == {"revenue.csv"}
