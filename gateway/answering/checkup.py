"""What `doctor` can learn of a model beyond whether it answers: when it retires, and whether Ollama cuts its prompt."""

from contextlib import suppress
from datetime import date, timedelta
from importlib.metadata import distribution
from typing import Any

import aiohttp
import orjson
from yarl import URL

from gateway.settings import ModelChoice

SOON = timedelta(days=90)
# The room that a window should have for the answer.
ANSWER_TOKENS = 1000
_TABLE = "litellm/model_prices_and_context_window_backup.json"
_OLLAMA = "http://localhost:11434"
_PATIENCE = aiohttp.ClientTimeout(total=5)


def retirement(choice: ModelChoice, today: date) -> str | None:
    """A sentence, if litellm's table says that the model is retired or soon will be."""
    # Read as a file, since importing litellm takes seconds.
    table = orjson.loads(distribution("litellm").locate_file(_TABLE).read_text())
    provider, _, bare = choice.name.partition("/")
    # Any provider's model may stand behind an OpenAI-compatible address.
    makers = ("openai", "anthropic", "gemini", "deepseek") if choice.is_direct else (provider,)
    entry = table.get(choice.name) or next(filter(None, (_entry(table, maker, bare) for maker in makers)), {})
    if (end := _end(entry)) > today + SOON:
        return None
    advice = "Name a newer one"
    for _ in range(5):
        if not (successor := entry.get("successor_model")):
            break
        entry = _entry(table, entry["litellm_provider"], successor) or table.get(successor, {})
        if _end(entry) > today + SOON:
            advice = f"Its successor is {successor}"
            break
    return f"{choice.name} {'was retired' if end <= today else 'will be retired'} on {end}. {advice}."


async def short_window(choice: ModelChoice, context_tokens: int) -> str | None:
    """A sentence, if the model is loaded in Ollama with too small a window. Ollama then cuts a prompt silently."""
    provider, _, name = choice.name.partition("/")
    if provider not in ("openai", "ollama", "ollama_chat") or (provider == "openai" and not choice.api_base):
        return None
    base = URL(choice.api_base or _OLLAMA)
    key = {"Authorization": f"Bearer {choice.api_key.get_secret_value().strip()}"} if choice.api_key else {}
    # Any other server answers this in some other way.
    with suppress(aiohttp.ClientError, TimeoutError, AttributeError, LookupError, TypeError, ValueError):
        url = base.with_path(base.path.rstrip("/").removesuffix("/v1") + "/api/ps")
        async with aiohttp.request("GET", url, headers=key, allow_redirects=False, timeout=_PATIENCE) as response:
            loaded = (await response.json())["models"]
        [window] = [int(each["context_length"]) for each in loaded if each["name"] in (name, f"{name}:latest")]
        if window < (needed := context_tokens + ANSWER_TOKENS):
            lower = f", or lower model.context_tokens to {window - ANSWER_TOKENS}" if window >= 2048 else ""
            return (
                f"Ollama gives {choice.name} a window of {window} tokens, and silently cuts a longer prompt. "
                f"Start it with OLLAMA_CONTEXT_LENGTH={needed} or more{lower}."
            )
    return None


def _entry(table: dict[str, Any], provider: str, name: str) -> dict[str, Any]:
    entry: dict[str, Any] = table.get(f"{provider}/{name}") or table.get(name, {})
    return entry if entry.get("litellm_provider", "").startswith(provider) else {}


def _end(entry: dict[str, Any]) -> date:
    try:
        return date.fromisoformat(entry.get("deprecation_date", ""))
    except ValueError:
        return date.max
