"""Every provider's models, through litellm. Importing it takes seconds, so only `load` does."""

import logging
import os
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any

from gateway.answering.completion import Chunk
from gateway.answering.failures import CallFailed, Cause, refusal
from gateway.settings import ModelChoice

# Without these, litellm fetches price lists, header tables and tokenizers, and reads a .env file.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
}


def load() -> Any:
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)
    import litellm

    # Its logs and hints hold prompts and providers' messages.
    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    logging.getLogger("LiteLLM").disabled = True
    return litellm


@dataclass(frozen=True, slots=True)
class Provider:
    litellm: Any
    choice: ModelChoice
    stall_seconds: float

    async def __call__(self, request: dict[str, Any]) -> AsyncGenerator[list[Chunk], None]:
        stream = None
        try:
            stream = await self.litellm.acompletion(**{**self._arguments(), **request})
            async for chunk in stream:
                yield [chunk.model_dump(warnings=False)]
        except Exception as error:
            raise self._failure(error) from None
        finally:
            if stream is not None:
                await stream.aclose()

    def _arguments(self) -> dict[str, Any]:
        choice = self.choice
        return {
            **choice.params,
            "model": choice.name,
            "api_base": choice.api_base,
            "api_key": choice.api_key.get_secret_value() if choice.api_key else None,
            "timeout": self.stall_seconds,
            "max_retries": 0,
        }

    def _failure(self, error: Exception) -> CallFailed:
        return refusal(self.choice.name, getattr(error, "status_code", None), str(error))
