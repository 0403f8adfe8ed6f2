"""A sentence as a run of terms, each with its kind and what the words around it do to it."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from gateway.attribution.prose.terms import LISTS, WORD, is_negation, spelled, term_set, word_terms
from gateway.language.spelling import ENGLISH, MONTHS, listed


class Kind(Enum):
    WORD = auto()
    # A word that frames what is said, and that a paraphrase adds and drops freely.
    FILLER = auto()
    NAME = auto()
    YEAR = auto()
    MONTH = auto()
    NUMBER = auto()

    @property
    def is_exact(self) -> bool:
        """Whether a paraphrase has to keep it."""
        return self not in (Kind.WORD, Kind.FILLER)


class Role(Enum):
    """The parts of "sales rose, driven by volume, partly offset by price"."""

    EFFECT = auto()
    CAUSE = auto()
    OFFSET = auto()


class Word(NamedTuple):
    term: str
    kind: Kind
    # How many terms after a negation it stands in its clause, from 1; 0 if after none.
    denied: int
    # Whether it comes straight after "may", "plans to" or the like, or is part of a condition.
    foreseen: bool
    # Whether "by" stands before it.
    agent: bool
    role: Role
    # Counted through the sentence. A comma or "and" ends a phrase; a cause, "but" or the like ends a clause too.
    clause: int
    phrase: int


# "Mainly" and "partially offset" lead to a cause without giving one. "Driven by" may have an adverb within it.
_CAUSES = [each for each in listed(ENGLISH["class"]["cause"]) if not re.search(r"ly\b", each)]
CAUSE = (
    rf"\b(?i:{'|'.join(sorted(_CAUSES, key=len, reverse=True))}".replace(" by", r" (?:\w+ly )?by")
    + r"|because|(?:(?<=ly )|(?<=was )|(?<=were ))attributable to|on(?= (?:higher|lower|strong|weak|robust|soft)))\b"
)
_PIECE = re.compile(
    rf"(?P<cause>{CAUSE})|(?P<offset>\b(?i:offset (?:in part |\w+ly )?by|despite)\b)"
    r"|(?P<stop>[;—；]|\b(?:but|although|while|whereas|which)\b)|(?P<pause>[,:，]|\band\b)"
    rf"|{WORD.pattern}"
)
_NO_DENIAL = re.compile(
    r"\b(?:not (?:only|just|limited to)|whether or not|no\.? ?(?=\d)|no (?:fewer|less) than)", re.IGNORECASE
)
_DENIES = re.compile(
    r"\b(?:fail(?:s|ed)?|declined|refused|ceased|yet) to\b|\b(?:denie[sd]|ruled out|outside|except|other than)\b"
)
_FORESEES = re.compile(
    r"\b(?:may|might|could|will|would|considering"
    r"|(?:plan|intend|hope|expect|propose|aim|agree|seek)(?:s|e?d|ned)? to)\b"
)
_SEASONS, _MONTH_TERMS, _FILLERS = term_set(LISTS["seasons"]), term_set(MONTHS), term_set(LISTS["fillers"])
_NOT_A_NAME = re.compile(
    r"[A-Z][a-z]+(?:ly|ing|ed|ions?|ments?|th|ity|ness)|Since|Instead|After|Before|Despite|Although|Though|Until|Under"
    r"|Between|Because|Unlike|Among|Along|Around|Early|Later?|Earlier|Today|Now|Once|Most|Many|Several|All|Other|Full|If"
)


def read(text: str) -> list[Word]:
    text = _FORESEES.sub(" maybe ", _DENIES.sub("not", _NO_DENIAL.sub("", spelled(" ".join(text.split())))))
    words: list[Word] = []
    denied, last, first, supposed = 0, "", True, False
    role, clause, phrase, has_effect = Role.EFFECT, 0, 0, False
    for piece in _PIECE.finditer(text):
        written, mark = piece[0], piece.lastgroup
        # "Because of tariffs, sales fell."
        if mark == "stop" or (written == "," and role is not Role.EFFECT and not has_effect):
            role, clause = role if written == "which" else Role.EFFECT, clause + 1
        elif mark in ("cause", "offset"):
            role, clause = Role.OFFSET if mark == "offset" or role is Role.OFFSET else Role.CAUSE, clause + 1
        if mark:
            denied, phrase, supposed = 0, phrase + 1, False
        elif written.lower() in LISTS["conditions"]:
            supposed = True
        elif is_negation(written):
            denied = 1
        elif written != "maybe":
            for term in word_terms(written):
                kind = _kind(written, term, first)
                foreseen = not kind.is_exact and (last == "maybe" or (supposed and kind is Kind.WORD))
                words.append(Word(term, kind, denied, foreseen, last == "by", role, clause, phrase))
                denied += bool(denied) and kind is not Kind.FILLER
                has_effect |= role is Role.EFFECT and kind in (Kind.WORD, Kind.NAME)
        carries = written in ("be", "the", "also", "have") or (last == "maybe" and written.endswith("ly"))
        last, first = last if carries else written, False
    return words


def _kind(written: str, term: str, first: bool) -> Kind:
    if term[0].isdigit() and term[-1].isupper():
        return Kind.NAME
    if term[0].isdigit():
        return Kind.YEAR if len(term) == 4 and "1000" < term < "2200" and "," not in written else Kind.NUMBER
    if term in _SEASONS:
        return Kind.MONTH
    if not written[0].isupper() or term == "compani" or (first and _NOT_A_NAME.fullmatch(written)):
        return Kind.FILLER if term in _FILLERS or (first and written.endswith("ly")) else Kind.WORD
    return Kind.MONTH if term in _MONTH_TERMS else Kind.NAME


def terms_of(words: Iterable[Word], *kinds: Kind) -> set[str]:
    """Of all the words, or of those of some kinds."""
    return {word.term for word in words if not kinds or word.kind in kinds}
