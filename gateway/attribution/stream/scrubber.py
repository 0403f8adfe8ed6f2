"""A model's text in, the reader's text and the model's hints out.

Plain text passes at once. White space waits for what follows it, and markup until it is decided, which is within
`window.REACH` characters. What is removed is cut out of the window, so patterns look behind at the reader's text,
and each seam is checked for markup that the cut has joined. The cost is linear.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from gateway.attribution.stream import markup, removals
from gateway.attribution.stream.fence import OPENING, Fence
from gateway.attribution.stream.pointers import Hint, Shown
from gateway.language.window import Undecided, Window

_START_IN_CODE, _START_IN_DOUBTFUL_CODE = re.compile(r"\n"), re.compile(r"[\n!<]|(?<=\])[(:]")
_FENCE = regex.compile(rf"(?<=\n(?P<margin>[ \t>]{{0,16}}(?:[-*+] |\d\d?[.)] )?)){OPENING}")
_TICKS = regex.compile(r"`+")
_NEXT_TICKS = regex.compile(r"[^`\n]{1,200}(?P<ticks>`+)")
_LONGEST_CODE = 200
_HTML = regex.compile(r"<[a-zA-Z/!?]")
_ACTIVE = re.compile(r"!\[|<|\][(:]")
_SPACE = regex.compile(r"(?P<space>\s{0,64})(?P<next>.|\Z)", regex.DOTALL)
_TAG_REST, _ADDRESS_REST = regex.compile(markup.TAG_REST), regex.compile(markup.ADDRESS_REST)
_DEFINITION = regex.compile(markup.DEFINITION)
_HUGS_THE_LEFT = frozenset(".,;:!?)]}%*_”’。，、；：！？）")
# How much white space may wait, and how far back a seam is checked.
_NEAR = 64


@dataclass(frozen=True, slots=True)
class _Written:
    """A hint as the model wrote it."""

    text: str
    formulas: list[str]
    # Whether it is meant for what follows it.
    leads: bool = False


class Scrubber:
    def __init__(self) -> None:
        self.shown = Shown()
        # The last of what was sent, then white space that waits, then from `_at` what has not been read.
        self._window = Window("\n")
        self._sent = self._at = 1
        self._length = 0
        self._text: list[str] = []
        self._hints: list[Hint] = []
        # The hints that were cut out at `_at`, until the seam is mended.
        self._seam: list[_Written] | None = None
        self._skipping: re.Pattern[str] | None = None
        self._fence: Fence | None = None
        # Set once a renderer might disagree about what is code. From then on code does not shelter an image or a tag.
        self._doubt = False
        self._image_names: set[str] = set()

    def feed(self, delta: str) -> tuple[str, list[Hint]]:
        self._window.text += delta
        try:
            while self._step():
                pass
        except Undecided:
            pass
        self._send(self._at if self._window.closed and self._seam is None else self._gap())
        if (spare := self._sent - 2 * _NEAR) > _NEAR:
            self._window.text = self._window.text[spare:]
            self._sent -= spare
            self._at -= spare
        text, hints = "".join(self._text), self._hints
        self._text, self._hints = [], []
        return text, hints

    def close(self, *, broken: bool) -> tuple[str, list[Hint]]:
        """The rest. Where the model broke off, a pointer or a tag that it had begun is dropped."""
        window = self._window
        if broken and not self._fence and (begun := removals.OPENER.search(window.text, self._at)):
            window.text = window.text[: begun.start() + (window.text[begun.start() :] == "!")]
        window.closed = True
        return self.feed("")

    def _step(self) -> bool:
        if self._skipping:
            self._skip(self._skipping)
        if self._seam is not None and not self._mend(self._seam):
            return True
        text = self._window.text
        starts = removals.START if not self._fence else _START_IN_DOUBTFUL_CODE if self._doubt else _START_IN_CODE
        if not (start := starts.search(text, self._at)):
            self._at = len(text)
            return False
        self._at = start.start()
        if self._fence and start[0] == "\n":
            self._pass_code_line(self._fence)
        elif start[0] in "`~":
            self._pass_code()
        elif not self._remove(self._at):
            self._doubt |= start[0] == "<" and bool(self._window.match(_HTML, self._at))
            self._at += 1
        return True

    def _pass_code_line(self, fence: Fence) -> None:
        if (end := fence.end(self._window, self._at)) is None:
            self._at += 1
        else:
            self._doubt |= end == self._at
            self._fence, self._at = None, end

    def _pass_code(self) -> None:
        window, at = self._window, self._at
        if opening := window.match(_FENCE, at):
            self._fence, self._at = Fence(opening["fence"], len(opening["margin"])), opening.end() - 1
            self._doubt |= bool(opening["margin"])
        elif not (ticks := window.match(_TICKS, at)):
            self._doubt |= window.text[at - 2 : at] == "~~"
            self._at += 1
        elif end := self._code_span_end(ticks):
            code = window.text[at:end]
            self._doubt |= "|" in code or window.text[at - 1] not in " \n*"
            self._at = ticks.end() if self._doubt and _ACTIVE.search(code) else end
        else:
            self._doubt, self._at = True, ticks.end()

    def _code_span_end(self, ticks: regex.Match[str]) -> int | None:
        at = ticks.end()
        while at - ticks.end() < _LONGEST_CODE and (run := self._window.match(_NEXT_TICKS, at)):
            if run["ticks"] == ticks[0]:
                return run.end()
            at = run.end()
        return None

    def _remove(self, start: int) -> bool:
        """Cuts out the markup that starts at `start`, if there is any: all of it that lies past `_at`."""
        window = self._window
        if not (removal := removals.find(window, start)):
            return start == self._at and self._remove_definition()
        rule, found, end = removal.rule, removal.match, removal.end
        written = window.text[start:end]
        if found.end() <= self._at or (rule == "exclamation" and not self._fence):
            return False
        if rule in ("round", "bare") and not self.shown.is_pointer(written, bare=rule == "bare"):
            return False
        hints = []
        match rule:
            case "block":
                self._skipping = markup.block_end(found["name"])
            case "tag":
                end = self._through(_TAG_REST, markup.TAG_END, max(end, self._at))
            case "address":
                end = self._through(_ADDRESS_REST, markup.ADDRESS_END, end)
            case "definition":
                self._skipping = markup.LINE_END
            case "image_by_name":
                self._image_names.add((found["name"] or found["alt"]).casefold())
            case "lead":
                window.text = window.text[: end + 1] + window.text[end + 1].upper()[0] + window.text[end + 2 :]
                hints = [_Written(written, [], leads=True)]
            case "hints" | "round" | "bare":
                hints = [_Written(written, found.capturesdict().get("formula", []))]
        self._cut(max(end, self._at + 1) if not self._skipping else max(end, self._at), hints)
        return True

    def _remove_definition(self) -> bool:
        """Cuts out the line that gives a removed image its address."""
        found = self._window.match(_DEFINITION, self._at) if self._image_names else None
        if not found or found["name"].casefold() not in self._image_names:
            return False
        self._skipping = markup.LINE_END
        self._cut(found.end(), [])
        return True

    def _through(self, rest: regex.Pattern[str], otherwise: re.Pattern[str], at: int) -> int:
        """The end of a well-formed `rest`. Failing that, text is skipped up to `otherwise`."""
        if found := self._window.match(rest, at):
            return found.end()
        self._skipping = otherwise
        return at

    def _cut(self, end: int, hints: Sequence[_Written]) -> None:
        text = self._window.text
        self._window.text = text[: self._at] + text[end:]
        if self._seam is None:
            self._seam = []
        self._seam += hints

    def _skip(self, until: re.Pattern[str]) -> None:
        text = self._window.text
        if found := until.search(text, self._at):
            self._cut(found.end(), [])
        elif self._window.closed:
            self._cut(len(text), [])
        else:
            self._cut(max(self._at, len(text) - markup.LONGEST_END), [])
            raise Undecided
        self._skipping = None

    def _mend(self, hints: list[_Written]) -> bool:
        """Closes the seam at `_at`. False if more had to be cut out first."""
        window = self._window
        if window.text.startswith(("[", "(", "<"), self._at) and self._remove(self._at):
            return False
        gap = self._gap()
        after = window.match(_SPACE, self._at)
        assert after
        space = _tidy(
            window.text[gap : self._at], after["space"], after["next"], first=gap == self._sent and not self._length
        )
        untidied = window.text, self._at
        window.text = window.text[:gap] + space + window.text[after.end("space") :]
        self._at = gap + len(space)
        if not space and after["next"] and after["next"] in "`~." and window.text[gap - 1] == after["next"]:
            self._cut(self._at + 1, [])
            return False
        openers = [opener.start() for opener in removals.OPENER.finditer(window.text, max(gap - _NEAR, 0), gap)]
        try:
            if any(self._remove(opener) for opener in openers[-2:]):
                return False
        except Undecided:
            window.text, self._at = untidied
            raise
        self._doubt |= after["next"] in ("`", "~")
        self._send(gap)
        opens_line = "\n" in space and "\n" not in after["space"]
        for hint in hints:
            at = self._length + (len(space) if opens_line or hint.leads else 0)
            self._hints.append(self.shown.hint(at, hint.text, hint.formulas))
        self._seam = None
        return True

    def _gap(self) -> int:
        """Where the white space before `_at` starts."""
        near = max(self._sent, self._at - _NEAR)
        return near + len(self._window.text[near : self._at].rstrip())

    def _send(self, end: int) -> None:
        self._text.append(self._window.text[self._sent : end])
        self._length += end - self._sent
        self._sent = end


def _tidy(before: str, after: str, following: str, *, first: bool) -> str:
    """The white space that is left where something was cut out between `before` and `after`."""
    if first or not following:
        return ""
    if "\n" in before or "\n" in after:
        return after if after.count("\n") >= before.count("\n") else before
    if following in _HUGS_THE_LEFT and not (after and following in "*_."):
        return ""
    return after or before
