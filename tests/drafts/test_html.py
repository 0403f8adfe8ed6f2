from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gateway.drafts.jobs import read_file
from gateway.drafts.manuscript import Manuscript
from gateway.sources.formats.dispatch import Format
from tests.support.drafts import where

PAGE = """<!doctype html><nav>Home 1</nav><h2>Q2 2025</h2>
<p>Revenue was
   <b>$41</b>2.5&nbsp;million<sup>3</sup>.<br>Margin: <del>40%</del> 42.3%</p>
<ul><li>Europe<ol><li><p>Sales rose 4%.</p></li></ol></li><li>Asia fell 2%.</li></ul>
<table><caption>In millions</caption><tr><th><th colspan=2>2024<th><th colspan=2>2025
<tr><td>Sales | net<td>$<td>1,440.0<td><td>$<td>1,650.0<tr><td>Tax<td>(<td>37.2)<td><td><td>40.1</table>"""


def test_a_page_is_read_as_it_is_seen():
    draft = read_file(Format.HTML, PAGE.encode())
    assert draft.text == (
        "## Q2 2025\n\nRevenue was $412.5 million.\nMargin: 42.3%\n\n- Europe\n  - Sales rose 4%.\n- Asia fell 2%.\n\n"
        "In millions\n\n|  | 2024 | 2025 |\n|---|---|---|\n"
        "| Sales \\| net | $1,440.0 | $1,650.0 |\n| Tax | (37.2) | 40.1 |\n"
    )
    assert where(draft, "2%") == "paragraph 4 under “Q2 2025”"
    assert where(draft, "40.1") == "table 1, row “Tax”, column “2025”"


@given(st.lists(st.sampled_from([*"*_`~|\\<>#-+=![]():&$ ", "a", "5", "amp;", "```", "b>"]), max_size=12).map("".join))
def test_a_documents_words_never_become_markup(text):
    manuscript = Manuscript()
    manuscript.paragraph(f"{text} .")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(manuscript.draft().text)
    is_item = tokens[0].type == "bullet_list_open"
    [inline] = [token for token in tokens if token.type == "inline"]
    assert {child.type for child in inline.children} == {"text"}
    said = "".join(child.content for child in inline.children)
    assert "".join(said.split()) == "".join(f"{text}.".split())[is_item:] or tokens[0].type == "ordered_list_open"
