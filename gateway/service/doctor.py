"""`doctor`: tries everything that the configuration names, and says what to fix."""

import os
import shlex
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from datetime import date
from typing import Literal

from gateway.answering.checkup import retirement, short_window
from gateway.answering.model import Notice, Prompt
from gateway.answering.models import Models
from gateway.domain.calls import ToolSpec
from gateway.domain.errors import GatewayError
from gateway.library import folder, store
from gateway.library.update import stale
from gateway.service.access import exposure, is_loopback
from gateway.service.console import CONTROLS
from gateway.settings import EXTRACTIVE, LibrarySettings, ModelSettings, Settings
from gateway.sources.fetch import Fetcher
from gateway.storage.database import Database
from gateway.storage.engines import sqlite_file
from gateway.tools.mcp.servers import McpServers
from protocols.a2a.platform import Platform, PlatformError

Finding = tuple[Literal["ok", "note", "FIX"], str]
SHORT_KEY = 16
GREETING = Prompt("Say hello.", tools=(ToolSpec("get_time", "Tell the time.", {}),))
NAMED_TOOLS = 20


async def examine(settings: Settings) -> int:
    """Returns 1 if there is something to fix."""
    healthy = True
    checks = {"config": _config, "model": _models, "storage": _storage, "tools": _tools, "platform": _platform}
    for part, check in (checks | {"library": _libraries}).items():
        async for level, message in check(settings):
            healthy &= level != "FIX"
            print(f"{level:<5} {part:<8} {CONTROLS.sub('', message)}", flush=True)
    return 0 if healthy else 1


async def _config(settings: Settings) -> AsyncIterator[Finding]:
    problem = exposure(settings)
    yield ("FIX", problem) if problem else ("ok", "Every key is known and valid.")
    if not is_loopback(settings.server.host) and settings.server.public_url is None:
        yield "note", "Set server.public_url, or citation links will use whatever address a request came to."
    if settings.server.allow_unauthenticated and not settings.authenticates:
        yield "note", "Anyone who can reach the service may use it. Set auth.keys to change that."
    for name, key in settings.auth.keys.items():
        if len(key.get_secret_value()) < SHORT_KEY:
            yield "note", f"auth.keys.{name} is easy to guess. Make one with: openssl rand -hex 24"


async def _models(settings: Settings) -> AsyncIterator[Finding]:
    """Each model is tried alone, so that a fallback cannot hide a fault."""
    choices = {"model": settings.model} | {
        f"model.fallbacks.{n}": each for n, each in enumerate(settings.model.fallbacks)
    }
    choices |= {"second_look.model": settings.second_look.model} if settings.second_look.model else {}
    for key, choice in choices.items():
        if choice.name == EXTRACTIVE:
            yield "ok", "The extractive model quotes the sources. Set model.name for written answers."
            continue
        shared = {"stall_seconds": settings.model.stall_seconds, "tools": settings.model.tools}
        retired = retirement(choice, date.today())
        try:
            async with aclosing(
                Models(ModelSettings(**dict(choice) | shared | {"retries": 0, "fallbacks": ()}))
            ) as models:
                await models.start()
                async with aclosing(models.configured.stream(GREETING)) as pieces:
                    first = await anext(pieces)
        except GatewayError as error:
            yield "FIX", f"{key} ({choice.name}): {error} {retired or ''}".strip()
            continue
        yield "ok", f"{choice.name} answers."
        if isinstance(first, Notice):
            yield "note", first.message
        if retired:
            yield "note", retired
        if problem := await short_window(choice, settings.model.context_tokens):
            yield "FIX", problem


async def _storage(settings: Settings) -> AsyncIterator[Finding]:
    try:
        async with aclosing(Database(settings.storage)) as database:
            await database.ping()
        yield "ok", "The database takes writes, and its schema is up to date."
        file = sqlite_file(settings.storage.url.get_secret_value())
        if file and os.name == "posix" and file.stat().st_mode & 0o077:
            yield "note", f"Other users can read the database. Change that with: chmod 600 {shlex.quote(str(file))}*"
    except GatewayError as error:
        cause = getattr(error.__cause__, "orig", error.__cause__) or error
        reason = (str(cause) or type(cause).__name__).rstrip(".")
        yield (
            "FIX",
            f"storage.url: {reason}. The database, or SQLite's folder, must exist, have room, and let this user write.",
        )


async def _tools(settings: Settings) -> AsyncIterator[Finding]:
    async with aclosing(Fetcher(settings.fetch)) as fetcher, aclosing(McpServers(settings, fetcher)) as servers:
        await servers.refresh()
    for server in servers.configured:
        if server.down:
            remedy = "Start it, or correct its url and headers" if server.url else "Correct its command and env"
            yield "FIX", f"{server.name}: {server.down}. {remedy} in [[mcp_servers]]."
            continue
        changing = [name for name, tool in server.tools.items() if not tool.spec.read_only]
        offer = f"{len(server.tools):,} of {len(server.listed):,}{'' if changing else ', all read-only'}"
        yield "ok", f"{server.name} answers. Tools on offer: {offer}."
        if changing:
            more = f" and {len(changing) - NAMED_TOOLS:,} more" if len(changing) > NAMED_TOOLS else ""
            yield (
                "note",
                f"{server.name} does not declare these tools read-only, and the model calls them without asking: "
                f"{', '.join(changing[:NAMED_TOOLS])}{more}. Leave any that change things out of its `tools`, and then "
                "set read_only = true.",
            )
    for backend in settings.widget_backends:
        if cause := servers.backends_down.get(backend.name):
            yield "FIX", f"{backend.name}: {cause}. Start it, or correct its url and headers in [[widget_backends]]."
        else:
            yield "ok", f"{backend.name} answers."
    for problem in servers.misnamed():
        yield "FIX", problem


async def _libraries(settings: Settings) -> AsyncIterator[Finding]:
    for library in settings.libraries:
        for name in library.callers or ():
            if not (settings.agentstack.platform_url if name.startswith("platform:") else name in settings.auth.keys):
                yield "FIX", f"{library.name}: nobody can call as {name}. Correct `callers`, or add it to auth.keys."
        try:
            for level, message in _index(library):
                yield level, f"{library.name}: {message}"
        except GatewayError as error:
            yield "FIX", f"{library.name}: {error}."


def _index(library: LibrarySettings) -> Iterator[Finding]:
    files = folder.listing(library.path, library.index)
    if store.version(library.place) is None:
        yield "FIX", "It has no index yet. Run: citation-gateway index"
        return
    entries = store.Snapshot(library.place).entries
    yield "ok", f"The index opens. Documents: {sum(not each.fault for each in entries):,}."
    if behind := len(stale(files, entries)) + len({each.path for each in entries} - {each.path for each in files}):
        yield "note", f"Files added, changed or deleted since: {behind:,}. Run: citation-gateway index"
    if skipped := len([each for each in files if each.fault] + [each for each in entries if each.fault]):
        yield "note", f"Files that are skipped: {skipped:,}. citation-gateway index names them."


async def _platform(settings: Settings) -> AsyncIterator[Finding]:
    if settings.agentstack.platform_url is None:
        return
    try:
        async with aclosing(Platform(settings.agentstack.platform_url, settings.fetch.timeout_seconds)) as platform:
            await platform.start()
            await platform.keys()
        yield "ok", "Agent Stack gives its signing keys."
    except PlatformError as error:
        yield "FIX", f"agentstack.platform_url: {error}. Start the platform, or correct its address."
