import asyncio
from contextlib import aclosing

import pytest

from gateway.domain.claim import Claim
from gateway.domain.events import Failure, Finished, Text
from gateway.domain.material import Missing
from gateway.domain.question import Question, Turn
from gateway.pipeline import NO_SOURCES, Pipeline
from gateway.settings import Settings
from gateway.sources.selection.tokens import tokens
from tests.support.model_server import Reply, prompt_text
from tests.support.questions import REVENUE, material, text_of, verdicts_of, warnings_of

QUESTION = Question("How did Q2 2025 go?", (material("rev", REVENUE),))


async def test_each_claim_comes_where_its_text_ends(answer, model):
    model.script("Revenue was $412.5 million in Q2 2025 [S1]. Gross margin was 47.3% in Q2 2025 [S1].")
    events = await answer(QUESTION)
    assert text_of(events) == "Revenue was $412.5 million in Q2 2025. Gross margin was 47.3% in Q2 2025."
    assert events[-1].report.answer == text_of(events)
    assert verdicts_of(events) == ["supported", "contradicted"]
    for index, event in enumerate(events):
        if isinstance(event, Claim):
            assert len(text_of(events[:index])) == event.end


async def test_text_arrives_while_the_model_is_still_writing_and_leaving_stops_it(configured, model):
    model.script(Reply(["Revenue was high", asyncio.Event()]))
    async with aclosing(Pipeline(Settings(**configured()))) as pipeline:
        await pipeline.start()
        async with aclosing(pipeline.answer(QUESTION)) as events:
            _, first = await anext(events), await anext(events)
        await model.hung_up.wait()
    assert isinstance(first, Text)
    assert first.text.startswith("Revenue was")


@pytest.mark.parametrize("end", ["early", "drop", "garbage", "length", "stall"])
async def test_a_broken_answer_fails_and_its_half_written_figure_is_not_cited(answer, model, end):
    model.script(Reply("Gross margin was 42.3% in Q2 2025. Revenue in Q2 2025 was $412", end=end, pace=0.01))
    events = await answer(QUESTION, model={"stall_seconds": 1})
    assert isinstance(events[-1], Failure)
    assert [claim.text for claim in events[-1].report.claims] == ["Gross margin was 42.3% in Q2 2025."]


async def test_an_answer_ends_at_its_time_limit(answer, model):
    model.script(Reply("Revenue was", end="stall"))
    events = await answer(QUESTION, answer={"timeout_seconds": 0.5})
    assert "time limit of 0.5 seconds" in events[-1].message


async def test_an_answer_of_reasoning_alone_is_a_failure(answer, model):
    model.script("<think>Hmm.</think>")
    assert "empty answer" in (await answer(QUESTION))[-1].message


async def test_without_sources_there_is_one_notice_and_no_marks(answer, model):
    model.script("Revenue was $5 million [S1].")
    report = (await answer(Question("Revenue?")))[-1].report
    assert (report.answer, report.claims, report.notices) == ("Revenue was $5 million.", (), (NO_SOURCES,))


async def test_a_failed_source_is_told_to_the_user_and_the_model_but_only_in_its_own_turn(answer, model):
    materials = (material("Debt", Missing("HTTP 503")), material("Old", Missing("gone"), earlier=True))
    events = await answer(Question("Debt?", (*materials, *QUESTION.materials)))
    assert warnings_of(events) == ["Debt could not be read: HTTP 503."]
    assert "Debt could not be read" in prompt_text(model.requests[0])
    assert "gone" not in prompt_text(model.requests[0])
    assert isinstance(events[-1], Finished)


async def test_a_claim_that_warns_can_be_withheld(answer, model):
    model.script("Revenue was $999.1 million in Q2 2025. Gross margin was 42.3% in Q2 2025.")
    events = await answer(QUESTION, answer={"on_warning": "withhold"})
    assert "999.1" not in text_of(events)
    assert "42.3%" in text_of(events)
    assert [claim.withheld for claim in events[-1].report.claims] == [True, False]


async def test_a_draft_is_checked_whole_without_the_model(answer, model):
    draft = "Revenue was $412.5 million in Q2 2025 [S1].\r\n\r\n" * 60 + "Revenue was $999.1 million in Q2 2025."
    events = await answer(Question("", QUESTION.materials, draft=draft), answer={"on_warning": "withhold"})
    assert events[-1].report.answer == draft
    assert verdicts_of(events) == ["supported"] * 60 + ["contradicted"]
    assert model.requests == []


async def test_long_history_and_sources_are_fitted_to_the_context(answer, model):
    history = tuple(Turn("user" if n % 2 == 0 else "assistant", f"Turn {n}. " + "Words. " * 50) for n in range(100))
    notes = "\n\n".join(f"Yard {n} built ferries, tugs and barges for many owners." for n in range(2000))
    events = await answer(Question("Yard 1234?", (material("notes", notes),), history), model={"context_tokens": 3000})
    prompt = prompt_text(model.requests[0])
    assert tokens(prompt) <= 3000
    assert "Turn 99." in prompt
    assert "Yard 1234 built" in prompt
    [notice] = events[-1].report.notices
    assert notice.startswith("The model saw only part of notes")


async def test_a_question_that_cannot_fit_is_refused(answer, model):
    events = await answer(Question("word " * 20_000))
    assert events[-1].refused
    assert model.requests == []
