"""config.toml as typed values. docs/configuration.md describes each key."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from gateway.domain.errors import GatewayError

EXTRACTIVE = "extractive"
MEGABYTE = 1024 * 1024


class ConfigError(GatewayError):
    pass


def _http_url(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be an http:// or https:// address")
    return value


Url = Annotated[str, AfterValidator(_http_url)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
Name = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class ServerSettings(Section):
    host: Name = "127.0.0.1"
    port: int = Field(7777, ge=0, le=65535)
    public_url: BaseUrl | None = None
    cors_origins: tuple[BaseUrl, ...] = ("https://pro.openbb.co", "http://localhost:1420")
    allow_unauthenticated: bool = False
    shutdown_seconds: PositiveFloat = 30


class ModelChoice(Section):
    name: Name = EXTRACTIVE
    api_base: BaseUrl | None = None
    api_key: SecretStr | None = None
    direct: bool | None = None
    params: dict[str, Any] = {}

    @property
    def is_direct(self) -> bool:
        if self.direct is not None:
            return self.direct
        return self.name.startswith("openai/") and self.api_base is not None

    @model_validator(mode="after")
    def _direct_has_an_address(self) -> Self:
        if self.direct and self.api_base is None:
            raise ValueError("direct = true needs api_base")
        return self


class ModelSettings(ModelChoice):
    context_tokens: int = Field(16_000, ge=500)
    instructions: str = ""
    tools: bool = True
    stall_seconds: PositiveFloat = 120
    retries: NonNegativeInt = 1
    fallbacks: tuple[ModelChoice, ...] = ()


class AnswerSettings(Section):
    on_warning: Literal["flag", "withhold"] = "flag"
    timeout_seconds: PositiveFloat = 600
    tool_rounds: NonNegativeInt = 8
    tool_seconds: PositiveFloat = 60


class StorageSettings(Section):
    url: SecretStr = SecretStr("sqlite:///citation-gateway.db")
    conversation_days: PositiveFloat = 7
    evidence: bool = True
    evidence_days: PositiveFloat = 90

    @field_validator("url")
    @classmethod
    def _known_database(cls, url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(("sqlite:///", "postgresql://")):
            raise ValueError("must start with sqlite:/// or postgresql://")
        return url


class AuthSettings(Section):
    keys: dict[str, Annotated[SecretStr, Field(min_length=1)]] = {}

    @field_validator("keys")
    @classmethod
    def _one_caller_a_key(cls, keys: dict[str, SecretStr]) -> dict[str, SecretStr]:
        if len(set(keys.values())) < len(keys):
            raise ValueError("two callers have the same key")
        return keys


class LimitSettings(Section):
    body_megabytes: PositiveFloat = 150
    concurrent_answers: PositiveInt = 256
    # None is 600, but no limit on a service that only its own machine can reach.
    questions_per_minute: PositiveInt | None = None


class FetchSettings(Section):
    allow: tuple[Name, ...] = ()
    timeout_seconds: PositiveFloat = 60


class AgentStackSettings(Section):
    platform_url: BaseUrl | None = None
    platform_model: bool = False
    connectors: tuple[Name, ...] = ()


class A2ASettings(Section):
    blocking_by_default: bool = True


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = "info"


class Remote(Section):
    name: Name
    url: Url
    headers: dict[str, SecretStr] = {}

    @property
    def plain_headers(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self.headers.items()}


class McpServerSettings(Remote):
    # None offers every tool.
    tools: tuple[Name, ...] | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GATEWAY_", env_nested_delimiter="__", extra="forbid", frozen=True)

    server: ServerSettings = ServerSettings()
    model: ModelSettings = ModelSettings()
    answer: AnswerSettings = AnswerSettings()
    storage: StorageSettings = StorageSettings()
    auth: AuthSettings = AuthSettings()
    limits: LimitSettings = LimitSettings()
    fetch: FetchSettings = FetchSettings()
    agentstack: AgentStackSettings = AgentStackSettings()
    a2a: A2ASettings = A2ASettings()
    log: LogSettings = LogSettings()
    mcp_servers: tuple[McpServerSettings, ...] = ()
    widget_backends: tuple[Remote, ...] = ()

    @property
    def authenticates(self) -> bool:
        return bool(self.auth.keys or self.agentstack.platform_url)

    @property
    def local_only(self) -> bool:
        return not (self.authenticates or self.server.allow_unauthenticated)

    @field_validator("mcp_servers", "widget_backends")
    @classmethod
    def _distinct_names(cls, remotes: tuple[Remote, ...]) -> tuple[Remote, ...]:
        if len({remote.name.strip().lower() for remote in remotes}) < len(remotes):
            raise ValueError("two entries have the same name")
        return remotes

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def load_settings(path: Path | None = None, *, host: str | None = None, port: int | None = None) -> Settings:
    """The file at `path`, else ./config.toml if there is one, overridden by the environment and then the arguments."""
    if path is None and Path("config.toml").is_file():
        path = Path("config.toml")
    try:
        values = tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None
    for name in os.environ:
        section = re.match(r"GATEWAY_(.+?)__", name, re.IGNORECASE)
        if section and section[1].lower() not in Settings.model_fields:
            raise ConfigError(f"{name}: there is no section [{section[1].lower()}]")
    if unknown := values.keys() - Settings.model_fields.keys():
        raise ConfigError("; ".join(f"{key}: unknown key" for key in sorted(unknown)))
    try:
        settings = Settings(**{key: _expand(value, key) for key, value in values.items()})
        flags = {key: value for key, value in {"host": host, "port": port}.items() if value is not None}
        return settings.model_copy(update={"server": ServerSettings(**settings.server.model_dump() | flags)})
    except SettingsError as error:
        raise ConfigError(f"{error}: lists and tables in GATEWAY_ variables are written as JSON") from None
    except ValidationError as error:
        # Only the key and the rule are named, since a value may be a secret.
        problems = (
            ".".join(map(str, problem["loc"]))
            + ": "
            + ("unknown key" if problem["type"] == "extra_forbidden" else problem["msg"].removeprefix("Value error, "))
            for problem in error.errors()
        )
        raise ConfigError("; ".join(problems)) from None


def _expand(value: Any, key: str) -> Any:
    def variable(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            raise ConfigError(f"{key}: the environment variable {found[1]} is not set")
        return os.environ[found[1]]

    match value:
        case str():
            return re.sub(r"\$\{(\w+)\}", variable, value)
        case dict():
            return {name: _expand(inner, f"{key}.{name}") for name, inner in value.items()}
        case list():
            return [_expand(inner, f"{key}.{index}") for index, inner in enumerate(value)]
        case _:
            return value
