"""What every tool looks like to the loop that runs it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from gateway.domain.calls import ClientCall, ToolSpec
from gateway.domain.events import Artifact, Step
from gateway.domain.material import Material
from gateway.domain.source import Arguments, Excerpt, Source


@dataclass(frozen=True, slots=True)
class Result:
    # For the model alone: never evidence.
    reply: str = ""
    steps: tuple[Step, ...] = ()
    # New evidence: still to be read, or ready. The loop shows the model as much of it as fits.
    materials: tuple[Material, ...] = ()
    sources: tuple[Source, ...] = ()
    # Further parts of sources that were read before.
    excerpts: tuple[Excerpt, ...] = ()
    artifact: Artifact | None = None


@dataclass(frozen=True, slots=True)
class Tool:
    spec: ToolSpec
    # Gets arguments that fit the schema. Returns a ClientCall if the client must do the work; may raise ToolError.
    run: Callable[[Arguments], Awaitable[Result | ClientCall]]
    # The client runs one tool at a time.
    in_client: bool = False
    # False where the schema came with the request. Its patterns could stall the service, so only its tool applies it.
    checked: bool = True
