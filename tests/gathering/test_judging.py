from gateway.domain.question import Question
from gateway.gathering import judging
from gateway.rendering import closing, mark
from tests.support.model_server import Reply
from tests.support.questions import REVENUE, material, verdicts_of, warnings_of

SOURCES = (material("rev", REVENUE),)
RIGHT = "Revenue was $412.5 million in Q2 2025. "
WRONG = "Gross margin was 47.3% in Q2 2025. "


async def test_past_the_budget_a_figure_is_said_to_be_unchecked_and_nothing_is_vouched_for(answer):
    draft = Question("", SOURCES, draft=f"{RIGHT}{WRONG}Revenue rose in Q2 2025. " * 20)
    events = await answer(draft, answer={"judging_seconds": 1e-9})
    report = events[-1].report
    first, last = report.claims[0], report.claims[-1]
    assert (report.answer, first.verdict, last.verdict, last.evidence) == (draft.draft, "supported", "unsupported", ())
    assert mark(last) == " ⚠ (not checked)"
    assert report.as_json("1")["claims"][-1]["faults"] == [{"stated": "47.3%", "instead": None, "unchecked": True}]
    assert warnings_of(events) == [judging.OUT_OF_TIME.format(1e-9)]
    assert closing(report).count("not checked") == 1


async def test_verdicts_are_the_same_in_a_thread_and_in_one_burst(answer, model, monkeypatch):
    text, question = f"{RIGHT}{WRONG}" * 10, Question("How did Q2 2025 go?", SOURCES)
    model.script(text, Reply([text]), text)
    by_word, in_a_burst = await answer(question), await answer(question)
    monkeypatch.setattr(judging, "LARGE_BYTES", 0)
    for events in (by_word, in_a_burst, await answer(question)):
        assert verdicts_of(events) == ["supported", "contradicted"] * 10
