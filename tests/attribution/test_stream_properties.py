"""Answers put together at random from pieces of markup."""

import re
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from gateway.language.sentences import sentences
from tests.attribution.streaming import attribute, stream

PIECES = [
    *' \n\t.,:;!?*_`~|[]()<>\\#-="$S1。😀',
    *("Sales", " rose ", "999", "4.5", "Inc.", "The", ". ", "\n\n", "\r\n", "**", "- ", "1. ", "> ", "## ", "    "),
    *(
        "[S1]",
        "[S2, S3]",
        "(S1)",
        "[2]",
        "[S",
        "1]",
        "【S1】",
        "[= 1 + 2]",
        "[=",
        "Sources: ",
        "According to [S1], ",
        "\\[",
        "\\]",
        "$$",
    ),
    *("```", "```\n", "~~~\n", "| a | b |\n|-|-|\n", " | ", "---\n"),
    *("<think>", "</think>", "<think></think>", "<im", "g src=//x>", "<img src=//x>", "<div>", "<citation/>"),
    *("![a](//x)", "![a]", "[a]", "(//x)", "(citation:1)", "\n[a]: //x\n", "<|start_citation_id|>"),
]
answers = st.lists(st.sampled_from(PIECES), max_size=24).map("".join)
modes = st.sampled_from([{}, {"verbatim": True}, {"withhold": True}, {"end": "abort"}])


@settings(max_examples=400)
@given(answers, modes, st.lists(st.integers(0, 120), max_size=6))
def test_the_outcome_is_the_same_wherever_the_text_is_cut(text, mode, cuts):
    whole = attribute(text, **mode)
    assert stream([text[start:end] for start, end in pairwise([0, *sorted(cuts), None])], **mode) == whole
    assert all(first.end <= second.start for first, second in pairwise(whole.claims))
    assert all(said == said.strip() and not re.search(r"\n\s*\n", said) for said in whole.said)
    assert whole.text == text or "verbatim" not in mode


@settings(max_examples=400)
@given(answers)
def test_a_renderer_finds_no_image_citation_or_pointer(text):
    page = MarkdownIt("commonmark").enable("table").render(stream([text]).text)
    assert not re.search(r'<img|<citation|href="citation:', page)
    assert "<code" in page or "`" in page or "~~~" in page or not re.search(r"\[S\d\]|【S\d】", page)


@given(answers)
def test_a_sources_sentences_are_in_order_and_lose_no_word(text):
    spans = list(sentences(text))
    assert all(start < end <= following for (start, end), (following, _) in pairwise([*spans, (len(text), 0)]))
    assert sum(text[start:end].count("Sales") for start, end in spans) == text.count("Sales")
