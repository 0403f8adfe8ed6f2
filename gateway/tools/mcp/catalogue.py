"""More MCP tools than a prompt can hold: the few that fit the question, a search for the rest, and a way to call those.

What is offered depends on the question alone, and a search answers in text. So the tools' schemas, which open the
prompt, stay the same in every round.
"""

import asyncio
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import TYPE_CHECKING, Any

import orjson

from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.errors import ToolError
from gateway.domain.question import Question
from gateway.domain.source import Arguments
from gateway.rendering import shorten
from gateway.sources.selection.tokens import tokens
from gateway.tools.tool import Result, Tool

if TYPE_CHECKING:
    from gateway.sources.selection.index import Index

SEARCH, CALL = "search_tools", "call_tool"
# Up to this many tools are all offered, if they take no more than a quarter of the context.
ALL_OFFERED = 40
# How many are offered out of more than that, and how many a search names.
CHOSEN, FOUND = 6, 10
# A search gives this many of an argument's allowed values, unless the tool was asked for by name.
VALUES_SHOWN = 12
_TEXT = {"type": "string"}
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


class ToolCatalogue:
    def __init__(self, tools: Mapping[str, Tool], context_tokens: int) -> None:
        # By the name that the model knows them by.
        self.tools = tools
        self._context_tokens = context_tokens

    async def offer(self, question: Question) -> list[Tool]:
        tools = list(self.tools.values())
        if len(tools) <= CHOSEN or (len(tools) <= ALL_OFFERED and sum(map(_cost, tools)) <= self._context_tokens // 4):
            return tools
        before = [turn.text for turn in question.history if turn.role == "user"][-1:]
        chosen, room = [], self._context_tokens // 6
        for tool in (await self._best(question.text, *before))[:CHOSEN]:
            if (cost := _cost(tool)) <= room:
                chosen.append(tool)
                room -= cost
        return [*chosen, *self._own_tools()]

    async def nameable(self, question: Question) -> list[Tool]:
        """For a model that calls only a tool that the chat names, and so needs no search."""
        if len(self.tools) <= ALL_OFFERED:
            return list(self.tools.values())
        before = " ".join(turn.text for turn in reversed(question.history) if turn.role == "user")
        best = [*(await self._best(question.text))[:FOUND], *(await self._best(before))[:FOUND]]
        return list({tool.spec.name: tool for tool in best}.values())

    def unwrap(self, call: ToolCall) -> ToolCall:
        """The call that a call of `call_tool` stands for. Any other is returned as it is."""
        if call.name == CALL:
            with suppress(orjson.JSONDecodeError):
                match orjson.loads(call.arguments):
                    case {"name": str(name), **beside} if name in self.tools:
                        # Models write the arguments beside the name too, or as a string of JSON.
                        given = beside.get("arguments") or {key: beside[key] for key in beside if key != "arguments"}
                        text = given if isinstance(given, str) else orjson.dumps(given).decode()
                        return replace(call, name=name, arguments=text)
        return call

    def _own_tools(self) -> list[Tool]:
        servers = dict.fromkeys((tool.spec.title or "").rpartition(" ")[0] for tool in self.tools.values())
        search = (
            f"Find tools among the {len(self.tools)} of {shorten(', '.join(filter(None, servers)), 200)}, by words for "
            "the kind of data that you need. A tool's exact name gives its arguments in full."
        )
        call = {"name": _TEXT, "arguments": {"type": "object", "description": "The tool's arguments, by name."}}
        return [
            Tool(ToolSpec(SEARCH, search, _schema(query=_TEXT)), self._search),
            Tool(ToolSpec(CALL, f"Call a tool that {SEARCH} has found.", _schema(**call)), self._unknown),
        ]

    async def _search(self, arguments: Arguments) -> Result:
        if named := self.tools.get(arguments["query"].strip()):
            whole = f"{named.spec.name}: {shorten(named.spec.description, 2000)}\n{_json(named.spec.schema)}"
            if tokens(whole) <= self._context_tokens // 4:
                return Result(whole)
        found = [named] if named else (await self._best(arguments["query"]))[:FOUND]
        if not found:
            return Result("No tool matches those words. Try others for the kind of data, without names or dates.")
        schemas = [f"\n  Arguments: {_json(_brief(tool.spec.schema))}" for tool in found]
        fitting = max(1, sum(total <= self._context_tokens // 12 for total in accumulate(map(tokens, schemas))))
        lines = (
            f"- {tool.spec.name}: {shorten(tool.spec.description, 160)}{schema if place < fitting else ''}"
            for place, (tool, schema) in enumerate(zip(found, schemas, strict=True))
        )
        return Result("\n".join([f"Tools that {CALL} can call:", *lines]))

    async def _unknown(self, arguments: Arguments) -> Result:
        """Reached only by a call that `unwrap` could not make sense of."""
        near = ", ".join(tool.spec.name for tool in (await self._best(arguments["name"]))[:CHOSEN])
        raise ToolError(f"There is no tool of that name. The nearest are: {near or 'none'}.")

    async def _best(self, query: str, before: str = "") -> list[Tool]:
        tools = list(self.tools.values())
        return [tools[place] for place in await asyncio.to_thread(_rank, (tool.spec for tool in tools), query, before)]


def _rank(specs: Iterable[ToolSpec], query: str, before: str) -> list[int]:
    """The places of the tools that match, best first. The question before counts half, for a follow-up."""
    from gateway.sources.selection.financials import statements_for
    from gateway.sources.selection.index import keywords, stems

    index = _index(tuple((spec.title or spec.name, spec.description[:1000]) for spec in specs))
    words: dict[tuple[str, ...], float] = {}
    titles: dict[tuple[str, ...], float] = {}
    for text, share in ((before, 0.5), (query, 1)):
        words |= {phrase: share * weight for phrase, weight in keywords(_CAMEL.sub(" ", text)).items()}
        titles |= {stems(title): share for statement in statements_for(text) for title in statement.titles}
    # A tool for "revenue" is described as one for the income statement. But "dividends" need not mean a statement, so
    # the two rankings take turns.
    rankings = [
        sorted(scores, key=lambda place: (-scores[place], place)) for scores in map(index.scores, (words, titles))
    ]
    return list(dict.fromkeys(place for pair in zip_longest(*rankings) for place in pair if place is not None))


@lru_cache(maxsize=4)
def _index(texts: tuple[tuple[str, str], ...]) -> "Index":
    from gateway.sources.selection.index import Index

    return Index(_CAMEL.sub(" ", f"{name} {name} {description}") for name, description in texts)


def _brief(schema: Any, depth: int = 0) -> Any:
    """A schema without its titles, and with long descriptions and lists of values cut."""
    if depth > 8:
        return {}
    if isinstance(schema, list):
        return [_brief(each, depth + 1) for each in schema]
    if not isinstance(schema, dict):
        return schema
    brief: dict[str, Any] = {}
    for key, value in schema.items():
        match key, value:
            case "title", str():
                pass
            case "description", str():
                brief[key] = shorten(value, 120)
            case "enum", list() if len(value) > VALUES_SHOWN:
                brief["examples"] = value[:VALUES_SHOWN]
            case _:
                brief[key] = _brief(value, depth + 1)
    return brief


def _cost(tool: Tool) -> int:
    return tokens(f"{tool.spec.description}{tool.spec.schema}")


def _json(schema: Mapping[str, Any]) -> str:
    return json.dumps(schema, ensure_ascii=False, separators=(",", ":"))


def _schema(**properties: Mapping[str, str]) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties)[:1]}
