"""The words that every door and the terminal use for verdicts, places and warnings."""

import json
import re
from collections.abc import Iterable
from datetime import datetime

from gateway.domain.claim import Claim, Evidence, Fault, Figure, Verdict
from gateway.domain.locator import CellAt, JsonPointer, OnPage, Span, column_letters
from gateway.domain.parts import found_as
from gateway.domain.question import Turn
from gateway.domain.report import Report
from gateway.domain.source import Arguments, Origin, Source

VERDICT_WORDS = {
    Verdict.SUPPORTED: "Supported",
    Verdict.COMPUTED: "Computed",
    Verdict.PARTIAL: "Related",
    Verdict.UNSUPPORTED: "Not traced",
    Verdict.CONTRADICTED: "Contradicted",
}
DOUBT_WORD = "Confirm"
UNCHECKED_WORD = "Not checked"
WITHHELD = "(claim withheld)"
CLOSING_TITLE = "Check before you rely on this"
NOTES_TITLE = "About the sources"
SHUT_DOWN = "The service was shut down before this answer was complete. Please ask again."

MARK = re.compile(r" ?[⚠△] \([a-z ]{1,20}\)")

_ADDITIONS = re.compile(rf"{MARK.pattern}|(?:\A|\n\n)\*\*(?:⚠ {CLOSING_TITLE}|{NOTES_TITLE})\*\*\n.*", re.DOTALL)
_WARNINGS = re.compile(rf"\*\*⚠ {CLOSING_TITLE}\*\*\n((?:\n- .*)+)")


def mark(claim: Claim) -> str:
    """What follows a claim or a part of one in the text, or stands in place of a withheld one. Safe as Markdown."""
    if claim.withheld:
        return f"⚠ {WITHHELD}"
    if not claim.warns:
        return ""
    if claim.verdict is Verdict.CONTRADICTED:
        return " ⚠ (source differs)"
    if all(fault.unchecked for fault in claim.faults):
        return " ⚠ (not checked)"
    return " △ (confirm)" if all(fault.is_doubt for fault in claim.faults) else " ⚠ (not traced)"


def cited(claim: Claim) -> dict[Source, list[Evidence]]:
    """The evidence to cite, by source. A claim that is not traced gets no citation that would seem to back it."""
    groups: dict[Source, list[Evidence]] = {}
    for evidence in claim.evidence:
        if claim.verdict is Verdict.UNSUPPORTED:
            shown = evidence.role == "candidate" or any(
                fault.instead and evidence in fault.evidence for fault in claim.faults
            )
        else:
            shown = evidence.role in ("conflict", "candidate") or not claim.warns
        if shown and evidence.source.origin.citable:
            groups.setdefault(evidence.source, []).append(evidence)
    return groups


def verdict_of(claim: Claim, evidence: Iterable[Evidence]) -> str:
    """What one source's citation says of a claim. Where another source bears the claim out, this one may not."""
    roles = {each.role for each in evidence}
    if roles == {"candidate"}:
        return DOUBT_WORD
    return "This source disagrees" if roles == {"conflict"} and not claim.warns else VERDICT_WORDS[claim.verdict]


def figure_text(claim: Claim, figure: Figure) -> str:
    return claim.text[figure.start - claim.start : figure.end - claim.start].replace("*", "")


def figure_verdict(figure: Figure) -> str:
    if figure.fault and figure.fault.unchecked:
        return UNCHECKED_WORD
    return DOUBT_WORD if figure.fault and figure.fault.is_doubt else VERDICT_WORDS[figure.verdict]


def figure_verdicts(claim: Claim) -> str:
    """Each figure's own verdict, unless the claim's says it all."""
    if all(figure.verdict is claim.verdict for figure in claim.figures):
        return ""
    return "; ".join(f"{figure_text(claim, each)}: {figure_verdict(each).lower()}" for each in claim.figures)


def doubts(claim: Claim) -> list[str]:
    """Where the value of each figure in doubt was found, such as "3.72% is year_2 on 2025-06-30"."""
    return [f"{fault.stated} is {found_as(claim, fault)}" for fault in claim.faults if fault.is_doubt]


def located(claim: Claim) -> list[str]:
    """A line for each model that said where figures of the claim should be."""
    figures: dict[str, list[str]] = {}
    for figure in claim.figures:
        if figure.located_by:
            figures.setdefault(figure.located_by, []).append(figure_text(claim, figure))
    return [f"A model ({model}) located {' and '.join(texts)}" for model, texts in figures.items()]


def source_title(origin: Origin) -> str:
    """A source's name. A tool with a matching widget goes by that widget's name and a star."""
    if origin.match:
        return f"{origin.match.name}*"
    return origin.filename or origin.name


def arguments_in_words(arguments: Arguments) -> str:
    return ", ".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    )


def place(evidence: Evidence) -> str:
    """Where in its source the evidence stands, such as "page 46, Net sales, 2018" or "Sheet1!B7", and who said it."""
    return ", ".join(filter(None, (evidence.speaker, evidence.call, _address(evidence))))


def _address(evidence: Evidence) -> str:
    content = evidence.source.content
    labels = [label for label in (evidence.row_label, evidence.column_label) if label]
    match evidence.locator:
        case CellAt(table, row, column) if (sheet := content.tables[table].sheet) is not None:
            where = [f"{sheet}!{column_letters(column)}{row + 1}"]
        case CellAt(table, row, column):
            where = [f"table {table + 1}"] if len(content.tables) > 1 else []
            where += [] if evidence.row_label else [f"row {row + 1}"]
            labels += [] if evidence.column_label else [f"column {column + 1}"]
        case OnPage(page=page):
            where = [content.page_name(page)]
        case Span(start=start):
            where = [f"line {content.text.count(chr(10), 0, start) + 1}"]
        case JsonPointer(pointer):
            return pointer
    return ", ".join(where + labels)


def warning_lines(claims: Iterable[Claim]) -> list[str]:
    """One line of plain text for each figure or quotation that drew a warning."""
    lines = (
        _warning(claim, fault) + in_draft(None if fault.unchecked else claim.where)
        for claim in claims
        for fault in claim.faults
    )
    return list(dict.fromkeys(lines))


def in_draft(where: str | None) -> str:
    return f" In the draft: {where}." if where else ""


def _warning(claim: Claim, fault: Fault) -> str:
    stated = "A claim was withheld" if claim.withheld else shorten(fault.stated, 120)
    if fault.unchecked:
        return "The figures marked “not checked” were not compared with the sources."
    if fault.why and not claim.withheld:
        return fault.why
    if fault.is_doubt:
        titles = dict.fromkeys(source_title(each.source.origin) for each in fault.evidence)
        return f"{stated} is {found_as(claim, fault)} ({', '.join(titles)}): confirm that this is what is meant."
    if fault.instead is None:
        return f"{stated}: {'it ' if claim.withheld else ''}could not be traced to the sources."
    places = "; ".join(f"{source_title(each.source.origin)}, {place(each)}" for each in fault.evidence[:3])
    if any(each.fault == fault and each.located_by and each.verdict is Verdict.UNSUPPORTED for each in claim.figures):
        return f"{stated}: where a model looked for it ({places}), the sources give {fault.instead}."
    return f"{stated}: the sources give {fault.instead}" + (f" ({places})." if places else ".")


def closing(report: Report, notices: Iterable[str] = ()) -> str:
    """The Markdown that ends an answer: its warnings and notices."""
    sections = ((f"⚠ {CLOSING_TITLE}", warning_lines(report.claims)), (NOTES_TITLE, list(notices)))
    lists = "".join(
        f"\n\n**{title}**\n" + "".join(f"\n- {markdown_text(line)}" for line in lines)
        for title, lines in sections
        if lines
    )
    return fence_closer(report.answer) + lists if lists else ""


def without_additions(answer: str) -> str:
    """An earlier answer without its marks and closing lists, which a model would copy."""
    return _ADDITIONS.sub("", answer)


def earlier_answer(shown: str) -> Turn:
    """An answer as it was shown, as a turn of the chat: its own words, and the warnings of its closing list."""
    listed = _WARNINGS.search(shown)
    lines = (re.sub(r"\\(.)", r"\1", line) for line in (listed[1].split("\n- ")[1:] if listed else ()))
    return Turn("assistant", without_additions(shown), tuple(lines))


def fence_closer(answer: str) -> str:
    """What ends a code fence that the answer left open, so that later text is not shown as code."""
    opened = ""
    for fence, rest in re.findall(r"^ {0,3}(`{3,}|~{3,})(.*)$", answer, re.MULTILINE):
        if not opened and fence[0] not in rest:
            opened = fence
        elif opened and fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"\n{opened}" if opened else ""


def markdown_text(text: str) -> str:
    """Plain text on one line, escaped so that Markdown shows it as it is."""
    line = re.sub(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    line = re.sub(r"^(\d+)([.)] )", r"\1\\\2", re.sub(r"^(?:[#>]|[+-] )", r"\\\g<0>", line))
    return line.replace("<", "&lt;")


def moment(time: str | datetime) -> str:
    """A time in UTC, which a stored record gives in ISO 8601."""
    when = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{when.day} {when:%B %Y, %H:%M} UTC"


def shorten(text: str, length: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
