"""What a model is asked about: the figures and the words that the rules left open, each under a name of its own."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from itertools import count

from gateway.attribution import inline
from gateway.attribution.figures.findings import Finding
from gateway.attribution.judge import Judgement
from gateway.domain.claim import Verdict
from gateway.language.amounts import Amount

_WORDS = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))


@dataclass(frozen=True, slots=True)
class Blank:
    """A figure of the answer, which the model sees only as its name."""

    name: str
    finding: Finding
    # Code points of the answer.
    start: int
    end: int
    is_asked: bool
    # It says which thing is meant, as in "the 5% notes", so it stays in sight and is not asked about.
    is_label: bool


@dataclass(frozen=True, slots=True)
class Entry:
    """A claim of the answer. Its words are asked about if `asks_words`."""

    name: str
    judgement: Judgement
    blanks: tuple[Blank, ...]
    asks_words: bool
    # Whether it is worth a call. Other words only ride along with one.
    is_doubt: bool

    @property
    def asked(self) -> list[Blank]:
        return [blank for blank in self.blanks if blank.is_asked]


class Doubts:
    """For one answer, whose judgements it must be given in order. `everything` doubts what the rules passed too."""

    def __init__(self, *, everything: bool) -> None:
        self._everything = everything
        self._figures, self._claims = count(1), count(1)

    def entry(self, judgement: Judgement, *, has_prose: bool) -> Entry:
        """`has_prose` says that the sources have running text, and not only tables."""
        blanks = tuple(self._blank(judgement, finding) for finding in judgement.findings)
        has_figures = any(blank.is_asked for blank in blanks)
        verdict = judgement.words.verdict
        is_open = self._everything or has_figures or verdict is not Verdict.SUPPORTED
        asks_words = (
            is_open
            and verdict is not Verdict.CONTRADICTED
            and not (judgement.words.faults or judgement.words.note)
            and (not blanks or (has_prose and judgement.statement.kind == "sentence"))
        )
        return Entry(f"C{next(self._claims)}", judgement, blanks, asks_words, has_figures or (asks_words and has_prose))

    def _blank(self, judgement: Judgement, finding: Finding) -> Blank:
        statement, amount = judgement.statement, finding.query.amount
        start, end = inline.span_in(statement.text, statement.plain, amount.start, amount.end)
        is_label = _is_label(amount, statement.plain)
        is_asked = not (is_label or finding.unchecked) and (self._everything or not finding.is_vouched)
        name = f"F{next(self._figures)}"
        return Blank(name, finding, statement.start + start, statement.start + end, is_asked, is_label)


def _is_label(amount: Amount, text: str) -> bool:
    """ "The 5.375% senior notes", but not "40% bonds"."""
    following = {word.strip(".,;:").removesuffix("s") for word in text[amount.end :].lower().split()[:1]}
    is_coupon = amount.is_rate and (amount.decimals > 1 or text[: amount.start].lower().endswith("the "))
    return is_coupon and not following.isdisjoint(_WORDS["named_by_rate"])
