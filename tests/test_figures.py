"""Each figure's own verdict, as the doors, the pages and the terminal show it."""

import asyncio
import json
from importlib.metadata import version

import lxml.html
import pytest

from gateway.service.cli import main
from tests.support.a2a_client import connect, read_until, rest_of
from tests.support.figures import DOUBTED, GOOD, LOCATED, LOOKER, RATES, UNTRACED, WRONG, set_verdicts
from tests.support.model_server import Reply, prompt_text
from tests.support.workspace_client import Widget, Workspace

MIXED = f"🚢 Yields were {GOOD}, {DOUBTED}, {WRONG} and {UNTRACED}."
MARKED = f"🚢 Yields were {GOOD}, {DOUBTED} △ (confirm), {WRONG} ⚠ (source differs) and {UNTRACED} ⚠ (not traced)."
BEFORE = f"Before, it was {LOCATED}."
FOUND = "3.72% is year_2 on 2025-06-30"
TABLE = f"| Date | 2y | 10y |\n|---|--:|--:|\n| March | {WRONG} | {LOCATED} |\n| June | {GOOD} |\n| May | | |\n\nDone."
DATA = {"kind": "data", "data": {"rates": RATES}, "metadata": {"name": "rates"}}


@pytest.fixture(autouse=True)
def verdicts(monkeypatch):
    set_verdicts(monkeypatch)


@pytest.fixture
async def workspace(gateway, model):
    return Workspace(await gateway(), pinned=[Widget("Rates", RATES)])


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("gateway.service.cli.configure_logs", lambda _: None)
    (tmp_path / "rates.json").write_text(json.dumps(RATES))

    def run(draft, *flags):
        (tmp_path / "draft.md").write_text(draft)
        return main(
            ["check", str(tmp_path / "draft.md"), str(tmp_path / "rates.json"), *flags]
        ), capsys.readouterr().out

    return run


async def test_workspace_cites_each_figure_of_a_claim_that_warns(workspace, model):
    model.script(f"{MIXED} {BEFORE}")
    answer = await workspace.ask("Yields?")
    good, doubted, wrong, located = answer.chips
    assert answer.text.startswith(f"{MARKED} {BEFORE}")
    assert (good.after[-5:], good.details[0]["Verdict"], good.details[0]["Quote"]) == (GOOD, "Supported", "4.24")
    assert doubted.after.endswith("(confirm)")
    assert (doubted.details[0]["Verdict"], doubted.details[0]["Found"]) == ("Confirm", FOUND)
    assert wrong.details[0]["Source says"] == "3.89%"
    assert LOOKER in located.words
    assert LOOKER not in good.words
    assert "3.72% is year_2 on 2025-06-30 (Rates)" in answer.text


async def test_workspace_keeps_marks_and_chips_in_a_column_that_the_model_never_sees(workspace, model):
    model.script(TABLE)
    answer = await workspace.ask("Yields?")
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in answer.messages[0].splitlines()[:5]]
    assert rows[0] == ["Date", "2y", "10y", "Source check"]
    assert [row[:3] for row in rows[2:]] == [["March", WRONG, LOCATED], ["June", GOOD, ""], ["May", "", ""]]
    assert [row[3].count("<") for row in rows[2:]] == [2, 1, 0]
    assert "2y ⚠ (source differs)" in rows[2][3]

    await workspace.ask("And again?")
    history = prompt_text(model.requests[-1])
    assert f"| Date | 2y | 10y |\n|---|--:|--:|\n| March | {WRONG} | {LOCATED} |\n" in history


async def test_a_table_without_sources_gets_no_column(gateway, model):
    model.script(TABLE)
    assert (await Workspace(await gateway()).ask("Yields?")).text.startswith(TABLE)


async def test_a2a_cites_each_figure_and_its_pages_and_record_say_the_same(gateway, model):
    model.script(f"{MIXED} {BEFORE}")
    async with connect(await gateway()) as agent:
        answer = await agent.ask("Yields?", DATA)
        whole = answer.claims[0]["url"].removesuffix("/1")
        page, first, second = [lxml.html.fromstring((await agent.http.get(whole + n)).text) for n in ("", "/1", "/2")]
        audit = (await agent.http.get(f"{whole}/audit.json")).json()

    assert answer.text.startswith(f"{MARKED} {BEFORE}")
    assert [answer.cited(each) for each in answer.citations] == [GOOD, DOUBTED, WRONG, BEFORE]
    assert answer.citations[1].description.startswith(f"Confirm · {FOUND}")
    assert LOOKER in answer.citations[3].description
    mixed = answer.claims[0]
    assert answer.between(mixed["start_index"], mixed["end_index"]) == mixed["text"] == MARKED
    figures = [answer.between(each["start_index"], each["end_index"]) for each in mixed["figures"]]
    assert figures == [GOOD, DOUBTED, WRONG, UNTRACED]

    assert [node.text_content() for node in page.find_class("figure")] == [
        f"{GOOD}✓ Supported",
        f"{DOUBTED}△ Confirm",
        f"{WRONG}✕ Contradicted",
        f"{UNTRACED}? Not traced",
    ]
    assert FOUND in page.text_content()
    assert first.find_class("found")[0].text_content() == "year_2 on 2025-06-30"
    assert first.xpath("//td/mark[@class='candidate']/text()") == ["3.72"]
    assert f"Located by a model: {LOOKER}" in second.text_content()
    [figure] = audit["report"]["claims"][1]["figures"]
    assert (figure["by"], figure["located_by"]) == ("second_look", LOOKER)
    assert audit["gateway_version"] == version("citation-gateway")


async def test_the_record_of_a_stopped_answer_has_its_model_its_prompt_and_every_source(gateway, model):
    model.script(Reply([f"{BEFORE} Then", asyncio.Event()]))
    audits = []
    for instructions in ("", "Be formal."):
        async with connect(await gateway(model={"instructions": instructions})) as agent:
            async with agent.stream("Yields?", "An uncited note.", DATA) as events:
                seen = await read_until(events, "Then")
                await agent.cancel(seen[0].id)
                answer = await rest_of(events, seen)
            audits.append((await agent.http.get(answer.claims[0]["url"][:-1] + "audit.json")).json())
    assert (audits[0]["model"], len(audits[0]["sources"])) == ("openai/scripted", 2)
    assert len({audit["prompt_version"] for audit in audits} - {None}) == 2


def test_the_terminal_numbers_each_figure_and_a_doubt_alone_is_a_warning(check):
    status, out = check(f"It was {GOOD} and {DOUBTED}. {BEFORE}")
    assert status == 1
    assert out.startswith(f"It was {GOOD} [1] and {DOUBTED} △ (confirm) [2]. {BEFORE} [3]")
    assert FOUND in out
    assert f"A model ({LOOKER}) located {LOCATED}" in out
    assert "reason for" not in out


def test_reasons_are_given_only_on_request(check):
    assert f"  {DOUBTED}: confirm\n    reason for {DOUBTED}\n" in check(MIXED, "--explain")[1]
    plain, explained = (json.loads(check(MIXED, "--json", *flags)[1])["claims"][0] for flags in ((), ["--explain"]))
    assert "reasons" not in plain["figures"][0]
    assert explained["figures"][0]["reasons"] == [f"reason for {GOOD}"]
    assert plain["faults"][plain["figures"][1]["fault"]]["found"] == "year_2 on 2025-06-30"
