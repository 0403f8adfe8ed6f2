"""The small changes that make a sentence say something else: a name, a date, a word, a negation or the roles."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import takewhile

from gateway.attribution.terms import MONTHS, WORD, is_negation, spelled, terms, word_terms


class Kind(Enum):
    WORD = auto()
    NAME = auto()
    YEAR = auto()
    MONTH = auto()
    NUMBER = auto()


@dataclass(frozen=True, slots=True)
class Word:
    term: str
    kind: Kind
    # How many terms after a negation it stands in its clause, from 1; 0 if after none.
    denied: int = 0
    # Whether it comes straight after "may", "plans to" or the like.
    foreseen: bool = False
    # Whether "by" stands before it.
    agent: bool = False


_PIECE = re.compile(rf"(?P<pause>[,;:—，；]|\b(?:but|and|although|while|which|because)\b)|{WORD.pattern}")
_NO_DENIAL = re.compile(
    r"\b(?:not (?:only|just|limited to)|whether or not|no\.? ?(?=\d)|no (?:fewer|less) than)", re.IGNORECASE
)
_DENIES = re.compile(r"\b(?:fail(?:s|ed)?|declined|refused|ceased|yet) to\b|\b(?:denie[sd]|ruled out)\b")
_FORESEES = re.compile(
    r"\b(?:may|might|could|(?:plan|intend|hope|expect|propose|aim|agree)(?:s|e?d|ned)? to|considering)\b"
)
_UNSPACED_DENIAL = re.compile(r"ない|なかっ|ません|[不没沒未无無]|ไม่")
_MEANINGFUL = re.compile(r"[\u30a1-\u30fa\u3400-\u9fff]")
_PARTICLES = frozenset("的了是在于於和与與及已为為其该該将將也并並")
_FORECASTS = frozenset(terms("expect plan intend guidance outlook risk possible potential agreement"))
# In a claim of no more terms than this, any one of them carries too much to be changed.
SHORT = 8
# A claim with no more words of its own than this is a copy.
_MOST_EDITS = 2
# The neighbours by which a word's place is known.
_STEPS = (-2, -1, 1, 2)
_MONTH_TERMS = frozenset(terms(" ".join(MONTHS)))
_NOT_A_NAME = re.compile(
    r"[A-Z][a-z]+(?:ly|ing|ed|ions?|ments?|th|ity|ness)|Since|Instead|After|Before|Despite|Although|Though|Until|Under"
    r"|Between|Because|Unlike|Among|Along|Around|Early|Later?|Earlier|Today|Now|Once|Most|Many|Several|All|Other|Full|If"
)
_OPPOSITES = [
    (frozenset(terms(one)), frozenset(terms(other)))
    for one, _, other in (
        line.partition("/")
        for line in """rise up higher raise expand gain improve strengthen / fall down lower cut contract worsen weaken
        highest largest biggest most best top / lowest smallest least worst bottom
        more above larger exceed beat / less fewer below smaller miss
        profit gain win / loss lose
        buy / sell
        before earlier / after later
        open / close
        approve accept / reject deny block
        strong positive favorable favourable / weak negative unfavorable unfavourable adverse
        join appoint hire / leave resign retire dismiss
        include / exclude
        upgrade / downgrade
        增长 增加 上升 増加 上昇 / 下降 减少 下跌 減少 低下""".splitlines()
    )
]


def read(text: str) -> list[Word]:
    text = _FORESEES.sub(" maybe ", _DENIES.sub("not", _NO_DENIAL.sub("", spelled(text))))
    words: list[Word] = []
    denied, last, first = 0, "", True
    for piece in _PIECE.finditer(text):
        written = piece[0]
        if piece["pause"] or is_negation(written):
            denied = 0 if piece["pause"] else 1
        elif written != "maybe":
            for term in word_terms(written):
                words.append(Word(term, _kind(written, term, first), denied, last == "maybe", last == "by"))
                denied += bool(denied)
        last, first = last if written in ("be", "the") else written, False
    return words


def _kind(written: str, term: str, first: bool) -> Kind:
    if term[0].isdigit():
        return Kind.YEAR if len(term) == 4 and "1000" < term < "2200" and "," not in written else Kind.NUMBER
    if not written[0].isupper() or (first and _NOT_A_NAME.fullmatch(written)):
        return Kind.WORD
    return Kind.MONTH if term in _MONTH_TERMS else Kind.NAME


def is_changed(claim: str, passages: Sequence[str]) -> bool:
    """Whether `claim` departs from the passages that hold most of its words in a way that alters what is said."""
    said = read(claim)
    sentences = [read(passage) for passage in passages]
    own, found = _terms(said), {word.term for sentence in sentences for word in sentence}
    main = max(sentences, key=lambda sentence: len(own & _terms(sentence)))
    return (
        _denies(said, main, sentences)
        or _only_foresees(said, main)
        or _differs_unspaced(claim, passages[sentences.index(main)], "".join(passages))
        or _opposes(own, _terms(main))
        or _replaces(said, main, found)
        or _redates(said, main)
        or _reverses(said, main)
        or _edits(said, main)
    )


def _terms(words: list[Word]) -> set[str]:
    return {word.term for word in words}


def _denies(said: list[Word], main: list[Word], sentences: list[list[Word]]) -> bool:
    """Whether one side denies a word that the other only affirms."""
    source = [word for sentence in sentences for word in sentence]
    if any(word.denied for word in said) and not any(word.denied for word in source):
        return True
    in_main = _terms(main)
    source = main + [word for word in source if word.term not in in_main]
    for one, other in ((said, source), (source, said)):
        affirmed = _terms(other) - {word.term for word in other if word.denied}
        denied = {word.term for word in one if 0 < word.denied <= 2} - {word.term for word in one if not word.denied}
        if denied & affirmed:
            return True
    return False


def _differs_unspaced(claim: str, main: str, passages: str) -> bool:
    """Without capitals or spaces to show a name, any character that carries meaning must be in the passages."""
    denials = len(_UNSPACED_DENIAL.findall(claim)) + len(_UNSPACED_DENIAL.findall(main))
    return denials % 2 == 1 or not set(_MEANINGFUL.findall(claim)) <= set(passages) | _PARTICLES


def _only_foresees(said: list[Word], source: list[Word]) -> bool:
    """Whether the claim gives as a fact what the source gives as a plan or a possibility."""
    foreseen = {word.term for word in source if word.foreseen} - {word.term for word in source if not word.foreseen}
    own = _terms(said)
    return bool(foreseen & own) and not any(word.foreseen for word in said) and own.isdisjoint(_FORECASTS)


def _opposes(own: set[str], found: set[str]) -> bool:
    return any(
        own & one and not found & one and found & other and not own & other
        for pair in _OPPOSITES
        for one, other in (pair, pair[::-1])
    )


def _replaces(said: list[Word], sentence: list[Word], found: set[str]) -> bool:
    """Whether the sentence has another word of the same kind in the very place of one of the claim's.

    One neighbour in common shows the place of a name or a number that no passage has. Anything else takes more.
    """
    own, present = _terms(said), _terms(sentence)
    places: defaultdict[tuple[Kind, int, str], set[int]] = defaultdict(set)
    for at, word in enumerate(sentence):
        for step in _STEPS:
            if word.term not in own and 0 <= at + step < len(sentence):
                places[word.kind, step, sentence[at + step].term].add(at)
    for at, word in enumerate(said):
        if word.term in present or (word.kind is Kind.WORD and word.term not in found and len(said) > SHORT):
            continue
        steps = [step for step in _STEPS if 0 <= at + step < len(said)]
        needed = min(len(steps), 3 if word.kind is Kind.WORD else 2 if word.term in found else 1)
        rivals = {step: places[word.kind, step, said[at + step].term] for step in steps}
        for rival in rivals.get(-1, set()) | rivals.get(1, set()):
            akin = word.kind is not Kind.NUMBER and sentence[rival].term[:5] == word.term[:5]
            shared = [said[at + step] for step in steps if rival in rivals[step]]
            only_names = word.term in found and all(each.kind is not Kind.WORD for each in shared)
            if len(shared) >= needed and not akin and not (only_names and word.kind is Kind.NAME):
                return True
    return False


def _edits(said: list[Word], sentence: list[Word]) -> bool:
    """Whether a claim that copies the sentence has, word against word, another name or date, or another negation."""
    if len(_terms(said) - _terms(sentence)) > _MOST_EDITS:
        return False
    matcher = SequenceMatcher(None, [word.term for word in said], [word.term for word in sentence], autojunk=False)
    if sum(block.size for block in matcher.get_matching_blocks()) < max(len(said) - _MOST_EDITS, 3):
        return False
    for operation, start, end, first, last in matcher.get_opcodes():
        ours, theirs = said[start:end], sentence[first:last]
        if operation == "equal" and any((a.denied == 1) != (b.denied == 1) for a, b in zip(ours, theirs, strict=True)):
            return True
        exact = all(any(word.kind is not Kind.WORD for word in side) for side in (ours, theirs))
        if operation == "replace" and exact and len(theirs) <= _MOST_EDITS:
            return True
    return False


def _redates(said: list[Word], sentence: list[Word]) -> bool:
    """Whether the sentence has a year or a month of its own, and none of the claim's."""
    for kind in (Kind.YEAR, Kind.MONTH):
        ours, theirs = ({word.term for word in words if word.kind is kind} for words in (said, sentence))
        if ours and theirs and ours.isdisjoint(theirs):
            return True
    return False


def _reverses(said: list[Word], sentence: list[Word]) -> bool:
    """Whether "A bought B" stands against "B bought A"."""
    theirs = _roles(sentence)
    return any((second, verb, first) in theirs for first, verb, second in _roles(said) - theirs)


def _roles(words: list[Word]) -> set[tuple[str, str, str]]:
    roles = set()
    for at, verb in enumerate(words):
        if verb.kind is Kind.WORD:
            for before in _name(words[max(at - 3, 0) : at][::-1]):
                after = words[at + 1 : at + 4]
                for name in _name(after):
                    roles.add((name, verb.term, before) if after[0].agent else (before, verb.term, name))
    return roles


def _name(words: list[Word]) -> list[str]:
    return [word.term for word in takewhile(lambda word: word.kind is Kind.NAME, words)]
