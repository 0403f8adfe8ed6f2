"""A document's outline: its Items, the notes to its statements, and its headings.

Items and notes are told from a table of contents and from references to them by their order: the real ones count up
through the document, each with text under it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from gateway.domain.content import Content
from gateway.domain.locator import Span
from gateway.facts.furniture import body_text

Kind = Literal["item", "note", "heading"]

# Some PDFs give each word of a bold heading a line of its own, and some run it on from the sentence before.
_NUMBERED = (
    r"(?:^|(?<= \. ))[ \t]*(?P<marks>#{{1,6}} +)?\**{}\**(?:\s?[ \xa0]*[.:–—-]+[ \xa0]*|[ \xa0]+|$)"
    r"\s{{0,2}}(?P<title>(?:[^\s.]+\n(?=[^\s\d]+\n)){{0,20}}[^\n]*)"
)
_ITEM = re.compile(
    _NUMBERED.format(r"(?:(?i:part) I{1,3}V?\W{1,3})?(?i:item)\s{0,3}(?P<number>\d\d?(?:\.\d\d|[A-Ka-c])?)"), re.M
)
_NOTE = re.compile(_NUMBERED.format(r"(?i:note)\s{0,3}(?P<number>\d\d?)"), re.M)
_BARE_NOTE = re.compile(_NUMBERED.format(r"\(?(?P<number>\d\d?)(?:\)|(?=\.\s))"), re.M)
_NOTES_BEGIN = re.compile(r"^[ #]*notes to (?:\(?\w+\)? ){0,4}financial statements(?![^\n]*\d$)", re.I | re.M)
_EXHIBIT = re.compile(r"\s*(?:[^\n]{0,40}\n){0,1}? *(exhibit \(?\d[\w.()-]{0,12}) *\n", re.I)
_MARKED = re.compile(r"^(?:```|~~~).*?^(?:```|~~~)|^(#{1,6}) +([^\n]{1,200})$", re.M | re.S)
_SHORT_LINE = re.compile(r"^ *([A-Z][^\n]{2,90}?)[: ]*$", re.M)
_NEXT_LINE = re.compile(r"\s*([^\n]*)")
_PAGE_NUMBER = re.compile(r"[\s.](?:[A-Z]-)?\d{1,3}\s*$")
_SENTENCE_END = re.compile(r"[a-z]{2}\.(?:\s|\Z)")
_RUNS_ON = re.compile(r"(?<=[a-z]{3}|[A-Z]{3})\.(?:\*\*)? |(?<=[\w)]) (?=(?:We|The|Our) [a-z])")
_QUARTERLY = re.compile(r"\bform\s+10-Q\b", re.I)
_COVER = 3000
_LONGEST_TITLE, _MOST_TITLE_WORDS, _PROSE_LINE = 160, 12, 50
# What a numbered heading without a sentence under it is worth beside one with.
_EMPTY = 0.1
_MOST_CANDIDATES = 600
_LEVELS = {"item": 1, "note": 2}


@dataclass(frozen=True, slots=True)
class Section:
    kind: Kind
    title: str
    # From 1. A section takes in those of higher levels that follow it.
    level: int
    span: Span
    # Such as "Item 1A" or "Note 7".
    label: str = ""

    @property
    def name(self) -> str:
        return ". ".join(filter(None, (self.label, self.title)))


class _Numbered(NamedTuple):
    order: tuple[int, float, str]
    section: Section
    worth: float


def outline(content: Content) -> tuple[Section, ...]:
    """In the document's order."""
    if content.strings:
        return ()
    text = content.text
    marked = {each.span.start: each for each in _marked(text)}
    exhibits = list(_exhibits(content))
    numbered = {each.span.start: each for each in _items_and_notes(text, exhibits)}
    if numbered.keys() <= marked.keys():
        numbered = {start: replace(each, level=marked[start].level) for start, each in numbered.items()}
    else:
        marked = {start: replace(each, level=each.level + len(_LEVELS)) for start, each in marked.items()}
    # A web page's title is marked even where none of its headings is.
    plain = _plain(content) if len(marked) < 2 else ()
    found = {each.span.start: each for each in (*plain, *exhibits)} | marked | numbered
    return _closed([found[start] for start in sorted(found)], len(text))


def pages_of(content: Content, span: Span) -> str:
    """Such as "pages 10–16". Empty where the document has no pages."""
    if not content.pages:
        return ""
    # Not the page on which only a running head precedes the next section.
    said = content.derive(body_text)[span.start : span.end].rstrip()
    first, last = content.page_at(span.start), content.page_at(span.start + max(len(said) - 1, 0))
    unit = "slide" if content.slides else "page"
    return f"{unit} {first}" if first == last else f"{unit}s {first}–{last}"


def _closed(sections: list[Section], length: int) -> tuple[Section, ...]:
    unclosed: list[int] = []
    for at, section in enumerate(sections):
        while unclosed and sections[unclosed[-1]].level >= section.level:
            above = unclosed.pop()
            sections[above] = replace(sections[above], span=Span(sections[above].span.start, section.span.start))
        sections[at] = replace(section, span=Span(section.span.start, length))
        unclosed.append(at)
    return tuple(sections)


def _marked(text: str) -> Iterator[Section]:
    for found in _MARKED.finditer(text):
        if found[1]:
            yield Section("heading", _tidy(found[2]), len(found[1]), Span(*found.span()))


def _exhibits(content: Content) -> Iterator[Section]:
    last = ""
    for start in content.pages[1:]:
        if (found := _EXHIBIT.match(content.text, start)) and found[1] != last:
            last = found[1]
            yield Section("heading", last, 1, Span(start, start))


def _items_and_notes(text: str, exhibits: Sequence[Section]) -> list[Section]:
    # A quarterly report counts its Items afresh in Part II.
    parts = 2 if _QUARTERLY.search(text, 0, _COVER) else 1
    items = _in_order(_candidates(_ITEM, "item", text, 0, len(text)), parts)
    notes = _in_order(_candidates(_NOTE, "note", text, 0, len(text)))
    for start, end in pairwise((0, *(each.span.start for each in exhibits), len(text))):
        if begun := _NOTES_BEGIN.search(text, start, end):
            bare = _candidates(_BARE_NOTE, "note", text, begun.end(), end)
            notes = max(notes, _in_order([each for each in bare if _is_title(each.section.title)]), key=len)
    return items + notes


def _candidates(pattern: re.Pattern[str], kind: Kind, text: str, start: int, end: int) -> list[_Numbered]:
    lines = list(pattern.finditer(text, start, end))[:_MOST_CANDIDATES]
    found = []
    for line, stop in zip(lines, [*(each.start() for each in lines[1:]), end], strict=False):
        title = _tidy(_RUNS_ON.split(line["title"])[0])
        is_heading = re.match(r"[A-Z\[(]|\d+[A-Z]", title) and len(title) <= _LONGEST_TITLE
        if line["marks"] or (is_heading and not _PAGE_NUMBER.search(title) and not _is_reference(text, line, title)):
            number = line["number"].upper()
            digits = number.rstrip("ABCDEFGHIJK")
            section = Section(kind, title, _LEVELS[kind], Span(*line.span()), f"{kind.title()} {number}")
            worth = 1 if _SENTENCE_END.search(text, line.end(), stop) else _EMPTY
            found.append(_Numbered((0, float(digits), number[len(digits) :]), section, worth))
    return found


def _is_reference(text: str, line: re.Match[str], title: str) -> bool:
    """As where a line breaks in "see / Item 7. Management's Discussion for more"."""
    before = text[max(line.start() - 40, 0) : line.start()]
    is_led_to = re.search(r"(?:\b(?:[Ss]ee|in|to|and|under|of)|,) ?\n\Z", before)
    words = re.findall(r"[A-Za-z]{4,}", title)
    return bool(is_led_to) or (len(words) > 6 and 2 * sum(map(str.islower, words)) > len(words) and "," in title)


def _in_order(candidates: Sequence[_Numbered], parts: int = 1) -> list[Section]:
    """The run of rising numbers that is worth most. Of two alike, as with a running head, the earlier."""
    runs: list[tuple[float, tuple[_Numbered, ...]]] = []
    for each in candidates:
        placed = [each._replace(order=(part, *each.order[1:])) for part in range(parts)]
        runs += [_extended(runs, one) for one in placed]
    best = max(runs, key=lambda run: run[0], default=(0, ()))[1]
    return [replace(each.section, label="Part II, " * each.order[0] + each.section.label) for each in best]


def _extended(
    runs: Sequence[tuple[float, tuple[_Numbered, ...]]], by: _Numbered
) -> tuple[float, tuple[_Numbered, ...]]:
    worth, run = max((each for each in runs if each[1][-1].order < by.order), key=lambda run: run[0], default=(0, ()))
    return round(worth + by.worth, 1), (*run, by)


def _plain(content: Content) -> Iterator[Section]:
    """Short lines in capitals or title case, between the end of one sentence and the start of another."""
    text = content.derive(body_text)
    tables = sorted((table.extent.start, table.extent.end) for table in content.tables if table.extent)
    for line in _SHORT_LINE.finditer(text):
        title, start = line[1], line.start(1)
        if not _is_title(title) or title[-1] in ".,;" or re.search(r"\d[\d,.]*%?\)?$|[$|]", title):
            continue
        table = bisect_right(tables, (start, len(text))) - 1
        before = text[max(start - 300, 0) : start].rstrip().rpartition("\n")[2]
        follows = not before or before[-1] in '.”")%' or before[-1].isdigit() or _is_title(before.strip())
        if follows and not (table >= 0 and start < tables[table][1]) and _opens_prose(text, line.end()):
            yield Section("heading", _tidy(title), len(_LEVELS) + (1 if title.isupper() else 2), Span(start, start))


def _opens_prose(text: str, at: int) -> bool:
    """Whether a sentence starts on the next line, or after one more heading."""
    for _ in range(2):
        line = _NEXT_LINE.match(text, at)
        assert line
        if not _is_title(line[1]):
            return len(line[1]) >= _PROSE_LINE and not line[1][0].islower()
        at = line.end()
    return False


def _is_title(line: str) -> bool:
    words = re.findall(r"\b[A-Za-z][\w’']{3,}", line)
    small = sum(word.islower() and word not in ("with", "from", "that", "into", "about") for word in words)
    return bool(words or line.isupper()) and len(line.split()) <= _MOST_TITLE_WORDS and not small


def _tidy(title: str) -> str:
    return " ".join(title.replace("*", "").split()).strip(" .:#")
