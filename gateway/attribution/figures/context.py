"""What an answer has been about so far, which a figure takes for granted unless its own words say otherwise."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from gateway.attribution.figures import vocabulary
from gateway.attribution.figures.amounts import Amount, Unit, read_cell
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.ledger import is_supposed
from gateway.attribution.figures.mentions import Mention, Sentence, split_at_comparison
from gateway.attribution.figures.notation import UNSAID, Notation, read_notation, scale_lines, without_notation
from gateway.attribution.figures.phrase import LONGEST, Phrase, read_phrase
from gateway.attribution.figures.quantity import Quantity
from gateway.attribution.figures.timing import NEVER, When
from gateway.attribution.figures.words import Terms
from gateway.attribution.statement import Statement

_REMEMBERED = 10
_LONGEST_LABEL = 200
# The figures under "EPS against consensus" are not the consensus unless they say so.
_YARDSTICK = re.compile(
    r"(?i)\b(?:against|versus|vs\.?|compare[ds]? (?:with|to)|beat\w*|miss\w*) (?:the )?"
    r"(?:consensus|estimate|expectation)s?"
)


class _Topic(NamedTuple):
    phrase: Phrase
    block: int
    in_list: bool


class Context:
    def __init__(self, user_texts: Sequence[str], respell: Callable[[str], str]) -> None:
        """`user_texts` are the question and the turns before it, latest first."""
        self._user_texts, self._respell = user_texts, respell
        self._topics: deque[_Topic] = deque(maxlen=_REMEMBERED)
        # What the answer has compared its topics with.
        self._others: deque[Phrase] = deque(maxlen=3)
        self._time: _Topic | None = None
        self._headings: tuple[str, ...] = ()
        self._block = 0

    @cached_property
    def _question(self) -> list[Phrase]:
        return [*map(self._phrase, self._user_texts)]

    @cached_property
    def _asked(self) -> Terms:
        return frozenset().union(*(phrase.weights for phrase in self._question))

    @property
    def _first_asked(self) -> When | None:
        return next((each.when for each in self._question[:1] if len(each.when.periods) == 1), None)

    def _phrase(self, text: str) -> Phrase:
        return read_phrase(_YARDSTICK.sub("", self._respell(text[:LONGEST])))

    def read(self, statement: Statement) -> Sentence:
        """A cell is read as a sentence that starts with its row's labels and its column's header."""
        self._block += statement.opens_block or statement.kind != "sentence"
        if statement.headings != self._headings:
            self._headings, self._time = statement.headings, None
            self._topics.clear()
        if statement.kind != "cell":
            sentence = Sentence(statement.plain, self._respell)
            notations = [
                *scale_lines(statement.plain),
                *(each for text in statement.lead_ins[-1:] for each in scale_lines(text)),
            ]
            sentence.amounts = (
                [_noted(each, notations[0]) for each in sentence.amounts]
                if len(notations) == 1 and len(sentence.amounts) == 1
                else sentence.amounts
            )
            return sentence
        header = "".join(statement.header[len(statement.row) : len(statement.row) + 1])[:_LONGEST_LABEL]
        labels = [
            cell[:_LONGEST_LABEL]
            for cell in statement.row[:4]
            if not Sentence(cell[:_LONGEST_LABEL]).amounts or re.match(r"[^\W\d]{3}", cell)
        ]
        before = re.sub(r"[;:,—]|\(\s*\)", " ", without_notation(" ".join([*labels, header]))) + ": "
        sentence = Sentence(before + statement.plain, self._respell)
        amounts = [each for each in sentence.amounts if each.start >= len(before)]
        if len(amounts) == 1 and (whole := read_cell(statement.plain)):
            amounts = [replace(whole, start=len(before), end=len(sentence.text))]
        notation = UNSAID
        for label in (header, *labels, *statement.header[:1], *statement.lead_ins[-1:]):
            notation = (
                notation.under(read_notation(label))
                if label in (header, *labels) or read_notation(label).scale
                else notation
            )
        is_numbering = header.lower().strip(". ") in ("#", *vocabulary.NUMBERED)
        sentence.amounts = [] if is_numbering else [_noted(each, notation) for each in amounts]
        return sentence

    def figure(self, statement: Statement, mention: Mention) -> Figure:
        local = [mention.own, *mention.near]
        in_block = [each.phrase for each in (self._time, *reversed(self._topics)) if each and each.block == self._block]
        earlier = [each for each in (self._time, *reversed(self._topics)) if each and each.block != self._block]
        # The items of a list, like the rows of a table, are each about their own thing.
        is_item = statement.in_list or statement.kind == "cell"
        siblings = [each.phrase for each in earlier if is_item and each.in_list]
        before = [each.phrase for each in earlier if each.phrase not in siblings]
        frame = [*map(self._phrase, reversed(statement.lead_ins))]
        headers = _other_headers(statement)
        headings = [*map(self._phrase, reversed(statement.headings))]
        phrases = (*local, *headers, *in_block, *frame, *before, *headings, *self._question, *siblings, *self._others)
        loose = frozenset([*before, *siblings, *(each for each in mention.near if each in mention.later)])
        column = (statement.header, len(statement.row)) if statement.kind == "cell" else None
        supposed = is_supposed(statement.plain) or any(map(is_supposed, statement.lead_ins[-1:]))
        return Figure(
            mention.amount,
            mention.stated,
            mention.cues,
            phrases,
            len(local),
            loose,
            supposed,
            column,
            mention.echo,
            self._asked,
        )

    def remember(self, statement: Statement, mentions: Sequence[Mention], found: Sequence[Quantity | None]) -> None:
        """`found` holds, for each mention, what it was found to be."""
        if statement.kind == "cell" and len(statement.row) == 1:
            self._topics.append(_Topic(replace(self._phrase(statement.row[0]), when=NEVER), -1, in_list=True))
        if statement.kind != "sentence":
            return
        phrases = [phrase for each in mentions[:4] for phrase in (each.own, *each.near) if phrase not in each.later]
        compared = {each.own for each in mentions[1:4] if each.cues.role == "versus"}
        phrases = list(dict.fromkeys(phrases)) or [self._phrase(statement.plain)]
        for phrase in reversed(phrases[: _REMEMBERED // 2]):
            subject, other = (Phrase(), phrase) if phrase in compared else split_at_comparison(phrase)
            if subject.content:
                self._topics.append(_Topic(replace(subject, when=NEVER), self._block, statement.in_list))
            if other.content:
                self._others.appendleft(replace(other, when=NEVER))
        owns = {each.own for each in mentions}
        opening = [each.when for each in phrases if each not in owns]
        whens = [*opening, *map(_dated, mentions, found)]
        if (
            (before := self._time.phrase.when if self._time else self._first_asked)
            and mentions
            and not any((when.periods or when.latest) and when.shift >= 0 for when in whens[: len(opening) + 1])
        ):
            # Its first figure is still about the period before, whatever later ones are about.
            whens.insert(0, replace(before, bases=(), step=None))
        whens += [each.when for each in mentions[-1].later] if mentions else []
        if when := self._merged(whens):
            self._time = _Topic(Phrase(when=when), self._block, statement.in_list)

    def _merged(self, whens: Sequence[When]) -> When | None:
        periods = tuple(dict.fromkeys(period for when in whens for period in when.periods))[:8]
        bases = tuple(dict.fromkeys(period for when in whens for period in when.bases))[:4]
        latest = any(when.latest for when in whens)
        step = next(filter(None, (when.step for when in whens)), None)
        if not (periods or latest) and self._time and (bases or step):
            return replace(self._time.phrase.when, bases=bases, step=step)
        ranged = next((when.ranged for when in whens if when.ranged is not False), False)
        merged = When(periods, bases, ranged, step, latest=latest, at_end=any(when.at_end for when in whens))
        return merged if periods or latest or bases else None


def _dated(mention: Mention, value: Quantity | None) -> When:
    """A mention's periods, with what the source adds: the year of "in May", the date of "the next day"."""
    when, role = mention.own.when, mention.cues.role
    is_aside = role == "versus" or (role == "from" and mention.cues.verb in ("up", "down"))
    found = value.period if value else None
    if is_aside or (when.shift and len(mention.near) > len(mention.later) and mention.near[0].when.periods):
        return When(bases=when.named, step=when.step)
    if value and mention.cues.is_move and when.last and len(value.parts) == 2 and not when.named:
        # "Down 30% in six months": the changes that follow are over the same time.
        return When((value.parts[0].period,), (value.parts[1].period,)) if value.period.is_dated else when
    if found and found.is_dated and role != "from":
        if any(each.when.shift for each in (mention.own, *mention.near) if each not in mention.later):
            return When((found,), shift=min(each.when.shift for each in (mention.own, *mention.near)))
        if not when.periods and any(each.when.latest for each in (mention.own, *mention.near)):
            return When((found,))
        if len(when.periods) == 1 and not when.periods[0].named_year and found.named_year:
            year = found.end[0] if when.periods[0].month else found.named_year
            return replace(when, periods=(when.periods[0].in_year(year),))
    return when


def _other_headers(statement: Statement) -> list[Phrase]:
    """A column headed "Change" is about the columns before it: their measure, or the periods that they are."""
    if not statement.row:
        return []
    phrases = [read_phrase(header) for header in reversed(statement.header[: len(statement.row)][-6:])]
    periods = tuple(period for phrase in reversed(phrases) for period in phrase.when.named)
    return [*[Phrase(when=When(periods))] * bool(periods), *(replace(phrase, when=NEVER) for phrase in phrases)]


def _noted(amount: Amount, notation: Notation) -> Amount:
    """A bare number under "($M)" or "(%)"."""
    if amount.unit is not Unit.PLAIN or amount.scale:
        return amount
    if notation.unit is not Unit.PLAIN and not amount.currency:
        return replace(amount, unit=notation.unit)
    return replace(amount, scale=notation.scale, currency=amount.currency or notation.currency, inferred=True)
