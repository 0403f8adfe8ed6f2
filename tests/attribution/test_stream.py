import pytest

from gateway.domain.events import RowEnd
from tests.attribution.streaming import attribute, stream

TABLE = "| Item | Q1 | Q2 |\n|:--|--:|--:|\n| **Sales** | $388.2M | $412.5M [S1] |\n| Costs | | 7 |\n| Tax | 1 | |\n"


def marked(run):
    """The text with ¶ at each row end."""
    text = run.text
    for at, event in reversed(run.marks):
        if isinstance(event, RowEnd):
            text = f"{text[:at]}¶{text[at:]}"
    return text


@pytest.mark.parametrize(
    "sentences",
    [
        ["Sales were $412.5 million.", "Costs rose 3.2%!", "Why?", "Nobody knows…", "Fine"],
        ["Acme Inc. reported U.S. sales of approx. $5 million vs. $4 million.", "Mr. J. Smith left on Jan. 5."],
        ["It was bought by Acme Inc.", "The price was high."],
        ["Sales fell in the U.S.", "In Europe they rose, e.g. in No. 5 Ltd. and others."],
        ["It grew in Q2.", "2024 was a good year.", "iPhone sales rose."],
        ["See example.com/a.b for v1.2.3.", "Done."],
        ['She said "We grew. We hired."', "Then she left (at once.)", "End."],
        ["Read [the 10-K. Part II](https://example.com) first.", "Call `a. B` next."],
        ["**Sales rose 5%.**", "*Costs fell.*", "Tax was **flat**."],
        ["Der Umsatz stieg am 31. März um 5,2 Mio. Euro.", "Gut."],
        ["sales rose 5%.", "costs were lower.", "that is all."],
    ],
)
def test_a_paragraph_is_cut_into_sentences(sentences):
    assert attribute(" ".join(sentences)).said == sentences


def test_sentences_without_spaces_are_cut_at_their_own_stops():
    sentences = ["売上は4.5%増加した。", "「好調だ。続く」と述べた。", "本当か？", "収益😀も増えた"]
    assert attribute("".join(sentences)).said == sentences


def test_block_markers_are_no_part_of_a_statement():
    run = attribute(
        "## Sales of $5M ##\n\n- One. Two.\n  1. Three\n* [x] Four\n\n> Five\n> - Six\n\n---\n10) Seven\n-5% it is"
    )
    assert run.said == ["Sales of $5M", "One.", "Two.", "Three", "Four", "Five", "Six", "Seven", "-5% it is"]
    assert run.statements[0].kind == "heading"


def test_fenced_code_makes_no_statements():
    assert attribute("Run:\n```sql\nSELECT 1. From x\n\n~~~\n```\nDone.\n~~~\nopen 5").said == ["Run:", "Done."]


def test_each_line_of_figures_is_a_statement_but_a_wrapped_sentence_is_one():
    run = attribute(
        "Sales: $5 million\nRatio = 5 / 2\n      = 2.5\n\nThe company reported sales of\n$5 million and\nno debt."
    )
    assert run.said == [
        "Sales: $5 million",
        "Ratio = 5 / 2",
        "= 2.5",
        "The company reported sales of\n$5 million and\nno debt.",
    ]
    assert run.statements[2].previous == "Ratio = 5 / 2"
    assert run.statements[3].plain == "The company reported sales of $5 million and no debt."


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("**Sales:** _about_ `5` in [Q2](https://example.com/2024) \\$ &amp; more", "Sales: about 5 in Q2 $ & more"),
        ("365 * (4 + 5) * 2 and 2*3*4 in net_income_usd", "365 * (4 + 5) * 2 and 2*3*4 in net_income_usd"),
        (
            "\\[ \\text{ROA} = \\frac{\\$1{,}248}{87,583} \\times 100 \\approx 1.42\\% \\]",
            "ROA = $1,248 / 87,583 × 100 ≈ 1.42%",
        ),
        ("$$\n\\text{Mean} = \\frac{4 + 6}{2}\n= 5\n$$", "Mean = (4 + 6) / 2 = 5"),
        ("It is $\\frac{6}{2} = 3$ or $5.", "It is 6 / 2 = 3 or $5."),
    ],
)
def test_a_statement_is_also_given_without_inline_markup(written, plain):
    assert [statement.plain for statement in attribute(written).statements] == [plain]


def test_a_claim_does_not_cross_one_edge_of_emphasis():
    assert attribute("**Sales rose. Costs *fell*. Tax fell.** Good.").said == [
        "Sales rose.",
        "Costs *fell*.",
        "Tax fell.",
        "Good.",
    ]


def test_a_statement_knows_its_headings_and_lead_ins():
    text = "# Acme\n## 2023\n## 2024\nIt grew. By segment:\n\n- Cloud\n  - Sales: 5. Up.\n- Retail: 6\n\n"
    text += "Q1:\nTax: 1\nQ2:\nTax: 2\n\nEnd."
    by_text = {statement.text: statement for statement in attribute(text).statements}
    sales, up = by_text["Sales: 5."], by_text["Up."]
    assert sales.headings == ("Acme", "2024")
    assert sales.lead_ins == up.lead_ins == ("By segment:", "Cloud")
    assert (sales.in_list, sales.opens_block, up.opens_block, up.previous) == (True, True, False, "Sales: 5.")
    assert by_text["Retail: 6"].lead_ins == ("By segment:",)
    assert [by_text[text].lead_ins for text in ("Tax: 1", "Tax: 2", "End.")] == [("Q1:",), ("Q2:",), ()]
    assert not by_text["End."].in_list


def test_a_line_in_bold_or_underlined_serves_as_a_heading():
    run = attribute("Acme\n====\n\n**FY2023**\n\n- 4\n\n**FY2024:**\n- 5")
    assert [statement.headings for statement in run.statements if statement.in_list] == [
        ("Acme", "FY2023"),
        ("Acme", "FY2024:"),
    ]


def test_cells_are_statements_and_the_header_is_their_context():
    run = attribute(f"In millions:\n\n{TABLE}After.")
    assert run.said == ["In millions:", "**Sales**", "$388.2M", "$412.5M", "Costs", "7", "Tax", "1", "After."]
    cell = run.statements[3]
    assert (cell.kind, cell.header, cell.row) == ("cell", ("Item", "Q1", "Q2"), ("Sales", "$388.2M"))
    assert cell.lead_ins == ("In millions:",)
    assert run.statements[5].row == ("Costs", "")
    assert run.statements[-1].kind == "sentence"
    assert run.pointed[3] == [1]


def test_a_row_ends_before_its_closing_pipe():
    assert marked(attribute(TABLE)).splitlines()[2:] == [
        "| **Sales** | $388.2M | $412.5M¶ |",
        "| Costs | | 7¶ |",
        "| Tax | 1 |¶ |",
    ]


def test_a_table_needs_no_outer_pipes():
    run = attribute("Item | 2024\n--- | ---\nA \\| B | 5\nC | 6")
    assert run.said == ["A \\| B", "5", "C", "6"]
    assert marked(run).endswith("5¶\nC | 6¶")


def test_mathematics_that_is_never_closed_does_not_swallow_a_table():
    assert attribute("Cost $$5\n| a | b |\n|-|-|\n| 1 | 2 |").said == ["Cost $$5", "1", "2"]


def test_a_row_without_a_header_is_still_checked():
    assert attribute("| Sales | 5 |\n| Costs | 6 |").said == ["Sales | 5", "Costs | 6"]


def test_verbatim_text_keeps_every_character_and_offset():
    text = "\ufeff# A\r\n\r\nOne [S1]. <think>Two</think> ![a](b).\r\n\r\n"
    text += "| a | b |\r\n|-|-|\r\n| 1 | 2 |\r\n```\r\n3\r\n```\r\n- Four \r\n"
    run = attribute(text, verbatim=True)
    assert run.text == text
    assert run.said == ["A", "One [S1].", "<think>Two</think> ![a](b).", "1", "2", "Four"]


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("Sales were $41", "Sales were "),
        ("In Q2 2025 sales were", "In Q2 2025 sales were"),
        ("Sales were $41. Cost", "Sales were $41. Cost"),
        ("Sales rose [S", "Sales rose"),
        ("Sales rose [S1]. Cost", "Sales rose. Cost"),
        ("Sales rose [see the", "Sales rose [see the"),
        ("- **Sales**: 5", "- **Sales**: "),
        ("| a | b |\n|-|-|\n| 1 | 2", "| a | b |\n|-|-|\n| 1 | "),
        ("```\nrows[S1", "```\nrows[S1"),
    ],
)
def test_text_is_sent_as_it_arrives(written, sent):
    assert stream(written, end=None).text == sent


@pytest.mark.parametrize("unit", [" ", "\n", "*", "`", "[", "[S1, ", "a", "| ", ". ", "<", "![", "[= 1 +", "-", "a\n"])
@pytest.mark.parametrize("withhold", [False, True])
def test_no_input_is_held_back_without_bound(unit, withhold):
    text = "Start [x " + unit * (6000 // len(unit))
    assert len(stream([text], withhold=withhold).text) - len(stream([text], end=None, withhold=withhold).text) < 3000


@pytest.mark.parametrize("last", ["Costs were $41", "Costs were $41.", "Costs were $41 [S"])
def test_a_half_written_claim_is_shown_but_not_judged(last):
    run = attribute(f"Sales rose. {last}", end="abort")
    assert run.said == ["Sales rose."]
    assert run.text.startswith("Sales rose. Costs were $41")


def test_a_claim_that_was_complete_when_the_model_broke_off_is_judged():
    assert attribute("Sales were $41. ", end="abort").said == ["Sales were $41."]


def test_withholding_drops_a_claim_that_warns_and_keeps_later_offsets_right():
    run = attribute("Sales rose. Costs were 999 [S1]. Tax fell.\n\n| a | b |\n|-|-|\n| 999 | 5 |", withhold=True)
    assert marked(run) == "Sales rose.  Tax fell.\n\n| a | b |\n|-|-|\n|  | 5¶ |"
    assert [claim.withheld for claim in run.claims] == [False, True, False, True, False]
    assert (run.claims[1].start, run.claims[1].end) == (12, 12)
    assert "999" not in repr(run.claims)


def test_withholding_shows_nothing_of_a_claim_before_it_is_judged():
    assert stream("Sales rose. Costs were 999", end=None, withhold=True).text == "Sales rose."
    assert attribute("Sales rose. Costs were 999", end="abort", withhold=True).text == "Sales rose."


@pytest.mark.parametrize("corner", ["Segment", ""])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_table_pasted_from_a_spreadsheet_is_a_table(corner, newline):
    lines = ["Sales by segment:", f"{corner}\t2024\t2025", "North\t1,841\t2,413", "South\t\t7.5", "Both grew."]
    run = attribute(newline.join(lines), verbatim=True)
    cells = [(each.text, each.row, each.header[len(each.row)]) for each in run.statements if each.kind == "cell"]
    assert cells == [
        ("North", (), corner),
        ("1,841", ("North",), "2024"),
        ("2,413", ("North", "1,841"), "2025"),
        ("South", (), corner),
        ("7.5", ("South", ""), "2025"),
    ]
    assert (run.statements[-1].kind, run.said[-1]) == ("sentence", "Both grew.")
    assert len(run.marks) == len(run.claims)


def test_tabbed_lines_without_a_header_keep_every_figure():
    assert attribute("Revenue\t412.5\nCosts\t300").said == ["Revenue\t412.5", "Costs\t300"]
