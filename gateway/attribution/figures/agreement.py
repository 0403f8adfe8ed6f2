"""Whether the words of a claim and the words of a label can be about the same thing."""

from collections.abc import Callable, Iterable

from gateway.attribution.figures import words
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.words import Terms


def unexplained(said: Iterable[str], label: Terms) -> Terms:
    """The words that a label neither has nor answers to, as "close" answers to "price"."""
    return frozenset(term for term in said if term not in label and label.isdisjoint(words.IMPLIED.get(term, ())))


def clashes(figure: Figure, said: Terms, label: Terms, around: Callable[[str], bool]) -> bool:
    """`around` tells the words that hold for the label without being in it, such as those of its table's title."""
    for group in words.OPPOSITES:
        mine, theirs = said & group, label & group
        if mine and theirs and mine.isdisjoint(theirs):
            return True
    missing = unexplained(said, label)
    telling = missing & (words.MEASURES | words.QUALIFIERS) - {words.LOSS} - words.VERBS
    if any(not around(term) for term in telling):
        return True
    if telling & words.MEASURES and label & words.MEASURES and said & words.MEASURES <= missing:
        return True
    if words.PER_SHARE in missing and label & words.SIZES and not around(words.PER_SHARE):
        return True
    # Some statements call gross profit "gross margin".
    qualified = label & words.QUALIFIERS - (frozenset() if figure.amount.is_rate else {words.MARGIN})
    return not qualified <= figure.said
