import pytest

from gateway.domain.calls import Exchange, FetchWidgets, Param, Widget
from gateway.domain.events import Finished
from gateway.domain.material import Link, Missing
from gateway.domain.question import Question
from gateway.domain.source import WidgetId
from tests.support.model_server import Call, Reply, prompt_text
from tests.support.questions import REVENUE, material
from tests.support.service import free_port

QLMR = {"symbol": "QLMR"}


def widget(name, tier="dashboard", backend="Desk", uuid=None, symbol="QLMR"):
    return Widget(WidgetId(backend, name.lower(), uuid), name, tier, params=(Param("symbol", value=symbol),))


def fetching(*arguments):
    return Reply(calls=[Call("get_widget_data", each) for each in arguments])


def result(of, value, earlier=False):
    return material(of.name, value, "widget", earlier, widget=of.id, params=of.arguments)


async def test_calls_of_one_round_are_one_request_that_names_the_copy_on_screen(answer, model):
    widgets = (widget("Revenue", uuid="a"), widget("Revenue", uuid="b", symbol="MSFT"), widget("Debt"))
    model.script(fetching({"widget": "revenue", "arguments": {"symbol": "MSFT"}}, {"widget": "debt"}))
    request = (await answer(Question("Compare.", widgets=widgets)))[-1]
    assert request.call == FetchWidgets(((widgets[1].id, {"symbol": "MSFT"}), (widgets[2].id, QLMR)))


async def test_widgets_of_two_backends_with_one_id_are_told_apart(answer, model):
    widgets = (widget("Revenue"), widget("Revenue", backend="Other"))
    model.script(fetching({"widget": "Other/revenue"}))
    assert (await answer(Question("Revenue?", widgets=widgets)))[-1].call == FetchWidgets(((widgets[1].id, QLMR),))


@pytest.mark.parametrize("name", ["revenue", "Revenue", "Desk/revenue"])
async def test_a_parameter_written_beside_the_widget_is_not_ignored(answer, model, name):
    revenue = widget("Revenue")
    model.script(fetching({"widget": name, "symbol": "MSFT"}))
    request = (await answer(Question("Now for MSFT.", widgets=(revenue,))))[-1]
    assert request.call == FetchWidgets(((revenue.id, {"symbol": "MSFT"}),))


@pytest.mark.parametrize(
    ("arguments", "value", "told"),
    [
        ({"widget": "absent"}, REVENUE, "no widget with that id. Ids on offer include: revenue"),
        ({"widget": "revenue", "arguments": {"ticker": "X"}}, REVENUE, "Its parameters are: symbol"),
        ({"widget": "revenue"}, REVENUE, "already among the sources"),
        ({"widget": "revenue"}, Missing("HTTP 503"), "Error: Revenue could not be read"),
    ],
)
async def test_a_needless_or_wrong_fetch_never_reaches_the_client(answer, model, arguments, value, told):
    pinned = widget("Revenue", "pinned")
    exchange = Exchange(FetchWidgets(((pinned.id, QLMR),)), ("Revenue",))
    model.script(fetching(arguments), "Done.")
    events = await answer(Question("Revenue?", (result(pinned, value),), widgets=(pinned,), exchanges=(exchange,)))
    assert isinstance(events[-1], Finished)
    assert told in prompt_text(model.requests[1])


async def test_a_pinned_widget_whose_earlier_link_is_dead_is_fetched_again(answer):
    pinned = widget("Filing", "pinned")
    dead = result(pinned, Link(f"http://127.0.0.1:{free_port()}/filing.pdf"), earlier=True)
    events = await answer(Question("Backlog?", (dead,), widgets=(pinned,)), fetch={"allow": ["127.0.0.1"]})
    assert events[-1].call == FetchWidgets(((pinned.id, QLMR),))


async def test_a_model_without_tools_gets_the_widgets_that_fit_the_question(answer):
    widgets = (widget("Debt"), widget("Revenue"), widget("Revenue", "catalogue", "Other", symbol=None))
    events = await answer(Question("What were revenues?", widgets=widgets))
    assert events[-1].call == FetchWidgets(((widgets[1].id, QLMR),))
