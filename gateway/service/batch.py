"""`check --batch`: a case a line in, a report a line out."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from gateway.domain.errors import GatewayError, Unreadable
from gateway.domain.events import Failure, Finished
from gateway.domain.material import Data, File, Material, Missing, Payload, Prose
from gateway.domain.question import Question
from gateway.domain.report import Report
from gateway.domain.source import Origin
from gateway.pipeline import Pipeline
from gateway.service.files import read_bytes
from gateway.settings import Settings

T = TypeVar("T")
# So many results may wait behind a slow one.
_AHEAD = 1000


class CaseSource(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    name: str | None = None
    params: dict[str, Any] | None = None
    text: str | None = None
    rows: list[list[Any]] | None = None
    records: list[dict[str, Any]] | None = None
    path: str | None = None

    @model_validator(mode="after")
    def _one_content(self) -> Self:
        if sum(value is not None for value in (self.text, self.rows, self.records, self.path)) != 1:
            raise ValueError("needs exactly one of text, rows, records and path")
        return self

    def material(self) -> Material:
        name = self.name or (Path(self.path).name if self.path else self.id)
        return Material(self.id, Origin("file", name, params=self.params or {}), self._payload())

    def _payload(self) -> Payload:
        if self.path is None:
            return Data(self.rows or self.records or []) if self.text is None else Prose(self.text)
        try:
            return File(read_bytes(self.path), Path(self.path).name)
        except Unreadable as error:
            return Missing(str(error))


class Case(BaseModel):
    question: str | None = None
    answer: str
    sources: list[CaseSource]
    hints: bool = False

    @model_validator(mode="after")
    def _distinct_ids(self) -> Self:
        if len({source.id for source in self.sources}) < len(self.sources):
            raise ValueError("two sources have the same id")
        return self


async def check_batch(
    settings: Settings, path: Path, *, explain: bool, second_look: bool = False, jobs: int = 1
) -> int:
    try:
        lines = path.open("rb")
    except OSError as error:
        raise GatewayError(f"{path} could not be read: {error.strerror}") from None
    with lines:
        async with aclosing(Pipeline(settings)) as pipeline:
            if second_look:
                await pipeline.lookout.models.start()
            cases = (
                partial(_report, pipeline, line, number, explain, second_look)
                for number, line in enumerate(lines, 1)
                if line.strip()
            )
            async with aclosing(in_order(cases, jobs)) as reports:
                async for report in reports:
                    print(json.dumps(report), flush=True)
    return 0


async def in_order(work: Iterable[Callable[[], Awaitable[T]]], jobs: int) -> AsyncGenerator[T, None]:
    """The results in the order of the work, of which `jobs` pieces run at once."""
    tasks: deque[asyncio.Future[T]] = deque()
    try:
        for piece in work:
            tasks.append(asyncio.ensure_future(piece()))
            while len(running := [task for task in tasks if not task.done()]) >= jobs or len(tasks) > _AHEAD:
                await asyncio.wait(running or tasks, return_when=asyncio.FIRST_COMPLETED)
                while tasks and tasks[0].done():
                    yield tasks.popleft().result()
        while tasks:
            yield await tasks.popleft()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _report(pipeline: Pipeline, line: bytes, number: int, explain: bool, second_look: bool) -> dict[str, Any]:
    case_id = None
    try:
        value = json.loads(line)
        if not isinstance(value, dict):
            raise GatewayError(f"line {number} is not a JSON object")
        case_id = value.get("id")
        report = await check_case(pipeline, Case.model_validate(value), second_look=second_look)
        return report.as_json("", explain=explain) | {"id": case_id}
    except ValidationError as error:
        problem = "; ".join(
            f"{'.'.join(map(str, each['loc'])) or 'case'}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()
        )
    except (ValueError, RecursionError):
        problem = f"line {number} is not valid JSON"
    except GatewayError as error:
        problem = str(error)
    return {"id": case_id, "error": problem, "claims": []}


async def check_case(pipeline: Pipeline, case: Case, *, second_look: bool) -> Report:
    materials = tuple(source.material() for source in case.sources)
    question = Question(case.question or "", materials, draft=case.answer, hints=case.hints, second_look=second_look)
    *_, last = [event async for event in pipeline.answer(question)]
    if isinstance(last, Failure):
        raise GatewayError(last.message)
    assert isinstance(last, Finished), "a draft calls no tool"
    if materials and not last.report.sources:
        raise GatewayError(" ".join(last.report.notices[: len(materials)]))
    return last.report
