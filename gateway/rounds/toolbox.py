"""The tools of one question: which are on offer, running the model's calls, and resuming after the client's."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from gateway.answering.model import Prompt
from gateway.domain.calls import ClientCall, FetchWidgets, Progress, ToolCall, own_results
from gateway.domain.errors import ToolError
from gateway.domain.events import Artifact, Step, ToolRequest
from gateway.domain.question import Question
from gateway.gathering.gathered import Gathered
from gateway.rendering import shorten
from gateway.rounds import client
from gateway.rounds.briefing import SPARE, Briefing, Use
from gateway.rounds.calling import alias_for, checked_arguments, kept_results
from gateway.settings import Settings
from gateway.tools.artifacts import artifact_tool
from gateway.tools.comparing import COMPARING, comparing_tool
from gateway.tools.documents import documents
from gateway.tools.library import library_tool
from gateway.tools.mcp.catalogue import ToolCatalogue
from gateway.tools.mcp.servers import McpServers
from gateway.tools.query.tool import TableQueries, queryable
from gateway.tools.reading import READING, reading_tool
from gateway.tools.search import search_tool
from gateway.tools.tool import Result, Tool
from gateway.tools.widgets import Catalogue

CALLS_A_ROUND = 8
CALL_AGAIN = "Earlier answers are not sources. For a tool's data that is not among the sources, call the tool again."
ERROR = "Error: "
NOT_RUN = "Not run, since the other calls of this turn came first. Call it again if you need it."
NOT_REPEATED = "The call was made, but its result is no longer at hand. Repeat it only if it changes nothing."


class Toolbox:
    def __init__(self, question: Question, gathered: Gathered, settings: Settings, *, searches: bool) -> None:
        self._question = question
        self._gathered = gathered
        self.queries = TableQueries()
        self._settings = settings
        self._searches = searches
        self._briefing = Briefing(question, gathered, settings.model.context_tokens)
        self._catalogue = Catalogue(question, gathered)
        self._mcp = ToolCatalogue({}, settings.model.context_tokens)
        self._standing: dict[str, Tool] = {}
        self._offered: dict[str, Tool] = {}
        # The kinds of the gateway's own tools that have been on offer.
        self._own: set[str] = set()
        # As `Progress.calls` and `Progress.outcomes`.
        self._made: list[tuple[ToolCall, int | str | None]] = []

    async def open(self, servers: McpServers) -> AsyncIterator[Step]:
        """Gather the tools, and make up for what was done before the client's last call."""
        if self._settings.model.tools and self._settings.answer.tool_rounds:
            for problem in await self._gather(servers):
                yield Step(problem, warning=True)
        async for step in self._resume():
            yield step

    async def _gather(self, servers: McpServers) -> list[str]:
        """Find the tools that are on offer in every round. Returns a sentence for each server that is down."""
        question, notes = self._question, self._briefing.notes
        remote, problems = await servers.tools(question.mcp_servers, question.client_tools)
        notes += problems
        if remote and question.history:
            notes.append(CALL_AGAIN)
        widget_tools = self._catalogue.tools() if self._searches else []
        if widget_tools:
            notes.append(await self._catalogue.overview())
        named: dict[str, Tool] = {}
        for tool in [*map(client.tool, question.client_tools), *remote]:
            name = alias_for(tool.spec.name, named)
            named[name] = replace(tool, spec=replace(tool.spec, name=name))
        self._mcp = ToolCatalogue(named, self._settings.model.context_tokens)
        mcp_tools = await (self._mcp.offer(question) if self._searches else self._mcp.nameable(question))
        libraries = self._gathered.libraries
        library = [library_tool(libraries, self._gathered)] if libraries and self._searches else []
        self._standing = {tool.spec.name: tool for tool in [*widget_tools, *library, *mcp_tools]}
        return problems

    async def _resume(self) -> AsyncIterator[Step]:
        """Go through the rounds so far as they went, so that the model finds its prompt as it left it."""
        question, progress = self._question, self._question.progress
        calls = progress.calls[: CALLS_A_ROUND * self._settings.answer.tool_rounds]
        made = list(zip_longest(calls, progress.outcomes[: len(calls)]))
        outcomes = [outcome for _, outcome in made]
        answers = {
            place: use
            for place, (call, outcome) in enumerate(made)
            if isinstance(outcome, int)
            and (use := client.answer(question, call, outcome, outcomes[:place].count(outcome)))
        }
        self._briefing.awaited.update(each for use in answers.values() for each in use.sources)
        for place, (call, outcome) in enumerate(made):
            if not (place and call.parallel):
                await self._offer()
            if outcome is None:
                async for step in self._absorb(call, await self._again(call)):
                    if step.warning:
                        yield step
            else:
                told = outcome[: client.REPLY_CHARACTERS] if isinstance(outcome, str) else NOT_RUN
                self._briefing.uses.append(answers.get(place) or Use(call, told))
        self._made = made
        aliases = {tool.spec.title: name for name, tool in {**self._standing, **self._mcp.tools}.items()}
        self._briefing.uses += client.unclaimed(question, outcomes, aliases)

    async def _again(self, call: ToolCall) -> Result:
        """The result of a call that the gateway ran before. If it was not kept, only a read-only call is repeated."""
        tool, inner = self._find(call)
        if tool and (kept := kept_results(tool, inner, self._question.progress.results)):
            return Result(materials=kept)
        if tool and tool.spec.read_only and isinstance(result := await self._attempt(call), Result):
            return result
        return Result(NOT_REPEATED)

    async def prompt(self, *, last: bool) -> tuple[Prompt, list[str]]:
        """The prompt for the next round, and what the model will then still not have seen."""
        await self._offer()
        specs = tuple(tool.spec for tool in self._offered.values())
        return self._briefing.prompt(specs, last=last), await self._briefing.omissions()

    async def run(self, calls: Sequence[ToolCall], round_number: int) -> AsyncIterator[Step | Artifact | ToolRequest]:
        """Carry out one round's calls. Ends with a request if any is for the client."""
        waiting: list[ClientCall] = []
        for place, call in enumerate(calls):
            tool, inner = self._find(call)
            result: Result | ClientCall = Result(NOT_RUN)
            if place < CALLS_A_ROUND and not (tool and tool.in_client and waiting):
                if tool and tool.spec.title:
                    yield Step(f"Calling {tool.spec.title}", {"Arguments": shorten(inner.arguments, 500)})
                result = await self._attempt(call)
            if not isinstance(result, Result):
                if client.can_join(waiting, result):
                    waiting.append(result)
                    self._made.append((call, len(self._question.exchanges)))
                    continue
                result = Result(NOT_RUN)
            failed = result.reply == NOT_RUN or result.reply.startswith(ERROR)
            self._made.append((call, result.reply[: client.REPLY_CHARACTERS] if failed else None))
            async for step in self._absorb(call, result):
                yield step
            if result.artifact:
                yield result.artifact
        if waiting:
            request = client.combined(waiting)
            if isinstance(request, FetchWidgets):
                yield Step("Fetching " + ", ".join(self._catalogue.name(widget) for widget, _ in request.widgets))
            results = own_results(self._gathered.sources, self._question.materials)
            made, outcomes = zip(*self._made, strict=True)
            yield ToolRequest(request, Progress(round_number + 1, made, results, outcomes))

    async def _offer(self) -> None:
        """Tools open the prompt. So one that a later result may call for is there from the start, and none leaves."""
        briefing = self._briefing
        searches = self._searches and self._settings.answer.tool_rounds > 0
        specs = [tool.spec for tool in self._standing.values()]
        await briefing.fit([*specs, READING, COMPARING] if searches else specs, SPARE if searches else 0)
        sources, partial, own = briefing.sources, tuple(briefing.partial), []
        if searches:
            has_tables = any(source.content.tables for source in sources)
            has_more = bool(documents(partial))
            is_compared = any(excerpt.change for excerpt in briefing.excerpts)
            wanted = {
                "search": has_more,
                "compare": is_compared or (has_more and len(documents(sources)) > 1),
                "query": queryable(partial),
                "show": has_tables,
            }
            self._own.update(kind for kind, is_wanted in wanted.items() if is_wanted or self._standing)
            if "search" in self._own:
                own.append(search_tool(sources, briefing.excerpts, briefing.search_tokens, briefing.part_tokens))
                own.append(reading_tool(sources, briefing.part_tokens))
            if "compare" in self._own:
                own.append(comparing_tool(sources, briefing.part_tokens))
            if "query" in self._own:
                own.append(self.queries.tool(sources))
            if "show" in self._own and self._question.shows_artifacts:
                own.append(artifact_tool(sources))
        self._offered = {**self._standing, **{tool.spec.name: tool for tool in own}}

    def _find(self, call: ToolCall) -> tuple[Tool | None, ToolCall]:
        """The tool, and the call as it takes it. An MCP tool may be called although it was not offered."""
        inner = self._mcp.unwrap(call)
        return self._offered.get(inner.name) or self._mcp.tools.get(inner.name), inner

    async def _attempt(self, call: ToolCall) -> Result | ClientCall:
        seconds = self._settings.answer.tool_seconds
        tool, inner = self._find(call)
        if tool is None:
            return Result(f"{ERROR}There is no such tool. The tools are: {', '.join(self._offered) or 'none'}.")
        try:
            async with asyncio.timeout(seconds):
                result = await tool.run(checked_arguments(inner, tool))
        except ToolError as error:
            return Result(f"{ERROR}{error}")
        except TimeoutError:
            message = f"{tool.spec.title or call.name} gave no result in {seconds:g} seconds."
            return Result(f"{ERROR}{message}", (Step(message, warning=True),))
        return result

    async def _absorb(self, call: ToolCall, result: Result) -> AsyncIterator[Step]:
        async for step in self._gathered.read(result.materials):
            yield step
        for source in result.sources:
            await self._gathered.add(source)
        ids = tuple(each.id for each in result.materials) + tuple(each.id for each in result.sources)
        self._briefing.uses.append(Use(call, result.reply, ids, result.excerpts))
        if not any(each in self._gathered.failures for each in ids):
            for step in result.steps:
                yield step
