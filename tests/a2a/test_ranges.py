import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from protocols.a2a.ranges import citable_range

MARKDOWN = MarkdownIt("commonmark").enable("strikethrough")


@pytest.mark.parametrize(
    ("before", "claim", "highlighted"),
    [
        (" ", "Revenue was **$412.5M** (see `rev_[a]`) [1].", None),
        (" ", "net_income is 2 * 3, about ~6, at https://example.test/a_b.", None),
        (" ", "***Revenue*** and _costs_ were ~~4~~ 5.", None),
        ("*", "Revenue:** it rose to 412.5 this year.", "it rose to 412.5 this year."),
        (" ", "Revenue rose to 412.5 **in the", "Revenue rose to 412.5"),
        (" ", "The [filing](https://example.test) gives revenue of 412.5.", "gives revenue of 412.5."),
        (" ", "**See [it](https://example.test) for** revenue of 412.5.", "revenue of 412.5."),
        (" ", "Margins lie in the range [4, 5).", "Margins lie in the range"),
        (" ", "Revenue was 412.5\\", "Revenue was 412.5"),
        ("!", "Revenue rose.", "evenue rose."),
        (" ", "[Revenue was 412.5](https://example.test)", ""),
    ],
)
def test_the_range_leaves_out_what_the_renderer_cannot_take(before, claim, highlighted):
    start, end = citable_range(claim, before)
    assert claim[start:end] == (claim if highlighted is None else highlighted)


def test_a_very_long_claim_is_highlighted_at_its_end():
    claim = "[" * 100_000 + "]" * 100_000 + " Revenue rose."
    start, end = citable_range(claim, " ")
    assert claim[start:end] == "Revenue rose."


WORDS = st.sampled_from(
    [
        *("revenue", "rose", "$4.5", "6%", "net_income", "(a)", "up!", "*", "[1]", "[", "]", "\\*", "<", "~5"),
        *("**bold**", "*slanted*", "_under_", "`a]*`", "~~old~~", "**two words**", "**a *nested* one**"),
        *("[a link](https://example.test)", "<https://example.test>", "**with [link](https://example.test) inside**"),
    ]
)


@settings(max_examples=400)
@given(st.lists(WORDS, min_size=1, max_size=8), st.sampled_from(["{}", "**{} end** after", "*start {}* after"]))
def test_a_cited_paragraph_reads_as_it_did(words, frame):
    claim = " ".join(["Sales", *words, "grew"])
    if frame != "{}":
        claim = frame.format("Sales rose").partition(" ")[2] + " " + claim
    lead = frame.format("Sales rose").partition(" ")[0] + " " if frame != "{}" else "First. "
    start, end = citable_range(claim, " ")

    spliced = MARKDOWN.renderInline(f"{lead}{claim[:start]}[{claim[start:end]}](citation:1){claim[end:]}")
    unwrapped, links = re.subn(r'<a href="citation:1">(.*?)</a>', r"\1", spliced)
    assert (unwrapped, links) == (MARKDOWN.renderInline(lead + claim), 1)
