"""Fitting a question, its history, its sources and the results of its tools into the model's context.

Each round is fitted afresh, so a tool's result makes room for itself, and pointers hold for one round only.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from gateway.answering.extractive.query import read_query
from gateway.answering.model import Prompt, ToolUse
from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.errors import Refused
from gateway.domain.events import Step
from gateway.domain.question import Question, Turn
from gateway.domain.source import Excerpt, Source
from gateway.gathering.gathered import Gathered, is_heavy
from gateway.sources.selection.choice import Selection, select, tokens

# Set aside for the instructions and the gateway's own tools.
FRAME_TOKENS = 1000
# A question of fewer words, such as "and in 2023?", is searched together with the one before.
FOLLOW_UP_WORDS = 8
# The model is told of this many sources that failed, and as many that were cut.
LISTED = 10
# What a long document is searched for when the question has no subject, as in "Summarise this report".
GIST = "overview of the business, highlights of financial results"


@dataclass(frozen=True, slots=True)
class Use:
    """A call that was made, with the ids of the sources and the further excerpts that it brought."""

    call: ToolCall
    reply: str
    sources: tuple[str, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()


class Briefing:
    def __init__(self, question: Question, gathered: Gathered, context_tokens: int) -> None:
        self._question = question
        self._gathered = gathered
        room = context_tokens - min(FRAME_TOKENS, context_tokens // 2)
        if tokens(question.text) > room * 3 // 4:
            raise Refused("The question is too long for the model's context. Attach its bulk as a file.")
        self._history = _latest(question.history, room // 4)
        self._room = room - tokens(question.text) - sum(tokens(turn.text) for turn in self._history)
        self._selection = Selection()
        self._told: set[Source] = set()
        self.search_tokens = room // 4
        self.notes: list[str] = []
        self.uses: list[Use] = []
        self.excerpts: tuple[Excerpt, ...] = ()

    async def select(self, specs: Sequence[ToolSpec]) -> Selection:
        texts = [*self.notes, *(use.reply for use in self.uses), *(f"{s.description}{s.schema}" for s in specs)]
        room = max(self._room - sum(map(tokens, texts)), self._room // 4)
        # The newest findings come first, and leave at least half of the room to the rest.
        found, spent = [], 0
        for excerpt in (excerpt for use in reversed(self.uses) for excerpt in use.excerpts):
            if spent + (cost := tokens(excerpt.text)) <= room // 2:
                found.append(excerpt)
                spent += cost
        sources = tuple(self._gathered.sources)
        if is_heavy(sources):
            self._selection = await asyncio.to_thread(select, _with_subject(self._query()), sources, room - spent)
        else:
            self._selection = select(self._query(), sources, room - spent)
        self.excerpts = (*self._selection.excerpts, *found)
        return self._selection

    def omissions(self) -> list[Step]:
        """Warnings of what the last selection left out, given once for each source."""
        pairs = zip(self._selection.partial, self._selection.omissions, strict=True)
        steps = [Step(omission, warning=True) for source, omission in pairs if source not in self._told]
        self._told.update(self._selection.partial)
        return steps

    def prompt(self, specs: tuple[ToolSpec, ...], *, last: bool) -> Prompt:
        failures = self._gathered.failures
        earlier = {material.id for material in self._question.materials if material.earlier}
        replied = {each for use in self.uses for each in use.sources}
        failed = [failure for each, failure in failures.items() if each not in replied and each not in earlier]
        uses = tuple(
            ToolUse(
                use.call,
                " ".join(
                    [use.reply, *(f"Error: {failures[each]}" for each in use.sources if each in failures)]
                ).strip(),
                tuple(
                    index
                    for index, excerpt in enumerate(self.excerpts)
                    if excerpt.source.id in use.sources or excerpt in use.excerpts
                ),
            )
            for use in self.uses
        )
        return Prompt(
            self._question.text,
            self._history,
            self.excerpts,
            (*failed[:LISTED], *self._selection.omissions[:LISTED], *self.notes),
            specs,
            uses,
            "none" if last else "auto",
            datetime.now(_zone(self._question.timezone)).date().isoformat(),
        )

    def _query(self) -> str:
        text = self._question.text
        asked = [turn.text for turn in self._history if turn.role == "user"]
        return f"{asked[-1]}\n{text}" if asked and len(text.split()) < FOLLOW_UP_WORDS else text


def _with_subject(query: str) -> str:
    asked = read_query(query)
    return query if asked.topics or (asked.names and not asked.broad) else f"{query}\n{GIST}"


def _latest(history: Sequence[Turn], room: int) -> tuple[Turn, ...]:
    kept: list[Turn] = []
    for turn in reversed(history):
        if (room := room - tokens(turn.text)) < 0:
            break
        kept.append(turn)
    return tuple(reversed(kept))


def _zone(name: str | None) -> tzinfo:
    try:
        return ZoneInfo(name) if name else UTC
    except (KeyError, ValueError, OSError):
        return UTC
