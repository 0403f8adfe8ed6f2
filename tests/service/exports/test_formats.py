import io
import json
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest

from gateway.domain.claim import Claim, Fault, Figure, Verdict
from gateway.domain.report import Report
from gateway.service.exports.jobs import write
from gateway.storage.evidence_record import Composer
from tests.support.figures import DOUBTED, GOOD, LOCATED, LOOKER, UNTRACED, WRONG
from tests.support.word import comments_in

TEXT = f"""## Rates

The long rate was **{GOOD}**, after {LOCATED}. The short one was *about {WRONG}*.

3. It may be {DOUBTED}.
4. See [this](http://example.test/a) ![chart](http://example.test/b.png) for {UNTRACED}.

| Tenor | Q2 |
|---|---|
| Long | {GOOD} |
"""
OLD_RECORD = Path(__file__).parents[2] / "fixtures/evidence/v1-record.json"


def rows_of(data, sheet="Tie-out"):
    header, *rows = openpyxl.load_workbook(io.BytesIO(data))[sheet].values
    return [{name: value for name, value in zip(header, row, strict=True) if value} for row in rows]


async def test_the_tie_out_has_a_row_for_each_figure_with_problems_first(exported):
    rows = rows_of(await exported(".xlsx", TEXT))
    assert [(row["Verdict"], row["Figure"]) for row in rows] == [
        ("Contradicted", WRONG),
        ("Not traced", UNTRACED),
        ("Confirm", DOUBTED),
        ("Supported", GOOD),
        ("Supported", LOCATED),
        ("Supported", GOOD),
    ]
    assert rows[0] == {
        "Verdict": "Contradicted",
        "Figure": WRONG,
        "Sources give": "3.89%",
        "Claim": f"The short one was about {WRONG}.",
        "Source": "rates.json",
        "Place": "2025-03-31, year_2",
        "Quote": "3.89",
    }
    assert "Source" not in rows[1]
    assert (rows[4]["Quote"], rows[4]["Note"]) == ("4.23", f"A model ({LOOKER}) located it.")
    assert rows[5]["Claim"] == f"Long, Q2: {GOOD}"


@pytest.mark.parametrize("words", ['=HYPERLINK("http://example.test")', "{=1+1}", "@SUM(1)", "<r><t>x</t></r>"])
async def test_text_stays_text_in_the_tie_out(exported, words):
    data = await exported(".xlsx", f"{words} was\x01\u202e {WRONG}.", source=words)
    [row] = rows_of(data)
    assert (row["Source"].strip(), row["Claim"]) == (words, f"{words} was   {WRONG}.")
    cells = [
        cell for sheet in openpyxl.load_workbook(io.BytesIO(data)) for line in sheet for cell in line if cell.value
    ]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


async def test_an_incomplete_check_says_so_in_every_form(exported):
    said = "This is incomplete. It was stopped."
    sheet, document, copied = [
        await exported(each, TEXT, failure="It was stopped.") for each in (".xlsx", ".docx", ".json")
    ]
    assert rows_of(sheet)[0] == {"Verdict": "Notice", "Claim": said}
    assert docx.Document(io.BytesIO(document)).paragraphs[1].text == said
    assert all(said in each for each in json.loads(copied).values())


async def test_a_new_document_has_a_note_for_each_claim(exported):
    data = await exported(".docx", TEXT)
    file = docx.Document(io.BytesIO(data))
    texts = {paragraph.text: paragraph for paragraph in file.paragraphs}
    assert texts["Rates"].style.name == "Heading 2"
    opening = texts[f"The long rate was {GOOD}, after {LOCATED}.[1] The short one was about {WRONG}.[2]"]
    assert [run.text for run in opening.runs if run.bold] == [GOOD]
    assert [run.text for run in opening.runs if run.font.highlight_color and run.italic] == [WRONG]
    assert f"4.\tSee this chart for {UNTRACED}.[4]" in texts
    assert f"[2]\tContradicted: {WRONG}. The sources give 3.89%.\nrates.json, 2025-03-31, year_2: “3.89”" in texts
    assert [[cell.text for cell in row.cells] for row in file.tables[0].rows] == [
        ["Tenor", "Q2"],
        ["Long", f"{GOOD}[5]"],
    ]
    assert [words for words, _ in comments_in(data)] == [WRONG, DOUBTED, UNTRACED]
    package = zipfile.ZipFile(io.BytesIO(data))
    assert not any(b"example.test" in package.read(name) for name in package.namelist())


async def test_what_is_copied_carries_its_warnings_and_notes(exported):
    copied = json.loads(await exported(".json", f"{TEXT}\n<script>x</script>", source="<img src=x>"))
    assert f"The short one was about {WRONG} (contradicted). [2]\n" in copied["text/plain"]
    assert f"Tenor\tQ2\nLong\t{GOOD} [5]\n" in copied["text/plain"]
    assert f"[5] Supported: {GOOD}.\n    <img src=x>, 2025-06-30, year_10: “4.24”" in copied["text/plain"]
    assert f"<td>{GOOD}<sup>[5]</sup></td>" in copied["text/html"]
    assert not any(markup in copied["text/html"] for markup in ("<script", "<img", "example.test"))


def test_a_record_of_the_first_release_is_exported_without_figures():
    saved = json.loads(OLD_RECORD.read_text())
    claims = saved["report"]["claims"]
    book = write(".xlsx", saved, None)
    sheets = {"Tie-out", "Other claims"} & set(openpyxl.load_workbook(io.BytesIO(book)).sheetnames)
    rows = [row for sheet in sheets for row in rows_of(book, sheet) if row["Verdict"] != "Notice"]
    assert len(rows) == len(claims) > 1
    quotes = "\n".join(row.get("Quote", "") for row in rows)
    assert all(claim["evidence"][0]["quote"] in quotes for claim in claims if claim["verdict"] == "supported")
    notes = [each.text for each in docx.Document(io.BytesIO(write(".docx", saved, None))).paragraphs]
    assert sum(note.startswith("[") for note in notes) == len(claims)


def test_the_tie_out_tells_a_figure_that_was_not_checked_from_one_that_was_not_found():
    fault = Fault("4%", unchecked=True)
    figure = Figure(7, 9, Verdict.UNSUPPORTED, fault=fault)
    claim = Claim(0, 10, "It was 4%.", Verdict.UNSUPPORTED, faults=(fault,), figures=(figure,))
    [row] = rows_of(write(".xlsx", Composer("").compose(Report(claim.text, (claim,))), None))
    assert (row["Figure"], row["Note"]) == ("4%", "It was not checked.")
