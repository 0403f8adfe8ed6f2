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


def test_every_key_of_the_first_release_still_loads(monkeypatch):
    monkeypatch.setenv("SECRET", "a-key-that-is-long-enough")
    settings = load_settings(ROOT / "tests/fixtures/first-release.toml")
    assert (settings.model.fallbacks[0].name, settings.mcp_servers[0].tools) == ("openai/y", ("t",))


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


def test_a_variable_has_the_type_of_its_key(load, monkeypatch):
    monkeypatch.setenv("GATEWAY_FETCH__ALLOW", "127.0.0.1, reports.internal")
    monkeypatch.setenv("GATEWAY_MODEL__PARAMS__TEMPERATURE", "0")
    monkeypatch.setenv("GATEWAY_MODEL__INSTRUCTIONS", "[1]")
    monkeypatch.setenv("GATEWAY_PORT", "tcp://gateway.example:7777")
    settings = load("[model]\nparams = { seed = 1 }")
    assert settings.fetch.allow == ("127.0.0.1", "reports.internal")
    assert (settings.model.params, settings.model.instructions) == ({"seed": 1, "temperature": 0}, "[1]")


@pytest.mark.parametrize("old", ["old-key", "${NOT_SET}"])
def test_a_variable_replaces_a_key_whatever_the_case_of_its_name(load, monkeypatch, old):
    monkeypatch.setenv("GATEWAY_AUTH__KEYS__DESK", "new-key\n")
    keys = load(f'[auth.keys]\nDesk = "{old}"').auth.keys
    assert {name: key.get_secret_value() for name, key in keys.items()} == {"Desk": "new-key"}


def test_an_origin_is_written_as_a_browser_sends_it(load):
    assert load('[server]\ncors_origins = ["https://Desk.example:443/"]').server.cors_origins == (
        "https://desk.example",
    )


@pytest.mark.parametrize("place", ["u:p%2F@h:5432/d?sslmode=require", "u@[::1]:5432/d", "a:1,b:2/d", "/d?host=/run"])
def test_every_form_of_a_postgresql_address_is_taken(load, place):
    assert load(f'[storage]\nurl = "postgresql://{place}"').storage.url.get_secret_value().endswith(place)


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
        ('[[mcp_servers]]\nname = "A"', "mcp_servers.0: needs either url or command"),
        ('[[mcp_servers]]\nname = "A"\ncommand = "npx ledger"', "mcp_servers.0.command: must be a list"),
        ('[[mcp_servers]]\nname = "A"\nurl = "http://a"\nenv = {A = "b"}', "mcp_servers.0: headers go with url"),
        ("[server\n", "line 1"),
        ("server = 3", "server: must be a table"),
        ("[server]\nport = true", "server.port: must not be true or false"),
        ("[server]\nshutdown_seconds = inf", "server.shutdown_seconds: "),
        ('[server]\npublic_url = "https://gateway.example/?s3cret"', "server.public_url: must have no query"),
        ('[server]\npublic_url = "https://gateway.example:s3cret"', "server.public_url: must be an http"),
        ('[server]\ncors_origins = ["https://pro.openbb.co/app"]', "server.cors_origins.0: must be one origin"),
        ('[server]\ncors_origins = ["https://*.openbb.co"]', "server.cors_origins.0: must be one origin"),
        ('[storage]\nurl = "postgresql://u:s3cret/x@h/d"', "storage.url: has no valid host"),
        ('[fetch]\nallow = "reports.internal"', "fetch.allow: must be a list"),
    ],
)
def test_a_mistake_is_named_without_its_value(load, text, message):
    with pytest.raises(ConfigError, match=re.escape(message)) as caught:
        load(text)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("GATEWAY_MODLE__NAME", "modle: unknown key"),
        ("GATEWAY_MODEL__NAM", "model.nam: unknown key"),
        ("GATEWAY_SERVER__CORS_ORIGINS", "server.cors_origins.0: must be an http"),
    ],
)
def test_a_wrong_variable_is_named(load, monkeypatch, name, message):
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
