import asyncio
import time

import httpx
import pytest

from protocols.a2a import identity
from tests.a2a.samples import CSV, QUESTION, REVENUE, RIGHT, WRONG
from tests.support.a2a_client import connect, extensions, read_until
from tests.support.model_server import ModelServer, Reply, prompt_text
from tests.support.platform import Platform, drawn_by_kagenti, signing_key

LOOK_UP = {"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"id": "x"}}


@pytest.fixture
async def platform(request):
    async with Platform(getattr(request, "param", "agentstack")) as running:
        yield running


@pytest.fixture
def chat(platform):
    return platform.chat()


@pytest.fixture
async def agent(gateway, model, platform, chat):
    model.script(RIGHT)
    url = await gateway(agentstack={"platform_url": platform.url}, limits={"body_megabytes": 1})
    async with connect(url, chat.headers(url)) as client:
        yield client


async def status_with(url, token):
    async with httpx.AsyncClient(trust_env=False) as http:
        return (await http.post(f"{url}/a2a", json=LOOK_UP, headers={"Authorization": f"Bearer {token}"})).status_code


async def test_only_a_token_that_the_platform_signed_for_this_gateway_gets_in(gateway, platform, chat):
    url = await gateway(agentstack={"platform_url": platform.url}, server={"public_url": "http://localhost:7777"})
    here = "http://localhost:7777/a2a"
    refused = [
        "not a token",
        chat.token,
        chat.sign("http://another-agent.test/a2a"),
        chat.sign(f"{url}/a2a"),
        chat.sign(here, key=signing_key("other")),
        chat.sign(here, exp=int(time.time()) - 5),
        chat.sign(here, exp=None),
        chat.sign(here, sub=None),
        chat.sign(here, iss="someone"),
    ]
    accepted = [chat.sign(here), chat.sign("http://host.docker.internal:7777/a2a", iat=int(time.time()) + 60)]

    assert [await status_with(url, token) for token in refused] == [401] * len(refused)
    assert [await status_with(url, token) for token in accepted] == [200, 200]


async def test_the_platforms_key_is_fetched_once_and_again_when_it_changes(gateway, platform, chat, monkeypatch):
    url = await gateway(agentstack={"platform_url": platform.url})
    assert await asyncio.gather(*(status_with(url, chat.sign(f"{url}/a2a")) for _ in range(3))) == [200] * 3
    assert len(platform.requests) == 1

    monkeypatch.setattr(identity, "KEYS_ASKED_SECONDS", 0)
    old, platform.key = chat.sign(f"{url}/a2a"), signing_key("other")
    assert [await status_with(url, token) for token in (chat.sign(f"{url}/a2a"), old)] == [200, 401]


@pytest.mark.parametrize("platform", ["agentstack", "adk"], indirect=True)
async def test_an_upload_is_cited_and_stays_so_in_a_reopened_chat(agent, platform, chat, model):
    model.script(f"{RIGHT} {WRONG}", RIGHT)
    upload = chat.upload("revenue.csv", CSV)
    first = await agent.ask(QUESTION, upload, contextId=chat.id, metadata=chat.metadata())

    asked, *cited, answered = chat.history
    key = platform.prefix + "ui/citation/v1"
    if platform.scheme == "adk://":
        assert (asked["role"], answered["role"]) == ("ROLE_USER", "ROLE_AGENT")
        assert asked["parts"][1] == {"url": upload["file"]["uri"], "filename": "revenue.csv", "mediaType": "text/csv"}
        citations = [citation for each in cited for citation in each["metadata"][key]]
    else:
        assert (asked["role"], answered["role"], asked["parts"][1]["file"]) == ("user", "agent", upload["file"])
        citations = answered["metadata"][key]["citations"]
    assert (answered["parts"][0]["text"], answered["taskId"]) == (first.text, first.task.id)
    assert citations == [citation.model_dump() for citation in first.citations] != []
    assert chat.token not in str(chat.history)

    second = await agent.ask("Say that again.", contextId=chat.id, metadata=chat.metadata())
    assert [citation.title for citation in second.citations] == ["revenue.csv"]
    earlier = [each["content"] for each in model.requests[1]["messages"] if each["role"] == "assistant"]
    assert earlier == [f"{RIGHT} {WRONG}"]


@pytest.mark.parametrize("platform", ["adk"], indirect=True)
async def test_kagenti_draws_every_citation_live_and_in_a_reopened_chat(agent, platform, chat, model):
    model.script(f"{RIGHT} {RIGHT}")
    other = chat.upload("other.csv", CSV.replace(b"412.5", b"430.0"))
    answer = await agent.ask(QUESTION, REVENUE, other, contextId=chat.id)
    wanted = [citation.model_dump() for citation in answer.citations]
    assert len(wanted) > len({each["start_index"] for each in wanted}) > 1

    assert drawn_by_kagenti(each.model_dump() for each in answer.messages) == (answer.text, wanted)
    text, reopened = drawn_by_kagenti(chat.history[1:])
    assert (text, [each["url"] for each in reopened]) == (answer.text, [each["url"] for each in wanted])
    # A reopened chat applies them as they come, and never merges two.
    edges = [each[edge] for each in reopened for edge in ("start_index", "end_index")]
    assert edges == sorted(edges)
    assert len({each["messageId"] for each in chat.history}) == len(chat.history)


@pytest.mark.parametrize("platform", ["agentstack", "adk"], indirect=True)
async def test_a_platform_is_streamed_no_second_copy_of_the_text(gateway, agent, chat):
    by_token = await agent.ask(QUESTION, REVENUE)
    async with connect(await gateway()) as open_agent:
        by_metadata = await open_agent.ask(QUESTION, REVENUE, metadata=chat.metadata())
        stranger = await open_agent.ask(QUESTION, REVENUE)
        assert [stranger.artifact] == (await open_agent.get(stranger.task.id)).artifacts
    assert (by_token.artifact, by_metadata.artifact) == (None, None)
    assert by_token.text == by_metadata.text == stranger.text == stranger.artifact.parts[0].root.text == RIGHT


async def test_the_platforms_history_is_read_past_its_first_page(agent, chat, model):
    opening = {"role": "user", "parts": [chat.upload("revenue.csv", CSV)]}
    filler = [{"role": role, "parts": [{"kind": "text", "text": "Hi."}]} for role in ("user", "agent") * 60]
    latest = {"role": "user", "parts": [{"kind": "text", "text": "Call me Ishmael."}]}
    chat.history += [opening, *filler, {"artifactId": "a", "parts": []}, latest]
    answer = await agent.ask(QUESTION, contextId=chat.id)

    assert [citation.title for citation in answer.citations] == ["revenue.csv"]
    assert "Call me Ishmael." in prompt_text(model.requests[0])


async def test_a_stopped_answer_is_marked_so_in_the_chat(agent, chat, model):
    model.script(Reply(f"{RIGHT} Costs were", end="stall"))
    async with agent.stream(QUESTION, REVENUE, contextId=chat.id) as events:
        await agent.cancel((await read_until(events, "Costs"))[0].id)
    assert "This answer is incomplete." in chat.history[1]["parts"][0]["text"]


async def test_uploads_that_cannot_be_had_are_reported(agent, platform, chat):
    foreign = platform.chat("user-2").upload("foreign.csv", CSV)
    odd = {"kind": "file", "file": {"uri": "agentstack://../contexts", "name": "odd.csv"}}
    large = chat.upload("large.csv", b"1,2\n" * 300_000)
    answer = await agent.ask(QUESTION, foreign, odd, large, chat.upload("revenue.csv", CSV), contextId=chat.id)

    assert answer.notices == [
        "foreign.csv could not be read: the platform answered with status 404.",
        "odd.csv could not be read: its id is not one that the platform gives.",
        "large.csv could not be read: it is larger than the 1 MB left for this question.",
    ]
    assert len(answer.citations) == 1


async def test_a_history_that_fails_is_reported_and_the_question_is_still_answered(agent, platform, chat):
    platform.history_status = 500
    answer = await agent.ask(QUESTION, REVENUE, contextId=chat.id)

    assert (answer.state, len(answer.citations)) == ("completed", 1)
    assert "earlier messages and uploads could not be read" in answer.text
    assert "will not be there when the chat is reopened" in answer.steps[-1].title


async def test_neither_a_key_nor_another_base_url_redirects_a_credential(gateway, model, platform, chat):
    url = await gateway(agentstack={"platform_url": platform.url}, auth={"keys": {"ann": "key-1"}})
    async with connect(url, {"Authorization": "Bearer key-1"}) as agent, Platform() as other:
        await agent.ask(QUESTION, chat.upload("revenue.csv", CSV), contextId=chat.id)
        assert platform.requests == []

        client = extensions.PlatformApiExtensionClient(extensions.PlatformApiExtensionSpec.from_agent_card(agent.card))
        metadata = client.api_auth_metadata(auth_token=chat.token, base_url=other.url)
        await agent.ask(QUESTION, chat.upload("revenue.csv", CSV), contextId=chat.id, metadata=metadata)
    assert other.requests == []
    assert {authorization for _, _, authorization in platform.requests} == {f"Bearer {chat.token}"}


async def test_no_credential_is_stored_or_returned(agent, platform, chat, tmp_path):
    signed = {"kind": "file", "file": {"uri": f"{platform.url}/a.csv?signature=a-signature"}}
    task = await agent.send(QUESTION, REVENUE, signed, contextId=chat.id, metadata=chat.metadata())

    kept = b"".join(file.read_bytes() for file in tmp_path.glob("gateway.db*")) + task.model_dump_json().encode()
    assert QUESTION.encode() in kept
    for secret in (chat.token, agent.http.headers["Authorization"].split()[1], "a-signature"):
        assert secret.encode() not in kept


async def ask_with_model(url, api_base):
    async with connect(url, {"Authorization": "Bearer key-1"}) as agent:
        offer = extensions.LLMFulfillment(api_base=api_base, api_key="model-key", api_model="granite")
        client = extensions.LLMServiceExtensionClient(extensions.LLMServiceExtensionSpec.single_demand())
        return await agent.ask(
            QUESTION, REVENUE, metadata=client.fulfillment_metadata(llm_fulfillments={"default": offer})
        )


@pytest.fixture
async def offered():
    async with ModelServer(RIGHT) as server:
        yield server


@pytest.fixture
def with_platform_model(gateway, offered):
    """The offered model's server stands for the platform, under the path /v1."""
    agentstack = {"platform_url": offered.url, "platform_model": True}
    return lambda **sections: gateway(**{"agentstack": agentstack, "auth": {"keys": {"ann": "key-1"}}} | sections)


async def test_the_platforms_model_answers_when_configured(with_platform_model, offered, model):
    answer = await ask_with_model(await with_platform_model(), "{platform_url}/api/v1/openai/")
    assert (len(answer.citations), model.requests) == (1, [])
    assert (offered.requests[0]["model"], offered.headers[0]["Authorization"]) == ("granite", "Bearer model-key")


async def test_an_offered_model_is_ignored_unless_configured(with_platform_model, offered, model):
    await ask_with_model(await with_platform_model(agentstack={"platform_url": offered.url}), "{platform_url}/")
    assert (len(model.requests), offered.requests) == (1, [])


async def test_a_model_that_is_not_under_the_platform_is_held_to_the_fetch_rules(with_platform_model, offered, model):
    url = await with_platform_model()
    for api_base in (model.url, "{platform_url}/../other", "{platform_url}/%2e%2e/other", "{platform_url}x"):
        answer = await ask_with_model(url, api_base)
        assert (answer.state, answer.error.partition(":")[0]) == ("rejected", "The model cannot be used")
    assert model.requests == offered.requests == []

    answer = await ask_with_model(await with_platform_model(fetch={"allow": ["127.0.0.1"]}), model.url)
    assert (answer.state, len(model.requests)) == ("completed", 1)
