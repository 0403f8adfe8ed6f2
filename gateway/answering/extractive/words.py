"""The terms of questions, labels and sentences, by the shared vocabulary and the classes in words.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

from gateway.domain.source import Origin
from gateway.language.periods import Period, find_periods
from gateway.language.spelling import listed
from gateway.language.tokens import MARKS, tokens
from gateway.language.vocabulary import BASIS, MEASURE, NO_TERMS, Terms, Vocabulary, vocabulary

_OWN = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
LISTS = {name: listed(text) for name, text in _OWN.items()}
_CAPITALISED = re.compile(r"\b[A-Z](?:[^\W_]|&)+")


def terms(text: str) -> list[str]:
    """The terms of a text that carry meaning, in order."""
    known = vocabulary()
    return [term for term in known.terms(text) if term not in known["function"] and term not in MARKS]


def term_set(texts: Iterable[str]) -> Terms:
    return frozenset(term for text in texts for term in terms(text))


def of_class(*names: str) -> Terms:
    return _of_class(names, vocabulary())


@lru_cache(maxsize=64)
def _of_class(names: tuple[str, ...], known: Vocabulary) -> Terms:
    return NO_TERMS.union(*(term_set(LISTS[name]) if name in LISTS else known[name] for name in names))


def measures(words: Iterable[str]) -> Terms:
    return frozenset(term for term in words if term[0] == MEASURE)


def implied(word: str) -> Terms:
    """The measures that a word may stand for, as "price" does for the close and "EPS" for diluted EPS."""
    known = vocabulary()
    return frozenset([*known.loose.get(word, ()), *known.narrower.get(word, {}).values()])


def without_periods(text: str) -> tuple[str, list[tuple[str, Period]]]:
    """The rest of a text, and each period in it as it is written."""
    rest, periods, done = "", [], 0
    for start, end, period in find_periods(text):
        rest, done = f"{rest}{text[done:start]} ", end
        periods.append((text[start:end], period))
    return rest + text[done:], periods


def source_words(origin: Origin) -> Terms:
    return term_set([origin.name, origin.filename or "", *map(str, origin.params.values())])


def proper_names(text: str) -> list[str]:
    """Capitalised words that are not everyday finance words, as written."""
    known = vocabulary()
    # "Gross" is no name in "Gross Margin".
    measured = [range(each.start, each.end) for each in tokens(text, amounts=False) if measures([each.term])]
    return [
        word[0]
        for word in _CAPITALISED.finditer(text)
        if not any(word.start() in span for span in measured)
        and any(
            term[0] not in (MEASURE, BASIS) and term not in known.known and term not in known.loose
            for term in terms(word[0])
        )
    ]
