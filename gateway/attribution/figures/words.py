"""Words as they are compared: stemmed, with synonyms and abbreviations in one spelling."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import Stemmer

from gateway.attribution.figures import vocabulary
from gateway.domain.measures import SYNONYMS

Terms = frozenset[str]

_STEMMER = Stemmer.Stemmer("english", 0)
_WORD = re.compile(r"[^\W_]+")
_INITIALS = re.compile(
    r"(?<=[a-z])[&/](?=[a-z]\b)|(?<=\b[a-z])\.(?=[a-z]\b)|(?<=\b[a-z]{3})/(?=(?:usd|eur|jpy|gbp|chf|cad)\b)"
)
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_UNITS = r"(?:(y)(?:ears?|rs?)?|(m)(?:onths?|os?)?|(w)(?:eeks?|ks?)|(d)(?:ays?)?)"
_COUNT = rf"(\d{{1,3}}|{'|'.join(vocabulary.NUMBER_WORDS)})"
_TENOR = re.compile(rf"\b{_COUNT}[- ]?{_UNITS}\b|\b(year|month|week|day) (\d{{1,2}})\b")
_UNIT_NAMES = {"y": "year", "m": "month", "w": "week", "d": "day"}
# Labels and phrases up to this long recur, and are remembered.
_SHORT = 120
_CAPITALISED = re.compile(r"\b[A-Z](?:[^\W_]|&)+")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return word if word in vocabulary.UNSTEMMED else str(_STEMMER.stemWord(word))


def _tenor(match: re.Match[str]) -> str:
    if match[6]:
        return match[7] + match[6]
    return f"{vocabulary.NUMBER_WORDS.get(match[1], match[1])}{_UNIT_NAMES[match[match.lastindex or 0]]}"


def _stems(text: str) -> list[str]:
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    plain = _INITIALS.sub("", _CAMEL.sub(" ", text).lower().replace("_", " ").replace("% of", " percent of"))
    return [stem(word) for word in _WORD.findall(_TENOR.sub(_tenor, plain.replace("non-", "non"))) if word != "and"]


def _rewrites(spellings: dict[str, tuple[str, ...]]) -> dict[str, list[tuple[list[str], list[str]]]]:
    """Each spelling and its replacement under the spelling's first word, longest first."""
    pairs = [(_stems(spelling), _stems(name)) for name, each in spellings.items() for spelling in each]
    rewrites: dict[str, list[tuple[list[str], list[str]]]] = {}
    for old, new in sorted(pairs, key=lambda pair: -len(pair[0])):
        rewrites.setdefault(old[0], []).append((old, new))
    return rewrites


_PASSES = (_rewrites(SYNONYMS), _rewrites(vocabulary.SPELLINGS))
STOP = frozenset(map(stem, vocabulary.STOP_WORDS)) - {stem("own")}


def terms(text: str) -> list[str]:
    """The words of a text that carry meaning, in order."""
    return list(_short_terms(text)) if len(text) < _SHORT else _terms(text)


@lru_cache(maxsize=8192)
def _short_terms(text: str) -> tuple[str, ...]:
    return tuple(_terms(text))


def _terms(text: str) -> list[str]:
    words = _stems(text)
    for rewrites in _PASSES:
        rewritten, at = [], 0
        while at < len(words):
            for old, new in rewrites.get(words[at], ()):
                if words[at : at + len(old)] == old:
                    rewritten += new
                    at += len(old)
                    break
            else:
                rewritten.append(words[at])
                at += 1
        words = rewritten
    return [word for word in words if word not in STOP]


def term_set(words: Iterable[str]) -> Terms:
    return frozenset(term for word in words for term in terms(word))


NEUTRAL = term_set(vocabulary.NEUTRAL_WORDS) | {"yoy", "qoq", "mom"}
MINOR = frozenset(map(stem, vocabulary.MINOR_WORDS))
FLOWS = term_set(vocabulary.FLOWS)
SIZES = term_set(vocabulary.SIZES)
MEASURES = term_set(vocabulary.MEASURES)
VERBS = term_set(vocabulary.VERBS)
SIGNED = term_set(vocabulary.SIGNED)
OUTFLOWS = term_set(vocabulary.OUTFLOWS)
UNSCALED = term_set(vocabulary.UNSCALED)
RATES = term_set(vocabulary.RATES)
COUNTS = term_set(vocabulary.COUNTS)
ADDITIVE = term_set(vocabulary.ADDITIVE)
CHANGES = term_set(vocabulary.CHANGES)
GAPS = term_set(vocabulary.GAPS)
BURDENS = term_set(vocabulary.BURDENS)
QUALIFIERS = term_set(vocabulary.QUALIFIERS)
RESTATINGS = term_set(vocabulary.RESTATINGS)
OPPOSITES = tuple(term_set(group.split()) for group in vocabulary.OPPOSITES)
IMPLIED: dict[str, Terms] = {}
for _word, _meant in vocabulary.IMPLIED.items():
    IMPLIED[stem(_word)] = term_set(_meant.split()).union(IMPLIED.get(stem(_word), ()))
KNOWN = (NEUTRAL | MINOR | MEASURES | RATES | COUNTS | QUALIFIERS | STOP).union(
    IMPLIED, *OPPOSITES, term_set(SYNONYMS), term_set(vocabulary.SPELLINGS)
)
# The words by which one column's measure differs from another's.
DISTINCTIVE = (MEASURES | QUALIFIERS | CHANGES).union(*OPPOSITES, term_set(["target budget percentof thereafter"]))
CHANGE, TOTAL, AVERAGE, ESTIMATE, LOSS, RATIO = terms("change total average estimate loss ratio")
PREVIOUS, PRICE, REVENUE, WEIGHT = terms("previous price revenue weight")
PER_SHARE, SHARE, INCOME, MARGIN, PERCENTAGE, PEER, FUND = terms("pershare share income margin percentage peer fund")


def proper_names(text: str) -> list[str]:
    """Capitalised words that are not everyday finance words, as written."""
    return [word for word in _CAPITALISED.findall(text) if not KNOWN.issuperset(terms(word))]


def ticker_term(symbol: str) -> str:
    """A ticker that is also a word, such as COST or ALL, is matched only in capitals."""
    word = stem(symbol.lower())
    return symbol.upper() if word in KNOWN or terms(symbol) != [word] else word
