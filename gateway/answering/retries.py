"""Asking again, and asking another model. Both end with the first token: a reader cannot unread it."""

import asyncio
import random
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

import structlog

from gateway.answering.failures import CallFailed
from gateway.answering.model import Fallback, Model, Output, Prompt, Usage
from gateway.domain.errors import ModelError

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 10

log = structlog.get_logger()


class Retrying:
    """The first of `models` that answers. Each is asked up to `retries` more times, if that may help."""

    def __init__(self, models: Sequence[Model], retries: int) -> None:
        self._models = models
        self._retries = retries

    @property
    def name(self) -> str:
        return self._models[0].name

    @property
    def calls_tools(self) -> bool:
        return self._models[0].calls_tools

    async def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        failures: list[CallFailed] = []
        for model in self._models:
            for attempt in range(self._retries + 1):
                has_begun = False
                try:
                    async with aclosing(model.stream(prompt)) as outputs:
                        async for output in outputs:
                            if not has_begun and not isinstance(output, Usage):
                                has_begun = True
                                if failures:
                                    yield Fallback(model.name, f"{failures[0]} {model.name} answers instead.")
                            yield output
                    return
                except CallFailed as failure:
                    log.warning("model call failed", model=model.name, cause=failure.reason.name.lower())
                    if has_begun:
                        raise
                    if attempt == self._retries or not failure.transient or failure.retry_after > LONGEST_PAUSE_SECONDS:
                        failures.append(failure)
                        break
                    backoff = min(FIRST_PAUSE_SECONDS * 2**attempt, LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1)
                    await asyncio.sleep(max(backoff, failure.retry_after))
        raise ModelError(" ".join(map(str, failures)), transient=any(failure.transient for failure in failures))
