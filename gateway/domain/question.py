"""A question, as any door hands it to the pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from gateway.domain.calls import ClientTool, Exchange, Progress, Widget
from gateway.domain.errors import Refused
from gateway.domain.material import Material
from gateway.domain.web import without_signatures

# Of a question or a draft: some 700 pages.
LONGEST_TEXT = 2_000_000


@dataclass(frozen=True, slots=True)
class Caller:
    """Who asks. Tasks, conversations and rate limits belong to `id`."""

    # "key:<name>", "platform:<user id>", "anonymous" or "operator".
    id: str


ANONYMOUS = Caller("anonymous")
# At the command line, with the configuration and its folders at hand.
OPERATOR = Caller("operator")


@dataclass(frozen=True, slots=True)
class Turn:
    role: Literal["user", "assistant"]
    # Without a client's citation markers.
    text: str
    # The warnings that an earlier answer ended with, a line for each.
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A model or MCP server that the request names, at an address that the door has accepted."""

    # The model's or the server's name.
    name: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    # True only for the configured platform. Any other address is held to the fetch rules on every connection.
    trusted: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    materials: tuple[Material, ...] = ()
    history: tuple[Turn, ...] = ()
    caller: Caller = ANONYMOUS
    # A text or a file to check as it stands. No model is asked, unless for a second look.
    draft: str | Material | None = None
    # The draft is a model's raw reply, whose pointers and formulas are used and removed.
    hints: bool = False
    # The user asks for a second look at the draft, which the operator must allow too.
    second_look: bool = False
    timezone: str | None = None

    # What the client can do for the model, and what it has done for this question so far.
    widgets: tuple[Widget, ...] = ()
    client_tools: tuple[ClientTool, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    progress: Progress = field(default_factory=Progress)
    shows_artifacts: bool = False

    # An OpenAI-compatible model to use in place of the configured one, and MCP servers beside the configured ones.
    model: Endpoint | None = None
    mcp_servers: tuple[Endpoint, ...] = ()

    def __post_init__(self) -> None:
        check_length(self.draft if isinstance(self.draft, str) else self.text)
        if isinstance(self.draft, Material):
            # As its own source, a draft would bear out every figure.
            others = tuple(each for each in self.materials if each.payload != self.draft.payload)
            object.__setattr__(self, "materials", others)
        # A door has made materials of the links by now. The text goes on to the model and into storage.
        object.__setattr__(self, "text", without_signatures(self.text))
        object.__setattr__(
            self, "history", tuple(replace(turn, text=without_signatures(turn.text)) for turn in self.history)
        )


def check_length(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise Refused(f"The text is longer than the limit of {LONGEST_TEXT:,} characters. Send it in parts.")
