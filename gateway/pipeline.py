"""A question goes in, and events come out: read, select, ask the model, attribute."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, closing
from dataclasses import replace
from itertools import count

import structlog

from gateway.answering.messages import prompt_version
from gateway.answering.model import Fallback, Model, Notice, Prompt, Usage
from gateway.answering.models import Models
from gateway.attribution.judge import Judgement
from gateway.attribution.stream.attributor import Attributor, Judged, Opened
from gateway.attribution.stream.release import Release
from gateway.deadline import Deadline
from gateway.domain.calls import FetchWidgets, ToolCall
from gateway.domain.claim import Claim
from gateway.domain.draft import Draft
from gateway.domain.errors import GatewayError, ModelError
from gateway.domain.events import Begun, Event, Failure, Finished, RowEnd, Step, Text, ToolRequest
from gateway.domain.question import Question
from gateway.domain.transcript import Transcript
from gateway.drafts.reading import read_draft
from gateway.gathering.gathered import Gathered
from gateway.gathering.judging import PIECE, Judging
from gateway.language import vocabulary
from gateway.looking.batches import Batches
from gateway.looking.look import Look
from gateway.looking.lookout import Lookout
from gateway.rounds.toolbox import Toolbox
from gateway.settings import EXTRACTIVE, Settings
from gateway.sources.fetch import Fetcher
from gateway.sources.reader import Reader
from gateway.tools.mcp.servers import McpServers
from gateway.tools.widgets import needed_widgets

log = structlog.get_logger()
Events = AsyncGenerator[Event, None]
Writing = AsyncGenerator[Event | Judged, None]
Settled = AsyncGenerator[Event | Opened, None]

NO_SOURCES = "There are no sources to check this answer against, so nothing in it is cited or checked."
NO_SECOND_LOOK = "This service gives drafts no second look, so the rules alone checked it. See second_look.drafts."


class Pipeline:
    def __init__(self, settings: Settings) -> None:
        vocabulary.install(settings.vocabulary.files)
        self._settings = settings
        self._deadlines: set[Deadline] = set()
        self.fetcher = Fetcher(settings.fetch)
        self.reader = Reader(self.fetcher, settings.limits.cache_megabytes)
        self.models = Models(settings.model)
        self.lookout = Lookout(settings, self.models)
        self.servers = McpServers(settings, self.fetcher)
        self.libraries = None
        if settings.libraries:
            # Search is imported only where it is needed.
            from gateway.library.libraries import Libraries

            self.libraries = Libraries(settings.libraries, self.reader)

    async def start(self) -> None:
        """Get the models and the MCP servers ready. A draft needs only `lookout.models`, for a second look."""
        await self.models.start()
        if self.lookout.has_own:
            await self.lookout.models.start()
        self.servers.start()

    async def aclose(self) -> None:
        for part in (self.servers, self.lookout.models, self.models, self.reader, self.fetcher):
            await part.aclose()

    def interrupt(self, message: str) -> None:
        """End every running answer with this failure."""
        for deadline in self._deadlines:
            deadline.expire(message)

    async def answer(self, question: Question) -> Events:
        transcript = Transcript()
        gathered = Gathered(question, self.reader, transcript.sources)
        with Deadline(self._settings.answer.timeout_seconds) as deadline, closing(gathered):
            self._deadlines.add(deadline)
            try:
                async with aclosing(self._answer(question, gathered, transcript)) as events:
                    while event := await deadline.wait(anext(events, None)):
                        transcript.note(event)
                        yield event
            except GatewayError as error:
                log.warning("answer failed", cause=type(error).__name__)
                yield Failure(str(error), transcript.report(), cause=error.cause)
            except Exception:
                log.exception("answer failed")
                yield Failure("The gateway met an internal error. The answer is incomplete.", transcript.report())
            finally:
                self._deadlines.discard(deadline)

    async def _answer(self, question: Question, gathered: Gathered, transcript: Transcript) -> Events:
        checking = question.draft is not None
        model = self.models.at(question.model, self.fetcher.session) if question.model else self.models.configured
        if question.draft is not None:
            transcript.draft = await read_draft(question.draft, self.reader)
            for note in transcript.draft.notes:
                yield Step(note, warning=True)

        # What earlier turns brought is read first, since a widget whose link has expired must be fetched again.
        await gathered.recall([material for material in question.materials if material.earlier])
        at_hand = (source.origin for source in gathered.sources)
        if widgets := await needed_widgets(question, at_hand, choose=checking or not model.calls_tools):
            yield Step("Fetching " + ", ".join(widget.name for widget in widgets))
            call = FetchWidgets(tuple((widget.id, widget.arguments) for widget in widgets))
            yield ToolRequest(call, question.progress.advanced())
            return
        async for step in gathered.read([material for material in question.materials if not material.earlier]):
            yield step
        if self.libraries and not checking:
            gathered.libraries = await self.libraries.open(question.caller)
            async for step in gathered.consult(question):
                yield step

        yield Begun(transcript.report)
        writing = self._write(question, model, gathered, transcript)
        release = Release(withhold=self._settings.answer.on_warning == "withhold" and not checking)
        async with aclosing(writing):
            async for event in writing:
                if isinstance(event, RowEnd) and not gathered.sources:
                    continue
                if isinstance(event, Text | Claim | RowEnd | Opened):
                    for released in release.take(await gathered.place(event) if isinstance(event, Claim) else event):
                        yield released
                    continue
                yield event
                if isinstance(event, ToolRequest):
                    return

        if not (checking or transcript.has_content):
            raise ModelError("The model gave an empty answer.")
        if not gathered.sources:
            transcript.notices.append(NO_SOURCES)
        transcript.notices += gathered.judge.searches
        yield Finished(transcript.report())

    async def _write(self, question: Question, model: Model, gathered: Gathered, transcript: Transcript) -> Settled:
        """The answer or the draft, judged by the rules and then, where they have doubts, with a second look."""
        draft, terms = transcript.draft, self.lookout.terms(question, model)
        stages = Attributor(gathered.judge, verbatim=bool(draft) and not question.hints, provisional=bool(terms))
        attributor = Judging(stages, gathered, self._settings.answer.judging_seconds)
        if draft is None:
            writing = self._converse(question, model, gathered, attributor, transcript)
        else:
            if question.hints:
                prompt, _ = await Toolbox(question, gathered, self._settings, searches=False).prompt(last=True)
                attributor.show(prompt.excerpts)
            writing = _check(draft, attributor)
        if draft and question.second_look and not terms:
            yield Step(NO_SECOND_LOOK, warning=True)
        if terms:
            writing = Batches(Look(terms, question, gathered, transcript.looks), patient=bool(draft)).over(writing)
        async with aclosing(writing):
            async for event in writing:
                made = event.claim() if isinstance(event, Judgement) else event
                yield draft.placed(made) if draft and isinstance(made, Claim) else made

    async def _converse(
        self, question: Question, model: Model, gathered: Gathered, attributor: Judging, transcript: Transcript
    ) -> Writing:
        """Ask the model, and run its tools, until it answers or the client must act."""
        transcript.model = model.name
        if model.name != EXTRACTIVE:
            transcript.prompt_version = prompt_version(self._settings.model.instructions)
        toolbox = Toolbox(question, gathered, self._settings, searches=model.calls_tools)
        async for step in toolbox.open(self.servers):
            yield step

        for round_number in count(question.progress.round):
            last = round_number >= self._settings.answer.tool_rounds
            prompt, transcript.omissions = await toolbox.prompt(last=last)
            prompt = replace(prompt, needs_words=not transcript.artifacts)
            # With tools the model may yet read more, so only the report says what it did not see.
            for words in () if prompt.tools else transcript.omissions:
                yield Step(words, warning=True)
            calls: list[ToolCall] = []
            async with aclosing(_reply(model, prompt, attributor, transcript, calls)) as events:
                async for event in events:
                    yield event
            if not calls:
                break
            if last:
                raise ModelError(f"The model was still calling tools after {round_number} rounds, and gave no answer.")
            async for event in toolbox.run(calls, round_number):
                yield event

        for event in await attributor.finish():
            yield event


async def _reply(
    model: Model, prompt: Prompt, attributor: Judging, transcript: Transcript, calls: list[ToolCall]
) -> Writing:
    """One reply of the model, attributed as it arrives. Its tool calls are added to `calls`."""
    attributor.show(prompt.excerpts)
    wrote = False
    try:
        async with aclosing(model.stream(prompt)) as pieces:
            async for piece in pieces:
                match piece:
                    case str():
                        wrote = True
                        for event in await attributor.feed(piece):
                            yield event
                    case ToolCall():
                        calls.append(piece)
                    case Fallback():
                        transcript.model = piece.model
                        yield Step(piece.message, warning=True)
                    case Notice() if piece.message not in transcript.notices:
                        yield Step(piece.message, warning=True)
                    case Usage():
                        transcript.count(piece.input_tokens, piece.output_tokens)
    except ModelError:
        for event in await attributor.abort():
            yield event
        raise
    for event in await attributor.feed("\n\n") if wrote and calls else ():
        yield event


async def _check(draft: Draft, attributor: Judging) -> Writing:
    for start in range(0, len(draft.text), PIECE):
        for event in await attributor.feed(draft.text[start : start + PIECE]):
            yield event
    for event in await attributor.finish():
        yield event
