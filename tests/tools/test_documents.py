"""Reading a long document by its outline, and comparing two."""

import asyncio
import re

import pytest

from gateway.domain.claim import Verdict
from gateway.domain.errors import ToolError
from gateway.domain.material import File
from gateway.domain.question import Question
from gateway.facts.outline import outline
from gateway.sources.selection.choice import select
from gateway.sources.selection.tokens import cost, tokens
from gateway.tools.comparing import comparing_tool
from gateway.tools.reading import reading_tool
from tests.support import editions
from tests.support.editions import as_docx, as_html, as_markdown, as_pdf, sections
from tests.support.large_sources import filing, read
from tests.support.model_server import Call, Reply, pointer_to, prompt_text
from tests.support.questions import material

FORMATS = {"pdf": as_pdf, "html": as_html, "docx": as_docx, "md": as_markdown}
LONG = 150


@pytest.fixture(scope="module", params=FORMATS)
def pair(request):
    write = FORMATS[request.param]
    return [asyncio.run(read(write(sections(year, length=40)), f"{year}.{request.param}")) for year in (2021, 2024)]


def flat(excerpts):
    return " ".join(" ".join(each.text for each in excerpts).split())


def results(body):
    return [message["content"] for message in body["messages"] if message["role"] == "tool"]


def reports(*years):
    return tuple(material(f"{year}.pdf", File(as_pdf(sections(year, length=LONG)), f"{year}.pdf")) for year in years)


def test_the_outline_has_the_items_and_notes_and_not_the_table_of_contents(pair):
    content = pair[1].content
    numbered = [each for each in outline(content) if each.label]
    assert [each.name for each in numbered] == [title for title, _ in sections(2024) if title]
    statements, first_note = numbered[5:7]
    assert statements.span.start < first_note.span.start < first_note.span.end < statements.span.end
    assert "builds electric ferries" in content.text[numbered[0].span.start : numbered[0].span.end]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Item 1. Business\nItem 2. Properties\n\nItem 1. Business\nWe sail.\nItem 2. Properties\nA dock.", None),
        ("Item 1. Business\nWe sail, as set out in\nItem 2. Properties\nbelow.\nItem 2. Properties\nA dock.", None),
        ("Item\n1.\nBusiness\nWe sail with 12 . Item 2. Properties We have a dock.", None),
        (
            "FORM 10-Q\nItem 2. Results\nWe sail.\nItem 4. Controls\nThey work.\nItem 1A. Risk Factors\nStorms come.",
            ["Item 2. Results", "Item 4. Controls", "Part II, Item 1A. Risk Factors"],
        ),
        (
            "1. Cast off.\nNotes to Financial Statements\n(1) Policies\nWe accrue.\n(2) Debt\nWe owe.",
            ["Note 1. Policies", "Note 2. Debt"],
        ),
    ],
)
async def test_headings_as_filers_print_them(text, names):
    numbered = [each for each in outline((await read(text, "filing.txt")).content) if each.label]
    assert [each.name for each in numbered] == (names or ["Item 1. Business", "Item 2. Properties"])
    assert all(re.search(r"\w\w ?\.\s*$", text[each.span.start : each.span.end]) for each in numbered)


async def test_unnumbered_headings_are_found_outside_code():
    plain = f"We sail.\nLiquidity and Capital Resources\n{editions.STEEL}\nOur Fleet\n{editions.STRIKES}"
    marked = "# Guide\n\n```\n# a comment\n```\n\n## Docks\n\nTwo."
    found = [[each.name for each in outline((await read(text, "a.md")).content)] for text in (plain, marked)]
    assert found == [["Liquidity and Capital Resources", "Our Fleet"], ["Guide", "Docks"]]


def test_a_section_that_the_question_names_is_shown_whole(pair):
    shown = flat(select("Summarise the risk factors.", pair, 5000).excerpts)
    assert all(each in shown for each in (editions.STEEL, editions.LIBOR, editions.RANSOMWARE))


@pytest.mark.parametrize("name", ["Risk Factors", "item 1a", "Item 1A. Risk Factors", "risks"])
async def test_a_section_is_read_in_parts_that_add_up_to_it(pair, name):
    tool, found, part = reading_tool(pair, 700), [], 1
    while True:
        result = await tool.run({"document": "2024", "section": name, "part": part})
        assert cost(result.excerpts) <= 700
        found += result.excerpts
        if f"part={(part := part + 1)}" not in result.reply:
            break
    assert part > 2
    assert editions.STEEL in flat(found)
    assert flat(found).endswith(editions.ASBESTOS_RISK)
    assert "electric ferries" not in flat(found)


async def test_a_section_comes_with_its_tables():
    table = "<table><tr><th>Loan</th><th>2024</th></tr><tr><td>Term loan</td><td>412</td></tr></table>"
    page = await read(f"<h2>Debt</h2><p>We owe this.</p>{table}<h2>Leases</h2><p>Two docks.</p>".encode(), "a.html")
    debt, leases = [await reading_tool([page], 1000).run({"section": name}) for name in ("Debt", "Leases")]
    assert "Term loan|412" in flat(debt.excerpts)
    assert "412" not in flat(leases.excerpts)


async def test_the_outline_and_a_range_of_pages_are_read():
    tool = reading_tool([await read(as_pdf(sections(2024)), "2024.pdf")], 4000)
    assert "Item 1A. Risk Factors (pages 4–5)\n" in (await tool.run({})).reply
    pages = (await tool.run({"pages": "3-4"})).excerpts
    assert [each.source.content.page_at(each.span.start) for each in pages] == [3, 4]
    for arguments, message in [
        ({"pages": "4-3"}, "one range"),
        ({"pages": "99"}, "last page is"),
        ({"section": "Weather"}, "no section called “Weather”(?s:.*)Risk Factors"),
        ({"section": "MD&A", "part": 9}, "last part is 1"),
    ]:
        with pytest.raises(ToolError, match=message):
            await tool.run(arguments)


async def test_a_comparison_gives_each_change_in_its_own_file(pair):
    result = await comparing_tool(pair, 4000).run({"earlier": "2021", "later": "2024", "section": "risk factors"})
    assert {(each.source.id[:4], f"({each.change}) {flat([each])}") for each in result.excerpts} == {
        ("2024", f"(added) {editions.RANSOMWARE}"),
        ("2024", f"(added) {editions.ASBESTOS_RISK}"),
        ("2021", f"(removed) {editions.LIBOR}"),
        ("2021", f"(reworded from) {editions.OLD_BUYERS}"),
        ("2024", f"(reworded to) {editions.NEW_BUYERS}"),
    }
    assert "1 more only moved" in result.reply
    for each in result.excerpts:
        assert each.source.content.text[each.span.start : each.span.end].split()[-1] == each.text.split()[-1]


async def test_a_renumbered_note_is_compared_with_its_namesake(pair):
    result = await comparing_tool(pair, 4000).run({"earlier": "2021", "later": "2024", "section": "Note 2"})
    assert "Note 1. Debt" in result.reply
    assert "dry docks" not in flat(result.excerpts)


async def test_what_a_comparison_finds_is_cited_to_its_file(model, answer):
    call = Call("compare_documents", {"earlier": "2021.pdf", "later": "2024.pdf", "section": "Item 1A"})
    model.script(
        Reply(calls=[call]),
        lambda body: " ".join(
            f"{each[:-1]} {pointer_to(body, each.split()[3])}." for each in (editions.RANSOMWARE, editions.LIBOR)
        ),
    )
    report = (await answer(Question("What changed?", reports(2021, 2024))))[-1].report
    assert "Item 1A. Risk Factors (pages" in prompt_text(model.requests[0])
    assert [(each.verdict, each.evidence[0].source.id) for each in report.claims] == [
        (Verdict.SUPPORTED, "2024.pdf"),
        (Verdict.SUPPORTED, "2021.pdf"),
    ]


async def test_pages_that_were_asked_for_outrank_those_that_were_guessed(model, answer):
    def pages(first):
        return Reply(calls=[Call("search_documents", {"page": page}) for page in range(first, first + 8)])

    model.script(pages(30), pages(40), pages(50), "Fine.")
    report = material("report.pdf", File(filing(70, {}), "report.pdf"))
    events = await answer(Question("How big is the plant?", (report,)))
    assert all("<source" in result for result in results(model.requests[2]))
    last = results(model.requests[3])
    assert all("<source" in result for result in last[8:])
    assert "(p. 37) is not shown. To see it, repeat this call" in last[7]
    assert all(tokens(prompt_text(body)) <= 16_000 for body in model.requests)
    [note] = events[-1].report.notices
    assert "30–37, 40–47, 50–57" in note


async def test_a_page_that_is_shown_already_is_not_shown_twice(model, answer):
    model.script(Reply(calls=[Call("read_document", {"pages": "1"})]), "Fine.")
    await answer(Question("How big is the plant?", (material("report.pdf", File(filing(60, {}), "report.pdf")),)))
    assert results(model.requests[1]) == ["report.pdf: page 1. It is shown under S1."]


async def test_nothing_is_noted_of_a_document_that_was_read_to_its_end(model, answer):
    model.script(*(Reply(calls=[Call("read_document", {"pages": "1-30", "part": n})]) for n in range(1, 6)), "Fine.")
    events = await answer(Question("How big?", (material("report.pdf", File(filing(30, {}), "report.pdf")),)))
    assert "saw only part" in prompt_text(model.requests[0])
    assert events[-1].report.notices == ()


@pytest.mark.parametrize(
    ("question", "is_compared"),
    [
        ("What is new in the risk factors?", True),
        ("How did Item 1A change between 2021 and 2024?", True),
        ("What do the risk factors say about changes in the law?", False),
    ],
)
async def test_a_question_about_changes_opens_with_the_comparison(model, answer, question, is_compared):
    await answer(Question(question, reports(2024, 2021)))
    added = re.findall(r'name="2024.pdf" page=\d+ change="added">\n([^<]*)', prompt_text(model.requests[0]))
    assert any("ransomware" in each for each in added) == is_compared


@pytest.mark.parametrize(
    ("when", "earlier", "later"), [("", 2022, 2024), (" in 2022", 2021, 2022), (" since 2021", 2021, 2024)]
)
async def test_of_three_years_the_two_that_the_question_means_are_compared(model, answer, when, earlier, later):
    await answer(Question(f"What is new in the risk factors{when}?", reports(2024, 2021, 2022)))
    assert re.search(rf"From {earlier}\.pdf, [^:]* to {later}\.pdf", prompt_text(model.requests[0]))
