"""The figures of a sentence, each with the words that belong to it. Answers and sources are read alike."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gateway.attribution.figures import patterns, words
from gateway.attribution.figures.amounts import Amount, Unit, find_amounts
from gateway.attribution.figures.cues import Cues, Operation, read_cues
from gateway.attribution.figures.phrase import Phrase, marked_phrase
from gateway.attribution.figures.timing import FIGURE, PERIOD, blank_periods, like_dated
from gateway.attribution.figures.vocabulary import COUNTED


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    amount: Amount
    # As the sentence writes it.
    stated: str
    cues: Cues
    own: Phrase
    # The rest of the sentence that may bear on it, most telling first.
    near: tuple[Phrase, ...]
    # Those of `near` that come after it.
    later: tuple[Phrase, ...] = ()
    # The cues of the figure before, which this one may share: "A grew 5% and B 7%".
    echo: Cues | None = None


_CLAUSE = re.compile(
    r"[;(]|,(?! (?:net|plant)\b)|[—–]| - |\b(?:but|while|whereas|versus|vs|compared|against|which|that(?= \w+ed )"
    r"|before(?! ?[.,;])|after|including"
    rf"|beat(?:s|ing)?(?= (?!by\b))|miss(?:ed|ing)(?! by)|topp(?:ed|ing)|{patterns.CAUSES})\b|\b(?:up|down) "
    rf"(?=from|{FIGURE}|$)"
)
_CONJUNCTION = re.compile(r"\b(?:and|or|with|plus|leaves|brings|gives|produced|yielded|resulted)\b|[:=]")
_PREPOSITION = re.compile(r"\b(?:from|to|on|at|for|by|out of)\b")
_COMPARISON = re.compile(
    r" (?:premium to|discount to|above|below|ahead of|short of|shy of|behind|\w+ than|over|under)\b"
)
_ENDS_COMPARING = re.compile(rf"{FIGURE}{_COMPARISON.pattern}$")
_COMPARING = re.compile(
    r"\b(?:than|versus|vs|compared|against|above|below|ahead of|short of|behind|beat\w*"
    r"|trail(?:s|ed|ing(?= [A-Z]| the))|lag\w*|\w+perform\w*"
    r"|outpac\w+|out-?(?:grew|grow|earn|yield|s[eo]l)\w*|unlike|second only to"
    r"|exceed\w*|cleared|surpass\w*|topp\w+|miss(?:ed|ing)|followed by|premium to|discount to|as \w+ as)\b"
)
_IN_OTHER_WORDS = re.compile(rf",? ?or (?:by |about |roughly )*{FIGURE}")
_RANGING = re.compile(rf"\b(?:rang(?:e[ds]?|ing)|traded)\b[^{FIGURE}]{{0,30}}(?:from|between|is|was|of) {FIGURE}$")
_IN_A_NAME = re.compile(
    r"([A-Z]\w+) Growth\b(?!:)|\b[Gg]rowth (?=(?i:fund|etf|portfolio|index|stock))"
    rf"|\b(?=[A-Z])(?i:{patterns.HIGHESTS}|{patterns.LOWESTS}|premium|discount|advance|gap)(?<!est) (?=([A-Z]\w+))"
    r"|\bBest (?=([A-Z]\w+))"
)
_AFTER = re.compile(r",? ?after (?!buying|selling)")
_CONTRAST = re.compile(r"\W*(?:whereas|while|but|followed by)\b")
_COUNTED = re.compile(rf" (?:{'|'.join(COUNTED)})\b")
_OF_THE = re.compile(r" of (?:the |its |their |an? )?")
_BY = re.compile(rf"(?:and )?by {FIGURE}")
_BETWEEN_NAMES = re.compile(r"^([A-Z]\w+)((?: (?!and )[a-z-]+){1,4}) ([A-Z]\w+)")
_FORECASTING = re.compile(
    r"\b(?:expect(?:s|ed|ing)?|forecast(?:s|ed|ing)?|looking for|anticipate[sd]?|call(?:s|ed) for)\b"
)
_NEW_CLAUSE = re.compile(
    r"; |—(?!.*:) ?|: (?=.*[a-z]{2} .*\b(?:is|was|were|at|of|to|\w+ed)\b)|, "
    r"(?=(?:and|but|so) (?:the|its|their|it|they)\b)"
    r"|,? (?=(?:but|while|whereas)\b)|, (?=(?:with|when|which|though|where|meaning|leaving)\b)"
)
_PREAMBLE = re.compile(
    r"\W*(?:unlike|while|although|though|compared|after|based on|according to|despite|from the|under the|as |to |if"
    r"|assuming|using|given)[^,]*, ",
    re.IGNORECASE,
)
_FINITE_VERB = re.compile(r"\b(?:is|are|was|were|has|had|have|looks?|remains?|rose|fell|grew)\b")
_RESUMING = re.compile(r",? ?(?:and|but|while|with) (?:its?|has|have|had|is|was|the|an?)\b")
_LIST_JOINT = re.compile(r",? and |, ")
_NEAREST = 4


class Sentence:
    """A text with marks in place of its periods. Offsets are those of the text."""

    def __init__(self, text: str, respell: Callable[[str], str] = str) -> None:
        self.text, self._respell = text, respell
        plain = re.sub(rf"[\s{PERIOD}{FIGURE}\0]", lambda found: "\u202f" if found[0] == "\u202f" else " ", text)
        self.marked, periods = blank_periods(plain)
        self._periods = dict(periods)
        self.amounts = find_amounts(self.marked)

    def mentions(self, amounts: Sequence[Amount] | None = None) -> list[Mention]:
        """One for each of `amounts`, which stand in order and do not overlap."""
        amounts = self.amounts if amounts is None else amounts
        if not amounts:
            return []
        cuts = [0, *map(self._cut, amounts, amounts[1:]), self._end(amounts[-1])]
        starts = [self._clause_start(cut, amount) for cut, amount in zip(cuts, amounts, strict=False)]
        owns = [self._phrase(start, end, each) for start, end, each in zip(starts, cuts[1:], amounts, strict=False)]
        leads = [[self._phrase(cut, start)] if start > cut else [] for cut, start in zip(cuts, starts, strict=False)]
        rest = [self._phrase(cuts[-1], len(self.text))] if self.marked[cuts[-1] :].strip(" .") else []
        mentions: list[Mention] = []
        for at, (amount, own) in enumerate(zip(amounts, owns, strict=True)):
            earlier = sorted({0, *range(max(0, at - _NEAREST), at)} - {at}, reverse=True)
            cues = read_cues(_IN_A_NAME.sub(_unless_named, own.text).lower(), amount)
            before = [phrase for each in earlier for phrase in (owns[each], *leads[each])]
            is_resuming = at and _RESUMING.match(self.marked, cuts[at])
            near = leads[at] + (_subjects_of(before) if is_resuming else before)
            following = (owns[at + 1 : at + 3] + rest)[:2]
            is_compared = _ENDS_COMPARING.search(following[0].text) if following else None
            later = tuple(
                _aside(each, names_it=not (near or own.content)) for each in following[: 1 if is_compared else 2]
            )
            mention = Mention(amount, self.text[amount.start : amount.end], cues, own, (*near, *later), later)
            mentions.append(_following(mention, mentions[-1]) if mentions else _opening(mention, following))
        for at in range(1, len(mentions)):
            if _RANGING.search(mentions[at - 1].own.text) and mentions[at].own.text.startswith(
                ("to ", "and ", "-", "–")
            ):
                mentions[at - 1 : at + 1] = _ends(*mentions[at - 1 : at + 1])
        return [_without_object(each) for each in self._respectively(mentions, cuts)]

    def _phrase(self, start: int, end: int, amount: Amount | None = None) -> Phrase:
        text = self.marked[start:end]
        periods = [self._periods[start + mark.start()] for mark in re.finditer(PERIOD, text)]
        if amount:
            mark = f"{FIGURE} times" if amount.unit is Unit.TIMES else FIGURE
            text = f"{self.marked[start : amount.start]}{mark}{self.marked[amount.end : end]}"
        return marked_phrase(self._respell(text), periods)

    def _cut(self, first: Amount, second: Amount) -> int:
        """Where the words of one figure end and those of the next begin."""
        gap = (self.marked, first.end, second.start)
        clause, conjunction = _CLAUSE.search(*gap), _CONJUNCTION.search(*gap)
        if clause and conjunction and conjunction.start() < clause.start():
            if clause[0] == "(" and clause.end() == second.start and conjunction[0] == "and":
                return conjunction.start()
            # In "$5m in cash and debt, all short-term, of $2m" the second figure's measure comes before the comma.
            is_early = self._measures(conjunction.end(), clause.start()) and not self._measures(
                clause.end(), second.start
            )
            is_tied = self.marked.endswith((" of ", ", ", ", at "), 0, second.start)
            return conjunction.start() if is_early and is_tied else clause.start()
        if found := clause or conjunction:
            return found.start()
        if compared := _COMPARISON.match(*gap) or (first.unit is Unit.PERCENT and _OF_THE.fullmatch(*gap)):
            return compared.end()
        counted = _COUNTED.match(*gap)
        return max(
            (found.start() for found in _PREPOSITION.finditer(*gap)), default=counted.end() if counted else first.end
        )

    def _measures(self, start: int, end: int) -> bool:
        return not words.MEASURES.isdisjoint(words.terms(self.marked[start : min(end, start + 200)]))

    def _end(self, last: Amount) -> int:
        found = _CLAUSE.search(self.marked, last.end)
        return found.start() if found else len(self.marked)

    def _clause_start(self, start: int, amount: Amount) -> int:
        start = max(start, amount.start - 400)
        preamble = _PREAMBLE.match(self.marked, start, amount.start) if not start else None
        breaks = [found.end() for found in _NEW_CLAUSE.finditer(self.marked, start + 2, amount.start)]
        comma = self.marked.rfind(", ", start + 2, amount.start)
        if start and self.marked.startswith(", and ", comma):
            breaks.append(comma + 2)
        if comma > 0 and _FINITE_VERB.search(self.marked, start, comma) and self._measures(comma, amount.start):
            breaks.append(comma + 2)
        return max([preamble.end() if preamble else start, *breaks])

    def _respectively(self, mentions: list[Mention], cuts: list[int]) -> list[Mention]:
        """In "A and B were 1 and 2" and "1 and 2 in 2024 and 2023", gives each figure its own part of the list."""
        first = 0
        for last, mention in enumerate(mentions):
            following = mentions[last + 1].amount if last + 1 < len(mentions) else None
            alike = following and following.unit is mention.amount.unit
            if following and alike and _LIST_JOINT.fullmatch(self.marked, mention.amount.end, following.start):
                continue
            if 0 < last - first < 8 and (mentions[first].cues.is_move or not mention.cues.is_move):
                run = mentions[first : last + 1]
                end = self.marked.find("respectively", mention.amount.end, mention.amount.end + 120)
                tail = self._phrase(mention.amount.end, end if end > 0 else cuts[last + 1])
                mentions[first : last + 1] = _distributed(run, tail)
            first = last + 1
        return mentions


def _distributed(run: list[Mention], tail: Phrase) -> list[Mention]:
    head = run[0].own
    for listed in (tail, head, *run[0].near[:1]):
        if len(listed.periods) == len(run):
            text = f"{head.text} {tail.text}".replace(PERIOD, "") + f" in {PERIOD}"
            periods = like_dated(listed.periods)
            return [
                replace(each, own=marked_phrase(text, [period]), cues=run[0].cues)
                for each, period in zip(run, periods, strict=True)
            ]
    for listed in (head, tail):
        joints = list(_LIST_JOINT.finditer(listed.text.rstrip(", ")))[1 - len(run) :]
        if len(joints) == len(run) - 1:
            edges = [0, *(joint.end() for joint in joints), len(listed.text)]
            return [
                replace(each, own=listed.part(start, end), near=(head, tail, *run[0].near), cues=run[0].cues)
                for each, start, end in zip(run, edges, edges[1:], strict=False)
            ]
    return run


def split_at_comparison(phrase: Phrase) -> tuple[Phrase, Phrase]:
    """What a phrase is about, and what it compares that with."""
    found = _COMPARING.search(phrase.text)
    if (
        not found
        and (between := _BETWEEN_NAMES.search(phrase.text))
        and all(map(words.proper_names, between.group(1, 3)))
    ):
        return phrase.part(0, between.end(2)), phrase.part(between.start(3), len(phrase.text))
    return (phrase.part(0, found.start()), phrase.part(found.end(), len(phrase.text))) if found else (phrase, Phrase())


def _without_object(mention: Mention) -> Mention:
    """In "at 7x it is cheaper than Orynth" the figure is not Orynth's."""
    own = mention.own
    compared = None if mention.cues.is_move else _COMPARING.search(own.text, own.text.find(FIGURE) + 1)
    if not compared or not own.part(compared.end(), len(own.text)).content:
        return mention
    return replace(mention, own=own.part(0, compared.start()))


def _subjects_of(phrases: Sequence[Phrase]) -> list[Phrase]:
    """In "A grew 5%, against 3% at B, and its margin is 20%" the margin is A's."""
    return [subject for phrase in phrases if (subject := split_at_comparison(phrase)[0]).text]


def _aside(phrase: Phrase, names_it: bool) -> Phrase:
    """Later words may give a figure its period or its company and, in "At $5m, revenue was flat", its measure."""
    subject = Phrase() if _CONTRAST.match(phrase.text) else split_at_comparison(phrase)[0]
    if FIGURE in subject.text or not names_it:
        subject = marked_phrase(" ".join(word for word in subject.text.split()[:3] if word[0].isupper()))
    return replace(subject, text="", when=phrase.when)


def _unless_named(cue: re.Match[str]) -> str:
    """ "Growth" in the name of a fund is no change, and "Best" in a company's is no highest."""
    return "" if not cue.lastindex or words.proper_names(cue[cue.lastindex]) else cue[0]


def _opening(mention: Mention, following: Sequence[Phrase]) -> Mention:
    """ "From" starts a move only with a verb before it or a "to" after it."""
    cues = mention.cues
    if cues.role == "from" and not cues.verb and not (following and following[0].text.startswith("to ")):
        cues = replace(cues, role="versus")
    return _timed(replace(mention, cues=cues))


def _following(mention: Mention, before: Mention) -> Mention:
    """What a figure takes over from the one before: in "grew 5%, against 3% in 2023" both are growth."""
    cues, own, earlier = mention.cues, mention.own, before.cues
    is_alike = mention.amount.unit is before.amount.unit
    if own.text.startswith(("on ", "and ")) and _FORECASTING.search(before.own.text):
        own = own.with_terms([*own.terms, words.ESTIMATE])
    if own.text.startswith("when ") and not own.when.named and before.own.when.bases:
        own = replace(own, when=replace(own.when, periods=before.own.when.bases))
    if _AFTER.match(own.text) and not cues.verb:
        cues = replace(cues, role="")
    if (
        not cues.role
        and not cues.is_move
        and (
            _ENDS_COMPARING.search(before.own.text)
            or _AFTER.match(own.text)
            or (earlier.is_move and own.text == f"({FIGURE})")
        )
    ):
        cues = replace(cues, role="versus")
    if _BY.match(own.text) and (earlier.is_move or _COMPARING.search(before.own.text)):
        # "Topped the $2.40 consensus by $0.21", "by 3 points this year and by 6 over twelve months".
        cues = (
            earlier
            if earlier.is_move
            else read_cues(f"{before.own.text.lower().replace(FIGURE, '')} by {FIGURE}", mention.amount)
        )
    operations = earlier.operations - {Operation.HIGHEST, Operation.LOWEST}
    if not cues.operations - {Operation.SHARE} and earlier.is_move and _IN_OTHER_WORDS.match(own.text):
        cues = earlier
    elif _IN_OTHER_WORDS.match(own.text):
        cues = replace(cues, polarity=cues.polarity or earlier.polarity)
    elif (
        not cues.operations
        and is_alike
        and not (cues.role == "versus" and earlier.verb and Operation.GAP in operations)
        and (
            cues.role == "versus"
            or {cues.role, earlier.role} == {"from", "to"}
            or (cues.role == "from" and not earlier.verb and Operation.CHANGE not in operations)
        )
    ):
        direction = earlier.direction if cues.role == "versus" and earlier.is_move else cues.direction
        polarity = cues.polarity or earlier.polarity * (cues.role == "versus" and not own.content)
        cues = replace(cues, operations=operations, direction=direction, polarity=polarity)
    echo = (
        (earlier if operations else before.echo) if (is_alike or own.text.startswith("(")) and not cues.verb else None
    )
    if earlier.role in ("from", "to") and _IN_OTHER_WORDS.match(own.text):
        echo = Cues(frozenset([Operation.CHANGE]), earlier.direction or (before.echo or earlier).direction)
    return _timed(replace(mention, cues=cues, own=own, echo=echo))


def _ends(low: Mention, high: Mention) -> list[Mention]:
    """The two figures of "ranged from 5 to 7" are a lowest and a highest, and no move."""
    shared = [term for term in low.own.terms if term not in words.terms("range")]
    ends = ((low, Operation.LOWEST, "low"), (high, Operation.HIGHEST, "high"))
    return [
        replace(each, cues=Cues(frozenset([operation])), own=each.own.with_terms([*shared, word]), echo=None)
        for each, operation, word in ends
    ]


def _timed(mention: Mention) -> Mention:
    """In "growth slowed from 8% in Q1", Q1 is the period of that growth, and not what it was measured against."""
    when = mention.own.when
    if mention.cues.is_move and mention.cues.role in ("from", "versus") and when.bases:
        return replace(mention, own=replace(mention.own, when=replace(when, periods=when.bases, bases=())))
    return mention
