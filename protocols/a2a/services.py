"""What a request offers through Agent Stack's service extensions: a token, a model and MCP connectors."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from gateway.domain.errors import Refused, Unreadable
from gateway.domain.question import Endpoint
from gateway.settings import AgentStackSettings
from gateway.sources.fetch import Fetcher
from protocols.a2a.dialects import AGENT_STACK, LLM, MCP, PLATFORM_API, dialect_of, incoming
from protocols.a2a.identity import issuing_dialect
from protocols.a2a.platform import Grant, Platform
from protocols.a2a.request import Ask, Call

PLACEHOLDER = "{platform_url}"

HeaderText = Annotated[str, Field(pattern=r"^[ -~]*$")]
Shape = TypeVar("Shape", bound=BaseModel)


# The SDK's own models will not do: they refuse the placeholder that the platform sends, and accept a command to run.
class _Token(BaseModel):
    auth_token: HeaderText | None = None


class _Model(BaseModel):
    api_base: str
    api_key: HeaderText
    api_model: str


class _Models(BaseModel):
    llm_fulfillments: dict[str, _Model] = {}


class _Transport(BaseModel):
    type: Literal["streamable_http"] = "streamable_http"
    url: str
    headers: dict[HeaderText, HeaderText] | None = None


class _Connector(BaseModel):
    transport: _Transport


class _Connectors(BaseModel):
    mcp_fulfillments: dict[str, Any] = {}


class Services:
    """An offer that the card does not ask for is ignored. One that cannot be taken up raises Refused."""

    def __init__(self, settings: AgentStackSettings, platform: Platform | None, fetcher: Fetcher) -> None:
        self._settings = settings
        self._platform = platform
        self._fetcher = fetcher

    def grant(self, ask: Ask, call: Call) -> Grant | None:
        if self._platform is None or ask.context_id is None:
            return None
        offered = _parse(_Token, incoming(ask.metadata, PLATFORM_API), "The platform's token")
        if not (token := offered.auth_token or call.platform_token):
            return None
        dialect = issuing_dialect(call.platform_token) if call.platform_token else dialect_of(ask.metadata)
        return Grant(ask.context_id, dialect or AGENT_STACK, token)

    async def model(self, ask: Ask) -> Endpoint | None:
        if not self._settings.platform_model:
            return None
        offered = _parse(_Models, incoming(ask.metadata, LLM), "The model").llm_fulfillments
        if (model := offered.get("default") or next(iter(offered.values()), None)) is None:
            return None
        url, trusted = await self._accept(model.api_base, "The model")
        return Endpoint(model.api_model, url.rstrip("/"), {"Authorization": f"Bearer {model.api_key}"}, trusted)

    async def connectors(self, ask: Ask, grant: Grant | None, warn: Callable[[str], None]) -> tuple[Endpoint, ...]:
        if not (wanted := self._settings.connectors):
            return ()
        offered = _parse(_Connectors, incoming(ask.metadata, MCP), "The connectors").mcp_fulfillments
        endpoints = []
        for name in wanted:
            # A client that does not read the card's demands calls its only connector "default".
            if offer := offered.get(name) or (len(wanted) == 1 and offered.get("default")):
                try:
                    endpoints.append(await self._connector(name, offer, grant))
                except Refused as error:
                    warn(str(error))
        return tuple(endpoints)

    async def _connector(self, name: str, offer: object, grant: Grant | None) -> Endpoint:
        subject = f"The connector {name}"
        transport = _parse(_Connector, offer, subject).transport
        url, trusted = await self._accept(transport.url, subject)
        headers: Mapping[str, str] = transport.headers or {}
        if trusted:
            # The caller's own headers, such as Host, could lead a trusted connection somewhere else.
            headers = {"Authorization": f"Bearer {grant.token}"} if grant else {}
        return Endpoint(name, url, headers, trusted)

    async def _accept(self, url: str, subject: str) -> tuple[str, bool]:
        """The address to call, and whether it is the platform's."""
        if self._platform:
            url = url.replace(PLACEHOLDER, self._platform.url)
            if self._platform.holds(url):
                return url, True
        elif PLACEHOLDER in url:
            raise Refused(f"{subject} cannot be used: agentstack.platform_url is not set on the gateway.")
        try:
            await self._fetcher.address(url)
        except Unreadable as error:
            raise Refused(f"{subject} cannot be used: {str(error).rstrip('.')}.") from None
        return url, False


def _parse(shape: type[Shape], value: object, subject: str) -> Shape:
    try:
        return shape.model_validate(value or {})
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "its metadata"
        raise Refused(f"{subject} cannot be used: {where}: {problem['msg']}.") from None
