"""The reader's text in, its statements out: sentences, headings and table cells, without their block markers.

A line break ends a statement unless the line was only wrapped, since models set out figures and sums a line at a
time. A statement that outgrows `_LONGEST` is cut there, so the window stays small and the cost linear.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import regex

from gateway.attribution import inline
from gateway.attribution.statement import Formula, Statement
from gateway.attribution.stream.fence import OPENING, Fence
from gateway.attribution.stream.outline import BOLD_LEVEL, Outline
from gateway.attribution.stream.pointers import Hint
from gateway.language.sentences import STOPS, is_wrapped, sentence_end
from gateway.language.tokens import amounts_in
from gateway.language.window import Undecided, Window

_ITEM = r"(?:[-*+•]|\d{1,3}[.)])[ \t]{1,8}"
_LINE = regex.compile(
    r"\ufeff?(?P<quote>(?: {0,3}> ?){0,8})(?P<indent>[ \t]{0,64})(?:(?P<blank>\r?\n)"
    r"|(?P<rule>(?:[-*_=] ?){3,200})[ \t\r]{0,8}(?:\n|\Z)"
    rf"|(?P<item>(?:{_ITEM}){{1,4}}(?:\[[ xX]\] )?)?(?:{OPENING}|(?P<heading>#{{1,6}})[ \t]|(?P<first>.)|\Z))",
    regex.DOTALL,
)
_DASHES = r"[ \t]*:?-+:?[ \t]*"
_UNDER_HEADER = regex.compile(rf"\n[ \t>]*(?:\|{_DASHES}|{_DASHES}\|{_DASHES})(?:\|{_DASHES})*\|?[ \t\r]*(?:\n|\Z)")
_ROW_END = regex.compile(r"\|[ \t\r]{0,64}(?:\n|\Z)")
_TABBED_LINE = regex.compile(r"\n[^\t\n]{0,200}\t")
_TAB = re.compile(r"[\n\t]")
_PIPE = re.compile(r"(?<!\\)\|")
_BREAKS = {
    "sentence": re.compile(rf"[\n{STOPS}]"),
    "heading": re.compile(r"\n"),
    "cell": re.compile(r"\n|(?<!\\)\|"),
}
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]*[^*_.!?。]\1:?")
_NUMBERING = re.compile(r"[\s*_]*(?:Step )?\w?\d?")
_MARGIN = " \t\r\n\xa0\u3000|"
_WORD = regex.compile(r"\S{0,40}(?P<end>)(?:\s|\Z)")
_MOST_FORMULAS = 32
_LONGEST = 2000
_LOOK_BEHIND = 16


@dataclass(frozen=True, slots=True)
class RowEdge:
    """The end of a table row's last cell."""

    end: int
    kind: Literal["header", "rule", "body"]


class Cutter:
    def __init__(self) -> None:
        self._window = Window()
        # Where the window starts in the answer. The next two count from there: the open statement, and the unread.
        self._base = self._start = self._at = 0
        self._step: Callable[[], None] = self._read_line_start
        self._kind: Literal["sentence", "heading", "cell"] = "sentence"
        self._level = self._tabs = 0
        self._opens_line = True
        self._fence: Fence | None = None
        self._broken = False
        self._outline = Outline()
        self._hints: deque[Hint] = deque()
        self._found: list[Statement | RowEdge] = []

    @property
    def opened(self) -> int:
        """No statement that is still to come starts before this."""
        return self._base + self._start

    @property
    def settled(self) -> int:
        """No statement or row that is still to come ends before this."""
        return self.opened + len(self._window.text[self._start : self._at + 1].rstrip(_MARGIN + "*_\\#"))

    @property
    def _in_tabbed_row(self) -> bool:
        return self._kind == "cell" and self._outline.is_tabbed

    def feed(self, text: str, hints: Iterable[Hint] = ()) -> list[Statement | RowEdge]:
        window = self._window
        window.text += text
        self._hints += hints
        try:
            while self._at < len(window.text):
                self._step()
        except Undecided:
            pass
        if (spare := self._start - _LOOK_BEHIND) > 0:
            window.text = window.text[spare:]
            self._base, self._start, self._at = self._base + spare, self._start - spare, self._at - spare
        found, self._found = self._found, []
        return found

    def close(self, *, broken: bool) -> list[Statement | RowEdge]:
        """The rest. Where the text was broken off, its last statement may be half of one, and is left open."""
        self._window.closed, self._broken = True, broken
        found = self.feed("")
        if not broken and self._step == self._read_statement:
            self._end_line(len(self._window.text))
        return found + self._found

    def _read_line_start(self) -> None:
        line = self._window.match(_LINE, self._at)
        assert line
        outline, indent = self._outline, len(line["indent"].expandtabs(4))
        self._move(line.start("first") if line["first"] else line.end())
        if line["rule"]:
            outline.underline(1 if "=" in line["rule"] else 2)
        elif line["blank"]:
            outline.blank_line()
        elif line["fence"]:
            outline.blank_line()
            self._fence = Fence(line["fence"], line.start("fence") - line.start())
            self._move(line.end() - 1)
            self._step = self._read_code
        else:
            if line["item"]:
                outline.item(indent)
            elif line["heading"]:
                outline.blank_line()
            else:
                outline.line(indent)
            self._level = len(line["heading"] or "")
            self._kind = "heading" if self._level else "cell" if outline.header else "sentence"
            self._step, self._opens_line = self._read_statement, True
            self._tabs = line["indent"].count("\t")
            if self._kind == "cell" and outline.is_tabbed:
                for _ in range(self._tabs):
                    outline.empty_cell()
            elif self._kind == "cell" and line["first"] == "|":
                self._move(self._at + 1)
                self._opens_line = False

    def _read_code(self) -> None:
        assert self._fence
        newline = self._window.text.find("\n", self._at)
        self._move(len(self._window.text) if newline < 0 else newline)
        if newline >= 0:
            end = self._fence.end(self._window, newline)
            self._move(min((newline if end is None else end) + 1, len(self._window.text)))
            if end is not None:
                self._step = self._read_line_start

    def _read_statement(self) -> None:
        text, limit = self._window.text, self._start + _LONGEST
        breaks = _TAB if self._in_tabbed_row else _BREAKS[self._kind]
        if not (found := breaks.search(text, self._at, limit)):
            self._at = min(len(text), limit)
            if self._at == limit:
                self._cut_overlong(limit)
            return
        at = self._at = found.start()
        if found[0] == "\n":
            self._read_newline(at)
        elif found[0] == "|":
            self._read_pipe(at)
        elif found[0] == "\t":
            self._end(at)
            self._move(at + 1)
        elif (end := self._sentence_end(at)) is not None:
            self._end(end)
        else:
            self._at += 1

    def _cut_overlong(self, limit: int) -> None:
        """Ends the statement at the next space, so as not to cut a figure in two."""
        word = self._window.match(_WORD, limit)
        self._end(word.start("end") if word else limit)

    def _sentence_end(self, at: int) -> int | None:
        text = self._window.text
        end = sentence_end(self._window, at)
        if end is None or (self._broken and end == len(text) and text[at] == "."):
            return None
        said = text[self._start : end]
        maybe_header = said.startswith("|") or " | " in said or "\t" in said
        return None if maybe_header or inline.is_open(said) or _NUMBERING.fullmatch(text, self._start, at) else end

    def _read_pipe(self, at: int) -> None:
        if closing := self._window.match(_ROW_END, at):
            self._opens_line = False
            self._end_line(at)
            self._take_hints(closing.end() - 1)
            self._move(closing.end())
        else:
            self._end(at)
            self._move(at + 1)

    def _read_newline(self, at: int) -> None:
        window = self._window
        said = window.text[self._start : at]
        line = said.rpartition("\n")[2]
        if self._kind == "sentence" and said.strip():
            if "|" in line and (dashes := window.match(_UNDER_HEADER, at)):
                edges = [self._edge(at, "header"), self._edge(dashes.end(), "rule")]
                self._end(self._start if line == said else at)
                cells = _PIPE.split(line.strip().removeprefix("|").removesuffix("|"))
                self._outline.header = tuple(inline.plain(cell.strip()) for cell in cells)
                self._outline.is_tabbed = False
                self._found += edges
                self._take_hints(dashes.end())
                self._move(dashes.end())
                self._step = self._read_line_start
                return
            if line == said and self._heads_tabbed_rows(line, at):
                cells = ("\t" * self._tabs + line).split("\t")
                self._outline.header = tuple(inline.plain(cell.strip()) for cell in cells)
                self._outline.is_tabbed = True
                self._take_hints(at)
                self._move(at + 1)
                self._step = self._read_line_start
                return
            if self._goes_on(said, line, at):
                self._at += 1
                return
        self._end_line(at)
        self._move(at + 1)

    def _heads_tabbed_rows(self, line: str, at: int) -> bool:
        """A line with an amount is no header, or that amount would go unchecked."""
        if "\t" not in line.strip() or not self._opens_line or self._outline.in_list:
            return False
        return not amounts_in(line) and bool(self._window.match(_TABBED_LINE, at))

    def _goes_on(self, said: str, line: str, at: int) -> bool:
        following = self._window.match(_LINE, at + 1)
        if not following or not following["first"] or following["quote"] or following["item"]:
            return False
        if inline.in_math(said) and following["first"] != "|":
            return True
        hard_break = line.rstrip("\r").endswith(("  ", "\\")) or "\t" in line.strip()
        return not hard_break and "|" not in line + following["first"] and is_wrapped(line.strip(), following["first"])

    def _end_line(self, at: int) -> None:
        said = self._window.text[self._start : at].strip()
        if self._kind == "cell" and self._opens_line and said:
            # A line without a pipe or tab is no row, whatever stands above it.
            self._outline.header, self._kind = (), "sentence"
        if self._kind == "sentence" and self._opens_line and not self._outline.in_list and _BOLD_LINE.fullmatch(said):
            self._kind, self._level = "heading", BOLD_LEVEL
        edge = self._edge(at, "body")
        statement = self._end(at)
        if self._kind == "cell" and not self._in_tabbed_row:
            self._found.append(edge)
        elif self._kind == "heading" and statement:
            self._outline.heading(self._level, statement.plain)
        self._step = self._read_line_start

    def _edge(self, line_end: int, kind: Literal["header", "rule", "body"]) -> RowEdge:
        return RowEdge(self.opened + len(self._window.text[self._start : line_end].rstrip(_MARGIN)), kind)

    def _end(self, end: int) -> Statement | None:
        """Ends the open statement at `end`, and opens the next."""
        said = self._window.text[self._start : end].rstrip(_MARGIN + ("\\#" if self._kind == "heading" else "\\"))
        text = said.lstrip(_MARGIN)
        first, last = inline.balanced(text)
        start, text = self.opened + len(said) - len(text) + first, text[first:last]
        hints = self._take_hints(end)
        self._move(end)
        self._opens_line = False
        if not any(map(str.isalnum, text)):
            if self._kind == "cell":
                self._outline.empty_cell()
            return None
        plain, formulas = _plain(text, [(hint.at - start, formula) for hint in hints for formula in hint.formulas])
        pointed = tuple(dict.fromkeys(excerpt for hint in hints for excerpt in hint.excerpts))
        statement = self._outline.statement(self._kind, start, text, plain, pointed, formulas)
        self._found.append(statement)
        return statement

    def _take_hints(self, end: int) -> list[Hint]:
        hints = []
        while self._hints and self._hints[0].at <= self._base + end:
            hints.append(self._hints.popleft())
        return hints

    def _move(self, to: int) -> None:
        self._start = self._at = to


def _plain(text: str, declared: list[tuple[int, str]]) -> tuple[str, tuple[Formula, ...]]:
    """`text` without inline markup, and where in that each formula stood."""
    plain = inline.plain(text)
    return plain, tuple(
        Formula(formula, min(len(inline.plain(text[: max(at, 0)])), len(plain)))
        for at, formula in declared[:_MOST_FORMULAS]
    )
