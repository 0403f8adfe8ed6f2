"""The models of one running service, built from its settings."""

import asyncio
from contextlib import AsyncExitStack

import aiohttp

from gateway.answering import providers
from gateway.answering.chat import ChatModel
from gateway.answering.connection import Connection, open_session
from gateway.answering.direct import Direct
from gateway.answering.extractive.model import Extractive
from gateway.answering.model import Model
from gateway.answering.retries import Retrying
from gateway.domain.question import Endpoint
from gateway.settings import EXTRACTIVE, ModelChoice, ModelSettings


class Models:
    """A model can be asked between `start` and `aclose`."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._resources = AsyncExitStack()
        self.configured: Model = Retrying((), 0)

    async def start(self) -> None:
        self._session = await self._resources.enter_async_context(open_session())
        choices = (self._settings, *self._settings.fallbacks)
        self.configured = Retrying([await self._build(choice) for choice in choices], self._settings.retries)

    async def aclose(self) -> None:
        await self._resources.aclose()

    def at(self, endpoint: Endpoint, guarded: aiohttp.ClientSession) -> Model:
        """A request's own model. It has no fallbacks, since its sources were meant for that model alone."""
        session = self._session if endpoint.trusted else guarded
        connection = Connection(endpoint.name, session, self._settings.stall_seconds)
        direct = Direct(endpoint.name, connection, endpoint.url, endpoint.headers, {"model": endpoint.name})
        return Retrying([ChatModel(endpoint.name, direct, self._settings)], self._settings.retries)

    async def _build(self, choice: ModelChoice) -> Model:
        if choice.name == EXTRACTIVE:
            return Extractive()
        connection = Connection(choice.name, self._session, self._settings.stall_seconds)
        params = [*choice.params, *choice.params.get("extra_body", ())]
        if choice.is_direct:
            return ChatModel(choice.name, _direct(choice, connection), self._settings, params)
        litellm = await asyncio.to_thread(providers.load)
        self._resources.push_async_callback(litellm.close_litellm_async_clients)
        provider = providers.Provider(litellm, choice, connection, self._settings.stall_seconds)
        await provider.warm()
        return ChatModel(choice.name, provider, self._settings, params)


def _direct(choice: ModelChoice, connection: Connection) -> Direct:
    """The endpoint that litellm would call for this choice, with the same headers and fields."""
    params = dict(choice.params)
    headers = dict(params.pop("extra_headers", {}))
    if choice.api_key:
        headers["Authorization"] = f"Bearer {choice.api_key.get_secret_value().strip()}"
    extra_body = params.pop("extra_body", {})
    fields = {**params, **extra_body, "model": choice.name.split("/", 1)[-1]}
    return Direct(choice.name, connection, str(choice.api_base), headers, fields)
