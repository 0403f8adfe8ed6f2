"""A document's table as Markdown can hold it: one row of labels, and no merged cells."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gateway.domain.content import Cell, cell_text
from gateway.rendering import shorten
from gateway.sources.formats.grid import grid
from gateway.sources.formats.notation import is_figure

_AMOUNT = re.compile(r"[$€£¥] ?(?!000)\d|\d ?%|\d[.,]\d")
_OPENS_WITH_AMOUNT = re.compile(r"[-+−~(]*[A-Z]{0,3} ?(?:[$€£¥] ?(?!000)\d|\d+[.,]\d+(?![.\d])|[\d.,]+ ?%$)")
_LONGEST_LABEL_WORDS = 7
_NAME_LENGTH = 40


class Entry(NamedTuple):
    text: str
    # In the table as the document has it, from 0.
    row: int
    column: int


class Flat(NamedTuple):
    titles: list[str]
    labels: list[str]
    rows: list[list[Entry]]


def flatten(cells: Sequence[Sequence[Cell]]) -> Flat:
    """Labels are not checked, so no row that states an amount is taken for one."""
    rows = [
        [Entry(cell_text(cell), top, left) for left, cell in enumerate(row)]
        for top, row in enumerate(cells)
        if any(row)
    ]
    if len(rows) == 2 and _are_tiles(*rows):
        return Flat(
            [], ["", ""], [[label, amount] for amount, label in zip(*rows, strict=True) if label.text or amount.text]
        )
    table = grid([[entry.text for entry in row] for row in rows])
    body = next((at for at, row in enumerate(rows[: table.body]) if _states_amount(row)), table.body)
    if body == 0 or body == len(rows):
        return _without_spacers([], [""] * len(rows[0]), rows)
    if body < table.body:
        table = grid([[entry.text for entry in row] for row in rows[:body]] + [["row", *["0.5"] * (len(rows[0]) - 1)]])
    titles = [title for title in table.title.splitlines() if title not in table.labels]
    return _without_spacers(titles, list(table.labels), rows[body:])


def cell_names(flat: Flat) -> list[list[str]]:
    """Each cell's row and column: by their labels where those tell them apart, or else by number."""
    stubs, heads = Counter(row[0].text for row in flat.rows), Counter(flat.labels)
    return [
        [
            f"row {_name(row[0].text, stubs, entry.row)}, column {_name(label, heads, entry.column)}"
            for entry, label in zip(row, flat.labels, strict=True)
        ]
        for row in flat.rows
    ]


def quoted(label: str) -> str:
    return f"“{shorten(label, _NAME_LENGTH)}”"


def _name(label: str, counts: Counter[str], index: int) -> str:
    return quoted(label) if label and counts[label] == 1 and not is_figure(label) else str(index + 1)


def _are_tiles(above: Sequence[Entry], below: Sequence[Entry]) -> bool:
    """Key figures are often set large, each above its label."""
    amounts, labels = ([entry.text for entry in row if entry.text] for row in (above, below))
    return bool(above[0].text) and all(map(_is_amount, amounts)) and not any(map(_is_amount, labels))


def _states_amount(row: Sequence[Entry]) -> bool:
    """Amounts can head columns, as rates do in a table of sensitivities, where the corner is empty."""
    is_prose = any(_AMOUNT.search(each.text) and len(each.text.split()) > _LONGEST_LABEL_WORDS for each in row[1:])
    return is_prose or (bool(row[0].text) and any(_OPENS_WITH_AMOUNT.match(each.text) for each in row[1:]))


def _is_amount(text: str) -> bool:
    return is_figure(text) or bool(_OPENS_WITH_AMOUNT.match(text))


def _without_spacers(titles: list[str], labels: list[str], rows: list[list[Entry]]) -> Flat:
    kept = [column for column in range(len(labels)) if any(row[column].text for row in rows)]
    return Flat(titles, [labels[column] for column in kept], [[row[column] for column in kept] for row in rows])
