import pytest

from gateway.domain.source import Excerpt
from tests.attribution.streaming import SOURCE, attribute, stream

SPELLINGS = {
    "[S1]": [1],
    "[s1]": [1],
    "[ S1 ]": [1],
    "[S 1]": [1],
    "[S1, S2]": [1, 2],
    "[S1,S2]": [1, 2],
    "[S1; S3]": [1, 3],
    "[S1 | S3]": [1, 3],
    "[S1, 3]": [1, 3],
    "[S1 and S2]": [1, 2],
    "[S1, S2, and S4]": [1, 2, 4],
    "[S1][S2]": [1, 2],
    "[S1] [S2]": [1, 2],
    "[S1], [S2]": [1, 2],
    "[S1] and [S2]": [1, 2],
    "[S1-S3]": [1, 2, 3],
    "[S1–3]": [1, 2, 3],
    "[S1]-[S3]": [1, 2, 3],
    "(S1)": [1],
    "(S1, S2)": [1, 2],
    "(S1)(S2)": [1, 2],
    "(S2: revenue)": [2],
    "(see S2)": [2],
    "(Source: S2)": [2],
    "(Source: [S2])": [2],
    "([S1], [S2])": [1, 2],
    "(see [S1], p. 4)": [1],
    "（S1）": [1],
    "【S1】": [1],
    "【S1†L3-L5】": [1],
    "［S1］": [1],
    "[[S1]]": [1],
    "[[S1], [S2]]": [1, 2],
    "[^S1]": [1],
    "^[S1]": [1],
    "{S1}": [1],
    "{{S1}}": [1],
    "<S1>": [1],
    "<sup>[S1]</sup>": [1],
    "<sup>S1</sup>": [1],
    "**[S1]**": [1],
    "*(S1)*": [1],
    "[**S1**]": [1],
    "\\[S1\\]": [1],
    "[Source: S1]": [1],
    "[Sources: S1, S2]": [1, 2],
    "[Source 2]": [2],
    "[S1, p. 4]": [1],
    "[S1, pp. 3-4; S2]": [1, 2],
    "[S1: Revenue table]": [1],
    "[S1](https://example.com/a_(b))": [1],
    "[S1](#s1)": [1],
    "[S1)": [1],
    "[S9]": [],
    "(S9)": [],
    "[S0]": [],
    "[S1, S99]": [1],
    "[2]": [2],
    "[1][3]": [1, 3],
}


@pytest.mark.parametrize(("written", "numbers"), SPELLINGS.items())
@pytest.mark.parametrize(
    "layout", ["Sales rose 5% {}.\nCosts fell.", "Sales rose 5%{}.\nCosts fell.", "Sales rose 5%. {}\nCosts fell."]
)
def test_a_pointer_is_removed_and_goes_to_the_claim_before_it(written, numbers, layout):
    run = attribute(layout.format(written))
    assert run.text == "Sales rose 5%.\nCosts fell."
    assert run.pointed == [numbers, []]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Sales rose [S1] and costs fell [S2], too.", "Sales rose and costs fell, too."),
        ("Sales rose.[S1] Costs fell. [S2] Fine.", "Sales rose. Costs fell. Fine."),
        ("Sales rose. [S1].", "Sales rose."),
        ("Sales rose![S1] Good.", "Sales rose! Good."),
        ("Sales **rose [S1]** today.", "Sales **rose** today."),
        ("Sales rose [S1] **sharply**.", "Sales rose **sharply**."),
        ("Sales rose (by 5% [S1]).", "Sales rose (by 5%)."),
        ("Sales rose (by 5%, S1).", "Sales rose (by 5%)."),
        ("Sales rose [S1](by 5%).", "Sales rose (by 5%)."),
        ("[S1] Sales rose.", "Sales rose."),
        ("Fine. According to [S1], sales rose.", "Fine. Sales rose."),
        ("According to S1, sales rose.", "Sales rose."),
        ("Sales rose [annual report, S1].", "Sales rose [annual report]."),
        ("- [S1] Sales rose.", "- Sales rose."),
        ("One.\n\n[S1] Two.", "One.\n\nTwo."),
        ("| Sales | 5 [S1] | [S2] |", "| Sales | 5 | |"),
        ("Sales rose [S1", "Sales rose"),
        ("売上は増加した【S1】。利益は減少した。[S2]", "売上は増加した。利益は減少した。"),
        ("Sales rose.\n\nSources: S1, S2", "Sales rose."),
        ("Sales rose.\n\n**Sources:** [S1], [S2].\n", "Sales rose."),
        ("Sales rose.\n\nSources:\n- [S1]\n- [S2]", "Sales rose."),
        ("Sales rose. Source: S1\nCosts fell.", "Sales rose.\nCosts fell."),
        ("Sales rose.[^S1]\n\n[^S1]: The annual report", "Sales rose."),
    ],
)
def test_the_space_around_a_pointer_is_tidied(written, read):
    assert attribute(written).text == read


@pytest.mark.parametrize(
    "text",
    [
        "He wrote that it was [sic] fine [emphasis added] in [2024].",
        "See note [1].",
        "The range is [1, 5].",
        "Take rows[1] and items[2].",
        "It ranks among [40].",
        "The [S&P 500](https://example.com/sp) and [1](https://example.com) rose.",
        "It filed a Form S-1 (S-1) in the spring (Spring 2024).",
        "Use `rows[S1]` or ``a ` [S2]`` here.",
        "```python\nrows[S1] = table[= 1]\n```\n",
        "1. Run:\n   ~~~\n   x = [S1]\n   ~~~\n",
        "- [ ] open\n- [x] done",
        "Growth = [(412 - 388) / 388] * 100 (= 6.2%)",
        "\\[= 6.2\\]",
        "Sources: company filings and interviews.",
        "A bracket that never closes [ goes on.",
        "P/E < 15 and margin > 20%, and a<b.",
        "  Indented, with space after.  \n\n",
    ],
)
def test_brackets_in_code_links_and_prose_are_left_alone(text):
    assert attribute(text).text == text


def test_a_label_that_the_sources_use_themselves_is_prose_in_round_brackets():
    excerpts = [Excerpt(SOURCE, "Sales in the first half (S1) rose.")]
    assert attribute("The first half (S1) was good [S1].", excerpts=excerpts).text == "The first half (S1) was good."


def test_a_pointer_that_opens_a_line_goes_to_that_line():
    assert attribute("Sales rose.\n[S2] Costs fell.").pointed == [[], [2]]
    assert attribute("Sales rose. According to [S2], costs fell.").pointed == [[], [2]]


def test_a_pointer_after_a_row_does_not_go_to_the_next_row():
    assert attribute("| a | b |\n|-|-|\n| x | 5 | [S1]\n| y | 6 [S2] |").pointed == [[], [], [], [2]]


def test_a_pointer_keeps_its_claim_while_what_follows_it_is_undecided():
    assert attribute("Up <im[S1]\n\nAccording to [S2], more.").pointed == [[1], [2]]


@pytest.mark.parametrize("pointer", ["[S1]", "[S1, S2, p. 4]", "[[S1]] "])
def test_a_long_run_of_pointers_that_is_no_source_line_is_still_read(pointer):
    assert stream([f"Up.\nSources: {(pointer * 45).strip()} and more"]).text == "Up.\nSources: and more"


def test_a_formula_is_removed_and_kept_with_its_place():
    run = attribute("Sales grew **6.3%** [= 412.5 / 388.2 - 1] [S1] to $412.5M, or 24.3 [=[412.5 - 388.2], S2] more.")
    assert run.text == "Sales grew **6.3%** to $412.5M, or 24.3 more."
    (statement,) = run.statements
    assert [(formula.text, statement.plain[: formula.at]) for formula in statement.formulas] == [
        ("412.5 / 388.2 - 1", "Sales grew 6.3%"),
        ("[412.5 - 388.2]", "Sales grew 6.3% to $412.5M, or 24.3"),
    ]
    assert run.pointed == [[1, 2]]


def test_a_pointer_that_was_broken_off_is_not_shown():
    assert stream(["Sales rose [S"], end="abort").text.rstrip() == "Sales rose"
