"""A stored answer as every export tells it: claims, a finding for each figure, and the words for both."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from gateway.domain.claim import Verdict
from gateway.rendering import DOUBT_WORD, VERDICT_WORDS, arguments_in_words, shorten
from gateway.storage.evidence_format import Exhibit, Saved, SavedSource

CONTRADICTED, NOT_TRACED = VERDICT_WORDS[Verdict.CONTRADICTED], VERDICT_WORDS[Verdict.UNSUPPORTED]
RELATED, NOT_ESTABLISHED = VERDICT_WORDS[Verdict.PARTIAL], "The sources do not establish all of the claim."
# The verdicts that ask something of the writer, the worst first.
PROBLEMS = (CONTRADICTED, NOT_TRACED, DOUBT_WORD)
QUOTE_LENGTH = 300
# XML cannot hold most of these, and the rest could reverse the text around them.
_UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"\\([!-/:-@\[-`{-~])|\*+|`")

Json = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Citation:
    source: str
    place: str
    quote: str
    role: str

    def __str__(self) -> str:
        return f"{self.source}, {self.place}: “{shorten(self.quote, QUOTE_LENGTH)}”"


@dataclass(frozen=True, slots=True)
class Finding:
    """A figure, or a quotation that drew a warning."""

    # Code points of the answer.
    start: int
    end: int
    stated: str
    verdict: str
    citations: tuple[Citation, ...] = ()
    # What the sources give in its place.
    instead: str = ""
    working: str = ""
    located_by: str = ""
    unchecked: bool = False

    @property
    def needs_attention(self) -> bool:
        return self.verdict in PROBLEMS

    def lines(self) -> list[str]:
        if self.instead:
            verdict = f"{self.verdict}: {self.stated}. The sources give {self.instead}."
        elif self.verdict == DOUBT_WORD:
            verdict = f"{self.verdict}: {self.stated}. The value is in the sources. Is this the one meant?"
        elif self.unchecked:
            verdict = f"{self.verdict}: {self.stated}. It was not checked."
        elif self.needs_attention:
            verdict = f"{self.verdict}: {self.stated}. It could not be traced to the sources."
        else:
            verdict = f"{self.verdict}: {self.stated}."
        located = f"A model ({self.located_by}) located it." if self.located_by else ""
        return [verdict, *_details(self.citations, self.working, self.needs_attention), *filter(None, [located])]


@dataclass(frozen=True, slots=True)
class Checked:
    """A claim."""

    start: int
    end: int
    verdict: str
    findings: tuple[Finding, ...]
    # What it cites, and its working, beside those of its findings.
    citations: tuple[Citation, ...]
    working: str
    note: str
    where: str
    withheld: bool

    def lines(self) -> list[str]:
        """Its source note."""
        lines = [line for finding in self.findings for line in finding.lines()]
        if not self.findings:
            lines.append(f"{self.verdict}. No source was found." if self.verdict == NOT_TRACED else f"{self.verdict}.")
        if self.verdict == RELATED:
            lines.append(NOT_ESTABLISHED)
        return [*lines, *_details(self.citations, self.working, warned=False), *filter(None, [self.note])]


def writable(value: Any) -> Any:
    """The same JSON with a space for each character that a document must not hold, so that offsets stay true."""
    if isinstance(value, str):
        return _UNWRITABLE.sub(" ", value)
    if isinstance(value, dict):
        return {writable(key): writable(each) for key, each in value.items()}
    return [writable(each) for each in value] if isinstance(value, list) else value


def checked_claims(saved: Saved) -> list[Checked]:
    report = saved["report"]
    return [
        _checked(claim, report["answer"], list(_citations(claim, exhibits, saved["sources"])))
        for claim, exhibits in zip(report["claims"], saved["exhibits"], strict=True)
    ]


def cautions(saved: Saved) -> list[str]:
    """What a reader must know before trusting the absence of a warning."""
    failure = [f"This is incomplete. {saved['failure']}"] if saved["failure"] else []
    return [*failure, *saved["report"]["notices"]]


def source_name(source: SavedSource) -> str:
    return source["name"] + (f" ({arguments_in_words(source['arguments'])})" if source["arguments"] else "")


def _details(citations: Sequence[Citation], working: str, warned: bool) -> list[str]:
    lines = [f"{'But ' if each.role == 'conflict' and not warned else ''}{each}" for each in citations]
    return [*dict.fromkeys(lines), *([f"Working: {working}"] if working else [])]


def _citations(claim: Json, exhibits: Sequence[Exhibit], sources: Sequence[SavedSource]) -> Iterator[Citation]:
    """One for each piece of the claim's evidence. An exhibit has its source's quotes in the same order."""
    shown = {sources[each["source"]]["id"]: (sources[each["source"]], iter(each["quotes"])) for each in exhibits}
    for evidence in claim["evidence"]:
        source, quotes = shown[evidence["source"]]
        yield Citation(source_name(source), next(quotes)["place"], evidence["quote"], evidence["role"])


def _checked(claim: Json, answer: str, citations: Sequence[Citation]) -> Checked:
    faults = cast(list[Json], claim.get("faults", []))
    figures = cast(list[Json], claim.get("figures", []))
    findings = [_figure(figure, faults, answer, citations) for figure in figures]
    rest = [each for each in citations if not any(each in finding.citations for finding in findings)]
    working = "" if any(finding.working for finding in findings) else claim.get("working", "")
    taken = [faults[figure["fault"]] for figure in figures if "fault" in figure]
    for fault in (fault for fault in faults if fault not in taken):
        findings.append(_fault(fault, claim, answer, rest, findings))
    if faults:
        # Beside a warning, nothing else is cited that would seem to back the claim.
        rest = []
        if len(findings) == 1 and working:
            findings, working = [replace(findings[0], working=working)], ""
    elif claim["verdict"] == Verdict.UNSUPPORTED:
        rest = []
    return Checked(
        claim["start"],
        claim["end"],
        VERDICT_WORDS[claim["verdict"]],
        tuple(sorted(findings, key=lambda finding: finding.start)),
        tuple(rest),
        working,
        claim.get("note", ""),
        claim.get("where", ""),
        claim.get("withheld", False),
    )


def _figure(figure: Json, faults: Sequence[Json], answer: str, citations: Sequence[Citation]) -> Finding:
    fault = faults[figure["fault"]] if "fault" in figure else {}
    verdict = DOUBT_WORD if "found" in fault else VERDICT_WORDS[figure["verdict"]]
    return Finding(
        figure["start"],
        figure["end"],
        _MARKUP.sub(r"\1", answer[figure["start"] : figure["end"]]) or "A withheld figure",
        verdict,
        () if verdict == NOT_TRACED else tuple(citations[index] for index in figure["evidence"]),
        fault.get("instead") or "",
        figure.get("working", ""),
        figure.get("located_by", ""),
        "unchecked" in fault,
    )


def _fault(fault: Json, claim: Json, answer: str, citations: Sequence[Citation], others: Sequence[Finding]) -> Finding:
    """A warning that is no figure's: a quotation's, or one in a record that has no figures."""
    verdict = CONTRADICTED if fault["instead"] else DOUBT_WORD if "found" in fault else NOT_TRACED
    role = {CONTRADICTED: "conflict", DOUBT_WORD: "candidate"}.get(verdict)
    whole = re.compile(rf"(?<![\d.,]){re.escape(fault['stated'])}(?![.,]?\d)")
    spans = (found.span() for found in whole.finditer(answer, claim["start"], claim["end"]) if found[0])
    free = (span for span in spans if all(span[0] != other.start for other in others))
    start, end = next(free, (claim["start"], claim["end"]))
    return Finding(
        start,
        end,
        shorten(fault["stated"], QUOTE_LENGTH) or "A withheld claim",
        verdict,
        tuple(each for each in citations if each.role == role),
        fault["instead"] or "",
    )
