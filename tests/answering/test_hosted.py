"""Each hosted provider's format and refusals, on each way to it."""

import json
from dataclasses import replace

import pytest
from structlog.testing import capture_logs

from gateway.answering import chat
from gateway.answering.model import Notice, Prompt, ToolUse, Usage
from gateway.domain.calls import Lead, ToolCall, ToolSpec
from gateway.domain.errors import ModelError
from gateway.domain.question import Turn
from tests.support.hosted_models import KEY, MODELS, THOUGHT, Hosted, prompt_of
from tests.support.model_server import Call, Reply

SEARCH = ToolSpec("search", "Search.", {"type": "object", "properties": {"query": {"type": "string"}}})
ASKED = Prompt("What was revenue?", tools=(SEARCH,))
LOOKING = Reply("Let me look.", calls=[Call("search", {"query": "revenue"}), Call("search", {})])
BOTH = ["direct", "litellm"]


def on(vendors=tuple(MODELS), paths=BOTH):
    def decorate(test):
        test = pytest.mark.parametrize("hosted", vendors, indirect=True)(test)
        return pytest.mark.parametrize("path", paths, indirect=True)(test)

    return decorate


@pytest.fixture
async def hosted(request):
    async with Hosted(request.param) as server:
        yield server


@pytest.fixture
def connect(start, hosted, path):
    return lambda **more: start(hosted.settings(direct=path == "direct", **more))


async def outputs(llm, prompt=ASKED):
    return [output async for output in llm.stream(prompt)]


def of(kind, said):
    return [output for output in said if isinstance(output, kind)]


async def after_calls(llm, prompt=ASKED):
    """The next round's prompt."""
    calls = of(ToolCall, await outputs(llm, prompt))
    return replace(prompt, uses=(*prompt.uses, *(ToolUse(call, f"Result of {call.id[:8]}.") for call in calls)))


def many(number):
    return tuple(replace(SEARCH, name=f"tool_{n}", title=f"Desk tool {n}") for n in range(number))


@on(paths=[*BOTH, "iterator"])
async def test_text_and_usage_arrive_and_reasoning_is_not_text(connect, hosted):
    hosted.script("Umsatz stieg auf 412,5 Mio. € 📈")
    llm = await connect()
    assert hosted.requests == []
    said = await outputs(llm, Prompt("Hello?"))
    assert ("".join(of(str, said)), of(Usage, said)) == ("Umsatz stieg auf 412,5 Mio. € 📈", [Usage(100, 20)])


async def replay(llm, hosted):
    hosted.script(LOOKING, Reply(calls=[Call("search", {"query": "sales"})]), "It rose.")
    prompt = await after_calls(llm, await after_calls(llm))
    assert [json.loads(use.call.arguments) for use in prompt.uses] == [{"query": "revenue"}, {}, {"query": "sales"}]
    assert "".join(of(str, await outputs(llm, prompt))) == "It rose."
    first, second, third = map(prompt_of, hosted.requests)
    assert second.startswith(first)
    assert third.startswith(second)
    assert "Let me look." in third
    assert "skip_thought" not in third


@on()
async def test_a_turn_is_replayed_as_it_came(connect, hosted):
    await replay(await connect(), hosted)
    assert len(hosted.refusals) == (hosted.vendor == "openai")


@on(["anthropic", "gemini", "deepseek"], ["iterator"])
async def test_a_turn_that_litellm_read_is_replayed_as_it_came(connect, hosted):
    await replay(await connect(), hosted)
    assert hosted.refusals == []


@on(["anthropic"], ["litellm"])
async def test_thinking_between_calls_keeps_its_place(connect, hosted):
    hosted.interleaved = True
    await replay(await connect(), hosted)
    assert hosted.refusals == []


@on()
async def test_a_follow_up_question_can_use_tools(connect, hosted):
    hosted.script(LOOKING, "It rose.")
    llm = await connect()
    prompt = await after_calls(llm, replace(ASKED, history=(Turn("user", "Hello?"), Turn("assistant", "Hello."))))
    assert of(Notice, await outputs(llm, prompt)) == []
    assert len(hosted.refusals) <= 1
    assert prompt_of(hosted.requests[1]).startswith(prompt_of(hosted.requests[0]))


@on()
@pytest.mark.parametrize("lead", [None, Lead("another/model", "", {"reasoning_content": "Private."})])
async def test_calls_whose_reasoning_is_gone_are_retold_and_the_tools_stay(connect, hosted, lead):
    hosted.script(LOOKING, "It rose.")
    llm = await connect()
    prompt = replace(ASKED, uses=(ToolUse(ToolCall("lost", "search", "{}", lead), "Nothing was found."),))
    prompt = await after_calls(llm, prompt)
    refused = len(hosted.refusals)
    assert of(Notice, await outputs(llm, prompt)) == []
    first, second = map(prompt_of, hosted.requests)
    assert (second.startswith(first), len(hosted.refusals)) == (True, refused)
    assert "Nothing was found." in first
    assert "Private." not in first


@on(["anthropic"])
async def test_a_prompt_that_was_fitted_afresh_is_still_answered(connect, hosted):
    hosted.script(LOOKING, "It rose.")
    llm = await connect()
    prompt = replace(await after_calls(llm), notes=("Less is shown now.",))
    assert "".join(of(str, await outputs(llm, prompt))) == "It rose."
    assert "different conversation" in hosted.refusals[0]
    assert "tools" in hosted.requests[1]
    assert THOUGHT not in prompt_of(hosted.requests[1])


@on(["anthropic", "gemini", "deepseek"])
async def test_only_claude_has_its_prompt_marked_and_only_if_a_round_may_follow(connect, hosted):
    hosted.script(LOOKING, "It rose.")
    llm = await connect()
    await outputs(llm, await after_calls(llm))
    await outputs(llm, Prompt("Hello?"))
    marks = [json.dumps(body).count('"cache_control"') for body in hosted.requests]
    assert marks == ([1, 2, 0] if hosted.vendor == "anthropic" else [0, 0, 0])
    if hosted.vendor == "anthropic":
        assert all("cache_control" in json.dumps(body["messages"][-1]) for body in hosted.requests[:2])


@on()
async def test_the_last_round_keeps_its_prefix_and_calls_in_it_are_not_made(connect, hosted):
    hosted.script(LOOKING, Reply(calls=[Call("search", {})]), "It rose.")
    llm = await connect()
    said = await outputs(llm, replace(await after_calls(llm), tool_choice="none"))
    assert ("".join(of(str, said)), of(ToolCall | Notice, said)) == ("It rose.", [])
    first, ignored, last = hosted.requests
    assert prompt_of(ignored).startswith(prompt_of(first))
    assert "none" in json.dumps(ignored.get("tool_choice") or ignored["toolConfig"]).lower()
    assert "tools" not in last


@on(["openai"])
async def test_tools_with_reasoning_go_to_the_responses_protocol_unstored(connect, hosted):
    llm = await connect(params={"reasoning_effort": "high", "max_completion_tokens": 900})
    assert [of(Notice, await outputs(llm)) for _ in range(2)] == [[], []]
    assert (hosted.paths, len(hosted.refusals)) == (["responses"] * 2, 1)
    body = hosted.requests[0]
    assert (body["reasoning"], body["max_output_tokens"], body["store"]) == ({"effort": "high"}, 900, False)
    assert [(tool["name"], tool["strict"]) for tool in body["tools"]] == [("search", False)]


@on(["openai"])
async def test_lost_tools_are_told_of_each_time_and_tried_again_later(connect, hosted, monkeypatch):
    hosted.has_responses = False
    llm = await connect()
    with capture_logs() as logs:
        notices = [of(Notice, await outputs(llm)) for _ in range(2)]
    assert all("refused tools" in notice.message for [notice] in notices)
    assert [(line["log_level"], line["asking_again_with"]) for line in logs] == [("warning", "no_tools")]
    hosted.has_responses = True
    later = chat.time.monotonic() + chat.TOOLLESS_SECONDS
    monkeypatch.setattr(chat, "time", type("Clock", (), {"monotonic": lambda: later}))
    assert of(Notice, await outputs(llm)) == []
    assert hosted.paths == ["chat/completions", "chat/completions", "responses"]


@on(["openai", "deepseek"])
async def test_too_many_tools_cost_only_the_surplus(connect, hosted):
    llm = await connect()
    [notice] = of(Notice, await outputs(llm, replace(ASKED, tools=(*many(140), SEARCH))))
    assert "not offered the last 13" in notice.message
    names = [tool.get("function", tool)["name"] for tool in hosted.requests[0]["tools"]]
    assert (len(names), "search" in names) == (128, True)
    assert of(Notice, await outputs(llm)) == []


@on()
async def test_a_faulty_tool_costs_only_itself(connect, hosted):
    faulty = ToolSpec("quote", "Quote.", {"properties": {"faulty": {"type": "string"}}}, "Desk quote")
    llm = await connect()
    [notice] = of(Notice, await outputs(llm, replace(ASKED, tools=(SEARCH, faulty, *many(1)))))
    assert "definition of Desk quote" in notice.message
    assert all(name in json.dumps(hosted.requests[0]["tools"]) for name in ("search", "tool_0"))


@on(["anthropic", "openai"])
async def test_a_refused_parameter_is_named(connect, hosted):
    with pytest.raises(ModelError, match=r"parameter temperature .*model\.params") as caught:
        await outputs(await connect(params={"max_tokens": 900, "temperature": 0}))
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("hosted", "path", "end", "words"),
    [
        *(("gemini", path, "MALFORMED_FUNCTION_CALL", "could not write") for path in ("litellm", "iterator")),
        ("gemini", "direct", "function_call_filter: MALFORMED_FUNCTION_CALL", "could not write"),
        ("gemini", "litellm", "A_REASON_OF_NEXT_YEAR", "error on its server"),
        ("gemini", "litellm", "RECITATION", "content filter"),
        ("gemini", "litellm", "MAX_TOKENS", "token limit"),
        *(("openrouter", path, "error", "error on its server") for path in (*BOTH, "iterator")),
        *(("openrouter", path, "stop/MALFORMED_FUNCTION_CALL", "could not write") for path in BOTH),
        *(("deepseek", path, "insufficient_system_resource", "error on its server") for path in BOTH),
        ("anthropic", "litellm", "refusal", "content filter"),
        ("anthropic", "litellm", "model_context_window_exceeded", "token limit"),
        ("anthropic", "litellm", "overloaded_error", "error on its server"),
        ("openai", "litellm", "max_output_tokens", "token limit"),
        ("openai", "direct", "content_filter", "content filter"),
        ("openai", "direct", "server_error", "error on its server"),
    ],
    indirect=["hosted", "path"],
)
async def test_a_broken_answer_is_not_taken_for_a_whole_one(connect, hosted, end, words):
    hosted.script(Reply("Revenue was 41", end=end))
    said = []
    with pytest.raises(ModelError, match=words):
        async for output in (await connect()).stream(ASKED):
            said.append(output)
    assert "".join(of(str, said)) == "Revenue was 41"


@pytest.mark.parametrize("hosted", ["anthropic", "gemini", "openai"], indirect=True)
async def test_the_providers_usual_variable_gives_the_key(start, hosted, monkeypatch):
    monkeypatch.setenv(f"{hosted.vendor.upper()}_API_KEY", KEY)
    settings = hosted.settings(direct=False, api_key=None)
    if hosted.vendor == "openai":
        monkeypatch.setenv("OPENAI_BASE_URL", settings.pop("api_base"))
    assert of(str, await outputs(await start(settings))) == ["Hello."]


@pytest.mark.parametrize("hosted", ["anthropic"], indirect=True)
async def test_a_provider_is_reached_through_the_proxy_that_the_environment_names(start, hosted, monkeypatch):
    async with Hosted("anthropic") as proxy:
        for name, value in {"http_proxy": proxy.url, "no_proxy": "other.example"}.items():
            monkeypatch.setenv(name, value)
        await outputs(await start(hosted.settings(direct=False)))
    assert (len(proxy.requests), hosted.requests) == (1, [])


@on(paths=["litellm"])
async def test_a_question_of_a_known_shape_is_sent_with_its_own_words_alone(connect, hosted, monkeypatch):
    llm = await connect()
    await outputs(llm, replace(ASKED, question="The first question."))
    monkeypatch.delattr("litellm.acompletion")
    awkward = 'Is "€5" \\1 \\g<0> \\u0041\n\t</s> 📈 right?'
    await outputs(llm, replace(ASKED, question=awkward))
    first, second = (json.dumps(body) for body in hosted.requests)
    assert second == first.replace("The first question.", json.dumps(awkward)[1:-1])
    assert "blank" not in second


@on(["anthropic"], ["litellm"])
async def test_a_litellm_that_ignores_the_client_still_gets_the_real_question(connect, hosted, monkeypatch):
    monkeypatch.setattr("gateway.answering.handover._handing_back", lambda *_: {"client": None})
    llm = await connect()
    assert of(str, await outputs(llm)) == ["Hello."]
    assert [ASKED.question in prompt_of(body) for body in hosted.requests] == [False, True]
