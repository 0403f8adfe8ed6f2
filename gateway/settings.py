"""config.toml as typed values. docs/configuration.md describes each key."""

import json
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import quote, urlsplit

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
    ValidationInfo,
    field_validator,
    model_validator,
)

from gateway.domain.errors import GatewayError

EXTRACTIVE = "extractive"
MEGABYTE = 1024 * 1024
# In TOML's words, where pydantic would use Python's.
RULES = {
    "extra_forbidden": "unknown key",
    "tuple_type": "must be a list",
    "dict_type": "must be a table",
    "model_type": "must be a table",
}


class ConfigError(GatewayError):
    pass


def _http_url(value: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(value)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return value
    raise ValueError("must be an http:// or https:// address")


def _link_base(url: str) -> str:
    if re.search(r"[?#\s]", url):
        raise ValueError("must have no query, fragment or space")
    return url


def _origin(url: str) -> str:
    """As a browser writes it."""
    if urlsplit(url).path or "*" in url:
        raise ValueError("must be one origin, such as https://pro.openbb.co, without a path or a wildcard")
    return url.lower().removesuffix(":443" if url.lower().startswith("https") else ":80")


def _bearer_key(key: SecretStr) -> SecretStr:
    # A secret that was read from a file often ends in a newline, which no header can carry.
    text = key.get_secret_value().strip()
    if not re.fullmatch("[ -~]+", text):
        raise ValueError("must be one or more ASCII characters")
    return SecretStr(text)


Url = Annotated[str, AfterValidator(_http_url)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
PublicUrl = Annotated[BaseUrl, AfterValidator(_link_base)]
Origin = Annotated[PublicUrl, AfterValidator(_origin)]
Name = Annotated[str, Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_not_one(cls, value: object, info: ValidationInfo) -> object:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError("must not be true or false")
        return value


class ServerSettings(Section):
    host: Name = "127.0.0.1"
    port: int = Field(7777, ge=0, le=65535)
    public_url: PublicUrl | None = None
    cors_origins: tuple[Origin, ...] = ("https://pro.openbb.co", "http://localhost:1420")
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


class SecondLookSettings(Section):
    answers: Literal["doubts", "all", "off"] = "doubts"
    drafts: Literal["doubts", "all", "off"] = "off"
    timeout_seconds: PositiveFloat = 60
    # None is the model that answers.
    model: ModelChoice | None = None

    @field_validator("model")
    @classmethod
    def _is_a_language_model(cls, model: ModelChoice | None) -> ModelChoice | None:
        if model and model.name == EXTRACTIVE:
            raise ValueError("needs the name of a language model")
        return model


class AnswerSettings(Section):
    on_warning: Literal["flag", "withhold"] = "flag"
    timeout_seconds: PositiveFloat = 600
    judging_seconds: PositiveFloat = 20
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
        text = url.get_secret_value()
        if not text.startswith(("sqlite:///", "postgresql://")):
            raise ValueError("must start with sqlite:/// or postgresql://")
        hosts = re.split("[/?#]", text)[2].split("@", 1)[-1]
        if not all(re.fullmatch(r"(\[.+\]|[^:@]*)(:\d*)?", host) for host in hosts.split(",")):
            raise ValueError("has no valid host and port. In a password, write @ / ? # as %40 %2F %3F %23")
        return url


class AuthSettings(Section):
    keys: dict[str, Annotated[SecretStr, AfterValidator(_bearer_key)]] = {}

    @field_validator("keys")
    @classmethod
    def _one_caller_a_key(cls, keys: dict[str, SecretStr]) -> dict[str, SecretStr]:
        if len(set(keys.values())) < len(keys):
            raise ValueError("two callers have the same key")
        return keys


class LimitSettings(Section):
    body_megabytes: PositiveFloat = 150
    cache_megabytes: PositiveFloat = 1024
    upload_megabytes: PositiveFloat = 400
    upload_seconds: PositiveFloat = 120
    concurrent_answers: PositiveInt = 256
    # None is 600, but no limit on a service that only its own machine can reach.
    questions_per_minute: PositiveInt | None = None


class FetchSettings(Section):
    allow: tuple[Name, ...] = ()
    timeout_seconds: PositiveFloat = 60


class VocabularySettings(Section):
    files: tuple[Path, ...] = ()

    @field_validator("files")
    @classmethod
    def _beside_the_configuration(cls, files: tuple[Path, ...], info: ValidationInfo) -> tuple[Path, ...]:
        return tuple(Path(info.context or "") / each for each in files)


class LibrarySettings(Section):
    name: Name
    path: Path
    # Names under auth.keys, or "platform:<user id>". None is everyone.
    callers: tuple[Name, ...] | None = None
    # Holds a folder for each library that names it.
    index: Path = Field(Path("citation-gateway-index"), validate_default=True)

    @property
    def place(self) -> Path:
        return self.index / quote(self.name, safe=" ").replace(".", "%2E")

    @field_validator("path", "index", mode="before")
    @classmethod
    def _beside_the_configuration(cls, path: object, info: ValidationInfo) -> Path:
        if not (path and isinstance(path, str | Path)):
            raise ValueError("must name a folder")
        return Path(info.context or "") / Path(path).expanduser()


class AgentStackSettings(Section):
    platform_url: BaseUrl | None = None
    platform_model: bool = False
    connectors: tuple[Name, ...] = ()


class A2ASettings(Section):
    blocking_by_default: bool = True


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = "info"


class Peer(Section):
    name: Name
    headers: dict[str, SecretStr] = {}

    @property
    def plain_headers(self) -> dict[str, str]:
        return {name: value.get_secret_value() for name, value in self.headers.items()}


class Remote(Peer):
    url: Url


class McpServerSettings(Peer):
    url: Url | None = None
    command: tuple[str, ...] = ()
    env: dict[str, SecretStr] = {}
    # Names or patterns. None offers every tool.
    tools: tuple[Name, ...] | None = None
    read_only: bool = False

    @model_validator(mode="after")
    def _one_way_to_it(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("needs either url or command")
        if self.env if self.url else self.headers:
            raise ValueError("headers go with url, and env with command")
        return self


class Settings(Section):
    server: ServerSettings = ServerSettings()
    model: ModelSettings = ModelSettings()
    answer: AnswerSettings = AnswerSettings()
    second_look: SecondLookSettings = SecondLookSettings()
    storage: StorageSettings = StorageSettings()
    auth: AuthSettings = AuthSettings()
    limits: LimitSettings = LimitSettings()
    fetch: FetchSettings = FetchSettings()
    vocabulary: VocabularySettings = VocabularySettings()
    agentstack: AgentStackSettings = AgentStackSettings()
    a2a: A2ASettings = A2ASettings()
    log: LogSettings = LogSettings()
    mcp_servers: tuple[McpServerSettings, ...] = ()
    widget_backends: tuple[Remote, ...] = ()
    libraries: tuple[LibrarySettings, ...] = ()

    @property
    def authenticates(self) -> bool:
        return bool(self.auth.keys or self.agentstack.platform_url)

    @property
    def local_only(self) -> bool:
        return not (self.authenticates or self.server.allow_unauthenticated)

    @property
    def looks_at_drafts(self) -> bool:
        """Whether a user may ask for a second look at a draft."""
        return self.second_look.drafts != "off" and (self.second_look.model or self.model).name != EXTRACTIVE

    def looking_at_drafts(self) -> Self:
        """For the command line, whose user is the operator."""
        if (self.second_look.model or self.model).name == EXTRACTIVE:
            raise ConfigError("a second look needs a language model: set model.name, or second_look.model.name")
        allowed = self.second_look.model_copy(update={"drafts": "doubts"})
        return self if self.looks_at_drafts else self.model_copy(update={"second_look": allowed})

    @field_validator("mcp_servers", "widget_backends", "libraries")
    @classmethod
    def _distinct_names(cls, entries: tuple[Peer | LibrarySettings, ...]) -> tuple[Peer | LibrarySettings, ...]:
        if len({each.name.strip().lower() for each in entries}) < len(entries):
            raise ValueError("two entries have the same name")
        return entries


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

    for name, text in sorted(os.environ.items()):
        keys = name.removeprefix("GATEWAY_").lower().split("__")
        # Other programs set such variables too: Kubernetes has GATEWAY_PORT for a service of that name.
        if name.startswith("GATEWAY_") and (len(keys) > 1 or keys[0] in Settings.model_fields):
            _override(values, keys, _from_variable(keys, text))
    for key, flag in {"host": host, "port": port}.items():
        if flag is not None:
            _override(values, ["server", key], flag)

    try:
        expanded = {key: _expand(value, key) for key, value in values.items()}
        return Settings.model_validate(expanded, context=path.parent if path else None)
    except ValidationError as error:
        # Only the key and the rule are named, since a value may be a secret.
        problems = (
            f"{'.'.join(map(str, each['loc']))}: {RULES.get(each['type'], each['msg'].removeprefix('Value error, '))}"
            for each in error.errors()
        )
        raise ConfigError("; ".join(problems)) from None


def _from_variable(keys: list[str], text: str) -> Any:
    """Text, except for a list, a table, or one of the model's params, whose type nothing else would tell."""
    default: Any = Settings().model_dump()
    for key in keys:
        default = default.get(key) if isinstance(default, dict) else None
    if isinstance(default, dict | tuple) or ["model", "params"] in (keys[:2], keys[1:3]):
        with suppress(ValueError):
            return json.loads(text)
    if isinstance(default, tuple) and not text.startswith("["):
        return text.replace(",", " ").split()
    return text


def _override(table: dict[str, Any], keys: list[str], value: Any) -> None:
    """A variable's name has no case, so it replaces the file's key in any case. Tables are merged."""
    name = next((name for name in table if name.lower() == keys[0].lower()), keys[0])
    if len(keys) == 1 and not isinstance(value, dict):
        table[name] = value
        return
    if not isinstance(table.get(name), dict):
        table[name] = {}
    if len(keys) > 1:
        _override(table[name], keys[1:], value)
    else:
        for key, inner in value.items():
            _override(table[name], [key], inner)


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
