"""A model that writes nothing of its own: it quotes the sentences and cells that fit the question best."""

from collections.abc import AsyncGenerator

from gateway.answering.model import Output, Prompt
from gateway.domain.source import pointer
from gateway.settings import EXTRACTIVE


class Extractive:
    name = EXTRACTIVE
    calls_tools = False

    def __init__(self, *, uses_tools: bool) -> None:
        self._uses_tools = uses_tools

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        yield "Quoted from the sources:\n" if prompt.excerpts else "There are no sources to quote."
        for index, excerpt in enumerate(prompt.excerpts[:3]):
            yield f"\n- {' '.join(excerpt.text.split())[:200]} [{pointer(index)}]"
