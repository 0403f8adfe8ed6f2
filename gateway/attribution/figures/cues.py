"""What the words around a figure say that it is: a level, a change, a share, an average, and in which direction."""

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from typing import Literal

from gateway.attribution.figures import patterns
from gateway.attribution.figures.amounts import Amount, Unit
from gateway.attribution.figures.timing import FIGURE, PERIOD


class Operation(IntEnum):
    CHANGE = auto()
    COMPOUND = auto()
    # Between two things, as against two periods.
    GAP = auto()
    SURPRISE = auto()
    SHARE = auto()
    # "Total revenue" may be a line of its own; "combined revenue" is not.
    TOTAL = auto()
    SUM = auto()
    AVERAGE = auto()
    MEDIAN = auto()
    HIGHEST = auto()
    LOWEST = auto()


@dataclass(frozen=True, slots=True)
class Cues:
    operations: frozenset[Operation] = frozenset()
    # 1 for up and -1 for down, and the word that says so. For a level it is how the level was reached.
    direction: int = 0
    verb: str = ""
    # "to" and "from" are the ends of a move; "versus" is a level that another is compared with.
    role: Literal["", "to", "from", "versus"] = ""
    # -1 for "a loss of", 1 for "a profit of".
    polarity: int = 0
    # "The difference between" has no direction, so its figure needs no sign.
    unsigned: bool = False
    # "A difference of 2%" between two rates means points; "rose 2%" does not.
    loose_points: bool = False

    @property
    def is_move(self) -> bool:
        return not self.operations.isdisjoint(_MOVES)


_MOVES = (Operation.CHANGE, Operation.COMPOUND, Operation.GAP, Operation.SURPRISE)
_HEDGE = (
    rf"(?: ?\b(?:{patterns.HEDGES}|{patterns.FLOORS}|{patterns.CEILINGS}|only|just|another|a combined|a total of|a net"
    r"|some|a further|a \w+er|an?|\w+ly)| ?[~≈(])*"
)
_DIRECTION = re.compile(rf"\b(?:(?P<up>{patterns.RISES})|{patterns.FALLS})\b")
_EITHER_WAY = re.compile(r"(?:increase|decrease) ?(?:/|or)? ?\(?(?:increase|decrease)\)?")
_PHRASAL = re.compile(r"\b(ma[kd]es?|making|end(?:s|ed)?|takes?|took|t[iy]ed?s?) up\b|\bthr[eo]ws? off\b")
_ARROWS = str.maketrans({"▲": "up", "↑": "up", "▼": "down", "↓": "down"})
_CAUSE = re.compile(rf"\b(?:{patterns.CAUSES})\b")
_ASIDE = re.compile(r"/? ?\((?:loss|losses|deficit|used in|used for|gain|income|profit)\)|profit ?/ ?loss")
_ROLE = re.compile(
    rf"\b(?:(to|at|reach\w*|hit\w*)|(from)|(versus|vs\.?|compared (?:with|to)|against|than(?: the)?))"
    rf"(?: an? (?:net )?(?:loss|profit|deficit|surplus) of)?{_HEDGE} ?$"
)
_VERB_BEFORE = re.compile(
    rf"\b(?:{patterns.RISES}|{patterns.FALLS}|moved|changed|swung|shifted)"
    rf"(?: (?:in|during) {PERIOD}| you| of| by| (?:up|down))?{_HEDGE} ?$"
)
_SUMS_TO = re.compile(rf"\b(?:c[ao]mes?|amount\w*|add\w* up|sums?|equa\w+|works? out) to{_HEDGE} ?$")
_BY = re.compile(rf"\bby{_HEDGE} ?$")
_WORD_AFTER = re.compile(
    rf" ?(?:(?:\w+-\w+-\w+|yoy|qoq|annual|sequential|\w+ly|revenue|sales|years|months|days) )?"
    rf"(?P<word>{patterns.CHANGE_NOUNS}|gain|jump|dip|fall|slide|surge|rally|rebound|beat|miss|up|down|higher|lower"
    r"|more(?! than (?:cover|offset|doubl))|less|fewer|above|below|ahead|behind"
    r"|larger|smaller|greater|premium|discount|short of|shorter|longer|added|wider|narrower|cheaper|better|worse"
    r"|short(?![ -]))\b"
)
_COMPARED = re.compile(
    r"\b(?:than|above|below|ahead of|behind|short of|premium|discount|leads?(?: \w+)? by|led \w+ by|beat\w*|exceed\w*"
    r"|trail[se]|lag|outpac|out-?(?:yield|earn|gr|s[eo]l)|faster|slower|shy of|cheaper|more|less|higher|lower|larger"
    r"|smaller|\w+perform)"
)
_NOUNS = {
    Operation.CHANGE: rf"{patterns.CHANGE_NOUNS}",
    Operation.COMPOUND: r"cagr|compound\w*|annual rate|per annum",
    Operation.GAP: rf"{patterns.GAP_NOUNS}|minus",
    Operation.SURPRISE: patterns.SURPRISES,
    Operation.TOTAL: patterns.TOTALS,
    Operation.SUM: patterns.SUMS,
    Operation.AVERAGE: patterns.AVERAGES,
    Operation.MEDIAN: r"median",
    Operation.HIGHEST: patterns.HIGHESTS,
    Operation.LOWEST: patterns.LOWESTS,
}
_NOUN = re.compile(r"\b(?:" + "|".join(f"(?P<{each.name}>{nouns})" for each, nouns in _NOUNS.items()) + r")\b")
_GAP_NOUN = re.compile(rf"{patterns.GAP_NOUNS}|(?<!percent )(?<!percentage )(?<!% )\bchange in\b")
_YEARLY = re.compile(r" (?:a year|per year|annually)\b(?! ago| earlier)")
_SIZE_OF_CHANGE = re.compile(r"\bbetween\b|\bchange (?:in|of)\b")
_RANKED = re.compile(r"(?:second|third|fourth|next|among the|one of the)[ -]\w+est|est \w* ?since")
_SHARE = re.compile(
    rf"(?:percentage|percent|%|proportion|share|ratio|fraction|portion|constitution|multiple) of|{FIGURE} "
    r"(?:of|times|the size of) (?!in |for |on )"
    rf"|of which {FIGURE}|\w / \w|\bcover(?:s|ed)?\b|divided by|\w-to-\w| ratio\b|contribut|account\w* for|represent"
    r"|ma[kd]es? up|\b(?:share|mix)\b"
)
_NEGATIVE = re.compile(rf"\b(?:{patterns.NEGATIVES})(?!\w)")
_POSITIVE = re.compile(rf"\b(?:{patterns.POSITIVES})\b")
_BOUND_AT_END = re.compile(rf"\b(?:{patterns.FLOORS}|{patterns.CEILINGS}) ?$")


def read_cues(text: str, amount: Amount) -> Cues:
    """`text` is the figure's phrase in lower case."""
    return _cues(text, Amount(0, unit=amount.unit, scale=None if amount.is_bare else 1, bound=amount.bound))


@lru_cache(maxsize=1024)
def _cues(text: str, amount: Amount) -> Cues:
    either_way = _PHRASAL.sub(
        r"\1-up_", _EITHER_WAY.sub("change", _ASIDE.sub("", _CAUSE.sub(" ", text.translate(_ARROWS))))
    )
    head, _, tail = either_way.partition(FIGURE)
    head = _BOUND_AT_END.sub("", head) if amount.bound else head
    operations = {Operation[noun.lastgroup or ""] for noun in _NOUN.finditer(head)}
    operations |= {Operation[noun.lastgroup or ""] for noun in _NOUN.finditer(tail)} - {Operation.CHANGE}
    if _YEARLY.match(tail) and amount.unit is Unit.PERCENT and _DIRECTION.search(head):
        operations |= {Operation.COMPOUND, Operation.CHANGE}
    if tail.startswith(" of ") and amount.unit is Unit.PERCENT:
        head = head.removesuffix("up ")
    if _RANKED.search(text):
        operations -= {Operation.HIGHEST, Operation.LOWEST}
    if (amount.unit is not Unit.PLAIN or amount.is_bare) and _SHARE.search(text):
        operations.add(Operation.SHARE)

    ending = None if _SUMS_TO.search(head) else _ROLE.search(head)
    role: Literal["", "to", "from", "versus"] = (
        "" if not ending else "to" if ending[1] else "from" if ending[2] else "versus"
    )
    directions = list(_DIRECTION.finditer(head))
    said = directions[-1] if directions else None
    after = _WORD_AFTER.match(tail)
    if after and amount.unit is not Unit.TIMES and not (role and after["word"] in ("up", "down")):
        operations.add(Operation.CHANGE)
        # "Ahead of Asia's 15% growth" is that growth, and no lead over it.
        is_yardstick = (
            said and _COMPARED.match(head, said.start()) and re.fullmatch(patterns.CHANGE_NOUNS, after["word"])
        )
        said, role = _DIRECTION.match(after["word"]) or (None if is_yardstick else said), ""
    elif not role and (
        _VERB_BEFORE.search(head)
        or (_BY.search(head) and (said or amount.is_rate))
        or (said and amount.unit in _DIFFERENCES)
    ):
        operations.add(Operation.CHANGE)
    elif said and re.fullmatch(patterns.CHANGE_NOUNS, said[0]):
        said = None if role else said
    elif not role or Operation.CHANGE in operations or not re.search(r"\b(?:to|from)\b", ending[0] if ending else ""):
        said = None
    if _SUMS_TO.search(head):
        said = None
    if (
        said
        and not role
        and _COMPARED.search(tail if after and re.fullmatch(patterns.CHANGE_NOUNS, after["word"]) else text)
    ):
        operations.add(Operation.GAP)
    if said and said[0] == "short":
        operations.add(Operation.SURPRISE)
    if Operation.CHANGE not in operations and "surprise" not in text:
        operations.discard(Operation.SURPRISE)
    if role in ("to", "from") and re.search(r"\bchange[sd]? (?:from|to)\b", head):
        operations.discard(Operation.CHANGE)

    negative, positive = _NEGATIVE.search(either_way), _POSITIVE.search(either_way)
    unsigned = not said and (Operation.GAP in operations or _SIZE_OF_CHANGE.search(text)) and "minus" not in text
    direction = 0 if not said else 1 if said["up"] else -1
    polarity = -1 if negative else 1 if positive else 0
    return Cues(
        frozenset(operations),
        direction,
        said[0] if said else "",
        role,
        polarity,
        bool(unsigned),
        not said and bool(_GAP_NOUN.search(head)),
    )


_DIFFERENCES = (Unit.POINTS, Unit.BASIS_POINTS)
