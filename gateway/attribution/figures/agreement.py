"""Whether the words of a claim and the words of a label can be about the same thing."""

from collections.abc import Callable, Iterable

from gateway.attribution.figures import words
from gateway.attribution.figures.figure import Figure
from gateway.attribution.figures.words import Terms

_TELLING = (words.MEASURES | words.QUALIFIERS | words.RESTATINGS) - {words.LOSS} - words.VERBS


def unexplained(said: Iterable[str], label: Terms) -> Terms:
    """The words that a label neither has nor answers to, as "close" answers to "price"."""
    return frozenset(term for term in said if term not in label and label.isdisjoint(words.IMPLIED.get(term, ())))


def are_opposed(said: Terms, label: Terms) -> bool:
    """As "net" and "operating" are, or "basic" and "diluted"."""
    return any(said & group and label & group and not said & label & group for group in words.OPPOSITES)


def clashes(figure: Figure, said: Terms, label: Terms, around: Callable[[str], bool]) -> bool:
    """`around` tells the words that hold for the label without being in it, such as those of its table's title."""
    if are_opposed(said, label):
        return True
    missing = unexplained(said, label)
    telling = missing & _TELLING
    if any(not around(term) for term in telling):
        return True
    if telling & words.MEASURES and label & words.MEASURES and said & words.MEASURES <= missing:
        return True
    if words.PER_SHARE in missing and label & words.SIZES and not around(words.PER_SHARE):
        return True
    # Some statements call gross profit "gross margin".
    qualified = label & words.QUALIFIERS - (frozenset() if figure.amount.is_rate else {words.MARGIN})
    if figure.cues.role == "versus" and not figure.own.content:
        qualified -= {words.ESTIMATE}
    return not qualified <= figure.said
