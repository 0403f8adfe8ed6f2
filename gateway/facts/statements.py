"""Where a filing has its primary financial statements."""

import re
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from gateway.domain.content import Content, Table
from gateway.language.spelling import listed

FILINGS = tomllib.loads((files("gateway.language") / "filings.toml").read_text("utf-8"))
# A statement's title stands within this many letters of the top of its page, on a line of no more than so many words.
_TITLE_REACH, _TITLE_WORDS = 300, 14
_FEWEST_FIGURES, _FEWEST_LINES = 20, 8
_FIGURE = re.compile(r"\d[\d,.]+")
_MOST_CANDIDATES = 50
_TOGETHER = 6


class Statement(NamedTuple):
    name: str
    titles: tuple[str, ...]
    lines: tuple[str, ...]


STATEMENTS = [
    Statement(name, tuple(listed(each["titles"])), tuple(listed(each["lines"])))
    for name, each in FILINGS["statement"].items()
]


def is_statement(table: Table, content: Content) -> bool:
    """In a PDF whose statements were found, whether it is on their pages. Otherwise, whether it is headed as one."""
    if len(table.rows) < _FEWEST_LINES:
        return False
    if table.extent and any((pages := content.derive(statement_pages)).values()):
        return any(content.page_at(table.extent.start) - 1 in run for run in pages.values())
    return is_headed_as_one(f"{table.sheet or ''}\n{table.title[-_TITLE_REACH:]}")


def is_headed_as_one(title: str) -> bool:
    headings = (line for line in title.splitlines() if line.count(" ") < _TITLE_WORDS and not line.endswith((":", ".")))
    return any(_titled(_letters(line)) for line in headings)


def statement_pages(content: Content) -> dict[Statement, list[int]]:
    """From 0."""
    return find_statements([content.text[start:end] for start, end in pairwise((*content.pages, len(content.text)))])


def find_statements(texts: Sequence[str]) -> dict[Statement, list[int]]:
    """Which of a document's pages, or other pieces, each statement takes up.

    The statements stand together, unlike the pages that discuss them, and the filer's own precede any subsidiary's.
    """
    letters = [_letters(text) if len(_FIGURE.findall(text)) >= _FEWEST_FIGURES else "" for text in texts]
    titled = [_titled(text[:_TITLE_REACH]) for text in letters]
    candidates = {}
    for statement in STATEMENTS:
        runs = [_run(statement, first, letters, titled) for first, each in enumerate(titled) if each is statement]
        enough = max([len(statement.lines) / 2, *(0.75 * lines for _, lines in runs)])
        candidates[statement] = [run for run, lines in runs if lines >= enough][:_MOST_CANDIDATES]

    def neighbours(run: list[int]) -> int:
        return sum(any(abs(other[0] - run[0]) <= _TOGETHER for other in runs) for runs in candidates.values())

    return {statement: max(runs, key=neighbours, default=[]) for statement, runs in candidates.items()}


def _run(
    statement: Statement, first: int, letters: Sequence[str], titled: Sequence[Statement | None]
) -> tuple[list[int], int]:
    """The pages of a statement that starts on `first`, and how many of its usual lines they have."""
    opening, following = (
        {line for line in statement.lines if _letters(line) in "".join(letters[at : at + 1])}
        for at in (first, first + 1)
    )
    if len(opening) > len(following - opening) >= 2 and titled[first + 1] in (statement, None):
        return [first, first + 1], len(opening | following)
    return [first], len(opening)


def _titled(top: str) -> Statement | None:
    places = [(place, statement) for title, statement in _TITLES if (place := top.find(title)) >= 0]
    return min(places)[1] if places else None


def _letters(text: str) -> str:
    """PDFs break words and headings anywhere, so both are compared without their spaces."""
    return re.sub(r"[^a-z]+", "", text.lower()).replace("statements", "statement")


_TITLES = [(_letters(title), statement) for statement in STATEMENTS for title in statement.titles if " " in title]
