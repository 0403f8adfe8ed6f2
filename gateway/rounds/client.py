"""Calls that the client carries out: offering its MCP tools, and finding its results for the model's calls."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence

from gateway.domain.calls import (
    ClientCall,
    ClientTool,
    Exchange,
    FetchWidgets,
    LookUpOptions,
    RunTool,
    ToolCall,
    ToolSpec,
)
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


def can_join(waiting: Sequence[ClientCall], call: ClientCall) -> bool:
    """The client takes one call at a time, though that may fetch many widgets."""
    return not waiting or (isinstance(waiting[0], FetchWidgets) and isinstance(call, FetchWidgets))


def combined(calls: Sequence[ClientCall]) -> ClientCall:
    if isinstance(calls[0], FetchWidgets):
        return FetchWidgets(tuple(each for call in calls if isinstance(call, FetchWidgets) for each in call.widgets))
    return calls[0]


def answer(question: Question, call: ToolCall, number: int, slot: int) -> Use | None:
    """What the client brought for the model's call, which was the one at `slot` of those in the exchange `number`."""
    if not 0 <= number < len(question.exchanges):
        return None
    exchange = question.exchanges[number]
    if isinstance(exchange.call, FetchWidgets) and slot >= len(exchange.call.widgets):
        return None
    return _use(question, call, exchange, slot)


def unclaimed(question: Question, claimed: Container[object], aliases: Mapping[str | None, str]) -> Iterator[Use]:
    """Exchanges for which the state holds no call, with calls made up. `aliases` names the tools by their titles."""
    pinned = [(widget.id, widget.arguments) for widget in question.widgets if widget.tier == "pinned"]
    for number, exchange in enumerate(question.exchanges):
        match None if number in claimed else exchange.call:
            case RunTool(_, name, arguments) if alias := aliases.get(_title(name)):
                yield _use(question, _call(number, alias, arguments), exchange)
            case LookUpOptions(widget, param, _) if None in aliases:
                call = _call(number, OPTIONS, {"widget": widget.widget_id, "parameter": param})
                yield _use(question, call, exchange)
            case FetchWidgets(widgets) if None in aliases:
                for slot, (widget, arguments) in enumerate(widgets):
                    if (widget, arguments) not in pinned:
                        call = _call(number * 100 + slot, FETCH, {"widget": widget.widget_id, "arguments": arguments})
                        yield _use(question, call, exchange, slot)


def _use(question: Question, call: ToolCall, exchange: Exchange, slot: int = 0) -> Use:
    brought = exchange.materials
    if isinstance(exchange.call, FetchWidgets):
        widget, arguments = exchange.call.widgets[slot]
        origins = {material.id: material.origin for material in question.materials}
        brought = tuple(
            each
            for each in brought
            if (origin := origins[each]).widget
            and (origin.widget.widget_id, origin.params) == (widget.widget_id, arguments)
        )
    return Use(call, shorten(exchange.reply, REPLY_CHARACTERS), brought)


def _call(number: int, name: str, arguments: Arguments) -> ToolCall:
    # Some providers take only ids of nine letters and digits.
    return ToolCall(f"{name[0]}{number:08}", name, json.dumps(arguments))


def _title(name: str) -> str:
    return name.replace("_", " ", 1)
