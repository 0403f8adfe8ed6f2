"""The tie-out: a workbook with a row for each figure, problems first. Every cell is text, and none is a formula."""

import io
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from xlsxwriter import Workbook

from gateway.rendering import DOUBT_WORD, moment
from gateway.service.exports.comments import AUTHOR
from gateway.service.exports.findings import (
    CONTRADICTED,
    NOT_ESTABLISHED,
    NOT_TRACED,
    PROBLEMS,
    RELATED,
    Checked,
    Citation,
    Finding,
    cautions,
    checked_claims,
    source_name,
)
from gateway.service.exports.layout import claim_words, lay_out
from gateway.service.exports.provenance import SOURCES_TITLE, origin_of
from gateway.storage.evidence_format import Saved

Row = Mapping[str, str]

_WIDTHS = {
    "Verdict": 13,
    "Figure": 15,
    "Sources give": 15,
    "Claim": 46,
    "In the draft": 24,
    "Source": 20,
    "Place": 32,
    "Quote": 32,
    "Working": 26,
    "Note": 28,
}
_FIGURE_ONLY = ("Figure", "Sources give", "Working")
_SOURCE_WIDTHS = {"Source": 34, "Address": 40, "Read on": 28, "SHA-256": 68}
_FILLS = {CONTRADICTED: "#F8CBC6", NOT_TRACED: "#FFE3A3", DOUBT_WORD: "#E4E8EE"}
_LINE_POINTS, _TALLEST = 15, 400
_CELL = {"text_wrap": True, "valign": "top", "quote_prefix": True, "bottom": 1, "bottom_color": "#D0D4DA"}


def tie_out(saved: Saved) -> bytes:
    claims = checked_claims(saved)
    said = claim_words(lay_out(saved["report"]["answer"], claims))
    # A record from before figures had verdicts of their own has a row for each claim with a number in it.
    by_claim = not any("figures" in claim for claim in saved["report"]["claims"])
    figures: list[Row] = []
    others: list[Row] = []
    for number, claim in enumerate(claims, 1):
        text = said.get(number, "")
        figures += (_figure_row(claim, finding, text) for finding in claim.findings)
        if not claim.findings:
            (figures if by_claim and re.search(r"\d", text) else others).append(_claim_row(claim, text))

    columns = {name: width for name, width in _WIDTHS.items() if name != "In the draft" or "draft" in saved["report"]}
    written = io.BytesIO()
    with Workbook(written, {"in_memory": True}) as book:
        book.set_properties({"author": AUTHOR, "created": datetime.fromisoformat(saved["created_at"])})
        warnings = [{"Verdict": "Notice", "Claim": caution} for caution in cautions(saved)]
        _add_sheet(book, "Tie-out", columns, [*warnings, *_worst_first(figures)])
        if others:
            fewer = {name: width for name, width in columns.items() if name not in _FIGURE_ONLY}
            _add_sheet(book, "Other claims", fewer, _worst_first(others))
        _add_sheet(book, SOURCES_TITLE, _SOURCE_WIDTHS, list(_source_rows(saved)))
        _add_sheet(book, "About", {"About": 16, "This tie-out": 100}, list(_about(saved, figures)))
    return written.getvalue()


def _figure_row(claim: Checked, finding: Finding, text: str) -> Row:
    notes = (
        "It was not checked." if finding.unchecked else "",
        "Found under a label that could not be confirmed." if finding.verdict == DOUBT_WORD else "",
        f"A model ({finding.located_by}) located it." if finding.located_by else "",
        NOT_ESTABLISHED if claim.verdict == RELATED else "",
        claim.note,
    )
    return {
        **_claim_row(claim, text),
        **_cited(finding.citations),
        "Verdict": finding.verdict,
        "Figure": finding.stated,
        "Sources give": finding.instead,
        "Working": finding.working,
        "Note": "\n".join(filter(None, notes)),
    }


def _claim_row(claim: Checked, text: str) -> Row:
    row = {"Verdict": claim.verdict, "Claim": text, "In the draft": claim.where, "Working": claim.working}
    return {**row, **_cited(claim.citations), "Note": claim.note}


def _cited(citations: Sequence[Citation]) -> Row:
    """Several are numbered, so that a place can be matched with its quote when lines wrap."""

    def listed(values: Sequence[str]) -> str:
        return (
            "\n".join(f"[{number}] {value}" for number, value in enumerate(values, 1))
            if values[1:]
            else "".join(values)
        )

    sources = [each.source for each in citations]
    return {
        "Source": listed(sources if len(set(sources)) > 1 else sources[:1]),
        "Place": listed([each.place for each in citations]),
        "Quote": listed([" ".join(each.quote.split()) for each in citations]),
    }


def _worst_first(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (*PROBLEMS, row["Verdict"]).index(row["Verdict"]))


def _source_rows(saved: Saved) -> Iterator[Row]:
    for source in saved["sources"]:
        read = moment(source["read_at"]) if source["read_at"] else ""
        yield {
            "Source": source_name(source),
            "Address": source["url"] or "",
            "Read on": read,
            "SHA-256": source["sha256"],
        }


def _about(saved: Saved, figures: Sequence[Row]) -> Iterator[Row]:
    counts = Counter(row["Verdict"] for row in _worst_first(figures))
    tally = ", ".join(f"{count} {verdict.lower()}" for verdict, count in counts.items())
    for name, value in (("Text", origin_of(saved)), ("Question", saved["question"]), ("Figures", tally or "None")):
        if value:
            yield {"About": name, "This tie-out": value}


def _add_sheet(book: Workbook, name: str, widths: Mapping[str, int], rows: Sequence[Row]) -> None:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#22344D", "valign": "top"})
    plain = book.add_format(_CELL)
    filled = {verdict: book.add_format(_CELL | {"bg_color": fill, "bold": True}) for verdict, fill in _FILLS.items()}
    for column, (title, width) in enumerate(widths.items()):
        sheet.set_column(column, column, width)
        sheet.write_string(0, column, title, heading)
        for number, row in enumerate(rows, 1):
            text = row.get(title, "")
            style = filled.get(text, plain) if title == "Verdict" else plain
            if text:
                # The library writes a string that is wrapped in this tag as markup.
                sheet.write_string(number, column, f"{text} " if text.endswith("</r>") else text, style)
            else:
                sheet.write_blank(number, column, None, style)
    # Not every spreadsheet fits rows to their wrapped text on opening.
    for number, row in enumerate(rows, 1):
        lines = max(_line_count(row.get(title, ""), width) for title, width in widths.items())
        sheet.set_row(number, min(lines * _LINE_POINTS + 3, _TALLEST))
    sheet.freeze_panes(1, 0)
    if "Verdict" in widths:
        sheet.autofilter(0, 0, len(rows), len(widths) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:Z1048576"})
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.set_margins(0.3, 0.3, 0.4, 0.4)
    sheet.repeat_rows(0)


def _line_count(text: str, width: int) -> int:
    return sum(len(textwrap.wrap(line, width)) for line in text[:2000].splitlines()) or 1
