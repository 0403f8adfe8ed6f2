import json
from pathlib import Path

import pytest

from tests.support.mcp_server import financial_data
from tests.support.model_server import Reply
from tests.support.questions import REVENUE
from tests.support.service import run_command

SAMPLE = Path(__file__).parents[2] / "gateway/sample"
RIGHT = "Revenue was $412.5 million in Q2 2025."
WRONG = "Revenue was $421.5 million in Q2 2025."


@pytest.fixture
def run(tmp_path):
    (tmp_path / "rev.csv").write_text("quarter,revenue_musd\n2025-Q1,388.2\n2025-Q2,412.5\n")
    (tmp_path / "right.md").write_text(RIGHT)
    (tmp_path / "wrong.md").write_text(WRONG)
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    return lambda *arguments, **sections: run_command(*arguments, cwd=tmp_path, **sections)


async def test_ask_answers_from_the_sample_with_no_key_and_leaves_nothing_behind(run, tmp_path):
    status, out, progress = await run("ask", "What was revenue in Q2 2025?", SAMPLE / "revenue.csv")
    answer, sources = out.split("\nSources\n")
    assert status == 0
    assert "412.5" in answer
    assert "[1]" in answer
    assert sources.startswith("[1] revenue.csv")
    assert progress == "Reading revenue.csv\n"
    assert not list(tmp_path.glob("*.db"))


async def test_ask_marks_and_lists_a_wrong_figure_and_cites_no_unused_source(run, configured, model):
    model.script(f"\x1b[H\n\n{WRONG}")
    _, out, _ = await run("ask", "Revenue?", "rev.csv", SAMPLE / "note.md", **configured())
    assert "$421.5 million ⚠ (source differs) [1] in Q2 2025." in out
    assert "the sources give $412.5 million" in out
    assert "note.md" not in out
    assert "\x1b" not in out


async def test_ask_names_the_arguments_that_a_tool_was_called_with(run):
    async with financial_data() as example:
        _, out, _ = await run("ask", "use the financial data tool to get revenue data for AAPL", **example)
    assert "[1] Company Revenue* (ticker: AAPL)" in out


async def test_ask_does_not_pass_off_a_broken_answer(run, configured, model):
    model.script(Reply("Revenue was $41", end="early"))
    status, out, error = await run("ask", "Revenue?", "--json", "rev.csv", **configured())
    report = json.loads(out)
    assert (status, report["claims"]) == (2, [])
    assert report["error"] in error


async def test_check_gives_the_report(run):
    status, out, _ = await run("check", "right.md", "rev.csv", "--json")
    evidence = {"source": "rev.csv", "row": 2, "column": 1, "quote": "412.5", "role": "value"}
    claim = {"start": 0, "end": len(RIGHT), "verdict": "supported", "where": "line 1", "evidence": [evidence]}
    claim["figures"] = [{"start": 12, "end": 26, "verdict": "supported", "evidence": [0], "by": "rules"}]
    assert (status, json.loads(out)) == (
        0,
        {"id": "1", "draft": "right.md", "answer": RIGHT, "claims": [claim], "notices": []},
    )


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["wrong.md", "rev.csv"], 1, "Check before you rely on this"),
        (["right.md", "rev.csv", "broken.pdf"], 2, "broken.pdf could not be read"),
        (["right.md", "absent.csv"], 2, "absent.csv could not be read"),
        (["absent.md", "rev.csv"], 2, "absent.md could not be read"),
        (["broken.pdf", "rev.csv"], 2, "broken.pdf could not be read: it is a damaged PDF"),
        (["right.md", "right.md"], 2, "a draft cannot be its own source"),
        (["right.md"], 2, "at least one source"),
        (["right.md", "rev.csv", "--config", "absent.toml"], 2, "absent.toml"),
    ],
)
async def test_check_tells_a_warning_from_an_error(run, arguments, status, said):
    code, out, error = await run("check", *arguments)
    assert (code, said in out + error, "Traceback" in error) == (status, True, False)


async def test_a_terminal_without_unicode_still_gets_the_warning(run, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    status, out, _ = await run("check", "wrong.md", "rev.csv")
    assert (status, "the sources give $412.5 million" in out) == (1, True)


async def test_a_batch_case_with_hints_is_read_as_a_models_reply(run, tmp_path):
    case = {
        "answer": "Revenue grew 6.3% [= 412.5 / 388.2 - 1] in 2025-Q2 [S1].",
        "sources": [{"id": "s", "records": REVENUE}],
    }
    (tmp_path / "cases.jsonl").write_text(f"{json.dumps(case | {'hints': True})}\n{json.dumps(case)}")
    hinted, plain = map(json.loads, (await run("check", "--batch", "cases.jsonl"))[1].splitlines())
    assert (hinted["answer"], hinted["claims"][0]["verdict"]) == ("Revenue grew 6.3% in 2025-Q2.", "computed")
    assert plain["answer"] == case["answer"]


async def test_a_batch_gives_a_line_for_each_case_whatever_is_wrong_with_it(run, tmp_path):
    sources = {
        "records": {"records": REVENUE},
        "rows": {"rows": [["USD millions", "Q2 2025"], ["Revenue", "412.5"]]},
        "text": {"text": RIGHT},
        "path": {"path": "rev.csv"},
        "absent": {"path": "absent.csv"},
        "neither": {},
    }
    cases = [{"id": name, "answer": RIGHT, "sources": [{"id": "s"} | source]} for name, source in sources.items()]
    (tmp_path / "cases.jsonl").write_text("\n".join([*map(json.dumps, cases), "", "{oops", "[]", '{"id": 7}']))
    status, out, _ = await run("check", "--batch", "cases.jsonl")
    reports = [json.loads(line) for line in out.splitlines()]
    assert (status, [report["id"] for report in reports]) == (0, [*sources, None, None, 7])
    assert [report["claims"][0]["verdict"] for report in reports[:4]] == ["supported"] * 4
    causes = ("could not be read", "sources.0: needs exactly one of", "line 8", "line 9", "answer")
    for report, cause in zip(reports[4:], causes, strict=True):
        assert (cause in report["error"], report["claims"]) == (True, [])
