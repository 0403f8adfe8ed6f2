import os
from contextlib import AsyncExitStack, aclosing

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from tests.support.model_server import ModelServer
from tests.support.postgres import postgres  # noqa: F401

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_settings_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("GATEWAY_"):
            monkeypatch.delenv(name)


@pytest.fixture
async def model():
    """A scripted model. `gateway` and `answer` use it in any test that asks for this fixture too."""
    async with ModelServer() as server:
        yield server


@pytest.fixture
def configured(request, tmp_path):
    """Settings for this test: its own database and, if it has one, its scripted model. Sections are merged."""
    defaults = {"storage": {"url": f"sqlite:///{tmp_path}/gateway.db"}}
    if "model" in request.fixturenames:
        defaults["model"] = {"name": "openai/scripted", "api_base": request.getfixturevalue("model").url, "retries": 0}
        # It would take the script's next reply. The tests of the second look turn it on.
        defaults["second_look"] = {"answers": "off"}

    def merge(**sections):
        return sections | {name: values | sections.get(name, {}) for name, values in defaults.items()}

    return merge


@pytest.fixture
async def gateway(configured):
    """`url = await gateway(fetch={"allow": ["127.0.0.1"]})` starts the service with those sections of the config."""
    from tests.support.service import serving

    async with AsyncExitStack() as stack:
        yield lambda **sections: stack.enter_async_context(serving(**configured(**sections)))


@pytest.fixture
def answer(configured):
    """`events = await answer(question, **sections)` runs the pipeline without a door."""
    from gateway.pipeline import Pipeline
    from gateway.settings import Settings

    async def run(question, **sections):
        async with aclosing(Pipeline(Settings(**configured(**sections)))) as pipeline:
            await pipeline.start()
            return [event async for event in pipeline.answer(question)]

    return run
