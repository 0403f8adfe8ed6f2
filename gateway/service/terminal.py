"""`ask` and `check`: the answer on standard output, and progress on standard error."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gateway import rendering
from gateway.domain.claim import Claim, Verdict
from gateway.domain.errors import GatewayError, Unreadable
from gateway.domain.events import Failure, Finished, Mark, Step, Text
from gateway.domain.material import File, Material
from gateway.domain.question import OPERATOR, Question
from gateway.domain.report import Report
from gateway.domain.source import Origin
from gateway.domain.web import links_in, web_material
from gateway.library import folder
from gateway.pipeline import Pipeline
from gateway.service.console import progress, write
from gateway.service.files import file_material, is_folder, piped_material
from gateway.settings import MEGABYTE, LibrarySettings, Settings

WARNED, FAILED = 1, 2
# `ask` chooses among the files of a folder that has more than both, as it would in a library.
FOLDER_FILES, FOLDER_BYTES = 4, MEGABYTE


class Output(NamedTuple):
    as_json: bool
    explain: bool
    # The Word and Excel files to write.
    files: Sequence[Path]


async def ask(settings: Settings, text: str, files: Sequence[str], output: Output) -> int:
    if not text.strip():
        raise GatewayError("the question is empty")
    large = [each for each in files if _is_large_folder(each)]
    question = Question(
        text, _materials([*(each for each in files if each not in large), *links_in(text)]), (), OPERATOR
    )
    with TemporaryDirectory() as indexes:
        own = [LibrarySettings(name=str(at), path=Path(each), index=Path(indexes)) for at, each in enumerate(large)]
        async with aclosing(Pipeline(settings.model_copy(update={"libraries": own or settings.libraries}))) as pipeline:
            for library in own:
                from gateway.library.update import update

                await update(library, pipeline.reader, progress)
            await pipeline.start()
            return 0 if await _show(pipeline, question, output) else FAILED


async def check(
    settings: Settings, answer_file: str, files: Sequence[str], output: Output, *, second_look: bool = False
) -> int:
    if is_folder(answer_file):
        raise GatewayError(f"{answer_file} is a folder. Name the draft first, and then its sources")
    draft = piped_material() if answer_file == "-" else _materials([answer_file])[0]
    question = Question("", _materials(files), draft=draft, second_look=second_look)
    if not question.materials:
        raise GatewayError("a draft cannot be its own source")
    async with aclosing(Pipeline(settings)) as pipeline:
        if second_look:
            await pipeline.lookout.models.start()
        report = await _show(pipeline, question, output)
    if report is None or len(report.sources) < len(question.materials):
        return FAILED
    return WARNED if any(claim.warns for claim in report.claims) else 0


def _materials(arguments: Sequence[str]) -> tuple[Material, ...]:
    """Each file goes by its name, or by its path where two share a name."""
    found: dict[str, File | None] = {}
    for argument in arguments:
        found |= _files_in(Path(argument)) if is_folder(argument) else {argument: None}
    names = Counter(Path(argument).name for argument in found)
    materials = []
    for number, (argument, file) in enumerate(found.items(), 1):
        name = Path(argument).name if names[Path(argument).name] == 1 else argument
        if re.match("https?://", argument, re.IGNORECASE):
            materials.append(web_material(f"link-{number}", argument))
            continue
        try:
            materials.append(Material(name, Origin("file", name), file) if file else file_material(name, argument))
        except Unreadable as error:
            raise GatewayError(f"{argument} could not be read: {error}") from None
    return tuple(materials)


def _is_large_folder(argument: str) -> bool:
    files = [each for each in folder.listing(Path(argument)) if not each.fault] if is_folder(argument) else []
    return len(files) > FOLDER_FILES and sum(each.size for each in files) > FOLDER_BYTES


def _files_in(place: Path) -> dict[str, File]:
    files = {}
    for each in folder.listing(place):
        try:
            if each.fault:
                raise Unreadable(each.fault)
            files[str(place / each.path)] = File(folder.read(place, each.path), Path(each.path).name)
        except Unreadable as error:
            progress(f"warning: {place / each.path} was skipped: {error}.")
    if not files:
        raise GatewayError(f"{place} holds no file that can be read")
    return files


async def _show(pipeline: Pipeline, question: Question, output: Output) -> Report | None:
    """Print the answer as it comes. Returns its report, or None if it failed or had none of its sources."""
    citations: dict[str, int] = {}
    report, failure, said = Report(), None, set()
    async for event in pipeline.answer(question):
        match event:
            case Text(text) if not output.as_json:
                write(text)
            case Mark(about) if not output.as_json:
                numbers = [citations.setdefault(entry, len(citations) + 1) for entry in _entries(about)]
                write(rendering.mark(about) + (f" [{', '.join(map(str, numbers))}]" if numbers else ""))
            case Step(message, warning=warning):
                said.add(message)
                progress(f"{'warning: ' if warning else ''}{message}")
            case Finished():
                report = event.report
            case Failure():
                report, failure = event.report, event.message

    if output.as_json:
        print(json.dumps(report.as_json("1", explain=output.explain) | ({"error": failure} if failure else {})))
    else:
        write("" if report.answer.endswith("\n") or not report.answer else "\n")
        _section("Sources", [f"[{number}] {entry}" for entry, number in citations.items()])
        _section(f"⚠ {rendering.CLOSING_TITLE}", [f"- {line}" for line in rendering.warning_lines(report.claims)])
        if output.explain:
            _section("Why each figure got its verdict", [line for claim in report.claims for line in _reasons(claim)])
    for notice in report.notices:
        if notice not in said:
            progress(f"warning: {notice}")
    if failure:
        progress(f"citation-gateway: {failure}")
    if failure or (question.materials and not report.sources):
        return None
    for target in output.files:
        from gateway.service.exports.saving import save

        await save(target, question.text, report, pipeline.reader)
        progress(f"Wrote {target}")
    return report


def _entries(claim: Claim) -> list[str]:
    """What the list of sources says for a claim: one entry for each source that it cites."""
    remarks = (rendering.figure_verdicts(claim), claim.working, *rendering.located(claim), claim.note)
    return [
        "\n    ".join(
            [
                _title(source.origin, rendering.verdict_of(claim, evidence)),
                *(f'{rendering.place(each)}: "{rendering.shorten(each.quote, 240)}"' for each in evidence),
                *(rendering.shorten(line, 400) for line in remarks if line),
            ]
        )
        for source, evidence in rendering.cited(claim).items()
    ]


def _reasons(claim: Claim) -> list[str]:
    lines = [f'- "{rendering.shorten(claim.text, 100)}"'] if claim.figures else []
    for figure in claim.figures:
        lines.append(f"  {rendering.figure_text(claim, figure)}: {rendering.figure_verdict(figure).lower()}")
        lines += (f"    {rendering.shorten(reason, 400)}" for reason in figure.reasons)
    return lines


def _title(origin: Origin, verdict: str) -> str:
    is_plain = verdict == rendering.VERDICT_WORDS[Verdict.SUPPORTED]
    asides = (rendering.arguments_in_words(origin.params), "" if is_plain else verdict.lower())
    return rendering.source_title(origin) + "".join(f" ({aside})" for aside in asides if aside)


def _section(title: str, lines: Sequence[str]) -> None:
    if lines:
        write(f"\n{title}\n" + "".join(f"{line}\n" for line in lines))
