"""The one interface behind which every model stands."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Literal, Protocol

from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.question import Turn
from gateway.domain.source import Excerpt


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A call made for this question, and what the model is told of its result."""

    call: ToolCall
    reply: str
    # Indexes into `Prompt.excerpts`.
    excerpts: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Prompt:
    question: str
    history: tuple[Turn, ...] = ()
    # In pointer order. Those that no tool use names were there from the start.
    excerpts: tuple[Excerpt, ...] = ()
    # What the model should know about its sources: which failed, what was left out, which widgets it can ask for.
    notes: tuple[str, ...] = ()
    tools: tuple[ToolSpec, ...] = ()
    uses: tuple[ToolUse, ...] = ()
    # "none" in the last round: the model must answer with what it has.
    tool_choice: Literal["auto", "none"] = "auto"
    # Today in the user's time zone, as YYYY-MM-DD.
    today: str = ""
    # A table or chart that has been shown may be the whole answer.
    needs_words: bool = True
    # Instructions that replace the writer's, for a call that is no answer. `question` is then all that it is given.
    task: str = ""


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True, slots=True)
class Fallback:
    """Another model answers than the one that was asked. It comes before anything that this model says."""

    model: str
    # For the user: which model failed, why, and which answers instead.
    message: str


@dataclass(frozen=True, slots=True)
class Notice:
    """For the user: the model answers with less than it should have had."""

    message: str


Output = str | ToolCall | Usage | Fallback | Notice


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def calls_tools(self) -> bool:
        """Whether it can make use of the gateway's search and query tools."""

    def stream(self, prompt: Prompt) -> AsyncGenerator[Output, None]:
        """Text as it arrives, and each tool call once it is whole.

        Raises ModelError on an error, a stall, or a stream that is cut off or runs out of tokens.
        Closing the generator ends the call.
        """
