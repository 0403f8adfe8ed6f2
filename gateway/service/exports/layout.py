"""An answer's Markdown as blocks of runs, each of which knows its claim and its figure. No link or image is kept.

Claims are ranges of the Markdown, so markers carry their edges through the parser. A marker holds a secret, which stops
text from forging one, and it begins and ends with punctuation, which leaves emphasis beside it working.
"""

import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from gateway.rendering import WITHHELD
from gateway.service.exports.findings import Checked, Finding

_EDGE = f"§{secrets.token_hex(8)}"
_MARKER = re.compile(rf"{_EDGE}(\d+)§")
_BREAK = re.compile(r"<br ?/?>")

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@dataclass(frozen=True, slots=True)
class Run:
    text: str = ""
    # Of "strong", "em", "s" and "code".
    styles: frozenset[str] = frozenset()
    # The number of its claim, from 1.
    claim: int | None = None
    finding: Finding | None = None
    # Whether it is the number of the claim's note, which follows the claim.
    is_note: bool = False


@dataclass(frozen=True, slots=True)
class Paragraph:
    runs: list[Run]
    kind: Literal["text", "heading", "quote", "code"] = "text"
    # A heading's level, or how many lists it stands in.
    level: int = 0
    # What opens a list's item: a bullet or its number.
    marker: str = ""


@dataclass(frozen=True, slots=True)
class Grid:
    # The first is the header.
    rows: list[list[list[Run]]] = field(default_factory=list)


Block = Paragraph | Grid


def lay_out(answer: str, claims: Sequence[Checked]) -> list[Block]:
    return _Layout(answer, claims).blocks


def words(runs: Sequence[Run]) -> str:
    return "".join(run.text for run in runs if not run.is_note)


def claim_words(blocks: Sequence[Block]) -> dict[int, str]:
    """Each claim as plain text, by its number. A table's cell says little alone, so it comes with its labels."""
    said: dict[int, str] = {}

    def add(runs: Sequence[Run], labels: str) -> None:
        for run in runs:
            if run.claim and not run.is_note:
                said[run.claim] = said.get(run.claim, f"{labels}: " if labels else "") + run.text

    for block in blocks:
        if isinstance(block, Paragraph):
            add(block.runs, "")
            continue
        for row in block.rows:
            for column, cell in enumerate(row):
                labels = (words(row[0]) if column else "", words(block.rows[0][column]))
                add(cell, ", ".join(filter(None, labels)))
    return said


class _Layout:
    def __init__(self, answer: str, claims: Sequence[Checked]) -> None:
        # Each marker names the state in which the text goes on.
        self._states: list[Run] = []
        self._state = Run()
        tree = SyntaxTreeNode(_parser.parse("".join(self._marked(answer, claims))))
        self.blocks = list(self._blocks(tree, Paragraph([])))

    def _marked(self, answer: str, claims: Sequence[Checked]) -> Iterator[str]:
        done = 0
        for number, claim in enumerate(claims, 1):
            edges = [(claim.start, Run(claim=number))]
            for finding in claim.findings:
                if finding.start >= edges[-1][0]:
                    edges += [(finding.start, Run(claim=number, finding=finding)), (finding.end, Run(claim=number))]
            for at, state in (*edges, (claim.end, Run(str(number), claim=number, is_note=True))):
                # Not between a backslash and what it escapes.
                at = max(done, at - (answer[at - 1 : at] == "\\" and not state.is_note))
                yield f"{answer[done:at]}{WITHHELD * (claim.withheld and state.is_note)}{_EDGE}{len(self._states)}§"
                self._states.append(state)
                done = at
        yield answer[done:]

    def _blocks(self, parent: SyntaxTreeNode, like: Paragraph) -> Iterator[Block]:
        for node in parent.children:
            match node.type:
                case "heading":
                    yield Paragraph(list(self._runs(node)), "heading", int(node.tag[1]))
                case "paragraph":
                    yield replace(like, runs=list(self._runs(node)))
                case "fence" | "code_block":
                    yield replace(
                        like, runs=list(self._text(node.content.rstrip("\n"), frozenset({"code"}))), kind="code"
                    )
                case "blockquote":
                    yield from self._blocks(node, replace(like, kind="quote"))
                case "bullet_list" | "ordered_list":
                    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                        marker = "•" if node.type == "bullet_list" else f"{number}."
                        yield from self._blocks(item, replace(like, level=like.level + 1, marker=marker))
                case "table":
                    rows = (row for part in node.children for row in part.children)
                    yield Grid([[list(self._runs(cell)) for cell in row.children] for row in rows])
            like = replace(like, marker="")

    def _runs(self, parent: SyntaxTreeNode, styles: frozenset[str] = frozenset()) -> Iterator[Run]:
        for node in parent.children:
            match node.type:
                case "text":
                    yield from self._text(_BREAK.sub("\n", node.content), styles)
                case "code_inline":
                    yield from self._text(node.content, styles | {"code"})
                case "softbreak" | "hardbreak":
                    # Within a sentence, the line was only wrapped.
                    yield from self._text(" " if self._state.claim else "\n", styles)
                case _:
                    yield from self._runs(node, styles | ({node.type} & {"strong", "em", "s"}))

    def _text(self, text: str, styles: frozenset[str]) -> Iterator[Run]:
        for index, piece in enumerate(_MARKER.split(text)):
            if index % 2 == 0:
                yield from [replace(self._state, text=piece, styles=styles)] if piece else ()
            elif (state := self._states[int(piece)]).is_note:
                yield state
                self._state = Run()
            else:
                self._state = state
