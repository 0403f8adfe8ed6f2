"""How Agent Stack and its successor, Kagenti ADK, differ. Each ignores the other's metadata, so both are sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

AGENT_DETAIL = "ui/agent-detail/v1"
CITATION = "ui/citation/v1"
ERROR = "ui/error/v1"
TRAJECTORY = "ui/trajectory/v1"
LLM = "services/llm/v1"
MCP = "services/mcp/v1"
PLATFORM_API = "services/platform_api/v1"

# The gateway's own extension.
CLAIMS = "urn:citation-gateway:claims:v1"


@dataclass(frozen=True, slots=True)
class Dialect:
    extension_prefix: str
    file_scheme: str
    issuer: str
    # Whether citations and trajectory entries are bare arrays.
    bare_arrays: bool
    # The A2A version in whose JSON the platform keeps a chat's history.
    history_version: str
    # Whether its chat keeps only the last of a message's texts and citations, live and when reopened.
    draws_one_part: bool


AGENT_STACK = Dialect(
    extension_prefix="https://a2a-extensions.agentstack.beeai.dev/",
    file_scheme="agentstack://",
    issuer="agentstack-server",
    bare_arrays=False,
    history_version="0.3",
    draws_one_part=False,
)
KAGENTI_ADK = Dialect(
    extension_prefix="https://a2a-extensions.adk.kagenti.dev/",
    file_scheme="adk://",
    issuer="adk-server",
    bare_arrays=True,
    history_version="1.0",
    draws_one_part=True,
)
DIALECTS = (AGENT_STACK, KAGENTI_ADK)


def incoming(metadata: Mapping[str, Any], extension: str) -> Any:
    """What a client sent under an extension, in whichever dialect; None if nothing."""
    uris = (dialect.extension_prefix + extension for dialect in DIALECTS)
    return next((metadata[uri] for uri in uris if uri in metadata), None)


def dialect_of(metadata: Mapping[str, Any]) -> Dialect | None:
    return next((each for each in DIALECTS if any(key.startswith(each.extension_prefix) for key in metadata)), None)


def upload_id(uri: str) -> str | None:
    """The id in the URI of a file that was uploaded to the platform."""
    return next((uri.removeprefix(each.file_scheme) for each in DIALECTS if uri.startswith(each.file_scheme)), None)
