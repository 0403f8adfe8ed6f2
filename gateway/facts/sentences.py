"""Figures that stand in sentences: those of running text, and those of cells that hold words.

Indexing only finds each sentence's numbers. A sentence is read in full when one of them may be the figure in question.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, takewhile

from gateway.domain.content import Content, cell_text
from gateway.domain.locator import CellAt, Span
from gateway.facts.fact import Fact, Value
from gateway.facts.speech import transcripts
from gateway.language.amounts import NO_CURRENCY, Unit, read_cell
from gateway.language.clauses import until
from gateway.language.fiscal import Calendar
from gateway.language.mentions import Mention, Role, mentions
from gateway.language.periods import UNDATED, Period, find_periods
from gateway.language.sentences import sentences
from gateway.language.tokens import Token, tokens
from gateway.language.turns import Speech, roles_in
from gateway.language.vocabulary import NO_TERMS, Terms, vocabulary
from gateway.language.wording import Wording, joined, wording

_NUMBER = re.compile(r"\d{1,3}(?:[ \xa0\u202f]\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*")
_NIL = re.compile(r"(?<=[$€£])nil\b", re.IGNORECASE)
_BRACKETED = re.compile(r" \((?:[A-Z]{3,4} |[$€£])?[-−–]?\d[\d.,\s]*(?:%|m|bn|p)?\)")
_MOST_ROWS = 5000
_LONGEST = 2000
_HEADING = 90
# A heading is taken to govern this much of the text below it.
_HEADING_REACH = 2500
# A day this close under a title is when the text was issued, and not the period that it is about.
_DATELINE_REACH = 300


@dataclass(frozen=True, slots=True, eq=False)
class Told:
    fact: Fact
    mention: Mention
    # The part of the company that it is of, where only the sentence before or the heading says so.
    whose: Terms
    # Whether it is given for comparison: "up from 5", "5 a year earlier".
    is_earlier: bool


@dataclass(eq=False)
class Sentence:
    text: str
    place: Span | CellAt
    # The sentence before, or the rest of the row; and the heading above.
    before: str
    heading: str
    # That of the nearest heading above that has one.
    period: Period
    decimal_comma: bool
    calendar: Calendar | None
    speech: Speech | None

    def sizes(self) -> set[float]:
        written = {part for digits in _NUMBER.findall(self.text) for part in (digits, *digits.split())}
        return {amount.size for digits in written if (amount := read_cell(digits, self.decimal_comma))}

    @cached_property
    def terms(self) -> Terms:
        return frozenset(vocabulary().terms(self.text[:_LONGEST]))

    @cached_property
    def figures(self) -> list[Told]:
        text = _NIL.sub("0", self.text[:_LONGEST]).replace("\n", " ")
        run = tokens(text, decimal_comma=self.decimal_comma)
        before = tokens(self.before[-_LONGEST:].replace("\n", " "), decimal_comma=self.decimal_comma)
        speaker = " ".join((self.speech.speaker, *roles_in(self.speech.role))) if self.speech else ""
        above = tokens(f"{self.heading} {speaker.lower()}", amounts=False)
        # What "it" stands for is the subject of the sentence before, and not all that it mentions.
        topic = wording(before) if wording(before).segments else wording(until(until(before, "verb"), "move"))
        around = joined([topic, wording(above)])
        # "Turning to Marine, ..." opens what is said of a part.
        is_turn = before and before[0].term in vocabulary()["turning"]
        turned = wording(list(takewhile(lambda each: each.term != ",", before[1:5]))).names if is_turn else NO_TERMS
        dates = _dates(run) or _dates(before)[:1]
        found = []
        for mention in _with_comparatives(mentions(run), text):
            amount, subject = mention.amount, _subject(mention, topic)
            is_earlier = mention.role is Role.BASE or (mention.role is Role.LEVEL and mention.own.has("year_before"))
            wider = dates[0] if len(dates) == 1 and dates[0] != mention.base else self.period
            period = next(iter(mention.periods), UNDATED if is_earlier else wider)
            period = self.calendar.named(period) if self.calendar else period
            sign = (
                mention.direction
                if mention.role is Role.CHANGE and not amount.sign
                else subject.sign * (not amount.sign)
            )
            value = Value(amount.signed * (sign or 1), amount.scale, amount.currency, amount.unit)
            heads = {head for _, head in subject.narrowing if head}
            is_named = subject.names - subject.openers or heads - vocabulary()["move"]
            lent = joined(each for each in mention.borrowed if not each.measures)
            whose = (
                lent.segments
                or around.segments
                or (topic.names if run and run[0].term in vocabulary()["pronoun"] else NO_TERMS)
                or (NO_TERMS if subject.has("total") else turned)
            )
            fact = Fact(
                value,
                self.place,
                self.text,
                subject,
                joined([lent, wording(above)] if is_named else [lent, around]),
                period,
            )
            found.append(Told(fact, mention, NO_TERMS if is_named else whose, is_earlier))
        return found


def _with_comparatives(found: list[Mention], text: str) -> list[Mention]:
    """In "SEK 4,382m (4,051)" and "4,382 (4,051) million" the second is last year's, and the two share one unit."""
    for last, mention in pairwise(found):
        one, other = last.amount, mention.amount
        is_bracketed = _BRACKETED.match(text, one.end) and other.start <= one.end + 2
        is_alike = other.unit in (one.unit, Unit.PLAIN) or (one.is_bare and text[other.start] == "(")
        if is_bracketed and is_alike and other.currency in (one.currency, NO_CURRENCY) and other.digits > 1:
            scale, unit = one.scale or other.scale, other.unit if one.is_bare else one.unit
            sign = 0 if text[other.start] == "(" else other.sign
            last.amount = replace(one, scale=scale, unit=unit)
            mention.amount = replace(other, sign=sign, scale=other.scale or scale, unit=unit, currency=one.currency)
            last.periods, mention.periods = last.periods or mention.periods, []
            mention.role = Role.BASE
    return found


def _dates(run: Sequence[Token]) -> list[Period]:
    """Those outside brackets, within which a date is that of a comparative alone."""
    depths = accumulate((each.term == "(") - (each.term == ")") for each in run)
    return [each.period for each, depth in zip(run, depths, strict=True) if each.period and depth <= 0]


def _subject(mention: Mention, topic: Wording) -> Wording:
    """A figure's own words, and those that it borrows as far as the first that name something."""
    found: list[Wording] = []
    for words in (mention.own, *mention.borrowed, topic):
        # A basis after one figure is that figure's alone.
        found.append(words.without(words.bases) if found and mention.own.bases else words)
        if (
            words.keywords - words.bases - words.names
            or (words.terms - words.bases) & vocabulary().loose.keys() - vocabulary().known
        ):
            break
    return joined(found)


def read_sentences(content: Content, calendar: Calendar | None) -> list[Sentence]:
    return [*_of_text(content, calendar), *_of_cells(content, calendar)]


def _of_text(content: Content, calendar: Calendar | None) -> Iterator[Sentence]:
    text = content.text
    tables = sorted((table.extent.start, table.extent.end) for table in content.tables if table.extent)
    before, heading, heading_at, period = "", "", 0, UNDATED
    transcript = content.derive(transcripts)(text)
    for start, end in sentences(text):
        start = min(transcript.past_label(start), end - 1)
        at = bisect_right(tables, (start, len(text) + 1)) - 1
        if at >= 0 and start < tables[at][1] >= end:
            before = ""
            continue
        sentence = text[start:end]
        if _NUMBER.search(sentence):
            above = heading if start - heading_at < _HEADING_REACH else ""
            yield Sentence(
                sentence, Span(start, end), before, above, period, content.decimal_comma, calendar, transcript.at(start)
            )
        before = sentence
        if len(sentence) < _HEADING and sentence[-1] not in ".!?" and not re.search(r"[$€£%]", sentence):
            before, heading, heading_at = "", sentence, start
            if not content.pages and (found := next((each for _, _, each in find_periods(sentence)), None)):
                is_dateline = found.day and not found.months and period.year and start < _DATELINE_REACH
                period = period if is_dateline else found


def _of_cells(content: Content, calendar: Calendar | None) -> Iterator[Sentence]:
    for number, table in enumerate(content.tables):
        for row, cells in enumerate(table.rows[table.body : _MOST_ROWS], table.body):
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and _may_hold_figures(cell) and not read_cell(cell, table.decimal_comma):
                    rest = " ".join(
                        text for each in cells[:8] if each is not cell and len(text := cell_text(each)) < 60
                    )
                    heading = "".join(table.labels[column : column + 1])
                    transcript = content.derive(transcripts)(cell if ": " in cell else "")
                    for start, end in sentences(cell[: 100 * _LONGEST if transcript.speakers else 10 * _LONGEST]):
                        yield Sentence(
                            cell[transcript.past_label(start) : end],
                            CellAt(number, row, column),
                            rest,
                            heading,
                            UNDATED,
                            table.decimal_comma,
                            calendar,
                            transcript.at(start),
                        )


def _may_hold_figures(cell: str) -> bool:
    return " " in cell and bool(re.search(r"[$€£¥] ?\d|\d ?%|\d[.,]\d|\d [a-z]{4}", cell))
