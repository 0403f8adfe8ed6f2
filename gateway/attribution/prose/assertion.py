"""Which statements assert something that a source could bear out, and which of their words do."""

import re
from collections.abc import Iterator

from gateway.attribution.prose.reading import CAUSE
from gateway.attribution.prose.terms import EVERYDAY, LISTS, everyday, term_set, terms
from gateway.attribution.statement import Statement
from gateway.language.spelling import MONTHS

_SOURCES = (
    r"(?:sources?|documents?|data|information|context|evidence|excerpts?|texts?|tables?|files?|filings?|widgets?"
    r"|passages?|materials?|10-[KQ]|(?:annual )?report|transcript|notes?)"
)
_GIVEN = r"(?:(?:provided|given|available|attached|supplied|above|uploaded) )?"
_STEP = r"^(?:(?:now|next|first|then|finally|so|unfortunately|however),? )?"
_COURTESIES = (
    r"^(?:sure(?: thing)?|certainly|of course|okay|ok|thanks|hi|hey)(?:[,.!]| there)",
    r"^(?:hello|thanks for|thank you|sorry|(?:great|good) question|good (?:morning|afternoon|evening))\b",
    r"^(?:you(?:'re| are) welcome|(?:happy|glad) to|hope th\w+|please|feel free)\b",
    r"^(?:here(?:'s| is| are)|below (?:is|are)|if you|you (?:can|may|might|could|would|should))\b",
    r"\b(?:let me know|as an AI)\b",
)
_METHODS = (
    rf"{_STEP}(?:I|let me|let's|let us|calculate|compute|divide|subtract|multiply|find|add)[ ']",
    r"\bwe (?:first |will |would |can )?(?:need to|calculate|compute|plug)\b",
    r"=|\b(?:is|are|be) (?:calculated|computed|defined) (?:as|by|using)\b|\b(?:divided|multiplied) by\b",
    r"^(?:sources?|references?):",
)
_SILENCES = (
    rf"\b{_SOURCES}(?: \w+){{0,3}} (?:do|does|did)(?: not|n't) (?:\w+ly )?(?:say|state|mention|specify|give|show"
    r"|contain|include|provide|cover|disclose|indicate|address|list|explain|have|break|answer|discuss|report)\b",
    rf"\b{_SOURCES}(?: \w+){{0,3}} (?:(?:say|give|contain|provide|make|have|has)s? (?:no|nothing)|(?:is|are) silent)\b",
    r"\bno (?:\w+ )?(?:information|mention|data|details?) (?:\w+ )?(?:on|about|of|in|for|regarding|available)\b",
    r"\bnot (?:\w+ly )?(?:stated|mentioned|specified|given|provided|available|found|included|shown|covered|detailed"
    rf"|disclosed)(?:\.|$| (?:in|by|from) (?:the|these|this|your) {_GIVEN}{_SOURCES})",
    rf"\b(?:none of|nothing in) the {_GIVEN}{_SOURCES}|\b(?:cannot|can't) be (?:determined|answered|calculated)",
    r"\b(?:not enough|insufficient) (?:information|data)\b",
)
_NOT_A_CLAIM = re.compile("|".join((*_COURTESIES, *_METHODS, *_SILENCES)), re.IGNORECASE)
_FRAME = re.compile(
    r"^(?:(?:yes|no|in (?:summary|short|conclusion|addition))[,:] |note that "
    r"|(?:based on|according to|as (?:stated|shown|noted) in)"
    rf"(?:(?-i:[^A-Z,:]{{0,120}})|[^,:]{{0,60}}\b(?:{_SOURCES}|statements?|release)\b[^,:]{{0,60}})[,:] "
    rf"|(?:the|this) {_GIVEN}{_SOURCES} (?:also )?(?:say|state|note|show|indicate|mention)s?(?: that|[,:])? )+",
    re.IGNORECASE,
)
_EMPTY_CELL = re.compile(r"n/?a|n/?m|none|unknown|tbd|not \w+", re.IGNORECASE)
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|will|[a-z]+ed)\b")
_LONGEST_LABEL = 4

_CAUSE = re.compile(CAUSE)
_JOINT = re.compile(r"[;—]|,? \b(?:and|but|while|whereas|although|as|which)\b")
_SEAM = re.compile(r"; |,? (?:but|while|whereas|although) |, and | and (?=(?:it|they|has|had|is|was|also|[a-z]+ed) )")
_SHORTEST_CLAUSE = 3
_ACTION = re.compile(r"(?<!^)\b(?:will|won|lost|left|bought|sold|said|took|began|plans|expects|[a-z]{3,}ed)\b")
_AMOUNT = re.compile(r"(?<![\w.,-])(?!(?:19|20)\d\d\b)\d")
_FIGURE = re.compile(r"\d|\b[A-Z&]{2,6}\b")
_DAY = re.compile(rf"\b(?:{'|'.join(MONTHS)}) \d\d?\b", re.IGNORECASE)
# Words in which an answer talks about its figures, and so adds nothing to them.
_COMMENTARY = EVERYDAY.union(
    term_set(LISTS["commentary"]),
    *map(everyday, ("rise", "fall", "move", "change", "gap", "total", "sum", "average", "highest", "lowest")),
)


def asserts(statement: Statement) -> bool:
    """False for greetings, questions, formulas in words, "the sources do not say", bare lead-ins and labels."""
    text = statement.plain.replace("’", "'")
    if statement.kind == "cell":
        return bool(statement.row and terms(text)) and not _EMPTY_CELL.fullmatch(text)
    if statement.kind == "heading" or text.rstrip("\"”')").endswith(("?", "？", "؟", ":", "：")):
        return False
    if _NOT_A_CLAIM.search(unframed(text)):
        return False
    count = len(terms(unframed(text)))
    if statement.in_list and statement.lead_ins:
        return count > 0
    is_sentence = text[-1:] in '.!。"”' or ": " in text or _VERB.search(text)
    return count > (1 if is_sentence else _LONGEST_LABEL)


def unframed(text: str) -> str:
    """`text` without an opening such as "Based on the filing,"."""
    return _FRAME.sub("", text)


def gives_cause(text: str) -> bool:
    """Whether a claim with figures gives a cause that is more than talk about figures."""
    effect, *given = _CAUSE.split(text)
    if given and not effect.strip():
        given[0] = given[0].partition(",")[0]
    return any(_adds(cause, _COMMENTARY, 1) for cause in given)


def clauses(text: str) -> list[str]:
    """The statements that a sentence joins, each of which a passage of its own may support."""
    parts = _SEAM.split(text)
    return parts if all(len(terms(part)) >= _SHORTEST_CLAUSE for part in parts) else [text]


def further_clauses(text: str, known: str) -> Iterator[str]:
    """The clauses of a claim with figures that tell of something else. Words in `known` are nothing else."""
    for part in map(str.strip, _JOINT.split(_CAUSE.split(text)[0])):
        is_event = _ACTION.search(part) and not _AMOUNT.search(_DAY.sub("", part))
        if is_event and not _NOT_A_CLAIM.search(part) and _adds(part, _COMMENTARY.union(terms(known)), 2):
            yield part


def beside_figures(text: str, known: str, quoted: str) -> str:
    """`text` without the figures, measures and periods that it spells otherwise than `quoted` does.

    They have been checked by value. Nothing is left of a claim that has only a word or two, and no name, beside them.
    """
    familiar, copied = _COMMENTARY.union(terms(known)), set(terms(quoted))
    words = _CAUSE.split(text)[0].split()
    checked = {word for word in words if _FIGURE.search(word) or familiar.issuperset(terms(word))}
    left = [word for word in words if word not in checked]
    if len(left) <= 2 and not any(word[0].isupper() and word != words[0] for word in left):
        return ""
    return " ".join(word for word in words if word not in checked or copied.issuperset(terms(word)))


def _adds(clause: str, familiar: frozenset[str], least: int) -> bool:
    words = [term for term in terms(clause) if not term.isdigit()]
    new = [term for term in words if term not in familiar]
    return len(new) >= least and 2 * len(new) >= len(words)
