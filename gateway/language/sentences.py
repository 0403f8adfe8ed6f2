"""Where sentences end, in an answer that is still arriving and in a source."""

import re
from collections.abc import Iterator

import regex

from gateway.language.spelling import LISTS
from gateway.language.window import Window

# Abbreviations that end no sentence, those that end none before a number, and those that may end one.
_TITLES = frozenset(LISTS["titles"])
_BEFORE_NUMBERS = frozenset(LISTS["before_numbers"])
_SHORTENED = frozenset(LISTS["shortened"])
_SENTENCE_OPENERS = frozenset(LISTS["sentence_openers"])
_MONTHS_AFTER_ORDINALS = frozenset(LISTS["months_after_ordinals"])
# Words on which a line breaks only because it was wrapped.
_DANGLING = frozenset(LISTS["dangling"])

STOPS = ".!?…。！？｡।؟۔።။។"
_STOP = regex.compile(
    r"(?:[.!?…]{1,6}(?P<closers>[\"'”’»)\]*_]{0,6})(?P<end>)(?:(?:[ \t\xa0]{1,8}(?P<next>\S)|\s)|\Z)"
    rf"|[{STOPS[4:]}]{{1,6}}[\"”’」』）)]{{0,3}}(?:\*{{1,3}}(?P<end>)(?:\s|\Z)|(?P<end>))"
    r"|(?<=[\p{Han}\p{Hiragana}\p{Katakana}])[!?](?P<end>)\w)"
)
_NEXT_WORD = regex.compile(r"[*_\"“(]{0,3}(?P<word>\w{0,14}\.?)")
_LAST_WORD = re.compile(r"(?<![\w&/$€£'’-])(?:[^\W\d_]+\.)*\w+\Z")
_CANDIDATE = re.compile(rf"[{STOPS}\n\f]")
_LINE_START = re.compile(r"[ \t\r]*(?:(?P<marker>[-*+•▪●◦·]\s|#{1,6}\s|>|\||\(?\d{1,2}[.)]\s)|(?P<first>\S))?")
_MARKER = re.compile(r"\s*(?:(?:[-*+•▪●◦·]|#{1,6}|>|\d{1,2}[.)])\s+)*")
# A wrapped line is at least this long, and no page is wider than the second.
_FULL_LINE, _WIDEST_LINE = 55, 220
# So is one in a column of a page.
_NARROW_LINE = 30
_FULL_LINE_END = re.compile(rf"^[^\n]{{{_FULL_LINE},}}(\S)", re.MULTILINE)
_LONGEST = 1200


def sentence_end(window: Window, at: int) -> int | None:
    """The end of the sentence, closing quotes included, if the stop at `at` ends one."""
    if not (stop := window.match(_STOP, at)):
        return None
    end, following = stop.start("end"), stop["next"]
    if following is None:
        return None if stop["closers"] == "" and _last_word(window.text, at).lower() in _TITLES else end
    if window.text[at : stop.start("closers")] != ".":
        return None if following.islower() or following.isdigit() else end
    return None if _runs_on(window, stop, _last_word(window.text, at)) else end


def _last_word(text: str, at: int) -> str:
    found = _LAST_WORD.search(text, max(at - 12, 0), at)
    return found[0] if found else ""


def _runs_on(window: Window, stop: regex.Match[str], word: str) -> bool:
    following, lower = stop["next"], word.lower()
    if lower in _TITLES or (lower in _BEFORE_NUMBERS and (following.isdigit() or following in "$€£(")):
        return not stop["closers"] or following.islower()
    shortened = lower in _SHORTENED or "." in word or (len(word) == 1 and word.isupper())
    ordinal = word.isdigit() and len(word) <= 2 and following in "JFMODQH"
    if not (shortened or ordinal or following.islower()):
        return False
    found = window.match(_NEXT_WORD, stop.start("next"))
    assert found
    if shortened:
        return found["word"] not in _SENTENCE_OPENERS
    if ordinal:
        return found["word"].rstrip(".") in _MONTHS_AFTER_ORDINALS
    return found["word"].islower() and (bool(stop["closers"]) or (word.isalpha() and len(word) <= 4))


def is_wrapped(line: str, following: str) -> bool:
    """Whether a sentence goes on past `line`, given the first character of the next."""
    words = line.rsplit(None, 1)
    if not words or words[-1].endswith(":"):
        return False
    last = words[-1]
    if last in _DANGLING or last.lower().rstrip(".") in _TITLES or last[-1] in ",，、":
        return True
    if following.islower():
        return len(line) >= _FULL_LINE or (
            (last.isalpha() or len(line) >= _NARROW_LINE) and not re.search(r"[:=]", line)
        )
    prose = (_NARROW_LINE if following in "$€£¥" else _FULL_LINE) <= len(line) <= _WIDEST_LINE and not re.search(
        r"[:=|]", line
    )
    return prose and last.isalpha() and last.islower() and (following.isalnum() or following in "$€£¥(")


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The sentences of a source, without list and heading markers. A line that is not wrapped counts as one."""
    start = 0
    endings = _FULL_LINE_END.findall(text)
    hard_wrapped = 2 * sum(ending not in STOPS + '"”' for ending in endings) >= len(endings)
    for candidate in _CANDIDATE.finditer(text):
        at = candidate.start()
        if at < start:
            continue
        if candidate[0] in "\n\f":
            end = None if at - start < _LONGEST and _goes_on(text, start, at, hard_wrapped) else at
        else:
            is_list_number = at - start < 12 and _MARKER.fullmatch(text, start, at + 2)
            end = None if is_list_number else _source_end(text, at)
        if end is not None:
            yield from _pieces(text, start, end)
            start = end
    yield from _pieces(text, start, len(text))


def _source_end(text: str, at: int) -> int | None:
    """A stop at the end of a wrapped line is read as if the next line followed it."""
    near = max(at - 13, 0)
    around = text[near : at + 40]
    if "\n\n" not in around[at - near : at - near + 5]:
        around = around.replace("\r", " ").replace("\n", " ")
    end = sentence_end(Window(around, closed=True), at - near)
    return None if end is None else near + end


def _goes_on(text: str, start: int, newline: int, hard_wrapped: bool) -> bool:
    following = _LINE_START.match(text, newline + 1)
    if text[newline] == "\f" or not following or not (first := following["first"]):
        return False
    line_start = text.rfind("\n", max(newline - _WIDEST_LINE - 2, 0), newline) + 1 or max(newline - _WIDEST_LINE - 2, 0)
    line = text[line_start:newline].strip()
    if line.startswith(("#", "|")) or not text[start:newline].strip():
        return False
    words = line.split()
    if not hard_wrapped:
        return first.islower() and len(words) > 3 and is_wrapped(line, first)
    if is_wrapped(line, first):
        return True
    running = sum(word.isalpha() and word.islower() for word in words) * 2 > len(words)
    if running and _FULL_LINE <= len(line) <= _WIDEST_LINE and line[-1] != ":":
        return not (words[-1][-1] in "0123456789)%" and re.search(r"\d", words[-2]))
    return len(line) >= 20 and all(re.match(r"[\u3040-\u9fff]", char) for char in (line[-1], first))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretch without its margins, in parts if it is too long to be a sentence."""
    marker = _MARKER.match(text, start, end)
    start = marker.end() if marker else start
    while start < end:
        cut = end
        if end - start > _LONGEST:
            cut = text.rfind(" ", start + _LONGEST // 2, start + _LONGEST) + 1 or start + _LONGEST
        if piece := text[start:cut].rstrip():
            yield start, start + len(piece)
        start = cut
