"""Who speaks where in the text of a transcript, and on which call."""

import re
import tomllib
from bisect import bisect_right
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from gateway.language.periods import find_periods
from gateway.language.spelling import any_of, listed
from gateway.language.wording import label

_DATA = tomllib.loads((files("gateway.language") / "calls.toml").read_text("utf-8"))
WORDS = {name: listed(text) for name, text in _DATA["lists"].items()}
ROLES = {role: re.compile(rf"\b(?:{any_of(listed(text))})\b", re.IGNORECASE) for role, text in _DATA["roles"].items()}
CALL = re.compile(rf"\b(?:{any_of(WORDS['call'])})\b", re.IGNORECASE)

_LINE = re.compile(r"[^\n\r]+")
_DECORATION = re.compile(r"[#*_]+|[\[(]?\d\d?:\d\d(?::\d\d)?[\])]?|\[\d+\]|^\W*[QA] [-–] ")
_PARTS = re.compile(r" ?(?:--+|[–—|]|, |\(| - ) ?")
_NAME = re.compile(
    r"(?:[^\W\d_a-z][^\W\d_]*[.'’-]?){1,3}(?: (?:(?:[^\W\d_a-z][^\W\d_]*[.'’-]?){1,3}|v[ao]n|d[ae][lr]?)){1,3}"
)
_INLINE = re.compile(r"[^\n]{1,130}?(?<!\d):[*_]* +(?=\S)")
_HEADING = 130
_OPENING = 600


class Speech(NamedTuple):
    """Each is empty where it is not known."""

    name: str = ""
    role: str = ""
    call: str = ""

    @property
    def speaker(self) -> str:
        return f"{self.name} ({self.role})" if self.name and self.role else self.name or self.role


class Transcript:
    """Has no turns if the text is no transcript, which opens with the name of a call or with someone speaking."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._calls: list[tuple[int, str]] = []
        self._turns: list[tuple[int, Speech]] = []
        # Where each label that shares its line with the words that follow it starts, and ends.
        self._labels: dict[int, int] = {}
        self.speakers: list[Speech] = []
        opening = [line for _, line in _lines(text[:_OPENING])]
        is_titled = any(map(_is_title, opening))
        first = next(
            filter(None, (self._speaker(line, "") for line in opening if ":" in line or " " not in line)), None
        )
        if not (is_titled or first):
            return
        for (at, line), (_, following) in pairwise([*_lines(text), (0, "")]):
            if _is_title(line) and (not self._calls or any(find_periods(line))):
                self._calls.append((at, line))
            elif speech := self._speaker(line, following):
                self._turns.append((at, speech))
                self._labels |= {at: inline.end()} if (inline := _INLINE.match(text, at)) else {}
        names = [speech.name for _, speech in self._turns]
        has_roles = any(speech.role for _, speech in self._turns)
        if not ((has_roles and (is_titled or (first and not first.name))) or 1 < len(set(names)) < len(names)):
            self._turns, self._labels = [], {}
        # A role is given once, in the list of participants or as someone is introduced.
        roles = {speech.name: speech.role for _, speech in self._turns[::-1] if speech.name and speech.role}
        roles = {name: roles.get(name) or _introduced(name, text) for name in set(names) if name}
        self._turns = [(at, each._replace(role=roles.get(each.name, each.role))) for at, each in self._turns]
        self.speakers = list(dict.fromkeys(speech for _, speech in self._turns))

    def at(self, offset: int) -> Speech | None:
        turn, call = (bisect_right(each, offset, key=lambda entry: entry[0]) for each in (self._turns, self._calls))
        if not turn:
            return None
        return self._turns[turn - 1][1]._replace(call=self._calls[call - 1][1] if call else "")

    def past_label(self, offset: int) -> int:
        """Where the words begin of a sentence that starts at `offset`, perhaps with its speaker's name."""
        return self._labels.get(offset, offset)

    def _speaker(self, line: str, following: str) -> Speech | None:
        """From "CFO: ...", "Ana Ruiz (CFO): ...", or a line of its own, with a role beside or below the name."""
        head, colon, _ = line.partition(":")
        if len(head) > _HEADING or (not colon and head.endswith((".", "?", ",")) and not roles_in(head)):
            return None
        name, *rest = (part.strip(") ") for part in _PARTS.split(head.strip()))
        if any(pattern.fullmatch(name.removesuffix(" Officer")) for pattern in ROLES.values()):
            # A role alone on its line belongs to the name above it.
            return Speech(role=name) if colon or "operator" in roles_in(name) else None
        words = name.lower().rstrip(".").split()
        if not _NAME.fullmatch(name) or roles_in(name) or not set(words).isdisjoint(WORDS["no_name"]):
            return None
        below = (
            _PARTS.split(following) if not colon and len(following) < _HEADING and following[-1:] not in ".?" else []
        )
        role = ", ".join(part for part in rest or below if roles_in(part))
        if any(word.islower() and len(word) > 3 for part in rest for word in part.split()[:1]):
            return None
        is_ordinary = label(name).measures or all(re.search(rf"\b{re.escape(word)}\b", self._text) for word in words)
        return Speech(name, role) if role or not is_ordinary else None


def roles_in(text: str) -> set[str]:
    return {role for role, pattern in ROLES.items() if pattern.search(text)}


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The opening of each line that has words."""
    for line in _LINE.finditer(text):
        if bare := _DECORATION.sub("", line[0][: 2 * _HEADING]).strip():
            yield line.start(), bare


def _is_title(line: str) -> bool:
    is_spoken = line.endswith((".", "?", ",")) or line[0].islower() or re.search(r"\b(?:[Ww]e|our|you|I)\b", line)
    return len(line) < _HEADING and bool(CALL.search(line)) and not is_spoken and not roles_in(line.partition(":")[0])


def _introduced(name: str, text: str) -> str:
    """As in "Ana Ruiz, our Chief Financial Officer" and "CFO Ana Ruiz"."""
    role = "|".join(pattern.pattern for pattern in ROLES.values())
    after = re.search(rf"{re.escape(name)}, (?:[\w'’]+ ){{0,4}}?((?:{role})(?: officer)?)", text, re.IGNORECASE)
    before = re.search(rf"(?:our|and|'s|’s) ((?:{role})(?: officer)?),? {re.escape(name)}", text, re.IGNORECASE)
    found = before or after
    return found[1] if found else ""
