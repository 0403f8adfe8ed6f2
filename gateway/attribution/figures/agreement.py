"""Whether the words of a claim and the words of a label can be about the same thing."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from gateway.attribution.figures import vocabulary, words
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.words import Terms

_TELLING = (words.MEASURES | words.QUALIFIERS | words.RESTATINGS) - {words.LOSS} - words.VERBS
_UNDERSTOOD = {words.stem(word): words.term_set(each.split()) for word, each in vocabulary.UNDERSTOOD.items()}
_EARLIER = words.term_set(["previous old former earlier ago before last"])
_NET_POSITION = re.compile(r"(?i)\bnet debt\b")
_POSITIONS = words.term_set(["debt"])
_AS_NOUN = re.compile(r"^The (?:open|close) (?:on|was)\b")
_OF_A_SPAN = words.CHANGES | words.FLOWS | words.RESTATINGS
_INTENDED = words.term_set(["target budget benchmark"])
_SPAN = re.compile(r"\d+(?:day|week|month|year)|ytd")


def unexplained(said: Iterable[str], label: Terms) -> Terms:
    """The words that a label neither has nor answers to, as "close" answers to "price"."""
    return frozenset(term for term in said if term not in label and label.isdisjoint(words.IMPLIED.get(term, ())))


@lru_cache(maxsize=1024)
def are_opposed(said: Terms, label: Terms) -> bool:
    """As "net" and "operating" are, or "year to date" and "3-month"."""
    spans = {term for term in said | label if _SPAN.fullmatch(term)}
    return any(said & group and label & group and not said & label & group for group in (*words.OPPOSITES, spans))


def _is_other_span(figure: Figure, label: Terms) -> bool:
    """Whether the label is for one month, say, where the list that the figure is in is for the year to date."""
    if not (held := set(filter(_SPAN.fullmatch, label))) or label - held - _OF_A_SPAN - words.MINOR:
        return False
    spans = (set(filter(_SPAN.fullmatch, phrase.weights)) for phrase in figure.phrases)
    return held.isdisjoint(next(filter(None, spans), held))


def clashes(figure: Figure, said: Terms, label: Terms, around: Callable[[str], bool]) -> bool:
    """`around` tells the words that hold for the label without being in it, such as those of its table's title."""
    if are_opposed(said, label) or (said.isdisjoint(words.MEASURES) and _is_other_span(figure, label)):
        return True
    missing = unexplained(said, label)
    telling = missing & (_TELLING | words.VERBS if _AS_NOUN.search(figure.own.text) else _TELLING)
    for word, labels in _UNDERSTOOD.items():
        telling -= {word} if label & labels and not said.isdisjoint(label) else set()
    if any(not around(term) for term in telling):
        return True
    if telling & words.MEASURES and label & words.MEASURES and said & words.MEASURES <= missing:
        return True
    if words.PER_SHARE in missing and label & words.SIZES and not around(words.PER_SHARE):
        return True
    if _NET_POSITION.search(figure.own.text) and "net" not in label and label & _POSITIONS:
        return True
    if label & _INTENDED - figure.said and not label <= _INTENDED and figure.own.content:
        return True
    is_base = figure.cues.role in ("from", "versus")
    if words.PREVIOUS in label and not (is_base or said & _EARLIER or figure.own.when.shift):
        return True
    # Some statements call gross profit "gross margin".
    qualified = label & words.QUALIFIERS - (frozenset() if figure.amount.is_rate else {words.MARGIN})
    if figure.cues.role == "versus" and not figure.own.content:
        qualified -= {words.ESTIMATE}
    return not qualified <= figure.said
