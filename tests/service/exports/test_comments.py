import io
import zipfile
from itertools import pairwise

import docx
import pytest
from docx.oxml.ns import qn
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from gateway.drafts.word import WordDraft
from gateway.service.exports.anchors import Anchors
from gateway.service.exports.comments import add_comment
from gateway.service.exports.jobs import write
from gateway.sources.formats.word import open_word
from tests.support.figures import DOUBTED, GOOD, UNTRACED, WRONG
from tests.support.files import saved
from tests.support.word import (
    BOLD,
    add_chart,
    cell,
    comments_in,
    deleted,
    footnote_mark,
    inserted,
    paragraph,
    run,
    table,
    text_box,
    word_file,
)

CONTRADICTED = f"Contradicted: {WRONG}. The sources give 3.89%.\nrates.json, 2025-03-31, year_2: “3.89”"
ITALIC, RAISED = "<w:i/>", '<w:vertAlign w:val="superscript"/>'
INDENTED = '<w:trPr><w:gridBefore w:val="1"/></w:trPr>'


def formatting(data):
    """Every character and every other thing in the body, with all that it stands in and its run's properties."""
    found = []
    for element in docx.Document(io.BytesIO(data)).element.body.iter():
        if (
            element.tag in (qn("w:r"), qn("w:rPr"))
            or "comment" in element.tag
            or element.getparent().tag == qn("w:rPr")
        ):
            continue
        properties = element.getparent().find(qn("w:rPr"))
        looks = [etree.tostring(each) for each in (() if properties is None else properties)]
        within = [each.tag for each in element.iterancestors()]
        found += [(each, looks, within) for each in (element.text or "" if element.tag == qn("w:t") else [element.tag])]
    return found


async def test_each_problem_is_commented_on_at_its_figure(exported):
    note = word_file(f"It was {GOOD}, then {WRONG}, {DOUBTED} and {UNTRACED}, “flat as ever”, and {WRONG} again.")
    comments = comments_in(await exported(".docx", note))
    assert [words for words, _ in comments] == [WRONG, DOUBTED, UNTRACED, "“flat as ever”", WRONG]
    assert comments[0][1] == CONTRADICTED
    assert comments[1][1].startswith(f"Confirm: {DOUBTED}.")
    assert comments[1][1].endswith("rates.json, 2025-06-30, year_2: “3.72”")
    assert comments[2][1] == f"Not traced: {UNTRACED}. It could not be traced to the sources."


@pytest.mark.parametrize(
    "block",
    [
        paragraph("It was ", run("3.", BOLD), run("9", ITALIC), "9% then."),
        paragraph("It was 3.", deleted("89"), inserted("99"), "% then."),
        paragraph(inserted("It was 3.99% then.")),
        paragraph("<w:r><w:t>Rate:</w:t><w:tab/><w:t>3.99%</w:t><w:br/><w:t>on 3 May</w:t></w:r>"),
        paragraph("On 9 m", run("2", RAISED), " *a* <b>  \xa0é\U0001d7d7", run("12", RAISED), " [x](y) it was 3.99%"),
        paragraph(run("7.77% ", "<w:vanish/>"), run("8.88% ", "<w:strike/>"), "•\tIt was 3.99%.", style="ListBullet"),
        paragraph("It was ", f"<w:sdt><w:sdtPr><w:text/></w:sdtPr><w:sdtContent>{run('3.99%')}</w:sdtContent></w:sdt>"),
        paragraph("It was ", f'<w:fldSimple w:instr="REF rate">{run("3.99%")}</w:fldSimple>', "."),
        paragraph("Rates reach 3.99%", style="Heading1"),
        table(["", cell("2025", span=2)], ["", "Q1", "Q2"], ["Rate", GOOD, cell("about", "3.99%")]),
        table([cell("Bonds", merge="restart"), "Long", GOOD], [cell(merge="continue"), "Short", "3.99%"]),
        table([cell("Rates", span=3)], [cell("It was 3.99% then", span=3)], ["", "Q1", "Q2"], ["Rate", GOOD, GOOD]),
        table([GOOD, "3.99%"], ["Long", "Short"]),
        table(["►", "It was 3.99%."]),
        table([INDENTED, "It was 3.99%."]),
        table([INDENTED, "Q1", "Q2"], ["Rate", GOOD, "3.99%"]),
    ],
)
async def test_the_comment_finds_its_figure_and_changes_nothing_else(exported, block):
    note = word_file("Before.", block, "After.")
    commented = await exported(".docx", note)
    assert comments_in(commented) == [(WRONG, CONTRADICTED)]
    assert formatting(commented) == formatting(note)


async def test_a_figure_in_a_note_or_a_box_is_commented_on_in_the_body(exported):
    note = word_file(
        paragraph("See", footnote_mark(1), text_box(paragraph(f"{WRONG}."))), footnotes=[f"It was {WRONG}."]
    )
    commented = await exported(".docx", note)
    assert comments_in(commented) == [
        ("†", f"{CONTRADICTED}\nIn footnote 1."),
        (f"{WRONG}.{WRONG}.", f"{CONTRADICTED}\nIn text box."),
    ]
    assert formatting(commented) == formatting(note)
    before, after = (zipfile.ZipFile(io.BytesIO(each)) for each in (note, commented))
    assert {name for name in before.namelist() if before.read(name) != after.read(name)} == {
        "[Content_Types].xml",
        "word/_rels/document.xml.rels",
        "word/document.xml",
    }


async def test_a_charts_figure_is_commented_on_at_the_chart(exported):
    note = word_file(change=lambda file: add_chart(file, "Rate", {f"From {WRONG}": 1, "Later": 2}))
    [(words, said)] = comments_in(await exported(".docx", note))
    assert words == ""
    assert said.startswith(f"{CONTRADICTED}\nIn chart 1, row “From {WRONG}”")


async def test_earlier_comments_stay_and_none_is_made_twice(exported):
    def review(file):
        file.add_comment(file.paragraphs[0].runs, "Is this final?", "Reviewer")

    once = await exported(".docx", word_file(f"It was {WRONG} and {WRONG}.", change=review))
    expected = [(f"It was {WRONG} and {WRONG}.", "Is this final?"), (WRONG, CONTRADICTED), (WRONG, CONTRADICTED)]
    assert comments_in(once) == comments_in(await exported(".docx", once)) == expected


async def test_a_sound_draft_gets_no_comment_unless_the_check_fell_short(exported):
    note = word_file(table(["", "Q1", "Q2"], ["Rate", GOOD, GOOD]))
    assert comments_in(await exported(".docx", note)) == []
    [(_, said)] = comments_in(await exported(".docx", note, failure="It was stopped."))
    assert said == "About this check:\nThis is incomplete. It was stopped."


def test_a_file_that_no_longer_reads_as_it_was_checked_gives_a_new_document():
    report = {"answer": "What was checked.", "claims": [], "notices": []}
    record = {"created_at": "2025-07-01T09:00:00+00:00", "question": "", "model": None, "failure": None}
    written = write(".docx", record | {"report": report, "sources": [], "exhibits": []}, word_file("Other words."))
    assert docx.Document(io.BytesIO(written)).paragraphs[-1].text == "What was checked."


@settings(max_examples=25)
@given(st.lists(st.integers(0, 62), max_size=12), st.permutations(["-$412.5 million", "(6.3%)", "1,440 bps", "€2x"]))
def test_figures_are_found_however_the_runs_are_cut(cuts, figures):
    text = "It was -$412.5 million, or (6.3%), 1,440 bps*, and about*€2x."
    edges = [0, *sorted(cuts), len(text)]
    runs = [run(text[a:b], BOLD * (at % 2)) for at, (a, b) in enumerate(pairwise(edges)) if text[a:b]]
    note = word_file(paragraph(*runs))
    file, notes = open_word(note)
    draft = WordDraft(file, notes)
    read = draft.manuscript.draft().text
    anchors = Anchors(draft, read)
    for figure in figures:
        add_comment(file, *anchors.runs(read.index(figure), read.index(figure) + len(figure)), [figure])
    assert comments_in(saved(file)) == [(figure, figure) for figure in sorted(figures, key=text.index)]
    assert formatting(saved(file)) == formatting(note)
