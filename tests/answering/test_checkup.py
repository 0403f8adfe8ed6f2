"""What `doctor` says of a model."""

import re
from datetime import date
from pathlib import Path

import pytest

from gateway.answering.checkup import retirement
from gateway.settings import ModelChoice
from tests.support.hosted_models import Hosted
from tests.support.model_server import Reply
from tests.support.service import run_command

ROOT = Path(__file__).parents[2]
PROXY = "http://proxy.example/v1"


@pytest.mark.parametrize(
    ("choice", "today", "words"),
    [
        ({"name": "anthropic/claude-sonnet-4-5"}, "2026-11-30", "was retired on 2026-11-30. Its successor is claude-"),
        ({"name": "claude-sonnet-4-5"}, "2026-10-01", "will be retired on 2026-11-30"),
        ({"name": "openai/gemini-2.5-pro", "api_base": PROXY}, "2026-12-26", "was retired on 2026-12-01"),
        ({"name": "deepseek/deepseek-chat"}, "2026-12-26", "was retired on 2026-07-24"),
        ({"name": "anthropic/claude-sonnet-4-5"}, "2026-01-01", None),
        ({"name": "hosted_vllm/gpt-5"}, "2026-12-26", None),
        ({"name": "openai/my-own", "api_base": PROXY}, "2026-12-26", None),
    ],
)
def test_a_retirement_is_told_from_three_months_before(choice, today, words):
    said = retirement(ModelChoice(**choice), date.fromisoformat(today))
    assert words in said if words else said is None


def test_no_example_names_a_model_with_an_end_date():
    texts = [(ROOT / name).read_text() for name in ("README.md", "config.toml", "deploy/config.toml", "docs/models.md")]
    names = {name for text in texts for name in re.findall(r'name = "(\w+/[^"]+)"', text)}
    assert len(names) > 2
    assert [said for name in names if (said := retirement(ModelChoice(name=name), date(9000, 1, 1)))] == []


async def findings(tmp_path, **sections):
    _, out, _ = await run_command("doctor", cwd=tmp_path, **sections)
    return [
        (level, words) for line in out.splitlines() for level, part, words in [line.split(None, 2)] if part == "model"
    ]


@pytest.mark.parametrize(("context_tokens", "levels"), [(16_000, ["ok", "FIX"]), (3000, ["ok"])])
async def test_doctor_compares_ollamas_window_with_the_prompt(configured, model, tmp_path, context_tokens, levels):
    model.ollama = [{"name": "other:8b", "context_length": 512}, {"name": "scripted:latest", "context_length": 4096}]
    found = await findings(tmp_path, **configured(model={"context_tokens": context_tokens}))
    assert [level for level, _ in found] == levels
    assert all("4096 tokens" in words and "OLLAMA_CONTEXT_LENGTH=17000" in words for _, words in found[1:])


async def test_doctor_tells_of_refused_tools_and_of_a_retirement(configured, model, tmp_path):
    model.script(lambda body: Reply(status=400, error="does not support tools") if "tools" in body else "Hello.")
    ok, tools, retired = await findings(tmp_path, **configured(model={"name": "openai/claude-sonnet-4-5"}))
    assert [level for level, _ in (ok, tools, retired)] == ["ok", "note", "note"]
    assert ("refused tools" in tools[1], "2026-11-30" in retired[1]) == (True, True)


async def test_doctor_names_a_refused_parameter(configured, tmp_path):
    async with Hosted("anthropic") as hosted:
        model = hosted.settings(direct=True, params={"temperature": 0})
        [(level, words)] = await findings(tmp_path, **configured(model=model))
    assert (level, "parameter temperature" in words) == ("FIX", True)
