"""Every provider's models, through litellm. Importing it takes seconds, so only `load` does."""

import logging
import os
import ssl
from collections.abc import Iterator
from contextlib import aclosing, suppress
from itertools import islice
from typing import Any

import aiohttp

from gateway.answering.completion import unfinished
from gateway.answering.connection import Batches, Connection
from gateway.answering.failures import CallFailed, Cause, refusal
from gateway.settings import ConfigError, ModelChoice

# Without these, litellm fetches price lists, header tables and tokenizers, and reads a .env file.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
}
# litellm reports most faults of the connection as HTTP 500. The errors behind its own tell them apart.
_UNDERLYING: tuple[tuple[tuple[type[BaseException], ...], Cause], ...] = (
    ((ssl.SSLCertVerificationError,), Cause.CERTIFICATE),
    ((aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError), Cause.UNREACHABLE),
    ((TimeoutError,), Cause.STALLED),
    ((StopAsyncIteration, aiohttp.ClientPayloadError, aiohttp.ClientConnectionError), Cause.CUT_OFF),
)


def load() -> Any:
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)
    import litellm

    # Its logs and hints hold prompts and providers' messages.
    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    logging.getLogger("LiteLLM").disabled = True
    # Its reader turns several failures into "stop", and keeps no trace of them.
    reasons = getattr(litellm.litellm_core_utils.core_helpers, "_FINISH_REASON_MAP", {})
    reasons.update({name: "error" for name, mapped in reasons.items() if mapped == "stop" and unfinished(name)})
    return litellm


class Provider:
    def __init__(self, litellm: Any, choice: ModelChoice, connection: Connection, stall_seconds: float) -> None:
        from gateway.answering.handover import Handover

        self.litellm = litellm
        self.choice = choice
        self.stall_seconds = stall_seconds
        try:
            _, provider, *_ = litellm.get_llm_provider(choice.name, api_base=choice.api_base)
        except litellm.BadRequestError:
            raise ConfigError(
                f'model.name: "{choice.name}" names no provider. Write it as PROVIDER/MODEL, such as '
                f'"openai/{choice.name}" for an OpenAI-compatible server'
            ) from None
        self._handover = Handover(provider, self._arguments(), self._complete, connection)

    async def warm(self) -> None:
        """Has litellm load what a first call needs. Nothing is sent."""
        rehearsal = {"messages": [{"role": "user", "content": "Hello"}], "stream": True}
        with suppress(CallFailed):
            if await self._handover.prepare(rehearsal) is None:
                async with aclosing(self._complete(rehearsal | {"mock_response": "Hello"})) as chunks:
                    async for _ in chunks:
                        pass

    async def __call__(self, request: dict[str, Any]) -> Batches:
        async with aclosing(await self._handover.prepare(request) or self._complete(request)) as batches:
            async for chunks in batches:
                yield chunks

    async def _complete(self, request: dict[str, Any]) -> Batches:
        try:
            async with aclosing(await self.litellm.acompletion(**{**self._arguments(), **request})) as stream:
                async for chunk in stream:
                    yield [chunk.model_dump(warnings=False)]
        except Exception as error:
            raise self._failure(error) from None

    def _arguments(self) -> dict[str, Any]:
        choice = self.choice
        key = choice.api_key.get_secret_value().strip() if choice.api_key else None
        # The OpenAI client insists on a key, though a server of one's own may need none.
        if choice.api_base and choice.name.startswith("openai/"):
            key = key or "none"
        return {
            **choice.params,
            "model": choice.name,
            "api_base": choice.api_base,
            "api_key": key,
            "timeout": self.stall_seconds,
            "max_retries": 0,
            "num_retries": 0,
        }

    def _failure(self, error: Exception) -> CallFailed:
        name, behind = self.choice.name, list(islice(_chain(error), 12))
        for kinds, cause in _UNDERLYING:
            if any(isinstance(each, kinds) for each in behind):
                return CallFailed(name, cause)
        if any(isinstance(each, self.litellm.Timeout) for each in behind):
            return CallFailed(name, Cause.STALLED)
        if isinstance(error, self.litellm.exceptions.MidStreamFallbackError):
            if any(isinstance(each, ValueError) for each in behind):
                return CallFailed(name, Cause.GARBAGE)
            return refusal(name, None, str(error))
        headers = getattr(error, "litellm_response_headers", None) or {}
        return refusal(name, getattr(error, "status_code", None), str(error), headers.get("retry-after", ""))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = getattr(error, "original_exception", None) or error.__cause__ or error.__context__
