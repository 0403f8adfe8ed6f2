import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from gateway.service.pages.markdown import EDGE, answer_html, claim_html, unbroken
from gateway.service.pages.verdicts import figures

# « and » are a claim's edges, and become <mark>.
CASES = {
    "«Sales rose.» «Costs fell.»": "<p><mark>Sales rose.</mark> <mark>Costs fell.</mark></p>",
    "«**$412.5** was made.»": "<p><mark><strong>$412.5</strong> was made.</mark></p>",
    "**«It rose 5%.»**": "<p><strong><mark>It rose 5%.</mark></strong></p>",
    "🚢 «One _two_ in gross_margin_pct.»": "<p>🚢 <mark>One <em>two</em> in gross_margin_pct.</mark></p>",
    "# «Up 5%»\nText\n\n---": "<h3><mark>Up 5%</mark></h3><p>Text</p><hr>",
    "3. «Three.»\n\n4. Four": '<ol start="3"><li><p><mark>Three.</mark></p></li><li><p>Four</p></li></ol>',
    "- A\n\n  - «B.»\n\n  - C": "<ul><li><p>A</p><ul><li><p><mark>B.</mark></p></li><li><p>C</p></li></ul></li></ul>",
    "a    1\nbc   2": '<p class="aligned scroll">a    1bc   2</p>',
    "> «Quoted.»": "<blockquote><p><mark>Quoted.</mark></p></blockquote>",
    "«2 * 3 * 4 is `a*b` \\*.»": "<p><mark>2 * 3 * 4 is <code>a*b</code> *.</mark></p>",
    "«See [this](javascript-is-not-run) ![alt](http://x.test/a.png).»": "<p><mark>See this .</mark></p>",
    "«<img src=x onerror=f()> &lt;b>»": "<p><mark>&lt;img src=x onerror=f()&gt; &lt;b&gt;</mark></p>",
    "| A | B |\n|:-:|--:|\n| x \\| y | «5» |": (
        '<div class="scroll" tabindex="0"><table><thead><tr><th class="center">A</th><th class="right">B</th></tr>'
        '</thead><tbody><tr><td class="center">x | y</td><td class="right"><mark>5</mark></td></tr></tbody>'
        "</table></div>"
    ),
}


def unmarked(written):
    edges = [at - before for before, at in enumerate(at for at, sign in enumerate(written) if sign in "«»")]
    claims = [{"start": start, "end": end} for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return written.replace("«", "").replace("»", ""), claims


def on_the_server(answer, claims):
    return str(answer_html(answer, claims, lambda _, pieces: Markup("<mark>{}</mark>").format(pieces[0][0])))


@pytest.mark.parametrize(("written", "html"), CASES.items())
def test_an_answer_keeps_its_form_with_its_claims_marked(written, html):
    assert on_the_server(*unmarked(written)).replace("\n", "").replace("<hr />", "<hr>") == html


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("In 2024:\n\n- North:\n  - Sales: 4\n  - «Costs: 5»", ["In 2024:", "North:", "Costs: 5"]),
        ("## Sales\n- North\n  - 4\n- «South: 5»", ["Sales", "South: 5"]),
        ("Sales rose.\n\n- «Costs fell.»", ["Costs fell."]),
    ],
)
def test_an_item_is_shown_with_what_introduces_it(written, shown):
    answer, [claim] = unmarked(written)
    assert [node.text_content() for node in lxml.html.fragments_fromstring(claim_html(answer, claim))] == shown


def test_no_line_breaks_within_an_amount_or_date():
    html = unbroken("<b> 1-2 -$4.5 million, 1 234 567 and 12 on 2025-06-30 & 'x'")
    shown = lxml.html.fromstring(f"<p>{html}</p>")
    assert [node.text for node in shown] == ["-$4.5 million", "1 234 567", "2025-06-30"]
    assert shown.text_content() == "<b> 1-2 -$4.5 million, 1 234 567 and 12 on 2025-06-30 & 'x'"


def test_a_figure_looks_contradicted_only_if_that_is_its_verdict():
    faults = [{"stated": "1", "instead": "2"}, {"stated": "3", "instead": "no fall"}]
    verdicts = ["contradicted", "unsupported"]
    listed = [{"start": at, "end": at + 1, "verdict": verdict, "fault": at} for at, verdict in enumerate(verdicts)]
    claim = {"verdict": "contradicted", "faults": faults, "figures": listed}
    assert [figure.look for figure in figures(claim, "13")] == verdicts


def test_a_cell_of_the_answer_is_shown_with_its_row_and_header():
    answer, [claim] = unmarked("Intro\n| Year | Sales |\n|---|---|\n| 2023 | 4 |\n| 2024 | «5» |")
    table = lxml.html.fromstring(claim_html(answer, claim))
    assert table.text_content().split() == ["Year", "Sales", "2024", "5"]
    assert table.find(".//mark").text == "5"


PIECES = [
    "**",
    "_",
    "`",
    "```",
    "\n",
    "\n\n",
    "- ",
    "# ",
    "> ",
    "|",
    "|-|\n",
    "[",
    "](u)",
    "!",
    "<b>",
    "\\",
    "a ",
    "\r",
]


@given(st.lists(st.sampled_from([*PIECES, "<http://x.test>", '"', "&lt;"]), max_size=14).map("".join), st.data())
def test_any_markdown_with_any_claim_gives_only_plain_elements(answer, data):
    start, end = sorted(data.draw(st.integers(0, len(answer))) for _ in range(2))
    claim = {"start": start, "end": end}
    html = f"<div>{on_the_server(answer, [claim])}{claim_html(answer, claim)}</div>"
    assert EDGE not in html
    for node in lxml.html.fromstring(html).iter():
        assert node.tag not in ("a", "b", "img")
        assert set(node.attrib) <= {"class", "tabindex"}
