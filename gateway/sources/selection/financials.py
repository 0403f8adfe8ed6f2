"""Which financial statements a question needs, and where a filing has them."""

import re
from collections.abc import Sequence
from functools import cache

from gateway.domain.content import Content
from gateway.domain.measures import SYNONYMS
from gateway.domain.statements import RATIOS, STATEMENTS, SUBJECTS, FinancialStatement
from gateway.sources.selection.index import Phrase, stems
from gateway.sources.selection.passages import leaves

# A statement's title stands within this many letters of the top of its page.
_TITLE_REACH = 300
_FEWEST_FIGURES = 20
_FIGURE = re.compile(r"\d[\d,.]+")
_MOST_CANDIDATES = 50
_TOGETHER = 6


def statements_for(query: str) -> list[FinancialStatement]:
    words = stems(query)
    named = [statement for statement in STATEMENTS if _has(words, statement.titles)]
    holding = [statement for measure in _measures(words) for statement in STATEMENTS if measure in statement.measures]
    return list(dict.fromkeys(named + holding))


def synonyms(query: str) -> list[Phrase]:
    """Other words for the measures and subjects of a query."""
    words = stems(query)
    groups = [*((measure,) for measure in _measures(words)), *(each for each in SUBJECTS if _has(words, each))]
    groups += [(name,) for name in SYNONYMS if _has(words, (name,))]
    return [phrase for names in groups for phrase in _spellings(names)]


def statement_leaves(content: Content) -> dict[FinancialStatement, list[int]]:
    """The leaves that each statement takes up.

    The statements stand together, unlike the pages that discuss them, and the filer's own precede any subsidiary's.
    """
    texts = [leaf.text(content) for leaf in content.derive(leaves)]
    letters = [_letters(text) if len(_FIGURE.findall(text)) >= _FEWEST_FIGURES else "" for text in texts]
    titled = [_statement_titled(text[:_TITLE_REACH]) for text in letters]
    candidates = {}
    for statement in STATEMENTS:
        runs = [_run(statement, first, letters, titled) for first, each in enumerate(titled) if each is statement]
        enough = max([len(statement.lines) / 2, *(0.75 * lines for _, lines in runs)])
        candidates[statement] = [run for run, lines in runs if lines >= enough][:_MOST_CANDIDATES]

    def neighbours(run: list[int]) -> int:
        return sum(any(abs(other[0] - run[0]) <= _TOGETHER for other in runs) for runs in candidates.values())

    return {statement: max(runs, key=neighbours, default=[]) for statement, runs in candidates.items()}


def _run(
    statement: FinancialStatement, first: int, letters: Sequence[str], titled: Sequence[FinancialStatement | None]
) -> tuple[list[int], int]:
    """The leaves of a statement that starts on `first`, and how many of its usual lines they have."""
    opening, following = (
        {line for line in statement.lines if _letters(line) in "".join(letters[at : at + 1])}
        for at in (first, first + 1)
    )
    if len(opening) > len(following - opening) >= 2 and titled[first + 1] in (statement, None):
        return [first, first + 1], len(opening | following)
    return [first], len(opening)


def _statement_titled(top: str) -> FinancialStatement | None:
    places = [
        (place, number)
        for number, statement in enumerate(STATEMENTS)
        for title in statement.titles
        if len(title) > len("p&l") and (place := top.find(_letters(title))) >= 0
    ]
    return STATEMENTS[min(places)[1]] if places else None


def _letters(text: str) -> str:
    """PDFs break words and headings anywhere, so both are compared without their spaces."""
    return re.sub(r"[^a-z]+", "", text.lower()).replace("statements", "statement")


def _measures(words: Phrase) -> list[str]:
    """The measures that a query names, and those behind the ratios that it names."""
    named = [measure for statement in STATEMENTS for measure in statement.measures if _has(words, (measure,))]
    return named + [measure for names, inputs in RATIOS.items() if _has(words, names) for measure in inputs]


def _has(words: Phrase, names: tuple[str, ...]) -> bool:
    spaced = f" {' '.join(words)} "
    return any(f" {' '.join(phrase)} " in spaced for phrase in _spellings(names))


@cache
def _spellings(names: tuple[str, ...]) -> tuple[Phrase, ...]:
    own = [stems(name) for name in names]
    others = [phrase for group in _synonym_groups() if any(each in group for each in own) for phrase in group]
    return tuple(dict.fromkeys(own + others))


@cache
def _synonym_groups() -> list[list[Phrase]]:
    return [[stems(spelling) for spelling in (name, *others)] for name, others in SYNONYMS.items()]
