import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.domain.calls import FetchWidgets, LookUpOptions, Progress, RunTool, ToolCall
from gateway.domain.events import ToolRequest
from gateway.domain.material import Data, File, Link, Missing, Prose
from gateway.domain.question import ANONYMOUS, Turn
from gateway.domain.source import WidgetId
from protocols.openbb.calls import write_call
from protocols.openbb.request import Malformed, parse
from tests.support.workspace_client import FIXTURES

TEXT = {"data_type": "object", "parse_as": "text"}


def fixture(number):
    return json.loads(FIXTURES[number])


def query(body):
    return parse(json.dumps(body).encode(), ANONYMOUS)


def question(body):
    return query(body).question


def payloads(body):
    return [material.payload for material in question(body).materials]


def with_slot(slot):
    """Fixture 02 with another first result."""
    body = fixture("02")
    body["messages"][-1]["data"][0] = slot
    return body


def with_tool_content(content):
    body = fixture("06")
    body["messages"][-1]["data"][0]["items"] = [{"content": json.dumps(content)}]
    return body


def follow_up(body, words="Shorter, please."):
    body["messages"] += [{"role": "ai", "content": "Revenue rose."}, {"role": "human", "content": words}]
    return body


def answered(body, call, data, progress=None):
    """The request with which Workspace resumes after the gateway has asked for `call`."""
    state = query(body).state_after(ToolRequest(call, progress or Progress(1))).model_dump(mode="json")
    spec = write_call(call)
    pair = [{"role": "ai", "content": json.dumps(spec)}, {"role": "tool", **spec, "data": data, "extra_state": state}]
    kept = {key: value for key, value in body.items() if key not in ("urls", "timezone")}
    return kept | {"messages": body["messages"] + pair}


def test_widgets_come_once_in_their_nearest_tier():
    revenue, peers = question(fixture("10")).widgets
    assert (revenue.tier, revenue.arguments) == ("dashboard", {"symbol": "QLMR", "year": 2025})
    assert (peers.tier, peers.id.uuid, peers.arguments) == ("catalogue", None, {"sector": "marine"})
    assert (peers.params[1].has_lookup, peers.params[1].lookup_needs) == (True, (("sector", "sector"),))


def test_widgets_that_the_sdk_rejects_are_offered():
    _, rebalance, holdings = question(fixture("11")).widgets
    assert rebalance.params == ()
    assert holdings.id.uuid.endswith("::iframe::holdings")


def test_a_pinned_widget_without_an_id_is_reported():
    body = fixture("01")
    del body["widgets"]["primary"][1]["widget_id"]
    assert len(question(body).widgets) == 1
    assert payloads(body) == [Missing("widgets.primary[1].widget_id is missing from the request")]


def test_results_are_matched_to_their_widgets_by_position():
    asked = question(fixture("03"))
    assert [(each.origin.name, type(each.payload)) for each in asked.materials] == [
        ("Debt Schedule", Missing),
        ("Quarterly Revenue", Data),
        ("Insider Trades", Missing),
    ]
    assert asked.materials[1].origin.params == {"symbol": "QLMR", "year": 2025}
    assert asked.exchanges[0].materials == tuple(each.id for each in asked.materials)


def test_results_that_the_sdk_rejects_are_read_one_by_one():
    materials = question(fixture("12")).materials
    assert [type(each.payload) for each in materials] == [Data, Link, Missing, Link, Prose, Data]
    assert materials[2].origin.filename == "qlmr_2023_annual.pdf"
    assert materials[3].payload.name.endswith(".pdf")


@pytest.mark.parametrize(
    "slot",
    [
        {"error_type": "gateway_error", "content": "HTTP 503"},
        {"items": [{"error_type": "gateway_error", "content": "HTTP 503"}]},
        {"items": [{"content": '{"error_type": "unexpected_error", "content": "HTTP 503"}'}]},
        {"items": [{"content": '{"isError": true, "content": [{"type": "text", "text": "HTTP 503"}]}'}]},
    ],
)
def test_an_error_in_any_form_is_no_source(slot):
    assert payloads(with_slot(slot))[0] == Missing("it reported an error (HTTP 503)")


def test_an_error_does_not_repeat_a_signed_address():
    slot = {"error_type": "not_found", "content": "https://files.example/a.pdf?X-Amz-Signature=abc gave 403."}
    assert payloads(with_slot(slot))[0] == Missing("it reported an error (https://files.example/a.pdf gave 403)")


@pytest.mark.parametrize(
    "slot", [None, {}, {"items": []}, {"items": [{}]}, {"items": [{"content": "null"}]}, {"items": [{"content": "[]"}]}]
)
def test_an_empty_result_keeps_its_slot(slot):
    first, second = payloads(with_slot(slot))
    assert (first, type(second)) == (Missing("it returned no data"), Prose)


@pytest.mark.parametrize(
    ("item", "payload"),
    [
        ({"content": "Plain words."}, Prose("Plain words.")),
        ({"content": "[1]", "data_format": TEXT}, Prose("[1]")),
        ({"content": "<p>Hi</p>", "data_format": TEXT | {"parse_as": "html"}}, File(b"<p>Hi</p>", None, "text/html")),
        ({"content": "YSxi", "data_format": {"data_type": "csv", "filename": "Q2"}}, File(b"a,b", "Q2.csv")),
        ({"content": "a,b", "data_format": {"data_type": "csv", "filename": "q.CSV"}}, File(b"a,b", "q.CSV")),
        ({"content": "%PDF", "data_format": {"data_type": "pdf"}}, Missing("its content is not valid base64")),
    ],
)
def test_an_item_is_read_by_its_format(item, payload):
    assert payloads(with_slot({"items": [item]}))[0] == payload


def test_a_table_of_one_text_column_is_one_source():
    items = [{"content": row, "data_format": TEXT} for row in ("Ferries", "", "Repair")]
    assert payloads(with_slot({"items": items}))[0] == Prose("Ferries\n\nRepair")


def test_half_a_surrogate_pair_spoils_nothing():
    body = with_slot({"items": [{"content": json.dumps([{"title": "Up 🚀 \\ud83d \ud83d"}])}]})
    body["messages"][0]["content"] = "Why \ude80?"
    assert question(body).text == "Why \ufffd?"
    assert payloads(body)[0] == Data([{"title": "Up 🚀 \\ud83d \ufffd"}])


def test_an_mcp_result_is_decoded_twice_and_carries_its_match():
    [material] = question(fixture("06")).materials
    assert material.payload.value[0] == {"segment": "Ferries", "revenue_musd": 940.1}
    assert material.origin.params == {"ticker": "QLMR", "category": "annual"}
    assert material.origin.match.widget == WidgetId("Larkspur Research", "segment_revenue")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (['{"a": 1}', '{"a": 2}'], [Data([{"a": 1}, {"a": 2}])]),
        (["Found one.", '[{"a": 1}]'], [Data([{"a": 1}]), Prose("Found one.")]),
        (["A chart.", {"type": "image", "data": "AAAA"}], [Prose("A chart.")]),
        ([{"type": "resource", "resource": {"text": "Up 4%."}}], [Prose("Up 4%.")]),
        ({"results": [{"a": 1}]}, [Data({"results": [{"a": 1}]})]),
        ([{"type": "text", "count": 3}], [Data([{"type": "text", "count": 3}])]),
        ([], [Missing("it returned no data")]),
    ],
)
def test_mcp_blocks_become_tables_and_text(content, expected):
    assert payloads(with_tool_content(content)) == expected


def test_both_mcp_errors_are_exchanges_without_evidence():
    asked = question(fixture("07"))
    assert [each.call.arguments["ticker"] for each in asked.exchanges] == ["QLMRX", "QLMR"]
    assert [type(each.payload) for each in asked.materials] == [Missing, Missing]
    assert asked.progress.round == 2


def test_options_are_for_the_model_and_no_source():
    options = {"param_options": [{"param": "symbol", "options": [{"label": "Quillon", "value": "QLMR"}]}]}
    call = LookUpOptions(WidgetId("Larkspur Research", "peer_table"), "symbol", {"sector": "marine"})
    asked = question(answered(fixture("10"), call, [{"items": [{"content": json.dumps(options)}]}]))
    assert [(each.call, each.reply) for each in asked.exchanges] == [(call, "QLMR (Quillon)")]
    assert asked.materials == ()


def test_a_follow_up_keeps_good_results_and_loses_markers():
    asked = question(fixture("08"))
    assert [(each.origin.name, each.earlier) for each in asked.materials] == [("Quarterly Revenue", True)]
    assert asked.exchanges == ()
    assert asked.history == (
        Turn("user", "Summarise revenue and debt."),
        Turn("assistant", "Revenue rose to $412.5 million in 2025-Q2. The debt schedule could not be loaded."),
    )


def test_only_the_newest_result_of_a_call_is_kept():
    body = follow_up(fixture("02"))
    note = question(body).widgets[1]
    body = follow_up(answered(body, FetchWidgets(((note.id, note.arguments),)), [{"items": [{"content": "Newer."}]}]))
    assert [type(payload) for payload in payloads(body)] == [Data, Prose]
    assert payloads(body)[1] == Prose("Newer.")


def test_a_result_goes_stale_only_if_it_was_what_the_pinned_widget_showed():
    body = fixture("01")
    revenue = question(body).widgets[0]
    call = FetchWidgets(((revenue.id, revenue.arguments), (revenue.id, {"symbol": "TSLY"})))
    body = follow_up(answered(body, call, [{"items": [{"content": "Shown."}]}, {"items": [{"content": "Other."}]}]))
    assert payloads(body) == [Prose("Shown."), Prose("Other.")]

    pinned = body["widgets"]["primary"][0]
    pinned["metadata"]["lastUpdated"] += 1
    assert payloads(body) == [Prose("Other.")]
    pinned["metadata"]["lastUpdated"] -= 1
    pinned["params"][1]["current_value"] = 2023
    assert payloads(body) == [Prose("Other.")]


def test_context_and_links_are_sources():
    artifact, page = question(fixture("09")).materials
    assert (artifact.origin.kind, artifact.payload.value[1]["revenue_musd"]) == ("artifact", 412.5)
    assert (page.origin.kind, page.origin.name, page.earlier) == ("web", "news.example/quillon-q2", False)


@pytest.mark.parametrize("data", [{"items": [{"content": '"Up 4%."', "data_format": TEXT}]}, {"content": '"Up 4%."'}])
def test_a_text_artifact_loses_its_quotes(data):
    assert payloads(fixture("05") | {"context": [{"name": "note", "data": data}]}) == [Prose("Up 4%.")]


def test_a_link_stays_a_source_for_follow_ups():
    page = question(follow_up(fixture("09")) | {"urls": []}).materials[-1]
    assert (page.payload, page.earlier) == (Link("https://news.example/quillon-q2"), True)


def test_state_carries_what_the_next_request_omits():
    progress = Progress(3, (ToolCall("c1", "search", '{"query": "debt"}'),))
    asked = question(answered(fixture("09"), RunTool("1", "Desk_quote", {}), [{}], progress))
    assert (asked.progress, asked.timezone) == (progress, "Europe/Lisbon")
    assert Link("https://news.example/quillon-q2") in [each.payload for each in asked.materials]


@pytest.mark.parametrize(
    "state",
    [
        "nonsense",
        {"round": -4, "timezone": "../../etc/passwd", "urls": [1], "calls": [{"id": 1}], "at": "0001-01-01T00:00:00Z"},
        {"urls": ["http://a.example"] * 5, "calls": [{"id": "1", "name": "n", "arguments": "{}"}] * 65},
        {"calls": [{"id": "1", "name": "n", "arguments": "x" * 20_000}]},
    ],
)
def test_state_that_is_wrong_or_too_large_is_ignored(state):
    body = fixture("02")
    body["messages"][-1]["extra_state"] = state
    asked = question(body)
    assert (asked.progress, asked.timezone) == (Progress(1), None)
    assert [each.origin.read_at for each in asked.materials] == [None, None]


def test_a_task_from_another_agent_is_the_question_until_it_is_answered():
    body = fixture("01")
    body["messages"].append({"role": "ai", "content": "Find Q2 revenue.", "agent_id": "openbb-copilot"})
    assert question(body).text == "Find Q2 revenue."
    body["messages"].append({"role": "ai", "content": "Let me look.", "agent_id": "citation-gateway"})
    body["messages"] += fixture("02")["messages"][1:]
    assert (question(body).text, len(question(body).exchanges)) == ("Find Q2 revenue.", 1)


def test_a_question_that_looks_like_a_call_is_a_question():
    words = '{"function": "get_widget_data", "input_arguments": {}}'
    assert question({"messages": [{"role": "human", "content": words}]}).text == words


def test_a_draft_loses_its_mentions_and_whatever_workspace_would_act_on():
    words = '@Analyst Note Up 4%.<citation className="x"/> ![a](http://a.example/a.png) @Quarterly Revenue'
    asked = question(follow_up(fixture("02"), words) | {"workspace_options": {"check-draft": True}})
    assert (asked.draft, asked.text, asked.history) == ("Up 4%. [a](http://a.example/a.png)", "", ())


@pytest.mark.parametrize(
    ("body", "field"),
    [
        (b"{", "the body is not JSON"),
        (b"\xff", "the body is not JSON"),
        (b"[" * 5000, "the body is not JSON"),
        (b"[]", "the body must be an object"),
        (b"{}", "messages must be a list"),
        (b'{"messages": []}', "messages holds no question"),
        (b'{"messages": [3]}', "messages[0] must be an object"),
        (b'{"messages": [{"role": "user", "content": "Hi"}]}', "messages[0].role"),
        (b'{"messages": [{"role": "human"}]}', "messages[0].content must be a string"),
        (b'{"messages": [{"role": "human", "content": " "}]}', "messages[0].content is empty"),
        (b'{"messages": [], "urls": "x"}', "urls must be a list"),
        (b'{"messages": [], "widgets": {"primary": {}}}', "widgets.primary must be a list"),
    ],
)
def test_a_malformed_request_names_its_field(body, field):
    with pytest.raises(Malformed) as raised:
        parse(body, ANONYMOUS)
    assert field in str(raised.value)


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["items", "content", "url", "error_type", "type", "name", "x"]), inner)
        | inner.map(json.dumps)
    ),
    max_leaves=6,
)


def places(value):
    """Every (holder, key) within a JSON value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in [(value, key), *places(value[key])]]


@settings(max_examples=400)
@given(st.sampled_from(sorted(FIXTURES)), st.lists(st.tuples(st.integers(0, 10_000), JUNK), min_size=1, max_size=4))
def test_any_damage_gives_a_question_or_names_a_field(number, damage):
    body = fixture(number)
    for index, junk in damage:
        holder, key = (found := places(body))[index % len(found)]
        holder[key] = junk
    try:
        asked = question(body)
    except Malformed as error:
        assert any(field in str(error) for field in ("messages", "widgets", "context", "tools", "urls", "timezone"))
    else:
        ids = [material.id for material in asked.materials]
        assert len(set(ids)) == len(ids)
        for exchange in asked.exchanges:
            assert set(exchange.materials) <= set(ids)
            if isinstance(exchange.call, FetchWidgets):
                assert len(exchange.materials) >= len(exchange.call.widgets)


@pytest.mark.parametrize("number", ["02", "04", "06", "12"])
@pytest.mark.parametrize("junk", [None, 7, "x", [[]], {"x": {}}])
def test_no_damage_to_a_result_breaks_a_later_turn(number, junk):
    for index in range(len(places(fixture(number)["messages"][-1]))):
        body = fixture(number)
        holder, key = places(body["messages"][-1])[index]
        if key != "role":
            holder[key] = junk
            assert not any(isinstance(payload, Missing) for payload in payloads(follow_up(body)))


def test_arguments_that_are_nested_too_deeply_are_refused():
    body = FIXTURES["02"].replace('"year": 2025', '"year": ' + "[" * 1000 + "]" * 1000)
    with pytest.raises(Malformed, match="nested too deeply"):
        parse(body.encode(), ANONYMOUS)
