"""Both doors with a real model. Opt in by naming its OpenAI-compatible server, and add -s to read what it writes:

REAL_MODEL_URL=http://127.0.0.1:8080/v1 pytest -s tests/answering/test_real_model.py

REAL_MODEL_NAME names the model. REAL_MODEL_PDF and REAL_MODEL_QUESTION replace the sample report and its question.
"""

import asyncio
import os
import re
from pathlib import Path

import pytest

from tests.support.a2a_client import connect, file_part, report_of
from tests.support.workspace_client import Widget, Workspace, attachment

URL = os.environ.get("REAL_MODEL_URL")
REPORT = Path(os.environ.get("REAL_MODEL_PDF") or Path(__file__).parents[2] / "gateway/sample/annual-report.pdf")
QUESTION = os.environ.get("REAL_MODEL_QUESTION", "How many people did the company employ at the end of 2024?")
MODEL = {
    "name": "openai/" + os.environ.get("REAL_MODEL_NAME", "local"),
    "api_base": URL,
    "context_tokens": 1800,
    "tools": False,
    "stall_seconds": 600,
    "params": {"temperature": 0, "max_tokens": 300},
}
ROWS = [
    {"quarter": "2025-Q1", "revenue_musd": 388.2, "gross_margin_pct": 40.8},
    {"quarter": "2025-Q2", "revenue_musd": 412.5, "gross_margin_pct": 42.3},
]

pytestmark = [pytest.mark.skipif(not URL, reason="REAL_MODEL_URL names no server"), pytest.mark.timeout(1200)]


async def ask_both(url, question, widget, part):
    shown = await Workspace(url, pinned=[widget]).ask(question)
    async with connect(url) as agent:
        streamed = await agent.ask(question, part)
        report = report_of(await agent.get(streamed.task.id))
    print(f"\n{question}\nWorkspace: {shown.text}\nA2A: {streamed.text}\n{report['claims']}")
    for text, citations in ((shown.text, shown.chips), (streamed.text, streamed.citations)):
        assert citations
        assert not re.search(r"\[S\d|\[=|</?source", text)
    return shown, report


async def test_a_table_is_answered_with_its_cell(gateway):
    widget, part = Widget("Quarterly Revenue", ROWS), {"kind": "data", "data": {"results": ROWS}}
    shown, report = await ask_both(await gateway(model=MODEL), "What was revenue in 2025-Q2?", widget, part)
    assert "412.5" in shown.chips[0].words
    assert "412.5" in [evidence["quote"] for claim in report["claims"] for evidence in claim["evidence"]]


async def test_an_annual_report_is_answered_with_boxes(gateway):
    data = await asyncio.to_thread(REPORT.read_bytes)
    widget, part = attachment(REPORT.name, data), file_part(REPORT.name, data)
    shown, report = await ask_both(await gateway(model=MODEL), QUESTION, widget, part)
    assert any(chip.boxes for chip in shown.chips)
    assert any(evidence["boxes"] for claim in report["claims"] for evidence in claim["evidence"])
