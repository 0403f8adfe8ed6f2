"""Fitting a question, its history, its sources and the results of its tools into the model's context.

A round's prompt is the last one with the new results after it, so a provider can cache it and the model's signed
reasoning stays valid. Only when the results do not fit is everything fitted afresh, and the pointers change.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from itertools import accumulate, chain
from zoneinfo import ZoneInfo

from gateway.answering.extractive.query import read_query
from gateway.answering.model import Prompt, ToolUse
from gateway.domain.calls import ToolCall, ToolSpec
from gateway.domain.errors import Refused
from gateway.domain.question import Question, Turn
from gateway.domain.source import Excerpt, Source, pointer
from gateway.gathering.gathered import Gathered, is_heavy
from gateway.rendering import shorten
from gateway.rounds.changes import changes_asked
from gateway.sources.selection.choice import Selection, select
from gateway.sources.selection.contents import brief
from gateway.sources.selection.coverage import omission, page_runs
from gateway.sources.selection.tokens import cost, tokens
from gateway.threads import compute, compute_if
from gateway.tools.documents import documents
from gateway.tools.tool import Result

# Set aside for the instructions and the tools that search, query and show.
FRAME_TOKENS = 1000
# Where sources must be cut and the model has tools, this part of the room is left for what the tools will bring.
SPARE = 1 / 3
# What the model has asked for may take this much of the room, and one part of a long result this much.
ASKED, PART = 0.9, 0.28
# Of the room that remains then, no more than this is left spare.
MOST_SPARE = 1 / 2
# The outlines of long documents take up one part in this many of the room.
OUTLINES = 25
# A question of fewer words, such as "and in 2023?", is searched together with the one before.
FOLLOW_UP_WORDS = 8
# The model is told of this many sources that failed, and as many that were cut.
LISTED = 10
WARNED = "These parts of your earlier answers failed a check. Do not repeat them unless the sources bear them out:"
WARNING_LENGTH = 300
# What a long document is searched for when the question has no subject, as in "Summarise this report".
GIST = "overview of the business, highlights of financial results"
DROPPED = "For lack of room, {} result{} is not shown. To see it, repeat this call on its own."
ELSEWHERE = "{} is shown under {}."
THE_REST = "Your tools can search, read or query the rest."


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
        # All that any round has shown, and the sources that any has cut.
        self._seen: list[Excerpt] = []
        self._cut: dict[Source, str] = {}
        # What the model is told of each source that is shown in part.
        self.partial: dict[Source, str] = {}
        self.search_tokens = max(room // 10, min(1000, room // 4))
        self.part_tokens = int(room * PART)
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

    async def omissions(self) -> list[str]:
        """What the reader is told of each source that the model has not seen whole, counting every round so far."""

        def unseen() -> list[str]:
            return [words for source in self._cut if (words := omission(source, self._seen))]

        return await compute_if(bool(self._cut) and is_heavy(self.sources), unseen)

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
        found = _beyond(self.excerpts, (excerpt for use in uses for excerpt in use.excerpts))
        used = self._used + sum(map(_spoken, uses)) + cost(found)
        if (left := self._room - used) < 0:
            return not uses
        selection = await self._select([each for each in self.sources if each.id not in self._fitted], left, spare)
        # A new source that must be cut deserves more than scraps.
        if selection.partial and left < self._room / 2:
            return False
        self._used = used + cost(selection.excerpts)
        self._take(selection, found, uses)
        return True

    async def _refit(self, specs: Sequence[ToolSpec], spare: float) -> None:
        """What the model asked for comes first, the newest foremost. What was guessed for it gets the rest."""
        texts = [*self.notes, *(f"{spec.description}{spec.schema}" for spec in specs)]
        room = max(self._room - sum(map(tokens, texts)) - sum(map(_spoken, self.uses)), self._room // 4)
        found = await self._findings(room)
        if found:
            changes = Result()
        else:
            budget = self.part_tokens if spare else room // 2
            changes = await compute_if(is_heavy(self.sources), changes_asked, self._query(), self.sources, budget)
            found = list(changes.excerpts)
        compared = [changes.reply] if changes.reply else []
        left = room - cost(found) - tokens(changes.reply)
        selection = await self._select(self.sources, left, min(spare * room / max(left, 1), MOST_SPARE))
        selection = replace(selection, excerpts=tuple(_beyond(found, selection.excerpts)))
        outlines = await self._outlines(selection.partial, min(left - cost(selection.excerpts), room)) if spare else []
        self._opened = True
        self._used = self._room - left + cost(selection.excerpts) + sum(map(tokens, outlines))
        self.excerpts, self.partial, self._told = (), {}, []
        self._take(selection, found, self.uses)
        elsewhere = {material.id for material in self._question.materials if material.earlier} | self.awaited
        elsewhere.update(each for use in self.uses for each in use.sources)
        failed = [failure for each, failure in self._gathered.failures.items() if each not in elsewhere]
        cuts = [omission(source, self.excerpts) for source in selection.partial[:LISTED]]
        self._opening_notes = (*failed[:LISTED], *filter(None, cuts), *outlines, *compared, *self.notes)

    async def _findings(self, room: int) -> list[Excerpt]:
        """The excerpts that calls brought, as far as they leave room for the sources that calls brought."""
        if not any(use.excerpts for use in self.uses):
            return []
        arrived = {each for use in self.uses for each in use.sources}
        brought = await self._select([each for each in self.sources if each.id in arrived], room // 2, 0)
        left = int(room * ASKED) - cost(brought.excerpts) - len(self.uses) * tokens(DROPPED)
        found: list[Excerpt] = []
        turns = list(accumulate(not use.call.parallel for use in self.uses))
        for turn, use in sorted(zip(turns, self.uses, strict=True), key=lambda each: -each[0]):
            fresh = _beyond(found, use.excerpts)
            fitting = sum(total <= left for total in accumulate(cost([excerpt]) for excerpt in fresh))
            # Scraps of a result that the model has read already would be of no use.
            if fitting == len(fresh) or turn == turns[-1]:
                found += fresh[:fitting]
                left -= cost(fresh[:fitting])
        return found

    async def _outlines(self, partial: Sequence[Source], left: int) -> list[str]:
        sources = documents(partial)[:LISTED]
        share = min(self._room // OUTLINES, left // 2) // max(len(sources), 1)
        return await compute_if(is_heavy(sources), lambda: [text for each in sources if (text := brief(each, share))])

    async def _select(self, sources: Sequence[Source], room: int, spare: float) -> Selection:
        if is_heavy(sources):
            return await compute(select, _with_subject(self._query()), sources, room, int(room * spare))
        return select(self._query(), sources, room, int(room * spare))

    def _take(self, selection: Selection, found: list[Excerpt], uses: list[Use]) -> None:
        """Add the excerpts, each under the first use that brought it. A use's reply tells of what is not under it."""
        unplaced = dict(enumerate((*selection.excerpts, *found), len(self.excerpts)))
        self.excerpts += tuple(unplaced.values())
        self._seen += unplaced.values()
        self.partial.update(zip(selection.partial, selection.omissions, strict=True))
        self._cut.update(self.partial)
        self._fitted.update(source.id for source in self.sources)
        for use in uses:
            own = [at for at, each in unplaced.items() if each.source.id in use.sources or each in use.excerpts]
            unplaced = {at: each for at, each in unplaced.items() if at not in own}
            reply = " ".join(filter(None, self._reply(use, own)))
            self._used += tokens(reply) - tokens(use.reply)
            self._told.append(ToolUse(use.call, reply, tuple(own)))

    def _reply(self, use: Use, own: Sequence[int]) -> Iterator[str]:
        yield use.reply
        failures = self._gathered.failures
        yield from (f"Error: {failures[each]}" for each in use.sources if each in failures)
        yield from (f"{words} {THE_REST}" for source, words in self.partial.items() if source.id in use.sources)
        elsewhere = [
            pointer(at)
            for at, shown in enumerate(self.excerpts)
            if at not in own and (shown.source.id in use.sources or any(_holds(shown, each) for each in use.excerpts))
        ]
        if elsewhere:
            yield ELSEWHERE.format("Some of it" if own else "It", ", ".join(elsewhere))
        if dropped := _beyond(self.excerpts, use.excerpts):
            pages = page_runs(dropped) if len({each.source for each in dropped}) == 1 else ""
            yield DROPPED.format("the rest of this" if own or elsewhere else "this", f" (p. {pages})" if pages else "")

    def _query(self) -> str:
        text = self._question.text
        asked = [turn.text for turn in self._history if turn.role == "user"]
        return f"{asked[-1]}\n{text}" if asked and len(text.split()) < FOLLOW_UP_WORDS else text


def _spoken(use: Use) -> int:
    """The tokens of a call and its reply. Of the model's reasoning, only plain text can be counted."""
    lead = use.call.lead
    texts = [use.call.name, use.call.arguments, use.reply, *([lead.text, *lead.reasoning.values()] if lead else [])]
    return sum(tokens(text) for text in texts if isinstance(text, str))


def _beyond(shown: Sequence[Excerpt], excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """The excerpts that add to those that are shown, and to each other."""
    fresh: list[Excerpt] = []
    for excerpt in excerpts:
        if not any(_holds(each, excerpt) for each in chain(shown, fresh)):
            fresh.append(excerpt)
    return fresh


def _holds(shown: Excerpt, excerpt: Excerpt) -> bool:
    one, other = shown.span, excerpt.span
    is_there = one.start <= other.start and other.end <= one.end if one and other else shown.table == excerpt.table
    return (shown.source, shown.change) == (excerpt.source, excerpt.change) and is_there and excerpt.text in shown.text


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
