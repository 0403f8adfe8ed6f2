"""The small changes that make a sentence say something else: a name, a date, a word, a negation or the roles."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from difflib import SequenceMatcher
from itertools import takewhile

from gateway.attribution.prose.directions import goes_another_way
from gateway.attribution.prose.reading import Kind, Word, terms_of
from gateway.attribution.prose.terms import LISTS, OPPOSITES, term_set

_UNSPACED_DENIAL = re.compile(r"ない|なかっ|ません|[不没沒未无無]|ไม่")
_MEANINGFUL = re.compile(r"[\u30a1-\u30fa\u3400-\u9fff]")
_PARTICLES = frozenset("的了是在于於和与與及已为為其该該将將也并並")
_FORECASTS = term_set(LISTS["forecasts"])
# In a claim of no more terms than this, any one of them carries too much to be changed.
_SHORT = 8
# A claim with no more words of its own than this is a copy.
_MOST_EDITS = 2
# The neighbours by which a word's place is known.
_STEPS = (-2, -1, 1, 2)


def is_changed(said: list[Word], sentences: list[list[Word]], owners: Set[str]) -> bool:
    """Whether a claim departs from the sentences that hold most of its words in a way that alters what is said."""
    own, found = terms_of(said), {word.term for sentence in sentences for word in sentence}
    main = max(sentences, key=lambda sentence: len((own - owners) & terms_of(sentence)))
    return (
        _denies(said, main, sentences)
        or _only_foresees(said, main)
        or _opposes(own, terms_of(main))
        or goes_another_way(said, sentences, owners)
        or _replaces(said, main, found, owners)
        or _is_anothers(said, main, owners)
        or _redates(said, main)
        or _reverses(said, main)
        or _edits(said, main, owners)
    )


def _denies(said: list[Word], main: list[Word], sentences: list[list[Word]]) -> bool:
    """Whether one side denies a word that the other only affirms."""
    source = [word for sentence in sentences for word in sentence]
    if any(word.denied for word in said) and not any(word.denied for word in source):
        return True
    in_main = terms_of(main)
    source = main + [word for word in source if word.term not in in_main]
    for one, other in ((said, source), (source, said)):
        affirmed = terms_of(other) - {word.term for word in other if word.denied}
        denied = {word.term for word in one if word.denied == 1 or (word.denied == 2 and word.kind is Kind.WORD)} - {
            word.term for word in one if not word.denied
        }
        if denied & affirmed:
            return True
    return False


def differs_unspaced(claim: str, passages: Sequence[str]) -> bool:
    """Without capitals or spaces to show a name, any character that carries meaning must be in the passages."""
    if claim.isascii():
        return False
    main = max(passages, key=lambda passage: len(set(claim).intersection(passage)))
    denials = len(_UNSPACED_DENIAL.findall(claim)) + len(_UNSPACED_DENIAL.findall(main))
    return denials % 2 == 1 or not set(_MEANINGFUL.findall(claim)) <= _PARTICLES.union(*passages)


def _only_foresees(said: list[Word], source: list[Word]) -> bool:
    """Whether the claim gives as a fact what the source gives as a plan or a possibility."""
    foreseen = terms_of(source) - {word.term for word in source if not word.foreseen}
    own = terms_of(said)
    return bool(foreseen & own) and not any(word.foreseen for word in said) and own.isdisjoint(_FORECASTS)


def _opposes(own: set[str], found: set[str]) -> bool:
    return any(
        own & one and not found & one and found & other and not own & other
        for pair in OPPOSITES
        for one, other in (pair, pair[::-1])
    )


def _replaces(said: list[Word], sentence: list[Word], found: set[str], owners: Set[str]) -> bool:
    """Whether the sentence has another word of the same kind in the very place of one of the claim's.

    One neighbour in common shows the place of a name or a number that no passage has. Anything else takes more.
    """
    own, present = terms_of(said), terms_of(sentence)
    is_close = len(said) <= _SHORT or len(terms_of(said, Kind.WORD) - present) == 1
    places: defaultdict[tuple[Kind, int, str], set[int]] = defaultdict(set)
    for at, word in enumerate(sentence):
        for step in _STEPS:
            if word.term not in own and 0 <= at + step < len(sentence):
                places[word.kind, step, sentence[at + step].term].add(at)
    for at, word in enumerate(said):
        if word.kind is Kind.FILLER or word.term in present:
            continue
        if word.kind is Kind.WORD and word.term not in found and not is_close:
            continue
        steps = [step for step in _STEPS if 0 <= at + step < len(said)]
        needed = min(len(steps), 3 if word.kind is Kind.WORD else 2 if word.term in found else 1)
        rivals = {step: places[word.kind, step, said[at + step].term] for step in steps}
        for rival in rivals.get(-1, set()) | rivals.get(1, set()):
            akin = word.kind is not Kind.NUMBER and sentence[rival].term[:5] == word.term[:5]
            shared = [said[at + step] for step in steps if rival in rivals[step]]
            only_names = word.term in found and all(each.kind.is_exact for each in shared)
            # A source need not name its owner, so only another that acts in its place counts against it.
            if word.term in owners and (at or sentence[rival].phrase != sentence[rival + 1].phrase):
                continue
            if len(shared) >= needed and not akin and not (only_names and word.kind is Kind.NAME):
                return True
    return False


def _edits(said: list[Word], sentence: list[Word], owners: Set[str]) -> bool:
    """Whether a claim that copies the sentence has, word against word, another name or date, or another negation."""
    own, present = terms_of(said), terms_of(sentence)
    if len(own - present) > _MOST_EDITS:
        return False
    matcher = SequenceMatcher(None, [word.term for word in said], [word.term for word in sentence], autojunk=False)
    if sum(block.size for block in matcher.get_matching_blocks()) < max(len(said) - _MOST_EDITS, 3):
        return False
    for operation, start, end, first, last in matcher.get_opcodes():
        ours, theirs = said[start:end], sentence[first:last]
        if operation == "equal" and any((a.denied == 1) != (b.denied == 1) for a, b in zip(ours, theirs, strict=True)):
            return True
        # Words that have only moved are not changed.
        new = {
            word.kind for word in ours if word.kind.is_exact and word.term not in present and word.term not in owners
        }
        exact = any(word.kind in new and word.term not in own for word in theirs)
        if operation == "replace" and exact and len(theirs) <= _MOST_EDITS:
            return True
    return False


def substitutes(said: list[Word], sentence: list[Word]) -> bool:
    """Whether a word that the sentence lacks stands where it has a word of its own. That may be a synonym, or not."""
    ours, theirs = ([word for word in words if word.kind is not Kind.FILLER] for words in (said, sentence))
    new, dropped = terms_of(ours) - terms_of(theirs), terms_of(theirs, Kind.WORD, Kind.NAME) - terms_of(ours)
    matcher = SequenceMatcher(None, [word.term for word in ours], [word.term for word in theirs], autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        beside = {word.phrase for word in (*theirs[max(first - 1, 0) : first], *theirs[last : last + 1])}
        rivals = {word.term for word in theirs[first:last] if word.phrase in beside}
        if new & terms_of(ours[start:end], Kind.WORD) and dropped & rivals:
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


def _is_anothers(said: list[Word], sentence: list[Word], owners: Set[str]) -> bool:
    """Whether each opens with a name that the other lacks."""
    ours, theirs = set(_name(said)) - owners, set(_name(sentence)) - owners
    return bool(ours and theirs) and ours.isdisjoint(terms_of(sentence)) and theirs.isdisjoint(terms_of(said))


def _roles(words: list[Word]) -> set[tuple[str, str, str]]:
    roles = set()
    for at, verb in enumerate(words):
        if not verb.kind.is_exact:
            for before in _name(words[max(at - 3, 0) : at][::-1]):
                after = words[at + 1 : at + 4]
                for name in _name(after):
                    roles.add((name, verb.term, before) if after[0].agent else (before, verb.term, name))
    return roles


def _name(words: list[Word]) -> list[str]:
    return [word.term for word in takewhile(lambda word: word.kind is Kind.NAME, words)]
