import pytest

from gateway.domain.question import Question
from tests.support.model_server import ModelServer
from tests.support.questions import material


@pytest.fixture
async def looker():
    """The scripted model that takes the second look."""
    async with ModelServer("") as server:
        yield server


@pytest.fixture
def looking(looker):
    """The section of the settings that has `looker` look at answers and drafts."""
    choice = {"name": "openai/looker", "api_base": looker.url}
    return lambda **keys: {"second_look": {"answers": "doubts", "drafts": "doubts", "model": choice, **keys}}


@pytest.fixture
def look(answer, looker, looking):
    """`report = await look(draft, source, reply)` checks a draft with a second look."""

    async def run(draft, source, reply="", question="", history=(), hints=False, context_tokens=16_000, **keys):
        looker.script(reply)
        sources = source if isinstance(source, tuple) else (material("data", source),)
        asked = Question(question, sources, history, draft=draft, hints=hints, second_look=True)
        events = await answer(asked, model={"context_tokens": context_tokens, "retries": 0}, **looking(**keys))
        return events[-1].report

    return run
