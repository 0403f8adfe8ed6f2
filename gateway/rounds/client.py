"""Calls that the client carries out: offering its MCP tools, and retelling its results as the model's own calls."""

import json
from collections.abc import Iterator, Mapping, Sequence

from gateway.domain.calls import ClientCall, ClientTool, FetchWidgets, LookUpOptions, RunTool, ToolCall, ToolSpec
from gateway.domain.question import Question
from gateway.domain.source import Arguments
from gateway.rendering import shorten
from gateway.rounds.briefing import Use
from gateway.tools.tool import Tool
from gateway.tools.widgets import FETCH, OPTIONS

REPLY_CHARACTERS = 4000


def tool(offered: ClientTool) -> Tool:
    async def run(arguments: Arguments) -> RunTool:
        return RunTool(offered.server_id, offered.name, arguments)

    schema = {"type": "object", "properties": {}, **offered.schema}
    spec = ToolSpec(offered.name, offered.description, schema, _title(offered.name), read_only=False)
    return Tool(spec, run, in_client=True, checked=False)


def combined(calls: Sequence[ClientCall]) -> ClientCall:
    """The client takes one call at a time, though that may fetch many widgets. The model asks again for the rest."""
    if isinstance(calls[0], FetchWidgets):
        return FetchWidgets(tuple(each for call in calls if isinstance(call, FetchWidgets) for each in call.widgets))
    return calls[0]


def uses(question: Question, aliases: Mapping[str | None, str]) -> Iterator[Use]:
    """What the client has done at the model's request. `aliases` gives the name that it knows a titled tool by."""
    pinned = [(widget.id, widget.arguments) for widget in question.widgets if widget.tier == "pinned"]
    origins = {material.id: material.origin for material in question.materials}
    for number, exchange in enumerate(question.exchanges):
        reply = shorten(exchange.reply, REPLY_CHARACTERS)
        match exchange.call:
            case RunTool(_, name, arguments) if alias := aliases.get(_title(name)):
                yield Use(_call(number, alias, arguments), reply, exchange.materials)
            case LookUpOptions(widget, param, _) if None in aliases:
                yield Use(_call(number, OPTIONS, {"widget": widget.widget_id, "parameter": param}), reply)
            case FetchWidgets(widgets) if None in aliases:
                for slot, (widget, arguments) in enumerate(widgets):
                    if (widget, arguments) not in pinned:
                        call = _call(number * 100 + slot, FETCH, {"widget": widget.widget_id, "arguments": arguments})
                        fetched = (
                            each
                            for each in exchange.materials
                            if (origin := origins[each]).widget
                            and (origin.widget.widget_id, origin.params) == (widget.widget_id, arguments)
                        )
                        yield Use(call, reply, tuple(fetched))


def _call(number: int, name: str, arguments: Arguments) -> ToolCall:
    # Some providers take only ids of nine letters and digits.
    return ToolCall(f"{name[0]}{number:08}", name, json.dumps(arguments))


def _title(name: str) -> str:
    return name.replace("_", " ", 1)
