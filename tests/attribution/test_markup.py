import pytest

from tests.attribution.streaming import attribute, stream


@pytest.mark.parametrize(
    "markup",
    [
        "<think>It may be 999. Or [S1]?\n\n- no</think>",
        "<THINKING>hm</thinking>",
        "<reasoning>hm</reasoning>",
        "[THINK]hm[/THINK]",
        "<|begin_of_thought|>hm<|end_of_thought|>",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>",
        "</think>",
        '<source [S1] name="Revenue" params={"symbol": "QLMR"}></source>',
        "<notes></notes>",
        "<|im_end|>",
        "![chart](https://example.com/a.png?q=secret)",
        '![a [b] c](https://example.com/a_(1).png "title")',
        "![](//example.com/a.png)",
        "![S1](https://example.com/a.png)",
        "![chart](data:image/png;base64," + "A" * 5000 + ")",
        "[![chart](https://example.com/a.png)](https://example.com)",
        "![chart][one]",
        '<img src="https://example.com/a.png">',
        "<IMG alt='>' SRC=//example.com/a.png />",
        '<img\nsrc="https://example.com/a.png"\n>',
        '<img src="data:image/png;base64,' + "A" * 5000 + '">',
        '<video poster="https://example.com/a.png"></video>',
        '<iframe src="https://example.com"></iframe>',
        '<div id="a" style="background:url(https://example.com)">',
        "<script>alert(1)</script>",
        '<svg><image href="https://example.com"/></svg>',
        '<citation className="abc"/>',
        '<artifact className="abc"/>',
        "<citation:abc>",
        "<|start_citation_id|>abc<|end_citation_id|>",
        "<|start_artifact_id|>table<|end_artifact_id|>",
    ],
    ids=lambda markup: markup[:40],
)
def test_reasoning_images_and_client_tags_are_removed(markup):
    assert attribute(f"Sales rose {markup} today.").text == "Sales rose today."
    assert attribute(f"{markup}\n\nSales rose.").text == "Sales rose."


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Sales rose.<think>and never closed", "Sales rose."),
        ("See [this](citation:1) now.", "See [this] now."),
        ("See [this](cit&#97;tion:1) now.", "See [this] now."),
        ("See [this].\n\n[this]: citation:1\nEnd.", "See [this].\n\n[this]\nEnd."),
        ("A ![x][One] b.\n\n[one]: https://example.com/a.png\nEnd.", "A b.\n\nEnd."),
        ("[x]: https://example.com/a.png\n\nA ![x] b.", "[x]: https://example.com/a.png\n\nA [x] b."),
        ("A <img src=x\n\nNext.", "A\n\nNext."),
    ],
)
def test_what_is_left_of_broken_or_indirect_markup_is_inert(written, read):
    assert attribute(written).text == read


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("A <im[S1]g src=//example.com> b", "A <im b"),
        ('A <ci<think></think>ta[S1]tion className="x"/> b', "A <cita b"),
        ("A !<think></think>[x](//example.com) b", "A ! b"),
        ("A ![S1][x](//example.com) b", "A ! b"),
        ("A [S[S1]2] b", "A [S b"),
        ("A [x]<think></think>(citation:1) b", "A [x] b"),
        ("A <|start_[S1]citation_id|> b", "A <|start_ b"),
    ],
)
def test_the_remains_of_a_removal_do_not_join_into_markup(written, read):
    assert attribute(written).text == read


def test_code_keeps_its_images_and_tags():
    text = 'Write `![a](b.png)` or:\n\n```html\n<img src="b.png"><think>\n```\n'
    assert attribute(text).text == text


@pytest.mark.parametrize(
    "text",
    [
        "An open ` tick ![x](//example.com)",
        "One `a\nb ` ![x](//example.com) `",
        "\\` ![x](//example.com) `",
        "| a | b | c |\n|-|-|-|\n| `a | ![x](//example.com) | b` |",
        "- ```\n  code\n![x](//example.com)",
        "<div>\n```\n<img src=//example.com>\n```",
    ],
)
def test_what_only_looks_like_code_shelters_no_image(text):
    assert "example.com" not in attribute(text).text


def test_a_long_reasoning_block_is_not_kept_in_memory_or_shown():
    assert stream(["<think>", *["pondering " * 50] * 200, "</think>\n\nDone"], end=None).text == "Done"
