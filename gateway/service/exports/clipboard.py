"""The checked text with its source notes, for the clipboard: as plain text, and as HTML for mail and Word."""

from collections.abc import Sequence
from html import escape

from gateway.service.exports.findings import cautions, checked_claims
from gateway.service.exports.layout import Block, Grid, Run, lay_out
from gateway.service.exports.provenance import SOURCE_NOTES_TITLE, origin_of
from gateway.storage.evidence_format import Saved

_TAGS = ("strong", "em", "s", "code")


def with_sources(saved: Saved) -> dict[str, str]:
    """By media type."""
    claims = checked_claims(saved)
    blocks = lay_out(saved["report"]["answer"], claims)
    notes = [f"[{number}] " + "\n".join(claim.lines()) for number, claim in enumerate(claims, 1)]
    closing = [*cautions(saved), origin_of(saved)]
    listed = "\n".join([SOURCE_NOTES_TITLE, *(note.replace("\n", "\n    ") for note in notes)])
    return {
        "text/plain": "\n\n".join([*map(_plain_block, blocks), *([listed] if notes else []), *closing]) + "\n",
        "text/html": "".join(map(_html_block, blocks))
        + (f"<h3>{SOURCE_NOTES_TITLE}</h3>" if notes else "")
        + "".join(f"<p><small>{_escaped(line)}</small></p>" for line in (*notes, *closing)),
    }


def _shown(runs: Sequence[Run]) -> list[tuple[Run, str]]:
    """Each run with the warning that follows it. A figure's warning must survive where its note is cut off."""
    ends = {run.finding: index for index, run in enumerate(runs) if run.finding and run.finding.needs_attention}
    warnings = {index: f" ({finding.verdict.lower()})" for finding, index in ends.items()}
    return [(run, warnings.get(index, "")) for index, run in enumerate(runs)]


def _plain_block(block: Block) -> str:
    if isinstance(block, Grid):
        return "\n".join("\t".join(_plain(cell).replace("\n", " ") for cell in row) for row in block.rows if any(row))
    return ("  " * (block.level - 1) + f"{block.marker} " if block.marker else "") + _plain(block.runs)


def _plain(runs: Sequence[Run]) -> str:
    return "".join(f" [{run.text}]" if run.is_note else run.text + warning for run, warning in _shown(runs))


def _html_block(block: Block) -> str:
    if isinstance(block, Grid):
        rows = (
            "".join(f"<td>{_html(cell)}</td>" if index else f"<th>{_html(cell)}</th>" for cell in row)
            for index, row in enumerate(block.rows)
            if any(row)
        )
        return f'<table border="1" cellpadding="4" cellspacing="0"><tr>{"</tr><tr>".join(rows)}</tr></table>'
    tag = {"heading": f"h{block.level}", "quote": "blockquote", "code": "pre"}.get(block.kind, "p")
    indent = f' style="margin-left: {18 * block.level}pt"' if block.level and block.kind != "heading" else ""
    return f"<{tag}{indent}>{block.marker}{' ' * bool(block.marker)}{_html(block.runs)}</{tag}>"


def _html(runs: Sequence[Run]) -> str:
    pieces = []
    for run, warning in _shown(runs):
        html = f"<sup>[{run.text}]</sup>" if run.is_note else _escaped(run.text)
        for tag in _TAGS:
            html = f"<{tag}>{html}</{tag}>" if tag in run.styles else html
        pieces.append(html + (f"<strong>{warning}</strong>" if warning else ""))
    return "".join(pieces)


def _escaped(text: str) -> str:
    return escape(text).replace("\n", "<br>")
