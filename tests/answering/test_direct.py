"""What only the direct reader does, and a request's own model."""

import json
import subprocess
import sys
from contextlib import aclosing

import pytest

from gateway.answering.completion import Completion
from gateway.answering.model import Prompt
from gateway.answering.models import Models
from gateway.domain.errors import ModelError
from gateway.domain.question import Endpoint
from gateway.settings import ConfigError, FetchSettings, ModelSettings
from gateway.sources.fetch import Fetcher
from tests.support.model_server import Reply


@pytest.fixture
async def models(model):
    async with aclosing(Models(ModelSettings(name="openai/scripted", api_base=model.url, retries=0))) as models:
        await models.start()
        yield models


async def texts(llm):
    return [output async for output in llm.stream(Prompt("Hello?")) if isinstance(output, str)]


def event(text):
    return b"data:" + json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False).encode() + b"\r\n\r\n"


async def test_deltas_that_arrive_together_go_on_together(models, model):
    model.script(Reply([event("a") + b": ping\n\n" + event("b") + event("c")]))
    assert await texts(models.configured) == ["abc"]


async def test_an_event_may_be_cut_at_any_byte(models, model):
    model.script(Reply([bytes([byte]) for byte in event("€ 5 📈")], pace=0.001))
    assert await texts(models.configured) == ["€ 5 📈"]


@pytest.mark.parametrize("data", [b"[]", b'{"choices": [7]}', b'{"choices": [{"delta": {"content": 7}}]}', b"{"])
async def test_a_malformed_chunk_is_never_skipped(models, model, data):
    model.script(Reply(["Revenue was 4", b"data: " + data + b"\n\n", "2.5."]))
    with pytest.raises(ModelError, match="not a chat completion stream"):
        await texts(models.configured)


async def test_a_redirect_is_not_followed(models, model):
    model.script(Reply(status=307, headers={"Location": f"{model.url}/chat/completions"}), "Fine.")
    with pytest.raises(ModelError, match="redirect"):
        await texts(models.configured)
    assert len(model.requests) == 1


async def test_a_requests_own_model_is_held_to_the_fetch_rules_unless_trusted(models, model):
    async with aclosing(Fetcher(FetchSettings())) as fetcher:
        with pytest.raises(ModelError, match=r"fetch\.allow"):
            await texts(models.at(Endpoint("ibm/granite", model.url), fetcher.session))
        assert model.requests == []
        trusted = Endpoint("ibm/granite", model.url + "/", {"Authorization": "Bearer t"}, trusted=True)
        assert await texts(models.at(trusted, fetcher.session)) == ["Hello."]
    assert (model.requests[0]["model"], model.headers[0]["Authorization"]) == ("ibm/granite", "Bearer t")


def test_calls_that_share_an_index_stay_apart():
    completion = Completion("m")
    calls = [{"index": 0, "id": name, "function": {"name": name, "arguments": {"n": 1}}} for name in "ab"]
    completion.add([{"choices": [{"delta": {"tool_calls": calls}, "finish_reason": "stop"}]}])
    assert [(call.name, call.arguments) for call in completion.finish()] == [("a", '{"n": 1}'), ("b", '{"n": 1}')]


async def test_a_name_without_a_provider_stops_the_start():
    async with aclosing(Models(ModelSettings(name="my-model"))) as models:
        with pytest.raises(ConfigError, match=r"model\.name"):
            await models.start()


def test_litellm_is_not_imported_unless_it_is_configured():
    code = "import sys, gateway.answering.models; sys.exit('litellm' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
