"""What every way to a language model promises, over a real socket."""

import asyncio
import json
import socket
from contextlib import aclosing

import pytest

from gateway.answering.model import Fallback, Prompt, ToolUse, Usage
from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.errors import ModelError
from tests.support.model_server import Call, ModelServer, Reply, prompt_text

KEY = "sk-secret-4711"
HELLO = Prompt("Hello?")
SEARCH = ToolSpec("search", "Search the sources.", {"type": "object", "properties": {"query": {"type": "string"}}})
WITH_TOOLS = Prompt("Hello?", tools=(SEARCH,))


pytestmark = pytest.mark.parametrize("path", ["direct", "litellm", "iterator"], indirect=True)


@pytest.fixture
def connect(start, path, model):
    defaults = {"name": "openai/scripted", "api_base": model.url, "api_key": KEY, "retries": 0}
    return lambda **settings: start(defaults | settings | {"direct": path == "direct"})


async def outputs(llm, prompt=HELLO):
    return [output async for output in llm.stream(prompt)]


def text_of(said):
    return "".join(output for output in said if isinstance(output, str))


async def failure(llm, prompt=HELLO):
    """What the model said before it failed, and the error."""
    said = []
    with pytest.raises(ModelError) as caught:
        async for output in llm.stream(prompt):
            said.append(output)
    return said, caught.value


async def test_text_and_usage_arrive(connect, model):
    model.script(Reply("Umsatz stieg auf 412,5 Mio. € 📈", usage=(31, 9)))
    said = await outputs(await connect())
    assert text_of(said) == "Umsatz stieg auf 412,5 Mio. € 📈"
    assert said[-1] == Usage(31, 9)


async def test_the_request_has_the_name_key_and_params_and_starting_sends_none(connect, model):
    params = {"temperature": 0.2, "extra_headers": {"X-Team": "credit"}, "extra_body": {"top_k": 5}}
    llm = await connect(name="openai/acme/large", params=params)
    assert model.requests == []
    await outputs(llm)
    [body], [headers] = model.requests, model.headers
    assert (body["model"], body["temperature"], body["top_k"], body["stream"]) == ("acme/large", 0.2, 5, True)
    assert (headers["Authorization"], headers["X-Team"]) == (f"Bearer {KEY}", "credit")


async def test_a_server_of_ones_own_needs_no_key(connect, model):
    assert text_of(await outputs(await connect(api_key=None))) == "Hello."


async def test_text_is_passed_on_before_the_rest_is_written(connect, model):
    gate = asyncio.Event()
    model.script(Reply(["First", gate, " second"]))
    async with aclosing((await connect()).stream(HELLO)) as stream:
        assert await anext(stream) == "First"
        gate.set()
        assert await anext(stream) == " second"


async def test_tool_calls_are_put_together(connect, model):
    model.script(Reply("Looking.", calls=[Call("search", {"query": "order backlog"}), Call("search", '{"query": ')]))
    said = await outputs(await connect(), WITH_TOOLS)
    first, second = (output for output in said if isinstance(output, ToolCall))
    assert (first.name, json.loads(first.arguments)) == ("search", {"query": "order backlog"})
    assert second.arguments == '{"query": '
    assert first.id != second.id
    assert model.requests[0]["tools"][0]["function"]["parameters"] == SEARCH.schema


async def test_reasoning_is_not_text(connect, model):
    model.script(Reply([{"reasoning_content": "Hmm, 999."}, {"reasoning": "Or 998."}, "It is 412.5."]))
    assert text_of(await outputs(await connect())) == "It is 412.5."


@pytest.mark.parametrize(
    ("status", "message", "advice", "transient"),
    [
        (401, "Incorrect API key", "model.api_key", False),
        (404, "No such model", "model.name", False),
        (400, "This model's maximum context length is 4096 tokens", "model.context_tokens", False),
        (400, "Temperature is out of range", "model.params", False),
        (429, "Slow down", "rate limit", True),
        (429, "insufficient_quota", "credit", False),
        (500, "Oops", "HTTP 500", True),
    ],
)
async def test_an_http_error_says_what_to_fix_and_echoes_nothing(connect, model, status, message, advice, transient):
    model.script(Reply(status=status, error=f"{message}: {KEY}"))
    said, error = await failure(await connect())
    assert advice in str(error)
    assert error.transient is transient
    assert not any(private in str(error) for private in (KEY, message, model.url))
    assert (said, len(model.requests)) == ([], 1)


@pytest.mark.parametrize(
    ("end", "words"),
    [
        ("early", "broke off"),
        ("drop", "broke off"),
        ("garbage", "not a chat completion stream"),
        ("error", "error on its server"),
        ("length", "token limit"),
        ("content_filter", "content filter"),
        ("stall", "model.stall_seconds"),
    ],
)
async def test_an_unfinished_answer_fails_after_its_text_and_is_not_asked_for_again(connect, model, end, words):
    gate = asyncio.Event()
    model.script(Reply(["Revenue was 41", gate], end=end))
    llm = await connect(retries=2, stall_seconds=1.5 if end == "stall" else 60)
    async with aclosing(llm.stream(HELLO)) as stream:
        assert await anext(stream) == "Revenue was 41"
        gate.set()
        with pytest.raises(ModelError, match=words):
            async for _ in stream:
                pass
    assert len(model.requests) == 1


async def test_a_half_written_tool_call_is_not_made(connect, model):
    model.script(Reply(calls=[Call("search", '{"query": "ba')], end="length"))
    said, error = await failure(await connect(), WITH_TOOLS)
    assert "token limit" in str(error)
    assert not any(isinstance(output, ToolCall) for output in said)


async def test_a_server_that_never_responds_has_stalled(connect, model):
    model.script(lambda body: asyncio.Event().wait())
    _, error = await failure(await connect(stall_seconds=0.3))
    assert "model.stall_seconds" in str(error)


@pytest.mark.parametrize("text", ["", " \n"])
async def test_an_empty_answer_is_an_error(connect, model, text):
    model.script(text)
    said, error = await failure(await connect())
    assert "empty answer" in str(error)
    assert text_of(said) == ""


async def test_a_server_that_is_down_is_not_named_by_its_address(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        _, error = await failure(await connect(api_base=f"http://127.0.0.1:{unused.getsockname()[1]}/{KEY}/v1"))
    assert "could not be reached" in str(error)
    assert KEY not in str(error)


async def test_closing_the_stream_hangs_up(connect, model):
    model.script(Reply("First", end="stall"))
    async with aclosing((await connect()).stream(HELLO)) as stream:
        await anext(stream)
        assert not model.hung_up.is_set()
    await asyncio.wait_for(model.hung_up.wait(), 20)


async def test_cancelling_the_reader_hangs_up(connect, model):
    model.script(Reply("First", end="stall"))
    async with aclosing((await connect()).stream(HELLO)) as stream:
        await anext(stream)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(stream), 0.05)
        await asyncio.wait_for(model.hung_up.wait(), 20)


@pytest.mark.parametrize(
    ("status", "message"),
    [(400, "llama2 does not support tools"), (500, "tools param requires --jinja flag")],
)
async def test_a_server_without_tools_answers_without_them(connect, model, status, message):
    model.script(lambda body: Reply(status=status, error=message) if "tools" in body else "Fine.")
    llm = await connect()
    used = Prompt("Hello?", tools=(SEARCH,), uses=(ToolUse(ToolCall("1", "search", "{}"), "Nothing was found."),))
    assert llm.calls_tools
    assert text_of(await outputs(llm, used)) == "Fine."
    assert [message["role"] for message in model.requests[1]["messages"]] == ["system", "user"]
    assert "Nothing was found." in prompt_text(model.requests[1])
    assert not llm.calls_tools
    await outputs(llm, WITH_TOOLS)
    assert len(model.requests) == 3


async def test_one_faulty_tool_does_not_switch_tools_off(connect, model):
    model.script("Fine.", Reply(status=400, error="Unsupported schema for function 'search'"), "Fine.")
    llm = await connect()
    for _ in range(3):
        assert text_of(await outputs(llm, WITH_TOOLS)) == "Fine."
    assert ["tools" in body for body in model.requests] == [True, True, False, True]


async def test_a_server_that_counts_no_tokens_still_answers(connect, model):
    refusal = Reply(status=400, error="Unrecognized request argument: stream_options")
    model.script(lambda body: refusal if "stream_options" in body else Reply("Fine.", usage=None))
    assert text_of(await outputs(await connect())) == "Fine."


async def test_no_tools_are_offered_in_the_last_round_or_when_switched_off(connect, model):
    await outputs(await connect(), Prompt("Hello?", tools=(SEARCH,), tool_choice="none"))
    await outputs(await connect(tools=False), WITH_TOOLS)
    assert ["tools" in body for body in model.requests] == [False, False]


@pytest.mark.parametrize("fault", [Reply(status=429), Reply(status=503), Reply("\n", end="early")])
async def test_a_passing_fault_before_the_first_token_is_retried_unseen(connect, model, fault):
    model.script(fault, "Fine.")
    assert await outputs(await connect(retries=1)) == ["Fine.", Usage(100, 20)]


@pytest.mark.parametrize("fault", [Reply(status=401), Reply(status=429, headers={"Retry-After": "3600"})])
async def test_what_waiting_will_not_cure_is_not_retried(connect, model, fault):
    model.script(fault, "Fine.")
    await failure(await connect(retries=3))
    assert len(model.requests) == 1


async def test_a_fallback_says_that_it_answers(connect, model):
    model.script(Reply(status=500))
    async with ModelServer("Spare.") as spare:
        llm = await connect(retries=1, fallbacks=[{"name": "openai/spare", "api_base": spare.url}])
        fallback, text, _ = await outputs(llm)
    assert isinstance(fallback, Fallback)
    assert (fallback.model, text, len(model.requests)) == ("openai/spare", "Spare.", 2)
    assert "openai/scripted" in fallback.message
    assert "Authorization" not in spare.headers[0]


async def test_no_fallback_follows_the_first_token(connect, model):
    model.script(Reply("Revenue was", end="early"))
    async with ModelServer() as spare:
        said, _ = await failure(await connect(fallbacks=[{"name": "openai/spare", "api_base": spare.url}]))
    assert (text_of(said), spare.requests) == ("Revenue was", [])


async def test_when_every_model_fails_each_is_named(connect, model):
    model.script(Reply(status=500), Reply(status=401))
    said, error = await failure(await connect(fallbacks=[{"name": "openai/spare", "api_base": model.url}]))
    assert said == []
    assert "openai/scripted failed" in str(error)
    assert "openai/spare did not accept" in str(error)


async def test_a_server_that_refuses_tool_choice_keeps_its_tools_for_the_next_question(connect, model):
    refusal = Reply(status=400, error="tool_choice is not supported")
    model.script(lambda body: refusal if "tool_choice" in body else "Fine.")
    llm, use = await connect(), ToolUse(ToolCall("1", "search", "{}"), "Nothing was found.")
    last = Prompt("Hello?", tools=(SEARCH,), uses=(use,), tool_choice="none")
    assert await outputs(llm, last) == ["Fine.", Usage(100, 20)]
    assert llm.calls_tools
