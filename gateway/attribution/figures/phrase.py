"""A stretch of an answer, a question or a source, reduced to what can tell one figure from another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from gateway.attribution.figures import patterns, vocabulary, words
from gateway.attribution.figures.periods import Period
from gateway.attribution.figures.timing import FIGURE, NEVER, PERIOD, When, blank_periods, read_when
from gateway.attribution.figures.words import Terms

LIGHT, IMPLIED = 0.3, 0.6
LONGEST = 600
# Words that name neither the measure nor its owner: "the income statement shows", "dividends cost $5 million".
_NO_MEASURE = re.compile(
    rf"{patterns.STATEMENTS}|\bin return\b|by an? \w+ margin|costs? (?=more|less)|, an? "
    r"(?:rival|competitor|peer) of [^,]+,|"
    rf"(?:(?<=[a-z]s )|(?<=together ))cost(?= (?:\w+ )?{FIGURE})",
    re.IGNORECASE,
)
# As bond traders speak: "10s", "2s10s".
_TENOR = re.compile(r"(?<!['’])\b([2357]|[123]0)s\b")
_TENOR_PAIR = re.compile(r"\b(\d\d?)s[/-]?(\d\d?)s\b")
_VERB_OR_ADVERB = re.compile(r"\b\w[a-z]+(?:ed|ly|ing|est)\b")
_MONTHS = [words.stem(name) for name in vocabulary.MONTHS]
_CAPITALS = re.compile(r"\b[A-Z]{1,5}\b")
_SUBJECT = re.compile(
    rf"(\w+)\)?(?: (?:in|for) {PERIOD})?(?::| (?:was|were|is|are|of|total\w+|stood|came|reached|rose|fell|grew)\b)"
    rf"|{FIGURE} (?:(?:in|of) |(?=\w+s\b))(?!\w+(?:ly|ed|ing)\b)(\w+)"
)
_WORD_PAIR = re.compile(r"\b(?=(?!\w+(?:ly|ed)\b|[a-z]+ing\b)([^\W\d]{3,}) (\w+))")
_LOOSE = re.compile(
    r"[,:;]|\b(?:is|are|was|were|and|but|into|than|with|exceeds?|covers?|\w{3,}ed(?= (?:the|its|an?) ))\b"
)
_TIED = re.compile(
    rf"{FIGURE}(?: (?:of|in|times))?(?: (?!(?:{'|'.join(vocabulary.STOP_WORDS)}|exceed\w*|cover\w*)\b)[\w&/-]+){{0,4}}"
)
_COMPANY = re.compile(
    rf"\b([A-Z][\w&]+(?: [A-Z][\w&]+){{0,2}})(?:['’]s\b| (?:{patterns.COMPANY_VERBS}|is an?|Inc|Corp|plc)\b)"
    rf"|(?:{FIGURE} (?:at|for)|[Rr]evenue at) ([A-Z]\w+)"
)


@dataclass(frozen=True, slots=True, eq=False)
class Phrase:
    # On one line, with marks in place of periods and figures.
    text: str = ""
    terms: tuple[str, ...] = ()
    when: When = NEVER
    # Every term that a label may match, with how much the match counts.
    weights: dict[str, float] = field(default_factory=dict)
    # The periods behind the marks, in order.
    periods: tuple[Period, ...] = ()

    @property
    def content(self) -> Terms:
        return _content(self.terms)

    @property
    def subjects(self) -> Terms:
        """The nouns that stand where the thing measured does: "backlog was ...", "... in bookings"."""
        nouns = (match[1] or match[2] for match in _SUBJECT.finditer(self.text))
        whole = self.text.partition(f"{FIGURE} of ")[2]
        return words.term_set([*nouns, whole]).intersection(self.terms) - words.NEUTRAL

    @property
    def nouns(self) -> Terms:
        """Its telling words, less those that end as verbs and adverbs do."""
        return self.content - words.term_set(_VERB_OR_ADVERB.findall(self.text))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each word that may describe the next, with that word."""
        return _WORD_PAIR.findall(self.text)

    @property
    def capitalised(self) -> Terms:
        return _capitalised(self.text)

    @property
    def core(self) -> "Phrase | None":
        """The words that are tied to its figure, where they name a measure and other words name another."""
        if not (tied := _TIED.search(self.text)):
            return None
        starts = [0, *(each.end() for each in _LOOSE.finditer(self.text, 0, tied.start()))]
        spans = [tied.span(), *((start, tied.start() + 1) for start in reversed(starts))]
        parts = (self.part(start, end) for start, end in spans)
        core = next((each for each in parts if words.MEASURES.intersection(each.terms)), None)
        return replace(core, when=self.when) if core and words.MEASURES & (self.content - core.content) else None

    @property
    def companies(self) -> Sequence[str]:
        """The proper names that stand where a company does."""
        return _companies(self.text)

    def part(self, start: int, end: int) -> "Phrase":
        first = self.text.count(PERIOD, 0, start)
        return marked_phrase(self.text[start:end], self.periods[first : first + self.text.count(PERIOD, start, end)])

    def with_terms(self, terms: Sequence[str]) -> "Phrase":
        kept = _period_weights(self.periods) | {term: 1.0 for term in self.weights if term.isupper()}
        return Phrase(self.text, tuple(terms), self.when, kept | _weights(terms), self.periods)

    def without(self, term: str) -> "Phrase":
        """The phrase less the first `term`, which named an operation and so is no part of a label."""
        if term not in self.terms:
            return self
        at = self.terms.index(term)
        return self.with_terms(self.terms[:at] + self.terms[at + 1 :])


@lru_cache(maxsize=1024)
def _content(terms: tuple[str, ...]) -> Terms:
    return frozenset(terms) - words.NEUTRAL


@lru_cache(maxsize=1024)
def _capitalised(text: str) -> Terms:
    return words.term_set(word for word in text.split() if word[0].isupper())


@lru_cache(maxsize=1024)
def _companies(text: str) -> Sequence[str]:
    names = (match[1] or match[2] for match in _COMPANY.finditer(text))
    return tuple(" ".join(proper) for name in names if (proper := words.proper_names(name)))


def weight(term: str) -> float:
    return LIGHT if term in words.MINOR or term in (words.CHANGE, words.AVERAGE) or term.isdigit() else 1.0


def _weights(terms: Sequence[str]) -> dict[str, float]:
    implied = {meant: min(IMPLIED, weight(meant)) for term in terms for meant in words.IMPLIED.get(term, ())}
    return implied | {term: weight(term) for term in terms}


def marked_phrase(text: str, periods: Sequence[Period] = ()) -> Phrase:
    """The phrase for a text whose periods are already marks."""
    text = " ".join(text.replace("\0", "").split())
    if len(text) > LONGEST:
        periods, text = periods[text.count(PERIOD, 0, -LONGEST) :], text[-LONGEST:]
    text, terms, weights = _wording(text)
    return Phrase(text, terms, read_when(text.lower(), periods), _period_weights(periods) | weights, tuple(periods))


@lru_cache(maxsize=1024)
def _wording(text: str) -> tuple[str, tuple[str, ...], dict[str, float]]:
    text = _TENOR.sub(r"\1-year", _TENOR_PAIR.sub(r"\2-year minus \1-year", text))
    terms = words.terms(_NO_MEASURE.sub(" ", text))
    return text, tuple(terms), _weights(terms) | dict.fromkeys(_CAPITALS.findall(text), 1.0)


def _period_weights(periods: Sequence[Period]) -> dict[str, float]:
    """A period may be part of a label: "Notes due 2027", "At 31 December"."""
    parts = ((period.named_year, period.day, period.month and _MONTHS[period.month - 1]) for period in periods)
    return {str(part): LIGHT for each in parts for part in each if part}


@lru_cache(maxsize=512)
def _read(text: str) -> Phrase:
    marked, periods = blank_periods(text)
    return marked_phrase(marked, [period for _, period in periods])


def read_phrase(text: str) -> Phrase:
    return _read(text[:LONGEST].replace(PERIOD, " "))
