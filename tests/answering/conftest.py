import warnings
from contextlib import AsyncExitStack, aclosing

import pytest

from gateway.answering import providers
from gateway.answering.models import Models
from gateway.settings import ModelSettings


@pytest.fixture
def path(request, monkeypatch):
    """How a model is reached: "direct", "litellm", or "iterator", litellm's own reader that other providers take."""
    if request.param == "iterator":
        providers.load()
        monkeypatch.setattr("gateway.answering.handover.PROVIDERS", ())
    return request.param


@pytest.fixture
async def start():
    async with AsyncExitStack() as stack:

        async def started(settings):
            models = await stack.enter_async_context(aclosing(Models(ModelSettings(**settings))))
            await models.start()
            return models.configured

        yield started


@pytest.fixture(autouse=True)
def as_litellm_leaves_warnings():
    """litellm silences this one as it is imported, and pytest resets the filters for each test."""
    warnings.filterwarnings("ignore", ".*using the `ReadOnly` qualifier")
