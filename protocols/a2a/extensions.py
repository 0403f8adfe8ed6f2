"""Agent Stack's extensions as metadata and card entries: built on its SDK's types, and sent in every dialect."""

import warnings
from collections.abc import Sequence
from typing import Any

from a2a.types import AgentExtension
from pydantic import BaseModel

from gateway.domain.events import Step
from gateway.rendering import markdown_text
from gateway.settings import AgentStackSettings
from protocols.a2a.dialects import AGENT_DETAIL, CITATION, DIALECTS, ERROR, LLM, MCP, PLATFORM_API, TRAJECTORY, Dialect

# The SDK imports a part of Authlib that prints a deprecation warning whatever the filters say.
with warnings.catch_warnings(record=True):
    from agentstack_sdk.a2a.extensions.services.llm import LLMDemand, LLMServiceExtensionParams
    from agentstack_sdk.a2a.extensions.services.mcp import MCPDemand, MCPServiceExtensionParams
    from agentstack_sdk.a2a.extensions.services.platform import PlatformApiExtensionParams
    from agentstack_sdk.a2a.extensions.ui.agent_detail import AgentDetail
    from agentstack_sdk.a2a.extensions.ui.citation import Citation as Citation
    from agentstack_sdk.a2a.extensions.ui.error import Error, ErrorExtensionParams, ErrorMetadata
    from agentstack_sdk.a2a.extensions.ui.trajectory import Trajectory

Metadata = dict[str, Any]

DETAIL = AgentDetail(
    interaction_mode="multi-turn",
    user_greeting="Attach your sources and ask. Every claim is checked against them.",
    input_placeholder="Ask about your files, or write /check and paste a draft",
    framework="Citation Gateway",
    license="MIT",
)


def citation_metadata(citations: Sequence[Citation]) -> Metadata:
    entries = [citation.model_dump() for citation in citations]
    return _in_each_dialect(CITATION, {"citations": entries}, entries) if entries else {}


def one_citation_each(update: str | Metadata, dialect: Dialect) -> list[str | Metadata]:
    """An update as one for each of its citations in this dialect, and then one with whatever else it holds."""
    key = dialect.extension_prefix + CITATION
    if isinstance(update, str) or key not in update:
        return [update]
    return [*({key: [entry]} for entry in update[key]), {name: update[name] for name in update if name != key}]


def trajectory_metadata(step: Step) -> Metadata:
    # The title is one line of plain text, and the content is Markdown.
    details = "\n".join(f"- {markdown_text(f'{name}: {value}')}" for name, value in step.details.items())
    title = f"⚠ {step.message}" if step.warning else step.message
    entry = Trajectory(title=title, content=details or None).model_dump()
    return _in_each_dialect(TRAJECTORY, entry, [entry])


def error_metadata(title: str, message: str) -> Metadata:
    error = ErrorMetadata(error=Error(title=title, message=message)).model_dump()
    return _in_each_dialect(ERROR, error, error)


def declared(settings: AgentStackSettings) -> list[AgentExtension]:
    """The entries for the card. A demand is declared only where it is used, since the UI insists on meeting it."""
    params: dict[str, BaseModel | None] = {
        CITATION: None,
        TRAJECTORY: None,
        ERROR: ErrorExtensionParams(),
        AGENT_DETAIL: DETAIL,
    }
    if settings.platform_url:
        params[PLATFORM_API] = PlatformApiExtensionParams()
    if settings.platform_model:
        params[LLM] = LLMServiceExtensionParams(llm_demands={"default": LLMDemand(description="Writes the answer")})
    if settings.connectors:
        demands = {name: MCPDemand(suggested=(name,)) for name in settings.connectors}
        params[MCP] = MCPServiceExtensionParams(mcp_demands=demands)
    return [
        AgentExtension(uri=dialect.extension_prefix + name, params=value.model_dump(mode="json") if value else None)
        for dialect in DIALECTS
        for name, value in params.items()
    ]


def _in_each_dialect(extension: str, wrapped: object, bare: object) -> Metadata:
    return {dialect.extension_prefix + extension: bare if dialect.bare_arrays else wrapped for dialect in DIALECTS}
