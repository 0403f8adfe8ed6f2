import asyncio
from contextlib import aclosing

import pytest

from gateway.domain.events import Failure, Finished
from gateway.domain.question import Endpoint, Question
from gateway.looking import batches
from gateway.pipeline import Pipeline
from gateway.settings import Settings
from tests.support.looks import DOUBTED, FIRM, LOCATED, shown_to
from tests.support.model_server import Call, Reply
from tests.support.questions import REVENUE, material, text_of, verdicts_of, warnings_of
from tests.support.service import until

QUESTION = Question("How are the crops?", (material("crops", FIRM),))
FILLER = "Shall we now go on to look at some more of the other things that grow there? "


@pytest.fixture(autouse=True)
def no_gathering(monkeypatch):
    monkeypatch.setattr(batches, "GATHERING_SECONDS", 0)


@pytest.fixture
async def pipeline(configured, looking, model):
    async with aclosing(Pipeline(Settings(**configured(**looking())))) as pipeline:
        await pipeline.start()
        yield pipeline


async def test_it_is_on_by_default_and_uses_the_writers_model(answer, model):
    model.script(DOUBTED, LOCATED)
    events = await answer(QUESTION, second_look={"answers": Settings().second_look.answers})
    assert (text_of(events), verdicts_of(events)) == (DOUBTED, ["supported"])
    assert "tools" not in model.requests[1]


async def test_there_is_no_call_without_a_doubt(answer, model, looker, looking):
    model.script("Well, it looks decent. Revenue was $412.5 million in Q2 2025.")
    await answer(Question("Revenue?", (material("rev", REVENUE),)), **looking())
    assert not looker.requests


async def test_text_before_the_doubt_does_not_wait_and_the_writer_is_read_on(pipeline, model, looker):
    replied = asyncio.Event()
    looker.script(Reply([replied, LOCATED]), "F2: T1.B2 | plain")
    model.script(f"Here is the crop. {DOUBTED} Beets came to 380 in 2024.")
    seen = []

    async def read():
        async for event in pipeline.answer(QUESTION):
            seen.append(event)

    reading = asyncio.create_task(read())
    await until(lambda: len(looker.requests) == 2)
    assert text_of(seen) == "Here is the crop. Turnips came to "
    replied.set()
    await reading
    assert verdicts_of(seen) == ["supported", "supported"]
    assert "61.3" not in shown_to(looker)[1]


async def test_600_words_of_doubts_take_three_calls(answer, model, looker, looking):
    text = f"{DOUBTED} {FILLER}" * 26
    model.script(text)
    looker.script("\n".join(f"F{n}: T1.C2 | plain" for n in range(1, 27)))
    events = await answer(QUESTION, **looking())
    assert (len(text.split()) // 100, len(looker.requests)) == (5, 3)
    assert (text_of(events).strip(), verdicts_of(events)) == (text.strip(), ["supported"] * 26)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(Reply(status=500), "error"), (Reply(LOCATED, end="drop"), "error"), (Reply(end="stall"), "timeout")],
)
async def test_a_failure_leaves_the_rules_verdicts_and_is_said_once(answer, model, looker, looking, reply, outcome):
    model.script(f"{DOUBTED} {FILLER}" * 26)
    looker.script(reply)
    events = await answer(QUESTION, **looking(timeout_seconds=0.3 if outcome == "timeout" else 60))
    assert isinstance(events[-1], Finished)
    assert verdicts_of(events) == ["unsupported"] * 26
    assert [each.startswith("The second look failed") for each in warnings_of(events)] == [True]
    assert set(events[-1].report.looks.calls) == {outcome}


async def test_a_cancel_stops_both_models(pipeline, model, looker):
    model.script(Reply([f"{DOUBTED} And then", " some", asyncio.Event()]))
    looker.script(Reply(end="stall"))

    async def read():
        return [event async for event in pipeline.answer(QUESTION)]

    reading = asyncio.create_task(read())
    await until(lambda: looker.active)
    reading.cancel()
    await asyncio.gather(model.hung_up.wait(), looker.hung_up.wait())


async def test_what_a_failed_writer_wrote_is_not_lost(answer, model, looker, looking):
    model.script(Reply(f"{DOUBTED} And beets were 3", end="drop", pace=0.01))
    looker.script(Reply(end="stall"))
    events = await answer(QUESTION, **looking())
    assert isinstance(events[-1], Failure)
    assert (text_of(events).startswith(DOUBTED), verdicts_of(events)) == (True, ["unsupported"])


async def test_withholding_waits_for_the_second_look(answer, model, looker, looking):
    model.script(f"{DOUBTED} Beets came to 12.9.")
    looker.script(LOCATED)
    events = await answer(QUESTION, answer={"on_warning": "withhold"}, **looking())
    assert text_of(events).strip() == DOUBTED


async def test_a_doubt_before_a_tool_call_keeps_its_place(answer, model, looker, looking):
    model.script(Reply(DOUBTED, calls=[Call("nothing")]), "That is all, then?")
    looker.script(LOCATED)
    events = await answer(QUESTION, **looking())
    assert (text_of(events), verdicts_of(events)) == (f"{DOUBTED}\n\nThat is all, then?", ["supported"])


async def test_sources_that_came_with_a_model_go_to_no_other(answer, model, looker, looking):
    model.script(DOUBTED, LOCATED)
    own = Question(QUESTION.text, QUESTION.materials, model=Endpoint("theirs", model.url, trusted=True))
    events = await answer(own, **looking())
    assert (events[-1].report.claims[0].figures[0].located_by, looker.requests) == ("theirs", [])
