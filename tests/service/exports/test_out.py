import asyncio
import io
import os
import shutil

import docx
import openpyxl
import pytest

from tests.a2a.samples import CSV, RIGHT
from tests.support.files import xlsx
from tests.support.service import run_command
from tests.support.word import comments_in, deleted, inserted, paragraph, word_file


@pytest.fixture
def run(tmp_path):
    changed = paragraph("Revenue was $", deleted("412.5"), inserted("421.5"), " million in Q2 2025.")
    (tmp_path / "note.docx").write_bytes(word_file(RIGHT, changed))
    (tmp_path / "rev.csv").write_bytes(CSV)
    (tmp_path / "model.xlsx").write_bytes(xlsx({"Sheet": [["Costs", 1]]}))
    return lambda *arguments: run_command(*arguments, cwd=tmp_path)


async def test_check_hands_back_the_file_and_the_tie_out_and_libreoffice_opens_both(run, tmp_path):
    status, out, _ = await run("check", "note.docx", "note.docx", "rev.csv", "--out", "a.docx", "--out", "a.XLSX")
    [(words, said)] = comments_in((tmp_path / "a.docx").read_bytes())
    header, first, _ = openpyxl.load_workbook(io.BytesIO((tmp_path / "a.XLSX").read_bytes())).active.values
    assert (status, words) == (1, "$421.5 million")
    assert "The sources give $412.5 million.\nrev.csv" in said
    assert "In the draft: paragraph 2." in out
    assert first[header.index("Claim") :][:3] == ("Revenue was $421.5 million in Q2 2025.", "paragraph 2", "rev.csv")

    if not (office := shutil.which("soffice")) and not os.environ.get("CI"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    for name, form in (("a.docx", "fodt"), ("a.XLSX", "csv")):
        command = (office, profile, "--headless", "--convert-to", form, name)
        await (await asyncio.create_subprocess_exec(*command, cwd=tmp_path)).wait()
    assert "<dc:creator>Citation Gateway</dc:creator>" in (tmp_path / "a.fodt").read_text()
    assert "Contradicted,$421.5 million,$412.5 million" in (tmp_path / "a.csv").read_text(errors="replace")


async def test_a_new_file_may_be_written_into_a_folder_of_sources(run, tmp_path):
    status, _, progress = await run("check", "note.docx", ".", "--out", "tie-out.xlsx")
    assert (status, progress.splitlines()[-1]) == (1, "Wrote tie-out.xlsx")


async def test_ask_writes_a_new_document_under_its_question(run, tmp_path):
    status, _, progress = await run("ask", "What was revenue in Q2 2025?", "rev.csv", "--out", "answer.docx")
    texts = [each.text for each in docx.Document(tmp_path / "answer.docx").paragraphs]
    assert (status, texts[0]) == (0, "What was revenue in Q2 2025?")
    assert any(text.startswith("[1]\tSupported") and "“412.5”" in text for text in texts)
    assert progress.endswith("Wrote answer.docx\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["note.docx", "rev.csv", "--out", "./note.docx"], "is never overwritten"),
        (["note.docx", "rev.csv", "model.xlsx", "--out", "link.xlsx"], "is never overwritten"),
        (["note.docx", ".", "--out", "model.xlsx"], "is never overwritten"),
        (["note.docx", "rev.csv", "--out", "a.pdf"], "must end in .docx or .xlsx"),
        (["note.docx", "rev.csv", "--out", "absent/a.docx"], "a folder that exists"),
        (["model.xlsx", "rev.csv", "--out", "a.docx"], "a source but not the draft"),
        (["--batch", "cases.jsonl", "--out", "a.docx"], "cannot be used with --batch"),
    ],
)
async def test_nothing_is_written_where_it_must_not_be(run, tmp_path, arguments, said):
    (tmp_path / "link.xlsx").symlink_to("model.xlsx")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, error = await run("check", *arguments)
    assert (status, out, said in error) == (2, "", True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
