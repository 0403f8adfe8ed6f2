import re
from pathlib import Path

import pytest

from gateway.settings import ConfigError, Section, Settings, load_settings

ROOT = Path(__file__).parent.parent


@pytest.fixture
def load(tmp_path):
    def from_text(text, **flags):
        (tmp_path / "config.toml").write_text(text, "utf-8")
        return load_settings(tmp_path / "config.toml", **flags)

    return from_text


def test_the_shipped_file_gives_the_defaults():
    assert load_settings(ROOT / "config.toml") == Settings()


def test_the_file_is_optional(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_settings().model.name == "extractive"


def test_flags_override_the_environment_which_overrides_the_file(load, monkeypatch):
    monkeypatch.setenv("GATEWAY_SERVER__PORT", "2")
    monkeypatch.setenv("GATEWAY_FETCH__ALLOW", '["reports.internal"]')
    text = '[server]\nport = 1\nhost = "localhost"'
    settings = load(text)
    assert (settings.server.port, settings.server.host, settings.fetch.allow) == (2, "localhost", ("reports.internal",))
    assert load(text, port=3).server.port == 3


def test_secrets_come_from_the_environment_and_are_not_shown(load, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "s3cret")
    monkeypatch.setenv("GATEWAY_AUTH__KEYS__RISK", "12345")
    settings = load('[auth.keys]\ndesk = "${DESK_KEY}"')
    assert {name: key.get_secret_value() for name, key in settings.auth.keys.items()} == {
        "desk": "s3cret",
        "risk": "12345",
    }
    assert "s3cret" not in repr(settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[server]\nprot = 1", "server.prot: unknown key"),
        ("[sever]\nport = 1", "sever: unknown key"),
        ('[server]\nport = "s3cret"', "server.port: "),
        ('[model]\napi_base = "s3cret"', "model.api_base: must be an http"),
        ("[model]\ndirect = true", "direct = true needs api_base"),
        ('[model]\napi_key = "${NOT_SET}"', "model.api_key: the environment variable NOT_SET is not set"),
        ('[storage]\nurl = "mysql://u:s3cret@h/d"', "storage.url: must start with"),
        ('[auth.keys]\na = "s3cret"\nb = "s3cret"', "auth.keys: two callers have the same key"),
        ('[auth.keys]\na = ""', "auth.keys.a: "),
        ('[[mcp_servers]]\nname = "A"', "mcp_servers.0.url: Field required"),
        ("[server\n", "line 1"),
    ],
)
def test_a_mistake_is_named_without_its_value(load, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as caught:
        load(text)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "message"), [("GATEWAY_MODLE__NAME", "no section"), ("GATEWAY_MODEL__NAM", "model.nam: unknown key")]
)
def test_a_misspelt_variable_is_named(load, monkeypatch, name, message):
    monkeypatch.setenv(name, "x")
    with pytest.raises(ConfigError, match=message):
        load("")


def test_every_key_is_documented():
    manual = (ROOT / "docs/configuration.md").read_text()
    keys = [
        f"{name}.{key}"
        for name, section in Settings()
        if isinstance(section, Section)
        for key in type(section).model_fields
    ]
    assert [key for key in keys if f"`{key}`" not in manual] == []
