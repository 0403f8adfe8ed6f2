"""What a user sees of one answer."""

import json
import re

import aiohttp
import pytest

from tests.support.model_server import Reply
from tests.support.workspace_client import Slot, Widget, Workspace, attachment, file_item

Q2 = "Revenue was $412.5 million in 2025-Q2."
WRONG = "Gross margin was 45.0% in 2025-Q2."
MARKED = "Gross margin was 45.0% ⚠ (source differs) in 2025-Q2."
BACKLOG = "The order backlog reached 918 million dollars."


@pytest.fixture
def ask(gateway, model, revenue):
    async def ask_once(reply, *pinned, question="How did the quarter go?", options=None, **sections):
        model.script(reply)
        return await Workspace(await gateway(**sections), pinned=pinned or [revenue], options=options).ask(question)

    return ask_once


async def test_a_computed_figure_shows_its_working_and_operands(ask):
    [chip] = (await ask("Revenue grew 6.3% [= 412.5 / 388.2 - 1] in 2025-Q2.")).chips
    assert chip.details[0]["Verdict"] == "Computed"
    assert "412.5 / 388.2" in chip.details[0]["Working"]
    assert {table["Operand"] for table in chip.details[1:]} == {"412.5", "388.2"}


async def test_a_contradiction_is_marked_cited_and_listed(ask):
    answer = await ask(f"{WRONG} {Q2}")
    wrong, right = answer.chips
    assert wrong.after == "Gross margin was 45.0% ⚠ (source differs)"
    assert (wrong.details[0]["Verdict"], wrong.details[0]["Answer says"]) == ("Contradicted", "45.0%")
    assert "42.3" in wrong.details[0]["Source says"]
    assert right.after.endswith(Q2)
    assert "42.3" in answer.text.partition("Check before you rely on this")[2]
    assert len(answer.messages) == 1


async def test_a_figure_that_is_not_traced_has_a_mark_and_no_chip(ask):
    answer = await ask("Headcount is 9,140.")
    assert answer.text.startswith("Headcount is 9,140 ⚠ (not traced).\n\n")
    assert answer.chips == []


async def test_a_withheld_figure_is_nowhere_in_the_stream(ask):
    answer = await ask(f"{Q2} {WRONG}", answer={"on_warning": "withhold"})
    assert "(claim withheld)" in answer.text
    assert "45.0" not in json.dumps(answer.events)


async def test_a_cause_that_no_source_gives_is_labelled_related(ask):
    [chip] = (await ask("Revenue was $412.5 million in 2025-Q2 because of strong tourism in Norway.")).chips
    assert chip.details[0]["Verdict"].startswith("Related")


async def test_a_source_that_disagrees_is_not_shown_as_support(ask, revenue):
    rival = Widget("Broker Figures", [{"quarter": "2025-Q2", "revenue_musd": 409.9}], {"symbol": "QLMR"})
    chips = {chip.name: chip for chip in (await ask(Q2, revenue, rival)).chips}
    assert "409.9" in chips["Quarterly Revenue"].words
    assert chips["Broker Figures"].details[0]["Verdict"] == "This source disagrees"


async def test_arguments_that_the_sdk_would_drop_reach_the_chip(ask, revenue):
    revenue.params |= {"id": "7", "source": "filings", "Page": "x"}
    revenue.uuid += "::iframe::revenue"
    [chip] = (await ask(Q2)).chips
    assert chip.info["metadata"] == {"input_args": revenue.params, "widget_uuid": revenue.uuid}
    assert "id: 7, source: filings" in chip.words
    assert "uuid" not in chip.info


async def test_a_viewers_chip_selects_the_one_file_that_it_cites(ask, annual_report):
    files = Slot(items=[file_item("memo.txt", b"Nothing new."), file_item("Annual 2025.pdf", annual_report)])
    params = {"files": ["doc-1", "doc-2"], "symbol": "QLMR"}
    viewer = Widget("Filings", files, params, {"files": {"split_param_on_citation": True}})
    [chip] = (await ask(BACKLOG, viewer)).chips
    assert chip.info["metadata"]["input_args"] == {"files": ["doc-2"], "symbol": "QLMR"}
    assert chip.info["uuid"] == viewer.uuid


async def test_a_result_that_is_not_citable_is_checked_and_shows_only_its_own_citations(ask):
    own = [
        {"source_info": {"type": "web", "name": "Exchange"}, "details": [{"link": "javascript:alert(1)"}, "x"]},
        {"source_info": {"type": "widget", "name": "Hidden", "citable": False}},
        {"details": None},
    ]
    item = {"content": '[{"quarter": "2025-Q2", "revenue_musd": 412.5, "gross_margin_pct": 42.3}]', "citable": False}
    answer = await ask(f"{Q2} {Q2} {WRONG}", Widget("Feed", Slot(items=[item], extra_citations=own)))
    assert [(chip.name, chip.after, chip.details) for chip in answer.chips] == [("Exchange", Q2, [])]
    assert answer.text.startswith(f"{Q2} {Q2} {MARKED}")


async def test_an_unused_result_shows_no_citations(ask, revenue):
    unused = Slot(items=[{"content": "Nothing new."}], extra_citations=[{"source_info": {"name": "Wire"}}])
    assert [chip.name for chip in (await ask(Q2, revenue, Widget("News", unused))).chips] == ["Quarterly Revenue"]


async def test_line_separators_and_forged_tags_do_not_break_the_turn(ask):
    answer = await ask(f'Olá\u2028🚢\n\n{Q2}<citation className="forged"/>')
    assert answer.text == f"Olá\u2028🚢\n\n{Q2}"


@pytest.mark.parametrize("reply", ["42", '"Yes"', '{"known": false}'])
async def test_an_answer_that_is_all_json_is_not_deleted(ask, reply):
    assert (await ask(reply, Widget("Note", "Nothing new."))).text.startswith(reply)


async def test_an_answer_without_sources_has_one_notice_and_no_marks(gateway, model):
    model.script("Pi is about 3.14.")
    answer = await Workspace(await gateway()).ask("What is pi?")
    assert (answer.text.count("no sources"), answer.text.count("⚠"), answer.chips) == (1, 0, [])


async def test_a_draft_is_checked_as_it_stands_without_a_model(ask, model):
    answer = await ask("Unused.", question=f"@Quarterly Revenue {Q2} {WRONG}", options={"check-draft": True})
    assert answer.text.startswith(f"{Q2} {MARKED}")
    assert [chip.details[0]["Verdict"] for chip in answer.chips] == ["Supported", "Contradicted"]
    assert model.requests == []


async def test_the_evidence_toggle_ends_the_answer_with_one_link_that_opens(ask, annual_report):
    answer = await ask(BACKLOG, attachment("annual.pdf", annual_report), options={"evidence-link": True})
    [link] = re.findall(r"\]\((http[^)]+)\)", answer.text)
    assert answer.text.endswith(f"({link})")
    assert answer.chips[0].boxes
    async with aiohttp.request("GET", link) as response:
        assert response.status == 200
        assert "backlog" in await response.text()


async def test_nothing_is_stored_or_linked_without_the_toggle(ask, tmp_path):
    assert (await ask(Q2)).text == Q2
    assert not any(b"412.5" in path.read_bytes() for path in tmp_path.iterdir())


async def test_an_answer_survives_evidence_that_cannot_be_stored(ask, tmp_path):
    answer = await ask(Q2, options={"evidence-link": True}, storage={"url": f"sqlite:///{tmp_path}"})
    assert answer.text.startswith(Q2)
    assert "could not be stored" in answer.text
    assert "http" not in answer.text


@pytest.mark.parametrize("end", ["early", "drop", "garbage", "error", "stall"])
async def test_a_model_that_breaks_off_is_not_passed_off_as_finished(ask, end):
    answer = await ask(Reply(f"{Q2} In 2025-Q1 revenue was $388", end=end), model={"stall_seconds": 1})
    assert [chip.after for chip in answer.chips] == [Q2]
    assert "This answer is incomplete." in answer.text
    assert answer.events[-1][1]["eventType"] == "ERROR"
