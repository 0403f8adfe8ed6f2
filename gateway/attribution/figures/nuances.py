"""How a sentence that has a claim's digits may say something else: of a part, as a limit, of another, or not at all."""

import re

from gateway.attribution.figures import words
from gateway.attribution.figures.agreement import unexplained
from gateway.attribution.figures.cues import read_cues
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.mentions import Mention
from gateway.attribution.figures.narrative import Passage
from gateway.attribution.figures.patterns import DENIAL, EITHER_WAY
from gateway.attribution.figures.phrase import Phrase
from gateway.attribution.figures.shelf import Shelf
from gateway.attribution.figures.timing import FIGURE
from gateway.attribution.figures.vocabulary import COUNTED
from gateway.attribution.figures.words import Terms

_DENIED = re.compile(DENIAL + FIGURE)
_BOUNDED = re.compile(rf"\b(?:(?:more|less|fewer|greater) than|at (?:least|most)) {FIGURE}")
_BEFORE_LIMIT = re.compile(r"(?:\b(?:of|for) up to|\d(?: [mb]illion|%)? (?:to|-|–)) ?$")
_AFTER_LIMIT = re.compile(r" (?:to|-|–) [$€£]?\d")
_LIMITING = re.compile(r"(?i)\b(?:up to|rang|between|max|as (?:much|high|low) as|end\b|authori[sz]|approv)")
_POSSIBLE = re.compile(rf"\b(?:could|would|may|might) (?:\w+ ){{0,3}}{FIGURE}")
_UNCERTAIN = re.compile(r"(?i)\b(?:[cw]ould|may|might|if|can|will|expect|estimat|potential|possib|up to)")
_COUNTED = re.compile(rf"{FIGURE} ({'|'.join(COUNTED)})\b")
_SCOPE = re.compile(r"(?i)^\W*(?:(ex)|in)cluding\b")


def is_plain(figure: Figure, shelf: Shelf, passage: Passage, mention: Mention) -> bool:
    """Whether the sentence gives the figure as a plain fact, and so may be worked with or held against the claim."""
    is_hedged = (
        _DENIED.search(mention.own.text) or _BOUNDED.search(mention.own.text) or doubt(figure, shelf, passage, mention)
    )
    return not (is_hedged or _is_of_other(figure, shelf, passage, mention) or _is_turned(figure, mention))


def differ(figure: Figure, shelf: Shelf, passage: Passage, mention: Mention) -> bool:
    mine, theirs = figure.own.text, mention.own.text
    if bool(_DENIED.search(mine)) != bool(_DENIED.search(theirs)) or figure.amount.bound * mention.amount.bound < 0:
        return True
    counted = words.term_set(_COUNTED.findall(mine))
    if counted and _COUNTED.search(theirs) and unexplained(counted, passage.around) == counted:
        return True
    return _is_of_other(figure, shelf, passage, mention) or _is_turned(figure, mention)


def doubt(figure: Figure, shelf: Shelf, passage: Passage, mention: Mention) -> str:
    """What the sentence says of its figure that the claim leaves out."""
    said = " ".join(each.text for each in figure.phrases[: figure.local])
    start, end, cues = mention.amount.start, mention.amount.end, mention.cues
    is_end = _BEFORE_LIMIT.search(passage.text, max(0, start - 30), start) or _AFTER_LIMIT.match(passage.text, end)
    is_move = re.search(r"\b(?:from|by)\b|%.* to ", passage.text[:end]) or cues.verb not in ("", "up")
    if is_end and not (is_move or _LIMITING.search(said) or figure.local > 1):
        return "The source gives this figure as a limit, or as one end of a range."
    if _BOUNDED.search(mention.own.text) and not (figure.amount.bound or figure.amount.hedged):
        return "The source gives this figure only as a bound."
    if _POSSIBLE.search(mention.own.text) and not _UNCERTAIN.search(said):
        return "The source gives this figure only as a possibility."
    if shelf.is_short and (kinds := _kinds(mention.own) - figure.said - shelf.aliases) and not _kinds(figure.own):
        part = " ".join(word for word in mention.own.text.split() if kinds.intersection(words.terms(word)))
        return f"The source gives this figure for “{part}” only."
    return ""


def _is_turned(figure: Figure, mention: Mention) -> bool:
    """ "Raised to" for "cut to", and "to" for "from"."""
    mine, theirs = figure.cues, mention.cues
    if mine.is_move or mine.role != "to" or not mine.verb or mine.verb.startswith(EITHER_WAY):
        return False
    before = read_cues(mention.near[0].text.lower(), mention.amount) if mention.near and theirs.role else theirs
    return theirs.role == "from" or mine.direction * (theirs.direction or before.direction) < 0


def _is_of_other(figure: Figure, shelf: Shelf, passage: Passage, mention: Mention) -> bool:
    scopes = [_SCOPE.match(text) for text in (passage.text, *(each.text for each in figure.phrases[1 : figure.local]))]
    if scopes[0] and any(each and bool(each[1]) != bool(scopes[0][1]) for each in scopes[1:]):
        return True
    mine, theirs = words.term_set(figure.own.companies), words.term_set(mention.own.companies)
    if mine and theirs and mine.isdisjoint(theirs) and mine & passage.terms:
        return True
    if not shelf.is_short:
        return False
    known = frozenset(mention.own.terms) if _kinds(mention.own) else passage.around
    return bool(_kinds(figure.own) - known - shelf.aliases - shelf.terms - shelf.opening_terms)


def _kinds(phrase: Phrase) -> Terms:
    """The words that narrow a measure, as "cloud" does in "cloud revenue"."""
    kinds = (kind for kind, noun in phrase.pairs if words.SIZES.intersection(words.terms(noun)))
    return words.term_set(kinds) - words.KNOWN - words.term_set(phrase.companies)
