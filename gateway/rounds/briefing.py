"""Fitting a question, its history, its sources and the results of its tools into the model's context.

A round's prompt is the last one with the new results after it, so a provider can cache it and the model's signed
reasoning stays valid. Only when the results do not fit is everything fitted afresh, and the pointers change.
"""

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
from gateway.rendering import shorten
from gateway.sources.selection.choice import Selection, select, tokens
from gateway.sources.selection.tokens import overhead
from gateway.threads import compute

# Set aside for the instructions and the gateway's own tools.
FRAME_TOKENS = 1000
# Where sources must be cut and the model has tools, this part of the room is left for what the tools will bring.
SPARE = 1 / 3
# A question of fewer words, such as "and in 2023?", is searched together with the one before.
FOLLOW_UP_WORDS = 8
# The model is told of this many sources that failed, and as many that were cut.
LISTED = 10
WARNED = "These parts of your earlier answers failed a check. Do not repeat them unless the sources bear them out:"
WARNING_LENGTH = 300
# What a long document is searched for when the question has no subject, as in "Summarise this report".
GIST = "overview of the business, highlights of financial results"
NO_ROOM = "There is no room to show what this call found."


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
        self._used = 0
        self._opened = False
        self._opening_notes: tuple[str, ...] = ()
        # The sources that have been fitted, and the uses as the model is told of them.
        self._fitted: set[str] = set()
        self._told: list[ToolUse] = []
        self._warned: set[Source] = set()
        # What the reader is told of each source that is shown in part.
        self.partial: dict[Source, str] = {}
        self.search_tokens = max(room // 10, min(1000, room // 4))
        self.notes: list[str] = _warned(self._history)
        self.uses: list[Use] = []
        self.excerpts: tuple[Excerpt, ...] = ()
        # The ids of materials that came with the request, and wait for the call that asked for them.
        self.awaited: set[str] = set()

    @property
    def sources(self) -> tuple[Source, ...]:
        arrived = {each for use in self.uses for each in use.sources}
        return tuple(each for each in self._gathered.sources if each.id in arrived or each.id not in self.awaited)

    async def fit(self, specs: Sequence[ToolSpec], spare: float) -> None:
        """Take in what has come since the last round."""
        if not (self._opened and await self._append(spare)):
            await self._refit(specs, spare)

    def omissions(self) -> list[Step]:
        """Warnings of what is left out, given once for each source."""
        steps = [Step(words, warning=True) for source, words in self.partial.items() if source not in self._warned]
        self._warned.update(self.partial)
        return steps

    def prompt(self, specs: tuple[ToolSpec, ...], *, last: bool) -> Prompt:
        return Prompt(
            self._question.text,
            self._history,
            self.excerpts,
            self._opening_notes,
            specs,
            tuple(self._told),
            "none" if last else "auto",
            datetime.now(_zone(self._question.timezone)).date().isoformat(),
        )

    async def _append(self, spare: float) -> bool:
        """False if the new results do not fit after what has been shown."""
        uses = self.uses[len(self._told) :]
        found = [excerpt for use in uses for excerpt in use.excerpts]
        used = self._used + sum(map(_spoken, uses)) + _cost(found)
        if (left := self._room - used) < 0:
            return not uses
        selection = await self._select([each for each in self.sources if each.id not in self._fitted], left, spare)
        # A new source that must be cut deserves more than scraps.
        if selection.partial and left < self._room / 2:
            return False
        self._used = used + _cost(selection.excerpts)
        self._take(selection, found, uses, dict(zip(selection.partial, selection.omissions, strict=True)))
        return True

    async def _refit(self, specs: Sequence[ToolSpec], spare: float) -> None:
        texts = [*self.notes, *(f"{spec.description}{spec.schema}" for spec in specs)]
        room = max(self._room - sum(map(tokens, texts)) - sum(map(_spoken, self.uses)), self._room // 4)
        # The newest findings come first, and leave most of the room to the rest.
        found, spent = [], 0
        for excerpt in (excerpt for use in reversed(self.uses) for excerpt in use.excerpts):
            if spent + (cost := _cost([excerpt])) <= room * 2 // 5:
                found.append(excerpt)
                spent += cost
        selection = await self._select(self.sources, room - spent, spare * room / max(room - spent, 1))
        self._opened, self._used = True, self._room - room + spent + _cost(selection.excerpts)
        self.excerpts, self.partial, self._told = (), {}, []
        self._take(selection, found, self.uses, {})
        elsewhere = {material.id for material in self._question.materials if material.earlier} | self.awaited
        elsewhere.update(each for use in self.uses for each in use.sources)
        failed = [failure for each, failure in self._gathered.failures.items() if each not in elsewhere]
        self._opening_notes = (*failed[:LISTED], *selection.omissions[:LISTED], *self.notes)

    async def _select(self, sources: Sequence[Source], room: int, spare: float) -> Selection:
        if is_heavy(sources):
            return await compute(select, _with_subject(self._query()), sources, room, int(room * spare))
        return select(self._query(), sources, room, int(room * spare))

    def _take(self, selection: Selection, found: list[Excerpt], uses: list[Use], cuts: dict[Source, str]) -> None:
        """Add the excerpts, each under the first use that brought it. A use's reply tells of its source's `cuts`."""
        unplaced = dict(enumerate((*selection.excerpts, *found), len(self.excerpts)))
        self.excerpts += tuple(unplaced.values())
        self.partial.update(zip(selection.partial, selection.omissions, strict=True))
        self._fitted.update(source.id for source in self.sources)
        failures = self._gathered.failures
        for use in uses:
            own = [at for at, each in unplaced.items() if each.source.id in use.sources or each in use.excerpts]
            unplaced = {at: each for at, each in unplaced.items() if at not in own}
            errors = (f"Error: {failures[each]}" for each in use.sources if each in failures)
            omissions = (words for source, words in cuts.items() if source.id in use.sources)
            reply = " ".join([use.reply, *errors, *omissions]).strip() or (NO_ROOM if use.excerpts and not own else "")
            self._told.append(ToolUse(use.call, reply, tuple(own)))

    def _query(self) -> str:
        text = self._question.text
        asked = [turn.text for turn in self._history if turn.role == "user"]
        return f"{asked[-1]}\n{text}" if asked and len(text.split()) < FOLLOW_UP_WORDS else text


def _spoken(use: Use) -> int:
    """The tokens of a call and its reply. Of the model's reasoning, only plain text can be counted."""
    lead = use.call.lead
    texts = [use.call.name, use.call.arguments, use.reply, *([lead.text, *lead.reasoning.values()] if lead else [])]
    return sum(tokens(text) for text in texts if isinstance(text, str))


def _cost(excerpts: Sequence[Excerpt]) -> int:
    return sum(tokens(excerpt.text) + overhead(excerpt.source) for excerpt in excerpts)


def _with_subject(query: str) -> str:
    asked = read_query(query)
    return query if asked.topics or (asked.names and not asked.broad) else f"{query}\n{GIST}"


def _warned(history: Sequence[Turn]) -> list[str]:
    """The writer is not shown its marks, and would repeat a wrong figure as its own."""
    lines = [shorten(line, WARNING_LENGTH) for turn in history for line in turn.warnings][-LISTED:]
    return ["\n- ".join((WARNED, *lines))] if lines else []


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
