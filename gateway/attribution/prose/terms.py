"""Words as they are compared between a claim and a passage."""

import re
import tomllib
from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

from gateway.language.spelling import ENGLISH, MONTHS, any_of, listed, stem

# Scripts without spaces: Thai, Lao, Burmese, Khmer, kana and Han. Their terms are pairs of characters.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(
    rf"[{UNSPACED}]+|(?<![$€£])\d[A-Z]\b|\d+(?:[.,]\d+)*(?:st|nd|rd|th|s)?|[A-Z](?:\.[A-Z]\b)+"
    rf"|(?:[^\W\d_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+(?:[&'’][^\W\d_]+)?"
)
_UNSPACED_START = re.compile(f"[{UNSPACED}]")
_QUARTER = re.compile(r"\b(?:(first)|(second)|(third)|(fourth))[\s-]quarter\b", re.IGNORECASE)
_OFFICER = re.compile(r"\bchief\s(executive|financial|operating|technology)(?:\sofficer)?\b", re.IGNORECASE)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:T[\d:.+Z-]+|\b)")
_YEARS = re.compile(r"\b((19|20)\d\d)[–/-](\d\d)\b")
# What would read as a number or as another name: "one of", "10-K" and the plural of "CAGRs".
_NOISE = re.compile(r"\b(?:[Oo]ne of\b|10-[KQ]\b)|(?<=[A-Z]{3})s\b")
_COUNTRY = re.compile(r"\bUnited\s(S|K)(?:tates|ingdom)\b")
_PARTICLES = re.compile("[的了已]")

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
LISTS = {name: frozenset(listed(text)) for name, text in _WORDS["lists"].items()}


def _moving(direction: str) -> frozenset[str]:
    words = frozenset(listed(ENGLISH["class"][direction])) - LISTS["undirected"]
    return frozenset(word for word in words.difference(listed(ENGLISH["class"]["outdoing"])) if " " not in word)


RISES, FALLS = _moving("rise"), _moving("fall")
_ALIKE = [
    ["rise", "growth", *RISES - LISTS["particular"]],
    ["fall", *FALLS - LISTS["particular"]],
    *map(listed, _WORDS["alike"]),
    *([month, month[:3]] for month in MONTHS),
]
_SAME = {stem(word): stem(words[0]) for words in _ALIKE for word in words}


def is_negation(word: str) -> bool:
    return word.lower() in LISTS["negations"] or word.endswith(("n't", "n’t"))


def spelled(text: str) -> str:
    """`text` with one spelling for quarters ("Q2"), officers ("CFO"), dates, spans of years, the US and the UK."""
    text = _ISO_DATE.sub(lambda found: f"{found[3]} {MONTHS[int(found[2]) - 1].title()} {found[1]}", text)
    text = _NOISE.sub("", text)
    text = _COUNTRY.sub(r"U\1", _YEARS.sub(r"\1 \2\3", text))
    if "hief" in text:
        text = _OFFICER.sub(lambda found: f"C{found[1][0].upper()}O", text)
    return _QUARTER.sub(lambda found: f"Q{found.lastindex}", text) if "uarter" in text else text


def terms(text: str) -> list[str]:
    return [term for word in WORD.findall(spelled(text)) for term in word_terms(word)]


@lru_cache(maxsize=1 << 15)
def word_terms(word: str) -> tuple[str, ...]:
    """No term for a function word, several for a run of an unspaced script, and otherwise one."""
    if _UNSPACED_START.match(word):
        word = _PARTICLES.sub("", word) or word
        return tuple(word[at : at + 2] for at in range(max(len(word) - 1, 1)))
    if word[0].isdigit():
        return (word.rstrip("stndrh").replace(",", "").lstrip("0") or "0",)
    if word.replace(".", "") == "US":
        return ("us",)
    folded = word.casefold().replace("’", "'").replace(".", "")
    if is_negation(folded) or folded.removesuffix("'s") in LISTS["function"]:
        return ()
    root = stem(folded)
    return (_SAME.get(root, root),)


def phrases(name: str) -> str:
    """A pattern for any entry of one of the lists."""
    return any_of(sorted(LISTS[name])).replace("'", "['’]")


def term_set(words: Iterable[str]) -> frozenset[str]:
    return frozenset(term for word in words for term in terms(word))


def everyday(word_class: str) -> frozenset[str]:
    """The terms of the single words in one of the vocabulary's classes."""
    return term_set(word for word in listed(ENGLISH["class"][word_class]) if " " not in word)


EVERYDAY = frozenset().union(*map(everyday, ("function", "neutral", "hedge", "latest", "step_before")))
OPPOSITES = [(term_set(listed(one)), term_set(listed(other))) for one, other in _WORDS["opposites"]]
