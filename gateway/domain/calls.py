"""Tools as a model sees them, and the calls that only the client can make."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gateway.domain.material import Material
from gateway.domain.source import Arguments, Source, WidgetId


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    # A JSON Schema for the arguments.
    schema: Mapping[str, Any]
    # What a user would call it, such as "Financial Data get_company_revenue_data"; None for the gateway's own tools.
    title: str | None = None
    # Only a read-only call is ever repeated unasked, as when the pipeline resumes.
    read_only: bool = True


@dataclass(frozen=True, slots=True)
class Lead:
    """What a model wrote ahead of its calls, to be sent back to it with them."""

    model: str
    text: str = ""
    # In its provider's own fields, signatures included.
    reasoning: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    # Whether it was told of its earlier calls in words, and not shown them as its own turns.
    anew: bool = False


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's call of a tool, by its `ToolSpec.name`."""

    id: str
    name: str
    # JSON as the model wrote it, which may be malformed.
    arguments: str
    # The first call of a turn has the lead, and the others are parallel.
    lead: Lead | None = None
    parallel: bool = False


@dataclass(frozen=True, slots=True)
class Param:
    name: str
    type: str = "text"
    description: str = ""
    # The value on the dashboard, else the default; None if there is neither.
    value: Any = None
    options: tuple[str, ...] = ()
    # Whether the client can look the options up, and the parameters whose values that needs: (sent as, taken from).
    has_lookup: bool = False
    lookup_needs: tuple[tuple[str, str], ...] = ()
    multiple: bool = False


@dataclass(frozen=True, slots=True)
class Widget:
    """Data that the client can fetch."""

    id: WidgetId
    name: str
    tier: Literal["pinned", "dashboard", "catalogue"]
    description: str = ""
    category: str = ""
    columns: tuple[str, ...] = ()
    params: tuple[Param, ...] = ()

    @property
    def arguments(self) -> dict[str, Any]:
        return {param.name: param.value for param in self.params if param.value is not None}


@dataclass(frozen=True, slots=True)
class ClientTool:
    """An MCP tool that the client runs."""

    server_id: str
    # "<server name>_<tool id>", exactly as the client gave it.
    name: str
    description: str = ""
    schema: Mapping[str, Any] = field(default_factory=dict)
    # Its server's address, which the gateway only compares.
    url: str = ""


@dataclass(frozen=True, slots=True)
class FetchWidgets:
    widgets: tuple[tuple[WidgetId, Arguments], ...]


@dataclass(frozen=True, slots=True)
class LookUpOptions:
    widget: WidgetId
    param: str
    arguments: Arguments


@dataclass(frozen=True, slots=True)
class RunTool:
    server_id: str
    name: str
    arguments: Arguments


ClientCall = FetchWidgets | LookUpOptions | RunTool


@dataclass(frozen=True, slots=True)
class Exchange:
    """A call that the client has made for the current question, and what came of it."""

    call: ClientCall
    # The ids of the materials that it returned, failures included.
    materials: tuple[str, ...] = ()
    # A result that is for the model alone and is no evidence, such as a parameter's options.
    reply: str = ""


@dataclass(frozen=True, slots=True)
class Progress:
    """What the pipeline needs in order to resume after a client's call. It comes back untrusted."""

    round: int = 0
    # The model's calls, without their results.
    calls: tuple[ToolCall, ...] = ()
    # What its MCP tools returned. These never travel to the client: a door keeps them, if it can.
    results: tuple[Material, ...] = ()
    # For each call: the place of the exchange in which the client ran it, or what the model was told if it came to
    # nothing, or None if the gateway ran it.
    outcomes: tuple[int | str | None, ...] = ()

    def advanced(self) -> "Progress":
        return replace(self, round=self.round + 1)


def own_results(sources: Iterable[Source], supplied: Iterable[Material]) -> tuple[Material, ...]:
    """Those of an answer's sources that the gateway's own MCP calls brought, as they were read."""
    ids = {material.id for material in supplied}
    return tuple(
        Material(source.id, source.origin, source.original)
        for source in sources
        if source.origin.kind == "tool" and source.original and source.id not in ids
    )
