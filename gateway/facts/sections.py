"""Which section of a document a name, a question or a claim means."""

import re

from gateway.domain.content import Content
from gateway.facts.outline import Section, outline
from gateway.facts.statements import FILINGS
from gateway.language.spelling import listed, stem

_LABEL = re.compile(r"\b(?:(part (?:II|2))\W{1,3})?(item|note) ?(\d\d?(?:\.\d\d|[a-c])?)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:[&'’][^\W_]+)?")
_JOINERS = frozenset(listed(FILINGS["joiners"]))
_KINDS = ("item", "note", "heading")


def section_called(content: Content, name: str) -> Section | None:
    """By its title or its number, or else by some of its title's words. An Item outranks a note, and that a heading."""
    sections = sorted(content.derive(outline), key=lambda each: (_KINDS.index(each.kind), each.level))
    wanted = _words(name)
    full = (each for each in sections if wanted in (_words(each.name), _words(each.title)))
    partly = (each for each in sections if wanted.strip() and set(wanted.split()) <= set(_words(each.name).split()))
    if _LABEL.search(name) or _in_full(wanted) != wanted:
        return next(full, None) or section_in(content, name)
    return next(full, None) or next(partly, None) or section_in(content, name)


def section_in(content: Content, text: str) -> Section | None:
    """The section that a sentence names: by its number, or by a title of several words or beside "section" or "note".

    A title says more than a number, since notes are numbered afresh each year.
    """
    sections, words = content.derive(outline), _in_full(_words(text))
    titled = [each for each in sections if _is_named(each, words)]
    labelled = [
        each
        for part, kind, number in _LABEL.findall(text)
        for each in sections
        if each.label.lower().endswith(f"{'ii, ' if part else ''}{kind} {number}".lower())
    ]
    ranked = sorted(titled, key=lambda each: (each not in labelled, _KINDS.index(each.kind), -len(each.title)))
    numbered = (each for each in ranked if each.label)
    return next(numbered, None) or next(iter(labelled + ranked), None)


def _is_named(section: Section, words: str) -> bool:
    title = _words(section.title)
    if not title.strip():
        return False
    if f"{title}section " in words or f"{title}note " in words or f" section{title}" in words:
        return True
    opening = next((full for full in _FULL_TITLES.values() if title.startswith(full)), title)
    return bool(section.label) and opening.count(" ") > 2 and opening in words


def _in_full(words: str) -> str:
    for short, full in _FULL_TITLES.items():
        words = words.replace(short, full)
    return words


def _words(text: str) -> str:
    found = (word.replace("’", "'") for word in _WORD.findall(text))
    return f" {' '.join(stem(word) for word in found if word.lower() not in _JOINERS)} "


_FULL_TITLES = {_words(short): _words(full) for full, names in FILINGS["sections"].items() for short in listed(names)}
