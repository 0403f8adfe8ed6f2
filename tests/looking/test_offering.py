"""The second look through the doors and the commands."""

import asyncio
import json

import httpx
import pytest

from gateway.service.evaluation.command import ANSWERS
from tests.support.a2a_client import connect, file_part
from tests.support.looks import DOUBTED, FIRM, LOCATED
from tests.support.model_server import Reply, prompt_text
from tests.support.service import metric, run_command
from tests.support.workspace_client import Widget, Workspace

CROPS = file_part("crops.json", json.dumps(FIRM).encode())
CHECKING = {"check-draft": True, "second-look": True}


async def offers(url):
    async with httpx.AsyncClient(base_url=url) as http:
        agents, card, home = [await http.get(path) for path in ("/agents.json", "/.well-known/agent-card.json", "/")]
    return ["second-look" in agents.text, "second-look" in card.text, "Second look" in home.text]


async def test_a_draft_goes_to_no_model_unless_the_operator_allows_it(gateway, looker, looking):
    url = await gateway(**looking(drafts="off"))
    answer = await Workspace(url, pinned=[Widget("Crops", FIRM)], options=CHECKING).ask(DOUBTED)
    assert (await offers(url), looker.requests) == ([False] * 3, [])
    assert "no second look" in str(answer.statuses)


async def test_a_draft_goes_to_the_model_only_if_the_user_asks(gateway, looker, looking):
    looker.script(LOCATED)
    url = await gateway(**looking())
    assert await offers(url) == [True] * 3
    async with connect(url) as agent:
        assert (await agent.ask(f"/check {DOUBTED}", CROPS)).claims[0]["verdict"] == "unsupported"
        assert not looker.requests
        assert (await agent.ask(f"/second-look {DOUBTED}", CROPS)).claims[0]["verdict"] == "supported"
        assert (await agent.ask(DOUBTED, CROPS, metadata={"skill": "second-look"})).claims[0]["verdict"] == "supported"
    answer = await Workspace(url, pinned=[Widget("Crops", FIRM)], options=CHECKING).ask(DOUBTED)
    assert "A model (openai/looker) located 61.3" in answer.chips[0].words
    assert await metric(url, 'gateway_second_look_calls_total{outcome="answered"}') == 3
    assert await metric(url, 'gateway_second_look_figures_total{outcome="matched"}') == 3
    assert await metric(url, 'gateway_second_look_tokens_total{direction="input"}') == 300


async def test_the_writer_is_told_of_its_earlier_warnings(gateway, model):
    model.script("Turnips came to 77.7.")
    url = await gateway()
    workspace = Workspace(url, pinned=[Widget("Crops", FIRM)])
    await workspace.ask("Turnips?")
    assert "failed a check" not in prompt_text(model.requests[-1])
    await workspace.ask("And now?")
    told = [prompt_text(model.requests[-1])]
    async with connect(url) as agent:
        first = await agent.ask("Turnips?", CROPS)
        await agent.ask("And now?", context_id=first.task.context_id)
    for text in (*told, prompt_text(model.requests[-1])):
        assert "bear them out:\n- 77.7: could not be traced to the sources." in text


async def test_jobs_run_at_once_and_reports_keep_their_order(tmp_path, looker, looking):
    both = asyncio.Event()

    def reply(_):
        if len(looker.requests) == 2:
            both.set()
        return Reply([both, LOCATED])

    looker.script(reply)
    cases = [{"id": n, "answer": DOUBTED, "sources": [{"id": "crops", "records": FIRM}]} for n in range(3)]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    arguments = ("check", "--batch", "cases.jsonl", "--second-look", "--jobs", "2")
    _, out, _ = await run_command(*arguments, cwd=tmp_path, **looking(drafts="off"))
    reports = map(json.loads, out.splitlines())
    assert [(each["id"], each["claims"][0]["verdict"]) for each in reports] == [(n, "supported") for n in range(3)]


async def test_check_asks_a_model_only_with_the_flag(tmp_path, looker, looking):
    looker.script(LOCATED)
    (tmp_path / "draft.md").write_text(DOUBTED)
    (tmp_path / "crops.json").write_text(json.dumps(FIRM))
    assert (await run_command("check", "draft.md", "crops.json", cwd=tmp_path, **looking()))[0] == 1
    status, out, _ = await run_command("check", "draft.md", "crops.json", "--second-look", cwd=tmp_path, **looking())
    assert (status, "A model (openai/looker) located 61.3" in out, len(looker.requests)) == (0, True, 1)


@pytest.mark.parametrize("arguments", [["evaluate"], ["check", "a.md", "b.csv", "--second-look"]])
async def test_without_a_language_model_it_says_so(tmp_path, arguments):
    status, _, error = await run_command(*arguments, cwd=tmp_path)
    assert (status, "needs a language model" in error) == (2, True)


async def test_evaluate_sets_a_model_beside_the_rules(tmp_path, looker, looking):
    looker.script("F1: none")
    status, out, progress = await run_command("evaluate", "--jobs", "4", cwd=tmp_path, **looking())
    rows = {
        cells[0]: cells[1:]
        for line in out.splitlines()
        if (cells := [*filter(None, map(str.strip, line.split("   ")))])
    }
    count, calls = len(ANSWERS.read_text("utf-8").splitlines()), len(looker.requests)
    assert (status, progress.splitlines()[-1]) == (0, f"Answer {count} of {count}")
    assert (rows["Calls"], rows["Input tokens"]) == (["0", str(calls)], ["0", f"{100 * calls:,}"])
    alone, helped, _ = rows["Right look-ups vouched for, with their cell"]
    assert alone == helped


async def test_evaluate_stops_at_a_model_that_cannot_be_used(tmp_path, looker, looking):
    looker.script(Reply(status=401))
    status, out, error = await run_command("evaluate", cwd=tmp_path, **looking())
    assert (status, out, "second_look.model.api_key" in error, len(looker.requests)) == (2, "", True, 1)
