"""Questions with nothing attached, through the doors and in the terminal."""

import json

import aiohttp
import pytest

from tests.support.a2a_client import connect, file_part, report_of
from tests.support.library import REVENUES, annual_report, indexed, report_name, revenue
from tests.support.model_server import Call, Reply, prompt_text, tool_named
from tests.support.service import run_command
from tests.support.workspace_client import Workspace

LABS = "What was Wexcombe Labs' revenue in 2023?"


async def report(url, question, *parts, headers=None):
    async with connect(url, headers) as agent:
        return report_of(await agent.get((await agent.ask(question, *parts)).task.id))


def cited(report):
    return {each["source"] for claim in report["claims"] for each in claim["evidence"]}


async def test_both_doors_cite_the_filing_of_the_company_and_year_with_its_evidence_page(gateway, filings):
    url = await gateway(libraries=[filings])
    async with connect(url) as agent:
        streamed = await agent.ask(LABS)
    shown = await Workspace(url).ask(LABS)

    assert shown.text == streamed.text
    assert "765.3" in shown.text
    [claim], [chip], [citation] = streamed.claims, shown.chips, streamed.citations
    [evidence] = claim["evidence"]
    assert (claim["verdict"], evidence["source"], evidence["page"]) == ("supported", "03.pdf", 2)
    assert evidence["boxes"]
    assert chip.boxes
    assert "Wexcombe Labs Inc." in chip.words
    async with aiohttp.request("GET", citation.url, raise_for_status=True) as response:
        assert "765.3" in await response.text()


async def test_a_question_about_four_companies_is_answered_from_all_four(gateway, filings):
    answer = await report(await gateway(libraries=[filings]), f"Compare the 2024 revenue of {', '.join(REVENUES)}.")
    assert cited(answer) >= {report_name(company, 2024) for company in REVENUES}
    assert all(revenue(company, 2024) in answer["answer"] for company in REVENUES)
    assert {claim["verdict"] for claim in answer["claims"]} == {"supported"}


@pytest.mark.parametrize(
    ("question", "source", "words"),
    [
        ("What did Harrowgate say about the bakery on the Q2 2025 call?", "calls/latest.txt", "full capacity"),
        ("What is Tindall Freight's capital expenditure in 2025?", "Tindall/model.xlsx", "58.2"),
        ("Who opened a bakery?", "calls/latest.txt", "Leeds"),
    ],
)
async def test_transcripts_and_workbooks_answer_too(gateway, filings, question, source, words):
    answer = await report(await gateway(libraries=[filings]), question)
    assert (cited(answer), words in answer["answer"]) == ({source}, True)


@pytest.mark.parametrize(
    ("question", "other"),
    [
        ("Compare Wexcombe Labs and Tindall Freight in 2024.", "Tindall Freight"),
        ("Compare Wexcombe Labs and Wexcombe Mining in 2024.", "Wexcombe Mining"),
        ("How did Wexcombe Labs do in 2024?", "Wexcombe Mining"),
        ("How did Wexcombe Labs do in 2024?", "Harrowgate Foods"),
        ("Compare Wexcombe Labs and Apple in 2024.", "Apple"),
    ],
)
async def test_another_companys_figure_is_not_vouched_for(gateway, model, filings, question, other):
    model.script(f"Wexcombe Labs' revenue was $815.3 million in 2024. {other}'s revenue was $815.3 million in 2024.")
    own, others = (await report(await gateway(libraries=[filings]), question))["claims"]
    assert own["verdict"] == "supported"
    assert others["verdict"] in ("unsupported", "contradicted")


async def test_a_name_that_reads_as_a_length_of_time_is_still_the_companys(gateway, model, folder, library):
    (folder / "a.pdf").write_bytes(annual_report("4M", 2024, "611.8"))
    (folder / "b.pdf").write_bytes(annual_report("Tindall Freight", 2024))
    await indexed(library)
    figures = (("Tindall Freight", "377.9"), ("4M", "611.8"), ("Tindall Freight", "377.9"), ("4M", "377.9"))
    model.script(" ".join(f"{name}'s revenue was ${figure} million in 2024." for name, figure in figures))
    claims = (await report(await gateway(libraries=[library]), "Compare 4M and Tindall Freight in 2024."))["claims"]
    assert [claim["verdict"] == "supported" for claim in claims] == [True, True, True, False]


@pytest.mark.parametrize(("whose", "verdict"), [("Wexcombe Labs", "supported"), ("Zorvath", "unsupported")])
async def test_nor_does_a_second_look_vouch_for_another_companys(gateway, model, folder, library, whose, verdict):
    (folder / "Wexcombe Labs 2024.csv").write_text("year,zqx,zqy\n2023,400.0,52.5\n2024,380.0,61.3\n")
    await indexed(library)
    model.script(f"{whose}'s turnips came to 61.3 in 2024.", "F1: T1.C3 | plain")
    url = await gateway(libraries=[library], second_look={"answers": "doubts"})
    [claim] = (await report(url, "How did Wexcombe Labs do in 2024?"))["claims"]
    assert (claim["figures"][0]["verdict"], len(model.requests)) == (verdict, 2)


async def test_a_document_that_names_no_company_is_not_taken_for_anyones(gateway, model, folder, library):
    (folder / "revenue.csv").write_text("year,revenue_musd\n2024,412.5\n")
    await indexed(library)
    model.script("Revenue was $412.5 million in 2024. Zorvath's revenue was $412.5 million in 2024.")
    claims = (await report(await gateway(libraries=[library]), "What was revenue in 2024?"))["claims"]
    assert [claim["verdict"] for claim in claims] == ["supported", "unsupported"]


async def test_a_company_that_the_library_lacks_brings_no_document(gateway, model, filings):
    model.script("Revenue was $815.3 million in 2024.")
    answer = await report(await gateway(libraries=[filings]), "What was Zorvath's revenue in 2024?")
    assert answer["claims"] == []
    assert "<source" not in prompt_text(model.requests[0])


async def test_a_follow_up_keeps_the_company_or_the_year(gateway, filings):
    chat = Workspace(await gateway(libraries=[filings]))
    await chat.ask(LABS)
    assert revenue("Wexcombe Labs", 2024) in (await chat.ask("And in 2024?")).text
    assert revenue("Tindall Freight", 2024) in (await chat.ask("What about Tindall Freight?")).text


async def test_an_attached_source_comes_first_and_the_library_adds_only_what_it_lacks(gateway, model, filings):
    url = await gateway(libraries=[filings])
    restated = file_part("restated.pdf", annual_report("Wexcombe Labs", 2023, "701.1"))
    for question in (LABS, "What was revenue?", "Compare Wexcombe Labs with Tindall Freight in 2023."):
        await report(url, question, restated)
    same, unnamed, both = map(prompt_text, model.requests)
    assert same.count("Revenue was") == unnamed.count("Revenue was") == 1
    assert "701.1" in same
    assert "701.1" in unnamed
    assert both.index("701.1") < both.index(revenue("Tindall Freight", 2023))
    assert "765.3" not in both


async def test_an_attached_table_that_names_no_company_is_quoted_before_the_library(gateway, filings):
    table = file_part("mine.csv", b"year,revenue_musd\n2023,701.1\n")
    answer = (await report(await gateway(libraries=[filings]), LABS, table))["answer"]
    assert answer.index("701.1") < answer.index("765.3")


async def test_the_model_can_open_a_further_document(gateway, model, filings):
    model.script(
        lambda body: Reply(calls=[Call(tool_named(body, "library"))]),
        lambda body: Reply(calls=[Call(tool_named(body, "library"), {"query": "Tindall Freight revenue 2023"})]),
        "Tindall Freight's revenue was $327.9 million in 2023.",
    )
    answer = await report(
        await gateway(libraries=[filings]), "How does Wexcombe Labs compare with its haulier in 2023?"
    )
    assert "Tindall Freight Inc." in prompt_text(model.requests[1])
    assert "327.9" not in prompt_text(model.requests[1])
    assert (answer["claims"][0]["verdict"], cited(answer)) == ("supported", {report_name("Tindall Freight", 2023)})


async def test_other_callers_get_what_they_would_with_no_library(gateway, model, filings):
    keys = {"keys": {"research": "r" * 20, "sales": "s" * 20}}
    restricted, bare = (
        await gateway(auth=keys, libraries=[filings | {"callers": ["research"]}]),
        await gateway(auth=keys),
    )
    seen = []
    for url, key in ((restricted, "s"), (bare, "s"), (restricted, "r")):
        headers = {"Authorization": f"Bearer {key * 20}"}
        async with connect(url, headers) as agent:
            streamed = await agent.ask(LABS)
        shown = await Workspace(url, headers=headers).ask(LABS)
        seen.append((streamed.text, streamed.notices, len(streamed.steps), shown.text, model.requests[-2:]))
    assert seen[0] == seen[1]
    assert all("765.3" in prompt_text(body) for body in seen[2][-1])
    for path in ("/", "/agents.json", "/.well-known/agent-card.json"):
        async with aiohttp.request("GET", restricted + path) as one, aiohttp.request("GET", bare + path) as other:
            assert (await one.text()).replace(restricted, bare) == await other.text()


async def test_the_terminal_answers_from_every_library(filings):
    status, out, _ = await run_command("ask", LABS, "--json", libraries=[filings | {"callers": ["research"]}])
    assert (status, cited(json.loads(out))) == (0, {"03.pdf"})


async def test_in_the_terminal_a_folder_stands_for_its_files(folder, tmp_path):
    (folder / "inner").mkdir()
    (folder / "inner/note.md").write_text("Revenue was $412.5 million in 2024.")
    (tmp_path / "draft.md").write_text("In 2024, revenue was $412.5 million.")
    (folder / "link.md").symlink_to(tmp_path / "draft.md")
    for command in (("ask", "What was revenue in 2024?"), ("check", tmp_path / "draft.md")):
        status, out, err = await run_command(*command, folder, "--json")
        assert (status, cited(json.loads(out))) == (0, {"note.md"})
        assert "link.md was skipped: it is a symbolic link" in err
    (tmp_path / "empty").mkdir()
    status, _, err = await run_command("ask", "What was revenue?", tmp_path / "empty")
    assert (status, "holds no file" in err) == (2, True)


async def test_of_a_large_folder_only_the_files_for_the_question_are_shown(folder, tmp_path):
    for year in range(2020, 2025):
        report = annual_report("Wexcombe Labs", year)
        (folder / f"{year}.pdf").write_bytes(report + b"\n" * 300_000)
    status, out, err = await run_command("ask", LABS, folder, "--json", cwd=tmp_path)
    assert (status, cited(json.loads(out))) == (0, {"2023.pdf"})
    assert "Reading 2023.pdf\n" in err
    assert [each.name for each in tmp_path.iterdir()] == ["filings"]
