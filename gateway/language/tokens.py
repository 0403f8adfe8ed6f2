"""A text as a run of tokens: amounts, periods, the terms of its words, and the punctuation that parts it."""

import re
from typing import NamedTuple

from gateway.language.amounts import Amount, Unit, find_amounts
from gateway.language.periods import Period, blanked, find_periods
from gateway.language.spelling import stem
from gateway.language.vocabulary import vocabulary
from gateway.language.words import JOINERS, Word, words

# Footnote marks and source numbers: [1], [2, 3], 【1】.
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\](?! ?[-+*/×=])|【[^】]{0,30}】")
_ESTIMATED = {"E": "#estimate", "F": "#estimate", "B": "#budget", "A": "#actual"}
MARKS = frozenset(",;:()|=-–—")
_LEFT_OUT = MARKS | JOINERS


class Token(NamedTuple):
    # Empty for an amount or a period.
    term: str
    start: int
    end: int
    # The words as written.
    text: str = ""
    amount: Amount | None = None
    period: Period | None = None
    # For a name of the vocabulary: its words, without "of" and the like.
    stems: tuple[str, ...] = ()


def tokens(
    text: str, *, amounts: bool = True, decimal_comma: bool = False, day_first: bool | None = None
) -> list[Token]:
    """In a label, which has no `amounts`, a number is a word."""
    known = vocabulary()
    found, rest = _periods(text, day_first)
    found += [
        Token(_ESTIMATED[text[each.end - 1].upper()], each.end, each.end)
        for each in found
        if re.fullmatch(r"\d[EFBAefa]", text[each.end - 2 : each.end])
    ]
    if amounts:
        found += [Token("", each.start, each.end, amount=each) for each in find_amounts(rest, decimal_comma, _is_known)]
    found.sort(key=lambda token: token.start)
    result: list[Token] = []
    at = 0
    for token in (*found, None):
        run = words(rest, at, token.start if token else None)
        # "24x earnings" is a P/E.
        times = (
            [Word(stem("times"), at, at, "")]
            if result and (last_amount := result[-1].amount) and last_amount.unit is Unit.TIMES
            else []
        )
        run = times + run if times and next(known.read(times + run))[1] else run
        for first, last, terms in known.read(run):
            start, end = run[first].start, run[last].end
            is_name = len(terms) == 1 and (last > first or terms[0] != run[first].stem)
            stems = tuple(each.stem for each in run[first : last + 1] if each.stem not in _LEFT_OUT) if is_name else ()
            result += [Token(term, start, end, rest[start:end], stems=stems) for term in terms]
        if token:
            result.append(token)
            at = token.end
    return result


def amounts_in(text: str) -> list[Amount]:
    """Those that `tokens` gives, without the cost of reading the words."""
    return find_amounts(_periods(text, None)[1], False, _is_known)


def _periods(text: str, day_first: bool | None) -> tuple[list[Token], str]:
    """With the text that is left without them, and without its footnote marks."""
    rest = blanked(text, (match.span() for match in _FOOTNOTE.finditer(text)))
    found = [Token("", start, end, period=period) for start, end, period in find_periods(rest, day_first)]
    return found, blanked(rest, ((each.start, each.end) for each in found))


def _is_known(word: str) -> bool:
    known = vocabulary()
    return stem(word) in known.known or any(term in known.measures or term in known.loose for term in known.terms(word))
