"""How numbers, currencies and dates are spelled, from spelling.toml, and the stems of words."""

import re
import threading
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

import Stemmer

_DATA = tomllib.loads((files("gateway.language") / "spelling.toml").read_text("utf-8"))
ENGLISH = tomllib.loads((files("gateway.language") / "english.toml").read_text("utf-8"))


def listed(text: str) -> list[str]:
    """The entries of a list that is written with commas."""
    return [" ".join(entry.split()) for entry in text.split(",")]


LISTS = {name: listed(text) for name, text in _DATA["lists"].items()}
SCALE_WORDS: dict[str, float] = _DATA["scale_words"]
SCALE_LETTERS: dict[str, float] = _DATA["scale_letters"]
SCALES: dict[str, float] = SCALE_WORDS | _DATA["other_scale_words"] | SCALE_LETTERS
CURRENCY_SIGNS: dict[str, str] = _DATA["currency_signs"]
CURRENCY_WORDS: dict[str, str] = _DATA["currency_words"]
CURRENCY_CODES = LISTS["currency_codes"]
MONTHS = LISTS["months"]
NUMBER_WORDS = {word: number for number, word in enumerate(LISTS["numbers"], 1)}

_UNSTEMMED = frozenset(LISTS["unstemmed"])
_BRITISH = re.compile(r"(?<=\w{3})(?:(is)(?=e[sdr]?$|ing$|ations?$)|(our)(?=s?$|ed$|abl)|(?<=t)(re)(?=s?$))")
_STEMMERS = threading.local()


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of these, the longest first. A space in one may be a hyphen."""
    return "|".join(re.escape(word).replace(r"\ ", "[ -]") for word in sorted(words, key=len, reverse=True))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The same for every inflection of a word, in British or American spelling, with or without accents."""
    word = word.casefold()
    if not word.isascii():
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    if whole := next((each for each in (word, word.removesuffix("s")) if each in _UNSTEMMED), None):
        return whole
    if not hasattr(_STEMMERS, "english"):
        _STEMMERS.english = Stemmer.Stemmer("english", 0)
    american = _BRITISH.sub(lambda found: ("iz", "or", "er")[(found.lastindex or 1) - 1], word)
    return str(_STEMMERS.english.stemWord(american))
