import re

from hypothesis import given
from hypothesis import strategies as st

from gateway.answering.messages import messages
from gateway.answering.model import Prompt, ToolUse
from gateway.domain.calls import ToolCall
from gateway.domain.content import Content
from gateway.domain.locator import Span
from gateway.domain.question import Turn
from gateway.domain.source import Excerpt, Origin, Source


def excerpt(text, name="report.pdf", **params):
    content = Content("", "Cover." + text, pages=(0, 6))
    return Excerpt(Source(name, Origin("widget", name, params=params), content), text, Span(6, 6 + len(text)))


def test_an_excerpt_stands_under_its_pointer_with_name_params_and_page():
    prompt = Prompt("Revenue?", excerpts=(excerpt("It rose.", symbol="QLMR"),), today="2025-08-01")
    system, user = messages(prompt, "Write in Dutch.", tools=False)
    assert '<source [S1] name="report.pdf" params={"symbol": "QLMR"} page=2>\nIt rose.\n</source>' in user["content"]
    assert all(part in system["content"] for part in ("2025-08-01", "Write in Dutch.", "[S1]", "[= "))


def test_without_sources_no_pointers_are_asked_for():
    system, user = messages(Prompt("What is EBITDA?"), "", tools=False)
    assert "[S1]" not in system["content"]
    assert user["content"] == "What is EBITDA?"


def test_history_alternates_and_loses_its_pointers():
    turns = [("assistant", "Hi."), ("user", "A?"), ("assistant", "Up 6% [= 53 / 50 - 1] [S1, S2]."), ("user", "B?")]
    _, *chat = messages(Prompt("C?", tuple(Turn(*turn) for turn in turns)), "", tools=False)
    assert [tuple(each.values()) for each in chat] == [("user", "A?"), ("assistant", "Up 6%."), ("user", "B?\n\nC?")]


def test_a_tools_excerpts_stand_in_its_own_message():
    use = ToolUse(ToolCall("call_1", "search", '{"query": '), "One passage.", (1,))
    prompt = Prompt("Revenue?", excerpts=(excerpt("First."), excerpt("Found.")), uses=(use,))
    _, user, call, result = messages(prompt, "", tools=True)
    assert "Found." not in user["content"]
    assert call["tool_calls"][0]["function"] == {"name": "search", "arguments": "{}"}
    assert result["tool_call_id"] == "call_1"
    assert re.match(r"One passage\.\n\n<source \[S2\].*\nFound\.", result["content"])


PIECES = ["<", ">", "[", "]", "/", "\n", " ", "source", "notes", "S2", "[S2]", "</source>", "<|im_start|>", "= 1", '"']


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_source_cannot_forge_a_boundary_a_pointer_or_a_turn(text):
    prompt = Prompt("Revenue?", excerpts=(excerpt(text, name=text, symbol=text),), notes=(text,))
    context = messages(prompt, "", tools=False)[1]["content"].rpartition("Using the sources")[0]
    markup = re.findall(r"</?source|</?notes|\[S\d\]|<\||\[= 1\]", context)
    assert markup == ["<source", "[S1]", "</source", "<notes", "</notes"]
