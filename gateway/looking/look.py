"""The calls that give one answer its second look. Whatever goes wrong with one, the rules' verdicts stand."""

import asyncio
import re
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import TypeVar

import structlog

from gateway.answering.model import Fallback, Model, Prompt, Usage
from gateway.attribution.judge import Judgement
from gateway.attribution.second_look.doubts import Entry
from gateway.attribution.second_look.request import TASK, Request, request
from gateway.attribution.second_look.settling import Settling
from gateway.domain.errors import ModelError
from gateway.domain.looks import CallOutcome, Looks
from gateway.domain.question import Question
from gateway.gathering.gathered import Gathered, is_heavy
from gateway.threads import compute

T = TypeVar("T")
log = structlog.get_logger()

CALLS_AT_ONCE = 4
# Tables of numbers take a token for about this many characters.
CHARACTERS_A_TOKEN = 2.2
# A model that runs on is cut off after this many characters for each item asked, beyond room to think aloud.
REPLY_CHARACTERS, THINKING_CHARACTERS = 400, 20_000


@dataclass(frozen=True, slots=True)
class Terms:
    """How an answer is looked at."""

    model: Model
    # Whether what the rules vouched for is asked about too.
    everything: bool
    seconds: float
    context_tokens: int
    # The section of the settings in which the model is named.
    section: str


class Look:
    def __init__(self, terms: Terms, question: Question, gathered: Gathered, tally: Looks) -> None:
        self.terms, self.gathered, self.tally = terms, gathered, tally
        self._question = question
        self._turns = asyncio.Semaphore(CALLS_AT_ONCE)

    async def settle(self, answer: str, earlier: Sequence[Entry], entries: Sequence[Entry]) -> list[Judgement]:
        """A judgement for each entry. No call is made after one has failed: each would make the reader wait as long."""
        try:
            async with self._turns:
                if not self.tally.failure:
                    return await self._settle(answer, earlier, entries)
        except TimeoutError:
            self._fail(
                "timeout", f"The model took over {self.terms.seconds:g} seconds: see second_look.timeout_seconds."
            )
        except ModelError as error:
            self._fail("error", re.sub(r"\bmodel(?=\.(?:api_|name|params))", self.terms.section, str(error)))
        except Exception:
            log.exception("a second look failed")
            self._fail("error", "The gateway met an internal error.")
        return [entry.judgement for entry in entries]

    async def _settle(self, answer: str, earlier: Sequence[Entry], entries: Sequence[Entry]) -> list[Judgement]:
        judge, room = self.gathered.judge, int(self.terms.context_tokens * CHARACTERS_A_TOKEN)
        asked = await self._run(lambda: request(self._question, answer, earlier, entries, judge.checker.holdings, room))
        async with asyncio.timeout(self.terms.seconds):
            model, reply = await self._call(asked)
        settling = await self._run(lambda: Settling(asked, reply, model, judge))
        judgements = await self._run(lambda: list(map(settling.judgement, entries)))
        self.tally.calls["answered"] += 1
        self.tally.figures += settling.outcomes
        return judgements

    async def _call(self, asked: Request) -> tuple[str, str]:
        """The name of the model that replied, and its reply."""
        name, reply = self.terms.model.name, ""
        longest = THINKING_CHARACTERS + REPLY_CHARACTERS * sum(len(each.asked) + 1 for each in asked.entries)
        async with aclosing(self.terms.model.stream(Prompt(asked.text, task=TASK, needs_words=False))) as pieces:
            async for piece in pieces:
                match piece:
                    case str() if len(reply := reply + piece) > longest:
                        return name, reply.rpartition("\n")[0]
                    case Fallback():
                        name = piece.model
                    case Usage():
                        self.tally.input_tokens += piece.input_tokens
                        self.tally.output_tokens += piece.output_tokens
        return name, reply

    async def _run(self, work: Callable[[], T]) -> T:
        return await compute(work) if is_heavy(self.gathered.sources) else work()

    def _fail(self, outcome: CallOutcome, cause: str) -> None:
        self.tally.calls[outcome] += 1
        self.tally.failure = self.tally.failure or cause
