"""What a request can change or do without when a server refuses it. The least that will do is tried first."""

import re
from dataclasses import dataclass, replace
from typing import Any

from gateway.answering.failures import CallFailed, Cause
from gateway.domain.calls import ToolSpec

# OpenAI's and DeepSeek's limit, and the lowest that is known.
MOST_TOOLS = 128
# Each faulty tool costs a refused request.
MOST_FAULTY = 4

_UNSUPPORTED = re.compile(r"support|requires|unrecogni[sz]ed|unknown|not (permitted|allowed|enabled)", re.I)
_TOOLS = re.compile(r"(?<![a-z])(tools?|functions?)(?![a-z])", re.I)
_TOO_MANY = re.compile(r"array too long|too many|(maximum|at most|more than)\D{0,30}\d", re.I)
_SCHEMA = re.compile(r"schema|parameters|properties", re.I)
_TOOL_NUMBER = re.compile(r"(?:function_?declarations|tools(?!\[0\]\.function_?decl))[.\[](\d{1,4})\b", re.I)
_WANTS_REASONING = re.compile(r"reasoning_content.{0,60}(passed back|missing)|missing.{0,5}reasoning_content", re.I)
_REASONING = re.compile(r"signature|thinking|reasoning(?!_effort)|encrypted|extra_content|provider_specific", re.I)


@dataclass(frozen=True, slots=True)
class Concessions:
    # These hold for any request to the model.
    no_usage: bool = False
    no_cache_marks: bool = False
    # A turn that has no reasoning gets a blank one.
    blank_reasoning: bool = False
    few_tools: bool = False
    # These hold for one request. Retold calls are put in words, which need no reasoning and no signature.
    retold: bool = False
    faulty_tools: tuple[str, ...] = ()
    no_tools: bool = False

    def lasting(self) -> "Concessions":
        return replace(self, retold=False, faulty_tools=(), no_tools=False)

    def offered(self, tools: tuple[ToolSpec, ...]) -> tuple[ToolSpec, ...]:
        kept = [] if self.no_tools else [spec for spec in tools if spec.name not in self.faulty_tools]
        # The gateway's own tools are the last to go.
        return tuple(sorted(kept, key=lambda spec: bool(spec.title))[:MOST_TOOLS] if self.few_tools else kept)

    def after(self, failure: CallFailed, request: dict[str, Any]) -> "Concessions | None":
        """What to try next, or None if nothing that can be given up was objected to."""
        said = failure.said
        plainly = failure.reason in (Cause.NOT_FOUND, Cause.SERVER_ERROR) and _UNSUPPORTED.search(said)
        if failure.reason is not Cause.REJECTED and not plainly:
            return None
        replays = any(message["role"] == "tool" for message in request["messages"])
        if re.search("stream_options|include_usage", said) and not self.no_usage:
            return replace(self, no_usage=True)
        if "cache_control" in said and not self.no_cache_marks:
            return replace(self, no_cache_marks=True)
        if _WANTS_REASONING.search(said) and not self.blank_reasoning:
            return replace(self, blank_reasoning=True)
        if replays and _REASONING.search(said):
            return replace(self, retold=True)
        if "tools" not in request or not _TOOLS.search(said):
            return None
        names = [tool["function"]["name"] for tool in request["tools"]]
        if len(names) > MOST_TOOLS and _TOO_MANY.search(said):
            return replace(self, few_tools=True)
        if (faulty := _faulty(said, names)) and len(self.faulty_tools) < MOST_FAULTY:
            return replace(self, faulty_tools=(*self.faulty_tools, faulty))
        if replays and not _UNSUPPORTED.search(said) and "tool_choice" not in request:
            return replace(self, retold=True)
        return replace(self, no_tools=True)


def takes_no_tools(failure: CallFailed) -> bool:
    """Whether a refusal is of tools as such, and not of something in these."""
    return bool(_UNSUPPORTED.search(failure.said)) and not _SCHEMA.search(
        failure.said.replace("support parameters", "")
    )


def _faulty(said: str, names: list[str]) -> str | None:
    quoted = set(re.findall(r"""(?:function|tool)\W{0,2}['"`](\w+)""", said, re.I))
    if named := next((name for name in names if name in quoted), None):
        return named
    numbered = _TOOL_NUMBER.search(said)
    return names[int(numbered[1])] if numbered and int(numbered[1]) < len(names) else None
